//! `electionAlg=0`: ask every voter in turn whom it votes for, count, and ask again a second later.
//!
//! ```text
//!  S1                                    S2
//!   |-- whom do you vote for? ----------->|
//!   |<---------------------- "S2, 1:7" ---|    and so on with S3
//!   |  no majority: vote for the best of them, and wait a second
//!   |-- whom do you vote for? ----------->|
//!   |<---------------------- "S2, 1:7" ---|
//!   |  a majority for S2: FOLLOWING       |
//! ```
//!
//! Everyone begins with a vote for itself, so the first poll hardly ever finds a majority. Each
//! voter that is down adds 200 ms to every poll.

use std::time::Duration;

use super::{Votes, tally};
use crate::context::Cx;
use crate::time::millis;
use crate::{App, Datagram, Decision, ServerId, Time, Vote};

const ANSWER_WAIT: Duration = Duration::from_millis(200);
const BETWEEN_POLLS: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Polling {
    /// What we answer when we are asked.
    pub vote: Vote,
    /// Those of the present poll, or of the last one.
    pub answers: Votes,
    /// The voter that we wait for. `None` between two polls.
    asked: Option<ServerId>,
    pub until: Time,
}

impl Polling {
    pub fn start(vote: Vote, cx: &mut Cx<impl App>) -> (Self, Option<Vote>) {
        let mut polling = Self { vote, answers: Votes::new(), asked: None, until: cx.now };
        let winner = polling.timeout(cx);
        (polling, winner)
    }

    pub fn receive(
        &mut self,
        from: ServerId,
        datagram: Datagram,
        cx: &mut Cx<impl App>,
    ) -> Option<Vote> {
        match datagram {
            Datagram::Poll { tag } => {
                cx.send_datagram(from, Datagram::Answer { tag, vote: self.vote })
            }
            // As in Apache, any answer ends the wait, even a late one from an earlier voter.
            Datagram::Answer { tag, vote } if self.asked.is_some() && tag == cx.local.round.0 => {
                cx.explain(Decision::PollAnswered { from, vote });
                self.answers.insert(from, vote);
                return self.ask_next(cx);
            }
            _ => {}
        }
        None
    }

    pub fn timeout(&mut self, cx: &mut Cx<impl App>) -> Option<Vote> {
        match self.asked {
            Some(peer) => {
                cx.explain(Decision::PollUnanswered { peer, wait_ms: millis(ANSWER_WAIT) })
            }
            None => self.answers = Votes::from([(cx.id(), self.vote)]),
        }
        self.ask_next(cx)
    }

    fn ask_next(&mut self, cx: &mut Cx<impl App>) -> Option<Vote> {
        let mut voters = cx.config().members().voters.iter().copied();
        self.asked = voters.find(|voter| Some(*voter) > self.asked && *voter != cx.id());
        let Some(voter) = self.asked else { return self.count(cx) };
        cx.send_datagram(voter, Datagram::Poll { tag: cx.local.round.0 });
        self.until = cx.now + ANSWER_WAIT;
        None
    }

    /// Everyone has been asked.
    fn count(&mut self, cx: &mut Cx<impl App>) -> Option<Vote> {
        // A vote for a server that has not answered is void, or a dead leader could win for ever.
        let valid = || self.answers.values().filter(|vote| self.answers.contains_key(&vote.leader));
        let rank = |vote: &&Vote| (vote.zxid, vote.leader);
        let votes_for = |vote: &Vote| tally(&self.answers, cx.local, |it| it.leader == vote.leader);
        let own = Vote::without_epoch(cx.id(), cx.local.history.last());
        let best = *valid().max_by_key(rank).unwrap_or(&own);
        let favourite = *valid().max_by_key(|it| (votes_for(it).have, rank(it))).unwrap_or(&own);
        let tally = votes_for(&favourite);
        cx.explain(Decision::PollCounted {
            favourite,
            tally,
            best,
            wait_ms: millis(BETWEEN_POLLS),
        });
        (self.vote, self.until) = (best, cx.now + BETWEEN_POLLS);
        tally.is_quorum().then_some(favourite)
    }
}
