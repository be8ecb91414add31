//! Reads a state: what its actors are doing, and what can reach them.

use zabscope_node::{Port, State as Role, Time, Timer};

use super::Until;
use super::facts::Facts;
use super::link::{Seat, seat_of};
use super::memo::{Memo, SYN};
use super::origin::Origin;
use super::state::{Head, State};
use crate::network::Segment;

#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub origin: &'a Origin,
    pub memo: &'a Memo,
    pub reduces: bool,
}

impl<'a> Model<'a> {
    pub fn facts(&self, state: &State, seat: Seat) -> &'a Facts {
        self.memo.facts(state.actors[usize::from(seat)].0)
    }

    pub fn servers(&self, state: &State) -> impl Iterator<Item = (Seat, &'a Facts)> {
        (0..self.origin.servers).map(move |seat| (seat, self.facts(state, seat)))
    }

    /// Those with a request that has had no answer.
    pub fn busy_clients(&self, state: &State) -> impl Iterator<Item = (Seat, &'a Facts)> {
        let clients = self.origin.servers..state.actors.len() as Seat;
        clients.map(move |seat| (seat, self.facts(state, seat))).filter(|it| !it.1.needs.is_empty())
    }

    pub fn clock(&self, state: &State, seat: Seat) -> Time {
        let first = self.origin.clocks.get(usize::from(seat));
        Time(first.map_or(0, |first| first.0 + u64::from(state.actors[usize::from(seat)].1)))
    }

    /// The microseconds until this server's timer runs out, if it has one that counts.
    pub fn time_left(&self, state: &State, seat: Seat) -> Option<u64> {
        let facts = self.facts(state, seat);
        let (at, _) =
            facts.deadline.filter(|it| it.1 == Timer::Repeat || !self.only_answers(facts))?;
        Some(at.0.saturating_sub(self.clock(state, seat).0))
    }

    /// A server that served when the search began goes on working, until it has decided anew.
    pub fn only_answers(&self, facts: &Facts) -> bool {
        self.origin.bounds.until == Until::Elected
            && facts.is_running()
            && !facts.is(Role::Looking)
            && !facts.is_serving()
    }

    pub fn is_cut(&self, state: &State, from: Seat, to: Seat, port: Port) -> bool {
        state.cuts.contains(&[from.min(to), from.max(to)])
            || self.origin.cut.contains(&(from, to, port))
    }

    /// Whether this datagram is lost.
    pub fn drops(&self, state: &State, head: &Head) -> bool {
        matches!(self.memo.segment(head.mail), Segment::Lost(_))
            || !self.facts(state, head.to).is_up
            || self.is_cut(state, head.from, head.to, head.port)
    }

    pub fn can_arrive(&self, state: &State, head: &Head) -> bool {
        let receiver = self.facts(state, head.to);
        !receiver.is_unpowered
            && (!receiver.is_frozen || head.mail == SYN)
            && !self.is_cut(state, head.from, head.to, head.port)
    }

    /// The arrivals whose order is tried. The plumbing has been done.
    pub fn arrivals(&self, state: &State) -> impl Iterator<Item = Head> {
        let is_idle = |seat| self.only_answers(self.facts(state, seat));
        let is_oldest = |head: &Head| {
            state.heads().find(|it| it.from == head.from).is_some_and(|it| it.end == head.end)
        };
        state.heads().filter(move |head| {
            self.can_arrive(state, head)
                && (head.port == Port::Election || !(is_idle(head.from) || is_idle(head.to)))
                && (head.port != Port::Client || is_oldest(head))
        })
    }

    /// Whether a serving server can go on so: a leader has its quorum, and a learner its leader.
    pub fn is_secure(&self, state: &State, seat: Seat) -> bool {
        let serves_under = |learner: Seat, leader: Seat| {
            let is_cut = |from, to| self.is_cut(state, from, to, Port::Quorum);
            let (its, theirs) = (self.facts(state, learner), self.facts(state, leader));
            (its.is_serving() && its.followed() == Some(leader))
                && (theirs.is_serving() && theirs.is(Role::Leading))
                && !(is_cut(learner, leader) || is_cut(leader, learner))
        };
        let facts = self.facts(state, seat);
        match facts.followed() {
            Some(leader) => serves_under(seat, leader),
            None if facts.is_serving() => {
                let backs = |id| seat_of(id) == seat || serves_under(seat_of(id), seat);
                facts.quorums.tally(backs).is_quorum()
            }
            None => false,
        }
    }

    /// Whether the run is past the [limits](super::Limits), and is not followed.
    pub fn is_out_of_bounds(&self, state: &State) -> bool {
        self.servers(state)
            .any(|(_, it)| it.is_running() && it.status.round > Some(self.origin.limits.round))
    }

    /// Whether a server follows one that does not lead. Such a run is a confusing example.
    pub fn has_strays(&self, state: &State) -> bool {
        let leads = |seat| self.facts(state, seat).is(Role::Leading);
        self.servers(state).any(|(_, it)| it.followed().is_some_and(|leader| !leads(leader)))
    }

    /// One bit for each server that says LEADING.
    pub fn leaders(&self, state: &State) -> u32 {
        self.servers(state).map(|(seat, it)| u32::from(it.is(Role::Leading)) << seat).sum()
    }
}
