//! A LOOKING server: its [`Election`], with the sending and the timers around it.

use std::time::Duration;

use super::count::{Election, FINALIZE_WAIT, Voter};
use super::links::Links;
use crate::context::Cx;
use crate::decision::Ignored;
use crate::time::millis;
use crate::{
    App, Criterion, Decision, Epoch, Notification, Round, ServerId, State, Status, Switch, Time,
    Timer, Vote, Zxid,
};

const FIRST_RESEND: Duration = Duration::from_millis(200);
const LONGEST_RESEND: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Looking {
    election: Election,
    last_heard: Time,
    resend_after: Duration,
    /// The leader whose loss began this election.
    lost_leader: Option<ServerId>,
}

/// Each method that can end the election returns the winning vote if it has.
impl Looking {
    /// Begins a new round, in which we vote for ourselves.
    pub fn start(
        lost_leader: Option<ServerId>,
        links: &mut Links,
        cx: &mut Cx<impl App>,
    ) -> (Self, Option<Vote>) {
        let vote = if !cx.config().may_stand() {
            Vote::BLANK
        } else if cx.local.abstains() {
            // No server, ours or Apache's, counts a vote with zxid −1.
            Vote { leader: cx.id(), zxid: Zxid::NONE, peer_epoch: Epoch(0) }
        } else {
            let peer_epoch = cx.local.disk.current_epoch();
            Vote { leader: cx.id(), zxid: cx.local.history.last(), peer_epoch }
        };
        let round = Round(cx.local.round.0.saturating_add(1));
        cx.local.round = round;
        cx.explain(Decision::ElectionStarted { round, vote });
        let election = Election::new(voter(cx), round, vote);
        let mut looking =
            Self { election, last_heard: cx.now, resend_after: FIRST_RESEND, lost_leader };
        looking.tell_everyone(links, cx);
        // The only voter of an ensemble is a quorum by itself.
        let winner = looking.check_quorum(links, cx);
        (looking, winner)
    }

    /// Handles a notification from the voter `from`.
    pub fn receive(
        &mut self,
        from: ServerId,
        n: Notification,
        links: &mut Links,
        cx: &mut Cx<impl App>,
    ) -> Option<Vote> {
        self.last_heard = cx.now;
        if self.abstains() {
            return self.receive_without_voting(from, n, links, cx);
        }
        let reaction = self.election.receive(from, n, &mut cx.out.reasons);
        let mine = self.election.notification();
        cx.local.round = if reaction.join.is_some() { n.round } else { mine.round };
        if reaction.answer_sender {
            links.send(from, mine, cx);
        }
        if reaction.tell_everyone {
            self.tell_everyone(links, cx);
        }
        match reaction.was_counted {
            true => self.check_quorum(links, cx),
            false => reaction.join.or_else(|| self.skip_wait(links, cx)),
        }
    }

    /// Any notification puts this off, because both timers measure silence.
    pub fn deadline(&self) -> (Time, Timer) {
        match self.election.is_finalizing() {
            true => (self.last_heard + FINALIZE_WAIT, Timer::Finalize),
            false => (self.last_heard + self.resend_after, Timer::Resend),
        }
    }

    /// Silence ends the finalize wait. Without a quorum we send our vote again, less and less
    /// often, for as long as it takes.
    pub fn timeout(&mut self, links: &mut Links, cx: &mut Cx<impl App>) -> Option<Vote> {
        if self.election.is_finalizing() {
            return Some(self.election.notification().vote);
        }
        self.last_heard = cx.now;
        self.resend_after = (self.resend_after * 2).min(LONGEST_RESEND);
        let redial_only = !links.have_delivered();
        cx.explain(Decision::Resent { redial_only, next_wait_ms: millis(self.resend_after) });
        self.tell_everyone(links, cx);
        self.check_quorum(links, cx)
    }

    fn tell_everyone(&self, links: &mut Links, cx: &mut Cx<impl App>) {
        for &voter in self.election.voters() {
            if voter != cx.id() {
                links.send(voter, self.election.notification(), cx);
            }
        }
    }

    fn check_quorum(&mut self, links: &Links, cx: &mut Cx<impl App>) -> Option<Vote> {
        if !self.abstains() {
            self.election.check_quorum(&mut cx.out.reasons);
        }
        self.skip_wait(links, cx)
    }

    /// Ends the finalize wait early if no better vote can come: every voter agrees, or all but
    /// the leader that we have just lost. Apache always waits.
    pub fn skip_wait(&self, links: &Links, cx: &mut Cx<impl App>) -> Option<Vote> {
        if !self.election.is_finalizing() || !cx.config().early_finalize {
            return None;
        }
        let vote = self.election.notification().vote;
        let voters = self.election.voters().iter().copied();
        let mut missing = voters.filter(|&voter| !self.election.boxes().agrees(voter, vote));
        let lost_leader = match (missing.next(), missing.next()) {
            (None, _) => None,
            (Some(voter), None) if Some(voter) == self.lost_leader && links.is_gone(voter) => {
                Some(voter)
            }
            _ => return None,
        };
        cx.explain(Decision::WaitSkipped { vote, lost_leader });
        Some(vote)
    }

    pub fn lost_leader(&self) -> Option<ServerId> {
        self.lost_leader
    }

    fn abstains(&self) -> bool {
        self.election.own_vote().is_abstention()
    }

    /// A server that has [lost data](crate::lost_data) votes for nobody. It only joins a leader
    /// that a quorum of the other servers reports.
    fn receive_without_voting(
        &mut self,
        from: ServerId,
        n: Notification,
        links: &mut Links,
        cx: &mut Cx<impl App>,
    ) -> Option<Vote> {
        let is_report = matches!(n.state, State::Following | State::Leading)
            && n.vote.leader != cx.id()
            && self.election.voters().contains(&n.vote.leader);
        if !is_report {
            cx.explain(Decision::VoteIgnored { from, why: Ignored::WeLostData });
        } else if let Some(vote) = self.election.weigh_report(from, n, &mut cx.out.reasons) {
            cx.local.round = n.round;
            return Some(vote);
        }
        // If we do vote later, our round must be the newest, so that the others vote again.
        self.election.catch_up_to(n.round);
        cx.local.round = self.election.notification().round;
        if cx.local.abstains() {
            return None;
        }
        let winner;
        (*self, winner) = Self::start(self.lost_leader, links, cx);
        winner
    }

    pub fn describe(&self, status: &mut Status) {
        self.election.describe(status);
        status.finalize_at = self.election.is_finalizing().then(|| self.deadline().0);
    }
}

fn voter(cx: &Cx<impl App>) -> Voter {
    Voter {
        id: cx.id(),
        quorums: cx.local.quorums_of_election(),
        ranking: match cx.is_on(Switch::RankByZxidAlone) {
            true => &[Criterion::Zxid, Criterion::ServerId],
            false => &Criterion::ORDER,
        },
        answers_stale_votes: cx.config().is_voter(),
        counts_while_waiting: cx.config().early_finalize,
    }
}
