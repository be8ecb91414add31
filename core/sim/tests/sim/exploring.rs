//! The search finds all that the simulator can do, and nothing else. It is also turned on the
//! daemon's own shortcuts.

use std::collections::BTreeSet;

use zabscope_node::{State, Switch};
use zabscope_sim::explore::{Bounds, Coverage, Question, Report, Search, Timers, Until};
use zabscope_sim::{Run, Scenario};

use crate::older_elections::{OLDER, under};
use crate::script;

const SERVING: &str = "start 1 2 3; until serving; read 3; until idle";

fn bounds(until: Until, timers: Timers, [crashes, restarts, cuts]: [u8; 3]) -> Bounds {
    Bounds { until, timers, crashes, restarts, cuts }
}

fn question(bounds: Bounds) -> Question {
    Question::new(bounds, 2 << 30)
}

fn search(scenario: &Scenario, question: Question) -> Report {
    let mut search = Search::new(scenario, question).unwrap();
    while search.advance(|jobs| jobs.into_iter().for_each(|job| job())) {}
    search.report()
}

/// A search that must try every order, and find no violation.
fn prove(scenario: &Scenario, question: Question) -> Report {
    let report = search(scenario, question);
    let broken = report.violations.first().map(|it| report.scenario_with(&it.commands).to_toml());
    assert_eq!((report.coverage, broken), (Coverage::Complete, None), "{:?}", scenario.script);
    report
}

fn endings(report: &Report) -> Vec<(Vec<i64>, bool)> {
    let ids = |ids: &[zabscope_node::ServerId]| ids.iter().map(|id| id.0).collect();
    report.endings.iter().map(|it| (ids(&it.leaders), it.is_stalled)).collect()
}

fn leaders(run: &Run) -> Vec<i64> {
    let cards = run.ending().cards.into_values();
    cards.filter(|card| card.state() == Some(State::Leading)).map(|card| card.id.0).collect()
}

#[test]
fn three_servers_elect_s3_unless_a_message_is_slower_than_the_wait() {
    let start = script(3, "start 1 2 3");
    let quiet = prove(&start, question(bounds(Until::Elected, Timers::Quiet, [0; 3])));
    assert_eq!(endings(&quiet), [(vec![3], false)]);

    let any = question(bounds(Until::Elected, Timers::Any, [0; 3]));
    let any = prove(&start, Question { finds_turns: true, ..any });
    assert_eq!(endings(&any), [(vec![2], false), (vec![3], false), (vec![2, 3], false)]);
    assert_eq!(Vec::from_iter(any.never_leading.iter().map(|id| id.0)), [1]);
    for (index, (ending, (expected, _))) in any.endings.iter().zip(endings(&any)).enumerate() {
        let text = any.scenario_with(&ending.commands).to_toml();
        assert_eq!(leaders(&Run::play(Scenario::from_toml(&text).unwrap()).unwrap()), expected);

        // A search from the last turn has this ending alone, and one from just before has more.
        let last = ending.turns.last().unwrap();
        assert_eq!(last.left, 1 << index);
        let from = |commands| {
            endings(&prove(&any.scenario_with(&ending.commands[..commands]), question(any.bounds)))
        };
        assert_eq!(from(last.command + 1), [(expected, false)]);
        assert!(from(last.command).len() > 1);
    }
}

#[test]
fn the_orders_that_are_left_out_have_no_endings_of_their_own() {
    use {Timers::*, Until::*};
    let stale =
        "start 1 2 3; until serving; crash 1; write 3; until idle; crash 2; crash 3; start 1 2 3";
    for (voters, commands, until, timers, faults) in [
        (3, "start 1 2 3", Serving, Quiet, [0, 0, 0]),
        (3, "start 1 2", Serving, Any, [0, 0, 0]),
        (3, "start 1 2", Elected, Any, [0, 1, 0]),
        (3, "start 1 2 3", Elected, Quiet, [1, 1, 0]),
        (4, "start 1 2 3 4", Elected, Quiet, [0, 0, 0]),
        (3, "cut 1-3; start 1 2 3", Serving, Quiet, [0, 0, 0]),
        (3, stale, Serving, Quiet, [0, 0, 0]),
        (3, &format!("{SERVING}; pause 3"), Serving, Any, [0, 0, 0]),
        (3, &format!("{SERVING}; write 3"), Serving, Quiet, [1, 0, 0]),
        (3, SERVING, Serving, Quiet, [1, 1, 0]),
        (3, SERVING, Serving, Quiet, [0, 0, 1]),
    ] {
        let (scenario, bounds) = (script(voters, commands), bounds(until, timers, faults));
        let reduced = prove(&scenario, question(bounds));
        let whole = prove(&scenario, Question { reduces: false, ..question(bounds) });
        assert_eq!(endings(&reduced), endings(&whole), "{commands}");
        assert_eq!(reduced.never_leading, whole.never_leading, "{commands}");
        assert!(reduced.states < whole.states, "{commands}: {}", whole.states);
    }
}

#[test]
fn the_endings_include_those_of_seeded_runs() {
    for (setup, expected) in [("start 1 2 3", 2), (&*format!("{SERVING}; crash 3; start 3"), 2)] {
        let start = script(3, setup);
        let bounds = bounds(Until::Elected, Timers::Any, [0; 3]);
        let found = BTreeSet::from_iter(
            endings(&prove(&start, question(bounds))).into_iter().map(|it| it.0),
        );
        let mut seen = BTreeSet::new();
        // Each direction of each link is fast, slow or very slow. Every fifth combination is tried.
        for seed in (0..3u32.pow(6)).step_by(5) {
            let delay = |(path, digit)| {
                format!("delay {path} {}ms", [0, 70, 400][seed as usize / 3usize.pow(digit) % 3])
            };
            let delays = Vec::from_iter(
                ["1>2", "2>1", "1>3", "3>1", "2>3", "3>2"].into_iter().zip(0..).map(delay),
            )
            .join(";");
            let (before, last) = setup.rsplit_once(';').unwrap_or(("mark", setup));
            let mut run = Run::play(Scenario {
                seed,
                ..script(3, &format!("{before}; {delays}; {last}; until election-started"))
            })
            .unwrap();
            let is_undecided = |run: &Run| {
                let scene = run.ending();
                scene
                    .cards
                    .values()
                    .any(|card| card.state() == Some(State::Looking) || card.is_serving())
            };
            // One that is turned away and looks again has gone beyond the election.
            for _ in 0..3 {
                if is_undecided(&run) {
                    run.extend(["until elected".parse().unwrap()]).unwrap();
                }
            }
            seen.extend((!is_undecided(&run)).then(|| leaders(&run)));
        }
        assert!(seen.is_subset(&found) && seen.len() >= expected, "{setup}: {seen:?} {found:?}");
    }
}

#[test]
fn a_search_may_begin_at_any_step_of_any_fault() {
    for fault in [
        "pause 1; start 3",
        "power-loss 2; start 3",
        "reset 1-2; start 3",
        "unresolved 2; start 3",
        "fill-disk 1; write 2",
        "cut 2>1; start 3",
        "myid 3 2; start 3",
    ] {
        let run =
            Run::play(script(3, &format!("start 1 2; until serving; begin; {fault}; steps 24")))
                .unwrap();
        for shown in (run.beginning()..run.records().len()).step_by(3) {
            let start = run.fork(shown, []).unwrap();
            let report = prove(start.scenario(), question(Bounds::default()));
            assert!(!report.endings.is_empty() || report.has_passed_limits, "{fault}, {shown}");
        }
    }
}

#[test]
fn a_decided_server_is_never_shown_to_outlast_its_timer() {
    let report =
        prove(&script(3, SERVING), question(bounds(Until::Elected, Timers::Quiet, [1, 1, 0])));
    for ending in &report.endings {
        let run = Run::play(report.scenario_with(&ending.commands)).unwrap();
        let scene = run.ending();
        let waiting = scene.cards.values().filter(|card| card.state().is_some());
        assert!(
            waiting.filter_map(|card| card.status.deadline).all(|(at, _)| at >= scene.at),
            "{}",
            run.transcript()
        );
    }
}

#[test]
fn a_report_says_when_the_scripts_timing_was_ignored() {
    let ignores =
        |commands| prove(&script(3, commands), question(Bounds::default())).ignores_timing;
    assert_eq!(
        ["start 1 2", "delay 1-2 5s; start 1 2", "start 1 2; gc-pause 1 9s"].map(ignores),
        [false, true, true]
    );
}

#[test]
fn a_space_too_large_is_sampled_and_says_so() {
    let large = Question::new(bounds(Until::Elected, Timers::Any, [0; 3]), 64 << 20);
    let report = search(&script(5, "start 1 2 3 4 5"), large);
    assert!(matches!(report.coverage, Coverage::Sampled { runs: 100.. }), "{:?}", report.coverage);
    assert!(endings(&report).contains(&(vec![5], false)));
}

#[test]
fn the_result_does_not_depend_on_the_order_of_the_jobs() {
    let (start, bounds) = (script(3, "start 1 2 3"), bounds(Until::Elected, Timers::Any, [0; 3]));
    let mut backwards = Search::new(&start, question(bounds)).unwrap();
    while backwards.advance(|jobs| jobs.into_iter().rev().for_each(|job| job())) {}
    assert_eq!(backwards.report(), search(&start, question(bounds)));
}

#[test]
fn a_violation_in_the_script_itself_is_reported() {
    let split = script(4, "partition 1,2 3,4; start 1 2 3 4; until serving");
    let report = search(
        &Scenario { switches: vec![Switch::QuorumOfHalf], ..split },
        question(Bounds::default()),
    );
    assert_eq!(report.violations.len(), 1);
}

fn as_the_daemon(commands: &str) -> Scenario {
    let mut scenario = script(3, commands);
    scenario.settings.early_finalize = true;
    scenario
}

#[test]
fn the_daemons_shortcut_through_the_wait_is_safe() {
    let report =
        prove(&as_the_daemon("start 1 2 3"), question(bounds(Until::Serving, Timers::Any, [0; 3])));
    assert_eq!(endings(&report), [(vec![2], false), (vec![3], false)]);
    let written = as_the_daemon(&format!("{SERVING}; write 3"));
    prove(&written, question(bounds(Until::Serving, Timers::Any, [1, 0, 0])));
    prove(&as_the_daemon(SERVING), question(bounds(Until::Serving, Timers::Quiet, [1, 1, 0])));
}

#[test]
fn one_bad_disk_loses_nothing_in_any_order() {
    let setup =
        "start 1 2 3; write 3; converge; crash 1; write 3; until idle; client c3 vanish; crash 3";
    for fault in ["flip-bit", "zero-sector", "wipe"] {
        for start in ["start 1 2 3", "start 1 2; wait 30s; start 3"] {
            let report = prove(
                &as_the_daemon(&format!("{setup}; {fault} 2; {start}")),
                question(Bounds::default()),
            );
            assert_eq!(endings(&report), [(vec![3], false)], "{fault}; {start}");
        }
    }
}

#[test]
fn the_older_elections_are_searched_with_the_same_endings_as_without_reductions() {
    for algorithm in OLDER {
        let start = under(algorithm, 3, "start 1 2");
        let bounds = bounds(Until::Elected, Timers::Quiet, [0; 3]);
        let whole = prove(&start, Question { reduces: false, ..question(bounds) });
        assert_eq!(endings(&prove(&start, question(bounds))), endings(&whole), "{algorithm:?}");
        assert_eq!(endings(&whole), [(vec![2], false)], "{algorithm:?}");
    }
}
