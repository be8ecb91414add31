//! Discovery, the learner's half: reach the leader, and promise to follow no older one.

use std::cmp::Ordering;
use std::time::Duration;

use super::{Learner, Outcome, Stage};
use crate::decision::{Abandoned, Promise};
use crate::service::Secret;
use crate::zab::Cx;
use crate::{Decision, DiskOp, Epoch, LearnerInfo, LinkId, Packet, Port, Rules, Zxid};

/// How often a learner dials its leader before it looks for another.
pub const DIAL_ATTEMPTS: u32 = 5;
const REDIAL_AFTER: Duration = Duration::from_millis(100);

impl Learner {
    pub(super) fn dial(&mut self, attempt: u32, cx: &mut Cx<impl Rules>) {
        self.link = cx.dial(self.leader, Port::Quorum);
        self.stage = Stage::Dialling { attempt };
    }

    pub(super) fn dial_failed(&mut self, attempt: u32, cx: &mut Cx<impl Rules>) -> Outcome {
        cx.explain(Decision::LeaderDialFailed { leader: self.leader, attempt, of: DIAL_ATTEMPTS });
        if attempt == DIAL_ATTEMPTS {
            return Err(Abandoned::Unreachable);
        }
        self.stage = Stage::AwaitingRedial { attempt: attempt + 1, at: cx.now + REDIAL_AFTER };
        Ok(())
    }

    pub fn connected(&mut self, link: LinkId, cx: &mut Cx<impl Rules>) {
        if link != self.link {
            return;
        }
        let info = LearnerInfo {
            id: cx.id(),
            observer: cx.config().is_observer(),
            accepted_epoch: cx.local.disk.accepted_epoch(),
            is_zabscope: true,
        };
        cx.send(link, Packet::LearnerInfo(info));
        self.stage = Stage::AwaitingLeaderInfo;
        self.last_heard = cx.now;
    }

    /// LEADERINFO. A learner promises each epoch once, so two would-be leaders cannot both
    /// gather a majority for it.
    pub(super) fn weigh_epoch(
        &mut self,
        offered: Epoch,
        secret: Option<Secret>,
        cx: &mut Cx<impl Rules>,
    ) -> Outcome {
        if self.wants_snap && offered != self.epoch {
            // It has started again since, and so must we.
            return Err(Abandoned::UnexpectedPacket);
        }
        let accepted = cx.local.disk.accepted_epoch();
        let outcome = match offered.cmp(&accepted) {
            Ordering::Greater => Promise::Made,
            Ordering::Equal => Promise::AlreadyMade,
            Ordering::Less => Promise::Refused,
        };
        cx.explain(Decision::EpochWeighed { offered, accepted, outcome });
        self.epoch = offered;
        self.secret = secret;
        match outcome {
            Promise::Made => {
                self.stage = Stage::SavingPromise(cx.write(DiskOp::AcceptedEpoch(offered)))
            }
            Promise::AlreadyMade => self.ack_epoch(None, cx),
            Promise::Refused => {
                // If the promise is all that is ahead, a zabscope leader makes way for a later
                // epoch. If our history is ahead too, the leader has lost data: we keep ours.
                if secret.is_some() && cx.local.disk.current_epoch() <= offered {
                    self.ack_epoch(None, cx);
                }
                return Err(Abandoned::EpochBehind { offered, accepted });
            }
        }
        if secret.is_none() {
            cx.meet_apache(self.leader);
        }
        Ok(())
    }

    pub(super) fn ack_epoch(&mut self, current_epoch: Option<Epoch>, cx: &mut Cx<impl Rules>) {
        let last_zxid = if self.wants_snap { Zxid::NONE } else { cx.local.history.last() };
        cx.send(self.link, Packet::AckEpoch { current_epoch, last_zxid });
        self.stage = Stage::AwaitingSync;
    }
}
