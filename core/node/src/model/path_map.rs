//! A hash map from paths, which is cheap to clone.
//!
//! It is made of small tables, which clones share until one of them writes. It grows by splitting one
//! table at a time (linear hashing), so that no insertion has to move every entry.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use hashbrown::HashTable;

/// The first write to a shared table copies about this many entries, in a few microseconds.
const PER_TABLE: usize = 128;

type Entry<V> = (Arc<str>, V);

#[derive(Clone)]
pub struct PathMap<V> {
    tables: Vec<Arc<HashTable<Entry<V>>>>,
    len: usize,
}

fn hash(path: &str) -> u64 {
    FixedState::default().hash_one(path)
}

fn hash_of<V>(entry: &Entry<V>) -> u64 {
    hash(&entry.0)
}

/// Which of so many tables holds a hash. The tables themselves use its lowest and highest bits.
fn place(hash: u64, tables: usize) -> usize {
    let span = tables.next_power_of_two();
    let index = (hash >> 32) as usize & (span - 1);
    if index < tables { index } else { index - span / 2 }
}

impl<V> Default for PathMap<V> {
    fn default() -> Self {
        Self { tables: vec![Arc::default()], len: 0 }
    }
}

impl<V: Clone> PathMap<V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, path: &str) -> Option<&V> {
        Some(&self.entry(path)?.1)
    }

    pub fn entry(&self, path: &str) -> Option<&Entry<V>> {
        let hash = hash(path);
        self.tables[place(hash, self.tables.len())].find(hash, |it| *it.0 == *path)
    }

    /// In an order that differs between machines, so nothing that is decided or shown may depend on it.
    pub fn paths(&self) -> impl Iterator<Item = &Arc<str>> {
        self.tables.iter().flat_map(|table| table.iter()).map(|(path, _)| path)
    }

    pub fn get_mut(&mut self, path: &str) -> Option<&mut V> {
        let hash = hash(path);
        Some(&mut self.table(hash).find_mut(hash, |it| *it.0 == *path)?.1)
    }

    pub fn insert(&mut self, path: Arc<str>, value: V) {
        let hash = hash(&path);
        let entry = self.table(hash).entry(hash, |it| it.0 == path, hash_of);
        let is_new = matches!(entry, hashbrown::hash_table::Entry::Vacant(_));
        entry.insert((path, value));
        self.len += usize::from(is_new);
        if self.len > self.tables.len() * PER_TABLE {
            self.split();
        }
    }

    pub fn remove(&mut self, path: &str) -> Option<Entry<V>> {
        let hash = hash(path);
        let table = self.table(hash);
        let (entry, _) = table.find_entry(hash, |it| *it.0 == *path).ok()?.remove();
        if table.capacity() > 8 * (table.len() + 1) {
            table.shrink_to(2 * table.len(), hash_of);
        }
        self.len -= 1;
        Some(entry)
    }

    fn table(&mut self, hash: u64) -> &mut HashTable<Entry<V>> {
        let index = place(hash, self.tables.len());
        Arc::make_mut(&mut self.tables[index])
    }

    fn split(&mut self) {
        let last = self.tables.len();
        let old = Arc::make_mut(&mut self.tables[last - (last + 1).next_power_of_two() / 2]);
        let mut new = HashTable::with_capacity(old.len() / 2);
        for entry in old.extract_if(|it| place(hash_of(it), last + 1) == last) {
            new.insert_unique(hash_of(&entry), entry, hash_of);
        }
        old.shrink_to_fit(hash_of);
        self.tables.push(new.into());
    }
}

/// Sorted, so that equal maps print alike.
impl<V: fmt::Debug> fmt::Debug for PathMap<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.tables.iter().flat_map(|table| table.iter());
        BTreeMap::from_iter(entries.map(|(path, value)| (path, value))).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_sorted_map_and_no_write_reaches_a_clone() {
        let (mut map, mut model) = (PathMap::default(), BTreeMap::<Arc<str>, _>::new());
        let mut clones = Vec::new();
        for step in 0..40_000u32 {
            let path = format!("/{}", step.wrapping_mul(2_654_435_761) % 9_001);
            match step % 7 {
                0 | 1 => assert_eq!(map.remove(&path), model.remove_entry(&*path)),
                2 => {
                    map.get_mut(&path)
                        .into_iter()
                        .chain(model.get_mut(&*path))
                        .for_each(|it| *it += 1);
                }
                _ => {
                    map.insert(path.as_str().into(), step);
                    model.insert(path.into(), step);
                }
            }
            clones.extend((step % 3_000 == 0).then(|| (map.clone(), model.clone())));
        }
        assert!(map.tables.len() > 32);
        for (map, model) in clones {
            assert_eq!((map.len(), format!("{map:?}")), (model.len(), format!("{model:?}")));
            assert!(model.iter().all(|(path, value)| map.get(path) == Some(value)));
        }
    }
}
