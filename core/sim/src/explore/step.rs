//! From one state to the next.

use zabscope_trace::Breach;

use super::actor::{Effect, Stimulus};
use super::choice::Choice;
use super::facts::Facts;
use super::link::{Seat, id_at};
use super::memo::{BACKLOG, FIN, Known, Mail, Reaction, SYN, SYN_ACK};
use super::model::Model;
use super::state::{Head, State};
use super::{Glance, Seen};

/// What has happened in one step.
#[derive(Default)]
pub struct Log<'a> {
    /// The choice, and those that followed because their order makes no difference.
    pub taken: Vec<Choice>,
    pub reactions: Vec<(Seat, &'a Reaction)>,
    pub breaches: Vec<&'a Breach>,
}

impl<'a> Model<'a> {
    pub fn step(&self, state: &State, choice: Choice) -> Known<(State, Log<'a>)> {
        let (mut state, mut log) = (state.clone(), Log::default());
        self.step_in_place(&mut state, choice, &mut log).map(|()| (state, log))
    }

    /// After a miss, `state` is left half changed.
    pub fn step_in_place(&self, state: &mut State, choice: Choice, log: &mut Log<'a>) -> Known<()> {
        log.taken.clear();
        log.reactions.clear();
        log.breaches.clear();
        let mut next = Some(choice);
        while let Some(choice) = next {
            self.take(state, choice, log)?;
            let goes_on = self.reduces && log.breaches.is_empty() && log.taken.len() < 1000;
            next = if goes_on { self.indifferent(state)? } else { None };
        }
        Ok(())
    }

    fn take(&self, state: &mut State, choice: Choice, log: &mut Log<'a>) -> Known<()> {
        log.taken.push(choice);
        match choice {
            Choice::Links => {}
            Choice::Arrival { from, to, port, skip } => {
                let on_path = |it: &Head| (it.from, it.to, it.port) == (from, to, port);
                let head = state.heads().filter(on_path).nth(skip.into());
                self.deliver(state, head.expect("a choice is possible in its state"), log)?;
            }
            Choice::Disk(seat) => self.prompt(state, seat, Stimulus::Disk, log)?,
            Choice::Job(seat) => self.prompt(state, seat, Stimulus::Job, log)?,
            Choice::Timer(seat) => {
                state.actors[usize::from(seat)].1 +=
                    self.time_left(state, seat).unwrap_or(0) as u32;
                self.prompt(state, seat, Stimulus::Timer, log)?;
            }
            Choice::Wait => {
                let servers = 0..self.origin.servers;
                let soonest = servers.clone().filter_map(|seat| self.time_left(state, seat)).min();
                servers
                    .for_each(|it| state.actors[usize::from(it)].1 += soonest.unwrap_or(0) as u32);
            }
            Choice::Crash(seat) => {
                state.crashes += 1;
                self.prompt(state, seat, Stimulus::Crash, log)?;
            }
            Choice::Start(seat) => {
                state.restarts += 1;
                self.prompt(state, seat, Stimulus::Start, log)?;
            }
            Choice::Cut(one, other) => {
                state.cuts.push([one, other]);
                state.cuts.sort_unstable();
            }
        }
        while let Some(head) = self.plumbing(state) {
            self.deliver(state, head, log)?;
        }
        Ok(())
    }

    /// Connections open and close at once, and clients have their answers at once.
    fn plumbing(&self, state: &State) -> Option<Head> {
        state.heads().find(|head| {
            let segment = self.memo.segment(head.mail);
            if segment.is_datagram() {
                return self.drops(state, head);
            }
            let is_plumbing = segment.is_plumbing(head.port);
            (is_plumbing || !head.is_held || head.to >= self.origin.servers)
                && self.can_arrive(state, head)
        })
    }

    fn deliver(&self, state: &mut State, head: Head, log: &mut Log<'a>) -> Known<()> {
        let (Head { end, to, mail, .. }, link) = (head, state.link(head));
        if self.memo.segment(mail).is_datagram() {
            state.remove(end);
            return match self.drops(state, &head) {
                true => Ok(()),
                false => self.prompt(state, to, Stimulus::Datagram(head.from, mail), log),
            };
        }
        let receiver = self.facts(state, to);
        if mail == SYN && receiver.is_up {
            state.push(end ^ 1, SYN_ACK);
        }
        match mail {
            SYN if receiver.is_frozen => state.replace_head(end, BACKLOG),
            SYN | BACKLOG if receiver.is_up => state.hold(end),
            _ if !head.is_held => state.release(end, true),
            _ => {}
        }
        if receiver.is_frozen
            || !(head.is_held || (receiver.is_up && matches!(mail, SYN | BACKLOG)))
        {
            return Ok(());
        }
        if mail == FIN {
            state.release(end, false)
        } else {
            state.pop(end)
        }
        self.prompt(state, to, Stimulus::Arrival(link, mail), log)
    }

    pub fn reaction(
        &self,
        state: &State,
        seat: Seat,
        stimulus: Stimulus<Mail>,
    ) -> Known<&'a Reaction> {
        self.memo.reaction((state.actors[usize::from(seat)].0, self.clock(state, seat), stimulus))
    }

    fn prompt(
        &self,
        state: &mut State,
        seat: Seat,
        stimulus: Stimulus<Mail>,
        log: &mut Log<'a>,
    ) -> Known<()> {
        let reaction = self.reaction(state, seat, stimulus)?;
        state.actors[usize::from(seat)].0 = reaction.next;
        log.reactions.push((seat, reaction));
        if reaction.needs_check {
            let (checker, breaches) = self.memo.check(state.checker, reaction)?;
            state.checker = *checker;
            log.breaches.extend(breaches);
        }
        for effect in &reaction.effects {
            match *effect {
                Effect::Dial(peer, port) => {
                    let is_by_name = seat < self.origin.servers && peer != seat;
                    state.dial(
                        seat,
                        peer,
                        port,
                        is_by_name && self.origin.unresolved.contains(&peer),
                    );
                }
                Effect::Send(link, mail) => state.push(state.end(seat, link) ^ 1, mail),
                Effect::Post(to, mail) => state.post(seat, to, mail),
                Effect::Close(link) => state.release(state.end(seat, link), true),
                Effect::Die => state.disconnect(seat),
            }
        }
        Ok(())
    }

    pub fn glance(&self, state: &State, log: &Log<'a>) -> Glance<'a> {
        let seen = |(seat, it): (Seat, &'a Facts)| Seen {
            id: id_at(seat),
            state: it.status.state,
            is_running: it.is_running(),
            status: &it.status,
        };
        let decided = log.reactions.iter().flat_map(|&(seat, reaction)| {
            reaction.decisions.iter().map(move |decision| (id_at(seat), decision))
        });
        Glance {
            servers: self.servers(state).map(seen).collect(),
            decided: decided.collect(),
            broken: log.breaches.iter().map(|breach| breach.invariant()).collect(),
        }
    }
}
