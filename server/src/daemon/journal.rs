//! Which decisions reach the log: changes of state, and what an operator must act on.

use zabscope_node::decision::variants::*;
use zabscope_node::decision::{Dropped, EpochAck, Ignored};
use zabscope_node::{Decision, ServiceDecision};
use zabscope_trace::transcript;

use crate::logging::complain;

pub fn log(decision: &Decision) {
    let line = || transcript::decision(decision);
    match decision {
        // A peer can trigger these at will, so they are rate-limited.
        NoCallBack { .. }
        | App(ServiceDecision::PasswordsDiffer { .. })
        | VoteIgnored { why: Ignored::NamesNonVoter(_), .. }
        | LearnerDropped {
            why:
                Dropped::NotAMember
                | Dropped::OtherMembers
                | Dropped::NotLeading
                | Dropped::Replaced
                | Dropped::UnexpectedPacket,
            ..
        } => {
            complain(line());
        }
        Abdicated { .. }
        | LeaderAbandoned { .. }
        | LearnerDropped { .. }
        | EpochAckWeighed { outcome: EpochAck::Ahead, .. }
        | DataLost { .. }
        | LearnerLostData { .. }
        | AllVotersPresent { .. }
        | Truncated { .. }
        | TruncImpossible { .. }
        | DiffHasGap { .. } => tracing::warn!("{}", line()),
        // `zabscope replay` reads the winning vote from this line.
        Elected { vote, .. } => {
            tracing::info!("{}, with the vote for {}", line(), transcript::vote(*vote))
        }
        ElectionStarted { .. }
        | MembersProposed { .. }
        | MembersActivated { .. }
        | MembersDropped { .. }
        | HandedOver { .. }
        | SyncChosen { .. }
        | SyncBegun { .. }
        | LearnerSynced { .. }
        | Established { .. }
        | UpToDate { .. } => tracing::info!("{}", line()),
        _ => {}
    }
}
