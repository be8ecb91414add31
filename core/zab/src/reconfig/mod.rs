//! Changing the members while the ensemble serves.
//!
//! A quorum of the old list and a quorum of the new list need not share a server. So no server may
//! simply switch from one list to the other.
//!
//! ```text
//!  follower                                 leader
//!   |<------------- PROPOSAL(the new list) --|  save it as the next list
//!   |  save it as the next list, log it      |
//!   |-- ACK -------------------------------->|  a quorum of BOTH lists has it: commit
//!   |<-- COMMITANDACTIVATE(who leads now) ---|  the new list is the active one
//!   |  the new list is the active one        |
//! ```
//!
//! While a server has a *next* list, each of its quorums is a *joint quorum*: a quorum of the active
//! list, and also one of the next. Only one change is under way at a time.
//!
//! **Invariant.** *A server whose history holds a change knows its list, as the next or the active
//! one.* The list is saved before the change is logged. Suppose now that a change is committed:
//!
//! - A server that has not logged it asks a quorum of the old list for promises. One of those has
//!   logged the change, and so has a better history. [Discovery](crate::discovery) fails.
//! - A server that has logged it needs a quorum of the new list, whether or not it has heard of the
//!   commit. That quorum overlaps with each one that has committed anything since.
//!
//! A new leader that has a next list finishes the change: NEWLEADER carries the list, a joint quorum
//! acknowledges it, and UPTODATE makes it active. A server that has missed a change learns of it
//! from the votes of the others.
//!
//! A server that is not in the list may still follow the leader. It is a *non-voting follower*: its
//! ACKs count for nothing until a list names it. That is how a new server catches up before it is
//! added, and what a removed server becomes.
//!
//! **In the literature** see Shraer, Reed, Malkhi and Junqueira, *Dynamic reconfiguration of
//! primary/backup clusters*, USENIX ATC 2012.
//! **In Apache** see `Leader.tryToCommit` and `QuorumPeer.processReconfig`. Apache asks for a joint
//! quorum in the election, in sync and in broadcast. We ask for one in discovery too.
//!
//! Read `lists.rs`, and then `leader.rs` beside `learner.rs`. `gossip.rs` is about votes.

mod gossip;
mod leader;
mod learner;
mod lists;
