//! Puts each root cause first, with the faults that follow from it straight after it.

use zabscope_node::{Port, ServerId};
use zabscope_trace::observed::Trouble;

use super::Case;
use super::troubles::{Weight, is_from_stranger, weight};
use crate::diagnose::{Finding, Kind, Severity};

/// How far a fault is from a root cause. A fault can only follow from one that is nearer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    Cause,
    /// A cause, unless a cause on the same server accounts for it.
    Effect,
    /// A server stopped, for a reason that only its own words give.
    Stop,
    NoQuorum,
    Member,
    Link,
    Symptom,
}

/// The servers that a fault is about. `None` if it may be about any.
type Subject = Option<Vec<ServerId>>;

pub(super) fn place(case: &Case, kind: &Kind) -> (Depth, Subject) {
    use Kind::*;
    let one = |server: ServerId| Some(vec![server]);
    let maybe = |server: Option<ServerId>| server.and_then(one);
    match *kind {
        Logged { kind: Trouble::SyncTimeout, server, .. } => (Depth::Link, maybe(server)),
        Logged { kind, server, .. } => match weight(kind) {
            Weight::Stop => (Depth::Stop, maybe(server)),
            Weight::Symptom => (Depth::Symptom, None),
            _ if is_from_stranger(kind) || kind == Trouble::TlsRefused => (Depth::Effect, None),
            // The server that logs a failed login or handshake is only one end of it.
            _ if is_between_peers(kind) => (Depth::Cause, None),
            _ => (Depth::Cause, maybe(server)),
        },
        ConfigLine(ref problem) => {
            let file = case.survey.files.iter().find(|file| file.problems.contains(problem));
            (Depth::Cause, Some(Vec::from_iter(file.and_then(|file| file.myid))))
        }
        Unresolved { .. }
        | ListsDiffer { .. }
        | DuplicateMyid { .. }
        | SharedDataDir { .. }
        | MyidMissing
        | AwaitsRefill { .. }
        | RefusedSource { .. } => (Depth::Cause, None),
        OwnWildcard { server, .. } | Standalone { server, .. } | MyidUnlisted { id: server } => {
            (Depth::Cause, one(server))
        }
        BindsLoopback { server, .. }
        | LeaderBehind { server, .. }
        | StaleEpoch { server, .. }
        | TornLog { server, .. }
        | NoSnapshot { server, .. }
        | DiskFull { server, .. }
        | SlowFsync { server, .. }
        | LongPause { server, .. } => (Depth::Cause, maybe(server)),
        // Its followers cannot sync either.
        CannotBind { port: Port::Quorum, .. } => (Depth::Effect, None),
        CannotBind { server, .. }
        | OwnIdCalled { server, .. }
        | Stranger { server, .. }
        | CannotLoad { server, .. } => (Depth::Effect, maybe(server)),
        TwoLeaders { ref servers } => (Depth::Effect, Some(servers.clone())),
        TooFewVoters { .. } => (Depth::NoQuorum, None),
        MemberOut { server, .. } | ElectionPortClosed { server, .. } => {
            (Depth::Member, one(server))
        }
        SnapshotRepeats { server, .. } | NeverSynced { server, .. } => {
            (Depth::Member, maybe(server))
        }
        CannotDial { peer, .. } => (Depth::Link, one(peer)),
        NoCallBack { server, peer, .. } => (Depth::Link, server.map(|server| vec![server, peer])),
        _ => (Depth::Symptom, None),
    }
}

fn is_between_peers(trouble: Trouble) -> bool {
    use Trouble::*;
    matches!(
        trouble,
        TlsName | TlsUntrusted | TlsExpired | SaslRejected | NewerConfig | WildcardCallBack
    )
}

pub(super) fn overlap(a: &Subject, b: &Subject) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.iter().any(|server| b.contains(server)),
        (Some(known), None) | (None, Some(known)) => !known.is_empty(),
        (None, None) => true,
    }
}

pub(super) fn first(case: &Case, findings: Vec<Finding>) -> Vec<Finding> {
    let (mut faults, notes): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.severity == Severity::Fault);
    faults.sort_by_cached_key(|fault| place(case, &fault.kind).0);
    let mut families: Vec<Vec<Finding>> = Vec::new();
    for mut fault in faults {
        let (depth, subject) = place(case, &fault.kind);
        let explains = |family: &&mut Vec<Finding>| {
            let (root_depth, root_subject) = place(case, &family[0].kind);
            // The same trouble may show in a file and in a log, or in the logs of both ends.
            let is_echo = family[0].kind.name() == fault.kind.name()
                && (family[0].basis != fault.basis || matches!(fault.kind, Kind::Logged { .. }));
            (root_depth < depth || is_echo) && overlap(&root_subject, &subject)
        };
        match families.iter_mut().find(explains) {
            Some(family) => {
                fault.consequence_of = Some(family[0].kind.name());
                family.push(fault);
            }
            None => families.push(vec![fault]),
        }
    }
    families.into_iter().flatten().chain(notes).collect()
}
