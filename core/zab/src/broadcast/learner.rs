//! Broadcast at a learner: log each proposal, acknowledge it after fsync, apply it on COMMIT.
//!
//! The transactions of a sync take the same path. So it does not matter whether NEWLEADER comes
//! between a proposal and its COMMIT (ZOOKEEPER-4394).

use crate::context::{Cx, Outcome};
use crate::decision::Abandoned;
use crate::role::{Learner, Stage};
use crate::{App, Decision, Packet, Txn, Zxid};

impl<A: App> Learner<A> {
    /// PROPOSAL: log the transaction. It is not applied until it is committed.
    pub fn on_proposal(&mut self, txn: Txn, cx: &mut Cx<A>) -> Outcome {
        let zxid = txn.zxid;
        self.prepare_for(&txn, cx)?;
        if self.is_repeat_of_snapshot(zxid, cx) {
            return Ok(());
        }
        if !zxid.can_follow(cx.local.history.last()) || zxid.epoch() > self.epoch {
            return self.refuse_gap(zxid, cx);
        }
        cx.explain_txn(|| Decision::Logged { zxid });
        let seq = cx.log(txn);
        if !cx.config().is_observer() {
            self.unacked.push(seq, zxid);
            self.ack_durable(cx);
        }
        Ok(())
    }

    /// Sends an ACK for each proposal that has reached the disk. None may go before the ACK of
    /// NEWLEADER, so every ACK comes from a server whose `currentEpoch` is the leader's.
    pub fn ack_durable(&mut self, cx: &mut Cx<A>) {
        while self.is_synced()
            && let Some(zxid) = self.unacked.pop_durable(&cx.local.disk)
        {
            cx.explain_txn(|| Decision::Acked { zxid });
            cx.send(self.link, Packet::Ack(zxid));
        }
    }

    /// COMMIT: apply the oldest pending transaction, which must be the one that is named.
    pub fn on_commit(&mut self, zxid: Zxid, cx: &mut Cx<A>) -> Outcome {
        if self.is_repeat_of_snapshot(zxid, cx) {
            return Ok(());
        }
        if cx.local.history.pending().front().is_none_or(|oldest| oldest.zxid != zxid) {
            return self.refuse_gap(zxid, cx);
        }
        cx.apply_next();
        cx.explain_txn(|| Decision::Applied { zxid });
        if let Stage::Receiving = self.stage {
            // This transaction is part of the sync, so the ACK of NEWLEADER covers it.
            self.unacked.forget_oldest();
        }
        Ok(())
    }

    /// We never accept a history with a hole (ZOOKEEPER-4925). During sync we ask for a snapshot,
    /// because after a new election the leader would only send the same DIFF again.
    #[track_caller]
    fn refuse_gap(&mut self, got: Zxid, cx: &mut Cx<A>) -> Outcome {
        let last = cx.local.history.last();
        if !matches!(self.stage, Stage::Receiving) || self.wants_snap {
            return self.abandon(Abandoned::Gap { got, last }, cx);
        }
        cx.explain(Decision::DiffHasGap { got, last });
        self.ask_for_snap(cx);
        Ok(())
    }

    /// Passes on a packet of the application's, if we are serving.
    pub fn tell_leader(&self, packet: Packet<A>, cx: &mut Cx<A>) {
        if let Stage::Serving = self.stage {
            cx.send(self.link, packet);
        }
    }
}
