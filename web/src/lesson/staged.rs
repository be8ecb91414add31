//! A part of a lesson, played, with its stops found.

use zabscope_sim::{Run, Scenario};
use zabscope_trace::Record;
use zabscope_trace::timeline::{Position, StepNumber, Timeline};

use super::cue::Cue;
use super::file::{Part, Stop};
use crate::screen::Feed;
use crate::simulation;

const TESTED: &str = "the tests stage every lesson";

pub struct Staged {
    pub scenario: Scenario,
    pub feed: Feed,
    pub start: Position,
    pub end: Position,
    pub stops: Vec<(Position, &'static Stop)>,
    /// The scenario's steps before `start`.
    skipped: usize,
}

impl Staged {
    pub fn new(part: &'static Part) -> Self {
        let mut scenario = simulation::scenario(&part.scenario).expect(TESTED);
        scenario.switches = part.switches.clone().unwrap_or(scenario.switches);
        let run = Run::play(scenario.clone()).expect(TESTED);
        let whole = simulation::timeline(&run);
        let find = |cue: &Cue, after| {
            let found = cue.find(&whole, after);
            found.unwrap_or_else(|| panic!("{} has no {cue:?}", part.scenario))
        };

        let start = part.from.as_ref().map_or(whole.start(), |cue| find(cue, whole.start()));
        let last_step = whole.stops(start..=whole.end(), false).next_back().expect(TESTED);
        let end = part.until.as_ref().map_or(last_step, |cue| find(cue, start));
        let stops = part.stops.iter().scan(start, |position, stop| {
            *position = find(&stop.at, *position);
            Some((*position, stop))
        });

        let records = |range| run.records().get(range).into_iter().flatten();
        let mut timeline = Timeline::new(scenario.members());
        timeline.extend(records(0..start).map(|record| Record::clone(record)));
        timeline.begin_here();
        timeline.extend(records(start..end).map(|record| Record::clone(record)));
        let skipped = whole.number(start).notable;
        Self { scenario, feed: Feed::new(timeline), start, end, stops: stops.collect(), skipped }
    }

    pub fn number(&self, position: Position) -> StepNumber {
        self.feed.0.borrow().number(position)
    }

    /// What the sandbox, which shows the whole scenario, calls this step.
    pub fn number_in_scenario(&self, position: Position) -> StepNumber {
        let number = self.number(position);
        StepNumber { notable: number.notable + self.skipped, ..number }
    }
}
