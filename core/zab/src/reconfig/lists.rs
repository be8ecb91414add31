//! The two steps of a change, which are the same in every role, and the quorums that follow.

use std::sync::Arc;

use crate::context::{Cx, Local};
use crate::{App, Decision, DiskOp, Event, Membership, Quorums, Roster, ServerId, Switch};

impl<A: App> Cx<'_, A> {
    /// From now on we need a joint quorum. With `None`, or an old list, no change is under way.
    pub fn save_next(&mut self, next: Option<Arc<Roster>>) {
        let Membership { active, next: before } = self.config().membership.clone();
        let next = next.filter(|next| next.version > active.version);
        match next.as_ref().or(before.as_ref()).filter(|roster| roster.is_reconfigured()) {
            _ if next == before => return,
            Some(roster) if next.is_some() => {
                self.explain(Decision::MembersProposed { list: roster.into() });
            }
            Some(roster) => self.explain(Decision::MembersDropped { list: roster.into() }),
            None => {}
        }
        self.save_membership(Membership { active, next });
    }

    /// `roster` is committed, so the quorums of older lists no longer matter. `told_by` is the
    /// voter whose notification has said so, if it was not our leader.
    pub fn activate(&mut self, roster: Arc<Roster>, told_by: Option<ServerId>) {
        let Membership { active, next } = self.config().membership.clone();
        if roster.version <= active.version {
            return;
        }
        if roster.is_reconfigured() || roster.members != active.members {
            self.explain(Decision::MembersActivated { list: (&roster).into(), told_by });
        }
        self.tell_app(Event::Activated(roster.clone()));
        self.local.hearsay = None;
        let next = next.filter(|next| next.version > roster.version);
        self.save_membership(Membership { active: roster, next });
    }

    fn save_membership(&mut self, membership: Membership) {
        self.write(DiskOp::Membership(membership.clone()));
        self.local.config.membership = membership;
        self.local.update_quorums();
    }
}

impl<A: App> Local<A> {
    pub fn update_quorums(&mut self) {
        let of = |roster: &Roster| match self.rules.is_on(Switch::QuorumOfHalf) {
            _ if self.config.is_standalone() => Quorums::majority([self.config.id].into()),
            true => Quorums::half(roster.members.voters.clone()),
            false => roster.members.quorums(),
        };
        let Membership { active, next } = &self.config.membership;
        self.quorums = match next {
            Some(next) if self.rules.is_on(Switch::NoJointQuorum) => of(next),
            Some(next) => of(active).and(of(next)),
            None => of(active),
        };
    }

    /// Whether we take this list from another server. Without `reconfigEnabled` we take only real
    /// changes that others have made, because staying on the old quorums could give two leaders.
    pub(super) fn heeds(&self, roster: &Roster) -> bool {
        self.config.reconfig_enabled
            || (roster.is_reconfigured() && roster.members != *self.config.members())
    }
}
