//! Messages as a trace shows them: without znode data, credentials or secrets.

use serde::{Deserialize, Serialize};
use zabscope_node::{Datagram, Epoch, Message, Notification, Packet, Port, ServerId, Zxid};

use crate::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wire {
    Handshake(ServerId),
    Notification(Notification),
    Datagram(Datagram),
    FollowerInfo { accepted_epoch: Epoch },
    ObserverInfo { accepted_epoch: Epoch },
    LeaderInfo(Epoch),
    AckEpoch { current_epoch: Option<Epoch>, last_zxid: Zxid },
    Diff(Zxid),
    Trunc(Zxid),
    Snap(Zxid),
    NewLeader(Epoch),
    UpToDate,
    Request { op: i32 },
    Proposal(Zxid),
    Ack(Zxid),
    Commit(Zxid),
    Inform(Zxid),
    CommitAndActivate { zxid: Zxid, leader: ServerId },
    InformAndActivate { zxid: Zxid, leader: ServerId },
    Ping,
    Revalidate,
    Sync,
    Bulletin,
}

impl From<&Message> for Wire {
    fn from(message: &Message) -> Self {
        let packet = match message {
            Message::Handshake(id) => return Self::Handshake(*id),
            Message::Notification(notification, _) => return Self::Notification(*notification),
            Message::Packet(packet) => packet,
        };
        match *packet {
            Packet::LearnerInfo(info) if info.observer => {
                Self::ObserverInfo { accepted_epoch: info.accepted_epoch }
            }
            Packet::LearnerInfo(info) => Self::FollowerInfo { accepted_epoch: info.accepted_epoch },
            Packet::LeaderInfo { epoch, .. } => Self::LeaderInfo(epoch),
            Packet::AckEpoch { current_epoch, last_zxid } => {
                Self::AckEpoch { current_epoch, last_zxid }
            }
            Packet::Diff(zxid) => Self::Diff(zxid),
            Packet::Trunc(zxid) => Self::Trunc(zxid),
            Packet::Snap(zxid, _) => Self::Snap(zxid),
            Packet::NewLeader(epoch, _) => Self::NewLeader(epoch),
            Packet::UpToDate => Self::UpToDate,
            Packet::Request(ref request) => Self::Request { op: request.op },
            Packet::Proposal(ref txn) => Self::Proposal(txn.zxid),
            Packet::Ack(zxid) => Self::Ack(zxid),
            Packet::Commit(zxid) => Self::Commit(zxid),
            Packet::Inform(ref txn) => Self::Inform(txn.zxid),
            Packet::CommitAndActivate { zxid, leader } => Self::CommitAndActivate { zxid, leader },
            Packet::InformAndActivate { ref txn, leader } => {
                Self::InformAndActivate { zxid: txn.zxid, leader }
            }
            Packet::Ping(_) | Packet::PingEcho(..) => Self::Ping,
            Packet::Aside(_) => Self::Revalidate,
            Packet::Sync => Self::Sync,
            Packet::Bulletin(_) => Self::Bulletin,
        }
    }
}

impl Wire {
    /// Apache's name for the message.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Handshake(_) => "handshake",
            Self::Notification(_) => "notification",
            Self::Datagram(Datagram::Poll { .. }) => "poll",
            Self::Datagram(Datagram::Answer { .. }) => "answer",
            Self::Datagram(Datagram::Vote { .. }) => "notification",
            Self::Datagram(Datagram::Ack { .. }) => "ack",
            Self::Datagram(Datagram::AskChallenge { .. }) => "crequest",
            Self::Datagram(Datagram::Challenge { .. }) => "challenge",
            Self::FollowerInfo { .. } => "FOLLOWERINFO",
            Self::ObserverInfo { .. } => "OBSERVERINFO",
            Self::LeaderInfo(_) => "LEADERINFO",
            Self::AckEpoch { .. } => "ACKEPOCH",
            Self::Diff(_) => "DIFF",
            Self::Trunc(_) => "TRUNC",
            Self::Snap(_) => "SNAP",
            Self::NewLeader(_) => "NEWLEADER",
            Self::UpToDate => "UPTODATE",
            Self::Request { .. } => "REQUEST",
            Self::Proposal(_) => "PROPOSAL",
            Self::Ack(_) => "ACK",
            Self::Commit(_) => "COMMIT",
            Self::Inform(_) => "INFORM",
            Self::CommitAndActivate { .. } => "COMMITANDACTIVATE",
            Self::InformAndActivate { .. } => "INFORMANDACTIVATE",
            Self::Ping => "PING",
            Self::Revalidate => "REVALIDATE",
            Self::Sync => "SYNC",
            Self::Bulletin => "bulletin",
        }
    }

    pub fn is_datagram(&self) -> bool {
        matches!(self, Self::Datagram(_))
    }

    pub fn port(&self) -> Port {
        match self {
            Self::Handshake(_) | Self::Notification(_) | Self::Datagram(_) => Port::Election,
            _ => Port::Quorum,
        }
    }

    /// The class of a step that sends this message and decides nothing.
    pub(crate) fn class(&self) -> Class {
        match self {
            Self::Handshake(_) | Self::Notification(_) | Self::Ping | Self::Bulletin => {
                Class::Routine
            }
            Self::Datagram(Datagram::Ack { .. }) => Class::Routine,
            Self::Request { .. }
            | Self::Proposal(_)
            | Self::Ack(_)
            | Self::Commit(_)
            | Self::Inform(_)
            | Self::Revalidate
            | Self::Sync => Class::Transaction,
            _ => Class::Protocol,
        }
    }
}
