//! Commands as lines of text. `docs/scenarios.md` lists them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use zabscope_node::{Port, ServerId};
use zabscope_trace::{Damage, Fault, Route};

use super::{ClientOp, Command, Condition, MemberChange, Next};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read the command {command:?}: expected {expected}")]
pub struct ParseCommandError {
    command: String,
    expected: &'static str,
}

/// The error describes what the parser expected.
pub(super) type Parsed<T> = Result<T, &'static str>;

impl FromStr for Command {
    type Err = ParseCommandError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words: Vec<_> = text.split_whitespace().collect();
        command(&words).map_err(|expected| ParseCommandError {
            command: text.chars().take(60).collect(),
            expected,
        })
    }
}

fn command(words: &[&str]) -> Parsed<Command> {
    if words.iter().any(|word| word.len() > limits::WORD_BYTES || word.contains(char::is_control)) {
        return Err("words of at most 100 bytes, without control characters");
    }
    Ok(match *words {
        ["start", ref servers @ ..] => Command::Start(ids(&servers.join(","))?),
        ["join", server] => Command::Join(id(server)?),
        ["reconfig", server, ref change @ ..] => {
            Command::Reconfig { server: id(server)?, change: MemberChange::parse(change)? }
        }
        ["write", server] => Command::Write { server: id(server)?, count: 1 },
        ["write", server, count] => {
            let count = count.parse().ok().filter(|count| (1..=limits::WRITES).contains(count));
            Command::Write { server: id(server)?, count: count.ok_or("a count from 1 to 1000")? }
        }
        ["read", server] => Command::Read(id(server)?),
        ["via", server, "write"] => Command::WriteVia(id(server)?),
        ["via", server, "read"] => Command::ReadVia(id(server)?),
        ["power-cut", server] => Command::PowerCut(id(server)?),
        ["gc-pause", server, time] => Command::GcPause { server: id(server)?, ms: duration(time)? },
        ["kill", server] => Command::Kill(id(server)?),
        ["next", ref event @ ..] => Command::Next(next(event)?),
        ["mark"] => Command::Mark,
        ["client", name, ref op @ ..] => {
            Command::Client { name: name.to_owned(), op: client_op(op)? }
        }
        ["deliver", ref path @ ..] => match route(path)? {
            Route { from, to, one_way: true, port: Some(port) } => {
                Command::Deliver { from, to, port }
            }
            _ => return Err("a direction and a port, as in \"deliver 1>2 election\""),
        },
        ["wait", time] => Command::Wait { ms: duration(time)? },
        ["steps", count] => Command::Steps(count.parse().or(Err("a number of steps"))?),
        ["until", event] if event.contains('.') => {
            Command::UntilEvent(event.parse().or(Err("an event, such as S2.elected.1"))?)
        }
        ["until", ref what @ ..] => Command::Until(condition(what)?),
        ["begin"] => Command::Begin,
        ["converge"] => Command::Converge,
        _ => Command::Fault(fault(words)?),
    })
}

fn fault(words: &[&str]) -> Parsed<Fault> {
    Ok(match *words {
        ["crash", server] => Fault::Crash(id(server)?),
        ["power-loss", server] => Fault::PowerLoss(id(server)?),
        ["pause", server] => Fault::Pause(id(server)?),
        ["resume", server] => Fault::Resume(id(server)?),
        ["wipe", server] => Fault::Wipe(id(server)?),
        ["flip-bit", server] => Fault::Damage(id(server)?, Damage::FlipBit),
        ["zero-sector", server] => Fault::Damage(id(server)?, Damage::ZeroSector),
        ["slow-disk", server, time] => Fault::SlowDisk { server: id(server)?, ms: duration(time)? },
        ["fill-disk", server] => Fault::FillDisk(id(server)?),
        ["free-disk", server] => Fault::FreeDisk(id(server)?),
        ["myid", server, "none"] => Fault::Myid { server: id(server)?, id: None },
        ["myid", server, myid] => Fault::Myid { server: id(server)?, id: Some(id(myid)?) },
        ["members", server, "all"] => Fault::Members { server: id(server)?, voters: Vec::new() },
        ["members", server, ref voters @ ..] => {
            Fault::Members { server: id(server)?, voters: ids(&voters.join(","))? }
        }
        ["unresolved", server] => Fault::Unresolved(id(server)?),
        ["resolved", server] => Fault::Resolved(id(server)?),
        ["lossy", ref path @ .., share] => {
            let percent = share.strip_suffix('%').and_then(|percent| percent.parse().ok());
            let percent = percent.filter(|percent| (1..=95).contains(percent));
            Fault::Lossy { route: route(path)?, percent: percent.ok_or("a share from 1% to 95%")? }
        }
        ["cut", ref path @ ..] => Fault::Cut(route(path)?),
        ["delay", ref path @ .., time] => Fault::Delay { route: route(path)?, ms: duration(time)? },
        ["duplicate", ref path @ ..] => Fault::Duplicate(route(path)?),
        ["mend", ref path @ ..] => Fault::Mend(route(path)?),
        ["reset", ref path @ ..] => Fault::Reset(route(path)?),
        ["partition", ref groups @ ..] => {
            Fault::Partition(groups.iter().map(|group| ids(group)).collect::<Parsed<_>>()?)
        }
        ["heal"] => Fault::Heal,
        _ => {
            return Err(
                "start, crash, kill, power-loss, power-cut, pause, resume, gc-pause, wipe, flip-bit, zero-sector, slow-disk, \
                fill-disk, free-disk, myid, members, unresolved, resolved, cut, delay, lossy, duplicate, \
                mend, reset, partition, heal, join, reconfig, write, read, via, client, deliver, next, wait, steps, until, mark, begin or converge, with its arguments",
            );
        }
    })
}

fn next(words: &[&str]) -> Parsed<Next> {
    const EXPECTED: &str = "links, wait, disk 1, job 1, timer 1, request NAME, retry NAME or a path, as in 1>2 election";
    let arrival = |path, skip| match route(path) {
        Ok(Route { from, to, one_way: true, port: Some(port) }) => {
            Ok(Next::Arrival { from, to, port, skip })
        }
        _ => Err(EXPECTED),
    };
    Ok(match *words {
        ["links"] => Next::Links,
        ["wait"] => Next::Wait,
        ["disk", server] => Next::Disk(id(server)?),
        ["job", server] => Next::Job(id(server)?),
        ["timer", server] => Next::Timer(id(server)?),
        ["request", name] => Next::Request(name.to_owned()),
        ["retry", name] => Next::Retry(name.to_owned()),
        [ref path @ .., "skip", count] => arrival(path, count.parse().or(Err(EXPECTED))?)?,
        ref path => arrival(path, 0)?,
    })
}

fn condition(words: &[&str]) -> Parsed<Condition> {
    let kind =
        |word: &str| word.parse().or(Err("serving, idle, durable or a decision, such as elected"));
    Ok(match *words {
        ["serving"] => Condition::Serving(None),
        ["serving", server] => Condition::Serving(Some(id(server)?)),
        ["idle"] => Condition::Idle,
        ["durable", server] => Condition::Durable(id(server)?),
        [decision] => Condition::Decided(kind(decision)?, None),
        [decision, server] => Condition::Decided(kind(decision)?, Some(id(server)?)),
        _ => return Err("a condition, and at most one server"),
    })
}

fn client_op(words: &[&str]) -> Parsed<ClientOp> {
    let path = |word: &str| {
        if word.starts_with('/') { Ok(word.to_owned()) } else { Err("a path that starts with /") }
    };
    let watch = words.last() == Some(&"watch");
    Ok(match *words {
        ["connect", ref servers @ ..] => ClientOp::Connect(ids(&servers.join(","))?),
        ["create", node, value, ref flags @ ..]
            if flags.iter().all(|flag| ["ephemeral", "sequential"].contains(flag)) =>
        {
            let (ephemeral, sequential) =
                (flags.contains(&"ephemeral"), flags.contains(&"sequential"));
            ClientOp::Create { path: path(node)?, value: value.to_owned(), ephemeral, sequential }
        }
        ["set", node, value] => ClientOp::Set { path: path(node)?, value: value.to_owned() },
        ["set-both", first, second, value] => ClientOp::SetBoth {
            first: path(first)?,
            second: path(second)?,
            value: value.to_owned(),
        },
        ["delete", node] => ClientOp::Delete { path: path(node)? },
        ["get", node] | ["get", node, "watch"] => ClientOp::Get { path: path(node)?, watch },
        ["exists", node] | ["exists", node, "watch"] => {
            ClientOp::Exists { path: path(node)?, watch }
        }
        ["ls", node] | ["ls", node, "watch"] => ClientOp::List { path: path(node)?, watch },
        ["check", node] => ClientOp::Check { path: path(node)? },
        ["reconfig", ref change @ ..] => ClientOp::Reconfig(MemberChange::parse(change)?),
        ["sync"] => ClientOp::Sync,
        ["close"] => ClientOp::Close,
        ["vanish"] => ClientOp::Vanish,
        _ => {
            return Err(
                "connect, create, set, set-both, delete, get, exists, ls, check, reconfig, sync, close or vanish, with its arguments",
            );
        }
    })
}

fn id(word: &str) -> Parsed<ServerId> {
    word.parse().map(ServerId).or(Err("a server's id"))
}

pub(super) fn ids(list: &str) -> Parsed<Vec<ServerId>> {
    let ids: Vec<_> =
        list.split(',').filter(|word| !word.is_empty()).map(id).collect::<Parsed<_>>()?;
    if ids.is_empty() { Err("a server's id") } else { Ok(ids) }
}

fn duration(word: &str) -> Parsed<u32> {
    let ms = match word.strip_suffix("ms") {
        Some(ms) => ms.parse().ok(),
        None => word.strip_suffix('s').and_then(|s| s.parse::<u32>().ok()?.checked_mul(1000)),
    };
    ms.ok_or("a whole time, as in 200ms or 5s")
}

fn route(words: &[&str]) -> Parsed<Route> {
    const EXPECTED: &str =
        "two servers, as in 1-2 (both ways) or 1>2, and perhaps election or quorum";
    let (pair, port) = match *words {
        [pair] => (pair, None),
        [pair, "election"] => (pair, Some(Port::Election)),
        [pair, "quorum"] => (pair, Some(Port::Quorum)),
        _ => return Err(EXPECTED),
    };
    let (from, to) = pair.split_once(['-', '>']).ok_or(EXPECTED)?;
    Ok(Route { from: id(from)?, to: id(to)?, one_way: pair.contains('>'), port })
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let on = |server: &Option<ServerId>| server.map(|id| format!(" {id}")).unwrap_or_default();
        match self {
            Self::Start(servers) => write!(f, "start {}", spaced(servers)),
            Self::Fault(fault) => fault.fmt(f),
            Self::Join(server) => write!(f, "join {server}"),
            Self::Reconfig { server, change } => write!(f, "reconfig {server} {change}"),
            Self::Write { server, count: 1 } => write!(f, "write {server}"),
            Self::Write { server, count } => write!(f, "write {server} {count}"),
            Self::Read(server) => write!(f, "read {server}"),
            Self::WriteVia(server) => write!(f, "via {server} write"),
            Self::ReadVia(server) => write!(f, "via {server} read"),
            Self::PowerCut(server) => write!(f, "power-cut {server}"),
            Self::GcPause { server, ms } => write!(f, "gc-pause {server} {ms}ms"),
            Self::Kill(server) => write!(f, "kill {server}"),
            Self::Next(event) => write!(f, "next {event}"),
            Self::Mark => f.write_str("mark"),
            Self::Client { name, op } => write!(f, "client {name} {op}"),
            Self::Deliver { from, to, port } => write!(f, "deliver {from}>{to} {port}"),
            Self::Wait { ms } => write!(f, "wait {ms}ms"),
            Self::Steps(count) => write!(f, "steps {count}"),
            Self::Until(Condition::Serving(server)) => write!(f, "until serving{}", on(server)),
            Self::Until(Condition::Idle) => f.write_str("until idle"),
            Self::Until(Condition::Durable(server)) => write!(f, "until durable {server}"),
            Self::Until(Condition::Decided(kind, server)) => {
                write!(f, "until {kind}{}", on(server))
            }
            Self::UntilEvent(anchor) => write!(f, "until {anchor}"),
            Self::Begin => f.write_str("begin"),
            Self::Converge => f.write_str("converge"),
        }
    }
}

impl fmt::Display for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Links => f.write_str("links"),
            Self::Arrival { from, to, port, skip: 0 } => write!(f, "{from}>{to} {port}"),
            Self::Arrival { from, to, port, skip } => write!(f, "{from}>{to} {port} skip {skip}"),
            Self::Disk(server) => write!(f, "disk {server}"),
            Self::Job(server) => write!(f, "job {server}"),
            Self::Timer(server) => write!(f, "timer {server}"),
            Self::Wait => f.write_str("wait"),
            Self::Request(name) => write!(f, "request {name}"),
            Self::Retry(name) => write!(f, "retry {name}"),
        }
    }
}

impl fmt::Display for ClientOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = |on: &bool, name| if *on { name } else { "" };
        match self {
            Self::Connect(servers) => write!(f, "connect {}", spaced(servers)),
            Self::Create { path, value, ephemeral, sequential } => {
                write!(
                    f,
                    "create {path} {value}{}{}",
                    flag(ephemeral, " ephemeral"),
                    flag(sequential, " sequential")
                )
            }
            Self::Set { path, value } => write!(f, "set {path} {value}"),
            Self::SetBoth { first, second, value } => {
                write!(f, "set-both {first} {second} {value}")
            }
            Self::Delete { path } => write!(f, "delete {path}"),
            Self::Get { path, watch } => write!(f, "get {path}{}", flag(watch, " watch")),
            Self::Exists { path, watch } => write!(f, "exists {path}{}", flag(watch, " watch")),
            Self::List { path, watch } => write!(f, "ls {path}{}", flag(watch, " watch")),
            Self::Check { path } => write!(f, "check {path}"),
            Self::Reconfig(change) => write!(f, "reconfig {change}"),
            Self::Sync => f.write_str("sync"),
            Self::Close => f.write_str("close"),
            Self::Vanish => f.write_str("vanish"),
        }
    }
}

fn spaced(servers: &[ServerId]) -> String {
    servers.iter().map(ServerId::to_string).collect::<Vec<_>>().join(" ")
}

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Line)
    }
}

/// Parses inside a serde visitor, so that an error points at the command's line in the file.
struct Line;

impl de::Visitor<'_> for Line {
    type Value = Command;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a command in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Command, E> {
        text.parse().map_err(E::custom)
    }
}
