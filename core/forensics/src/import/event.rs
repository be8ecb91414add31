//! What a message says, in the wordings of releases 3.4.0 to 3.9.

use zabscope_node::decision::{Awaited, List};
use zabscope_node::{Epoch, Notification, Round, ServerId, State, SyncMode, Vote, Zxid};

use super::scan::{after, hex, number, number_after, zxid_after};
use zabscope_trace::observed::Sign;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Started,
    Exits,
    /// For the diagnosis.
    Sign(Sign),
    Becomes(State),
    NewElection {
        zxid: Zxid,
    },
    /// `mine` is the receiver's state.
    Notified {
        from: ServerId,
        notification: Notification,
        mine: State,
        of_3_4: bool,
    },
    /// No notification arrived in time, so the vote was resent. `wait_ms` is the next timeout.
    Resent {
        wait_ms: u64,
    },
    DialFailed(ServerId),
    HungUp(ServerId),
    LinkBroken(ServerId),

    LeaderDialFailed,
    SyncBegun {
        mode: SyncMode,
        zxid: Option<Zxid>,
    },
    NewLeader,
    UpToDate,
    /// The server's history has reached this epoch, or a later one.
    Reached(Epoch),
    LeaderLost {
        why: Loss,
        in_sync: bool,
    },

    LearnerJoined {
        learner: ServerId,
        observer: bool,
    },
    Synchronizing(Window),
    /// The line identifies the learner by its id, by its last zxid, or not at all.
    Sending {
        mode: SyncMode,
        zxid: Option<Zxid>,
        to: Option<ServerId>,
        had: Option<Zxid>,
    },
    /// A DIFF from the on-disk log would cost more than a snapshot.
    LogTooLarge,
    Established(Epoch),
    LearnerLeft,
    StepsDown(Option<StepDown>),
    /// A client has asked for other members. Apache logs neither which, nor whether it got them.
    ReconfigAsked,

    // Only in zabscope's own log
    Voters(usize),
    Members(List),
    /// `leader` is `None` if it is the server itself.
    HandedOver {
        state: State,
        leader: Option<ServerId>,
    },
    Looks {
        round: Round,
        vote: Vote,
    },
    /// `leader` is `None` if it is the server itself.
    Chose {
        state: State,
        leader: Option<ServerId>,
        round: Round,
        vote: Option<Vote>,
    },
    Syncs {
        learner: ServerId,
        had: Zxid,
        mode: SyncMode,
        zxid: Zxid,
    },
    ServesUnder {
        leader: ServerId,
        epoch: Epoch,
    },

    /// This many events were not kept.
    Gap(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Closed,
    Unreachable,
    Silent,
    EpochBehind { offered: Epoch, accepted: Epoch },
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepDown {
    /// Only this many voters were still in sync.
    LostQuorum(u32),
    NoQuorumOf(Awaited),
    Rollover,
}

/// What a leader knows as it chooses a learner's sync.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub learner: ServerId,
    pub had: Zxid,
    pub min: Zxid,
    pub max: Zxid,
    /// The leader's last zxid, which 3.4 does not log.
    pub last: Option<Zxid>,
}

impl Event {
    /// Whether a message of level INFO is worth reading further. Most are not.
    pub fn may_be(message: &str) -> bool {
        const OPENINGS: [&str; 29] = [
            "Notification",
            "New election",
            "LOOKING",
            "FOLLOWING",
            "LEADING",
            "OBSERVING",
            "Starting quorum",
            "Reading conf",
            "tickTime set",
            "initLimit set",
            "syncLimit set",
            "Have ",
            "Getting a ",
            "Learner rec",
            "Set the current",
            "Creating new log",
            "Follower sid",
            "Synchronizing with",
            "Sending ",
            "Txnlog size",
            "Shutdown called",
            "Received connection",
            "Exiting JVM",
            "zxid lower",
            "binding to port",
            "My election bind",
            "Detected pause",
            "Incremental reconfig",
            "Non-incremental reconfig",
        ];
        OPENINGS.iter().any(|opening| message.starts_with(opening))
    }

    pub fn of_vote(message: &str) -> Option<Self> {
        notification(message.strip_prefix("Notification: ")?)
    }

    /// `trace` holds the exceptions that were logged with the message.
    pub fn parse(message: &str, trace: &str) -> Option<Self> {
        let is = |opening: &str| message.starts_with(opening);
        let id = |mark| number_after(message, mark).map(ServerId);
        Some(match message.split(' ').next()? {
            "LOOKING" | "FOLLOWING" | "LEADING" | "OBSERVING" => {
                Self::Becomes(message.parse().ok()?)
            }
            "Starting" if is("Starting quorum peer") => Self::Started,
            "Incremental" | "Non-incremental" if message.ends_with(" reconfig") => {
                Self::ReconfigAsked
            }
            "Exiting" if is("Exiting JVM") => Self::Exits,
            "New" if is("New election") => {
                let zxid = after(message, "roposed zxid")?.trim_start_matches([' ', '=']);
                Self::NewElection { zxid: Zxid(number(zxid)?) }
            }
            "Notification" => {
                Self::Resent { wait_ms: number_after(message, "time out: ")?.try_into().ok()? }
            }
            "Cannot" if is("Cannot open ") => Self::DialFailed(id("channel to ")?),
            "Have" if is("Have smaller") => Self::HungUp(id("sid:").or_else(|| id("("))?),
            "Connection" => Self::LinkBroken(id("broken for id ")?),
            _ if message.ends_with("exiting abnormally") => Self::Exits,
            _ => {
                return Self::of_learner(message, trace)
                    .or_else(|| Self::of_leader(message, trace));
            }
        })
    }

    fn of_learner(message: &str, trace: &str) -> Option<Self> {
        let is = |opening: &str| message.starts_with(opening);
        let begun = |mode| Self::SyncBegun { mode, zxid: zxid_after(message, "leader ") };
        Some(if is("Getting a diff") {
            begun(SyncMode::Diff)
        } else if is("Getting a snapshot") {
            begun(SyncMode::Snap)
        } else if is("Truncating log to get in sync") {
            begun(SyncMode::Trunc)
        } else if is("Learner received NEWLEADER") {
            Self::NewLeader
        } else if is("Learner received UPTODATE") {
            Self::UpToDate
        } else if is("Set the current epoch") {
            Self::Reached(Epoch(number_after(message, " to ")?))
        } else if is("Got zxid ") {
            Self::Reached(zxid_after(message, "zxid ")?.epoch())
        } else if is("Creating new log file") {
            Self::Reached(Zxid(hex(after(message, "log.")?)?).epoch())
        } else if is("Unexpected exception, ") && message.contains("tries=") {
            Self::LeaderDialFailed
        } else if is("Exception when following") || is("Exception when observing") {
            Self::LeaderLost { why: Loss::of(trace), in_sync: trace.contains(".syncWithLeader(") }
        } else {
            return None;
        })
    }

    fn of_leader(message: &str, trace: &str) -> Option<Self> {
        let is = |opening: &str| message.starts_with(opening);
        let id = |mark| number_after(message, mark).map(ServerId);
        let zxid = |mark| zxid_after(message, mark);
        let sending =
            |mode| Self::Sending { mode, zxid: zxid("zxid="), to: id("sid: "), had: None };
        Some(if is("Follower sid: ") && message.contains(" : info") {
            Self::LearnerJoined { learner: id("sid: ")?, observer: message.contains(":observer") }
        } else if is("Synchronizing with ") {
            // 3.4.0 has blanks around `=` and no `0x`.
            let field = |name| {
                let value = after(message, name)?.trim_start_matches([' ', '=']);
                hex(value.trim_start_matches("0x")).map(Zxid)
            };
            Self::Synchronizing(Window {
                learner: id("sid: ")?,
                had: field("peerLastZxid")?,
                min: field("minCommittedLog")?,
                max: field("maxCommittedLog")?,
                last: field("lastProcessedZxid"),
            })
        } else if is("Sending snapshot") {
            let (zxid, had) = (zxid("of db as "), zxid("of peer is "));
            Self::Sending { mode: SyncMode::Snap, zxid, to: None, had }
        } else if is("Sending DIFF") || is("Sending diff") {
            sending(SyncMode::Diff)
        } else if is("Sending TRUNC") {
            sending(SyncMode::Trunc)
        } else if is("Sending SNAP") {
            sending(SyncMode::Snap)
        } else if is("Txnlog size") {
            Self::LogTooLarge
        } else if is("Have quorum of supporters") {
            Self::Established(zxid("processed zxid: ")?.epoch())
        } else if is("******* GOODBYE") {
            Self::LearnerLeft
        } else if is("Shutdown called") {
            Self::StepsDown(StepDown::of(message).or_else(|| StepDown::of(trace)))
        } else {
            Self::StepsDown(Some(StepDown::of(trace).filter(|_| is("Unexpected exception"))?))
        })
    }

    /// Whether this is an event that a stuck server repeats endlessly.
    pub fn is_chatter(&self) -> bool {
        if let Self::Sign(sign) = self {
            return !matches!(sign, Sign::TickMs(_) | Sign::InitLimit(_) | Sign::SyncLimit(_));
        }
        matches!(
            self,
            Self::Notified { .. }
                | Self::Resent { .. }
                | Self::DialFailed(_)
                | Self::HungUp(_)
                | Self::LinkBroken(_)
                | Self::LeaderDialFailed
                | Self::Reached(_)
                | Self::Gap(_)
        )
    }

    /// Whether a leader logs this event on the thread that serves one learner.
    pub fn is_about_learner(&self) -> bool {
        matches!(
            self,
            Self::LearnerJoined { .. }
                | Self::Synchronizing(_)
                | Self::Sending { .. }
                | Self::LogTooLarge
                | Self::LearnerLeft
        )
    }
}

/// The server's own id, where a message gives it.
pub fn server_named(message: &str) -> Option<ServerId> {
    let mark = match message.split(' ').next()? {
        "New" => "My id = ",
        "Starting" => "myid=",
        "Connection" | "Send" => "my id = ",
        "Have" if message.contains("myId:") => "myId:",
        // Up to 3.6.0, the message ends in `(peer, me)`.
        "Have" => return number_after(after(message, "connection: (")?, ", ").map(ServerId),
        _ => return None,
    };
    number_after(message, mark).map(ServerId)
}

impl Loss {
    fn of(trace: &str) -> Self {
        let epoch = |mark| number_after(trace, mark).map(Epoch);
        if let Some((offered, accepted)) = epoch("Leaders epoch, ").zip(epoch("accepted epoch, ")) {
            Self::EpochBehind { offered, accepted }
        } else if trace.contains(".connectToLeader(") {
            Self::Unreachable
        } else if trace.contains("SocketTimeoutException") {
            Self::Silent
        } else if trace.contains("EOFException") || trace.contains("SocketException") {
            Self::Closed
        } else {
            Self::Unknown
        }
    }
}

impl StepDown {
    fn of(reason: &str) -> Option<Self> {
        let waited = |what| reason.contains(what);
        Some(if let Some(rest) = after(reason, "Not sufficient followers synced") {
            let ids = rest.lines().next()?.split([' ', ',', '[', ']']).filter_map(number);
            Self::LostQuorum(ids.count() as u32)
        } else if waited(" followers, need ") {
            Self::LostQuorum(u32::try_from(number_after(reason, "Only ")?).ok()?.checked_add(1)?)
        } else if waited("waiting for epoch from quorum") {
            Self::NoQuorumOf(Awaited::FollowerInfo)
        } else if waited("waiting for epoch to be acked") {
            Self::NoQuorumOf(Awaited::AckEpoch)
        } else if waited("Waiting for a quorum of followers") {
            Self::NoQuorumOf(Awaited::NewLeaderAck)
        } else if waited("have rolled over") {
            Self::Rollover
        } else {
            return None;
        })
    }
}

/// From 3.6 a field is `name:value`. Before, it is `value (name)`.
fn notification(fields: &str) -> Option<Event> {
    let mut values = [None; 7];
    let mut put = |name: &str, value| {
        let slot = match name {
            "my state" => 0,
            "n.sid" => 1,
            "n.state" => 2,
            "n.leader" => 3,
            "n.round" => 4,
            "n.peerEpoch" | "n.peerEPoch" => 5,
            "n.zxid" => 6,
            _ => return,
        };
        values[slot] = Some(value);
    };
    if fields.starts_with("my state:") {
        // A line that was cut short must not yield half of its last number.
        let whole = fields.split_inclusive([',', ';']).filter_map(|f| f.strip_suffix([',', ';']));
        for (name, value) in whole.filter_map(|field| field.split_once(':')) {
            put(name.trim_ascii(), value);
        }
    } else {
        for (value, name) in fields.split(')').filter_map(|field| field.split_once(" (")) {
            put(name, value.trim_start_matches([',', ' ']));
        }
    }
    let [mine, from, state, leader, round, peer_epoch, zxid] = values;
    let vote = Vote {
        leader: ServerId(number(leader?)?),
        zxid: Zxid(number(zxid?)?),
        peer_epoch: Epoch(number(peer_epoch?)?),
    };
    Some(Event::Notified {
        from: ServerId(number(from?)?),
        notification: Notification {
            state: state?.parse().ok()?,
            round: Round(number(round?)?),
            vote,
        },
        mine: mine?.parse().ok()?,
        of_3_4: fields.ends_with("(my state)"),
    })
}
