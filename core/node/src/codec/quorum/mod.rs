//! The quorum port: packets of a type, a zxid, data and identities, with no framing.

mod decode;
mod encode;
#[cfg(test)]
mod tests;

pub use decode::Decoder;
pub use encode::{SnapEncoder, encode};

/// Apache's packet types, and one of our own.
mod kind {
    pub const REQUEST: i32 = 1;
    pub const PROPOSAL: i32 = 2;
    pub const ACK: i32 = 3;
    pub const COMMIT: i32 = 4;
    pub const PING: i32 = 5;
    pub const REVALIDATE: i32 = 6;
    pub const SYNC: i32 = 7;
    pub const INFORM: i32 = 8;
    pub const COMMITANDACTIVATE: i32 = 9;
    pub const NEWLEADER: i32 = 10;
    pub const FOLLOWERINFO: i32 = 11;
    pub const UPTODATE: i32 = 12;
    pub const DIFF: i32 = 13;
    pub const TRUNC: i32 = 14;
    pub const SNAP: i32 = 15;
    pub const OBSERVERINFO: i32 = 16;
    pub const LEADERINFO: i32 = 17;
    pub const ACKEPOCH: i32 = 18;
    pub const INFORMANDACTIVATE: i32 = 19;
    pub const BULLETIN: i32 = 0x5a53;
}

/// The byte that follows the mark in FOLLOWERINFO and OBSERVERINFO. Its other bits are `app_flags`.
mod flag {
    pub const LOST_DATA: u8 = 1;
    pub const VOUCHED: u8 = 2;
}

/// The protocol version that includes ZAB's discovery phase.
const PROTOCOL_VERSION: i32 = 0x10000;
/// Identifies a zabscope peer. It follows Apache's fields in FOLLOWERINFO, OBSERVERINFO and
/// LEADERINFO, where Apache stops reading.
const MARK: &[u8] = b"zabscope/1";
/// Ends a SNAP.
const SIGNATURE: &str = "BenWasHere";
