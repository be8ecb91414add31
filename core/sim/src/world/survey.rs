//! What `zabscope doctor` would learn from the files and ports of the simulated machines.

use zabscope_node::{Port, ServerId};
use zabscope_trace::observed::{
    ConfigFile, DataDir, Entry, MemberList, Probe, QuorumRule, Reach, Survey,
};

use super::Inside;
use crate::machine::Machine;
use crate::setup::host;

fn config_path(id: ServerId) -> String {
    format!("{}/zoo.cfg", host(id))
}

impl Inside<'_> {
    pub fn survey(self) -> Survey {
        let mut survey =
            Survey { quorums: QuorumRule::of(&self.0.scenario.members()), ..Survey::default() };
        for (&id, machine) in &self.0.machines {
            survey.files.push(self.config_file(id, machine));
            survey.lists.push(self.member_list(id, machine));
            let reach = match machine {
                _ if machine.setup.is_unresolved => Reach::Unresolved,
                Machine { unpowered: true, .. } => Reach::Silent,
                Machine { process: None, .. } => Reach::Refused,
                Machine { paused: true, .. } => Reach::Mute,
                _ => Reach::Open,
            };
            for (port, number) in [(Port::Client, 2181), (Port::Election, 3888)] {
                let address = format!("{}:{number}", host(id));
                let (ip, primary, provisional) = (None, true, false);
                survey.note(Probe { server: id, port, address, ip, reach, primary, provisional });
            }
        }
        survey
    }

    fn config_file(self, id: ServerId, machine: &Machine) -> ConfigFile {
        let (settings, path) = (&self.0.scenario.settings, format!("{}/data", host(id)));
        let free = machine.setup.is_disk_full.then(|| (0, path.clone()));
        ConfigFile {
            path: config_path(id),
            myid: machine.setup.myid(id),
            data_dir: Some(path.clone()),
            tick_ms: settings.tick_ms.into(),
            init_limit: settings.init_limit,
            sync_limit: settings.sync_limit,
            autopurge: true,
            problems: Vec::new(),
            data: Some(DataDir { path, free, ..DataDir::default() }),
        }
    }

    fn member_list(self, id: ServerId, machine: &Machine) -> MemberList {
        let roster = machine.membership(&self.0.scenario).active;
        let members = &roster.members;
        let entry = |id| Entry {
            host: host(id),
            quorum_port: 2888,
            election_port: 3888,
            observer: !members.is_voter(id),
            others: Vec::new(),
        };
        let servers = members.all().map(|id| (id, entry(id))).collect();
        MemberList {
            source: config_path(id),
            is_file: true,
            owner: machine.setup.myid(id),
            version: roster.version,
            servers,
        }
    }
}
