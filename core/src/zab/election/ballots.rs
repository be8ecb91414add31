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

    /// Whether server `me`, in round `mine`, joins the leader that a FOLLOWING or LEADING sender
    /// reports: a quorum must back that leader, and it must say itself that it leads.
    pub fn weigh_report(
        &mut self,
        (me, mine): (ServerId, Round),
        from: ServerId,
        report: Notification,
        tally: impl Fn(usize) -> Tally,
    ) -> (bool, Decision) {
        let vote = report.vote;
        let weigh = |ballot_box, ballots: &Ballots, backs: &dyn Fn(&Notification) -> bool| {
            let tally = tally(ballots.values().filter(|ballot| backs(ballot)).count());
            let leader_confirms = match vote.leader == me {
                true => report.round == mine,
                false => ballots.get(&vote.leader).is_some_and(|n| n.state == State::Leading),
            };
            let decision =
                Decision::ReportWeighed { from, report, mine, ballot_box, tally, leader_confirms };
            (tally.is_quorum() && leader_confirms, decision)
        };
        if report.round == mine {
            self.this_round.insert(from, report);
            let weighed = weigh(BallotBox::ThisRound, &self.this_round, &|n| match n.state {
                State::Looking => n.vote == vote,
                _ => n.vote.leader == vote.leader,
            });
            if let (true, _) = weighed {
                return weighed;
            }
        }
        self.reports.insert(from, report);
        weigh(BallotBox::Reports, &self.reports, &|n| {
            (n.vote.leader, n.vote.peer_epoch) == (vote.leader, vote.peer_epoch)
        })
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
