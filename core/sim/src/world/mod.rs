//! The world: servers, clients and the network, moved on by one event at a time.

mod clients;
mod commands;
mod datagrams;
mod inside;
mod journal;
mod next;
mod servers;
mod survey;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use zabscope_node::{Decision, Input, Port, ServerId, Time};
use zabscope_trace::{Breach, Cause, Fault, Record};

use crate::Scenario;
use crate::check::Checker;
use crate::client::Client;
use crate::machine::Machine;
use crate::network::{End, Host, Network, Segment};

pub use inside::{ClientView, Inside, Waiting};
use journal::Journal;
pub use journal::{Change, Entry};

/// When a scenario's `clients` first try to connect: just after an election can have ended.
const CLIENTS_START: Time = Time(300_000);

#[derive(Clone)]
pub struct World {
    /// The scenario without its script.
    pub scenario: Rc<Scenario>,
    pub now: Time,
    pub steps: u64,
    rng: ChaCha8Rng,
    pub machines: BTreeMap<ServerId, Machine>,
    pub network: Network,
    /// Each client, with its end of its connection and the server at the other end.
    pub clients: Vec<(Client, Option<(End, ServerId)>)>,
    /// Numbers the nodes that `write` creates.
    writes: u32,
    pub checker: Checker,
    /// The first violation of each invariant.
    pub violations: Vec<Breach>,
    /// What the last step decided.
    pub decided: Vec<(ServerId, Decision)>,
    /// What has been recorded and not yet taken. `None` when recording is off, which is faster.
    pub records: Option<Vec<Record>>,
    /// Kept only while records are.
    journal: Journal,
}

/// Among events due at the same instant, the earlier variant goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Segment { order: u64, at: End },
    Disk(ServerId),
    Job(ServerId),
    Timer(ServerId),
    Client(u32),
    Wake(ServerId),
}

impl World {
    pub fn new(scenario: &Scenario, recorded: bool) -> Self {
        let mut machines: BTreeMap<_, _> =
            scenario.members().all().map(|id| (id, Machine::default())).collect();
        for initial in &scenario.servers {
            let machine = Machine::with_log(initial, scenario)
                .expect("a disk in memory has no reason to fail");
            machines.insert(initial.id, machine);
        }
        let client = |(index, name): (usize, &String)| {
            let mut servers = Vec::from_iter(scenario.members().all());
            let first = index % servers.len();
            servers.rotate_left(first);
            let client = Client::new(name, servers, scenario.settings.tick_ms);
            (client.connecting_at(CLIENTS_START), None)
        };
        Self {
            scenario: Rc::new(Scenario { script: Vec::new(), ..scenario.clone() }),
            now: Time(0),
            steps: 0,
            rng: ChaCha8Rng::seed_from_u64(scenario.seed.into()),
            machines,
            network: Network::new(scenario.seed),
            clients: scenario.clients.iter().enumerate().map(client).collect(),
            writes: 0,
            checker: Checker::default(),
            violations: Vec::new(),
            decided: Vec::new(),
            records: recorded.then(Vec::new),
            journal: Journal::default(),
        }
    }

    /// Runs the next event. Returns false if none is due by `limit`.
    pub fn step(&mut self, limit: Time) -> bool {
        let Some((at, event)) = self.next_event().filter(|(at, _)| *at <= limit) else {
            return false;
        };
        self.begin_step();
        self.now = self.now.max(at);
        match event {
            Event::Segment { at, .. } => self.deliver(at, false),
            Event::Disk(id) => self.finish_disk_write(id),
            Event::Job(id) => self.finish_job(id),
            Event::Timer(id) => self.input(id, Input::Timeout),
            Event::Wake(id) => self.inflict(&Fault::Resume(id), false),
            Event::Client(client) => self.as_client(client, Client::timeout),
        }
        true
    }

    fn begin_step(&mut self) {
        self.steps += 1;
        self.decided.clear();
        self.journal.messages.clear();
    }

    fn next_event(&self) -> Option<(Time, Event)> {
        let segments =
            self.arrivals().map(|(at, (due, order), _)| (due, Event::Segment { order, at }));
        let servers = self.machines.iter().filter_map(|(&id, machine)| {
            let Some(process) = machine.running() else {
                return Some((machine.wakes?, Event::Wake(id)));
            };
            let disk = process.disk_due.map(|due| (due, Event::Disk(id)));
            let job = process.jobs.front().map(|(due, _)| (*due, Event::Job(id)));
            let timer = machine.deadline().map(|due| (due, Event::Timer(id)));
            [disk, job, timer].into_iter().flatten().min()
        });
        let clients = (0..)
            .zip(&self.clients)
            .filter_map(|(n, (client, _))| Some((client.deadline()?, Event::Client(n))));
        segments.chain(servers).chain(clients).min()
    }

    /// The next segment on each connection whose receiver is able to take it.
    fn arrivals(&self) -> impl Iterator<Item = (End, (Time, u64), &Segment)> {
        self.network.heads().filter_map(|(at, pipe, due, segment)| {
            let takes = match pipe.to {
                Host::Client(_) => true,
                Host::Server(_) if segment.is_datagram() && self.drops(pipe) => true,
                Host::Server(id) => {
                    let machine = &self.machines[&id];
                    // The kernel of a frozen process still completes connections.
                    !machine.unpowered && (!machine.paused || matches!(segment, Segment::Syn))
                }
            };
            takes.then_some((at, due, segment))
        })
    }

    /// `is_forced` if a `next` command delivers it.
    fn deliver(&mut self, at: End, is_forced: bool) {
        if self.network.pipe(at).holds_datagram() {
            return self.deliver_datagram(at);
        }
        let (to, port) = (self.network.pipe(at).to, self.network.pipe(at).port);
        let reply_due = self.transit();
        match (self.network.receive(at, reply_due), to) {
            (None, _) => {}
            (Some(segment), Host::Server(id)) => {
                self.deliver_to_server(id, at, port, segment, is_forced)
            }
            (Some(segment), Host::Client(client)) => self.deliver_to_client(client, segment),
        }
    }

    /// The end at which the next message on this path would arrive.
    fn next_on(&self, from: ServerId, to: ServerId, port: Port) -> Option<End> {
        let on_path = self.arrivals().filter(|(at, _, segment)| {
            let pipe = self.network.pipe(*at);
            (pipe.from, pipe.to, pipe.port) == (Host::Server(from), Host::Server(to), port)
                && pipe.open
                && matches!(segment, Segment::Message(_) | Segment::Datagram(_))
        });
        on_path.min_by_key(|(_, due, _)| *due).map(|(at, ..)| at)
    }

    /// The arrival time of a segment sent now.
    fn transit(&mut self) -> Time {
        self.after(self.scenario.settings.latency_us.into())
    }

    fn after(&mut self, micros: u64) -> Time {
        let jitter = match self.scenario.settings.jitter_us {
            0 => 0,
            most => self.rng.random_range(0..=most),
        };
        self.now + Duration::from_micros(micros + u64::from(jitter))
    }

    /// Records something that no node handled.
    fn note(&mut self, server: Option<ServerId>, cause: impl FnOnce() -> Cause) {
        if let Some(records) = &mut self.records {
            let boot = server.map_or(0, |id| self.machines[&id].boots);
            records.push(Record { boot, ..Record::bare(server, self.now, cause()) });
        }
    }

    fn report(&mut self, server: Option<ServerId>, breach: Breach) {
        if self.violations.iter().all(|known| known.invariant() != breach.invariant()) {
            self.note(server, || Cause::Violation(breach.clone()));
            self.violations.push(breach);
        }
    }
}
