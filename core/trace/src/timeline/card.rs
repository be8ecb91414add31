//! One server, as its records have shown it so far.

use std::time::Duration;

use zabscope_node::decision::SyncPlan;
use zabscope_node::{Decision, Epoch, Phase, ServerId, Span, State, Status, SyncMode, Time, Zxid};

use super::Position;
use crate::{Cause, Evidence, Record};

#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub id: ServerId,
    pub observer: bool,
    pub presence: Presence,
    /// What `presence` was before it became [`Presence::Unwatched`].
    pub(super) last_watched: Presence,
    /// The last status that the server reported. It is kept after the server dies.
    pub status: Status,
    pub seen: Option<Seen>,
    /// The server's previous candidate, if its last report changed the vote.
    pub voted_before: Option<ServerId>,
    /// The last epoch in which it served as leader.
    pub led: Option<Epoch>,
    /// When the deadline in its status was set, on its own clock.
    pub deadline_set_at: Time,
    /// How its present leader brought it up to date.
    pub sync: Option<SyncProgress>,
    /// When it last said that records were missing, on its own clock.
    gap_at: Option<Time>,
}

/// A server that is too busy to record every transaction says so once a second.
const GAPS_APART: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// No record yet: not started, or not watched.
    Unseen,
    Up,
    Paused,
    /// Known to have died.
    Down,
    /// It was asked and gave no answer, but may still be running.
    Unreachable,
    /// Nobody is asking it, because our source is lost. Its status is stale.
    Unwatched,
}

/// The record that a card's status came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seen {
    pub position: Position,
    pub boot: u64,
    pub at: Time,
    pub wall_ms: Option<i64>,
    pub evidence: Evidence,
}

/// What a lane of the timeline shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Unknown,
    Down,
    Paused,
    In(State),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyncProgress {
    pub mode: SyncMode,
    /// The zxid in the DIFF, TRUNC or SNAP packet.
    pub zxid: Zxid,
    /// The learner's last zxid before the sync.
    pub had: Zxid,
    /// The leader and its sync plan, if the leader was watched.
    pub plan: Option<(ServerId, SyncPlan)>,
    /// Whether the packet has reached the learner.
    pub begun: bool,
    pub dropped: Vec<Span>,
    /// Whether the learner has since gone on to new transactions.
    pub outdated: bool,
}

impl SyncProgress {
    fn new(mode: SyncMode, zxid: Zxid, had: Zxid) -> Self {
        Self { mode, zxid, had, plan: None, begun: false, dropped: Vec::new(), outdated: false }
    }

    pub(super) fn planned(leader: ServerId, plan: &SyncPlan) -> Self {
        Self {
            plan: Some((leader, plan.clone())),
            ..Self::new(plan.mode, plan.zxid, plan.learner_last)
        }
    }

    pub fn proposals(&self) -> &[Span] {
        self.plan.as_ref().map_or(&[], |(_, plan)| &plan.proposals)
    }
}

impl Card {
    pub(super) fn new(id: ServerId, observer: bool) -> Self {
        Self {
            id,
            observer,
            presence: Presence::Unseen,
            last_watched: Presence::Unseen,
            status: Status::default(),
            seen: None,
            voted_before: None,
            led: None,
            deadline_set_at: Time(0),
            sync: None,
            gap_at: None,
        }
    }

    /// Its state, if it is known to be running or frozen.
    pub fn state(&self) -> Option<State> {
        self.status.state.filter(|_| matches!(self.presence, Presence::Up | Presence::Paused))
    }

    pub fn is_serving(&self) -> bool {
        self.presence == Presence::Up && self.status.phase == Some(Phase::Broadcast)
    }

    /// Whether it leaves transactions out of its records, so that their arrival may never be seen.
    pub fn skips_transactions(&self) -> bool {
        self.gap_at
            .zip(self.seen)
            .is_some_and(|(gap, seen)| (gap..gap + GAPS_APART).contains(&seen.at))
    }

    /// The leader that it has settled on, which may be itself.
    pub fn leader(&self) -> Option<ServerId> {
        match self.state()? {
            State::Looking => None,
            State::Leading => Some(self.id),
            State::Following | State::Observing => self.status.vote.map(|vote| vote.leader),
        }
    }

    pub fn activity(&self) -> Activity {
        match (self.presence, self.status.state) {
            (Presence::Up, Some(state)) => Activity::In(state),
            (Presence::Paused, _) => Activity::Paused,
            (Presence::Down, _) => Activity::Down,
            _ => Activity::Unknown,
        }
    }

    pub(super) fn apply(&mut self, position: Position, record: &Record) {
        record.decisions.iter().for_each(|decision| self.note(decision));
        if let Cause::Gap { .. } = record.cause {
            self.gap_at = Some(record.at);
        }
        let started = record.cause == Cause::Started;
        if record.status.is_none() && !started {
            return;
        }
        let Record { boot, at, wall_ms, evidence, .. } = *record;
        // A process's last records can be merged in after the record of its crash or pause.
        let same_process =
            !started && evidence == Evidence::Node && self.seen.is_some_and(|s| s.boot == boot);
        if !(same_process && matches!(self.presence, Presence::Down | Presence::Paused)) {
            self.presence = Presence::Up;
        }
        self.seen = Some(Seen { position, boot, at, wall_ms, evidence });
        let before = self.status.vote.filter(|_| !started).map(|vote| vote.leader);
        let deadline = self.status.deadline;
        self.status = record.status.as_deref().cloned().unwrap_or_default();
        if self.status.deadline != deadline {
            self.deadline_set_at = at;
        }
        let now = self.status.vote.map(|vote| vote.leader);
        self.voted_before = before.filter(|_| before != now);
        if started || self.status.state == Some(State::Looking) {
            self.sync = None;
        }
    }

    fn note(&mut self, decision: &Decision) {
        let serving = self.is_serving();
        match (decision, &mut self.sync) {
            (&Decision::Established { epoch, .. }, _) => self.led = Some(epoch),
            (&Decision::SyncBegun { mode, zxid, .. }, Some(sync))
                if !sync.begun && (sync.mode, sync.zxid) == (mode, zxid) =>
            {
                sync.begun = true;
            }
            (&Decision::SyncBegun { mode, zxid, had }, sync) => {
                *sync = Some(SyncProgress { begun: true, ..SyncProgress::new(mode, zxid, had) });
            }
            (Decision::Truncated { dropped, .. }, Some(sync)) => sync.dropped = dropped.clone(),
            (Decision::Logged { .. }, Some(sync)) if serving => sync.outdated = true,
            _ => {}
        }
    }
}
