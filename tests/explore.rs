//! `zabscope explore`, and the largest searches of the daemon's own rules.

use std::time::Instant;

use serde_json::{Value, json};

use crate::teaching::zabscope;

const DAEMON: &str = "[settings]\nearly_finalize = true";

fn scenario(voters: u32, script: &str, more: &str) -> String {
    format!(
        "version = 2\nvoters = {voters}\nscript = {:?}\n{more}",
        Vec::from_iter(script.split("; "))
    )
}

/// The exit code, and the JSON.
fn run(command: &str, scenario: &str, options: &str) -> (i32, Value) {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("a.toml"), scenario).unwrap();
    let args =
        Vec::from_iter([command, "a.toml", "--json"].into_iter().chain(options.split_whitespace()));
    let (code, out, err) = zabscope(dir.path(), &args);
    (code, serde_json::from_str(&out).unwrap_or_else(|_| panic!("{err}")))
}

#[test]
fn each_outcome_is_a_scenario_that_sim_runs_to_the_same_leaders() {
    let (code, found) =
        run("explore", &scenario(3, "start 1 2 3", ""), "--until elected --timers any");
    assert_eq!((code, &found["complete"], &found["violations"]), (0, &json!(true), &json!([])));
    let replay = |outcome: &Value| {
        let (_, mut ending) = run("sim", outcome["scenario"].as_str().unwrap(), "");
        assert_eq!(ending["leaders"], outcome["leaders"]);
        ending["leaders"].take()
    };
    let leaders = Value::from_iter(found["outcomes"].as_array().unwrap().iter().map(replay));
    assert_eq!(leaders, json!([[2], [3], [2, 3]]));
}

#[test]
fn a_violation_exits_1_and_its_scenario_has_it_too() {
    let (code, found) =
        run("explore", &scenario(4, "start 1 2 3 4", ""), "--timers any --switch quorum-of-half");
    assert_eq!((code, &found["complete"]), (1, &json!(false)));
    let (code, ending) = run("sim", found["violations"][0]["scenario"].as_str().unwrap(), "");
    assert_eq!((code, &ending["violations"][0]["invariant"]), (1, &json!("one-leader-per-epoch")));
}

#[test]
fn a_claim_gets_a_run_or_none() {
    let ask = |timers| {
        let options = format!("--until elected --timers {timers} --claim leaders=2");
        run("explore", &scenario(3, "start 1 2 3", ""), &options).1
    };
    assert_eq!(run("sim", ask("any")["claim"].as_str().unwrap(), "").1["leaders"], json!([2, 3]));
    let never = ask("quiet");
    assert_eq!((&never["claim"], &never["complete"]), (&Value::Null, &json!(true)));
}

#[test]
#[ignore = "takes minutes"]
fn the_largest_searches_find_no_violation() {
    let write = "start 1 2 3; until serving; until idle; write 3";
    let mut searches = vec![
        (scenario(5, "start 1 2 3 4 5", ""), ""),
        (scenario(3, write, ""), "--crashes 1"),
        (scenario(3, write, DAEMON), "--crashes 1"),
    ];
    for fault in ["flip-bit", "zero-sector", "wipe"] {
        let script = format!(
            "start 1 2 3; write 3; converge; crash 1; write 3; until idle; client c3 vanish; crash 3; {fault} 2"
        );
        searches.push((scenario(3, &format!("{script}; start 1 2"), DAEMON), "--restarts 1"));
        // With an empty disk, this search has more than 29 million states.
        if fault != "wipe" {
            searches.push((scenario(3, &format!("{script}; start 1 2 3"), DAEMON), "--timers any"));
        }
    }
    for (scenario, options) in searches {
        let began = Instant::now();
        let (code, found) = run("explore", &scenario, options);
        println!("{scenario}\n{options}: {} states in {:.1?}\n", found["states"], began.elapsed());
        assert_eq!((code, &found["complete"]), (0, &json!(true)), "{:#}", found["violations"]);
    }
}

#[test]
#[ignore = "takes a minute"]
fn a_change_from_three_voters_to_four_survives_a_crash_at_any_point() {
    let script =
        "start 1 2 3; until serving; join 4; converge; read 3; until idle; reconfig 3 add 4";
    let change = scenario(3, script, "settings.reconfig_enabled = true");
    let (code, found) = run("explore", &change, "--crashes 1 --restarts 0");
    println!("{} states", found["states"]);
    assert_eq!((code, &found["complete"]), (0, &json!(true)), "{:#}", found["violations"]);
    assert_eq!(found["outcomes"].as_array().unwrap().len(), 4, "{found:#}");
}
