//! What the model needs to know of an actor.

use zabscope_node::{Phase, Quorums, State, Status, Time, Timer, Zxid};

use super::link::{Seat, seat_of};

/// Those fields that do not apply have their defaults.
#[derive(Default)]
pub struct Facts {
    /// For a server that is down, what its disk holds.
    pub status: Status,
    pub quorums: Quorums,
    pub is_up: bool,
    pub is_frozen: bool,
    pub is_unpowered: bool,
    pub deadline: Option<(Time, Timer)>,
    pub has_writes: bool,
    pub has_jobs: bool,
    /// For a client with a request that has had no answer, the servers that it may use.
    pub needs: Vec<Seat>,
    pub is_retrying: bool,
    pub zxid_seen: Zxid,
}

impl Facts {
    pub fn is_running(&self) -> bool {
        self.is_up && !self.is_frozen
    }

    pub fn is_serving(&self) -> bool {
        self.is_running() && self.status.phase == Some(Phase::Broadcast)
    }

    pub fn is(&self, state: State) -> bool {
        self.status.state == Some(state)
    }

    /// The leader that it has settled on, if that is another server.
    pub fn followed(&self) -> Option<Seat> {
        let follows = self.is(State::Following) || self.is(State::Observing);
        self.status.vote.filter(|_| follows).map(|vote| seat_of(vote.leader))
    }
}
