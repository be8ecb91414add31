//! The simulator refuses what cannot be, and blames what is to blame.

use zabscope_node::{Phase, Port, ServerId, Switch};
use zabscope_sim::{Run, Scenario};
use zabscope_trace::{Fault, Route};

use crate::{script, shipped, survive};

fn violations(scenario: Scenario) -> Vec<String> {
    Run::play(scenario).unwrap().violations().iter().map(ToString::to_string).collect()
}

#[test]
fn an_emptied_majority_is_seen_to_lose_its_writes() {
    let commands =
        "start 1 2 3; write 3; converge; crash 1; wipe 2; wipe 3; start 2 3; until serving";
    assert_eq!(
        violations(script(3, commands)),
        [
            "S3 has begun epoch 1 twice",
            "S3 serves without 1:2, which a client was told had succeeded"
        ]
    );
}

#[test]
fn without_trunc_the_server_that_keeps_an_uncommitted_write_is_blamed() {
    let scenario = Scenario { switches: vec![Switch::NoTrunc], ..shipped("sync-trunc") };
    assert_eq!(violations(scenario)[0], "S3 serves with 1:6, which the committed history lacks");
}

#[test]
fn what_cannot_be_is_refused_unless_version_1_accepted_it() {
    let server = |id, log, current, accepted| {
        format!(
            "[[server]]\nid = {id}\nlog = '{log}'\ncurrent_epoch = {current}\naccepted_epoch = {accepted}\n"
        )
    };
    let cases = [
        ("script = ['cut 1-1']".to_owned(), "no link to itself"),
        ("script = ['partition 1,2 2,3']".to_owned(), "two groups"),
        (
            server(1, "1:1-1:5", 1, 3) + &server(2, "1:1-1:5", 1, 3) + &server(3, "", 3, 3),
            "epoch 3 without 1:5",
        ),
        (server(1, "1:1-1:5", 2, 2) + &server(2, "1:1-1:4", 2, 2), "its log differs"),
    ];
    for (text, reason) in cases {
        let read =
            |version| Scenario::from_toml(&format!("version = {version}\nvoters = 3\n{text}"));
        assert!(read(1).is_ok(), "{text}");
        assert!(read(2).unwrap_err().to_string().contains(reason), "{text}");
    }
}

#[test]
fn mending_part_of_a_link_leaves_the_rest_cut() {
    let scene = survive(script(3, "cut 1-2; cut 1-3 quorum")).ending();
    let mending = |to, one_way, port| {
        let route = Route { from: ServerId(1), to: ServerId(to), one_way, port };
        Vec::from_iter(scene.mending(route).iter().map(Fault::to_string))
    };
    assert_eq!(mending(2, false, None), ["mend 1-2"]);
    assert_eq!(mending(2, false, Some(Port::Quorum)), ["mend 1-2", "cut 1-2 election"]);
    assert_eq!(mending(2, true, None), ["mend 1-2", "cut 2>1"]);
    assert_eq!(mending(3, false, Some(Port::Election)), [""; 0]);
}

#[test]
fn a_silence_counts_the_pings_that_get_no_answer() {
    let timeline = survive(shipped("partition")).timeline();
    let gives_up = timeline.find("S1.leader-abandoned.1".parse().unwrap()).unwrap();
    let silence = timeline.silence_before(gives_up, false).unwrap();
    assert_eq!(silence.length.as_secs(), 9);
    // Of its four followers, the leader reaches one.
    assert_eq!((silence.pings, silence.unanswered), (40, 27));
}

#[test]
fn the_steady_phase_stays_while_one_member_looks_for_a_serving_leader() {
    let cut = "start 1 2 3; converge; cut 1-3; wait 20s";
    let start = survive(script(3, cut)).timeline().end();
    let timeline = survive(script(3, &format!("{cut}; write 2; wait 70s; write 2"))).timeline();
    let scenes = Vec::from_iter((start..=timeline.end()).map(|at| timeline.scene(at)));
    assert!(scenes.iter().any(|scene| scene.phase == Phase::Election));
    assert!(scenes.iter().all(|scene| scene.steady_phase() == Phase::Broadcast));
}
