//! "Break something": a server, a link, or the whole network.

use yew::prelude::*;
use zabscope_node::{Port, ServerId};
use zabscope_trace::timeline::Card;
use zabscope_trace::{Fault, Route};

use crate::i18n::name;
use crate::screen::action::{self, Action};
use crate::screen::options::{Draft, Msg};
use crate::screen::view::View;
use crate::widgets::{checkbox, select};

const DELAY_MS: u32 = 1000;
const LOST_PERCENT: u32 = 50;

impl View<'_> {
    fn draft<T: Clone + 'static>(
        &self,
        change: impl Fn(&mut Draft, T) + Clone + 'static,
    ) -> Callback<T> {
        self.send.reform(move |value: T| {
            let change = change.clone();
            Msg::set(move |options| change(&mut options.draft, value.clone()))
        })
    }

    fn server_choices(&self) -> impl Iterator<Item = (ServerId, String)> {
        self.scene.cards.keys().map(|&id| (id, name(id)))
    }
}

pub fn all(view: &View) -> Html {
    let (cards, draft) = (&view.scene.cards, &view.options.draft);
    let known = |id: Option<ServerId>| cards.get(&id?);
    let leader = view.scene.leaders().first().copied();
    let Some(card) = known(draft.server).or(leader).or(cards.values().next()) else {
        return Html::default();
    };
    let a = known(draft.ends[0]).or(cards.values().next()).map_or(card.id, |card| card.id);
    let others = || view.server_choices().filter(move |(id, _)| *id != a);
    let b = known(draft.ends[1])
        .map(|card| card.id)
        .filter(|b| *b != a)
        .or(others().next().map(|(id, _)| id));
    html! {<>
        <h3>{t!("break-server")}
            {select(t!("break-server"), view.server_choices(), &card.id, view.draft(|d, id| d.server = Some(id)))}
        </h3>
        <div class="buttons">{for action::server_actions(card).into_iter().map(|it| view.action_button(it))}</div>
        {super::server::member_buttons(view, card.id)}
        if !view.props.is_real() {
            <details class="rarer">
                <summary data-action="more-faults">{t!("break-more")}</summary>
                <div class="buttons">{for action::rarer_actions(card, &view.scene).into_iter().map(|it| view.action_button(it))}</div>
            </details>
        }
        if let Some(b) = b {
            {partition(view)}
            <h3>{t!("break-link")}
                {select(t!("break-one-end"), view.server_choices(), &a, view.draft(|d, id| d.ends[0] = Some(id)))}
                {select(t!("break-other-end"), others(), &b, view.draft(|d, id| d.ends[1] = Some(id)))}
            </h3>
            {link(view, a, b)}
        }
    </>}
}

pub fn link(view: &View, a: ServerId, b: ServerId) -> Html {
    let Draft { one_way, reversed, port, .. } = view.options.draft;
    let (from, to) = if reversed { (b, a) } else { (a, b) };
    let route = Route { from, to, one_way, port };
    let ways = [
        ((false, false), t!("break-both-ways")),
        ((true, false), t!("break-one-way", from = a, to = b)),
        ((true, true), t!("break-one-way", from = b, to = a)),
    ];
    let only = |port: Port| (Some(port), t!("break-port-only", port = t!(&format!("port-{port}"))));
    let ports = [(None, t!("break-both-ports")), only(Port::Election), only(Port::Quorum)];
    let faults = [
        Fault::Cut(route),
        Fault::Delay { route, ms: DELAY_MS },
        Fault::Lossy { route, percent: LOST_PERCENT },
        Fault::Duplicate(route),
        Fault::Reset(route),
    ];
    let mending = Some(view.scene.mending(route)).filter(|faults| !faults.is_empty());
    html! {<>
        <div class="buttons">
            {select(t!("break-direction"), ways, &(one_way, reversed), view.draft(|d, way| (d.one_way, d.reversed) = way))}
            {select(t!("break-port"), ports, &port, view.draft(|d, port| d.port = port))}
        </div>
        <div class="buttons">{for faults.map(|fault| view.action_button(Action::Fault(fault)))}{mending.map(|it| view.action_button(Action::Mend(it)))}</div>
        if view.scene.side(a) != view.scene.side(b) {
            <p class="small">{t!("break-across-partition")}</p>
            {view.named_button("end-partition", Action::Fault(Fault::Partition(Vec::new())))}
        }
    </>}
}

fn partition(view: &View) -> Html {
    let (cards, sides) = (&view.scene.cards, &view.options.draft.sides);
    let side_of = |id: &ServerId| sides.get(id).copied().unwrap_or(0);
    let group = |side| Vec::from_iter(cards.keys().copied().filter(|id| side_of(id) == side));
    let groups = Vec::from_iter((0..3).map(group).filter(|group| !group.is_empty()));
    let line = |side: usize| {
        let tick = |card: &Card| {
            let (id, here) = (card.id, side_of(&card.id) == side);
            let goes_to = if here { usize::from(side == 0) } else { side };
            checkbox(
                name(id),
                here,
                view.draft(move |draft, ()| _ = draft.sides.insert(id, goes_to)),
            )
        };
        let label = t!("card-side", side = crate::explain::side_name(side));
        html! {
            <div class="group" role="group" aria-label={label.clone()} data-group={side.to_string()}>
                <span>{label}</span><div>{for cards.values().map(tick)}</div>
            </div>
        }
    };
    // A third group is offered once two are in use.
    let offered = if groups.len() > 1 || !group(2).is_empty() { 3 } else { 2 };
    html! {<>
        <h3>{t!("break-partition")}</h3>
        {for (0..offered).map(line)}
        <div class="buttons">
            if groups.len() > 1 {
                {view.action_button(Action::Fault(Fault::Partition(groups)))}
            } else {
                <span class="small">{t!("break-partition.text")}</span>
            }
            {view.action_button(Action::Fault(Fault::Heal))}
        </div>
    </>}
}
