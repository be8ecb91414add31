//! Records as terse lines of text, for `zabscope sim`, snapshot tests and the daemon's log.
//!
//! The page does not use these: its prose is in the message catalogues.

mod decision;

use std::fmt::Write;

pub use decision::decision;
use zabscope_node::{Datagram, Notification, Vote};

use crate::{Cause, Class, ClientEvent, Envelope, Observation, Record, Wire};

/// One paragraph for each record that is not routine.
pub fn transcript<'a>(records: impl IntoIterator<Item = &'a Record>) -> String {
    records.into_iter().filter(|each| each.class() > Class::Routine).map(record).collect()
}

/// The time, the server and the cause; then each decision, and what was sent.
pub fn record(record: &Record) -> String {
    let who = record.server.map_or_else(|| "--".to_owned(), |id| format!("S{id}"));
    let (seconds, tenths_of_ms) = (record.at.0 / 1_000_000, record.at.0 % 1_000_000 / 100);
    let mut text = format!("{seconds:4}.{tenths_of_ms:04} {who} {}\n", cause(&record.cause));
    let decisions = record.decisions.iter().map(decision);
    for line in decisions.chain(sends(&record.sent)) {
        writeln!(text, "{:13}{line}", "").expect("writing to a string cannot fail");
    }
    text
}

/// Consecutive copies of one message share a line.
fn sends(sent: &[Envelope]) -> impl Iterator<Item = String> {
    sent.chunk_by(|a, b| a.message == b.message).map(|copies| {
        let to: Vec<_> = copies.iter().map(|copy| format!("S{}", copy.to)).collect();
        format!("-> {}: {}", to.join(", "), message(&copies[0].message))
    })
}

fn cause(cause: &Cause) -> String {
    let peer = |peer: &Option<_>| {
        peer.map_or_else(|| "a peer".to_owned(), |id: zabscope_node::ServerId| format!("S{id}"))
    };
    match cause {
        Cause::Started => "starts".to_owned(),
        Cause::Received(envelope) => {
            format!("<- S{}: {}", envelope.from, message(&envelope.message))
        }
        Cause::Lost(it) => format!("LOST S{} -> S{}: {}", it.from, it.to, message(&it.message)),
        Cause::Opened { peer: id, port } => format!("{port} link with {} opens", peer(id)),
        Cause::DialFailed { peer, port } => format!("cannot reach the {port} port of S{peer}"),
        Cause::Closed { peer: id, port, .. } => format!("{port} link with {} closes", peer(id)),
        Cause::Timeout(timer) => format!("{timer} timer"),
        Cause::Disk => "disk done".to_owned(),
        Cause::Request => "client request".to_owned(),
        Cause::Client { client, event } => format!("client {client} {}", client_event(event)),
        Cause::Fault(fault) => format!("FAULT {fault}"),
        Cause::Exited(why) => format!("EXITS {why}"),
        Cause::Violation(breach) => format!("VIOLATION {}: {breach}", breach.invariant()),
        Cause::Mark => "mark".to_owned(),
        Cause::Gap { lost } => format!("{lost} records are missing"),
        Cause::Observed(Observation::Poll { .. }) => "answers a question".to_owned(),
        Cause::Observed(Observation::Line) => "logs a step".to_owned(),
        Cause::Observed(Observation::Sign(sign)) => format!("logs {sign:?}"),
        Cause::Observed(Observation::SourceLost) => "the source is lost".to_owned(),
        Cause::Observed(Observation::Survey(_)) => "files and ports are surveyed".to_owned(),
    }
}

fn client_event(event: &ClientEvent) -> String {
    match event {
        ClientEvent::Connected { resumed: true } => "resumes its session".to_owned(),
        ClientEvent::Connected { resumed: false } => "has a new session".to_owned(),
        ClientEvent::Disconnected { unanswered } => {
            format!("is disconnected, {unanswered} unanswered")
        }
        ClientEvent::Expired => "learns that its session expired".to_owned(),
        ClientEvent::Sent { request } => format!("sends {request}"),
        ClientEvent::Answered { request, ok, result, zxid } => {
            let outcome = if *ok { "ok" } else { "error" };
            format!("{request}: {outcome} at {zxid} {result}").trim_end().to_owned()
        }
        ClientEvent::Notified { change, path } => format!("is told {change} {path}"),
    }
}

pub fn message(wire: &Wire) -> String {
    let name = wire.name();
    match *wire {
        Wire::Notification(n) => notification(n),
        Wire::Datagram(Datagram::Vote { notification: n, .. }) => notification(n),
        Wire::Datagram(Datagram::Ack { stance, .. }) => format!("{name}, {}", notification(stance)),
        Wire::Datagram(Datagram::Answer { vote: it, .. }) => format!("{name} {}", vote(it)),
        Wire::CommitAndActivate { zxid, leader } | Wire::InformAndActivate { zxid, leader } => {
            format!("{name} {zxid}, S{leader} leads")
        }
        Wire::FollowerInfo { accepted_epoch } | Wire::ObserverInfo { accepted_epoch } => {
            format!("{name} accepted {accepted_epoch}")
        }
        Wire::LeaderInfo(epoch) | Wire::NewLeader(epoch) => format!("{name} epoch {epoch}"),
        Wire::AckEpoch { current_epoch, last_zxid } => {
            format!("{name} epoch {}, zxid {last_zxid}", current_epoch.map_or(-1, |epoch| epoch.0))
        }
        Wire::Diff(zxid)
        | Wire::Trunc(zxid)
        | Wire::Snap(zxid)
        | Wire::Proposal(zxid)
        | Wire::Ack(zxid)
        | Wire::Commit(zxid)
        | Wire::Inform(zxid) => format!("{name} {zxid}"),
        Wire::Handshake(_)
        | Wire::Datagram(_)
        | Wire::UpToDate
        | Wire::Request { .. }
        | Wire::Ping
        | Wire::Revalidate
        | Wire::Bulletin
        | Wire::Sync => name.to_owned(),
    }
}

fn notification(n: Notification) -> String {
    format!("{} round {}, {}", n.state, n.round, vote(n.vote))
}

pub fn vote(vote: Vote) -> String {
    if vote == Vote::BLANK {
        return "nobody".to_owned();
    }
    if !vote.has_epoch() {
        return format!("S{} (zxid {})", vote.leader, vote.zxid);
    }
    format!("S{} (epoch {}, zxid {})", vote.leader, vote.peer_epoch, vote.zxid)
}
