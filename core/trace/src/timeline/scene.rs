//! The state of the whole ensemble at one step, as the page draws it.

use std::collections::{BTreeMap, BTreeSet};

use zabscope_node::decision::List;
use zabscope_node::{Decision, Members, Phase, ServerId, State, Status, Time, Zxid};

use super::Position;
use super::card::{Card, Presence, SyncProgress};
use super::flights::{Flight, Flights, Traffic};
use super::writes::{Write, Writes};
use crate::observed::QuorumRule;
use crate::{
    Breach, Cause, Class, ClientEvent, Envelope, Evidence, Fault, Observation, Record, Route,
};

/// Records may name any number of servers, clients and faults; a scene keeps this many of each.
const MAX_KEPT: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub position: Position,
    /// The time of the last record. It means something only in the simulator, which has one clock.
    pub at: Time,
    /// The newest list that any server has made active.
    pub members: Members,
    /// Zero until a server has reported a list that a leader has given a version.
    pub members_version: Zxid,
    first_voters: BTreeSet<ServerId>,
    pub quorums: QuorumRule,
    /// Every member, and any other server that has a record.
    pub cards: BTreeMap<ServerId, Card>,
    /// The phase to highlight. A late joiner's sync counts, even though the other servers serve.
    pub phase: Phase,
    /// The faults that last, and have not been ended.
    pub faults: Vec<Fault>,
    pub clients: BTreeMap<String, Client>,
    /// The first violation of each invariant.
    pub violations: Vec<Breach>,
    writes: Writes,
    pub(super) flights: Flights,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Client {
    /// The server that it is connected to.
    pub server: Option<ServerId>,
    /// Its last request, answer, watch event or expiry, with the position of that step.
    pub news: Option<(Position, ClientEvent)>,
}

impl Scene {
    pub(super) fn new(members: Members) -> Self {
        let cards = members.all().map(|id| (id, Card::new(id, !members.is_voter(id))));
        Self {
            position: 0,
            at: Time(0),
            cards: cards.collect(),
            quorums: QuorumRule::of(&members),
            first_voters: members.voters.clone(),
            members,
            members_version: Zxid::ZERO,
            phase: Phase::Election,
            faults: Vec::new(),
            clients: BTreeMap::new(),
            violations: Vec::new(),
            writes: Writes::default(),
            flights: Flights::default(),
        }
    }

    /// In the order of sending. It leaves out what may have arrived without a record.
    pub fn in_flight(&self) -> impl DoubleEndedIterator<Item = &Flight> {
        let is_lost_to_sight = |Flight { envelope, .. }: &Flight| {
            envelope.message.class() == Class::Transaction
                && self.cards.get(&envelope.to).is_some_and(Card::skips_transactions)
        };
        self.flights.flying.iter().filter(move |flight| !is_lost_to_sight(flight))
    }

    /// The write with this zxid, if it is among the latest writes.
    pub fn write(&self, zxid: Zxid) -> Option<&Write> {
        self.writes().rfind(|write| write.zxid == zxid)
    }

    /// The latest writes, oldest first.
    pub fn writes(&self) -> impl DoubleEndedIterator<Item = &Write> {
        self.writes.0.iter()
    }

    /// The faults to inflict so that nothing on `route` is faulty, and all else stays as it
    /// is. Empty if there is nothing to mend.
    pub fn mending(&self, route: Route) -> Vec<Fault> {
        let (mut mends, mut remains) = (Vec::new(), Vec::new());
        for fault in &self.faults {
            let Some(broken) = fault.route() else { continue };
            let left = broken.without(&route);
            if left.iter().any(|left| left.covers(&broken)) {
                continue;
            }
            mends.push(Fault::Mend(broken));
            remains.extend(left.into_iter().map(|route| fault.clone().on(route)));
        }
        // A mend also ends the narrower faults that it covers, which need not touch `route`.
        let is_swept = |fault: &&Fault| mends.iter().any(|mend| ends(mend, fault));
        let is_elsewhere = |fault: &&Fault| {
            fault.route().is_some_and(|broken| !mends.contains(&Fault::Mend(broken)))
        };
        remains.extend(self.faults.iter().filter(is_swept).filter(is_elsewhere).cloned());
        mends.dedup();
        [mends, remains].concat()
    }

    /// Whether a cut or the partition holds this message up.
    pub fn holds_up(&self, &Envelope { from, to, message, .. }: &Envelope) -> bool {
        let cuts = |fault: &Fault| matches!(fault, Fault::Cut(route) if route.carries(from, to, message.port()));
        self.side(from) != self.side(to) || self.faults.iter().any(cuts)
    }

    /// The group of the partition that a server is in. Those not listed form one more group.
    pub fn side(&self, id: ServerId) -> Option<usize> {
        self.faults.iter().find_map(|fault| match fault {
            Fault::Partition(groups) => {
                Some(groups.iter().position(|group| group.contains(&id)).unwrap_or(groups.len()))
            }
            _ => None,
        })
    }

    /// The servers in state LEADING, the one with the newest epoch first.
    pub fn leaders(&self) -> Vec<&Card> {
        let leading = self.cards.values().filter(|card| card.state() == Some(State::Leading));
        let mut leaders: Vec<_> = leading.collect();
        leaders.sort_by_key(|card| {
            let Status { accepted_epoch, current_epoch, phase, .. } = card.status;
            // A leader that has not yet chosen its epoch is about to outrank a serving leader of
            // the same epoch.
            std::cmp::Reverse((accepted_epoch.max(current_epoch), phase < Some(Phase::Broadcast)))
        });
        leaders
    }

    pub(super) fn apply(&mut self, record: &Record) -> Traffic {
        (self.position, self.at) = (self.position + 1, record.at);
        if let Some(id) = record.server {
            if self.cards.len() < MAX_KEPT && record.status.is_some() {
                self.cards.entry(id).or_insert_with(|| Card::new(id, false));
            }
            if let Some(card) = self.cards.get_mut(&id) {
                card.apply(self.position, record);
            }
            if let Some(list) = record.status.as_ref().and_then(|status| status.members.as_ref()) {
                self.follow_members(list);
            }
            for decision in &record.decisions {
                let voters = || voters_of(self.cards.get(&id), &self.first_voters);
                self.writes.note(self.position, id, decision, &self.cards, voters);
                if let Decision::SyncChosen { learner, plan, .. } = decision
                    && let Some(card) = self.cards.get_mut(learner)
                {
                    card.sync = Some(SyncProgress::planned(id, plan));
                }
            }
        }
        match &record.cause {
            Cause::Fault(fault) => self.suffer(fault),
            Cause::Observed(Observation::Survey(survey)) if self.members_version == Zxid::ZERO => {
                self.quorums = survey.quorums.clone();
            }
            Cause::Observed(Observation::SourceLost) => {
                for card in self.cards.values_mut().filter(|it| it.presence != Presence::Unwatched)
                {
                    card.last_watched = std::mem::replace(&mut card.presence, Presence::Unwatched);
                }
            }
            Cause::Client { client, event } => self.note_client(client, record.server, event),
            Cause::Violation(breach)
                if self.violations.iter().all(|known| known.invariant() != breach.invariant()) =>
            {
                self.violations.push(breach.clone());
            }
            _ => {}
        }
        if let Some(card) = record.death().and_then(|id| self.cards.get_mut(&id)) {
            card.presence = Presence::Down;
        }
        let class = record.class();
        if (class != Class::Routine || record.evidence != Evidence::Node) && !self.is_unwatched() {
            self.phase = self.phase_after(class);
        }
        let cards = &self.cards;
        let is_down = |id| cards.get(&id).is_some_and(|card| card.presence == Presence::Down);
        self.flights.apply(self.position, record, is_down)
    }

    /// A server that is no longer listed keeps its card, unless it was never seen.
    fn follow_members(&mut self, list: &List) {
        if list.version <= self.members_version || list.members.all().count() > MAX_KEPT {
            return;
        }
        (self.members, self.members_version) = (Members::clone(&list.members), list.version);
        self.quorums = QuorumRule::of(&self.members);
        self.cards.retain(|id, card| list.members.contains(*id) || card.seen.is_some());
        for id in list.members.all() {
            if self.cards.len() < MAX_KEPT {
                self.cards.entry(id).or_insert_with(|| Card::new(id, false));
            }
        }
        self.cards
            .values_mut()
            .for_each(|it| it.observer = list.members.observers.contains(&it.id));
    }

    /// Whether this server is outside the member list: it has yet to be added, or has been removed.
    pub fn is_outside(&self, id: ServerId) -> bool {
        let is_known = self.quorums != QuorumRule::Unknown && !self.members.voters.is_empty();
        is_known && !self.members.contains(id)
    }

    /// The list of a change that some running server has under way.
    pub fn next_members(&self) -> Option<&Members> {
        let running = self.cards.values().filter(|card| card.state().is_some());
        let lists = running.filter_map(|card| card.status.next_members.as_ref());
        let newest = lists.max_by_key(|list| list.version)?;
        (newest.version > self.members_version).then_some(&*newest.members)
    }

    /// The voters whose votes this server counts: those of its own lists, if it has told them.
    pub fn voters_of(&self, id: ServerId) -> BTreeSet<ServerId> {
        voters_of(self.cards.get(&id), &self.first_voters)
    }

    /// Marks a server as unreachable, unless we know why it is silent. Returns whether that is news.
    pub(super) fn lose_sight(&mut self, server: ServerId) -> bool {
        let Some(card) = self.cards.get_mut(&server) else { return false };
        card.presence = match (card.presence, card.last_watched) {
            (Presence::Unwatched, stopped @ (Presence::Down | Presence::Paused)) => stopped,
            (Presence::Up | Presence::Unwatched, _) => Presence::Unreachable,
            _ => return false,
        };
        true
    }

    /// Whether the source is lost, and has said nothing of any server since.
    pub fn is_unwatched(&self) -> bool {
        let mut cards = self.cards.values().peekable();
        cards.peek().is_some() && cards.all(|card| card.presence == Presence::Unwatched)
    }

    fn phase_after(&self, class: Class) -> Phase {
        let leaders = self.leaders();
        let Some(leader) = leaders.iter().find(|card| card.presence == Presence::Up) else {
            // A polled leader can become unreachable after the others were seen LOOKING.
            let looks = self.cards.values().any(|card| card.state() == Some(State::Looking));
            return if class == Class::Protocol || looks { Phase::Election } else { self.phase };
        };
        let phase = leader.status.phase.unwrap_or(Phase::Broadcast);
        if phase < Phase::Broadcast {
            return phase;
        }
        let up = || self.cards.values().filter(|card| card.presence == Presence::Up);
        let joining = up().filter(|card| card.leader() == Some(leader.id) && !card.is_serving());
        let furthest = joining.filter_map(|card| match card.sync {
            Some(_) => Some(Phase::Sync),
            None => card.status.phase,
        });
        let looking = class == Class::Protocol && up().any(|c| c.state() == Some(State::Looking));
        furthest.max().unwrap_or(if looking { Phase::Election } else { Phase::Broadcast })
    }

    fn note_client(&mut self, name: &str, server: Option<ServerId>, event: &ClientEvent) {
        if self.clients.len() < MAX_KEPT || self.clients.contains_key(name) {
            let gone = matches!(event, ClientEvent::Disconnected { .. } | ClientEvent::Expired);
            let client = self.clients.entry(name.to_owned()).or_default();
            client.server = server.filter(|_| !gone);
            if !matches!(event, ClientEvent::Connected { .. } | ClientEvent::Disconnected { .. }) {
                client.news = Some((self.position, event.clone()));
            }
        }
    }

    fn suffer(&mut self, fault: &Fault) {
        self.faults.retain(|active| !ends(fault, active));
        let lasts = match fault {
            Fault::Pause(_) | Fault::Cut(_) | Fault::Duplicate(_) | Fault::Lossy { .. } => true,
            Fault::FillDisk(_) | Fault::Unresolved(_) => true,
            Fault::Myid { .. } | Fault::Members { .. } => !fault.is_repair(),
            Fault::SlowDisk { ms, .. } | Fault::Delay { ms, .. } => *ms > 0,
            Fault::Partition(groups) => !groups.is_empty(),
            _ => false,
        };
        if lasts && self.faults.len() < MAX_KEPT {
            self.faults.push(fault.clone());
        }
        for card in self.cards.values_mut() {
            card.presence = match (fault, card.presence) {
                (Fault::Pause(id), Presence::Up | Presence::Unreachable) if *id == card.id => {
                    Presence::Paused
                }
                (Fault::Resume(id), Presence::Paused) if *id == card.id => Presence::Up,
                (Fault::Heal, Presence::Paused) => Presence::Up,
                (_, unchanged) => unchanged,
            };
            if *fault == Fault::Wipe(card.id) {
                card.status = Status::default();
            }
        }
    }
}

fn voters_of(card: Option<&Card>, first: &BTreeSet<ServerId>) -> BTreeSet<ServerId> {
    let Some(Card { status, .. }) = card else { return first.clone() };
    let active = status.members.as_ref().map_or(first, |list| &list.members.voters);
    let next = status.next_members.iter().flat_map(|list| &list.members.voters);
    active.iter().chain(next).copied().collect()
}

/// Whether the `new` fault ends or replaces the `active` one.
fn ends(new: &Fault, active: &Fault) -> bool {
    use Fault::*;
    match (new, active) {
        (Heal, Myid { .. } | Members { .. }) => false,
        (Heal, _) | (Partition(_), Partition(_)) => true,
        (_, Pause(paused)) if new.kills() == Some(*paused) => true,
        (Resume(_), Pause(_))
        | (SlowDisk { .. }, SlowDisk { .. })
        | (FreeDisk(_), FillDisk(_))
        | (Resolved(_), Unresolved(_))
        | (Myid { .. }, Myid { .. })
        | (Members { .. }, Members { .. }) => new.server() == active.server(),
        (Delay { .. }, Delay { .. }) | (Lossy { .. }, Lossy { .. }) => {
            new.route() == active.route()
        }
        (Mend(mended), _) => active.route().is_some_and(|route| mended.covers(&route)),
        _ => new == active,
    }
}
