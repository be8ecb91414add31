//! Our follower, under a leader that behaves as Apache's does.

use zabscope_node::decision::Abandoned;
use zabscope_node::*;

use crate::rig::{Rig, disk, history, txn, zxid};

/// Server 1 after ACKEPOCH for epoch 2, and its link to the leader.
fn promised(zxids: &[&str]) -> (Rig, LinkId) {
    let mut rig = Rig::one_of_three(1, disk(history(zxids), 1));
    rig.elect(3, 3);
    let link = rig.answer(3, Port::Quorum);
    rig.packet(link, Packet::LeaderInfo { epoch: Epoch(2), bulletin: None });
    assert_eq!(rig.packets(link).len(), 1, "ACKEPOCH must wait for the disk");
    rig.flush();
    (rig, link)
}

fn send(rig: &mut Rig, link: LinkId, packets: impl IntoIterator<Item = Packet>) {
    packets.into_iter().for_each(|packet| rig.packet(link, packet));
}

fn proposal(text: &str) -> Packet {
    Packet::Proposal(txn(zxid(text)))
}

fn commit(text: &str) -> Packet {
    Packet::Commit(zxid(text))
}

/// Everything after FOLLOWERINFO and ACKEPOCH, which must all be ACKs.
fn acks(rig: &Rig, link: LinkId) -> Vec<String> {
    let ack = |packet: &Packet| match packet {
        Packet::Ack(zxid) => zxid.to_string(),
        other => panic!("{other:?}"),
    };
    rig.packets(link)[2..].iter().map(ack).collect()
}

/// ZOOKEEPER-4394, 4646 and 4685.
#[test]
fn newleader_is_acknowledged_first_and_then_each_outstanding_proposal() {
    let (mut rig, link) = promised(&["1:1"]);
    send(
        &mut rig,
        link,
        [Packet::Diff(zxid("1:2")), proposal("1:2"), commit("1:2"), proposal("2:1")],
    );
    rig.flush();
    send(
        &mut rig,
        link,
        [
            Packet::NewLeader(Epoch(2), None),
            Packet::Ping(zxid("2:1")),
            commit("2:1"),
            proposal("2:2"),
        ],
    );
    assert!(acks(&rig, link).is_empty());
    rig.flush();
    send(&mut rig, link, [Packet::UpToDate]);
    assert_eq!(acks(&rig, link), ["2:0", "2:1", "2:2", "2:0"]);
    assert_eq!(rig.node.history().applied(), zxid("2:1"));
}

/// ZOOKEEPER-3104.
#[test]
fn proposals_that_a_fuzzy_snapshot_holds_are_passed_over() {
    let (mut rig, link) = promised(&[]);
    let snap = Packet::Snap(zxid("2:5"), Box::default());
    send(&mut rig, link, [snap, proposal("2:5"), commit("2:5"), proposal("2:6"), commit("2:6")]);
    assert_eq!(rig.node.history().shape().spans, Span::cover([zxid("2:6")]));
}

/// ZOOKEEPER-4925.
#[test]
fn a_diff_with_a_hole_makes_us_ask_for_snap() {
    let (mut rig, link) = promised(&["1:1"]);
    send(&mut rig, link, [Packet::Diff(zxid("1:3")), proposal("1:3")]);
    assert!(
        rig.has_closed(link)
            && rig.decided(&Decision::DiffHasGap { got: zxid("1:3"), last: zxid("1:1") })
    );
    let again = rig.answer(3, Port::Quorum);
    rig.packet(again, Packet::LeaderInfo { epoch: Epoch(2), bulletin: None });
    assert!(matches!(
        rig.packets(again)[1],
        Packet::AckEpoch { current_epoch: None, last_zxid: Zxid::NONE }
    ));
}

#[test]
fn a_trunc_that_our_files_cannot_give_makes_us_ask_for_snap() {
    let (mut rig, link) = promised(&["1:1", "1:2"]);
    rig.packet(link, Packet::Trunc(zxid("1:1")));
    rig.input(Input::Truncated(None));
    assert!(rig.has_closed(link) && rig.decided(&Decision::TruncImpossible { to: zxid("1:1") }));
    assert_eq!(rig.node.history().last(), zxid("1:2"));
}

#[test]
fn a_commit_out_of_order_ends_the_role() {
    let (mut rig, link) = promised(&[]);
    send(&mut rig, link, [Packet::Diff(Zxid::ZERO), Packet::NewLeader(Epoch(2), None)]);
    rig.flush();
    send(&mut rig, link, [Packet::UpToDate, proposal("2:1"), proposal("2:2"), commit("2:2")]);
    let why = Abandoned::Gap { got: zxid("2:2"), last: zxid("2:2") };
    assert!(rig.decided(&Decision::LeaderAbandoned { leader: ServerId(3), why }));
}

/// ZOOKEEPER-2355, 2845 and 4712.
#[test]
fn the_next_vote_waits_for_the_disk_and_names_the_end_of_the_log() {
    let (mut rig, link) = promised(&["1:1"]);
    send(&mut rig, link, [Packet::Diff(zxid("1:9")), proposal("1:2")]);
    rig.input(Input::Closed(link));
    assert_eq!(rig.node.status().vote, None);
    rig.flush();
    assert_eq!(
        rig.node.status().vote,
        Some(Vote { leader: ServerId(1), zxid: zxid("1:2"), peer_epoch: Epoch(1) })
    );
}

#[test]
fn a_damaged_server_gives_apache_nothing_to_count() {
    let trust = Trust::Lost(Loss::Damaged);
    let mut rig = Rig::one_of_three(1, Recovered { trust, ..disk(history(&["1:1"]), 1) });
    let vote = Vote { leader: ServerId(2), zxid: zxid("1:1"), peer_epoch: Epoch(1) };
    let link = rig.link(2);
    rig.notify(link, Notification { state: State::Looking, round: Round(1), vote });
    rig.wait(1000);
    assert_eq!(rig.node.state(), State::Looking);
    assert!(rig.notifications(link).iter().all(|sent| sent.vote.zxid == Zxid::NONE));

    for (link, state) in [(link, State::Leading), (rig.link(3), State::Following)] {
        rig.notify(link, Notification { state, round: Round(1), vote });
    }
    let link = rig.answer(2, Port::Quorum);
    rig.packet(link, Packet::LeaderInfo { epoch: Epoch(2), bulletin: None });
    rig.flush();
    assert!(matches!(rig.packets(link)[1], Packet::AckEpoch { last_zxid: Zxid::NONE, .. }));
}
