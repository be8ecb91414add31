//! Member lists with their versions. [`reconfig`](crate::reconfig) says how they change.

use std::fmt;
use std::sync::Arc;

use crate::{Epoch, Members, ServerId, Zxid};

/// One version of the member list: Apache's "config".
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Roster {
    /// The zxid of the `reconfig` that made it. A list from `zoo.cfg` has 0, until its first
    /// leader gives it the version `epoch:0`.
    pub version: Zxid,
    pub members: Members,
    /// The application's text of the list, with the addresses. ZAB does not read it.
    pub lines: String,
}

impl Roster {
    /// Whether it came from a `reconfig`, and not from an operator's file.
    pub fn is_reconfigured(&self) -> bool {
        self.version.epoch() > Epoch(0) && !self.version.starts_epoch()
    }
}

/// The version stands for the lines.
impl fmt::Debug for Roster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.version, self.members)
    }
}

/// The lists that a server keeps on disk, and sends with each vote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Membership {
    /// The newest list that is known to be committed.
    pub active: Arc<Roster>,
    /// A newer list that has been proposed, and may or may not be committed.
    pub next: Option<Arc<Roster>>,
}

impl Membership {
    pub fn newest(&self) -> &Arc<Roster> {
        self.next.as_ref().unwrap_or(&self.active)
    }

    /// The active list, and then the next one.
    pub fn both(&self) -> impl DoubleEndedIterator<Item = &Arc<Roster>> {
        [&self.active].into_iter().chain(&self.next)
    }

    pub fn has_voter(&self, id: ServerId) -> bool {
        self.both().any(|roster| roster.members.is_voter(id))
    }
}

impl From<Roster> for Membership {
    fn from(roster: Roster) -> Self {
        Self { active: Arc::new(roster), next: None }
    }
}
