//! A server's HTTP port.

use std::io::Write;

use tokio_tungstenite::tungstenite::{self, client::IntoClientRequest};
use zabscope_node::{DecisionKind, ServerId};
use zabscope_trace::Cause;

use crate::harness::{Ensemble, Server, Viewer, await_close, dial, http, write};

const SECRET: &str = "nobody-may-see-this";

fn upgrade_status(server: &Server, header: &'static str, value: &str) -> u16 {
    let address = server.http.address;
    let mut request = format!("ws://{address}/inspect").into_client_request().unwrap();
    request.headers_mut().insert(header, value.parse().unwrap());
    match tungstenite::client(request, dial(address)) {
        Ok((_, response)) => response.status().as_u16(),
        Err(tungstenite::HandshakeError::Failure(tungstenite::Error::Http(refusal))) => {
            refusal.status().as_u16()
        }
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn a_late_viewer_sees_the_last_election_and_the_present_zxid() {
    let e = Ensemble::ours(3).started();
    let leader = &e[e.await_leader()];
    let mut client = leader.connect();
    write(&mut client, 50, SECRET.as_bytes());
    let last = leader.zxid();

    let mut viewer = leader.inspect();
    assert_eq!((viewer.hello.server, viewer.hello.demo), (Some(ServerId(leader.id as i64)), false));
    for kind in [DecisionKind::ElectionStarted, DecisionKind::Elected, DecisionKind::Established] {
        viewer.await_decision(kind);
    }
    viewer.await_record(|record| record.status.as_ref().is_some_and(|s| s.last_zxid == last));
    write(&mut client, 1, SECRET.as_bytes());
    viewer.await_decision(DecisionKind::Committed);
    assert!(!serde_json::to_string(&viewer.seen).unwrap().contains(SECRET));
}

#[test]
fn transactions_past_the_budget_become_a_gap() {
    let e = Ensemble::ours(1).started();
    let (mut viewer, _stuck) = (e[1].inspect(), e[1].inspect());
    write(&mut e[1].connect(), 4000, b"");
    // The first step that is left out is reported at once.
    viewer.await_record(|record| record.cause == Cause::Gap { lost: 1 });
}

#[test]
fn foreign_origins_and_host_names_are_refused() {
    let e = Ensemble::ours(1).with("zabscope.allowedOrigins=https://ops.example").started();
    for origin in ["http://localhost:1", "https://ops.example"] {
        assert_eq!(upgrade_status(&e[1], "origin", origin), 101);
    }
    assert_eq!(upgrade_status(&e[1], "origin", "https://example.org"), 403);
    assert_eq!(upgrade_status(&e[1], "host", "example.org"), 403);
    assert_eq!(http(e[1].http.address, "GET /", &["Host: example.org"], "").0, 403);
    assert_eq!(http(e[1].http.address, "GET /", &[], "").0, 200);
    assert_eq!(http(e[1].http.address, "POST /command", &[], "").0, 404);
}

#[test]
fn viewers_and_connections_past_their_limits_are_turned_away() {
    let e = Ensemble::ours(1).started();
    let _viewers: Vec<_> = (0..16).map(|_| e[1].inspect()).collect();
    assert_eq!(upgrade_status(&e[1], "origin", "http://localhost"), 503);

    let _idle: Vec<_> = (0..64).map(|_| dial(e[1].http.address)).collect();
    let mut extra = dial(e[1].http.address);
    let _ = extra.write_all(b"GET / HTTP/1.0\r\n\r\n");
    assert_eq!(std::io::Read::read(&mut extra, &mut [0]).unwrap_or(0), 0);
    await_close(&extra);
}

#[test]
fn a_port_that_the_user_named_must_be_free() {
    let mut e = Ensemble::ours(1);
    let _taken = std::net::TcpListener::bind(e[1].http.address).unwrap();
    e.start(1);
    assert!(!e[1].await_exit().success());
    assert!(e[1].log().contains("admin.serverPort"));
}

#[test]
fn servers_that_share_the_default_port_each_log_their_own() {
    let mut e = Ensemble::ours(2);
    let addresses = [1, 2].map(|id| {
        e.write_cfg(id);
        let cfg = std::fs::read_to_string(e[id].cfg()).unwrap();
        std::fs::write(e[id].cfg(), cfg.replace("admin.serverPort", "#")).unwrap();
        let command = e[id].command();
        e[id].spawn(command);
        e[id].await_log("is LOOKING");
        let log = e[id].log();
        log.split("http://").nth(1).unwrap().split('/').next().unwrap().parse().unwrap()
    });
    for (id, address) in (1..).zip(addresses) {
        assert_eq!(Viewer::connect(address).hello.server, Some(ServerId(id)));
        assert!(address.ip().is_loopback());
    }
}

#[test]
fn oversized_headers_and_messages_are_refused() {
    let e = Ensemble::ours(1).started();
    let address = e[1].http.address;
    let mut stream = dial(address);
    let _ = stream.write_all(format!("GET / HTTP/1.0\r\nX: {}", "x".repeat(200_000)).as_bytes());
    await_close(&stream);

    let (mut socket, _) =
        tungstenite::client(format!("ws://{address}/inspect"), dial(address)).unwrap();
    socket.send("x".repeat(1025).into()).unwrap();
    await_close(socket.get_ref());
}
