//! What a LOOKING server learns from the member lists that come with each vote.

use crate::context::{Cx, Local};
use crate::{App, Membership, Quorums, ServerId};

impl<A: App> Cx<'_, A> {
    pub fn has_newer_list_than(&self, theirs: &Membership) -> bool {
        let ours = &self.config().membership.active;
        ours.is_reconfigured() && ours.version > theirs.active.version
    }

    /// Returns whether our election must start again, because it has other voters now.
    pub fn hear_of_members(&mut self, from: ServerId, theirs: &Membership) -> bool {
        if *theirs == self.config().membership {
            return false;
        }
        let before = (self.local.quorums_of_election(), self.config().is_observer());
        if self.local.heeds(&theirs.active) {
            self.activate(theirs.active.clone(), Some(from));
        }
        // A voter that is only in their next list may have the best history, so we must be able to
        // vote for it. But we do not take that list for ours: it may be from a change that failed.
        let known = self.local.hearsay.as_ref().unwrap_or(&self.config().membership.active).version;
        if let Some(next) = &theirs.next
            && next.version > known
            && self.local.heeds(next)
        {
            self.local.hearsay = Some(next.clone());
        }
        before != (self.local.quorums_of_election(), self.config().is_observer())
    }
}

impl<A: App> Local<A> {
    pub fn quorums_of_election(&self) -> Quorums {
        match &self.hearsay {
            Some(roster) => self.quorums.clone().listening_to(&roster.members.quorums()),
            None => self.quorums.clone(),
        }
    }

    /// Whether this server's notifications are counted.
    pub fn takes_votes_from(&self, id: ServerId) -> bool {
        self.config.membership.has_voter(id)
            || self.hearsay.as_ref().is_some_and(|roster| roster.members.is_voter(id))
    }

    /// Whether any list that we know of has this server.
    pub fn lists(&self, id: ServerId) -> bool {
        self.config.membership.both().chain(&self.hearsay).any(|roster| roster.members.contains(id))
    }
}
