//! A look inside the world at one step: the data, files, bytes and clients that records leave out.

use zabscope_node::model::Database;
use zabscope_node::storage::listing::{self, Listed};
use zabscope_node::{
    Algorithm, DiskOp, Message, Node, ServerId, SessionId, State, Switch, Time, Txn, Zxid,
};
use zabscope_trace::timeline::Scene;
use zabscope_trace::{Envelope, Wire};

use super::{Entry, World};
use crate::ClientOp;
use crate::client::Client;
use crate::machine::Contents;
use crate::network::Host;

/// How far back [`Inside::paths_at_stake`] looks, in transactions.
const RECENT_TXNS: usize = 32;

/// The world just after the event that made some record. Where one event makes several records,
/// they all see the world after the last of them.
#[derive(Clone, Copy)]
pub struct Inside<'a>(pub(crate) &'a World);

pub struct ClientView<'a> {
    pub name: &'a str,
    /// The server that it is connected to or is trying. `None` if the client has stopped.
    pub server: Option<ServerId>,
    pub is_connected: bool,
    /// Its oldest request that has no answer yet, and how many such requests it has.
    pub waiting: Option<(Waiting, &'a ClientOp, usize)>,
    pub watches: Vec<&'a str>,
    /// When the leader will expire its session, unless it hears of the client first.
    pub session_ends: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    ForSession,
    ForConnection,
    ForAnswer,
}

impl<'a> Inside<'a> {
    /// Whether this rule is broken on purpose.
    pub fn is_on(self, switch: Switch) -> bool {
        self.0.scenario.switches.contains(&switch)
    }

    pub fn election_alg(self) -> Algorithm {
        self.0.scenario.settings.election_alg
    }

    /// Whether any client has asked for anything besides a session.
    pub fn has_data(self) -> bool {
        self.0.clients.iter().any(|(client, _)| client.has_asked())
    }

    /// Gives the card of each server that is not running what that server's disk holds. Records
    /// only say what it held in memory when it died.
    pub fn show_disks(self, scene: &mut Scene) {
        for card in scene.cards.values_mut().filter(|card| card.state().is_none()) {
            if let Some(contents) = self.at_rest(card.id) {
                (card.status, card.sync) = (contents.status.clone(), None);
            }
        }
    }

    /// `None` while the server runs, or if its files cannot be read.
    fn at_rest(self, id: ServerId) -> Option<&'a Contents> {
        self.0.machines.get(&id)?.contents(id, &self.0.scenario)
    }

    /// `None` unless the server runs and is not frozen.
    pub fn node(self, id: ServerId) -> Option<&'a Node> {
        Some(&self.0.machines.get(&id)?.running()?.node)
    }

    /// A running server's data, or else the data that its disk holds.
    pub fn database(self, id: ServerId) -> Option<&'a Database> {
        match &self.0.machines.get(&id)?.process {
            Some(process) => Some(process.node.service().database()),
            None => self.at_rest(id).map(|contents| &contents.database),
        }
    }

    pub fn files(self, id: ServerId) -> Vec<Listed> {
        let files = self.0.machines.get(&id).map(|machine| machine.files().clone());
        files.and_then(|files| listing::list(files).ok()).unwrap_or_default()
    }

    /// What a server has asked its disk to do, and the disk has not done yet.
    pub fn disk_queue(self, id: ServerId) -> impl Iterator<Item = &'a DiskOp> {
        let process = self.0.machines.get(&id).and_then(|machine| machine.process.as_ref());
        process.into_iter().flat_map(|process| process.queue.iter().map(|(_, op)| op))
    }

    /// The whole message behind an envelope that this step received or sent.
    pub fn message(self, envelope: &Envelope) -> Option<&'a Message> {
        let is_it = |(to, message): &&(Option<Host>, Message)| {
            to.is_none_or(|to| to == Host::Server(envelope.to))
                && Wire::from(message) == envelope.message
        };
        self.0.journal.messages.iter().find(is_it).map(|(_, message)| message)
    }

    /// `None` for the transactions of a scenario's starting logs, which have no story.
    pub fn entry(self, server: ServerId, zxid: Zxid) -> Option<Entry> {
        self.0.journal.txn(server, zxid).map(|txn| self.describe(txn))
    }

    pub fn describe(self, txn: &Txn) -> Entry {
        self.0.journal.describe(txn)
    }

    /// The name of the client that opened a session.
    pub fn owner(self, session: SessionId) -> Option<&'a str> {
        self.0.journal.owner(session)
    }

    /// The watches that a server keeps: each path, with the client that watches it.
    pub fn watches(self, id: ServerId) -> Vec<(&'a str, &'a str)> {
        let Some(process) = self.0.machines.get(&id).and_then(|it| it.process.as_ref()) else {
            return Vec::new();
        };
        let service = process.node.service();
        let watcher = |link| {
            let (_, touch, _) = service.connections().find(|(each, ..)| *each == link)?;
            self.owner(touch.session)
        };
        service.watches().filter_map(|(link, path)| Some((path, watcher(link)?))).collect()
    }

    /// The nodes that clients wait for, watch, or have lately written, the most pressing first.
    pub fn paths_at_stake(self) -> Vec<String> {
        let clients = || self.0.clients.iter().map(|(client, _)| client);
        let asked = clients().filter_map(|it| it.unanswered().chain(it.unsent()).next()?.path());
        let watched = clients().flat_map(Client::watched_paths);
        let written = self.0.journal.newest_first().take(RECENT_TXNS);
        let mut paths = Vec::new();
        let all = asked.chain(watched).map(str::to_owned);
        for path in all.chain(written.map(|txn| self.describe(txn).path)) {
            if path.len() > "/".len() && !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }

    /// In the order in which they first acted.
    pub fn clients(self) -> impl Iterator<Item = ClientView<'a>> {
        let nodes = self.0.running().map(|process| &process.node);
        let leaders = nodes.filter(|node| node.is_serving() && node.state() == State::Leading);
        let leader = leaders.max_by_key(|node| node.history().applied());
        self.0.clients.iter().map(move |(client, _)| {
            let waiting = match (client.unanswered().next(), client.unsent().next()) {
                (Some(op), _) => Some((Waiting::ForAnswer, op)),
                (None, Some(op)) if client.last_zxid_seen().is_some() => {
                    Some((Waiting::ForConnection, op))
                }
                (None, op) => op.map(|op| (Waiting::ForSession, op)),
            };
            let requests = client.unanswered().len() + client.unsent().len();
            let ends = leader.into_iter().flat_map(|node| node.service().session_ends());
            let ends = ends.filter(|(_, session)| self.owner(*session) == Some(&client.name));
            ClientView {
                name: &client.name,
                server: client.is_running().then(|| client.server()),
                is_connected: client.is_connected(),
                waiting: waiting.map(|(waiting, op)| (waiting, op, requests)),
                watches: client.watched_paths().collect(),
                session_ends: ends.map(|(end, _)| end).max(),
            }
        })
    }
}
