//! A whole ZooKeeper server as one state machine: the tree, sessions and files, on top of
//! [ZAB](zabscope_zab).
//!
//! A [`Node`] makes every decision, and its driver only moves bytes and time. It has no clock, I/O,
//! thread or randomness, so the daemon and the browser run the very same code.
//!
//! Each module uses only those before it: [`model`] is the data, [`codec`] its bytes, [`service`]
//! what clients see, [`storage`] the files, and `node` connects the service to ZAB.

pub mod codec;
pub mod decision;
mod io;
pub mod model;
mod node;
mod protocol;
pub mod service;
pub mod storage;
pub mod words;

pub use decision::{Decision, DecisionKind, Reasons, ServiceDecision};
pub use io::{Input, Outbox, Output};
pub use model::{Now, SessionId};
pub use node::Node;
pub use protocol::{Aside, Bulletin, DiskOp, Message, Packet, Recovered, Replayed, ZooKeeper};
pub use zabscope_zab::{
    Algorithm, Comparison, Config, Criterion, Datagram, Detail, DiskSeq, Epoch, Group, History,
    LearnerInfo, LinkId, LogQuery, LogUnusable, Loss, Members, Membership, Notification,
    ParseZxidError, Phase, Place, Port, Quorums, Roster, Round, Rules, ServerId, Share, SnapSize,
    Software, Span, State, Status, Switch, SyncMode, Tally, Time, Timer, Trust, Txn, Unit, Vote,
    Zxid, discovery, election, status, sync,
};
