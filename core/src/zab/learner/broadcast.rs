//! Broadcast, the learner's half: log, acknowledge after fsync, apply on commit.
//!
//! Sync uses the same path, so a proposal can be committed on either side of NEWLEADER
//! (ZOOKEEPER-4394).

use super::{Learner, Outcome, Stage};
use crate::decision::Abandoned;
use crate::service::Request;
use crate::zab::Cx;
use crate::{Decision, Packet, Rules, Txn, Zxid};

impl Learner {
    pub fn forward(&self, request: &Request, cx: &mut Cx<impl Rules>) {
        let Request { session, op, .. } = *request;
        cx.out.explain_txn(|| Decision::Forwarded { leader: self.leader, session, op });
        self.tell_leader(Packet::Request(request.clone()), cx);
    }

    pub(super) fn log_proposal(&mut self, txn: Txn, cx: &mut Cx<impl Rules>) -> Outcome {
        let zxid = txn.zxid;
        if self.is_in_snapshot(zxid, cx) {
            return Ok(());
        }
        if !zxid.can_follow(cx.local.history.last()) || zxid.epoch() > self.epoch {
            return self.found_gap(zxid, cx);
        }
        cx.out.explain_txn(|| Decision::Logged { zxid });
        let seq = cx.log(txn);
        if !cx.config().is_observer() {
            self.unacked.push(seq, zxid);
            self.ack_durable(cx);
        }
        Ok(())
    }

    /// An Apache leader wants one ACK for each proposal, and none before that of NEWLEADER.
    pub(super) fn ack_durable(&mut self, cx: &mut Cx<impl Rules>) {
        while self.is_synced()
            && let Some(zxid) = self.unacked.pop_durable(&cx.local.disk)
        {
            cx.out.explain_txn(|| Decision::Acked { zxid });
            cx.send(self.link, Packet::Ack(zxid));
        }
    }

    pub(super) fn commit(&mut self, zxid: Zxid, cx: &mut Cx<impl Rules>) -> Outcome {
        if self.is_in_snapshot(zxid, cx) {
            return Ok(());
        }
        if cx.local.history.pending().front().is_none_or(|oldest| oldest.zxid != zxid) {
            return self.found_gap(zxid, cx);
        }
        cx.apply_next();
        cx.out.explain_txn(|| Decision::Applied { zxid });
        if let Stage::Receiving = self.stage {
            // The ACK of NEWLEADER will cover it.
            self.unacked.forget_oldest();
        }
        Ok(())
    }

    /// Apache goes on committing while it sends a snapshot, and may repeat what is in it.
    fn is_in_snapshot(&self, zxid: Zxid, cx: &Cx<impl Rules>) -> bool {
        !matches!(self.stage, Stage::Serving) && zxid <= cx.local.history.applied()
    }

    /// A history with a hole is never accepted (ZOOKEEPER-4925). The same DIFF would only
    /// come again, so during sync we ask for a snapshot.
    fn found_gap(&mut self, got: Zxid, cx: &mut Cx<impl Rules>) -> Outcome {
        let last = cx.local.history.last();
        if !matches!(self.stage, Stage::Receiving) || self.wants_snap {
            return Err(Abandoned::Gap { got, last });
        }
        cx.explain(Decision::DiffHasGap { got, last });
        self.ask_for_snap(cx);
        Ok(())
    }
}
