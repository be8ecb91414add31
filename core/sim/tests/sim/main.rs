//! Whole ensembles, in the simulator.

mod apache_bugs;
mod bad_disks;
mod exploring;
mod files;
mod fuzzing;
mod inside;
mod names;
mod older_elections;
mod operators;
mod reconfig;
mod scenarios;
mod time_travel;
mod verdicts;
mod weights;

use zabscope_node::decision::SyncPlan;
use zabscope_node::{Decision, ServerId};
use zabscope_sim::{Run, Scenario};

/// Every scenario in a folder, given from this crate's root.
fn scenarios_in(folder: &str) -> Vec<Scenario> {
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path| Scenario::from_toml(&std::fs::read_to_string(path).unwrap()).unwrap();
    paths.into_iter().map(read).collect()
}

fn shipped(name: &str) -> Scenario {
    scenarios_in("../../static/scenarios")
        .into_iter()
        .find(|scenario| scenario.name == name)
        .unwrap()
}

fn script(voters: u32, commands: &str) -> Scenario {
    Scenario {
        script: commands.split(';').map(|command| command.parse().unwrap()).collect(),
        ..Scenario::new(voters)
    }
}

/// Plays a scenario that must meet every `until` and break no invariant.
fn survive(scenario: Scenario) -> Run {
    let run = Run::play(scenario).unwrap();
    let (name, unmet) = (&run.scenario().name, run.unmet().next());
    assert!(
        run.violations().is_empty() && unmet.is_none(),
        "{name}: {unmet:?}\n{}",
        run.transcript()
    );
    run
}

fn decisions(run: &Run) -> impl DoubleEndedIterator<Item = (i64, &Decision)> {
    run.records().iter().flat_map(|record| {
        record.decisions.iter().map(|decision| (record.server.unwrap().0, decision))
    })
}

fn leaders(run: &Run) -> Vec<i64> {
    decisions(run)
        .filter(|(_, decision)| matches!(decision, Decision::Established { .. }))
        .map(|(id, _)| id)
        .collect()
}

fn last_sync(run: &Run, id: i64) -> &SyncPlan {
    let plans = decisions(run).rev().filter_map(|(_, decision)| match decision {
        Decision::SyncChosen { learner, plan, .. } if *learner == ServerId(id) => Some(plan),
        _ => None,
    });
    plans.into_iter().next().unwrap()
}
