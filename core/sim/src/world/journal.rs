//! What the world remembers only for display: records leave out data, and a node knows no names.

use imbl::OrdMap;
use zabscope_node::model::txn::{Body, Record};
use zabscope_node::{Message, ServerId, SessionId, Txn, Zxid};

use crate::network::Host;

#[derive(Clone, Default)]
pub struct Journal {
    /// The messages that the last step received and sent, each with its receiver.
    pub messages: Vec<(Option<Host>, Message)>,
    /// Every transaction that a server has queued for its log. A broken rule can give one zxid to
    /// two transactions, so each server has its own entry.
    txns: OrdMap<(Zxid, ServerId), Txn>,
    owners: OrdMap<SessionId, String>,
}

/// A transaction in a few words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub change: Change,
    /// The first node that it changes. Empty if it changes none.
    pub path: String,
    /// The client whose session it belongs to.
    pub client: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    OpenSession,
    CloseSession,
    Create,
    Set,
    Delete,
    Reconfig,
    /// The leader refused the request. The refusal is a transaction too.
    Refused,
    Other,
}

impl Change {
    /// Whether a client asks for it as one of its writes. Sessions open and expire by themselves.
    pub fn is_requested(self) -> bool {
        !matches!(self, Self::OpenSession | Self::CloseSession)
    }
}

impl Journal {
    pub fn note_txn(&mut self, server: ServerId, txn: &Txn) {
        self.txns.insert((txn.zxid, server), txn.clone());
    }

    pub fn note_owner(&mut self, session: SessionId, client: &str) {
        if !self.owners.contains_key(&session) && session != SessionId(0) {
            self.owners.insert(session, client.to_owned());
        }
    }

    pub fn owner(&self, session: SessionId) -> Option<&str> {
        self.owners.get(&session).map(String::as_str)
    }

    /// As this server logged it, or else as any other did.
    pub fn txn(&self, server: ServerId, zxid: Zxid) -> Option<&Txn> {
        let mut others = self.txns.range((zxid, ServerId(0))..(zxid.next(), ServerId(0)));
        self.txns.get(&(zxid, server)).or_else(|| Some(others.next()?.1))
    }

    /// One transaction for each zxid.
    pub fn newest_first(&self) -> impl Iterator<Item = &Txn> {
        let before = |txn: &&Txn| Some(self.txns.get_prev(&(txn.zxid, ServerId(0)))?.1);
        std::iter::successors(self.txns.get_max().map(|(_, txn)| txn), before)
    }

    pub fn describe(&self, txn: &Txn) -> Entry {
        let Record { header, body, .. } = Record::of(txn);
        Entry {
            change: change(&body),
            path: body.first_path().unwrap_or_default().to_owned(),
            client: self.owner(header.session).map(str::to_owned),
        }
    }
}

fn change(body: &Body) -> Change {
    match body {
        _ if body.error().is_some() => Change::Refused,
        Body::CreateSession { .. } => Change::OpenSession,
        Body::CloseSession { .. } => Change::CloseSession,
        Body::Create(_) => Change::Create,
        Body::SetData(_) => Change::Set,
        Body::Delete { .. } | Body::DeleteContainer { .. } => Change::Delete,
        Body::Reconfig(_) => Change::Reconfig,
        Body::Multi(parts) => parts.first().map_or(Change::Other, change),
        _ => Change::Other,
    }
}
