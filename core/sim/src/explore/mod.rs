//! Tries every order of events from the end of a scenario's script, on the servers' own code.
//!
//! A server's next state depends only on its present state, its clock and one input. So each
//! distinct state of a server or client gets a number (`actor`), and each input goes through the
//! real code once, and is remembered (`memo`). A state of the whole ensemble is then a few numbers
//! and the queues of its connections (`state`), and what may happen in it is cheap to work out
//! (`choice`, `step`). `search` visits those states breadth first, leaving out orders that cannot differ
//! (`reduce`), and falls back on seeded runs if there are too many (`walk`).
//!
//! Every run that is reported has been played again by the simulator (`report`).
//!
//! Stateright does not serve here: its checkers start threads, which the page does not have, and it has
//! no cap on memory.

mod actor;
mod bounds;
mod choice;
mod expand;
mod facts;
mod glance;
mod graph;
mod link;
mod memo;
mod model;
mod origin;
mod reduce;
mod report;
mod search;
mod state;
mod step;
mod walk;

pub use bounds::{Bounds, Limits, Question, Timers, Until};
pub use glance::{Glance, Goal, Seen};
pub use report::{Coverage, Ending, Report, Turn, Violation};
pub use search::{Job, Progress, Search};
