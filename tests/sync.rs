//! DIFF, TRUNC and SNAP between real processes, in each direction between the two kinds.

use rustix::process::Signal;
use zabscope::client::Client;
use zabscope_trace::Wire;

use crate::harness::Kind::{self, Apache, Ours};
use crate::harness::{Ensemble, PATIENCE, Server, wait_for, write};

const LEADER: usize = 2;
const LEARNER: usize = 3;

/// Starts the learner, and checks how it was synced in the log of whichever end is ours.
#[track_caller]
fn rejoin_by(mode: &str, e: &mut Ensemble) {
    let witness = if e[LEADER].kind == Ours { LEADER } else { LEARNER };
    let earlier = e[witness].log().len();
    e.start(LEARNER);
    assert_eq!(e.await_leader(), LEADER);
    let log = e[witness].log().split_off(earlier);
    let syncs: Vec<_> =
        log.lines().filter(|l| l.contains(" syncs S3 ") || l.contains(" begins ")).collect();
    assert!(syncs.len() == 1 && syncs[0].contains(&format!(" {mode} ")), "{syncs:?}");
}

fn every_sync(leader: Kind, learner: Kind) {
    let mut e = Ensemble::new(&[Ours, leader, learner]);
    e.start(LEARNER);
    e[LEARNER].await_not_serving();
    e.start(1);
    assert_eq!(e.await_leader(), LEARNER);
    e.start(LEADER);
    e.await_leader();
    write(&mut e[LEARNER].connect(), 5, b"committed");
    assert_eq!(e.orphan_a_write("/orphan"), LEADER);
    rejoin_by("TRUNC", &mut e);
    assert!(!e.agreed_replica().contains_key("/orphan"));

    e[LEARNER].kill();
    write(&mut e[1].connect(), 50, b"missed");
    rejoin_by("DIFF", &mut e);
    assert_eq!(e.agreed_replica().len(), 56);

    e[LEARNER].wipe();
    write(&mut e[1].connect(), 600, &[7; 1000]);
    rejoin_by("SNAP", &mut e);
    write(&mut e[LEARNER].connect(), 10, b"through the learner");
    assert_eq!(e.agreed_replica().len(), 666);
}

#[test]
fn ours_syncs_ours() {
    every_sync(Ours, Ours);
}

#[test]
fn ours_syncs_apache() {
    every_sync(Ours, Apache);
}

#[test]
fn apache_syncs_ours() {
    every_sync(Apache, Ours);
}

/// Servers 1 and 2 elect 2, and 3 joins.
fn led_by_2(mut e: Ensemble) -> Ensemble {
    e.start(1);
    e.start(LEADER);
    assert_eq!(e.await_leader(), LEADER);
    e.start(LEARNER);
    e.await_leader();
    e
}

#[test]
fn a_diff_beyond_the_window_comes_from_the_disk_log() {
    let e = Ensemble::ours(3).with("snapshotSizeFactor=100000");
    let mut e = led_by_2(e);
    write(&mut e[LEARNER].connect(), 5, b"held");
    e[LEARNER].kill();
    write(&mut e[1].connect(), 700, b"missed");
    rejoin_by("DIFF", &mut e);
    assert!(e[LEADER].log().contains("on disk"));
    assert_eq!(e.agreed_replica().len(), 705);

    // The inspector keeps that step, but not each of its 1,400 packets.
    let sent = e[LEADER].inspect().await_record(|record| record.sent.len() > 100).sent;
    assert!(sent.len() < 140 && sent.iter().any(|each| matches!(each.message, Wire::NewLeader(_))));
}

#[test]
fn a_learner_that_stops_reading_is_dropped_yet_a_larger_snapshot_reaches_it() {
    let mut e = led_by_2(Ensemble::ours(3).with("syncLimit=5000").with("initLimit=5000"));
    e[LEARNER].freeze();
    let (mut client, mut written) = (e[LEADER].connect(), 0);
    while !e[LEADER].log().contains("it leaves over 64 MiB unread") {
        write(&mut client, 1, &vec![7; 1_000_000]);
        written += 1;
        assert!(written < 100, "the leader goes on queueing");
    }
    e[LEARNER].wipe();
    rejoin_by("SNAP", &mut e);
    assert_eq!(e[LEARNER].zxid(), e[LEADER].zxid());
}

#[test]
fn observers_of_both_kinds_forward_and_learn_writes_under_either_leader() {
    for leader in [Ours, Apache] {
        let observer = if leader == Ours { Apache } else { Ours };
        let mut e = Ensemble::new(&[Ours, leader, observer]);
        e[LEARNER].observer = true;
        let e = led_by_2(e);
        assert_eq!(e[LEARNER].await_mode(), "observer");
        write(&mut e[LEARNER].connect(), 20, b"through the observer");
        assert_eq!(e.agreed_replica().len(), 20);
    }
}

#[test]
fn a_session_moves_between_the_kinds_and_outlives_the_leader() {
    let mut e = led_by_2(Ensemble::new(&[Ours, Ours, Apache]));
    let hop = |from: Client, to: &Server| {
        let resume = || Client::resume(to.client.address, from.session, PATIENCE).ok();
        let mut client = wait_for("the session to move", resume).expect("the session is gone");
        write(&mut client, 1, b"moved");
        client
    };
    let (of_ours, of_apache) = (e[1].connect(), e[3].connect());
    let moved = [hop(of_ours, &e[3]), hop(of_apache, &e[1])];
    assert_eq!(e.agreed_replica().len(), 2);
    e[LEADER].signal(Signal::TERM);
    e[LEADER].await_exit();
    e.await_leader();
    let [on_apache, on_ours] = moved;
    let _back = [hop(on_apache, &e[1]), hop(on_ours, &e[3])];
    assert_eq!(e.agreed_replica().len(), 4);
}

#[test]
fn meeting_apache_while_its_passwords_are_forbidden_is_logged() {
    let e = Ensemble::new(&[Apache, Ours]).with("zabscope.sessionPasswords=secret").started();
    e[2].await_log("sessions cannot move between the two");
}
