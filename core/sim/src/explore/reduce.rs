//! Events that may as well happen at once, because no ending and no violation depends on when.
//!
//! Each rule holds only once no crash or cut can come, and all but one only while no timer is due.
//! Time passes only when nothing is in flight, so all of these events happen before that anyway.
//! The tests hold the rules against searches without them.

use zabscope_node::{Datagram, Message, Port, State as Role};

use super::actor::Stimulus;
use super::choice::Choice;
use super::facts::Facts;
use super::link::{Seat, id_at};
use super::memo::{FIN, Known, Mail};
use super::model::Model;
use super::state::State;
use super::{Timers, Until};
use crate::network::Segment;

impl Model<'_> {
    pub fn indifferent(&self, state: &State) -> Known<Option<Choice>> {
        let bounds = self.origin.bounds;
        if state.crashes < bounds.crashes || state.cuts.len() < bounds.cuts.into() {
            return Ok(None);
        }
        if self.origin.uses_udp {
            return Ok(self.mere_receipt(state));
        }
        let mut due = self
            .servers(state)
            .filter(|(seat, _)| self.time_left(state, *seat) == Some(0))
            .peekable();
        if due.peek().is_some() {
            // A learner to be need not wait for the others, as long as its packets may be delayed.
            let will_follow = |(seat, it): &(Seat, &Facts)| {
                it.status.finalize_at.is_some()
                    && it.status.vote.is_some_and(|vote| vote.leader != id_at(*seat))
            };
            let learner = due.find(will_follow).filter(|_| self.is_agreed(state));
            return Ok(learner.map(|(seat, _)| Choice::Timer(seat)));
        }
        let is_busy = |seat| self.busy_clients(state).any(|(_, it)| it.needs.contains(&seat));
        let is_calm = !state.mail().contains(&FIN) && self.busy_clients(state).next().is_none();
        // A vote can bring a server news of the members, and then it matters when that comes.
        let lists =
            || self.servers(state).map(|(_, it)| (&it.status.members, &it.status.next_members));
        let has_one_list = lists().all(|it| Some(it) == lists().next() && it.1.is_none());
        let is_one_round = has_one_list && self.is_one_round(state);
        for head in self.arrivals(state) {
            let (seat, receiver) = (head.to, self.facts(state, head.to));
            let arrival = Stimulus::Arrival(state.link(head), head.mail);
            let is_indifferent = match head.port {
                // A serving server gives the same answer to a vote whenever it comes.
                Port::Election if is_calm && self.is_secure(state, seat) => true,
                // After its last election, a server takes no notice of others that have decided.
                Port::Election
                    if !receiver.is(Role::Looking)
                        && receiver.status.round == Some(self.origin.limits.round) =>
                {
                    self.reaction(state, seat, arrival)?.effects.is_empty()
                }
                // Within one round each vote only gets better, so a worse one changes nothing.
                Port::Election => is_one_round && self.keeps_its_stance(state, seat, arrival)?,
                // A learner has only one source of packets, and its answers can still be delayed.
                Port::Quorum if receiver.followed().is_some() && !receiver.has_writes => {
                    !is_busy(seat) && self.keeps_its_stance(state, seat, arrival)?
                }
                Port::Quorum | Port::Client => false,
            };
            if is_indifferent {
                return Ok(Some(Self::arrival(state, head)));
            }
        }
        // Nor does anybody but its leader learn when a learner's disk is done.
        for (seat, facts) in self.servers(state).filter(|_| bounds.until == Until::Serving) {
            if facts.has_writes
                && facts.followed().is_some()
                && !is_busy(seat)
                && self.keeps_its_stance(state, seat, Stimulus::Disk)?
            {
                return Ok(Some(Choice::Disk(seat)));
            }
        }
        Ok(None)
    }

    /// Under the older elections: a datagram that carries no vote, and only lets one go on its way.
    fn mere_receipt(&self, state: &State) -> Option<Choice> {
        let is_calm = self.origin.bounds.timers == Timers::Quiet
            && self.servers(state).all(|(seat, _)| self.time_left(state, seat) != Some(0));
        let head = self.arrivals(state).find(|head| match self.memo.segment(head.mail) {
            Segment::Datagram(Datagram::Ack { stance, .. }) => stance.state == Role::Looking,
            Segment::Datagram(Datagram::AskChallenge { .. } | Datagram::Challenge { .. }) => true,
            _ => false,
        });
        head.filter(|_| is_calm).map(|head| Self::arrival(state, head))
    }

    /// Whether, after this stimulus, the server still tells voters and clients the same.
    fn keeps_its_stance(&self, state: &State, seat: Seat, stimulus: Stimulus<Mail>) -> Known<bool> {
        let stance =
            |it: &Facts| (it.status.state, it.status.round, it.status.vote, it.is_serving());
        let after = self.memo.facts(self.reaction(state, seat, stimulus)?.next);
        Ok(stance(self.facts(state, seat)) == stance(after))
    }

    /// Whether all back one server, and no other vote is on its way or can come from a restart.
    fn is_agreed(&self, state: &State) -> bool {
        let mut backed =
            self.servers(state).filter(|(_, it)| it.is_running()).map(|(_, it)| it.status.vote);
        let first = backed.next();
        backed.all(|vote| Some(vote) == first)
            && !self.may_restart(state)
            && !state.mail().contains(&FIN)
            && self.arrivals(state).all(|head| head.port != Port::Election)
    }

    fn may_restart(&self, state: &State) -> bool {
        state.restarts < self.origin.bounds.restarts && self.servers(state).any(|(_, it)| !it.is_up)
    }

    /// Whether all vote in one round, and nobody can decide or join before all votes have arrived.
    fn is_one_round(&self, state: &State) -> bool {
        let bounds = self.origin.bounds;
        let running = || self.servers(state).map(|(_, it)| it).filter(|it| it.is_running());
        let round = running().next().and_then(|first| first.status.round);
        let votes = |it: &Facts| {
            let counts =
                it.status.vote.is_some_and(|vote| vote.leader.0 > 0) && it.status.loss.is_none();
            it.is(Role::Looking) && it.status.round == round && counts
        };
        let is_of_the_round = |mail: &Mail| match self.memo.segment(*mail) {
            Segment::Message(Message::Notification(it, _)) => {
                (it.state, Some(it.round)) == (Role::Looking, round)
            }
            _ => true,
        };
        bounds.timers == Timers::Quiet
            && !self.origin.skips_wait
            && !self.may_restart(state)
            && running().all(votes)
            && state.mail().iter().all(is_of_the_round)
    }
}
