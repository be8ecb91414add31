//! One server, as its driver sees it.

mod dispatch;
mod roles;

use std::collections::BTreeSet;

use crate::context::{Cx, Local};
use crate::decision::List;
use crate::{
    App, Config, Epoch, History, Input, Membership, Outbox, Phase, Quorums, Recovered, Rules,
    ServerId, State, Status, Time, Timer, Zxid,
};
use roles::Roles;

/// One server of an ensemble.
///
/// The methods that take `state` need the application's state with every
/// [`Event::Apply`](crate::Event::Apply) so far applied, in case a learner must be sent a snapshot.
#[derive(Clone, Debug)]
pub struct Zab<A: App> {
    local: Local<A>,
    roles: Roles<A>,
}

impl<A: App> Zab<A> {
    /// A server with what its disk holds. Its first input must be [`Input::Start`].
    pub fn new(config: Config, rules: Rules, disk: Recovered<A>) -> Self {
        Self { local: Local::new(config, rules, disk), roles: Roles::default() }
    }

    pub fn handle(&mut self, now: Time, input: Input<A>, state: &A::State, out: &mut Outbox<A>) {
        self.roles.handle(input, &mut Cx { now, local: &mut self.local, state, out });
    }

    /// When to send [`Input::Timeout`], and for which timer. Ask again after every input.
    pub fn deadline(&self) -> Option<(Time, Timer)> {
        self.roles.deadline(&self.local.config)
    }

    /// The zxid for the next [`Input::Propose`], if this server is an established leader.
    /// A leader that has used up the zxids of its epoch abdicates instead.
    pub fn next_zxid(&mut self, now: Time, state: &A::State, out: &mut Outbox<A>) -> Option<Zxid> {
        self.roles.next_zxid(&mut Cx { now, local: &mut self.local, state, out })
    }

    /// Has `state` saved if enough has been applied since the last snapshot. Only a serving server
    /// does so, because only it knows that all it has applied is committed.
    pub fn snapshot_if_due(&mut self, now: Time, state: &A::State, out: &mut Outbox<A>) {
        if self.phase() == Phase::Broadcast {
            Cx { now, local: &mut self.local, state, out }.snapshot_if_due();
        }
    }

    pub fn config(&self) -> &Config {
        &self.local.config
    }

    pub fn quorums(&self) -> &Quorums {
        &self.local.quorums
    }

    pub fn history(&self) -> &History {
        &self.local.history
    }

    pub fn state(&self) -> State {
        self.roles.state(&self.local.config)
    }

    pub fn phase(&self) -> Phase {
        self.roles.phase()
    }

    /// The leader that this server follows or observes.
    pub fn followed(&self) -> Option<ServerId> {
        matches!(self.state(), State::Following | State::Observing)
            .then_some(self.local.decided.leader)
    }

    /// This server and, if it leads, the followers that it has synced, whether they vote or not.
    pub fn synced(&self) -> BTreeSet<ServerId> {
        let learners = self.status().learners.into_iter();
        let followers = learners.filter(|learner| learner.acked.is_some()).map(|it| it.id);
        // One that has just been made an observer is about to connect anew, as such.
        let observers = &self.local.config.members().observers;
        followers.filter(|id| !observers.contains(id)).chain([self.local.config.id]).collect()
    }

    pub fn status(&self) -> Status {
        let local = &self.local;
        let Membership { active, next } = &local.config.membership;
        let mut status = Status {
            state: Some(self.state()),
            phase: Some(self.phase()),
            round: Some(local.round),
            vote: Some(local.decided),
            accepted_epoch: Some(local.disk.accepted_epoch()),
            current_epoch: Some(local.disk.current_epoch()),
            last_zxid: Some(local.history.last()),
            log: Some(local.history.shape()),
            members: Some(active).filter(|it| it.version.epoch() > Epoch(0)).map(List::from),
            next_members: next.as_ref().filter(|it| it.is_reconfigured()).map(List::from),
            loss: local.trust.loss(),
            ..Status::default()
        };
        self.roles.describe(local, &mut status);
        status
    }
}
