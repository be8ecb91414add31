//! What a diagnosis can find: each kind with its operands, and no prose.
//!
//! `doctor --json` prints these under their serde names. The words for each are in
//! `static/diagnosis`, under the name of its kind.

use serde::Serialize;
use strum::VariantArray;
use zabscope_node::{Epoch, Loss, Port, ServerId, Zxid};

use zabscope_trace::observed::{Guard, LineProblem, Reach, Trouble, Unbound};
use zabscope_trace::{Evidence, Quote};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub basis: Basis,
    #[serde(flatten)]
    pub kind: Kind,
    /// The line of a log that shows it.
    pub quote: Option<Quote>,
    /// The kind of the fault that most likely led to this one. That fault comes first, and its
    /// consequences straight after it.
    pub consequence_of: Option<String>,
}

impl Finding {
    /// Whether it is a fault that follows from no other.
    pub fn is_root(&self) -> bool {
        self.severity == Severity::Fault && self.consequence_of.is_none()
    }
}

impl Kind {
    pub fn is_name(text: &str) -> bool {
        let own = KindName::VARIANTS.iter().filter(|kind| **kind != KindName::Logged);
        own.map(KindName::to_string)
            .chain(Trouble::VARIANTS.iter().map(Trouble::to_string))
            .any(|name| name == text)
    }

    pub fn name(&self) -> String {
        match self {
            Self::Logged { kind, .. } => kind.to_string(),
            _ => KindName::from(self).to_string(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Fault,
    /// Advice. A healthy ensemble may have some.
    Note,
}

/// Where a finding's evidence comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Basis {
    /// A configuration file or a data directory.
    File,
    /// Asking a server's ports.
    Probe,
    Log,
    /// A zabscope server's own records.
    Node,
}

impl From<Evidence> for Basis {
    fn from(evidence: Evidence) -> Self {
        match evidence {
            Evidence::Node => Self::Node,
            Evidence::Log => Self::Log,
            Evidence::Srvr | Evidence::Mntr | Evidence::ElectionPort => Self::Probe,
        }
    }
}

/// Where a variant's `server` is `None`, the evidence is a log that never named its server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, strum::EnumDiscriminants)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum_discriminants(
    name(KindName),
    derive(strum::Display, strum::VariantArray),
    strum(serialize_all = "kebab-case")
)]
pub enum Kind {
    // Who is there
    /// `voters` and `need` are `None` unless a file or a server has given them. `groups` has the
    /// weights, if they are what counts.
    TooFewVoters {
        up: u32,
        voters: Option<u32>,
        need: Option<u32>,
        groups: Option<String>,
        looking: bool,
        missing: Vec<ServerId>,
    },
    /// `reach` is `None` if the server was not dialled: its stream ended, or it was stopped.
    MemberOut {
        server: ServerId,
        addresses: Vec<String>,
        reach: Option<Reach>,
        has_log: bool,
    },
    Unresolved {
        name: String,
        seen_by: Option<ServerId>,
    },
    ElectionPortClosed {
        server: ServerId,
        address: String,
        reach: Reach,
    },
    ClientPortClosed {
        server: ServerId,
        address: String,
        reach: Reach,
    },
    CannotDial {
        server: Option<ServerId>,
        peer: ServerId,
        address: Option<String>,
        reach: Option<Reach>,
        times: u32,
    },
    CannotBind {
        server: Option<ServerId>,
        port: Port,
        address: Option<String>,
        why: Option<Unbound>,
    },
    BindsLoopback {
        server: Option<ServerId>,
        address: String,
    },
    NoCallBack {
        server: Option<ServerId>,
        peer: ServerId,
        times: u32,
    },
    Standalone {
        server: ServerId,
        voters: u32,
    },
    TwoLeaders {
        servers: Vec<ServerId>,
    },

    // Who is who
    ListsDiffer {
        server: ServerId,
        difference: Difference,
        first_source: String,
        first: Option<String>,
        second_source: String,
        second: Option<String>,
    },
    Stranger {
        server: Option<ServerId>,
        stranger: ServerId,
    },
    OwnWildcard {
        server: ServerId,
        source: String,
        host: String,
    },
    DuplicateMyid {
        server: ServerId,
        first: String,
        second: String,
    },
    OwnIdCalled {
        server: Option<ServerId>,
        caller: Option<String>,
    },
    SharedDataDir {
        first: String,
        second: String,
        path: String,
    },
    RefusedSource {
        server: ServerId,
        member: ServerId,
        address: String,
        host: String,
    },
    MyidMissing,
    MyidUnlisted {
        id: ServerId,
    },
    ConfigLine(LineProblem),

    // No progress
    StuckLooking {
        server: ServerId,
        leader: Option<ServerId>,
        up: u32,
        need: Option<u32>,
    },
    NeverSynced {
        server: Option<ServerId>,
        leader: Option<ServerId>,
        rounds: u32,
        stall: Option<Stall>,
        address: Option<String>,
        reach: Option<Reach>,
    },
    LeaderBehind {
        server: Option<ServerId>,
        offered: Epoch,
        accepted: Epoch,
    },
    SnapshotRepeats {
        server: Option<ServerId>,
        times: u32,
        each_ms: u64,
        megabytes: Option<u64>,
        limit_ms: Option<u64>,
        init_limit: Option<u64>,
        /// Whether the attempts last long enough for `initLimit` to be what ends them.
        is_slow: bool,
    },
    Flapping {
        server: ServerId,
        times: u32,
        seconds: u64,
        limit_ms: Option<u64>,
    },
    LongPause {
        server: Option<ServerId>,
        ms: u64,
        limit_ms: Option<u64>,
    },
    Rollover {
        server: Option<ServerId>,
    },
    RolloverNear {
        server: ServerId,
        zxid: Zxid,
        left: u32,
    },

    // Disks
    AwaitsRefill {
        server: ServerId,
        loss: Loss,
    },
    StaleEpoch {
        server: Option<ServerId>,
        path: Option<String>,
        detail: String,
        quorum_serves: bool,
    },
    TornLog {
        server: Option<ServerId>,
        path: Option<String>,
    },
    /// `is_whole` if the logs begin with the first transaction, so that nothing is lost.
    NoSnapshot {
        server: Option<ServerId>,
        path: Option<String>,
        is_whole: bool,
        quorum_serves: bool,
    },
    CannotLoad {
        server: Option<ServerId>,
        path: Option<String>,
        quorum_serves: bool,
    },
    DiskFull {
        server: Option<ServerId>,
        path: Option<String>,
        free_kib: Option<u64>,
    },
    SlowFsync {
        server: Option<ServerId>,
        ms: u64,
        limit_ms: Option<u64>,
    },
    AckOverdue {
        server: Option<ServerId>,
        times: u32,
        limit_ms: Option<u64>,
    },

    // Advice
    StrayBytes {
        server: Option<ServerId>,
        caller: Option<String>,
        times: u32,
        is_client: bool,
    },
    NotProbed {
        servers: Vec<ServerId>,
        guard: Guard,
    },
    NotWatched,
    WordBlocked {
        servers: Vec<ServerId>,
    },
    AutopurgeOff {
        files: Vec<String>,
    },
    EvenVoters {
        voters: u32,
        odd: u32,
        may_fail: u32,
    },
    DataElsewhere {
        files: Vec<String>,
    },
    AssumedIds {
        servers: Vec<ServerId>,
        conf_blocked: bool,
    },

    /// The evidence is the finding's quote, or else `path`.
    #[serde(untagged)]
    Logged {
        kind: Trouble,
        server: Option<ServerId>,
        times: u32,
        path: Option<String>,
        quorum_serves: bool,
    },
}

/// Where a server's own words show that its sync gets stuck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stall {
    /// It cannot connect to its leader's quorum port.
    Dialling,
    /// It leads, and too few followers connect.
    Waiting,
}

/// The first respect in which two lines for one server differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Difference {
    Absent,
    Role,
    ElectionPort,
    QuorumPort,
    Host,
}
