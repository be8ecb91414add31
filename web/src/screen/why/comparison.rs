//! Figures for the election and discovery: the round gate, the ranking, reports, promises.

use std::cmp::Ordering;

use yew::prelude::*;
use zabscope_node::decision::Promise;
use zabscope_node::{Comparison, Criterion, Epoch, Round, ServerId, Tally, Vote};

use super::table::{question, yes_or_no};
use crate::explain::tally_words;
use crate::widgets::{self, Icon, icon};

pub fn sign(ordering: Ordering) -> &'static str {
    match ordering {
        Ordering::Less => "<",
        Ordering::Equal => "=",
        Ordering::Greater => ">",
    }
}

fn gate(passes: bool, title: String, operands: Html, consequence: String) -> Html {
    html! {
        <p class={classes!("gate", (!passes).then_some("shut"))}>
            {icon(if passes { Icon::Check } else { Icon::Close })}
            <b>{title}</b><span class="operands">{operands}</span><small>{consequence}</small>
        </p>
    }
}

/// `rounds` are the sender's and ours. The finalize wait does not look at them.
pub fn round_gate(rounds: Option<(Round, Round)>, passed: bool) -> Html {
    let Some((theirs, mine)) = rounds else {
        return gate(true, t!("gate-unchecked"), Html::default(), t!("gate-unchecked.text"));
    };
    let (title, consequence) = match theirs.cmp(&mine) {
        Ordering::Less => (t!("gate-older"), t!("gate-older.text")),
        Ordering::Equal => (t!("gate-same"), t!("gate-same.text")),
        Ordering::Greater => (t!("gate-newer"), t!("gate-newer.text")),
    };
    let operands =
        html!(<>{widgets::round(theirs)}{sign(theirs.cmp(&mine))}{widgets::round(mine)}</>);
    gate(passed, title, operands, consequence)
}

pub fn votes(me: ServerId, rounds: Option<(Round, Round)>, comparison: Comparison) -> Html {
    let Comparison { incoming, held, decided_by, .. } = comparison;
    let row = |criterion: Criterion| {
        let ordering = criterion.compare(incoming, held);
        let show = |vote: Vote| -> Html {
            match criterion {
                Criterion::PeerEpoch => widgets::epoch(vote.peer_epoch),
                Criterion::Zxid => widgets::zxid(vote.zxid),
                Criterion::ServerId if vote == Vote::BLANK => "–".into(),
                Criterion::ServerId => vote.leader.to_string().into(),
            }
        };
        let (class, result) = match decided_by.map_or(Ordering::Less, |first| criterion.cmp(&first))
        {
            Ordering::Less if ordering.is_eq() => ("", t!("rank-tie")),
            // Only a switch of the simulator passes over a difference.
            Ordering::Less => ("unreached", t!("rank-skipped")),
            Ordering::Equal => ("decides", t!("rank-decides")),
            Ordering::Greater => ("unreached", t!("rank-not-reached")),
        };
        html! {
            <tr {class}>
                <th scope="row">{t!(&format!("criterion-{criterion}"))}</th>
                <td class="value">{show(incoming)}</td>
                <td class="value sign">{sign(ordering)}</td>
                <td class="value">{show(held)}</td>
                <td class="result">{result}</td>
            </tr>
        }
    };
    if comparison.is_weightless {
        let weight = gate(
            false,
            t!("gate-weightless", id = incoming.leader),
            Html::default(),
            t!("gate-weightless.text"),
        );
        return html!(<>{round_gate(rounds, true)}{weight}</>);
    }
    let newer_round = rounds.is_some_and(|(theirs, mine)| theirs > mine);
    html! {<>
        {round_gate(rounds, true)}
        <table class="figure ranking">
            <thead><tr>
                <th scope="col">{t!("rank-rule")}</th>
                <th scope="col">{t!("rank-incoming")}</th>
                <td />
                <th scope="col">{if newer_round && held.has_epoch() { t!("rank-initial", me) } else { t!("rank-held", me) }}</th>
                <td />
            </tr></thead>
            <tbody>{for Criterion::ORDER.into_iter().filter(|it| held.has_epoch() || *it != Criterion::PeerEpoch).map(row)}</tbody>
        </table>
    </>}
}

pub fn report(leader: ServerId, tally: Tally, confirms: bool) -> Html {
    let backed = tally.is_quorum();
    let count = tally_words(tally);
    html! {
        <table class="figure"><tbody>
            {question(t!("report-backed", leader), count.into(), yes_or_no(backed), !backed)}
            {question(t!("report-confirmed", leader), Html::default(), if confirms { yes_or_no(true) } else { t!("report-not-heard") }, backed)}
        </tbody></table>
    }
}

pub fn promise(offered: Epoch, accepted: Epoch, outcome: Promise) -> Html {
    let (title, consequence) = match outcome {
        Promise::Made => (t!("promise-newer"), t!("promise-newer.text")),
        Promise::AlreadyMade => (t!("promise-same"), t!("promise-same.text")),
        Promise::Refused => (t!("promise-older"), t!("promise-older.text")),
    };
    let operands = html!(<>{widgets::accepted(offered)}{sign(offered.cmp(&accepted))}{widgets::accepted(accepted)}</>);
    gate(outcome != Promise::Refused, title, operands, consequence)
}
