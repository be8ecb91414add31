//! Broadcast at the leader: propose, count ACKs, and commit in zxid order.

use std::collections::BTreeMap;

use crate::context::{Cx, Local, Outcome, RoleEnded};
use crate::decision::Abdication;
use crate::role::{Broadcast, Handler, Leader, Progress, Step};
use crate::{App, Decision, Event, LinkId, Origin, Packet, ServerId, Tally, Txn, Zxid};

impl<A: App> Leader<A> {
    /// The zxid for the next proposal, or `None` if we are not yet established.
    pub fn next_zxid(&self, cx: &mut Cx<A>) -> Result<Option<Zxid>, RoleEnded> {
        let Step::Established(_) = self.step else { return Ok(None) };
        let last_zxid = cx.local.history.last();
        let is_used_up = last_zxid.next().counter() >= cx.local.rules.counter_limit;
        if is_used_up && !cx.config().is_standalone() {
            // A new election brings a new epoch, whose counter starts again.
            return cx.abdicate(Abdication::Rollover { last_zxid });
        }
        Ok(Some(last_zxid.next()))
    }

    /// Sends the transaction to every follower, and logs it ourselves at the same time.
    pub fn propose(&mut self, txn: Txn, cx: &mut Cx<A>) -> Outcome {
        let Step::Established(broadcast) = &mut self.step else { return Ok(()) };
        if let Some(roster) = A::roster_in_txn(&txn) {
            cx.save_next(Some(roster.into()));
        }
        for (&link, handler) in self.learners.iter_mut().filter(|(_, handler)| handler.votes) {
            handler.relay(link, Packet::Proposal(txn.clone()), cx);
        }
        let zxid = txn.zxid;
        broadcast.own_unacked.push(cx.log(txn), zxid);
        self.count_own_acks(cx)
    }

    /// The leader counts toward the quorum like any follower: only after its own fsync.
    pub fn count_own_acks(&mut self, cx: &mut Cx<A>) -> Outcome {
        while let Step::Established(broadcast) = &mut self.step
            && let Some(zxid) = broadcast.own_unacked.pop_durable(&cx.local.disk)
        {
            broadcast.own_acked = zxid;
            self.commit_if_quorum(cx.id(), zxid, cx)?;
        }
        Ok(())
    }

    /// ACK. A follower logs in order, so it also has every transaction before this one.
    pub fn on_ack(&mut self, link: LinkId, zxid: Zxid, cx: &mut Cx<A>) -> Outcome {
        let Some(handler) = self.learners.get_mut(&link) else { return Ok(()) };
        if handler.votes && handler.acked < zxid && zxid <= cx.local.history.last() {
            handler.acked = zxid;
            let from = handler.info.id;
            self.commit_if_quorum(from, zxid, cx)?;
        }
        Ok(())
    }

    /// Commits the oldest proposals, for as long as a quorum has acknowledged them.
    fn commit_if_quorum(&mut self, from: ServerId, acked: Zxid, cx: &mut Cx<A>) -> Outcome {
        if acked <= cx.local.history.applied() {
            return Ok(());
        }
        let tally = || self.acks_for(acked, cx.local);
        cx.out.reasons.explain_txn(|| Decision::AckCounted { from, zxid: acked, tally: tally() });
        while let Some(oldest) = cx.local.history.pending().front()
            && self.acks_for(oldest.zxid, cx.local).is_quorum()
            && let Some(txn) = cx.apply_next()
        {
            cx.explain_txn(|| Decision::Committed { zxid: txn.zxid });
            match &cx.config().membership.next {
                Some(next) if next.version == txn.zxid => {
                    self.commit_change(txn, next.clone(), cx)?
                }
                _ => self.announce_commit(txn, cx),
            }
            self.answer_flushes(cx);
        }
        Ok(())
    }

    fn announce_commit(&mut self, txn: Txn, cx: &mut Cx<A>) {
        for (&link, handler) in &mut self.learners {
            let packet = match handler.votes {
                true => Packet::Commit(txn.zxid),
                false => Packet::Inform(txn.clone()),
            };
            handler.relay(link, packet, cx);
        }
    }

    /// Judges the set of servers that have `zxid` on disk.
    fn acks_for(&self, zxid: Zxid, local: &Local<A>) -> Tally {
        local.quorums.tally(|voter| match &self.step {
            Step::Established(broadcast) if voter == local.config.id => broadcast.own_acked >= zxid,
            _ => self.follower(voter).is_some_and(|follower| follower.acked >= zxid),
        })
    }

    /// A client's `sync` is answered once all that was proposed before it is committed. As in
    /// Apache, no quorum is asked, so a leader that has been replaced can still answer one.
    pub fn flush(&mut self, origin: Origin, cx: &mut Cx<A>) {
        if let Step::Established(broadcast) = &mut self.step {
            broadcast.flushes.push_back((cx.local.history.last(), origin));
            self.answer_flushes(cx);
        }
    }

    fn answer_flushes(&mut self, cx: &mut Cx<A>) {
        let Step::Established(broadcast) = &mut self.step else { return };
        while let Some(&(after, origin)) = broadcast.flushes.front()
            && after <= cx.local.history.applied()
        {
            broadcast.flushes.pop_front();
            match origin.link {
                None => cx.tell_app(Event::Flushed),
                Some(link) if self.learners.contains_key(&link) => cx.send(link, Packet::Sync),
                Some(_) => {}
            }
        }
    }

    /// A standalone server is a quorum by itself. It skips the first three phases and takes no new
    /// epoch, so its zxids go on from where its log ends.
    pub fn standalone(cx: &mut Cx<A>) -> Self {
        let last_zxid = cx.local.history.last();
        let epoch = last_zxid.epoch();
        cx.explain(Decision::Established { epoch, last_zxid });
        cx.note_self();
        cx.start_serving(epoch, true);
        let step = Step::Established(Broadcast::start(cx));
        Self { epoch, step, learners: BTreeMap::new(), ping_rounds: 0 }
    }
}

impl<A: App> Handler<A> {
    /// A learner gets the broadcast from the moment its sync begins, so it misses nothing.
    pub fn relay(&mut self, link: LinkId, packet: Packet<A>, cx: &mut Cx<A>) {
        match &mut self.progress {
            Progress::Joined | Progress::Offered | Progress::Promised { .. } => {}
            Progress::ReadingLog(source) => source.hold(packet),
            Progress::Syncing | Progress::Synced | Progress::Serving => cx.send(link, packet),
        }
    }
}
