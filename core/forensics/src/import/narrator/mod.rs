//! Turns one server's entries into records. What an entry states becomes the cause and the status.
//! The decisions are inferred by applying the protocol's rules.

mod election;
mod leader;
mod learner;
mod own;

use std::collections::{BTreeMap, VecDeque};

use zabscope_node::{
    Decision, Epoch, Members, Phase, Port, ServerId, State, Status, Tally, Time, Timer,
};

use super::event::Event;
use super::outcome::Term;
use super::section::Entry;
use super::story::Told;
use election::Looking;
use zabscope_trace::observed::Sign;
use zabscope_trace::{Cause, Envelope, Evidence, Fault, Observation, Record, Wire};

/// How far ahead we look for the lines that complete an event.
const LOOKAHEAD: usize = 64;
/// The cause of a step, where the log states only its effect.
const LINE: Cause = Cause::Observed(Observation::Line);

/// The epoch of each server's nth term, where another log or a later line has shown it.
pub type Epochs = BTreeMap<(ServerId, usize), Epoch>;

/// What one server's log tells.
pub struct Story {
    pub records: Vec<Told>,
    pub terms: Vec<Term>,
}

struct Narrator<'a> {
    id: ServerId,
    members: &'a Members,
    epochs: &'a Epochs,
    /// The current entry, and the entries after it.
    entries: &'a [Entry],
    status: Status,
    process: Process<'a>,
    role: Role,
    out: Output,
}

/// What is known of the server's process, whatever its role.
#[derive(Default)]
struct Process<'a> {
    /// Counts the server's starts.
    boot: u64,
    /// Whether the log is ZooKeeper 3.4's, which does not say that a sync has ended.
    is_3_4: bool,
    limits: Limits,
    election: Option<Looking>,
    /// Notifications that wait, as in Apache's queue, for the next election.
    queued: Vec<&'a Entry>,
}

/// What is known of the server's present term as leader or learner.
#[derive(Default)]
struct Role {
    term: Option<Term>,
    /// Its learners, each with the thread that serves it.
    handlers: Vec<(Option<u16>, ServerId)>,
    failed_dials: u32,
}

/// The records and terms produced so far.
#[derive(Default)]
struct Output {
    /// The newest `max_records` records.
    told: VecDeque<Told>,
    max_records: usize,
    seq: u64,
    terms: Vec<Term>,
}

/// `tickTime`, `initLimit` and `syncLimit`, known once the log has shown a start.
#[derive(Default)]
struct Limits {
    tick_ms: Option<u64>,
    init: Option<u32>,
    sync: Option<u32>,
}

/// The complaints of a log that never names its server.
pub fn unnamed(entries: &[Entry]) -> Vec<Record> {
    let began = entries.iter().map(|entry| entry.ms).min().unwrap_or(0);
    let record = |(seq, entry): (u64, &Entry)| {
        let Event::Sign(sign) = &entry.event else { return None };
        let cause = Cause::Observed(Observation::Sign(sign.clone()));
        let at = Time(entry.ms.abs_diff(began).saturating_mul(1000));
        Some(Record { seq, at, ..logged(None, cause, entry) })
    };
    (1..).zip(entries).filter_map(record).collect()
}

fn logged(server: Option<ServerId>, cause: Cause, entry: &Entry) -> Record {
    let quote = Some(Box::new(entry.quote.clone()));
    Record { evidence: Evidence::Log, quote, ..Record::bare(server, Time::default(), cause) }
}

/// Keeps the last `max_records` records, and every term.
pub fn narrate(
    id: ServerId,
    entries: &[Entry],
    members: &Members,
    epochs: &Epochs,
    max_records: usize,
) -> Story {
    let mut narrator = Narrator {
        id,
        members,
        epochs,
        entries,
        status: Status::default(),
        process: Process::default(),
        role: Role::default(),
        out: Output { max_records, ..Output::default() },
    };
    for at in 0..entries.len() {
        narrator.entries = &entries[at..];
        narrator.read(&entries[at]);
    }
    narrator.end_term();
    narrator.mark_forgotten();
    Story { records: narrator.out.told.into(), terms: narrator.out.terms }
}

impl<'a> Narrator<'a> {
    fn read(&mut self, entry: &'a Entry) {
        if let Some(term) = self.role.term.as_mut().filter(|_| entry.event != Event::Started) {
            term.ended_ms = entry.ms;
        }
        match entry.event {
            Event::Started => {
                self.reset();
                self.process.boot += 1;
                self.tell(Cause::Started, []);
            }
            Event::Exits => {
                self.tell(Cause::Fault(Fault::Crash(self.id)), []).record.status = None;
                self.reset();
            }
            Event::Sign(ref sign) => self.complain(sign),
            Event::Becomes(State::Looking) => self.leave_role(),
            Event::Becomes(state) => self.take_role(state),
            Event::NewElection { zxid } => self.start_election(zxid),
            Event::Notified { .. } => self.notified(entry),
            Event::Resent { wait_ms } => {
                if self.status.state.is_none() {
                    self.leave_role();
                }
                let resent = Decision::Resent { redial_only: false, next_wait_ms: wait_ms };
                self.tell(Cause::Timeout(Timer::Resend), [resent]);
                self.offer_vote();
            }
            Event::DialFailed(peer) => {
                self.tell(Cause::DialFailed { peer, port: Port::Election }, []);
            }
            Event::HungUp(peer) => {
                let opened = Cause::Opened { peer: Some(peer), port: Port::Election };
                self.tell(opened, [Decision::HungUp { peer }]);
            }
            Event::LinkBroken(peer) if self.members.contains(peer) => {
                self.tell(closed(Some(peer), Port::Election), []);
            }
            Event::LeaderDialFailed => self.leader_dial_failed(),
            Event::SyncBegun { mode, zxid } => self.begin_sync(mode, zxid),
            Event::NewLeader => self.new_leader(),
            Event::UpToDate => self.up_to_date(),
            Event::Reached(epoch) => self.reached(epoch),
            Event::LeaderLost { why, in_sync } => self.lose_leader(why, in_sync),
            Event::LearnerJoined { learner, .. } => self.learner_joined(learner),
            Event::Synchronizing(window) => self.synchronize(window),
            Event::Established(epoch) => self.establish(epoch),
            Event::LearnerLeft => self.learner_left(),
            Event::StepsDown(why) => self.step_down(why),
            Event::Looks { round, vote } => self.looks(round, vote),
            Event::Chose { state, leader, round, vote } => {
                self.chose(state, leader.unwrap_or(self.id), round, vote);
            }
            Event::Syncs { learner, had, mode, zxid } => self.syncs(learner, had, mode, zxid),
            Event::ServesUnder { leader, epoch } => self.serves_under(leader, epoch),
            Event::Members(ref list) => {
                self.status.members = Some(list.clone());
                self.tell(LINE, [Decision::MembersActivated { list: list.clone(), told_by: None }]);
            }
            Event::HandedOver { state, leader } => {
                self.handed_over(state, leader.unwrap_or(self.id))
            }
            Event::Voters(_) | Event::ReconfigAsked => {}
            Event::Gap(lost) => _ = self.tell(Cause::Gap { lost }, []),
            // Read together with the `Synchronizing` before them.
            Event::Sending { .. } | Event::LogTooLarge | Event::LinkBroken(_) => {}
        }
    }

    fn complain(&mut self, sign: &Sign) {
        match *sign {
            Sign::TickMs(ms) => self.process.limits.tick_ms = Some(ms),
            Sign::InitLimit(ticks) => self.process.limits.init = Some(ticks),
            Sign::SyncLimit(ticks) => self.process.limits.sync = Some(ticks),
            _ => {}
        }
        self.tell(Cause::Observed(Observation::Sign(sign.clone())), []).record.status = None;
    }

    /// If old records were dropped, starts with a gap in their place and with the limits that they
    /// held, which a diagnosis needs.
    fn mark_forgotten(&mut self) {
        let Some(Told { ms, record: first, .. }) =
            self.out.told.front().filter(|told| told.record.seq > 1)
        else {
            return;
        };
        let Limits { tick_ms, init, sync } = self.process.limits;
        let signs =
            [tick_ms.map(Sign::TickMs), init.map(Sign::InitLimit), sync.map(Sign::SyncLimit)];
        let signs =
            signs.into_iter().flatten().map(|sign| Cause::Observed(Observation::Sign(sign)));
        let (ms, boot, lost) = (*ms, first.boot, first.seq - 1);
        for (seq, cause) in (1..=lost).rev().zip(signs.chain([Cause::Gap { lost }])) {
            let bare = Record::bare(Some(self.id), Time::default(), cause);
            let record = Record { boot, seq, evidence: Evidence::Log, ..bare };
            self.out.told.push_front(Told { ms, record, offers: Vec::new() });
        }
    }

    /// Adds a record of the present entry, with the present status.
    fn tell(&mut self, cause: Cause, decisions: impl IntoIterator<Item = Decision>) -> &mut Told {
        let entry = &self.entries[0];
        self.out.seq += 1;
        let record = Record {
            boot: self.process.boot,
            seq: self.out.seq,
            decisions: decisions.into_iter().collect(),
            status: Some(Box::new(self.status.clone())),
            ..logged(Some(self.id), cause, entry)
        };
        if self.out.told.len() == self.out.max_records {
            self.out.told.pop_front();
        }
        self.out.told.push_back(Told { ms: entry.ms, record, offers: Vec::new() });
        self.out.told.back_mut().expect("just pushed")
    }

    fn offer(&mut self, to: Option<ServerId>, message: Wire) {
        if let Some(told) = self.out.told.back_mut() {
            told.offers.push((to, message));
        }
    }

    /// The cause for a received message, or just `LINE` if the log does not name the sender.
    fn received(&self, from: Option<ServerId>, message: Wire) -> Cause {
        from.map_or(LINE, |from| {
            Cause::Received(Envelope { from, to: self.id, connection: 0, ordinal: 0, message })
        })
    }

    /// The next entries of this role, or of this election.
    fn ahead(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let ends = |event: &Event| {
            matches!(event, Event::Started | Event::Becomes(_) | Event::NewElection { .. })
        };
        self.entries[1..].iter().take(LOOKAHEAD).take_while(move |entry| !ends(&entry.event))
    }

    fn tally(&self, is_in: impl Fn(ServerId) -> bool) -> Tally {
        self.members.quorums().tally(is_in)
    }

    fn known_epoch(&self) -> Option<Epoch> {
        self.epochs.get(&(self.id, self.out.terms.len())).copied()
    }

    /// From here on, the server's vote names the new epoch.
    fn take_epoch(&mut self, epoch: Epoch) {
        (self.status.accepted_epoch, self.status.current_epoch) = (Some(epoch), Some(epoch));
        self.status.vote.iter_mut().for_each(|vote| vote.peer_epoch = epoch);
    }

    /// Writes are not logged, so from here on the server's last zxid is unknown.
    fn serves(&mut self) {
        self.status.last_zxid = None;
    }

    fn limit_ms(&self, ticks: Option<u32>) -> Option<u64> {
        self.process.limits.tick_ms?.checked_mul(ticks?.into())
    }

    /// Infers the role for a log that begins after the server took it.
    fn assume_role(&mut self, state: State) {
        if self.status.state.is_none() {
            self.status.state = Some(state);
            self.role.term = Some(Term::new(self.id, state, None, self.entries[0].ms));
        }
    }

    fn leave_role(&mut self) {
        self.end_term();
        let Status { round, accepted_epoch, current_epoch, .. } = self.status;
        let (state, phase) = (Some(State::Looking), Some(Phase::Election));
        self.status =
            Status { state, phase, round, accepted_epoch, current_epoch, ..Status::default() };
        self.process.election = None;
    }

    fn reset(&mut self) {
        self.end_term();
        self.status = Status::default();
        self.process.election = None;
        self.process.queued.clear();
    }

    fn end_term(&mut self) {
        self.out.terms.extend(std::mem::take(&mut self.role).term);
    }
}

fn closed(peer: Option<ServerId>, port: Port) -> Cause {
    // No message is on this connection, so that none is drawn as lost with it.
    Cause::Closed { peer, port, connection: u64::MAX }
}
