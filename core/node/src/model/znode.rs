//! One node of the tree, and how each kind of change updates its stat.

use std::hint::black_box;

use bytes::BufMut;
use triomphe::{Arc, ThinArc};

use super::txn::{Create, Header, SetData};
use super::{Acl, cache, path};
use crate::{SessionId, Zxid};

/// What ends a node, other than a client's `delete`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Persistent,
    /// The end of this session.
    Ephemeral(SessionId),
    /// The loss of its last child.
    Container,
    /// This many milliseconds unchanged, once it has no children.
    Ttl(i64),
}

impl Lifetime {
    /// Apache encodes all four lifetimes in the `ephemeralOwner` field.
    const CONTAINER_OWNER: i64 = i64::MIN;
    const TTL_OWNER: i64 = -1 << 56;
    pub(crate) const MAX_TTL_MS: i64 = (1 << 40) - 1;

    pub fn ttl(ms: i64) -> Option<Self> {
        (1..=Self::MAX_TTL_MS).contains(&ms).then_some(Self::Ttl(ms))
    }

    /// The owner of an ephemeral.
    pub fn session(self) -> Option<SessionId> {
        if let Self::Ephemeral(session) = self { Some(session) } else { None }
    }

    fn from_owner(owner: i64) -> Self {
        match owner {
            0 => Self::Persistent,
            Self::CONTAINER_OWNER => Self::Container,
            _ => Self::ttl(owner ^ Self::TTL_OWNER).unwrap_or(Self::Ephemeral(SessionId(owner))),
        }
    }

    pub(crate) fn owner(self) -> i64 {
        match self {
            Self::Persistent => 0,
            Self::Ephemeral(session) => session.0,
            Self::Container => Self::CONTAINER_OWNER,
            Self::Ttl(ms) => Self::TTL_OWNER | ms,
        }
    }
}

/// What clients are told about a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stat {
    pub czxid: Zxid,
    pub mzxid: Zxid,
    pub ctime: i64,
    pub mtime: i64,
    pub version: i32,
    pub cversion: i32,
    pub aversion: i32,
    pub ephemeral_owner: SessionId,
    pub data_length: i32,
    pub num_children: i32,
    pub pzxid: Zxid,
}

/// What a snapshot holds about a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StoredStat {
    pub czxid: Zxid,
    pub mzxid: Zxid,
    pub pzxid: Zxid,
    pub ctime: i64,
    pub mtime: i64,
    pub version: i32,
    /// Counts the children ever created, which makes it the next sequence number.
    pub cversion: i32,
    pub aversion: i32,
    /// A packed [`Lifetime`].
    pub owner: i64,
}

/// A node, with its path and then its data in the same allocation. On a large tree, most of a
/// request's time is the wait for each allocation that it touches. Clones share it until one writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Znode(ThinArc<Head, u8>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Head {
    meta: Meta,
    path_len: u32,
    /// Null data differs from empty data.
    has_data: bool,
}

const UNSHARED: &str = "a shared node is copied before it is changed";

impl Znode {
    pub(super) fn new(path: &[u8], data: Option<&[u8]>, meta: Meta) -> Self {
        let head = Head { meta, path_len: path.len() as u32, has_data: data.is_some() };
        Self(ThinArc::from_header_and_slice(head, &[path, data.unwrap_or_default()].concat()))
    }

    fn head(&self) -> &Head {
        &self.0.header.header
    }

    pub(crate) fn meta(&self) -> &Meta {
        &self.head().meta
    }

    pub(super) fn path(&self) -> &[u8] {
        &self.0.slice[..self.head().path_len as usize]
    }

    pub fn data(&self) -> Option<&[u8]> {
        self.head().has_data.then(|| &self.0.slice[self.head().path_len as usize..])
    }

    /// Loads the node into the cache, with as much data as most nodes have.
    pub(super) fn touch(&self) {
        black_box(self.is_shared());
        cache::touch(&self.0.slice, 3);
    }

    fn is_shared(&self) -> bool {
        ThinArc::strong_count(&self.0) > 1
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Meta)) {
        if self.is_shared() {
            self.0 = ThinArc::from_header_and_slice(self.head().clone(), &self.0.slice);
        }
        self.0.with_arc_mut(|it| change(&mut Arc::get_mut(it).expect(UNSHARED).header_mut().meta));
    }

    pub(super) fn set_data(&mut self, data: Option<&[u8]>) {
        let start = self.path().len();
        match (self.data(), data) {
            (Some(old), Some(new)) if old.len() == new.len() && !self.is_shared() => {
                self.0.with_arc_mut(|it| {
                    Arc::get_mut(it).expect(UNSHARED).slice_mut()[start..].copy_from_slice(new);
                });
            }
            _ => *self = Self::new(self.path(), data, self.meta().clone()),
        }
    }

    pub fn acl(&self) -> &Acl {
        &self.meta().acl
    }

    pub fn lifetime(&self) -> Lifetime {
        self.meta().lifetime()
    }

    pub fn stored_stat(&self) -> &StoredStat {
        &self.meta().stat
    }

    pub fn stat(&self) -> Stat {
        let Meta { stat, children, .. } = *self.meta();
        Stat {
            czxid: stat.czxid,
            mzxid: stat.mzxid,
            ctime: stat.ctime,
            mtime: stat.mtime,
            version: stat.version,
            // Clients see creates plus deletes. Only creates are stored, and deletes are creates
            // minus the remaining children.
            cversion: stat.cversion.wrapping_mul(2).wrapping_sub(children),
            aversion: stat.aversion,
            ephemeral_owner: self.lifetime().session().unwrap_or_default(),
            data_length: self.data_len() as i32,
            num_children: children,
            pzxid: stat.pzxid,
        }
    }

    pub(crate) fn data_len(&self) -> usize {
        self.data().map_or(0, <[u8]>::len)
    }
}

/// A node without its data: enough for the leader to validate the next write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Meta {
    pub stat: StoredStat,
    pub acl: Acl,
    pub children: i32,
    /// The CRC of the path and data, cached so that updating the digest for a new child does not
    /// reread the data.
    content_crc: u32,
}

impl Meta {
    /// A node that has no children yet.
    pub fn new(path: &str, data: Option<&[u8]>, acl: Acl, stat: StoredStat) -> Self {
        Self { stat, acl, children: 0, content_crc: content_crc(path, data) }
    }

    pub fn created(create: &Create, header: &Header) -> Self {
        let Header { zxid, time_ms, .. } = *header;
        let stat = StoredStat {
            czxid: zxid,
            mzxid: zxid,
            pzxid: zxid,
            ctime: time_ms,
            mtime: time_ms,
            owner: create.lifetime.owner(),
            ..StoredStat::default()
        };
        Self::new(&create.path, create.data, create.acl.clone(), stat)
    }

    pub fn lifetime(&self) -> Lifetime {
        Lifetime::from_owner(self.stat.owner)
    }

    pub fn mark_data_set(&mut self, set: &SetData, zxid: Zxid, time_ms: i64) {
        self.content_crc = content_crc(set.path, set.data);
        (self.stat.version, self.stat.mzxid, self.stat.mtime) = (set.version, zxid, time_ms);
    }

    /// Never lowers `cversion`: a fuzzy snapshot may already hold later children.
    pub fn mark_child_created(&mut self, cversion: i32, zxid: Zxid) {
        // Logs from before 3.3 do not record the parent's `cversion`.
        let cversion = if cversion == -1 { self.stat.cversion.wrapping_add(1) } else { cversion };
        if cversion > self.stat.cversion {
            (self.stat.cversion, self.stat.pzxid) = (cversion, zxid);
        }
    }

    pub fn mark_child_deleted(&mut self, zxid: Zxid) {
        self.stat.pzxid = self.stat.pzxid.max(zxid);
    }

    /// Whether the leader should remove this node of its own accord.
    pub fn has_lapsed(&self, wall_ms: i64) -> bool {
        self.children == 0
            && match self.lifetime() {
                // A new container is given time to receive its first child.
                Lifetime::Container => self.stat.cversion > 0,
                Lifetime::Ttl(ms) => wall_ms.saturating_sub(self.stat.mtime) > ms,
                Lifetime::Persistent | Lifetime::Ephemeral(_) => false,
            }
    }

    /// This node's term in the sum that is the tree's digest.
    pub fn digest(&self, path: &str) -> i64 {
        // Each server writes the nodes under `/zookeeper` for itself, so the digest omits them.
        if path::is_below(path, path::ZOOKEEPER) {
            return 0;
        }
        let stat = &self.stat;
        let mut bytes = [0; 60];
        let mut out = &mut bytes[..];
        for field in [stat.czxid.0, stat.mzxid.0, stat.pzxid.0, stat.ctime, stat.mtime] {
            out.put_i64(field);
        }
        for field in [stat.version, stat.cversion, stat.aversion] {
            out.put_i32(field);
        }
        out.put_i64(stat.owner);
        extend_crc(self.content_crc, &bytes).into()
    }
}

fn content_crc(path: &str, data: Option<&[u8]>) -> u32 {
    let name = if path == path::ROOT { "" } else { path };
    extend_crc(extend_crc(0, name.as_bytes()), data.unwrap_or_default())
}

/// Continues the CRC-32 `crc` over `bytes`.
fn extend_crc(crc: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc);
    hasher.update(bytes);
    hasher.finalize()
}
