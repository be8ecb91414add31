//! `#/lessons` and `#/lesson/<id>`: a scenario, stepped through.

use yew::prelude::*;
use zabscope_sim::Run;

use crate::route::{self, Route};
use crate::screen::{Feed, Screen};
use crate::settings::use_settings;
use crate::topbar::TopBar;
use crate::widgets::select;
use crate::{app, sandbox, simulation};

#[function_component]
pub fn LessonList() -> Html {
    use_settings();
    let lesson = |(id, title)| html!(<li><a href={format!("#/lesson/{id}")}>{title}</a></li>);
    html! {<>
        <TopBar />
        <main class="page">
            <h1>{t!("nav-lessons")}</h1>
            <ol>{for simulation::examples().map(lesson)}</ol>
        </main>
    </>}
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub id: AttrValue,
    pub route: Route,
}

#[function_component]
pub fn LessonPage(Props { id, route }: &Props) -> Html {
    use_settings();
    let played = use_memo(id.clone(), |id| {
        let run = Run::play(simulation::scenario(id)?).ok()?;
        Some((Feed::new(simulation::timeline(&run)), run))
    });
    // A new visit starts from the step in its address.
    let sought = use_state(|| None::<(Route, usize)>);
    let Some((feed, run)) = &*played else { return app::not_found() };
    let timeline = feed.0.borrow();
    let linked = || {
        timeline
            .position_of(route.get("step").and_then(|step| step.parse().ok()).unwrap_or_default())
    };
    let position =
        sought.as_ref().filter(|(visit, _)| visit == route).map_or_else(linked, |(_, at)| *at);
    let step = timeline.number(position);

    let on_seek = {
        let (feed, id, route, sought) = (feed.clone(), id.clone(), route.clone(), sought.setter());
        move |position| {
            route::rewrite(format!("#/lesson/{id}?step={}", feed.0.borrow().number(position)));
            sought.set(Some((route.clone(), position)));
        }
    };
    let link = sandbox::link(run.scenario(), step);
    let on_act = Callback::from({
        let link = link.clone();
        move |action| route::go(&sandbox::link_with(&link, action))
    });
    let open = Callback::from(|id| route::go(&format!("#/lesson/{id}")));
    let chosen =
        simulation::examples().map(|(id, _)| id).find(|known| id == known).unwrap_or_default();
    let tools = html!(<a class="button" href={link}>{t!("sandbox-open-here")}</a>);
    html! {<>
        <TopBar presentable=true>{select(t!("nav-lessons"), simulation::examples(), &chosen, open)}</TopBar>
        <Screen feed={feed.clone()} {position} {on_seek} {on_act} {tools} />
    </>}
}
