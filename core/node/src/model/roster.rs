//! A member list as text: in votes, in NEWLEADER, in `/zookeeper/config` and in the dynamic files.

use std::collections::BTreeMap;
use std::sync::Arc;

use zabscope_zab::{Members, Membership, Roster, ServerId, Zxid};

use super::groups::{self, Groups};
use super::member::Member;

/// Three lines for each of the 256 ids that a session id has room for, and some to spare.
const MAX_LINES: usize = 1024;
/// Begins each line of the next list in our votes. To Apache such a line is a comment.
const NEXT: &str = "#next ";

/// A member list with its addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub servers: BTreeMap<ServerId, Member>,
    pub groups: Groups,
    pub version: Zxid,
}

impl Listing {
    /// `None` unless each line is a comment or has its place in a member list, and there is a voter.
    pub fn parse(text: &str) -> Option<Self> {
        let mut lines =
            text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
        let (mut listing, mut weighing) = (Self::default(), Vec::new());
        for line in lines.by_ref().take(MAX_LINES) {
            match line.split_once('=').map(|(key, value)| (key.trim(), value.trim()))? {
                ("version", hex) => listing.version = Zxid(i64::from_str_radix(hex, 16).ok()?),
                (key, value) if groups::is_key(key) => weighing.push((key, value)),
                (key, value) => {
                    listing
                        .servers
                        .insert(server_id(key.strip_prefix("server.")?)?, value.parse().ok()?);
                }
            }
        }
        let mut is_sound =
            lines.next().is_none() && listing.servers.values().any(|it| !it.observer);
        listing.groups = groups::read(&weighing, &listing.servers, |_, _| is_sound = false);
        is_sound.then_some(listing)
    }

    /// Empty for a standalone server.
    pub fn of(roster: &Roster) -> Self {
        Self { version: roster.version, ..Self::parse(&roster.lines).unwrap_or_default() }
    }

    pub fn members(&self) -> Members {
        let ids = |observer| {
            let alike = self.servers.iter().filter(|(_, member)| member.observer == observer);
            alike.map(|(id, _)| *id).collect()
        };
        let groups = self.groups.values().cloned().collect();
        Members { voters: ids(false), observers: ids(true), groups }
    }

    pub fn roster(&self) -> Roster {
        let servers = self.servers.iter().map(|(id, member)| format!("server.{id}={member}\n"));
        let lines = servers.collect::<String>() + &groups::text(&self.groups);
        Roster { version: self.version, members: self.members(), lines }
    }
}

/// The N of `server.N`.
pub fn server_id(text: &str) -> Option<ServerId> {
    text.parse().ok().filter(|id| (0..i64::MAX).contains(id)).map(ServerId)
}

pub fn parse(text: &[u8]) -> Option<Roster> {
    Some(Listing::parse(str::from_utf8(text).ok()?)?.roster())
}

/// Empty for a standalone server.
pub fn text(roster: &Roster) -> String {
    match roster.lines.is_empty() {
        true => String::new(),
        false => format!("{}version={:x}", roster.lines, roster.version),
    }
}

/// The text that goes with a vote.
pub fn text_of_both(membership: &Membership) -> String {
    let next = membership.next.as_deref().map(text).unwrap_or_default();
    next.lines().map(|line| format!("{NEXT}{line}\n")).collect::<String>()
        + &text(&membership.active)
}

pub fn parse_both(text: &str) -> Option<Membership> {
    let next = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix(NEXT))).join("\n");
    let [active, next] = [text, &next].map(|text| parse(text.as_bytes()).map(Arc::new));
    Some(Membership { active: active?, next })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO: &str =
        "server.1=a:1:2:participant;0.0.0.0:3\nserver.2=b:1:2|c:1:2:observer\nversion=100000004";

    #[test]
    fn both_lists_come_back_from_a_vote_and_apache_sees_only_the_active_one() {
        let next = "server.1=[::1]:1:2:participant\ngroup.7=1\nweight.1=3\nversion=200000001";
        let [active, next] = [TWO, next].map(|it| Arc::new(parse(it.as_bytes()).unwrap()));
        let membership = Membership { active, next: Some(next) };
        let sent = text_of_both(&membership);
        assert_eq!(parse_both(&sent), Some(membership));
        assert_eq!(Vec::from_iter(sent.lines().filter(|it| !it.starts_with('#'))).join("\n"), TWO);
    }

    #[test]
    fn a_list_with_any_bad_line_or_without_a_voter_is_no_list() {
        let many = String::from_iter((0..=MAX_LINES).map(|id| format!("server.{id}=a:1:2\n")));
        let bad =
            ["", "server.1=a:1:2:observer", "server.1=a:1", "server.-1=a:1:2", "tickTime=1", &many];
        for text in bad.into_iter().chain(["server.1=a:1:2\nweight.1=0\ngroup.1=1"]) {
            assert_eq!(Listing::parse(text), None, "{text:.40}");
        }
    }
}
