//! Where each kind of decision is made in Apache ZooKeeper 3.9, and in the Zab paper.

use zabscope_node::{DecisionKind, Phase};

pub struct Origin {
    /// `None` for a decision that only zabscope makes.
    pub apache: Option<&'static str>,
    /// `None` for a decision that the paper leaves out.
    pub paper: Option<Phase>,
}

pub fn origin(kind: DecisionKind) -> Origin {
    use DecisionKind::*;
    let apache = match kind {
        HungUp => "QuorumCnxManager.startConnection",
        CalledBack | DuplicateId => "QuorumCnxManager.handleConnection",
        ElectionStarted | StaleRound | QuorumReached | WaitRestarted | WaitBroken | Resent
        | VoteIgnored | Elected => "FastLeaderElection.lookForLeader",
        VoteCompared => "FastLeaderElection.totalOrderPredicate",
        ReportWeighed => "FastLeaderElection.receivedFollowingNotification",
        SettledReply | NonVoterReply => "FastLeaderElection.WorkerReceiver.run",
        ElectionDelayed => "Observer.waitForObserverElectionDelay",
        PollAnswered | PollUnanswered => "LeaderElection.lookForLeader (3.4)",
        PollCounted => "LeaderElection.countVotes (3.4)",
        AllVotersHeard | ReportCounted => "AuthFastLeaderElection.lookForLeader (3.4)",
        VoteRepeated => "AuthFastLeaderElection.WorkerSender.process (3.4)",
        ChallengeFailed => "AuthFastLeaderElection.WorkerReceiver.run (3.4)",
        MembersProposed | MembersDropped => "QuorumPeer.setLastSeenQuorumVerifier",
        MembersActivated => "QuorumPeer.processReconfig",
        HandedOver => "Leader.getDesignatedLeader",
        LeaderDialFailed => "Learner.connectToLeader",
        LearnerJoined | EpochChosen => "Leader.getEpochToPropose",
        EpochWeighed => "Learner.registerWithLeader",
        EpochAckWeighed | EpochAgreed => "Leader.waitForEpochAck",
        SyncChosen => "LearnerHandler.syncFollower",
        SyncBegun | NewLeaderReceived | NewLeaderAcked | UpToDate => "Learner.syncWithLeader",
        Truncated => "ZKDatabase.truncateLog",
        LearnerSynced => "Leader.waitForNewLeaderAck",
        Established => "Leader.startZkServer",
        Forwarded => "Learner.request",
        Proposed => "Leader.propose",
        Logged => "FollowerZooKeeperServer.logRequest",
        Acked => "SendAckRequestProcessor.processRequest",
        AckCounted => "Leader.processAck",
        Committed => "Leader.tryToCommit",
        Applied => "FollowerZooKeeperServer.commit",
        SnapshotTaken => "SyncRequestProcessor.shouldSnapshot",
        SessionExpired => "SessionTrackerImpl.run",
        LearnerDropped => "LearnerHandler.shutdown",
        Abdicated => "Leader.lead",
        LeaderAbandoned => "Follower.followLeader",
        NoCallBack | DataLost | LearnerLostData | AllVotersPresent | WaitSkipped | LearnerHeld
        | TruncImpossible | DiffHasGap | PasswordsDiffer => "",
    };
    let paper = match kind {
        ElectionStarted | VoteCompared | StaleRound | VoteIgnored | QuorumReached
        | WaitRestarted | WaitBroken | ReportWeighed | Elected | SettledReply => {
            Some(Phase::Election)
        }
        LearnerJoined | EpochChosen | EpochWeighed | EpochAckWeighed | EpochAgreed => {
            Some(Phase::Discovery)
        }
        SyncChosen | SyncBegun | Truncated | NewLeaderReceived | NewLeaderAcked | LearnerSynced
        | Established | UpToDate => Some(Phase::Sync),
        Proposed | Logged | Acked | AckCounted | Committed | Applied => Some(Phase::Broadcast),
        _ => None,
    };
    Origin { apache: Some(apache).filter(|name| !name.is_empty()), paper }
}
