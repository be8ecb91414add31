//! The client: one thread that keeps many sessions' pipelines full, and checks every reply.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{Timespec, epoll};
use rustix::time::{ClockId, clock_gettime};
use zabscope::client::Client;
use zabscope::tls::Tls;
use zabscope_node::Zxid;
use zabscope_node::codec::client::{Op, Reply};

use crate::harness::{PATIENCE, wait_for};
use crate::work::{Turn, Work};

/// A server that has said nothing for this long gets a ping, as from any client.
const SILENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

pub fn keys(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("/n{n:07}")).collect()
}

pub struct Load<'a> {
    sessions: Vec<Session>,
    keys: &'a [String],
    sent: usize,
    watchers: usize,
    poll: OwnedFd,
}

struct Session {
    client: Client,
    /// When each outstanding request was sent.
    asked: VecDeque<Instant>,
    last_write: Zxid,
    /// How many requests it has sent.
    sent: usize,
}

#[derive(Default)]
pub struct Outcome {
    pub latencies_ms: Vec<f64>,
    pub elapsed: Duration,
    pub client_cpu: Duration,
}

impl Outcome {
    pub fn per_second(&self) -> f64 {
        self.latencies_ms.len() as f64 / self.elapsed.as_secs_f64()
    }
}

impl<'a> Load<'a> {
    /// Spreads the sessions evenly over the servers.
    pub fn new(
        servers: &[SocketAddr],
        sessions: usize,
        keys: &'a [String],
        tls: Option<&Tls>,
    ) -> Self {
        let poll = epoll::create(epoll::CreateFlags::CLOEXEC).unwrap();
        let session = |(index, server): (u64, &SocketAddr)| {
            let client = wait_for("a session", || {
                Client::connect_with(tls, *server, PATIENCE, PATIENCE).ok()
            });
            let token = epoll::EventData::new_u64(index);
            epoll::add(&poll, client.stream(), token, epoll::EventFlags::IN).unwrap();
            Session { client, asked: VecDeque::new(), last_write: Zxid::ZERO, sent: 0 }
        };
        let sessions = (0..).zip(servers.iter().cycle()).take(sessions).map(session).collect();
        Self { sessions, keys, sent: 0, watchers: 0, poll }
    }

    /// The first sessions then only watch this path.
    pub fn watched_by(mut self, watchers: usize, path: &str) -> Self {
        for session in &mut self.sessions[..watchers] {
            session.client.call(&Op::AddWatch { path, recursive: false }).unwrap().result.unwrap();
        }
        self.watchers = watchers;
        self
    }

    /// Keeps `depth` requests in flight on each session, then waits for the last replies.
    pub fn run(&mut self, work: Work, depth: usize, duration: Duration) -> Outcome {
        let (began, cpu_before) = (Instant::now(), thread_cpu());
        let mut outcome = Outcome::default();
        self.sent = 0;
        (self.watchers..self.sessions.len())
            .for_each(|index| self.top_up(index, work, depth, began));
        let mut events = Vec::with_capacity(256);
        while outcome.latencies_ms.len() < self.sent {
            events.clear();
            if epoll::wait(&self.poll, spare_capacity(&mut events), Some(&SILENCE)).unwrap() == 0 {
                assert!(began.elapsed() < duration + PATIENCE * 2, "the servers do not answer");
                let waiting = self.sessions.iter_mut().filter(|session| !session.asked.is_empty());
                waiting.for_each(|session| session.client.ping().unwrap());
            }
            for index in events.iter().map(|event| event.data.u64() as usize) {
                let now = self.sessions[index].collect(work, &mut outcome.latencies_ms);
                if index >= self.watchers && (work == Work::Create || now - began < duration) {
                    self.top_up(index, work, depth, now);
                }
            }
        }
        // The answer comes after every event.
        for session in &mut self.sessions[..self.watchers] {
            session.client.call(&Op::Sync { path: "/" }).unwrap();
        }
        Outcome { elapsed: began.elapsed(), client_cpu: thread_cpu() - cpu_before, ..outcome }
    }

    fn top_up(&mut self, index: usize, work: Work, depth: usize, now: Instant) {
        let session = &mut self.sessions[index];
        while session.asked.len() < depth && (work != Work::Create || self.sent < self.keys.len()) {
            let turn = Turn {
                keys: self.keys,
                of_all: self.sent,
                session: index,
                of_session: session.sent,
            };
            work.ask(turn, &mut session.client);
            session.sent += 1;
            session.asked.push_back(now);
            self.sent += 1;
        }
        session.client.flush().unwrap();
    }
}

impl Session {
    /// Collects the replies that have arrived, and returns their arrival time.
    fn collect(&mut self, work: Work, latencies_ms: &mut Vec<f64>) -> Instant {
        self.client.fill().unwrap();
        let now = Instant::now();
        while self.client.has_reply() {
            let answer = self.client.receive().unwrap();
            let mut is_right = answer.result.as_ref().is_ok_and(|reply| work.expects(reply));
            if let (Work::Set, Ok(Reply::Stat(stat))) = (work, &answer.result) {
                is_right &= stat.mzxid > std::mem::replace(&mut self.last_write, stat.mzxid);
            }
            assert!(is_right, "a wrong reply: {answer:?}");
            let asked = self.asked.pop_front().expect("the client checks each xid");
            latencies_ms.push((now - asked).as_secs_f64() * 1e3);
        }
        now
    }
}

/// Sessions left to expire would add their writes to a later measurement.
impl Drop for Load<'_> {
    fn drop(&mut self) {
        for session in self.sessions.iter_mut().filter(|_| !std::thread::panicking()) {
            let _ = session.client.call(&Op::CloseSession);
        }
    }
}

fn thread_cpu() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap()
}
