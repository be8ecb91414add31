//! What an answer, a note, a myth or a goal says of a run, in a form that the run can confirm.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use serde::Deserialize;
use zabscope_forensics::diagnose::{Finding, Kind};
use zabscope_node::{
    Criterion, Decision, Epoch, Port, Round, ServerId, State, SyncMode, Time, Zxid,
};
use zabscope_sim::explore::{Glance, Seen};
use zabscope_sim::{Command, Run, Scenario};
use zabscope_trace::timeline::{Position, Presence, Scene, Timeline};
use zabscope_trace::{Cause, ClientEvent, Fault, Invariant, Record, Wire};

use crate::cue::Cue;
use crate::examine::examine;
use crate::words::name;

/// Users' files contain these names. `docs/teaching.md` says what each means.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    Not(Box<Claim>),

    // About the servers, at the end of the stretch
    Leading(BTreeSet<ServerId>),
    Leaders(usize),
    ServingLeaders(usize),
    Serving(BTreeSet<ServerId>),
    Running(BTreeSet<ServerId>),
    State(ServerId, State),
    Votes(ServerId, ServerId),
    Count(ServerId, u32),
    Round(ServerId, Round),
    Accepted(ServerId, Epoch),
    Current(ServerId, Epoch),
    Holds(ServerId, Zxid),
    Window(ServerId, Zxid),
    Gets(ServerId, SyncMode),
    Sync(ServerId, SyncMode, u64),
    Znode(ServerId, String, String),
    Violates(Invariant),
    Finds(String),
    UnacknowledgedWriteSurvives,

    // About its last step
    DecidedBy(Criterion),
    LeaderConfirms,
    Chooses(Epoch),
    Proposes(Zxid),
    Acks(u32),
    Reads(String),
    Sends(ServerId, ServerId),
    Hears(ServerId, Round, Epoch, Zxid),
    Echoes(ServerId),
    ClockPast(u64),

    // About all of it
    Happens(Cue),
    Syncs(SyncMode, usize),
    Takes(u64, u64),
    Blocked(Port),
    Suffered(String),
}

impl Claim {
    /// What it names that `scenario` cannot have. Such a claim would be false in every run.
    pub fn stranger(&self, scenario: &Scenario) -> Option<String> {
        let ids = match self {
            Self::Not(claim) => return claim.stranger(scenario),
            Self::Finds(kind) => return (!Kind::is_name(kind)).then(|| kind.clone()),
            Self::Suffered(text) => match text.parse() {
                Ok(Command::Fault(fault)) if fault.to_string() == *text => {
                    Vec::from_iter(fault.server())
                }
                _ => return (!Fault::NAMES.contains(&&**text)).then(|| text.clone()),
            },
            Self::Leading(ids) | Self::Serving(ids) | Self::Running(ids) => {
                ids.iter().copied().collect()
            }
            Self::Votes(one, other) | Self::Sends(one, other) => vec![*one, *other],
            Self::State(id, _)
            | Self::Count(id, _)
            | Self::Round(id, _)
            | Self::Accepted(id, _)
            | Self::Current(id, _)
            | Self::Holds(id, _)
            | Self::Window(id, _)
            | Self::Gets(id, _)
            | Self::Sync(id, ..)
            | Self::Znode(id, ..)
            | Self::Hears(id, ..)
            | Self::Echoes(id) => vec![*id],
            _ => Vec::new(),
        };
        ids.into_iter().find(|id| scenario.servers().all(|member| member != *id)).map(name)
    }
}

/// The steps of a run after `from`, up to and including the step of `scene`.
pub struct Stretch<'a> {
    run: &'a Run,
    timeline: &'a Timeline,
    from: Position,
    pub(crate) scene: Scene,
    findings: OnceCell<Vec<Finding>>,
}

impl<'a> Stretch<'a> {
    pub fn new(run: &'a Run, timeline: &'a Timeline, from: Position, to: Position) -> Self {
        Self { run, timeline, from, scene: timeline.scene(to), findings: OnceCell::new() }
    }

    /// Costs less than a new stretch, if `to` is a little later.
    pub(crate) fn extend_to(&mut self, to: Position) {
        (self.scene, self.findings) = (self.timeline.scene_after(&self.scene, to), OnceCell::new());
    }

    pub fn confirms(&self, claims: &[Claim]) -> bool {
        claims.iter().all(|claim| self.holds(claim))
    }

    /// A claim about a server or a value that is not there is false.
    pub(crate) fn holds(&self, claim: &Claim) -> bool {
        self.test(claim).unwrap_or(false)
    }

    fn test(&self, claim: &Claim) -> Option<bool> {
        let (Self { timeline, from, scene, .. }, to) = (self, self.scene.position);
        let last = timeline.step(to).map(|step| &step.record);
        Some(match claim {
            Claim::Not(claim) => !self.holds(claim),

            Claim::Gets(id, mode) => scene.cards.get(id)?.sync.as_ref()?.mode == *mode,
            Claim::Sync(id, mode, proposals) => {
                let sync = scene.cards.get(id)?.sync.as_ref()?;
                let sent: u64 = sync.proposals().iter().map(|span| span.count()).sum();
                (sync.mode, sent) == (*mode, *proposals)
            }
            Claim::Znode(id, path, value) => {
                self.run.moment(to).inside().database(*id)?.tree().get(path)?.data()? == value.as_bytes()
            }
            Claim::Finds(kind) => {
                let findings = self.findings.get_or_init(|| examine(self.run, scene));
                findings.iter().any(|it| it.is_root() && it.kind.name() == *kind)
            }
            Claim::UnacknowledgedWriteSurvives => self.keeps_unanswered_create()?,

            Claim::Reads(value) => matches!(
                &last?.cause,
                Cause::Client { event: ClientEvent::Answered { result, .. }, .. } if result == value
            ),
            Claim::Sends(from, receiver) => {
                last?.sent.iter().any(|sent| (sent.from, sent.to) == (*from, *receiver))
            }
            Claim::Hears(sender, round, epoch, zxid) => {
                let Cause::Received(envelope) = &last?.cause else { return None };
                let Wire::Notification(it) = envelope.message else { return None };
                (envelope.from, it.round, it.vote.peer_epoch, it.vote.zxid)
                    == (*sender, *round, *epoch, *zxid)
            }
            Claim::Echoes(id) => {
                matches!(&last?.sent[..], [sent] if sent.from == *id && sent.message == Wire::Ping)
            }
            Claim::ClockPast(ms) => scene.at >= Time(ms.saturating_mul(1000)),

            Claim::Happens(cue) => cue.find(timeline, *from)? <= to,
            Claim::Syncs(wanted, times) => {
                let decisions = self.records(*from).flat_map(|record| &record.decisions);
                let is_it = |it: &&Decision| matches!(it, Decision::SyncBegun { mode, .. } if mode == wanted);
                decisions.filter(is_it).count() >= *times
            }
            Claim::Takes(least, most) => {
                let began = timeline.step(timeline.stops(*from..=to, false).next()?)?.record.at;
                (*least..=*most).contains(&((last?.at - began).as_millis() as u64))
            }
            Claim::Blocked(port) => {
                let blocks = |fault: &Fault| matches!(fault, Fault::Cut(route) if route.port == Some(*port));
                timeline.scene(*from).faults.iter().any(blocks)
            }
            Claim::Suffered(command) => self.records(0).any(|record| {
                matches!(&record.cause, Cause::Fault(fault) if fault.to_string() == *command || fault.name() == *command)
            }),

            _ => claim.at_a_glance(&glance(scene, last))?,
        })
    }

    fn records(&self, after: Position) -> impl Iterator<Item = &Record> {
        self.run.records()[after..self.scene.position].iter().map(|record| &**record)
    }

    /// Whether the leader serves a znode whose creation was asked for, and never answered.
    fn keeps_unanswered_create(&self) -> Option<bool> {
        let mut unanswered = BTreeSet::new();
        for record in self.records(self.from) {
            let Cause::Client { event, .. } = &record.cause else { continue };
            match event {
                ClientEvent::Sent { request } => _ = unanswered.insert(request),
                ClientEvent::Answered { request, .. } => _ = unanswered.remove(request),
                _ => {}
            }
        }
        let leader = self.scene.leaders().into_iter().find(|card| card.is_serving())?;
        let moment = self.run.moment(self.scene.position);
        let tree = moment.inside().database(leader.id)?.tree();
        let mut paths =
            unanswered.iter().filter_map(|it| it.strip_prefix("create ")?.split(' ').next());
        Some(paths.any(|path| tree.get(path).is_some()))
    }
}

fn glance<'a>(scene: &'a Scene, last: Option<&'a Record>) -> Glance<'a> {
    let servers = scene.cards.values().map(|card| Seen {
        id: card.id,
        state: card.state(),
        is_running: card.presence == Presence::Up,
        status: &card.status,
    });
    let decided = last.into_iter().flat_map(|record| {
        record.decisions.iter().filter_map(|decision| Some((record.server?, decision)))
    });
    Glance {
        servers: servers.collect(),
        decided: decided.collect(),
        broken: scene.violations.iter().map(|breach| breach.invariant()).collect(),
    }
}
