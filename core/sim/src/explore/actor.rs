//! One server or client by itself: what it does with one stimulus, and what tells two apart.

use std::fmt::Write;
use std::hash::{BuildHasher, Hash};
use std::net::Ipv4Addr;

use foldhash::quality::FixedState;
use zabscope_node::{
    Decision, Detail, DiskOp, Input, LinkId, Node, Outbox, Output, Port, ServerId, Time,
};
use zabscope_trace::Breach;

use super::facts::Facts;
use super::link::{Link, Path, Seat, id_at, seat_of};
use crate::Scenario;
use crate::check::Answered;
use crate::client::{Action, Client};
use crate::machine::{Job, Machine, NoBoot, storage_settings, with_wall};
use crate::network::{Host, Segment};

/// The same on every machine and in every run.
pub fn fingerprint(value: impl Hash) -> u64 {
    FixedState::with_seed(0).hash_one(value)
}

/// `M` is a segment, or its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stimulus<M> {
    Start,
    Crash,
    /// For a client: dial again.
    Timer,
    Disk,
    Job,
    Arrival(Link, M),
    Datagram(Seat, M),
}

#[derive(Clone, Copy)]
pub enum Effect<M> {
    Dial(Seat, Port),
    Send(Link, M),
    /// A datagram.
    Post(Seat, M),
    Close(Link),
    /// All its links close, and what it has sent is lost.
    Die,
}

/// All that an actor has done with one stimulus.
#[derive(Default)]
pub struct Deeds {
    pub effects: Vec<Effect<Segment>>,
    pub decisions: Vec<Decision>,
    pub answered: Vec<Answered>,
    pub breaches: Vec<Breach>,
}

#[derive(Clone)]
pub struct Actor {
    body: Body,
    /// Oldest first. A client's link has no id.
    links: Vec<(Path, LinkId)>,
}

#[derive(Clone)]
enum Body {
    Server { id: ServerId, machine: Machine, written: Written },
    Client(Client),
}

/// Stands for the files: fingerprints of what has been written since the search began. The list of
/// known voters is kept apart, because it is replaced whole, in orders that make no difference.
type Written = (u64, u64);

fn and_then((known, all_else): Written, op: &DiskOp) -> Written {
    let text = format!("{op:?}");
    match op {
        DiskOp::Known(_) => (fingerprint(text), all_else),
        _ => (known, fingerprint((all_else, text))),
    }
}

impl Actor {
    pub fn server(id: ServerId, machine: Machine) -> Self {
        Self { body: Body::Server { id, machine, written: Written::default() }, links: Vec::new() }
    }

    pub fn client(client: Client) -> Self {
        Self { body: Body::Client(client), links: Vec::new() }
    }

    pub fn add_link(&mut self, path: Path, id: LinkId) {
        self.links.push((path, id));
    }

    pub fn node(&self) -> Option<&Node> {
        let Body::Server { machine, .. } = &self.body else { return None };
        Some(&machine.process.as_ref()?.node)
    }

    pub fn facts(&self, scenario: &Scenario) -> Facts {
        let (id, machine) = match &self.body {
            Body::Server { id, machine, .. } => (*id, machine),
            Body::Client(client) => {
                return Facts {
                    needs: client.servers().filter(|_| !client.is_idle()).map(seat_of).collect(),
                    is_retrying: client.is_retrying(),
                    zxid_seen: client.last_zxid_seen().unwrap_or_default(),
                    ..Facts::default()
                };
            }
        };
        let (running, on_disk) = (machine.running(), machine.contents(id, scenario));
        let status = self.node().map(Node::status).or(on_disk.map(|it| it.status.clone()));
        Facts {
            status: status.unwrap_or_default(),
            quorums: self.node().map(|node| node.quorums().clone()).unwrap_or_default(),
            is_up: machine.process.is_some(),
            is_frozen: machine.paused,
            is_unpowered: machine.unpowered,
            deadline: running.and_then(|process| process.node.deadline()),
            has_writes: running.is_some_and(|process| !process.queue.is_empty()),
            has_jobs: running.is_some_and(|process| !process.jobs.is_empty()),
            ..Facts::default()
        }
    }

    /// Actors with the same text behave alike. It is made by `#[derive(Debug)]`, so a field that is
    /// added to the node is not forgotten here. Only the numbering of links is taken out.
    pub fn text(&self) -> String {
        let raw = match &self.body {
            Body::Client(client) => format!("{client:?}"),
            Body::Server { id, machine, written } => {
                let process = machine.process.as_ref().map(|it| {
                    (&it.node, &it.queue, Vec::from_iter(it.jobs.iter().map(|(_, job)| job)))
                });
                format!("{:?}", (id, written, machine.paused, machine.unpowered, process))
            }
        };
        let split_number = |text: &'_ str| -> (u64, usize) {
            let digits = text.bytes().take_while(u8::is_ascii_digit).count();
            (text[..digits].parse().unwrap_or_default(), digits)
        };
        let (mut text, mut closed) = (String::with_capacity(raw.len()), Vec::new());
        for (index, piece) in raw.split("LinkId(").enumerate() {
            let (number, digits) = split_number(piece);
            if index > 0 {
                let link = self.link(LinkId(number));
                if link.is_none() && !closed.contains(&number) {
                    closed.push(number);
                }
                _ = write!(text, "{:?}", link.ok_or(closed.iter().position(|it| *it == number)));
            }
            match piece[digits..].split_once("dials: ") {
                Some((before, after)) => text.extend([before, &after[split_number(after).1..]]),
                None => text.push_str(&piece[digits..]),
            }
        }
        let mut paths =
            Vec::from_iter(self.links.iter().map(|(it, _)| (it.peer, it.port, it.dialled)));
        paths.sort_unstable();
        text + &format!("{paths:?}")
    }

    fn link(&self, id: LinkId) -> Option<Link> {
        let index = self.links.iter().position(|(_, each)| *each == id)?;
        let path = self.links[index].0;
        let older = self.links[..index].iter().filter(|(each, _)| *each == path);
        Some(Link { path, rank: older.count() as u16 })
    }

    fn close(&mut self, id: LinkId) -> Option<Link> {
        let link = self.link(id);
        self.links.retain(|(_, each)| *each != id);
        link
    }

    pub fn react(&mut self, stimulus: Stimulus<Segment>, now: Time, scenario: &Scenario) -> Deeds {
        let mut deeds = Deeds::default();
        if let Body::Client(_) = self.body {
            self.react_as_client(stimulus, &mut deeds);
            return deeds;
        }
        match self.inputs(stimulus, scenario) {
            Ok(inputs) => inputs.into_iter().for_each(|it| self.handle(it, now, &mut deeds)),
            Err(breach) => {
                if let Body::Server { machine, .. } = &mut self.body {
                    machine.kill(0, &storage_settings(scenario));
                }
                self.links.clear();
                deeds.effects.push(Effect::Die);
                deeds.breaches.extend(breach);
            }
        }
        deeds
    }

    /// What the stimulus means to a node. An error means that the process dies.
    fn inputs(
        &mut self,
        stimulus: Stimulus<Segment>,
        scenario: &Scenario,
    ) -> Result<Vec<Input>, Option<Breach>> {
        let Body::Server { id, machine, written } = &mut self.body else { return Ok(Vec::new()) };
        let failed = |error: String| Some(Breach::Storage { server: *id, error });
        let is_disk_full = machine.setup.is_disk_full;
        let Some(process) = &mut machine.process else {
            return match machine.boot(*id, scenario) {
                Ok(()) => Ok(vec![Input::Start]),
                Err(NoBoot::Exit(_)) => Err(None),
                Err(NoBoot::Storage(error)) => Err(failed(error)),
            };
        };
        let (Link { path, rank }, segment) = match stimulus {
            Stimulus::Start => return Ok(Vec::new()),
            Stimulus::Crash => return Err(None),
            Stimulus::Disk if is_disk_full => return Err(None),
            Stimulus::Timer => return Ok(vec![Input::Timeout]),
            Stimulus::Disk => {
                let before = Vec::from(process.queue.clone());
                let inputs = process.write_batch(Time(0)).map_err(|it| failed(it.to_string()));
                let done = &before[..before.len() - process.queue.len()];
                *written = done.iter().fold(*written, |so_far, (_, op)| and_then(so_far, op));
                return inputs;
            }
            Stimulus::Job => {
                if let Some((_, Job::Snapshot(_))) = process.jobs.front() {
                    written.1 = fingerprint(written.1);
                }
                let input = process.run_job(&storage_settings(scenario));
                return input.map(Vec::from_iter).map_err(|it| failed(it.to_string()));
            }
            Stimulus::Datagram(from, Segment::Datagram(it)) => {
                return Ok(vec![Input::Datagram(id_at(from), it)]);
            }
            Stimulus::Datagram(..) => return Ok(Vec::new()),
            Stimulus::Arrival(link, segment) => (link, segment),
        };
        let mut on_path = self.links.iter().filter(|(each, _)| *each == path);
        Ok(vec![match (segment, on_path.nth(rank.into()).map(|(_, id)| *id)) {
            (Segment::Syn | Segment::Backlog, _) => {
                // A client's seat is not its number, but it sorts the same.
                let from = match path.port {
                    Port::Client => Host::Client(path.peer.into()),
                    _ => Host::Server(id_at(path.peer)),
                };
                let link = process.links.next_id(Some(from));
                self.links.push((path, link));
                Input::Accepted { link, port: path.port, from: Ipv4Addr::LOCALHOST.into() }
            }
            (_, None) | (Segment::Datagram(_) | Segment::Lost(_), _) => {
                unreachable!("the model delivers only on links that the actor holds")
            }
            (Segment::SynAck, Some(link)) => Input::Connected(link),
            (Segment::Message(message), Some(link)) => Input::Message(link, message),
            (Segment::Frame(frame), Some(link)) => Input::Frame(link, frame),
            (Segment::Fin, Some(link)) => {
                self.close(link);
                Input::Closed(link)
            }
        }])
    }

    fn handle(&mut self, input: Input, now: Time, deeds: &mut Deeds) {
        let Body::Server { machine, .. } = &mut self.body else { return };
        let Some(process) = &mut machine.process else { return };
        let mut out = Outbox::new(Detail::Transactions);
        process.node.handle(with_wall(now), input, &mut out);
        deeds.decisions.append(&mut out.reasons.decisions);
        let mut for_network = Vec::new();
        for output in out.outputs {
            match output {
                Output::Disk(seq, op) => process.queue.push_back((seq, op)),
                Output::ReadLog(link, query) => {
                    process.jobs.push_back((Time(0), Job::ReadLog(link, query)));
                }
                Output::Event { to, frame } => {
                    for_network.extend(to.iter().map(|link| Output::Reply(*link, frame.clone())));
                }
                output => for_network.push(output),
            }
        }
        deeds.effects.extend(for_network.into_iter().filter_map(|output| match output {
            Output::Dial { link, peer, port } => {
                self.links.push((Path { peer: seat_of(peer), port, dialled: true }, link));
                Some(Effect::Dial(seat_of(peer), port))
            }
            Output::Close(id) => Some(Effect::Close(self.close(id)?)),
            Output::Send(id, it) => Some(Effect::Send(self.link(id)?, Segment::Message(it))),
            Output::Datagram(to, it) => Some(Effect::Post(seat_of(to), Segment::Datagram(it))),
            Output::Reply(id, it) => Some(Effect::Send(self.link(id)?, Segment::Frame(it))),
            _ => None,
        }));
    }

    /// A client's clock stands still, so it never pings, and never gives up on a server.
    fn react_as_client(&mut self, stimulus: Stimulus<Segment>, deeds: &mut Deeds) {
        let Body::Client(client) = &mut self.body else { return };
        let now = Time(0);
        match stimulus {
            Stimulus::Arrival(_, Segment::SynAck) => client.connected(now),
            Stimulus::Arrival(_, Segment::Frame(frame)) => client.receive(&frame, now),
            Stimulus::Arrival(..) => {
                self.links.clear();
                client.disconnect(now);
            }
            _ => client.retry(now),
        }
        for action in std::mem::take(&mut client.actions) {
            let link = self.links.first().map(|&(path, _)| Link { path, rank: 0 });
            match action {
                Action::Dial(to) => {
                    let path = Path { peer: seat_of(to), port: Port::Client, dialled: true };
                    self.links = vec![(path, LinkId(0))];
                    deeds.effects.push(Effect::Dial(path.peer, path.port));
                }
                Action::Send(frame) => {
                    deeds.effects.extend(link.map(|it| Effect::Send(it, Segment::Frame(frame))));
                }
                Action::Close => {
                    self.links.clear();
                    deeds.effects.extend(link.map(Effect::Close));
                }
                Action::Show(_) => {}
                Action::Answered(write) => deeds.answered.push(write),
                Action::Report(breach) => deeds.breaches.push(breach),
            }
        }
    }
}
