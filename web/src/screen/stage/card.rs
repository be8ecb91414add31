//! The parts of a server's card, which the ring and the rows arrange differently.

use yew::prelude::*;
use zabscope_node::status::Ballot;
use zabscope_node::{Decision, Members, Phase, ServerId, State, Tally, Vote};
use zabscope_trace::timeline::{Card, Presence};
use zabscope_trace::{Evidence, Fault};

use crate::explain::side_name;
use crate::glossary::{self, Term};
use crate::i18n::name;
use crate::screen::action::Action;
use crate::screen::geometry::Rect;
use crate::screen::options::{Msg, Panel};
use crate::screen::props::Style;
use crate::screen::view::View;
use crate::widgets::{self, Icon, icon};

/// Whether it is not running, or not known to be.
pub fn is_absent(card: &Card) -> bool {
    card.state().is_none()
}

pub fn frame(
    view: &View,
    card: &Card,
    class: Classes,
    seat: Rect,
    style: &str,
    content: Html,
) -> Html {
    let state = match (card.state(), card.presence) {
        (Some(state), _) => state.to_string(),
        (None, Presence::Down) => "DOWN".to_owned(),
        (None, Presence::Unseen) if !view.props.is_real() => "DOWN".to_owned(),
        (None, _) => "UNKNOWN".to_owned(),
    };
    let class = classes!(
        class,
        is_absent(card).then_some("absent"),
        (card.presence == Presence::Paused).then_some("paused"),
        (view.actor() == Some(card.id)).then_some("acting"),
    );
    let (x, y, size) = (seat.left(), seat.top(), seat.size);
    let style = format!(
        "translate:{x:.0}px {y:.0}px;width:{:.0}px;height:{:.0}px;{style}",
        size.width, size.height
    );
    let tabindex = (view.props.style != Style::Figure).then_some("0");
    html! {
        <article key={card.id.0} {class} {style} {tabindex} aria-label={name(card.id)}
            data-server={card.id.to_string()} data-state={state}>{content}</article>
    }
}

pub fn heading(view: &View, card: &Card) -> Html {
    let Some(state) = card.state() else { return absent_heading(view, card) };
    let symbol = match state {
        _ if card.presence == Presence::Paused => Icon::Pause,
        State::Looking => Icon::Search,
        State::Following => Icon::Arrow,
        State::Leading => Icon::Crown,
        State::Observing => Icon::Eye,
    };
    let badge = html! {
        <span class={classes!("state", state.to_string().to_lowercase())}>
            {icon(symbol)}{glossary::label(state.into(), state.to_string())}
        </span>
    };
    let crash = Action::Fault(Fault::Crash(card.id));
    html! {
        <header>
            <h2>{name(card.id)}</h2>
            {view.changing(card, |card| card.state().map(|state| state.to_string()), badge)}
            if view.props.style == Style::Figure {
                <button class="whole-card" data-action="kill" aria-label={t!("home-kill", id = card.id)}
                    onclick={view.on(Msg::Act(crash))} />
            } else {
                if view.props.is_real() { {view.action_button(crash)} }
                {menu_button(view, card)}
            }
        </header>
    }
}

fn absent_heading(view: &View, card: &Card) -> Html {
    let (why, can_start) = match (card.presence, card.led) {
        (Presence::Down, Some(epoch)) if view.props.style != Style::Plain => {
            (t!("card-down-led", epoch), true)
        }
        (Presence::Down, _) => (t!("card-down"), true),
        (Presence::Unseen, _) if !view.props.is_real() => (t!("card-not-started"), true),
        (Presence::Unreachable, _) => (t!("card-unreachable"), false),
        (Presence::Up, _) if card.seen.is_some_and(|seen| seen.evidence == Evidence::Srvr) => {
            (t!("card-up-not-serving"), false)
        }
        _ => (t!("card-unknown"), false),
    };
    html! {
        <header>
            <h2>{name(card.id)}</h2>
            <span class="absence">{why}</span>
            if can_start { {view.action_button(Action::Start(card.id))} }
        </header>
    }
}

fn menu_button(view: &View, card: &Card) -> Html {
    html! {
        <button class="menu" data-action="menu" aria-label={t!("card-menu", id = card.id)}
            onclick={view.on(Msg::Show(Some(Panel::Server(card.id))))}>{icon(Icon::More)}</button>
    }
}

pub fn note(view: &View, card: &Card) -> Html {
    let Some(note) = &view.props.slots.card_note else { return Html::default() };
    html!(<small class="note">{note.emit(card.clone())}</small>)
}

/// What sets this server apart: frozen, an observer, its group and weight, its side of a partition.
pub fn tags(view: &View, card: &Card, more: Html) -> Html {
    let frozen = (card.presence == Presence::Paused).then(|| ("fault", t!("card-frozen")));
    let side =
        view.scene.side(card.id).map(|side| ("fault", t!("card-side", side = side_name(side))));
    let observer = (card.observer && card.state() != Some(State::Observing))
        .then(|| ("", t!("card-observer")));
    let votes = |members: &Members| members.is_voter(card.id);
    let membership = match view.scene.next_members().map(votes) {
        Some(true) if !votes(&view.scene.members) => Some(("", t!("card-joining"))),
        Some(false) if votes(&view.scene.members) => Some(("", t!("card-leaving"))),
        _ => view.scene.is_outside(card.id).then(|| ("", t!("card-outside"))),
    };
    let groups = view.scene.quorums.groups();
    let standing =
        (1..).zip(&groups).find_map(|(group, it): (u32, _)| Some((group, *it.get(&card.id)?)));
    let standing = standing.map(|(group, weight)| {
        let shows = match (groups.len(), weight) {
            (1, _) => "weight",
            (_, 1) => "group",
            _ => "both",
        };
        ("", t!("card-standing", shows, group, weight))
    });
    let tags = frozen.into_iter().chain(side).chain(observer).chain(membership).chain(standing);
    html!(<span class="tags">{for tags.map(|(class, text)| html!(<span class={classes!("tag", class)}>{text}</span>))}{more}</span>)
}

fn abstains(card: &Card) -> bool {
    card.status.vote.is_some_and(Vote::is_abstention)
}

/// Whom it votes for, or has settled on.
pub fn vote(view: &View, card: &Card) -> Html {
    let vote = card.status.vote.filter(|vote| *vote != Vote::BLANK).map(|vote| vote.leader);
    let changed_now = card.seen.is_some_and(|seen| seen.position == view.now);
    let before = card.voted_before.filter(|before| changed_now && before.0 >= 0);
    let content = match (card.state(), vote, card.status.phase) {
        (Some(State::Leading), _, Some(Phase::Broadcast)) if card.presence == Presence::Paused => {
            html!({ t!("card-led-until-frozen") })
        }
        (Some(State::Leading), _, Some(Phase::Broadcast)) => html!({ t!("card-leads") }),
        (Some(State::Leading), _, None) => html!({ t!("live-may-serve") }),
        (Some(State::Leading), ..) => html!({ t!("card-elected") }),
        (Some(State::Looking), ..) if abstains(card) => html!({ t!("card-abstains") }),
        (Some(State::Looking), None, _) if view.props.is_real() && !card.observer => {
            html!({ t!("live-vote-unknown") })
        }
        (Some(State::Looking), None, _) => html!({ t!("card-no-vote") }),
        (_, None, _) => html!({ t!("card-leader-unknown") }),
        (Some(State::Looking), Some(leader), _) => html! {<>
            {if view.is_observer(card.id) { t!("card-hears-of") } else { t!("card-votes-for") }}{" "}
            if let Some(before) = before {
                <span key={view.now} class="switch"><s>{name(before)}</s><span>{" → "}<b>{name(leader)}</b></span></span>
            } else {
                <b>{name(leader)}</b>
            }
        </>},
        (_, Some(leader), _) => html!(<>{t!("card-follows")}{" "}<b>{name(leader)}</b></>),
    };
    html!(<p class="vote">{content}</p>)
}

/// The ballot box while it looks; afterwards, its way to serving.
pub fn progress(view: &View, card: &Card) -> Html {
    match (card.state(), card.status.phase) {
        (Some(State::Looking), _)
            if !abstains(card)
                && (card.status.tally.is_some() || !card.status.ballots.is_empty()) =>
        {
            ballot_box(view, card)
        }
        (Some(State::Looking), _) | (_, None) => html!(<div class="ballots" />),
        (_, Some(now)) => {
            let stage = |phase: Phase| {
                let class =
                    classes!((phase <= now).then_some("reached"), (phase == now).then_some("now"));
                html!(<li {class} aria-current={(phase == now).then_some("step")}>{phase_name(phase)}</li>)
            };
            html!(<ol class="progress">{for [Phase::Discovery, Phase::Sync, Phase::Broadcast].map(stage)}</ol>)
        }
    }
}

pub fn phase_name(phase: Phase) -> String {
    if phase == Phase::Broadcast { t!("card-serving") } else { t!(&format!("phase-{phase}")) }
}

/// "2 short", or "quorum".
pub fn shortfall(tally: Tally) -> Html {
    match tally.short() {
        0 => html!(<b>{t!("card-quorum")}</b>),
        short => rich!("card-short", short, unit = tally.weakest().unit.to_string()),
    }
}

fn ballot_box(view: &View, card: &Card) -> Html {
    let ballot_of = |card: &Card, voter| -> Option<Ballot> {
        let mut all = card.status.ballots.iter().chain(&card.status.reports);
        all.find(|ballot| ballot.from == voter).copied()
    };
    let groups = view.scene.quorums.groups();
    let slot = |&voter: &ServerId| {
        let weight =
            groups.iter().find_map(|group| group.get(&voter)).filter(|weight| **weight != 1);
        let weight = weight.map(|weight| format!("×{weight}"));
        let Some(ballot) = ballot_of(card, voter) else {
            return html!(<span class="slot empty" data-weight={weight} title={t!("card-slot-empty", voter)} />);
        };
        let leader = ballot.vote.leader;
        let class = classes!(
            "slot",
            ballot.agrees.then_some("agrees"),
            (ballot.state != State::Looking).then_some("settled")
        );
        let title = t!("card-slot", voter, leader, state = ballot.state);
        match view.changes(card, |card| ballot_of(card, voter).map(|it| (it.vote, it.state))) {
            true => {
                html!(<span key={format!("{}-{voter}", view.now)} class={classes!(class, "drops")} {title} data-weight={weight}>{leader.to_string()}</span>)
            }
            false => html!(<span {class} {title} data-weight={weight}>{leader.to_string()}</span>),
        }
    };
    let short = |card: &Card| {
        // A latecomer counts reports of a leader, not votes for its own proposal.
        let step = card.seen.and_then(|seen| view.timeline.step(seen.position));
        let weighed = step.iter().flat_map(|step| &step.record.decisions).find_map(|it| match it {
            Decision::ReportWeighed { tally, .. } => Some(*tally),
            _ => None,
        });
        let is_known = |tally: &Tally| !tally.unit.is_voters() || view.scene.quorum().is_some();
        weighed.or(card.status.tally).filter(is_known)
    };
    let count = short(card).map(shortfall).unwrap_or_default();
    let was = |card: &Card| {
        short(card).map(|tally| match tally.short() {
            0 => t!("card-quorum"),
            short => t!("card-short", short, unit = tally.weakest().unit.to_string()),
        })
    };
    html! {
        <div class="ballots">
            if groups.len() > 1 {
                <span class="slots grouped">{for groups.iter().map(|group| html!(<span class="slots">{for group.keys().map(slot)}</span>))}</span>
            } else {
                <span class="slots">{for view.scene.voters_of(card.id).iter().map(slot)}</span>
            }
            <span class="count">{view.changing(card, was, count)}</span>
        </div>
    }
}

/// Round, epochs and last zxid, each only where it is known and tells something.
pub fn counters(view: &View, card: &Card) -> Html {
    let status = &card.status;
    let joining = matches!(status.phase, Some(Phase::Discovery | Phase::Sync));
    let accepted =
        status.accepted_epoch.filter(|_| joining || status.accepted_epoch != status.current_epoch);
    let round = status
        .round
        .filter(|_| !(joining || is_absent(card) || (card.is_serving() && view.is_about_data())));
    // Four counters leave no room for four labels, so the two epochs then share one.
    let (accepted_label, epoch_label) = match (accepted, round) {
        (None, _) => (String::new(), t!("card-epoch")),
        (Some(_), None) => (t!("card-accepted"), t!("card-current")),
        (Some(_), Some(_)) => (t!("card-epoch"), String::new()),
    };
    let counter = |term: Term,
                   label: String,
                   value: Option<Html>,
                   text: fn(&Card) -> Option<String>| {
        let label = (!label.is_empty()).then(|| glossary::label(term, label));
        value.map(|value| html!(<span data-counter={term.to_string()}>{label}{view.changing(card, text, value)}</span>))
    };
    html! {
        <p class="counters">
            {counter(Term::Round, t!("card-round"), round.map(widgets::round),
                |it| Some(it.status.round?.to_string()))}
            {counter(Term::AcceptedEpoch, accepted_label, accepted.map(widgets::accepted),
                |it| Some(it.status.accepted_epoch?.to_string()))}
            {counter(Term::CurrentEpoch, epoch_label, status.current_epoch.map(widgets::epoch),
                |it| Some(it.status.current_epoch?.to_string()))}
            {counter(Term::Zxid, t!("card-zxid"), status.last_zxid.map(widgets::zxid),
                |it| Some(it.status.last_zxid?.to_string()))}
        </p>
    }
}
