//! A hash map from paths.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// A map this small keeps its room, so that one which fills and empties all the time need not grow.
const KEPT: usize = 4096;

/// Its order differs between machines, so nothing that is decided or shown may depend on it.
#[derive(Clone)]
pub struct PathMap<V>(HashMap<Arc<str>, V, FixedState>);

impl<V> PathMap<V> {
    /// Gives back the room that a burst took. Call it after removing entries.
    pub fn trim(&mut self) {
        if self.capacity() > 8 * self.len().max(KEPT) {
            self.0.shrink_to(2 * self.len());
        }
    }
}

impl<V> Default for PathMap<V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<V> Deref for PathMap<V> {
    type Target = HashMap<Arc<str>, V, FixedState>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<V> DerefMut for PathMap<V> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Sorted, so that equal maps print alike.
impl<V: fmt::Debug> fmt::Debug for PathMap<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        BTreeMap::from_iter(self.iter()).fmt(f)
    }
}
