//! Takes the lines `group.N` and `weight.N` out of a file.

use std::collections::BTreeMap;

use zabscope_node::ServerId;
use zabscope_node::model::groups::{self, Groups, Mistake};

use super::properties::Properties;
use super::{Cause, Member};

pub(super) fn read(file: &mut Properties, servers: &BTreeMap<ServerId, Member>) -> Groups {
    let mut entries = file.take_all(groups::is_key);
    entries.sort_by_key(|entry| entry.line);
    let pairs = Vec::from_iter(entries.iter().map(|entry| (&*entry.key, &*entry.value)));
    groups::read(&pairs, servers, |index, mistake| {
        let cause = match mistake {
            Mistake::TooHeavy(key) => Cause::OtherQuorum(key),
            other => Cause::Contradiction(other.to_string()),
        };
        file.report(Some(entries[index].line), cause);
    })
}
