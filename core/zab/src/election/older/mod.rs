//! The three elections that came before Fast Leader Election. Apache 3.4 is the last release that
//! has them all. Only the simulator runs them.
//!
//! | `electionAlg` | Apache's class | How votes travel | Read |
//! |---|---|---|---|
//! | 0 | `LeaderElection` | Each server asks all others in turn, once a second | `polling.rs` |
//! | 1 | `AuthFastLeaderElection` | Each server sends its vote until it is acknowledged | `pushing.rs`, `udp.rs` |
//! | 2 | The same, with authentication | As 1, but each vote must answer a challenge | The same |
//!
//! All three use UDP. Their votes have no epoch, so they rank by the last zxid and then by the id.
//! They know neither weights nor changes of members.
//!
//! **Invariant:** none, as for [any election](super). They can pick a candidate that
//! [discovery](crate::discovery) then refuses, which costs time but never data.
//!
//! Apache's servers also send datagrams to themselves. Ours take their own vote directly.

mod polling;
mod pushing;
mod udp;

use std::collections::BTreeMap;

use polling::Polling;
use pushing::Pushing;
pub(crate) use udp::Udp;

use crate::context::{Cx, Local};
use crate::status::Ballot;
use crate::{
    Algorithm, App, Datagram, Decision, Round, ServerId, State, Status, Tally, Time, Timer, Vote,
};

/// A LOOKING server. Each method that can end the election returns the winning vote if it has.
#[derive(Clone, Debug)]
pub(crate) enum Older {
    Polling(Polling),
    Pushing(Pushing),
}

/// Each voter's vote.
type Votes = BTreeMap<ServerId, Vote>;

impl Older {
    pub fn start(udp: &mut Udp, cx: &mut Cx<impl App>) -> (Self, Option<Vote>) {
        cx.local.round = Round(cx.local.round.0.saturating_add(1));
        let vote = Vote::without_epoch(cx.id(), cx.local.history.last());
        cx.explain(Decision::ElectionStarted { round: cx.local.round, vote });
        if cx.config().election_alg == Algorithm::Polling {
            let (polling, winner) = Polling::start(vote, cx);
            return (Self::Polling(polling), winner);
        }
        let (pushing, winner) = Pushing::start(vote, udp, cx);
        (Self::Pushing(pushing), winner)
    }

    pub fn receive(
        &mut self,
        from: ServerId,
        datagram: Datagram,
        udp: &mut Udp,
        cx: &mut Cx<impl App>,
    ) -> Option<Vote> {
        match self {
            Self::Polling(polling) => polling.receive(from, datagram, cx),
            Self::Pushing(pushing) => {
                let notification = udp.receive(from, datagram, pushing.notification(cx), cx)?;
                pushing.receive(from, notification, udp, cx)
            }
        }
    }

    pub fn deadline(&self) -> (Time, Timer) {
        match self {
            Self::Polling(polling) => (polling.until, Timer::Poll),
            Self::Pushing(pushing) => pushing.deadline(),
        }
    }

    pub fn timeout(&mut self, udp: &mut Udp, cx: &mut Cx<impl App>) -> Option<Vote> {
        match self {
            Self::Polling(polling) => polling.timeout(cx),
            Self::Pushing(pushing) => pushing.timeout(udp, cx),
        }
    }

    pub fn describe(&self, local: &Local<impl App>, status: &mut Status) {
        let (mine, votes) = match self {
            Self::Polling(polling) => (polling.vote, &polling.answers),
            Self::Pushing(pushing) => (pushing.proposal, &pushing.votes),
        };
        let ballot = |(&from, &vote): (_, &Vote)| Ballot {
            from,
            state: State::Looking,
            vote,
            agrees: vote.leader == mine.leader,
        };
        (status.vote, status.ballots) = (Some(mine), votes.iter().map(ballot).collect());
        status.tally = Some(tally(votes, local, |vote| vote.leader == mine.leader));
        let (at, timer) = self.deadline();
        status.finalize_at = (timer == Timer::Finalize).then_some(at);
    }
}

fn tally(votes: &Votes, local: &Local<impl App>, test: impl Fn(&Vote) -> bool) -> Tally {
    local.quorums.tally(|voter| votes.get(&voter).is_some_and(&test))
}
