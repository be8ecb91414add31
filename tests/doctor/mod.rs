//! `zabscope doctor` on real ensembles, most of them Debian's ZooKeeper.

mod cases;
mod failures;
mod shapes;

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::harness::Kind::{Apache, Ours};
use crate::harness::{Ensemble, Server, dial, wait_for, wait_until, write};
use crate::replay::logs_of;

fn doctor(args: &[PathBuf]) -> Output {
    Command::new(crate::binary()).arg("doctor").args(args).output().unwrap()
}

fn log(server: &Server) -> PathBuf {
    server.dir.join("log")
}

fn files(e: &Ensemble) -> Vec<PathBuf> {
    e.servers.iter().map(Server::cfg).collect()
}

/// The JSON report, having checked that the exit code agrees with it.
#[track_caller]
fn report(inputs: &[PathBuf]) -> Value {
    let output = doctor(&[inputs, &["--json".into()]].concat());
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let code = ["healthy", "faults", "unexamined"].iter().position(|o| report["outcome"] == *o);
    assert_eq!(output.status.code(), code.map(|code| code as i32));
    report
}

/// Waits until doctor lists this kind in `findings` or `notes`, and returns its full text.
#[track_caller]
fn await_named(inputs: &[PathBuf], list: &str, kind: &str) -> String {
    let found = wait_for(&format!("doctor to name {kind}"), || {
        let report = report(inputs);
        println!("{kind}? {}", report["findings"]);
        report[list].as_array().unwrap().iter().find(|each| each["kind"] == kind).cloned()
    });
    // A debug build panics if the Chinese text uses a variable that the finding lacks.
    let chinese = doctor(&[inputs, &["--lang".into(), "zh".into()]].concat());
    assert!(String::from_utf8(chinese.stdout).unwrap().contains("下一步"));
    ["cause", "evidence", "next"].map(|part| found[part].as_str().unwrap()).join(" ")
}

#[track_caller]
fn fault(inputs: &[PathBuf], kind: &str) -> String {
    await_named(inputs, "findings", kind)
}

#[track_caller]
fn note(inputs: &[PathBuf], kind: &str) -> String {
    await_named(inputs, "notes", kind)
}

#[track_caller]
fn await_healthy(inputs: &[PathBuf]) -> Value {
    wait_for("a healthy report", || Some(report(inputs)).filter(|r| r["outcome"] == "healthy"))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
}

#[test]
fn apache_from_health_to_a_lost_quorum() {
    let mut e = Ensemble::new(&[Apache; 3]).with("4lw.commands.whitelist=srvr").started();
    let leader = e.await_leader();
    for inputs in [files(&e), vec![e[1].cfg()]] {
        let report = await_healthy(&inputs);
        let row = &report["members"][leader - 1];
        assert!(row["state"] == "LEADING" && row["epoch"].is_u64(), "{row}");
        assert_eq!(report["findings"], Value::Array(vec![]));
    }
    assert_has(&note(&files(&e), "word-blocked"), &["1, 2, 3", "4lw.commands.whitelist="]);

    dial(e[1].election.address).write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert_has(&note(&[e[1].cfg(), log(&e[1])], "stray-bytes"), &["127.0.0.1:", "client port"]);

    e[3].kill();
    e.await_leader();
    assert_has(&fault(&files(&e), "member-out"), &["Server 3", "refused"]);
    e[2].kill();
    e[1].await_not_serving();
    let expected = "1 of 3 voters is up and LOOKING; a quorum needs 2";
    assert_has(&fault(&[e[1].cfg()], "too-few-voters"), &[expected]);
    assert_has(
        &fault(&[log(&e[1])], "too-few-voters"),
        &["reached: 2, 3", "Nothing that was given says how many"],
    );
    let text = String::from_utf8(doctor(&files(&e)).stdout).unwrap();
    assert!(text.starts_with("Server  Address") && text.contains("unreachable"), "{text}");
}

#[test]
fn apache_that_will_not_start() {
    let mut e = Ensemble::ours(3).started();
    write(&mut e[1].connect(), 3, b"x");
    e.agreed_replica();
    (1..=3).for_each(|id| e[id].kill());
    let dir_of_3 = e[3].dir.clone();
    // After `break_it`, Apache exits, and doctor must name `kinds` from its files or its log.
    let mut named = |id: usize, kinds: [&str; 2], break_it: &dyn Fn(&Path)| {
        break_it(&e[id].dir);
        fs::remove_file(log(&e[id])).unwrap();
        e[id].kind = Apache;
        e.start(id);
        assert!(!e[id].await_exit().success());
        fault(&[e[id].cfg()], kinds[0]) + &fault(&[log(&e[id])], kinds[1])
    };
    let put = |name: &'static str, text: &'static str| {
        move |dir: &Path| fs::write(dir.join(name), text).unwrap()
    };

    let text = named(1, ["stale-epoch"; 2], &put("version-2/currentEpoch", "0"));
    assert_has(&text, &["currentEpoch = 0", "older than the last zxid", "the only copy"]);
    let text = named(2, ["torn-log"; 2], &put("version-2/log.900000001", ""));
    assert_has(&text, &["log.900000001 is empty", "EOFException"]);
    let text = named(3, ["member-out", "no-snapshot"], &|dir| {
        let files = fs::read_dir(dir.join("version-2")).unwrap().map(|entry| entry.unwrap().path());
        let snapshots = files.filter(|path| path.to_string_lossy().contains("/snapshot."));
        snapshots.for_each(|path| fs::remove_file(path).unwrap());
    });
    assert_has(&text, &["snapshot.trust.empty", "the only copy"]);
    let cfg = dir_of_3.join("zoo.cfg");
    // Without the log, nothing says that this is not ZooKeeper 3.4, which starts from such files.
    let whole = note(std::slice::from_ref(&cfg), "no-snapshot");
    assert!(whole.contains("nothing is lost") && !whole.contains("aside"), "{whole}");
    assert_has(&fault(&[cfg, dir_of_3.join("log")], "no-snapshot"), &["nothing is lost"]);
    let text = named(3, ["config-line", "myid-unlisted"], &put("myid", "7"));
    assert_has(&text, &["3/myid", "myid is 7, but the only servers listed are 1, 2, 3"]);
    let text = named(3, ["config-line", "myid-missing"], &|dir| {
        fs::remove_file(dir.join("myid")).unwrap()
    });
    assert_has(&text, &["3/myid is missing"]);
}

#[test]
fn files_that_disagree_are_named_though_nothing_runs() {
    let mut e = Ensemble::ours(3);
    let (right, wrong) = (e[3].election.port().to_string(), e[3].http.port().to_string());
    let line = format!("server.3={}:{wrong}", e[3].quorum.address);
    e[2].settings.extend([line, "tickTime=200 # ms".into()]);
    fs::write(e[3].dir.join("myid"), "1").unwrap();
    (1..=3).for_each(|id| e.write_cfg(id));
    let text = fault(&files(&e), "lists-differ");
    assert_has(
        &text,
        &["server 3 different election ports", "1/zoo.cfg", "2/zoo.cfg", &right, &wrong],
    );
    assert_has(&fault(&files(&e), "duplicate-myid"), &["1/myid", "3/myid"]);
    assert_has(&fault(&files(&e), "config-line"), &["2/zoo.cfg, line", "comment after tickTime"]);
}

#[test]
fn ours_are_read_through_their_inspectors() {
    let mut e = Ensemble::new(&[Ours; 3]).started();
    let hosts: Vec<_> = e.servers.iter().rev().map(|s| s.client.address.to_string()).collect();
    for input in [e[2].cfg(), hosts.join(",").into()] {
        wait_until("all three to be read so", || {
            let report = await_healthy(std::slice::from_ref(&input));
            (0..3).all(|row| report["members"][row]["sources"][0] == "node")
        });
    }
    e[2].kill();
    e[3].kill();
    assert_has(&fault(&[e[1].cfg()], "too-few-voters"), &["1 of 3 voters is up and LOOKING"]);
}

#[test]
fn a_member_whose_client_port_is_closed_is_named() {
    let e = Ensemble::ours(3).started();
    e.await_leader();
    let (open, closed) = (e[1].client.port(), zabscope::demo::FreePort::find().unwrap());
    let text = fs::read_to_string(e[1].cfg()).unwrap();
    let moved = e[1].dir.join("moved.cfg");
    fs::write(&moved, text.replace(&open.to_string(), &closed.port().to_string())).unwrap();
    assert_has(&note(&[moved], "client-port-closed"), &["Server 1", &closed.address.to_string()]);
}

#[test]
fn a_standalone_server_is_healthy_unless_it_should_be_a_member() {
    let (mut e, alone) = (Ensemble::ours(3), Ensemble::ours(1).started());
    await_healthy(&[alone[1].cfg()]);
    e[1].settings.push(format!("clientPort={}", alone[1].client.port()));
    e.write_cfg(1);
    assert_has(&fault(&[e[1].cfg()], "standalone"), &["Server 1 runs standalone"]);
}

#[test]
fn silence_and_bad_input_cannot_be_examined() {
    let e = Ensemble::ours(3);
    let ports =
        e.servers.iter().flat_map(|server| [server.client.address, server.election.address]);
    let _mute: Vec<_> = ports.map(|address| TcpListener::bind(address).unwrap()).collect();
    e.write_cfg(1);
    assert_eq!(report(&[e[1].cfg()])["outcome"], "unexamined");
    // One silent host among healthy ones is a fault, even though doctor waits for it twice.
    let healthy = Ensemble::ours(1).started();
    let hosts = format!("{},{}", healthy[1].client.address, e[2].client.address);
    assert_has(&fault(&[hosts.into()], "member-out"), &["Nothing answers"]);
    for input in [e[1].dir.join("absent.cfg"), e[1].dir.join("myid")] {
        let output = doctor(std::slice::from_ref(&input));
        assert_eq!(output.status.code(), Some(2));
        assert_has(&String::from_utf8_lossy(&output.stderr), &[input.to_str().unwrap()]);
    }
}

#[test]
fn recorded_logs_show_their_faults_and_no_others() {
    let kinds = |case| {
        let findings = report(&logs_of(case))["findings"].as_array().unwrap().clone();
        let kinds = findings.iter().map(|finding| finding["kind"].as_str().unwrap().to_owned());
        kinds.collect::<Vec<_>>()
    };
    for case in ["startup-5", "observer", "trunc", "diverged-snap"] {
        assert_eq!(kinds(case), [""; 0], "{case}");
    }
    assert_eq!(kinds("leader-crash"), ["member-out"]);
    assert_eq!(kinds("stuck-alone"), ["too-few-voters", "cannot-dial", "cannot-dial"]);
    assert_eq!(kinds("wrong-election-port"), ["cannot-dial"]);
    for case in ["duplicate-myid", "duplicate-myid-bind"] {
        assert!(kinds(case).contains(&"duplicate-myid".into()), "{case}");
    }
}
