//! The tree as it will be once all that the leader has proposed is committed.
//!
//! Writes are pipelined, so each must be validated against the earlier writes that are not yet
//! applied. Apache calls the pending changes `outstandingChanges`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use hashbrown::hash_map::EntryRef;

use crate::model::op::Code;
use crate::model::{Lifetime, Meta, PathMap, Tree, Znode};
use crate::{SessionId, Zxid};

#[derive(Clone, Debug, Default)]
pub struct Pending {
    /// Each node's newest change; `None` deletes it.
    nodes: PathMap<(Zxid, Option<Meta>)>,
    /// Every change, oldest first, with the node's owner if it is ephemeral.
    changes: VecDeque<(Zxid, Arc<str>, Option<SessionId>)>,
    /// The changes to ephemerals, by owner.
    ephemerals: BTreeSet<(SessionId, Zxid, Arc<str>)>,
    /// The tree's digest after the newest change.
    digest: i64,
}

impl Pending {
    pub fn draft<'a>(&'a self, tree: &'a Tree) -> Draft<'a> {
        let digest = if self.changes.is_empty() { tree.digest() } else { self.digest };
        Draft { tree, pending: self, edits: Edits { nodes: BTreeMap::new(), digest } }
    }

    pub fn push(&mut self, zxid: Zxid, edits: Edits) {
        self.digest = edits.digest;
        for (path, meta) in edits.nodes {
            let owner = meta.as_ref().and_then(|meta| meta.lifetime().session());
            self.ephemerals.extend(owner.map(|owner| (owner, zxid, path.clone())));
            self.changes.push_back((zxid, path.clone(), owner));
            self.nodes.insert(path, (zxid, meta));
        }
    }

    /// Drops the changes up to `applied`, which the tree now holds.
    pub fn retire(&mut self, applied: Zxid) {
        while self.changes.front().is_some_and(|(zxid, ..)| *zxid <= applied)
            && let Some((zxid, path, owner)) = self.changes.pop_front()
        {
            if let EntryRef::Occupied(newest) = self.nodes.entry_ref(&*path)
                && newest.get().0 == zxid
            {
                newest.remove();
            }
            if let Some(owner) = owner {
                self.ephemerals.remove(&(owner, zxid, path));
            }
        }
        self.nodes.trim();
        if self.changes.is_empty() {
            self.changes.shrink_to(self.nodes.capacity());
        }
    }
}

/// The edits of a transaction being prepared. If it is refused halfway, the draft is dropped.
pub struct Draft<'a> {
    pub tree: &'a Tree,
    pending: &'a Pending,
    pub edits: Edits,
}

pub struct Edits {
    nodes: BTreeMap<Arc<str>, Option<Meta>>,
    pub digest: i64,
}

impl Draft<'_> {
    pub fn get(&self, path: &str) -> Result<&Meta, Code> {
        let changed = self.edits.nodes.get(path).or_else(|| Some(&self.pending.nodes.get(path)?.1));
        match changed {
            Some(meta) => meta.as_ref(),
            None => self.tree.get(path).map(Znode::meta),
        }
        .ok_or(Code::NO_NODE)
    }

    pub fn insert(&mut self, path: &str, meta: Meta) {
        self.edits.digest = self.edits.digest.wrapping_add(meta.digest(path));
        self.edits.nodes.insert(path.into(), Some(meta));
    }

    pub fn remove(&mut self, path: &str) -> Result<(), Code> {
        self.edits.digest = self.edits.digest.wrapping_sub(self.get(path)?.digest(path));
        self.edits.nodes.insert(path.into(), None);
        Ok(())
    }

    /// `change` may check the node first, and return an error to refuse.
    pub fn update<T>(
        &mut self,
        path: &str,
        change: impl FnOnce(&mut Meta) -> Result<T, Code>,
    ) -> Result<T, Code> {
        let mut meta = self.get(path)?.clone();
        let old_digest = meta.digest(path);
        let result = change(&mut meta)?;
        self.edits.digest = self.edits.digest.wrapping_sub(old_digest);
        self.insert(path, meta);
        Ok(result)
    }

    pub fn ephemerals(&self, session: SessionId) -> BTreeSet<Arc<str>> {
        let pending = self.pending.ephemerals.range((session, Zxid::NONE, Arc::from(""))..);
        let pending = pending.take_while(|(owner, ..)| *owner == session).map(|(.., path)| path);
        let is_owned = |meta: &Meta| meta.lifetime() == Lifetime::Ephemeral(session);
        let candidates = self.tree.ephemerals(session).chain(pending);
        candidates.filter(|path| self.get(path).is_ok_and(is_owned)).cloned().collect()
    }
}
