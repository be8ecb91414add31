//! Short names: of messages, faults, operations and milestones.

use zabscope_node::model::op;
use zabscope_node::{Algorithm, Datagram, Notification, Share, State, Tally, Vote};
use zabscope_sim::Entry;
use zabscope_trace::timeline::{Milestone, Silence, Step};
use zabscope_trace::{Cause, Envelope, Fault, Route, Wire};

use crate::i18n::{Ms, name};

/// The letter of a group of a partition.
pub fn side_name(side: usize) -> String {
    ('A'..='Z').nth(side).unwrap_or('?').to_string()
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(&t!("list-separator"))
}

/// "0 · LeaderElection".
pub fn algorithm_name(algorithm: Algorithm) -> String {
    t!(&format!("algorithm-{}", u8::from(algorithm)))
}

/// "2, needs 3".
pub fn share_words(Share { have, need, unit }: Share) -> String {
    t!("report-count", have, need, unit = unit.to_string())
}

/// The same for both lists of a joint quorum.
pub fn tally_words(tally: Tally) -> String {
    match &Vec::from_iter(tally.shares().map(share_words))[..] {
        [old, new] => t!("report-count-joint", old, new),
        only => only.concat(),
    }
}

/// "S3 votes for S3", "PROPOSAL 1:4".
pub fn message_name(&Envelope { from, message, .. }: &Envelope, from_observer: bool) -> String {
    match message {
        Wire::Handshake(_) => t!("message-handshake", from),
        Wire::Notification(n) => match (n.state, n.vote.leader) {
            _ if n.vote == Vote::BLANK || (from_observer && n.state == State::Looking) => {
                t!("message-asks", from)
            }
            (State::Looking, leader) => t!("message-votes", from, leader),
            (State::Leading, _) => t!("message-leads", from),
            (_, leader) => t!("message-follows", from, leader),
        },
        Wire::Datagram(
            Datagram::Vote { notification: Notification { vote, .. }, .. }
            | Datagram::Answer { vote, .. },
        ) => {
            t!("message-votes", from, leader = vote.leader)
        }
        Wire::Datagram(_) => t!(&format!("token-{}", message.name())),
        Wire::CommitAndActivate { zxid, .. }
        | Wire::InformAndActivate { zxid, .. }
        | Wire::Diff(zxid)
        | Wire::Trunc(zxid)
        | Wire::Snap(zxid)
        | Wire::Proposal(zxid)
        | Wire::Ack(zxid)
        | Wire::Commit(zxid)
        | Wire::Inform(zxid) => format!("{} {zxid}", message.name()),
        Wire::NewLeader(epoch) => format!("{} {epoch}:0", message.name()),
        _ => message.name().to_owned(),
    }
}

/// The message's fields that [`message_name`] leaves out.
pub fn message_detail(message: &Wire) -> Option<String> {
    Some(match *message {
        Wire::Notification(n) if n.vote != Vote::BLANK => {
            t!("message-vote", round = n.round, epoch = n.vote.peer_epoch, zxid = n.vote.zxid)
        }
        Wire::FollowerInfo { accepted_epoch } | Wire::ObserverInfo { accepted_epoch } => {
            t!("message-accepted", epoch = accepted_epoch)
        }
        Wire::LeaderInfo(epoch) => t!("message-new-epoch", epoch),
        Wire::AckEpoch { current_epoch, last_zxid } => {
            let epoch = current_epoch.map_or("−1".to_owned(), |epoch| epoch.to_string());
            t!("message-history", epoch, zxid = last_zxid)
        }
        Wire::Datagram(
            Datagram::Vote { notification: n, .. } | Datagram::Ack { stance: n, .. },
        ) => {
            t!(
                "message-older-vote",
                state = n.state,
                leader = n.vote.leader,
                round = n.round,
                zxid = n.vote.zxid
            )
        }
        Wire::CommitAndActivate { leader, .. } | Wire::InformAndActivate { leader, .. } => {
            t!("token-leads", leader)
        }
        Wire::Request { op } => op_name(op).to_owned(),
        _ => return None,
    })
}

/// Apache's name for a client's opcode.
pub fn op_name(op: i32) -> &'static str {
    op::name(op).unwrap_or("error")
}

/// A message's name where its place already shows who sent it: "vote S3", "ACK 1:4".
pub fn token_name(envelope: &Envelope, from_observer: bool) -> String {
    match envelope.message {
        Wire::Notification(n) if n.state != State::Looking => {
            t!("token-leads", leader = n.vote.leader)
        }
        Wire::Notification(n) if from_observer || n.vote == Vote::BLANK => t!("token-asks"),
        Wire::Notification(n) => t!("token-vote", leader = n.vote.leader),
        Wire::Datagram(
            Datagram::Vote { notification: Notification { vote, .. }, .. }
            | Datagram::Answer { vote, .. },
        ) => {
            t!("token-vote", leader = vote.leader)
        }
        Wire::CommitAndActivate { zxid, .. } | Wire::InformAndActivate { zxid, .. } => {
            t!("token-activate", zxid)
        }
        Wire::Handshake(_) | Wire::NewLeader(_) => envelope.message.name().to_owned(),
        _ => message_name(envelope, from_observer),
    }
}

/// "create /lock", "session alice".
pub fn entry_name(Entry { change, path, client }: &Entry) -> String {
    let name = t!(&format!("entry-{change}"), path, client = client.as_deref().unwrap_or_default());
    name.trim().to_owned()
}

/// How long it lasted, and what filled it.
pub fn silence_words(Silence { length, pings, unanswered }: Silence) -> (String, Option<String>) {
    let pings = match (pings, unanswered) {
        (0, _) => None,
        (_, 0) => Some(t!("silence-pings", pings)),
        _ => Some(t!("silence-unanswered", unanswered)),
    };
    (t!("silence-length", length = Ms::about(length)), pings)
}

pub fn fault_name(fault: &Fault) -> String {
    match fault {
        Fault::Crash(id) => t!("fault-crash", id),
        Fault::PowerLoss(id) => t!("fault-power-loss", id),
        Fault::Pause(id) => t!("fault-pause", id),
        Fault::Resume(id) => t!("fault-resume", id),
        Fault::Wipe(id) => t!("fault-wipe", id),
        Fault::Damage(id, damage) => t!(&format!("fault-{damage}"), id),
        Fault::SlowDisk { server, ms: 0 } => t!("fault-fast-disk", id = server),
        Fault::SlowDisk { server, ms } => {
            t!("fault-slow-disk", id = server, delay = Ms((*ms).into()))
        }
        Fault::FillDisk(id) => t!("fault-fill-disk", id),
        Fault::FreeDisk(id) => t!("fault-free-disk", id),
        Fault::Unresolved(id) => t!("fault-unresolved", id),
        Fault::Resolved(id) => t!("fault-resolved", id),
        Fault::Myid { server, id: None } => t!("fault-no-myid", id = server),
        Fault::Myid { server, id: Some(myid) } => {
            t!("fault-myid", id = server, myid = myid.to_string())
        }
        Fault::Members { server, voters } if voters.is_empty() => {
            t!("fault-all-members", id = server)
        }
        Fault::Members { server, voters } => {
            t!("fault-members", id = server, voters = list(voters.iter().copied().map(name)))
        }
        Fault::Lossy { route, percent } => t!("fault-lossy", route = route_name(route), percent),
        Fault::Cut(route) => t!("fault-cut", route = route_name(route)),
        Fault::Delay { route, ms } => {
            t!("fault-delay", route = route_name(route), delay = Ms((*ms).into()))
        }
        Fault::Duplicate(route) => t!("fault-duplicate", route = route_name(route)),
        Fault::Mend(route) => t!("fault-mend", route = route_name(route)),
        Fault::Reset(route) => t!("fault-reset", route = route_name(route)),
        Fault::Partition(groups) if groups.is_empty() => t!("fault-partition-ends"),
        Fault::Partition(groups) => {
            let group = |ids: &Vec<_>| Vec::from_iter(ids.iter().copied().map(name)).join(" ");
            t!("fault-partition", groups = Vec::from_iter(groups.iter().map(group)).join(" | "))
        }
        Fault::Heal => t!("fault-heal"),
    }
}

fn route_name(route: &Route) -> String {
    let arrow = if route.one_way { "→" } else { "↔" };
    let ends = format!("{} {arrow} {}", name(route.from), name(route.to));
    match route.port {
        Some(port) => t!("fault-on-port", ends, port = t!(&format!("port-{port}"))),
        None => ends,
    }
}

pub fn milestone_label(step: &Step, is_observer: bool) -> Option<String> {
    Some(match step.milestone? {
        Milestone::Votes(leader) if is_observer => t!("label-hears-of", leader),
        Milestone::Votes(leader) => t!("label-votes", leader),
        Milestone::Looks => t!("label-looks"),
        Milestone::Quorum => t!("label-quorum"),
        Milestone::Becomes(state) => t!("label-becomes", state),
        Milestone::Epoch(epoch) => t!("label-epoch", epoch),
        Milestone::Sync(mode) => mode.to_string(),
        Milestone::Syncs => t!("label-syncs"),
        Milestone::Asks => t!("label-asks"),
        Milestone::Serves => t!("label-serves"),
        Milestone::Proposes(zxid) => t!("label-proposes", zxid),
        Milestone::Commits(zxid) => t!("label-commits", zxid),
        Milestone::Answers => t!("label-answers"),
        Milestone::GivesUp => t!("label-gives-up"),
        Milestone::Activates => t!("label-activates"),
        Milestone::Exits => t!("label-exits"),
        Milestone::Violation => t!("label-violation"),
        Milestone::Gap => t!("label-gap"),
        Milestone::Fault => {
            let Cause::Fault(fault) = &step.record.cause else { return None };
            t!(&format!("label-fault-{}", fault.name()))
        }
    })
}
