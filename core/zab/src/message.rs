//! What travels between servers. The names are those of Apache's packets.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{App, Epoch, Membership, Notification, Roster, ServerId, Zxid};

/// The three ports of a server.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Port {
    Election,
    Quorum,
    Client,
}

/// A transaction. ZAB relays and logs its bytes without reading them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Txn {
    pub zxid: Zxid,
    pub bytes: Bytes,
}

#[derive(Clone, Debug)]
pub enum Message<A: App> {
    /// The first message on the election port, with which the dialler names itself.
    Handshake(ServerId),
    /// With the sender's member lists, unless it has left them out.
    Notification(Notification, Option<Membership>),
    Packet(Packet<A>),
}

/// A packet between a leader and a learner, on the quorum port.
#[derive(Clone, Debug)]
pub enum Packet<A: App> {
    // Discovery
    /// FOLLOWERINFO or OBSERVERINFO.
    LearnerInfo(LearnerInfo),
    /// Offers the new epoch. Only a zabscope leader adds a bulletin, for a zabscope learner.
    LeaderInfo {
        epoch: Epoch,
        bulletin: Option<Box<Bulletin<A>>>,
    },
    /// The learner's promise, with the rank of its history. If it had accepted this epoch
    /// before, `current_epoch` is `None` (−1 on the wire) and the promise does not count.
    AckEpoch {
        current_epoch: Option<Epoch>,
        last_zxid: Zxid,
    },

    // Sync
    /// Keep your history; the transactions that follow bring it up to this zxid.
    Diff(Zxid),
    /// Cut off everything after this zxid.
    Trunc(Zxid),
    /// Replace everything with this state.
    Snap(Zxid, Box<A::State>),
    /// You now have my history: save it, and then acknowledge. With that history goes this
    /// member list.
    NewLeader(Epoch, Option<Arc<Roster>>),
    /// A quorum has my history: start to serve clients.
    UpToDate,

    // Broadcast
    Request(A::Request),
    Proposal(Txn),
    /// Acknowledges a proposal, or with `e:0` the NEWLEADER of epoch `e`.
    Ack(Zxid),
    Commit(Zxid),
    /// PROPOSAL and COMMIT in one, for an observer.
    Inform(Txn),
    /// COMMIT and INFORM for a change of members. `leader` leads from here on.
    CommitAndActivate {
        zxid: Zxid,
        leader: ServerId,
    },
    InformAndActivate {
        txn: Txn,
        leader: ServerId,
    },
    /// The answer to a client's `sync`. See [`Input::Flush`](crate::Input::Flush).
    Sync,

    // Outside the phases
    Ping(Zxid),
    /// A learner's answer to PING.
    PingEcho(Zxid, A::Echo),
    Aside(A::Aside),
    /// Replaces the bulletin in LEADERINFO. It is never sent to an Apache learner.
    Bulletin(Box<Bulletin<A>>),
}

/// What a zabscope leader tells its zabscope learners besides history.
#[derive(Clone, Debug)]
pub struct Bulletin<A: App> {
    pub shared: A::Shared,
    /// The voters that are known to have had data.
    pub known: BTreeSet<ServerId>,
}

/// The program that a peer runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Software {
    #[default]
    Apache,
    Zabscope,
}

/// How a learner introduces itself. The fields after `members_version` travel in extra bytes,
/// which an Apache server neither sends nor reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LearnerInfo {
    pub id: ServerId,
    pub observer: bool,
    pub accepted_epoch: Epoch,
    /// The version of its active member list.
    pub members_version: Zxid,
    pub software: Software,
    /// The learner knows that it may lack what it once acknowledged.
    pub has_lost_data: bool,
    /// Its operator has said that it counts, even if it is empty.
    pub is_vouched: bool,
    pub app_flags: u8,
}
