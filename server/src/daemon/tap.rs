//! Records the node's steps for the log and the inspector, at a cost that stays small.

use std::time::Duration;

use zabscope_node::{Detail, Input, LinkId, Node, Now, Outbox, Time};
use zabscope_trace::observed::Load;
use zabscope_trace::{Cause, Observation, Record, Recorder};

use super::counts::Counts;
use super::journal;
use crate::daemon::inspector::Feed;

/// Transactions are recorded until this many records have been made in one period. That is
/// more than anyone can watch, and under 1% of a core.
const BUDGET: u32 = 400;
const PERIOD: Duration = Duration::from_secs(1);
/// The most transactions kept in one record. A DIFF can send 250,000 packets in one step, and the
/// feed keeps records for a long time.
const MAX_TRANSACTIONS: usize = 128;

pub struct Tap {
    recorder: Recorder,
    feed: Feed,
    period_ends: Time,
    spent: u32,
    /// Steps that a viewer would have seen but for the budget.
    lost: u64,
    /// Whether a `Gap` has been published in this period.
    is_skipping: bool,
    watched: bool,
}

impl Tap {
    pub fn new(boot: u64, feed: Feed) -> Self {
        let recorder = Recorder::new(boot);
        Self {
            recorder,
            feed,
            period_ends: Time(0),
            spent: 0,
            lost: 0,
            is_skipping: false,
            watched: false,
        }
    }

    pub fn name_connection(&mut self, link: LinkId, name: u64) {
        self.recorder.name_connection(link, name);
    }

    /// How much to record in the turn that begins now.
    pub fn detail(&mut self, node: &Node, now: Now) -> Detail {
        self.watched = self.feed.is_watched();
        if now.time >= self.period_ends {
            (self.period_ends, self.spent) = (now.time + PERIOD, 0);
            self.report_gap(node, now);
        }
        if self.watched && self.spent < BUDGET { Detail::Transactions } else { Detail::Protocol }
    }

    /// When a `Gap` is due.
    pub fn deadline(&self) -> Option<Time> {
        (self.lost > 0).then_some(self.period_ends)
    }

    pub fn handle(
        &mut self,
        node: &mut Node,
        now: Now,
        input: Input,
        out: &mut Outbox,
        counts: &mut Counts,
    ) {
        let is_step = matches!(input, Input::Message(..) | Input::Durable(_));
        let Some(mut record) = self.recorder.handle(node, now, input, out) else {
            self.lost += u64::from(self.watched && is_step);
            // At once, or a viewer would take what has arrived for still on its way.
            if !self.is_skipping {
                self.report_gap(node, now);
            }
            return;
        };
        self.spent += 1;
        if self.spent >= BUDGET {
            out.reasons.detail = Detail::Protocol;
        }
        for decision in &record.decisions {
            journal::log(decision);
            counts.note_decision(decision, now.time);
        }
        record.abridge(MAX_TRANSACTIONS);
        self.feed.publish(record);
    }

    /// Publishes the current status. The last record may be stale, since writes are not recorded
    /// while there is no viewer.
    pub fn publish_status(&mut self, node: &Node, now: Now, load: Load) {
        self.publish(Cause::Observed(Observation::Poll { changed: false }), node, now, Some(load));
    }

    fn report_gap(&mut self, node: &Node, now: Now) {
        let lost = std::mem::take(&mut self.lost);
        self.is_skipping = lost > 0;
        if self.is_skipping {
            self.publish(Cause::Gap { lost }, node, now, None);
        }
    }

    fn publish(&mut self, cause: Cause, node: &Node, now: Now, load: Option<Load>) {
        let bare = self.recorder.record(node.config().id, now, cause);
        let (status, load) = (Some(Box::new(node.status())), load.map(Box::new));
        self.feed.publish(Record { wall_ms: Some(now.wall_ms), status, load, ..bare });
    }
}
