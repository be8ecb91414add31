//! What the [older elections](crate::election::older) send over UDP.

use serde::{Deserialize, Serialize};

use crate::{Notification, Vote};

/// A `tag` ties an answer to its question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Datagram {
    // `electionAlg=0`
    /// Whom do you vote for?
    Poll {
        tag: i64,
    },
    Answer {
        tag: i64,
        vote: Vote,
    },

    // `electionAlg=1` and `2`
    /// `challenge` is 0 under `electionAlg=1`.
    Vote {
        tag: i64,
        notification: Notification,
        challenge: i64,
    },
    /// Your vote has come. `stance` says whom I follow, if I have decided.
    Ack {
        tag: i64,
        stance: Notification,
    },

    // `electionAlg=2`
    AskChallenge {
        tag: i64,
    },
    /// Put this number in your vote, to show that you receive at the address that you send from.
    Challenge {
        tag: i64,
        challenge: i64,
    },
}
