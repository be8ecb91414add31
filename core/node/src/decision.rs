//! A node's decisions, which are ZAB's and the service's, and the name of each kind.

use serde::{Deserialize, Serialize};
pub use zabscope_zab::decision::{
    Abandoned, Abdication, Awaited, BallotBox, Dropped, EpochAck, Ignored, List, Promise, Question,
    SyncPlan,
};
use zabscope_zab::{ServerId, Zxid};

use crate::model::SessionId;

pub type Decision = zabscope_zab::Decision<ServiceDecision>;
pub type Reasons = zabscope_zab::Reasons<ServiceDecision>;

/// The variants of [`Decision`], which cannot be imported through its alias.
pub mod variants {
    pub use zabscope_zab::Decision::*;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServiceDecision {
    /// A learner sends a client's request to the leader. `op` is the client's opcode.
    Forwarded {
        leader: ServerId,
        session: SessionId,
        op: i32,
    },
    /// The leader has made a transaction of a request. `origin` holds the client's connection.
    Proposed {
        zxid: Zxid,
        origin: ServerId,
        session: SessionId,
        op: i32,
    },
    SessionExpired {
        session: SessionId,
        timeout_ms: i32,
    },
    /// This peer is an Apache server, and `zabscope.sessionPasswords=secret` forbids its passwords,
    /// so sessions cannot move between that server and this one.
    PasswordsDiffer {
        peer: ServerId,
    },
}

macro_rules! kinds {
    (zab { $($zab:ident $zab_name:literal)* } service { $($own:ident $own_name:literal)* }) => {
        /// A decision without its values.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        pub enum DecisionKind {
            $(#[strum(to_string = $zab_name)] $zab,)*
            $(#[strum(to_string = $own_name)] $own,)*
        }

        impl DecisionKind {
            pub fn of(decision: &Decision) -> Self {
                match decision {
                    $(Decision::$zab { .. } => Self::$zab,)*
                    $(Decision::App(ServiceDecision::$own { .. }) => Self::$own,)*
                }
            }
        }
    };
}

// Users' scenarios, links and lessons contain these names, so they never change. A recording has the
// same names with `_` for `-`, which a test of the simulator checks.
kinds! {
    zab {
        HungUp "hung-up"
        CalledBack "called-back"
        NoCallBack "no-call-back"
        DuplicateId "duplicate-id"
        DataLost "data-lost"
        LearnerLostData "learner-lost-data"
        AllVotersPresent "all-voters-present"
        ElectionDelayed "election-delayed"
        ElectionStarted "election-started"
        VoteCompared "vote-compared"
        StaleRound "stale-round"
        VoteIgnored "vote-ignored"
        QuorumReached "quorum-reached"
        WaitRestarted "wait-restarted"
        WaitBroken "wait-broken"
        WaitSkipped "wait-skipped"
        ReportWeighed "report-weighed"
        Elected "elected"
        SettledReply "settled-reply"
        NonVoterReply "non-voter-reply"
        Resent "resent"
        PollAnswered "poll-answered"
        PollUnanswered "poll-unanswered"
        PollCounted "poll-counted"
        AllVotersHeard "all-voters-heard"
        ReportCounted "report-counted"
        VoteRepeated "vote-repeated"
        ChallengeFailed "challenge-failed"
        LeaderDialFailed "leader-dial-failed"
        LearnerHeld "learner-held"
        LearnerJoined "learner-joined"
        EpochChosen "epoch-chosen"
        EpochWeighed "epoch-weighed"
        EpochAckWeighed "epoch-ack-weighed"
        EpochAgreed "epoch-agreed"
        SyncChosen "sync-chosen"
        SyncBegun "sync-begun"
        Truncated "truncated"
        TruncImpossible "trunc-impossible"
        DiffHasGap "diff-has-gap"
        NewLeaderReceived "new-leader-received"
        NewLeaderAcked "new-leader-acked"
        LearnerSynced "learner-synced"
        Established "established"
        UpToDate "up-to-date"
        Logged "logged"
        Acked "acked"
        AckCounted "ack-counted"
        Committed "committed"
        Applied "applied"
        SnapshotTaken "snapshot-taken"
        MembersProposed "members-proposed"
        MembersActivated "members-activated"
        MembersDropped "members-dropped"
        HandedOver "handed-over"
        LearnerDropped "learner-dropped"
        Abdicated "abdicated"
        LeaderAbandoned "leader-abandoned"
    }
    service {
        Forwarded "forwarded"
        Proposed "proposed"
        SessionExpired "session-expired"
        PasswordsDiffer "passwords-differ"
    }
}
