//! A server's two ballot boxes, each with the latest notification from each voter.

use std::collections::BTreeMap;

use crate::decision::BallotBox;
use crate::status::Ballot;
use crate::{
    Decision, Notification, Quorums, Reasons, Round, ServerId, State, Status, Tally, Vote,
};

type Ballots = BTreeMap<ServerId, Notification>;

#[derive(Clone, Debug, Default)]
pub struct BallotBoxes {
    /// Emptied whenever the round changes.
    this_round: Ballots,
    /// What FOLLOWING and LEADING servers have reported, in any round.
    reports: Ballots,
}

impl BallotBoxes {
    /// Counts a vote of this round. Returns whether the box held exactly this already.
    pub(super) fn record(&mut self, from: ServerId, notification: Notification) -> bool {
        self.this_round.insert(from, notification) == Some(notification)
    }

    pub(super) fn begin_round(&mut self) {
        self.this_round.clear();
    }

    pub(super) fn agrees(&self, voter: ServerId, proposal: Vote) -> bool {
        self.this_round.get(&voter).is_some_and(|ballot| ballot.vote == proposal)
    }

    /// The notification of a server that says it leads.
    pub fn leader(&self) -> Option<Notification> {
        let mut ballots = self.reports.values().chain(self.this_round.values());
        ballots.find(|ballot| ballot.state == State::Leading).copied()
    }

    /// Server `me`, in round `mine`, hears from a FOLLOWING or LEADING server. Returns whether
    /// it may join that server's leader.
    ///
    /// A quorum must back the leader, and the leader itself must say that it leads. Otherwise
    /// followers that have not yet noticed its death could draw us to a dead leader.
    pub(super) fn weigh_report<D>(
        &mut self,
        me: ServerId,
        mine: Round,
        from: ServerId,
        report: Notification,
        quorums: &Quorums,
        why: &mut Reasons<D>,
    ) -> bool {
        let weigh = |boxes: &Self, ballot_box| {
            // Our next member list, if we have one, may be from a change that failed long ago.
            let tally = quorums.tally(|voter| boxes.backs(ballot_box, voter, report.vote));
            let tally = Tally { next: None, ..tally };
            let leader_confirms = match report.vote.leader {
                leader if leader == me => report.round == mine,
                leader => boxes.says_it_leads(ballot_box, leader),
            };
            let decision =
                Decision::ReportWeighed { from, report, mine, ballot_box, tally, leader_confirms };
            (tally.is_quorum() && leader_confirms, decision)
        };
        if report.round == mine {
            self.this_round.insert(from, report);
            if let (true, decision) = weigh(self, BallotBox::ThisRound) {
                why.explain(decision);
                return true;
            }
        }
        self.reports.insert(from, report);
        let (joins, decision) = weigh(self, BallotBox::Reports);
        why.explain(decision);
        joins
    }

    fn backs(&self, ballot_box: BallotBox, voter: ServerId, vote: Vote) -> bool {
        self.ballots(ballot_box).get(&voter).is_some_and(|n| match (ballot_box, n.state) {
            (BallotBox::ThisRound, State::Looking) => n.vote == vote,
            (BallotBox::ThisRound, _) => n.vote.leader == vote.leader,
            (BallotBox::Reports, _) => {
                n.vote.leader == vote.leader && n.vote.peer_epoch == vote.peer_epoch
            }
        })
    }

    fn says_it_leads(&self, ballot_box: BallotBox, leader: ServerId) -> bool {
        self.ballots(ballot_box).get(&leader).is_some_and(|n| n.state == State::Leading)
    }

    fn ballots(&self, ballot_box: BallotBox) -> &Ballots {
        match ballot_box {
            BallotBox::ThisRound => &self.this_round,
            BallotBox::Reports => &self.reports,
        }
    }

    pub(super) fn describe(&self, proposal: Vote, status: &mut Status) {
        let ballot = |(&from, n): (_, &Notification)| Ballot {
            from,
            state: n.state,
            vote: n.vote,
            agrees: n.vote == proposal,
        };
        status.ballots = self.this_round.iter().map(ballot).collect();
        status.reports = self.reports.iter().map(ballot).collect();
    }
}
