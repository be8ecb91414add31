//! Phase 1, election: pick a candidate that probably has the best history.
//!
//! ```text
//!  S1 (last zxid 1:5)                       S2 (last zxid 1:7)
//!   |------------ "I vote for S1, 1:5" ------------>|   S2 keeps its own vote
//!   |<----------- "I vote for S2, 1:7" -------------|
//!   |  the better vote: S1 adopts it                |
//!   |------------ "I vote for S2, 1:7" ------------>|
//!   |  a quorum agrees: each waits 200 ms for a better vote
//!  FOLLOWING                                     LEADING
//! ```
//!
//! A LOOKING server votes for itself, adopts any better vote that it hears, and tells every voter
//! whenever its vote changes. Votes rank by the candidate's `currentEpoch`, then its last zxid,
//! then its id. When a quorum agrees with its vote, the server waits 200 ms for a better one (the
//! *finalize wait*) and then decides. A server that starts while the others already have a leader
//! joins the leader that a quorum of them reports.
//!
//! A vote calls the candidate's `currentEpoch` its *peer epoch*. Each server also numbers its
//! elections: that is the *round*, which is kept only in memory and has nothing to do with epochs.
//! A vote from an older round is not counted, and a vote from a newer round makes the receiver
//! start again in that round.
//!
//! **Invariant:** none. Each server decides by itself, on votes that may be out of date, so two
//! servers can both believe that they lead. Ranking by history only makes it likely that the
//! winner gets through [`discovery`](crate::discovery), which is the phase that makes it safe.
//!
//! **In the Zab paper** this is the "leader oracle", whose workings are left open.
//! **In Apache** it is `FastLeaderElection.lookForLeader`, with `QuorumCnxManager` for the links.
//!
//! Read `count.rs` for the rules and `ballots.rs` for the ballot boxes. `looking.rs` adds timers
//! and sending, `decided.rs` answers latecomers, and `links.rs` keeps the connections.
//! [`older`] has the three elections that came before this one.

mod ballots;
mod count;
mod decided;
mod links;
mod looking;
pub mod older;

pub use ballots::BallotBoxes;
pub use count::{Election, FINALIZE_WAIT, Reaction, Voter};
pub use decided::should_answer;
pub(crate) use decided::{answer_non_voter, needs_answer};
pub(crate) use links::Links;
pub(crate) use looking::Looking;
