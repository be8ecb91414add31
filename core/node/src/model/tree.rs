//! The znodes, in a hash map by path, with a sorted set of the paths beside it. Clones share both.
//!
//! In that order a parent precedes its children, and a node's descendants lie side by
//! side. So no node lists its children, and nothing here recurses.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::{Acl, Identity, Lifetime, PathMap, Perms, StoredStat, Znode, path};
use crate::SessionId;

#[derive(Clone, Debug)]
pub struct Tree {
    nodes: PathMap<Arc<Znode>>,
    paths: OrdSet<Arc<str>>,
    /// The nodes that are not persistent, by their packed lifetime.
    owned: OrdSet<(i64, Arc<str>)>,
    /// Each distinct ACL, and how many nodes share it.
    acls: OrdMap<Acl, u64>,
    digest: i64,
    size: u64,
    ephemerals: u64,
}

impl Tree {
    /// An empty tree, without even a root.
    pub(crate) fn bare() -> Self {
        let (nodes, paths, owned, acls) = Default::default();
        Self { nodes, paths, owned, acls, digest: 0, size: 0, ephemerals: 0 }
    }

    pub fn get(&self, path: &str) -> Option<&Znode> {
        self.nodes.get(path).map(Arc::as_ref)
    }

    /// Every node, parents first.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Znode)> {
        self.range(Unbounded).map(|(path, node)| (&**path, node))
    }

    pub(crate) fn range<'a>(
        &'a self,
        from: Bound<&str>,
    ) -> impl Iterator<Item = (&'a Arc<str>, &'a Znode)> + use<'a> {
        self.paths_from(from).map(|path| (path, self.get(path).expect("each path has its node")))
    }

    fn paths_from<'a>(&'a self, from: Bound<&str>) -> impl Iterator<Item = &'a Arc<str>> + use<'a> {
        self.paths.range::<_, str>((from, Unbounded))
    }

    /// The names of a node's children, sorted.
    pub fn children(&self, path: &str) -> Vec<&str> {
        let prefix = prefix_below(path);
        let mut names = Vec::new();
        let mut rest = self.paths_from(Excluded(&prefix));
        while let Some(below) = rest.next().and_then(|path| path.strip_prefix(&prefix)) {
            match below.split_once('/') {
                None => names.push(below),
                // Leap over this child's descendants: '0' is the character after '/'.
                Some((child, _)) => rest = self.paths_from(Included(&format!("{prefix}{child}0"))),
            }
        }
        names
    }

    pub fn descendants(&self, path: &str) -> impl Iterator<Item = &Arc<str>> + use<'_> {
        let prefix = prefix_below(path);
        let paths = self.paths_from(Excluded(&prefix));
        paths.take_while(move |path| path.starts_with(&prefix))
    }

    /// The paths of one session's ephemerals, sorted.
    pub fn ephemerals(&self, session: SessionId) -> impl Iterator<Item = &Arc<str>> {
        self.owned_between(session.0, session.0)
    }

    /// The paths of all containers and TTL nodes.
    pub(crate) fn reapable(&self) -> impl Iterator<Item = &Arc<str>> {
        let container = Lifetime::Container.owner();
        let (shortest, longest) = (Lifetime::Ttl(1), Lifetime::Ttl(Lifetime::MAX_TTL_MS));
        let ttls = self.owned_between(shortest.owner(), longest.owner());
        self.owned_between(container, container).chain(ttls)
    }

    fn owned_between(&self, first: i64, last: i64) -> impl Iterator<Item = &Arc<str>> {
        let from = self.owned.range((first, Arc::from(""))..);
        from.take_while(move |(owner, _)| *owner <= last).map(|(_, path)| path)
    }

    /// Each distinct ACL, sorted.
    pub fn acls(&self) -> impl Iterator<Item = &Acl> {
        self.acls.keys()
    }

    pub fn node_count(&self) -> u64 {
        self.nodes.len() as u64
    }

    pub fn ephemeral_count(&self) -> u64 {
        self.ephemerals
    }

    /// The bytes of all paths and data.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Apache's digest: the sum of a CRC for each node.
    pub fn digest(&self) -> i64 {
        self.digest
    }

    /// Adds children of one parent from a snapshot, fastest if they are sorted. Returns false if a
    /// child already exists or the parent does not.
    pub(crate) fn restore(&mut self, siblings: Vec<(Arc<str>, Znode)>) -> bool {
        let Some((first, _)) = siblings.first() else { return true };
        match path::parent(first).and_then(|parent| self.nodes.get_mut(parent)) {
            Some(parent) if siblings.iter().all(|(path, _)| is_canonical(path)) => {
                Arc::make_mut(parent).meta.children += siblings.len() as i32;
            }
            None if &**first == path::ROOT && siblings.len() == 1 => {}
            _ => return false,
        }
        let expected = self.nodes.len() + siblings.len();
        siblings.into_iter().for_each(|(path, node)| self.insert(path, node));
        self.nodes.len() == expected
    }

    /// Adds any missing built-in nodes. An old snapshot lacks `/zookeeper/config`, for example.
    pub(crate) fn add_built_in_nodes(&mut self) {
        for path in path::BUILT_IN {
            let (acl, aversion) = match path {
                path::CONFIG => (Acl::granting(Perms::READ, Identity::anyone()), -1),
                _ => (Acl::open(), 0),
            };
            if self.get(path).is_none() {
                let stat = StoredStat { aversion, ..StoredStat::default() };
                self.restore(vec![(path.into(), Znode::new(path, Some(&[]), acl, stat))]);
            }
        }
    }

    /// No node may exist at `path` yet. The caller updates the parent's child count.
    pub(crate) fn insert(&mut self, path: Arc<str>, mut node: Znode) {
        node.meta.acl = self.share_acl(&node.meta.acl);
        self.digest = self.digest.wrapping_add(node.meta.digest(&path));
        self.size += (path.len() + node.data_len()) as u64;
        self.ephemerals += u64::from(node.lifetime().session().is_some());
        if node.lifetime() != Lifetime::Persistent {
            self.owned.insert((node.meta.stat.owner, path.clone()));
        }
        self.paths.insert(path.clone());
        self.nodes.insert(path, Arc::new(node));
    }

    /// The caller updates the parent's child count.
    pub(crate) fn remove(&mut self, path: &str) -> Option<Arc<Znode>> {
        let (path, node) = self.nodes.remove(path)?;
        self.paths.remove(&path);
        self.release_acl(node.acl());
        self.digest = self.digest.wrapping_sub(node.meta.digest(&path));
        self.size -= (path.len() + node.data_len()) as u64;
        self.ephemerals -= u64::from(node.lifetime().session().is_some());
        if node.lifetime() != Lifetime::Persistent {
            self.owned.remove(&(node.meta.stat.owner, path));
        }
        Some(node)
    }

    /// Changes anything about a node but its lifetime and ACL.
    pub(crate) fn update(&mut self, path: &str, change: impl FnOnce(&mut Znode)) -> Option<&Znode> {
        let node = Arc::make_mut(self.nodes.get_mut(path)?);
        let (old_digest, old_len) = (node.meta.digest(path), node.data_len());
        change(node);
        self.digest = self.digest.wrapping_add(node.meta.digest(path) - old_digest);
        self.size = self.size + node.data_len() as u64 - old_len as u64;
        Some(node)
    }

    pub(crate) fn set_acl(&mut self, path: &str, acl: &Acl) {
        let Some(old) = self.get(path).map(|node| node.acl().clone()) else { return };
        let shared = self.share_acl(acl);
        self.release_acl(&old);
        self.update(path, |node| node.meta.acl = shared);
    }

    fn share_acl(&mut self, acl: &Acl) -> Acl {
        if let Some((shared, users)) = self.acls.get_key_value_mut(acl) {
            *users += 1;
            return shared.clone();
        }
        self.acls.insert(acl.clone(), 1);
        acl.clone()
    }

    fn release_acl(&mut self, acl: &Acl) {
        match self.acls.get_mut(acl) {
            Some(users @ 2..) => *users -= 1,
            _ => drop(self.acls.remove(acl)),
        }
    }
}

/// Ignores `/zookeeper/config`, which each server writes for itself.
impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        let replicated = |(path, _): &(&str, &Znode)| *path != path::CONFIG;
        self.digest == other.digest
            && self.iter().filter(replicated).eq(other.iter().filter(replicated))
    }
}

/// Whether the path sorts among its parent's children. `//a` would not.
pub(crate) fn is_canonical(path: &str) -> bool {
    !path.starts_with("//") && !path.ends_with('/')
}

fn prefix_below(path: &str) -> String {
    if path == path::ROOT { path.to_owned() } else { format!("{path}/") }
}
