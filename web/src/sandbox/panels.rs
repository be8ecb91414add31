//! What the sandbox shows in place of the Why panel.

use strum::VariantArray;
use yew::prelude::*;
use zabscope_node::ServerId;
use zabscope_sim::Command;
use zabscope_trace::Invariant;

use super::author;
use super::challenge::Attempt;
use super::message::{Msg, Panel};
use super::runs::{Listed, Origin, Runs};
use super::setup::{Draft, Setup};
use crate::explain;
use crate::i18n::{self, name};
use crate::screen::verdict_words;
use crate::widgets::{Icon, icon, panel_heading, single_click, typed};

/// A branch's name lists only its last deeds.
const MOST_DEEDS: usize = 6;

/// What the user has typed and not yet used. It outlasts the panels.
#[derive(Default)]
pub struct Typed {
    pub setup: Option<Draft>,
    pub command: String,
    pub lesson: zabscope_course::draft::Draft,
}

pub fn show(
    panel: Panel,
    runs: &Runs,
    typed: &Typed,
    attempt: Option<&Attempt>,
    send: &Callback<Msg>,
) -> Html {
    let (title, content) = match panel {
        Panel::Setup => {
            let draft =
                typed.setup.clone().unwrap_or_else(|| Draft::new(runs.run().scenario().clone()));
            let on_edit = send.reform(|draft| Msg::EditSetup(Box::new(draft)));
            let on_apply = send.reform(|scenario| Msg::load(scenario, Origin::SetUp));
            (t!("setup-title"), html!(<Setup {draft} {on_edit} {on_apply} />))
        }
        Panel::Clients => (t!("clients-title"), clients(runs, &typed.command, send)),
        Panel::Invariants => (t!("invariants-title"), invariants(runs)),
        Panel::Branches => (t!("branch-title"), branches(runs, send)),
        Panel::Remark => (t!("author-remark"), author::remark(&typed.lesson, runs, send)),
        Panel::Lesson => (t!("author-panel"), author::lesson(&typed.lesson, runs, send)),
        Panel::Hints => {
            (t!("challenge-hints"), attempt.map(|it| it.hints(send)).unwrap_or_default())
        }
    };
    html!(<>{panel_heading(title, send.reform(|()| Msg::Show(None)))}{content}</>)
}

fn clients(runs: &Runs, command: &str, send: &Callback<Msg>) -> Html {
    let cards = runs.feed().timeline.borrow().scene(runs.position()).cards;
    let through = |title: String, label: &str, command: fn(ServerId) -> Command| {
        let button = |id: ServerId| {
            let onclick = send.reform(move |_| Msg::Act(vec![command(id)].into()));
            html!(<button data-command={format!("{label} {id}")} {onclick}>{name(id)}</button>)
        };
        html!(<><h3>{title}</h3><div class="buttons">{for cards.keys().copied().map(button)}</div></>)
    };
    let onsubmit = send.reform(|event: SubmitEvent| {
        event.prevent_default();
        Msg::RunCommand
    });
    html! {<>
        {through(t!("clients-write"), "write", Command::WriteVia)}
        {through(t!("clients-read"), "read", Command::ReadVia)}
        <h3>{t!("clients-command")}</h3>
        <form class="buttons" {onsubmit}>
            <input type="text" class="grow" name="command" aria-label={t!("clients-command")}
                placeholder="client alice create /a hello" autocomplete="off" spellcheck="false"
                value={command.to_owned()} oninput={send.reform(|event: InputEvent| Msg::EditCommand(typed(event)))} />
            <button>{t!("clients-run")}</button>
        </form>
        <p class="small">{rich!("clients-command.text")}</p>
    </>}
}

fn origin_name(origin: &Origin) -> String {
    match origin {
        Origin::Fresh => t!("origin-fresh"),
        Origin::Example(name) if i18n::has_message(&format!("scenario-{name}")) => {
            t!(&format!("scenario-{name}"))
        }
        Origin::Example(name) | Origin::File(name) => name.clone(),
        Origin::Link => t!("origin-link"),
        Origin::Explored => t!("origin-explored"),
        Origin::Challenge => t!("origin-challenge"),
        Origin::Solution => t!("origin-solution"),
        Origin::SetUp => t!("origin-set-up"),
        Origin::Replay { of, textbook } => t!("origin-replay", of, textbook),
        Origin::Fork { of, step } => t!("origin-fork", of, step = step.to_string()),
    }
}

fn branches(runs: &Runs, send: &Callback<Msg>) -> Html {
    let all = runs.branches();
    let entry = |(index, &Listed { number, story, is_current, outcome }): (usize, &Listed)| {
        let earlier = story.deeds.len().saturating_sub(MOST_DEEDS);
        let deeds = story.deeds[earlier..].iter().map(|deed| deed.name());
        let deeds = explain::list((earlier > 0).then(|| "…".to_owned()).into_iter().chain(deeds));
        let (title, origin) = match origin_name(&story.origin) {
            origin if deeds.is_empty() => (origin, None),
            origin => (deeds, Some(origin)),
        };
        let outcome =
            outcome.map(|verdict| t!("branch-ends", outcome = verdict_words(verdict, false).0));
        html! {
            <li key={number}>
                <button data-branch={number.to_string()} aria-current={is_current.then_some("true")} onclick={send.reform(move |_| Msg::Switch(index))}>
                    <b>{format!("#{number} {title}")}</b>
                    <small>{Vec::from_iter(origin.into_iter().chain(outcome)).join(" · ")}</small>
                </button>
                if all.len() > 1 {
                    <button class="square" data-action="remove-branch" aria-label={t!("branch-remove", number)} title={t!("branch-remove", number)}
                        onclick={single_click(send.reform(move |_| Msg::Remove(index)))}>{icon(Icon::Close)}</button>
                }
            </li>
        }
    };
    html! {<>
        <ul class="branches">{for all.iter().enumerate().map(entry)}</ul>
        <p class="small">{t!("branch-title.text")}</p>
    </>}
}

fn invariants(runs: &Runs) -> Html {
    let violations = runs.feed().timeline.borrow().scene(runs.position()).violations;
    let converges = runs.run().scenario().script.contains(&Command::Converge);
    let is_tested = |invariant: &&Invariant| converges || **invariant != Invariant::Converges;
    let line = |invariant: &Invariant| {
        let breach = violations.iter().find(|breach| breach.invariant() == *invariant);
        let (class, symbol) =
            if breach.is_some() { ("broken", Icon::Close) } else { ("holds", Icon::Check) };
        html! {
            <li>
                <span {class} role="img" aria-label={t!("invariants-mark", broken = breach.is_some())}>{icon(symbol)}</span>
                <span>
                    {t!(&format!("invariant-{invariant}"))}
                    if let Some(breach) = breach { <pre>{explain::breach(breach)}</pre> }
                </span>
            </li>
        }
    };
    html! {<>
        <p>{t!("invariants-title.text")}</p>
        <ul class="invariants">{for Invariant::VARIANTS.iter().filter(is_tested).map(line)}</ul>
    </>}
}
