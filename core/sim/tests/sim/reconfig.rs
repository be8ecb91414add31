//! Changing the members of a running ensemble.

use zabscope_node::{Decision, ServerId};
use zabscope_sim::{Run, Scenario};
use zabscope_trace::timeline::Verdict;

use crate::{decisions, leaders, script, survive};

fn changing(voters: u32, commands: &str) -> Scenario {
    let mut scenario = script(voters, commands);
    scenario.settings.reconfig_enabled = true;
    scenario
}

/// The voters and observers of the list that every running server ends with.
fn members(run: &Run) -> [Vec<i64>; 2] {
    let cards = run.ending().cards.into_values().filter(|card| card.state().is_some());
    let mut lists = Vec::from_iter(cards.map(|it| (it.status.members, it.status.next_members)));
    lists.dedup();
    let [(list, None)] = &lists[..] else { panic!("{lists:?}\n{}", run.transcript()) };
    let members = list.as_ref().map_or(run.scenario().members(), |list| *list.members.clone());
    [members.voters, members.observers].map(|ids| ids.iter().map(|id| id.0).collect())
}

#[test]
fn each_kind_of_change_reaches_every_server_and_outlasts_a_restart() {
    for (change, voters, observers) in [
        ("add 4", &[1, 2, 3, 4][..], &[][..]),
        ("observer 4", &[1, 2, 3], &[4]),
        ("observer 2", &[1, 3], &[2]),
        ("observer 3 add 4", &[1, 2, 4], &[3]),
        ("remove 1", &[2, 3], &[]),
        ("only 1,4 weights 1,2", &[1, 4], &[]),
    ] {
        let commands = format!(
            "start 1 2 3; converge; join 4; converge; reconfig 1 {change}; wait 5s; converge; \
             crash 1; crash 2; crash 3; crash 4; start 1 2 3 4; converge; write 2; converge"
        );
        assert_eq!(members(&survive(changing(3, &commands))), [voters, observers], "{change}");
    }
}

#[test]
fn a_removed_leader_hands_over_without_an_election() {
    let commands = "start 1 2 3; converge; reconfig 1 remove 3; until handed-over; converge";
    let run = survive(changing(3, commands));
    let elections =
        decisions(&run).filter(|(_, it)| matches!(it, Decision::ElectionStarted { .. }));
    assert_eq!((leaders(&run), elections.count()), (vec![3, 2], 3));
}

#[test]
fn a_server_that_missed_two_changes_learns_them_from_the_votes() {
    let commands = "start 1 2 3; converge; crash 1; join 4; join 5; converge; reconfig 2 add 4,5; \
        converge; reconfig 2 remove 2; wait 5s; converge; start 1; converge";
    let run = survive(changing(3, commands));
    assert_eq!(members(&run), [vec![1, 3, 4, 5], vec![]]);
    assert!(decisions(&run).any(|decision| {
        matches!(decision, (1, Decision::MembersActivated { told_by: Some(ServerId(2..)), .. }))
    }));
}

#[test]
fn a_change_is_refused_if_it_is_disabled_or_could_not_reach_a_quorum() {
    for (scenario, error) in [
        (script(3, "start 1 2 3; converge; reconfig 1 remove 2; converge"), "ReconfigDisabled"),
        (changing(3, "start 2 3; converge; reconfig 2 remove 2; converge"), "NewConfigNoQuorum"),
    ] {
        let run = survive(scenario);
        assert!(run.transcript().contains(error), "{}", run.transcript());
        assert!(!decisions(&run).any(|(_, it)| matches!(it, Decision::MembersProposed { .. })));
    }
}

#[test]
fn after_a_power_loss_at_any_step_all_agree_on_the_old_list_or_on_the_new() {
    let mut seen = std::collections::BTreeSet::new();
    for (steps, victims) in (1..45).flat_map(|steps| ["3", "1", "1 2 3 4"].map(|it| (steps, it))) {
        let losses = String::from_iter(victims.split(' ').map(|id| format!("power-loss {id}; ")));
        let commands = format!(
            "start 1 2 3; converge; join 4; converge; reconfig 2 add 4 remove 3; steps {steps}; \
             {losses} start {victims}; wait 30s; converge"
        );
        seen.insert(members(&survive(changing(3, &commands)))[0].clone());
    }
    assert_eq!(Vec::from_iter(seen), [[1, 2, 3], [1, 2, 4]]);
}

/// In each, a server that has not heard of a change is needed, or is left behind.
#[test]
fn seeds_that_once_left_servers_looking_pass() {
    for seed in [403, 541, 3499, 26_044] {
        let trial = zabscope_sim::fuzz::trial(seed, &[], &mut Default::default());
        assert_eq!(trial.violation, None, "{seed}");
    }
}

#[test]
fn the_verdict_counts_both_lists_while_a_change_is_pending() {
    let commands = "start 1 2 3 4 5; converge; read 5; until idle; crash 1; pause 2; \
        reconfig 5 remove 3; wait 30s";
    let verdict = survive(changing(5, commands)).ending().verdict();
    assert_eq!(verdict, Verdict::NoLeaderInChange { old: (3, 5), new: (2, 4) });
}
