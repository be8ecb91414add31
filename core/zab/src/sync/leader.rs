//! Sync at the leader, in the order in which it happens.

use super::choice::{Choice, SyncFacts, choose};
use crate::context::{Cx, Outcome};
use crate::decision::{Abdication, Dropped};
use crate::role::{Broadcast, Gathering, Handler, Leader, Progress, Step, SyncSource};
use crate::{
    App, Decision, Epoch, LinkId, LogUnusable, Output, Packet, Switch, SyncMode, Txn, Zxid,
};

/// The most that we hold for a learner while its DIFF is read. Beyond this it must start again.
const MAX_HELD_BYTES: usize = 64 << 20;

type DiskLog = Result<Vec<Txn>, LogUnusable>;

impl<A: App> Leader<A> {
    /// Discovery is over: our `currentEpoch` is the new epoch.
    pub fn on_current_epoch_saved(&mut self, cx: &mut Cx<A>) -> Outcome {
        self.step = Step::AwaitingSynced(Gathering::start(cx));
        self.establish_if_quorum(cx)?;
        self.sync_learners(cx);
        Ok(())
    }

    /// Once discovery is over, begins the sync of each learner that has promised our epoch.
    pub fn sync_learners(&mut self, cx: &mut Cx<A>) {
        if !matches!(self.step, Step::AwaitingSynced(_) | Step::Established(_)) {
            return;
        }
        self.release_refills(cx);
        for (&link, handler) in &mut self.learners {
            if let (Progress::Promised { last_zxid }, None) = (&handler.progress, handler.refill) {
                let source = SyncSource::new(*last_zxid, handler.votes, cx);
                let disk_log = (!cx.config().diff_from_log).then_some(Err(LogUnusable::Disabled));
                handler.send_history(link, self.epoch, source, disk_log, cx);
            }
        }
    }

    /// The disk has answered the question that [`choose`] asked, so we choose again.
    pub fn on_log_read(&mut self, link: LinkId, disk_log: DiskLog, cx: &mut Cx<A>) {
        let Some(handler) = self.learners.get_mut(&link) else { return };
        match std::mem::replace(&mut handler.progress, Progress::Syncing) {
            Progress::ReadingLog(source) if source.held_bytes <= MAX_HELD_BYTES => {
                handler.send_history(link, self.epoch, *source, Some(disk_log), cx);
            }
            _ => self.drop_learner(link, Dropped::FellBehind, cx),
        }
    }
}

impl<A: App> Handler<A> {
    /// Sends DIFF, TRUNC or SNAP, then the transactions that the learner lacks, then NEWLEADER.
    fn send_history(
        &mut self,
        link: LinkId,
        epoch: Epoch,
        source: SyncSource<A>,
        disk_log: Option<DiskLog>,
        cx: &mut Cx<A>,
    ) {
        let choice = choose(SyncFacts {
            theirs: source.learner_last,
            learner_software: self.info.software,
            last: source.last,
            window: &source.window,
            disk_log,
            trunc_across_epochs: cx.is_on(Switch::TruncAcrossEpochs),
        });
        let (mut plan, txns, place) = match choice {
            Choice::Send { plan, txns, place } => (plan, txns, place),
            Choice::ReadLog(query) => {
                cx.out.outputs.push(Output::ReadLog(link, query));
                self.progress = Progress::ReadingLog(Box::new(source));
                return;
            }
        };
        if plan.mode == SyncMode::Trunc && cx.is_on(Switch::NoTrunc) {
            plan.mode = SyncMode::Diff;
        }
        let first = match plan.mode {
            SyncMode::Diff => Packet::Diff(plan.zxid),
            SyncMode::Trunc => Packet::Trunc(plan.zxid),
            SyncMode::Snap => Packet::Snap(plan.zxid, Box::new(source.state)),
        };
        cx.send(link, first);
        // A new leader sends these COMMITs before a quorum has its history. That does no harm: the
        // learner shows nothing to clients before UPTODATE, and a later TRUNC or SNAP can undo it.
        for txn in txns {
            let zxid = txn.zxid;
            cx.send(link, Packet::Proposal(txn));
            cx.send(link, Packet::Commit(zxid));
        }
        cx.send(link, Packet::NewLeader(epoch, source.roster));
        (self.progress, self.sync, self.acked) = (Progress::Syncing, Some(plan.mode), source.last);
        let (learner, outstanding) = (self.info.id, source.outstanding.len() as u32);
        cx.out.reasons.explain_at(place, Decision::SyncChosen { learner, plan, outstanding });

        // If we are already broadcasting, the learner joins in from here. Uncommitted proposals go
        // after NEWLEADER, because Apache 3.8.0 forgets one that comes before it (ZOOKEEPER-4394).
        let later = source.outstanding.into_iter().map(Packet::Proposal).chain(source.held);
        later.for_each(|packet| cx.send(link, packet));
    }
}

impl<A: App> Leader<A> {
    /// The ACK of NEWLEADER: the learner has our history and our epoch on its disk.
    pub fn on_new_leader_ack(&mut self, link: LinkId, cx: &mut Cx<A>) -> Outcome {
        let Some(handler) = self.learners.get_mut(&link) else { return Ok(()) };
        handler.progress = Progress::Synced;
        let (learner, voter) = (handler.info.id, handler.voter());
        let tally = match &mut self.step {
            Step::AwaitingSynced(synced) => {
                synced.voters.extend(voter);
                synced.tally(cx.local)
            }
            _ => self.tally(cx.local, Handler::is_synced),
        };
        cx.explain(Decision::LearnerSynced { learner, tally });
        self.note_has_data(learner, cx);
        self.establish_if_quorum(cx)?;
        if let Step::Established(_) = self.step {
            self.send_up_to_date(cx);
        }
        // Learners that have lost data were waiting for us to be established.
        self.sync_learners(cx);
        Ok(())
    }

    /// When a quorum holds our whole history under the new epoch, all of that history is committed.
    /// Only now do we serve clients, and [broadcast](crate::broadcast) begins.
    fn establish_if_quorum(&mut self, cx: &mut Cx<A>) -> Outcome {
        if let Step::AwaitingSynced(synced) = &self.step
            && synced.tally(cx.local).is_quorum()
        {
            // So is a change of members that the last leader left unfinished.
            if let Some(next) = cx.config().membership.next.clone() {
                self.activate(next, cx);
            }
            if !cx.config().is_voter() {
                self.send_up_to_date(cx);
                return cx.abdicate(Abdication::NotAVoter);
            }
            let (epoch, last_zxid) = (self.epoch, cx.local.history.last());
            cx.explain(Decision::Established { epoch, last_zxid });
            cx.local.history.rename_end(Zxid::new(epoch, 0));
            cx.start_serving(epoch, true);
            self.step = Step::Established(Broadcast::start(cx));
        }
        Ok(())
    }

    /// Lets each synced learner serve clients.
    fn send_up_to_date(&mut self, cx: &mut Cx<A>) {
        for (&link, handler) in &mut self.learners {
            if let Progress::Synced = handler.progress {
                cx.send(link, Packet::UpToDate);
                (handler.progress, handler.last_heard) = (Progress::Serving, cx.now);
            }
        }
    }
}

impl<A: App> SyncSource<A> {
    fn new(learner_last: Zxid, gets_proposals: bool, cx: &Cx<A>) -> Self {
        let history = &cx.local.history;
        Self {
            learner_last,
            last: history.applied(),
            state: cx.state.clone(),
            window: history.window().iter().cloned().collect(),
            outstanding: history.pending().iter().filter(|_| gets_proposals).cloned().collect(),
            roster: cx.roster_for_new_leader(),
            held: Vec::new(),
            held_bytes: 0,
        }
    }

    /// Keeps a packet of the broadcast until the sync has been sent.
    pub fn hold(&mut self, packet: Packet<A>) {
        self.held_bytes += size_of::<Packet<A>>();
        if let Packet::Proposal(txn) | Packet::Inform(txn) = &packet {
            self.held_bytes += txn.bytes.len();
        }
        if self.held_bytes <= MAX_HELD_BYTES {
            self.held.push(packet);
        }
    }
}
