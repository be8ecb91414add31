//! The measurements that both kinds of server go through.

use std::thread::sleep;
use std::time::Duration;

use crate::harness::Kind;
use crate::load::{Load, keys};
use crate::report::Samples;
use crate::rig::{Rig, WIDE};
use crate::work::Work;
use crate::{Args, Section};

pub const ROUND: Duration = Duration::from_secs(2);
/// How many znodes the loads spread over, and how many make a large tree.
pub const HOT_KEYS: usize = 1000;
pub const TREE_KEYS: usize = 100_000;
/// Sessions, and requests in flight on each.
pub const SWEEP: [(usize, usize); 6] = [(1, 1), (3, 1), (10, 1), (30, 1), (100, 1), (100, 30)];
const SETTLE: Duration = Duration::from_secs(1);
const IDLE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Figures {
    pub start_ms: Samples,
    pub failover_ms: Samples,
    pub idle_mib: Samples,
    pub idle_cpu_percent: Samples,
    pub tree_mib: Samples,
    pub set: Throughput,
    pub get: Throughput,
    pub one_write_ms: Samples,
    pub refill_ms: Samples,
    /// setData and getData a second, for each shape of [`SWEEP`].
    pub sweep: Vec<[f64; 2]>,
}

#[derive(Default)]
pub struct Throughput {
    pub per_second: Samples,
    pub p99_ms: Samples,
    /// All servers' CPU time for one operation.
    pub server_us: Samples,
    /// Operations in one second of the client's own CPU time.
    pub client_ceiling: Samples,
}

impl Throughput {
    pub fn measure(rig: &Rig, load: &mut Load, work: Work, depth: usize, rounds: u32) -> Self {
        let mut figures = Self::default();
        (0..rounds).for_each(|_| figures.add_round(rig, load, work, depth));
        figures
    }

    pub fn add_round(&mut self, rig: &Rig, load: &mut Load, work: Work, depth: usize) {
        let cpu_before = rig.cpu();
        let outcome = load.run(work, depth, ROUND);
        let count = outcome.latencies_ms.len() as f64;
        self.server_us.0.push((rig.cpu() - cpu_before).as_secs_f64() * 1e6 / count);
        self.client_ceiling.0.push(count / outcome.client_cpu.as_secs_f64());
        self.per_second.0.push(outcome.per_second());
        self.p99_ms.0.push(Samples(outcome.latencies_ms).quantile(0.99));
    }
}

pub fn measure(kind: Kind, args: &Args) -> Figures {
    let mut figures = Figures::default();
    let begin =
        |section, name: &str| args.wants(section).then(|| eprintln!("{kind:?}: {name}")).is_some();
    if begin(Section::Start, "start and idle") {
        start(kind, args.rounds, &mut figures);
    }
    let loads = [Section::Throughput, Section::Latency, Section::Sweep, Section::Failover];
    if loads.into_iter().any(|section| args.wants(section)) {
        let keys = keys(HOT_KEYS);
        let mut rig = Rig::holding(kind, 3, &keys);
        warm_up(&rig, &keys, args.warm_up(kind));
        if begin(Section::Throughput, "throughput") {
            let load = &mut rig.load(WIDE, &keys);
            figures.set = Throughput::measure(&rig, load, Work::Set, WIDE, args.rounds);
            figures.get = Throughput::measure(&rig, load, Work::Get, WIDE, args.rounds);
        }
        if begin(Section::Latency, "latency") {
            let mut load = rig.load(1, &keys);
            let median = |_| Samples(load.run(Work::Set, 1, ROUND / 2).latencies_ms).median();
            figures.one_write_ms = Samples((0..args.rounds).map(median).collect());
        }
        if begin(Section::Sweep, "sweep") {
            figures.sweep.extend(SWEEP.map(|(sessions, depth)| {
                let mut load = rig.load(sessions, &keys);
                [Work::Set, Work::Get].map(|work| load.run(work, depth, ROUND / 2).per_second())
            }));
        }
        if begin(Section::Failover, "failover") {
            let fail_over = |_| {
                sleep(SETTLE);
                rig.fail_over()
            };
            figures.failover_ms = Samples((0..args.rounds).map(fail_over).collect());
        }
    }
    if begin(Section::Tree, "a large tree") {
        let keys = keys(TREE_KEYS);
        (figures.tree_mib, figures.refill_ms) =
            tree(&mut Rig::holding(kind, 3, &keys), &keys, args.rounds);
    }
    figures
}

fn start(kind: Kind, rounds: u32, figures: &mut Figures) {
    for round in 1..=rounds {
        let (rig, took) = Rig::start(kind, 3);
        figures.start_ms.0.push(took);
        sleep(SETTLE);
        figures.idle_mib.0.extend(rig.resident_mib());
        if round == rounds {
            let before = rig.cpu();
            sleep(IDLE);
            figures
                .idle_cpu_percent
                .0
                .push((rig.cpu() - before).div_duration_f64(IDLE) * 100.0 / 3.0);
        }
    }
}

/// Runs each workload that will be measured, in turn.
fn warm_up(rig: &Rig, keys: &[String], duration: Duration) {
    let (mut wide, mut lone) = (rig.load(WIDE, keys), rig.load(1, keys));
    let slice = Duration::from_millis(250);
    for _ in 0..duration.as_secs() {
        wide.run(Work::Set, WIDE, slice * 2);
        wide.run(Work::Get, WIDE, slice);
        lone.run(Work::Set, 1, slice);
    }
}

/// Each server's memory, then the times to refill a follower.
pub fn tree(rig: &mut Rig, keys: &[String], rounds: u32) -> (Samples, Samples) {
    sleep(SETTLE);
    let memory = Samples(rig.resident_mib());
    let refill = |_| {
        sleep(SETTLE / 2);
        rig.refill(&keys[keys.len() - 1])
    };
    (memory, Samples((0..rounds).map(refill).collect()))
}
