//! The replicated state, and what a transaction does to it.
//!
//! Apache's snapshots are fuzzy: they may hold some of the changes that are replayed over them. So
//! nothing here fails, and applying a range of transactions twice gives the same result as applying
//! it once.

use imbl::OrdMap;

use super::tree::is_canonical;
use super::txn::{Body, Create, Header, Record, SetData};
use super::znode::Meta;
use super::{Acl, Tree, Znode, path, roster};
use crate::{Roster, SessionId, Zxid};

/// The tree and the open sessions. Cloning costs nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Database {
    tree: Tree,
    /// Each session's timeout in milliseconds.
    sessions: OrdMap<SessionId, i32>,
}

/// What a transaction did to one node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change<'a> {
    pub kind: ChangeKind<'a>,
    pub path: &'a str,
    /// The node after the change, or as it was when deleted.
    pub node: &'a Znode,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ChangeKind<'a> {
    Created { parent_acl: &'a Acl },
    Deleted { parent_acl: &'a Acl },
    DataSet,
    AclSet,
}

impl Default for Database {
    /// No sessions, and only the built-in nodes.
    fn default() -> Self {
        Self::restore(Tree::bare(), Vec::new())
    }
}

impl Database {
    pub(crate) fn restore(mut tree: Tree, sessions: Vec<(SessionId, i32)>) -> Self {
        tree.add_built_in_nodes();
        Self { tree, sessions: sessions.into_iter().collect() }
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Each open session, with its timeout in milliseconds.
    pub fn sessions(&self) -> impl ExactSizeIterator<Item = (SessionId, i32)> {
        self.sessions.iter().map(|(session, timeout_ms)| (*session, *timeout_ms))
    }

    pub fn has_session(&self, session: SessionId) -> bool {
        self.sessions.contains_key(&session)
    }

    pub fn digest(&self) -> i64 {
        self.tree.digest()
    }

    pub fn apply(&mut self, txn: &Record) {
        self.apply_body(&txn.header, &txn.body, &mut |_| {});
    }

    /// Applies a transaction, and calls `observe` with each change as it is made.
    pub(crate) fn apply_body(
        &mut self,
        header: &Header,
        body: &Body,
        observe: &mut impl FnMut(Change),
    ) {
        match body {
            Body::Create(create) => self.create(header, create, observe),
            Body::Delete { path } | Body::DeleteContainer { path } => {
                self.delete(path, header.zxid, observe);
            }
            Body::SetData(set) | Body::Reconfig(set) => {
                if let Some(node) = self.set_data(set, header.zxid, header.time_ms) {
                    observe(Change { kind: ChangeKind::DataSet, path: set.path, node });
                }
            }
            Body::SetAcl { path, acl, version } => {
                self.tree.set_acl(path, acl);
                if let Some(node) = self.tree.edit(path, |it| it.stat.aversion = *version) {
                    observe(Change { kind: ChangeKind::AclSet, path, node });
                }
            }
            Body::Multi(parts) if body.error().is_none() => {
                self.tree.prefetch(parts.iter().filter_map(Body::first_path));
                parts.iter().for_each(|part| self.apply_body(header, part, observe));
            }
            Body::CreateSession { timeout_ms } => {
                self.sessions.insert(header.session, *timeout_ms);
            }
            Body::CloseSession { ephemerals } => {
                // A fuzzy snapshot may lack a listed node, but the parent's stat must still be
                // updated.
                ephemerals.iter().for_each(|path| self.delete(path, header.zxid, observe));
                let unlisted: Vec<_> = self.tree.ephemerals(header.session).cloned().collect();
                unlisted.iter().for_each(|path| self.delete(path, header.zxid, observe));
                self.sessions.remove(&header.session);
            }
            Body::Multi(_) | Body::Check { .. } | Body::Error(_) => {}
        }
    }

    /// Sets `/zookeeper/config`. Each server writes it from its own configuration, outside any
    /// transaction.
    pub(crate) fn set_config(&mut self, roster: &Roster, wall_ms: i64) {
        let text = roster::text(roster);
        let set = SetData { path: path::CONFIG, data: Some(text.as_bytes()), version: -1 };
        self.set_data(&set, roster.version, wall_ms);
    }

    fn set_data(&mut self, set: &SetData, zxid: Zxid, time_ms: i64) -> Option<&Znode> {
        self.tree.update(set.path, |node| {
            node.set_data(set.data);
            node.edit(|meta| meta.mark_data_set(set, zxid, time_ms));
        })
    }

    fn create(&mut self, header: &Header, create: &Create, observe: &mut impl FnMut(Change)) {
        let path = &*create.path;
        let Some(parent) = path::parent(path).filter(|_| is_canonical(path)) else { return };
        let is_new = self.tree.get(path).is_none();
        let Some(parent) = self.tree.edit(parent, |parent| {
            parent.mark_child_created(create.parent_cversion, header.zxid);
            parent.children += i32::from(is_new);
        }) else {
            return;
        };
        if !is_new {
            // A fuzzy snapshot may hold the node without its ACL (ZOOKEEPER-4846).
            return self.tree.set_acl(path, &create.acl);
        }
        let parent_acl = &parent.acl().clone();
        let node = self.tree.insert(path, create.data, Meta::created(create, header));
        observe(Change { kind: ChangeKind::Created { parent_acl }, path, node });
    }

    fn delete(&mut self, path: &str, zxid: Zxid, observe: &mut impl FnMut(Change)) {
        let Some(parent) = path::parent(path).filter(|_| !path::BUILT_IN.contains(&path)) else {
            return;
        };
        let removed = self.tree.remove(path);
        let parent = self.tree.edit(parent, |parent| {
            parent.mark_child_deleted(zxid);
            parent.children -= i32::from(removed.is_some());
        });
        let (Some(node), Some(parent)) = (&removed, parent) else { return };
        observe(Change { kind: ChangeKind::Deleted { parent_acl: parent.acl() }, path, node });
        // Any children were created later, and caught by a fuzzy snapshot. Replay will create them
        // again.
        if node.meta().children > 0 {
            for orphan in self.tree.descendants(path).map(str::to_owned).collect::<Vec<_>>() {
                self.tree.remove(&orphan);
            }
        }
    }
}
