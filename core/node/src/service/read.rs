//! The requests that a server answers from its own copy, without asking the leader.

use std::sync::Arc;

use super::listings::Listings;
use super::watches::{Kinds, Watches};
use crate::codec::client::{EventKind, Op, Reply, WatchEvent, WatchLists};
use crate::model::op::Code;
use crate::model::{Identity, Perms, Tree, Znode, path};
use crate::{LinkId, SessionId};

/// A multiRead may ask for one large node many times over. Its reply is limited to this many times
/// `jute.maxbuffer`.
pub const MAX_MULTI_READ_FRAMES: usize = 8;

/// One client's view of the tree.
pub struct View<'a, 'w> {
    pub tree: &'a Tree,
    pub watches: &'w mut Watches,
    pub listings: &'w mut Listings,
    pub link: LinkId,
    pub session: SessionId,
    pub client: &'w [Identity],
    pub max_frame: usize,
    /// Events that the client missed while away, to be sent before the reply.
    pub missed: Vec<WatchEvent<'a>>,
}

impl<'a> View<'a, '_> {
    pub fn answer(&mut self, op: &Op<'a>) -> Result<Reply<'a>, Code> {
        Ok(match *op {
            Op::Exists { path, .. } if path.contains('\0') => return Err(Code::BAD_ARGUMENTS),
            Op::Exists { path, watch } => {
                let node = self.readable(path);
                self.watch_if(watch && !matches!(node, Err(Code::NO_AUTH)), path, Kinds::DATA);
                Reply::Stat(node?.stat())
            }
            Op::GetData { path, watch } => {
                let node = self.readable(path)?;
                self.watch_if(watch, path, Kinds::DATA);
                Reply::Data(node.data(), node.stat())
            }
            Op::GetChildren { path, watch, with_stat } => {
                let node = self.readable(path)?;
                self.watch_if(watch, path, Kinds::CHILDREN);
                self.listings.children(self.tree, or_root(path), node.stat(), with_stat)
            }
            Op::GetAcl { path } => self.get_acl(path)?,
            Op::GetAllChildrenNumber { path } => {
                self.readable(path)?;
                Reply::Number(self.tree.descendant_count(or_root(path)) as i32)
            }
            Op::GetEphemerals { prefix } => {
                let prefix = if matches!(prefix.trim(), "" | path::ROOT) { "" } else { prefix };
                let paths = self.tree.ephemerals(self.session).map(Arc::as_ref);
                Reply::Names(paths.filter(|path| path.starts_with(prefix)).collect(), None)
            }
            Op::MultiRead(ref parts) => self.multi_read(parts)?,
            Op::AddWatch { path, recursive } => {
                let kind = if recursive { Kinds::RECURSIVE } else { Kinds::PERSISTENT };
                self.watches.add(self.link, &[path], kind);
                Reply::Number(0)
            }
            Op::CheckWatches { path, kind } => self.find_watch(path, kind).map(|_| Reply::Empty)?,
            Op::RemoveWatches { path, kind } => {
                let kinds = self.find_watch(path, kind)?;
                self.watches.remove(self.link, path, kinds);
                Reply::Empty
            }
            Op::SetWatches(ref lists) => {
                self.restore_watches(lists);
                Reply::Empty
            }
            Op::WhoAmI => {
                let user = |each: &Identity| Identity::new(&each.scheme, each.user());
                Reply::Identities(self.client.iter().map(user).collect())
            }
            // These requests have already taken effect, and waited only to be answered in order.
            Op::Sync { path } => Reply::Path(path, None),
            Op::Ping | Op::Auth { .. } => Reply::Empty,
            _ => return Err(Code::UNIMPLEMENTED),
        })
    }

    fn node(&self, path: &str) -> Result<&'a Znode, Code> {
        self.tree.get(or_root(path)).ok_or(Code::NO_NODE)
    }

    fn readable(&self, path: &str) -> Result<&'a Znode, Code> {
        let node = self.node(path)?;
        node.acl().require(Perms::READ, self.client).map(|()| node)
    }

    fn get_acl(&self, path: &str) -> Result<Reply<'a>, Code> {
        let node = self.node(path)?;
        if node.acl().allows(Perms::ADMIN, self.client) {
            return Ok(Reply::Acl(node.acl().clone(), node.stat()));
        }
        node.acl().require(Perms::READ, self.client)?;
        Ok(Reply::Acl(node.acl().redacted(), node.stat()))
    }

    fn multi_read(&mut self, parts: &[Op<'a>]) -> Result<Reply<'a>, Code> {
        let mut room = self.max_frame.saturating_mul(MAX_MULTI_READ_FRAMES);
        let mut results = Vec::with_capacity(parts.len());
        self.tree.prefetch(parts.iter().filter_map(Op::part_path));
        for part in parts {
            let result = match *part {
                // Apache sets no watch here, whatever the request says.
                Op::GetData { path, .. } => self.answer(&Op::GetData { path, watch: false }),
                Op::GetChildren { path, with_stat, .. } => {
                    self.answer(&Op::GetChildren { path, watch: false, with_stat })
                }
                _ => Err(Code::UNIMPLEMENTED),
            };
            let len = result.as_ref().map_or(0, Reply::len_hint);
            room = room.checked_sub(len).ok_or(Code::MARSHALLING_ERROR)?;
            results.push(result.map(|reply| (part.number(), reply)));
        }
        Ok(Reply::Multi(results))
    }

    fn watch_if(&mut self, watch: bool, path: &str, kind: Kinds) {
        if watch {
            self.watches.add(self.link, &[path], kind);
        }
    }

    fn find_watch(&self, path: &str, kind: i32) -> Result<Kinds, Code> {
        let kinds = Kinds::numbered(kind).ok_or(Code::MARSHALLING_ERROR)?;
        if self.watches.has(self.link, path, kinds) { Ok(kinds) } else { Err(Code::NO_WATCHER) }
    }

    /// A one-shot watch fires at once if its node changed after the client last looked.
    fn restore_watches(&mut self, lists: &WatchLists<'a>) {
        let seen = lists.last_zxid_seen;
        self.restore(&lists.data, Kinds::DATA, |node| match node {
            None => Some(EventKind::NodeDeleted),
            Some(node) => (node.stat().mzxid > seen).then_some(EventKind::NodeDataChanged),
        });
        self.restore(&lists.exist, Kinds::DATA, |node| node.map(|_| EventKind::NodeCreated));
        self.restore(&lists.child, Kinds::CHILDREN, |node| match node {
            None => Some(EventKind::NodeDeleted),
            Some(node) => (node.stat().pzxid > seen).then_some(EventKind::NodeChildrenChanged),
        });
        self.restore(&lists.persistent, Kinds::PERSISTENT, |_| None);
        self.restore(&lists.recursive, Kinds::RECURSIVE, |_| None);
    }

    fn restore(
        &mut self,
        paths: &[&'a str],
        watch: Kinds,
        missed: impl Fn(Option<&Znode>) -> Option<EventKind>,
    ) {
        let (tree, mut kept) = (self.tree, Vec::new());
        for path in tree.prefetched(paths.iter().copied()) {
            let node = self.node(path).ok();
            match missed(node) {
                None => kept.push(path),
                Some(_) if node.is_some_and(|n| !n.acl().allows(Perms::READ, self.client)) => {}
                Some(kind) => self.missed.push(WatchEvent { kind, path }),
            }
        }
        self.watches.add(self.link, &kept, watch);
    }
}

/// Apache keeps the root under the empty path too.
fn or_root(path: &str) -> &str {
    if path.is_empty() { path::ROOT } else { path }
}
