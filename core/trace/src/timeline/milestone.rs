//! The key steps of a run: the timeline labels them, and the Next decision button stops at them.

use zabscope_node::{Decision, Epoch, ServerId, ServiceDecision, State, SyncMode, Zxid};

use crate::{Cause, ClientEvent, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    Votes(ServerId),
    /// A server starts LOOKING without a vote: an observer, or a server that waits before it votes.
    Looks,
    Quorum,
    Becomes(State),
    Epoch(Epoch),
    /// A leader chooses the sync of one learner or of several.
    Syncs,
    Sync(SyncMode),
    Serves,
    Proposes(Zxid),
    Commits(Zxid),
    /// A client sends a request.
    Asks,
    Answers,
    GivesUp,
    /// A new member list becomes active.
    Activates,
    /// The record's cause says which fault.
    Fault,
    Exits,
    Violation,
    Gap,
}

impl Milestone {
    pub(super) fn of(record: &Record) -> Option<Self> {
        let decided = || record.decisions.iter().filter_map(Self::of_decision);
        match &record.cause {
            Cause::Fault(_) => Some(Self::Fault),
            Cause::Exited(_) => Some(Self::Exits),
            Cause::Violation(_) => Some(Self::Violation),
            Cause::Gap { .. } => Some(Self::Gap),
            Cause::Client { event: ClientEvent::Sent { .. }, .. } => Some(Self::Asks),
            Cause::Client { event: ClientEvent::Answered { .. }, .. } => Some(Self::Answers),
            // A new vote says more than the quorum that it completes.
            _ => decided().rfind(|milestone| *milestone != Self::Quorum).or(decided().next()),
        }
    }

    fn of_decision(decision: &Decision) -> Option<Self> {
        Some(match *decision {
            Decision::ElectionStarted { vote, .. } if vote.leader.0 < 0 => Self::Looks,
            Decision::ElectionStarted { vote, .. } => Self::Votes(vote.leader),
            Decision::ElectionDelayed { .. } => Self::Looks,
            Decision::VoteCompared { theirs, mine, comparison, .. }
                if comparison.incoming_wins || theirs > mine =>
            {
                Self::Votes(comparison.winner().leader)
            }
            Decision::QuorumReached { .. } => Self::Quorum,
            Decision::MembersActivated { .. } => Self::Activates,
            Decision::PollCounted { best, tally, .. } if !tally.is_quorum() => {
                Self::Votes(best.leader)
            }
            Decision::Elected { state, .. } | Decision::HandedOver { state, .. } => {
                Self::Becomes(state)
            }
            Decision::EpochChosen { epoch, .. } => Self::Epoch(epoch),
            Decision::SyncChosen { .. } => Self::Syncs,
            Decision::SyncBegun { mode, .. } => Self::Sync(mode),
            Decision::Established { .. } | Decision::UpToDate { .. } => Self::Serves,
            Decision::App(ServiceDecision::Proposed { zxid, .. }) => Self::Proposes(zxid),
            Decision::Committed { zxid } => Self::Commits(zxid),
            Decision::Abdicated { .. } | Decision::LeaderAbandoned { .. } => Self::GivesUp,
            _ => return None,
        })
    }
}
