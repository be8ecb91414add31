//! The znodes, found by a hash of their paths.
//!
//! The index is made of small tables, which clones share until one of them writes. It grows by
//! splitting one table at a time (linear hashing), so that no insertion has to move every node.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use hashbrown::HashTable;

use super::Znode;

/// The first write to a shared table copies about this many pointers, in a few microseconds. A
/// table is split at twice as many, which is just before it would have to grow.
const PER_TABLE: usize = 200;

#[derive(Clone)]
pub(super) struct Index {
    tables: Vec<Arc<HashTable<Znode>>>,
    len: usize,
}

fn hash(path: &[u8]) -> u64 {
    FixedState::default().hash_one(path)
}

fn hash_of(node: &Znode) -> u64 {
    hash(node.path())
}

/// Which of so many tables holds a hash. The tables themselves use its lowest and highest bits.
fn place(hash: u64, tables: usize) -> usize {
    let span = tables.next_power_of_two();
    let index = (hash >> 32) as usize & (span - 1);
    if index < tables { index } else { index - span / 2 }
}

impl Default for Index {
    fn default() -> Self {
        Self { tables: vec![Arc::default()], len: 0 }
    }
}

impl Index {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, path: &str) -> Option<&Znode> {
        let hash = hash(path.as_bytes());
        self.tables[place(hash, self.tables.len())].find(hash, |it| it.path() == path.as_bytes())
    }

    /// Loads these nodes into the [cache](super::cache), one step of every lookup at a time.
    pub fn prefetch<'a>(&self, paths: impl Iterator<Item = &'a str>) {
        let hashes = Vec::from_iter(paths.map(|path| hash(path.as_bytes())));
        let likely = |hash| self.tables[place(hash, self.tables.len())].iter_hash(hash).next();
        let nodes = Vec::from_iter(hashes.into_iter().map(likely));
        nodes.into_iter().flatten().for_each(Znode::touch);
    }

    pub fn get_mut(&mut self, path: &str) -> Option<&mut Znode> {
        let hash = hash(path.as_bytes());
        self.table(hash).find_mut(hash, |it| it.path() == path.as_bytes())
    }

    /// No node may have its path yet.
    pub fn insert(&mut self, node: Znode) -> &Znode {
        self.len += 1;
        if self.len > self.tables.len() * PER_TABLE {
            self.split();
        }
        let hash = hash_of(&node);
        self.table(hash).insert_unique(hash, node, hash_of).into_mut()
    }

    pub fn remove(&mut self, path: &str) -> Option<Znode> {
        let hash = hash(path.as_bytes());
        let table = self.table(hash);
        let (node, _) = table.find_entry(hash, |it| it.path() == path.as_bytes()).ok()?.remove();
        if table.capacity() > 8 * (table.len() + 1) {
            table.shrink_to(2 * table.len(), hash_of);
        }
        self.len -= 1;
        Some(node)
    }

    fn table(&mut self, hash: u64) -> &mut HashTable<Znode> {
        let index = place(hash, self.tables.len());
        Arc::make_mut(&mut self.tables[index])
    }

    fn split(&mut self) {
        let last = self.tables.len();
        let old = Arc::make_mut(&mut self.tables[last - (last + 1).next_power_of_two() / 2]);
        let nodes = Vec::from_iter(old.drain());
        nodes.iter().for_each(Znode::touch);
        let mut new = HashTable::with_capacity(2 * PER_TABLE);
        for node in nodes {
            let hash = hash_of(&node);
            let table = if place(hash, last + 1) == last { &mut new } else { &mut *old };
            table.insert_unique(hash, node, hash_of);
        }
        self.tables.push(new.into());
    }
}
