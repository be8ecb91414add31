//! One client connection, and the table of them all.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::audience::Audiences;
use super::watches::Watches;
use super::{Effect, Refusal};
use crate::codec::client::WatchEvent;
use crate::model::op::Code;
use crate::model::{Acl, Identity, Perms, Touch};
use crate::{LinkId, SessionId, Time, Zxid};

/// How long a new connection has to get a session. Apache's `sessionlessCnxnTimeout`.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Identities travel with each forwarded write, so both their number and size are bounded.
const MAX_IDENTITIES: usize = 64;
const MAX_CREDENTIAL_LEN: usize = 1024;

#[derive(Clone, Debug)]
pub struct Connection {
    pub stage: Stage,
    pub identities: Arc<[Identity]>,
    /// The requests not yet answered, oldest first.
    pub turns: VecDeque<Turn>,
    /// Whether the session began on another connection.
    pub resumed: bool,
    pub heard: Time,
    /// When to check `heard` against the timeout next.
    check_at: Time,
    /// Session 0 until the connect request.
    pub session: Touch,
}

#[derive(Clone, Debug)]
pub enum Stage {
    /// Before the connect request.
    New,
    /// Waiting for the leader. Requests that were sent meanwhile are `held`.
    Opening {
        read_only: Option<bool>,
        held: Vec<Bytes>,
    },
    Open,
    /// The connection's last request is queued, and no more are accepted.
    Ending,
}

/// A request's place in the order of replies.
#[derive(Clone, Debug)]
pub struct Turn {
    pub xid: i32,
    pub op: i32,
    pub awaits: Awaits,
    /// Which parts of a multi are a `create2`. Its transaction does not say.
    pub parts_with_stat: Vec<bool>,
}

#[derive(Clone, Debug)]
pub enum Awaits {
    /// The transaction with this cxid.
    Txn(i32),
    /// The leader's answer to the `sync` in this frame.
    Sync(Bytes),
    /// Waits only for earlier requests. Then this frame is answered locally.
    Earlier(Bytes),
    /// Waits for earlier requests, then gets this error, and the connection is closed.
    Refusal(Code),
}

impl Connection {
    /// Adds the identity that a credential proves. Returns false if the credential is refused.
    pub fn authenticate(
        &mut self,
        scheme: &str,
        credential: &[u8],
        super_digest: Option<&str>,
    ) -> bool {
        if scheme != "digest" || credential.len() > MAX_CREDENTIAL_LEN {
            // A connection has these from the start, or never.
            return ["ip", "x509"].contains(&scheme)
                && self.identities.iter().any(|it| it.scheme == scheme);
        }
        let identity = Identity::digest(&String::from_utf8_lossy(credential));
        let is_super = super_digest == Some(&identity.id);
        self.add_identity(identity, is_super);
        self.identities.len() <= MAX_IDENTITIES
    }

    pub fn add_identity(&mut self, identity: Identity, is_super: bool) {
        if !self.identities.contains(&identity) {
            let added = is_super.then(|| Identity::new("super", "")).into_iter().chain([identity]);
            self.identities = self.identities.iter().cloned().chain(added).collect();
        }
    }

    pub fn silent_until(&self) -> Time {
        self.heard
            + if self.session.timeout_ms == 0 { CONNECT_TIMEOUT } else { self.session.timeout() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Connections {
    pub by_link: BTreeMap<LinkId, Connection>,
    by_session: BTreeMap<SessionId, LinkId>,
    checks: BTreeSet<(Time, LinkId)>,
    pub watches: Watches,
    pub audiences: Audiences,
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
        };
        self.by_link.insert(link, connection);
        self.plan_check(link);
    }

    /// Makes `link` the session's only connection to this server, closing any older connection.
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

    pub fn refuse(&mut self, link: LinkId, why: Refusal, out: &mut Vec<Effect>) {
        out.push(Effect::Refused(link, why));
        self.close(link, out);
    }

    /// Removes a connection and its watches. Returns whether the link was a client connection.
    pub fn forget(&mut self, link: LinkId) -> bool {
        let Some(connection) = self.by_link.remove(&link) else { return false };
        self.by_session.remove(&connection.session.session);
        self.checks.remove(&(connection.check_at, link));
        self.watches.remove_all(link);
        true
    }

    /// Notifies only the watchers that may read the node: even its name may be a secret
    /// (CVE-2024-23944).
    pub fn notify(&mut self, event: WatchEvent, zxid: Zxid, acl: &Acl, out: &mut Vec<Effect>) {
        let may_read = |link: &LinkId| acl.allows(Perms::READ, &self.by_link[link].identities);
        let lasting = self.audiences.of(event, acl, &self.watches, may_read);
        let has_lasting = |link| lasting.as_ref().is_some_and(|to| to.binary_search(&link).is_ok());
        let mut once = self.watches.spend(event);
        once.retain(|link| !has_lasting(*link) && may_read(link));
        let mut frame = None;
        for to in lasting.into_iter().chain((!once.is_empty()).then(|| once.into())) {
            let frame = frame.get_or_insert_with(|| event.encode(zxid)).clone();
            out.push(Effect::Event { to, frame });
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.checks.first().map(|(at, _)| *at)
    }

    /// Closes connections that have timed out. A session that has moved to another server stays
    /// alive, so session expiry would never close its old connection.
    pub fn close_silent(&mut self, now: Time, out: &mut Vec<Effect>) {
        while let Some(&(_, link)) = self.checks.first().filter(|(at, _)| *at <= now) {
            if self.by_link[&link].silent_until() <= now {
                self.refuse(link, Refusal::Silent, out);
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
