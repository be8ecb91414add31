//! What operators are told of the load. Nothing is decided by it.

use std::time::Duration;

use super::{Connection, Service, WatchCounts};
use crate::{LinkId, SessionId, Time};

impl Service {
    pub fn connections(&self) -> impl ExactSizeIterator<Item = (LinkId, &Connection)> {
        self.connections.by_link.iter().map(|(link, connection)| (*link, connection))
    }

    /// Since the start, or [`Service::reset_traffic`].
    pub fn traffic(&self) -> Traffic {
        self.connections.traffic
    }

    pub fn reset_traffic(&mut self) {
        self.connections.traffic = Traffic::default();
    }

    pub fn watch_counts(&self) -> WatchCounts {
        self.connections.watches.counts()
    }

    /// Leader only: when each session will expire unless it is heard from, soonest first.
    pub fn session_ends(&self) -> impl Iterator<Item = (Time, SessionId)> {
        self.leadership.iter().flat_map(|leadership| leadership.expiry.ends())
    }

    /// How often our tree's digest was not what the leader said that it would be.
    pub fn digest_mismatches(&self) -> u64 {
        self.digest_mismatches
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Frames from clients.
    pub received: u64,
    /// Frames to clients, watch events included.
    pub sent: u64,
    /// From a request's arrival to its reply.
    pub latency: Summary,
}

/// The count, sum and extremes of some durations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub count: u64,
    pub sum: Duration,
    pub min: Duration,
    pub max: Duration,
}

impl Summary {
    pub fn record(&mut self, duration: Duration) {
        self.min = if self.count == 0 { duration } else { self.min.min(duration) };
        self.max = self.max.max(duration);
        self.sum = self.sum.saturating_add(duration);
        self.count += 1;
    }

    pub fn mean(&self) -> Duration {
        self.sum.div_f64(self.count.max(1) as f64)
    }
}
