//! The steps that only zabscope's own log states. It has the decisions, but not the votes that led
//! to them.

use zabscope_node::decision::SyncPlan;
use zabscope_node::{
    Decision, Epoch, Notification, Phase, Round, ServerId, State, SyncMode, Vote, Zxid,
};

use super::{LINE, Narrator, Term};

impl Narrator<'_> {
    pub(super) fn looks(&mut self, round: Round, vote: Vote) {
        self.leave_role();
        (self.status.round, self.status.vote) = (Some(round), Some(vote));
        if vote.zxid >= Zxid::ZERO {
            self.status.last_zxid = Some(vote.zxid);
            self.status.current_epoch = Some(vote.peer_epoch);
        }
        self.tell(LINE, [Decision::ElectionStarted { round, vote }]);
    }

    /// Release 0.1.0 names the leader, but not the rest of the vote.
    pub(super) fn chose(
        &mut self,
        state: State,
        leader: ServerId,
        round: Round,
        vote: Option<Vote>,
    ) {
        let vote = self.take_role_under(state, leader, round, vote);
        self.tell(LINE, [Decision::Elected { vote, round, state }]);
    }

    pub(super) fn handed_over(&mut self, state: State, leader: ServerId) {
        self.take_role_under(state, leader, self.status.round.unwrap_or_default(), None);
        self.tell(LINE, [Decision::HandedOver { leader, state }]);
    }

    fn take_role_under(
        &mut self,
        state: State,
        leader: ServerId,
        round: Round,
        vote: Option<Vote>,
    ) -> Vote {
        self.end_term();
        let peer_epoch = self.status.current_epoch.unwrap_or_default();
        let own = self.status.vote.filter(|own| own.leader == leader);
        let vote = vote.or(own).unwrap_or(Vote { leader, zxid: Zxid::NONE, peer_epoch });
        let choice = Notification { state, round, vote };
        self.role.term = Some(Term::new(self.id, state, Some(choice), self.entries[0].ms));
        let status = &mut self.status;
        (status.state, status.phase) = (Some(state), Some(Phase::Discovery));
        (status.round, status.vote) = (Some(round), Some(vote));
        vote
    }

    pub(super) fn syncs(&mut self, learner: ServerId, had: Zxid, mode: SyncMode, zxid: Zxid) {
        let (questions, proposals) = Default::default();
        self.offer_sync(
            learner,
            SyncPlan { learner_last: had, questions, mode, zxid, proposals },
            None,
        );
    }

    pub(super) fn serves_under(&mut self, leader: ServerId, epoch: Epoch) {
        self.assume_learner();
        if let Some(term) = &mut self.role.term {
            (term.leader, term.epoch, term.epoch_is_stated) = (Some(leader), Some(epoch), true);
        }
        self.up_to_date();
    }
}
