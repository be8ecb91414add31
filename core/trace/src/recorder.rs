//! Turns a node's inputs and outputs into [`Record`]s, for the daemon and the simulator alike.

use std::collections::BTreeMap;

use zabscope_node::{
    Detail, Input, LinkId, Message, Node, Now, Outbox, Output, Packet, Port, ServerId,
};

use crate::{Cause, Class, Envelope, Record};

/// Watches one boot of one server.
#[derive(Clone, Debug)]
pub struct Recorder {
    boot: u64,
    seq: u64,
    links: BTreeMap<LinkId, Link>,
}

#[derive(Clone, Debug)]
struct Link {
    port: Port,
    peer: Option<ServerId>,
    open: bool,
    connection: u64,
    sent: u64,
    received: u64,
}

impl Link {
    fn new(port: Port, peer: Option<ServerId>) -> Self {
        Self { port, peer, open: peer.is_none(), connection: 0, sent: 0, received: 0 }
    }
}

impl Recorder {
    pub fn new(boot: u64) -> Self {
        Self { boot, seq: 0, links: BTreeMap::new() }
    }

    /// Gives a peer link the connection number that its other end uses too. Call this right after
    /// handling `Accepted`, and right before handling `Connected`.
    pub fn name_connection(&mut self, link: LinkId, connection: u64) {
        if let Some(link) = self.links.get_mut(&link) {
            link.connection = connection;
        }
    }

    /// Has `node` handle `input`, and moves its decisions from `out` into a record.
    ///
    /// Every input must pass through here, so that messages are counted. Below
    /// [`Detail::Transactions`], only steps that decide or send something other than
    /// transactions and pings are recorded.
    pub fn handle(
        &mut self,
        node: &mut Node,
        now: Now,
        input: Input,
        out: &mut Outbox,
    ) -> Option<Record> {
        let id = node.config().id;
        let cause = self.cause(node, &input);
        let earlier = out.outputs.len();
        node.handle(now, input, out);

        let outputs = &out.outputs[earlier..];
        let wanted = match out.reasons.detail {
            Detail::Protocol => {
                !out.reasons.decisions.is_empty() || outputs.iter().any(is_protocol)
            }
            Detail::Transactions => true,
        };
        let sent = self.note_outputs(id, outputs, wanted);
        let decisions = std::mem::take(&mut out.reasons.decisions);
        let places = std::mem::take(&mut out.reasons.places);
        // Reads, client pings and the like are no step of the protocol.
        let wanted = wanted && (cause != Cause::Request || !decisions.is_empty());
        wanted.then(|| Record {
            wall_ms: Some(now.wall_ms),
            decisions,
            places,
            sent,
            status: Some(Box::new(node.status())),
            ..self.record(id, now, cause)
        })
    }

    /// A record of something that the node did not handle, in this server's sequence.
    pub fn record(&mut self, server: ServerId, now: Now, cause: Cause) -> Record {
        self.seq += 1;
        Record { boot: self.boot, seq: self.seq, ..Record::bare(Some(server), now.time, cause) }
    }

    fn cause(&mut self, node: &Node, input: &Input) -> Cause {
        let of_link = match *input {
            Input::Start => return Cause::Started,
            Input::Timeout => {
                return node.deadline().map_or(Cause::Request, |(_, timer)| Cause::Timeout(timer));
            }
            Input::Durable(_) | Input::Truncated(_) | Input::LogRead(..) => return Cause::Disk,
            Input::Accepted { port: Port::Client, .. }
            | Input::Certified(..)
            | Input::Frame(..)
            | Input::Progress(_) => None,
            Input::Accepted { link, port, .. } => {
                self.links.insert(link, Link::new(port, None));
                Some(Cause::Opened { peer: None, port })
            }
            Input::Connected(link) => self.links.get_mut(&link).map(|link| {
                link.open = true;
                Cause::Opened { peer: link.peer, port: link.port }
            }),
            Input::Closed(link) => self.links.remove(&link).map(|link| match link {
                Link { open: false, peer: Some(peer), port, .. } => {
                    Cause::DialFailed { peer, port }
                }
                Link { peer, port, connection, .. } => Cause::Closed { peer, port, connection },
            }),
            Input::Datagram(from, datagram) => {
                Some(Cause::Received(Envelope::of_datagram(from, node.config().id, datagram)))
            }
            Input::Message(link, ref message) => self.received(node.config().id, link, message),
        };
        of_link.unwrap_or(Cause::Request)
    }

    fn received(&mut self, to: ServerId, link: LinkId, message: &Message) -> Option<Cause> {
        let link = self.links.get_mut(&link)?;
        match message {
            Message::Handshake(id) => link.peer = Some(*id),
            Message::Packet(Packet::LearnerInfo(info)) => link.peer = Some(info.id),
            _ => {}
        }
        link.received += 1;
        let (connection, ordinal) = (link.connection, link.received - 1);
        Some(Cause::Received(Envelope {
            from: link.peer?,
            to,
            connection,
            ordinal,
            message: message.into(),
        }))
    }

    fn note_outputs(&mut self, from: ServerId, outputs: &[Output], wanted: bool) -> Vec<Envelope> {
        let mut sent = Vec::new();
        for output in outputs {
            match output {
                Output::Dial { link, peer, port } => {
                    self.links.insert(*link, Link::new(*port, Some(*peer)));
                }
                Output::Close(link) => {
                    self.links.remove(link);
                }
                Output::Datagram(to, it) => sent.push(Envelope::of_datagram(from, *to, *it)),
                Output::Send(link, message) => {
                    let Some(link) = self.links.get_mut(link) else { continue };
                    if let Some(to) = link.peer.filter(|_| wanted) {
                        let (connection, ordinal) = (link.connection, link.sent);
                        sent.push(Envelope {
                            from,
                            to,
                            connection,
                            ordinal,
                            message: message.into(),
                        });
                    }
                    link.sent += 1;
                }
                _ => {}
            }
        }
        sent
    }
}

fn is_protocol(output: &Output) -> bool {
    match output {
        Output::Send(_, message @ Message::Packet(_)) => {
            crate::Wire::from(message).class() == Class::Protocol
        }
        Output::Send(..) | Output::Datagram(..) => true,
        _ => false,
    }
}
