//! What a page gives the screen.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;
use zabscope_node::{ServerId, Zxid};
use zabscope_sim::Run;
use zabscope_trace::timeline::{Card, Position, Timeline};
use zabscope_trace::{DemoData, Record};

use super::action::Action;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub feed: Feed,
    pub position: Position,
    pub on_seek: Callback<Position>,
    /// Without it the screen is read-only.
    #[prop_or_default]
    pub on_act: Option<Callback<Action>>,
    #[prop_or_default]
    pub style: Style,
    #[prop_or_default]
    pub guidance: Guidance,
    #[prop_or_default]
    pub slots: Slots,
}

/// A timeline that its source may still be adding to.
#[derive(Clone)]
pub struct Feed {
    pub timeline: Rc<RefCell<Timeline>>,
    /// The simulated run behind it, which also knows data, files and bytes. `None` for real servers.
    pub run: Option<Rc<Run>>,
}

impl Feed {
    pub fn real(timeline: Timeline) -> Self {
        Self { timeline: Rc::new(RefCell::new(timeline)), run: None }
    }

    pub fn simulated(run: Rc<Run>) -> Self {
        Self { timeline: Rc::new(RefCell::new(run.timeline())), run: Some(run) }
    }

    /// Shows another run. The records that it shares with the present run are not read again.
    pub fn switch_to(&mut self, new: Rc<Run>) {
        let pairs = self.run.iter().flat_map(|old| old.records().iter().zip(new.records()));
        let shared = pairs.take_while(|(old, new)| Rc::ptr_eq(old, new)).count();
        let mut timeline = self.timeline.borrow_mut();
        if shared > timeline.start() && new.beginning() == timeline.start() {
            timeline.truncate(shared);
            timeline.extend(new.records()[shared..].iter().map(|record| Record::clone(record)));
        } else {
            *timeline = new.timeline();
        }
        self.run = Some(new);
    }

    /// The first step after `position` that is not routine.
    pub fn next_step(&self, position: Position) -> Option<Position> {
        self.timeline.borrow().stops(position + 1..=Position::MAX, false).next()
    }
}

/// The timeline may have grown, so the screen is drawn whenever its page is.
impl PartialEq for Feed {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Props {
    /// Whether the servers are real. Then a server that is not seen is unknown, never down.
    pub(super) fn is_real(&self) -> bool {
        self.feed.run.is_none()
    }
}

/// How much the screen shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    Full,
    /// The page has the main button, and decides whether data is on the stage.
    Lesson,
    /// A lesson that comes before the protocol's words: no epochs, phases, tabs or timeline.
    Plain,
    /// Only the ring and the verdict. It takes no keys, and a click kills or starts a server.
    Figure,
}

/// How a page limits what the user sees, and where the user can go.
#[derive(Clone, Default, PartialEq)]
pub struct Guidance {
    /// The steps beyond this are hidden, and cannot be reached.
    pub horizon: Option<Position>,
    /// The steps beyond this can be reached, but are not given away beforehand.
    pub seen: Option<Position>,
    /// Called for a step forward from the last position that can be reached.
    pub on_past_end: Option<Callback<Push>>,
    /// Called for a step back from the first position.
    pub on_before_start: Option<Callback<()>>,
    /// Called with the index of an answer, while a question is open.
    pub on_answer: Option<Callback<usize>>,
    /// For a puzzle whose answer is the faults.
    pub hide_faults: bool,
    /// For a question that the explanation, or the size of a quorum, would give away.
    pub blind: bool,
    /// Whether the stage starts with the rows of logs.
    pub pin_logs: bool,
    /// Whether a lesson's stage shows clients and znodes.
    pub data: bool,
    /// The zxids that the page's words name. They are kept out of folds where possible.
    pub points_at: Vec<Zxid>,
    /// Whether the screen keeps up with a live source, whose steps pass faster than anyone reads.
    pub is_present: bool,
    /// The screen starts to play whenever this becomes a new value.
    pub playback: Option<Playback>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Playback {
    /// Tells one playing of the same steps from the next.
    pub take: u32,
    pub until: Position,
}

/// How the user asked to go on.
#[derive(Clone, Copy, PartialEq)]
pub enum Push {
    /// By a key or button that the user may be pressing quickly.
    Gentle,
    /// By a clicker, which has no other button to answer with.
    Firm,
}

/// The parts of the screen that the page fills.
#[derive(Clone, Default, PartialEq)]
pub struct Slots {
    /// Before the verdict.
    pub badge: Html,
    /// Takes the place of the verdict and the stage.
    pub instead_of_stage: Option<Html>,
    /// What the Why panel says before the first step.
    pub introduction: Option<Html>,
    /// Takes the place of the explanation. The step's number stays.
    pub instead_of_why: Option<Html>,
    /// Set while `instead_of_why` is a panel that the user has opened.
    pub opened: Option<Opened>,
    pub below_why: Html,
    /// In the transport bar.
    pub tools: Html,
    /// A line of small print for each server's card.
    pub card_note: Option<Callback<Card, Html>>,
    /// For each server's row, under its log or in place of it.
    pub charts: Option<Callback<ServerId, Html>>,
    /// The clients and znodes of the demo's servers, as they are now.
    pub demo_data: Option<Rc<DemoData>>,
}

/// Only one panel is open at a time, either the page's or the screen's.
#[derive(Clone, PartialEq)]
pub struct Opened {
    /// Tells this panel from the page's other panels.
    pub id: usize,
    /// The screen calls this for Esc, and when it opens a panel of its own.
    pub close: Callback<()>,
}
