//! A server's two ballot boxes, each with the latest word from each voter.

use std::collections::BTreeMap;

use crate::decision::BallotBox;
use crate::status::Ballot;
use crate::{Decision, Notification, Round, ServerId, State, Status, Tally, Vote};

type Ballots = BTreeMap<ServerId, Notification>;

#[derive(Clone, Debug, Default)]
pub struct BallotBoxes {
    this_round: Ballots,
    /// From FOLLOWING and LEADING servers, kept when the round changes.
    reports: Ballots,
}

/// What came of a report.
pub struct Weighed {
    pub joins: bool,
    pub why: Decision,
}

impl BallotBoxes {
    /// Counts a vote of this round. Returns whether the box held exactly this already.
    pub fn record(&mut self, from: ServerId, notification: Notification) -> bool {
        self.this_round.insert(from, notification) == Some(notification)
    }

    pub fn begin_round(&mut self) {
        self.this_round.clear();
    }

    pub fn agreeing(&self, proposal: Vote) -> usize {
        self.this_round.values().filter(|ballot| ballot.vote == proposal).count()
    }

    pub fn agrees(&self, voter: ServerId, proposal: Vote) -> bool {
        self.this_round.get(&voter).is_some_and(|ballot| ballot.vote == proposal)
    }

    /// The word of a server that says it leads.
    pub fn leader(&self) -> Option<Notification> {
        let mut ballots = self.reports.values().chain(self.this_round.values());
        ballots.find(|ballot| ballot.state == State::Leading).copied()
    }

    /// Server `me`, in round `mine`, hears from a FOLLOWING or LEADING sender. It joins that
    /// sender's leader if a quorum backs it, and it says itself that it leads.
    pub fn weigh_report(
        &mut self,
        me: ServerId,
        mine: Round,
        from: ServerId,
        report: Notification,
        tally: impl Fn(usize) -> Tally,
    ) -> Weighed {
        let weigh = |boxes: &Self, ballot_box| {
            let tally = tally(boxes.backers(ballot_box, report.vote));
            let leader_confirms = match report.vote.leader {
                leader if leader == me => report.round == mine,
                leader => boxes.says_it_leads(ballot_box, leader),
            };
            let why =
                Decision::ReportWeighed { from, report, mine, ballot_box, tally, leader_confirms };
            Weighed { joins: tally.is_quorum() && leader_confirms, why }
        };
        if report.round == mine {
            self.this_round.insert(from, report);
            let weighed = weigh(self, BallotBox::ThisRound);
            if weighed.joins {
                return weighed;
            }
        }
        self.reports.insert(from, report);
        weigh(self, BallotBox::Reports)
    }

    fn backers(&self, ballot_box: BallotBox, vote: Vote) -> usize {
        let backs = |n: &&Notification| match (ballot_box, n.state) {
            (BallotBox::ThisRound, State::Looking) => n.vote == vote,
            (BallotBox::ThisRound, _) => n.vote.leader == vote.leader,
            (BallotBox::Reports, _) => {
                n.vote.leader == vote.leader && n.vote.peer_epoch == vote.peer_epoch
            }
        };
        self.ballots(ballot_box).values().filter(backs).count()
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

    pub fn describe(&self, proposal: Vote, status: &mut Status) {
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
