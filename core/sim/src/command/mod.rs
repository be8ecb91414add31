//! What a scenario's script can ask for.

mod change;
mod text;

pub use change::MemberChange;
pub use text::ParseCommandError;
use zabscope_node::{DecisionKind, Port, ServerId};
use zabscope_trace::{Anchor, Fault};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Starts or restarts these servers at the same instant.
    Start(Vec<ServerId>),
    Fault(Fault),
    /// Sets up a new machine with the next free id, and starts it. No member list names it yet.
    Join(ServerId),
    /// This server's own client asks for a change of members.
    Reconfig {
        server: ServerId,
        change: MemberChange,
    },
    /// This server's own client creates `count` new nodes.
    Write {
        server: ServerId,
        count: u32,
    },
    /// This server's own client lists the root.
    Read(ServerId),
    /// Like `Write` and `Read`, but by a client that has a session already, if one is free. So the
    /// request reaches a leader that has no quorum, where a new client would wait for its session.
    WriteVia(ServerId),
    ReadVia(ServerId),
    /// A power loss in which the disk writes nothing more, and keeps nothing that is unsynced.
    PowerCut(ServerId),
    /// Freezes the server, and lets it resume by itself.
    GcPause {
        server: ServerId,
        ms: u32,
    },
    /// Makes a step in which nothing happens.
    Mark,
    Client {
        name: String,
        op: ClientOp,
    },
    /// The next message on this path arrives now.
    Deliver {
        from: ServerId,
        to: ServerId,
        port: Port,
    },
    /// This happens now, whatever is due first. Then connections open and close at once.
    Next(Next),
    /// A crash in which the process makes no further call to its disk.
    Kill(ServerId),
    Wait {
        ms: u32,
    },
    /// Lets this many deliveries, timers and disk writes happen.
    Steps(u32),
    Until(Condition),
    /// Runs until this event, counting occurrences from this command on. The page writes this
    /// command when a run is branched.
    UntilEvent(Anchor),
    /// Marks the start of what is shown. Earlier commands are only setup.
    Begin,
    /// Runs until all running servers serve the same state. It is a violation if they never do.
    Converge,
}

/// One event of an order that [`explore`](crate::explore) has found. It may be anything that is
/// possible, so it takes no notice of latencies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// Nothing but the opening and closing of connections.
    Links,
    /// A message, or the close of a quorum link. `skip` passes over older connections.
    Arrival {
        from: ServerId,
        to: ServerId,
        port: Port,
        skip: u8,
    },
    Disk(ServerId),
    /// The server's oldest background job ends.
    Job(ServerId),
    /// The server's timer runs out. If it is early, all other clocks stand still until then.
    Timer(ServerId),
    /// All clocks move on to the next timer of any server.
    Wait,
    /// This client's oldest request arrives.
    Request(String),
    /// This client dials again.
    Retry(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// This server is serving; with `None`, every running server is.
    Serving(Option<ServerId>),
    /// No request is unanswered, and no message or disk write is on its way.
    Idle,
    /// This server's disk has caught up.
    Durable(ServerId),
    /// The next decision of this kind is made, by this server or, with `None`, by any.
    Decided(DecisionKind, Option<ServerId>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientOp {
    /// The servers to try, in turn, for as long as the client lives.
    Connect(Vec<ServerId>),
    Create {
        path: String,
        value: String,
        ephemeral: bool,
        sequential: bool,
    },
    Set {
        path: String,
        value: String,
    },
    /// One `multi` that sets both nodes.
    SetBoth {
        first: String,
        second: String,
        value: String,
    },
    Delete {
        path: String,
    },
    Get {
        path: String,
        watch: bool,
    },
    Exists {
        path: String,
        watch: bool,
    },
    List {
        path: String,
        watch: bool,
    },
    /// A `check` outside any `multi`, which servers refuse.
    Check {
        path: String,
    },
    /// Sent as the super user.
    Reconfig(MemberChange),
    Sync,
    /// Ends the session.
    Close,
    /// The client dies, and leaves its session to expire.
    Vanish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Senseless {
    #[error("server {0} has no link to itself")]
    LinkToItself(ServerId),
    #[error("server {0} cannot be in two groups of one partition")]
    TwoGroups(ServerId),
}

impl Command {
    /// Commands that make the leader log a write and crash before any other server receives it.
    pub fn write_then_crash(leader: ServerId) -> Vec<Self> {
        vec![
            Self::Read(leader),
            Self::Until(Condition::Idle),
            Self::Write { server: leader, count: 1 },
            Self::Until(Condition::Decided(DecisionKind::Proposed, None)),
            Self::Until(Condition::Durable(leader)),
            Self::Fault(Fault::Crash(leader)),
        ]
    }

    /// Refuses a fault that makes no sense.
    pub fn check(&self) -> Result<(), Senseless> {
        match self {
            Self::Fault(Fault::Partition(groups)) => {
                let is_in_two =
                    |id: &&ServerId| groups.iter().filter(|it| it.contains(id)).count() > 1;
                groups
                    .iter()
                    .flatten()
                    .find(is_in_two)
                    .map_or(Ok(()), |id| Err(Senseless::TwoGroups(*id)))
            }
            Self::Fault(fault) => match fault.named_route() {
                Some(route) if route.from == route.to => Err(Senseless::LinkToItself(route.from)),
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub fn takes_time(&self) -> bool {
        matches!(
            self,
            Self::Wait { .. }
                | Self::Steps(_)
                | Self::Until(_)
                | Self::UntilEvent(_)
                | Self::Converge
        )
    }

    /// Whether it needs `reconfig_enabled` to have its effect.
    pub(crate) fn changes_members(&self) -> bool {
        matches!(
            self,
            Self::Join(_) | Self::Reconfig { .. } | Self::Client { op: ClientOp::Reconfig(_), .. }
        )
    }

    pub(crate) fn client(&self) -> Option<&str> {
        match self {
            Self::Client { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Every server that the command names.
    pub(crate) fn servers(&self) -> Vec<ServerId> {
        use Fault::*;
        match self {
            Self::Start(ids) | Self::Client { op: ClientOp::Connect(ids), .. } => ids.clone(),
            Self::Fault(Partition(groups)) => groups.concat(),
            Self::Fault(Members { server, voters }) => [&[*server], &voters[..]].concat(),
            Self::Reconfig { server, change } => [&[*server], &change.named[..]].concat(),
            Self::Client { op: ClientOp::Reconfig(change), .. } => change.named.clone(),
            Self::Deliver { from, to, .. } | Self::Next(Next::Arrival { from, to, .. }) => {
                vec![*from, *to]
            }
            Self::UntilEvent(anchor) => anchor.server.into_iter().collect(),
            Self::Fault(fault) => {
                let ends = fault.named_route().into_iter().flat_map(|route| [route.from, route.to]);
                ends.chain(fault.server()).collect()
            }
            Self::Write { server: id, .. }
            | Self::Read(id)
            | Self::WriteVia(id)
            | Self::ReadVia(id)
            | Self::PowerCut(id)
            | Self::Kill(id)
            | Self::Next(Next::Disk(id) | Next::Job(id) | Next::Timer(id))
            | Self::GcPause { server: id, .. }
            | Self::Until(
                Condition::Serving(Some(id))
                | Condition::Durable(id)
                | Condition::Decided(_, Some(id)),
            ) => {
                vec![*id]
            }
            _ => Vec::new(),
        }
    }
}
