//! The root: settings, and the page that the address names.

use gloo::events::EventListener;
use gloo::utils::window;
use yew::prelude::*;

use crate::glossary::Glossary;
use crate::lesson::{LessonList, LessonPage, Myths};
use crate::live::LivePage;
use crate::route::Route;
use crate::sandbox::Sandbox;
use crate::settings::{Settings, SettingsHandle};
use crate::topbar::TopBar;

#[function_component]
pub fn App() -> Html {
    let settings = use_reducer_eq(Settings::load);
    let route = use_state(Route::current);
    use_effect_with((), {
        let (settings, route) = (settings.dispatcher(), route.setter());
        move |()| {
            let listeners = [
                EventListener::new(&window(), "hashchange", move |_| route.set(Route::arrive())),
                EventListener::new(&window(), "resize", move |_| {
                    settings.dispatch(Settings::measure)
                }),
            ];
            || drop(listeners)
        }
    });
    settings.apply();

    let route = (*route).clone();
    // At these addresses, `boot.js` loads the full build.
    let needs_full =
        matches!(route.segments()[..], ["live" | "myths", ..]) || route.get("myth").is_some();
    let page = match route.segments()[..] {
        _ if needs_full && !cfg!(feature = "full") => Html::default(),
        [] => html!(<LessonPage id="startup-3" route={route.clone()} />),
        ["lesson", id] => html!(<LessonPage key={id} id={id.to_owned()} route={route.clone()} />),
        ["lessons"] => html!(<LessonList />),
        ["myths"] if cfg!(feature = "full") => html!(<Myths />),
        ["glossary"] => html!(<Glossary route={route.clone()} />),
        ["sandbox"] => html!(<Sandbox route={route.clone()} />),
        ["live"] | ["live", "replay"] if cfg!(feature = "full") => {
            html!(<LivePage route={route.clone()} />)
        }
        _ => not_found(),
    };
    html! {
        <ContextProvider<SettingsHandle> context={settings}>{page}</ContextProvider<SettingsHandle>>
    }
}

pub fn not_found() -> Html {
    html! {<>
        <TopBar />
        <main class="page">
            <h1>{t!("app-not-found")}</h1>
            <p><a href="#/lessons">{t!("nav-lessons")}</a></p>
        </main>
    </>}
}
