//! The list of decisions that one input led to, each with the line of code that made it.

use std::borrow::Cow;
use std::fmt;
use std::panic::Location;

use serde::{Deserialize, Serialize};

use crate::Decision;

/// Which decisions a server lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Those of election, discovery and sync, and the end of each role.
    #[default]
    Protocol,
    /// Those about single transactions as well, which costs time on every write.
    Transactions,
}

/// A line of this project's source. The compiler fills it in, so it cannot go out of date.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The path from the root of the repository.
    pub file: Cow<'static, str>,
    pub line: u32,
}

impl Place {
    #[track_caller]
    pub(crate) fn of_caller() -> Self {
        let caller = Location::caller();
        // The compiler writes backslashes if it runs on Windows, whatever it compiles for.
        let file = match caller.file() {
            file if file.contains('\\') => file.replace('\\', "/").into(),
            file => file.into(),
        };
        Self { file, line: caller.line() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug)]
pub struct Reasons<D> {
    pub decisions: Vec<Decision<D>>,
    /// Where each of `decisions` was made, in the same order.
    pub places: Vec<Place>,
    pub detail: Detail,
}

impl<D> Default for Reasons<D> {
    fn default() -> Self {
        Self::new(Detail::default())
    }
}

impl<D> Reasons<D> {
    pub fn new(detail: Detail) -> Self {
        Self { decisions: Vec::new(), places: Vec::new(), detail }
    }

    /// Lists a decision, with the caller's line as its place. A helper that only passes a
    /// decision on is marked `#[track_caller]` too, so that the place is where it was made.
    #[track_caller]
    pub fn explain(&mut self, decision: Decision<D>) {
        self.explain_at(Place::of_caller(), decision);
    }

    pub(crate) fn explain_at(&mut self, place: Place, decision: Decision<D>) {
        self.decisions.push(decision);
        self.places.push(place);
    }

    /// Lists a decision about a single transaction, if that much detail is wanted.
    #[track_caller]
    pub fn explain_txn(&mut self, decision: impl FnOnce() -> Decision<D>) {
        if self.detail >= Detail::Transactions {
            self.explain(decision());
        }
    }
}
