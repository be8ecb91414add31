//! Which phase handles each packet, and each completed disk write.
//!
//! A packet that does not fit the receiver's stage ends the connection.

use crate::context::{Cx, Outcome};
use crate::decision::{Abandoned, Dropped};
use crate::role::{Leader, Learner, Progress, Stage, Step};
use crate::{App, Decision, Event, LinkId, Origin, Packet, Phase, Zxid};

impl<A: App> Leader<A> {
    pub fn receive(&mut self, link: LinkId, packet: Packet<A>, cx: &mut Cx<A>) -> Outcome {
        let Some(handler) = self.learners.get_mut(&link) else { return Ok(()) };
        handler.last_heard = cx.now;
        let origin = Origin { server: handler.info.id, link: Some(link) };
        match (&handler.progress, packet) {
            (Progress::Offered, Packet::AckEpoch { current_epoch, last_zxid }) => {
                return self.on_ack_epoch(link, current_epoch, last_zxid, cx);
            }
            // The ACK of NEWLEADER is known by its zxid, not by coming first: an Apache learner may
            // acknowledge a transaction of the sync before it (ZOOKEEPER-4685).
            (Progress::Syncing, Packet::Ack(zxid)) if zxid == Zxid::new(self.epoch, 0) => {
                return self.on_new_leader_ack(link, cx);
            }
            (Progress::Syncing | Progress::Synced, Packet::Ack(_)) => {}
            (Progress::Serving, Packet::Ack(zxid)) => return self.on_ack(link, zxid, cx),
            (Progress::Serving, Packet::PingEcho(_, echo)) => self.on_ping_echo(link, echo, cx),
            (Progress::Serving, Packet::Request(it)) => cx.tell_app(Event::Request(origin, it)),
            (Progress::Serving, Packet::Aside(it)) => cx.tell_app(Event::Aside(origin, it)),
            _ => self.drop_learner(link, Dropped::UnexpectedPacket, cx),
        }
        Ok(())
    }

    pub fn on_durable(&mut self, cx: &mut Cx<A>) -> Outcome {
        let is_durable = |seq| cx.local.disk.is_durable(seq);
        match self.step {
            Step::SavingAcceptedEpoch(seq) if is_durable(seq) => self.on_accepted_epoch_saved(cx),
            Step::SavingCurrentEpoch(seq) if is_durable(seq) => self.on_current_epoch_saved(cx)?,
            _ => self.count_own_acks(cx)?,
        }
        Ok(())
    }

    pub fn on_closed(&mut self, link: LinkId, cx: &mut Cx<A>) {
        if let Some(handler) = self.learners.remove(&link) {
            let learner = handler.info.id;
            cx.explain(Decision::LearnerDropped { learner, why: Dropped::LinkClosed });
        }
    }
}

impl<A: App> Learner<A> {
    pub fn receive(&mut self, link: LinkId, packet: Packet<A>, cx: &mut Cx<A>) -> Outcome {
        if link != self.link {
            return Ok(());
        }
        self.last_heard = cx.now;
        let sync_has_begun = self.phase() >= Phase::Sync;
        match (&mut self.stage, packet) {
            (Stage::AwaitingLeaderInfo, Packet::LeaderInfo { epoch, bulletin }) => {
                return self.on_leader_info(epoch, bulletin, cx);
            }
            (_, Packet::Bulletin(bulletin)) if self.bulletin.is_some() => {
                self.bulletin = Some(bulletin);
                self.update_bulletin(cx);
            }
            (Stage::AwaitingSync, packet) => return self.on_sync_packet(packet, cx),
            (Stage::Truncating { deferred, .. }, packet) => deferred.push(packet),
            (Stage::Receiving, Packet::NewLeader(epoch, roster)) if epoch == self.epoch => {
                self.on_new_leader(roster, cx);
            }
            (Stage::AwaitingUpToDate, Packet::UpToDate) => return self.on_up_to_date(cx),
            (_, Packet::Proposal(txn)) if sync_has_begun => return self.on_proposal(txn, cx),
            (_, Packet::Commit(zxid)) if sync_has_begun => return self.on_commit(zxid, cx),
            (_, Packet::Inform(txn)) if sync_has_begun => {
                let zxid = txn.zxid;
                self.on_proposal(txn, cx)?;
                return self.receive(link, Packet::Commit(zxid), cx);
            }
            (_, Packet::CommitAndActivate { zxid, leader }) if sync_has_begun => {
                self.on_commit(zxid, cx)?;
                return self.on_activate(zxid, leader, cx);
            }
            (_, Packet::InformAndActivate { txn, leader }) if sync_has_begun => {
                let zxid = txn.zxid;
                self.on_proposal(txn, cx)?;
                return self.receive(link, Packet::CommitAndActivate { zxid, leader }, cx);
            }
            (Stage::Serving, Packet::Ping(zxid)) => cx.tell_app(Event::Pinged(zxid)),
            // We must not answer yet: an Apache leader would take the answer for the ACK of NEWLEADER.
            (_, Packet::Ping(_)) if sync_has_begun => {}
            (Stage::Serving, Packet::Sync) => cx.tell_app(Event::Flushed),
            (Stage::Serving, Packet::Aside(aside)) => {
                cx.tell_app(Event::Aside(Origin { server: self.leader, link: Some(link) }, aside));
            }
            _ => return self.abandon(Abandoned::UnexpectedPacket, cx),
        }
        Ok(())
    }

    pub fn on_durable(&mut self, cx: &mut Cx<A>) {
        let is_durable = |seq| cx.local.disk.is_durable(seq);
        match self.stage {
            Stage::SavingPromise(seq) if is_durable(seq) => self.on_promise_saved(cx),
            Stage::SavingHistory { seq, last_zxid } if is_durable(seq) => {
                self.on_history_saved(last_zxid, cx);
            }
            _ => {}
        }
        self.ack_durable(cx);
    }

    pub fn on_closed(&mut self, link: LinkId, cx: &mut Cx<A>) -> Outcome {
        match self.stage {
            _ if link != self.link => Ok(()),
            Stage::Dialling { attempt } => self.on_dial_failed(attempt, cx),
            _ => self.abandon(Abandoned::LinkClosed, cx),
        }
    }
}
