//! Reconfiguration at a learner.

use std::sync::Arc;

use crate::context::{Cx, Outcome, RoleEnded};
use crate::decision::Abandoned;
use crate::role::Learner;
use crate::{App, Roster, ServerId, Txn, Zxid};

impl<A: App> Learner<A> {
    /// Before we log a transaction: if it is a change, its list becomes our next one.
    pub fn prepare_for(&mut self, txn: &Txn, cx: &mut Cx<A>) -> Outcome {
        let Some(roster) = A::roster_in_txn(txn) else { return Ok(()) };
        // Only an established leader proposes, so the list in its NEWLEADER is committed.
        self.activate_offered(cx)?;
        let is_news = roster.version > cx.config().membership.active.version;
        if is_news && (cx.config().reconfig_enabled || self.has_new_leader()) {
            cx.save_next(Some(Arc::new(roster)));
        }
        Ok(())
    }

    /// The same before we save a snapshot, which may include a change that is not committed.
    pub fn prepare_for_snapshot(state: &A::State, cx: &mut Cx<A>) {
        let active = cx.config().membership.active.version;
        let roster = A::roster_in_state(state).filter(|roster| roster.version > active);
        if cx.config().reconfig_enabled && roster.is_some() {
            cx.save_next(roster.map(Arc::new));
        }
    }

    /// NEWLEADER names the leader's list. Any other next list of ours was never committed.
    pub fn on_offered(&mut self, roster: Option<Arc<Roster>>, cx: &mut Cx<A>) {
        self.offered = roster.filter(|roster| cx.local.heeds(roster));
        cx.local.hearsay = None;
        cx.save_next(self.offered.clone());
    }

    /// The leader is established, so the list in its NEWLEADER is committed.
    pub fn activate_offered(&mut self, cx: &mut Cx<A>) -> Outcome {
        // An Apache leader may name a change that it has only proposed. That awaits its commit.
        let committed = cx.local.history.applied().max(Zxid::new(self.epoch, 0));
        match self.offered.take().filter(|roster| roster.version <= committed) {
            Some(roster) => self.activate(roster, cx),
            None => Ok(()),
        }
    }

    /// The second half of COMMITANDACTIVATE or INFORMANDACTIVATE.
    pub fn on_activate(&mut self, zxid: Zxid, leader: ServerId, cx: &mut Cx<A>) -> Outcome {
        let next = cx.config().membership.next.clone();
        let Some(roster) = next.filter(|next| next.version == zxid) else {
            return Ok(());
        };
        if leader != self.leader && roster.members.is_voter(leader) {
            cx.activate(roster, None);
            return Err(RoleEnded::HandedTo(leader));
        }
        self.activate(roster, cx)
    }

    fn activate(&self, roster: Arc<Roster>, cx: &mut Cx<A>) -> Outcome {
        let (was_observer, is_news) =
            (cx.config().is_observer(), roster.version > cx.config().membership.active.version);
        cx.activate(roster, None);
        if is_news && !cx.config().members().is_voter(self.leader) {
            return self.abandon(Abandoned::LeaderRemoved, cx);
        }
        // A leader sends other packets to an observer than to a follower, so we must connect anew.
        match cx.config().is_observer() {
            is_observer if is_observer == was_observer => Ok(()),
            is_observer => self.abandon(Abandoned::RoleChanged { is_observer }, cx),
        }
    }
}
