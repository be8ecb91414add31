//! Each client's order, and which reply answers which request.

use super::*;

#[test]
fn writes_are_pipelined_and_each_read_sees_exactly_those_before_it() {
    let mut rig = Rig::new();
    let client = rig.connect(FOLLOWER);
    let (read, sync) = (get("/a", false), Op::Sync { path: "/" });
    let ops =
        [create("/a", PERSISTENT), read.clone(), set("/a", b"1"), sync, read, set("/a", b"2")];
    ops.iter().for_each(|op| rig.send(client, op));
    assert_eq!(rig.submitted[FOLLOWER].len(), 4);
    assert_eq!(rig.take(client), None);

    rig.settle();
    let replies = ops.map(|op| rig.reply(client, &op).unwrap());
    let versions = replies.map(|reply| reply.stat().map(|stat| stat.version));
    assert_eq!(versions, [None, Some(0), Some(1), None, Some(1), Some(2)]);
}

#[test]
fn a_write_is_judged_against_those_not_yet_committed() {
    let mut rig = Rig::new();
    let client = rig.connect(LEADER);
    let refused_multi = Op::Multi(vec![delete("/a/n0000000000"), delete("/absent")]);
    let ops = [
        create("/a", PERSISTENT),
        create("/a", PERSISTENT),
        create("/a/n", SEQUENTIAL),
        refused_multi,
        delete("/a"),
        create("/a/n", EPHEMERAL_SEQUENTIAL),
        Op::CloseSession,
    ];
    ops.iter().for_each(|op| rig.send(client, op));
    rig.settle();
    let expected = [
        Ok(Reply::Path("/a", None)),
        Err(Code::NODE_EXISTS),
        Ok(Reply::Path("/a/n0000000000", None)),
        Ok(Reply::Multi(vec![Err(Code::OK), Err(Code::NO_NODE)])),
        Err(Code::NOT_EMPTY),
        Ok(Reply::Path("/a/n0000000001", None)),
        Ok(Reply::Empty),
    ];
    assert_eq!(ops.map(|op| rig.reply(client, &op)), expected);
    assert_eq!(rig.database().tree().children("/a"), ["n0000000000"]);
    assert!(rig.is_closed(client));
}

#[test]
fn a_write_in_flight_from_an_older_connection_answers_nothing_on_the_new_one() {
    for new_server in [FOLLOWER, 2] {
        let mut rig = Rig::new();
        let mut client = rig.connect(FOLLOWER);
        for (old, new) in [("/old", "/new"), ("/older", "/newer")] {
            rig.send(client, &create(old, PERSISTENT));
            rig.propose_from(client.server);
            client = rig.resume(new_server, client);
            assert_eq!(rig.call(client, &create(new, PERSISTENT)), Ok(Reply::Path(new, None)));
            assert!(rig.has(old));
        }
    }
}

#[test]
fn a_write_delayed_at_the_old_server_is_refused_once_the_session_has_moved() {
    let mut rig = Rig::new();
    let old = rig.connect(2);
    rig.send(old, &create("/late", PERSISTENT));
    let new = rig.resume(FOLLOWER, old);
    assert_eq!(rig.call(new, &create("/new", PERSISTENT)), Ok(Reply::Path("/new", None)));
    assert!(!rig.has("/late"));
    assert_eq!((rig.take(old), rig.is_closed(old), rig.is_closed(new)), (None, true, false));
}

#[test]
fn requests_sent_before_the_connect_response_are_answered_after_it() {
    let mut rig = Rig::new();
    let (client, op) = (rig.dial(FOLLOWER), create("/a", EPHEMERAL));
    rig.send_frame(client, ConnectRequest::default().encode());
    rig.send(client, &op);
    rig.settle();
    assert!(!ConnectResponse::decode(&rig.take(client).unwrap()).unwrap().is_expired());
    assert_eq!(rig.reply(client, &op), Ok(Reply::Path("/a", None)));
}

/// ZOOKEEPER-2623.
#[test]
fn a_bare_check_never_becomes_a_transaction() {
    let mut rig = Rig::new();
    let (client, check) = (rig.connect(FOLLOWER), Op::Check { path: "/", version: -1 });
    assert_eq!(rig.call(client, &check), Err(Code::UNIMPLEMENTED));
    assert_eq!(rig.committed.len(), 1);

    // An Apache 3.8.0 follower would forward it.
    let (session, body) = (client.session.session, check.encode(1).slice(8..));
    let request = Request { session, cxid: 1, op: op::CHECK, body, auth: Arc::new([]) };
    rig.submitted[FOLLOWER].push_back(request);
    rig.settle();
    assert_eq!(Record::of(&rig.committed[1]).body, Body::Error(Code::UNIMPLEMENTED));
}

#[test]
fn what_we_lack_is_refused() {
    let other = |op| Op::Other { op, body: &[] };
    let refusals = [
        (Op::Reconfig(crate::codec::client::ReconfigOp::NOTHING), Code::RECONFIG_DISABLED, false),
        (create("/zookeeper/quota/app", PERSISTENT), Code::UNIMPLEMENTED, false),
        (create_with("/ttl", Acl::open(), TTL, Some(1)), Code::UNIMPLEMENTED, false),
        (other(op::SASL), Code::AUTH_FAILED, true),
        (Op::Auth { scheme: "x509", credential: b"" }, Code::AUTH_FAILED, true),
        (other(op::CREATE_SESSION), Code::UNIMPLEMENTED, true),
        (other(op::DELETE_CONTAINER), Code::UNIMPLEMENTED, true),
        (other(999), Code::UNIMPLEMENTED, true),
    ];
    let mut rig = Rig::new();
    for (op, code, closes) in refusals {
        let client = rig.connect(FOLLOWER);
        assert_eq!((rig.call(client, &op), rig.is_closed(client)), (Err(code), closes), "{op:?}");
    }
    let read_only = ConnectRequest { read_only: Some(true), ..Default::default() };
    assert_eq!(rig.greet(FOLLOWER, read_only).unwrap().session.read_only, Some(false));
}
