//! Which connection watches which path. Watches are local: they end with the connection,
//! and the client sets them again on its next one.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::sync::Arc;

use crate::LinkId;
use crate::codec::client::{EventKind, WatchEvent};
use crate::model::{PathMap, path};

/// About what a watch takes in memory, besides its path.
const BYTES_PER_WATCH: u64 = 256;

/// A set of kinds of watch. One connection may have them all on one path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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

type ByPath = PathMap<BTreeMap<LinkId, Kinds>>;

#[derive(Clone, Debug, Default)]
pub struct Watches {
    one_shot: ByPath,
    lasting: ByPath,
    by_link: BTreeMap<LinkId, Watcher>,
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
    paths: PathMap<()>,
    bytes: u64,
}

/// Counts of data watches only, as in Apache's `wchs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WatchCounts {
    pub connections: u64,
    pub paths: u64,
    pub watches: u64,
}

impl Watches {
    pub fn add(&mut self, link: LinkId, path: &str, kind: Kinds) {
        self.change(link, path, |kinds| kinds.and(kind));
    }

    pub fn has(&self, link: LinkId, path: &str, wanted: Kinds) -> bool {
        self.kinds(link, path).meets(wanted)
    }

    pub fn remove(&mut self, link: LinkId, path: &str, unwanted: Kinds) {
        self.change(link, path, |kinds| Kinds(kinds.0 & !unwanted.0));
    }

    pub fn remove_all(&mut self, link: LinkId) {
        let paths = self.by_link.get(&link).map(|each| Vec::from_iter(each.paths.paths().cloned()));
        paths.into_iter().flatten().for_each(|path| self.remove(link, &path, Kinds::ANY));
    }

    fn kinds(&self, link: LinkId, path: &str) -> Kinds {
        let among = |watches: &ByPath| watches.get(path)?.get(&link).copied();
        among(&self.one_shot).unwrap_or_default().and(among(&self.lasting).unwrap_or_default())
    }

    fn change(&mut self, link: LinkId, path: &str, change: impl FnOnce(Kinds) -> Kinds) {
        let old = self.kinds(link, path);
        let new = change(old);
        if new == old {
            return;
        }
        let shared = self.one_shot.entry(path).or(self.lasting.entry(path));
        let path: Arc<str> = shared.map_or_else(|| path.into(), |(path, _)| path.clone());
        self.count = self.count + new.count() - old.count();
        self.revision += u64::from(old.among(Kinds::LASTING) != new.among(Kinds::LASTING));
        for (watches, class) in
            [(&mut self.one_shot, Kinds::ONE_SHOT), (&mut self.lasting, Kinds::LASTING)]
        {
            match (watches.get_mut(&path), new.among(class)) {
                (Some(links), kinds) if new.meets(class) => _ = links.insert(link, kinds),
                (None, kinds) if new.meets(class) => {
                    watches.insert(path.clone(), [(link, kinds)].into())
                }
                (Some(links), _) => {
                    if links.remove(&link).is_some() && links.is_empty() {
                        watches.remove(&path);
                    }
                }
                (None, _) => {}
            }
        }
        let (watcher, bytes) =
            (self.by_link.entry(link).or_default(), BYTES_PER_WATCH + path.len() as u64);
        if !old.meets(Kinds::ANY) {
            watcher.paths.insert(path, ());
            watcher.bytes += bytes;
        } else if !new.meets(Kinds::ANY) {
            watcher.paths.remove(&path);
            watcher.bytes -= bytes;
            if watcher.paths.is_empty() {
                self.by_link.remove(&link);
            }
        }
    }

    /// About how much memory this connection's watches take.
    pub fn bytes_of(&self, link: LinkId) -> u64 {
        self.by_link.get(&link).map_or(0, |watcher| watcher.bytes)
    }

    /// Removes the one-shot watches that this event fires, and returns their links in ascending
    /// order.
    pub fn spend(&mut self, event: WatchEvent) -> Vec<LinkId> {
        let hearing = Kinds::hearing(event.kind).among(Kinds::ONE_SHOT);
        let links = Vec::from_iter(watchers(&self.one_shot, event.path, hearing));
        links.iter().for_each(|link| self.remove(*link, event.path, hearing));
        links
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn reach(&self, event: WatchEvent) -> Option<Reach> {
        if self.lasting.is_empty() {
            return None;
        }
        let watched = |(path, kinds)| Some(Reach(self.lasting.entry(path)?.0.clone(), kinds));
        places_that_hear(event).find_map(watched)
    }

    /// Who hears this event through a persistent or recursive watch.
    pub fn lasting(&self, event: WatchEvent) -> BTreeSet<LinkId> {
        let places = places_that_hear(event);
        places.flat_map(|(path, kinds)| watchers(&self.lasting, path, kinds)).collect()
    }

    /// Each watched path, with the connection that watches it.
    pub fn all(&self) -> impl Iterator<Item = (LinkId, &str)> {
        self.by_link.iter().flat_map(|(link, each)| {
            BTreeSet::from_iter(each.paths.paths()).into_iter().map(|path| (*link, &**path))
        })
    }

    pub fn count(&self) -> u64 {
        self.count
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

/// The paths on which a lasting watch hears this event, deepest first, with the kinds that do.
fn places_that_hear(event: WatchEvent<'_>) -> impl Iterator<Item = (&str, Kinds)> {
    let hearing = Kinds::hearing(event.kind).among(Kinds::LASTING);
    let parent = path::parent(event.path).filter(|_| hearing.meets(Kinds::RECURSIVE));
    let ancestors = successors(parent, |path| path::parent(path));
    [(event.path, hearing)].into_iter().chain(ancestors.map(|path| (path, Kinds::RECURSIVE)))
}

fn watchers<'a>(
    watches: &'a ByPath,
    path: &str,
    wanted: Kinds,
) -> impl Iterator<Item = LinkId> + use<'a> {
    let links = watches.get(path).into_iter().flatten();
    links.filter(move |(_, kinds)| kinds.meets(wanted)).map(|(link, _)| *link)
}
