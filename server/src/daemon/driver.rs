//! The task that owns the node. It feeds the node input and time, and never blocks on a send.
//!
//! Each turn of its loop handles a bounded amount of ready input: from the disk, then peers, timers
//! and clients. Output is written at the end, so a turn costs one system call per link and one
//! fsync.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep_until};
use zabscope_node::{DiskOp, Input, LinkId, Node, Now, Outbox, Output, Port, State, Time};

use super::counts::Counts;
use super::disk::Disk;
use super::handle::{Event, Handle, MAX_EVENTS};
use super::tap::Tap;
use super::uncommitted::Uncommitted;
use crate::config::{Member, ServerConfig};
use crate::daemon::net::{AddressBook, Clients, Peers};
use crate::platform::wall_ms;

/// Client requests per turn: about a millisecond's work, after which peers are read again.
const REQUESTS_PER_TURN: usize = 1024;
/// Requests per client per turn, so that a flooding client cannot keep the others waiting.
const REQUESTS_PER_CLIENT: usize = 256;
/// Some requests, such as counting a large subtree, cost far more than the rest. So the driver
/// checks the clock after this many, and stops serving clients once `LONGEST_TURN` has passed.
const REQUESTS_PER_CLOCK_READ: usize = 8;
const LONGEST_TURN: Duration = Duration::from_millis(10);
/// After a burst, such as a large DIFF, the output buffer shrinks back to this capacity.
const USUAL_OUTPUTS: usize = 8192;
/// Stands for "no deadline".
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

pub struct Driver {
    pub node: Node,
    pub clients: Clients,
    /// When the present turn began.
    pub now: Now,
    pub counts: Counts,
    peers: Peers,
    disk: Disk,
    uncommitted: Uncommitted,
    tap: Tap,
    out: Outbox,
    handle: Handle<Driver>,
    /// Notified when a socket becomes ready.
    waker: Arc<Notify>,
    origin: Instant,
    accepted: u64,
}

impl Driver {
    pub(super) fn new(
        node: Node,
        config: &ServerConfig,
        address_book: AddressBook,
        max_strangers: usize,
        disk: Disk,
        tap: Tap,
        handle: Handle<Driver>,
    ) -> Self {
        let waker = Arc::new(Notify::new());
        Self {
            node,
            clients: Clients::new(config, waker.clone()),
            now: Now::default(),
            counts: Counts::default(),
            peers: Peers::new(address_book, max_strangers, config.service.max_frame, waker.clone()),
            disk,
            uncommitted: Uncommitted::default(),
            tap,
            out: Outbox::default(),
            handle,
            waker,
            origin: Instant::now(),
            accepted: 0,
        }
    }

    /// Runs until [`Event::Stop`], and returns that event's result.
    pub(super) async fn run(
        mut self,
        mut events: mpsc::Receiver<Event<Driver>>,
    ) -> anyhow::Result<()> {
        let mut alarm = Box::pin(sleep_until(self.origin));
        let mut batch = Vec::new();
        self.read_clock();
        let mut digests_agree = true;
        self.feed(Input::Start);
        loop {
            self.read_clock();
            self.out.reasons.detail = self.tap.detail(&self.node, self.now);
            let verdict = batch.drain(..).find_map(|event| self.on_event(event));
            if let Some(verdict) = verdict {
                events.close();
                self.disk.stop();
                // Freeing a large tree node by node would only delay the exit.
                std::mem::forget(self.node);
                return verdict;
            }
            self.serve_peers();
            self.serve_timers();
            self.serve_clients();
            self.flush();
            if digests_agree && self.node.service().digest_mismatches() > 0 {
                digests_agree = false;
                tracing::error!(
                    "the digest of this server's tree differs from the leader's, so they hold different \
                     data. Stop this server, move its version-2 aside, and start it to take a fresh copy"
                );
            }

            // Most messages postpone the deadline. Waking early is cheaper than resetting the timer
            // each time.
            let deadline = self.deadline();
            if alarm.is_elapsed() || deadline < alarm.deadline() {
                alarm.as_mut().reset(deadline);
            }
            if self.peers.ready() + self.clients.ready(self.is_backlogged()) > 0 {
                self.waker.notify_one();
                // Lets the runtime see which other sockets have become ready meanwhile.
                tokio::task::yield_now().await;
            }
            tokio::select! {
                biased;
                _ = events.recv_many(&mut batch, MAX_EVENTS) => {}
                () = self.waker.notified() => {}
                () = &mut alarm => {}
            }
        }
    }

    /// The answer to `zabs`.
    pub fn introduction(&self) -> String {
        self.peers.address_book.introduction(&self.node)
    }

    /// This server's line in the member list.
    pub fn own_line(&self) -> Option<Member> {
        self.peers.address_book.own_line().borrow().clone()
    }

    fn read_clock(&mut self) {
        let time = Time::default() + self.origin.elapsed();
        self.now = Now { time, wall_ms: wall_ms() };
    }

    fn deadline(&self) -> Instant {
        let node = self.node.deadline().map(|(at, _)| at);
        let latest = self.now.time + LONGEST_SLEEP;
        let at = [node, self.tap.deadline(), self.clients.deadline()]
            .into_iter()
            .flatten()
            .fold(latest, Time::min);
        self.origin + (at - Time::default())
    }

    /// Returns the server's exit result if the event stops the server.
    fn on_event(&mut self, event: Event<Driver>) -> Option<anyhow::Result<()>> {
        match event {
            Event::Input(input) => self.feed(input),
            Event::Durable { seq, took } => {
                self.disk.finished(seq);
                self.counts.fsync_time.record_time(took);
                self.feed(Input::Durable(seq));
            }
            Event::Dialled(link, result) => {
                if let Some(name) = self.peers.dialled(link, result) {
                    self.tap.name_connection(link, name);
                    self.feed(Input::Connected(link));
                }
            }
            Event::Resolved(id, addresses) => self.peers.resolved(id, &addresses),
            Event::Peer(peer) => {
                let (link, port, from) = (self.next_link(), peer.port, peer.from);
                if let Some(name) = self.peers.accepted(link, peer) {
                    self.feed(Input::Accepted { link, port, from });
                    self.tap.name_connection(link, name);
                }
            }
            Event::Client(client) => {
                let (link, from) = (self.next_link(), client.address.ip());
                let subject = crate::tls::subject(&client.stream);
                self.clients.add(link, client, self.now.wall_ms);
                self.feed(Input::Accepted { link, port: Port::Client, from });
                subject.into_iter().for_each(|it| self.feed(Input::Certified(link, it)));
            }
            Event::Report => self.tap.publish_status(&self.node, self.now, self.clients.load()),
            Event::Ask(question) => question(self),
            Event::Stop(verdict) => return Some(verdict),
        }
        None
    }

    fn next_link(&mut self) -> LinkId {
        self.accepted += 1;
        LinkId::accepted(self.accepted)
    }

    fn serve_peers(&mut self) {
        if !self.disk.is_behind() {
            self.peers.resume();
        }
        for _ in 0..self.peers.ready() {
            let Some(link) = self.peers.read_next(self.disk.is_behind()) else { continue };
            while let Some(message) = self.peers.next_message(link) {
                self.feed(Input::Message(link, message));
            }
            let handle = self.handle.clone();
            let report = async move |id, found| handle.send(Event::Resolved(id, found)).await;
            self.peers.check_claim(link, report);
            self.pass_on_news();
        }
    }

    fn serve_timers(&mut self) {
        self.clients.sweep_if_due(self.now.time);
        self.pass_on_news();
        while self.node.deadline().is_some_and(|(at, _)| at <= self.now.time) {
            self.feed(Input::Timeout);
        }
    }

    /// Whether more writes would only lengthen a queue.
    fn is_backlogged(&self) -> bool {
        self.disk.is_behind() || self.uncommitted.is_full() || self.peers.leader_is_behind()
    }

    fn serve_clients(&mut self) {
        let leads = self.node.state() == State::Leading && self.node.is_serving();
        while let Some(logged) = self.uncommitted.pop_through(self.node.history().applied()) {
            if leads {
                self.counts.quorum_ack_latency.record_time(self.now.time - logged);
            }
        }
        let mut served = 0;
        let ends = self.origin + (self.now.time - Time::default()) + LONGEST_TURN;
        for _ in 0..self.clients.line_up(self.is_backlogged()) {
            let Some(mut turn) = self.clients.next_turn(self.now.time, self.is_backlogged()) else {
                break;
            };
            let last = served + REQUESTS_PER_CLIENT;
            while let Some(frame) =
                self.clients.next_frame(&mut turn, self.now.time, self.is_backlogged())
            {
                self.feed(Input::Frame(turn.link, frame));
                served += 1;
                let late = served % REQUESTS_PER_CLOCK_READ == 0 && Instant::now() >= ends;
                if served == last || late {
                    self.clients.postpone(turn);
                    break;
                }
            }
            // Sending a backlog of events takes time too.
            if served >= REQUESTS_PER_TURN || Instant::now() >= ends {
                break;
            }
        }
    }

    /// Writes to peers before the disk, because their path to a commit takes longer.
    fn flush(&mut self) {
        self.pass_on_news();
        self.peers.flush();
        self.disk.flush();
        self.clients.flush(self.now.time);
        self.out.outputs.shrink_to(USUAL_OUTPUTS);
        if self.pass_on_news() {
            // Any output that this news caused goes out in the next turn.
            self.waker.notify_one();
        }
    }

    /// Tells the node which links closed or made progress. Returns whether there were any.
    fn pass_on_news(&mut self) -> bool {
        let mut any = false;
        while let Some(input) = self.peers.take_news().or_else(|| self.clients.take_news()) {
            self.feed(input);
            any = true;
        }
        any
    }

    /// Passes one input to the node, and queues the resulting outputs.
    fn feed(&mut self, input: Input) {
        self.tap.handle(&mut self.node, self.now, input, &mut self.out, &mut self.counts);
        for output in self.out.outputs.drain(..) {
            match output {
                Output::Dial { link, peer, port } => {
                    let handle = self.handle.clone();
                    let report =
                        async move |result| handle.send(Event::Dialled(link, result)).await;
                    self.peers.dial(link, peer, port, report);
                }
                Output::Close(link) => {
                    self.peers.close(link);
                    self.clients.close(link);
                }
                Output::Send(link, message) => self.peers.send(link, message, &self.node),
                Output::Datagram(..) => unreachable!("zoo.cfg cannot choose an election over UDP"),
                Output::Reply(link, frame) => self.clients.reply(link, &frame, self.now.time),
                Output::Event { to, frame } => self.clients.notify(to, frame, self.now.time),
                Output::Refused(link, why) => self.clients.log_refusal(link, why),
                Output::Disk(seq, op) => {
                    match &op {
                        DiskOp::Append(txn) => self.counts.note_proposal(txn, &self.node, self.now),
                        DiskOp::Membership(lists) => self.peers.address_book.follow(lists),
                        _ => {}
                    }
                    self.uncommitted.note(&op, self.now.time);
                    self.disk.queue(seq, op);
                }
                Output::ReadLog(link, query) => self.disk.read_log(link, query),
            }
        }
    }
}
