//! What a script does to the world, and what it can wait for.

use std::time::Duration;

use rand::Rng;
use zabscope_node::{DecisionKind, ServerId};
use zabscope_trace::{Cause, Fault};

use super::World;
use crate::machine::{Process, storage_settings};
use crate::{ClientOp, Command, Condition};

/// A crash comes after up to this many more file system calls.
const MOST_CALLS_BEFORE_CRASH: u32 = 12;

#[derive(Clone, Copy)]
pub(super) enum Death {
    /// The operating system closes the process's sockets.
    Crash,
    /// Nobody is told.
    PowerLoss,
}

fn list_root() -> ClientOp {
    ClientOp::List { path: "/".to_owned(), watch: false }
}

impl World {
    /// Carries out a command that takes no time. It counts as one step.
    pub fn act(&mut self, command: &Command) {
        self.begin_step();
        match command {
            Command::Start(ids) => ids.iter().for_each(|&id| self.start(id)),
            Command::Fault(fault) => self.inflict(fault, false),
            Command::Join(id) => self.join(*id),
            Command::Reconfig { server, change } => {
                self.ask_own_client(*server, ClientOp::Reconfig(change.clone()));
            }
            Command::PowerCut(id) => self.inflict(&Fault::PowerLoss(*id), true),
            Command::Kill(id) => self.inflict(&Fault::Crash(*id), true),
            Command::Next(event) => self.force(event).unwrap_or_default(),
            &Command::GcPause { server, ms } => {
                self.inflict(&Fault::Pause(server), false);
                let end = self.now + Duration::from_millis(ms.into());
                self.machines.entry(server).and_modify(|it| it.wakes = it.paused.then_some(end));
            }
            Command::Write { server, count } => {
                for _ in 0..*count {
                    let create = self.next_create();
                    self.ask_own_client(*server, create);
                }
            }
            Command::Read(server) => self.ask_own_client(*server, list_root()),
            Command::WriteVia(server) => {
                let create = self.next_create();
                self.ask_via(*server, create);
            }
            Command::ReadVia(server) => self.ask_via(*server, list_root()),
            Command::Mark => self.note(None, || Cause::Mark),
            Command::Client { name, op } => {
                let anywhere = self.machines.keys().copied().collect();
                self.ask_client(name, anywhere, op.clone());
            }
            Command::Deliver { from, to, port } => {
                if let Some(at) = self.next_on(*from, *to, *port) {
                    self.deliver(at, false);
                }
            }
            Command::Begin
            | Command::Wait { .. }
            | Command::Steps(_)
            | Command::Until(_)
            | Command::UntilEvent(_)
            | Command::Converge => {}
        }
    }

    fn next_create(&mut self) -> ClientOp {
        self.writes += 1;
        let (path, value) = (format!("/w{}", self.writes), self.writes.to_string());
        ClientOp::Create { path, value, ephemeral: false, sequential: false }
    }

    /// With `is_cut`, a dying process writes nothing more, and a power loss keeps nothing unsynced.
    pub(super) fn inflict(&mut self, fault: &Fault, is_cut: bool) {
        self.note(fault.server(), || Cause::Fault(fault.clone()));
        self.network.apply(fault, self.now);
        match (fault.kills(), fault) {
            (Some(id), Fault::PowerLoss(_)) => self.kill(id, Death::PowerLoss, is_cut),
            (Some(id), _) => self.kill(id, Death::Crash, is_cut),
            (None, _) => {}
        }
        for (&id, machine) in &mut self.machines {
            if *fault != Fault::Heal && fault.server() != Some(id) {
                continue;
            }
            machine.setup.apply(fault);
            machine
                .wakes
                .take_if(|_| matches!(fault, Fault::Heal | Fault::Pause(_) | Fault::Resume(_)));
            match *fault {
                Fault::Heal => (machine.paused, machine.slow_disk_ms) = (false, 0),
                Fault::PowerLoss(_) if is_cut => machine.lose_power(|_| 0),
                Fault::PowerLoss(_) => machine.lose_power(|bound| self.rng.random_range(0..bound)),
                Fault::Members { .. } => machine.edit_lists(&self.scenario),
                Fault::Wipe(_) => machine.wipe(),
                Fault::Damage(_, how) => machine.damage(how, |n| self.rng.random_range(0..n)),
                Fault::Pause(_) => machine.paused = machine.process.is_some(),
                Fault::Resume(_) => machine.paused = false,
                Fault::SlowDisk { ms, .. } => machine.slow_disk_ms = ms,
                _ => {}
            }
        }
    }

    /// Kills the server's process. Anything it sent that has not yet arrived is lost.
    pub(super) fn kill(&mut self, id: ServerId, death: Death, is_cut: bool) {
        let calls = if is_cut { 0 } else { self.rng.random_range(0..=MOST_CALLS_BEFORE_CRASH) };
        let Some(machine) = self.machines.get_mut(&id) else { return };
        for end in machine.kill(calls, &storage_settings(&self.scenario)) {
            self.network.lose_sent(end);
            if let Death::Crash = death {
                let due = self.transit();
                self.network.close(end, due);
            } else {
                self.network.abandon(end);
            }
        }
    }

    pub fn holds(&self, condition: Condition) -> bool {
        let serves = |process: &Process| process.node.is_serving();
        match condition {
            Condition::Serving(Some(id)) => self.machines[&id].running().is_some_and(serves),
            Condition::Serving(None) => self.running().all(serves),
            Condition::Durable(id) => {
                self.machines[&id].running().is_some_and(|process| process.queue.is_empty())
            }
            Condition::Idle => {
                self.arrivals().next().is_none()
                    && self
                        .running()
                        .all(|process| process.queue.is_empty() && process.jobs.is_empty())
                    && self.clients.iter().all(|(client, _)| client.is_idle())
            }
            Condition::Decided(kind, by) => self.decided.iter().any(|(id, decision)| {
                DecisionKind::of(decision) == kind && by.is_none_or(|by| by == *id)
            }),
        }
    }

    pub fn running(&self) -> impl Iterator<Item = &Process> {
        self.machines.values().filter_map(|machine| machine.running())
    }

    /// Whether all running servers are serving in the same epoch, with nothing in flight.
    pub fn is_settled(&self) -> bool {
        let epochs = || self.running().map(|process| process.node.status().current_epoch);
        self.holds(Condition::Serving(None))
            && self.holds(Condition::Idle)
            && epochs().min() == epochs().max()
    }

    /// Ends `converge`: reports a breach unless all running servers serve the same state.
    pub fn check_converged(&mut self) {
        let nodes: Vec<_> = self.running().map(|process| &process.node).collect();
        if let Err(breach) = self.checker.converged(&nodes) {
            self.report(None, breach);
        }
    }
}
