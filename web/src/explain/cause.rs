//! What caused a step, and what to say of a step in which nothing was decided.

use zabscope_node::{Datagram, Port, State};
use zabscope_trace::{Cause, ClientEvent, Envelope, Fault, Observation, Record, Wire};

use super::{Saying, actor, breach, fault_name, token_name};
use crate::i18n::{Ms, name};

/// The step's cause in a few words: "S1 receives a vote from S3".
pub fn summary(record: &Record) -> String {
    let me = actor(record);
    match &record.cause {
        Cause::Started => t!("cause-started", me),
        Cause::Received(Envelope { from, message, .. }) => match message {
            Wire::Notification(n) if n.state == State::Looking => t!("cause-vote", me, from),
            Wire::Notification(_) => t!("cause-report", me, from),
            Wire::Datagram(Datagram::Vote { .. } | Datagram::Answer { .. }) => {
                t!("cause-vote", me, from)
            }
            Wire::Datagram(_) => t!("cause-datagram", me, from),
            Wire::Handshake(_) => t!("cause-handshake", me, from),
            _ => t!("cause-packet", me, from, packet = message.name()),
        },
        Cause::Lost(_) => t!("cause-lost"),
        Cause::Opened { .. } => t!("cause-opened", me),
        Cause::DialFailed { peer, .. } => t!("cause-dial-failed", me, peer),
        Cause::Closed { .. } => t!("cause-closed", me),
        Cause::Timeout(timer) => t!(&format!("timer-{timer}"), me),
        Cause::Disk => t!("cause-disk", me),
        Cause::Request => t!("cause-request", me),
        Cause::Client { client, .. } => t!("cause-client", client),
        Cause::Fault(fault) if fault.is_repair() => t!("cause-repair"),
        Cause::Fault(_) => t!("cause-fault"),
        Cause::Exited(_) => t!("cause-exited", me),
        Cause::Violation(_) => t!("cause-violation"),
        Cause::Mark => t!("cause-mark"),
        Cause::Gap { .. } => t!("cause-gap"),
        Cause::Observed(Observation::SourceLost) => t!("cause-source-lost"),
        Cause::Observed(_) => t!("cause-observed", me),
    }
}

pub(super) fn say(record: &Record) -> Saying {
    let me = actor(record);
    let someone = |peer: Option<_>| peer.map_or_else(|| t!("name-someone"), name);
    let port_name = |port: &Port| t!(&format!("port-{port}"));
    let introduction = record.sent.iter().find_map(|sent| match sent.message {
        Wire::FollowerInfo { accepted_epoch } | Wire::ObserverInfo { accepted_epoch } => {
            let packet = sent.message.name();
            Some(say!("why-sends-info", me, leader = sent.to, packet, accepted = accepted_epoch))
        }
        Wire::LeaderInfo(epoch) => Some(say!("why-sends-leader-info", me, epoch)),
        Wire::AckEpoch { last_zxid, .. } => Some(say!("why-sends-ack-epoch", me, last_zxid)),
        Wire::UpToDate => Some(say!("why-sends-up-to-date", me, learner = sent.to)),
        _ => None,
    });
    introduction.unwrap_or_else(|| match &record.cause {
        Cause::Started => say!("why-started", me),
        Cause::Received(envelope) => received(envelope, record.sent.is_empty()),
        Cause::Lost(lost) => {
            say!("why-lost", from = lost.from, to = lost.to, what = token_name(lost, false))
        }
        Cause::Opened { peer, port } => {
            say!("why-opened", me, peer = someone(*peer), port = port_name(port))
        }
        Cause::DialFailed { peer, port } => say!("why-no-answer", me, peer, port = port_name(port)),
        Cause::Closed { peer, port, .. } => {
            say!("why-closed", me, peer = someone(*peer), port = port_name(port))
        }
        Cause::Timeout(timer) => say!(&format!("timer-{timer}"), me),
        Cause::Disk => say!("why-disk", me),
        Cause::Request => say!("why-request", me),
        Cause::Client { client, event } => client_event(&me, client, event),
        Cause::Fault(fault) => suffered(fault),
        Cause::Exited(why) => say!(&format!("exit-{why}"), me),
        Cause::Violation(found) => {
            let invariant = t!(&format!("invariant-{}", found.invariant()));
            say!("why-violation", invariant, detail = breach(found))
        }
        Cause::Mark => say!("why-mark"),
        Cause::Gap { lost } => say!("why-gap", me, lost),
        Cause::Observed(Observation::SourceLost) => say!("why-source-lost"),
        Cause::Observed(_) => match record.status.as_ref().and_then(|status| status.state) {
            Some(state) => say!("why-observed-state", me, state),
            None => say!("why-observed", me),
        },
    })
}

fn received(&Envelope { from, to: me, message, .. }: &Envelope, is_silent: bool) -> Saying {
    match message {
        Wire::Handshake(_) => say!("why-handshake", me, from),
        Wire::Notification(_) => say!("why-vote-unused", me, from),
        Wire::Datagram(Datagram::Ack { .. }) => say!("why-datagram-ack", me, from),
        Wire::Datagram(_) if is_silent => say!("why-datagram-unused", me, from),
        Wire::Datagram(_) => say!(&format!("why-datagram-{}", message.name()), me, from),
        Wire::Ping => say!("why-ping", me, from),
        Wire::Ack(zxid) if zxid.starts_epoch() => say!("why-second-ack", me, from),
        Wire::Ack(zxid) => say!("why-late-ack", me, from, zxid),
        Wire::Revalidate => say!("why-revalidate", me, from),
        Wire::Bulletin => say!("why-bulletin", me, from),
        Wire::Sync => say!("why-sync-answered", me, from),
        _ => say!("why-packet-waits", me, from, packet = message.name()),
    }
}

fn client_event(me: &str, client: &str, event: &ClientEvent) -> Saying {
    match event {
        ClientEvent::Connected { resumed } => say!("why-client-connected", me, client, resumed),
        ClientEvent::Disconnected { unanswered } => say!("why-client-lost", me, client, unanswered),
        ClientEvent::Expired => say!("why-client-expired", client),
        ClientEvent::Sent { request } => say!("why-client-sent", me, client, request),
        ClientEvent::Answered { request, ok, result, zxid } => {
            let id = match (ok, result.is_empty()) {
                (true, true) => "why-client-succeeded",
                (true, false) => "why-client-answered",
                (false, _) => "why-client-refused",
            };
            say!(id, me, client, request, result, zxid)
        }
        ClientEvent::Notified { change, path } => {
            say!("why-client-notified", me, client, change, path)
        }
    }
}

fn suffered(fault: &Fault) -> Saying {
    let text = match fault {
        Fault::Crash(id) => rich!("why-crash", id),
        Fault::PowerLoss(id) => rich!("why-power-loss", id),
        Fault::Pause(id) => rich!("why-pause", id),
        Fault::Resume(id) => rich!("why-resume", id),
        Fault::Wipe(id) => rich!("why-wipe", id),
        Fault::Damage(id, _) => rich!("why-damage", id),
        Fault::Myid { server, .. } => rich!("why-myid", id = server),
        Fault::Members { server, .. } => rich!("why-members", id = server),
        Fault::FreeDisk(_) | Fault::Resolved(_) | Fault::Mend(_) | Fault::Heal => {
            rich!("why-mended")
        }
        _ if fault.is_repair() => rich!("why-mended"),
        Fault::FillDisk(id) => rich!("why-fill-disk", id),
        Fault::Unresolved(id) => rich!("why-unresolved", id),
        Fault::Lossy { .. } => rich!("why-lossy"),
        Fault::SlowDisk { server, .. } => rich!("why-slow-disk", id = server),
        Fault::Cut(_) => rich!("why-cut"),
        Fault::Delay { ms, .. } => rich!("why-delay", delay = Ms((*ms).into())),
        Fault::Duplicate(_) => rich!("why-duplicate"),
        Fault::Reset(_) => rich!("why-reset"),
        Fault::Partition(_) => rich!("why-partition"),
    };
    Saying { headline: fault_name(fault), text }
}
