//! One connection to another server: its codec, and the limit on its unsent bytes.

use std::io;
use std::net::IpAddr;

use bytes::Buf;
use tokio::sync::OwnedSemaphorePermit;
use zabscope_node::codec::election::{self, Frame};
use zabscope_node::codec::jute::DecodeError;
use zabscope_node::codec::quorum::{self, SnapEncoder};
use zabscope_node::model::roster;
use zabscope_node::{Message, Node, Packet, Port, ServerId};
use zabscope_trace::observed::FIRST_PROBE_ID;

use super::address_book::AddressBook;
use super::outgoing::Outgoing;
use super::socket::Socket;

/// The longest packet on the quorum port, unless `jute.maxbuffer` calls for more. A
/// transaction can far outgrow its request: closing a session names each of its ephemerals.
const MAX_PACKET: usize = 64 << 20;
/// A link with more than this unsent is closed; a learner then syncs again.
const MAX_UNSENT_PACKETS: usize = 64 << 20;
const MAX_UNSENT_VOTES: usize = 1 << 20;
/// How much of a snapshot is encoded in one turn: about a millisecond's work.
const SNAP_PIECE: usize = 256 << 10;

pub struct Peer {
    pub socket: Socket,
    pub remote: IpAddr,
    /// The server that we dialled, or the id that the other end gave.
    pub id: Option<ServerId>,
    /// The peer's first message, held until we verify that it comes from the member that it names.
    pub claim: Option<Claim>,
    /// Held by a connection that we accepted.
    pub permit: Option<OwnedSemaphorePermit>,
    decoder: Decoder,
    max_unsent: usize,
    /// A snapshot on its way out, and the packets that wait behind it.
    snap: Option<(SnapEncoder, Outgoing)>,
    /// Between DIFF or TRUNC and NEWLEADER.
    in_diff: bool,
    /// Extra unsent bytes allowed until the learner has caught up: the size of its sync. A learner
    /// that reads faster than clients write falls behind by less than this during the sync.
    allowance: usize,
}

pub struct Claim {
    pub id: ServerId,
    message: Message,
    /// The election address that the peer gives for itself, if any.
    address: String,
    /// What the member's name has just resolved to.
    pub resolved: Option<Vec<IpAddr>>,
}

enum Decoder {
    Election(election::Decoder),
    Quorum(quorum::Decoder),
}

impl Peer {
    /// `dialled` is `None` for a connection that we accepted.
    pub fn new(
        socket: Socket,
        remote: IpAddr,
        port: Port,
        dialled: Option<ServerId>,
        max_frame: usize,
    ) -> Self {
        let max_packet = MAX_PACKET.max(max_frame.saturating_mul(4));
        let decoder = match (port, dialled) {
            (Port::Election, None) => Decoder::Election(election::Decoder::for_accepted()),
            (Port::Election, Some(_)) => Decoder::Election(election::Decoder::for_dialled()),
            (_, None) => Decoder::Quorum(quorum::Decoder::for_accepted(max_packet)),
            (_, Some(_)) => Decoder::Quorum(quorum::Decoder::for_dialled(max_packet)),
        };
        let max_unsent = match port {
            Port::Election => MAX_UNSENT_VOTES,
            _ => MAX_UNSENT_PACKETS.max(max_frame.saturating_mul(16)),
        };
        Self {
            socket,
            remote,
            id: dialled,
            claim: None,
            permit: None,
            decoder,
            max_unsent,
            snap: None,
            in_diff: false,
            allowance: 0,
        }
    }

    pub fn port(&self) -> Port {
        match self.decoder {
            Decoder::Election(_) => Port::Election,
            Decoder::Quorum(_) => Port::Quorum,
        }
    }

    pub fn is_receiving_snapshot(&self) -> bool {
        matches!(&self.decoder, Decoder::Quorum(decoder) if decoder.is_in_snapshot())
    }

    /// The next message among the bytes that have been read. `None` with a [`Self::claim`]
    /// means that a name must be looked up first.
    pub fn next_message(
        &mut self,
        address_book: &mut AddressBook,
    ) -> Result<Option<Message>, String> {
        if self.claim.is_none()
            && let Some(message) = self.decode(address_book).map_err(|error| error.to_string())?
        {
            return Ok(Some(message));
        }
        let Some(Claim { id, resolved, .. }) = &self.claim else { return Ok(None) };
        if address_book.is_peer(*id) {
            match address_book.admits(*id, self.remote, resolved.as_deref()) {
                None => return Ok(None),
                Some(false) => return Err(address_book.refuse(*id, self.remote)),
                Some(true) => {}
            }
        } else if self.port() == Port::Quorum
            && let Some(why) = address_book.refuse_newcomer(*id, self.remote)
        {
            return Err(why);
        }
        Ok(self.claim.take().map(|Claim { id, message, address, .. }| {
            self.id = Some(id);
            address_book.met(id, self.remote, &address);
            message
        }))
    }

    /// Decodes the next message. One that identifies the sender is stored in `claim` instead.
    fn decode(&mut self, address_book: &mut AddressBook) -> Result<Option<Message>, DecodeError> {
        let mut input = &self.socket.incoming[..];
        let mut claim = |id, message, address: &str| {
            self.claim = Some(Claim { id, message, address: address.to_owned(), resolved: None });
            None
        };
        let message = match &mut self.decoder {
            Decoder::Election(decoder) => {
                decoder.decode(&mut input)?.and_then(|frame| match frame {
                    Frame::Handshake { id, address } => claim(id, Message::Handshake(id), address),
                    Frame::Notification { notification, config } => {
                        let lists =
                            self.id.and_then(|id| address_book.read_lists(id, self.remote, config));
                        Some(Message::Notification(notification, lists))
                    }
                })
            }
            Decoder::Quorum(decoder) => {
                decoder.decode(&mut input)?.and_then(|packet| match packet {
                    Packet::LearnerInfo(info) => claim(info.id, Message::Packet(packet), ""),
                    _ => Some(Message::Packet(packet)),
                })
            }
        };
        let used = self.socket.incoming.len() - input.len();
        self.socket.incoming.advance(used);
        if message.is_none() {
            self.socket.release_incoming();
        }
        Ok(message)
    }

    pub fn send(&mut self, message: Message, address_book: &AddressBook, node: &Node) {
        let text;
        let frame = match message {
            Message::Packet(packet) => return self.send_packet(packet),
            Message::Handshake(id) => {
                text = address_book.own_address().to_string();
                Frame::Handshake { id, address: &text }
            }
            Message::Notification(notification, _) if self.id >= Some(FIRST_PROBE_ID) => {
                text = address_book.introduction(node);
                Frame::Notification { notification, config: &text }
            }
            Message::Notification(notification, lists) => {
                text = lists.as_ref().map(roster::text_of_both).unwrap_or_default();
                Frame::Notification { notification, config: &text }
            }
        };
        self.socket.outgoing.push(|out| election::encode(frame, out));
    }

    fn send_packet(&mut self, packet: Packet) {
        match packet {
            Packet::Diff(_) | Packet::Trunc(_) => self.in_diff = true,
            Packet::NewLeader(..) => self.in_diff = false,
            _ => {}
        }
        let queue = self.snap.as_mut().map_or(&mut self.socket.outgoing, |(_, behind)| behind);
        let before = queue.len();
        let snap = queue.push(|out| quorum::encode(packet, out));
        if self.in_diff {
            self.allowance += queue.len() - before;
        }
        if let Some(encoder) = snap {
            self.snap = Some((encoder, Outgoing::default()));
        }
    }

    pub fn unsent(&self) -> usize {
        self.socket.outgoing.len() + self.snap.as_ref().map_or(0, |(_, behind)| behind.len())
    }

    /// Returns whether part of a sync went out.
    pub fn flush(&mut self) -> io::Result<bool> {
        if let Some((encoder, _)) = &mut self.snap
            && self.socket.outgoing.len() < SNAP_PIECE
        {
            let before = self.socket.outgoing.len();
            let done = self.socket.outgoing.push(|out| encoder.fill(out, SNAP_PIECE));
            self.allowance += self.socket.outgoing.len() - before;
            if let Some((_, behind)) = self.snap.take_if(|_| done) {
                self.socket.outgoing.append(behind);
            }
        }
        let progress = self.socket.flush()? > 0 && self.allowance > 0;
        match (self.socket.outgoing.is_empty(), &self.snap) {
            (true, Some(_)) => self.socket.wake(),
            (true, None) => self.allowance = 0,
            (false, _) => {}
        }
        if self.unsent() > self.max_unsent + self.allowance {
            let why = format!("it leaves over {} MiB unread", self.max_unsent >> 20);
            return Err(io::Error::new(io::ErrorKind::InvalidData, why));
        }
        Ok(progress)
    }
}
