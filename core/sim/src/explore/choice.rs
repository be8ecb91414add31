//! What may happen next in a state.

use zabscope_node::status::LogShape;
use zabscope_node::{Port, Time};
use zabscope_trace::{Fault, Route};

use super::Until;
use super::facts::Facts;
use super::link::{Seat, id_at};
use super::model::Model;
use super::state::{Head, State};
use crate::{Command, Next};

/// As [`Next`] has them, and the faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// The first step of every run: the script's connections open and close.
    Links,
    Arrival {
        from: Seat,
        to: Seat,
        port: Port,
        skip: u8,
    },
    Disk(Seat),
    Job(Seat),
    /// For a client: it dials again.
    Timer(Seat),
    Wait,
    Crash(Seat),
    Start(Seat),
    Cut(Seat, Seat),
}

impl Choice {
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Crash(_) | Self::Start(_) | Self::Cut(..))
    }
}

/// Why a run goes no further by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Halt {
    Reached,
    /// The time is up, or no timer that counts is set.
    Stalled,
}

impl Model<'_> {
    /// A fault may come even where the run would halt.
    pub fn choices(&self, state: &State) -> (Vec<Choice>, Option<Halt>) {
        let mut choices = self.work(state);
        let mut running = self.servers(state).filter(|(_, it)| it.is_running());
        let has_ended = match self.origin.bounds.until {
            Until::Elected => {
                running.all(|(seat, it)| self.only_answers(it) || self.is_secure(state, seat))
            }
            Until::Serving => {
                let is_served =
                    |it: &Facts| it.needs.iter().all(|seat| !self.facts(state, *seat).is_running());
                choices.is_empty()
                    && running.all(|(seat, _)| self.is_secure(state, seat))
                    && self.busy_clients(state).all(|(_, it)| is_served(it))
            }
        };
        let halt = if has_ended {
            choices.clear();
            Some(Halt::Reached)
        } else {
            self.add_timers(state, &mut choices);
            choices.is_empty().then_some(Halt::Stalled)
        };
        self.add_faults(state, &mut choices);
        (choices, halt)
    }

    pub fn arrival(state: &State, Head { end, from, to, port, .. }: Head) -> Choice {
        let older = state.heads().take_while(|it| it.end < end);
        let skip = older.filter(|it| (it.from, it.to, it.port) == (from, to, port)).count() as u8;
        Choice::Arrival { from, to, port, skip }
    }

    /// All that is in flight.
    fn work(&self, state: &State) -> Vec<Choice> {
        let mut choices =
            Vec::from_iter(self.arrivals(state).map(|head| Self::arrival(state, head)));
        for (seat, facts) in self.servers(state).filter(|(_, it)| !self.only_answers(it)) {
            choices.extend(facts.has_writes.then_some(Choice::Disk(seat)));
            choices.extend(facts.has_jobs.then_some(Choice::Job(seat)));
        }
        // A client dials again only once there is a server that would take it.
        for (seat, client) in self.busy_clients(state).filter(|(_, it)| it.is_retrying) {
            let would_take = |server: &Facts| {
                let is_fresh = |log: &LogShape| log.applied >= client.zxid_seen;
                server.is_serving() && server.status.log.as_ref().is_some_and(is_fresh)
            };
            if client.needs.iter().any(|server| would_take(self.facts(state, *server))) {
                choices.push(Choice::Timer(seat));
            }
        }
        choices
    }

    fn add_timers(&self, state: &State, choices: &mut Vec<Choice>) {
        let limit = self.origin.limits.time.as_micros() as u64;
        let (mut is_quiet, mut soonest) = (choices.is_empty(), None::<u64>);
        for (seat, facts) in self.servers(state) {
            let (Some(left), Some((_, timer))) = (self.time_left(state, seat), facts.deadline)
            else {
                continue;
            };
            let is_in_time = u64::from(state.actors[usize::from(seat)].1) + left <= limit;
            if left == 0 || (is_in_time && self.origin.bounds.timers.may_be_early(timer)) {
                choices.push(Choice::Timer(seat));
            }
            is_quiet &= left > 0;
            soonest = Some(soonest.map_or(left, |soonest| soonest.min(left)));
        }
        // The timers of a server that only answers are not run, so time may not pass one of them.
        let is_held = |wait| {
            let ends_by = |seat, at: Time| at.0 <= self.clock(state, seat).0 + wait;
            let mut idle = self.servers(state).filter(|(_, it)| self.only_answers(it));
            idle.any(|(seat, it)| {
                self.time_left(state, seat).is_none()
                    && it.deadline.is_some_and(|(at, _)| ends_by(seat, at))
            })
        };
        if is_quiet && soonest.is_some_and(|wait| state.passed() + wait <= limit && !is_held(wait))
        {
            choices.push(Choice::Wait);
        }
    }

    fn add_faults(&self, state: &State, choices: &mut Vec<Choice>) {
        let bounds = self.origin.bounds;
        // A later fault would leave no time to recover, and its run would only seem to stall.
        if 2 * state.passed() > self.origin.limits.time.as_micros() as u64 {
            return;
        }
        for (seat, facts) in self.servers(state) {
            match facts.is_up {
                true if state.crashes < bounds.crashes => choices.push(Choice::Crash(seat)),
                false if state.restarts < bounds.restarts => choices.push(Choice::Start(seat)),
                _ => {}
            }
            if state.cuts.len() < bounds.cuts.into() {
                let others = (0..seat).filter(|other| !state.cuts.contains(&[*other, seat]));
                choices.extend(others.map(|other| Choice::Cut(other, seat)));
            }
        }
    }

    /// The commands with which the simulator does the same.
    pub fn commands(&self, choice: Choice) -> Vec<Command> {
        let client = |seat: Seat| {
            seat.checked_sub(self.origin.servers)
                .map(|it| self.origin.clients[usize::from(it)].clone())
        };
        let fault = |command| vec![command, Command::Next(Next::Links)];
        vec![Command::Next(match choice {
            Choice::Crash(seat) => return fault(Command::Kill(id_at(seat))),
            Choice::Start(seat) => return fault(Command::Start(vec![id_at(seat)])),
            Choice::Cut(a, b) => {
                return vec![Command::Fault(Fault::Cut(Route::between(id_at(a), id_at(b))))];
            }
            Choice::Links => Next::Links,
            Choice::Arrival { from, to, port, skip } => {
                let arrival = Next::Arrival { from: id_at(from), to: id_at(to), port, skip };
                client(from).map_or(arrival, Next::Request)
            }
            Choice::Disk(seat) => Next::Disk(id_at(seat)),
            Choice::Job(seat) => Next::Job(id_at(seat)),
            Choice::Timer(seat) => client(seat).map_or(Next::Timer(id_at(seat)), Next::Retry),
            Choice::Wait => Next::Wait,
        })]
    }
}
