//! The znodes, in an index by path, with a sorted set of the paths beside it. Clones share both.
//!
//! In that order a parent precedes its children, and a node's descendants lie side by
//! side. So no node lists its children, and nothing here recurses.

use std::fmt;
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::index::Index;
use super::sorted_paths::SortedPaths;
use super::{Acl, Identity, Lifetime, Meta, Perms, StoredStat, Znode, path};
use crate::SessionId;

/// A tree with fewer nodes stays in the processor's cache.
const CACHED_NODES: usize = 10_000;
/// So many nodes fit in its nearest cache.
const PREFETCHED: usize = 64;

#[derive(Clone)]
pub struct Tree {
    nodes: Index,
    paths: SortedPaths,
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
        self.nodes.get(path)
    }

    /// Makes the lookups of these paths faster, and changes nothing.
    pub(crate) fn prefetch<'a>(&self, paths: impl Iterator<Item = &'a str>) {
        if self.nodes.len() > CACHED_NODES {
            self.nodes.prefetch(paths);
        }
    }

    /// The same paths, each prefetched shortly before it is yielded.
    pub(crate) fn prefetched<'a>(
        &'a self,
        mut paths: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = &'a str> {
        let batches = std::iter::from_fn(move || {
            let batch = Vec::from_iter(paths.by_ref().take(PREFETCHED));
            self.prefetch(batch.iter().copied());
            (!batch.is_empty()).then_some(batch)
        });
        batches.flatten()
    }

    /// Every node, parents first.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Znode)> {
        self.iter_from("")
    }

    /// The nodes whose paths are not less than `first`.
    pub(crate) fn iter_from<'a>(
        &'a self,
        first: &str,
    ) -> impl Iterator<Item = (&'a str, &'a Znode)> + use<'a> {
        let paths = self.prefetched(self.paths.from(first));
        paths.map(|path| (path, self.get(path).expect("each path has its node")))
    }

    /// The names of a node's children, sorted.
    pub fn children(&self, path: &str) -> Vec<&str> {
        let first = first_below(path);
        let prefix = first.trim_end_matches('\0');
        let mut names = Vec::new();
        let mut rest = self.paths.from(&first);
        while let Some(below) = rest.next().and_then(|path| path.strip_prefix(prefix)) {
            match below.split_once('/') {
                None => names.push(below),
                // Leap over this child's descendants.
                Some((child, _)) => rest = self.paths.from(&end_below(&format!("{prefix}{child}"))),
            }
        }
        names
    }

    pub(crate) fn descendants(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        let (first, end) = (first_below(path), end_below(path));
        self.paths.from(&first).take_while(move |path| **path < *end)
    }

    pub(crate) fn descendant_count(&self, path: &str) -> usize {
        let (first, end) = (first_below(path), end_below(path));
        self.paths.count(&first..&end)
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

    /// Adds a node from a snapshot. Returns false if it already exists or its parent does not.
    pub(crate) fn restore(&mut self, path: &str, data: Option<&[u8]>, meta: Meta) -> bool {
        if self.get(path).is_some() {
            return false;
        }
        match path::parent(path).and_then(|parent| self.nodes.get_mut(parent)) {
            Some(parent) if is_canonical(path) => parent.edit(|parent| parent.children += 1),
            None if path == path::ROOT => {}
            _ => return false,
        }
        self.insert(path, data, meta);
        true
    }

    /// Adds any missing built-in nodes. An old snapshot lacks `/zookeeper/config`, for example.
    pub(crate) fn add_built_in_nodes(&mut self) {
        for path in path::BUILT_IN {
            let (acl, aversion) = match path {
                path::CONFIG => (Acl::granting(Perms::READ, Identity::anyone()), -1),
                _ => (Acl::open(), 0),
            };
            let stat = StoredStat { aversion, ..StoredStat::default() };
            self.restore(path, Some(&[]), Meta::new(path, Some(&[]), acl, stat));
        }
    }

    /// No node may exist at `path` yet. The caller updates the parent's child count.
    pub(crate) fn insert(&mut self, path: &str, data: Option<&[u8]>, mut meta: Meta) -> &Znode {
        meta.acl = self.share_acl(&meta.acl);
        self.digest = self.digest.wrapping_add(meta.digest(path));
        self.size += (path.len() + data.map_or(0, <[u8]>::len)) as u64;
        self.ephemerals += u64::from(meta.lifetime().session().is_some());
        if meta.lifetime() != Lifetime::Persistent {
            self.owned.insert((meta.stat.owner, path.into()));
        }
        self.paths.insert(path);
        self.nodes.insert(Znode::new(path.as_bytes(), data, meta))
    }

    /// The caller updates the parent's child count.
    pub(crate) fn remove(&mut self, path: &str) -> Option<Znode> {
        let node = self.nodes.remove(path)?;
        self.paths.remove(path);
        self.release_acl(node.acl());
        self.digest = self.digest.wrapping_sub(node.meta().digest(path));
        self.size -= (path.len() + node.data_len()) as u64;
        self.ephemerals -= u64::from(node.lifetime().session().is_some());
        if node.lifetime() != Lifetime::Persistent {
            self.owned.remove(&(node.stored_stat().owner, path.into()));
        }
        Some(node)
    }

    /// Changes anything about a node but its lifetime and ACL.
    pub(super) fn update(&mut self, path: &str, change: impl FnOnce(&mut Znode)) -> Option<&Znode> {
        let node = self.nodes.get_mut(path)?;
        let (old_digest, old_len) = (node.meta().digest(path), node.data_len());
        change(node);
        self.digest = self.digest.wrapping_add(node.meta().digest(path) - old_digest);
        self.size = self.size + node.data_len() as u64 - old_len as u64;
        Some(node)
    }

    /// Like [`Self::update`], when the data stays.
    pub(super) fn edit(&mut self, path: &str, change: impl FnOnce(&mut Meta)) -> Option<&Znode> {
        self.update(path, |node| node.edit(change))
    }

    pub(crate) fn set_acl(&mut self, path: &str, acl: &Acl) {
        let Some(old) = self.get(path).map(Znode::acl).filter(|old| *old != acl).cloned() else {
            return;
        };
        let shared = self.share_acl(acl);
        self.release_acl(&old);
        self.edit(path, |node| node.acl = shared);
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

/// Equal trees print alike, whatever their history.
impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(path, it)| (path, (it.meta(), it.data())))).finish()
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

/// The least path that could be below this one.
fn first_below(path: &str) -> String {
    [path.trim_end_matches('/'), "/\0"].concat()
}

/// The least path after all that could be below this one: '0' is the character after '/'.
fn end_below(path: &str) -> String {
    [path.trim_end_matches('/'), "0"].concat()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    type Model = BTreeMap<String, Option<Vec<u8>>>;

    fn assert_agree(tree: &Tree, model: &Model) {
        let nodes = tree.iter().map(|(path, node)| (path, node.data()));
        assert!(nodes.eq(model.iter().map(|(path, data)| (&**path, data.as_deref()))));
        assert_eq!(tree.node_count(), model.len() as u64);
        for parent in ["/", "/1", "/1-", "/10", "/2", "/absent"] {
            let prefix = format!("{}/", parent.trim_end_matches('/'));
            let below = model.keys().filter_map(|path| path.strip_prefix(&prefix));
            assert_eq!(tree.descendant_count(parent), below.clone().count());
            assert_eq!(tree.descendants(parent).count(), below.clone().count());
            assert_eq!(tree.children(parent), Vec::from_iter(below.filter(|it| !it.contains('/'))));
        }
    }

    #[test]
    fn it_agrees_with_a_sorted_map_as_it_grows_and_shrinks_and_no_write_reaches_a_clone() {
        let (mut tree, mut model, mut clones) = (Tree::bare(), Model::new(), Vec::new());
        for step in 0..60_000usize {
            let key = step * 7_919 % 9_001;
            let parent = ["", "/1", "/1-", "/10", "/2"][key % 5];
            let path = format!("{parent}/{key}{}", "é".repeat(if key % 97 == 0 { 900 } else { 0 }));
            let data = (step % 4 > 0).then(|| vec![step as u8; step % 3]);
            if step % 7 < 2 || step > 45_000 {
                assert_eq!(tree.remove(&path).is_some(), model.remove(&path).is_some());
            } else if model.insert(path.clone(), data.clone()).is_some() {
                tree.update(&path, |node| node.set_data(data.as_deref())).unwrap();
            } else {
                let meta = Meta::new(&path, None, Acl::open(), StoredStat::default());
                tree.insert(&path, data.as_deref(), meta);
            }
            clones.extend((step % 4_000 == 0).then(|| (tree.clone(), model.clone())));
        }
        assert!(model.is_empty() && clones.iter().any(|(_, model)| model.len() > 6_000));
        clones.iter().for_each(|(tree, model)| assert_agree(tree, model));
    }
}
