//! What clients see: the tree, sessions, watches and ACLs.
//!
//! The service knows nothing of ZAB. It asks for changes through [`Effect`]s, and hears of them
//! again in [`Service::apply`].
//!
//! To follow a write: `order` queues and submits it, `leader` and `write` validate it against the
//! `pending` tree, the `Database` applies it, and `order` answers it.

mod audience;
mod config;
mod connect;
mod connection;
mod expiry;
mod leader;
mod listings;
mod order;
mod password;
mod pending;
mod read;
mod reconfig;
mod refusal;
mod report;
#[cfg(test)]
mod tests;
mod watches;
mod write;

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use zabscope_zab::{Roster, Term};

pub use config::ServiceConfig;
use connection::{Connections, Stage};
use leader::Leadership;
use order::Cxids;
pub use password::Passwords;
pub use read::MAX_MULTI_READ_FRAMES;
pub use reconfig::Ensemble;
pub use refusal::Refusal;
pub use watches::WatchCounts;

use crate::codec::client::{EventKind, WatchEvent};
use crate::model::txn::{Body, Record};
use crate::model::{Change, ChangeKind, Database, Keys, Lifetime, Request, Touch, path};
use crate::{LinkId, Now, ServerId, SessionId, Time, Txn, Zxid};

/// What the service asks its node to do.
#[derive(Clone, Debug)]
pub enum Effect {
    /// `Reply`, `Event` and `Refused` are as in [`Output`](crate::Output).
    Reply(LinkId, Bytes),
    Event {
        to: Arc<[LinkId]>,
        frame: Bytes,
    },
    Refused(LinkId, Refusal),
    Close(LinkId),
    /// For the leader. A write comes back through [`Service::apply`], a `sync`
    /// through [`Service::synced`], each in the order submitted.
    Submit(Request),
    /// For the leader; comes back through [`Service::revalidated`].
    Revalidate(Touch),
    /// Explains the closeSession that is submitted next.
    Expired(Touch),
}

/// One server's clients and its copy of the [`Database`].
#[derive(Clone, Debug)]
pub struct Service {
    config: ServiceConfig,
    database: Database,
    keys: Keys,
    /// `None` while not serving.
    term: Option<Term>,
    /// The zxid that replies report.
    zxid: Zxid,
    leadership: Option<Leadership>,
    connections: Connections,
    listings: listings::Listings,
    /// A learner's sessions that were heard from since the last PING, and their timeouts.
    touched: BTreeMap<SessionId, i32>,
    /// The links that wait for the leader to answer a `sync`, oldest first.
    syncing: VecDeque<LinkId>,
    revalidating: VecDeque<(SessionId, LinkId)>,
    last_session: i64,
    cxids: Cxids,
    digest_mismatches: u64,
}

impl Service {
    pub fn new(config: ServiceConfig, database: Database, keys: Keys) -> Self {
        Self {
            cxids: Cxids::new(config.id),
            config,
            database,
            keys,
            term: None,
            zxid: Zxid::ZERO,
            leadership: None,
            connections: Connections::default(),
            listings: Default::default(),
            touched: BTreeMap::new(),
            syncing: VecDeque::new(),
            revalidating: VecDeque::new(),
            last_session: 0,
            digest_mismatches: 0,
        }
    }

    pub fn config(&self) -> &ServiceConfig {
        &self.config
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    /// After SNAP or TRUNC, while not serving.
    pub fn replace_database(&mut self, database: Database) {
        self.database = database;
    }

    pub fn set_keys(&mut self, keys: Keys) {
        self.keys = keys;
    }

    /// `/zookeeper/config` shows this list from the next time that we begin to serve. While we
    /// serve, the transaction of the change sets it.
    pub fn set_roster(&mut self, roster: Arc<Roster>) {
        self.config.published = Some(roster);
    }

    pub fn start_serving(&mut self, now: Now, term: Term) {
        if let Some(roster) = &self.config.published {
            self.database.set_config(roster, now.wall_ms);
        }
        (self.term, self.zxid) = (Some(term), term.zxid);
        self.leadership =
            term.leads.then(|| Leadership::new(now.time, &self.database, &self.config));
    }

    /// Closes every client connection, and forgets all that was pending.
    pub fn stop_serving(&mut self, out: &mut Vec<Effect>) {
        while let Some(&link) = self.connections.by_link.keys().next() {
            self.connections.close(link, out);
        }
        (self.term, self.leadership) = (None, None);
        self.listings = Default::default();
        self.touched.clear();
        self.syncing.clear();
        self.revalidating.clear();
    }

    pub fn client_certified(&mut self, link: LinkId, subject: &str) {
        if let Some(connection) = self.connections.by_link.get_mut(&link) {
            let is_super = self.config.super_subject.as_deref() == Some(subject);
            connection.add_identity(crate::model::Identity::new("x509", subject), is_super);
        }
    }

    pub fn client_accepted(&mut self, now: Now, link: LinkId, from: IpAddr, out: &mut Vec<Effect>) {
        match self.term {
            Some(Term { leads: true, .. }) if !self.config.leader_serves => {
                out.extend([
                    Effect::Refused(link, Refusal::LeaderDoesNotServe),
                    Effect::Close(link),
                ]);
            }
            Some(_) => self.connections.accept(now.time, link, from),
            None => out.push(Effect::Close(link)),
        }
    }

    pub fn client_frame(&mut self, now: Now, link: LinkId, frame: Bytes, out: &mut Vec<Effect>) {
        let Some(connection) = self.connections.by_link.get_mut(&link) else { return };
        connection.heard = now.time;
        match &mut connection.stage {
            Stage::New => self.connect(now, link, &frame, out),
            Stage::Opening { held, .. } => held.push(frame),
            Stage::Open => {
                let touch = connection.session;
                self.note_life(now, touch);
                self.request(now, link, frame, out);
            }
            Stage::Ending => {}
        }
    }

    /// Notes that a client with a session is alive, though no whole request has arrived. Other
    /// links are ignored.
    pub fn client_is_alive(&mut self, now: Now, link: LinkId) {
        let connection = self.connections.by_link.get_mut(&link);
        if let Some(connection) = connection.filter(|each| matches!(each.stage, Stage::Open)) {
            connection.heard = now.time;
            let touch = connection.session;
            self.note_life(now, touch);
        }
    }

    fn note_life(&mut self, now: Now, touch: Touch) {
        match &mut self.leadership {
            Some(leadership) => _ = leadership.expiry.touch(now.time, touch),
            None => _ = self.touched.insert(touch.session, touch.timeout_ms),
        }
    }

    /// Forgets a closed connection, but not its session. Links that are not clients' are ignored.
    pub fn client_closed(&mut self, link: LinkId) {
        self.connections.forget(link);
    }

    /// Applies the next transaction, whether serving or not. Watch events leave before any
    /// reply that could show the change.
    pub fn apply(&mut self, now: Now, txn: &Txn, out: &mut Vec<Effect>) {
        let Record { header, body, digest } = Record::of(txn);
        let link = self.connections.link_of(header.session);
        let (mut stats, mut needs_sweeps) = (Vec::new(), false);
        self.database.apply_body(&header, &body, &mut |change| {
            if link.is_some() && !matches!(change.kind, ChangeKind::Deleted { .. }) {
                stats.push(change.node.stat());
            }
            needs_sweeps |=
                matches!(change.node.lifetime(), Lifetime::Container | Lifetime::Ttl(_));
            announce(change, txn.zxid, &mut self.connections, out);
        });
        self.zxid = txn.zxid;
        // Before serving, the tree may still hold later changes from a fuzzy snapshot.
        let differs = digest.is_some_and(|digest| digest != self.database.digest());
        self.digest_mismatches += u64::from(differs && self.term.is_some());
        if let Some(leadership) = &mut self.leadership {
            leadership.pending.retire(txn.zxid);
            if needs_sweeps {
                leadership.plan_sweep(now.time, &self.config);
            }
        }
        let Some(link) = link else { return };
        match body {
            Body::CreateSession { .. } if !self.connections.by_link[&link].resumed => {
                self.finish_connect(now, link, true, out);
            }
            Body::CreateSession { .. } => {}
            _ => self.answer_write(link, &header, &body, &stats, out),
        }
        if let Body::CloseSession { .. } = body {
            self.finish_connect(now, link, false, out);
            self.connections.close(link, out);
        }
    }

    /// A learner's sessions that were heard from since the last call.
    pub fn take_touches(&mut self) -> Vec<Touch> {
        let touched = std::mem::take(&mut self.touched).into_iter();
        touched.map(|(session, timeout_ms)| Touch { session, timeout_ms }).collect()
    }

    /// Leader only: turns a write from a client of `origin` into transaction `zxid`.
    /// A write that is refused becomes an error transaction. A `reconfig` is refused without an
    /// `ensemble`.
    pub fn prepare(
        &mut self,
        now: Now,
        origin: ServerId,
        request: &Request,
        zxid: Zxid,
        ensemble: Option<Ensemble>,
    ) -> Txn {
        let leadership = self.leadership.as_mut().expect("only a serving leader prepares");
        leadership.prepare(now, (origin, request, ensemble), zxid, &self.database, &self.config)
    }

    /// Leader only: these sessions are alive.
    pub fn touch(&mut self, now: Now, touches: &[Touch]) {
        let Some(leadership) = &mut self.leadership else { return };
        for &touch in touches {
            leadership.expiry.touch(now.time, touch);
        }
    }

    /// Leader only: if the session lives, `origin` becomes its owner.
    pub fn revalidate(&mut self, now: Now, origin: ServerId, touch: Touch) -> bool {
        let Some(leadership) = &mut self.leadership else { return false };
        leadership.expiry.move_to(touch.session, origin);
        leadership.expiry.touch(now.time, touch)
    }

    /// `None` while there is no session, connection, container or TTL node.
    pub fn deadline(&self) -> Option<Time> {
        let leader = self.leadership.as_ref().and_then(Leadership::deadline);
        leader.into_iter().chain(self.connections.deadline()).min()
    }

    pub fn timeout(&mut self, now: Now, out: &mut Vec<Effect>) {
        self.connections.close_silent(now.time, out);
        if let Some(leadership) = &mut self.leadership {
            leadership.timeout(now, &self.database, &self.config, out);
        }
    }
}

/// Fires the watches on a changed node, and on its parent.
fn announce(change: Change, zxid: Zxid, connections: &mut Connections, out: &mut Vec<Effect>) {
    let (kind, parent_acl) = match change.kind {
        ChangeKind::Created { parent_acl } => (EventKind::NodeCreated, Some(parent_acl)),
        ChangeKind::Deleted { parent_acl } => (EventKind::NodeDeleted, Some(parent_acl)),
        ChangeKind::DataSet => (EventKind::NodeDataChanged, None),
        ChangeKind::AclSet => return,
    };
    connections.notify(WatchEvent { kind, path: change.path }, zxid, change.node.acl(), out);
    if let (Some(acl), Some(path)) = (parent_acl, path::parent(change.path)) {
        connections.notify(
            WatchEvent { kind: EventKind::NodeChildrenChanged, path },
            zxid,
            acl,
            out,
        );
    }
}
