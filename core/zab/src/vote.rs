//! Votes, and how two of them rank.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::{Epoch, Round, ServerId, Zxid};

/// The four states of a server.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum State {
    Looking,
    Following,
    Leading,
    Observing,
}

/// A candidate, with its `currentEpoch` and last zxid. These need not be the sender's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    pub leader: ServerId,
    pub zxid: Zxid,
    pub peer_epoch: Epoch,
}

impl Vote {
    /// What an observer proposes: a vote that loses to any other.
    pub const BLANK: Self =
        Self { leader: ServerId(i64::MIN), zxid: Zxid(i64::MIN), peer_epoch: Epoch(i64::MIN) };

    /// A vote of the [older elections](crate::election::older), which know no epochs.
    pub fn without_epoch(leader: ServerId, zxid: Zxid) -> Self {
        Self { leader, zxid, peer_epoch: Epoch(-1) }
    }

    pub fn has_epoch(self) -> bool {
        self.peer_epoch != Epoch(-1)
    }

    /// Whether it comes from a server that has lost data, and so backs nobody.
    pub fn is_abstention(self) -> bool {
        self.zxid == Zxid::NONE
    }
}

/// The election's only message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notification {
    pub state: State,
    pub round: Round,
    pub vote: Vote,
}

impl Notification {
    /// Whether this is a vote from a round before `round`. What a server reports after it has
    /// decided is never stale.
    pub fn is_stale(&self, round: Round) -> bool {
        self.state == State::Looking && self.round < round
    }
}

/// One of the things that votes rank by.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Criterion {
    PeerEpoch,
    Zxid,
    ServerId,
}

impl Criterion {
    /// Apache's order. The round is not part of it: it only decides which votes are ranked.
    pub const ORDER: [Self; 3] = [Self::PeerEpoch, Self::Zxid, Self::ServerId];

    pub fn compare(self, a: Vote, b: Vote) -> Ordering {
        match self {
            Self::PeerEpoch => a.peer_epoch.cmp(&b.peer_epoch),
            Self::Zxid => a.zxid.cmp(&b.zxid),
            Self::ServerId => a.leader.cmp(&b.leader),
        }
    }
}

/// Two votes, ranked, and what decided it: Apache's `totalOrderPredicate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub incoming: Vote,
    pub held: Vote,
    /// The first difference. `None` if they are the same vote.
    pub decided_by: Option<Criterion>,
    pub incoming_wins: bool,
    /// The incoming vote ranks higher, and loses only because its candidate has weight 0.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_weightless: bool,
}

impl Comparison {
    pub fn of(incoming: Vote, held: Vote) -> Self {
        Self::by(&Criterion::ORDER, incoming, held)
    }

    pub(crate) fn by(order: &[Criterion], incoming: Vote, held: Vote) -> Self {
        let decided_by = order.iter().copied().find(|c| c.compare(incoming, held).is_ne());
        let incoming_wins = decided_by.is_some_and(|c| c.compare(incoming, held).is_gt());
        Self { incoming, held, decided_by, incoming_wins, is_weightless: false }
    }

    /// The same comparison, for a candidate that may not be elected.
    pub(crate) fn without_weight(self) -> Self {
        Self { incoming_wins: false, is_weightless: self.incoming_wins, ..self }
    }

    pub fn winner(&self) -> Vote {
        if self.incoming_wins { self.incoming } else { self.held }
    }
}
