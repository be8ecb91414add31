//! All client connections, and whose turn it is.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use tokio::sync::Notify;
use zabscope_node::service::Refusal;
use zabscope_node::{Input, LinkId, Time};
use zabscope_trace::observed::{Latency, Load};

use super::connection::{Connection, Next, Traffic};
use super::events::Events;
use super::limits::Permit;
use super::ready::Ready;
use super::socket::Socket;
use crate::config::ServerConfig;
use crate::logging::complain;
use crate::tls::Stream;

/// The server is congested once unanswered requests across all clients reach this size. This bounds
/// the proposals that this server can make the leader hold.
const MAX_UNANSWERED_BYTES: usize = 8 << 20;
/// Once unsent replies across all clients could fill this many maximum-size frames, each client may
/// have only one read waiting. Every client can then still fetch one large znode, as happens when a
/// watch on that znode fires.
const MAX_OWED_FRAMES: u64 = 256;
/// Bytes per socket read: enough for several hundred pipelined requests.
const READ_SIZE: usize = 32 << 10;
/// Socket reads allowed in one client's turn, to complete a large request.
const READS_PER_TURN: usize = 64;
/// Backlog bytes sent to one client in its turn, and to all clients in one flush.
const BACKLOG_PER_TURN: usize = 32 << 10;
const BACKLOGS_PER_FLUSH: usize = 2 << 20;

pub struct Clients {
    links: FxHashMap<LinkId, Connection>,
    ready: Arc<Ready>,
    /// Clients paused by congestion, in the order in which they will resume.
    waiting: VecDeque<LinkId>,
    is_waiting: FxHashSet<LinkId>,
    /// Clients in the middle of sending a large request. TCP delivers the request one window at a
    /// time, so they are read in every driver turn; otherwise each window would wait behind all
    /// other clients.
    receiving: FxHashSet<LinkId>,
    /// The `receiving` clients that this turn has yet to read.
    first: Vec<LinkId>,
    unflushed: Vec<LinkId>,
    events: Events,
    /// Inputs for the node: links that were dropped here, or were active without a full request.
    news: VecDeque<Input>,
    /// When to next check for waiting or lagging clients, if there may be any.
    next_sweep: Option<Time>,
    sweep_every: Duration,
    totals: Totals,
    max_admitted: usize,
    max_frame: usize,
    scratch: Vec<u8>,
    pub traffic: Traffic,
}

/// Sums over all clients.
#[derive(Clone, Copy, Default)]
struct Totals {
    admitted: usize,
    unanswered_bytes: usize,
    owed_bytes: u64,
}

impl Totals {
    fn of(client: &Connection, max_frame: usize) -> Self {
        let (unanswered_bytes, owed_bytes) =
            (client.unanswered_bytes(), client.owed_bytes(max_frame));
        Self { admitted: client.admitted, unanswered_bytes, owed_bytes }
    }

    fn replace(&mut self, old: Self, new: Self) {
        self.admitted = self.admitted - old.admitted + new.admitted;
        self.unanswered_bytes = self.unanswered_bytes - old.unanswered_bytes + new.unanswered_bytes;
        self.owed_bytes = self.owed_bytes - old.owed_bytes + new.owed_bytes;
    }
}

/// A connection whose first four bytes are not a four-letter word.
pub struct NewClient {
    pub stream: Stream,
    pub address: SocketAddr,
    pub first_bytes: Vec<u8>,
    pub permit: Permit,
}

/// One client's turn. Its socket is read once, and again only to complete a request.
pub struct Turn {
    pub link: LinkId,
    reads: usize,
}

impl Clients {
    pub fn new(config: &ServerConfig, driver: Arc<Notify>) -> Self {
        Self {
            links: FxHashMap::default(),
            ready: Ready::new(driver),
            waiting: VecDeque::new(),
            is_waiting: FxHashSet::default(),
            receiving: FxHashSet::default(),
            first: Vec::new(),
            unflushed: Vec::new(),
            events: Events::default(),
            news: VecDeque::new(),
            next_sweep: None,
            sweep_every: config.service.min_session_timeout.min(config.node.tick) / 2,
            totals: Totals::default(),
            max_admitted: config.max_outstanding.map_or(usize::MAX, |limit| limit as usize),
            max_frame: config.service.max_frame,
            scratch: vec![0; READ_SIZE],
            traffic: Traffic::default(),
        }
    }

    /// In no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (LinkId, &Connection)> {
        self.links.iter().map(|(link, client)| (*link, client))
    }

    pub fn get(&self, link: LinkId) -> Option<&Connection> {
        self.links.get(&link)
    }

    /// For `crst`.
    pub fn reset_counts(&mut self) {
        self.links.values_mut().for_each(|client| client.traffic = Traffic::default());
    }

    /// Requests that wait for their answers.
    pub fn outstanding(&self) -> usize {
        self.links.values().map(Connection::outstanding).sum()
    }

    pub fn add(&mut self, link: LinkId, new: NewClient, wall_ms: i64) {
        let mut socket = Socket::new(link, new.stream, &self.ready);
        socket.incoming.extend_from_slice(&new.first_bytes);
        self.links.insert(link, Connection::new(socket, new.address, new.permit, wall_ms));
    }

    fn is_congested(&self, backlogged: bool) -> bool {
        backlogged
            || self.totals.unanswered_bytes >= MAX_UNANSWERED_BYTES
            || self.totals.admitted >= self.max_admitted
    }

    /// How many clients could take a turn. `backlogged` means that the disk or the quorum is
    /// behind.
    pub fn ready(&self, backlogged: bool) -> usize {
        self.ready.count() + if self.is_congested(backlogged) { 0 } else { self.waiting.len() }
    }

    /// Begins a turn of the driver, and returns how many clients to serve in it at most.
    pub fn line_up(&mut self, backlogged: bool) -> usize {
        if self.first.is_empty() {
            self.first.extend(self.receiving.drain());
        }
        self.first.len() + self.ready(backlogged)
    }

    pub fn next_turn(&mut self, now: Time, backlogged: bool) -> Option<Turn> {
        if let Some(link) = self.first.pop() {
            return Some(Turn { link, reads: 0 });
        }
        if !self.is_congested(backlogged)
            && let Some(link) = self.waiting.pop_front()
        {
            self.is_waiting.remove(&link);
            return Some(Turn { link, reads: 0 });
        }
        let link = self.ready.pop()?;
        self.links.get(&link).inspect(|client| client.socket.begin_turn());
        self.flush_one(link, BACKLOG_PER_TURN, now);
        Some(Turn { link, reads: 0 })
    }

    /// The client's next request. `None` ends its turn.
    pub fn next_frame(&mut self, turn: &mut Turn, now: Time, backlogged: bool) -> Option<Bytes> {
        let congested = self.is_congested(backlogged);
        let (max_frame, mut scratch) = (self.max_frame, std::mem::take(&mut self.scratch));
        let is_rationed = self.totals.owed_bytes >= MAX_OWED_FRAMES * max_frame as u64;
        let mut has_sent = false;
        let next = self.attend_to(turn.link, |client, _| {
            client.ration_reads(is_rationed);
            loop {
                let next = client.next(now, max_frame, congested)?;
                let most = if client.socket.incoming.is_empty() { 1 } else { READS_PER_TURN };
                if !matches!(next, Next::Incomplete { .. }) || turn.reads >= most {
                    return Ok(next);
                }
                turn.reads += 1;
                if client.socket.read(&mut scratch)? == 0 {
                    return Ok(next);
                }
                has_sent = true;
            }
        });
        self.scratch = scratch;
        match next? {
            Next::Frame(frame) => {
                self.traffic.received += 1;
                return Some(frame);
            }
            Next::Incomplete { len } => {
                self.news.extend(has_sent.then_some(Input::Progress(turn.link)));
                self.receiving.extend((len > READ_SIZE).then_some(turn.link));
            }
            Next::Held => self.plan_sweep(now),
            Next::Congested => {
                self.waiting.extend(self.is_waiting.insert(turn.link).then_some(turn.link));
                self.plan_sweep(now);
            }
        }
        None
    }

    /// Ends a turn early, and puts the client at the back of the queue.
    pub fn postpone(&self, turn: Turn) {
        if let Some(client) = self.links.get(&turn.link) {
            client.socket.wake();
        }
    }

    pub fn reply(&mut self, link: LinkId, frame: &Bytes, now: Time) {
        let sent = self.attend_to(link, |client, events| {
            Ok((client.answer(now, frame, events), client.last_answer.is_read()))
        });
        let Some((latency, is_read)) = sent else { return };
        self.traffic.reads += u64::from(is_read);
        if self.unflushed.last() != Some(&link) {
            self.unflushed.push(link);
        }
        self.traffic.sent += 1;
        self.traffic.latency.record_time(latency);
    }

    pub fn load(&self) -> Load {
        let Traffic { received, reads, latency, .. } = self.traffic;
        Load {
            sessions: self.links.len() as u64,
            requests: received,
            reads: Some(reads),
            latency: Latency::Total { us: (latency.sum * 1000.0) as u64, requests: latency.count },
        }
    }

    pub fn notify(&mut self, to: Arc<[LinkId]>, frame: Bytes, now: Time) {
        self.traffic.sent += to.len() as u64;
        self.events.push(to, frame, now, |link, cursor| {
            let Some(client) = self.links.get_mut(&link) else { return false };
            if client.backlog.is_empty() {
                self.unflushed.push(link);
            }
            client.backlog.follow(cursor);
            true
        });
    }

    pub fn log_refusal(&self, link: LinkId, why: Refusal) {
        if let Some(client) = self.links.get(&link) {
            complain(format!("refuses a client at {}: {why}", client.address.ip()));
        }
    }

    pub fn close(&mut self, link: LinkId) {
        if let Some(client) = self.remove(link) {
            client.close(link, &mut self.events);
        }
    }

    /// Makes one system call for each client that has output queued.
    pub fn flush(&mut self, now: Time) {
        self.unflushed.sort_unstable();
        self.unflushed.dedup();
        let share = (BACKLOGS_PER_FLUSH / self.unflushed.len().max(1)).clamp(1, BACKLOG_PER_TURN);
        while let Some(link) = self.unflushed.pop() {
            self.flush_one(link, share, now);
        }
    }

    fn flush_one(&mut self, link: LinkId, share: usize, now: Time) {
        let flushed = self.attend_to(link, |client, events| {
            Ok((client.flush(link, events, share, now)?, !client.backlog.is_empty()))
        });
        let Some((is_alive, lags)) = flushed else { return };
        self.news.extend(is_alive.then_some(Input::Progress(link)));
        if lags {
            self.plan_sweep(now);
        }
    }

    fn plan_sweep(&mut self, now: Time) {
        self.next_sweep.get_or_insert(now + self.sweep_every);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.next_sweep
    }

    /// Drops clients that lag too far behind their watch events. Also reports clients that we keep
    /// waiting as alive, since we are not reading their pings.
    pub fn sweep_if_due(&mut self, now: Time) {
        if self.next_sweep.take_if(|at| *at <= now).is_none() {
            return;
        }
        let needs_a_look = |(link, client): (LinkId, &Connection)| {
            let waits = client.awaits_us() || self.is_waiting.contains(&link);
            (waits || client.is_held() || !client.backlog.is_empty()).then_some((link, waits))
        };
        for (link, waits) in Vec::from_iter(self.iter().filter_map(needs_a_look)) {
            self.news.extend(waits.then_some(Input::Progress(link)));
            self.attend_to(link, |client, events| client.check_lag(events, now));
            self.plan_sweep(now);
        }
    }

    /// The next link closure or sign of life that the node has not been told about.
    pub fn take_news(&mut self) -> Option<Input> {
        self.news.pop_front()
    }

    /// Runs `act` on a client and updates the totals. Drops the client if `act` fails.
    fn attend_to<T>(
        &mut self,
        link: LinkId,
        act: impl FnOnce(&mut Connection, &mut Events) -> io::Result<T>,
    ) -> Option<T> {
        let client = self.links.get_mut(&link)?;
        let before = Totals::of(client, self.max_frame);
        let result = act(client, &mut self.events);
        self.totals.replace(before, Totals::of(client, self.max_frame));
        result.inspect_err(|error| self.lose(link, error)).ok()
    }

    fn lose(&mut self, link: LinkId, error: &io::Error) {
        let Some(client) = self.remove(link) else { return };
        if error.kind() == io::ErrorKind::InvalidData {
            complain(format!("dropped a client at {}: {error}", client.address.ip()));
        }
        self.events.abandon(client.backlog);
        self.news.push_back(Input::Closed(link));
    }

    fn remove(&mut self, link: LinkId) -> Option<Connection> {
        let client = self.links.remove(&link)?;
        self.totals.replace(Totals::of(&client, self.max_frame), Totals::default());
        Some(client)
    }
}
