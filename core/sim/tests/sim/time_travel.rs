//! A fork shares its earlier records with its parent, and its scenario alone reproduces it.

use zabscope_node::{Port, ServerId};
use zabscope_sim::{Command, Run};
use zabscope_trace::Cause;

use crate::{script, shipped, survive};

fn commands(text: &str) -> Vec<Command> {
    script(1, text).script
}

#[test]
fn a_fork_at_any_record_replays_from_its_own_scenario() {
    let mut run = survive(script(
        3,
        "start 1; wait 1s; start 2 3; until serving; write 1 40; until idle; wait 5s",
    ));
    run.settle();
    assert!(run.records().len() > 600, "the run must span several checkpoints");
    for shown in (0..run.records().len()).step_by(37).chain([1, run.records().len()]) {
        let fork = run.fork(shown, commands("crash 3; wait 1s")).unwrap();
        assert_eq!(fork.records()[..shown], run.records()[..shown]);
        let fault = fork.records().iter().find(|record| matches!(record.cause, Cause::Fault(_)));
        let last_shown = shown.checked_sub(1).map(|last| run.records()[last].at);
        assert_eq!(fault.unwrap().at, last_shown.unwrap_or_default(), "{shown}");
        assert_eq!(
            fork.records(),
            Run::play(fork.scenario().clone()).unwrap().records(),
            "{shown}"
        );

        let again =
            fork.fork(fork.records().len().min(shown + 9), commands("start 3; wait 1s")).unwrap();
        assert_eq!(
            again.records(),
            Run::play(again.scenario().clone()).unwrap().records(),
            "{shown}"
        );
    }
}

#[test]
fn any_message_in_flight_can_be_the_next_to_arrive() {
    let run = survive(script(3, "start 1 2 3; until vote-compared"));
    let shown = run.records().len();
    let scene = run.ending();
    let flights = Vec::from_iter(scene.in_flight().map(|flight| &flight.envelope));
    // A connection delivers in order, so only its oldest message can come next.
    let last = flights.iter().find(|it| (it.from, it.to) == (ServerId(3), ServerId(2))).unwrap();
    assert_ne!(last, &flights[0]);
    let fork = run
        .fork(shown, [Command::Deliver { from: last.from, to: last.to, port: Port::Election }])
        .unwrap();
    let Cause::Received(envelope) = &fork.records()[shown].cause else { panic!("nothing arrived") };
    assert_eq!((envelope.from, envelope.to, envelope.message), (last.from, last.to, last.message));
}

#[test]
fn settling_plays_out_a_fault_and_then_stops() {
    let run = survive(shipped("startup-3"));
    let mut fork = run.fork(run.records().len(), commands("pause 2")).unwrap();
    fork.settle();
    assert!(fork.transcript().contains("serves epoch 2 under S3"));
    assert!(fork.records().len() < run.records().len() + 300);
}

#[test]
fn write_then_crash_leaves_a_write_that_only_the_leader_has() {
    let run = survive(shipped("startup-3"));
    let more = Command::write_then_crash(ServerId(2))
        .into_iter()
        .chain(commands("until established; start 2; converge"));
    assert!(
        run.fork(run.records().len(), more)
            .unwrap()
            .transcript()
            .contains("cuts its log back to 1:1, dropping 1:2")
    );
}

#[test]
fn a_settled_run_finishes_the_largest_write() {
    let mut run = survive(script(5, "start 1 2 3 4 5; until serving; write 1 1000"));
    run.settle();
    let is_answer = |cause: &&Cause| {
        matches!(cause, Cause::Client { event: zabscope_trace::ClientEvent::Answered { .. }, .. })
    };
    assert_eq!(run.records().iter().map(|record| &record.cause).filter(is_answer).count(), 1000);
}

#[test]
fn a_run_that_never_settles_pauses_at_its_limit() {
    let mut run = survive(script(3, "cut 1-2 quorum; cut 1-3 quorum; cut 2-3 quorum; start 1 2 3"));
    run.settle();
    assert!((3_000..3_100).contains(&run.records().len()), "{}", run.records().len());
}
