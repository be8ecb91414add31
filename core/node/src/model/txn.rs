//! Transactions: the changes that the leader proposes and every server applies.

use std::borrow::Cow;

use zabscope_zab::Zxid;

use super::op::{self, Code};
use super::{Acl, Lifetime, SessionId};

/// A decoded transaction, borrowing from its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    pub header: Header,
    pub body: Body<'a>,
    /// The digest of the leader's tree after this transaction.
    pub digest: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub session: SessionId,
    /// Together with the session, identifies the request to the server that holds the connection.
    pub cxid: i32,
    pub zxid: Zxid,
    pub time_ms: i64,
}

/// A change with every choice made: paths are final, and versions are the new ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body<'a> {
    Create(Create<'a>),
    Delete {
        path: &'a str,
    },
    /// The leader's removal of an empty container or an expired TTL node.
    DeleteContainer {
        path: &'a str,
    },
    SetData(SetData<'a>),
    /// A change of members. To the tree it is a `SetData` of `/zookeeper/config`.
    Reconfig(SetData<'a>),
    SetAcl {
        path: &'a str,
        acl: Acl,
        version: i32,
    },
    Check {
        path: &'a str,
        version: i32,
    },
    /// If any part is an `Error`, none is applied.
    Multi(Vec<Body<'a>>),
    CreateSession {
        timeout_ms: i32,
    },
    CloseSession {
        ephemerals: Vec<&'a str>,
    },
    Error(Code),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Create<'a> {
    /// Owned where the leader has just added a sequence number.
    pub path: Cow<'a, str>,
    pub data: Option<&'a [u8]>,
    pub acl: Acl,
    /// An ephemeral's owner is the header's session.
    pub lifetime: Lifetime,
    pub parent_cversion: i32,
    /// Whether the reply holds a Stat: always so for a container or TTL node.
    pub with_stat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetData<'a> {
    pub path: &'a str,
    pub data: Option<&'a [u8]>,
    pub version: i32,
}

impl Body<'_> {
    /// The first node that it creates, sets or deletes.
    pub fn first_path(&self) -> Option<&str> {
        match self {
            Self::CloseSession { ephemerals } => ephemerals.first().copied(),
            Self::Create(create) => Some(&create.path),
            Self::SetData(set) => Some(set.path),
            Self::Delete { path } | Self::DeleteContainer { path } => Some(path),
            Self::Multi(parts) if self.error().is_none() => parts.first()?.first_path(),
            _ => None,
        }
    }

    pub fn op(&self) -> i32 {
        match self {
            Self::Create(Create { lifetime: Lifetime::Container, .. }) => op::CREATE_CONTAINER,
            Self::Create(Create { lifetime: Lifetime::Ttl(_), .. }) => op::CREATE_TTL,
            Self::Create(Create { with_stat: true, .. }) => op::CREATE2,
            Self::Create(_) => op::CREATE,
            Self::Delete { .. } => op::DELETE,
            Self::DeleteContainer { .. } => op::DELETE_CONTAINER,
            Self::SetData(_) => op::SET_DATA,
            Self::Reconfig(_) => op::RECONFIG,
            Self::SetAcl { .. } => op::SET_ACL,
            Self::Check { .. } => op::CHECK,
            Self::Multi(_) => op::MULTI,
            Self::CreateSession { .. } => op::CREATE_SESSION,
            Self::CloseSession { .. } => op::CLOSE_SESSION,
            Self::Error(_) => op::ERROR,
        }
    }

    /// Why the leader refused the request, if it did.
    pub fn error(&self) -> Option<Code> {
        match self {
            Self::Error(code) => Some(*code),
            Self::Multi(parts) => {
                parts.iter().filter_map(Self::error).min_by_key(|code| *code == Code::OK)
            }
            _ => None,
        }
    }
}
