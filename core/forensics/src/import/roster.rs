//! Who the members are: as a log lists them, or else as the logs mention them.

use std::collections::BTreeMap;

use zabscope_node::{Members, ServerId, State, Vote};
use zabscope_trace::observed::{FIRST_PROBE_ID, MAX_SERVERS, QuorumRule};

use super::event::Event;
use super::section::Entry;

/// The `server.N`, `group.N` and `weight.N` lines that a start script has echoed into a log.
#[derive(Debug, Default)]
pub struct Roster(BTreeMap<String, String>);

impl Roster {
    /// Returns whether `line` is one of them.
    pub fn note(&mut self, line: &str) -> bool {
        let is_ours = |key: &str| {
            let (name, id) = key.split_once('.').unwrap_or_default();
            ["server", "group", "weight"].contains(&name) && id.parse::<u32>().is_ok()
        };
        let Some((key, value)) = line.split_once('=').filter(|(key, _)| is_ours(key)) else {
            return false;
        };
        if self.0.len() < 3 * MAX_SERVERS {
            self.0.insert(key.to_owned(), value.chars().take(200).collect());
        }
        true
    }

    /// The members, and their quorums if a log has stated who the members are.
    pub fn members(
        &self,
        servers: &BTreeMap<ServerId, Vec<Entry>>,
    ) -> (Members, Option<QuorumRule>) {
        let (mentioned, mut listed) = (mentioned(servers), Members::default());
        // After a change, a start script's lines and a count of voters may be out of date.
        let events = || servers.values().flatten().map(|entry| &entry.event);
        let lists =
            events().filter_map(|it| if let Event::Members(list) = it { Some(list) } else { None });
        match lists.min_by_key(|list| list.version) {
            Some(first) if first.version.counter() == 0 => {
                return (*first.members.clone(), Some(QuorumRule::of(&first.members)));
            }
            None if events().all(|event| *event != Event::ReconfigAsked) => {}
            _ => return (mentioned, None),
        }
        for (key, value) in &self.0 {
            let id = key.strip_prefix("server.").and_then(|id| id.parse().ok()).map(ServerId);
            let role = if value.contains(":observer") {
                &mut listed.observers
            } else {
                &mut listed.voters
            };
            role.extend(id);
        }
        if listed.voters.len() > 1 && mentioned.all().all(|id| listed.contains(id)) {
            let settings = self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()));
            let rule = QuorumRule::of_settings(settings);
            return (Members { groups: rule.groups(), ..listed }, Some(rule));
        }
        let all_named = Event::Voters(mentioned.voters.len());
        let is_whole = events().any(|event| *event == all_named);
        (mentioned, is_whole.then_some(QuorumRule::Majority))
    }
}

/// A server dials every voter, so a whole log mentions each: it answers, or it cannot be reached.
fn mentioned(servers: &BTreeMap<ServerId, Vec<Entry>>) -> Members {
    let mut members = Members { voters: servers.keys().copied().collect(), ..Members::default() };
    for (&id, entries) in servers {
        for entry in entries {
            let (voters, observer) = match entry.event {
                Event::Notified { from, notification, .. } => {
                    ([Some(from), Some(notification.vote.leader)], None)
                }
                Event::DialFailed(peer) | Event::HungUp(peer) => ([Some(peer), None], None),
                Event::LearnerJoined { learner, observer } => {
                    ([Some(learner), None], observer.then_some(learner))
                }
                Event::Syncs { learner, .. } => ([Some(learner), None], None),
                Event::Chose { state, leader, .. } => {
                    ([leader, None], (state == State::Observing).then_some(id))
                }
                Event::Becomes(State::Observing) => ([None; 2], Some(id)),
                Event::NewElection { zxid } if zxid == Vote::BLANK.zxid => ([None; 2], Some(id)),
                _ => continue,
            };
            // Larger ids are probes'.
            let is_member = |id: &ServerId| (0..FIRST_PROBE_ID.0).contains(&id.0);
            members.voters.extend(voters.into_iter().flatten().filter(is_member));
            members.observers.extend(observer);
        }
    }
    members.voters.retain(|id| !members.observers.contains(id));
    members
}
