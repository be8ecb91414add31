//! Reconfiguration at the leader.

use std::sync::Arc;

use crate::context::{Cx, Outcome, RoleEnded};
use crate::decision::Dropped;
use crate::role::{Handler, Leader, Progress};
use crate::{App, LearnerInfo, Packet, Roster, ServerId, Txn, Zxid};

impl<A: App> Leader<A> {
    /// A change has its joint quorum. Every learner hears so, and who leads from here on.
    pub fn commit_change(&mut self, txn: Txn, roster: Arc<Roster>, cx: &mut Cx<A>) -> Outcome {
        self.activate(roster, cx);
        let leader = if cx.config().is_voter() { cx.id() } else { self.successor(cx) };
        for (&link, handler) in &mut self.learners {
            let packet = match handler.votes {
                true => Packet::CommitAndActivate { zxid: txn.zxid, leader },
                false => Packet::InformAndActivate { txn: txn.clone(), leader },
            };
            handler.relay(link, packet, cx);
        }
        if leader == cx.id() { Ok(()) } else { Err(RoleEnded::HandedTo(leader)) }
    }

    /// The new list leaves us without a vote, so we pick the voter that has acknowledged most. It
    /// is only spared the election: discovery checks it like any other new leader.
    fn successor(&self, cx: &Cx<A>) -> ServerId {
        let voters = cx.local.quorums.weighty().iter();
        let best = voters.max_by_key(|id| self.follower(**id).map(|follower| follower.acked));
        *best.expect("a quorum of the new list has acknowledged it")
    }

    pub fn activate(&mut self, roster: Arc<Roster>, cx: &mut Cx<A>) {
        let is_change = roster.is_reconfigured();
        cx.activate(roster, None);
        let synced = self.learners.values().filter(|handler| handler.is_synced());
        for learner in Vec::from_iter(synced.filter_map(Handler::voter)) {
            self.note_has_data(learner, cx);
        }
        // A learner whose sync has yet to begin would not see the list become active.
        let too_early = |handler: &Handler<A>| {
            use Progress::{Joined, Offered, Promised};
            is_change && matches!(handler.progress, Joined | Offered | Promised { .. })
        };
        let links = self.learners.iter().filter(|(_, it)| too_early(it)).map(|(link, _)| *link);
        for link in Vec::from_iter(links) {
            self.drop_learner(link, Dropped::OtherMembers, cx);
        }
    }

    /// A learner must begin with our active list, because a change is safe only as one step from
    /// the list before it. If we turn it away, the votes of its next election bring it that list.
    pub fn has_other_members(info: LearnerInfo, cx: &Cx<A>) -> bool {
        let active = &cx.config().membership.active;
        let is_behind = info.members_version < active.version && active.is_reconfigured();
        cx.config().reconfig_enabled && (is_behind || info.members_version > active.version)
    }

    /// The first leader gives the list a version. It then outranks the file of any server that
    /// comes to join (ZOOKEEPER-1783).
    pub fn number_first_list(&self, cx: &mut Cx<A>) {
        let newest = cx.config().membership.newest();
        if cx.config().reconfig_enabled && newest.version == Zxid::ZERO {
            let version = Zxid::new(self.epoch, 0);
            cx.save_next(Some(Arc::new(Roster { version, ..Roster::clone(newest) })));
        }
    }
}

impl<A: App> Cx<'_, A> {
    /// The list that is active once the history in this sync is committed. A change that we have
    /// proposed ourselves is not part of that: it follows NEWLEADER as a proposal.
    pub fn roster_for_new_leader(&self) -> Option<Arc<Roster>> {
        let membership = &self.config().membership;
        let is_ours = |next: &&Arc<Roster>| {
            self.local.history.pending().iter().any(|txn| txn.zxid == next.version)
        };
        let inherited = membership.next.as_ref().filter(|next| !is_ours(next));
        inherited.or(self.config().reconfig_enabled.then_some(&membership.active)).cloned()
    }
}
