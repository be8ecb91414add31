//! The simulator as a source of records.

use zabscope_sim::{Run, Scenario};
use zabscope_trace::Record;
use zabscope_trace::timeline::Timeline;

use crate::i18n;

/// The name and text of each file in `static/scenarios`.
const SCENARIOS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scenarios.rs"));

/// The scenarios that the catalogues give a title, with that title.
pub fn examples() -> impl Iterator<Item = (&'static str, String)> {
    let titled = |&(name, _): &(&'static str, &str)| {
        let id = format!("scenario-{name}");
        i18n::has_message(&id).then(|| (name, t!(&id)))
    };
    SCENARIOS.iter().filter_map(titled)
}

pub fn scenario(name: &str) -> Option<Scenario> {
    let (_, text) = SCENARIOS.iter().find(|(known, _)| *known == name)?;
    Some(Scenario::from_toml(text).expect("the simulator's tests play every scenario"))
}

/// Positions count the run's records. Steps are numbered from the script's `begin`.
pub fn timeline(run: &Run) -> Timeline {
    let mut timeline = Timeline::new(run.scenario().members());
    let (prelude, shown) = run.records().split_at(run.beginning());
    timeline.extend(prelude.iter().map(|record| Record::clone(record)));
    timeline.begin_here();
    timeline.extend(shown.iter().map(|record| Record::clone(record)));
    timeline
}
