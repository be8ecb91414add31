//! The ensemble's condition in one sentence.

use zabscope_node::{Epoch, Members, Phase, ServerId, Tally};

use super::{Card, Presence, Scene};
use crate::observed::QuorumRule;

/// A count of voters or votes is `None` where nothing has stated it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The source is lost.
    Unwatched,
    /// `up` voters are known to be running, and the state of `unknown` others is not known.
    NoLeader {
        up: u32,
        unknown: u32,
        voters: Option<u32>,
        need: Option<u32>,
    },
    /// No leader, while a change of members is under way. Each pair is the voters that are known to
    /// be running, and all the voters.
    NoLeaderInChange {
        old: (u32, u32),
        new: (u32, u32),
    },
    /// Some servers still follow a leader that has died, frozen or become unreachable.
    LeaderGone {
        leader: ServerId,
        presence: Presence,
    },
    Elected {
        leader: ServerId,
        phase: Phase,
        tally: Option<Tally>,
    },
    /// `serving` counts voters, the leader included.
    Serving {
        leader: ServerId,
        epoch: Option<Epoch>,
        serving: u32,
        voters: Option<u32>,
    },
    /// Two servers say LEADING. `newer` has, or is about to get, the higher epoch.
    TwoLeaders {
        newer: ServerId,
        older: ServerId,
    },
}

impl Scene {
    pub fn verdict(&self) -> Verdict {
        let count = |test: &dyn Fn(&Card) -> bool| {
            let votes = |card: &Card| !card.observer && !self.is_outside(card.id);
            self.cards.values().filter(|card| votes(card) && test(card)).count() as u32
        };
        if self.is_unwatched() {
            return Verdict::Unwatched;
        }
        let voters = (self.quorums != QuorumRule::Unknown).then(|| count(&|_| true));
        let mut leaders = self.leaders();
        leaders.retain(|card| card.presence == Presence::Up);
        match leaders[..] {
            [newer, older, ..] => Verdict::TwoLeaders { newer: newer.id, older: older.id },
            [&Card { id: leader, ref status, .. }] => match status.phase {
                Some(phase) if phase < Phase::Broadcast => {
                    Verdict::Elected { leader, phase, tally: self.quorum().and(status.tally) }
                }
                _ => Verdict::Serving {
                    leader,
                    epoch: status.current_epoch,
                    // Apache's `srvr` does not say whom a follower follows.
                    serving: count(&|c| c.is_serving() && c.leader().is_none_or(|l| l == leader)),
                    voters,
                },
            },
            [] => self.missing_leader().or_else(|| self.in_change()).unwrap_or_else(|| {
                Verdict::NoLeader {
                    up: count(&|card| card.presence == Presence::Up),
                    unknown: count(&|c| {
                        matches!(
                            c.presence,
                            Presence::Unseen | Presence::Unreachable | Presence::Unwatched
                        )
                    }),
                    voters,
                    need: self.quorum(),
                }
            }),
        }
    }

    /// How many voters make a quorum, as the servers themselves count it. `None` if the voters are
    /// not known, or do not all weigh the same.
    pub fn quorum(&self) -> Option<u32> {
        let is_current = |card: &&Card| self.voters_of(card.id) == self.members.voters;
        let reported = self.cards.values().filter(is_current).find_map(|card| card.status.tally);
        let need = reported.map_or(self.members.quorums().need(), |tally| tally.need);
        (self.quorums == QuorumRule::Majority).then_some(need)
    }

    /// The phase of the ensemble as a whole. [`Self::phase`] follows the last step, so it goes back
    /// and forth while one member looks for a leader that serves the others.
    pub fn steady_phase(&self) -> Phase {
        let is_served = matches!(self.verdict(), Verdict::Serving { .. });
        if is_served && self.phase < Phase::Sync { Phase::Broadcast } else { self.phase }
    }

    fn in_change(&self) -> Option<Verdict> {
        let is_up = |id: &&_| self.cards.get(id).is_some_and(|it| it.presence == Presence::Up);
        let count = |Members { voters, .. }: &Members| {
            (voters.iter().filter(is_up).count() as u32, voters.len() as u32)
        };
        let next = self.next_members().filter(|next| next.voters != self.members.voters)?;
        Some(Verdict::NoLeaderInChange { old: count(&self.members), new: count(next) })
    }

    fn missing_leader(&self) -> Option<Verdict> {
        let up = self.cards.values().filter(|card| card.presence == Presence::Up);
        let mut followed = up.filter_map(|card| self.cards.get(&card.leader()?));
        let leader = followed.find(|leader| leader.presence != Presence::Up)?;
        Some(Verdict::LeaderGone { leader: leader.id, presence: leader.presence })
    }
}
