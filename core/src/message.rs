//! What travels between servers. `codec` turns these into Apache's bytes.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::service::{Database, Request, Secret, Touch};
use crate::{Epoch, Notification, ServerId, SessionId, Zxid};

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

/// A transaction: encoded once, then relayed and logged as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Txn {
    pub zxid: Zxid,
    /// Header, body and optional digest.
    pub bytes: Bytes,
}

#[derive(Clone, Debug)]
pub enum Message {
    /// The dialler's first words on the election port.
    Handshake(ServerId),
    Notification(Notification),
    Packet(Packet),
}

/// A packet on the quorum port.
#[derive(Clone, Debug)]
pub enum Packet {
    /// FOLLOWERINFO or OBSERVERINFO.
    LearnerInfo(LearnerInfo),
    /// `secret` passes only between zabscope servers, in bytes that Java does not read.
    LeaderInfo {
        epoch: Epoch,
        secret: Option<Secret>,
    },
    /// `current_epoch` is `None` (−1) from a learner that had already accepted this epoch.
    AckEpoch {
        current_epoch: Option<Epoch>,
        last_zxid: Zxid,
    },
    Diff(Zxid),
    Trunc(Zxid),
    /// The packet and the snapshot that follows it.
    Snap(Zxid, Box<Database>),
    NewLeader(Epoch),
    UpToDate,
    Request(Request),
    Proposal(Txn),
    Ack(Zxid),
    Commit(Zxid),
    Inform(Txn),
    /// The leader's PING.
    Ping(Zxid),
    /// A learner's echo of it, with the sessions it has heard from.
    PingEcho(Zxid, Vec<Touch>),
    Revalidate(Touch),
    Revalidated {
        session: SessionId,
        valid: bool,
    },
    Sync,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LearnerInfo {
    pub id: ServerId,
    pub observer: bool,
    pub accepted_epoch: Epoch,
    /// Set by a mark after Apache's fields, which Java does not read.
    pub is_zabscope: bool,
}
