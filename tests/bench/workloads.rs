//! Every kind of request, on a small tree and a large one, and what else a client waits for.

use std::cell::LazyCell;
use std::ops::Deref;
use std::thread::scope;
use std::time::{Duration, Instant};

use zabscope::client::Client;
use zabscope::demo::FreePort;
use zabscope_node::codec::client::{Op, ReconfigOp, WatchLists, create_flags};

use crate::Args;
use crate::harness::{Kind, PATIENCE};
use crate::load::Load;
use crate::report::{Samples, number, table};
use crate::rig::{Extra, Rig, WIDE};
use crate::work::{FAN_OUT, FEW, LARGE, NEW, Work, nested_keys, parent};

const ROUND: Duration = Duration::from_millis(700);
const TREES: [usize; 2] = [3_000, 300_000];
/// On the small tree, and on the large one.
const WATCHERS: [usize; 2] = [10, 100];
const WATCHES: [usize; 2] = [100, 10_000];
/// The goal where an fsync, round trips or copying set the floor, with TLS, and elsewhere.
const FLOOR: f64 = 2.0;
const ENCRYPTED: f64 = 3.0;
const FREE: f64 = 5.0;

/// A name, the sessions, the requests in flight on each, and the goal.
type Shape = (&'static str, Work, usize, usize, f64);

const LOADS: [Shape; 22] = [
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
    ("Create or delete a znode", Work::Cycle(create_flags::PERSISTENT), WIDE, WIDE, FREE),
    ("Create or delete a container", Work::Cycle(create_flags::CONTAINER), WIDE, WIDE, FREE),
    ("`getChildren2` of 10", Work::FewChildren, WIDE, WIDE, FREE),
    ("`multi` of a `check` and a `setData`", Work::CheckedSet, WIDE, WIDE, FREE),
    ("Add, check or remove a watch", Work::AddWatch, WIDE, WIDE, FREE),
    ("`getEphemerals`", Work::GetEphemerals, WIDE, WIDE, FREE),
    ("`whoAmI`", Work::WhoAmI, WIDE, WIDE, FREE),
    ("`addAuth`", Work::AddAuth, WIDE, WIDE, FREE),
];
const TLS_LOADS: [Shape; 2] = [
    ("`setData`, with TLS", Work::Set, WIDE, WIDE, ENCRYPTED),
    ("`getData`, with TLS", Work::Get, WIDE, WIDE, ENCRYPTED),
];
const TTL_LOAD: Shape =
    ("Create or delete a TTL node", Work::Cycle(create_flags::TTL), WIDE, WIDE, FREE);

/// Takes a server down and brings it back, and returns the milliseconds until it serves.
type BringBack = fn(&mut Rig, &[String]) -> f64;

const SYNCS: [(&str, BringBack); 3] = [
    ("Restart a follower, which gets a DIFF", Rig::restart),
    ("Restart a leader, which gets a TRUNC", Rig::truncate),
    ("Refill a follower, which gets a SNAP", |rig, keys| rig.refill(&keys[0])),
];

pub struct Measured {
    name: String,
    znodes: usize,
    goal: f64,
    per_second: Samples,
}

pub fn measure(kind: Kind, args: &Args) -> Vec<Measured> {
    let on_tree = |size: usize| {
        eprintln!("{kind:?}: workloads on {} znodes", TREES[size]);
        let keys = nested_keys(TREES[size]);
        let mut bench = Bench { kind, args, keys: &keys, measured: Vec::new() };
        bench.with_defaults(WATCHERS[size], WATCHES[size]);
        bench.with_extras();
        bench.syncs();
        bench.measured
    };
    (0..TREES.len()).flat_map(on_tree).collect()
}

/// The measurements of one kind of server on one tree.
struct Bench<'a> {
    kind: Kind,
    args: &'a Args,
    keys: &'a [String],
    measured: Vec<Measured>,
}

impl<'a> Bench<'a> {
    /// Its servers start only if a wanted row needs them.
    fn rig(&self, extra: Extra) -> LazyCell<Rig, impl FnOnce() -> Rig + use<'a>> {
        let (kind, keys) = (self.kind, self.keys);
        LazyCell::new(move || with_tree(kind, keys, extra))
    }

    /// `prepare` returns what runs one round. The first round only warms up.
    fn add<Round: FnMut() -> f64>(
        &mut self,
        name: &str,
        goal: f64,
        prepare: impl FnOnce() -> Round,
    ) {
        if self.args.wants_work(name) {
            eprintln!("  {name}");
            let rounds = std::iter::repeat_with(prepare()).take(1 + self.args.rounds as usize);
            let per_second = Samples(Vec::from_iter(rounds).split_off(1));
            self.measured.push(Measured {
                name: name.into(),
                znodes: self.keys.len(),
                goal,
                per_second,
            });
        }
    }

    fn loads(&mut self, rig: &impl Deref<Target = Rig>, shapes: &[Shape]) {
        let (keys, warm_up) = (self.keys, self.args.warm_up(self.kind) / 2 / shapes.len() as u32);
        for &(_, work, sessions, depth, _) in shapes.iter().filter(|it| self.args.wants_work(it.0))
        {
            rig.load(sessions, keys).run(work, depth, warm_up);
        }
        for &(name, work, sessions, depth, goal) in shapes {
            self.add(name, goal, || rounds(rig.load(sessions, keys), work, depth));
        }
    }

    fn with_defaults(&mut self, watchers: usize, watches: usize) {
        let (rig, keys) = (self.rig(Extra::None), self.keys);
        self.loads(&rig, &LOADS);
        self.add("`getData` that sets a watch", FREE, || {
            || rig.load(WIDE, keys).run(Work::GetAndWatch, WIDE, ROUND).per_second()
        });
        self.add(&format!("A write that {watchers} sessions watch"), FREE, || {
            rounds(rig.load(watchers + 3, &keys[..1]).watched_by(watchers, &keys[0]), Work::Set, 1)
        });
        let name = format!("Resume a session with {} watches", number(watches as f64));
        self.add(&name, FREE, || || resume(&rig, &keys[..watches]));
        self.add("Open and close a session, in 10 threads", FLOOR, || || churn(&rig));

        let large = LazyCell::new(|| {
            let (paths, mut client) =
                (Vec::from_iter((0..100).map(|n| format!("/large{n}"))), rig.0[1].connect());
            for path in &paths {
                client.call(&Op::create(path, &LARGE, create_flags::PERSISTENT)).unwrap();
            }
            paths
        });
        self.add("`getData` of 100 kB", FLOOR, || {
            rounds(rig.load(WIDE, &large), Work::GetLarge, 2)
        });
        self.add("`setData` of 100 kB", FLOOR, || {
            rounds(rig.load(WIDE, &large), Work::SetLarge, 2)
        });
    }

    fn with_extras(&mut self) {
        self.loads(&self.rig(Extra::Tls), &TLS_LOADS);
        let rig = self.rig(Extra::Features);
        self.loads(&rig, &[TTL_LOAD]);
        self.add("`reconfig` that adds or removes an observer", FLOOR, || reconfigs(&rig));
    }

    /// On servers of their own, since a restarted JVM is cold, and so that the logs hold only the tree.
    fn syncs(&mut self) {
        let (kind, keys, mut rig) = (self.kind, self.keys, None);
        for (name, bring_back) in SYNCS {
            self.add(name, FREE, || {
                let rig = rig.get_or_insert_with(|| with_tree(kind, keys, Extra::None));
                || 1e3 / bring_back(rig, keys)
            });
        }
    }
}

fn rounds(mut load: Load, work: Work, depth: usize) -> impl FnMut() -> f64 {
    move || load.run(work, depth, ROUND).per_second()
}

/// How often a second this can be done, one after another.
fn repeat(mut once: impl FnMut(usize)) -> f64 {
    let began = Instant::now();
    let count = (0..).take_while(|_| began.elapsed() < ROUND).map(&mut once).count();
    count as f64 / began.elapsed().as_secs_f64()
}

/// The observer never runs.
fn reconfigs(rig: &Rig) -> impl FnMut() -> f64 {
    let ports = [(); 3].map(|()| FreePort::find().unwrap());
    let (mut client, mut has_joined) = (rig.0[rig.follower()].connect_as_super(), false);
    move || {
        let [quorum, election, clients] = ports.each_ref().map(|port| port.address);
        let joining = format!("server.4={quorum}:{}:observer;{clients}", election.port());
        repeat(|_| {
            let request = match has_joined {
                true => ReconfigOp { leaving: "4", ..ReconfigOp::NOTHING },
                false => ReconfigOp { joining: &joining, ..ReconfigOp::NOTHING },
            };
            client.call(&Op::Reconfig(request)).unwrap().result.unwrap();
            has_joined = !has_joined;
        })
    }
}

fn with_tree(kind: Kind, keys: &[String], extra: Extra) -> Rig {
    let (rig, _) = Rig::start_with(kind, 3, extra);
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
    let rate = repeat(|count| {
        let server = servers[(count + 1) % servers.len()];
        client = Client::resume(server, client.session, PATIENCE).unwrap().unwrap();
        client.call(&watches).unwrap().result.unwrap();
    });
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
