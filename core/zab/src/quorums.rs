//! Who the members are, and which sets of them are quorums.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::ServerId;

/// Apache's `group.N`: each voter in it, with its `weight.N`.
pub type Group = BTreeMap<ServerId, u32>;

/// The servers of an ensemble. A standalone server's list is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Members {
    pub voters: BTreeSet<ServerId>,
    pub observers: BTreeSet<ServerId>,
    /// If there are any, each voter is in exactly one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
}

impl Members {
    pub fn is_voter(&self, id: ServerId) -> bool {
        self.voters.contains(&id)
    }

    pub fn contains(&self, id: ServerId) -> bool {
        self.is_voter(id) || self.observers.contains(&id)
    }

    /// Every member, voters first.
    pub fn all(&self) -> impl Iterator<Item = ServerId> + '_ {
        self.voters.iter().chain(&self.observers).copied()
    }

    pub fn quorums(&self) -> Quorums {
        let groups = self.groups.iter().filter(|group| weigh(group, |_| true) > 0).cloned();
        Quorums::of(Rule { groups: groups.collect(), ..Rule::majority(self.voters.clone()) })
    }
}

/// Judges whether a set of servers is a quorum: Apache's `QuorumVerifier`.
///
/// The protocol needs only one property of it, that any two quorums share a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quorums {
    rule: Rule,
    /// During a [change of members](crate::reconfig), the new list's rule. A quorum meets both.
    next: Option<Box<Rule>>,
    voters: BTreeSet<ServerId>,
    weighty: BTreeSet<ServerId>,
}

/// What one member list asks of a quorum.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Rule {
    voters: BTreeSet<ServerId>,
    /// How many voters make a quorum, if there are no groups.
    need: u32,
    /// Those that have any weight.
    groups: Vec<Group>,
}

fn weigh(group: &Group, is_in: impl Fn(ServerId) -> bool) -> u64 {
    group.iter().filter(|(id, _)| is_in(**id)).map(|(_, weight)| u64::from(*weight)).sum()
}

impl Rule {
    fn majority(voters: BTreeSet<ServerId>) -> Self {
        Self { need: voters.len() as u32 / 2 + 1, voters, groups: Vec::new() }
    }

    /// With groups, a quorum has more than half of the weight in more than half of the groups. Two
    /// quorums then share a group, and within that group a server.
    fn share(&self, is_in: &impl Fn(ServerId) -> bool) -> Share {
        let weight_in = |group| Share {
            have: weigh(group, is_in).try_into().unwrap_or(u32::MAX),
            need: (weigh(group, |_| true) / 2 + 1).try_into().unwrap_or(u32::MAX),
            unit: Unit::Weight,
        };
        match &self.groups[..] {
            [] => {
                let have = self.voters.iter().filter(|id| is_in(**id)).count();
                Share { have: have as u32, need: self.need, unit: Unit::Voters }
            }
            [only] => weight_in(only),
            groups => {
                let have = groups.iter().filter(|group| weight_in(group).is_enough()).count();
                Share { have: have as u32, need: groups.len() as u32 / 2 + 1, unit: Unit::Groups }
            }
        }
    }
}

impl Quorums {
    fn of(rule: Rule) -> Self {
        let has_weight = |id: &ServerId| {
            rule.groups.is_empty() || rule.groups.iter().any(|group| group.get(id) > Some(&0))
        };
        let weighty = rule.voters.iter().copied().filter(has_weight).collect();
        Self { voters: rule.voters.clone(), weighty, rule, next: None }
    }

    /// Any set with more than half of the voters.
    pub fn majority(voters: BTreeSet<ServerId>) -> Self {
        Self::of(Rule::majority(voters))
    }

    /// Broken on purpose, for teaching: two halves need not share a server.
    pub(crate) fn half(voters: BTreeSet<ServerId>) -> Self {
        Self::of(Rule { need: (voters.len() as u32 / 2).max(1), voters, groups: Vec::new() })
    }

    /// The joint quorums: the sets that are a quorum here, and also in `next`.
    pub fn and(self, next: Self) -> Self {
        let both = self.listening_to(&next);
        Self { next: (next.rule != both.rule).then(|| Box::new(next.rule)), ..both }
    }

    /// The same quorums, in an election in which the voters of `other` take part too.
    pub(crate) fn listening_to(mut self, other: &Self) -> Self {
        self.voters.extend(&other.voters);
        self.weighty.extend(&other.weighty);
        self
    }

    /// What a quorum needs, in the [`Unit`] of its tallies.
    pub fn need(&self) -> u32 {
        self.tally(|_| false).need
    }

    /// A voter of weight 0 gets every proposal, but adds to no quorum and is never elected.
    pub fn has_weight(&self, id: ServerId) -> bool {
        self.weighty.contains(&id) || !self.voters.contains(&id)
    }

    /// The voters that have weight.
    pub fn weighty(&self) -> &BTreeSet<ServerId> {
        &self.weighty
    }

    pub fn voters(&self) -> &BTreeSet<ServerId> {
        &self.voters
    }

    /// Judges the set of servers for which `is_in` is true. Servers without a vote add nothing.
    pub fn tally(&self, is_in: impl Fn(ServerId) -> bool) -> Tally {
        let Share { have, need, unit } = self.rule.share(&is_in);
        Tally { have, need, unit, next: self.next.as_ref().map(|next| next.share(&is_in)) }
    }

    pub fn tally_of(&self, servers: &BTreeSet<ServerId>) -> Tally {
        self.tally(|voter| servers.contains(&voter))
    }
}

/// How many votes a set of servers has, and how many a quorum needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub have: u32,
    pub need: u32,
    #[serde(default, skip_serializing_if = "Unit::is_voters")]
    pub unit: Unit,
    /// The same for the next member list, if a joint quorum is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<Share>,
}

/// A tally under one member list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub have: u32,
    pub need: u32,
    pub unit: Unit,
}

impl Share {
    pub fn is_enough(self) -> bool {
        self.have >= self.need
    }
}

/// What a tally counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Unit {
    #[default]
    Voters,
    /// In the only group.
    Weight,
    /// Those in which the set has more than half of the weight.
    Groups,
}

impl Unit {
    pub fn is_voters(&self) -> bool {
        *self == Self::Voters
    }
}

impl Tally {
    pub const fn of_voters(have: u32, need: u32) -> Self {
        Self { have, need, unit: Unit::Voters, next: None }
    }

    /// Under the active list, and then under the next one.
    pub fn shares(self) -> impl Iterator<Item = Share> {
        let Self { have, need, unit, next } = self;
        [Share { have, need, unit }].into_iter().chain(next)
    }

    pub fn is_quorum(self) -> bool {
        self.shares().all(Share::is_enough)
    }

    /// The share that is furthest from enough.
    pub fn weakest(self) -> Share {
        let margin = |share: &Share| i64::from(share.have) - i64::from(share.need);
        self.shares().min_by_key(margin).expect("there is always an active list")
    }

    /// How many more votes a quorum needs at least.
    pub fn short(self) -> u32 {
        let Share { have, need, .. } = self.weakest();
        need.saturating_sub(have)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sets of servers are written as bit masks. Server 7 has no vote.
    fn all_quorums_overlap(quorums: &Quorums) -> bool {
        let is_quorum = |set: &u8| quorums.tally(|id| set >> id.0 & 1 == 1).is_quorum();
        let sets = Vec::from_iter((0..=u8::MAX).filter(is_quorum));
        sets.iter().all(|a| sets.iter().all(|b| a & b & 0x7f != 0))
    }

    #[test]
    fn any_two_quorums_share_a_voter_whatever_the_groups_and_weights() {
        let voters = BTreeSet::from_iter((0..5).map(ServerId));
        // Each voter has one digit in base 9, for its group and its weight.
        for code in (0..9u32.pow(5)).step_by(97) {
            let mut groups = vec![Group::new(); 3];
            for (id, digit) in voters.iter().map(|id| (*id, code / 9u32.pow(id.0 as u32) % 9)) {
                groups[digit as usize / 3].insert(id, digit % 3);
            }
            let quorums =
                Members { voters: voters.clone(), groups, ..Members::default() }.quorums();
            assert!(all_quorums_overlap(&quorums) && quorums.tally(|_| true).is_quorum(), "{code}");
        }
    }

    #[test]
    fn a_joint_quorum_is_a_quorum_of_each_list() {
        let [old, new] =
            [[0, 1, 2], [2, 3, 4]].map(|ids| Quorums::majority(ids.map(ServerId).into()));
        let joint = old.clone().and(new.clone());
        for set in 0..32u8 {
            let is_quorum = |of: &Quorums| of.tally(|id| set >> id.0 & 1 == 1).is_quorum();
            assert_eq!(is_quorum(&joint), is_quorum(&old) && is_quorum(&new), "{set:b}");
        }
    }

    #[test]
    fn any_two_majorities_share_a_voter_and_two_halves_need_not() {
        for count in 2..=7 {
            let voters = BTreeSet::from_iter((0..count).map(ServerId));
            assert!(all_quorums_overlap(&Quorums::majority(voters.clone())));
            assert!(!all_quorums_overlap(&Quorums::half(voters)));
        }
    }
}
