//! The faults that can be injected into a simulated ensemble or the demo.

use std::fmt;

use serde::{Deserialize, Serialize};
use zabscope_node::{Port, ServerId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The process dies and its sockets close.
    Crash(ServerId),
    /// The machine dies: unsynced writes are dropped or torn, and its peers see no socket close.
    PowerLoss(ServerId),
    /// The process freezes with its sockets open.
    Pause(ServerId),
    Resume(ServerId),
    /// The server dies and its disk is emptied.
    Wipe(ServerId),
    /// The server dies, and its disk corrupts some stored data.
    Damage(ServerId, Damage),
    /// Each disk operation takes this long; 0 ends the fault.
    SlowDisk {
        server: ServerId,
        ms: u32,
    },
    /// The disk takes no more writes, so the server exits at its next one.
    FillDisk(ServerId),
    FreeDisk(ServerId),
    /// The server is stopped, and its `myid` file gets this id, or is deleted.
    Myid {
        server: ServerId,
        id: Option<ServerId>,
    },
    /// The server is stopped, and its `zoo.cfg` lists only these voters. An empty list restores all.
    Members {
        server: ServerId,
        voters: Vec<ServerId>,
    },
    /// The other servers cannot look up this server's host name. Open connections stay.
    Unresolved(ServerId),
    Resolved(ServerId),
    /// Nothing passes until the route is mended. Connections stay open, and stall.
    Cut(Route),
    /// Each message takes this much longer.
    Delay {
        route: Route,
        ms: u32,
    },
    /// This share of the packets is lost. TCP sends each again, after a wait that doubles, but
    /// a lost datagram is gone.
    Lossy {
        route: Route,
        percent: u32,
    },
    /// Each datagram arrives twice. TCP hides that from its users.
    Duplicate(Route),
    /// Ends the cuts, delays and losses of this route.
    Mend(Route),
    /// The connections on this route close, and lose what they carry.
    Reset(Route),
    /// Cuts every route between different groups; unlisted servers form one more group. An empty
    /// list ends the partition.
    Partition(Vec<Vec<ServerId>>),
    /// Ends every fault that lasts, except a changed `myid` or member list.
    Heal,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Damage {
    FlipBit,
    ZeroSector,
}

impl Fault {
    /// Every [`name`](Self::name).
    pub const NAMES: [&str; 22] = [
        "crash",
        "power-loss",
        "pause",
        "resume",
        "wipe",
        "flip-bit",
        "zero-sector",
        "slow-disk",
        "fill-disk",
        "free-disk",
        "myid",
        "members",
        "unresolved",
        "resolved",
        "cut",
        "delay",
        "lossy",
        "duplicate",
        "mend",
        "reset",
        "partition",
        "heal",
    ];

    /// The first word of its command.
    pub fn name(&self) -> String {
        self.to_string().split(' ').next().unwrap_or_default().to_owned()
    }

    /// The route that stays faulty until it is mended.
    pub fn route(&self) -> Option<Route> {
        match *self {
            Self::Cut(route)
            | Self::Duplicate(route)
            | Self::Delay { route, .. }
            | Self::Lossy { route, .. } => Some(route),
            _ => None,
        }
    }

    /// Any route that it names, also to mend or reset it.
    pub fn named_route(&self) -> Option<Route> {
        match *self {
            Self::Mend(route) | Self::Reset(route) => Some(route),
            _ => self.route(),
        }
    }

    /// The same fault, on another route.
    pub(crate) fn on(mut self, other: Route) -> Self {
        if let Self::Cut(route)
        | Self::Duplicate(route)
        | Self::Delay { route, .. }
        | Self::Lossy { route, .. } = &mut self
        {
            *route = other;
        }
        self
    }

    /// Whether it ends a fault, and is none itself.
    pub fn is_repair(&self) -> bool {
        match self {
            Self::Heal | Self::Mend(_) | Self::Resume(_) | Self::SlowDisk { ms: 0, .. } => true,
            Self::FreeDisk(_) | Self::Resolved(_) => true,
            Self::Myid { server, id } => *id == Some(*server),
            Self::Members { voters, .. } => voters.is_empty(),
            Self::Partition(groups) => groups.is_empty(),
            _ => false,
        }
    }

    /// The server whose process this fault ends.
    pub fn kills(&self) -> Option<ServerId> {
        match *self {
            Self::Crash(id) | Self::PowerLoss(id) | Self::Wipe(id) | Self::Damage(id, _) => {
                Some(id)
            }
            Self::Myid { server, .. } | Self::Members { server, .. } => Some(server),
            _ => None,
        }
    }

    /// The server that this fault affects, or `None` for a network fault.
    pub fn server(&self) -> Option<ServerId> {
        match *self {
            Self::Pause(id) | Self::Resume(id) | Self::SlowDisk { server: id, .. } => Some(id),
            Self::FillDisk(id) | Self::FreeDisk(id) => Some(id),
            Self::Unresolved(id) | Self::Resolved(id) => Some(id),
            _ => self.kills(),
        }
    }
}

/// The path between two servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub from: ServerId,
    pub to: ServerId,
    /// If set, the route covers only traffic from `from` to `to`.
    pub one_way: bool,
    /// If set, the route covers only this port's traffic.
    pub port: Option<Port>,
}

impl Route {
    pub fn between(from: ServerId, to: ServerId) -> Self {
        Self { from, to, one_way: false, port: None }
    }

    /// Whether all traffic on `other` is on this route too.
    pub fn covers(&self, other: &Self) -> bool {
        let ports = [Port::Election, Port::Quorum];
        let mut paths = ports
            .into_iter()
            .flat_map(|port| [(other.from, other.to, port), (other.to, other.from, port)]);
        paths.all(|(from, to, port)| self.carries(from, to, port) || !other.carries(from, to, port))
    }

    /// What is left of this route without `other`: at most one route for each port.
    pub fn without(&self, other: &Self) -> Vec<Self> {
        let (a, b) = (self.from, self.to);
        let left_on = |port| {
            let is_left = |from, to| self.carries(from, to, port) && !other.carries(from, to, port);
            let (from, to, one_way) = match (is_left(a, b), is_left(b, a)) {
                (false, false) => return None,
                (true, both) => (a, b, !both),
                (false, true) => (b, a, true),
            };
            Some(Self { from, to, one_way, port: None })
        };
        match [Port::Election, Port::Quorum].map(|port| (port, left_on(port))) {
            [(_, Some(election)), (_, Some(quorum))] if election == quorum => vec![election],
            each => Vec::from_iter(
                each.into_iter()
                    .filter_map(|(port, left)| Some(Self { port: Some(port), ..left? })),
            ),
        }
    }

    pub fn carries(&self, from: ServerId, to: ServerId, port: Port) -> bool {
        let forward = (self.from, self.to) == (from, to);
        let backward = (self.to, self.from) == (from, to) && !self.one_way;
        (forward || backward) && self.port.is_none_or(|only| only == port)
    }
}

/// Formats the fault as a script command.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(id) => write!(f, "crash {id}"),
            Self::PowerLoss(id) => write!(f, "power-loss {id}"),
            Self::Pause(id) => write!(f, "pause {id}"),
            Self::Resume(id) => write!(f, "resume {id}"),
            Self::Wipe(id) => write!(f, "wipe {id}"),
            Self::Damage(id, damage) => write!(f, "{damage} {id}"),
            Self::SlowDisk { server, ms } => write!(f, "slow-disk {server} {ms}ms"),
            Self::FillDisk(id) => write!(f, "fill-disk {id}"),
            Self::FreeDisk(id) => write!(f, "free-disk {id}"),
            Self::Myid { server, id: Some(id) } => write!(f, "myid {server} {id}"),
            Self::Myid { server, id: None } => write!(f, "myid {server} none"),
            Self::Members { server, voters } if voters.is_empty() => {
                write!(f, "members {server} all")
            }
            Self::Members { server, voters } => write!(f, "members {server} {}", commas(voters)),
            Self::Unresolved(id) => write!(f, "unresolved {id}"),
            Self::Resolved(id) => write!(f, "resolved {id}"),
            Self::Cut(route) => write!(f, "cut {route}"),
            Self::Lossy { route, percent } => write!(f, "lossy {route} {percent}%"),
            Self::Delay { route, ms } => write!(f, "delay {route} {ms}ms"),
            Self::Duplicate(route) => write!(f, "duplicate {route}"),
            Self::Mend(route) => write!(f, "mend {route}"),
            Self::Reset(route) => write!(f, "reset {route}"),
            Self::Partition(groups) => {
                f.write_str("partition")?;
                groups.iter().try_for_each(|group| write!(f, " {}", commas(group)))
            }
            Self::Heal => f.write_str("heal"),
        }
    }
}

fn commas(ids: &[ServerId]) -> String {
    Vec::from_iter(ids.iter().map(ServerId::to_string)).join(",")
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.from, if self.one_way { ">" } else { "-" }, self.to)?;
        self.port.map_or(Ok(()), |port| write!(f, " {port}"))
    }
}
