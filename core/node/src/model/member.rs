//! The value of a `server.N` line.

use std::collections::BTreeSet;
use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use zabscope_zab::{Port, ServerId};

/// A host, not yet resolved, and a port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    /// A name or an IP address, without brackets.
    pub host: String,
    pub port: u16,
}

impl Address {
    pub const WILDCARD: &str = "0.0.0.0";

    /// Whether the host means all interfaces. Such an address can be bound but not dialled.
    pub fn is_wildcard(&self) -> bool {
        self.host.parse().is_ok_and(|ip: IpAddr| ip.is_unspecified())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.contains(':') {
            true => write!(f, "[{}]:{}", self.host, self.port),
            false => write!(f, "{}:{}", self.host, self.port),
        }
    }
}

impl FromStr for Address {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let (host, port) = split_host(text)?;
        Ok(Self { host, port: parse_port(port)? })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub host: String,
    pub quorum_port: u16,
    pub election_port: u16,
    pub observer: bool,
    /// The client address, which follows `;`.
    pub client: Option<Address>,
    /// The quorum and election ports of its further addresses. Only Apache can use them.
    pub others: Vec<[Address; 2]>,
}

impl Member {
    /// Parses a `server.N=…` line as servers send it to each other.
    pub fn from_line(line: &str) -> Option<(ServerId, Self)> {
        let (id, member) = line.strip_prefix("server.")?.split_once('=')?;
        Some((ServerId(id.parse().ok()?), member.parse().ok()?))
    }

    /// The address of the member's election or quorum port.
    pub fn address(&self, port: Port) -> Address {
        let port = if port == Port::Election { self.election_port } else { self.quorum_port };
        Address { host: self.host.clone(), port }
    }

    /// Where it listens. Apache lets two members share these on loopback, but no server could run
    /// with such a list.
    pub(crate) fn ports_taken(&self) -> BTreeSet<Address> {
        let is_local = |it: &Address| {
            it.is_wildcard()
                || it.host == "localhost"
                || it.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        let peer_ports = [Port::Quorum, Port::Election].map(|port| self.address(port));
        // A client port on loopback, or on every address, is on the member's own host.
        let client = self
            .client
            .clone()
            .map(|it| if is_local(&it) { Address { host: self.host.clone(), ..it } } else { it });
        peer_ports.into_iter().chain(client).collect()
    }

    pub fn election_addresses(&self) -> Vec<Address> {
        let others = self.others.iter().map(|[_, election]| election.clone());
        [self.address(Port::Election)].into_iter().chain(others).collect()
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = if self.observer { "observer" } else { "participant" };
        write!(f, "{}:{}", self.address(Port::Quorum), self.election_port)?;
        self.others
            .iter()
            .try_for_each(|[quorum, election]| write!(f, "|{quorum}:{}", election.port))?;
        write!(f, ":{role}")?;
        self.client.iter().try_for_each(|client| write!(f, ";{client}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("write host:quorumPort:electionPort, then :observer or ;clientPort if needed")]
    Shape,
    #[error("{0:?} is not a host name or IP address (an IPv6 address goes in brackets)")]
    Host(String),
    #[error("{0:?} is no port from 1 to 65535")]
    Port(String),
    #[error("the role {0:?} is neither participant nor observer")]
    Role(String),
    #[error("the quorum port and the election port must differ")]
    SamePorts,
}

impl FromStr for Member {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let (peer, client) = text.split_once(';').unwrap_or((text, ""));
        let mut addresses = peer.split('|').map(parse_address).collect::<Result<Vec<_>, _>>()?;
        // Apache passes them on in an order of its own.
        addresses.sort();
        let observer = addresses.iter().any(|(_, observer)| *observer);
        let ([quorum, election], _) = addresses.remove(0);
        let client = match client {
            "" => None,
            address if address.contains(':') => Some(address.parse()?),
            port => Some(Address { host: Address::WILDCARD.into(), port: parse_port(port)? }),
        };
        Ok(Self {
            host: quorum.host,
            quorum_port: quorum.port,
            election_port: election.port,
            observer,
            client,
            others: addresses.into_iter().map(|(ports, _)| ports).collect(),
        })
    }
}

/// The quorum port and the election port, and whether the role is observer.
fn parse_address(text: &str) -> Result<([Address; 2], bool), Malformed> {
    let (host, rest) = split_host(text)?;
    let (quorum, election, role) = match *rest.split(':').collect::<Vec<_>>() {
        [quorum, election] => (quorum, election, "participant"),
        [quorum, election, role] => (quorum, election, role),
        _ => return Err(Malformed::Shape),
    };
    let ports = [parse_port(quorum)?, parse_port(election)?];
    if ports[0] == ports[1] {
        return Err(Malformed::SamePorts);
    }
    let observer = is_observer(role).ok_or_else(|| Malformed::Role(role.into()))?;
    Ok((ports.map(|port| Address { host: host.clone(), port }), observer))
}

pub fn is_observer(role: &str) -> Option<bool> {
    match role.to_lowercase().as_str() {
        "observer" => Some(true),
        "participant" => Some(false),
        _ => None,
    }
}

/// A name or an IP address, without its brackets if it had any.
pub fn parse_host(text: &str) -> Option<String> {
    let host = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    };
    let (ip, zone) = host.split_once('%').unwrap_or((host, "0"));
    (is_name(host) || (ip.parse::<Ipv6Addr>().is_ok() && is_name(zone))).then(|| host.to_owned())
}

/// The host, and what follows its colon.
fn split_host(text: &str) -> Result<(String, &str), Malformed> {
    let end_of_brackets = text.find(']').unwrap_or(0);
    let colon = end_of_brackets + text[end_of_brackets..].find(':').ok_or(Malformed::Shape)?;
    let host = &text[..colon];
    Ok((parse_host(host).ok_or_else(|| Malformed::Host(host.into()))?, &text[colon + 1..]))
}

fn parse_port(text: &str) -> Result<u16, Malformed> {
    text.parse().ok().filter(|port| *port != 0).ok_or_else(|| Malformed::Port(text.into()))
}
