//! Each write's way from its proposal to its fate.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use zabscope_node::{Decision, Epoch, ServerId, ServiceDecision, SyncMode, Tally, Zxid};

use super::{Card, Position};

/// Only the latest writes are followed.
const MAX_WRITES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub zxid: Zxid,
    pub proposed_at: Position,
    pub leader: ServerId,
    /// The server that holds the client's connection.
    pub origin: ServerId,
    /// The client's opcode.
    pub op: i32,
    /// The servers whose ACKs the leader has counted, and the count that it reached.
    pub acks: Vec<ServerId>,
    pub tally: Option<Tally>,
    /// Those whose ACKs could count: the voters of its leader's lists when it was proposed.
    pub voters: BTreeSet<ServerId>,
    /// Whether its own leader committed it.
    pub committed: bool,
    /// The servers that have applied it, the leader first.
    pub applied: Vec<ServerId>,
    /// What a later leader made of it, if its own leader never committed it.
    pub succession: Option<Succession>,
    /// The servers that have discarded it, each with the step at which it did.
    pub discarded: Vec<(ServerId, Position)>,
    logged: Vec<ServerId>,
}

/// The first leader that was established after a write's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Succession {
    pub leader: ServerId,
    pub epoch: Epoch,
    pub at: Position,
    /// Whether that leader's history had the write, which is then committed.
    pub kept: bool,
}

impl Write {
    /// Whether its own leader or a later one has committed it.
    pub fn is_kept(&self) -> bool {
        self.committed || self.succession.is_some_and(|succession| succession.kept)
    }

    /// Whether it is known never to be committed.
    pub fn is_lost(&self) -> bool {
        self.succession.map_or(!self.discarded.is_empty(), |succession| !succession.kept)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Writes(pub VecDeque<Write>);

impl Writes {
    pub fn note(
        &mut self,
        position: Position,
        server: ServerId,
        decision: &Decision,
        cards: &BTreeMap<ServerId, Card>,
        voters: impl FnOnce() -> BTreeSet<ServerId>,
    ) {
        let leader = cards.get(&server).and_then(Card::leader);
        match *decision {
            Decision::App(ServiceDecision::Proposed { zxid, origin, op, .. }) => {
                if self.0.len() == MAX_WRITES {
                    self.0.pop_front();
                }
                self.0.push_back(Write {
                    zxid,
                    proposed_at: position,
                    leader: server,
                    origin,
                    op,
                    acks: Vec::new(),
                    tally: None,
                    voters: voters(),
                    committed: false,
                    applied: Vec::new(),
                    succession: None,
                    discarded: Vec::new(),
                    logged: vec![server],
                });
            }
            Decision::Logged { zxid } => {
                self.update(zxid, leader, |write| add(&mut write.logged, server))
            }
            Decision::AckCounted { zxid, from, tally } => self.update(zxid, leader, |write| {
                write.tally = Some(tally);
                add(&mut write.acks, from);
            }),
            Decision::Committed { zxid } | Decision::Applied { zxid } => {
                self.update(zxid, leader, |write| {
                    write.committed |= matches!(decision, Decision::Committed { .. });
                    add(&mut write.applied, server);
                });
            }
            Decision::Established { epoch, .. } => {
                let Some(log) = cards.get(&server).and_then(|card| card.status.log.as_ref()) else {
                    return;
                };
                // Of a write inside the leader's snapshot, its status says nothing.
                let is_open = |write: &&mut Write| {
                    !write.committed && write.succession.is_none() && write.zxid > log.base
                };
                for write in self.0.iter_mut().filter(is_open) {
                    let kept = log.lists(write.zxid);
                    write.succession =
                        Some(Succession { leader: server, epoch, at: position, kept });
                }
            }
            Decision::Truncated { ref dropped, .. } => self.discard(server, position, |write| {
                dropped.iter().any(|span| span.contains(write.zxid))
            }),
            Decision::SyncBegun { mode: SyncMode::Snap, had, .. } => {
                self.discard(server, position, |write| write.is_lost() && write.zxid <= had);
            }
            _ => {}
        }
    }

    /// With a rule broken, two leaders can give out the same zxid. Then `leader`'s is meant.
    fn update(&mut self, zxid: Zxid, leader: Option<ServerId>, change: impl FnOnce(&mut Write)) {
        let alike = self.0.iter_mut().filter(|write| write.zxid == zxid);
        alike.max_by_key(|write| Some(write.leader) == leader).map(change);
    }

    fn discard(&mut self, server: ServerId, position: Position, goes: impl Fn(&Write) -> bool) {
        for write in self.0.iter_mut().filter(|write| write.logged.contains(&server) && goes(write))
        {
            write.logged.retain(|other| *other != server);
            write.discarded.push((server, position));
        }
    }
}

fn add(servers: &mut Vec<ServerId>, id: ServerId) {
    if !servers.contains(&id) {
        servers.push(id);
    }
}
