//! Broadcast, the leader's half: propose, count ACKs, and commit in zxid order.

use std::collections::VecDeque;

use super::{Handler, Leader, Stage, Step};
use crate::decision::Abdication;
use crate::zab::disk::Unacked;
use crate::zab::{Cx, Event, Local, Origin};
use crate::{Decision, LinkId, Packet, Rules, ServerId, Tally, Time, Txn, Zxid};

#[derive(Clone, Debug)]
pub struct Broadcast {
    /// The leader's own log is durable up to here.
    own_acked: Zxid,
    own_unacked: Unacked,
    /// Each `sync`, with the last zxid proposed before it.
    syncs: VecDeque<(Zxid, Origin)>,
    /// `None` for a standalone server, which has nobody to ping.
    pub(super) next_ping: Option<Time>,
    pub(super) pings: u64,
}

impl Broadcast {
    pub fn new(cx: &Cx<impl Rules>) -> Self {
        Self {
            own_acked: cx.local.history.last(),
            own_unacked: Unacked::default(),
            syncs: VecDeque::new(),
            next_ping: (!cx.config().is_standalone()).then(|| cx.now + cx.config().tick / 2),
            pings: 0,
        }
    }
}

impl Leader {
    /// `None` until established.
    pub fn next_zxid(&self, cx: &Cx<impl Rules>) -> Result<Option<Zxid>, Abdication> {
        let last_zxid = cx.local.history.last();
        match self.step {
            Step::Established(_)
                if last_zxid.next().counter() >= cx.local.rules.counter_limit()
                    && !cx.config().is_standalone() =>
            {
                Err(Abdication::Rollover { last_zxid })
            }
            Step::Established(_) => Ok(Some(last_zxid.next())),
            _ => Ok(None),
        }
    }

    pub fn propose(&mut self, txn: Txn, cx: &mut Cx<impl Rules>) {
        let Step::Established(broadcast) = &mut self.step else { return };
        for (&link, handler) in self.learners.iter_mut().filter(|(_, handler)| handler.votes) {
            handler.relay(link, Packet::Proposal(txn.clone()), cx);
        }
        let zxid = txn.zxid;
        broadcast.own_unacked.push(cx.log(txn), zxid);
        self.count_own_acks(cx);
    }

    /// The leader's own ACK waits for its fsync, like any other.
    pub(super) fn count_own_acks(&mut self, cx: &mut Cx<impl Rules>) {
        while let Step::Established(broadcast) = &mut self.step
            && let Some(zxid) = broadcast.own_unacked.pop_durable(&cx.local.disk)
        {
            broadcast.own_acked = zxid;
            self.commit_acked(cx.id(), zxid, cx);
        }
    }

    /// A follower logs in order, so its ACK also vouches for all before it.
    pub(super) fn count_ack(&mut self, link: LinkId, zxid: Zxid, cx: &mut Cx<impl Rules>) {
        let Some(handler) = self.learners.get_mut(&link) else { return };
        if handler.votes && handler.acked < zxid && zxid <= cx.local.history.last() {
            handler.acked = zxid;
            let from = handler.id;
            self.commit_acked(from, zxid, cx);
        }
    }

    fn commit_acked(&mut self, from: ServerId, acked: Zxid, cx: &mut Cx<impl Rules>) {
        if acked <= cx.local.history.applied() {
            return;
        }
        cx.out.explain_txn(|| Decision::AckCounted {
            from,
            zxid: acked,
            tally: self.acks_for(acked, cx.local),
        });
        while let Some(oldest) = cx.local.history.pending().front()
            && self.acks_for(oldest.zxid, cx.local).is_quorum()
            && let Some(txn) = cx.apply_next()
        {
            cx.out.explain_txn(|| Decision::Committed { zxid: txn.zxid });
            for (&link, handler) in &mut self.learners {
                let packet = if handler.votes {
                    Packet::Commit(txn.zxid)
                } else {
                    Packet::Inform(txn.clone())
                };
                handler.relay(link, packet, cx);
            }
            self.answer_syncs(cx);
        }
    }

    fn acks_for(&self, zxid: Zxid, local: &Local<impl Rules>) -> Tally {
        let own = matches!(&self.step, Step::Established(broadcast) if broadcast.own_acked >= zxid);
        let followers =
            self.learners.values().filter(|handler| handler.votes && handler.acked >= zxid);
        local.tally(usize::from(own) + followers.count())
    }

    /// A `sync` is answered once all that was proposed before it is committed. No quorum
    /// is asked, so a deposed leader can still answer one.
    pub fn queue_sync(&mut self, origin: Origin, cx: &mut Cx<impl Rules>) {
        if let Step::Established(broadcast) = &mut self.step {
            broadcast.syncs.push_back((cx.local.history.last(), origin));
            self.answer_syncs(cx);
        }
    }

    fn answer_syncs(&mut self, cx: &mut Cx<impl Rules>) {
        let Step::Established(broadcast) = &mut self.step else { return };
        while let Some(&(after, origin)) = broadcast.syncs.front()
            && after <= cx.local.history.applied()
        {
            broadcast.syncs.pop_front();
            match origin.link {
                None => cx.events.push_back(Event::Synced),
                Some(link) if self.learners.contains_key(&link) => cx.send(link, Packet::Sync),
                Some(_) => {}
            }
        }
    }
}

impl Handler {
    /// A learner is part of the broadcast from the moment its sync begins.
    fn relay(&mut self, link: LinkId, packet: Packet, cx: &mut Cx<impl Rules>) {
        match &mut self.stage {
            Stage::Joined | Stage::Offered | Stage::Promised { .. } => {}
            Stage::Catching(catching) => catching.hold(packet),
            Stage::Syncing | Stage::Synced | Stage::Serving => cx.send(link, packet),
        }
    }
}
