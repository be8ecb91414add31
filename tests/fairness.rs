//! Well-behaved clients under heavy load: each is served, and none suffers for the others' load.

use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use zabscope::client::Client;
use zabscope_node::codec::client::{Op, create_flags};
use zabscope_node::codec::jute::Put;

use crate::harness::{Ensemble, PATIENCE, dial, wait_until, write};

fn set(data: &[u8]) -> Op<'_> {
    Op::SetData { path: "/", data: Some(data), version: -1 }
}

#[test]
fn a_large_request_waits_one_turn_behind_a_flood_of_small_ones() {
    const FLOODERS: u64 = 150;
    const IN_FLIGHT: u64 = 300;
    let e = Ensemble::ours(1).with("maxClientCnxns=0").started();
    let (mut patient, stop, passed) = (e[1].connect(), AtomicBool::new(false), AtomicU64::new(0));
    let flooders = Vec::from_iter((0..FLOODERS).map(|_| e[1].connect()));
    thread::scope(|scope| {
        for mut client in flooders {
            let (stop, passed) = (&stop, &passed);
            scope.spawn(move || {
                while !stop.load(Relaxed) {
                    while client.outstanding() < IN_FLIGHT as usize {
                        client.queue(&set(b"small"));
                    }
                    client.flush().unwrap();
                    (0..50).for_each(|_| drop(client.receive().unwrap()));
                    passed.fetch_add(50, Relaxed);
                }
            });
        }
        wait_until("the flood", || passed.load(Relaxed) > FLOODERS * IN_FLIGHT);
        let before = passed.load(Relaxed);
        let answered = patient.call(&set(&[7; 1_000_000])).is_ok();
        let overtakers = passed.load(Relaxed) - before;
        stop.store(true, Relaxed);
        assert!(answered && overtakers < 3 * FLOODERS * IN_FLIGHT, "{overtakers}");
    });
}

#[test]
fn a_request_may_take_longer_to_send_than_the_sessions_timeout() {
    let e = Ensemble::ours(1).started();
    drop(e[1].connect());
    let client = Client::connect(e[1].client.address, Duration::from_secs(4), PATIENCE).unwrap();
    let (mut stream, mut frame) = (client.stream(), Vec::new());
    frame.put_buffer(Some(&set(&[7; 60_000]).encode(1)));
    // A slow link: 10 kB a second.
    for piece in frame.chunks(1000) {
        stream.write_all(piece).unwrap();
        thread::sleep(Duration::from_millis(100));
    }
    let mut reply = [0; 20];
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.read_exact(&mut reply).unwrap();
    assert_eq!(reply[16..], [0; 4], "the error code");
}

/// A session with this many ephemerals closes, and every watcher on the leader must hear of each.
/// The leader must then shrink again. Returns its memory in MiB before and at its peak.
fn burst(ephemerals: usize, path_len: usize, watchers: usize) -> [u64; 2] {
    let e = Ensemble::ours(3).with("maxClientCnxns=0").started();
    let leader = &e[e.await_leader()];
    let (mut owner, path) = (leader.connect(), format!("/{}", "e".repeat(path_len - 11)));
    let batch = Op::Multi(vec![Op::create(&path, b"", create_flags::EPHEMERAL_SEQUENTIAL); 100]);
    (0..ephemerals / 100).for_each(|_| drop(owner.call(&batch).unwrap().result.unwrap()));
    let mut watchers = Vec::from_iter((0..watchers).map(|_| leader.connect()));
    for watcher in &mut watchers {
        watcher.call(&Op::AddWatch { path: "/", recursive: true }).unwrap();
    }
    let (before, epoch) = (leader.memory_mib("VmRSS"), leader.zxid().unwrap().epoch());
    owner.queue(&Op::CloseSession);
    owner.flush().unwrap();
    thread::scope(|scope| {
        for watcher in watchers {
            scope.spawn(move || {
                let (mut stream, bytes) = (watcher.stream(), ephemerals * (32 + path_len));
                stream.set_read_timeout(Some(PATIENCE)).unwrap();
                let heard =
                    std::io::copy(&mut (&mut stream).take(bytes as u64), &mut std::io::sink());
                assert_eq!(heard.unwrap(), bytes as u64);
            });
        }
    });
    assert_eq!(leader.zxid().unwrap().epoch(), epoch);
    wait_until("the memory to be returned", || leader.memory_mib("VmRSS") <= before + 16);
    [before, leader.memory_mib("VmHWM")]
}

#[test]
fn a_burst_of_events_reaches_every_watcher_and_is_stored_once() {
    // Each watcher gets 20 MB, and all of them 1 GB.
    let [before, peak] = burst(2000, 10_000, 50);
    assert!(peak < before + 150, "{before} MiB became {peak}");
}

#[test]
#[ignore = "slow without optimisation"]
fn events_for_100_000_ephemerals_reach_200_watchers_within_300_mib() {
    let [before, peak] = burst(100_000, 150, 200);
    println!("{before} MiB before, {peak} at the peak");
    assert!(peak < 300);
}

#[test]
fn connections_cannot_take_the_descriptors_that_storage_needs() {
    let mut e = Ensemble::ours(2).with("snapCount=4").with("maxClientCnxns=0");
    e.start(1);
    e.start_under(2, &["prlimit", "--nofile=64"]);
    let mut client = e[2].connect();
    let ports = [&e[2].http, &e[2].client, &e[2].election, &e[2].quorum];
    let _idle = ports.map(|port| Vec::from_iter((0..70).map(|_| dial(port.address))));
    e[2].await_log("refuses a connection to the HTTP port");
    e[2].await_log("the limit on open files");
    (0..40).for_each(|_| write(&mut client, 1, b"x"));
    assert!(e[2].files("log.").len() > 3);

    e[2].kill();
    e.start_under(2, &["prlimit", "--nofile=20"]);
    assert_eq!(e[2].await_exit().code(), Some(1));
    assert!(e[2].log().contains("raise it to at least 48"));
}
