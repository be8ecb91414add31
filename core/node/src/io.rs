//! Everything that goes into a node, and everything that comes out.
//!
//! The variants without a comment are [ZAB's own](zabscope_zab::Input), and are described there.

use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use zabscope_zab::{Datagram, Detail, DiskSeq, LinkId, LogQuery, LogUnusable, Port, ServerId, Txn};

use crate::decision::Reasons;
use crate::protocol::{DiskOp, Message, Replayed, ZooKeeper};
use crate::service::Refusal;

#[derive(Clone, Debug)]
pub enum Input {
    Start,
    /// The time that [`Node::deadline`](crate::Node::deadline) gave has come.
    Timeout,
    /// A peer or a client has connected to one of our three ports.
    Accepted {
        link: LinkId,
        port: Port,
        from: IpAddr,
    },
    /// The client just accepted has shown a trusted certificate with this subject.
    Certified(LinkId, String),
    Connected(LinkId),
    Closed(LinkId),
    Message(LinkId, Message),
    Datagram(ServerId, Datagram),
    /// One frame from a client, without its length prefix.
    Frame(LinkId, Bytes),
    /// No whole message has come, but the other end is alive: part of a snapshot or of a large
    /// request has moved, or the driver is holding its requests back.
    Progress(LinkId),
    Durable(DiskSeq),
    Truncated(Option<Box<Replayed>>),
    LogRead(LinkId, Result<Vec<Txn>, LogUnusable>),
}

#[derive(Clone, Debug)]
pub enum Output {
    Dial {
        link: LinkId,
        peer: ServerId,
        port: Port,
    },
    Close(LinkId),
    Send(LinkId, Message),
    Datagram(ServerId, Datagram),
    Disk(DiskSeq, DiskOp),
    ReadLog(LinkId, LogQuery),
    /// The answer to a client's oldest request, without its length prefix. Each request gets one
    /// reply, unless the link closes first.
    Reply(LinkId, Bytes),
    /// A watch event for these clients. Events for the same clients share one list.
    Event {
        to: Arc<[LinkId]>,
        frame: Bytes,
    },
    /// Why this client is being turned away, for the operator's log. It comes before any `Close`.
    Refused(LinkId, Refusal),
}

impl From<zabscope_zab::Output<ZooKeeper>> for Output {
    fn from(output: zabscope_zab::Output<ZooKeeper>) -> Self {
        use zabscope_zab::Output as Zab;
        match output {
            Zab::Dial { link, peer, port } => Self::Dial { link, peer, port },
            Zab::Close(link) => Self::Close(link),
            Zab::Send(link, message) => Self::Send(link, message),
            Zab::Datagram(to, datagram) => Self::Datagram(to, datagram),
            Zab::Disk(seq, op) => Self::Disk(seq, op),
            Zab::ReadLog(link, query) => Self::ReadLog(link, query),
        }
    }
}

/// Collects what a node does and why. The driver drains it.
#[derive(Debug, Default)]
pub struct Outbox {
    pub outputs: Vec<Output>,
    pub reasons: Reasons,
}

impl Outbox {
    pub fn new(detail: Detail) -> Self {
        Self { outputs: Vec::new(), reasons: Reasons::new(detail) }
    }
}
