//! What a client asks for: an xid, an operation's number, and its operands.

use bytes::{BufMut, Bytes};

use super::{put_end_of_parts, put_part_header, put_paths, read_parts};
use crate::Zxid;
use crate::codec::jute::{DecodeError, Put, Reader};
use crate::codec::records::{put_acl, read_acl};
use crate::model::{Acl, op};

/// The values of [`CreateOp::flags`]. Only the first three can be added up.
pub mod create_flags {
    pub const PERSISTENT: i32 = 0;
    pub const EPHEMERAL: i32 = 1;
    pub const SEQUENTIAL: i32 = 2;
    pub const EPHEMERAL_SEQUENTIAL: i32 = 3;
    pub const CONTAINER: i32 = 4;
    pub const TTL: i32 = 5;
    pub const TTL_SEQUENTIAL: i32 = 6;
}

/// A request. A `version` of −1 matches any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op<'a> {
    Create(CreateOp<'a>),
    Delete { path: &'a str, version: i32 },
    SetData { path: &'a str, data: Option<&'a [u8]>, version: i32 },
    SetAcl { path: &'a str, acl: Acl, version: i32 },
    Check { path: &'a str, version: i32 },
    Multi(Vec<Op<'a>>),
    Reconfig(ReconfigOp<'a>),
    CloseSession,
    Sync { path: &'a str },
    Exists { path: &'a str, watch: bool },
    GetData { path: &'a str, watch: bool },
    GetAcl { path: &'a str },
    GetChildren { path: &'a str, watch: bool, with_stat: bool },
    GetAllChildrenNumber { path: &'a str },
    GetEphemerals { prefix: &'a str },
    MultiRead(Vec<Op<'a>>),
    AddWatch { path: &'a str, recursive: bool },
    // `kind`: children 1, data 2, any 3, persistent 4, persistent and recursive 5.
    CheckWatches { path: &'a str, kind: i32 },
    RemoveWatches { path: &'a str, kind: i32 },
    SetWatches(WatchLists<'a>),
    Auth { scheme: &'a str, credential: &'a [u8] },
    WhoAmI,
    Ping,
    // An operation that we refuse without decoding its body.
    Other { op: i32, body: &'a [u8] },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CreateOp<'a> {
    pub path: &'a str,
    pub data: Option<&'a [u8]>,
    pub acl: Acl,
    pub flags: i32,
    pub ttl_ms: Option<i64>,
    /// Whether the reply is to hold a Stat, as it always does with a TTL.
    pub with_stat: bool,
}

/// Each list has commas between its items. If `members` is given, the other two are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReconfigOp<'a> {
    /// `server.N=…` lines.
    pub joining: &'a str,
    /// Ids.
    pub leaving: &'a str,
    /// The lines of a whole new list.
    pub members: &'a str,
    /// The version that the active list must have, or [`Zxid::NONE`] for any.
    pub from_version: Zxid,
}

impl<'a> ReconfigOp<'a> {
    /// Changes nothing but the version.
    pub const NOTHING: Self =
        Self { joining: "", leaving: "", members: "", from_version: Zxid::NONE };

    pub(crate) fn read(r: &mut Reader<'a>) -> Result<Self, DecodeError> {
        Ok(Self {
            joining: r.str()?,
            leaving: r.str()?,
            members: r.str()?,
            from_version: Zxid(r.i64()?),
        })
    }
}

/// The watches that a client had on its last connection.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WatchLists<'a> {
    pub last_zxid_seen: Zxid,
    pub data: Vec<&'a str>,
    /// Watches on nodes that did not exist.
    pub exist: Vec<&'a str>,
    pub child: Vec<&'a str>,
    pub persistent: Vec<&'a str>,
    pub recursive: Vec<&'a str>,
}

impl<'a> Op<'a> {
    /// A plain `create` under the open ACL.
    pub fn create(path: &'a str, data: &'a [u8], flags: i32) -> Self {
        let (data, acl) = (Some(data), Acl::open());
        Self::Create(CreateOp { path, data, acl, flags, ttl_ms: None, with_stat: false })
    }

    /// The path of an operation that can be part of a multi.
    pub(crate) fn part_path(&self) -> Option<&'a str> {
        match *self {
            Self::Create(CreateOp { path, .. })
            | Self::Delete { path, .. }
            | Self::SetData { path, .. }
            | Self::Check { path, .. }
            | Self::GetData { path, .. }
            | Self::GetChildren { path, .. } => Some(path),
            _ => None,
        }
    }

    pub fn number(&self) -> i32 {
        match self {
            Self::Create(CreateOp { ttl_ms: Some(_), .. }) => op::CREATE_TTL,
            Self::Create(CreateOp { with_stat: false, .. }) => op::CREATE,
            Self::Create(CreateOp { flags: create_flags::CONTAINER, .. }) => op::CREATE_CONTAINER,
            Self::Create(_) => op::CREATE2,
            Self::Delete { .. } => op::DELETE,
            Self::SetData { .. } => op::SET_DATA,
            Self::SetAcl { .. } => op::SET_ACL,
            Self::Check { .. } => op::CHECK,
            Self::Multi(_) => op::MULTI,
            Self::Reconfig(_) => op::RECONFIG,
            Self::CloseSession => op::CLOSE_SESSION,
            Self::Sync { .. } => op::SYNC,
            Self::Exists { .. } => op::EXISTS,
            Self::GetData { .. } => op::GET_DATA,
            Self::GetAcl { .. } => op::GET_ACL,
            Self::GetChildren { with_stat: false, .. } => op::GET_CHILDREN,
            Self::GetChildren { .. } => op::GET_CHILDREN2,
            Self::GetAllChildrenNumber { .. } => op::GET_ALL_CHILDREN_NUMBER,
            Self::GetEphemerals { .. } => op::GET_EPHEMERALS,
            Self::MultiRead(_) => op::MULTI_READ,
            Self::AddWatch { .. } => op::ADD_WATCH,
            Self::CheckWatches { .. } => op::CHECK_WATCHES,
            Self::RemoveWatches { .. } => op::REMOVE_WATCHES,
            Self::SetWatches(lists) if lists.has_lasting() => op::SET_WATCHES2,
            Self::SetWatches(_) => op::SET_WATCHES,
            Self::Auth { .. } => op::AUTH,
            Self::WhoAmI => op::WHO_AM_I,
            Self::Ping => op::PING,
            Self::Other { op, .. } => *op,
        }
    }

    pub fn encode(&self, xid: i32) -> Bytes {
        let mut out = Vec::with_capacity(64);
        out.put_i32(xid);
        out.put_i32(self.number());
        self.put(&mut out);
        out.into()
    }

    /// A frame's xid, its operation's number, and the request.
    pub fn decode(frame: &'a [u8]) -> Result<(i32, i32, Self), DecodeError> {
        let reader = &mut Reader::new(frame);
        let (xid, op) = (reader.i32()?, reader.i32()?);
        Ok((xid, op, Self::read(op, reader)?))
    }

    /// Reads what follows the operation's number, which is what a learner forwards.
    pub fn read(op: i32, r: &mut Reader<'a>) -> Result<Self, DecodeError> {
        Ok(match op {
            op::CREATE | op::CREATE2 | op::CREATE_CONTAINER | op::CREATE_TTL => {
                Self::Create(CreateOp {
                    path: r.str()?,
                    data: r.buffer()?,
                    acl: read_acl(r)?,
                    flags: r.i32()?,
                    ttl_ms: (op == op::CREATE_TTL).then(|| r.i64()).transpose()?,
                    with_stat: op != op::CREATE,
                })
            }
            op::DELETE => Self::Delete { path: r.str()?, version: r.i32()? },
            op::SET_DATA => Self::SetData { path: r.str()?, data: r.buffer()?, version: r.i32()? },
            op::SET_ACL => Self::SetAcl { path: r.str()?, acl: read_acl(r)?, version: r.i32()? },
            op::CHECK => Self::Check { path: r.str()?, version: r.i32()? },
            op::MULTI => Self::Multi(read_parts(r, |op, r| Self::read_part(WRITE_PARTS, op, r))?),
            op::RECONFIG => Self::Reconfig(ReconfigOp::read(r)?),
            op::CLOSE_SESSION => Self::CloseSession,
            op::SYNC => Self::Sync { path: r.str()? },
            op::EXISTS => Self::Exists { path: r.str()?, watch: r.bool()? },
            op::GET_DATA => Self::GetData { path: r.str()?, watch: r.bool()? },
            op::GET_ACL => Self::GetAcl { path: r.str()? },
            op::GET_CHILDREN | op::GET_CHILDREN2 => {
                let with_stat = op == op::GET_CHILDREN2;
                Self::GetChildren { path: r.str()?, watch: r.bool()?, with_stat }
            }
            op::GET_ALL_CHILDREN_NUMBER => Self::GetAllChildrenNumber { path: r.str()? },
            op::GET_EPHEMERALS => Self::GetEphemerals { prefix: r.str()? },
            op::MULTI_READ => {
                Self::MultiRead(read_parts(r, |op, r| Self::read_part(READ_PARTS, op, r))?)
            }
            op::ADD_WATCH => match (r.str()?, r.i32()?) {
                (path, mode @ (0 | 1)) => Self::AddWatch { path, recursive: mode == 1 },
                _ => return Err(DecodeError::Invalid("unknown mode of watch")),
            },
            op::CHECK_WATCHES => Self::CheckWatches { path: r.str()?, kind: r.i32()? },
            op::REMOVE_WATCHES => Self::RemoveWatches { path: r.str()?, kind: r.i32()? },
            op::SET_WATCHES | op::SET_WATCHES2 => Self::SetWatches(WatchLists::read(op, r)?),
            op::AUTH => {
                let (_unused, scheme) = (r.i32()?, r.str()?);
                Self::Auth { scheme, credential: r.buffer()?.unwrap_or_default() }
            }
            op::WHO_AM_I => Self::WhoAmI,
            op::PING => Self::Ping,
            _ => Self::Other { op, body: r.rest() },
        })
    }

    fn read_part(allowed: &[i32], op: i32, reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        if !allowed.contains(&op) {
            return Err(DecodeError::Invalid("a multi holds what cannot be part of one"));
        }
        Self::read(op, reader)
    }

    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Create(create) => {
                out.put_str(create.path);
                out.put_buffer(create.data);
                put_acl(out, &create.acl);
                out.put_i32(create.flags);
                out.extend(create.ttl_ms.into_iter().flat_map(i64::to_be_bytes));
            }
            Self::Delete { path, version: number }
            | Self::Check { path, version: number }
            | Self::CheckWatches { path, kind: number }
            | Self::RemoveWatches { path, kind: number } => {
                out.put_str(path);
                out.put_i32(*number);
            }
            Self::SetData { path, data, version } => {
                out.put_str(path);
                out.put_buffer(*data);
                out.put_i32(*version);
            }
            Self::SetAcl { path, acl, version } => {
                out.put_str(path);
                put_acl(out, acl);
                out.put_i32(*version);
            }
            Self::Multi(parts) | Self::MultiRead(parts) => {
                for part in parts {
                    put_part_header(out, part.number(), -1);
                    part.put(out);
                }
                put_end_of_parts(out);
            }
            Self::Sync { path }
            | Self::GetAcl { path }
            | Self::GetAllChildrenNumber { path }
            | Self::GetEphemerals { prefix: path } => out.put_str(path),
            Self::Exists { path, watch }
            | Self::GetData { path, watch }
            | Self::GetChildren { path, watch, .. } => {
                out.put_str(path);
                out.put_bool(*watch);
            }
            Self::AddWatch { path, recursive } => {
                out.put_str(path);
                out.put_i32((*recursive).into());
            }
            Self::Reconfig(change) => {
                for list in [change.joining, change.leaving, change.members] {
                    out.put_buffer((!list.is_empty()).then_some(list.as_bytes()));
                }
                out.put_i64(change.from_version.0);
            }
            Self::SetWatches(lists) => lists.put(out),
            Self::Auth { scheme, credential } => {
                out.put_i32(0);
                out.put_str(scheme);
                out.put_buffer(Some(credential));
            }
            Self::Other { body, .. } => out.put_slice(body),
            Self::CloseSession | Self::WhoAmI | Self::Ping => {}
        }
    }
}

const WRITE_PARTS: &[i32] = &[
    op::CREATE,
    op::CREATE2,
    op::CREATE_CONTAINER,
    op::CREATE_TTL,
    op::DELETE,
    op::SET_DATA,
    op::CHECK,
];
const READ_PARTS: &[i32] = &[op::GET_DATA, op::GET_CHILDREN];

impl<'a> WatchLists<'a> {
    fn has_lasting(&self) -> bool {
        !self.persistent.is_empty() || !self.recursive.is_empty()
    }

    fn read(op: i32, reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let last_zxid_seen = Zxid(reader.i64()?);
        let mut list = || reader.list(Reader::str);
        let (data, exist, child) = (list()?, list()?, list()?);
        let (persistent, recursive) =
            if op == op::SET_WATCHES2 { (list()?, list()?) } else { Default::default() };
        Ok(Self { last_zxid_seen, data, exist, child, persistent, recursive })
    }

    fn put(&self, out: &mut Vec<u8>) {
        out.put_i64(self.last_zxid_seen.0);
        let lists = [&self.data, &self.exist, &self.child, &self.persistent, &self.recursive];
        let count = if self.has_lasting() { 5 } else { 3 };
        lists[..count].iter().for_each(|paths| put_paths(out, paths));
    }
}
