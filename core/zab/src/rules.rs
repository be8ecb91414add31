//! Switches that break the protocol on purpose, to show why each rule is there.
//!
//! Only the simulator turns any on. The daemon runs with [`Rules::SAFE`].

use serde::{Deserialize, Serialize};

/// One rule that can be changed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Switch {
    /// Acknowledge a proposal as soon as it is queued for the disk.
    AckBeforeFsync,
    /// Save `currentEpoch` before the history it stands for (ZOOKEEPER-4643).
    EpochBeforeHistory,
    /// Rank votes without their epoch, and skip discovery's check for a better learner.
    RankByZxidAlone,
    /// Let a learner keep what the leader does not have.
    NoTrunc,
    /// Count half of the voters as a quorum.
    QuorumOfHalf,
    /// ZooKeeper 3.4's textbook TRUNC+DIFF, where later versions send SNAP.
    TruncAcrossEpochs,
    /// Take any bad end of the newest log for a torn write.
    TrimAnyTail,
    /// Keep no manifest, so that lost sectors at the end of a log go unnoticed.
    NoManifest,
    /// Let a server whose files were damaged vote and promise with what is left of them.
    CountDamaged,
    /// Take every empty server for a new one, as Apache does.
    CountEmptied,
    /// Commit a change of members with a quorum of the new list alone.
    NoJointQuorum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// One bit for each [`Switch`].
    switches: u32,
    /// A leader abdicates rather than give a zxid this counter. The simulator lowers it to
    /// show a rollover without four billion writes.
    pub counter_limit: u32,
}

impl Rules {
    /// The protocol as it should be.
    pub const SAFE: Self = Self { switches: 0, counter_limit: u32::MAX };

    pub fn with(self, switch: Switch) -> Self {
        Self { switches: self.switches | 1 << switch as u32, ..self }
    }

    pub fn is_on(self, switch: Switch) -> bool {
        self.switches >> switch as u32 & 1 == 1
    }
}
