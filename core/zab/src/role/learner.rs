//! The state of a learner: a follower or an observer.

use std::sync::Arc;

use crate::context::{Cx, Outcome, RoleEnded};
use crate::decision::Abandoned;
use crate::disk::Unacked;
use crate::{
    App, Bulletin, Decision, DiskSeq, Epoch, LinkId, Packet, Phase, Roster, ServerId, Time, Zxid,
};

#[derive(Clone, Debug)]
pub struct Learner<A: App> {
    pub leader: ServerId,
    /// The only link on which we take packets. Packets from any earlier leader are ignored.
    pub link: LinkId,
    pub stage: Stage<A>,
    /// The leader's epoch, once LEADERINFO has come.
    pub epoch: Epoch,
    pub unacked: Unacked,
    pub last_heard: Time,
    /// The leader's latest bulletin, if it sends any.
    pub bulletin: Option<Box<Bulletin<A>>>,
    /// Set when only SNAP will do: this leader's DIFF or TRUNC did not fit, or we have no history.
    pub wants_snap: bool,
    /// The member list in NEWLEADER, until it is active.
    pub offered: Option<Arc<Roster>>,
}

/// A learner goes through these in order.
#[derive(Clone, Debug)]
pub enum Stage<A: App> {
    // Discovery
    Dialling {
        attempt: u32,
    },
    AwaitingRedial {
        attempt: u32,
        at: Time,
    },
    /// We have sent FOLLOWERINFO or OBSERVERINFO.
    AwaitingLeaderInfo,
    /// We are saving `acceptedEpoch`.
    SavingPromise(DiskSeq),
    /// We have sent ACKEPOCH.
    AwaitingSync,
    // Sync
    /// TRUNC has come. The packets after it wait until the state is rebuilt from disk.
    Truncating {
        to: Zxid,
        deferred: Vec<Packet<A>>,
    },
    /// We are taking in the leader's transactions, until NEWLEADER comes.
    Receiving,
    /// We are saving the history, and then `currentEpoch`.
    SavingHistory {
        seq: DiskSeq,
        last_zxid: Zxid,
    },
    /// We have acknowledged NEWLEADER.
    AwaitingUpToDate,
    // Broadcast
    Serving,
}

impl<A: App> Learner<A> {
    /// Leaves the leader, and goes back to the election.
    #[track_caller]
    pub fn abandon(&self, why: Abandoned, cx: &mut Cx<A>) -> Outcome {
        cx.explain(Decision::LeaderAbandoned { leader: self.leader, why });
        Err(RoleEnded::ToElect)
    }

    /// Whether we have acknowledged NEWLEADER.
    pub fn is_synced(&self) -> bool {
        matches!(self.stage, Stage::AwaitingUpToDate | Stage::Serving)
    }

    /// Whether NEWLEADER has come.
    pub fn has_new_leader(&self) -> bool {
        self.is_synced() || matches!(self.stage, Stage::SavingHistory { .. })
    }

    pub fn phase(&self) -> Phase {
        match self.stage {
            Stage::Dialling { .. }
            | Stage::AwaitingRedial { .. }
            | Stage::AwaitingLeaderInfo
            | Stage::SavingPromise(_)
            | Stage::AwaitingSync => Phase::Discovery,
            Stage::Truncating { .. }
            | Stage::Receiving
            | Stage::SavingHistory { .. }
            | Stage::AwaitingUpToDate => Phase::Sync,
            Stage::Serving => Phase::Broadcast,
        }
    }
}
