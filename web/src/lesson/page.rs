//! `#/lesson/<name>`: the screen, with the lesson's guide under the Why panel.

use gloo::utils::window;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::elections::Elections;
use super::guide::{self, Guide, Msg};
use super::majorities::Majorities;
use super::place::{self, Failure, Place};
use super::{outside, progress, words};
use crate::browser::focus;
use crate::content::library;
use crate::route::{self, Route};
use crate::screen::{Feed, Guidance, Push, Screen, Slots, Style};
use crate::settings::SettingsHandle;
use crate::topbar::TopBar;
use crate::widgets::{notice, select};
use crate::{embed, explore, sandbox};
use zabscope_course::{Exhibit, Figure, Lesson, Origin, Reply, View, Walk};
use zabscope_trace::Fingerprint;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub route: Route,
}

pub struct LessonPage {
    opened: Result<(Place, Walk), Failure>,
    /// The playlist's lessons, for their titles. `None` for one that cannot be read.
    listed: Vec<Option<std::sync::Arc<Lesson>>>,
    /// Until the first move.
    exhibit: Option<Exhibit<'static>>,
    guide: NodeRef,
    /// Whether the guide has something new to say, which on a phone may be out of sight.
    has_news: bool,
    /// Whether the link that led here was made from another run of this lesson.
    run_differs: bool,
    /// Whether the reader began this lesson at its start. Only then does its ending count as done.
    is_reading: bool,
    /// Whether the user has tried once to step past the open question.
    has_pushed: bool,
    /// What to give the keyboard's focus once it is drawn.
    focus: Option<&'static str>,
    _settings: Option<ContextHandle<SettingsHandle>>,
}

impl LessonPage {
    fn arrive(&mut self, Props { route }: &Props) {
        self.opened = Place::of(route).and_then(|(place, lesson)| {
            match Walk::new(library(), lesson.clone()) {
                Ok(walk) => Ok((place, walk)),
                Err(mistakes) => Err(Failure::Mistakes(mistakes, lesson.text.clone())),
            }
        });
        let Ok((place, walk)) = &mut self.opened else { return };
        let listed = place.listed_at.iter().flat_map(|_| place.names());
        self.listed = listed.map(|name| place::find(name).ok()).collect();
        self.exhibit = route.get("myth").and_then(|name| walk.exhibit(library(), &name));
        let part = route.get("part").and_then(|part| part.parse::<usize>().ok()?.checked_sub(1));
        let part = part.unwrap_or_default().min(walk.parts.len() - 1);
        let staged = &walk.parts[part];
        let saved_as = route.get("fp").and_then(|text| text.parse::<Fingerprint>().ok());
        self.run_differs = saved_as.is_some_and(|saved| saved != staged.fingerprint);
        // A step's number means the same only in the same run.
        let anchor = route.get("at").and_then(|at| at.parse().ok()).filter(|_| self.run_differs);
        let anchored = anchor.and_then(|anchor| staged.timeline.borrow().find(anchor));
        let step = anchored.map(|at| staged.number(at)).or_else(|| route.get("step")?.parse().ok());
        match self.exhibit {
            Some(exhibit) => walk.arrive(exhibit.part, exhibit.step),
            None => walk.arrive(part, step.unwrap_or_default()),
        }
        embed::current().and_then(|embed| embed.steps).into_iter().for_each(|it| walk.confine(it));
        let is_at_start = walk.part == 0 && walk.position == walk.staged().start;
        self.is_reading =
            self.exhibit.is_none() && (is_at_start || progress::is_reading(&walk.lesson));
        (self.has_news, self.has_pushed) = (self.exhibit.is_some(), false);
        route::tab().is_none().then(|| open_tab(walk));
    }

    /// The other lessons of the playlist, or of the course.
    fn chooser(&self, place: &Place, lesson: &Lesson) -> Html {
        let entry = |number, lesson: Option<&Lesson>| {
            format!("{number}. {}", lesson.map_or_else(|| t!("file-refused"), words::title))
        };
        let (entries, current): (Vec<_>, _) = match (place.listed_at, library().course_of(lesson)) {
            (Some(index), _) => {
                let listed = self.listed.iter().enumerate();
                (
                    listed
                        .map(|(at, it)| (place.entry(at), entry(at + 1, it.as_deref())))
                        .collect(),
                    index,
                )
            }
            (None, Some(course)) => {
                let entries = course
                    .numbered()
                    .map(|it| (words::link(it), entry(course.number(it), Some(it))));
                (entries.collect(), course.index(lesson))
            }
            (None, None) => {
                let text = lesson.text.clone();
                let save =
                    move |_| _ = crate::browser::download("lesson.toml", "application/toml", &text);
                return html!(<button data-action="save-lesson" onclick={save}>{t!("author-save")}</button>);
            }
        };
        let current = entries[current].0.clone();
        select(t!("course-choose"), entries, &current, Callback::from(|it: String| route::go(&it)))
    }
}

/// The view that a stop at this very step asks for.
fn view_here(walk: &Walk) -> Option<View> {
    walk.last_stop().filter(|(_, here)| *here)?.0.view
}

fn open_tab(walk: &Walk) {
    match view_here(walk) {
        Some(View::Why) => route::set_tab(None),
        Some(tab @ (View::Code | View::Wire | View::Disk | View::Data)) => {
            route::set_tab(Some(tab.to_string()))
        }
        _ => {}
    }
}

/// The address of the step that is shown.
fn address(place: &Place, walk: &Walk) -> String {
    let staged = walk.staged();
    let part = if walk.part == 0 { String::new() } else { format!("part={}&", walk.part + 1) };
    let anchor = staged.timeline.borrow().anchor(walk.position);
    let anchor = anchor.map(|at| format!("&at={at}&fp={}", staged.fingerprint)).unwrap_or_default();
    place.address(&format!("{part}step={}{anchor}", staged.number(walk.position)))
}

impl Component for LessonPage {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let settings = ctx.link().context(ctx.link().callback(|_: SettingsHandle| Msg::Redraw));
        let mut page = Self {
            opened: Err(Failure::NoSuchLesson),
            listed: Vec::new(),
            exhibit: None,
            guide: NodeRef::default(),
            has_news: false,
            run_differs: false,
            is_reading: false,
            has_pushed: false,
            focus: None,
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
        let Ok((place, walk)) = &mut self.opened else { return true };
        let is_figure = embed::current().is_some();
        let (was_asking, has_pushed) = (walk.is_asking(), std::mem::take(&mut self.has_pushed));
        match message {
            Msg::Push(push) if walk.is_finished() && self.exhibit.is_none() => {
                let sequel =
                    place.sequel(&walk.lesson).filter(|_| push == Push::Firm && !is_figure);
                sequel.iter().for_each(|(address, _)| route::go(address));
                focus("#guide .continue");
                return false;
            }
            // Someone who steps quickly is first shown the answers, and only then gets past them.
            Msg::Push(Push::Gentle) if was_asking && !has_pushed && self.exhibit.is_none() => {
                (self.has_pushed, self.focus) = (true, Some("[data-answer]"));
            }
            Msg::Push(_) if was_asking && self.exhibit.is_none() => walk.answer(Reply::Skipped),
            Msg::Push(_) => walk.go_on(),
            Msg::Seek(position) => walk.seek(position),
            Msg::Answer(reply) => walk.answer(reply),
            Msg::GoOn => walk.go_on(),
            Msg::PreviousPart => walk.go_to_previous_part(),
            Msg::DismissNotice => {}
            Msg::Redraw => return true,
        }
        (self.exhibit, self.run_differs) = (None, false);
        let at_edge = walk.position == walk.staged().start || walk.is_at_end_of_part();
        self.has_news = at_edge || walk.last_stop().is_some_and(|(_, here)| here);
        open_tab(walk);
        route::rewrite(address(place, walk));
        match (was_asking, walk.is_asking()) {
            (false, true) => self.focus = Some("#question"),
            (true, false) if !matches!(message, Msg::Seek(_)) => {
                self.focus = Some("#guide .continue")
            }
            _ if walk.is_finished() && !matches!(message, Msg::Seek(_)) => {
                self.focus = Some("#guide .continue")
            }
            _ => {}
        }
        self.is_reading |= walk.part == 0 && walk.position == walk.staged().start;
        if self.is_reading && walk.lesson.origin != Origin::Stranger && !is_figure {
            progress::note_place(&walk.lesson, address(place, walk));
            walk.is_finished().then(|| progress::mark(&walk.lesson, true));
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let (place, walk) = match &self.opened {
            Ok(opened) => opened,
            Err(failure) => return failure.page(),
        };
        let (staged, position, horizon) = (walk.staged(), walk.position, walk.horizon());
        let send = ctx.link().callback(|message| message);

        let (step, anchor) = staged.step_in_scenario(position);
        let sandbox = sandbox::link(&staged.scenario, step, anchor);
        let guide = Guide { place, walk, exhibit: self.exhibit, sandbox: &sandbox, send: &send };
        let below_why = guide.panel(&self.guide);
        let tools = html!(<a class="button" href={sandbox.clone()}>{t!("sandbox-open-here")}</a>);
        let lesson = &walk.lesson;
        let question = walk
            .last_stop()
            .map(|(stop, _)| stop)
            .filter(|_| walk.is_asking() && self.exhibit.is_none());
        let answers = question.map_or(0, |question| question.answers.len());
        let answer = ctx.link().batch_callback(move |index| {
            (index < answers).then_some(Msg::Answer(Reply::Chose(index)))
        });
        let guidance = Guidance {
            horizon,
            seen: None,
            is_present: false,
            playback: None,
            on_past_end: Some(send.reform(Msg::Push)),
            on_before_start: walk.has_previous_part().then(|| send.reform(|()| Msg::PreviousPart)),
            on_answer: question.map(|_| answer),
            hide_faults: lesson.parts[walk.part].mystery && horizon.is_some(),
            blind: question.is_some_and(|question| question.blind),
            pin_logs: lesson.logs || lesson.data,
            data: lesson.data,
            points_at: guide.points_at(),
        };
        let figure =
            staged.stops.iter().filter(|(at, _)| *at <= position).find_map(|it| it.1.figure);
        let (instead_of_stage, instead_of_why) = figure
            .map(|figure| {
                let (id, figure) = match figure {
                    Figure::Majorities => ("majorities-title", html!(<Majorities />)),
                    Figure::Elections => {
                        ("elections-about", html!(<Elections scenario={staged.scenario.clone()} />))
                    }
                };
                (figure, html!(<><h2>{t!(id)}</h2><p>{rich!(&format!("{id}.text"))}</p></>))
            })
            .unzip();
        let explores =
            walk.last_stop().filter(|(_, here)| *here).and_then(|(stop, _)| stop.explore);
        let instead_of_stage = instead_of_stage.or_else(|| {
            explores.map(
                |bounds| html!(<explore::Figure run={staged.run.clone()} {position} {bounds} />),
            )
        });
        // A beginner gets the lesson's own words in place of the protocol's.
        let instead_of_why = instead_of_why
            .or_else(|| explores.map(explore::caption))
            .or_else(|| outside::panel(view_here(walk)?, staged, position))
            .or_else(|| lesson.plain.then(|| guide::introduction(walk)));
        let introduction = Some(guide::introduction(walk));
        let slots = Slots {
            below_why,
            introduction,
            tools,
            instead_of_stage,
            instead_of_why,
            ..Slots::default()
        };
        let feed = Feed { timeline: staged.timeline.clone(), run: Some(staged.run.clone()) };
        let style = if lesson.plain { Style::Plain } else { Style::Lesson };
        let differs = || notice(rich!("problem-run-differs"), send.reform(|()| Msg::DismissNotice));
        html! {<>
            <TopBar presentable=true>{self.chooser(place, lesson)}</TopBar>
            {self.run_differs.then(differs)}
            <Screen {feed} {position} on_seek={send.reform(Msg::Seek)} {style} {guidance} {slots} />
        </>}
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.focus.take().into_iter().for_each(focus);
        // A figure would scroll the page around it.
        if std::mem::take(&mut self.has_news)
            && embed::current().is_none()
            && let Some(guide) = self.guide.cast::<HtmlElement>()
        {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            guide.scroll_into_view_with_scroll_into_view_options(&options);
        }
    }
}
