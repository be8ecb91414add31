//! Discovery at a learner, in the order in which it happens.

use std::cmp::Ordering;
use std::time::Duration;

use crate::context::{Cx, Outcome};
use crate::decision::{Abandoned, Promise};
use crate::disk::Unacked;
use crate::role::{Learner, Stage};
use crate::{
    App, Bulletin, Decision, DiskOp, Epoch, LearnerInfo, Packet, Port, ServerId, Software, Trust,
    Zxid,
};

/// How often a learner dials its leader before it goes back to the election.
pub const DIAL_ATTEMPTS: u32 = 5;
const REDIAL_AFTER: Duration = Duration::from_millis(100);

impl<A: App> Learner<A> {
    /// Another server has won the election, so we dial its quorum port.
    pub fn start(leader: ServerId, cx: &mut Cx<A>) -> Self {
        Self {
            leader,
            link: cx.dial(leader, Port::Quorum),
            stage: Stage::Dialling { attempt: 1 },
            epoch: Epoch(0),
            unacked: Unacked::default(),
            last_heard: cx.now,
            bulletin: None,
            wants_snap: false,
            offered: None,
        }
    }

    /// The leader may not have finished its own election yet, so we try a few times.
    pub fn on_dial_failed(&mut self, attempt: u32, cx: &mut Cx<A>) -> Outcome {
        cx.explain(Decision::LeaderDialFailed { leader: self.leader, attempt, of: DIAL_ATTEMPTS });
        if attempt == DIAL_ATTEMPTS {
            return self.abandon(Abandoned::Unreachable, cx);
        }
        self.stage = Stage::AwaitingRedial { attempt: attempt + 1, at: cx.now + REDIAL_AFTER };
        Ok(())
    }

    pub fn redial(&mut self, attempt: u32, cx: &mut Cx<A>) {
        self.link = cx.dial(self.leader, Port::Quorum);
        self.stage = Stage::Dialling { attempt };
    }

    /// We send FOLLOWERINFO or OBSERVERINFO, with the highest epoch that we have promised.
    pub fn on_connected(&mut self, cx: &mut Cx<A>) {
        let info = LearnerInfo {
            id: cx.id(),
            observer: cx.config().is_observer(),
            accepted_epoch: cx.local.disk.accepted_epoch(),
            // An Apache leader turns away a higher version than its own, even without reconfiguration.
            members_version: match cx.config().reconfig_enabled {
                true => cx.config().membership.active.version,
                false => Zxid::ZERO,
            },
            software: Software::Zabscope,
            has_lost_data: cx.local.trust.loss().is_some(),
            is_vouched: cx.local.trust == Trust::Vouched,
            app_flags: cx.config().app_flags,
        };
        cx.send(self.link, Packet::LearnerInfo(info));
        self.stage = Stage::AwaitingLeaderInfo;
        self.last_heard = cx.now;
    }

    /// LEADERINFO: the leader offers its epoch.
    pub fn on_leader_info(
        &mut self,
        offered: Epoch,
        bulletin: Option<Box<Bulletin<A>>>,
        cx: &mut Cx<A>,
    ) -> Outcome {
        if self.wants_snap && offered != self.epoch {
            // We reconnected to ask for a snapshot, but the leader has had a new election since.
            return self.abandon(Abandoned::UnexpectedPacket, cx);
        }
        let accepted = cx.local.disk.accepted_epoch();
        let outcome = match offered.cmp(&accepted) {
            Ordering::Greater => Promise::Made,
            Ordering::Equal => Promise::AlreadyMade,
            Ordering::Less => Promise::Refused,
        };
        cx.explain(Decision::EpochWeighed { offered, accepted, outcome });
        (self.epoch, self.bulletin) = (offered, bulletin);
        if cx.local.history.last() > Zxid::ZERO && self.is_from_another_ensemble(cx) {
            return self.abandon(Abandoned::AnotherEnsemble, cx);
        }
        self.notice_if_emptied(cx);
        match outcome {
            // The promise must outlive a crash, so ACKEPOCH waits for the disk.
            Promise::Made => {
                self.stage = Stage::SavingPromise(cx.write(DiskOp::AcceptedEpoch(offered)));
            }
            // We may have promised this epoch to a different server, so we must not count twice.
            // We can still follow this leader if it gets its quorum from the others.
            Promise::AlreadyMade => self.ack_epoch(None, cx),
            // We keep our promise to the later epoch.
            Promise::Refused => {
                // If only our promise is ahead, the leader should step down and take a later epoch.
                // If our history is ahead too, the leader has lost data, and we tell it nothing.
                if self.leader_software().steps_down_for_a_later_promise()
                    && cx.local.disk.current_epoch() <= offered
                {
                    self.ack_epoch(None, cx);
                }
                return self.abandon(Abandoned::EpochBehind { offered, accepted }, cx);
            }
        }
        cx.report_if_apache(self.leader, self.leader_software());
        Ok(())
    }

    /// Our promise is on disk.
    pub fn on_promise_saved(&mut self, cx: &mut Cx<A>) {
        self.ack_epoch(Some(cx.local.disk.current_epoch()), cx);
    }

    /// We send ACKEPOCH with the rank of our history, and wait for [sync](crate::sync).
    fn ack_epoch(&mut self, current_epoch: Option<Epoch>, cx: &mut Cx<A>) {
        self.wants_snap |= self.must_hide_history(cx);
        let last_zxid = if self.wants_snap { Zxid::NONE } else { cx.local.history.last() };
        cx.send(self.link, Packet::AckEpoch { current_epoch, last_zxid });
        self.stage = Stage::AwaitingSync;
    }
}
