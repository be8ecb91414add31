//! Our leader, with followers that behave as Apache's do.

use bytes::Bytes;
use zabscope_node::codec::client::Op;
use zabscope_node::decision::{Dropped, Question};
use zabscope_node::model::op;
use zabscope_node::*;

use crate::rig::{Rig, disk, history, members, txn, zxid};

fn leading(zxids: &[&str]) -> (Rig, LinkId) {
    Rig::leading(Config::sample(ServerId(3), members(&[1, 2, 3], &[])), disk(history(zxids), 2))
}

#[test]
fn a_gap_inside_one_epoch_gets_trunc_and_then_proposals() {
    let (mut rig, _) = leading(&["1:1", "1:2", "1:5", "1:6"]);
    let link = rig.join(2, Epoch(1), zxid("1:3"));
    let sent = rig.packets(link);
    let [
        _,
        Packet::Trunc(to),
        Packet::Proposal(a),
        Packet::Commit(_),
        Packet::Proposal(b),
        Packet::Commit(_),
        Packet::NewLeader(..),
    ] = &sent[..]
    else {
        panic!("{sent:?}");
    };
    assert_eq!([*to, a.zxid, b.zxid], ["1:2", "1:5", "1:6"].map(zxid));
}

#[test]
fn apache_is_not_told_to_cut_at_what_it_may_not_have_logged() {
    let (mut rig, _) = leading(&["1:1", "1:2"]);
    let link = rig.join(2, Epoch(2), zxid("2:1"));
    assert!(matches!(rig.packets(link)[1], Packet::Snap(..)));
    let Some(Decision::SyncChosen { plan, .. }) = rig.out.reasons.decisions.last() else {
        panic!("no sync")
    };
    assert_eq!(
        plan.questions.last(),
        Some(&Question::SurelyLogged { to: zxid("1:2"), yes: false })
    );
}

#[test]
fn a_java_learner_turns_on_apaches_passwords_unless_they_are_forbidden() {
    let (rig, _) = leading(&[]);
    let is_noted = |output: &Output| matches!(output, Output::Disk(_, DiskOp::Shared(keys)) if keys.apache == [ServerId(1)].into());
    let differ = Decision::App(ServiceDecision::PasswordsDiffer { peer: ServerId(1) });
    assert!(rig.out.outputs.iter().any(is_noted) && !rig.decided(&differ));

    let (config, mut service) = (rig.node.config().clone(), rig.node.service().config().clone());
    service.passwords = service::Passwords::Secret;
    let mut rig = Rig::start_with(config, service, disk(history(&[]), 2));
    rig.elect(1, 3);
    rig.join(1, Epoch(2), Zxid::ZERO);
    assert!(rig.decided(&differ));
}

#[test]
fn an_emptied_learner_is_refilled_only_once_a_quorum_answers_a_later_ping() {
    let config = Config::sample(ServerId(3), members(&[1, 2, 3], &[]));
    let known = config.members().voters.clone();
    let (mut rig, follower) =
        Rig::leading(config, Recovered { known, ..disk(history(&["2:1"]), 2) });
    rig.wait(1000);
    let emptied = rig.join(2, Epoch(0), Zxid::ZERO);
    // The first echo answers a ping sent before this learner joined, when another server may
    // already have been leading.
    for _ in 0..2 {
        assert_eq!(rig.packets(emptied).len(), 1);
        rig.packet(follower, Packet::PingEcho(zxid("3:0"), vec![]));
    }
    assert!(matches!(rig.packets(emptied)[1], Packet::Snap(..)));
}

#[test]
fn the_secret_is_not_sent_to_apache() {
    let (rig, link) = leading(&[]);
    assert!(matches!(rig.packets(link)[0], Packet::LeaderInfo { bulletin: None, .. }));
}

/// ZOOKEEPER-4685.
#[test]
fn an_ack_that_overtakes_that_of_newleader_does_not_stall_us() {
    let mut rig = Rig::one_of_three(3, disk(history(&["1:1", "1:2"]), 1));
    rig.elect(1, 3);
    let link = rig.join(1, Epoch(1), zxid("1:1"));
    rig.packet(link, Packet::Ack(zxid("1:2")));
    assert!(!rig.node.is_serving() && !rig.has_closed(link));
    rig.packet(link, Packet::Ack(zxid("2:0")));
    assert!(rig.node.is_serving());
}

#[test]
fn the_leaders_own_ack_waits_for_its_disk() {
    let (mut rig, link) = leading(&[]);
    let written = rig.write(link);
    rig.packet(link, Packet::Ack(written));
    assert_eq!(rig.node.history().applied(), zxid("3:0"));
    rig.flush();
    assert_eq!(rig.node.history().applied(), written);
}

#[test]
fn an_ack_does_not_outlive_its_connection() {
    let (mut rig, link) = leading(&["2:1"]);
    let written = rig.write(link);
    rig.packet(link, Packet::Ack(written));
    // The follower reconnects and may be told to drop the proposal, before our own fsync is done.
    rig.input(Input::Closed(link));
    rig.flush();
    assert_eq!(rig.node.history().applied(), zxid("3:0"));
}

#[test]
fn a_follower_that_pings_but_never_acks_is_dropped() {
    let (mut rig, link) = leading(&[]);
    let written = rig.write(link);
    for _ in 0..11 {
        assert!(!rig.has_closed(link));
        rig.packet(link, Packet::PingEcho(written, vec![]));
        rig.wait(1000);
    }
    let why = Dropped::ProposalUnacked { zxid: written, limit_ms: 10_000 };
    assert!(rig.decided(&Decision::LearnerDropped { learner: ServerId(1), why }));
}

#[test]
fn a_learner_that_is_ahead_is_disconnected_uncounted() {
    let mut rig = Rig::one_of_three(3, disk(history(&["1:1"]), 1));
    rig.elect(1, 3);
    let link = rig.join(1, Epoch(1), zxid("1:2"));
    assert!(rig.has_closed(link));
    assert_eq!(rig.node.status().current_epoch, Some(Epoch(1)));
}

#[test]
fn a_learner_outside_the_member_list_gets_nothing() {
    let (mut rig, _) = leading(&["1:1"]);
    let link = rig.join(9, Epoch(0), Zxid::ZERO);
    assert!(rig.has_closed(link) && rig.packets(link).is_empty());
}

#[test]
fn a_snapshot_that_keeps_moving_outlasts_init_limit() {
    let mut rig = Rig::one_of_three(3, disk(history(&["1:1"]), 1));
    rig.elect(1, 3);
    let link = rig.join(1, Epoch(0), Zxid::ZERO);
    for _ in 0..3 {
        rig.wait(15_000);
        rig.input(Input::Progress(link));
    }
    assert_eq!(rig.node.state(), State::Leading);
    rig.wait(20_000);
    assert_eq!(rig.node.state(), State::Looking);
}

fn large(zxid: Zxid) -> Txn {
    Txn { zxid, bytes: Bytes::from_static(&[0; 1 << 20]) }
}

#[test]
fn the_window_is_bounded_in_bytes_too() {
    let mut history = History::starting_at(Zxid::ZERO, 500);
    (1..=100).for_each(|counter| history.replay(large(Zxid(counter))));
    assert_eq!(history.shape().window, Some((Zxid(37), Zxid(100))));
}

#[test]
fn a_learner_is_dropped_if_too_much_is_proposed_while_its_diff_is_read() {
    let mut history = History::starting_at(zxid("1:5"), 500);
    history.replay(txn(zxid("1:6")));
    let config = Config::sample(ServerId(3), members(&[1, 2, 3], &[]));
    let (mut rig, follower) = Rig::leading(config, disk(history, 1));
    let link = rig.join(2, Epoch(1), zxid("1:2"));
    rig.request(follower, op::CREATE_SESSION, Bytes::from_static(&[0, 0, 100, 0]));
    let set =
        Op::SetData { path: "/", data: Some(&[0; 1_000_000]), version: -1 }.encode(0).slice(8..);
    (0..68).for_each(|_| rig.request(follower, op::SET_DATA, set.clone()));
    rig.input(Input::LogRead(link, Err(LogUnusable::StartsLater)));
    assert!(
        rig.decided(&Decision::LearnerDropped { learner: ServerId(2), why: Dropped::FellBehind })
    );
}
