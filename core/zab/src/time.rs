//! Time, as an argument: a server never reads a clock.

use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Monotonic microseconds from an origin that the driver chooses.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Time(pub u64);

impl Add<Duration> for Time {
    type Output = Time;

    fn add(self, duration: Duration) -> Time {
        Time(self.0.saturating_add(duration.as_micros().try_into().unwrap_or(u64::MAX)))
    }
}

impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Time) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

/// What a deadline is for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Timer {
    /// The wait for a better vote after a quorum agreed.
    Finalize,
    /// Nothing heard: send the vote again.
    Resend,
    /// `electionAlg=0`: the wait for one answer, or for the next poll.
    Poll,
    /// `electionAlg=1` and `2`: the wait for a vote to be acknowledged.
    Repeat,
    /// The pause before a new election.
    Pause,
    /// The limit for an election link to connect, and to name its sender.
    Connect,
    /// The next attempt to dial the leader.
    Redial,
    /// The limit for holding a learner that dialled before we knew whether we lead.
    Hold,
    /// A new leader's wait for a quorum.
    InitLimit,
    /// The leader's half tick: pings, and the check of its learners.
    Ping,
    /// The limit for a learner to hear from its leader.
    LeaderSilence,
    /// A timer of the application's. ZAB never sets it.
    #[serde(rename = "sessions")]
    #[strum(to_string = "sessions")]
    App,
}

/// A duration as decisions report it.
pub(crate) fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
