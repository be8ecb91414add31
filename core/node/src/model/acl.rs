//! Who may do what to a znode.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use super::Identity;
use super::grants::Grants;
use super::op::Code;

/// Bounded because each change of an ACL copies it into a transaction, and each `getACL` copies it
/// into a reply.
const MAX_ENTRIES: usize = 1024;

/// A set of permissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Perms(pub i32);

impl Perms {
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    /// Applies to the node's children, as `DELETE` does.
    pub const CREATE: Self = Self(4);
    pub const DELETE: Self = Self(8);
    pub const ADMIN: Self = Self(16);
    pub const ALL: Self = Self(31);
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AclEntry {
    pub perms: Perms,
    pub who: Identity,
}

impl AclEntry {
    fn encoded_len(&self) -> usize {
        12 + self.who.scheme.len() + self.who.id.len()
    }
}

/// An access control list. It is one thin pointer, which all nodes with this list share.
#[derive(Clone)]
pub struct Acl(Arc<List>);

struct List {
    entries: Vec<AclEntry>,
    /// An index of `entries`, built by the first permission check.
    grants: OnceLock<Box<Grants>>,
}

impl From<Vec<AclEntry>> for Acl {
    fn from(entries: Vec<AclEntry>) -> Self {
        Self(Arc::new(List { entries, grants: OnceLock::new() }))
    }
}

impl Ord for Acl {
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) {
            Ordering::Equal
        } else {
            self.entries().cmp(other.entries())
        }
    }
}

impl PartialOrd for Acl {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Acl {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Acl {}

impl fmt::Debug for Acl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Acl").field(&self.entries()).finish()
    }
}

impl Acl {
    pub fn granting(perms: Perms, who: Identity) -> Self {
        vec![AclEntry { perms, who }].into()
    }

    /// Anyone may do anything.
    pub fn open() -> Self {
        static OPEN: LazyLock<Acl> =
            LazyLock::new(|| Acl::granting(Perms::ALL, Identity::anyone()));
        OPEN.clone()
    }

    /// Nobody may do anything. An empty list would mean the opposite.
    pub(crate) fn closed() -> Self {
        Self::granting(Perms(0), Identity::anyone())
    }

    pub fn entries(&self) -> &[AclEntry] {
        &self.0.entries
    }

    pub fn is_open(&self) -> bool {
        matches!(self.entries(), [only] if only.perms == Perms::ALL && only.who.is_anyone())
    }

    pub(crate) fn encoded_len(&self) -> usize {
        self.entries().iter().map(AclEntry::encoded_len).sum()
    }

    pub fn allows(&self, perms: Perms, client: &[Identity]) -> bool {
        if self.is_open() || self.entries().is_empty() {
            return true;
        }
        self.0.grants.get_or_init(|| Box::new(Grants::of(self.entries()))).allow(perms, client)
    }

    pub(crate) fn require(&self, perms: Perms, client: &[Identity]) -> Result<(), Code> {
        if self.allows(perms, client) { Ok(()) } else { Err(Code::NO_AUTH) }
    }

    /// The ACL to store when `client` asks for this ACL: duplicates are removed, and each `auth`
    /// entry is replaced by the client's authenticated identities, which can multiply the size.
    pub(crate) fn resolve(&self, client: &[Identity], max_len: usize) -> Result<Self, Code> {
        if matches!(self.entries(), [only] if only.who.is_valid()) {
            return Ok(self.clone());
        }
        let (mut seen, mut resolved, mut len) = (BTreeSet::new(), Vec::new(), 0);
        for entry in self.entries().iter().filter(|entry| seen.insert(*entry)) {
            let named: Vec<_> = match entry.who.scheme.as_str() {
                "auth" => client.iter().filter(|each| each.is_proved()).collect(),
                _ => entry.who.is_valid().then_some(&entry.who).into_iter().collect(),
            };
            if named.is_empty() {
                return Err(Code::INVALID_ACL);
            }
            for who in named {
                let entry = AclEntry { perms: entry.perms, who: who.clone() };
                len += entry.encoded_len();
                if len > max_len || resolved.len() == MAX_ENTRIES {
                    return Err(Code::INVALID_ACL);
                }
                resolved.push(entry);
            }
        }
        if resolved.is_empty() { Err(Code::INVALID_ACL) } else { Ok(resolved.into()) }
    }

    /// The ACL as shown to a reader without `ADMIN`: password hashes are hidden to prevent
    /// guessing.
    pub(crate) fn redacted(&self) -> Self {
        let mut entries = self.entries().to_vec();
        for AclEntry { who, .. } in entries.iter_mut().filter(|e| e.who.scheme == "digest") {
            who.id = format!("{}:x", who.user());
        }
        entries.into()
    }
}
