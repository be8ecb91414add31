//! What can be learnt from outside the servers: their files, and whether their ports answer.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use zabscope_node::{Epoch, Loss, Port, ServerId, Zxid};

use super::QuorumRule;

/// Each survey replaces the previous survey. It holds no znode data and no credentials.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Survey {
    pub files: Vec<ConfigFile>,
    pub lists: Vec<MemberList>,
    pub quorums: QuorumRule,
    pub probes: Vec<Probe>,
    /// Servers whose election port we do not question, and why.
    pub guarded: BTreeMap<ServerId, Guard>,
    /// Servers that refuse `mntr`.
    pub mntr_blocked: BTreeSet<ServerId>,
    /// Servers whose `srvr` says `Mode: standalone`.
    pub standalone: BTreeSet<ServerId>,
    /// Each server's longest fsync since it started, from `mntr`.
    pub max_fsync_ms: BTreeMap<ServerId, u64>,
    /// Ids assigned by position in a connect string, because the real ids are unknown.
    pub assumed_ids: BTreeSet<ServerId>,
    /// Whether a server has refused `conf`, which would have given those ids.
    pub conf_blocked: bool,
    /// What each zabscope server says is wrong.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub notices: BTreeMap<ServerId, Vec<Notice>>,
}

/// What keeps strangers from an election port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Guard {
    /// A file has `sslQuorum`.
    Tls,
    /// A file has `quorum.auth.serverRequireSasl`.
    Sasl,
    /// No file says why, but the port hung up on our question.
    HungUp,
}

/// A problem that a zabscope server reports when asked on its election port, or with `zabs`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// `server` has lost data. It is the reporter itself, or a learner that the reporter does not
    /// count toward a quorum.
    LostData { server: ServerId, loss: Loss },
    /// A connection from `address` claimed to be `member`, whose `host` does not resolve to that
    /// address.
    RefusedSource { member: ServerId, address: String, host: String },
}

impl Survey {
    /// Drops the probes of a port that is no longer tried.
    pub fn forget(&mut self, server: ServerId, port: Port) {
        self.probes.retain(|probe| (probe.server, probe.port) != (server, port));
    }

    /// Replaces any earlier probe of the same address.
    pub fn note(&mut self, probe: Probe) {
        let key = |probe: &Probe| (probe.server, probe.port as u8, probe.address.clone());
        match self.probes.binary_search_by_key(&key(&probe), key) {
            Ok(at) => self.probes[at] = probe,
            Err(at) => self.probes.insert(at, probe),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConfigFile {
    pub path: String,
    /// Known only if the file's `dataDir` can be read from this machine.
    pub myid: Option<ServerId>,
    /// `dataDir`, as an absolute path, if it exists on this machine.
    pub data_dir: Option<String>,
    pub tick_ms: u64,
    pub init_limit: u32,
    pub sync_limit: u32,
    pub autopurge: bool,
    pub problems: Vec<LineProblem>,
    pub data: Option<DataDir>,
}

/// Something that `zabscope check` reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineProblem {
    pub file: String,
    pub line: Option<u64>,
    /// The name of its kind, such as `trailing-comment`.
    pub problem: String,
    /// What `check` prints.
    pub detail: String,
    pub breaks_apache: bool,
}

/// A server's `version-2` directories, read without changing them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DataDir {
    pub path: String,
    pub accepted_epoch: Option<Epoch>,
    pub current_epoch: Option<Epoch>,
    pub last_zxid: Option<Zxid>,
    pub snapshot_bytes: Option<u64>,
    /// The free bytes on the fuller of the two volumes, and the directory on that volume.
    pub free: Option<(u64, String)>,
    /// Why the data cannot be loaded, and the file at fault.
    pub unloadable: Option<(Unloadable, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unloadable {
    /// The newest log lacks its header.
    EmptyLog,
    NoSnapshot,
    /// There is no snapshot, but the logs begin with the first transaction, as 3.4 leaves them.
    NeverSnapshotted,
    /// `dataDir` has logs, or `dataLogDir` snapshots, although the two differ.
    Swapped,
    Damaged,
}

/// The `server.N` lines of a file, or of a server's answer on its election port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberList {
    #[serde(default)]
    pub version: Zxid,
    /// A path, or the address that answered.
    pub source: String,
    pub is_file: bool,
    pub owner: Option<ServerId>,
    pub servers: BTreeMap<ServerId, Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// An IPv6 address is in brackets.
    pub host: String,
    pub quorum_port: u16,
    pub election_port: u16,
    pub observer: bool,
    /// Its further addresses, each as `host:port:port`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<String>,
}

impl Entry {
    pub fn is_wildcard(&self) -> bool {
        let ip = self.host.trim_matches(['[', ']']).parse();
        ip.is_ok_and(|ip: std::net::IpAddr| ip.is_unspecified())
    }

    pub fn election_address(&self) -> String {
        format!("{}:{}", self.host, self.election_port)
    }
}

/// The last attempt to reach one address, from where the survey was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub server: ServerId,
    pub port: Port,
    pub address: String,
    /// What the address's host resolved to.
    pub ip: Option<String>,
    pub reach: Reach,
    /// Whether the server is watched at this address, as opposed to an address that only appears in
    /// some member list.
    pub primary: bool,
    /// The address has only just begun to fail, as it does while a server starts.
    #[serde(default)]
    pub provisional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Open,
    /// The port accepted the connection, but gave no answer that we understand.
    Mute,
    Refused,
    /// The connection timed out.
    Silent,
    Unroutable,
    Unresolved,
}
