//! Read-only statistics for operators. They affect no decision.

use super::{Service, WatchCounts};
use crate::model::Touch;
use crate::{LinkId, SessionId, Time};

impl Service {
    /// Each connection's session, which is 0 until it names one, and when it will be
    /// closed unless it is heard from.
    pub fn connections(&self) -> impl Iterator<Item = (LinkId, Touch, Time)> {
        self.connections
            .by_link
            .iter()
            .map(|(link, each)| (*link, each.session, each.silent_until()))
    }

    /// Leader only: when each session will expire unless it is heard from, soonest first.
    pub fn session_ends(&self) -> impl Iterator<Item = (Time, SessionId)> {
        self.leadership.iter().flat_map(|leadership| leadership.expiry.ends())
    }

    /// Each watched path, with the connection that watches it.
    pub fn watches(&self) -> impl Iterator<Item = (LinkId, &str)> {
        self.connections.watches.all()
    }

    /// The same for the watches that hear of a change of data.
    pub fn data_watches(&self) -> impl Iterator<Item = (LinkId, &str)> {
        self.connections.watches.on_data()
    }

    pub fn watch_count(&self) -> u64 {
        self.connections.watches.count()
    }

    /// Scans every watch, so its cost grows with their number.
    pub fn data_watch_counts(&self) -> WatchCounts {
        self.connections.watches.data_counts()
    }

    /// How often our tree's digest was not what the leader said that it would be.
    pub fn digest_mismatches(&self) -> u64 {
        self.digest_mismatches
    }
}
