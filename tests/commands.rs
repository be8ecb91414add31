//! `/commands`, the port of `metricsProvider.httpPort`, and the less common four-letter words.

use serde_json::{Value, json};
use zabscope::demo::FreePort;
use zabscope_node::codec::client::{Op, create_flags};

use crate::harness::{Ensemble, Server, http, wait_until};

fn command(server: &Server, name: &str) -> Value {
    let (status, body) = http(server.http.address, &format!("GET /commands/{name}"), &[], "");
    assert_eq!(status, 200, "{name}");
    serde_json::from_str(&body).unwrap()
}

/// The expected answers are Apache 3.9.4's in the same situation.
#[test]
fn commands_and_words_answer_as_apaches_do() {
    let metrics = FreePort::find().unwrap();
    let mut e = Ensemble::ours(2);
    e[1].settings.push("4lw.commands.whitelist=hash".into());
    e[2].settings = vec![
        format!("metricsProvider.httpPort={}", metrics.port()),
        "metricsProvider.httpHost=127.0.0.1".into(),
    ];
    let mut e = e.started();
    let mut client = e[2].connect();
    client.call(&Op::create("/b", b"x", create_flags::EPHEMERAL)).unwrap().result.unwrap();
    client.call(&Op::GetData { path: "/b", watch: true }).unwrap().result.unwrap();
    let session = client.session.session.0;
    for (name, pointer, expected) in [
        ("ruok", "", json!({ "command": "ruok", "error": null })),
        ("nosuch", "", json!({ "command": "nosuch", "error": "Unknown command: nosuch" })),
        (
            "lead",
            "",
            json!({ "is_leader": true, "leader_id": 2, "leader_ip": "127.0.0.1", "command": "leader", "error": null }),
        ),
        ("conf", "/client_port", json!(e[2].client.port())),
        ("cons", "/connections/0/session_id", json!(session)),
        ("dump", "/session_id_to_ephemeral_paths", json!({ session.to_string(): ["/b"] })),
        ("isro", "/read_only", json!(false)),
        ("mntr", "/num_alive_connections", json!(1)),
        ("mntr", "/peer_state", json!("leading - broadcast")),
        ("srvr", "/node_count", json!(6)),
        ("stat", "/server_stats/last_processed_zxid", json!(0x1_0000_0002_i64)),
        ("voting_view", "/current_config/1/election_addresses", json!([e[1].election.address])),
        ("wchc", "/session_id_to_watched_paths", json!({ session.to_string(): ["/b"] })),
        ("wchp", "/path_to_session_ids", json!({ "/b": [session] })),
        ("wchs", "/num_total_watches", json!(1)),
        ("zabstate", "/last_zxid", json!("0x100000002")),
    ] {
        assert_eq!(command(&e[2], name).pointer(pointer), Some(&expected), "{name}");
    }
    let index = http(e[2].http.address, "GET /commands", &[], "").1;
    for name in index.split('"').filter_map(|part| part.strip_prefix("/commands/")) {
        let answer = command(&e[2], name);
        assert!(
            answer["error"].is_null() && (name == "ruok" || answer.as_object().unwrap().len() > 2),
            "{answer}"
        );
    }
    assert_eq!(command(&e[1], "dump")["error"], "dump is not in 4lw.commands.whitelist");

    for (word, expected) in [
        ("wchc", format!("{session:#x}\n\t/b\n\n")),
        ("wchp", format!("/b\n\t{session:#x}\n\n")),
        ("crst", "Connection stats reset.\n".into()),
    ] {
        assert_eq!(e[2].word(word).unwrap(), expected);
    }
    client.call(&Op::GetData { path: "/b", watch: false }).unwrap().result.unwrap();
    assert!(e[2].word("cons").unwrap().contains("recved=1,sent=1,"));
    assert!(e[2].word("dirs").unwrap().starts_with("datadir_size: "));
    wait_until("equal digests", || e[1].word("hash") == e[2].word("hash"));

    assert!(http(metrics.address, "GET /metrics", &[], "").1.contains("znode_count 6"));
    assert_eq!(http(metrics.address, "GET /commands/ruok", &[], "").0, 404);
    e[1].kill();
    e[2].await_not_serving();
    assert_eq!(
        command(&e[2], "ruok")["error"],
        "This ZooKeeper instance is not currently serving requests"
    );
    assert_eq!(command(&e[2], "zabstate")["voting"], false);
}

#[test]
fn a_json_log_has_one_object_on_each_line_and_can_be_replayed() {
    let mut e = Ensemble::ours(2);
    for id in [1, 2] {
        e.write_cfg(id);
        let mut command = e[id].command();
        command.args(["--log-format", "json"]);
        e[id].spawn(command);
    }
    e.await_leader();
    e[2].await_log("serves epoch 1");
    e[2].kill();
    assert!(
        e[2].log()
            .lines()
            .all(|line| serde_json::from_str::<Value>(line).unwrap()["message"].is_string())
    );
    assert_eq!(crate::replay::outcome(&[e[2].dir.join("log")])["winner"], 2);
}

#[test]
fn completions_name_the_commands() {
    let script = crate::harness::run(
        std::process::Command::new(crate::binary()).args(["completions", "bash"]),
    );
    assert!(script.contains("doctor") && script.contains("--log-format"));
}
