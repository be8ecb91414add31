//! The set-up editor: how many servers, what their disks hold, and the timeouts.

use std::collections::HashMap;

use strum::VariantArray;
use yew::prelude::*;
use zabscope_node::{Algorithm, Epoch, ServerId, Switch};
use zabscope_sim::{Initial, Scenario, ScenarioError, Settings, limits};

use super::problem::Problem;
use crate::explain::algorithm_name;
use crate::i18n::name;
use crate::widgets::{checkbox, select, typed};

/// A setting's name in the form, its key in a scenario, and its value.
type Number = (&'static str, &'static str, fn(&mut Settings) -> &mut u32);

/// The settings that can be typed, under Apache's names where it has them.
const NUMBERS: [Number; 6] = [
    ("tickTime", "tick_ms", |settings| &mut settings.tick_ms),
    ("initLimit", "init_limit", |settings| &mut settings.init_limit),
    ("syncLimit", "sync_limit", |settings| &mut settings.sync_limit),
    ("commitLogCount", "commit_log_count", |settings| &mut settings.commit_log_count),
    ("latency", "latency_us", |settings| &mut settings.latency_us),
    ("fsync", "fsync_us", |settings| &mut settings.fsync_us),
];

fn label(name: &str) -> String {
    t!(&format!("setting-{}", name.to_lowercase()))
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    StartAll,
    StartNone,
    SameScript,
}

/// The form as typed.
#[derive(Clone, PartialEq)]
pub struct Draft {
    scenario: Scenario,
    opening: Opening,
    numbers: [String; NUMBERS.len()],
    /// Each server's log, accepted epoch and current epoch.
    disks: HashMap<ServerId, [String; 3]>,
}

impl Draft {
    /// The groups and weights were for the old number of voters.
    fn set_voters(&mut self, voters: u32) {
        (self.scenario.voters, self.scenario.groups, self.scenario.weights) =
            (voters, Vec::new(), Vec::new());
    }

    pub fn new(mut scenario: Scenario) -> Self {
        let epoch = |epoch: Option<Epoch>| epoch.map(|epoch| epoch.to_string()).unwrap_or_default();
        let disk = |it: &Initial| {
            (it.id, [Initial::log_text(&it.log), epoch(it.accepted_epoch), epoch(it.current_epoch)])
        };
        Self {
            opening: Opening::StartAll,
            numbers: NUMBERS.map(|(.., field)| field(&mut scenario.settings).to_string()),
            disks: scenario.servers.iter().map(disk).collect(),
            scenario,
        }
    }

    fn finish(&self) -> Result<Scenario, Problem> {
        let mut scenario = Scenario { servers: Vec::new(), ..self.scenario.clone() };
        for ((name, _, field), text) in NUMBERS.iter().zip(&self.numbers) {
            let number = text.trim().parse().map_err(|_| Problem::NotANumber(label(name)))?;
            *field(&mut scenario.settings) = number;
        }
        let members = scenario.members();
        for id in members.all() {
            let Some([log, accepted, current]) = self.disks.get(&id) else { continue };
            let epoch = |text: &str| match text.trim() {
                "" => Ok(None),
                text => text
                    .parse()
                    .map(|epoch| Some(Epoch(epoch)))
                    .map_err(|_| Problem::NotANumber(t!("setup-epoch-of", id))),
            };
            // A Chinese keyboard types these by default.
            let log = log.replace('：', ":").replace(['，', '、'], ",");
            let log = Initial::parse_log(&log).map_err(|_| Problem::NotALog(id))?;
            let initial = Initial {
                id,
                log,
                accepted_epoch: epoch(accepted)?,
                current_epoch: epoch(current)?,
            };
            scenario
                .servers
                .extend((initial != Initial { id, ..Initial::default() }).then_some(initial));
        }
        if self.opening != Opening::SameScript {
            let Scenario { version, clients, script, .. } = super::fresh::scenario(&members);
            let script = if self.opening == Opening::StartAll { script } else { Vec::new() };
            scenario = Scenario { version, clients, script, ..scenario };
        }
        // An older scenario is allowed more, but not in what is typed now.
        let typed = Scenario { version: Scenario::VERSION, script: Vec::new(), ..scenario.clone() };
        typed.validate().and(scenario.validate()).map_err(|error| match error {
            ScenarioError::OutOfRange { what, value, min, max } => {
                let name =
                    NUMBERS.iter().find(|(_, key, _)| *key == what).map(|(name, ..)| label(name));
                name.map_or(error.into(), |label| Problem::FieldOutOfRange {
                    label,
                    value,
                    min,
                    max,
                })
            }
            _ => error.into(),
        })?;
        Ok(scenario)
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The page keeps it, so that it outlasts the panel.
    pub draft: Draft,
    pub on_edit: Callback<Draft>,
    pub on_apply: Callback<Scenario>,
}

struct Form(Draft, Callback<Draft>);

impl Form {
    fn edit<T: 'static>(&self, change: impl Fn(&mut Draft, T) + 'static) -> Callback<T> {
        let draft = self.0.clone();
        self.1.reform(move |value| {
            let mut draft = draft.clone();
            change(&mut draft, value);
            draft
        })
    }

    fn disk(&self, id: ServerId) -> Html {
        let labels = [t!("server-log"), t!("counters-accepted"), t!("counters-current")];
        let field = |(index, label): (usize, String)| {
            let value = self.0.disks.get(&id).map(|disk| disk[index].clone()).unwrap_or_default();
            let oninput = self.edit(move |draft, event: InputEvent| {
                draft.disks.entry(id).or_default()[index] = typed(event)
            });
            let (field, hint) = [
                ("log", t!("setup-empty")),
                ("accepted", t!("setup-auto")),
                ("current", t!("setup-auto")),
            ][index]
                .clone();
            html! {
                <td><input type="text" name={format!("{field}-{id}")} aria-label={format!("{} {label}", name(id))}
                    placeholder={hint} autocomplete="off" {value} {oninput} /></td>
            }
        };
        html!(<tr><th scope="row">{name(id)}</th>{for labels.into_iter().enumerate().map(field)}</tr>)
    }

    fn number(&self, index: usize) -> Html {
        let name = NUMBERS[index].0;
        let oninput =
            self.edit(move |draft, event: InputEvent| draft.numbers[index] = typed(event));
        html! {
            <label>{label(name)}
                <input type="text" inputmode="numeric" {name} value={self.0.numbers[index].clone()} {oninput} />
            </label>
        }
    }

    fn switch(&self, &switch: &Switch) -> Html {
        let on = self.0.scenario.switches.contains(&switch);
        let toggle = self.edit(move |draft, ()| {
            draft.scenario.switches.retain(|other| *other != switch);
            draft.scenario.switches.extend((!on).then_some(switch));
        });
        let example = on.then(|| super::explore::counterexample(switch)).flatten();
        html!(<>{checkbox(t!(&format!("switch-{switch}")), on, toggle)}{example.map(|link| html!(<p class="under-check">{link}</p>))}</>)
    }
}

#[function_component]
pub fn Setup(props: &Props) -> Html {
    crate::settings::use_settings();
    let form = Form(props.draft.clone(), props.on_edit.clone());
    let refused = use_state(|| None::<Problem>);
    let draft = &form.0;
    let onsubmit = {
        let (draft, on_apply, refused) = (draft.clone(), props.on_apply.clone(), refused.setter());
        move |event: SubmitEvent| {
            event.prevent_default();
            match draft.finish() {
                Ok(scenario) => on_apply.emit(scenario),
                Err(problem) => refused.set(Some(problem)),
            }
        }
    };
    let count = |label: String, range: std::ops::RangeInclusive<u32>, now: u32, on_choose| html!(<label>{&label}{select(label.clone(), range.map(|n| (n, n.to_string())), &now, on_choose)}</label>);
    let openings = [
        (Opening::StartAll, t!("setup-start-all")),
        (Opening::StartNone, t!("setup-start-none")),
        (Opening::SameScript, t!("setup-same-script")),
    ];
    let Scenario { voters, observers, .. } = draft.scenario;
    let from_log = draft.scenario.settings.snapshot_size_factor >= 0.0;
    let toggle_from_log = form.edit(move |draft, ()| {
        let factor = if from_log { -1.0 } else { Settings::default().snapshot_size_factor };
        draft.scenario.settings.snapshot_size_factor = factor;
    });
    let algorithms = Algorithm::VARIANTS.iter().map(|it| (*it, algorithm_name(*it)));
    let early = draft.scenario.settings.early_finalize;
    html! {
        <form class="setup" {onsubmit}>
            <div class="fields">
                {count(t!("setup-voters"), 1..=limits::VOTERS, voters, form.edit(Draft::set_voters))}
                {count(t!("setup-observers"), 0..=limits::OBSERVERS, observers, form.edit(|d, n| d.scenario.observers = n))}
            </div>
            <h3>{t!("setup-disks")}</h3>
            <p class="small">{rich!("setup-disks.text")}</p>
            <table>
                <thead><tr>
                    <td /><th scope="col">{t!("server-log")}</th>
                    <th scope="col">{t!("card-accepted")}</th><th scope="col">{t!("card-current")}</th>
                </tr></thead>
                <tbody>{for draft.scenario.members().all().map(|id| form.disk(id))}</tbody>
            </table>
            <h3>{t!("setup-settings")}</h3>
            <div class="fields">{for (0..NUMBERS.len()).map(|index| form.number(index))}</div>
            <label class="wide">{"electionAlg"}{select("electionAlg".to_owned(), algorithms, &draft.scenario.settings.election_alg, form.edit(|d, alg| d.scenario.settings.election_alg = alg))}</label>
            {checkbox(t!("setup-from-log"), from_log, toggle_from_log)}
            {checkbox(t!("setup-early"), early, form.edit(|d, ()| d.scenario.settings.early_finalize ^= true))}
            <h3>{t!("setup-switches")}</h3>
            {for Switch::VARIANTS.iter().map(|switch| form.switch(switch))}
            <div class="submit">
                if let Some(problem) = &*refused { <p class="refusal" role="alert">{problem.explain()}</p> }
                <div class="buttons">
                    {select(t!("setup-opening"), openings, &draft.opening, form.edit(|d, opening| d.opening = opening))}
                    <button class="primary" data-action="apply">{t!("setup-apply")}</button>
                </div>
            </div>
        </form>
    }
}
