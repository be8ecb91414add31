//! A server as it sees itself: what a card on the screen shows.

use serde::{Deserialize, Serialize};

use crate::decision::{List, SyncMode};
use crate::{Epoch, Loss, Round, ServerId, Span, State, Tally, Time, Timer, Vote, Zxid};

/// How far a server has come towards serving.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Election,
    Discovery,
    Sync,
    /// Serving clients.
    Broadcast,
}

/// Our own servers fill in all that applies to their state. The fields are optional because
/// an Apache server, seen through its ports or its log, reveals less.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub state: Option<State>,
    pub phase: Option<Phase>,
    pub round: Option<Round>,
    /// The proposal while LOOKING, afterwards the vote decided on.
    pub vote: Option<Vote>,
    pub accepted_epoch: Option<Epoch>,
    pub current_epoch: Option<Epoch>,
    pub last_zxid: Option<Zxid>,
    /// The votes of this round.
    pub ballots: Vec<Ballot>,
    /// What settled servers have reported, in any round.
    pub reports: Vec<Ballot>,
    /// The quorum being gathered: agreeing votes while LOOKING; for a leader, the
    /// voters that have reached its present step, itself included.
    pub tally: Option<Tally>,
    /// When the finalize wait ends, on this server's clock.
    pub finalize_at: Option<Time>,
    /// The timer of its present role, and when that runs out unless something is heard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<(Time, Timer)>,
    pub log: Option<LogShape>,
    /// A leader's learners.
    pub learners: Vec<LearnerStatus>,
    /// Why it counts toward no quorum until a leader has refilled it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<Loss>,
    /// Its active member list, once a leader has given that a version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<List>,
    /// The list of a change that is under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_members: Option<List>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ballot {
    pub from: ServerId,
    pub state: State,
    pub vote: Vote,
    /// Whether it matches this server's own proposal.
    pub agrees: bool,
}

/// Which zxids a server holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogShape {
    /// The single transactions up to here are not listed: they may be inside a snapshot.
    pub base: Zxid,
    /// The transactions after `base`.
    pub spans: Vec<Span>,
    /// While serving, what lies beyond this is not yet committed.
    pub applied: Zxid,
    /// The oldest and newest transaction in memory.
    pub window: Option<(Zxid, Zxid)>,
    pub commit_log_count: u32,
}

impl LogShape {
    /// Whether this transaction is listed. One inside the snapshot is not.
    pub fn lists(&self, zxid: Zxid) -> bool {
        self.spans.iter().any(|span| span.contains(zxid))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LearnerStatus {
    pub id: ServerId,
    pub observer: bool,
    pub phase: Phase,
    pub sync: Option<SyncMode>,
    /// The last proposal that a synced follower has acknowledged.
    pub acked: Option<Zxid>,
    /// It has lost data, and waits for the leader to show that it has a quorum without it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_lost_data: bool,
}
