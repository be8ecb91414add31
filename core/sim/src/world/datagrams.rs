//! Carries the datagrams of the older elections.

use std::time::Duration;

use zabscope_node::{Datagram, Input, ServerId};
use zabscope_trace::{Cause, Envelope};

use super::World;
use crate::network::{End, Host, Pipe, Segment};

/// The second copy of a datagram comes this many latencies after the first.
const LATENCIES_TO_SECOND_COPY: u32 = 3;

impl World {
    pub(super) fn post(&mut self, from: ServerId, to: ServerId, datagram: Datagram) {
        let latency = Duration::from_micros(self.scenario.settings.latency_us.into());
        let due = self.transit();
        let number = self.network.post(from, to, datagram, due, latency * LATENCIES_TO_SECOND_COPY);
        // Equal datagrams may be on their way at once, so the record gets this one's number.
        let record = self.records.iter_mut().flat_map(|records| records.last_mut());
        let is_it = |it: &&mut Envelope| it.message.is_datagram() && it.connection == 0;
        if let Some(envelope) = record.flat_map(|record| &mut record.sent).find(is_it) {
            envelope.connection = number;
        }
    }

    /// Whether nobody will get a datagram in this pipe, if it arrives now.
    pub(super) fn drops(&self, pipe: &Pipe) -> bool {
        let is_down = matches!(pipe.to, Host::Server(to) if self.machines[&to].process.is_none());
        is_down || self.network.is_cut(pipe.from, pipe.to, pipe.port)
    }

    pub(super) fn deliver_datagram(&mut self, at: End) {
        let pipe = self.network.pipe(at);
        let (Host::Server(from), Host::Server(to)) = (pipe.from, pipe.to) else { return };
        let (is_dropped, connection) = (self.drops(pipe), at.connection);
        match self.network.receive(at, self.now) {
            Some(Segment::Datagram(datagram)) if !is_dropped => {
                let known = self.records.as_ref().map_or(0, Vec::len);
                self.input(to, Input::Datagram(from, datagram));
                let record = self.records.as_mut().and_then(|records| records.get_mut(known));
                if let Some(Cause::Received(envelope)) = record.map(|record| &mut record.cause) {
                    envelope.connection = connection;
                }
            }
            // A message for a server that is down is shown as lost when it is sent.
            Some(Segment::Datagram(it) | Segment::Lost(it))
                if self.machines[&to].process.is_some() =>
            {
                self.note(None, || {
                    Cause::Lost(Envelope { connection, ..Envelope::of_datagram(from, to, it) })
                });
            }
            _ => {}
        }
    }
}
