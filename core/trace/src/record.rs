//! One step of one server: its cause, what was decided, and what was sent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zabscope_node::decision::Ignored;
use zabscope_node::{
    Datagram, Decision, Place, Port, ServerId, ServiceDecision, Status, Time, Timer, Zxid,
};

use crate::observed::{Load, Sign, Survey};
use crate::{Breach, Fault, Wire};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// `None` for what happens to the network or to the whole ensemble.
    pub server: Option<ServerId>,
    /// Tells one run of a server's process from the next.
    pub boot: u64,
    /// Rises within one boot.
    pub seq: u64,
    /// On the server's own monotonic clock; in the simulator, on the world's.
    pub at: Time,
    /// Milliseconds since 1970 on the server's own clock, which may be wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wall_ms: Option<i64>,
    #[serde(default)]
    pub evidence: Evidence,
    pub cause: Cause,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<Decision>,
    /// Where in our source each of `decisions` was made. Empty if our code did not make them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<Envelope>,
    /// The server's status after this step. `None` means unchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Box<Status>>,
    /// The line of a log that this record was made from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<Box<Quote>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<Box<Load>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub file: Arc<str>,
    pub line: u64,
    pub text: Arc<str>,
}

/// The source of a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The node reported it, decisions included.
    #[default]
    Node,
    /// Seen in Apache's log. The cause is observed; any decisions are inferred.
    Log,
    /// An answer to `srvr`.
    Srvr,
    /// An answer to `mntr`.
    Mntr,
    /// An answer to a non-voter on the election port.
    ElectionPort,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Started,
    Received(Envelope),
    /// The network has dropped this datagram.
    Lost(Envelope),
    /// A link to or from a peer opened. An accepted one has not yet named its peer.
    Opened {
        peer: Option<ServerId>,
        port: Port,
    },
    DialFailed {
        peer: ServerId,
        port: Port,
    },
    /// The other end closed.
    Closed {
        peer: Option<ServerId>,
        port: Port,
        connection: u64,
    },
    Timeout(Timer),
    /// The disk finished something.
    Disk,
    /// A client connected, sent a request or left.
    Request,
    /// What a simulated client, connected to this record's server, did or saw.
    Client {
        client: String,
        event: ClientEvent,
    },
    Fault(Fault),
    /// A simulated server ends its own process, or refuses to start.
    Exited(Exit),
    /// The simulator found an invariant broken.
    Violation(Breach),
    /// Nothing happened. A script makes this record so that there is a step at this moment.
    Mark,
    /// This many records are missing here.
    Gap {
        lost: u64,
    },
    /// Not a step that the server took, but an observation of it from outside.
    Observed(Observation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Exit {
    MyidMissing,
    /// The id in its `myid` is not in its own member list.
    #[strum(to_string = "myid-unlisted")]
    MyidUnlisted(ServerId),
    DiskFull,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Observation {
    /// The server was polled, and the record's status is its answer. `changed` ignores the zxid.
    Poll { changed: bool },
    /// A line of the server's log that states a step, but not what caused it.
    Line,
    /// A line of the server's log that matters for a diagnosis.
    Sign(Sign),
    /// A survey of the whole ensemble.
    Survey(Arc<Survey>),
    /// The page has lost every source, so nothing is known of any server from here on.
    SourceLost,
}

/// A message with its place on a connection. The same `connection` and `ordinal`
/// appear where it is sent and where it is received.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    pub from: ServerId,
    pub to: ServerId,
    /// Both ends use the same number unless a proxy or NAT stands between them.
    pub connection: u64,
    /// Counts this direction's messages from 0.
    pub ordinal: u64,
    pub message: Wire,
}

impl Envelope {
    /// A datagram has no connection. Whoever carries it may give it a number of its own there.
    pub fn of_datagram(from: ServerId, to: ServerId, datagram: Datagram) -> Self {
        Self { from, to, connection: 0, ordinal: 0, message: Wire::Datagram(datagram) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientEvent {
    /// `resumed` if the session existed before.
    Connected {
        resumed: bool,
    },
    /// `unanswered` requests may or may not have taken effect.
    Disconnected {
        unanswered: u32,
    },
    Expired,
    /// `request` reads as in a shell: `set /a 1`.
    Sent {
        request: String,
    },
    /// `result` is the value read or Apache's name for the error; empty for a plain success.
    Answered {
        request: String,
        ok: bool,
        result: String,
        zxid: Zxid,
    },
    /// `change` is Apache's name for the event, such as `NodeDeleted`.
    Notified {
        change: String,
        path: String,
    },
}

/// How much a record matters to someone stepping through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Pings, resends and links coming and going, with nothing decided.
    Routine,
    /// Part of one write.
    Transaction,
    /// Election, discovery, sync, faults.
    Protocol,
}

impl Record {
    /// A record in which nothing is decided or sent.
    pub fn bare(server: Option<ServerId>, at: Time, cause: Cause) -> Self {
        Self {
            server,
            boot: 0,
            seq: 0,
            at,
            wall_ms: None,
            evidence: Evidence::Node,
            cause,
            decisions: Vec::new(),
            places: Vec::new(),
            sent: Vec::new(),
            status: None,
            quote: None,
            load: None,
        }
    }

    /// The server whose process ends in this step.
    pub fn death(&self) -> Option<ServerId> {
        match &self.cause {
            Cause::Fault(fault) => fault.kills(),
            Cause::Exited(_) => self.server,
            _ => None,
        }
    }

    pub fn class(&self) -> Class {
        let cause = match &self.cause {
            Cause::Started | Cause::Fault(_) | Cause::Violation(_) | Cause::Gap { .. } => {
                Class::Protocol
            }
            Cause::Observed(
                Observation::Poll { changed: true } | Observation::Line | Observation::SourceLost,
            ) => Class::Protocol,
            Cause::Exited(_) | Cause::Lost(_) => Class::Protocol,
            Cause::Client { .. } | Cause::Mark => Class::Transaction,
            _ => Class::Routine,
        };
        let sent = self.sent.iter().map(|envelope| envelope.message.class());
        self.decisions.iter().map(Class::of).chain(sent).fold(cause, Class::max)
    }

    /// Keeps only the first `most` decisions and messages that concern single transactions.
    pub fn abridge(&mut self, most: usize) {
        fn thin<T>(items: &mut Vec<T>, most: usize, mut class: impl FnMut(&T) -> Class) {
            let mut seen = 0..;
            items.retain(|item| class(item) != Class::Transaction || seen.next() < Some(most));
            items.shrink_to_fit();
        }
        let mut classes = self.decisions.iter().map(Class::of);
        thin(&mut self.places, most, |_| classes.next().unwrap_or(Class::Routine));
        thin(&mut self.decisions, most, Class::of);
        thin(&mut self.sent, most, |envelope| envelope.message.class());
    }
}

impl Class {
    pub fn of(decision: &Decision) -> Self {
        match decision {
            Decision::HungUp { .. }
            | Decision::CalledBack { .. }
            | Decision::Resent { .. }
            | Decision::NonVoterReply { .. }
            | Decision::VoteIgnored { why: Ignored::BothSettled | Ignored::WeObserve, .. } => {
                Self::Routine
            }
            Decision::VoteCompared { repeat: true, .. } => Self::Routine,
            Decision::App(ServiceDecision::Forwarded { .. })
            | Decision::App(ServiceDecision::Proposed { .. })
            | Decision::Logged { .. }
            | Decision::Acked { .. }
            | Decision::AckCounted { .. }
            | Decision::Committed { .. }
            | Decision::Applied { .. }
            | Decision::SnapshotTaken { .. }
            | Decision::App(ServiceDecision::SessionExpired { .. }) => Self::Transaction,
            _ => Self::Protocol,
        }
    }
}
