//! One client connection, and the table of them all.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::watches::Watches;
use super::{Acl, Effect, Identity, Perms, Touch, Traffic};
use crate::codec::client::WatchEvent;
use crate::{LinkId, SessionId, Time, Zxid};

/// How long a new connection has to get a session. Apache's `sessionlessCnxnTimeout`.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Identities travel with each forwarded write, so both their number and size are bounded.
const MAX_IDENTITIES: usize = 64;
const MAX_CREDENTIAL_LEN: usize = 1024;

#[derive(Clone, Debug)]
pub struct Connection {
    pub(super) stage: Stage,
    pub(super) identities: Arc<[Identity]>,
    /// The requests not yet answered, oldest first.
    pub(super) turns: VecDeque<Turn>,
    /// Whether the session began on another connection.
    pub(super) resumed: bool,
    pub(super) heard: Time,
    /// When to look at `heard` next.
    check_at: Time,
    /// Session 0 until the connect request.
    pub session: Touch,
    pub established_ms: i64,
    pub traffic: Traffic,
    pub last_reply: Option<LastReply>,
}

#[derive(Clone, Debug)]
pub(super) enum Stage {
    /// Before the connect request.
    New,
    /// Waiting for the leader. Requests that were sent meanwhile are `held`.
    Opening {
        read_only: Option<bool>,
        held: Vec<Bytes>,
    },
    Open,
    /// Its last request is waiting for its turn.
    Ending,
}

/// A request's place in the order of replies.
#[derive(Clone, Debug)]
pub(super) struct Turn {
    pub xid: i32,
    pub op: i32,
    pub arrived: Time,
    pub awaits: Awaits,
}

#[derive(Clone, Debug)]
pub(super) enum Awaits {
    /// The transaction with this cxid.
    Txn(i32),
    /// The leader's answer to the `sync` in this frame.
    Sync(Bytes),
    /// Only the turns before it. Then this frame is answered locally.
    Earlier(Bytes),
    /// The same; but it gets this error, and the connection is closed.
    Refusal(crate::codec::op::Code),
}

#[derive(Clone, Copy, Debug)]
pub struct LastReply {
    pub op: i32,
    /// Of the last request that had one: a ping's xid is not counted.
    pub xid: i32,
    pub zxid: Zxid,
    pub at: Time,
    pub latency: Duration,
}

impl Connection {
    /// How many requests it has not had answered.
    pub fn outstanding(&self) -> usize {
        self.turns.len()
    }

    /// Adds what a credential proves. False if it cannot be accepted.
    pub(super) fn authenticate(
        &mut self,
        scheme: &str,
        credential: &[u8],
        super_digest: Option<&str>,
    ) -> bool {
        if scheme != "digest" || credential.len() > MAX_CREDENTIAL_LEN {
            // Every connection has its `ip` from the start.
            return scheme == "ip";
        }
        let identity = Identity::digest(&String::from_utf8_lossy(credential));
        if !self.identities.contains(&identity) {
            let is_super = super_digest == Some(&identity.id);
            let added = is_super.then(|| Identity::new("super", "")).into_iter().chain([identity]);
            self.identities = self.identities.iter().cloned().chain(added).collect();
        }
        self.identities.len() <= MAX_IDENTITIES
    }

    fn silent_until(&self) -> Time {
        self.heard
            + if self.session.timeout_ms == 0 { CONNECT_TIMEOUT } else { self.session.timeout() }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Connections {
    pub by_link: BTreeMap<LinkId, Connection>,
    by_session: BTreeMap<SessionId, LinkId>,
    checks: BTreeSet<(Time, LinkId)>,
    pub watches: Watches,
    /// Of all connections, closed ones too.
    pub traffic: Traffic,
}

impl Connections {
    pub fn accept(&mut self, now: Time, link: LinkId, from: IpAddr) {
        let connection = Connection {
            stage: Stage::New,
            identities: Arc::new([Identity::ip(from)]),
            turns: VecDeque::new(),
            resumed: false,
            heard: now,
            check_at: now,
            session: Touch { session: SessionId(0), timeout_ms: 0 },
            established_ms: 0,
            traffic: Traffic::default(),
            last_reply: None,
        };
        self.by_link.insert(link, connection);
        self.plan_check(link);
    }

    /// Makes this the session's one connection to this server.
    pub fn bind(&mut self, link: LinkId, session: Touch, out: &mut Vec<Effect>) {
        if let Some(older) = self.link_of(session.session) {
            self.close(older, out);
        }
        self.by_session.insert(session.session, link);
        self.by_link.entry(link).and_modify(|connection| connection.session = session);
        self.plan_check(link);
    }

    pub fn link_of(&self, session: SessionId) -> Option<LinkId> {
        self.by_session.get(&session).copied()
    }

    pub fn close(&mut self, link: LinkId, out: &mut Vec<Effect>) {
        if self.forget(link) {
            out.push(Effect::Close(link));
        }
    }

    /// Whether the link was one of ours.
    pub fn forget(&mut self, link: LinkId) -> bool {
        let Some(connection) = self.by_link.remove(&link) else { return false };
        self.by_session.remove(&connection.session.session);
        self.checks.remove(&(connection.check_at, link));
        self.watches.remove_all(link);
        true
    }

    pub fn send(&mut self, link: LinkId, frame: Bytes, answers: bool, out: &mut Vec<Effect>) {
        let Some(connection) = self.by_link.get_mut(&link) else { return };
        connection.traffic.sent += 1;
        self.traffic.sent += 1;
        out.push(Effect::Frame { link, frame, answers });
    }

    /// Sends the reply to `turn`, which has left the queue.
    pub fn reply(
        &mut self,
        link: LinkId,
        turn: &Turn,
        (now, zxid): (Time, Zxid),
        frame: Bytes,
        out: &mut Vec<Effect>,
    ) {
        let Some(connection) = self.by_link.get_mut(&link) else { return };
        let latency = now - turn.arrived;
        let xid = if turn.xid < 0 { connection.last_reply.map_or(0, |r| r.xid) } else { turn.xid };
        connection.last_reply = Some(LastReply { op: turn.op, xid, zxid, at: now, latency });
        for traffic in [&mut connection.traffic, &mut self.traffic] {
            traffic.sent += 1;
            traffic.latency.record(latency);
        }
        out.push(Effect::Frame { link, frame, answers: true });
    }

    /// Tells the watchers who may read the node: even its name may be a secret (CVE-2024-23944).
    pub fn notify(&mut self, event: WatchEvent, acl: &Acl, out: &mut Vec<Effect>) {
        let mut frame = None;
        for link in self.watches.trigger(event) {
            if acl.allows(Perms::READ, &self.by_link[&link].identities) {
                self.send(link, frame.get_or_insert_with(|| event.encode()).clone(), false, out);
            }
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.checks.first().map(|(at, _)| *at)
    }

    /// A session that has moved on leaves a connection that its expiry would never close.
    pub fn close_silent(&mut self, now: Time, out: &mut Vec<Effect>) {
        while let Some(&(_, link)) = self.checks.first().filter(|(at, _)| *at <= now) {
            if self.by_link[&link].silent_until() <= now {
                self.close(link, out);
            } else {
                self.plan_check(link);
            }
        }
    }

    fn plan_check(&mut self, link: LinkId) {
        let Some(connection) = self.by_link.get_mut(&link) else { return };
        self.checks.remove(&(connection.check_at, link));
        connection.check_at = connection.silent_until();
        self.checks.insert((connection.check_at, link));
    }
}
