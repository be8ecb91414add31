//! `electionAlg=1` and `2`: tell everyone our vote, and adopt any better one.
//!
//! This is the ancestor of [Fast Leader Election](crate::election), and differs from it in these ways:
//!
//! - Votes have no epoch.
//! - Once *every* voter has voted, we decide at once for our own proposal, even if nobody agrees.
//! - The finalize wait is 100 ms, and votes that come during it do not prolong it.
//! - We join a leader that a majority names, without asking whether that leader is still alive.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Udp, Votes, tally};
use crate::context::Cx;
use crate::decision::Ignored;
use crate::time::millis;
use crate::{App, Comparison, Decision, Notification, ServerId, State, Time, Timer, Vote};

const FINALIZE_WAIT: Duration = Duration::from_millis(100);
const RESEND: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Pushing {
    /// The best vote that we have seen.
    pub proposal: Vote,
    /// The votes of this round.
    pub votes: Votes,
    /// The leaders that servers which have decided have named.
    reports: Votes,
    /// What has come during the finalize wait. `None` outside that wait.
    unread: Option<VecDeque<(ServerId, Notification)>>,
    until: Time,
}

impl Pushing {
    pub fn start(proposal: Vote, udp: &mut Udp, cx: &mut Cx<impl App>) -> (Self, Option<Vote>) {
        let (votes, reports, unread) = Default::default();
        let mut pushing = Self { proposal, votes, reports, unread, until: cx.now + RESEND };
        pushing.tell_everyone(udp, cx);
        let winner = pushing.check_votes(cx);
        (pushing, winner)
    }

    pub fn receive(
        &mut self,
        from: ServerId,
        n: Notification,
        udp: &mut Udp,
        cx: &mut Cx<impl App>,
    ) -> Option<Vote> {
        if let Some(unread) = &mut self.unread {
            unread.push_back((from, n));
            return None;
        }
        self.until = cx.now + RESEND;
        if n.state != State::Looking {
            self.reports.insert(from, n.vote);
            let tally = tally(&self.reports, cx.local, |vote| *vote == n.vote);
            cx.explain(Decision::ReportCounted { from, vote: n.vote, tally });
            return tally.is_quorum().then_some(n.vote);
        }
        let (theirs, mine) = (n.round, cx.local.round);
        if theirs < mine {
            cx.explain(Decision::VoteIgnored { from, why: Ignored::OlderRound });
            return None;
        }
        if theirs > mine {
            (cx.local.round, self.votes) = (theirs, Votes::new());
        }
        let comparison = Comparison::of(n.vote, self.proposal);
        self.proposal = comparison.winner();
        if theirs > mine || comparison.incoming_wins {
            self.tell_everyone(udp, cx);
        }
        let repeat = self.votes.insert(from, n.vote) == Some(n.vote);
        let tally = tally(&self.votes, cx.local, |vote| *vote == self.proposal);
        cx.explain(Decision::VoteCompared { from, theirs, mine, comparison, tally, repeat });
        self.check_votes(cx)
    }

    fn check_votes(&mut self, cx: &mut Cx<impl App>) -> Option<Vote> {
        let vote = self.proposal;
        let tally = tally(&self.votes, cx.local, |each| *each == vote);
        if self.votes.len() == cx.config().members().voters.len() {
            cx.explain(Decision::AllVotersHeard { vote, tally });
            return Some(vote);
        }
        if tally.is_quorum() {
            cx.explain(Decision::QuorumReached { vote, tally, wait_ms: millis(FINALIZE_WAIT) });
            (self.unread, self.until) = (Some(VecDeque::new()), cx.now + FINALIZE_WAIT);
        }
        None
    }

    pub fn deadline(&self) -> (Time, Timer) {
        (self.until, if self.unread.is_some() { Timer::Finalize } else { Timer::Resend })
    }

    pub fn timeout(&mut self, udp: &mut Udp, cx: &mut Cx<impl App>) -> Option<Vote> {
        self.until = cx.now + RESEND;
        let Some(mut unread) = self.unread.take() else {
            if self.votes.len() > 1 || !self.reports.is_empty() {
                cx.explain(Decision::Resent { redial_only: false, next_wait_ms: millis(RESEND) });
                self.tell_everyone(udp, cx);
            }
            return None;
        };
        // The wait is over. Unless a better vote has come meanwhile, our proposal has won.
        let compared = |n: &Notification| Comparison::of(n.vote, self.proposal);
        let Some(better) = unread.iter().position(|(_, n)| compared(n).incoming_wins) else {
            return Some(self.proposal);
        };
        let (from, n) = unread[better];
        cx.explain(Decision::WaitBroken { from, comparison: compared(&n) });
        unread.drain(better..).find_map(|(from, n)| self.receive(from, n, udp, cx))
    }

    fn tell_everyone(&mut self, udp: &mut Udp, cx: &mut Cx<impl App>) {
        self.votes.insert(cx.id(), self.proposal);
        for voter in cx.config().members().voters.clone() {
            if voter != cx.id() {
                udp.send(voter, self.notification(cx), cx);
            }
        }
    }

    pub fn notification(&self, cx: &Cx<impl App>) -> Notification {
        Notification { state: State::Looking, round: cx.local.round, vote: self.proposal }
    }
}
