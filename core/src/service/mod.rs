//! What clients see: the tree, sessions, watches and ACLs.
//!
//! The service knows nothing of ZAB. It asks for changes through [`Effect`]s, and
//! hears of them again in [`Service::apply`].
#![allow(dead_code, unused_variables, clippy::ptr_arg)]

mod acl;
mod config;
mod database;
pub mod path;
mod tree;
mod znode;

pub use acl::{Acl, AclEntry, Identity, Perms};
pub use config::ServiceConfig;
pub use database::Database;
pub use tree::Tree;
pub use znode::{Lifetime, Stat, StoredStat, Znode};

use std::net::IpAddr;

use bytes::Bytes;

use crate::{Epoch, LinkId, Now, ServerId, SessionId, Time, Txn, Zxid};

/// Where session passwords come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passwords {
    /// An HMAC under the ensemble's [`Secret`].
    Secret,
    /// Apache's formula, which anyone can work out from the session id.
    Apache,
}

/// The key behind session passwords. Learners take their leader's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Secret(pub [u8; 32]);

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// What only the leader can serve: a write, or a `sync`.
#[derive(Clone, Debug)]
pub struct Request {
    pub session: SessionId,
    pub cxid: i32,
    pub op: i32,
    pub body: Bytes,
    pub auth: std::sync::Arc<[Identity]>,
}

impl Request {
    pub fn is_sync(&self) -> bool {
        self.op == 9
    }
}

/// The terms on which a server starts to serve.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    /// What replies report until the next transaction.
    pub zxid: Zxid,
    /// A client that has seen this epoch's `e:0` has seen nothing that we lack.
    pub epoch: Epoch,
    pub secret: Secret,
    pub leads: bool,
}

/// A sign of life from a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub session: SessionId,
    pub timeout_ms: i32,
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// See [`Output::Frame`](crate::Output::Frame).
    Frame {
        link: LinkId,
        frame: Bytes,
        answers: bool,
    },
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
    database: Database,
}

impl Service {
    pub fn new(config: ServiceConfig, database: Database) -> Self {
        Self { database }
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    /// After SNAP or TRUNC, while not serving.
    pub fn replace_database(&mut self, database: Database) {
        self.database = database;
    }

    pub fn start_serving(&mut self, now: Now, term: Term) {}

    /// Closes every client connection, and forgets all that was pending.
    pub fn stop_serving(&mut self, out: &mut Vec<Effect>) {}

    pub fn client_accepted(&mut self, now: Now, link: LinkId, from: IpAddr, out: &mut Vec<Effect>) {
    }

    pub fn client_frame(&mut self, now: Now, link: LinkId, frame: Bytes, out: &mut Vec<Effect>) {}

    /// Links that are not its own are ignored.
    pub fn client_closed(&mut self, link: LinkId) {}

    /// Applies the next transaction, whether serving or not.
    pub fn apply(&mut self, now: Now, txn: &Txn, out: &mut Vec<Effect>) {
        self.database.apply(txn);
    }

    /// The oldest submitted `sync` is done.
    pub fn synced(&mut self, now: Now, out: &mut Vec<Effect>) {}

    pub fn revalidated(
        &mut self,
        now: Now,
        session: SessionId,
        valid: bool,
        out: &mut Vec<Effect>,
    ) {
    }

    /// A learner's sessions that were heard from since the last call.
    pub fn take_touches(&mut self) -> Vec<Touch> {
        Vec::new()
    }

    /// Leader only: turns a write from a client of `origin` into transaction `zxid`.
    /// A write that is refused becomes an error transaction.
    pub fn prepare(&mut self, now: Now, origin: ServerId, request: &Request, zxid: Zxid) -> Txn {
        Txn { zxid, bytes: request.body.clone() }
    }

    /// Leader only: these sessions are alive.
    pub fn touch(&mut self, now: Now, touches: &[Touch]) {}

    /// Leader only: if the session lives, `origin` becomes its owner.
    pub fn revalidate(&mut self, now: Now, origin: ServerId, touch: Touch) -> bool {
        false
    }

    pub fn deadline(&self) -> Option<Time> {
        None
    }

    pub fn timeout(&mut self, now: Now, out: &mut Vec<Effect>) {}
}
