//! Nodes that end by themselves, built-in nodes, and trees of odd shapes.

use super::*;
use crate::codec::snapshot::{Decoder, Encoder};

#[test]
fn the_empty_tree_has_apaches_digest() {
    assert_eq!(Database::default().digest(), 1_371_985_504);
}

#[test]
fn the_config_node_is_each_servers_own() {
    let mut rig = Rig::with(|config| {
        let lines = format!("I am {}\n", config.id);
        config.published = Some(zabscope_zab::Roster { lines, ..Default::default() }.into());
    });
    let client = rig.connect(2);
    assert!(matches!(
        rig.call(client, &get(path::CONFIG, false)),
        Ok(Reply::Data(Some(b"I am 2\nversion=0"), _))
    ));
    assert_eq!(rig.call(client, &set(path::CONFIG, b"")), Err(Code::NO_AUTH));
    assert_eq!(rig.servers[2].database(), rig.database());
}

#[test]
fn used_containers_and_idle_ttl_nodes_are_reaped() {
    let mut rig = Rig::with(|config| {
        (config.extended_types, config.container_check_interval) = (true, TICK);
    });
    let client = rig.connect(FOLLOWER);
    let container = |path| create_with(path, Acl::open(), CONTAINER, None);
    let ttl = |path| create_with(path, Acl::open(), TTL, Some(2500));
    rig.run(client, &[container("/unused"), container("/used"), container("/full")]);
    rig.run(client, &[create("/used/a", PERSISTENT), delete("/used/a"), ttl("/full/a")]);
    rig.run(client, &[ttl("/idle"), ttl("/parent"), create("/parent/a", PERSISTENT)]);
    rig.wait(2000);
    rig.run(client, &[set("/full/a", b"1")]);
    rig.wait(1000);
    assert_eq!(rig.database().tree().children("/"), ["full", "parent", "unused", "zookeeper"]);
    rig.begin_epoch();
    rig.wait(4000);
    assert_eq!(rig.database().tree().children("/"), ["parent", "unused", "zookeeper"]);
}

#[test]
fn a_ttl_node_that_is_set_just_before_the_sweeps_delete_survives() {
    let mut rig = Rig::with(|config| {
        (config.extended_types, config.container_check_interval) = (true, TICK);
    });
    let client = rig.connect(FOLLOWER);
    rig.run(client, &[create_with("/t", Acl::open(), TTL, Some(1))]);
    rig.send(client, &set("/t", b"1"));
    rig.now = Now { time: rig.now.time + TICK, wall_ms: rig.now.wall_ms + 1000 };
    rig.on(LEADER, Service::timeout);
    assert_eq!(rig.submitted[LEADER].len(), 1);
    rig.propose_from(FOLLOWER);
    rig.settle();
    assert!(rig.has("/t"));
}

#[test]
fn the_super_user_is_bound_by_no_acl() {
    let mut rig = Rig::with(|config| config.super_digest = Some(Identity::digest("root:1").id));
    let (owner, other) = (rig.connect(LEADER), rig.connect(FOLLOWER));
    rig.run(owner, &[login("ann:1"), create_with("/a", creator_only(), PERSISTENT, None)]);
    rig.run(other, &[login("root:2")]);
    assert_eq!(rig.call(other, &set("/a", b"")), Err(Code::NO_AUTH));
    rig.run(other, &[login("root:1"), set("/a", b"")]);
}

#[test]
fn children_are_told_from_descendants_and_from_names_that_sort_between() {
    let mut rig = Rig::new();
    let client = rig.connect(LEADER);
    let paths = ["/a", "/a-", "/a0", "/a/b", "/a/b-", "/a/b/c", "/a/b-/c", "/a/b0", "/a/b/c/d"];
    rig.run(client, &paths.map(|path| create(path, PERSISTENT)));
    let tree = rig.database().tree();
    assert_eq!(tree.children("/"), ["a", "a-", "a0", "zookeeper"]);
    assert_eq!(tree.children("/a"), ["b", "b-", "b0"]);
    assert_eq!(tree.descendant_count("/a/b"), 2);
}

#[test]
fn a_deep_path_needs_no_deep_stack() {
    let on_a_small_stack = || {
        let mut rig = Rig::new();
        let (watcher, writer) = (rig.connect(FOLLOWER), rig.connect(LEADER));
        rig.run(watcher, &[Op::AddWatch { path: "/", recursive: true }]);
        let deepest = "/d".repeat(500);
        for depth in 1..=500 {
            rig.run(writer, &[create(&deepest[..2 * depth], PERSISTENT)]);
        }
        assert_eq!(rig.events(watcher).len(), 500);
        let body = Encoder::new(rig.database().clone()).collect::<Vec<_>>().concat();
        assert_eq!(&Decoder::new(body.len()).feed(&body).unwrap().unwrap().0, rig.database());
    };
    std::thread::Builder::new()
        .stack_size(96 << 10)
        .spawn(on_a_small_stack)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_long_list_of_children_follows_every_change() {
    let mut rig = Rig::new();
    let (client, list) =
        (rig.connect(FOLLOWER), Op::GetChildren { path: "/a", watch: false, with_stat: true });
    rig.run(client, &[create("/a", PERSISTENT)]);
    rig.run(client, &vec![create("/a/n", SEQUENTIAL); 100]);
    let swap = Op::Multi(vec![delete("/a/n0000000001"), create("/a/b", PERSISTENT)]);
    for (change, first, count) in [
        (set("/a", b"1"), "n0000000000", 100),
        (set("/a", b"2"), "n0000000000", 100),
        (delete("/a/n0000000000"), "n0000000001", 99),
        (swap, "b", 99),
    ] {
        rig.run(client, &[change]);
        let Ok(Reply::Names(names, Some(stat))) = rig.call(client, &list) else { panic!() };
        assert_eq!((names[0], names.len(), stat.num_children), (first, count, count as i32));
    }
}
