//! The lines `group.N` and `weight.N`, which change what counts as a quorum.

use std::collections::BTreeMap;

use zabscope_zab::{Group, ServerId};

use super::member::Member;

/// The sum of any number of servers' weights then fits in a tally.
const HEAVIEST: u32 = 1_000_000;

/// By their numbers. Empty if a quorum is a plain majority.
pub type Groups = BTreeMap<i64, Group>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    #[error("{0} must end in a number, as in group.1 or weight.1")]
    Key(String),
    #[error("{0} must be ids with colons between them, as in 1:2:3")]
    Ids(String),
    #[error("{0} must be a whole number, 0 or more")]
    Weight(String),
    #[error("{0} is above {HEAVIEST}")]
    TooHeavy(String),
    #[error("server {0} is named twice in the groups")]
    Twice(ServerId),
    #[error("group.{0} names server {1}, which is not a voter")]
    NoVoter(i64, ServerId),
    #[error("server {0} is in no group; with any group or weight, each voter must be in one")]
    LeftOut(ServerId),
    #[error("every weight is 0, so there is no quorum")]
    Weightless,
}

/// As in Apache, any key that begins with one of these words is meant to be such a line.
pub fn is_key(key: &str) -> bool {
    key.starts_with("group") || key.starts_with("weight")
}

/// Reads keys and values. Each mistake is reported with the index of its entry, since it would
/// give this server other quorums than its peers have.
pub fn read(
    entries: &[(&str, &str)],
    servers: &BTreeMap<ServerId, Member>,
    mut report: impl FnMut(usize, Mistake),
) -> Groups {
    let (mut lists, mut weights) = (Vec::new(), BTreeMap::new());
    for (index, &(key, value)) in entries.iter().enumerate() {
        let Some(number) = key.split_once('.').and_then(|(_, number)| number.parse().ok()) else {
            report(index, Mistake::Key(key.into()));
            continue;
        };
        if key.starts_with("group") {
            let ids = value.split_terminator(':').map(|id| id.parse().map(ServerId));
            match ids.collect::<Result<Vec<_>, _>>() {
                Ok(ids) if !ids.is_empty() => lists.push((number, ids, index)),
                _ => report(index, Mistake::Ids(key.into())),
            }
        } else {
            match value.parse::<u64>() {
                Ok(weight) if weight <= HEAVIEST.into() => {
                    _ = weights.insert(ServerId(number), weight as u32)
                }
                Ok(_) => report(index, Mistake::TooHeavy(key.into())),
                Err(_) => report(index, Mistake::Weight(key.into())),
            }
        }
    }

    let is_voter = |id: &ServerId| servers.get(id).is_some_and(|member| !member.observer);
    let (mut groups, mut grouped) = (Groups::new(), Group::new());
    for (number, ids, index) in lists {
        for id in ids {
            let weight = weights.get(&id).copied().unwrap_or(1);
            if !is_voter(&id) && weight > 0 {
                report(index, Mistake::NoVoter(number, id));
            } else if grouped.insert(id, weight).is_some() {
                report(index, Mistake::Twice(id));
            } else {
                groups.entry(number).or_default().insert(id, weight);
            }
        }
    }
    match servers.keys().find(|id| is_voter(id) && !grouped.contains_key(id)) {
        _ if entries.is_empty() => {}
        Some(&id) => report(0, Mistake::LeftOut(id)),
        None if grouped.values().all(|weight| *weight == 0) => report(0, Mistake::Weightless),
        None => {}
    }
    groups
}

/// The lines as Apache writes them into a member list.
pub fn text(groups: &Groups) -> String {
    let lists = groups.iter().map(|(number, group)| {
        let ids = Vec::from_iter(group.keys().map(ServerId::to_string));
        format!("group.{number}={}\n", ids.join(":"))
    });
    let weights = BTreeMap::from_iter(groups.values().flatten());
    lists.chain(weights.iter().map(|(id, weight)| format!("weight.{id}={weight}\n"))).collect()
}
