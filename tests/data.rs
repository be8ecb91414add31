//! `zabscope data`, `backup` and `restore`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use zabscope_node::codec::client::{Op, create_flags};

use crate::harness::Kind::{Apache, Ours};
use crate::harness::{Ensemble, NEWEST, class_path_of, wait_until, write};

/// The exit code, and all that it printed.
fn zabscope(command: &str, paths: &[&Path], options: &str) -> (i32, String) {
    let output = Command::new(crate::binary())
        .arg(command)
        .args(paths)
        .args(options.split_whitespace())
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn apaches_compressed_snapshots_are_listed_printed_and_served() {
    for method in ["gz", "snappy"] {
        let mut e = Ensemble::new(&[Apache])
            .with("snapCount=20")
            .with(&format!("snapshot.compression.method={method}"));
        e[1].class_path +=
            &format!(":{}", class_path_of(NEWEST).replace('*', "snappy-java-1.1.10.8.jar"));
        let mut e = e.started();
        let mut client = e[1].connect();
        client.call(&Op::create("/a b", b"\x1b[2J\n", create_flags::PERSISTENT)).unwrap();
        client.call(&Op::create("/bytes", &[0xff], create_flags::PERSISTENT)).unwrap();
        (0..60).for_each(|_| write(&mut client, 1, &[b'x'; 3000]));
        let (before, dir) = (e[1].replica(), e[1].dir.clone());
        wait_until("whole snapshots", || zabscope("data", &[&dir], "").0 == 0);
        e[1].kill();

        let report: Value =
            serde_json::from_str(&zabscope("data", &[&e[1].cfg()], "--json").1).unwrap();
        assert_eq!((&report["sound"], &report["znodes"]), (&json!(true), &json!(66)), "{report:#}");
        let (_, txns) = zabscope("data", &[&dir.join("version-2")], "--txns --from 0x2");
        assert!(
            txns.starts_with("0x2 ")
                && txns.contains(r#" create "/a b" data="\u001b[2J\n" acl=["world:anyone:cdrwa"]"#),
            "{txns}"
        );
        let node: Value =
            serde_json::from_str(&zabscope("data", &[&dir], "--json --tree /bytes").1).unwrap();
        assert_eq!(node["data_base64"], "/w==");

        // The older snapshots and the log stand in for a damaged one.
        let newest = e[1].files("snapshot.").pop().unwrap();
        fs::write(&newest, &fs::read(&newest).unwrap()[..200]).unwrap();
        let (code, said) = zabscope("data", &[&dir], "");
        assert!(code == 1 && said.contains("does not need the damaged files"), "{said}");
        e[1].kind = Ours;
        e.start(1);
        assert!(e[1].replica() == before);
    }
}

#[test]
fn a_damaged_log_is_named_and_never_backed_up() {
    let mut e = Ensemble::ours(1).started();
    write(&mut e[1].connect(), 50, &[b'x'; 100]);
    e[1].kill();
    let log = e[1].files("log.").remove(0);
    let mut bytes = fs::read(&log).unwrap();
    bytes[3000] ^= 1;
    fs::write(&log, bytes).unwrap();
    let (dir, backup) = (&*e[1].dir, e[1].dir.join("backup"));
    for (command, paths, options) in
        [("data", &[dir][..], ""), ("data", &[dir], "--txns"), ("backup", &[dir, &backup], "")]
    {
        let (code, said) = zabscope(command, paths, options);
        assert!(code == 1 && said.contains("log.1: damaged at byte"), "{said}");
    }
    assert!(!backup.exists());
}

#[test]
fn backups_taken_under_load_restore_all_that_was_acknowledged_before_them() {
    let mut e = Ensemble::ours(3).with("snapCount=500").started();
    let (leader, is_done) = (e.await_leader(), AtomicBool::new(false));
    let backups = [1, 2, 3, 4, 5].map(|n| e[1].dir.join(format!("backup{n}")));
    let mut before = Default::default();
    std::thread::scope(|scope| {
        let mut client = e[1].connect();
        let is_done = &is_done;
        scope.spawn(move || {
            (0..400)
                .take_while(|_| !is_done.load(Ordering::Relaxed))
                .for_each(|_| write(&mut client, 20, b"x"))
        });
        for backup in &backups {
            before = e[leader].replica();
            let (code, said) = zabscope("backup", &[&e[leader].cfg(), backup], "");
            assert_eq!(code, 0, "{said}");
        }
        is_done.store(true, Ordering::Relaxed);
    });
    let after = e[leader]
        .connect()
        .call(&Op::create("/after", b"", create_flags::PERSISTENT))
        .unwrap()
        .zxid;
    let restore = |e: &Ensemble, id: usize| zabscope("restore", &[&backups[4], &e[id].cfg()], "").1;
    assert!(restore(&e, 1).contains("another server is using it"));
    (1..=3).for_each(|id| e[id].kill());
    assert!(restore(&e, 1).contains("already holds data"));

    // Server 3 is forgotten, and comes back with its later history.
    for id in [1, 2] {
        e[id].wipe();
        assert!(restore(&e, id).starts_with("Wrote "));
        e.start(id);
    }
    e.await_leader();
    e.start(3);
    let restored = e.agreed_replica();
    assert!(
        before.iter().all(|(path, node)| restored.get(path) == Some(node))
            && !restored.contains_key("/after")
    );
    assert!(e[1].zxid().unwrap() > after);
}

#[test]
fn neither_an_interrupted_restore_nor_a_forgotten_log_dir_passes_for_an_empty_tree() {
    let mut e = Ensemble::ours(1);
    let (dir, logs, backup) = (e[1].dir.clone(), e[1].dir.join("logs"), e[1].dir.join("backup"));
    e = e.with(&format!("dataLogDir={}", logs.display())).started();
    write(&mut e[1].connect(), 3, b"x");
    assert!(zabscope("backup", &[&dir, &backup], "").1.contains("give --log-dir"));
    assert!(zabscope("backup", &[&e[1].cfg(), &backup], "").1.starts_with("Wrote 7 znodes"));
    e[1].wipe();
    fs::remove_dir_all(logs).unwrap();

    let mut restore = Command::new("strace");
    restore.args(["-f", "-o", "/dev/null", "-e", "inject=rename:signal=KILL:when=4"]);
    assert!(
        !restore
            .arg(crate::binary())
            .arg("restore")
            .arg(&backup)
            .arg(e[1].cfg())
            .status()
            .unwrap()
            .success()
    );
    assert!(e.refusal(1).contains("restore was interrupted"));
}
