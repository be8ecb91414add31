//! Voters whose disks were damaged or emptied. Neither the Zab paper nor Apache handles them.
//!
//! ZAB is safe because two quorums share a server *that remembers*. A voter that has lost data may
//! have acknowledged a write, or promised an epoch, that it now knows nothing of. If it were
//! counted, a leader could gather a quorum in which nobody has heard of either. So such a voter:
//!
//! 1. votes for nobody in the election;
//! 2. is not counted in discovery;
//! 3. gets its sync, its *refill*, only when the leader is established without it, and a quorum has
//!    answered a ping that was sent after it came. The ping rules out a leader that has been
//!    replaced and does not know it yet.
//!
//! One exception ends the wait when too few voters are intact. If *every* voter has promised, and
//! none has a better history than the leader, then the leader has the best history that is left.
//!
//! A server notices damage by itself. An emptied disk looks like a new one, so each server keeps a
//! list of the voters that have had data.
//!
//! If a whole quorum is emptied, it starts again as a new ensemble, and uses old zxids for new
//! transactions. A server from the old ensemble then refuses to follow, and so keeps its data.

use crate::context::{Cx, Local};
use crate::role::{Handler, Leader, Learner, Refill, Step};
use crate::{App, Decision, DiskOp, Epoch, Loss, Switch, Trust, Zxid};

impl<A: App> Local<A> {
    /// Whether we must stay out of the election. Once we have heard from every voter we take part
    /// again, so that the best history can win. Discovery then checks that they are all still there.
    pub fn abstains(&self) -> bool {
        match self.trust.loss() {
            _ if !self.config.may_stand() => false,
            Some(Loss::NoDatabase) => true,
            Some(_) => !self.heard.is_superset(self.quorums.weighty()),
            None => false,
        }
    }
}

impl<A: App> Cx<'_, A> {
    /// A leader that has never had a leader begins a new history.
    pub fn found_ensemble_if_empty(&mut self) {
        let is_empty =
            self.local.disk.current_epoch() == Epoch(0) && self.local.history.last() == Zxid::ZERO;
        if is_empty && !self.is_on(Switch::CountEmptied) && !self.config().is_standalone() {
            let mut shared = self.local.shared.clone();
            A::found_ensemble(&mut shared);
            self.save_shared(shared);
        }
    }
}

impl<A: App> Learner<A> {
    /// Whether our leader's history has another beginning than ours. Its zxids then say nothing
    /// about our transactions, so a DIFF or TRUNC would mix two histories.
    pub fn is_from_another_ensemble(&self, cx: &Cx<A>) -> bool {
        let theirs = self.bulletin.as_ref().map(|bulletin| &bulletin.shared);
        theirs.is_some_and(|theirs| A::are_different_ensembles(&cx.local.shared, theirs))
    }

    /// If we are empty, and the leader's bulletin says that we have had data, we have lost it.
    pub fn notice_if_emptied(&self, cx: &mut Cx<A>) {
        let is_empty =
            cx.local.disk.current_epoch() == Epoch(0) && cx.local.history.last() == Zxid::ZERO;
        let had_data = self.bulletin.as_ref().is_some_and(|told| told.known.contains(&cx.id()));
        if is_empty && had_data && cx.local.trust == Trust::Intact {
            cx.local.trust = Trust::Lost(Loss::Emptied);
            cx.explain(Decision::DataLost { loss: Loss::Emptied });
            cx.write(DiskOp::Emptied);
        }
    }
}

impl<A: App> Handler<A> {
    /// Whether this follower has said that it lost data, or its ACKEPOCH shows that it was emptied.
    pub fn has_lost_data(&self, epoch: Option<Epoch>, last_zxid: Zxid, cx: &Cx<A>) -> bool {
        let was_emptied = self.info.software.looks_empty(epoch, last_zxid)
            && cx.local.known.contains(&self.info.id)
            && !self.info.is_vouched;
        self.votes && (self.info.has_lost_data || was_emptied)
    }

    pub fn await_refill(&mut self, ping_rounds: u64, backs_us: bool, cx: &mut Cx<A>) {
        self.refill = Some(Refill { round: ping_rounds + 1, backs_us });
        cx.explain(Decision::LearnerLostData { learner: self.info.id });
    }
}

impl<A: App> Leader<A> {
    /// Whether we are short of promises while we or one of our learners cannot be counted.
    pub fn is_held_up_by_lost_data(&self, cx: &Cx<A>) -> bool {
        matches!(self.step, Step::AwaitingPromises(_))
            && (cx.local.trust.loss().is_some()
                || self.learners.values().any(|handler| handler.refill.is_some()))
    }

    /// The exception: if every voter backs us, those that have lost data count too.
    pub fn count_all_if_present(&mut self, cx: &mut Cx<A>) {
        let Step::AwaitingPromises(promises) = &mut self.step else { return };
        let backers = self.learners.values().filter(|each| each.refill.is_some_and(|r| r.backs_us));
        let mut present = promises.voters.clone();
        present.extend(backers.map(|handler| handler.info.id).chain([cx.id()]));
        if present.is_superset(cx.local.quorums.weighty()) && !promises.tally(cx.local).is_quorum()
        {
            cx.explain(Decision::AllVotersPresent { epoch: self.epoch });
            promises.voters = present;
            self.learners.values_mut().for_each(|handler| handler.refill = None);
        }
    }

    /// Once we are established, pings on behalf of each waiting learner, and ends its wait when a
    /// quorum has answered.
    pub fn release_refills(&mut self, cx: &mut Cx<A>) {
        let Step::Established(_) = self.step else { return };
        let refills = self.learners.iter().filter_map(|(link, each)| Some((*link, each.refill?)));
        for (link, Refill { round, .. }) in Vec::from_iter(refills) {
            if round > self.ping_rounds {
                self.ping(cx);
            }
            if self.tally(cx.local, |handler| handler.answered_round >= round).is_quorum() {
                self.learners.entry(link).and_modify(|handler| handler.refill = None);
            }
        }
    }
}
