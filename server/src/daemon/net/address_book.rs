//! Where the members are, who may claim to be one, and warnings for when a peer's list disagrees.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use zabscope_node::model::roster::{self, Listing};
use zabscope_node::{Loss, Membership, Node, Port, Roster, ServerId};
use zabscope_trace::observed::{FIRST_PROBE_ID, Notice};

use crate::config::{Address, Member, ServerConfig};
use crate::logging::complain;
use crate::tls::Tls;

/// The most servers whose addresses are kept although none of our lists has them.
const MAX_UNLISTED: usize = 256;
/// How long a refusal is reported to `doctor`: longer than a member's longest pause between dials.
const REFUSAL_IS_NEWS: Duration = Duration::from_secs(120);

pub struct AddressBook {
    config: Arc<ServerConfig>,
    /// Under `sslQuorum`.
    pub(super) dials_with: Option<Tls>,
    /// The demo's proxies, dialled in place of these members.
    detours: BTreeMap<ServerId, Member>,
    /// The line of each server in our lists, and the last that we saw of any other. So a server that
    /// has been removed may go on following.
    servers: BTreeMap<ServerId, Member>,
    active: Arc<Roster>,
    own: watch::Sender<Option<Member>>,
    /// Where servers have connected from and the election addresses that they gave for themselves,
    /// if those differ from ours.
    announced: BTreeMap<ServerId, (IpAddr, Address)>,
    /// The last address from which each member's id was refused.
    refused: BTreeMap<ServerId, (IpAddr, Instant)>,
}

impl AddressBook {
    pub fn new(
        config: Arc<ServerConfig>,
        detours: BTreeMap<ServerId, Member>,
        tls: Option<Tls>,
    ) -> Self {
        let dials_with = tls.filter(|_| config.tls.dials_peers);
        let (own, lists) = (watch::Sender::new(config.own.clone()), config.node.membership.clone());
        let (servers, active, announced, refused) = Default::default();
        let mut book =
            Self { config, dials_with, detours, servers, active, own, announced, refused };
        book.follow(&lists);
        book
    }

    /// The node has saved these lists.
    pub fn follow(&mut self, lists: &Membership) {
        self.servers.extend(lists.both().rev().flat_map(|roster| Listing::of(roster).servers));
        if lists.active != self.active {
            self.active = lists.active.clone();
            self.announced.clear();
        }
        let id = self.config.node.id;
        if self.active.members.contains(id) {
            self.own.send_replace(self.servers.get(&id).cloned());
        }
    }

    /// This server's line, as it changes.
    pub fn own_line(&self) -> watch::Receiver<Option<Member>> {
        self.own.subscribe()
    }

    /// The answer to `zabs` and to election-port probes: notices of problems, our inspector's
    /// address and the member list.
    pub fn introduction(&self, node: &Node) -> String {
        let (id, status) = (self.config.node.id, node.status());
        let own = status.loss.map(|loss| Notice::LostData { server: id, loss });
        let learners = status.learners.iter().filter(|learner| learner.has_lost_data);
        let learners =
            learners.map(|each| Notice::LostData { server: each.id, loss: Loss::Emptied });
        let refused = self.refused.iter().filter(|(_, (_, at))| at.elapsed() < REFUSAL_IS_NEWS);
        let refused = refused.map(|(&member, (from, _))| Notice::RefusedSource {
            member,
            address: from.to_string(),
            host: self.listed(member).host,
        });
        let line = |notice| format!("#notice={}\n", serde_json::json!(notice));
        let notices = String::from_iter(own.into_iter().chain(learners).chain(refused).map(line));
        // Apache would skip these comment lines. They tell `attach` who we are.
        let inspector = self.config.admin.bound.get().map(|bound| format!("#inspector={bound}\n"));
        let (inspector, list) = (inspector.unwrap_or_default(), roster::text(&self.active));
        format!("{notices}#serverId={id}\n{inspector}{list}\n")
    }

    pub(super) fn is_peer(&self, id: ServerId) -> bool {
        id != self.config.node.id && self.servers.contains_key(&id)
    }

    /// A member's election address, as our lists have it.
    pub(super) fn listed(&self, id: ServerId) -> Address {
        self.servers[&id].address(Port::Election)
    }

    pub(super) fn own_address(&self) -> Address {
        self.own.borrow().as_ref().expect("a server with peers has a line").address(Port::Election)
    }

    pub(super) fn address(&self, peer: ServerId, port: Port) -> io::Result<Address> {
        let listed = self.servers.get(&peer).map(|member| member.address(port));
        // We may have missed the change that has added this server, or moved its port.
        let announced = self.announced.get(&peer).filter(|(_, own)| {
            self.config.node.reconfig_enabled
                && port == Port::Election
                && listed.as_ref().is_none_or(|listed| listed.port != own.port)
        });
        let announced =
            announced.map(|(from, own)| Address { host: from.to_string(), port: own.port });
        let detour = self.detours.get(&peer).map(|member| member.address(port));
        detour.or(announced).or(listed).ok_or_else(|| io::Error::other("no member list has it"))
    }

    /// Whether a server that no list names may follow us from this address, and tell us of lists.
    /// Apache lets anybody, and so gives its data to whoever can reach the quorum port.
    pub(super) fn admits_newcomer(&self, id: ServerId, from: IpAddr) -> bool {
        let is_beside = |member: &Member| match member.host.parse::<IpAddr>() {
            Ok(ip) => ip.to_canonical() == from || (ip.is_loopback() && from.is_loopback()),
            Err(_) => member.host == "localhost" && from.is_loopback(),
        };
        id < FIRST_PROBE_ID
            && (self.config.peer_sources.iter().any(|network| network.contains(&from))
                || self.servers.values().any(is_beside))
    }

    /// Why a server that no list names may not follow, if the node would let it.
    pub(super) fn refuse_newcomer(&self, id: ServerId, from: IpAddr) -> Option<String> {
        (self.config.node.reconfig_enabled && !self.admits_newcomer(id, from)).then(|| {
            format!(
                "no member list has S{id}. It can join once reconfig has added it; to let it \
                 catch up before that, add {from} to zabscope.peerSources"
            )
        })
    }

    /// Whether a connection from `from` may use this member's id. `None` if the member's host name
    /// must be resolved first.
    pub(super) fn admits(
        &self,
        id: ServerId,
        from: IpAddr,
        resolved: Option<&[IpAddr]>,
    ) -> Option<bool> {
        if self.config.peer_sources.iter().any(|network| network.contains(&from)) {
            return Some(true);
        }
        let literal = self.listed(id).host.parse().map(|ip: IpAddr| [ip]).ok();
        let addresses = literal.as_ref().map(|ip| &ip[..]).or(resolved)?;
        let mut addresses = addresses.iter().map(IpAddr::to_canonical);
        Some(addresses.any(|ip| ip == from || (ip.is_loopback() && from.is_loopback())))
    }

    /// Records the refusal for `doctor`, and returns the reason for the log.
    pub(super) fn refuse(&mut self, id: ServerId, from: IpAddr) -> String {
        self.refused.insert(id, (from, Instant::now()));
        format!(
            "it claims to be S{id}, whose host {} does not resolve to {from}; if NAT or a proxy \
             stands between the members, add that address to zabscope.peerSources",
            self.listed(id).host
        )
    }

    pub(super) fn dial_failed(&self, peer: ServerId, port: Port, why: &io::Error) {
        let Ok(dialled) = self.address(peer, port) else { return };
        let announced = self.announced.get(&peer).filter(|_| port == Port::Election);
        let hint = announced.map(|(_, own)| format!("; its own file puts it at {own}"));
        let hint = hint.unwrap_or_default();
        complain(format!("cannot reach the {port} port of S{peer} at {dialled}: {why}{hint}"));
    }

    /// Notes that a connection from `from` has identified itself as `id`.
    pub(super) fn met(&mut self, id: ServerId, from: IpAddr, address: &str) {
        if id == self.config.node.id {
            complain(format!(
                "refuses the server at {from}, which claims our own id {id}: \
                 each member needs its own myid"
            ));
        }
        let listed = self.servers.get(&id).map(|member| member.address(Port::Election));
        let may_note = listed.is_some()
            || (self.admits_newcomer(id, from) && self.announced.len() < MAX_UNLISTED);
        match address.parse::<Address>() {
            Ok(own) if may_note && Some(&own) != listed.as_ref() => {
                self.announced.insert(id, (from, own))
            }
            _ if address.is_empty() => None,
            _ => self.announced.remove(&id),
        };
    }

    /// The lists that came with a vote, or else our own, if we do not take that server's word.
    pub(super) fn read_lists(
        &mut self,
        peer: ServerId,
        from: IpAddr,
        text: &str,
    ) -> Option<Membership> {
        let may_tell = self.is_peer(peer)
            || (self.config.node.reconfig_enabled && self.admits_newcomer(peer, from));
        let lists = roster::parse_both(text).filter(|_| peer < FIRST_PROBE_ID)?;
        if !may_tell {
            return Some(Membership { active: self.active.clone(), next: None });
        }
        if let Some(next) = lists.next.as_ref().filter(|_| self.servers.len() < MAX_UNLISTED) {
            for (id, member) in Listing::of(next).servers {
                self.servers.entry(id).or_insert(member);
            }
        }
        if lists.active.version == self.active.version || !self.config.node.reconfig_enabled {
            self.compare(peer, &lists.active);
        }
        Some(lists)
    }

    /// Members' files may use different names for one host, so hosts are not compared.
    fn compare(&self, peer: ServerId, theirs: &Roster) {
        if theirs.lines == self.active.lines || !self.is_peer(peer) {
            return;
        }
        let [ours, theirs] = [&*self.active, theirs].map(Listing::of);
        let shape = |it: &Member| (it.quorum_port, it.election_port, it.observer);
        let differs =
            |id: &&ServerId| ours.servers.get(id).map(shape) != theirs.servers.get(id).map(shape);
        let groups = |listing: &Listing| BTreeSet::from_iter(listing.groups.values().cloned());
        if let Some(id) = ours.servers.keys().chain(theirs.servers.keys()).find(differs) {
            let [here, there] = [&ours, &theirs]
                .map(|it| it.servers.get(id).map_or("absent".into(), Member::to_string));
            complain(format!(
                "the member lists differ: server.{id} is {here} here, and {there} on S{peer}"
            ));
        } else if groups(&ours) != groups(&theirs) {
            complain(format!(
                "the member lists differ: S{peer} has other groups or weights, so the two may not agree on what a quorum is"
            ));
        }
    }
}
