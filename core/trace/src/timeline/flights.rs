//! Tracks messages from when they are sent until they arrive or are lost.

use std::collections::VecDeque;

use zabscope_node::{Decision, Port, ServerId};

use super::Position;
use crate::{Cause, Class, Envelope, Record, Wire};

/// A bound is needed because messages to an unwatched server are never seen to arrive.
const MAX_FLIGHTS: usize = 2048;
const MAX_WRITTEN_OFF: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flight {
    pub envelope: Envelope,
    pub sent_at: Position,
    /// The message's index among those sent at `sent_at`.
    pub slot: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    InFlight,
    Arrived(Position),
    /// The message's connection closed, or its receiver died, at this position.
    Lost(Position),
    /// The message is no longer in flight, but no record shows its arrival.
    Unseen,
}

/// Where a received message was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub sent_at: Position,
    /// Paired by content, because the two ends numbered the message differently.
    pub inferred: bool,
}

/// What one record did to the messages in flight.
#[derive(Default)]
pub(super) struct Traffic {
    pub origin: Option<Origin>,
    pub ended: Vec<(Flight, Fate)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Flights {
    /// In the order of sending.
    pub flying: VecDeque<Flight>,
    /// Messages presumed lost. Merging cannot order a close or a crash against the last receipts
    /// before it, so such a message may turn out to have arrived.
    pub written_off: VecDeque<(Flight, Fate)>,
}

impl Flights {
    pub fn apply(
        &mut self,
        position: Position,
        record: &Record,
        is_down: impl Fn(ServerId) -> bool,
    ) -> Traffic {
        let mut traffic = Traffic::default();
        let lost = Fate::Lost(position);
        let mut lose = |flights: &mut Self, doomed: &dyn Fn(&Envelope) -> bool| {
            flights.end(&mut traffic.ended, |flight| doomed(&flight.envelope).then_some(lost));
        };
        let me = record.server;
        if let Cause::Closed { peer, port, connection } = record.cause {
            lose(self, &|e| {
                let ends = [Some(e.from), Some(e.to)];
                (e.connection, e.message.port()) == (connection, port)
                    && ends.contains(&me)
                    && (peer.is_none() || ends.contains(&peer))
            });
        }
        if let Some(id) = record.death() {
            lose(self, &|e| e.to == id || (e.from == id && !e.message.is_datagram()));
        }
        if let Cause::Lost(dropped) = &record.cause {
            lose(self, &|e| e == dropped);
        }
        for decision in &record.decisions {
            let from = match *decision {
                Decision::LearnerDropped { learner, .. } => Some(learner),
                Decision::LeaderAbandoned { .. }
                | Decision::Abdicated { .. }
                | Decision::HandedOver { .. } => None,
                _ => continue,
            };
            lose(self, &|e| {
                (Some(e.to), e.message.port()) == (me, Port::Quorum)
                    && from.is_none_or(|from| from == e.from)
                    && !matches!(&record.cause, Cause::Received(received) if received == e)
            });
        }
        if let Cause::Gap { .. } = record.cause {
            self.end(&mut traffic.ended, |Flight { envelope, .. }| {
                let may_have_arrived =
                    Some(envelope.to) == me && envelope.message.class() == Class::Transaction;
                may_have_arrived.then_some(Fate::Unseen)
            });
        }
        if let Cause::Received(envelope) = &record.cause {
            self.land(position, envelope, &mut traffic);
        }
        for (slot, envelope) in record.sent.iter().enumerate() {
            let flight = Flight { envelope: envelope.clone(), sent_at: position, slot };
            match is_down(envelope.to) {
                true => traffic.ended.push((flight, lost)),
                false => self.flying.push_back(flight),
            }
        }
        let newly_lost = traffic.ended.iter().filter(|(_, fate)| *fate == lost);
        self.written_off.extend(newly_lost.cloned());
        self.written_off.drain(..self.written_off.len().saturating_sub(MAX_WRITTEN_OFF));
        let excess = self.flying.len().saturating_sub(MAX_FLIGHTS);
        traffic.ended.extend(self.flying.drain(..excess).map(|flight| (flight, Fate::Unseen)));
        traffic
    }

    fn land(&mut self, position: Position, received: &Envelope, traffic: &mut Traffic) {
        let exact = self.flying.iter().position(|flight| flight.envelope == *received);
        let mourned = || self.written_off.iter().position(|(it, _)| it.envelope == *received);
        if exact.is_none()
            && let Some((flight, _)) = mourned().and_then(|index| self.written_off.remove(index))
        {
            traffic.origin = Some(Origin { sent_at: flight.sent_at, inferred: false });
            return traffic.ended.push((flight, Fate::Arrived(position)));
        }
        // The second copy of a datagram was never sent.
        if exact.is_none() && received.message.is_datagram() {
            return;
        }
        let alike = || self.flying.iter().position(|flight| flight.envelope.is_like(received));
        let Some(landed) = exact.or_else(alike).and_then(|index| self.flying.remove(index)) else {
            return;
        };
        traffic.origin = Some(Origin { sent_at: landed.sent_at, inferred: exact.is_none() });
        // Links are FIFO, and a new link replaces the old, so no earlier message can still arrive.
        let this = &landed.envelope;
        self.end(&mut traffic.ended, |Flight { envelope: other, sent_at, slot }| {
            let overtaken = (*sent_at, *slot) < (landed.sent_at, landed.slot)
                && (other.from, other.to) == (this.from, this.to)
                && other.message.port() == this.message.port()
                && !matches!(this.message, Wire::Handshake(_) | Wire::Datagram(_));
            let same_link = other.connection == this.connection;
            overtaken.then_some(if same_link { Fate::Unseen } else { Fate::Lost(position) })
        });
        traffic.ended.push((landed, Fate::Arrived(position)));
    }

    fn end(&mut self, ended: &mut Vec<(Flight, Fate)>, fate: impl Fn(&Flight) -> Option<Fate>) {
        self.flying
            .retain(|flight| fate(flight).map(|fate| ended.push((flight.clone(), fate))).is_none());
    }
}

impl Envelope {
    /// Whether `other` could be the same message with different numbering.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.from, self.to, self.message) == (other.from, other.to, other.message)
    }
}
