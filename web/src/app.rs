//! The root: settings, and the page that the address names.

use gloo::events::EventListener;
use gloo::utils::window;
use yew::prelude::*;

use crate::content::library;
use crate::embed;
use crate::explore::Explore;
use crate::glossary::Glossary;
use crate::home::Home;
use crate::lesson::{LessonList, LessonPage, Myths, Playlist};
use crate::live::LivePage;
use crate::pages::{not_a_figure, not_found};
use crate::practice::Practice;
use crate::route::Route;
use crate::sandbox::{Challenges, Figure, Sandbox};
use crate::settings::{Settings, SettingsHandle};

#[function_component]
pub fn App() -> Html {
    let settings = use_reducer_eq(Settings::load);
    let route = use_state(Route::first);
    use_effect_with((), {
        let (settings, route) = (settings.dispatcher(), route.setter());
        move |()| {
            let follow = |name| {
                let route = route.clone();
                EventListener::new(&window(), name, move |_| {
                    Route::arrive().into_iter().for_each(|arrived| route.set(arrived));
                })
            };
            let listeners = [
                follow("hashchange"),
                follow("popstate"),
                crate::widgets::guard_double_clicks(),
                EventListener::new(&window(), "resize", move |_| {
                    settings.dispatch(Settings::measure)
                }),
            ];
            || drop(listeners)
        }
    });
    settings.apply();

    let route = (*route).clone();
    let may_be_shown =
        if settings.is_embedded { embed::is_possible(&route) } else { !embed::is_framed() };
    let page = match route.segments()[..] {
        _ if !may_be_shown => not_a_figure(),
        [] => html!(<Home />),
        [kind @ ("lesson" | "playlist"), which] => {
            html!(<LessonPage key={format!("{kind}/{which}")} route={route.clone()} />)
        }
        ["playlist"] => html!(<Playlist route={route.clone()} />),
        ["practice"] => html!(<Practice route={route.clone()} />),
        ["challenges"] => html!(<Challenges />),
        ["challenge", id] if library().challenge(id).is_some() => {
            html!(<Sandbox key={id} route={route.clone()} />)
        }
        ["sandbox"] if settings.is_embedded => html!(<Figure route={route.clone()} />),
        ["explore"] => html!(<Explore route={route.clone()} />),
        ["lessons"] => html!(<LessonList route={route.clone()} />),
        ["myths"] => html!(<Myths />),
        ["glossary"] => html!(<Glossary route={route.clone()} />),
        ["sandbox"] => html!(<Sandbox route={route.clone()} />),
        ["live"] | ["live", "replay"] => {
            html!(<LivePage route={route.clone()} />)
        }
        _ => not_found(),
    };
    html! {
        <ContextProvider<SettingsHandle> context={settings}>{page}</ContextProvider<SettingsHandle>>
    }
}
