//! Measurements of zabscope only: at ten times the size, during a snapshot, and with viewers
//! attached.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::compare::{HOT_KEYS, TREE_KEYS, Throughput, tree};
use crate::harness::Kind;
use crate::load::keys;
use crate::report::{Samples, number, table};
use crate::rig::{Rig, WIDE};
use crate::work::Work;

/// Rounds with and without a viewer on every server alternate, so that drift hits both.
pub fn viewer(rounds: u32) -> String {
    eprintln!("Ours: viewers");
    let keys = keys(HOT_KEYS);
    let rig = Rig::holding(Kind::Ours, 3, &keys);
    let load = &mut rig.load(WIDE, &keys);
    let (mut alone, mut watched) = (Throughput::default(), Throughput::default());
    for _ in 0..rounds {
        alone.add_round(&rig, load, Work::Set, WIDE);
        let done = &AtomicBool::new(false);
        std::thread::scope(|scope| {
            for mut viewer in rig.0.servers.iter().map(|server| server.inspect()) {
                scope.spawn(move || viewer.await_record(|_| done.load(Ordering::Relaxed)));
            }
            watched.add_round(&rig, load, Work::Set, WIDE);
            done.store(true, Ordering::Relaxed);
        });
    }
    format!(
        "With a viewer on each of the three servers, setData runs at {}/s against {}/s \
         without: {:+.1}%. The servers' CPU time for each is {} µs against {} µs.",
        watched.per_second,
        alone.per_second,
        (watched.per_second.median() / alone.per_second.median() - 1.0) * 100.0,
        watched.server_us,
        alone.server_us,
    )
}

pub fn tables(rounds: u32) -> String {
    let rounds = rounds.div_ceil(2);
    let (mut loads, mut trees) = (Vec::new(), Vec::new());
    let shapes = [
        (3, TREE_KEYS, WIDE, WIDE),
        (3, TREE_KEYS * 10, WIDE, WIDE),
        (5, HOT_KEYS, WIDE, WIDE),
        (7, HOT_KEYS, WIDE, WIDE),
        (3, HOT_KEYS, 500, 1),
        (3, HOT_KEYS, 5000, 1),
    ];
    for (voters, znodes, sessions, depth) in shapes {
        eprintln!("Ours: {voters} voters, {znodes} znodes, {sessions} sessions");
        let keys = keys(znodes);
        let mut rig = Rig::holding(Kind::Ours, voters, &keys);
        if znodes > HOT_KEYS {
            let (memory, refill) = tree(&mut rig, &keys, rounds);
            let [calm, busy] = p99_by_snapshot(&rig, &keys).map(number);
            trees.push(vec![
                number(znodes as f64),
                memory.to_string(),
                refill.to_string(),
                calm,
                busy,
            ]);
        }
        let load = &mut rig.load(sessions, &keys);
        let mut row =
            vec![voters.to_string(), number(znodes as f64), format!("{sessions} × {depth}")];
        for work in [Work::Set, Work::Get] {
            let figures = Throughput::measure(&rig, load, work, depth, rounds);
            row.extend([figures.per_second, figures.server_us].map(|each| number(each.median())));
        }
        loads.push(row);
    }
    let load_head =
        "Voters|Znodes|Sessions × in flight|setData/s|CPU µs each|getData/s|CPU µs each";
    let tree_head = "Znodes|Resident MiB|Refill, ms|p99 of a write, ms|p99 during a snapshot, ms";
    table(load_head, loads) + &table(tree_head, trees)
}

/// The p99 latency of writes outside snapshots and during them. The load is light, so that the
/// figure reflects the snapshot and not queueing.
fn p99_by_snapshot(rig: &Rig, keys: &[String]) -> [f64; 2] {
    let mut load = rig.load(WIDE, keys);
    let mut latencies = [Samples::default(), Samples::default()];
    let began = Instant::now();
    while began.elapsed() < Duration::from_secs(10)
        || latencies.iter().any(|each| each.0.is_empty())
    {
        let before = rig.is_snapshotting();
        let outcome = load.run(Work::Set, 1, Duration::from_millis(20));
        latencies[usize::from(before || rig.is_snapshotting())].0.extend(outcome.latencies_ms);
    }
    latencies.map(|each| each.quantile(0.99))
}
