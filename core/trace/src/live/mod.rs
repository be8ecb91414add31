//! What the page keeps of real servers beside their timeline. Each part is bounded, so a
//! page can watch for days.

mod hearing;
mod history;

pub use hearing::{Heard, Hearing};
pub use history::{History, Lag, Reign, Took};

use crate::Record;
use crate::diagnose::Notes;
use crate::timeline::{Position, Timeline};

/// What the diagnosis and the matrix draw on, as of one step.
#[derive(Clone, Debug, Default)]
pub struct Insight {
    pub notes: Notes,
    pub hearing: Hearing,
    position: Position,
}

impl Insight {
    pub fn observe(&mut self, record: &Record) {
        self.position += 1;
        self.notes.observe(record);
        self.hearing.observe(self.position, record);
    }

    /// Moves to `position`. Going back, it knows nothing of the steps that are forgotten.
    pub fn seek(&mut self, timeline: &Timeline, position: Position) {
        if !(timeline.start()..=position).contains(&self.position) {
            *self = Self { position: timeline.start(), ..Self::default() };
        }
        let steps = (self.position + 1..=position).map_while(|at| timeline.step(at));
        steps.for_each(|step| self.observe(&step.record));
    }
}
