//! A leader's state: its own step, and the progress of each of its learners.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use crate::context::{Cx, Local};
use crate::decision::Dropped;
use crate::disk::Unacked;
use crate::status::LearnerStatus;
use crate::{
    App, Decision, DiskSeq, Epoch, LearnerInfo, LinkId, Origin, Packet, Phase, Roster, ServerId,
    Status, SyncMode, Tally, Time, Txn, Zxid,
};

#[derive(Clone, Debug)]
pub struct Leader<A: App> {
    /// The new epoch. It can still rise during [`Step::AwaitingInfo`].
    pub epoch: Epoch,
    pub step: Step,
    pub learners: BTreeMap<LinkId, Handler<A>>,
    /// How often the learners have been pinged.
    pub ping_rounds: u64,
}

/// A leader takes these steps in order. It needs three quorums before it may serve.
#[derive(Clone, Debug)]
pub enum Step {
    // Discovery
    /// The first quorum: FOLLOWERINFO.
    AwaitingInfo(Gathering),
    SavingAcceptedEpoch(DiskSeq),
    /// The second quorum: ACKEPOCH.
    AwaitingPromises(Gathering),
    SavingCurrentEpoch(DiskSeq),
    // Sync
    /// The third quorum: the ACK of NEWLEADER.
    AwaitingSynced(Gathering),
    // Broadcast
    Established(Broadcast),
}

/// The voters that have sent the awaited packet, and when `initLimit` ends the wait.
#[derive(Clone, Debug)]
pub struct Gathering {
    pub voters: BTreeSet<ServerId>,
    pub until: Time,
}

impl Gathering {
    /// The leader is the first member of each of its quorums.
    pub fn start(cx: &Cx<impl App>) -> Self {
        Self { voters: [cx.id()].into(), until: cx.now + cx.config().init_timeout() }
    }

    pub fn tally(&self, local: &Local<impl App>) -> Tally {
        local.quorums.tally_of(&self.voters)
    }
}

#[derive(Clone, Debug)]
pub struct Broadcast {
    /// The leader's own log is durable up to here.
    pub own_acked: Zxid,
    pub own_unacked: Unacked,
    /// Who waits for a flush, each with the last zxid that was proposed before it asked.
    pub flushes: VecDeque<(Zxid, Origin)>,
    /// `None` for a standalone server, which has nobody to ping.
    pub next_ping: Option<Time>,
    pub half_ticks: u64,
}

impl Broadcast {
    pub fn start(cx: &Cx<impl App>) -> Self {
        Self {
            own_acked: cx.local.history.last(),
            own_unacked: Unacked::default(),
            flushes: VecDeque::new(),
            next_ping: (!cx.config().is_standalone()).then(|| cx.now + cx.config().tick / 2),
            half_ticks: 0,
        }
    }
}

/// What the leader knows of one learner on one link: Apache's `LearnerHandler`.
///
/// When the link closes, the learner's ACKs are forgotten with it. If the learner comes back, its
/// new sync may cut off a proposal that it had acknowledged but that was not yet committed.
#[derive(Clone, Debug)]
pub struct Handler<A: App> {
    pub info: LearnerInfo,
    /// True for a follower, which gets proposals and answers them. False for an observer.
    pub votes: bool,
    pub progress: Progress<A>,
    pub sync: Option<SyncMode>,
    /// Once synced, the learner has logged everything up to here.
    pub acked: Zxid,
    pub last_heard: Time,
    /// A proposal whose ACK we are timing, and when the timing began.
    pub timed_proposal: Option<(Zxid, Time)>,
    /// Set while the learner is kept out of every quorum because it has lost data.
    pub refill: Option<Refill>,
    /// The rounds of pings that the learner has yet to answer, and the last that it has answered.
    pub pinged_rounds: VecDeque<u64>,
    pub answered_round: u64,
}

/// How far one learner has come. A learner may be waiting for the leader's own [`Step`], and one
/// that joins an established leader goes through all of these without waiting.
#[derive(Clone, Debug)]
pub enum Progress<A: App> {
    /// It has sent FOLLOWERINFO or OBSERVERINFO.
    Joined,
    /// We have sent LEADERINFO.
    Offered,
    /// It has sent ACKEPOCH.
    Promised { last_zxid: Zxid },
    /// We are reading its DIFF from our disk.
    ReadingLog(Box<SyncSource<A>>),
    /// We have sent our history and NEWLEADER.
    Syncing,
    /// It has acknowledged NEWLEADER.
    Synced,
    /// We have sent UPTODATE.
    Serving,
}

/// A copy of the leader's history at the moment when a learner's sync began. The sync is worked
/// out from this copy, so the broadcast can go on while the disk is read.
#[derive(Clone, Debug)]
pub struct SyncSource<A: App> {
    pub learner_last: Zxid,
    /// The leader's last applied zxid, and its state there.
    pub last: Zxid,
    pub state: A::State,
    pub window: Vec<Txn>,
    /// Proposals that were not yet committed.
    pub outstanding: Vec<Txn>,
    /// The member list for NEWLEADER.
    pub roster: Option<Arc<Roster>>,
    /// What has been broadcast since, to be sent after the sync.
    pub held: Vec<Packet<A>>,
    pub held_bytes: usize,
}

/// The wait of a learner that has [lost data](crate::lost_data).
#[derive(Clone, Copy, Debug)]
pub struct Refill {
    /// The first round of pings after the learner came.
    pub round: u64,
    /// It has promised our epoch, and the history that it has left ranks no higher than ours.
    pub backs_us: bool,
}

impl<A: App> Leader<A> {
    /// Judges the set made of the leader and each follower that passes `test`.
    pub fn tally(&self, local: &Local<A>, test: impl Fn(&Handler<A>) -> bool) -> Tally {
        local
            .quorums
            .tally(|voter| voter == local.config.id || self.follower(voter).is_some_and(&test))
    }

    pub fn follower(&self, id: ServerId) -> Option<&Handler<A>> {
        self.learners.values().find(|handler| handler.voter() == Some(id))
    }

    #[track_caller]
    pub fn drop_learner(&mut self, link: LinkId, why: Dropped, cx: &mut Cx<A>) {
        if let Some(handler) = self.learners.remove(&link) {
            cx.explain(Decision::LearnerDropped { learner: handler.info.id, why });
            cx.close(link);
        }
    }

    pub fn phase(&self) -> Phase {
        match self.step {
            Step::Established(_) => Phase::Broadcast,
            Step::AwaitingSynced(_) => Phase::Sync,
            _ => Phase::Discovery,
        }
    }

    pub fn describe(&self, local: &Local<A>, status: &mut Status) {
        status.tally = match &self.step {
            Step::AwaitingInfo(gathering)
            | Step::AwaitingPromises(gathering)
            | Step::AwaitingSynced(gathering) => Some(gathering.tally(local)),
            Step::SavingAcceptedEpoch(_) | Step::SavingCurrentEpoch(_) => None,
            Step::Established(_) => Some(self.tally(local, Handler::is_synced)),
        };
        status.learners = self.learners.values().map(Handler::status).collect();
        status.learners.sort_by_key(|learner| learner.id);
    }
}

impl<A: App> Handler<A> {
    pub fn new(info: LearnerInfo, cx: &Cx<A>) -> Self {
        Self {
            info,
            votes: !info.observer && !cx.config().members().observers.contains(&info.id),
            progress: Progress::Joined,
            sync: None,
            acked: Zxid::ZERO,
            last_heard: cx.now,
            timed_proposal: None,
            refill: None,
            pinged_rounds: VecDeque::new(),
            answered_round: 0,
        }
    }

    /// The learner's id, unless it is an observer.
    pub fn voter(&self) -> Option<ServerId> {
        self.votes.then_some(self.info.id)
    }

    pub fn is_synced(&self) -> bool {
        matches!(self.progress, Progress::Synced | Progress::Serving)
    }

    fn status(&self) -> LearnerStatus {
        let phase = match self.progress {
            Progress::Joined | Progress::Offered | Progress::Promised { .. } => Phase::Discovery,
            Progress::ReadingLog(_) | Progress::Syncing | Progress::Synced => Phase::Sync,
            Progress::Serving => Phase::Broadcast,
        };
        let acked = (self.votes && self.is_synced()).then_some(self.acked);
        let (id, has_lost_data) = (self.info.id, self.refill.is_some());
        LearnerStatus { id, observer: !self.votes, phase, sync: self.sync, acked, has_lost_data }
    }
}
