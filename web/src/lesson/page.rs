//! `#/lesson/<id>`: the screen, with the lesson's guide under the Why panel.

use gloo::utils::window;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;
use zabscope_trace::timeline::Position;

use super::file::Lesson;
use super::guide::{self, Guide};
use super::myths::Exhibit;
use super::progress;
use super::walk::{Reply, Walk};
use crate::route::{self, Route};
use crate::screen::Screen;
use crate::settings::SettingsHandle;
use crate::topbar::TopBar;
use crate::widgets::select;
use crate::{app, sandbox};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub id: AttrValue,
    pub route: Route,
}

pub struct LessonPage {
    /// `None` if there is no such lesson.
    walk: Option<Walk>,
    /// Until the first move.
    exhibit: Option<Exhibit>,
    guide: NodeRef,
    /// Whether the guide has something new to say, which on a phone may be out of sight.
    has_news: bool,
    _settings: Option<ContextHandle<SettingsHandle>>,
}

#[derive(Clone, Copy)]
pub enum Msg {
    Seek(Position),
    Answer(Reply),
    GoOn,
    PreviousPart,
    Redraw,
}

impl LessonPage {
    fn arrive(&mut self, Props { id, route }: &Props) {
        self.walk = Lesson::named(id).map(Walk::new);
        let Some(walk) = &mut self.walk else { return };
        self.exhibit = route.get("myth").and_then(|name| Exhibit::find(&name, walk));
        let part = route.get("part").and_then(|part| part.parse::<usize>().ok()?.checked_sub(1));
        let step = route.get("step").and_then(|step| step.parse().ok());
        match self.exhibit {
            Some(exhibit) => walk.arrive(exhibit.part, exhibit.step),
            None => walk.arrive(part.unwrap_or_default(), step.unwrap_or_default()),
        }
        self.has_news = self.exhibit.is_some();
    }
}

impl Component for LessonPage {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let settings = ctx.link().context(ctx.link().callback(|_: SettingsHandle| Msg::Redraw));
        let mut page = Self {
            walk: None,
            exhibit: None,
            guide: NodeRef::default(),
            has_news: false,
            _settings: settings.map(|(_, handle)| handle),
        };
        page.arrive(ctx.props());
        // The link that led here may have been far down its page.
        window().scroll_to_with_x_and_y(0.0, 0.0);
        page
    }

    fn changed(&mut self, ctx: &Context<Self>, _: &Props) -> bool {
        self.arrive(ctx.props());
        true
    }

    fn update(&mut self, _: &Context<Self>, message: Msg) -> bool {
        let Some(walk) = &mut self.walk else { return true };
        match message {
            Msg::Seek(position) => walk.seek(position),
            Msg::Answer(reply) => walk.answer(reply),
            Msg::GoOn => walk.go_on(),
            Msg::PreviousPart => walk.go_to_previous_part(),
            Msg::Redraw => return true,
        }
        self.exhibit = None;
        let at_edge = walk.position == walk.staged().start || walk.is_at_end_of_part();
        self.has_news = at_edge || walk.last_stop().is_some_and(|(_, here)| here);
        route::rewrite(walk.link());
        if walk.is_finished() {
            progress::finish(walk.lesson);
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let Some(walk) = &self.walk else { return app::not_found() };
        let (staged, position, horizon) = (walk.staged(), walk.position, walk.horizon());
        let send = ctx.link().callback(|message| message);

        let sandbox = sandbox::link(&staged.scenario, staged.number_in_scenario(position));
        let on_act = Callback::from({
            let sandbox = sandbox.clone();
            move |action| route::go(&sandbox::link_with(&sandbox, action))
        });
        let guide = Guide { walk, exhibit: self.exhibit, sandbox: &sandbox, send: &send };
        let below_why = guide.panel(&self.guide);
        let tools = html!(<a class="button" href={sandbox}>{t!("sandbox-open-here")}</a>);
        // At an open question this goes nowhere, but brings the question into sight.
        let on_past_end = (!walk.is_finished()).then(|| send.reform(|()| Msg::GoOn));
        let on_before_start = (walk.part > 0).then(|| send.reform(|()| Msg::PreviousPart));
        html! {<>
            <TopBar presentable=true>{chooser(walk.lesson)}</TopBar>
            <Screen feed={staged.feed.clone()} {position} {horizon} on_seek={send.reform(Msg::Seek)}
                {on_past_end} {on_before_start} {on_act} {tools} {below_why}
                hide_faults={walk.lesson.parts[walk.part].mystery && horizon.is_some()}
                pin_logs={walk.lesson.logs} introduction={guide::introduction(walk)} />
        </>}
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if std::mem::take(&mut self.has_news)
            && let Some(guide) = self.guide.cast::<HtmlElement>()
        {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            guide.scroll_into_view_with_scroll_into_view_options(&options);
        }
    }
}

fn chooser(lesson: &Lesson) -> Html {
    let entry = |it: &Lesson| (it.number(), format!("{}. {}", it.number(), it.title()));
    let open = Callback::from(|number: usize| {
        Lesson::course().nth(number - 1).into_iter().for_each(|it| route::go(&it.link()));
    });
    select(t!("course-choose"), Lesson::course().map(entry), &lesson.number(), open)
}
