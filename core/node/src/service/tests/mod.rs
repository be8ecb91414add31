//! The service through its own interface, with a manually driven stand-in for ZAB.

mod formats;
mod limits;
mod order;
mod sessions;
mod tree;
mod watches;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::Ipv4Addr;
use std::time::Duration;

use super::*;
use crate::Epoch;
use crate::codec::client::create_flags::*;
use crate::codec::client::*;
use crate::model::op::{self, Code};
use crate::model::{Acl, AclEntry, Identity, Perms, Secret};

const SECRET: Secret = Secret([7; 32]);
const LEADER: usize = 0;
const FOLLOWER: usize = 1;
const TICK: Duration = Duration::from_secs(1);
const TIMEOUT_MS: i32 = 4000;

/// Three services. Nothing reaches the leader, and nothing commits, until a test says so.
struct Rig {
    now: Now,
    servers: Vec<Service>,
    /// The requests that each server has submitted, and the leader has not yet seen.
    submitted: Vec<VecDeque<Request>>,
    /// Transactions, and the origins of `sync`s, in the leader's order.
    proposed: VecDeque<Result<Txn, usize>>,
    committed: Vec<Txn>,
    zxid: Zxid,
    inboxes: BTreeMap<LinkId, VecDeque<Bytes>>,
    closed: BTreeSet<LinkId>,
    refusals: Vec<(LinkId, Refusal)>,
}

#[derive(Clone, Copy)]
struct Client {
    server: usize,
    link: LinkId,
    session: ConnectResponse,
}

impl Rig {
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(configure: impl Fn(&mut ServiceConfig)) -> Self {
        let service = |id| {
            let mut config = ServiceConfig::new(ServerId(id), TICK);
            configure(&mut config);
            Service::new(config, Database::default(), SECRET.into())
        };
        let mut rig = Self {
            now: Now { time: Time(0), wall_ms: 1_700_000_000_000 },
            servers: (0..3).map(service).collect(),
            submitted: vec![VecDeque::new(); 3],
            proposed: VecDeque::new(),
            committed: Vec::new(),
            zxid: Zxid::ZERO,
            inboxes: BTreeMap::new(),
            closed: BTreeSet::new(),
            refusals: Vec::new(),
        };
        rig.begin_epoch();
        rig
    }

    fn begin_epoch(&mut self) {
        let (zxid, epoch) = (self.zxid, Epoch(self.zxid.epoch().0 + 1));
        self.zxid = Zxid::new(epoch, 0);
        for server in 0..3 {
            let term = Term { zxid, epoch, leads: server == LEADER };
            self.on(server, |service, now, out| {
                service.stop_serving(out);
                service.start_serving(now, term);
            });
        }
    }

    fn on(&mut self, server: usize, act: impl FnOnce(&mut Service, Now, &mut Vec<Effect>)) {
        let mut out = Vec::new();
        act(&mut self.servers[server], self.now, &mut out);
        while !out.is_empty() {
            match out.remove(0) {
                Effect::Event { to, frame } => {
                    out.splice(..0, to.iter().map(|link| Effect::Reply(*link, frame.clone())));
                }
                Effect::Refused(link, why) => self.refusals.push((link, why)),
                Effect::Reply(link, frame) => {
                    assert!(!self.closed.contains(&link));
                    self.inboxes.get_mut(&link).unwrap().push_back(frame);
                }
                Effect::Close(link) => assert!(self.closed.insert(link)),
                Effect::Submit(request) => self.submitted[server].push_back(request),
                Effect::Revalidate(touch) => {
                    let origin = ServerId(server as i64);
                    let valid = self.servers[LEADER].revalidate(self.now, origin, touch);
                    self.servers[server].revalidated(self.now, touch.session, valid, &mut out);
                }
                Effect::Expired(_) => {}
            }
        }
    }

    /// The leader takes all that this server has submitted.
    fn propose_from(&mut self, server: usize) {
        while let Some(request) = self.submitted[server].pop_front() {
            if request.is_sync() {
                self.proposed.push_back(Err(server));
                continue;
            }
            self.zxid = self.zxid.next();
            let origin = ServerId(server as i64);
            let txn = self.servers[LEADER].prepare(self.now, origin, &request, self.zxid, None);
            self.proposed.push_back(Ok(txn));
        }
    }

    fn commit_one(&mut self) {
        match self.proposed.pop_front().unwrap() {
            Err(origin) => self.on(origin, |service, _, out| service.synced(out)),
            Ok(txn) => {
                (0..3).for_each(|each| self.on(each, |s, now, out| s.apply(now, &txn, out)));
                self.committed.push(txn);
            }
        }
        assert_eq!(self.servers[FOLLOWER].digest_mismatches(), 0);
    }

    fn settle(&mut self) {
        loop {
            (0..3).for_each(|server| self.propose_from(server));
            if self.proposed.is_empty() {
                return;
            }
            self.commit_one();
        }
    }

    /// Lets time pass, half a tick at a time, with a PING after each.
    fn wait(&mut self, ms: u64) {
        for _ in 0..ms / 500 {
            self.now = Now { time: self.now.time + TICK / 2, wall_ms: self.now.wall_ms + 500 };
            for server in 0..3 {
                let touches = self.servers[server].take_touches();
                self.servers[LEADER].touch(self.now, &touches);
                if self.servers[server].deadline().is_some_and(|at| at <= self.now.time) {
                    self.on(server, Service::timeout);
                }
            }
            self.settle();
        }
    }

    fn dial(&mut self, server: usize) -> Client {
        let link = LinkId::accepted(self.inboxes.len() as u64);
        self.inboxes.insert(link, VecDeque::new());
        self.on(server, |s, now, out| {
            s.client_accepted(now, link, Ipv4Addr::LOCALHOST.into(), out)
        });
        Client { server, link, session: ConnectResponse::default() }
    }

    fn send_frame(&mut self, client: Client, frame: Bytes) {
        self.on(client.server, |s, now, out| s.client_frame(now, client.link, frame, out));
    }

    /// `None` if the server closes the connection without a reply.
    fn greet(&mut self, server: usize, request: ConnectRequest) -> Option<Client> {
        let client = self.dial(server);
        self.send_frame(client, request.encode());
        if request.session == SessionId(0) {
            self.settle();
        }
        Some(Client { session: ConnectResponse::decode(&self.take(client)?).unwrap(), ..client })
    }

    fn connect(&mut self, server: usize) -> Client {
        self.greet(server, ConnectRequest { timeout_ms: TIMEOUT_MS, ..Default::default() }).unwrap()
    }

    fn resume(&mut self, server: usize, earlier: Client) -> Client {
        let ConnectResponse { timeout_ms, session, password, .. } = earlier.session;
        let request = ConnectRequest { timeout_ms, session, password, ..Default::default() };
        self.greet(server, request).unwrap()
    }

    /// Every request has the same xid, the worst case for telling them apart.
    fn send(&mut self, client: Client, op: &Op) {
        self.send_frame(client, op.encode(1));
    }

    fn take(&mut self, client: Client) -> Option<Bytes> {
        self.inboxes.get_mut(&client.link).unwrap().pop_front()
    }

    /// The next frame, which must be a reply to `op`.
    #[track_caller]
    fn reply(&mut self, client: Client, op: &Op) -> Result<Reply<'static>, Code> {
        let frame = self.take(client).expect("no reply").to_vec().leak();
        match ReplyHeader::decode(frame).unwrap() {
            (ReplyHeader { xid: EVENT_XID, .. }, _) => panic!("an event came first"),
            (ReplyHeader { code: Code::OK, .. }, body) => {
                Ok(Reply::decode(op.number(), body).unwrap())
            }
            (header, _) => Err(header.code),
        }
    }

    #[track_caller]
    fn call(&mut self, client: Client, op: &Op) -> Result<Reply<'static>, Code> {
        self.send(client, op);
        self.settle();
        self.reply(client, op)
    }

    #[track_caller]
    fn run(&mut self, client: Client, ops: &[Op]) {
        for op in ops {
            self.call(client, op).unwrap();
        }
    }

    /// The watch events at the front of the inbox, as in `NodeCreated /a`.
    fn events(&mut self, client: Client) -> Vec<String> {
        let inbox = self.inboxes.get_mut(&client.link).unwrap();
        let count = inbox.iter().take_while(|frame| frame[..4] == EVENT_XID.to_be_bytes()).count();
        let describe = |frame: Bytes| {
            let event = WatchEvent::decode(ReplyHeader::decode(&frame).unwrap().1).unwrap();
            format!("{} {}", event.kind, event.path)
        };
        inbox.drain(..count).map(describe).collect()
    }

    fn is_closed(&self, client: Client) -> bool {
        self.closed.contains(&client.link)
    }

    fn database(&self) -> &Database {
        self.servers[FOLLOWER].database()
    }

    fn has(&self, path: &str) -> bool {
        self.database().tree().get(path).is_some()
    }
}

fn create(path: &str, flags: i32) -> Op<'_> {
    Op::create(path, b"", flags)
}

fn create_with(path: &str, acl: Acl, flags: i32, ttl_ms: Option<i64>) -> Op<'_> {
    Op::Create(CreateOp { path, data: None, acl, flags, ttl_ms, with_stat: true })
}

fn set<'a>(path: &'a str, data: &'a [u8]) -> Op<'a> {
    Op::SetData { path, data: Some(data), version: -1 }
}

fn delete(path: &str) -> Op<'_> {
    Op::Delete { path, version: -1 }
}

fn get(path: &str, watch: bool) -> Op<'_> {
    Op::GetData { path, watch }
}

fn login(credential: &str) -> Op<'_> {
    Op::Auth { scheme: "digest", credential: credential.as_bytes() }
}

/// An ACL that grants everything to the client's authenticated identities.
fn creator_only() -> Acl {
    Acl::granting(Perms::ALL, Identity::new("auth", ""))
}
