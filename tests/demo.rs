//! The demo: its children, its commands and its one stream.

use std::process::Command;

use rustix::process::{Signal, kill_process};
use zabscope_node::{Decision, DecisionKind, ServerId, SyncMode, Zxid};
use zabscope_trace::DemoCommand::{self, Start, Write};
use zabscope_trace::{Cause, Fault, Route};

use crate::harness::{Demo, Viewer, http, quick_srvr, wait_for, wait_until, word};

fn says(demo: &Demo, id: ServerId, text: &str) -> bool {
    quick_srvr(demo.clients[id.0 as usize - 1]).is_some_and(|answer| answer.contains(text))
}

/// The leader, then the followers, once all three serve.
fn settled(demo: &Demo) -> [ServerId; 3] {
    wait_for("three servers to serve", || {
        let mut ids = [1, 2, 3].map(ServerId);
        let leader = ids.iter().position(|id| says(demo, *id, "leader"))?;
        ids.swap(0, leader);
        ids[1..].iter().all(|id| says(demo, *id, "follower")).then_some(ids)
    })
}

fn inflict(demo: &Demo, fault: Fault) {
    demo.command(DemoCommand::Fault(fault));
}

/// The demo gives a write only two seconds.
fn write(demo: &Demo, through: Option<ServerId>) {
    wait_until("a write", || demo.try_command(&Write(through)).0 == 204);
}

fn await_fault(viewer: &mut Viewer, fault: Fault) {
    viewer.await_record(|record| record.cause == Cause::Fault(fault.clone()));
}

/// The stream orders each server's own records, but not different servers' records or faults. So
/// the new leader is recognised by its epoch, and not by its position in the stream.
fn await_successor(demo: &Demo, fault: Fault, leader: ServerId) -> ServerId {
    let srvr = wait_for("the leader's zxid", || word(demo.clients[leader.0 as usize - 1], "srvr"));
    let zxid = srvr.lines().find_map(|line| line.strip_prefix("Zxid: ")).unwrap();
    let old = zxid.parse::<Zxid>().unwrap().epoch();
    let mut viewer = Viewer::connect(demo.address);
    inflict(demo, fault.clone());
    await_fault(&mut viewer, fault);
    let is_later = |decision: &Decision| matches!(decision, Decision::Established { epoch, .. } if *epoch > old);
    viewer.await_record(|record| record.decisions.iter().any(is_later)).server.unwrap()
}

#[test]
fn a_leader_killed_from_outside_shows_and_can_be_restarted() {
    let demo = Demo::start(3);
    let [leader, ..] = settled(&demo);
    let mut viewer = Viewer::connect(demo.address);
    assert!(viewer.hello.demo);
    kill_process(demo.child(leader.0).unwrap(), Signal::KILL).unwrap();
    await_fault(&mut viewer, Fault::Crash(leader));
    write(&demo, None);
    demo.command(Start(leader));
    assert_ne!(settled(&demo)[0], leader);
    assert_eq!(demo.try_command(&Start(leader)), (409, format!("server {leader} is running")));
}

#[test]
fn a_lagging_follower_gets_a_diff_whose_two_ends_pair_through_the_proxy() {
    let demo = Demo::start(3);
    let [leader, follower, _] = settled(&demo);
    let mut viewer = Viewer::connect(demo.address);
    write(&demo, Some(follower));
    // Wait for the record of the follower's first sync, so that it is not mistaken for the next.
    viewer.await_decision_of(follower, DecisionKind::SyncBegun);
    inflict(&demo, Fault::Crash(follower));
    assert_eq!(demo.try_command(&Write(Some(follower))).0, 409);
    (0..3).for_each(|_| write(&demo, Some(leader)));
    demo.command(Start(follower));

    let begun = viewer.await_decision_of(follower, DecisionKind::SyncBegun);
    assert!(matches!(begun.decisions[0], Decision::SyncBegun { mode: SyncMode::Diff, .. }));
    let Cause::Received(diff) = begun.cause else { panic!("{begun:?}") };
    Viewer::connect(demo.address).await_record(|record| record.sent.contains(&diff));
}

#[test]
fn a_partition_a_freeze_and_a_cut_each_act_on_the_real_processes() {
    let demo = Demo::start(3);
    let [first, a, b] = settled(&demo);
    let partition = Fault::Partition(vec![vec![first], vec![a, b]]);
    assert_ne!(await_successor(&demo, partition, first), first);
    wait_until("the minority to stop", || says(&demo, first, "not currently serving"));
    inflict(&demo, Fault::Heal);

    let [second, ..] = settled(&demo);
    assert_ne!(await_successor(&demo, Fault::Pause(second), second), second);
    inflict(&demo, Fault::Resume(second));

    let [third, follower, _] = settled(&demo);
    let route = Route { one_way: true, ..Route::between(third, follower) };
    inflict(&demo, Fault::Cut(route));
    wait_until("the follower to stop", || says(&demo, follower, "not currently serving"));
    inflict(&demo, Fault::Mend(route));
    settled(&demo);
}

#[test]
fn a_server_is_added_and_the_leader_removed_by_real_reconfigs() {
    let demo = Demo::start(3);
    let [leader, follower, _] = settled(&demo);
    let mut viewer = Viewer::connect(demo.address);
    let mut await_voters = |voters: Vec<ServerId>| {
        viewer.await_record(|record| {
            let list = record.status.as_ref().and_then(|status| status.members.as_ref());
            record.server == Some(ServerId(4))
                && list.is_some_and(|it| it.members.voters.iter().eq(&voters))
        });
    };
    demo.command(DemoCommand::Add(None));
    await_voters((1..=4).map(ServerId).collect());
    demo.command(DemoCommand::Remove(leader));
    await_voters((1..=4).map(ServerId).filter(|id| *id != leader).collect());
    inflict(&demo, Fault::Crash(leader));
    inflict(&demo, Fault::Crash(follower));
    write(&demo, Some(ServerId(4)));
}

#[test]
fn only_the_demos_own_page_may_send_commands() {
    let demo = Demo::start(1);
    let kill = r#"{"fault":{"crash":1}}"#;
    for headers in [&[][..], &["Origin: http://127.0.0.1:1"], &["Origin: https://example.org"]] {
        assert_eq!(http(demo.address, "POST /command", headers, kill).0, 403, "{headers:?}");
        assert_eq!(http(demo.address, "POST /data", headers, "").0, 403, "{headers:?}");
    }
    let own = format!("Origin: http://{}", demo.address);
    assert_eq!(http(demo.address, "POST /command", &[&own], &" ".repeat(4097)).0, 413);
    assert!(demo.child(1).is_some());
    assert_eq!(http(demo.address, "POST /command", &[&own], kill).0, 204);
    assert!(demo.child(1).is_none());
}

#[test]
fn no_child_outlives_the_demo_even_if_frozen() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL] {
        let mut demo = Demo::start(2);
        assert!(demo.child(2).is_some());
        inflict(&demo, Fault::Pause(ServerId(1)));
        demo.process.signal(signal);
        assert_eq!(demo.process.await_exit().success(), signal != Signal::KILL);
        wait_until("the children to end", || demo.child(1).or(demo.child(2)).is_none());
    }
}

#[test]
fn a_second_demo_leaves_the_first_ones_directory_alone() {
    let demo = Demo::start(1);
    let mut second = Command::new(crate::binary());
    let output = second.args(["demo", "--no-open", "--data-dir"]).arg(&demo.dir).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("another demo is using"));
    assert!(!demo.dir.join("server-2.cfg").exists());
}

#[test]
fn the_consoles_watch_outlives_its_server_and_no_stream_has_its_data() {
    let demo = Demo::start(3);
    let mut viewer = crate::harness::Viewer::connect(demo.address);
    let answer = |line: &str, expected: &str| {
        demo.command(DemoCommand::Console(line.to_owned()));
        wait_until(expected, || demo.data().console.last().is_some_and(|it| it.contains(expected)));
    };
    settled(&demo);
    answer("create -e /private 'two words'", "Created /private");
    answer("get -w /private", "two words");
    answer("delete /private 99", "Write one of");
    answer("create /private", "NodeExists");
    answer("frobnicate", "Write one of: create");

    inflict(&demo, Fault::Crash(ServerId(1)));
    let watching = |data: &zabscope_trace::DemoData| {
        let mut znodes = data.servers.values().flat_map(|glimpse| &glimpse.znodes);
        znodes.any(|it| {
            it.watchers == [data.console_session.unwrap()] && it.owner == data.console_session
        })
    };
    wait_until("the watch to move", || {
        Some(demo.data()).is_some_and(|it| it.servers.len() == 2 && watching(&it))
    });
    answer("set /private 3", "Done at ");
    assert!(demo.data().console.contains(&"WATCHER: NodeDataChanged /private".to_owned()));

    demo.command(DemoCommand::Load(true));
    viewer.await_record(|record| record.load.as_ref().is_some_and(|load| load.reads > Some(20)));
    let streamed = serde_json::to_string(&viewer.seen).unwrap();
    assert!(!streamed.contains("private") && !streamed.contains("/load"));
}
