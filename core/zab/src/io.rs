//! Everything that goes into a server, and everything that comes out.

use std::collections::{BTreeSet, VecDeque};

use crate::{
    App, Datagram, Epoch, Event, History, LinkId, LogUnusable, Membership, Message, Origin, Port,
    Reasons, ServerId, Timer, Trust, Txn, Zxid,
};

#[derive(Clone, Debug)]
pub enum Input<A: App> {
    /// The first input.
    Start,
    /// The time that [`Zab::deadline`](crate::Zab::deadline) gave for this timer has come.
    Timeout(Timer),

    // From the network
    /// A peer has connected to our election port or quorum port.
    Accepted(LinkId, Port),
    /// An [`Output::Dial`] has succeeded.
    Connected(LinkId),
    /// A dial has failed, or the other end has closed the link or sent bad bytes.
    Closed(LinkId),
    Message(LinkId, Message<A>),
    /// Part of a snapshot has been sent or received, so the other end is alive.
    Progress(LinkId),
    /// From this server, over UDP.
    Datagram(ServerId, Datagram),

    // From the disk
    /// Every disk operation up to this number is durable.
    Durable(DiskSeq),
    /// The result of [`DiskOp::Truncate`], which comes before its `Durable`. `None` means that
    /// the files cannot give the state at that zxid, and were left as they were.
    Truncated(Option<Box<Replayed<A>>>),
    /// The answer to [`Output::ReadLog`].
    LogRead(LinkId, Result<Vec<Txn>, LogUnusable>),

    // From the application
    /// Leader only: broadcast this, whose zxid came from [`Zab::next_zxid`](crate::Zab::next_zxid).
    Propose(Txn),
    /// Leader only: tell this server when all that has been proposed so far is committed.
    /// Clients call this `sync`, which has nothing to do with the sync phase.
    Flush(Origin),
    /// Learner only: send this to the leader.
    Forward(A::Request),
    /// Send this over the given link, or else to the leader.
    Aside(Option<LinkId>, A::Aside),
    /// Learner only: the answer to [`Event::Pinged`].
    Echo(Zxid, A::Echo),
}

#[derive(Clone, Debug)]
pub enum Output<A: App> {
    /// Connect to a peer, and then report `Connected` or `Closed`.
    Dial { link: LinkId, peer: ServerId, port: Port },
    /// Send what is queued and then close, or give up the dial. Do not report `Closed`.
    Close(LinkId),
    /// Messages on one link must arrive in order and without gaps, as they do over TCP.
    Send(LinkId, Message<A>),
    /// To this server, over UDP. It may be lost, come twice, or overtake another.
    Datagram(ServerId, Datagram),
    /// Disk operations form one queue, and are numbered from 1.
    Disk(DiskSeq, DiskOp<A>),
    /// Read the log for the learner on this link. The read need not wait for the queue.
    ReadLog(LinkId, LogQuery),
}

/// A disk operation's place in the queue.
pub type DiskSeq = u64;

/// Appends that follow each other may share one fsync. Every other operation begins only once
/// all before it is durable. So after a crash the disk holds some prefix of the queue.
#[derive(Clone, Debug)]
pub enum DiskOp<A: App> {
    Append(Txn),
    AcceptedEpoch(Epoch),
    CurrentEpoch(Epoch),
    Shared(A::Shared),
    /// The voters that are known to have had data.
    Known(BTreeSet<ServerId>),
    /// The member lists. They are kept with the configuration, and not with the data.
    Membership(Membership),
    /// Record that this server is empty though it has had data. `CurrentEpoch` clears that.
    Emptied,
    /// Forget everything after this zxid, and rebuild the state.
    Truncate(Zxid),
    /// Replace the whole history with the leader's snapshot.
    Install(Zxid, Box<A::State>),
    /// Begin a new log file, and save this committed state in the background.
    Snapshot(Zxid, Box<A::State>),
}

/// Asks for the last transaction at or before `from`, and all after it through `until`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogQuery {
    pub from: Zxid,
    /// The read fails unless the log reaches this very transaction without a hole.
    pub until: Zxid,
}

/// A snapshot with the log after it applied.
#[derive(Clone, Debug)]
pub struct Replayed<A: App> {
    pub state: A::State,
    pub history: History,
}

/// All that a server finds on its disk when it starts.
#[derive(Clone, Debug)]
pub struct Recovered<A: App> {
    pub replayed: Replayed<A>,
    pub accepted_epoch: Epoch,
    pub current_epoch: Epoch,
    pub shared: A::Shared,
    pub trust: Trust,
    /// The voters that are known to have had data.
    pub known: BTreeSet<ServerId>,
}

impl<A: App> Recovered<A> {
    /// The disk of a new server, with a window of Apache's default size.
    pub fn empty(state: A::State, shared: A::Shared) -> Self {
        Self {
            replayed: Replayed { state, history: History::starting_at(Zxid::ZERO, 500) },
            accepted_epoch: Epoch(0),
            current_epoch: Epoch(0),
            shared,
            trust: Trust::Intact,
            known: BTreeSet::new(),
        }
    }
}

/// Collects what a server wants done, and why. The caller drains it.
#[derive(Clone, Debug)]
pub struct Outbox<A: App> {
    /// For the driver.
    pub outputs: Vec<Output<A>>,
    /// For the application.
    pub events: VecDeque<Event<A>>,
    /// For whoever is watching.
    pub reasons: Reasons<A::Decision>,
}

impl<A: App> Default for Outbox<A> {
    fn default() -> Self {
        Self { outputs: Vec::new(), events: VecDeque::new(), reasons: Reasons::default() }
    }
}
