//! Connections that behave as TCP's do: in order, stalling when cut, and losing data
//! only by closing. And datagrams, which promise none of that.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use zabscope_node::{Datagram, Message, Port, ServerId, Time};
use zabscope_trace::{Fault, Route};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Server(ServerId),
    Client(u32),
}

/// One end of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct End {
    pub connection: u64,
    pub dialled: bool,
}

impl End {
    pub fn other(self) -> Self {
        Self { dialled: !self.dialled, ..self }
    }
}

#[derive(Clone, Debug)]
pub enum Segment {
    Syn,
    /// The kernel has answered the `Syn`; the process has yet to accept.
    Backlog,
    SynAck,
    Message(Message),
    Frame(Bytes),
    /// It travels in a pipe of its own, so it can overtake others.
    Datagram(Datagram),
    /// A datagram that the network will drop.
    Lost(Datagram),
    Fin,
}

impl Segment {
    pub fn is_datagram(&self) -> bool {
        matches!(self, Self::Datagram(_) | Self::Lost(_))
    }

    /// Whether it only opens or closes a connection. The close of a quorum link is more than that,
    /// because it ends a role.
    pub fn is_plumbing(&self, port: Port) -> bool {
        match self {
            Self::Syn | Self::Backlog | Self::SynAck | Self::Message(Message::Handshake(_)) => true,
            Self::Fin => port != Port::Quorum,
            Self::Lost(_) => true,
            Self::Message(_) | Self::Frame(_) | Self::Datagram(_) => false,
        }
    }
}

/// One direction of a connection, keyed by the receiving end.
#[derive(Clone, Debug)]
pub struct Pipe {
    pub from: Host,
    pub to: Host,
    pub port: Port,
    /// Whether the receiver still holds its end.
    pub open: bool,
    /// Segments in transit, each with its arrival time and its number in the order of sending.
    queue: VecDeque<(Time, u64, Segment)>,
}

/// How long Linux waits before it first sends a packet again, and the longest that it ever waits.
const RETRANSMIT_MS: (u64, u64) = (200, 120_000);

#[derive(Clone, Debug)]
pub struct Network {
    pipes: BTreeMap<End, Pipe>,
    busy: BTreeSet<End>,
    connections: u64,
    sent: u64,
    cuts: Vec<Route>,
    delays: Vec<(Route, u32)>,
    /// Each lossy route, with the percentage that it loses.
    losses: Vec<(Route, u32)>,
    duplicating: Vec<Route>,
    partition: Vec<Vec<ServerId>>,
    /// Decides only which packets are lost.
    rng: ChaCha8Rng,
}

impl Network {
    pub fn new(seed: u32) -> Self {
        let (pipes, busy, cuts, delays, losses, duplicating, partition) = Default::default();
        let rng = ChaCha8Rng::seed_from_u64(seed.into());
        Self {
            pipes,
            busy,
            connections: 0,
            sent: 0,
            cuts,
            delays,
            losses,
            duplicating,
            partition,
            rng,
        }
    }

    /// Opens a connection, and returns the dialler's end.
    pub fn dial(&mut self, from: Host, to: ServerId, port: Port, due: Time) -> End {
        self.connections += 1;
        let end = End { connection: self.connections, dialled: true };
        let pipe = |from, to| Pipe { from, to, port, open: true, queue: VecDeque::new() };
        self.pipes.insert(end, pipe(Host::Server(to), from));
        self.pipes.insert(end.other(), pipe(from, Host::Server(to)));
        self.send(end, Segment::Syn, due);
        end
    }

    pub fn send(&mut self, from: End, segment: Segment, due: Time) {
        let Some(pipe) = self.pipes.get_mut(&from.other()) else { return };
        let mut late_ms = pipe.worst(&self.delays).map_or(0, u64::from);
        if let Some(percent) = pipe.worst(&self.losses) {
            let mut wait_ms = RETRANSMIT_MS.0;
            while self.rng.random_ratio(percent, 100) {
                (late_ms, wait_ms) = (late_ms + wait_ms, (2 * wait_ms).min(RETRANSMIT_MS.1));
            }
        }
        let due = due + Duration::from_millis(late_ms);
        self.sent += 1;
        pipe.queue.push_back((due, self.sent, segment));
        self.busy.insert(from.other());
    }

    /// Sends a datagram, and returns the number of its pipe. A second copy comes `again` later.
    pub fn post(
        &mut self,
        from: ServerId,
        to: ServerId,
        it: Datagram,
        due: Time,
        again: Duration,
    ) -> u64 {
        let (from, to, number) = (Host::Server(from), Host::Server(to), self.connections + 1);
        let pipe = Pipe { from, to, port: Port::Election, open: true, queue: VecDeque::new() };
        let due = due + Duration::from_millis(pipe.worst(&self.delays).map_or(0, u64::from));
        let copies = 1 + usize::from(self.duplicating.iter().any(|route| pipe.is_on(route)));
        for due in [due, due + again].into_iter().take(copies) {
            let is_lost = pipe.worst(&self.losses).is_some_and(|it| self.rng.random_ratio(it, 100));
            let segment = if is_lost { Segment::Lost(it) } else { Segment::Datagram(it) };
            (self.connections, self.sent) = (self.connections + 1, self.sent + 1);
            let end = End { connection: self.connections, dialled: false };
            self.pipes
                .insert(end, Pipe { queue: [(due, self.sent, segment)].into(), ..pipe.clone() });
            self.busy.insert(end);
        }
        number
    }

    /// Ends a dial before it reaches anybody.
    pub fn fail(&mut self, dialler: End, due: Time) {
        self.pipes.remove(&dialler.other());
        self.busy.remove(&dialler.other());
        self.reset(dialler, due);
    }

    /// Closes this end. Segments already sent still arrive, followed by the close.
    pub fn close(&mut self, end: End, due: Time) {
        let unheard_of = |pipe: &Pipe| matches!(pipe.queue.front(), Some((_, _, Segment::Syn)));
        if self.pipes.get(&end.other()).is_some_and(|peer| peer.open && !unheard_of(peer)) {
            self.send(end, Segment::Fin, due);
            self.abandon(end);
        } else {
            self.remove(end);
        }
    }

    /// Drops this end without telling the peer, which finds out when it next sends.
    pub fn abandon(&mut self, end: End) {
        if let Some(pipe) = self.pipes.get_mut(&end) {
            pipe.open = false;
        }
    }

    /// Drops the segments that this end has sent and that have not yet arrived.
    pub fn lose_sent(&mut self, from: End) {
        let Some(pipe) = self.pipes.get_mut(&from.other()) else { return };
        if pipe
            .queue
            .drain(..)
            .any(|(_, _, segment)| matches!(segment, Segment::Syn | Segment::Backlog))
        {
            return self.remove(from);
        }
        self.busy.remove(&from.other());
    }

    fn remove(&mut self, end: End) {
        for end in [end, end.other()] {
            self.pipes.remove(&end);
            self.busy.remove(&end);
        }
    }

    /// Who holds the other end.
    pub fn peer_of(&self, end: End) -> Option<Host> {
        self.pipes.get(&end).map(|pipe| pipe.from)
    }

    /// The server with which `me` has this connection.
    pub fn other_server(&self, connection: u64, me: ServerId) -> Option<ServerId> {
        let pipe = self.pipes.get(&End { connection, dialled: true })?;
        let (Host::Server(a), Host::Server(b)) = (pipe.from, pipe.to) else { return None };
        Some(if a == me { b } else { a })
    }

    pub fn pipe(&self, to: End) -> &Pipe {
        &self.pipes[&to]
    }

    /// The first segment of each pipe that is not cut. A cut does not hold a datagram up, but drops it.
    pub fn heads(&self) -> impl Iterator<Item = (End, &Pipe, (Time, u64), &Segment)> {
        self.busy.iter().filter_map(|end| {
            let pipe = self.pipes.get(end)?;
            let (due, order, segment) = pipe.queue.front()?;
            let waits = !segment.is_datagram() && self.is_cut(pipe.from, pipe.to, pipe.port);
            (!waits).then_some((*end, pipe, (*due, *order), segment))
        })
    }

    /// Takes the next segment that arrives at this end. If the end is closed, the segment is
    /// answered with a reset instead.
    pub fn receive(&mut self, at: End, reply_due: Time) -> Option<Segment> {
        let pipe = self.pipes.get_mut(&at)?;
        let (_, _, segment) = pipe.queue.pop_front()?;
        if pipe.queue.is_empty() {
            self.busy.remove(&at);
        }
        if segment.is_datagram() {
            self.remove(at);
            return Some(segment);
        }
        if !pipe.open {
            self.close(at, reply_due);
            return None;
        }
        if let Segment::Fin = segment {
            self.abandon(at);
            if self.pipes.get(&at.other()).is_none_or(|peer| !peer.open) {
                self.remove(at);
            }
        }
        Some(segment)
    }

    /// Queues a connection that the kernel has completed until the paused process can accept it.
    pub fn backlog(&mut self, at: End, now: Time) {
        if let Some(pipe) = self.pipes.get_mut(&at) {
            pipe.queue.push_front((now, 0, Segment::Backlog));
            self.busy.insert(at);
        }
    }

    pub fn is_cut(&self, from: Host, to: Host, port: Port) -> bool {
        let (Host::Server(from), Host::Server(to)) = (from, to) else { return false };
        let group = |id| self.partition.iter().position(|group| group.contains(&id));
        group(from) != group(to) || self.cuts.iter().any(|cut| cut.carries(from, to, port))
    }

    pub fn has_slow_links(&self) -> bool {
        !(self.delays.is_empty() && self.losses.is_empty() && self.duplicating.is_empty())
    }

    /// Every end of every connection, oldest first, with what is on its way there.
    pub fn ends(&self) -> impl Iterator<Item = (End, &Pipe, impl Iterator<Item = &Segment>)> {
        self.pipes.iter().map(|(end, pipe)| (*end, pipe, pipe.queue.iter().map(|it| &it.2)))
    }

    pub fn apply(&mut self, fault: &Fault, now: Time) {
        match fault {
            Fault::Cut(route) => self.cuts.push(*route),
            Fault::Duplicate(route) => self.duplicating.push(*route),
            Fault::Delay { route, ms } => self.delays.push((*route, *ms)),
            Fault::Lossy { route, percent } => {
                self.losses.retain(|(known, _)| known != route);
                self.losses.push((*route, *percent));
            }
            Fault::Mend(mended) => {
                self.end_losses(|route| mended.covers(route), now);
                self.duplicating.retain(|route| !mended.covers(route));
                self.cuts.retain(|cut| !mended.covers(cut));
                self.delays.retain(|(route, _)| !mended.covers(route));
            }
            Fault::Reset(route) => {
                let on_route = self
                    .pipes
                    .iter()
                    .filter(|(_, pipe)| pipe.is_on(route) && !pipe.holds_datagram());
                let ends: BTreeSet<_> = on_route.flat_map(|(end, _)| [*end, end.other()]).collect();
                ends.into_iter().for_each(|end| self.reset(end, now));
            }
            Fault::Partition(groups) => self.partition.clone_from(groups),
            Fault::Heal => {
                (self.cuts, self.delays, self.duplicating, self.partition) = Default::default();
                self.end_losses(|_| true, now);
            }
            _ => {}
        }
    }

    /// A packet's losses are all drawn when it is sent, so those still to come must be taken back.
    fn end_losses(&mut self, is_ended: impl Fn(&Route) -> bool, now: Time) {
        let soon = now + Duration::from_millis(RETRANSMIT_MS.0);
        for (route, _) in self.losses.extract_if(.., |(route, _)| is_ended(route)) {
            let pipes = self.pipes.values_mut().filter(|pipe| pipe.is_on(&route));
            pipes.flat_map(|pipe| &mut pipe.queue).for_each(|(due, ..)| *due = soon.min(*due));
        }
    }

    /// Drops everything in transit to this end, and delivers a close instead.
    fn reset(&mut self, at: End, now: Time) {
        let Some(pipe) = self.pipes.get_mut(&at) else { return };
        self.sent += 1;
        pipe.queue = [(now, self.sent, Segment::Fin)].into();
        self.busy.insert(at);
    }
}

impl Pipe {
    pub fn holds_datagram(&self) -> bool {
        self.queue.front().is_some_and(|(.., segment)| segment.is_datagram())
    }

    /// The highest of the amounts on the routes that this pipe is on.
    fn worst(&self, amounts: &[(Route, u32)]) -> Option<u32> {
        amounts.iter().filter(|(route, _)| self.is_on(route)).map(|(_, amount)| *amount).max()
    }

    fn is_on(&self, route: &Route) -> bool {
        matches!((self.from, self.to), (Host::Server(from), Host::Server(to)) if route.carries(from, to, self.port))
    }
}
