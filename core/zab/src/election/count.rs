//! The rules of one server's election: what each notification does to its vote.
//!
//! Nothing here sends or waits, so the importer of Apache's logs runs these same rules.

use std::collections::BTreeSet;
use std::time::Duration;

use super::ballots::BallotBoxes;
use crate::decision::Ignored;
use crate::time::millis;
use crate::{
    Comparison, Criterion, Decision, Notification, Phase, Quorums, Reasons, Round, ServerId, State,
    Status, Tally, Vote, Zxid,
};

/// How long a server whose vote has a quorum waits for a better vote.
pub const FINALIZE_WAIT: Duration = Duration::from_millis(200);

/// The server that holds an election, and its settings.
#[derive(Clone, Debug)]
pub struct Voter {
    pub id: ServerId,
    pub quorums: Quorums,
    pub ranking: &'static [Criterion],
    /// False for our observers: the voter would answer the answer, and so on without end.
    pub answers_stale_votes: bool,
    /// Whether agreeing votes are still counted during the finalize wait, so that it can end early.
    pub counts_while_waiting: bool,
}

impl Voter {
    /// The settings of an Apache server.
    pub fn apache(id: ServerId, quorums: Quorums) -> Self {
        let ranking = &Criterion::ORDER;
        Self { id, quorums, ranking, answers_stale_votes: true, counts_while_waiting: false }
    }
}

#[derive(Clone, Debug)]
pub struct Election {
    me: Voter,
    round: Round,
    /// Our vote for ourselves. Each new round starts from it.
    own_vote: Vote,
    /// The best vote that we have seen in this round, which is the one that we send.
    proposal: Vote,
    boxes: BallotBoxes,
    /// Whether we are in the finalize wait.
    is_finalizing: bool,
}

/// What a server must do after a notification.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reaction {
    /// Send our notification to the sender, which is in an older round.
    pub answer_sender: bool,
    /// Send our notification to every voter, because our vote or round has changed.
    pub tell_everyone: bool,
    /// A vote went into the ballot box, so call [`Election::check_quorum`].
    pub was_counted: bool,
    /// The election is over: join this leader, which a quorum already follows.
    pub join: Option<Vote>,
}

impl Election {
    pub fn new(me: Voter, round: Round, own_vote: Vote) -> Self {
        let boxes = BallotBoxes::default();
        let mut election =
            Self { me, round, own_vote, proposal: own_vote, boxes, is_finalizing: false };
        election.propose(own_vote);
        election
    }

    /// Handles a notification from the voter `from`.
    pub fn receive<D>(
        &mut self,
        from: ServerId,
        n: Notification,
        why: &mut Reasons<D>,
    ) -> Reaction {
        let mut reaction = Reaction::default();

        // A new voter that is not yet a candidate has no vote that could draw others into its round.
        if self.proposal == Vote::BLANK && self.voters().contains(&self.me.id) {
            self.round = self.round.min(n.round);
        }

        // A vote from an older round is not counted, but its sender should learn of our round.
        let is_stale = n.is_stale(self.round);
        if is_stale && self.me.answers_stale_votes {
            why.explain(Decision::StaleRound { from, theirs: n.round, mine: self.round });
            reaction.answer_sender = true;
        } else if is_stale {
            why.explain(Decision::VoteIgnored { from, why: Ignored::WeObserve });
        }

        // During the finalize wait, only a better vote matters, whatever its round or state.
        if self.is_finalizing {
            let comparison = self.rank(n.vote);
            if !comparison.incoming_wins {
                if self.me.counts_while_waiting && (n.round, n.vote) == (self.round, self.proposal)
                {
                    self.boxes.record(from, n);
                }
                why.explain(Decision::WaitRestarted { from, comparison });
                return reaction;
            }
            self.is_finalizing = false;
            why.explain(Decision::WaitBroken { from, comparison });
        }

        match n.state {
            _ if !self.me.quorums.voters().contains(&n.vote.leader) => {
                let names_non_voter = Ignored::NamesNonVoter(n.vote.leader);
                why.explain(Decision::VoteIgnored { from, why: names_non_voter });
            }
            State::Looking if is_stale => {}
            State::Looking if n.vote.zxid == Zxid::NONE => {
                why.explain(Decision::VoteIgnored { from, why: Ignored::NoHistory });
            }
            State::Looking => {
                reaction.tell_everyone = self.count_vote(from, n, why);
                reaction.was_counted = true;
            }
            State::Following | State::Leading => reaction.join = self.weigh_report(from, n, why),
            State::Observing => {
                why.explain(Decision::VoteIgnored { from, why: Ignored::Observing })
            }
        }
        reaction
    }

    /// Counts a LOOKING voter's vote. Returns whether our own vote or round has changed.
    fn count_vote<D>(&mut self, from: ServerId, n: Notification, why: &mut Reasons<D>) -> bool {
        let (theirs, mine) = (n.round, self.round);
        if theirs > mine {
            // We take over the newer round, but not its vote: that must still beat our own.
            self.round = theirs;
            self.boxes.begin_round();
            self.proposal = self.own_vote;
        }
        let comparison = self.rank(n.vote);
        self.propose(comparison.winner());
        let repeat = self.boxes.record(from, n);
        let tally = self.tally();
        why.explain(Decision::VoteCompared { from, theirs, mine, comparison, tally, repeat });
        theirs > mine || comparison.incoming_wins
    }

    /// Begins the finalize wait if a quorum agrees with our proposal. If the wait passes in
    /// silence, the proposal has won.
    pub fn check_quorum<D>(&mut self, why: &mut Reasons<D>) {
        let tally = self.tally();
        if tally.is_quorum() {
            self.is_finalizing = true;
            let wait_ms = millis(FINALIZE_WAIT);
            why.explain(Decision::QuorumReached { vote: self.proposal, tally, wait_ms });
        }
    }

    /// A FOLLOWING or LEADING server has told us who its leader is. Returns that vote if we may
    /// join the leader, which needs no finalize wait.
    pub fn weigh_report<D>(
        &mut self,
        from: ServerId,
        report: Notification,
        why: &mut Reasons<D>,
    ) -> Option<Vote> {
        let Voter { id, quorums, .. } = &self.me;
        let joins = self.boxes.weigh_report(*id, self.round, from, report, quorums, why);
        joins.then_some(report.vote)
    }

    /// Makes `vote` our proposal. Apache sends its vote to itself; we put it straight in the box.
    pub fn propose(&mut self, vote: Vote) {
        (self.proposal, self.is_finalizing) = (vote, false);
        if self.me.quorums.voters().contains(&self.me.id) {
            self.boxes.record(self.me.id, self.notification());
        }
    }

    /// Keeps up with the others' round, for a server that does not vote yet.
    pub(super) fn catch_up_to(&mut self, round: Round) {
        self.round = self.round.max(round);
    }

    fn rank(&self, incoming: Vote) -> Comparison {
        let comparison = Comparison::by(self.me.ranking, incoming, self.proposal);
        if self.me.quorums.has_weight(incoming.leader) {
            comparison
        } else {
            comparison.without_weight()
        }
    }

    /// The voters that agree with our proposal, ourselves included.
    fn tally(&self) -> Tally {
        self.me.quorums.tally(|voter| self.boxes.agrees(voter, self.proposal))
    }

    /// What we send to the other voters.
    pub fn notification(&self) -> Notification {
        Notification { state: State::Looking, round: self.round, vote: self.proposal }
    }

    pub fn voters(&self) -> &BTreeSet<ServerId> {
        self.me.quorums.voters()
    }

    pub fn own_vote(&self) -> Vote {
        self.own_vote
    }

    pub fn is_finalizing(&self) -> bool {
        self.is_finalizing
    }

    pub fn boxes(&self) -> &BallotBoxes {
        &self.boxes
    }

    pub fn describe(&self, status: &mut Status) {
        (status.state, status.phase) = (Some(State::Looking), Some(Phase::Election));
        (status.round, status.vote) = (Some(self.round), Some(self.proposal));
        status.tally = Some(self.tally());
        self.boxes.describe(self.proposal, status);
    }
}
