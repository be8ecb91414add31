//! Parses servers' answers to four-letter words and election-port probes.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use zabscope_node::decision::List;
use zabscope_node::model::roster::Listing;
use zabscope_node::{Epoch, Members, ServerId, State, Zxid};
use zabscope_trace::observed::{Entry, Latency, Load, MemberList, Notice, QuorumRule};

use super::ask::Outcome;
use crate::config::{Address, Member};

/// The most members, and the most notices, that we read from one answer.
const MAX_LISTED: usize = 256;

fn field<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(label)).map(str::trim)
}

fn count(text: &str, label: &str) -> Option<u64> {
    field(text, label)?.parse().ok()
}

pub fn is_refusal(text: &str) -> bool {
    text.contains("not in the whitelist")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Srvr {
    /// `None` unless the server is serving.
    pub state: Option<State>,
    pub zxid: Option<Zxid>,
    pub standalone: bool,
    pub is_zabscope: bool,
    pub load: Option<Load>,
}

impl Srvr {
    /// `None` if the answer is not from a ZooKeeper server.
    pub fn parse(text: &str) -> Option<Self> {
        if text.contains("not currently serving requests") {
            return Some(Self::default());
        }
        let mode = field(text, "Mode:")?;
        let state = match mode {
            "leader" | "standalone" => Some(State::Leading),
            "follower" => Some(State::Following),
            "observer" => Some(State::Observing),
            // Read-only mode, which is for a server without a quorum.
            _ => None,
        };
        let mean_ms =
            field(text, "Latency min/avg/max:").and_then(|it| it.split('/').nth(1)?.parse().ok());
        let latency =
            mean_ms.map_or(Latency::Unknown, |ms: f64| Latency::MeanUs((ms * 1000.0) as u64));
        // The connection that asks is counted too.
        let load = count(text, "Connections:").zip(count(text, "Received:")).map(
            |(connections, requests)| Load {
                sessions: connections.saturating_sub(1),
                requests,
                reads: None,
                latency,
            },
        );
        Some(Self {
            state,
            load,
            zxid: field(text, "Zxid:").and_then(|zxid| zxid.parse().ok()),
            standalone: mode == "standalone",
            is_zabscope: field(text, "Zookeeper version:").is_some_and(|v| v.contains("zabscope")),
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mntr {
    pub synced_followers: Option<u32>,
    pub max_fsync_ms: Option<u64>,
    /// The count of reads, and the time of all requests. Apache has these from 3.6.
    pub work: Option<(u64, Latency)>,
}

impl Mntr {
    pub fn parse(text: &str) -> Self {
        let both = |figure| {
            let [reads, writes] =
                ["read", "update"].map(|it| count(text, &format!("zk_{figure}_{it}latency\t")));
            Some(reads?.saturating_add(writes?))
        };
        let latency = both("sum").zip(both("cnt"));
        let latency =
            latency.map(|(ms, requests)| Latency::Total { us: ms.saturating_mul(1000), requests });
        Self {
            work: count(text, "zk_cnt_readlatency\t").zip(latency),
            synced_followers: field(text, "zk_synced_followers\t").and_then(|n| n.parse().ok()),
            max_fsync_ms: field(text, "zk_max_fsynctime\t").and_then(|ms| ms.parse().ok()),
        }
    }
}

/// What a server says of itself: on its election port, to `conf`, or to `zabs`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Introduction {
    pub id: Option<ServerId>,
    pub servers: BTreeMap<ServerId, Member>,
    pub version: Zxid,
    pub quorums: QuorumRule,
    /// The address of the server's inspector, if we can dial it.
    pub inspector: Option<Address>,
    pub notices: Vec<Notice>,
}

impl Introduction {
    pub fn parse<T>(text: &str, outcome: &Outcome<T>) -> Self {
        let id = field(text, "serverId=").or(field(text, "#serverId="));
        let version = field(text, "version=");
        let bound =
            field(text, "#inspector=").and_then(|address| address.parse::<SocketAddr>().ok());
        // An answer may name a port on the host that gave it, and never another host.
        let inspector = bound.zip(outcome.ip).and_then(|(bound, reached)| {
            let ip = if bound.ip().is_unspecified() { reached } else { bound.ip() };
            let same_host = if ip.is_loopback() { outcome.is_local } else { ip == reached };
            same_host.then(|| Address { host: ip.to_string(), port: bound.port() })
        });
        let notice = |line: &str| serde_json::from_str(line.strip_prefix("#notice=")?).ok();
        Self {
            id: id.and_then(|id| id.parse().ok()).map(ServerId),
            servers: text.lines().filter_map(Member::from_line).take(MAX_LISTED).collect(),
            version: Zxid(version.and_then(|hex| i64::from_str_radix(hex, 16).ok()).unwrap_or(0)),
            quorums: QuorumRule::of_settings(
                text.lines().take(4 * MAX_LISTED).filter_map(|it| it.split_once('=')),
            ),
            inspector,
            notices: text.lines().filter_map(notice).take(MAX_LISTED).collect(),
        }
    }

    /// Its member list, if a leader has given that a version. Only such a list can change.
    pub fn numbered_list(&self) -> Option<List> {
        let listed = Listing { servers: self.servers.clone(), ..Listing::default() }.members();
        let members = Box::new(Members { groups: self.quorums.groups(), ..listed });
        (self.version.epoch() > Epoch(0)).then_some(List { version: self.version, members })
    }
}

pub fn member_list(
    source: String,
    is_file: bool,
    owner: Option<ServerId>,
    version: Zxid,
    servers: &BTreeMap<ServerId, Member>,
) -> MemberList {
    let entry = |Member { host, quorum_port, election_port, observer, others, .. }: Member| {
        let host = if host.contains(':') { format!("[{host}]") } else { host };
        let spell = |[quorum, election]: &[Address; 2]| format!("{quorum}:{}", election.port);
        Entry {
            host,
            quorum_port,
            election_port,
            observer,
            others: others.iter().map(spell).collect(),
        }
    };
    let servers = servers.iter().map(|(id, member)| (*id, entry(member.clone()))).collect();
    MemberList { source, is_file, owner, version, servers }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn from(ip: &str) -> Outcome<()> {
        Outcome {
            tls_failure: None,
            ip: ip.parse().ok(),
            is_local: ip.starts_with("127."),
            hung_up: false,
            answer: Ok(()),
        }
    }

    #[test]
    fn another_hosts_loopback_is_never_dialled() {
        let inspector = |bound, ip| {
            let found = Introduction::parse(&format!("#inspector={bound}"), &from(ip)).inspector;
            found.map(|address| address.to_string())
        };
        assert_eq!(inspector("127.0.0.1:80", "192.0.2.1"), None);
        assert_eq!(inspector("192.0.2.9:80", "192.0.2.1"), None);
        assert_eq!(inspector("127.0.0.1:80", "127.0.0.2").unwrap(), "127.0.0.1:80");
        assert_eq!(inspector("[::]:80", "192.0.2.1").unwrap(), "192.0.2.1:80");
    }

    #[test]
    fn a_list_is_cut_at_its_limit() {
        let text: String = (0..300).map(|id| format!("server.{id}=h:1:2\n")).collect();
        assert_eq!(Introduction::parse(&text, &from("")).servers.len(), MAX_LISTED);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_answer_can_be_read(text in "((Mode: |Zxid: 0x|server.1=|#inspector=|leader)?.{0,9}\n){0,6}") {
            let _ = (Mntr::parse(&text), Introduction::parse(&text, &from("127.0.0.1")));
            prop_assert!(Srvr::parse(&text).is_none() || text.contains("Mode:"));
        }
    }
}
