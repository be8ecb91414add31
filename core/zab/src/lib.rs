//! ZAB, the protocol with which ZooKeeper's servers agree on one order of writes.
//!
//! Each server keeps a *history*: a log of *transactions*, which are opaque bytes here. One
//! server, the *leader*, puts new transactions in order. The others are its *learners*: a
//! *follower* votes, and an *observer* only copies. A *quorum* is more than half of the voters,
//! so **any two quorums share a server**. All of ZAB's safety rests on that.
//!
//! Each leader takes a new, higher number, its *epoch*. A transaction's id, its [`Zxid`], is that
//! epoch and a counter, written `2:5`. Counters start at 1, so `2:0` is no transaction: it names
//! the whole history that epoch 2 began with.
//!
//! A transaction is *committed* once it can no longer be lost, and only then may a client hear of
//! it. Besides its history, a server keeps two epochs on disk:
//!
//! | File | What it means |
//! |---|---|
//! | `acceptedEpoch` | "I have promised never to follow a leader of an earlier epoch." |
//! | `currentEpoch` | "My history includes all that the leader of this epoch began with." |
//!
//! # The four phases
//!
//! Read them in this order. Whenever a server loses its leader, it starts again at the first.
//!
//! | Phase | What it establishes |
//! |---|---|
//! | [`election`] | A candidate that probably has the best history. Nothing is guaranteed yet |
//! | [`discovery`] | A quorum has promised a new epoch, and none of it has a better history |
//! | [`sync`] | A quorum has the leader's history on disk, which commits all of that history |
//! | [`broadcast`] | Each new transaction is on the disks of a quorum before it is committed |
//!
//! The phases are methods of the structs in `role/`, so skim those first. `server/dispatch.rs` hands
//! each input to the right method. `cx` is the way to the disk and the network. On a first reading,
//! pass over `cx.explain`, which only lists a decision for display, `cx.is_on`, which breaks a rule
//! for the simulator, and the lines about [`lost_data`] and [`reconfig`].
//!
//! # Why an acknowledged write survives a change of leader
//!
//! Histories are ranked by `currentEpoch` first, and then by their last zxid. Suppose that a
//! client was told that its write `T` succeeded, under the leader of epoch `e`. Take the next
//! leader that gets through discovery, with a later epoch.
//!
//! 1. `T` was committed, so a quorum had `T` on disk, each with `currentEpoch = e` (broadcast:
//!    `ack_durable`, `commit_if_quorum`).
//! 2. The new leader has promises from a quorum (discovery: `adopt_epoch_if_quorum`). The two
//!    quorums share a server, `S`.
//! 3. `S` logged `T` *before* it promised. It had closed its link to the leader of `e`
//!    (`end_role_if` in `server/roles.rs`), and after its promise it refuses that leader
//!    (discovery: `on_leader_info`). So the history that `S` reported with its promise includes `T`.
//! 4. The new leader counted that promise only if its own history ranks at least as high as that
//!    of `S` (discovery: `on_ack_epoch`). So its `currentEpoch` is also `e`, and its last zxid is at
//!    least `T`'s. Its history and that of `S` are both prefixes of the history of the leader of `e`
//!    (broadcast: `on_proposal`), so the new leader has `T`.
//! 5. The new leader, which has `T`, raises its own `currentEpoch`. Then it gives its history to each
//!    learner, and a learner raises its `currentEpoch` only once that history is on its disk (sync:
//!    `on_new_leader`). So every server whose `currentEpoch` is above `e` has `T`.
//!
//! For each later leader the argument repeats. All leaders in between had `T`, so none of their
//! syncs has removed `T` from `S`. Step 4 gains two cases, and in both the new leader has `T`:
//!
//! - Its `currentEpoch` is above `e`. Then step 5 applies.
//! - Its `currentEpoch` is `e`, but a sync by a leader in between was interrupted. Then its history
//!   is a prefix of that leader's history, and reaches at least as far as `T`.
//!
//! A write that was *not* acknowledged survives if the next leader happens to have it, and is
//! otherwise cut from every log. The argument assumes that disks do not forget:
//! [`lost_data`] covers the servers whose disks did.
//!
//! # Sources
//!
//! "The Zab paper" is Junqueira, Reed and Serafini, *Zab: High-performance broadcast for
//! primary-backup systems*, DSN 2011. Apache's classes are those of ZooKeeper 3.9, in
//! `org.apache.zookeeper.server.quorum`. Where the two differ, this crate follows Apache.
//!
//! # Running it
//!
//! A [`Zab`] has no clock, thread or I/O. A *driver* gives it each [`Input`] with the time, and
//! carries out its [`Output`]s. Here three servers elect a leader and commit a transaction, over
//! a network and disks that take no time.
//!
//! ```
//! use std::collections::{BTreeMap, VecDeque};
//! use zabscope_zab::*;
//!
//! #[derive(Clone, Debug)]
//! struct Plain;
//! impl App for Plain {
//!     type State = ();
//!     type Request = ();
//!     type Aside = ();
//!     type Echo = ();
//!     type Shared = ();
//!     type Decision = ();
//! }
//!
//! let ids = [1, 2, 3].map(ServerId);
//! let members = Members { voters: ids.into(), ..Members::default() };
//! let mut servers = BTreeMap::from(ids.map(|id| {
//!     let config = Config::sample(id, members.clone());
//!     (id, Zab::<Plain>::new(config, Rules::SAFE, Recovered::empty((), ())))
//! }));
//! let mut inputs = VecDeque::from(ids.map(|id| (id, Input::Start)));
//! let mut far_ends = BTreeMap::new();
//! let (mut now, mut out, mut applied) = (Time(0), Outbox::default(), Vec::new());
//!
//! while applied.len() < 3 {
//!     // When nothing else is left to do, time jumps to the earliest deadline.
//!     let (id, input) = inputs.pop_front().unwrap_or_else(|| {
//!         let deadlines = servers.iter().filter_map(|(id, zab)| Some((zab.deadline()?, *id)));
//!         let ((at, timer), id) = deadlines.min().unwrap();
//!         now = at;
//!         (id, Input::Timeout(timer))
//!     });
//!     let zab = servers.get_mut(&id).unwrap();
//!     zab.handle(now, input, &(), &mut out);
//!     while let Some(event) = out.events.pop_front() {
//!         match event {
//!             Event::StartServing(Term { leads: true, .. }) => {
//!                 let zxid = zab.next_zxid(now, &(), &mut out).unwrap();
//!                 inputs.push_back((id, Input::Propose(Txn { zxid, bytes: "hello".into() })));
//!             }
//!             Event::Apply(txn) => applied.push(format!("S{id} applies {}", txn.zxid)),
//!             _ => {}
//!         }
//!     }
//!     for output in out.outputs.drain(..) {
//!         match output {
//!             Output::Dial { link, peer, port } => {
//!                 let far = LinkId::accepted(far_ends.len() as u64);
//!                 far_ends.extend([((id, link), (peer, far)), ((peer, far), (id, link))]);
//!                 inputs.push_back((peer, Input::Accepted(far, port)));
//!                 inputs.push_back((id, Input::Connected(link)));
//!             }
//!             Output::Send(link, message) => {
//!                 let (peer, far) = far_ends[&(id, link)];
//!                 inputs.push_back((peer, Input::Message(far, message)));
//!             }
//!             Output::Close(link) => {
//!                 let (peer, far) = far_ends[&(id, link)];
//!                 inputs.push_back((peer, Input::Closed(far)));
//!             }
//!             Output::Disk(seq, _) => inputs.push_back((id, Input::Durable(seq))),
//!             Output::ReadLog(..) => unreachable!("no server is far enough behind"),
//!             Output::Datagram(..) => unreachable!("only the older elections use UDP"),
//!         }
//!     }
//! }
//! // All three histories were empty, so the highest id won the election.
//! assert_eq!(servers[&ServerId(3)].state(), State::Leading);
//! applied.sort();
//! assert_eq!(applied, ["S1 applies 1:1", "S2 applies 1:1", "S3 applies 1:1"]);
//! ```

// The four phases.
pub mod broadcast;
pub mod discovery;
pub mod election;
pub mod sync;

// What a real ensemble needs besides.
mod apache;
mod bulletin;
pub mod lost_data;
pub mod reconfig;
mod timeouts;

// One server: what each role remembers, and which phase gets each input.
mod context;
mod disk;
mod history;
mod role;
mod server;

// The vocabulary.
mod app;
mod config;
mod datagram;
pub mod decision;
mod id;
mod io;
mod message;
mod quorums;
mod reasons;
mod roster;
mod rules;
pub mod status;
mod time;
mod trust;
mod vote;

pub use app::{App, Event, Origin, Term};
pub use config::{Algorithm, Config, SnapSize};
pub use datagram::Datagram;
pub use decision::{Decision, LogUnusable, SyncMode};
pub use history::History;
pub use id::{Epoch, LinkId, ParseZxidError, Round, ServerId, Span, Zxid};
pub use io::{DiskOp, DiskSeq, Input, LogQuery, Outbox, Output, Recovered, Replayed};
pub use message::{Bulletin, LearnerInfo, Message, Packet, Port, Software, Txn};
pub use quorums::{Group, Members, Quorums, Share, Tally, Unit};
pub use reasons::{Detail, Place, Reasons};
pub use roster::{Membership, Roster};
pub use rules::{Rules, Switch};
pub use server::Zab;
pub use status::{Phase, Status};
pub use time::{Time, Timer};
pub use trust::{Loss, Trust};
pub use vote::{Comparison, Criterion, Notification, State, Vote};
