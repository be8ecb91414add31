//! A ballot box: the latest word from each voter.

use std::collections::BTreeMap;

use crate::status::Ballot;
use crate::{Notification, ServerId, State, Vote};

#[derive(Clone, Debug, Default)]
pub struct Ballots(BTreeMap<ServerId, Notification>);

impl Ballots {
    /// Returns whether the box held exactly this already.
    pub fn record(&mut self, from: ServerId, notification: Notification) -> bool {
        self.0.insert(from, notification) == Some(notification)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn count(&self, matches: impl Fn(&Notification) -> bool) -> usize {
        self.0.values().filter(|ballot| matches(ballot)).count()
    }

    pub fn agrees(&self, voter: ServerId, vote: Vote) -> bool {
        self.0.get(&voter).is_some_and(|ballot| ballot.vote == vote)
    }

    pub fn says_it_leads(&self, voter: ServerId) -> bool {
        self.0.get(&voter).is_some_and(|ballot| ballot.state == State::Leading)
    }

    pub fn status(&self, proposal: Vote) -> Vec<Ballot> {
        let ballot = |(&from, n): (_, &Notification)| Ballot {
            from,
            state: n.state,
            vote: n.vote,
            agrees: n.vote == proposal,
        };
        self.0.iter().map(ballot).collect()
    }
}
