//! Discovery at the leader, in the order in which it happens.

use std::collections::BTreeMap;

use super::early::turn_away;
use crate::context::{Cx, Outcome};
use crate::decision::{Abdication, Dropped, EpochAck};
use crate::role::{Gathering, Handler, Leader, Progress, Step};
use crate::{App, Decision, DiskOp, Epoch, LearnerInfo, LinkId, Packet, Switch, Zxid};

impl<A: App> Leader<A> {
    /// We have won the election, and wait for learners to dial us.
    pub fn start(cx: &mut Cx<A>) -> Self {
        cx.note_self();
        let mut leader = Self {
            epoch: Epoch(cx.local.disk.accepted_epoch().0 + 1),
            step: Step::AwaitingInfo(Gathering::start(cx)),
            learners: BTreeMap::new(),
            ping_rounds: 0,
        };
        leader.choose_epoch_if_quorum(cx);
        leader
    }

    /// FOLLOWERINFO or OBSERVERINFO: a learner tells us the highest epoch that it has promised.
    pub fn on_learner_info(&mut self, link: LinkId, info: LearnerInfo, cx: &mut Cx<A>) -> Outcome {
        let LearnerInfo { id: learner, accepted_epoch, .. } = info;
        if !(0..i64::from(i32::MAX)).contains(&accepted_epoch.0) {
            // No epoch above this one would fit in a zxid.
            turn_away(link, info, Dropped::UnexpectedPacket, cx);
            return Ok(());
        }
        if Self::has_other_members(info, cx) {
            turn_away(link, info, Dropped::OtherMembers, cx);
            return Ok(());
        }
        if let Some((&old, _)) = self.learners.iter().find(|(_, old)| old.info.id == learner) {
            self.drop_learner(old, Dropped::Replaced, cx);
        }
        let handler = Handler::new(info, cx);

        // Our epoch must be above that of every server in the first quorum.
        let mut tally = None;
        if let Step::AwaitingInfo(gathering) = &mut self.step {
            self.epoch = self.epoch.max(Epoch(accepted_epoch.0 + 1));
            gathering.voters.extend(handler.voter());
            tally = Some(gathering.tally(cx.local));
        }
        cx.explain(Decision::LearnerJoined { learner, accepted_epoch, tally });

        self.note_learner(info, cx);
        let may_lead = handler.votes && cx.local.quorums.weighty().contains(&learner);
        let cannot_promise = may_lead && accepted_epoch > self.epoch;
        self.learners.insert(link, handler);
        if cannot_promise && self.is_held_up_by_lost_data(cx) {
            return cx.abdicate(Abdication::BetterVoter { learner });
        }
        self.choose_epoch_if_quorum(cx);
        self.offer_epoch(cx);
        Ok(())
    }

    /// With a quorum of FOLLOWERINFO, the epoch is fixed. We save it before anyone hears of it,
    /// so that we cannot choose it a second time after a crash (ZOOKEEPER-335).
    fn choose_epoch_if_quorum(&mut self, cx: &mut Cx<A>) {
        if let Step::AwaitingInfo(gathering) = &self.step
            && gathering.tally(cx.local).is_quorum()
        {
            let highest_accepted = Epoch(self.epoch.0 - 1);
            cx.explain(Decision::EpochChosen { epoch: self.epoch, highest_accepted });
            self.step = Step::SavingAcceptedEpoch(cx.write(DiskOp::AcceptedEpoch(self.epoch)));
        }
    }

    /// Our own promise is on disk, so we ask the learners for theirs.
    pub fn on_accepted_epoch_saved(&mut self, cx: &mut Cx<A>) {
        let mut promises = Gathering::start(cx);
        if cx.local.trust.loss().is_some() {
            // A server that has lost data is not counted, even if it is the leader.
            promises.voters.clear();
        }
        self.step = Step::AwaitingPromises(promises);
        self.adopt_epoch_if_quorum(cx);
        self.offer_epoch(cx);
    }

    /// Once the epoch is saved, sends LEADERINFO to each learner that has not had it.
    fn offer_epoch(&mut self, cx: &mut Cx<A>) {
        if let Step::AwaitingInfo(_) | Step::SavingAcceptedEpoch(_) = self.step {
            return;
        }
        for (&link, handler) in &mut self.learners {
            if let Progress::Joined = handler.progress {
                // Beside the epoch go some extras that ZAB's safety does not need: see `bulletin.rs`.
                let bulletin = handler.info.software.reads_bulletins().then(|| cx.bulletin());
                cx.send(link, Packet::LeaderInfo { epoch: self.epoch, bulletin });
                handler.progress = Progress::Offered;
            }
        }
    }

    /// ACKEPOCH: a learner promises our epoch, and tells us how good its history is.
    ///
    /// `their_epoch` is its `currentEpoch`. It is `None` if the learner had promised our epoch
    /// before, perhaps to another leader, so that the promise must not count. The heart of this
    /// function is `is_better`. `was_held_up`, `refill` and `may_beat_us` belong to
    /// [`lost_data`](crate::lost_data), and do nothing while all disks are sound.
    pub fn on_ack_epoch(
        &mut self,
        link: LinkId,
        their_epoch: Option<Epoch>,
        their_zxid: Zxid,
        cx: &mut Cx<A>,
    ) -> Outcome {
        let was_held_up = self.is_held_up_by_lost_data(cx);
        let Some(handler) = self.learners.get_mut(&link) else { return Ok(()) };
        let (learner, accepted) = (handler.info.id, handler.info.accepted_epoch);
        if accepted > self.epoch {
            // This learner can never follow us. We step down, and save its epoch so that our next
            // one is higher. An Apache leader stays, and the learner is left out.
            cx.write(DiskOp::AcceptedEpoch(accepted));
            let epoch = self.epoch;
            return cx.abdicate(Abdication::LaterEpochPromised { learner, accepted, epoch });
        }
        handler.progress = Progress::Promised { last_zxid: their_zxid };

        // This is the check that protects committed writes. A learner with a better history may
        // hold a committed transaction that we lack, so it must not help us to a quorum.
        let (my_epoch, my_zxid) = (cx.local.disk.current_epoch(), cx.local.history.last());
        let is_better = |epoch| (epoch, their_zxid) > (my_epoch, my_zxid);
        let mut outcome = match their_epoch {
            Some(epoch) if is_better(epoch) && !cx.is_on(Switch::RankByZxidAlone) => {
                EpochAck::Ahead
            }
            Some(_) if handler.votes && their_zxid != Zxid::NONE => EpochAck::Counted,
            _ => EpochAck::NotCounted,
        };
        if handler.has_lost_data(their_epoch, their_zxid, cx) {
            handler.await_refill(self.ping_rounds, outcome == EpochAck::Counted, cx);
            outcome = EpochAck::NotCounted;
        }
        let may_beat_us = handler.votes
            && cx.local.quorums.weighty().contains(&learner)
            && handler.refill.is_none()
            && outcome != EpochAck::Counted
            && their_zxid != Zxid::NONE;

        // After the quorum, nothing needs checking: we are known to have all that was committed.
        // Whatever a later learner has beyond our history was never committed, and sync removes it.
        if let Step::AwaitingPromises(promises) = &mut self.step {
            if outcome == EpochAck::Counted {
                promises.voters.insert(learner);
            }
            let tally = promises.tally(cx.local);
            cx.explain(Decision::EpochAckWeighed {
                learner,
                their_epoch,
                their_zxid,
                my_epoch,
                my_zxid,
                outcome,
                tally,
            });
            if outcome == EpochAck::Ahead {
                self.learners.remove(&link);
                cx.close(link);
            }
        }
        if was_held_up && may_beat_us {
            // Waiting for `initLimit` would only put off the election that this voter may win.
            return cx.abdicate(Abdication::BetterVoter { learner });
        }
        self.adopt_epoch_if_quorum(cx);
        self.sync_learners(cx);
        Ok(())
    }

    /// With a quorum of promises, our history is the one that the new epoch begins with, and we
    /// record that in `currentEpoch`. [Sync](crate::sync) begins once it is saved.
    fn adopt_epoch_if_quorum(&mut self, cx: &mut Cx<A>) {
        self.count_all_if_present(cx);
        let Step::AwaitingPromises(promises) = &self.step else { return };
        let tally = promises.tally(cx.local);
        if tally.is_quorum() {
            cx.explain(Decision::EpochAgreed { epoch: self.epoch, tally });
            self.number_first_list(cx);
            self.step = Step::SavingCurrentEpoch(cx.save_current_epoch(self.epoch));
        }
    }
}
