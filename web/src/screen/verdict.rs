//! Above the stage: the verdict, the four phases, and the faults in force.

use yew::prelude::*;
use zabscope_node::{Phase, Share, Tally};
use zabscope_trace::timeline::{Presence, Verdict};

use super::action;
use super::options::Msg;
use super::view::View;
use crate::explain::fault_name;
use crate::glossary;
use crate::widgets::{Icon, icon};

/// The verdict, and what bears it out.
pub fn verdict_words(verdict: Verdict, real: bool) -> (String, String) {
    let no_leader = || if real { t!("verdict-unknown") } else { t!("verdict-no-leader") };
    match verdict {
        Verdict::Unwatched => (t!("verdict-unwatched"), t!("verdict-unwatched.text")),
        Verdict::NoLeader { up, voters: None, .. } => {
            (t!("verdict-unknown"), t!("verdict-size-unknown", up))
        }
        Verdict::NoLeader { up, voters: Some(voters), need: None, .. } => {
            (no_leader(), t!("verdict-weighted", up, voters))
        }
        Verdict::NoLeader {
            up,
            unknown: unknown @ 1..,
            voters: Some(voters),
            need: Some(need),
        } if real => (t!("verdict-unknown"), t!("verdict-unknown.text", up, unknown, voters, need)),
        Verdict::NoLeader { up, voters: Some(voters), need: Some(need), .. } => {
            (t!("verdict-no-leader"), t!("verdict-no-leader.text", up, voters, need))
        }
        Verdict::NoLeaderInChange { old: (up, voters), new: (new_up, new_voters) } => {
            (no_leader(), t!("verdict-in-change", up, voters, new_up, new_voters))
        }
        Verdict::LeaderGone { leader, presence } => match presence {
            Presence::Down => (t!("verdict-leader-down", leader), t!("verdict-unnoticed")),
            Presence::Paused => (t!("verdict-leader-frozen", leader), t!("verdict-unnoticed")),
            _ => (t!("verdict-leader-unseen", leader), t!("verdict-leader-unseen.text")),
        },
        Verdict::Elected { leader, phase, tally } => {
            let text = match tally.map(Tally::weakest) {
                Some(Share { have, need, .. }) if phase == Phase::Sync => {
                    t!("verdict-syncing", have, need)
                }
                Some(Share { have, need, .. }) => t!("verdict-discovering", have, need),
                None => t!("verdict-preparing"),
            };
            (t!("verdict-elected", leader), text)
        }
        Verdict::Serving { leader, epoch, serving, voters } => {
            let verdict = match epoch {
                Some(epoch) => t!("verdict-leads-epoch", leader, epoch),
                None => t!("verdict-leads", leader),
            };
            let text = voters.map(|voters| t!("verdict-leads.text", serving, voters));
            (verdict, text.unwrap_or_else(|| t!("verdict-seen-to-serve", serving)))
        }
        Verdict::TwoLeaders { newer, older } => {
            (t!("verdict-two", newer, older), t!("verdict-two.text"))
        }
    }
}

pub(super) fn line(view: &View) -> Html {
    let (verdict, mut text) = verdict_words(view.scene.verdict(), view.props.is_real());
    // A member whose election port is all that we reach may well be serving.
    let cards = view.scene.cards.values().filter(|card| !card.observer && card.state().is_some());
    let unknown = cards.filter(|card| card.status.phase.is_none()).count();
    if let (Verdict::Serving { serving, voters: Some(voters), .. }, 1..) =
        (view.scene.verdict(), unknown)
    {
        text = t!("live-some-serve", serving, voters, unknown);
    }
    html!(<>{view.props.slots.badge.clone()}<strong>{verdict}</strong>{" "}<span>{text}</span></>)
}

pub(super) fn bar(view: &View) -> Html {
    let now = view.scene.phase;
    let phase = |phase: Phase| {
        html! {
            <li aria-current={(phase == now).then_some("step")}>
                if phase < now { {icon(Icon::Check)} }
                {glossary::label(phase.into(), t!(&format!("phase-{phase}")))}
            </li>
        }
    };
    html! {
        <div class="verdict-bar">
            <h1 id="verdict">{line(view)}</h1>
            if !view.scene.is_unwatched() {
                <ol class="phases">
                    {for [Phase::Election, Phase::Discovery, Phase::Sync, Phase::Broadcast].map(phase)}
                </ol>
            }
            <span class="clock narrow-only">{view.clock()}</span>
        </div>
    }
}

pub(super) fn chips(view: &View) -> Html {
    let scene = &view.scene;
    if scene.faults.is_empty() && scene.violations.is_empty() {
        return Html::default();
    }
    let violations = scene.violations.iter().map(|breach| {
        let invariant = t!(&format!("invariant-{}", breach.invariant()));
        html!(<li class="chip broken" data-violation="">{t!("why-violation", invariant)}</li>)
    });
    let faults = scene.faults.iter().map(|fault| {
        let repair = action::repair(fault, scene).filter(|repair| view.allows(repair));
        let fault = fault_name(fault);
        html! {
            <li class="chip" data-fault="">
                {icon(Icon::Bolt)}{&fault}
                if let Some(repair) = repair {
                    <button aria-label={t!("action-end-fault", fault)} onclick={view.on(Msg::Act(repair))}>
                        {icon(Icon::Close)}
                    </button>
                }
            </li>
        }
    });
    html!(<ul class="chips">{for violations}{for faults}</ul>)
}
