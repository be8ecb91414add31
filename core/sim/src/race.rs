//! One scenario under each election algorithm, with its messages and its time counted.

use std::time::Duration;

use strum::VariantArray;
use zabscope_node::{Algorithm, Phase, Port, ServerId, Time};
use zabscope_trace::{Record, Wire};

use crate::{Command, Run, Scenario, ScenarioError};

/// A run that has not served by then is shown as not serving.
const LONGEST: Duration = Duration::from_secs(60);
/// Enough for that time with nine servers.
const MOST_RECORDS: usize = 30_000;

/// How one algorithm has done, from the script's `begin` or else from its start.
pub struct Heat {
    pub scenario: Scenario,
    /// How long it took until every running server served, and under which leader.
    pub served: Option<(Duration, ServerId)>,
    /// How long it was watched.
    pub length: Duration,
    /// Votes and datagrams. The packets that TCP needs for itself are not counted.
    pub messages: u32,
    /// Each change of a server's phase, in order. `None` is a server that does not run.
    pub phases: Vec<(Duration, ServerId, Option<Phase>)>,
}

/// The script's last waits are left out: each run goes on until it serves.
pub fn race(scenario: &Scenario) -> Result<Vec<Heat>, ScenarioError> {
    let mut scenario = Scenario { fingerprint: None, ..scenario.clone() };
    while scenario.script.pop_if(|it| it.takes_time() || *it == Command::Mark).is_some() {}
    let under = |algorithm: &Algorithm| {
        let mut scenario = scenario.clone();
        scenario.settings.election_alg = *algorithm;
        heat(scenario)
    };
    Algorithm::VARIANTS.iter().map(under).collect()
}

fn heat(scenario: Scenario) -> Result<Heat, ScenarioError> {
    let mut run = Run::new(scenario.clone())?;
    while run.advance() {}
    let first = run.beginning();
    let began = run.records().get(first).map_or(Time(0), |record| record.at);
    let mut leader = run.common_leader();
    while leader.is_none() && run.records().len() < MOST_RECORDS && run.step_freely(began + LONGEST)
    {
        leader = run.common_leader();
    }
    let since = |record: &Record| record.at - began;
    let records = run.records();
    let length = records.last().map(|last| since(last)).unwrap_or_default();
    let sent = records[first..].iter().flat_map(|record| &record.sent).map(|sent| sent.message);
    let messages =
        sent.filter(|it| it.port() == Port::Election && !matches!(it, Wire::Handshake(_)));
    let mut phases = Vec::<(_, _, _)>::new();
    for record in records {
        let died = record.death().map(|id| (id, None));
        let Some((id, phase)) =
            died.or(record.server.zip(record.status.as_ref().map(|it| it.phase)))
        else {
            continue;
        };
        if phases.iter().rfind(|it| it.1 == id).is_none_or(|last| last.2 != phase) {
            phases.push((since(record), id, phase));
        }
    }
    Ok(Heat {
        scenario,
        served: leader.map(|id| (length, id)),
        length,
        messages: messages.count() as u32,
        phases,
    })
}
