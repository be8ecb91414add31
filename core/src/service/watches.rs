//! Which connection watches which path. Watches are local: they end with the connection,
//! and the client sets them again on its next one.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::sync::Arc;

use super::{Tree, path};
use crate::LinkId;
use crate::codec::client::{EventKind, WatchEvent};

/// About what a watch takes in memory, besides its path.
const BYTES_PER_WATCH: u64 = 256;
/// What one connection's watches may take beyond a watch on every node that exists.
const SPARE_BYTES: u64 = 32 << 20;

/// A set of kinds of watch. One connection may have them all on one path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const DATA: Self = Self(1);
    pub const CHILDREN: Self = Self(2);
    pub const PERSISTENT: Self = Self(4);
    pub const RECURSIVE: Self = Self(8);
    const ONE_SHOT: Self = Self::DATA.and(Self::CHILDREN);
    const LASTING: Self = Self::PERSISTENT.and(Self::RECURSIVE);
    const ON_DATA: Self = Self::DATA.and(Self::LASTING);
    const ANY: Self = Self::ONE_SHOT.and(Self::LASTING);

    /// As `checkWatches` and `removeWatches` name them.
    pub fn numbered(kind: i32) -> Option<Self> {
        let kinds = [Self::CHILDREN, Self::DATA, Self::ANY, Self::PERSISTENT, Self::RECURSIVE];
        (1..).zip(kinds).find(|(number, _)| *number == kind).map(|(_, kinds)| kinds)
    }

    fn hearing(event: EventKind) -> Self {
        match event {
            EventKind::NodeCreated | EventKind::NodeDataChanged => Self::ON_DATA,
            EventKind::NodeDeleted => Self::ANY,
            // A recursive watch hears of the child itself instead.
            EventKind::NodeChildrenChanged => Self::CHILDREN.and(Self::PERSISTENT),
        }
    }

    /// As Apache counts: a lasting watch is one on data and one on children.
    fn count(self) -> u64 {
        let on_children = Self::CHILDREN.and(Self::LASTING);
        u64::from(self.meets(Self::ON_DATA)) + u64::from(self.meets(on_children))
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Watches {
    by_path: BTreeMap<Arc<str>, BTreeMap<LinkId, Kinds>>,
    by_link: BTreeMap<LinkId, Watcher>,
    /// While there are none, a change need not look at its ancestors.
    recursive: u64,
    count: u64,
}

#[derive(Clone, Debug, Default)]
struct Watcher {
    paths: BTreeSet<Arc<str>>,
    bytes: u64,
}

/// Of the watches on data, which are all that Apache's `wchs` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WatchCounts {
    pub connections: u64,
    pub paths: u64,
    pub watches: u64,
}

impl Watches {
    pub fn add(&mut self, link: LinkId, path: &str, kind: Kinds) {
        let path = self.by_path.get_key_value(path).map_or_else(|| path.into(), |(p, _)| p.clone());
        let watcher = self.by_link.entry(link).or_default();
        if watcher.paths.insert(path.clone()) {
            watcher.bytes += BYTES_PER_WATCH + path.len() as u64;
        }
        let kinds = self.by_path.entry(path).or_default().entry(link).or_default();
        self.recursive += u64::from(kind == Kinds::RECURSIVE && !kinds.meets(kind));
        self.count += kinds.and(kind).count() - kinds.count();
        *kinds = kinds.and(kind);
    }

    pub fn has(&self, link: LinkId, path: &str, wanted: Kinds) -> bool {
        self.by_path.get(path).and_then(|links| links.get(&link)).is_some_and(|k| k.meets(wanted))
    }

    pub fn remove(&mut self, link: LinkId, path: &str, unwanted: Kinds) {
        let Some(links) = self.by_path.get_mut(path) else { return };
        let Some(kinds) = links.get_mut(&link) else { return };
        self.recursive -= u64::from(kinds.among(unwanted).meets(Kinds::RECURSIVE));
        let left = Kinds(kinds.0 & !unwanted.0);
        self.count -= kinds.count() - left.count();
        *kinds = left;
        if kinds.meets(Kinds::ANY) {
            return;
        }
        links.remove(&link);
        if links.is_empty() {
            self.by_path.remove(path);
        }
        if let Some(watcher) = self.by_link.get_mut(&link) {
            watcher.paths.remove(path);
            watcher.bytes -= BYTES_PER_WATCH + path.len() as u64;
        }
    }

    pub fn remove_all(&mut self, link: LinkId) {
        for path in self.by_link.remove(&link).unwrap_or_default().paths {
            self.remove(link, &path, Kinds::ANY);
        }
    }

    pub fn is_over_limit(&self, link: LinkId, tree: &Tree) -> bool {
        let limit = SPARE_BYTES + tree.node_count() * BYTES_PER_WATCH + tree.size();
        self.by_link.get(&link).is_some_and(|watcher| watcher.bytes > limit)
    }

    /// Who is to hear of this event, each once. Their one-shot watches are spent.
    pub fn trigger(&mut self, event: WatchEvent) -> BTreeSet<LinkId> {
        let hearing = Kinds::hearing(event.kind);
        let mut links: BTreeSet<_> = self.watchers(event.path, hearing).collect();
        for &link in &links {
            self.remove(link, event.path, hearing.among(Kinds::ONE_SHOT));
        }
        if self.recursive > 0 && hearing.meets(Kinds::RECURSIVE) {
            let ancestors = successors(path::parent(event.path), |path| path::parent(path));
            links.extend(ancestors.flat_map(|path| self.watchers(path, Kinds::RECURSIVE)));
        }
        links
    }

    fn watchers(&self, path: &str, wanted: Kinds) -> impl Iterator<Item = LinkId> + use<'_> {
        let watches = self.by_path.get(path).into_iter().flatten();
        watches.filter(move |(_, kinds)| kinds.meets(wanted)).map(|(link, _)| *link)
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn data_counts(&self) -> WatchCounts {
        let (mut counts, mut connections) = (WatchCounts::default(), BTreeSet::new());
        for path in self.by_path.keys() {
            let links: Vec<_> = self.watchers(path, Kinds::ON_DATA).collect();
            counts.paths += u64::from(!links.is_empty());
            counts.watches += links.len() as u64;
            connections.extend(links);
        }
        WatchCounts { connections: connections.len() as u64, ..counts }
    }
}
