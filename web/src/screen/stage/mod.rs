//! The servers: a ring of cards while they elect, rows of logs from sync onward.

mod card;
mod geometry;
mod log;
mod ring;
mod rows;

use yew::prelude::*;
use zabscope_core::{Phase, ServerId};
use zabscope_trace::timeline::{Flight, Presence};
use zabscope_trace::{Cause, Envelope, Evidence, Fault, Wire};

use super::View;
pub(super) use card::side_name;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Ring,
    Rows,
}

pub(super) fn stage(view: &View) -> Html {
    let fits = view.scene.cards.len() <= geometry::MAX_CARDS && !view.settings.is_narrow();
    let natural = if view.scene.phase < Phase::Sync { Layout::Ring } else { Layout::Rows };
    match view.options.pinned.unwrap_or(natural) {
        Layout::Ring if fits => ring::ring(view),
        _ => rows::rows(view),
    }
}

impl View<'_> {
    /// The server that this step is about.
    fn actor(&self) -> Option<ServerId> {
        let record = &self.step?.record;
        match &record.cause {
            Cause::Fault(fault) => fault.server(),
            _ => record.server,
        }
    }

    /// The message that this step delivers.
    fn delivered(&self) -> Option<&Envelope> {
        match &self.step?.record.cause {
            Cause::Received(envelope) => Some(envelope),
            _ => None,
        }
    }

    /// The messages on their way that are worth showing, oldest first.
    fn flights(&self) -> impl Iterator<Item = &Envelope> {
        let shown = |flight: &&Flight| {
            let routine = matches!(flight.envelope.message, Wire::Ping | Wire::Handshake(_));
            let receiver = self.scene.cards.get(&flight.envelope.to);
            // Only a server that reports its steps will be seen to receive anything.
            let watched = receiver.is_some_and(|card| {
                card.presence != Presence::Unreachable
                    && card.seen.is_some_and(|seen| seen.evidence == Evidence::Node)
            });
            watched && (self.options.show_routine || !routine)
        };
        self.scene.in_flight().filter(shown).map(|flight| &flight.envelope)
    }

    /// Which group of the partition a server is in. Those not listed form one more.
    fn side(&self, id: ServerId) -> Option<usize> {
        self.scene.faults.iter().find_map(|fault| match fault {
            Fault::Partition(groups) => {
                Some(groups.iter().position(|group| group.contains(&id)).unwrap_or(groups.len()))
            }
            _ => None,
        })
    }
}
