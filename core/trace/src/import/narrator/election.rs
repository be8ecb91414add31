//! An election, followed from the notifications that a server logs as they arrive.
//!
//! Apache logs no comparison at INFO, so each is redone by the core's own [`Comparison`] and
//! [`BallotBoxes`]. What a server does next is taken from the log instead: it has the
//! notifications that a server sends itself, which correct us where lines are missing.

use zabscope_core::decision::Ignored;
use zabscope_core::{
    BallotBoxes, Comparison, Decision, FINALIZE_WAIT, Notification, Phase, Round, ServerId, State,
    Status, Timer, Vote, Weighed, Zxid,
};

use super::{Entry, Event, LINE, LOOKAHEAD, Narrator, Term, Told};
use crate::{Cause, Wire};

pub struct Election {
    /// Unknown if the log begins after the election did.
    initial: Option<Vote>,
    proposal: Vote,
    round: Round,
    boxes: BallotBoxes,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Voting,
    Finalizing,
    /// The record with this `seq` made it join a leader that a quorum reports.
    Joined(u64),
}

impl Election {
    fn new(initial: Option<Vote>, proposal: Vote, round: Round) -> Self {
        Self { initial, proposal, round, boxes: BallotBoxes::default(), stage: Stage::Voting }
    }

    fn notification(&self) -> Notification {
        Notification { state: State::Looking, round: self.round, vote: self.proposal }
    }
}

impl<'a> Narrator<'a> {
    pub(super) fn start_election(&mut self, zxid: Zxid) {
        self.leave_role();
        // The line has the zxid only. The round and the epoch are in its message to itself.
        let own = self.ahead().find_map(|entry| match entry.event {
            Event::Notified { from, notification: n, .. } if from == self.id => {
                ((n.vote.leader, n.vote.zxid) == (self.id, zxid)).then_some(n)
            }
            _ => None,
        });
        let next_round = Round(self.status.round.map_or(1, |round| round.0.saturating_add(1)));
        let round = own.map_or(next_round, |own| own.round);
        let peer_epoch = self.status.current_epoch.unwrap_or_default().max(zxid.epoch());
        let vote = match own {
            _ if zxid == Vote::BLANK.zxid => Vote::BLANK,
            Some(own) => own.vote,
            None => Vote { leader: self.id, zxid, peer_epoch },
        };
        if vote != Vote::BLANK {
            self.status.last_zxid = Some(zxid);
            self.status.current_epoch = Some(vote.peer_epoch);
        }
        if let (Some(own), Some(last)) = (own, self.terms.last_mut()) {
            last.ended_in(own.vote.peer_epoch);
        }
        self.election = Some(Election::new(Some(vote), vote, round));
        self.tell_of_election(LINE, vec![Decision::ElectionStarted { round, vote }]);
        for entry in std::mem::take(&mut self.queued) {
            let seq = self.seq;
            self.notified(entry);
            if let Some(told) = self.told.back_mut().filter(|told| told.record.seq > seq) {
                told.record.quote = Some(Box::new(entry.quote.clone()));
            }
        }
    }

    pub(super) fn notified(&mut self, entry: &'a Entry) {
        let Event::Notified { from, notification: n, mine, of_3_4 } = entry.event else { return };
        self.is_3_4 = of_3_4;
        let cause = self.received(Some(from), Wire::Notification(n));
        if mine != State::Looking {
            return self.answer(from, n, mine, cause);
        }
        let starts_soon = || {
            let mut next = self.entries.iter().take(LOOKAHEAD).map(|entry| &entry.event);
            let next = next.find(|event| !event.is_chatter() && **event != Event::Becomes(mine));
            matches!(next, Some(Event::NewElection { .. }))
        };
        let waits = match &self.election {
            Some(election) => matches!(election.stage, Stage::Joined(_)),
            None => self.status.state.is_some_and(|state| state != mine) || starts_soon(),
        };
        if waits {
            if self.queued.len() < LOOKAHEAD {
                self.queued.push(entry);
            }
        } else if from == self.id {
            self.heard_itself(n, cause);
        } else if let Some(mut election) = self.election.take() {
            let decisions = self.weigh(&mut election, from, n);
            self.election = Some(election);
            self.tell_of_election(cause, decisions);
        } else {
            self.leave_role();
            self.tell(cause, []);
        }
    }

    /// Its own vote is news only if the log has left out what led to it.
    fn heard_itself(&mut self, own: Notification, cause: Cause) {
        match &mut self.election {
            _ if own.state != State::Looking => return,
            Some(election) if own.round < election.round => return,
            Some(election) if own.round == election.round => {
                if !Comparison::of(own.vote, election.proposal).incoming_wins {
                    return;
                }
                (election.proposal, election.stage) = (own.vote, Stage::Voting);
            }
            other => {
                let initial = other.as_ref().and_then(|election| election.initial);
                let initial = initial.or((own.vote.leader == self.id).then_some(own.vote));
                self.end_term();
                self.election = Some(Election::new(initial, own.vote, own.round));
            }
        }
        self.tell_of_election(cause, Vec::new());
    }

    /// Apache's `lookForLeader`, for one notification.
    fn weigh(&self, election: &mut Election, from: ServerId, n: Notification) -> Vec<Decision> {
        let mine = election.round;
        let stale = n.is_stale(mine);
        let mut decisions = Vec::new();
        if stale {
            decisions.push(Decision::StaleRound { from, theirs: n.round, mine });
        }
        if election.stage == Stage::Finalizing {
            let comparison = Comparison::of(n.vote, election.proposal);
            if !comparison.incoming_wins {
                decisions.push(Decision::WaitRestarted { from, comparison });
                return decisions;
            }
            election.stage = Stage::Voting;
            decisions.push(Decision::WaitBroken { from, comparison });
        }
        let ignored = |why| Some(Decision::VoteIgnored { from, why });
        decisions.extend(match n.state {
            _ if stale => None,
            State::Looking if n.vote.zxid == Zxid::NONE => ignored(Ignored::NoHistory),
            State::Looking => self.compare(election, from, n),
            State::Following | State::Leading => Some(self.weigh_report(election, from, n)),
            State::Observing => ignored(Ignored::Observing),
        });
        decisions
    }

    fn compare(
        &self,
        election: &mut Election,
        from: ServerId,
        n: Notification,
    ) -> Option<Decision> {
        let mine = election.round;
        if n.round > mine {
            // Without its vote for itself, we wait to see what it tells itself.
            election.proposal = election.initial?;
            election.round = n.round;
            election.boxes.begin_round();
        }
        let comparison = Comparison::of(n.vote, election.proposal);
        election.proposal = comparison.winner();
        self.count_own_vote(election);
        let repeat = election.boxes.record(from, n);
        let tally = self.tally(election.boxes.agreeing(election.proposal));
        Some(Decision::VoteCompared { from, theirs: n.round, mine, comparison, tally, repeat })
    }

    fn weigh_report(
        &self,
        election: &mut Election,
        from: ServerId,
        report: Notification,
    ) -> Decision {
        let tally = |backers| self.tally(backers);
        let Weighed { joins, why } =
            election.boxes.weigh_report(self.id, election.round, from, report, tally);
        // The log has the last word: our count of the voters may be short.
        let goes_on = |entry: &Entry| matches!(entry.event, Event::Resent { .. });
        if joins && !self.ahead().any(goes_on) {
            election.stage = Stage::Joined(self.seq + 1);
        }
        why
    }

    fn count_own_vote(&self, election: &mut Election) {
        if self.members.is_voter(self.id) {
            election.boxes.record(self.id, election.notification());
        }
    }

    /// Tells a step of the election, with the quorum that it completes.
    fn tell_of_election(&mut self, cause: Cause, mut decisions: Vec<Decision>) {
        let Some(mut election) = self.election.take() else { return };
        self.count_own_vote(&mut election);
        let (vote, tally) =
            (election.proposal, self.tally(election.boxes.agreeing(election.proposal)));
        let voted = matches!(decisions.last(), None | Some(Decision::VoteCompared { .. }));
        let goes_on = |entry: &Entry| matches!(entry.event, Event::Resent { .. });
        if voted
            && election.stage == Stage::Voting
            && tally.is_quorum()
            && !self.ahead().any(goes_on)
        {
            election.stage = Stage::Finalizing;
            decisions.push(Decision::QuorumReached {
                vote,
                tally,
                wait_ms: FINALIZE_WAIT.as_millis() as u64,
            });
        }
        let changed = (self.status.vote, self.status.round) != (Some(vote), Some(election.round));
        self.status = Status {
            state: Some(State::Looking),
            phase: Some(Phase::Election),
            round: Some(election.round),
            vote: Some(vote),
            tally: Some(tally),
            ..self.status.clone()
        };
        election.boxes.describe(vote, &mut self.status);
        self.election = Some(election);
        let answers = matches!(decisions.first(), Some(Decision::StaleRound { .. }));
        self.tell(cause, decisions);
        if changed || answers {
            self.offer_vote();
        }
    }

    pub(super) fn offer_vote(&mut self) {
        if let Some(election) = &self.election {
            self.offer(None, Wire::Notification(election.notification()));
        }
    }

    /// A server that has decided tells a LOOKING one so.
    fn answer(&mut self, from: ServerId, n: Notification, mine: State, cause: Cause) {
        // The thread that receives may log the new state before the one that took it.
        if self.election.as_ref().is_some_and(|election| election.stage != Stage::Voting) {
            self.take_role(mine);
        }
        self.assume_role(mine);
        if from == self.id {
            return;
        }
        let reply =
            self.settled().filter(|_| n.state == State::Looking && mine != State::Observing);
        let decision = match (reply, n.state) {
            (Some(reply), _) => Some(Decision::SettledReply { to: from, reply }),
            (None, State::Looking) => None,
            (None, _) => Some(Decision::VoteIgnored { from, why: Ignored::BothSettled }),
        };
        self.tell(cause, decision);
        if let Some(reply) = reply {
            self.offer(Some(from), Wire::Notification(reply));
        }
    }

    /// What it answers from now on, if the log has shown its election.
    pub(super) fn settled(&self) -> Option<Notification> {
        let Status { state, round, vote, .. } = self.status;
        let state = state.filter(|state| *state != State::Looking)?;
        Some(Notification { state, round: round?, vote: vote? })
    }

    pub(super) fn take_role(&mut self, state: State) {
        let election = self.election.take();
        if election.is_none() && self.status.state == Some(state) {
            return;
        }
        self.end_term();
        let fits = |vote: &Vote| (vote.leader == self.id) == (state == State::Leading);
        let choice = election.as_ref().and_then(|election| {
            let joined = election.boxes.leader().filter(|_| election.stage != Stage::Finalizing);
            let choice = joined.unwrap_or(election.notification());
            Some(choice).filter(|choice| fits(&choice.vote) && choice.vote != Vote::BLANK)
        });
        self.term = Some(Term::new(self.id, state, choice, self.entries[0].ms));
        self.status = Status {
            state: Some(state),
            phase: Some(Phase::Discovery),
            round: choice.map(|choice| choice.round),
            vote: choice.map(|choice| choice.vote),
            ballots: Vec::new(),
            reports: Vec::new(),
            tally: (state == State::Leading).then(|| self.tally(1)),
            ..self.status.clone()
        };
        let elected = choice.map(|n| Decision::Elected { vote: n.vote, round: n.round, state });
        let stage = election.map(|election| election.stage);
        let joined = |told: &&mut Told| stage == Some(Stage::Joined(told.record.seq));
        let last_step = self.told.iter_mut().rfind(|told| told.record.status.is_some());
        match last_step.filter(joined) {
            Some(Told { record, .. }) => {
                record.decisions.extend(elected);
                record.status = Some(Box::new(self.status.clone()));
            }
            None if stage == Some(Stage::Finalizing) => {
                self.tell(Cause::Timeout(Timer::Finalize), elected);
            }
            None => _ = self.tell(LINE, elected),
        }
        if let Some(settled) = self.settled() {
            self.offer(None, Wire::Notification(settled));
        }
    }
}
