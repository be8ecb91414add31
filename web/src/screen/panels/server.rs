//! One server: what can be done to it, and every field that it reports.

use yew::prelude::*;
use zabscope_node::decision::List;
use zabscope_node::status::Ballot;
use zabscope_node::{ServerId, Span, Vote, Zxid};

use crate::explain::list;
use crate::i18n::{Ms, name};
use crate::screen::action;
use crate::screen::view::View;

pub fn details(view: &View, id: ServerId) -> Html {
    let Some(card) = view.scene.cards.get(&id) else { return Html::default() };
    let status = &card.status;
    let zxid = |zxid: Zxid| format!("{zxid} ({zxid:#x})");
    let vote = |vote: Vote| {
        let id = if vote.has_epoch() { "server-vote" } else { "server-older-vote" };
        t!(id, leader = vote.leader, epoch = vote.peer_epoch, zxid = vote.zxid)
    };
    let voters = |of: &List| {
        let voters = list(of.members.voters.iter().copied().map(name));
        t!("server-list", voters, version = format!("{:x}", of.version))
    };
    let ballots = |ballots: &[Ballot]| {
        let ballot =
            |ballot: &Ballot| format!("{} → {}", name(ballot.from), name(ballot.vote.leader));
        (!ballots.is_empty()).then(|| list(ballots.iter().map(ballot)))
    };
    let log = status.log.as_ref();
    let wait =
        status.finalize_at.zip(card.seen).map(|(until, seen)| (until - seen.at).as_millis() as u64);
    let learners = status.learners.iter().map(|learner| {
        format!("{} ({})", name(learner.id), t!(&format!("phase-{}", learner.phase)))
    });
    let facts = [
        (t!("server-state"), card.state().map(|state| state.to_string())),
        (
            t!("server-phase"),
            card.state().and(status.phase).map(|phase| t!(&format!("phase-{phase}"))),
        ),
        (t!("counters-round"), card.state().and(status.round).map(|round| round.to_string())),
        (
            t!("server-holds"),
            card.state().and(status.vote).filter(|it| *it != Vote::BLANK).map(vote),
        ),
        (t!("server-ballots"), ballots(&status.ballots)),
        (t!("server-reports"), ballots(&status.reports)),
        (t!("server-timer"), wait.map(|left| t!("card-wait", left = Ms(left)))),
        (t!("counters-accepted"), status.accepted_epoch.map(|epoch| epoch.to_string())),
        (t!("counters-current"), status.current_epoch.map(|epoch| epoch.to_string())),
        (t!("server-last"), status.last_zxid.map(zxid)),
        (t!("server-applied"), log.map(|log| zxid(log.applied))),
        (t!("server-snapshot"), log.filter(|log| log.base > Zxid::ZERO).map(|log| zxid(log.base))),
        (t!("server-log"), log.map(|log| list(log.spans.iter().map(Span::to_string)))),
        (
            t!("server-window"),
            log.and_then(|log| log.window).map(|(min, max)| format!("{min}-{max}")),
        ),
        (t!("server-members"), status.members.as_ref().map(voters)),
        (t!("server-next-members"), status.next_members.as_ref().map(voters)),
        (t!("server-learners"), Some(list(learners))),
    ];
    let fact = |(label, value): (String, Option<String>)| {
        value
            .filter(|value| !value.is_empty())
            .map(|value| html!(<><dt>{label}</dt><dd>{value}</dd></>))
    };
    html! {<>
        <div class="buttons">{for action::server_actions(card).into_iter().map(|it| view.action_button(it))}</div>
        {member_buttons(view, id)}
        <dl class="facts">{for facts.into_iter().filter_map(fact)}</dl>
    </>}
}

/// Each sends a request, so some server must serve.
pub fn member_buttons(view: &View, id: ServerId) -> Html {
    let mut actions = action::member_actions(id, &view.scene);
    actions.retain(|action| view.allows(action));
    if actions.is_empty() {
        return Html::default();
    }
    html! {
        if view.scene.cards.values().any(|card| card.is_serving()) {
            <div class="buttons" role="group" aria-label={t!("server-members")}>{for actions.into_iter().map(|it| view.action_button(it))}</div>
        } else {
            <p class="small">{t!("break-members-need-leader")}</p>
        }
    }
}
