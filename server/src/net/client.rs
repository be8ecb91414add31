//! One client connection: framing, and the bounds that keep its memory its own problem.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::{Buf, Bytes};
use zabscope_core::codec::client::ReplyHeader;
use zabscope_core::codec::jute::Put;
use zabscope_core::codec::op;
use zabscope_core::service::MAX_MULTI_READ_FRAMES;
use zabscope_core::{Time, Zxid};

use super::Traffic;
use super::seats::Seat;
use super::socket::Socket;

/// What a request is taken to cost beyond its own bytes, while it waits for its answer.
const REQUEST_OVERHEAD: usize = 256;
/// A client is not read while its unanswered requests cost this much.
const MAX_UNANSWERED_BYTES: usize = 1 << 20;
/// Nor while this much of its replies is unsent.
const MAX_UNSENT_BYTES: usize = 256 << 10;
/// Nor while this many of its reads wait behind a write: they are all answered at once,
/// and each reply may be far larger than its request.
const MAX_WAITING_READS: usize = 16;
/// Watch events cannot be held back, so a client that leaves this much unread is dropped.
const MAX_UNSENT_EVENT_BYTES: usize = 16 << 20;
/// A congested server still takes one request of this size at a time from each client,
/// so that pings and reads go on.
const SMALL_REQUEST: usize = 1024;

pub struct Client {
    pub(super) socket: Socket,
    pub address: SocketAddr,
    pub connected_ms: i64,
    pub traffic: Traffic,
    pub last_answer: LastAnswer,
    unanswered: VecDeque<Unanswered>,
    unanswered_bytes: usize,
    waiting_reads: usize,
    max_waiting_reads: usize,
    unsent_event_bytes: usize,
    /// It was last stopped by one of its own bounds.
    held: bool,
    _seat: Seat,
}

struct Unanswered {
    since: Time,
    cost: usize,
    /// `None` for the connect request.
    op: Option<i32>,
}

impl Unanswered {
    /// About how many frames its reply may fill, where the request's own size says nothing.
    fn reads(&self) -> usize {
        match self.op {
            Some(op::MULTI_READ) => MAX_MULTI_READ_FRAMES,
            Some(
                op::GET_DATA
                | op::GET_ACL
                | op::GET_CHILDREN
                | op::GET_CHILDREN2
                | op::GET_EPHEMERALS
                | op::WHO_AM_I,
            ) => 1,
            _ => 0,
        }
    }
}

/// For the word `cons`.
#[derive(Default)]
pub struct LastAnswer {
    pub op: Option<i32>,
    /// Of the last request that the client numbered, which a ping is not.
    pub xid: i32,
    pub zxid: Zxid,
    pub at: Time,
}

pub enum Next {
    Frame(Bytes),
    /// No whole frame has come.
    Incomplete,
    /// Its own bounds stop it. It rings when they no longer do.
    Held,
    /// The server's congestion stops it.
    Congested,
}

impl Client {
    pub(super) fn new(socket: Socket, address: SocketAddr, seat: Seat, wall_ms: i64) -> Self {
        Self {
            socket,
            address,
            connected_ms: wall_ms,
            traffic: Traffic::default(),
            last_answer: LastAnswer::default(),
            unanswered: VecDeque::new(),
            unanswered_bytes: 0,
            waiting_reads: 0,
            max_waiting_reads: MAX_WAITING_READS,
            unsent_event_bytes: 0,
            held: false,
            _seat: seat,
        }
    }

    /// Requests that wait for their answers.
    pub fn outstanding(&self) -> usize {
        self.unanswered.len()
    }

    pub fn is_held(&self) -> bool {
        self.held
    }

    pub(super) fn unanswered_bytes(&self) -> usize {
        self.unanswered_bytes
    }

    /// What it has unsent, and the most that its waiting reads can add to that.
    pub(super) fn owed_bytes(&self, max_frame: usize) -> u64 {
        self.socket.outgoing.len() as u64 + self.waiting_reads as u64 * max_frame as u64
    }

    /// While the server owes too much in all, only one of its reads may wait.
    pub(super) fn ration_reads(&mut self, is_rationed: bool) {
        self.max_waiting_reads = if is_rationed { 1 } else { MAX_WAITING_READS };
    }

    fn is_over_bounds(&self) -> bool {
        self.unanswered_bytes >= MAX_UNANSWERED_BYTES
            || self.socket.outgoing.len() >= MAX_UNSENT_BYTES
            || self.waiting_reads >= self.max_waiting_reads
    }

    /// The next request that has been read, if the client may make one.
    pub(super) fn next(
        &mut self,
        now: Time,
        max_frame: usize,
        congested: bool,
    ) -> io::Result<Next> {
        if self.is_over_bounds() {
            self.held = true;
            return Ok(Next::Held);
        }
        let incoming = &mut self.socket.incoming;
        let Some(claimed) = incoming.first_chunk().copied().map(i32::from_be_bytes) else {
            self.socket.release_incoming();
            return Ok(Next::Incomplete);
        };
        let Some(len) = usize::try_from(claimed).ok().filter(|len| *len <= max_frame) else {
            let why = format!("a frame claims {claimed} bytes, and jute.maxbuffer is {max_frame}");
            return Err(io::Error::new(io::ErrorKind::InvalidData, why));
        };
        if congested && (len > SMALL_REQUEST || !self.unanswered.is_empty()) {
            return Ok(Next::Congested);
        }
        if incoming.len() - 4 < len {
            return Ok(Next::Incomplete);
        }
        incoming.advance(4);
        let frame = incoming.split_to(len).freeze();
        let op = frame.get(4..8).filter(|_| self.traffic.received > 0).map(|mut op| op.get_i32());
        let request = Unanswered { since: now, cost: len + REQUEST_OVERHEAD, op };
        self.unanswered_bytes += request.cost;
        self.waiting_reads += request.reads();
        self.unanswered.push_back(request);
        self.traffic.received += 1;
        Ok(Next::Frame(frame))
    }

    /// Queues the answer to the oldest request, and returns how long that took.
    pub(super) fn answer(&mut self, now: Time, frame: &[u8]) -> Duration {
        self.push(frame);
        let Some(request) = self.unanswered.pop_front() else { return Duration::ZERO };
        self.unanswered_bytes -= request.cost;
        self.waiting_reads -= request.reads();
        (self.last_answer.op, self.last_answer.at) = (request.op, now);
        if let (Some(_), Ok((header @ ReplyHeader { xid: 0.., .. }, _))) =
            (request.op, ReplyHeader::decode(frame))
        {
            (self.last_answer.xid, self.last_answer.zxid) = (header.xid, header.zxid);
        }
        self.traffic.latency.record_time(now - request.since);
        now - request.since
    }

    /// Queues a watch event.
    pub(super) fn notify(&mut self, frame: &[u8]) -> io::Result<()> {
        self.push(frame);
        self.unsent_event_bytes += frame.len();
        if self.unsent_event_bytes > MAX_UNSENT_EVENT_BYTES {
            let why = "it does not read its watch events";
            return Err(io::Error::new(io::ErrorKind::InvalidData, why));
        }
        Ok(())
    }

    fn push(&mut self, frame: &[u8]) {
        self.socket.outgoing.push(|out| out.put_buffer(Some(frame)));
        self.traffic.sent += 1;
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.socket.flush()?;
        self.unsent_event_bytes = self.unsent_event_bytes.min(self.socket.outgoing.len());
        if self.held && !self.is_over_bounds() {
            self.held = false;
            self.socket.ring();
        }
        Ok(())
    }
}
