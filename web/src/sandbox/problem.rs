//! Why a link, a file or a set-up is refused.

use yew::prelude::*;
use zabscope_node::ServerId;
use zabscope_sim::{Impossible, ScenarioError, Senseless, limits};

/// A parser quotes the line at fault, which can be the whole file.
const MAX_QUOTED: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    BrokenLink,
    NewerLink(u32),
    LinkTooLong {
        limit: usize,
    },
    FileTooLarge,
    UnreadableFile,
    EmptyFile,
    Scenario(ScenarioError),
    NotANumber(String),
    /// A field of the set-up, under its label there.
    FieldOutOfRange {
        label: String,
        value: u64,
        min: u64,
        max: u64,
    },
    NotALog(ServerId),
    NotACommand(String),
    /// `begin` would hide all that the user has seen.
    OnlyInFiles,
    NothingToMend,
    /// The message that was chosen cannot be the next to arrive.
    CannotArrive,
    TooManyBranches {
        limit: usize,
    },
    /// The browser has refused to store the branches.
    NotKept,
    /// The run stopped at the limit of steps.
    Exhausted,
    /// This command of the script waited for something that never happened.
    GaveUp(String),
    /// The run does not match the fingerprint in its link or file.
    RunDiffers,
}

impl From<ScenarioError> for Problem {
    fn from(error: ScenarioError) -> Self {
        Self::Scenario(error)
    }
}

impl Problem {
    pub fn explain(&self) -> Html {
        let quoted = |text: String, detail: &str| {
            let detail: String = detail.chars().take(MAX_QUOTED).collect();
            html!(<>{text}<pre lang="en">{detail}</pre></>)
        };
        match self {
            Self::BrokenLink => rich!("problem-broken-link"),
            Self::NewerLink(version) | Self::Scenario(ScenarioError::NewerVersion(version)) => {
                rich!("problem-newer", version)
            }
            Self::LinkTooLong { limit } => rich!("problem-link-too-long", limit = limit / 1024),
            Self::FileTooLarge => rich!("problem-too-large", limit = limits::FILE_BYTES / 1024),
            Self::UnreadableFile => rich!("problem-unreadable"),
            Self::EmptyFile => rich!("problem-empty-file"),
            Self::NotANumber(field) => rich!("problem-not-a-number", field),
            Self::FieldOutOfRange { label, value, min, max } => {
                rich!("problem-out-of-range", what = label, value, min, max)
            }
            Self::NotALog(id) => rich!("problem-not-a-log", id),
            Self::NotACommand(detail) => quoted(t!("problem-not-a-command"), detail),
            Self::OnlyInFiles => rich!("problem-only-in-files"),
            Self::NothingToMend => rich!("problem-nothing-to-mend"),
            Self::CannotArrive => rich!("problem-cannot-arrive"),
            Self::TooManyBranches { limit } => rich!("problem-too-many-branches", limit),
            Self::NotKept => rich!("problem-not-kept"),
            Self::RunDiffers => rich!("problem-run-differs"),
            Self::GaveUp(command) => rich!("problem-gave-up", command),
            Self::Exhausted => rich!("problem-exhausted", limit = limits::STEPS),
            Self::Scenario(ScenarioError::Syntax(detail)) => quoted(t!("problem-syntax"), detail),
            Self::Scenario(ScenarioError::OutOfRange { what, value, min, max }) => {
                rich!("problem-out-of-range", what, value, min, max)
            }
            Self::Scenario(ScenarioError::Groups) => rich!("problem-groups"),
            Self::Scenario(ScenarioError::Weights) => {
                rich!("problem-weights", limit = limits::WEIGHT)
            }
            Self::Scenario(ScenarioError::JoinsOutOfTurn { id, next }) => {
                rich!("problem-joins-out-of-turn", id, next)
            }
            Self::Scenario(ScenarioError::OlderElection) => rich!("problem-older-election"),
            Self::Scenario(ScenarioError::ClientName) => rich!("problem-client-name"),
            Self::Scenario(ScenarioError::Senseless(Senseless::LinkToItself(id))) => {
                rich!("problem-link-to-itself", id)
            }
            Self::Scenario(ScenarioError::Senseless(Senseless::TwoGroups(id))) => {
                rich!("problem-two-groups", id)
            }
            Self::Scenario(ScenarioError::NoSuchServer(id)) => rich!("problem-no-such-server", id),
            Self::Scenario(ScenarioError::Impossible(why)) => impossible(why),
        }
    }
}

fn impossible(why: &Impossible) -> Html {
    match why {
        Impossible::Twice(id) => rich!("impossible-twice", id),
        Impossible::Gap { id, zxid, after } => rich!("impossible-gap", id, zxid, after),
        Impossible::EpochOrder { id, logged, current, accepted } => {
            rich!("impossible-epoch-order", id, logged, current, accepted)
        }
        Impossible::NeverPromised { id, epoch } => rich!("impossible-never-promised", id, epoch),
        Impossible::NeverEstablished { id, epoch } => {
            rich!("impossible-never-established", id, epoch)
        }
        Impossible::LacksCommitted { id, epoch, zxid } => {
            rich!("impossible-lacks-committed", id, epoch, zxid)
        }
        Impossible::Diverged { id, other, epoch } => rich!("impossible-diverged", id, other, epoch),
    }
}
