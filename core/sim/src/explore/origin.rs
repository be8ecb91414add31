//! Turns the simulator's world, at the end of a script, into the first state of a search.

use std::collections::BTreeSet;
use std::time::Duration;

use zabscope_node::{Algorithm, LinkId, Port, Round, State as Role, Time};

use super::actor::Actor;
use super::link::{Path, Seat, seat_of};
use super::memo::Lab;
use super::state::State;
use super::{Bounds, Limits};
use crate::network::{End, Host};
use crate::world::World;

/// Clocks are kept as 32 bits of microseconds.
const LONGEST: Duration = Duration::from_secs(3600);
/// A few messages or fsyncs that take this long can outlast the election's wait.
const SLOW_US: u32 = 25_000;

/// What stays the same throughout a search.
pub struct Origin {
    pub bounds: Bounds,
    pub limits: Limits,
    pub servers: Seat,
    /// What each server's clock showed at first.
    pub clocks: Vec<Time>,
    pub clients: Vec<String>,
    /// Sender, receiver and port of all that the script has cut.
    pub cut: BTreeSet<(Seat, Seat, Port)>,
    pub unresolved: Vec<Seat>,
    pub ignores_timing: bool,
    pub skips_wait: bool,
    pub uses_udp: bool,
}

pub fn import(world: &World, bounds: Bounds, lab: &mut Lab) -> (Origin, State) {
    let servers = world.machines.len() as Seat;
    let seat = |host| match host {
        Host::Server(id) => seat_of(id),
        Host::Client(number) => servers + number as Seat,
    };
    let link_id = |host, end: End| match host {
        Host::Server(id) => world.machines[&id].process.as_ref()?.links.id(end),
        Host::Client(number) => {
            world.clients[number as usize].1.filter(|it| it.0 == end).map(|_| LinkId(0))
        }
    };
    let machines = world.machines.iter().map(|(id, it)| Actor::server(*id, it.clone()));
    let clients = world.clients.iter().map(|(client, _)| Actor::client(client.clone()));
    let mut actors = Vec::from_iter(machines.chain(clients));

    let mut state = State::new(lab.add_checker(world.checker.clone()));
    let mut added = (u64::MAX, 0);
    for (end, pipe, segments) in world.network.ends() {
        let (here, there) = (seat(pipe.to), seat(pipe.from));
        if added.0 != end.connection {
            let (dialler, acceptor) = if end.dialled { (here, there) } else { (there, here) };
            added = (end.connection, state.add(dialler, acceptor, pipe.port));
        }
        let at = added.1 ^ usize::from(!end.dialled);
        if let Some(id) = link_id(pipe.to, end) {
            let path = Path { peer: there, port: pipe.port, dialled: end.dialled };
            actors[usize::from(here)].add_link(path, id);
            state.hold(at);
        }
        segments.for_each(|segment| state.push(at, lab.add_segment(segment.clone())));
    }
    state.actors = actors.into_iter().map(|actor| (lab.add_actor(actor), 0)).collect();

    let hosts = || world.machines.keys().map(|id| Host::Server(*id));
    let paths = hosts().flat_map(|from| {
        hosts().flat_map(move |to| [Port::Election, Port::Quorum].map(|port| (from, to, port)))
    });
    let cut = paths.filter(|&(from, to, port)| world.network.is_cut(from, to, port));
    let unresolved = world.machines.iter().filter(|(_, it)| it.setup.is_unresolved);
    let settings = &world.scenario.settings;
    let origin = Origin {
        bounds,
        limits: limits(world, bounds),
        servers,
        clocks: world.machines.values().map(|machine| machine.clock(world.now)).collect(),
        clients: world.clients.iter().map(|(client, _)| client.name.clone()).collect(),
        cut: cut.map(|(from, to, port)| (seat(from), seat(to), port)).collect(),
        unresolved: unresolved.map(|(id, _)| seat_of(*id)).collect(),
        ignores_timing: world.network.has_slow_links()
            || world.machines.values().any(|it| it.slow_disk_ms > 0 || it.wakes.is_some())
            || settings.latency_us.max(settings.jitter_us).max(settings.fsync_us) >= SLOW_US,
        uses_udp: settings.election_alg != Algorithm::Fast,
        skips_wait: settings.early_finalize,
    };
    (origin, state)
}

/// Allows the election that is under way or comes next, and one more for each fault, or to mend a
/// failed one. The time is enough for a server to wait out three limits in a row.
fn limits(world: &World, bounds: Bounds) -> Limits {
    let next_round = world.running().map(|process| {
        let status = process.node.status();
        let is_voting = process.node.state() == Role::Looking && status.vote.is_some();
        status.round.unwrap_or_default().0 + i64::from(!is_voting)
    });
    let faults = i64::from(bounds.crashes) + i64::from(bounds.cuts);
    let config = world.scenario.config(Default::default());
    let longest = config.init_timeout().max(config.sync_timeout()).max(Duration::from_secs(1));
    Limits {
        round: Round(next_round.max().unwrap_or(1) + faults.max(1)),
        time: (3 * longest).min(LONGEST),
    }
}
