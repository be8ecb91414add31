//! `reconfig` on real servers, alone and beside Java members.

use std::fs;
use std::process::Command;

use zabscope::client::Client;
use zabscope::demo::FreePort;
use zabscope_node::Zxid;
use zabscope_node::codec::client::{Op, ReconfigOp, Reply};
use zabscope_node::model::op::Code;
use zabscope_node::model::path::CONFIG;

use crate::harness::Kind::{self, Apache, Ours};
use crate::harness::{Ensemble, NEWEST, PATIENCE, Server, run, wait_for, wait_until, write};

fn line(server: &Server) -> String {
    let role = if server.observer { "observer" } else { "participant" };
    let (quorum, election, client) =
        (server.quorum.address, server.election.port(), server.client.address);
    format!("server.{}={quorum}:{election}:{role};{client}", server.id)
}

/// The first three are the members, and `leader` leads. The others have files that let them join.
fn ensemble(kinds: &[Kind], leader: usize, prepare: impl Fn(Ensemble) -> Ensemble) -> Ensemble {
    let mut e = prepare(Ensemble::new(kinds)).with_reconfig();
    let lines = Vec::from_iter(e.servers.iter().map(line));
    for id in 1..=kinds.len() {
        e[id].settings.extend(lines.clone());
        e.write_cfg(id);
        let is_other_joiner =
            |it: &str| it != lines[id - 1] && lines[3..].iter().any(|line| line == it);
        let cfg = fs::read_to_string(e[id].cfg()).unwrap();
        let kept = Vec::from_iter(cfg.lines().filter(|it| !is_other_joiner(it)));
        fs::write(e[id].cfg(), kept.join("\n")).unwrap();
    }
    [1, leader].into_iter().for_each(|id| restart(&mut e, id));
    assert_eq!(e.await_leader(), leader);
    (2..=kinds.len()).filter(|id| *id != leader).for_each(|id| restart(&mut e, id));
    e.await_leader();
    e
}

/// From the files as they are now.
fn restart(e: &mut Ensemble, id: usize) {
    e[id].kill();
    let command = e[id].command();
    e[id].spawn(command);
}

fn config(server: &Server) -> String {
    wait_for("the member list", || {
        let mut client = Client::connect(server.client.address, PATIENCE, PATIENCE).ok()?;
        match client.call(&Op::GetData { path: CONFIG, watch: false }).ok()?.result {
            Ok(Reply::Data(Some(data), _)) => String::from_utf8(data.into()).ok(),
            _ => None,
        }
    })
}

fn dynamic_file(server: &Server) -> String {
    let cfg = fs::read_to_string(server.cfg()).unwrap();
    let path = cfg.lines().find_map(|line| line.strip_prefix("dynamicConfigFile="));
    path.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default()
}

/// Asks until every one of `members` has just these members, in its tree and in its files. The
/// answer is lost if the change restarts the server that was asked.
fn change(e: &Ensemble, through: usize, request: ReconfigOp, members: &[usize]) {
    let lines = Vec::from_iter(members.iter().map(|id| line(&e[*id]))).join("\n");
    let has_them = |id: usize| config(&e[id]).starts_with(&format!("{lines}\nversion="));
    wait_until("the change", || {
        has_them(through) || {
            let mut client = e[through].connect_as_super();
            let answer = client.call(&Op::Reconfig(request)).map(|answer| answer.result.err());
            let too_soon = Some(Code::NEW_CONFIG_NO_QUORUM);
            assert!(answer.as_ref().map_or(true, |it| [None, too_soon].contains(it)), "{answer:?}");
            false
        }
    });
    for &id in members {
        wait_until(&format!("{id} to have {lines}"), || {
            has_them(id) && dynamic_file(&e[id]) == lines
        });
    }
    e.await_leader();
}

fn joining(lines: &str) -> ReconfigOp<'_> {
    ReconfigOp { joining: lines, ..ReconfigOp::NOTHING }
}

/// Every kind of change in turn. Server 3 leads at first.
fn change_everything(mut e: Ensemble) {
    write(&mut e[1].connect(), 5, b"before");
    change(&e, 2, joining(&line(&e[4])), &[1, 2, 3, 4]);
    for observer in [true, false] {
        e[2].observer = observer;
        change(&e, 1, joining(&line(&e[2])), &[1, 2, 3, 4]);
        wait_until("its new role", || e[2].mode().is_some_and(|it| (it == "observer") == observer));
    }
    let _old = std::mem::replace(&mut e[1].client, FreePort::find().unwrap());
    let _old = std::mem::replace(&mut e[1].election, FreePort::find().unwrap());
    change(&e, 4, joining(&line(&e[1])), &[1, 2, 3, 4]);

    let leader = e.await_leader();
    let rest = Vec::from_iter((1..=4).filter(|id| *id != leader));
    let members = Vec::from_iter(rest.iter().map(|id| line(&e[*id]))).join(",");
    change(&e, rest[0], ReconfigOp { members: &members, ..ReconfigOp::NOTHING }, &rest);
    e[leader].kill();
    rest.iter().for_each(|&id| e[id].kill());
    // Two of the old four would be no quorum.
    rest[..2].iter().for_each(|&id| restart(&mut e, id));
    e.await_leader();
    write(&mut e[rest[0]].connect(), 5, b"after");
    restart(&mut e, rest[2]);
    wait_until("every write", || e.agreed_replica().len() == 10);
}

#[test]
fn every_kind_of_change_works_among_our_servers() {
    change_everything(ensemble(&[Ours; 4], 3, |e| e));
}

#[test]
fn every_kind_of_change_works_under_a_java_leader() {
    change_everything(ensemble(&[Ours, Ours, Apache, Ours], 3, |e| e.on_release(NEWEST)));
}

#[test]
fn every_kind_of_change_works_on_java_followers() {
    change_everything(ensemble(&[Apache, Apache, Ours, Ours], 3, |e| e.on_release(NEWEST)));
}

#[test]
#[ignore = "starts five JVMs"]
fn every_kind_of_change_works_beside_debians_release() {
    change_everything(ensemble(&[Ours, Ours, Apache, Apache], 3, |e| e));
    change_everything(ensemble(&[Apache, Apache, Ours, Apache], 3, |e| e));
}

#[test]
fn either_kind_of_leader_refuses_a_bad_change_with_the_same_error() {
    for kinds in [[Ours, Ours, Apache], [Ours, Ours, Ours]] {
        let mut e = ensemble(&kinds, 3, |e| e.on_release(NEWEST));
        let ask = |client: &mut Client, request| {
            client.call(&Op::Reconfig(request)).unwrap().result.err()
        };
        let leaving = |leaving| ReconfigOp { leaving, ..ReconfigOp::NOTHING };
        assert_eq!(ask(&mut e[1].connect(), leaving("2")), Some(Code::NO_AUTH));
        e[2].kill();
        let (mut client, before) = (e[1].connect_as_super(), config(&e[1]));
        for (request, error) in [
            (leaving("x"), Code::MARSHALLING_ERROR),
            (leaving("1,2,3"), Code::BAD_ARGUMENTS),
            (joining("server.4=nonsense"), Code::BAD_ARGUMENTS),
            (joining("server.4=127.0.0.1:1:2"), Code::BAD_ARGUMENTS),
            (
                joining("server.4=127.0.0.1:1:2;3,server.5=127.0.0.1:4:5;6"),
                Code::NEW_CONFIG_NO_QUORUM,
            ),
            (ReconfigOp { from_version: Zxid(5), ..leaving("2") }, Code::BAD_VERSION),
        ] {
            if error == Code::NEW_CONFIG_NO_QUORUM {
                wait_until("the leader to miss 2", || {
                    e[3].figure("mntr", "zk_synced_followers").as_deref() == Some("1")
                });
            }
            assert_eq!(ask(&mut client, request), Some(error), "{kinds:?}: {request:?}");
        }
        // Apache lets two servers have one address if that is on loopback.
        if kinds[2] == Ours {
            let clash = format!("server.7={}:1;2", e[1].quorum.address);
            assert_eq!(ask(&mut client, joining(&clash)), Some(Code::BAD_ARGUMENTS));
        }
        assert_eq!(config(&e[1]), before);
    }
}

#[test]
fn zkcli_changes_the_members_and_a_watch_a_viewer_replay_and_doctor_all_follow() {
    let mut e = ensemble(&[Ours; 4], 3, |e| e);
    let (mut watcher, mut viewer) = (e[1].connect(), e[1].inspect());
    watcher.call(&Op::GetData { path: CONFIG, watch: true }).unwrap().result.unwrap();
    let script = e[1].dir.join("script");
    fs::write(
        &script,
        format!("addauth digest super:test\nreconfig -add {} -remove 2\nquit\n", line(&e[4])),
    )
    .unwrap();
    let mut zk_cli = Command::new("/usr/share/zookeeper/bin/zkCli.sh");
    zk_cli
        .args(["-server", &e[3].client.address.to_string()])
        .stdin(fs::File::open(script).unwrap());
    let said = run(&mut zk_cli);
    assert!(said.contains("Committed new configuration") && said.contains(&line(&e[4])), "{said}");

    let mut events = Vec::new();
    wait_until("the watch", || {
        watcher.queue(&Op::Sync { path: "/" });
        watcher.flush().unwrap();
        watcher.receive_with(|event, _| events.push(event.path.to_owned())).unwrap();
        events == [CONFIG]
    });
    viewer.await_decision(zabscope_node::DecisionKind::MembersActivated);
    e[2].kill();
    e[1].await_log("activates");
    let mut importer = zabscope_forensics::import::Importer::default();
    for server in &e.servers {
        importer.open(&server.id.to_string()).unwrap();
        importer.feed(server.log().as_bytes()).unwrap();
    }
    let replayed = zabscope_trace::Recording::from(importer.finish().unwrap());
    assert!(replayed.play(|_, _| {}).latest().members.voters.iter().map(|id| id.0).eq([1, 3, 4]));
    let verdict = e[1].doctor();
    let lists = |id: usize| verdict.contains(&e[id].client.address.to_string());
    assert!(lists(4) && !lists(2) && !verdict.contains("FAULT"), "{verdict}");
}

#[test]
fn a_leader_killed_during_each_of_ten_changes_leaves_one_list() {
    let mut e = ensemble(&[Ours; 4], 3, |e| e);
    for round in 0..10 {
        let (leader, fourth) = (e.await_leader(), line(&e[4]));
        let is_member = config(&e[leader]).contains(&fourth);
        let removal = ReconfigOp { leaving: "4", ..ReconfigOp::NOTHING };
        let mut client = e[leader].connect_as_super();
        client.queue(&Op::Reconfig(if is_member { removal } else { joining(&fourth) }));
        client.flush().unwrap();
        // Each request through another server lets the change get a little further.
        let mut other = e[leader % 3 + 1].connect();
        (0..round / 2).for_each(|_| _ = other.call(&Op::Sync { path: "/" }));
        restart(&mut e, leader);
        e.await_leader();
        wait_until("one list", || e.servers.iter().all(|server| config(server) == config(&e[1])));
    }
    write(&mut e[4].connect(), 1, b"x");
    wait_until("the write", || e.agreed_replica().len() == 1);
}
