//! What to search for in an Apache server's log to find the same step.

use zabscope_node::decision::{Abandoned, Abdication};
use zabscope_node::{Decision, Notification, ServerId, State, SyncMode, Vote};
use zabscope_trace::{Cause, Envelope, Record, Wire};

/// The lines as ZooKeeper 3.8 prints them, with `…` for values that the record does not hold.
pub fn log_lines(record: &Record) -> Vec<String> {
    let Some(me) = record.server else { return Vec::new() };
    // These are the lines of Fast Leader Election.
    if record.status.as_ref().and_then(|status| status.vote).is_some_and(|vote| !vote.has_epoch()) {
        return Vec::new();
    }
    let mut lines = Vec::new();
    if let Cause::Received(Envelope { from, message: Wire::Notification(n), .. }) = record.cause {
        let Notification { state, round, vote: Vote { leader, zxid, peer_epoch } } = n;
        lines.push(format!(
            "Notification: my state:…; n.sid:{from}, n.state:{state}, n.leader:{leader}, \
             n.round:{:#x}, n.peerEpoch:{:#x}, n.zxid:{zxid:#x}, …",
            round.0, peer_epoch.0
        ));
    }
    lines.extend(record.decisions.iter().filter_map(|decision| line(me, decision)));
    lines
}

fn line(me: ServerId, decision: &Decision) -> Option<String> {
    Some(match *decision {
        Decision::HungUp { peer } => format!(
            "Have smaller server identifier, so dropping the connection: (myId:{me} --> sid:{peer})"
        ),
        Decision::ElectionStarted { vote, .. } => {
            format!("New election. My id = {me}, proposed zxid={:#x}", vote.zxid)
        }
        Decision::Resent { next_wait_ms, .. } => {
            format!("Notification time out: {next_wait_ms} ms")
        }
        Decision::Elected { state: State::Observing, .. } => State::Observing.to_string(),
        Decision::Elected { state, .. } => format!("{state} - LEADER ELECTION TOOK - … MS"),
        Decision::LearnerJoined { learner, .. } => format!("Follower sid: {learner} : info : …"),
        Decision::SyncChosen { learner, ref plan, .. } => format!(
            "Synchronizing with Learner sid: {learner} maxCommittedLog=… peerLastZxid={:#x}",
            plan.learner_last
        ),
        Decision::SyncBegun { mode, zxid, .. } => match mode {
            SyncMode::Diff => format!("Getting a diff from the leader {zxid:#x}"),
            SyncMode::Trunc => format!("Truncating log to get in sync with the leader {zxid:#x}"),
            SyncMode::Snap => format!("Getting a snapshot from leader {zxid:#x}"),
        },
        Decision::NewLeaderReceived { .. } => "Learner received NEWLEADER message".to_owned(),
        Decision::UpToDate { .. } => "Learner received UPTODATE message".to_owned(),
        Decision::Established { epoch, .. } => format!(
            "Have quorum of supporters, sids: […]; starting up and setting last processed zxid: {:#x}",
            epoch.0 << 32
        ),
        Decision::Abdicated { why: Abdication::LostQuorum { .. } } => {
            "Not sufficient followers synced, only synced with sids: […]".to_owned()
        }
        Decision::LeaderAbandoned {
            why: Abandoned::LinkClosed | Abandoned::Silent { .. }, ..
        } => "Exception when following the leader".to_owned(),
        _ => return None,
    })
}
