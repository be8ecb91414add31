//! What a line of zabscope's own log says. `server/src/daemon/journal.rs` writes these lines.

use std::collections::BTreeMap;

use zabscope_node::decision::List;
use zabscope_node::{Epoch, Members, Round, ServerId, State, Vote, Zxid};

use super::event::{Event, Loss, StepDown};
use super::scan::{after, number_after};

/// Whether a message of level INFO is worth reading further.
pub fn may_be(message: &str) -> bool {
    let openings = [
        "zabscope ",
        "is ",
        "begins ",
        "syncs S",
        "serves epoch ",
        "stops: ",
        "activates ",
        "learns from ",
    ];
    openings.iter().any(|opening| message.starts_with(opening))
}

pub fn server_named(message: &str) -> Option<ServerId> {
    number_after(message.strip_prefix("zabscope ")?, " starts as S").map(ServerId)
}

pub fn read(message: &str) -> Vec<Event> {
    match server_named(message).and(number_after(message, " of ")) {
        Some(voters) => vec![Event::Started, Event::Voters(voters as usize)],
        None => Vec::from_iter(event(message)),
    }
}

fn event(message: &str) -> Option<Event> {
    let is = |opening: &str| message.starts_with(opening);
    let id = |mark| number_after(message, mark).map(ServerId);
    let word = |mark| after(message, mark)?.split([' ', ',', ')']).next();
    let zxid = |mark| word(mark)?.parse::<Zxid>().ok();
    let epoch = || number_after(message, "epoch ").map(Epoch);
    let round = || number_after(message, "round ").map(Round);
    let vote = || Some(Vote { leader: id("for S")?, zxid: zxid("zxid ")?, peer_epoch: epoch()? });
    Some(if is("is LOOKING") {
        Event::Looks { round: round()?, vote: vote().unwrap_or(Vote::BLANK) }
    } else if is("is ") && message.ends_with("named by the last leader") {
        Event::HandedOver { state: word("is ")?.parse().ok()?, leader: id("ING S") }
    } else if is("activates ") || is("learns from ") {
        Event::Members(list(after(message, "member list ")?)?)
    } else if is("is ") {
        let state: State = word("is ")?.parse().ok()?;
        Event::Chose { state, leader: id("ING S"), round: round()?, vote: vote() }
    } else if is("begins ") {
        let mut words = message.split(' ').skip(1);
        Event::SyncBegun { mode: words.next()?.parse().ok()?, zxid: words.next()?.parse().ok() }
    } else if is("syncs S") {
        let mut words = after(message, " by ")?.split([' ', ',']);
        let (mode, sent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        Event::Syncs { learner: id("syncs S")?, had: zxid(" from ")?, mode, zxid: sent }
    } else if is("serves epoch ") {
        match id(" under S") {
            Some(leader) => Event::ServesUnder { leader, epoch: epoch()? },
            None => Event::Established(epoch()?),
        }
    } else if is("gives up on S") {
        let reasons = [("link closed", Loss::Closed), ("cannot be reached", Loss::Unreachable)];
        let why = reasons.into_iter().find(|(reason, _)| message.contains(reason));
        Event::LeaderLost { why: why.map_or(Loss::Unknown, |(_, why)| why), in_sync: false }
    } else if is("abdicates: ") {
        let have = number_after(message, "its majority; has ").and_then(|it| it.try_into().ok());
        Event::StepsDown(have.map(StepDown::LostQuorum))
    } else if is("cannot reach the election port") {
        Event::DialFailed(id(" of S")?)
    } else if is("stops: ") {
        Event::Exits
    } else {
        return None;
    })
}

/// Reads `1:5 (voters S1 S2; observers S4; group S1*2 S2*1)`.
fn list(text: &str) -> Option<List> {
    let (version, parts) = text.strip_suffix(')')?.split_once(" (")?;
    let server = |word: &str| {
        let (id, weight) = word.split_once('*').unwrap_or((word, "1"));
        Some((ServerId(id.strip_prefix('S')?.parse().ok()?), weight.parse().ok()?))
    };
    let mut members = Members::default();
    for part in parts.split("; ") {
        let (kind, servers) = part.split_once(' ')?;
        let servers: BTreeMap<_, _> = servers.split(' ').map(server).collect::<Option<_>>()?;
        match kind {
            "voters" => members.voters.extend(servers.keys()),
            "observers" => members.observers.extend(servers.keys()),
            _ => members.groups.push(servers),
        }
    }
    Some(List { version: version.parse().ok()?, members: Box::new(members) })
}
