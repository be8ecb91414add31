//! Which connection watches which path. Watches are local: they end with the connection,
//! and the client sets them again on its next one.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::{once, successors};
use std::sync::Arc;

use hashbrown::hash_map::{Entry, EntryRef};
use smallvec::SmallVec;

use crate::LinkId;
use crate::codec::client::{EventKind, WatchEvent};
use crate::model::{PathMap, path};

/// About what a watch takes in memory, besides its path.
const BYTES_PER_WATCH: u64 = 256;

/// A set of kinds of watch. One connection may have them all on one path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kinds(u8);

impl Kinds {
    const NONE: Self = Self(0);
    pub const DATA: Self = Self(1);
    pub const CHILDREN: Self = Self(2);
    pub const PERSISTENT: Self = Self(4);
    pub const RECURSIVE: Self = Self(8);
    const ONE_SHOT: Self = Self::DATA.and(Self::CHILDREN);
    const LASTING: Self = Self::PERSISTENT.and(Self::RECURSIVE);
    const ON_DATA: Self = Self::DATA.and(Self::LASTING);
    const ANY: Self = Self::ONE_SHOT.and(Self::LASTING);

    /// The kinds that a number in `checkWatches` or `removeWatches` stands for.
    pub fn numbered(kind: i32) -> Option<Self> {
        let kinds = [Self::CHILDREN, Self::DATA, Self::ANY, Self::PERSISTENT, Self::RECURSIVE];
        (1..).zip(kinds).find(|(number, _)| *number == kind).map(|(_, kinds)| kinds)
    }

    fn hearing(event: EventKind) -> Self {
        match event {
            EventKind::NodeCreated | EventKind::NodeDataChanged => Self::ON_DATA,
            EventKind::NodeDeleted => Self::ANY,
            // A recursive watch gets the child's own event instead.
            EventKind::NodeChildrenChanged => Self::CHILDREN.and(Self::PERSISTENT),
        }
    }

    /// Counts as Apache does: a persistent or recursive watch is one data watch plus one child
    /// watch.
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

/// Each list is sorted, and most have one link.
type ByPath = PathMap<SmallVec<[(LinkId, Kinds); 1]>>;

#[derive(Clone, Debug, Default)]
pub struct Watches {
    by_link: BTreeMap<LinkId, Watcher>,
    watched: Watched,
}

/// The same watches, by path.
#[derive(Clone, Debug, Default)]
struct Watched {
    one_shot: ByPath,
    lasting: ByPath,
    /// No path in `lasting` is longer. This saves hashing each ancestor of a deep node.
    longest: usize,
    /// Counts the changes to `lasting`.
    revision: u64,
    count: u64,
}

/// The deepest path with a lasting (persistent or recursive) watch that could hear an event, and
/// the kinds that would. Events with the same reach have the same lasting watchers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reach(Arc<str>, Kinds);

#[derive(Clone, Debug, Default)]
struct Watcher {
    paths: PathMap<Kinds>,
    bytes: u64,
}

/// Counts of data watches only, as in Apache's `wchs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WatchCounts {
    pub connections: u64,
    pub paths: u64,
    pub watches: u64,
}

impl Watched {
    fn change(&mut self, link: LinkId, path: &Arc<str>, old: Kinds, new: Kinds) {
        self.count = self.count + new.count() - old.count();
        self.revision += u64::from(old.among(Kinds::LASTING) != new.among(Kinds::LASTING));
        if new.meets(Kinds::LASTING) {
            self.longest = self.longest.max(path.len());
        }
        for (watches, class) in
            [(&mut self.one_shot, Kinds::ONE_SHOT), (&mut self.lasting, Kinds::LASTING)]
        {
            if old.among(class) == new.among(class) {
                continue;
            }
            let mut entry = match watches.entry_ref(&**path) {
                EntryRef::Occupied(entry) => entry,
                EntryRef::Vacant(entry) => {
                    entry.insert_entry_with_key(path.clone(), SmallVec::new())
                }
            };
            let (links, kinds) = (entry.get_mut(), new.among(class));
            match links.binary_search_by_key(&link, |(link, _)| *link) {
                Err(at) => links.insert(at, (link, kinds)),
                Ok(at) if kinds != Kinds::NONE => links[at].1 = kinds,
                Ok(at) if links.len() > 1 => _ = links.remove(at),
                Ok(_) => _ = entry.remove(),
            }
        }
    }

    fn trim(&mut self) {
        self.one_shot.trim();
        self.lasting.trim();
        if self.lasting.is_empty() {
            self.longest = 0;
        }
    }

    /// The paths on which a lasting watch could hear this event, deepest first, with the kinds that do.
    fn places_that_hear<'a>(
        &self,
        event: WatchEvent<'a>,
    ) -> impl Iterator<Item = (&'a str, Kinds)> {
        let hearing = Kinds::hearing(event.kind).among(Kinds::LASTING);
        let parent = path::parent(event.path).filter(|_| hearing.meets(Kinds::RECURSIVE));
        let ancestors = successors(parent, |path| path::parent(path));
        let places = once((event.path, hearing)).chain(ancestors.map(|it| (it, Kinds::RECURSIVE)));
        places.filter(|(path, _)| path.len() <= self.longest)
    }
}

impl Watches {
    pub fn add(&mut self, link: LinkId, paths: &[&str], kind: Kinds) {
        if paths.is_empty() {
            return;
        }
        let watcher = self.by_link.entry(link).or_default();
        watcher.paths.reserve(paths.len());
        if kind.meets(Kinds::ONE_SHOT) {
            self.watched.one_shot.reserve(paths.len());
        }
        for &path in paths {
            let entry = watcher.paths.entry(path.into());
            let old = if let Entry::Occupied(it) = &entry { *it.get() } else { Kinds::NONE };
            watcher.bytes += if old == Kinds::NONE { bytes(path) } else { 0 };
            self.watched.change(link, entry.key(), old, old.and(kind));
            entry.insert(old.and(kind));
        }
    }

    pub fn has(&self, link: LinkId, path: &str, wanted: Kinds) -> bool {
        let kinds = self.by_link.get(&link).and_then(|watcher| watcher.paths.get(path));
        kinds.is_some_and(|kinds| kinds.meets(wanted))
    }

    pub fn remove(&mut self, link: LinkId, path: &str, unwanted: Kinds) {
        let Some(watcher) = self.by_link.get_mut(&link) else { return };
        let Some((path, old)) = watcher.paths.remove_entry(path) else { return };
        let new = Kinds(old.0 & !unwanted.0);
        self.watched.change(link, &path, old, new);
        self.watched.trim();
        if new != Kinds::NONE {
            watcher.paths.insert(path, new);
        } else if watcher.paths.is_empty() {
            self.by_link.remove(&link);
        } else {
            watcher.bytes -= bytes(&path);
            watcher.paths.trim();
        }
    }

    pub fn remove_all(&mut self, link: LinkId) {
        let Some(mut watcher) = self.by_link.remove(&link) else { return };
        for (path, kinds) in watcher.paths.drain() {
            self.watched.change(link, &path, kinds, Kinds::NONE);
        }
        self.watched.trim();
    }

    /// About how much memory this connection's watches take.
    pub fn bytes_of(&self, link: LinkId) -> u64 {
        self.by_link.get(&link).map_or(0, |watcher| watcher.bytes)
    }

    /// Removes the one-shot watches that this event fires, and returns their links in ascending
    /// order.
    pub fn spend(&mut self, event: WatchEvent) -> Vec<LinkId> {
        let hearing = Kinds::hearing(event.kind).among(Kinds::ONE_SHOT);
        let links = Vec::from_iter(watchers(&self.watched.one_shot, event.path, hearing));
        // From the back, so that the list of links need not move.
        links.iter().rev().for_each(|link| self.remove(*link, event.path, hearing));
        links
    }

    pub fn revision(&self) -> u64 {
        self.watched.revision
    }

    pub fn reach(&self, event: WatchEvent) -> Option<Reach> {
        if self.watched.lasting.is_empty() {
            return None;
        }
        let watched =
            |(path, kinds)| Some(Reach(self.watched.lasting.get_key_value(path)?.0.clone(), kinds));
        self.watched.places_that_hear(event).find_map(watched)
    }

    /// Who hears this event through a persistent or recursive watch.
    pub fn lasting(&self, event: WatchEvent) -> BTreeSet<LinkId> {
        let places = self.watched.places_that_hear(event);
        places.flat_map(|(path, kinds)| watchers(&self.watched.lasting, path, kinds)).collect()
    }

    /// Each watched path, with the connection that watches it.
    pub fn all(&self) -> impl Iterator<Item = (LinkId, &str)> {
        self.by_link.iter().flat_map(|(link, each)| {
            BTreeSet::from_iter(each.paths.keys()).into_iter().map(|path| (*link, &**path))
        })
    }

    pub fn count(&self) -> u64 {
        self.watched.count
    }

    pub fn on_data(&self) -> impl Iterator<Item = (LinkId, &str)> {
        self.all().filter(|(link, path)| self.has(*link, path, Kinds::ON_DATA))
    }

    pub fn data_counts(&self) -> WatchCounts {
        let (links, paths): (Vec<_>, BTreeSet<_>) = self.on_data().unzip();
        let (watches, links) = (links.len() as u64, BTreeSet::from_iter(links));
        WatchCounts { connections: links.len() as u64, paths: paths.len() as u64, watches }
    }
}

fn bytes(path: &str) -> u64 {
    BYTES_PER_WATCH + path.len() as u64
}

fn watchers<'a>(
    watches: &'a ByPath,
    path: &str,
    wanted: Kinds,
) -> impl Iterator<Item = LinkId> + use<'a> {
    let links = watches.get(path).into_iter().flatten();
    links.filter(move |(_, kinds)| kinds.meets(wanted)).map(|(link, _)| *link)
}
