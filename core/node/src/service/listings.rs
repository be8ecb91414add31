//! The encoded children of large nodes. When a child comes or goes, every watcher asks for the same list.

use std::collections::BTreeMap;

use bytes::Bytes;

use crate::Zxid;
use crate::codec::client::Reply;
use crate::model::{Stat, Tree};

/// A shorter list is built as fast as it is looked up.
const MIN_CHILDREN: i32 = 64;
/// When the lists and their paths reach this size, all are forgotten.
const MAX_BYTES: usize = 8 << 20;

/// It must be cleared whenever history may be cut back.
#[derive(Clone, Debug, Default)]
pub struct Listings {
    /// Each with the `pzxid` for which it holds. A node's creation sets that too.
    by_path: BTreeMap<Box<str>, (Zxid, Bytes)>,
    bytes: usize,
}

impl Listings {
    pub fn children<'a>(
        &mut self,
        tree: &'a Tree,
        path: &str,
        stat: Stat,
        with_stat: bool,
    ) -> Reply<'a> {
        let asked_for = with_stat.then_some(stat);
        if stat.num_children < MIN_CHILDREN {
            return Reply::Names(tree.children(path), asked_for);
        }
        if let Some((_, names)) = self.by_path.get(path).filter(|(pzxid, _)| *pzxid == stat.pzxid) {
            return Reply::EncodedNames(names.clone(), asked_for);
        }
        let names = Reply::encode_names(&tree.children(path));
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        self.bytes += path.len() + names.len();
        self.by_path.insert(path.into(), (stat.pzxid, names.clone()));
        Reply::EncodedNames(names, asked_for)
    }
}
