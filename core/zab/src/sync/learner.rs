//! Sync at a learner, in the order in which it happens.
//!
//! The PROPOSALs and COMMITs between the first packet and NEWLEADER are handled as in
//! [broadcast](crate::broadcast).

use std::sync::Arc;

use crate::context::{Cx, Outcome};
use crate::decision::Abandoned;
use crate::disk::Unacked;
use crate::role::{Learner, Stage};
use crate::{App, Decision, DiskOp, Event, Packet, Roster, Switch, SyncMode, Zxid};

impl<A: App> Learner<A> {
    /// DIFF, TRUNC or SNAP.
    pub fn on_sync_packet(&mut self, packet: Packet<A>, cx: &mut Cx<A>) -> Outcome {
        let (mode, zxid) = match packet {
            Packet::Diff(zxid) if !self.wants_snap => (SyncMode::Diff, zxid),
            Packet::Trunc(zxid) if !self.wants_snap => (SyncMode::Trunc, zxid),
            Packet::Snap(zxid, _) => (SyncMode::Snap, zxid),
            _ => return self.abandon(Abandoned::UnexpectedPacket, cx),
        };
        if zxid < Zxid::ZERO || zxid.epoch() > self.epoch {
            return self.abandon(Abandoned::UnexpectedPacket, cx);
        }
        cx.explain(Decision::SyncBegun { mode, zxid, had: cx.local.history.last() });
        if cx.is_on(Switch::EpochBeforeHistory) {
            cx.write(DiskOp::CurrentEpoch(self.epoch));
        }
        if self.is_from_another_ensemble(cx) {
            // We are empty. No transaction may reach our disk under the wrong ensemble's name.
            self.save_bulletin(cx);
        }
        self.stage = Stage::Receiving;
        match packet {
            // A transaction cannot be undone, so the driver rebuilds the state from the cut log.
            Packet::Trunc(to) => {
                cx.write(DiskOp::Truncate(to));
                self.stage = Stage::Truncating { to, deferred: Vec::new() };
            }
            // The snapshot is queued for the disk at once. Otherwise a later vote could claim a
            // history that is only in memory (ZOOKEEPER-3642).
            Packet::Snap(_, state) => {
                Self::prepare_for_snapshot(&state, cx);
                cx.write(DiskOp::Install(zxid, state.clone()));
                cx.local.history.replace_with_snapshot(zxid);
                cx.tell_app(Event::Replace(state));
            }
            // DIFF changes nothing by itself. We reach its zxid only when its transactions have
            // come (ZOOKEEPER-2355).
            _ => {}
        }
        Ok(())
    }

    /// The disk has answered a TRUNC. Returns the packets that came in the meantime.
    pub fn on_truncated(&mut self, was_possible: bool, cx: &mut Cx<A>) -> Vec<Packet<A>> {
        let Stage::Truncating { to, deferred } = &mut self.stage else { return Vec::new() };
        if !was_possible {
            cx.explain(Decision::TruncImpossible { to: *to });
            self.ask_for_snap(cx);
            return Vec::new();
        }
        let deferred = std::mem::take(deferred);
        self.stage = Stage::Receiving;
        deferred
    }

    /// The protocol has no request for a snapshot, so we reconnect and report zxid −1, which every
    /// leader answers with SNAP. We keep our history until the snapshot is here.
    pub fn ask_for_snap(&mut self, cx: &mut Cx<A>) {
        cx.close(self.link);
        (self.wants_snap, self.unacked) = (true, Unacked::default());
        self.redial(1, cx);
    }

    /// NEWLEADER: we have the leader's history, and record that in `currentEpoch`.
    ///
    /// The disk works in order, so the epoch becomes durable only after the history. The other way
    /// round, a crash in between would leave a server that wins elections with the new epoch but
    /// lacks committed transactions (ZOOKEEPER-4643).
    pub fn on_new_leader(&mut self, roster: Option<Arc<Roster>>, cx: &mut Cx<A>) {
        let last_zxid = cx.local.history.last();
        cx.explain(Decision::NewLeaderReceived { epoch: self.epoch, last_zxid });
        self.save_bulletin(cx);
        self.on_offered(roster, cx);
        let seq = cx.save_current_epoch(self.epoch);
        self.stage = Stage::SavingHistory { seq, last_zxid };
    }

    /// The leader will commit its history on the strength of this ACK, so we send it only now that
    /// both history and epoch are durable (ZOOKEEPER-4646).
    pub fn on_history_saved(&mut self, last_zxid: Zxid, cx: &mut Cx<A>) {
        cx.explain(Decision::NewLeaderAcked { epoch: self.epoch, last_zxid });
        cx.send(self.link, Packet::Ack(Zxid::new(self.epoch, 0)));
        (self.stage, self.last_heard) = (Stage::AwaitingUpToDate, cx.now);
    }

    /// UPTODATE: the history is committed, so we may show it to clients. Like Apache's learners,
    /// we acknowledge this packet too, though no leader waits for that.
    pub fn on_up_to_date(&mut self, cx: &mut Cx<A>) -> Outcome {
        self.activate_offered(cx)?;
        cx.explain(Decision::UpToDate { leader: self.leader, epoch: self.epoch });
        cx.send(self.link, Packet::Ack(Zxid::new(self.epoch, 0)));
        cx.start_serving(self.epoch, false);
        self.stage = Stage::Serving;
        Ok(())
    }
}
