//! A figure: one start under each of the four election algorithms, on one time axis.

use std::time::Duration;

use yew::prelude::*;
use zabscope_node::{Phase, ServerId};
use zabscope_sim::{Heat, Scenario, race};

use crate::explain::algorithm_name;
use crate::i18n::{Ms, name};
use crate::sandbox;
use crate::settings::use_settings;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scenario: Scenario,
}

#[function_component]
pub fn Elections(props: &Props) -> Html {
    use_settings();
    let heats = use_memo(props.scenario.clone(), race);
    let Ok(heats) = &*heats else {
        return html!(<p class="elections">{t!("elections-plain-only")}</p>);
    };
    // A little more than the longest, so that its serving shows too.
    let axis = heats.iter().map(|heat| heat.length).max().unwrap_or_default().mul_f64(1.05);
    let row = |heat: &Heat| {
        let algorithm = heat.scenario.settings.election_alg;
        let link = sandbox::link(&heat.scenario, Default::default(), None);
        let time = match heat.served {
            Some((after, leader)) => {
                rich!("elections-served", after = Ms(after.as_millis() as u64), leader)
            }
            None => rich!("elections-stuck", after = Ms::about(heat.length)),
        };
        html! {
            <tr data-algorithm={u8::from(algorithm).to_string()}>
                <th scope="row"><a href={link}>{algorithm_name(algorithm)}</a></th>
                <td class="messages">{heat.messages}</td>
                <td class="time">{time}</td>
                <td class="tracks" aria-hidden="true">{for heat.scenario.servers().map(|id| track(heat, id, axis))}</td>
            </tr>
        }
    };
    let key =
        |phase: Phase, words: String| html!(<span><i class={phase.to_string()} />{words}</span>);
    html! {
        <div class="elections">
            <h1 id="verdict">{t!("elections-title")}</h1>
            <table>
                <thead><tr>
                    <th scope="col">{"electionAlg"}</th>
                    <th scope="col">{t!("elections-messages")}</th>
                    <th scope="col">{t!("elections-time")}</th>
                    <td class="key">
                        {key(Phase::Election, t!("phase-election"))}
                        {key(Phase::Discovery, t!("elections-joining"))}
                        {key(Phase::Broadcast, t!("card-serving"))}
                    </td>
                </tr></thead>
                <tbody>{for heats.iter().map(row)}</tbody>
            </table>
        </div>
    }
}

/// One server's phases, from left to right.
fn track(heat: &Heat, id: ServerId, axis: Duration) -> Html {
    let changes = Vec::from_iter(heat.phases.iter().filter(|(_, server, _)| *server == id));
    let percent =
        |time: Duration| 100.0 * time.div_duration_f64(axis.max(Duration::from_micros(1)));
    let stretch = |(index, &&(from, _, phase)): (usize, &&(Duration, ServerId, Option<Phase>))| {
        let until = changes.get(index + 1).map_or(axis, |next| next.0);
        let style = format!("left:{:.2}%;width:{:.2}%", percent(from), percent(until - from));
        Some(html!(<i class={phase?.to_string()} {style} />))
    };
    html!(<div><small>{name(id)}</small><span>{for changes.iter().enumerate().filter_map(stretch)}</span></div>)
}
