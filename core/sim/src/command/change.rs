//! A change of members as a script writes it: `add 4,5 remove 1`, or `only 1,2,4 weights 2,1,1`.

use std::fmt;

use zabscope_node::codec::client::ReconfigOp;
use zabscope_node::{Members, ServerId};

use super::text::{Parsed, ids};
use crate::{limits, setup};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemberChange {
    words: String,
    pub(crate) named: Vec<ServerId>,
    /// The three lists of the request.
    joining: String,
    leaving: String,
    whole: String,
}

impl MemberChange {
    pub(super) fn parse(words: &[&str]) -> Parsed<Self> {
        const EXPECTED: &str = "add, observer and remove, each with ids as in 4,5; or only with ids, \
            and perhaps observer, and weights with one number for each voter";
        let after = |key| words.chunks(2).find(|pair| pair[0] == key).and_then(|pair| pair.get(1));
        let keys = ["add", "only", "observer", "remove", "weights"];
        let lists =
            keys.map(|key| after(key).map_or(Ok(Vec::new()), |list| ids(list).or(Err(EXPECTED))));
        let [add, only, observers, remove, weights] = lists;
        let (add, only, observers, remove, weights) = (add?, only?, observers?, remove?, weights?);
        let is_weight = |it: &ServerId| (0..=limits::WEIGHT.into()).contains(&it.0);
        if words.is_empty()
            || words.len() != 2 * keys.into_iter().filter_map(after).count()
            || !(only.is_empty() || add.is_empty() && remove.is_empty())
            || !(weights.is_empty() || weights.len() == only.len() && weights.iter().all(is_weight))
        {
            return Err(EXPECTED);
        }
        let group = only.iter().zip(&weights).map(|(id, weight)| (*id, weight.0 as u32));
        let members = Members {
            voters: add.iter().chain(&only).copied().collect(),
            observers: observers.iter().copied().collect(),
            groups: Vec::from_iter((!weights.is_empty()).then(|| group.collect())),
        };
        let lines = setup::listing(&members).roster().lines.trim_end().replace('\n', ",");
        let (joining, whole) =
            if only.is_empty() { (lines, String::new()) } else { (String::new(), lines) };
        Ok(Self {
            words: words.join(" "),
            named: members.all().chain(remove.iter().copied()).collect(),
            leaving: Vec::from_iter(remove.iter().map(ServerId::to_string)).join(","),
            joining,
            whole,
        })
    }

    pub(crate) fn request(&self) -> ReconfigOp<'_> {
        let Self { joining, leaving, whole, .. } = self;
        ReconfigOp { joining, leaving, members: whole, ..ReconfigOp::NOTHING }
    }
}

impl fmt::Display for MemberChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}
