//! What the sandbox's controls ask of the page.

use web_sys::File;
use zabscope_trace::timeline::Position;

use super::deed::Deed;
use super::link::Moment;
use super::problem::Problem;
use super::runs::Origin;
use super::setup::Draft;

#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Setup,
    Clients,
    Invariants,
    Branches,
    /// The note or question at the step on screen.
    Remark,
    Lesson,
    Hints,
}

pub enum Msg {
    Load(Result<Box<Moment>, Problem>, Origin),
    Slice,
    Cancel,
    Open(File),
    Save,
    Seek(Position),
    Choose(crate::screen::Action),
    Act(Deed),
    EditSetup(Box<Draft>),
    EditCommand(String),
    RunCommand,
    Switch(usize),
    Remove(usize),
    /// Begins or edits the remark at the step on screen.
    Remark {
        is_question: bool,
    },
    Draft(zabscope_course::draft::Draft),
    Undo,
    Redo,
    Show(Option<Panel>),
    Dismiss,
    Redraw,
}

impl Msg {
    pub fn load(moment: impl Into<Moment>, origin: Origin) -> Self {
        Self::Load(Ok(Box::new(moment.into())), origin)
    }
}
