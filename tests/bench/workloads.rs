//! Every kind of request, on a small tree and a large one, and what else a client waits for.

use std::thread::scope;
use std::time::{Duration, Instant};

use zabscope::client::Client;
use zabscope_node::codec::client::{Op, WatchLists, create_flags};

use crate::Args;
use crate::harness::{Kind, PATIENCE};
use crate::report::{Samples, number, table};
use crate::rig::{Rig, WIDE};
use crate::work::{FAN_OUT, FEW, LARGE, NEW, Work, nested_keys, parent};

const ROUND: Duration = Duration::from_millis(700);
const TREES: [usize; 2] = [3_000, 300_000];
/// On the small tree, and on the large one.
const WATCHERS: [usize; 2] = [10, 100];
const WATCHES: [usize; 2] = [100, 10_000];
/// The goal where an fsync, round trips or copying set the floor, and the goal elsewhere.
const FLOOR: f64 = 2.0;
const FREE: f64 = 5.0;

/// A name, the sessions, the requests in flight on each, and the goal.
type Shape = (&'static str, Work, usize, usize, f64);

const LOADS: [Shape; 14] = [
    ("`setData`", Work::Set, WIDE, WIDE, FREE),
    ("`getData`", Work::Get, WIDE, WIDE, FREE),
    ("90% reads, 10% writes", Work::MostlyReads, WIDE, WIDE, FREE),
    ("`multi` of 20 `setData`", Work::Multi, WIDE, 4, FREE),
    ("`multi` of 20 `getData`", Work::MultiRead, WIDE, 4, FREE),
    ("`getChildren` of 1,000", Work::Children, WIDE, 4, FREE),
    ("`getAllChildrenNumber` of 1,000", Work::CountChildren, WIDE, WIDE, FREE),
    ("`exists`", Work::Exists, WIDE, WIDE, FREE),
    ("`getACL`", Work::GetAcl, WIDE, WIDE, FREE),
    ("`setACL`", Work::SetAcl, WIDE, WIDE, FREE),
    ("`sync`", Work::Sync, WIDE, WIDE, FREE),
    ("Create or delete an ephemeral", Work::Ephemeral, WIDE, WIDE, FREE),
    ("One `setData` at a time", Work::Set, 1, 1, FLOOR),
    ("Create or delete an ephemeral, one at a time in 30 sessions", Work::Ephemeral, WIDE, 1, FREE),
];

/// These are measured on the small tree only.
const OTHER_LOADS: [Shape; 7] = [
    ("Create or delete a znode", Work::Cycle(create_flags::PERSISTENT), WIDE, WIDE, FREE),
    ("Create or delete a container", Work::Cycle(create_flags::CONTAINER), WIDE, WIDE, FREE),
    ("`getChildren2` of 10", Work::FewChildren, WIDE, WIDE, FREE),
    ("`multi` of a `check` and a `setData`", Work::CheckedSet, WIDE, WIDE, FREE),
    ("Add, check or remove a watch", Work::AddWatch, WIDE, WIDE, FREE),
    ("`getEphemerals`", Work::GetEphemerals, WIDE, WIDE, FREE),
    ("`whoAmI`", Work::WhoAmI, WIDE, WIDE, FREE),
];

pub struct Measured {
    name: String,
    znodes: usize,
    goal: f64,
    per_second: Samples,
}

pub fn measure(kind: Kind, args: &Args) -> Vec<Measured> {
    let mut all = Vec::new();
    for (znodes, tls) in [(TREES[0], false), (TREES[1], false), (TREES[0], true)] {
        eprintln!("{kind:?}: workloads on {znodes} znodes, TLS {tls}");
        // The first round only warms up.
        let mut add = |name: &str, goal, round: &mut dyn FnMut() -> f64| {
            let name = format!("{name}{}", if tls { ", with TLS" } else { "" });
            if !args.wants_work(&name) {
                return;
            }
            eprintln!("  {name}");
            let per_second =
                Samples((0..=args.rounds).map(|_| round()).collect::<Vec<_>>().split_off(1));
            all.push(Measured { name, znodes, goal: if tls { 3.0 } else { goal }, per_second });
        };
        let keys = nested_keys(znodes);
        let rig = with_tree(kind, &keys, tls);
        let is_small = znodes == TREES[0];
        let loads = match (tls, is_small) {
            (true, _) => LOADS[..2].to_vec(),
            (_, true) => [&LOADS[..], &OTHER_LOADS].concat(),
            _ => LOADS.to_vec(),
        };
        for &(_, work, sessions, depth, _) in loads.iter().filter(|it| args.wants_work(it.0)) {
            rig.load(sessions, &keys).run(work, depth, args.warm_up(kind) / 2 / loads.len() as u32);
        }
        for &(name, work, sessions, depth, goal) in &loads {
            let mut load = rig.load(sessions, &keys);
            add(name, goal, &mut || load.run(work, depth, ROUND).per_second());
        }
        if tls {
            break;
        }
        add("`getData` that sets a watch", FREE, &mut || {
            rig.load(WIDE, &keys).run(Work::GetAndWatch, WIDE, ROUND).per_second()
        });
        let [watchers, watches] = [WATCHERS, WATCHES].map(|sizes| sizes[usize::from(!is_small)]);
        let mut watched = rig.load(watchers + 3, &keys[..1]).watched_by(watchers, &keys[0]);
        add(&format!("A write that {watchers} sessions watch"), FREE, &mut || {
            watched.run(Work::Set, 1, ROUND).per_second()
        });
        drop(watched);
        let name = format!("Resume a session with {} watches", number(watches as f64));
        add(&name, FREE, &mut || resume(&rig, &keys[..watches]));
        if is_small {
            continue;
        }
        add("Open and close a session, in 10 threads", FLOOR, &mut || churn(&rig));

        let large = Vec::from_iter((0..100).map(|n| format!("/large{n}")));
        let mut client = rig.0[1].connect();
        large.iter().for_each(|path| {
            _ = client.call(&Op::create(path, &LARGE, create_flags::PERSISTENT)).unwrap()
        });
        for (name, work) in
            [("`getData` of 100 kB", Work::GetLarge), ("`setData` of 100 kB", Work::SetLarge)]
        {
            let mut load = rig.load(WIDE, &large);
            add(name, FLOOR, &mut || load.run(work, 2, ROUND).per_second());
        }

        // Last, since a restarted JVM is cold, and on new servers, whose logs hold only the tree.
        drop((client, rig));
        eprintln!("{kind:?}: syncs on {znodes} znodes");
        let mut rig = with_tree(kind, &keys, false);
        add("Restart a follower, which gets a DIFF", FREE, &mut || 1e3 / rig.restart(&keys));
        add("Restart a leader, which gets a TRUNC", FREE, &mut || 1e3 / rig.truncate(&keys));
        add("Refill a follower, which gets a SNAP", FREE, &mut || 1e3 / rig.refill(&keys[0]));
    }
    all
}

fn with_tree(kind: Kind, keys: &[String], tls: bool) -> Rig {
    let (rig, _) = Rig::start_with(kind, 3, tls);
    let parents = Vec::from_iter(keys.iter().step_by(FAN_OUT).map(|key| parent(key).to_owned()));
    let others = [FEW.0, NEW].map(String::from);
    let few = Vec::from_iter((0..FEW.1).map(|n| format!("{}/{n}", FEW.0)));
    for keys in [&parents, keys, &others, &few] {
        rig.load(WIDE, keys).run(Work::Create, WIDE, Duration::ZERO);
    }
    rig
}

fn churn(rig: &Rig) -> f64 {
    let (began, servers) = (Instant::now(), rig.addresses());
    let sessions = |server| {
        let rounds = std::iter::repeat_with(|| {
            Client::connect(server, PATIENCE, PATIENCE).unwrap().call(&Op::CloseSession).is_ok()
        });
        rounds.take_while(|_| began.elapsed() < ROUND).filter(|closed| *closed).count()
    };
    let count: usize = scope(|scope| {
        let threads = Vec::from_iter(
            servers.iter().cycle().take(10).map(|server| scope.spawn(|| sessions(*server))),
        );
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    count as f64 / began.elapsed().as_secs_f64()
}

fn resume(rig: &Rig, keys: &[String]) -> f64 {
    let (mut client, servers) = (rig.0[1].connect(), rig.addresses());
    let last_zxid_seen = client.call(&Op::Sync { path: "/" }).unwrap().zxid;
    let data = keys.iter().map(String::as_str).collect();
    let watches = Op::SetWatches(WatchLists { last_zxid_seen, data, ..WatchLists::default() });
    let (began, mut count) = (Instant::now(), 0);
    while began.elapsed() < ROUND {
        count += 1;
        client = Client::resume(servers[count % servers.len()], client.session, PATIENCE)
            .unwrap()
            .unwrap();
        client.call(&watches).unwrap().result.unwrap();
    }
    let rate = count as f64 / began.elapsed().as_secs_f64();
    _ = client.call(&Op::CloseSession);
    rate
}

/// Worst first.
pub fn report(ours: &[Measured], apache: &[Measured]) -> String {
    let rows =
        ours.iter().enumerate().map(|(index, Measured { name, znodes, goal, per_second })| {
            let theirs = apache.get(index).map(|it| it.per_second.clone());
            let ratio = theirs.as_ref().map(|theirs| per_second.median() / theirs.median());
            let missed = if ratio.is_some_and(|ratio| ratio < *goal) { ", missed" } else { "" };
            let figures = [
                per_second.to_string(),
                theirs.unwrap_or_default().to_string(),
                ratio.map_or("–".into(), number),
            ];
            (
                ratio.unwrap_or_default(),
                [
                    &[name.clone(), number(*znodes as f64)][..],
                    &figures,
                    &[format!("{goal}{missed}")],
                ]
                .concat(),
            )
        });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    table(
        "Work|Znodes|zabscope, a second|Apache|Times better|Goal",
        rows.into_iter().map(|it| it.1).collect(),
    )
}
