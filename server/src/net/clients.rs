//! All client connections, and whose turn it is.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use zabscope_core::{LinkId, Time};

use super::client::{Client, Next};
use super::ready::Ready;
use super::seats::Seat;
use super::socket::Socket;
use crate::logging::complain;
use crate::summary::Summary;

/// With this much unanswered in all, the server is congested. It bounds the proposals that
/// this server can have the leader hold.
const MAX_UNANSWERED_BYTES: usize = 8 << 20;
/// With this many of the largest frames owed in all, no client may add more than one. Any number
/// may still fetch one large node each, as they do when a watch on it fires.
const MAX_OWED_FRAMES: u64 = 256;
/// One read. Large enough for some hundreds of pipelined requests.
const READ_SIZE: usize = 32 << 10;

pub struct Clients {
    links: FxHashMap<LinkId, Client>,
    ready: Arc<Ready>,
    /// Stopped by congestion, in the order in which they will go on.
    waiting: VecDeque<LinkId>,
    is_waiting: FxHashSet<LinkId>,
    unflushed: Vec<LinkId>,
    /// Dropped here, and not yet reported to the node.
    lost: Vec<LinkId>,
    unanswered_bytes: usize,
    owed_bytes: u64,
    max_frame: usize,
    scratch: Vec<u8>,
    pub traffic: Traffic,
}

/// Counts since the start, or since they were reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub received: u64,
    pub sent: u64,
    /// From a request's arrival to its answer.
    pub latency: Summary,
}

/// A connection whose first four bytes are no four-letter word.
pub struct NewClient {
    pub stream: TcpStream,
    pub address: SocketAddr,
    pub first_bytes: Vec<u8>,
    pub seat: Seat,
}

/// One client's turn, in which its socket is read at most once.
pub struct Turn {
    pub link: LinkId,
    has_read: bool,
}

impl Clients {
    pub fn new(max_frame: usize, driver: Arc<Notify>) -> Self {
        Self {
            links: FxHashMap::default(),
            ready: Ready::new(driver),
            waiting: VecDeque::new(),
            is_waiting: FxHashSet::default(),
            unflushed: Vec::new(),
            lost: Vec::new(),
            unanswered_bytes: 0,
            owed_bytes: 0,
            max_frame,
            scratch: vec![0; READ_SIZE],
            traffic: Traffic::default(),
        }
    }

    /// In no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (LinkId, &Client)> {
        self.links.iter().map(|(link, client)| (*link, client))
    }

    pub fn get(&self, link: LinkId) -> Option<&Client> {
        self.links.get(&link)
    }

    /// Requests that wait for their answers.
    pub fn outstanding(&self) -> usize {
        self.links.values().map(Client::outstanding).sum()
    }

    pub fn add(&mut self, link: LinkId, new: NewClient, wall_ms: i64) {
        let mut socket = Socket::new(link, new.stream, &self.ready);
        socket.incoming.extend_from_slice(&new.first_bytes);
        self.links.insert(link, Client::new(socket, new.address, new.seat, wall_ms));
    }

    fn is_congested(&self, backlogged: bool) -> bool {
        backlogged || self.unanswered_bytes >= MAX_UNANSWERED_BYTES
    }

    /// How many could take a turn. `backlogged` says that the disk or the quorum is behind.
    pub fn ready(&self, backlogged: bool) -> usize {
        self.ready.count() + if self.is_congested(backlogged) { 0 } else { self.waiting.len() }
    }

    pub fn next_turn(&mut self, backlogged: bool) -> Option<Turn> {
        if !self.is_congested(backlogged)
            && let Some(link) = self.waiting.pop_front()
        {
            self.is_waiting.remove(&link);
            return Some(Turn { link, has_read: false });
        }
        let link = self.ready.pop()?;
        self.attend_to(link, |client| {
            client.socket.attend();
            client.flush()
        });
        Some(Turn { link, has_read: false })
    }

    /// The client's next request. `None` ends its turn.
    pub fn next_frame(&mut self, turn: &mut Turn, now: Time, backlogged: bool) -> Option<Bytes> {
        let congested = self.is_congested(backlogged);
        let (max_frame, mut scratch) = (self.max_frame, std::mem::take(&mut self.scratch));
        let is_rationed = self.owed_bytes >= MAX_OWED_FRAMES * max_frame as u64;
        let next = self.attend_to(turn.link, |client| {
            client.ration_reads(is_rationed);
            match client.next(now, max_frame, congested)? {
                Next::Incomplete if !std::mem::replace(&mut turn.has_read, true) => {
                    client.socket.read(&mut scratch)?;
                    client.next(now, max_frame, congested)
                }
                next => Ok(next),
            }
        });
        self.scratch = scratch;
        match next? {
            Next::Frame(frame) => {
                self.traffic.received += 1;
                return Some(frame);
            }
            Next::Congested if self.is_waiting.insert(turn.link) => {
                self.waiting.push_back(turn.link);
            }
            _ => {}
        }
        None
    }

    /// Ends a turn early, and puts the client at the back of the queue.
    pub fn postpone(&self, turn: Turn) {
        if let Some(client) = self.links.get(&turn.link) {
            client.socket.ring();
        }
    }

    pub fn send(&mut self, link: LinkId, frame: &[u8], answers: bool, now: Time) {
        let sent = self.attend_to(link, |client| match answers {
            true => Ok(Some(client.answer(now, frame))),
            false => client.notify(frame).map(|()| None),
        });
        let Some(latency) = sent else { return };
        if self.unflushed.last() != Some(&link) {
            self.unflushed.push(link);
        }
        self.traffic.sent += 1;
        if let Some(latency) = latency {
            self.traffic.latency.record_time(latency);
        }
    }

    pub fn close(&mut self, link: LinkId) {
        if let Some(client) = self.remove(link) {
            client.socket.close();
        }
    }

    /// One system call for each client that has anything to hear.
    pub fn flush(&mut self) {
        self.unflushed.sort_unstable();
        self.unflushed.dedup();
        while let Some(link) = self.unflushed.pop() {
            self.attend_to(link, Client::flush);
        }
    }

    /// A link that closed, of which the node has not heard.
    pub fn take_lost(&mut self) -> Option<LinkId> {
        self.lost.pop()
    }

    /// Keeps the totals in step with what `act` does to a client, and drops it if that fails.
    fn attend_to<T>(
        &mut self,
        link: LinkId,
        act: impl FnOnce(&mut Client) -> io::Result<T>,
    ) -> Option<T> {
        let client = self.links.get_mut(&link)?;
        self.unanswered_bytes -= client.unanswered_bytes();
        self.owed_bytes -= client.owed_bytes(self.max_frame);
        let result = act(client);
        self.unanswered_bytes += client.unanswered_bytes();
        self.owed_bytes += client.owed_bytes(self.max_frame);
        result.inspect_err(|error| self.lose(link, error)).ok()
    }

    fn lose(&mut self, link: LinkId, error: &io::Error) {
        let Some(client) = self.remove(link) else { return };
        if error.kind() == io::ErrorKind::InvalidData {
            complain(format!("dropped a client at {}: {error}", client.address.ip()));
        }
        self.lost.push(link);
    }

    fn remove(&mut self, link: LinkId) -> Option<Client> {
        let client = self.links.remove(&link)?;
        self.unanswered_bytes -= client.unanswered_bytes();
        self.owed_bytes -= client.owed_bytes(self.max_frame);
        Some(client)
    }
}
