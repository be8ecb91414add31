//! Who answers, and whether they are enough.

use zabscope_node::{Port, ServerId, State};

use super::{Case, Findings};
use crate::diagnose::{Basis, Kind};
use zabscope_trace::observed::{Guard, Probe, QuorumRule, Reach, Sign};
use zabscope_trace::timeline::{Presence, Scene};

pub(super) fn quorum(case: &Case, found: &mut Findings) {
    let Scene { members, quorums, .. } = case.scene;
    let is_missing = |id: &ServerId| case.is_out(*id) || is_dialled_in_vain(case, *id);
    let missing: Vec<_> = members.voters.iter().copied().filter(is_missing).collect();
    let up: Vec<_> = members.voters.iter().filter_map(|id| case.up(*id)).collect();
    let looking = up.iter().all(|card| card.state() == Some(State::Looking));
    let may_come = |voter| !missing.contains(&voter);
    let is_short = match quorums.is_quorum(members, may_come) {
        Some(is_quorum) => !is_quorum,
        // There may be voters that nothing has mentioned. So it takes a server that goes on LOOKING
        // to show that they make no quorum either.
        None => {
            let has_witness = looking && up.iter().any(|card| case.is_stuck(card.id));
            has_witness && !members.quorums().tally(may_come).is_quorum()
        }
    };
    if missing.is_empty() || !is_short || case.quorum_serves() {
        return;
    }
    let witness = up.first().and_then(|card| case.noted(Some(card.id)));
    let kind = Kind::TooFewVoters {
        up: up.len() as u32,
        voters: (*quorums != QuorumRule::Unknown).then_some(members.voters.len() as u32),
        need: case.scene.quorum(),
        groups: matches!(quorums, QuorumRule::Groups(_)).then(|| quorums.to_string()),
        looking,
        missing,
    };
    found.fault(witness.map_or(basis(case), |noted| noted.basis()), kind);
}

/// Whether all that we know of a server is that others have tried for a while to reach it.
fn is_dialled_in_vain(case: &Case, server: ServerId) -> bool {
    let is_stuck = |dialler: &Option<ServerId>| dialler.is_some_and(|id| case.is_stuck(id));
    let stuck = case.notes.servers.iter().filter(|(dialler, _)| is_stuck(dialler));
    let mut signs = stuck.flat_map(|(_, noted)| noted.signs.keys());
    case.up(server).is_none()
        && signs.any(|sign| matches!(sign, Sign::CannotDial { peer, .. } if *peer == server))
}

fn basis(case: &Case) -> Basis {
    let any = case.notes.servers.values().next().map_or(Basis::Node, |noted| noted.basis());
    if case.survey.probes.is_empty() { any } else { Basis::Probe }
}

pub(super) fn members(case: &Case, found: &mut Findings) {
    let lacks_quorum = found.has_fault(|kind| matches!(kind, Kind::TooFewVoters { .. }));
    for server in case.servers() {
        let probes = case.probes(server);
        let failed: Vec<&Probe> =
            probes.filter(|p| p.reach != Reach::Open && p.port != Port::Quorum).collect();
        if let Some(probe) = failed.iter().find(|probe| probe.reach == Reach::Unresolved) {
            let name = probe.address.rsplit_once(':').map_or("", |(name, _port)| name).into();
            found.fault_if(
                !case.works(server),
                Basis::Probe,
                Kind::Unresolved { name, seen_by: None },
            );
        } else if case.is_out(server) {
            let addresses = failed.iter().map(|probe| probe.address.clone()).collect();
            let reach = failed.iter().map(|probe| probe.reach).min();
            let has_log = case.is_known_by_log(server);
            // The demo's user stopped it, and the others go on without it.
            let was_stopped =
                !has_log && matches!(case.presence(server), Presence::Down | Presence::Paused);
            let kind = Kind::MemberOut { server, addresses, reach, has_log };
            found.fault_if(lacks_quorum || !was_stopped, basis(case), kind);
        } else if let Some(probe) = failed.iter().find(|probe| probe.port == Port::Election)
            && (!probe.provisional || case.all_work())
        {
            // A firewall may rightly keep us, and only us, from a port that its peers reach.
            let (address, reach) = (probe.address.clone(), probe.reach);
            let kind = Kind::ElectionPortClosed { server, address, reach };
            found.fault_if(!case.all_work(), Basis::Probe, kind);
        } else if let Some(probe) = failed.iter().find(|probe| probe.port == Port::Client)
            && case.works(server)
        {
            // Only a note, for the same reason.
            let (address, reach) = (probe.address.clone(), probe.reach);
            found.note(Basis::Probe, Kind::ClientPortClosed { server, address, reach });
        }
    }
    let voters = case.scene.members.voters.len() as u32;
    for &server in case.survey.standalone.iter().filter(|_| voters > 1) {
        found.fault(Basis::Probe, Kind::Standalone { server, voters });
    }
    let leaders = case.scene.leaders().into_iter().filter(|card| card.is_serving());
    let ids = leaders.map(|card| card.id).filter(|id| !case.survey.standalone.contains(id));
    let servers: Vec<_> = ids.collect();
    // Logs end at different moments, so only probes can show two leaders at once.
    if servers.len() > 1 && !case.survey.probes.is_empty() {
        found.fault(Basis::Probe, Kind::TwoLeaders { servers });
    }
    if !case.survey.mntr_blocked.is_empty() {
        let servers = case.survey.mntr_blocked.iter().copied().collect();
        found.note(Basis::Probe, Kind::WordBlocked { servers });
    }
    if !case.survey.assumed_ids.is_empty() {
        let servers = case.survey.assumed_ids.iter().copied().collect();
        found.note(
            Basis::Probe,
            Kind::AssumedIds { servers, conf_blocked: case.survey.conf_blocked },
        );
    }
    for guard in [Guard::Tls, Guard::Sasl, Guard::HungUp] {
        let guarded = case.survey.guarded.iter().filter(|(_, why)| **why == guard);
        let servers = Vec::from_iter(guarded.map(|(server, _)| *server));
        if !servers.is_empty() {
            let basis = if guard == Guard::HungUp { Basis::Probe } else { Basis::File };
            found.note(basis, Kind::NotProbed { servers, guard });
        }
    }
}
