//! Why a server did what it did: each decision, with the values that it was based on.
//!
//! Recordings store these under their serde names, so a rename needs a `#[serde(rename)]`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Comparison, Epoch, Loss, Members, Notification, Roster, Round, ServerId, Span, State, Tally,
    Vote, Zxid,
};

/// `D` is the application's own kind of decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision<D> {
    // Election links
    /// We dialled a server with a larger id, so we name ourselves and hang up. It must dial back.
    HungUp {
        peer: ServerId,
    },
    /// A server with a smaller id dialled us, so we close that link and dial it.
    CalledBack {
        peer: ServerId,
    },
    /// We can reach this server with a larger id, yet it has not dialled back after several calls.
    NoCallBack {
        peer: ServerId,
        calls: u32,
    },
    /// Another server claims our own id.
    DuplicateId {
        id: ServerId,
    },

    // Lost data
    /// We count toward no quorum until a leader has refilled us.
    DataLost {
        loss: Loss,
    },
    /// This learner has lost data, so it waits until we have a quorum without it.
    LearnerLostData {
        learner: ServerId,
    },
    /// Every voter has promised and none has a better history, so there is nobody to wait for.
    AllVotersPresent {
        epoch: Epoch,
    },

    // Election
    /// The next election waits: observers always do, and so does a server whose
    /// last attempts ended before it served.
    ElectionDelayed {
        wait_ms: u64,
        failed_attempts: u32,
    },
    ElectionStarted {
        round: Round,
        vote: Vote,
    },
    /// A LOOKING voter's vote was ranked against our proposal. `theirs` and `mine` are the two
    /// rounds. If theirs is newer, our ballot box was emptied and `comparison.held` is our vote for
    /// ourselves. A `repeat` was in the box already and changes nothing.
    VoteCompared {
        from: ServerId,
        theirs: Round,
        mine: Round,
        comparison: Comparison,
        tally: Tally,
        repeat: bool,
    },
    /// A vote from an older round is not counted. We answer it with our proposal.
    StaleRound {
        from: ServerId,
        theirs: Round,
        mine: Round,
    },
    VoteIgnored {
        from: ServerId,
        why: Ignored,
    },
    /// A quorum agrees with our proposal: wait for a better vote.
    QuorumReached {
        vote: Vote,
        tally: Tally,
        wait_ms: u64,
    },
    /// A notification that is no better arrived during the wait, which starts again.
    WaitRestarted {
        from: ServerId,
        comparison: Comparison,
    },
    /// A better vote ended the wait, and is then counted as usual.
    WaitBroken {
        from: ServerId,
        comparison: Comparison,
    },
    /// No better vote can come: every voter agrees, except perhaps a leader that is gone.
    WaitSkipped {
        vote: Vote,
        lost_leader: Option<ServerId>,
    },
    /// A FOLLOWING or LEADING sender: does a quorum back its leader, and does that
    /// leader say it leads?
    ReportWeighed {
        from: ServerId,
        report: Notification,
        mine: Round,
        ballot_box: BallotBox,
        tally: Tally,
        leader_confirms: bool,
    },
    Elected {
        vote: Vote,
        round: Round,
        state: State,
    },
    /// We have decided already, and tell a LOOKING voter so.
    SettledReply {
        to: ServerId,
        reply: Notification,
    },
    /// A sender without a vote is answered and never counted.
    NonVoterReply {
        to: ServerId,
        reply: Notification,
    },
    /// We heard nothing, so we send our vote again. With `redial_only`, it has reached nobody yet.
    Resent {
        redial_only: bool,
        next_wait_ms: u64,
    },

    // The older elections
    /// `electionAlg=0`: a voter has told us whom it backs.
    PollAnswered {
        from: ServerId,
        vote: Vote,
    },
    PollUnanswered {
        peer: ServerId,
        wait_ms: u64,
    },
    /// Everyone has been asked. `favourite` has the most votes, and `tally` counts them. `best` has
    /// the highest zxid and id, and gets our vote unless the favourite has won.
    PollCounted {
        favourite: Vote,
        tally: Tally,
        best: Vote,
        wait_ms: u64,
    },
    /// `electionAlg=1` and `2`: every voter has voted, so our vote stands, whatever they voted for.
    AllVotersHeard {
        vote: Vote,
        tally: Tally,
    },
    /// A server that has decided names its leader. That leader need not confirm it.
    ReportCounted {
        from: ServerId,
        vote: Vote,
        tally: Tally,
    },
    /// Our vote has not been acknowledged, so we try again.
    VoteRepeated {
        to: ServerId,
        next_wait_ms: u64,
    },
    /// `electionAlg=2`: a vote has come without the number that we gave its sender.
    ChallengeFailed {
        from: ServerId,
    },

    // Discovery
    LeaderDialFailed {
        leader: ServerId,
        attempt: u32,
        of: u32,
    },
    /// A learner dialled while our own vote is undecided, and may wait.
    LearnerHeld {
        learner: ServerId,
    },
    /// FOLLOWERINFO came. `tally` counts the voters heard from, until the epoch is chosen.
    LearnerJoined {
        learner: ServerId,
        accepted_epoch: Epoch,
        tally: Option<Tally>,
    },
    EpochChosen {
        epoch: Epoch,
        highest_accepted: Epoch,
    },
    /// A learner's answer to LEADERINFO.
    EpochWeighed {
        offered: Epoch,
        accepted: Epoch,
        outcome: Promise,
    },
    /// The leader judged an ACKEPOCH that came while it still lacked a quorum of them.
    EpochAckWeighed {
        learner: ServerId,
        their_epoch: Option<Epoch>,
        their_zxid: Zxid,
        my_epoch: Epoch,
        my_zxid: Zxid,
        outcome: EpochAck,
        tally: Tally,
    },
    /// A quorum promised the epoch, which becomes the leader's current one.
    EpochAgreed {
        epoch: Epoch,
        tally: Tally,
    },

    // Sync
    /// After NEWLEADER come `outstanding` proposals that are not yet committed.
    SyncChosen {
        learner: ServerId,
        plan: SyncPlan,
        outstanding: u32,
    },
    /// The learner's side: its history ended at `had` when DIFF, TRUNC or SNAP came.
    SyncBegun {
        mode: SyncMode,
        zxid: Zxid,
        had: Zxid,
    },
    Truncated {
        to: Zxid,
        dropped: Vec<Span>,
    },
    /// The files cannot give the state at `to`, so the learner asks for a SNAP.
    TruncImpossible {
        to: Zxid,
    },
    /// The leader's transactions do not continue ours, so the learner asks for a SNAP.
    DiffHasGap {
        got: Zxid,
        last: Zxid,
    },
    /// NEWLEADER: make the history durable, then the epoch.
    NewLeaderReceived {
        epoch: Epoch,
        last_zxid: Zxid,
    },
    /// Both are durable, so the learner acknowledges.
    NewLeaderAcked {
        epoch: Epoch,
        last_zxid: Zxid,
    },
    LearnerSynced {
        learner: ServerId,
        tally: Tally,
    },
    /// The leader's whole history is committed, and it serves.
    Established {
        epoch: Epoch,
        last_zxid: Zxid,
    },
    /// UPTODATE: the learner serves.
    UpToDate {
        leader: ServerId,
        epoch: Epoch,
    },

    // Broadcast
    /// A learner queues a proposal for its disk.
    Logged {
        zxid: Zxid,
    },
    /// It is durable, so the follower acknowledges it.
    Acked {
        zxid: Zxid,
    },
    /// `from` may be the leader, whose own fsync counts like any other.
    AckCounted {
        from: ServerId,
        zxid: Zxid,
        tally: Tally,
    },
    Committed {
        zxid: Zxid,
    },
    /// A learner applies what the leader committed.
    Applied {
        zxid: Zxid,
    },
    SnapshotTaken {
        zxid: Zxid,
    },

    // Reconfiguration
    /// This list is saved as the next one, so each quorum is now a joint quorum.
    MembersProposed {
        list: List,
    },
    /// This list is committed. `told_by` has said so in a vote; otherwise it came from the leader.
    MembersActivated {
        list: List,
        told_by: Option<ServerId>,
    },
    /// The new leader does not have this next list, so the change has failed.
    MembersDropped {
        list: List,
    },
    /// The old leader has named its successor, so there is no election.
    HandedOver {
        leader: ServerId,
        state: State,
    },

    // The end of a role
    LearnerDropped {
        learner: ServerId,
        why: Dropped,
    },
    Abdicated {
        why: Abdication,
    },
    LeaderAbandoned {
        leader: ServerId,
        why: Abandoned,
    },

    #[serde(untagged)]
    App(D),
}

/// A member list without its addresses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct List {
    pub version: Zxid,
    pub members: Box<Members>,
}

impl From<&Arc<Roster>> for List {
    fn from(roster: &Arc<Roster>) -> Self {
        Self { version: roster.version, members: Box::new(roster.members.clone()) }
    }
}

/// Why a notification was not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ignored {
    NamesNonVoter(ServerId),
    /// The vote's zxid is −1: its candidate has no usable history.
    NoHistory,
    /// The sender is an observer.
    Observing,
    /// We have decided, and the sender is not LOOKING either.
    BothSettled,
    /// Observers do not answer voters, who would only answer back.
    WeObserve,
    /// We have lost data, so we vote for nobody.
    WeLostData,
    /// `electionAlg=1` and `2`: it is from an older round, and gets no answer.
    OlderRound,
}

/// An election's two collections of notifications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BallotBox {
    /// Apache's `recvset`.
    ThisRound,
    /// Apache's `outofelection`.
    Reports,
}

/// What a learner does with the epoch in LEADERINFO.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Promise {
    /// The offered epoch is above `acceptedEpoch`. It is saved, and then acknowledged.
    Made,
    /// It equals `acceptedEpoch`. The learner may join, but its ACKEPOCH does not count.
    AlreadyMade,
    /// It is below `acceptedEpoch`. The learner goes back to the election.
    Refused,
}

/// What a leader does with an ACKEPOCH.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EpochAck {
    Counted,
    /// From an observer or a server that has lost data, or with epoch or zxid −1.
    NotCounted,
    /// The learner's history ranks above the leader's, so the learner is disconnected.
    Ahead,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum SyncMode {
    Diff,
    Trunc,
    Snap,
}

/// How a leader brings one learner up to date, and the questions that led there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyncPlan {
    pub learner_last: Zxid,
    /// In the order asked. The last one decides.
    pub questions: Vec<Question>,
    pub mode: SyncMode,
    /// The zxid in the DIFF, TRUNC or SNAP packet.
    pub zxid: Zxid,
    /// Sent next, each as PROPOSAL and COMMIT. After TRUNC, that is "TRUNC+DIFF".
    pub proposals: Vec<Span>,
}

/// Why the log on disk cannot supply a DIFF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum LogUnusable {
    /// `snapshotSizeFactor` is negative.
    Disabled,
    /// The log begins after the learner's last zxid.
    StartsLater,
    /// A snapshot would be cheaper to send.
    TooLarge,
    /// The log has a hole, as a SNAP leaves (ZOOKEEPER-2418), or cannot be read that far.
    NotContinuous,
}

/// A leader's question about the learner's last zxid, with its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    SameAsMyLast {
        last: Zxid,
        yes: bool,
    },
    /// Is it after my newest transaction? An `e:0` never is, because it names no transaction.
    AheadOfMe {
        max: Zxid,
        yes: bool,
    },
    /// Is `to` sure to be in its log? An Apache learner cuts in the wrong place otherwise.
    SurelyLogged {
        to: Zxid,
        yes: bool,
    },
    InsideMyWindow {
        min: Zxid,
        max: Zxid,
        yes: bool,
    },
    /// Does the disk log reach back that far? Yes, unless `unusable`.
    OnMyDisk {
        unusable: Option<LogUnusable>,
    },
    /// Is it one of my transactions, or the start of an epoch?
    InMyHistory {
        nearest_below: Zxid,
        yes: bool,
    },
    /// Is my next transaction from its epoch? ZooKeeper 3.4 did not ask.
    NextInSameEpoch {
        next: Zxid,
        yes: bool,
    },
}

impl Question {
    pub fn is_yes(self) -> bool {
        match self {
            Self::SameAsMyLast { yes, .. }
            | Self::AheadOfMe { yes, .. }
            | Self::SurelyLogged { yes, .. }
            | Self::InsideMyWindow { yes, .. }
            | Self::InMyHistory { yes, .. }
            | Self::NextInSameEpoch { yes, .. } => yes,
            Self::OnMyDisk { unusable } => unusable.is_none(),
        }
    }
}

/// Why a leader disconnected a learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dropped {
    /// We do not lead.
    NotLeading,
    NotAMember,
    /// Its active member list is not ours.
    OtherMembers,
    LinkClosed,
    /// The same id connected again.
    Replaced,
    Silent {
        limit_ms: u64,
    },
    ProposalUnacked {
        zxid: Zxid,
        limit_ms: u64,
    },
    /// Too much was proposed while its DIFF was being read from disk.
    FellBehind,
    UnexpectedPacket,
}

/// Why a leader gave up and went back to the election.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Abdication {
    /// `initLimit` passed without a quorum of these packets.
    NoQuorumOf {
        awaited: Awaited,
        tally: Tally,
        limit_ms: u64,
    },
    LostQuorum {
        tally: Tally,
    },
    /// A learner has promised a later epoch to a leader that then failed, so it cannot join ours.
    #[serde(rename = "outbid")]
    LaterEpochPromised {
        learner: ServerId,
        accepted: Epoch,
        epoch: Epoch,
    },
    /// We lack a quorum because a server has lost data, and this voter may have a better history.
    BetterVoter {
        learner: ServerId,
    },
    /// We have finished a change of members that leaves us without a vote.
    NotAVoter,
    /// The counter would overflow into the epoch (ZOOKEEPER-1277).
    Rollover {
        last_zxid: Zxid,
    },
}

/// The packet of which a new leader needs a quorum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    #[strum(to_string = "FOLLOWERINFO")]
    FollowerInfo,
    #[strum(to_string = "ACKEPOCH")]
    AckEpoch,
    #[strum(to_string = "ACK of NEWLEADER")]
    NewLeaderAck,
}

/// Why a learner left its leader and went back to the election.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Abandoned {
    Unreachable,
    LinkClosed,
    /// `syncLimit` once NEWLEADER is acknowledged (`synced`), `initLimit` before.
    Silent {
        limit_ms: u64,
        synced: bool,
    },
    EpochBehind {
        offered: Epoch,
        accepted: Epoch,
    },
    /// The leader's ensemble was started from empty disks, apart from the one that we belong to.
    AnotherEnsemble,
    /// A change of members has left the leader without a vote.
    LeaderRemoved,
    /// A change of members has made us an observer, or a follower.
    RoleChanged {
        is_observer: bool,
    },
    /// A proposal or commit that does not continue our history.
    Gap {
        got: Zxid,
        last: Zxid,
    },
    UnexpectedPacket,
}
