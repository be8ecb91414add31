//! The simulator's driver: moves inputs into nodes, and carries out their outputs.

use std::fmt::Display;
use std::net::Ipv4Addr;

use zabscope_node::{Detail, DiskOp, Input, Outbox, Output, Port, ServerId, Time, Zxid};
use zabscope_trace::{Breach, Cause, Exit, Record};

use super::World;
use super::commands::Death;
use crate::machine::{Job, NoBoot, Process, storage_settings, with_wall};
use crate::network::{End, Host, Network, Segment};
use crate::setup;

/// Saving a snapshot takes as long as this many fsyncs.
const SNAPSHOT_FSYNCS: u64 = 20;

impl World {
    fn process(&mut self, id: ServerId) -> Option<&mut Process> {
        self.machines.get_mut(&id)?.process.as_deref_mut()
    }

    pub(super) fn start(&mut self, id: ServerId) {
        let Some(machine) = self.machines.get_mut(&id).filter(|machine| machine.process.is_none())
        else {
            return;
        };
        match machine.boot(id, &self.scenario) {
            Ok(()) => self.input(id, Input::Start),
            Err(NoBoot::Exit(why)) => self.exit(id, why),
            Err(NoBoot::Storage(error)) => self.storage_failed(id, &error),
        }
    }

    /// Its file lists the newest members that any machine knows, and itself as an observer, which
    /// can upset no election. That is how Apache's manual has a server join.
    pub(super) fn join(&mut self, id: ServerId) {
        let lists = self.machines.values().map(|machine| machine.membership(&self.scenario).active);
        let mut members =
            lists.max_by_key(|roster| roster.version).unwrap_or_default().members.clone();
        members.observers.insert(id);
        self.machines.entry(id).or_default().lists = Some(setup::file(&members, Zxid::ZERO));
        self.start(id);
    }

    fn exit(&mut self, id: ServerId, why: Exit) {
        self.note(Some(id), || Cause::Exited(why));
        self.kill(id, Death::Crash, false);
    }

    pub(super) fn input(&mut self, id: ServerId, input: Input) {
        let Some(machine) = self.machines.get_mut(&id) else { return };
        let (now, lag) = (with_wall(machine.clock(self.now)), machine.lag);
        let Some(process) = &mut machine.process else { return };
        let mut out = Outbox::new(Detail::Transactions);
        match &mut self.records {
            None => process.node.handle(now, input, &mut out),
            Some(records) => {
                if let Some(mut record) =
                    process.recorder.handle(&mut process.node, now, input, &mut out)
                {
                    out.reasons.decisions.clone_from(&record.decisions);
                    name_machines(&mut record, id, &self.network);
                    if let Some(status) = &mut record.status {
                        status.finalize_at = status.finalize_at.map(|at| at + lag);
                        status.deadline = status.deadline.map(|(at, timer)| (at + lag, timer));
                    }
                    records.push(Record { at: self.now, wall_ms: None, ..record });
                }
            }
        }
        process.deadline = process.node.deadline().map(|(at, _)| at);
        let breaches = self.checker.after_input(&process.node, &out.reasons.decisions);
        self.decided.extend(out.reasons.decisions.into_iter().map(|decision| (id, decision)));
        out.outputs.into_iter().for_each(|output| self.carry_out(id, output).unwrap_or_default());
        self.schedule_disk(id);
        breaches.into_iter().for_each(|breach| self.report(Some(id), breach));
    }

    /// Carries out a node's output. Returns `None` if the link has closed in the meantime.
    fn carry_out(&mut self, id: ServerId, output: Output) -> Option<()> {
        match output {
            Output::Dial { link, peer, port } => {
                let due = self.transit();
                let end = self.network.dial(Host::Server(id), peer, port, due);
                if peer != id && self.machines[&peer].setup.is_unresolved {
                    self.network.fail(end, due);
                }
                self.process(id)?.links.insert(link, end);
            }
            Output::Close(link) => {
                let (end, due) = (self.process(id)?.links.remove(link)?, self.transit());
                self.network.close(end, due);
            }
            Output::Send(link, message) => {
                let (end, due) = (self.process(id)?.links.end(link)?, self.transit());
                if self.records.is_some() {
                    self.journal.messages.push((self.network.peer_of(end), message.clone()));
                }
                self.network.send(end, Segment::Message(message), due);
            }
            Output::Datagram(to, datagram) => self.post(id, to, datagram),
            Output::Event { to, frame } => {
                for &link in to.iter() {
                    self.carry_out(id, Output::Reply(link, frame.clone()));
                }
            }
            Output::Refused(..) => {}
            Output::Reply(link, frame) => {
                let (end, due) = (self.process(id)?.links.end(link)?, self.transit());
                self.network.send(end, Segment::Frame(frame), due);
            }
            Output::Disk(seq, op) => {
                if let (DiskOp::Append(txn), Some(_)) = (&op, &self.records) {
                    self.journal.note_txn(id, txn);
                }
                self.process(id)?.queue.push_back((seq, op));
            }
            Output::ReadLog(link, query) => {
                let due = self.fsyncs(id, 1);
                self.process(id)?.jobs.push_back((due, Job::ReadLog(link, query)));
            }
        }
        Some(())
    }

    pub(super) fn deliver_to_server(
        &mut self,
        id: ServerId,
        at: End,
        port: Port,
        segment: Segment,
        is_forced: bool,
    ) {
        let (due, now, paused) = (self.transit(), self.now, self.machines[&id].paused);
        let Some(process) = self.machines.get_mut(&id).and_then(|machine| machine.process.as_mut())
        else {
            return self.network.close(at, due);
        };
        if let Segment::Syn = segment {
            self.network.send(at, Segment::SynAck, due);
        }
        let input = match (segment, process.links.id(at)) {
            (Segment::Syn, _) if paused => return self.network.backlog(at, now),
            (Segment::Syn | Segment::Backlog, _) => {
                let link = process.links.next_id(self.network.peer_of(at).filter(|_| is_forced));
                process.links.insert(link, at);
                self.input(id, Input::Accepted { link, port, from: Ipv4Addr::LOCALHOST.into() });
                if let Some(process) = self.process(id) {
                    process.recorder.name_connection(link, at.connection);
                }
                return;
            }
            // The connection belonged to an earlier boot of this server.
            (_, None) => return self.network.close(at, due),
            (Segment::SynAck, Some(link)) => {
                process.recorder.name_connection(link, at.connection);
                Input::Connected(link)
            }
            (Segment::Message(message), Some(link)) => {
                if self.records.is_some() {
                    self.journal.messages.push((Some(Host::Server(id)), message.clone()));
                }
                Input::Message(link, message)
            }
            (Segment::Frame(frame), Some(link)) => {
                let sender = self.network.peer_of(at);
                self.input(id, Input::Frame(link, frame));
                return self.note_owner(id, link, sender);
            }
            (Segment::Datagram(_) | Segment::Lost(_), _) => unreachable!("they come on no link"),
            (Segment::Fin, Some(link)) => {
                process.links.remove(link);
                Input::Closed(link)
            }
        };
        self.input(id, input);
    }

    /// The time at which this server's disk would finish `count` fsyncs.
    fn fsyncs(&mut self, id: ServerId, count: u64) -> Time {
        let slow = u64::from(self.machines[&id].slow_disk_ms) * 1000;
        self.after(count * slow.max(self.scenario.settings.fsync_us.into()))
    }

    fn schedule_disk(&mut self, id: ServerId) {
        if self
            .process(id)
            .is_some_and(|process| process.disk_due.is_none() && !process.queue.is_empty())
        {
            let due = self.fsyncs(id, 1);
            self.process(id).into_iter().for_each(|process| process.disk_due = Some(due));
        }
    }

    pub(super) fn finish_disk_write(&mut self, id: ServerId) {
        if self.machines[&id].setup.is_disk_full {
            return self.exit(id, Exit::DiskFull);
        }
        let snapshot_due = self.fsyncs(id, SNAPSHOT_FSYNCS);
        let Some(process) = self.process(id) else { return };
        process.disk_due = None;
        match process.write_batch(snapshot_due) {
            Ok(inputs) => inputs.into_iter().for_each(|input| self.input(id, input)),
            Err(error) => self.storage_failed(id, &error),
        }
    }

    pub(super) fn finish_job(&mut self, id: ServerId) {
        let settings = storage_settings(&self.scenario);
        match self.process(id).map(|process| process.run_job(&settings)) {
            Some(Ok(Some(input))) => self.input(id, input),
            Some(Err(error)) => self.storage_failed(id, &error),
            _ => {}
        }
    }

    /// A member recovers from every disk fault, so an error is a bug in the storage code.
    fn storage_failed(&mut self, id: ServerId, error: &impl Display) {
        self.report(Some(id), Breach::Storage { server: id, error: error.to_string() });
        self.kill(id, Death::Crash, false);
    }
}

/// A node knows servers by their `myid`, which may be wrong. A record shows which machines talked.
fn name_machines(record: &mut Record, me: ServerId, network: &Network) {
    record.server = Some(me);
    if let Cause::Received(envelope) = &mut record.cause {
        let from = network.other_server(envelope.connection, me).unwrap_or(envelope.from);
        (envelope.from, envelope.to) = (from, me);
    }
    for envelope in &mut record.sent {
        let to = network.other_server(envelope.connection, me).unwrap_or(envelope.to);
        (envelope.from, envelope.to) = (me, to);
    }
}
