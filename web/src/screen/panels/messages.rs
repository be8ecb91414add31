//! The messages in flight, and what can be done to each.

use yew::prelude::*;
use zabscope_trace::{Envelope, Fault, Route};

use crate::explain::{message_detail, message_name};
use crate::i18n::name;
use crate::screen::action::Action;
use crate::screen::options::Msg;
use crate::screen::view::View;

/// A thousand writes at once would make a list that nobody reads.
const MOST_LISTED: usize = 200;

pub fn title(view: &View, envelope: &Envelope) -> String {
    message_name(envelope, view.is_observer(envelope.from))
}

pub fn one(view: &View, envelope: &Envelope) -> Html {
    let Envelope { from, to, message, .. } = *envelope;
    let route = Route { from, to, one_way: true, port: Some(message.port()) };
    let choice = |name, action| html!(<><dt>{view.named_button(name, action)}</dt><dd>{t!(&format!("action-{name}.text"))}</dd></>);
    html! {<>
        <p>{t!("messages-route", from, to, port = t!(&format!("port-{}", message.port())))}</p>
        if let Some(detail) = message_detail(&message) { <p class="small">{detail}</p> }
        <dl class="facts deeds">
            {choice("deliver", Action::Deliver(envelope.clone()))}
            if message.is_datagram() {
                {choice("drop", Action::Fault(Fault::Cut(route)))}
            } else {
                {choice("hold", Action::Fault(Fault::Cut(route)))}
                {choice("lose", Action::Fault(Fault::Reset(route)))}
            }
        </dl>
    </>}
}

/// The same messages as the stage shows.
pub fn all(view: &View) -> Html {
    let flights = view.flights(&view.scene);
    let choice = |envelope: &&Envelope| {
        html! {
            <li><button data-action="deliver" onclick={view.on(Msg::Act(Action::Deliver((*envelope).clone())))}>
                <b>{format!("{} → {}", name(envelope.from), name(envelope.to))}</b><span>{title(view, envelope)}</span>
                <small>{t!(&format!("port-{}", envelope.message.port()))}</small>
            </button></li>
        }
    };
    html! {<>
        <p>{if flights.is_empty() { t!("messages-none") } else { t!("messages-title.text") }}</p>
        <ul class="choices">{for flights.iter().take(MOST_LISTED).map(choice)}</ul>
    </>}
}
