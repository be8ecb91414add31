//! Whether all members have the same idea of who is where.

use std::collections::BTreeSet;

use zabscope_node::{Epoch, Port, ServerId};

use super::{Case, Findings};
use crate::diagnose::{Basis, Difference, Kind};
use zabscope_trace::observed::{Entry, MemberList, Probe, QuorumRule, Reach};

pub(super) fn compare(case: &Case, found: &mut Findings) {
    let lists = &current_lists(case);
    let ids: BTreeSet<_> = lists.iter().flat_map(|list| list.servers.keys().copied()).collect();
    for server in ids {
        compare_lines(case, lists, server, found);
        let own = lists.iter().filter(|list| list.owner == Some(server));
        let mut lines = own.filter_map(|list| Some((list, list.servers.get(&server)?)));
        if let Some((list, entry)) = lines.find(|(_, entry)| entry.is_wildcard()) {
            let (source, host) = (list.source.clone(), entry.host.clone());
            let cannot_rejoin = case.is_stuck(server) && case.quorum_serves();
            found.fault_if(cannot_rejoin, basis(list), Kind::OwnWildcard { server, source, host });
        }
    }
    let voters = case.scene.members.voters.len() as u32;
    let is_majority = case.scene.quorums == QuorumRule::Majority;
    if is_majority && voters > 0 && voters.is_multiple_of(2) && !lists.is_empty() {
        let kind = Kind::EvenVoters { voters, odd: voters - 1, may_fail: voters / 2 - 1 };
        found.note(basis(&lists[0]), kind);
    }
}

/// A list that a leader has replaced is no mistake, unless its server is stuck with it.
fn current_lists(case: &Case) -> Vec<MemberList> {
    let newest = case.survey.lists.iter().map(|list| list.version).max().unwrap_or_default();
    let counts = |list: &&MemberList| {
        list.version == newest
            || newest.epoch() == Epoch(0)
            || (!list.is_file && list.owner.is_some_and(|owner| case.is_stuck(owner)))
    };
    case.survey.lists.iter().filter(counts).cloned().collect()
}

/// Compares each distinct `server.N` line for one server with the first such line.
fn compare_lines(case: &Case, lists: &[MemberList], server: ServerId, found: &mut Findings) {
    let line = |list: &MemberList| list.servers.get(&server).cloned();
    let names_a_host = |list: &&MemberList| line(list).is_some_and(|entry| !entry.is_wildcard());
    let Some(first) = lists.iter().find(names_a_host).or(lists.first()) else { return };
    let mut seen = vec![line(first)];
    for second in lists {
        let (ours, theirs) = (line(first), line(second));
        if seen.contains(&theirs) {
            continue;
        }
        seen.push(theirs.clone());
        let probes = [&ours, &theirs].map(|entry| probe(case, server, entry.as_ref()?));
        let Some(difference) = difference(ours.as_ref(), theirs.as_ref(), probes) else { continue };
        // A proxy or a second network makes two addresses equally good.
        let both_answer = probes.iter().all(|probe| probe.is_some_and(|p| p.reach == Reach::Open));
        let one_refuses = probes.iter().flatten().any(|probe| probe.reach == Reach::Refused);
        let harmless = match difference {
            // We may be probing from outside a network that the members share.
            Difference::Host => both_answer || (case.all_work() && !one_refuses),
            Difference::ElectionPort => case.all_work() && both_answer,
            Difference::Absent | Difference::Role | Difference::QuorumPort => false,
        };
        let kind = Kind::ListsDiffer {
            server,
            difference,
            first_source: first.source.clone(),
            first: ours.as_ref().map(spell),
            second_source: second.source.clone(),
            second: theirs.as_ref().map(spell),
        };
        found.fault_if(!harmless, basis(second), kind);
    }
}

fn difference(
    a: Option<&Entry>,
    b: Option<&Entry>,
    probes: [Option<&Probe>; 2],
) -> Option<Difference> {
    let Some((a, b)) = a.zip(b) else { return Some(Difference::Absent) };
    let [first_ip, second_ip] = probes.map(|probe| probe?.ip.as_ref());
    let same_host = a.host.eq_ignore_ascii_case(&b.host)
        || a.is_wildcard()
        || b.is_wildcard()
        || (first_ip.is_some() && first_ip == second_ip);
    let tests = [
        (a.observer != b.observer, Difference::Role),
        (a.election_port != b.election_port, Difference::ElectionPort),
        (a.quorum_port != b.quorum_port, Difference::QuorumPort),
        (!same_host || a.others != b.others, Difference::Host),
    ];
    tests.into_iter().find_map(|(differs, difference)| differs.then_some(difference))
}

fn probe<'a>(case: &Case<'a>, server: ServerId, entry: &Entry) -> Option<&'a Probe> {
    let wanted = (server, Port::Election, &entry.election_address());
    case.survey.probes.iter().find(|probe| (probe.server, probe.port, &probe.address) == wanted)
}

fn spell(entry: &Entry) -> String {
    let role = if entry.observer { ":observer" } else { "" };
    let others = String::from_iter(entry.others.iter().map(|other| format!("|{other}")));
    format!("{}:{}:{}{others}{role}", entry.host, entry.quorum_port, entry.election_port)
}

fn basis(list: &MemberList) -> Basis {
    if list.is_file { Basis::File } else { Basis::Probe }
}
