//! Data directories on a real disk, and exchanged with Debian's ZooKeeper.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{FileExt, PermissionsExt};

use zabscope::client::Client;
use zabscope_node::codec::client::{CreateOp, Op, Reply, create_flags};
use zabscope_node::model::{Acl, Identity, Perms};

use crate::harness::Kind::{Apache, Ours};
use crate::harness::{Ensemble, Server, wait_until, write};

const LOGIN: &str = "user:password";

fn logged_in(server: &Server) -> Client {
    let mut client = server.connect();
    client.call(&Op::Auth { scheme: "digest", credential: LOGIN.as_bytes() }).unwrap();
    client
}

/// Makes every type of transaction under `root`. The session that is returned owns a node.
fn write_every_type(server: &Server, root: &str) -> Client {
    let paths = ["a", "gone", "mine", "box", "box/in", "ttl", "multi", "never", "theirs", "seq"];
    let [a, gone, mine, container, inside, ttl, multi, never, theirs, seq] =
        &paths.map(|name| format!("{root}/{name}"));
    let private = Acl::granting(Perms::ALL, Identity::digest(LOGIN));
    let create = |path, flags, ttl_ms| {
        Op::Create(CreateOp { path, data: None, acl: Acl::open(), flags, ttl_ms, with_stat: true })
    };
    let mut leaver = server.connect();
    let mut client = logged_in(server);
    for op in [
        Op::create(root, b"", 0),
        create(a, 0, None),
        Op::SetData { path: a, data: Some(b"set"), version: 0 },
        Op::SetAcl { path: a, acl: private, version: 0 },
        Op::create(gone, b"x", 0),
        Op::Delete { path: gone, version: 0 },
        Op::create(mine, b"x", create_flags::EPHEMERAL),
        Op::create(seq, b"x", create_flags::SEQUENTIAL),
        create(container, create_flags::CONTAINER, None),
        Op::create(inside, b"x", 0),
        create(ttl, create_flags::TTL, Some(1 << 30)),
        Op::Multi(vec![Op::create(multi, b"m", 0), Op::Check { path: a, version: 1 }]),
        Op::Multi(vec![Op::create(never, b"m", 0), Op::Check { path: a, version: 9 }]),
        create(gone, create_flags::CONTAINER, None),
        Op::create(&format!("{gone}/in"), b"", 0),
        Op::Delete { path: &format!("{gone}/in"), version: 0 },
    ] {
        client.call(&op).unwrap().result.unwrap();
    }
    client.call(&Op::create(a, b"again", 0)).unwrap().result.unwrap_err();
    leaver.call(&Op::create(theirs, b"x", create_flags::EPHEMERAL)).unwrap().result.unwrap();
    leaver.call(&Op::CloseSession).unwrap();
    let exists = Op::Exists { path: gone, watch: false };
    wait_until("the empty container to go", || client.call(&exists).unwrap().result.is_err());
    client
}

/// Every node's data, Stat and ACL, but for the one that each server writes for itself.
fn whole_tree(server: &Server) -> BTreeMap<String, String> {
    let (mut client, mut tree) = (logged_in(server), BTreeMap::new());
    let mut unread = vec!["/".to_owned()];
    while let Some(path) = unread.pop() {
        let list = Op::GetChildren { path: &path, watch: false, with_stat: false };
        let Ok(Reply::Names(names, _)) = client.call(&list).unwrap().result else {
            panic!("{path}")
        };
        let children = names.iter().map(|name| format!("{}/{name}", path.trim_end_matches('/')));
        unread.extend(children.filter(|child| child != "/zookeeper/config"));
        let reads = [Op::GetData { path: &path, watch: false }, Op::GetAcl { path: &path }];
        let node = reads.map(|op| format!("{:?}", client.call(&op).unwrap().result.unwrap()));
        tree.insert(path, node.join(" "));
    }
    tree
}

#[test]
fn each_kind_opens_what_the_other_wrote() {
    let mut e = Ensemble::new(&[Apache]).with("extendedTypesEnabled=true");
    e = e.with("znode.container.checkIntervalMs=100");
    e[1].jvm_flags.push("-Dznode.container.checkIntervalMs=100".into());
    let mut tree = None;
    // First from the log alone, then from snapshots in the middle of it.
    for (turn, kind) in [Apache, Ours, Apache, Ours, Apache].into_iter().enumerate() {
        e[1].kind = kind;
        e = e.with(if turn < 2 { "snapCount=100000" } else { "snapCount=10" }).started();
        if let Some(before) = tree {
            assert_eq!(whole_tree(&e[1]), before, "turn {turn}");
        }
        let _owner = write_every_type(&e[1], &format!("/turn-{turn}"));
        tree = Some(whole_tree(&e[1]));
        if kind == Apache {
            assert_eq!(e[1].figure("mntr", "zk_digest_mismatches_count").unwrap(), "0");
        }
        e[1].kill();
    }
    assert_eq!(tree.unwrap().len(), 3 + 5 * 8);
    assert!(e[1].files("snapshot.").len() > 5);
}

#[test]
fn a_torn_tail_is_trimmed_and_damage_stops_the_server() {
    let mut e = Ensemble::ours(1).started();
    write(&mut e[1].connect(), 20, b"kept");
    write(&mut e[1].connect(), 1, b"torn away");
    e[1].kill();
    let path = e[1].files("log.").remove(0);
    let find = |text: &[u8]| fs::read(&path).unwrap().windows(text.len()).position(|at| at == text);
    let file = fs::File::options().write(true).open(&path).unwrap();
    file.set_len(find(b"torn away").unwrap() as u64).unwrap();
    e = e.started();
    assert_eq!(e[1].replica().len(), 20);
    assert!(e[1].log().contains("trimmed the torn tail of log.1"));
    assert_eq!(e[1].files("trimmed.").len(), 1);
    e[1].kill();

    file.write_all_at(b"K", find(b"kept").unwrap() as u64).unwrap();
    let before = fs::read(&path).unwrap();
    let said = e.refusal(1);
    assert!(said.contains("version-2/log.1: damaged") && said.contains("Nothing was deleted"));
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn files_that_recovery_would_miss_are_refused_by_name() {
    let mut e = Ensemble::ours(1).started();
    write(&mut e[1].connect(), 1, b"x");
    e[1].kill();
    let elsewhere = format!("dataLogDir={}/logs", e[1].dir.display());
    assert!(e.with(&elsewhere).refusal(1).contains("log.1: this file would be ignored"));
}

#[test]
fn a_second_server_is_kept_out_of_either_directory() {
    let first = Ensemble::ours(1);
    let (data, logs) = (first[1].dir.clone(), first[1].dir.join("logs"));
    let first = first.with(&format!("dataLogDir={}", logs.display())).started();
    for setting in [format!("dataDir={}", data.display()), format!("dataLogDir={}", logs.display())]
    {
        let mut second = Ensemble::ours(1).with(&setting);
        second.start(1);
        assert!(!second[1].await_exit().success());
        assert!(second[1].log().contains("another server is using it"));
    }
    write(&mut first[1].connect(), 1, b"x");
    assert!(logs.join("version-2/log.1").exists());
}

#[test]
fn a_full_disk_stops_the_server_before_it_answers() {
    let mut e = Ensemble::ours(1).started();
    e[1].kill();
    e.start_tampered(1, "pwrite64", "error=ENOSPC:when=9+");
    let (mut client, op) = (e[1].connect(), Op::create("/n", b"", create_flags::SEQUENTIAL));
    let acknowledged = (0..10).take_while(|_| client.call(&op).is_ok()).count();
    assert!(!e[1].await_exit().success());
    assert!(e[1].log().contains("log.1: No space left on device"));
    assert_eq!((acknowledged, e.started()[1].replica().len()), (3, 3));
}

#[test]
fn autopurge_leaves_enough_to_recover() {
    let mut e = Ensemble::ours(1).with("snapCount=4").started();
    let mut client = e[1].connect();
    while e[1].files("snapshot.").len() < 6 {
        write(&mut client, 1, b"x");
    }
    let before = e[1].replica();
    e[1].kill();
    e = e.with("snapCount=100000").with("autopurge.purgeInterval=1").started();
    e[1].await_log("purged");
    assert_eq!(e[1].files("snapshot.").len(), 3);
    e[1].kill();
    assert_eq!(e.started()[1].replica(), before);
}

#[test]
fn no_other_user_can_read_the_data() {
    let mut e = Ensemble::ours(2).started();
    write(&mut e[1].connect(), 1, b"private");
    e[1].kill();
    let paths = [e[1].files(""), vec![e[1].dir.join("version-2")]].concat();
    assert!(paths.len() >= 7, "{paths:?}");
    for path in paths {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_large_log_brings_a_snapshot_however_few_its_transactions() {
    for (setting, megabytes) in [("snapCount=100000", 135), ("snapSizeLimitInKb=2048", 3)] {
        let e = Ensemble::ours(1).with(setting).started();
        let (mut client, data) = (e[1].connect(), vec![7; 1_000_000]);
        for _ in 0..megabytes {
            client.call(&Op::SetData { path: "/", data: Some(&data), version: -1 }).unwrap();
        }
        wait_until("a second snapshot", || e[1].files("snapshot.").len() == 2);
    }
}

#[test]
fn a_missing_directory_is_not_made_where_that_is_forbidden() {
    let mut e = Ensemble::ours(1).with("datadir.autocreate=false");
    assert!(e.refusal(1).contains("version-2 is missing, and datadir.autocreate is false"));
}
