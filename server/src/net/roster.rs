//! Who is where, as our file has it, and what to say when a peer sees it otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::IpAddr;

use zabscope_core::{Port, ServerId};
use zabscope_trace::diagnose::FIRST_PROBE_ID;

use crate::config::{Address, Member, ServerConfig};
use crate::logging::complain;

pub struct Roster {
    id: ServerId,
    members: BTreeMap<ServerId, Member>,
    /// The demo's proxies, dialled in place of these members.
    detours: BTreeMap<ServerId, Member>,
    /// Election addresses that members gave for themselves, where they differ from ours.
    announced: BTreeMap<ServerId, Address>,
    /// What our handshakes and votes carry.
    pub(super) own_address: String,
    text: String,
    introduction: String,
}

impl Roster {
    pub fn new(config: &ServerConfig, detours: BTreeMap<ServerId, Member>) -> Self {
        let own = config.servers.get(&config.node.id);
        Self {
            id: config.node.id,
            members: config.servers.clone(),
            detours,
            announced: BTreeMap::new(),
            own_address: own.map(|own| own.address(Port::Election).to_string()).unwrap_or_default(),
            text: config.membership_text(),
            introduction: config.introduction(),
        }
    }

    /// The member list for a vote. Whoever only asks is also told where our inspector is.
    pub(super) fn text_for(&self, peer: Option<ServerId>) -> &str {
        if peer >= Some(FIRST_PROBE_ID) { &self.introduction } else { &self.text }
    }

    pub(super) fn is_peer(&self, id: ServerId) -> bool {
        id != self.id && self.members.contains_key(&id)
    }

    pub(super) fn address(&self, peer: ServerId, port: Port) -> Address {
        let member = self.detours.get(&peer).or(self.members.get(&peer));
        member.expect("the node dials only members").address(port)
    }

    pub(super) fn dial_failed(&self, peer: ServerId, port: Port, why: &io::Error) {
        let dialled = self.address(peer, port);
        let announced = self.announced.get(&peer).filter(|_| port == Port::Election);
        let hint = announced.map(|own| format!("; its own file puts it at {own}"));
        let hint = hint.unwrap_or_default();
        complain(format!("cannot reach the {port} port of S{peer} at {dialled}: {why}{hint}"));
    }

    /// A connection from `from` has named itself.
    pub(super) fn met(&mut self, id: ServerId, from: IpAddr, address: &str) {
        if id == self.id {
            complain(format!(
                "refuses the server at {from}, which claims our own id {id}: \
                 each member needs its own myid"
            ));
        }
        let Some(member) = self.members.get(&id) else { return };
        match address.parse::<Address>() {
            Ok(own) if own != member.address(Port::Election) => self.announced.insert(id, own),
            _ => self.announced.remove(&id),
        };
    }

    /// Hosts may go by several names, so only ids, roles and ports are compared.
    pub(super) fn compare(&self, peer: ServerId, text: &str) {
        if text == self.text {
            return;
        }
        let theirs: BTreeMap<_, _> = text.lines().filter_map(Member::from_line).collect();
        let shape = |members: &BTreeMap<ServerId, Member>, id| {
            members.get(id).map(|each| (each.observer, each.quorum_port, each.election_port))
        };
        let ids: BTreeSet<_> = theirs.keys().chain(self.members.keys()).collect();
        let differing = ids.into_iter().find(|id| shape(&theirs, *id) != shape(&self.members, *id));
        if let Some(id) = differing.filter(|_| !theirs.is_empty()) {
            let line = |member: Option<&Member>| member.map_or("absent".into(), Member::to_string);
            complain(format!(
                "the member lists differ: server.{id} is {} here, and {} on S{peer}",
                line(self.members.get(id)),
                line(theirs.get(id)),
            ));
        }
    }
}
