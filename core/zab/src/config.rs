//! What a server must know before it starts. Only the driver needs addresses.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Members, Membership, Roster, ServerId};

/// `electionAlg`. The first three are the [older elections](crate::election::older).
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::FromRepr,
    strum::VariantArray,
)]
#[serde(into = "u8", try_from = "u8")]
#[repr(u8)]
pub enum Algorithm {
    /// `LeaderElection`.
    Polling,
    /// `AuthFastLeaderElection`, without and with its challenge.
    Pushing,
    Challenging,
    /// `FastLeaderElection`.
    #[default]
    Fast,
}

impl From<Algorithm> for u8 {
    fn from(algorithm: Algorithm) -> Self {
        algorithm as Self
    }
}

impl TryFrom<u8> for Algorithm {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::from_repr(number).ok_or("an election algorithm is 0, 1, 2 or 3")
    }
}

/// `snapSizeLimitInKb`: how much log may lie between two snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SnapSize {
    /// In proportion to the state, which keeps disk use and restart time in proportion too.
    Proportional,
    Bytes(u64),
    Unlimited,
}

impl SnapSize {
    /// The limit for a state of `data` bytes.
    pub fn limit(self, data: u64) -> u64 {
        match self {
            // Without a lower bound, a small state would be snapshotted every few writes.
            Self::Proportional => data.saturating_mul(2).max(128 << 20),
            Self::Bytes(bytes) => bytes,
            Self::Unlimited => u64::MAX,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub id: ServerId,
    /// The server keeps this up to date as the members change.
    pub membership: Membership,
    /// `reconfigEnabled`.
    pub reconfig_enabled: bool,
    pub election_alg: Algorithm,
    /// `tickTime`.
    pub tick: Duration,
    /// `initLimit`, in ticks: how long connecting, discovery and sync may take.
    pub init_limit: u32,
    /// `syncLimit`, in ticks: how long a leader or learner may be silent after sync.
    pub sync_limit: u32,
    /// `snapCount`: about how many transactions lie between two snapshots.
    pub snap_count: u64,
    /// Whether a large state, whose snapshot is more work, raises that count.
    pub snap_count_grows: bool,
    pub snap_size: SnapSize,
    /// Whether a DIFF may come from the disk log (`snapshotSizeFactor` ≥ 0).
    pub diff_from_log: bool,
    /// Whether to skip the 200 ms finalize wait when no better vote can come. Apache never does.
    pub early_finalize: bool,
    /// Sent to the leader for its [`App::note_member`](crate::App::note_member).
    pub app_flags: u8,
}

impl Config {
    /// The values of Apache's sample `zoo.cfg`.
    pub fn sample(id: ServerId, members: Members) -> Self {
        Self {
            id,
            membership: Roster { members, ..Roster::default() }.into(),
            reconfig_enabled: false,
            election_alg: Algorithm::Fast,
            tick: Duration::from_secs(2),
            init_limit: 10,
            sync_limit: 5,
            snap_count: 100_000,
            snap_count_grows: false,
            snap_size: SnapSize::Proportional,
            diff_from_log: true,
            early_finalize: false,
            app_flags: 0,
        }
    }

    /// The active list.
    pub fn members(&self) -> &Members {
        &self.membership.active.members
    }

    pub fn is_voter(&self) -> bool {
        self.members().is_voter(self.id)
    }

    /// Whether we are a candidate in elections. An observer is not, until its change is active.
    pub fn may_stand(&self) -> bool {
        self.membership.has_voter(self.id) && !self.is_observer()
    }

    pub fn is_standalone(&self) -> bool {
        self.members().voters.is_empty()
    }

    pub fn is_observer(&self) -> bool {
        self.members().observers.contains(&self.id)
    }

    /// How many transactions may lie between two snapshots of a state of `data` bytes. One for
    /// every 128 bytes keeps a write's share of the snapshots the same as the state grows. The
    /// upper bound keeps a restart short.
    pub fn snap_count_for(&self, data: u64) -> u64 {
        let most = self.snap_count.saturating_mul(if self.snap_count_grows { 10 } else { 1 });
        (data / 128).clamp(self.snap_count, most)
    }

    pub fn init_timeout(&self) -> Duration {
        self.tick * self.init_limit
    }

    pub fn sync_timeout(&self) -> Duration {
        self.tick * self.sync_limit
    }
}
