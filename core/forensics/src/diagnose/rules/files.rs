//! What the configuration files and the data directories show.

use std::net::IpAddr;

use super::{Case, Findings};
use crate::diagnose::{Basis, Kind};
use zabscope_trace::observed::{ConfigFile, DataDir, Sign, Trouble, Unloadable};

/// With less than this free, the next snapshot or log is about to fail.
const FULL_BYTES: u64 = 1 << 20;
/// Apache's `preAllocSize`: the room that one more log file takes.
const LOW_BYTES: u64 = 64 << 20;

pub(super) fn examine(case: &Case, found: &mut Findings) {
    let files = &case.survey.files;
    for (index, file) in files.iter().enumerate() {
        for problem in &file.problems {
            // If the configuration file is a copy, the local dataDir may belong to no server.
            let may_be_elsewhere = problem.problem == "no-myid" && case.all_work();
            let is_fault = problem.breaks_apache && !may_be_elsewhere;
            found.fault_if(is_fault, Basis::File, Kind::ConfigLine(problem.clone()));
        }
        files[..index].iter().for_each(|earlier| compare(case, earlier, file, found));
        if let Some(data) = &file.data {
            data_dir(case, file, data, found);
        }
    }
    let paths = |test: fn(&ConfigFile) -> bool| {
        let paths: Vec<_> = files.iter().filter(|f| test(f)).map(|f| f.path.clone()).collect();
        (!paths.is_empty()).then_some(paths)
    };
    if let Some(files) = paths(|file| file.data_dir.is_none()) {
        found.note(Basis::File, Kind::DataElsewhere { files });
    }
    if let Some(files) = paths(|file| !file.autopurge) {
        found.note(Basis::File, Kind::AutopurgeOff { files });
    }
}

fn compare(case: &Case, a: &ConfigFile, b: &ConfigFile, found: &mut Findings) {
    let Some((first_dir, second_dir)) = a.data_dir.as_ref().zip(b.data_dir.as_ref()) else {
        return;
    };
    if first_dir == second_dir {
        // Files gathered from several hosts may well name the same path.
        let mut hosts = case.survey.lists.iter().flat_map(|list| list.servers.values());
        let one_host = hosts.all(|entry| {
            let ip = entry.host.trim_matches(['[', ']']).parse();
            entry.host == "localhost" || ip.is_ok_and(|ip: IpAddr| ip.is_loopback())
        });
        let (first, second, path) = (a.path.clone(), b.path.clone(), first_dir.clone());
        let is_fault = one_host && !case.all_work();
        found.fault_if(is_fault, Basis::File, Kind::SharedDataDir { first, second, path });
    } else if let Some(server) = a.myid.filter(|_| a.myid == b.myid) {
        let [first, second] = [(a, first_dir), (b, second_dir)]
            .map(|(file, dir)| format!("{dir}/myid ({})", file.path));
        found.fault(Basis::File, Kind::DuplicateMyid { server, first, second });
    }
}

fn data_dir(case: &Case, file: &ConfigFile, data: &DataDir, found: &mut Findings) {
    let server = file.myid;
    if let Some((free, path)) = data.free.clone().filter(|(free, _)| *free < LOW_BYTES) {
        let kind = Kind::DiskFull { server, path: Some(path), free_kib: Some(free >> 10) };
        found.fault_if(free < FULL_BYTES, Basis::File, kind);
    }
    let leader_epoch = case.leader().and_then(|leader| leader.status.current_epoch);
    if let Some((offered, accepted)) = leader_epoch.zip(data.accepted_epoch)
        && offered < accepted
        && server.is_some_and(|server| !case.works(server))
    {
        found.fault(Basis::File, Kind::LeaderBehind { server, offered, accepted });
    }
    // A server that runs has loaded its files, and may be in the middle of changing them.
    if server.map_or(case.all_work(), |server| case.up(server).is_some()) {
        return;
    }
    let quorum_serves = case.quorum_serves();
    if let Some((flaw, path)) = data.unloadable.clone() {
        let path = Some(path);
        let is_whole = flaw == Unloadable::NeverSnapshotted;
        let kind = match flaw {
            Unloadable::EmptyLog => Kind::TornLog { server, path },
            Unloadable::NoSnapshot | Unloadable::NeverSnapshotted => {
                Kind::NoSnapshot { server, path, is_whole, quorum_serves }
            }
            Unloadable::Swapped => {
                let kind = Trouble::DirectoriesSwapped;
                Kind::Logged { kind, server, times: 1, path, quorum_serves }
            }
            Unloadable::Damaged => Kind::CannotLoad { server, path, quorum_serves },
        };
        // ZooKeeper 3.4 starts from such a directory, and nothing in it says which version runs.
        let complains = case.notes.servers.iter().any(|(id, noted)| {
            (id.is_none() || *id == server) && noted.signs.contains_key(&Sign::NoSnapshot)
        });
        found.fault_if(!is_whole || complains, Basis::File, kind);
    }
    let detail = match (data.accepted_epoch, data.current_epoch, data.last_zxid) {
        (_, Some(current), Some(last)) if current < last.epoch() => {
            format!("currentEpoch = {current}, zxid = {last:#x}")
        }
        (Some(accepted), Some(current), _) if accepted < current => {
            format!("acceptedEpoch = {accepted}, currentEpoch = {current}")
        }
        _ => return,
    };
    let path = Some(data.path.clone());
    found.fault(Basis::File, Kind::StaleEpoch { server, path, detail, quorum_serves });
}
