//! One thing that the user does to a run: its commands, the step at which it shows, and its name.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use zabscope_node::{ServerId, State};
use zabscope_sim::{ClientOp, Command, Condition, Run, ScenarioError};
use zabscope_trace::timeline::{Position, Scene};
use zabscope_trace::{Cause, Class, ClientEvent, Envelope, Fault, Record};

use super::problem::Problem;
use crate::explain::fault_name;
use crate::i18n::Ms;
use crate::screen::Action;

/// A request that a client sends within this time is shown as sent, and any other as held up.
const AT_ONCE: Duration = Duration::from_millis(50);
/// Longer than the usual `syncLimit`.
const GC_PAUSE_MS: u32 = 15_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deed {
    pub commands: Vec<Command>,
    /// The message that is to arrive. Those ahead of it on its link arrive first.
    #[serde(skip)]
    delivers: Option<Envelope>,
}

impl From<Vec<Command>> for Deed {
    fn from(commands: Vec<Command>) -> Self {
        Self { commands, delivers: None }
    }
}

impl Deed {
    pub fn of(action: Action, scene: &Scene) -> Self {
        let reconfig = |verb: &str, id: ServerId| {
            let serving = scene.cards.values().filter(|card| card.is_serving());
            let via =
                serving.max_by_key(|card| (card.id != id, card.state() == Some(State::Leading)));
            let line = format!("reconfig {} {verb} {id}", via.map_or(id, |card| card.id));
            line.parse().expect("it is well formed")
        };
        Self::from(match action {
            Action::AddServer => {
                let id = ServerId(scene.cards.keys().last().map_or(1, |last| last.0 + 1));
                vec![
                    Command::Join(id),
                    Command::Until(Condition::Serving(Some(id))),
                    reconfig("add", id),
                ]
            }
            Action::MakeVoter(id) => vec![reconfig("add", id)],
            Action::Remove(id) => vec![reconfig("remove", id)],
            Action::Start(id) => vec![Command::Start(vec![id])],
            Action::Write(id) => vec![Command::WriteVia(id)],
            Action::Read(id) => vec![Command::ReadVia(id)],
            Action::WriteThenCrash(id) => Command::write_then_crash(id),
            Action::GcPause(server) => vec![Command::GcPause { server, ms: GC_PAUSE_MS }],
            Action::Fault(Fault::PowerLoss(id)) => vec![Command::PowerCut(id)],
            Action::Fault(fault) => vec![Command::Fault(fault)],
            Action::Mend(faults) => faults.into_iter().map(Command::Fault).collect(),
            Action::Deliver(envelope) => {
                let Envelope { from, to, message, .. } = envelope;
                let commands = vec![Command::Deliver { from, to, port: message.port() }];
                return Self { commands, delivers: Some(envelope) };
            }
        })
    }

    /// A command as the user typed it.
    pub fn typed(text: &str, scene: &Scene) -> Result<Self, Problem> {
        let command: Command = text.parse().map_err(|it| Problem::NotACommand(format!("{it}")))?;
        command.check().map_err(|why| Problem::Scenario(why.into()))?;
        match command {
            Command::Begin => Err(Problem::OnlyInFiles),
            Command::Fault(Fault::Mend(route)) => match scene.mending(route) {
                faults if faults.is_empty() => Err(Problem::NothingToMend),
                faults => Ok(Self::of(Action::Mend(faults), scene)),
            },
            command => Ok(vec![command].into()),
        }
    }

    /// The run in which this is done after `position`, and the step that shows it.
    ///
    /// A later fork keeps only the commands up to the step on screen. So a deed that would make no
    /// step of its own gets a `mark`.
    pub fn apply(&self, run: &Run, position: Position) -> Result<(Run, Position), Problem> {
        let fork = |commands: &[Command]| fork(run, position, commands);
        let first = fork(&[])?.records().len();
        if let Some(envelope) = &self.delivers {
            return deliver(fork(&[])?, envelope, &self.commands[0]);
        }
        let mut done = fork(&self.commands)?;
        let made = done.records().len();
        done.settle();
        let records = done.records();
        let find = |test: &dyn Fn(&Record) -> bool| {
            let now = first.checked_sub(1).map(|last| records[last].at).unwrap_or_default();
            let mut soon = records[first..].iter().take_while(|record| record.at - now <= AT_ONCE);
            soon.position(|record| test(record)).map(|index| first + index + 1)
        };
        let shown = match &self.commands[..] {
            [command] if command.takes_time() => None,
            [Command::Client { op: ClientOp::Connect(_) | ClientOp::Vanish, name }] => {
                find(&|it| matches!(&it.cause, Cause::Client { client, .. } if client == name))
            }
            [
                Command::Client { .. }
                | Command::Reconfig { .. }
                | Command::Write { .. }
                | Command::Read(_)
                | Command::WriteVia(_)
                | Command::ReadVia(_),
            ] => find(&|it| {
                matches!(it.cause, Cause::Client { event: ClientEvent::Sent { .. }, .. })
            }),
            [Command::Fault(Fault::Mend(_)), ..] => Some(made),
            _ => (first..made)
                .find(|index| records[*index].class() > Class::Routine)
                .map(|index| index + 1),
        };
        if let Some(shown) = shown {
            return Ok((done, shown));
        }
        let mut marked = fork(&[&self.commands[..], &[Command::Mark]].concat())?;
        let shown = marked.records().len();
        marked.settle();
        Ok((marked, shown))
    }

    pub fn name(&self) -> String {
        match &self.commands[..] {
            [Command::Read(id), _, ..] => t!("deed-write-then-crash", id),
            [Command::Join(id), _, _] => t!("deed-add-server", id),
            [Command::Fault(fault), ..] => fault_name(fault),
            [Command::GcPause { server, .. }] => fault_name(&Fault::Pause(*server)),
            [Command::PowerCut(id)] => fault_name(&Fault::PowerLoss(*id)),
            [Command::Start(ids)] if ids.len() == 1 => t!("cause-started", me = ids[0]),
            [Command::WriteVia(id) | Command::Write { server: id, count: 1 }] => {
                t!("deed-write", id)
            }
            [Command::ReadVia(id) | Command::Read(id)] => t!("deed-read", id),
            [Command::Deliver { from, to, .. }] => t!("deed-deliver", from, to),
            [Command::Wait { ms }] => t!("sandbox-wait", wait = Ms((*ms).into())),
            commands => Vec::from_iter(commands.iter().map(Command::to_string)).join("; "),
        }
    }
}

/// The run that shares the steps up to `position`, and then plays `commands`.
pub fn fork(run: &Run, position: Position, commands: &[Command]) -> Result<Run, ScenarioError> {
    // A fork's script ends with the command that made the last record shown.
    let begin = (position > 0 && position == run.beginning()).then_some(Command::Begin);
    run.fork(position, begin.iter().chain(commands).cloned())
}

/// Repeats `command`, which delivers the next message on the link, until this message has arrived.
fn deliver(
    mut run: Run,
    envelope: &Envelope,
    command: &Command,
) -> Result<(Run, Position), Problem> {
    loop {
        let before = run.records().len();
        run = run.fork(before, [command.clone()])?;
        match run.records().get(before).map(|record| &record.cause) {
            Some(Cause::Received(received)) if received == envelope => {
                run.settle();
                return Ok((run, before + 1));
            }
            Some(_) => {}
            None => return Err(Problem::CannotArrive),
        }
    }
}
