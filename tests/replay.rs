//! `zabscope replay`, as a command. The importer's own tests cover the forms of logs.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::harness::{Ensemble, write};

pub fn logs_of(case: &str) -> Vec<PathBuf> {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases/apache-logs").join(case);
    let paths = dir.canonicalize().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "log")).collect()
}

pub fn texts_of(case: &str) -> Vec<(String, String)> {
    let name = |log: &Path| log.file_name().unwrap().to_str().unwrap().to_owned();
    logs_of(case).iter().map(|log| (name(log), fs::read_to_string(log).unwrap())).collect()
}

fn replay(logs: &[PathBuf]) -> Output {
    Command::new(crate::binary()).args(["replay", "--json"]).args(logs).output().unwrap()
}

pub fn outcome(logs: &[PathBuf]) -> Value {
    let output = replay(logs);
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn json_has_the_recorded_truth() {
    for case in ["trunc", "stuck-alone", "observer"] {
        let logs = logs_of(case);
        let truth = fs::read(logs[0].with_file_name("truth.json")).unwrap();
        let (truth, found) = (serde_json::from_slice::<Value>(&truth).unwrap(), outcome(&logs));
        for key in ["winner", "epoch", "sync", "elections"] {
            assert_eq!(found[key], truth[key], "{case}: {key}");
        }
        assert!(found["skipped"].as_u64() > Some(0) && found["skipped"] != found["lines"]);
    }
}

#[test]
fn packed_and_utf16_files_are_read() {
    let dir = tempfile::tempdir().unwrap();
    let leader = logs_of("trunc").into_iter().find(|log| log.ends_with("server-3.log")).unwrap();
    let text = fs::read_to_string(leader).unwrap();
    let (packed, wide) = (dir.path().join("zk.log.1.gz"), dir.path().join("zk.txt"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    fs::write(&packed, gzip.finish().unwrap()).unwrap();
    let units =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(&wide, units).unwrap();
    for log in [packed, wide] {
        assert_eq!(outcome(&[log])["sync"], json!({"1": "DIFF", "2": "TRUNC"}));
    }
}

#[test]
fn a_file_that_is_no_log_gets_a_message_that_stays_text() {
    let dir = tempfile::tempdir().unwrap();
    let junk = dir.path().join("\x1b[2Jjunk");
    fs::write(&junk, b"\x1b]0;title\x07\xff\0\nmore\n").unwrap();
    let refused = replay(std::slice::from_ref(&junk));
    let message = String::from_utf8(refused.stderr).unwrap();
    assert_eq!((refused.status.code(), refused.stdout.len()), (Some(1), 0));
    assert!(message.contains("failure (2 read)") && message.contains("Expected"), "{message}");

    let beside = replay(&[logs_of("trunc"), vec![junk]].concat());
    let note = String::from_utf8(beside.stderr).unwrap();
    assert!(beside.status.success() && note.contains("junk: none of its 2 lines"), "{note}");
    assert!(!(message + &note).contains('\x1b'));
}

#[test]
fn our_own_logs_are_read_too() {
    let mut e = Ensemble::ours(3).started();
    let first = e.await_leader();
    e[first].kill();
    let second = e.await_leader();
    write(&mut e[second].connect(), 2, b"x");
    e.start(first);
    e.await_leader();
    let logs = Vec::from_iter(e.servers.iter().map(|server| server.dir.join("log")));
    for logs in [&logs[..], &logs[first - 1..first]] {
        let found = outcome(logs);
        let mode = found["sync"][first.to_string()].as_str().unwrap();
        assert!(found["winner"] == second && e[first].log().contains(&format!("begins {mode} ")));
        assert_eq!(found["elections"][0]["winner"], first);
    }
    let doctor =
        |log: &Path| Command::new(crate::binary()).arg("doctor").arg(log).output().unwrap();
    assert!(doctor(&logs[second - 1]).status.success());

    e[first].kill();
    let _taken = std::net::TcpListener::bind(e[first].client.address).unwrap();
    e.refusal(first);
    let report = String::from_utf8(doctor(&logs[first - 1]).stdout).unwrap();
    assert!(report.contains("FAULT  The client port cannot be opened"), "{report}");
}
