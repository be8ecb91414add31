//! The panel under the stage: lanes, or their text equivalent.

mod events;
mod export;
mod lanes;
mod layout;

use yew::prelude::*;

use super::{Msg, View, verdict};
use crate::widgets::select;

pub(super) fn panel(view: &View) -> Html {
    let as_list = view.options.event_list || view.settings.is_narrow();
    let tab = |list: bool, name: &'static str, text: String| {
        html! {
            <button class="tab wide-only" data-action={name} aria-pressed={(as_list == list).to_string()}
                onclick={view.on(Msg::set(move |options| options.event_list = list))}>{text}</button>
        }
    };
    let key = |class: &'static str, text: String| html!(<li {class}>{text}</li>);
    let routine = [(false, t!("timeline-routine-hidden")), (true, t!("timeline-routine-shown"))];
    let show_routine =
        view.send.reform(|show| Msg::set(move |options| options.show_routine = show));
    html! {
        <section class="timeline" aria-label={t!("timeline-title")}>
            <header>
                {tab(false, "timeline", t!("timeline-title"))}
                {tab(true, "event-list", t!("timeline-events"))}
                <h2 class="narrow-only">{t!("timeline-events")}</h2>
                <ul class="keys wide-only">
                    if !as_list {
                        {key("looking", t!("timeline-looking"))}{key("following", t!("timeline-following"))}
                        {key("leading", t!("timeline-leading"))}{key("flying", t!("timeline-in-flight"))}
                    }
                </ul>
                <span class="quiet">{select(t!("timeline-routine"), routine, &view.options.show_routine, show_routine)}</span>
                <span class="quiet wide-only">{verdict::layout_choice(view)}</span>
                if !as_list {
                    <button class="tab" data-action="export-svg" onclick={|_| _ = export::download()}>
                        {t!("timeline-export")}
                    </button>
                }
            </header>
            {if as_list { events::list(view) } else { lanes::lanes(view) }}
        </section>
    }
}
