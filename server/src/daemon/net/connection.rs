//! One client connection: framing, and the limits on how much memory it can use.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::{Buf, Bytes};
use zabscope_node::codec::client::ReplyHeader;
use zabscope_node::codec::jute::Put;
use zabscope_node::model::op;
use zabscope_node::service::MAX_MULTI_READ_FRAMES;
use zabscope_node::{LinkId, Time, Zxid};

use super::events::{Backlog, Events};
use super::limits::Permit;
use super::socket::Socket;
use crate::daemon::summary::Summary;

/// Counts since the start, or since they were reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub received: u64,
    pub sent: u64,
    /// Answered reads. Only the total of all connections counts them.
    pub reads: u64,
    /// From a request's arrival to its answer.
    pub latency: Summary,
}

/// The assumed memory cost of an unanswered request, beyond its own bytes.
const REQUEST_OVERHEAD: usize = 256;
/// A client is not read while its unanswered requests cost this much.
const MAX_UNANSWERED_BYTES: usize = 1 << 20;
/// A client is not read while this many bytes of its replies are unsent.
const MAX_UNSENT_BYTES: usize = 256 << 10;
/// A client is not read while this many of its reads wait behind a write: they are all answered at
/// once, and each reply may be far larger than its request.
const MAX_WAITING_READS: usize = 16;
/// Backpressure cannot slow watch events. So a client is dropped if this many bytes of events are
/// queued for it and it has read nothing for this long.
const DEAF: (u64, Duration) = (16 << 20, Duration::from_secs(5));
/// A client that does read is dropped if it is this many bytes and this long behind.
const HOPELESS: (u64, Duration) = (256 << 20, Duration::from_secs(60));
/// A congested server still takes one request of this size at a time from each client,
/// so that pings and reads go on.
const SMALL_REQUEST: usize = 1024;

pub struct Connection {
    pub(super) socket: Socket,
    pub address: SocketAddr,
    pub connected_ms: i64,
    pub traffic: Traffic,
    pub last_answer: LastAnswer,
    unanswered: VecDeque<Unanswered>,
    unanswered_bytes: usize,
    waiting_reads: usize,
    max_waiting_reads: usize,
    /// How many unanswered requests were admitted while the server was not congested.
    pub(super) admitted: usize,
    pub(super) backlog: Backlog,
    /// When the socket last accepted any bytes.
    last_sent: Time,
    /// Whether reading is paused by one of this connection's own limits.
    held: bool,
    /// False until the connect request, which has no operation.
    has_asked: bool,
    permit: Permit,
}

struct Unanswered {
    since: Time,
    /// Zero for a request admitted during congestion; otherwise such requests could keep the server
    /// congested for ever.
    cost: usize,
    /// `None` for the connect request.
    op: Option<i32>,
}

impl Unanswered {
    /// Roughly how many frames the reply may fill, for reads whose reply can far outgrow the
    /// request.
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

impl LastAnswer {
    pub(super) fn is_read(&self) -> bool {
        use op::*;
        let reads = [
            EXISTS,
            GET_DATA,
            GET_ACL,
            GET_CHILDREN,
            GET_CHILDREN2,
            GET_EPHEMERALS,
            GET_ALL_CHILDREN_NUMBER,
            MULTI_READ,
        ];
        self.op.is_some_and(|op| reads.contains(&op))
    }
}

/// The last reply, as the four-letter word `cons` reports it.
#[derive(Default)]
pub struct LastAnswer {
    pub op: Option<i32>,
    /// The xid of the last request that the client numbered. Pings have a fixed xid.
    pub xid: i32,
    pub zxid: Zxid,
    pub at: Time,
}

pub enum Next {
    Frame(Bytes),
    /// No complete frame has arrived. `len` is the frame's length, or 0 if not yet known.
    Incomplete {
        len: usize,
    },
    /// Paused by the connection's own limits. It wakes the driver once it is under them.
    Held,
    /// Paused because the server is congested.
    Congested,
}

impl Connection {
    pub(super) fn new(socket: Socket, address: SocketAddr, permit: Permit, wall_ms: i64) -> Self {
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
            admitted: 0,
            backlog: Backlog::default(),
            last_sent: Time(0),
            held: false,
            has_asked: false,
            permit,
        }
    }

    /// Requests that wait for their answers.
    pub fn outstanding(&self) -> usize {
        self.unanswered.len()
    }

    pub fn is_encrypted(&self) -> bool {
        self.socket.is_encrypted()
    }

    pub fn is_held(&self) -> bool {
        self.held
    }

    pub(super) fn unanswered_bytes(&self) -> usize {
        self.unanswered_bytes
    }

    /// Unsent bytes, plus the most that the waiting reads can add.
    pub(super) fn owed_bytes(&self, max_frame: usize) -> u64 {
        self.unsent_bytes() as u64 + self.waiting_reads as u64 * max_frame as u64
    }

    /// While too much is unsent across all clients, this client may have only one read waiting.
    pub(super) fn ration_reads(&mut self, is_rationed: bool) {
        self.max_waiting_reads = if is_rationed { 1 } else { MAX_WAITING_READS };
    }

    fn unsent_bytes(&self) -> usize {
        self.socket.outgoing.len() + self.backlog.reply_bytes
    }

    /// Whether the client is paused only because the server has not answered it yet.
    pub(super) fn awaits_us(&self) -> bool {
        self.held && self.socket.outgoing.is_empty()
    }

    fn is_over_bounds(&self) -> bool {
        self.unanswered_bytes >= MAX_UNANSWERED_BYTES
            || self.unsent_bytes() >= MAX_UNSENT_BYTES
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
            return Ok(Next::Incomplete { len: 0 });
        };
        let Some(len) = usize::try_from(claimed).ok().filter(|len| *len <= max_frame) else {
            let why = format!("a frame claims {claimed} bytes, and jute.maxbuffer is {max_frame}");
            return Err(io::Error::new(io::ErrorKind::InvalidData, why));
        };
        // A client waits out congestion only once its request is complete, so that a single turn
        // can then serve it.
        if incoming.len() - 4 < len {
            return Ok(Next::Incomplete { len });
        }
        if congested && (len > SMALL_REQUEST || !self.unanswered.is_empty()) {
            return Ok(Next::Congested);
        }
        incoming.advance(4);
        let frame = incoming.split_to(len).freeze();
        let op = frame.get(4..8).filter(|_| self.has_asked).map(|mut op| op.get_i32());
        let cost = if congested { 0 } else { len + REQUEST_OVERHEAD };
        let request = Unanswered { since: now, cost, op };
        self.admitted += usize::from(cost > 0);
        self.unanswered_bytes += request.cost;
        self.waiting_reads += request.reads();
        self.unanswered.push_back(request);
        self.traffic.received += 1;
        self.has_asked = true;
        Ok(Next::Frame(frame))
    }

    /// Queues the answer to the oldest request, and returns how long that took.
    pub(super) fn answer(&mut self, now: Time, frame: &Bytes, events: &Events) -> Duration {
        match self.backlog.is_empty() {
            true => push(&mut self.socket, &mut self.traffic, frame),
            false => events.hold_reply(&mut self.backlog, frame.clone()),
        }
        let Some(request) = self.unanswered.pop_front() else { return Duration::ZERO };
        self.unanswered_bytes -= request.cost;
        self.admitted -= usize::from(request.cost > 0);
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

    /// Sends what is queued, with up to `share` bytes of the backlog. Returns whether a paused
    /// client accepted bytes, which shows that it is alive.
    pub(super) fn flush(
        &mut self,
        link: LinkId,
        events: &mut Events,
        share: usize,
        now: Time,
    ) -> io::Result<bool> {
        self.refill(link, events, share);
        let (sent, was_held) = (self.socket.flush()?, self.held);
        if sent > 0 {
            self.last_sent = now;
        }
        self.held &= self.is_over_bounds();
        if (was_held && !self.held) || (self.socket.outgoing.is_empty() && !self.backlog.is_empty())
        {
            self.socket.wake();
        }
        Ok(was_held && sent > 0)
    }

    fn refill(&mut self, link: LinkId, events: &mut Events, up_to: usize) {
        while !self.backlog.is_empty() && self.socket.outgoing.len() < up_to {
            let send = |frame: &[u8]| push(&mut self.socket, &mut self.traffic, frame);
            events.pop(link, &mut self.backlog, send);
        }
    }

    pub(super) fn check_lag(&self, events: &Events, now: Time) -> io::Result<()> {
        let why = match events.lag(&self.backlog) {
            Some((bytes, at)) if bytes > DEAF.0 && now - at.max(self.last_sent) > DEAF.1 => {
                "it does not read its watch events"
            }
            Some((bytes, at)) if bytes > HOPELESS.0 && now - at > HOPELESS.1 => {
                "it reads its watch events too slowly to catch up"
            }
            _ => return Ok(()),
        };
        Err(io::Error::new(io::ErrorKind::InvalidData, why))
    }

    /// Sends the start of the backlog, which is usually all of it, and closes.
    pub(super) fn close(mut self, link: LinkId, events: &mut Events) {
        self.refill(link, events, MAX_UNSENT_BYTES);
        events.abandon(self.backlog);
        self.socket.close(self.permit);
    }
}

fn push(socket: &mut Socket, traffic: &mut Traffic, frame: &[u8]) {
    socket.outgoing.push(|out| out.put_buffer(Some(frame)));
    traffic.sent += 1;
}
