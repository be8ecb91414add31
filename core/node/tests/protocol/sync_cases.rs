//! Sync decisions recorded from Apache ZooKeeper 3.8.0. The file's `about` describes them.

use serde::Deserialize;
use zabscope_node::model::Secret;
use zabscope_node::storage::{self, MemoryFiles, Settings, Store};
use zabscope_node::*;

use crate::rig::{Rig, members, txn};

#[derive(Deserialize)]
struct File {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    leader: Leader,
    learner_last_zxid: Zxid,
    answer: Answer,
}

#[derive(Deserialize)]
struct Leader {
    epoch: Epoch,
    history: Vec<(Zxid, Zxid)>,
    window: Vec<Zxid>,
    last_processed: Zxid,
    commit_log_count: u32,
    txn_log_sync: bool,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Answer {
    leaderinfo: Zxid,
    mode: SyncMode,
    zxid: Zxid,
    proposals: Vec<(Zxid, Zxid)>,
    each_committed: bool,
    newleader: Zxid,
}

impl Answer {
    fn from_packets(packets: &[Packet]) -> Self {
        let [Packet::LeaderInfo { epoch, .. }, first, txns @ .., Packet::NewLeader(new, _)] =
            packets
        else {
            panic!("not a sync: {packets:?}");
        };
        let (mode, zxid) = match *first {
            Packet::Diff(zxid) => (SyncMode::Diff, zxid),
            Packet::Trunc(zxid) => (SyncMode::Trunc, zxid),
            Packet::Snap(zxid, _) => (SyncMode::Snap, zxid),
            _ => panic!("{first:?} begins no sync"),
        };
        let committed = txns.chunks(2).map_while(|pair| match pair {
            [Packet::Proposal(txn), Packet::Commit(zxid)] if txn.zxid == *zxid => Some(*zxid),
            _ => None,
        });
        let committed: Vec<_> = committed.collect();
        Self {
            leaderinfo: Zxid::new(*epoch, 0),
            mode,
            zxid,
            each_committed: committed.len() * 2 == txns.len(),
            proposals: Span::cover(committed).iter().map(|span| (span.first, span.last)).collect(),
            newleader: Zxid::new(*new, 0),
        }
    }
}

/// Recovers the earlier epochs from real log files, and commits the leader's own.
fn run(case: &Case) {
    let leader = &case.leader;
    let settings = Settings {
        commit_log_count: leader.commit_log_count,
        snapshot_size_factor: 0.0,
        ..Settings::default()
    };
    let open =
        |files| Store::open(files, settings, &storage::Start::standalone(Secret([7; 32]))).unwrap();
    let history = leader.history.iter().flat_map(|(first, last)| first.0..=last.0).map(Zxid);
    let (earlier, own): (Vec<_>, Vec<_>) = history.partition(|zxid| zxid.epoch() < leader.epoch);
    let (mut store, _) = open(MemoryFiles::default());
    let before = Epoch(leader.epoch.0 - 1);
    let epochs = [DiskOp::AcceptedEpoch(before), DiskOp::CurrentEpoch(before)];
    for op in epochs.into_iter().chain(earlier.into_iter().map(txn).map(DiskOp::Append)) {
        store.write(op).unwrap();
    }
    store.sync().unwrap();
    let (mut store, disk) = open(store.files().clone());

    let config = Config::sample(ServerId(3), members(&[1, 2, 3], &[]));
    let (mut rig, follower) =
        Rig::leading(Config { diff_from_log: leader.txn_log_sync, ..config }, disk);
    for zxid in own {
        assert_eq!(rig.write(follower), zxid);
        rig.flush();
        rig.packet(follower, Packet::Ack(zxid));
    }
    for output in &rig.out.outputs {
        if let Output::Disk(_, op) = output {
            store.write(op.clone()).unwrap();
        }
    }
    store.sync().unwrap();
    let shape = rig.node.history().shape();
    assert_eq!(shape.applied, leader.last_processed, "{}", case.name);
    assert_eq!(
        shape.window.map_or(vec![], |(min, max)| vec![min, max]),
        leader.window,
        "{}",
        case.name
    );

    let link = rig.join(2, before, case.learner_last_zxid);
    if let Some(&Output::ReadLog(_, query)) = rig.out.outputs.last() {
        rig.input(Input::LogRead(link, storage::read_log(store.files(), &settings, query)));
    }
    assert_eq!(Answer::from_packets(&rig.packets(link)), case.answer, "{}", case.name);
}

#[test]
fn every_recorded_sync_goes_as_in_apache() {
    let file: File = serde_json::from_str(include_str!("../cases/sync.json")).unwrap();
    assert_eq!(file.cases.len(), 84);
    file.cases.iter().for_each(run);
}
