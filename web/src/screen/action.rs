//! What the user can do to an ensemble.

use zabscope_node::{ServerId, State};
use zabscope_trace::timeline::{Card, Presence, Scene};
use zabscope_trace::{Damage, Envelope, Fault};

const SLOW_DISK_MS: u32 = 500;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Start(ServerId),
    Write(ServerId),
    Read(ServerId),
    /// The leader logs a write, and dies before sending it.
    WriteThenCrash(ServerId),
    GcPause(ServerId),
    /// Starts a new server, and makes it a voter.
    AddServer,
    MakeVoter(ServerId),
    Remove(ServerId),
    Fault(Fault),
    /// These faults together mend part of a link, and leave the rest as it was.
    Mend(Vec<Fault>),
    /// This message arrives now.
    Deliver(Envelope),
}

impl Action {
    /// Whether the demo can do it to real processes.
    pub(super) fn is_possible_for_real(&self) -> bool {
        use Fault::{Crash, Cut, Heal, Mend, Partition, Pause, Resume};
        matches!(
            self,
            Self::Start(_)
                | Self::Write(_)
                | Self::AddServer
                | Self::MakeVoter(_)
                | Self::Remove(_)
                | Self::Mend(_)
                | Self::Fault(
                    Crash(_) | Pause(_) | Resume(_) | Cut(_) | Mend(_) | Partition(_) | Heal
                )
        )
    }

    /// Its button's `data-action`, and its message's id.
    pub(super) fn name(&self, scene: &Scene, is_real: bool) -> &'static str {
        match self {
            Self::Start(id) if scene.cards.get(id).is_some_and(|card| card.seen.is_some()) => {
                "restart"
            }
            Self::Start(_) => "start",
            Self::Mend(_) => "mend",
            Self::Deliver(_) => "deliver",
            Self::Write(_) => "write",
            Self::Read(_) => "read",
            Self::WriteThenCrash(_) => "write-then-crash",
            Self::GcPause(_) => "gc-pause",
            Self::AddServer => "add-server",
            Self::MakeVoter(_) => "make-voter",
            Self::Remove(_) => "remove-server",
            Self::Fault(fault) => match fault {
                Fault::Myid { id: None, .. } => "delete-myid",
                Fault::Myid { .. } => "copy-myid",
                Fault::Members { .. } => "old-members",
                Fault::FillDisk(_) | Fault::FreeDisk(_) => "fill-disk",
                Fault::Unresolved(_) | Fault::Resolved(_) => "unresolved",
                Fault::Lossy { .. } => "lossy",
                Fault::Duplicate(_) => "duplicate",
                Fault::Crash(_) if is_real => "kill",
                Fault::Crash(_) => "crash",
                Fault::PowerLoss(_) => "power-loss",
                Fault::Pause(_) => "pause",
                Fault::Resume(_) => "resume",
                Fault::Wipe(_) => "wipe",
                Fault::Damage(..) => "damage",
                Fault::SlowDisk { .. } => "slow-disk",
                Fault::Cut(_) => "cut",
                Fault::Delay { .. } => "delay",
                Fault::Mend(_) => "mend",
                Fault::Reset(_) => "reset",
                Fault::Partition(_) => "partition",
                Fault::Heal => "heal",
            },
        }
    }
}

/// What makes sense for a server in its present state.
pub fn server_actions(card: &Card) -> Vec<Action> {
    let id = card.id;
    let mut actions = match card.presence {
        Presence::Unseen | Presence::Down => {
            return vec![Action::Start(id), Action::Fault(Fault::Wipe(id))];
        }
        Presence::Paused => vec![Action::Fault(Fault::Resume(id))],
        Presence::Unwatched => Vec::new(),
        Presence::Up | Presence::Unreachable => vec![Action::Fault(Fault::Pause(id))],
    };
    let slow_disk = Fault::SlowDisk { server: id, ms: SLOW_DISK_MS };
    actions.insert(0, Action::Fault(Fault::Crash(id)));
    actions.extend([Fault::PowerLoss(id), Fault::Wipe(id), slow_disk].map(Action::Fault));
    if card.is_serving() {
        actions.extend([Action::Write(id), Action::Read(id)]);
        actions
            .extend((card.state() == Some(State::Leading)).then_some(Action::WriteThenCrash(id)));
    }
    actions
}

/// The changes of members that concern this server. None can say which group it is in.
pub fn member_actions(id: ServerId, scene: &Scene) -> Vec<Action> {
    let members = &scene.members;
    let actions = [
        (!members.is_voter(id)).then_some(Action::MakeVoter(id)),
        (members.contains(id) && members.voters != [id].into()).then_some(Action::Remove(id)),
        Some(Action::AddServer),
    ];
    actions.into_iter().flatten().filter(|_| members.groups.is_empty()).collect()
}

/// The faults that an operator meets, and a student needs less often.
pub fn rarer_actions(card: &Card, scene: &Scene) -> Vec<Action> {
    let (server, voters) = (card.id, &scene.members.voters);
    let others = || voters.iter().copied().filter(|id| *id != server);
    // The list from before the last two voters were added.
    let old = Vec::from_iter(others().take(voters.len().saturating_sub(3).max(1)).chain([server]));
    let faults = [
        Some(Fault::FillDisk(server)),
        Some(Fault::Damage(server, Damage::FlipBit)),
        Some(Fault::Unresolved(server)),
        Some(Fault::Myid { server, id: None }),
        others().next().map(|other| Fault::Myid { server, id: Some(other) }),
        (!card.observer && old.len() < voters.len())
            .then_some(Fault::Members { server, voters: old }),
    ];
    let pause = (card.presence == Presence::Up).then_some(Action::GcPause(server));
    pause.into_iter().chain(faults.into_iter().flatten().map(Action::Fault)).collect()
}

/// What ends a fault that is in force.
pub fn repair(fault: &Fault, scene: &Scene) -> Option<Action> {
    Some(Action::Fault(match *fault {
        Fault::Pause(id) => Fault::Resume(id),
        Fault::SlowDisk { server, .. } => Fault::SlowDisk { server, ms: 0 },
        Fault::FillDisk(id) => Fault::FreeDisk(id),
        Fault::Unresolved(id) => Fault::Resolved(id),
        Fault::Myid { server, .. } => Fault::Myid { server, id: Some(server) },
        Fault::Members { server, .. } => Fault::Members { server, voters: Vec::new() },
        Fault::Partition(_) => Fault::Partition(Vec::new()),
        _ => return Some(Action::Mend(scene.mending(fault.route()?))),
    }))
}
