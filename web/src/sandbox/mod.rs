//! `#/sandbox`: any ensemble, any fault, at any moment.

mod author;
mod challenge;
mod controls;
mod deed;
pub mod explore;
mod figure;
mod fresh;
pub mod link;
mod message;
mod panels;
mod problem;
mod runs;
mod setup;
#[cfg(test)]
mod tests;

use gloo::timers::callback::Timeout;
use web_sys::File;
use yew::prelude::*;
use zabscope_sim::{Run, Scenario, limits};
use zabscope_trace::Anchor;
use zabscope_trace::timeline::StepNumber;

use challenge::Attempt;
pub use challenge::Challenges;
use deed::Deed;
pub use deed::fork;
pub use figure::Figure;
use link::Moment;
use message::{Msg, Panel};
use panels::Typed;
pub use problem::Problem;
use runs::{Origin, Runs};

use crate::browser::{download, focus, now_ms, text_of};
use crate::content::library;
use crate::route::{self, Route};
use crate::screen::{Guidance, Opened, Screen, Slots};
use crate::settings::{SettingsHandle, recall_in_tab, remember_in_tab};
use crate::topbar::TopBar;
use crate::widgets::notice;

/// A long script is played in slices this long, so that the page stays usable.
const SLICE_MS: f64 = 60.0;
const STORAGE_KEY: &str = "zabscope.sandbox";
const DRAFT_KEY: &str = "zabscope.draft";

/// The address that opens this step of this scenario in the sandbox.
pub fn link(scenario: &Scenario, step: StepNumber, at: Option<Anchor>) -> String {
    link::write(&link::pack(scenario), step, at)
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub route: Route,
}

pub struct Sandbox {
    runs: Runs,
    /// Set if this is a challenge, which keeps branches of its own.
    attempt: Option<Attempt>,
    loading: Option<Loading>,
    panel: Option<Panel>,
    typed: Typed,
    problem: Option<Problem>,
    /// Whether the user has been told that the browser does not keep the branches.
    has_warned: bool,
    /// Whether the text of a remark is to get the keyboard's focus.
    is_writing: bool,
    _settings: Option<ContextHandle<SettingsHandle>>,
}

/// A run that will be shown once its script is played.
struct Loading {
    run: Run,
    moment: Box<Moment>,
    origin: Origin,
    _next_slice: Option<Timeout>,
}

impl Sandbox {
    fn follow_link(&mut self, ctx: &Context<Self>) {
        let route = &ctx.props().route;
        for file in route.get("files").into_iter().flat_map(|_| crate::drops::take()) {
            ctx.link().send_message(Msg::Open(file));
        }
        let Some(moment) = link::read(|key| route.get(key)).transpose() else { return };
        match (route.get("run").and_then(|packed| self.runs.find(&packed)), moment) {
            (Some(branch), Ok(moment)) if moment.then.is_empty() => {
                self.problem = self.runs.switch(branch).err();
                self.runs.seek_step(moment.step, moment.at);
            }
            (_, moment) => {
                let origin = route.get("found").map_or(Origin::Link, |_| Origin::Explored);
                self.load(ctx, moment.map(Box::new), origin);
            }
        }
    }

    fn load(&mut self, ctx: &Context<Self>, moment: Result<Box<Moment>, Problem>, origin: Origin) {
        let begin = |moment: Box<Moment>| {
            Ok(Loading {
                run: Run::new(moment.scenario.clone())?,
                moment,
                origin,
                _next_slice: None,
            })
        };
        match moment.and_then(begin) {
            Ok(loading) => (self.loading, self.panel) = (Some(loading), None),
            Err(problem) => (self.loading, self.problem) = (None, Some(problem)),
        }
        self.play_slice(ctx);
    }

    fn play_slice(&mut self, ctx: &Context<Self>) {
        let Some(mut loading) = self.loading.take() else { return };
        let until = now_ms() + SLICE_MS;
        while loading.run.advance() {
            if now_ms() > until {
                let link = ctx.link().clone();
                let _next_slice = Some(Timeout::new(0, move || link.send_message(Msg::Slice)));
                self.loading = Some(Loading { _next_slice, ..loading });
                return;
            }
        }
        let Moment { step, at, then, .. } = *loading.moment;
        let opened = self.runs.open(loading.run, loading.origin, step, at);
        let (run, is_open) = (self.runs.run(), opened.is_ok());
        let exhausted = run.is_exhausted().then_some(Problem::Exhausted);
        let differs = run.differs_from_saved().then_some(Problem::RunDiffers);
        let gave_up = run.unmet().next().map(|command| Problem::GaveUp(command.to_string()));
        self.problem = opened.err().or(exhausted).or(differs).or(gave_up);
        self.typed.setup = None;
        if is_open && !then.is_empty() {
            self.act(then.into());
        }
    }

    /// Returns whether it was done.
    fn act(&mut self, deed: Deed) -> bool {
        let done = self.runs.act(deed);
        self.panel.take_if(|_| done.is_ok());
        let (is_done, exhausted) = (done.is_ok(), self.runs.run().is_exhausted());
        self.problem = done.err().or(exhausted.then_some(Problem::Exhausted));
        is_done
    }

    fn save(&self) {
        let (step, at) = (Some(self.runs.step().notable as u32), self.runs.anchor());
        let scenario = Scenario { step, at, ..self.runs.run().to_save() };
        _ = download("scenario.toml", "application/toml", &scenario.to_toml());
    }

    fn keep(&mut self) {
        let is_kept = remember_in_tab(&storage_key(self.attempt.as_ref()), self.runs.work());
        if !is_kept && self.runs.can_undo() && !std::mem::replace(&mut self.has_warned, true) {
            self.problem.get_or_insert(Problem::NotKept);
        }
    }
}

fn storage_key(attempt: Option<&Attempt>) -> String {
    attempt.map_or(STORAGE_KEY.to_owned(), |it| format!("{STORAGE_KEY}.{}", it.challenge.id))
}

async fn read_file(file: &File) -> Result<Box<Moment>, Problem> {
    if file.size() > limits::FILE_BYTES as f64 {
        return Err(Problem::FileTooLarge);
    }
    let text = String::from(text_of(file).await.ok_or(Problem::UnreadableFile)?);
    if text.trim().is_empty() {
        return Err(Problem::EmptyFile);
    }
    Ok(Box::new(Scenario::from_toml(&text)?.into()))
}

impl Component for Sandbox {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let attempt = match ctx.props().route.segments()[..] {
            ["challenge", id] => library().challenge(id).map(Attempt::new),
            _ => None,
        };
        let fresh = || {
            let (scenario, origin) = match &attempt {
                Some(attempt) => (attempt.challenge.scenario.clone(), Origin::Challenge),
                None => (fresh::five(), Origin::Fresh),
            };
            let run = Run::play(scenario).expect("the tests play these scenarios");
            Runs::new(run, origin, StepNumber::default(), None)
        };
        let mut sandbox = Self {
            runs: recall_in_tab(&storage_key(attempt.as_ref()))
                .and_then(Runs::restore)
                .unwrap_or_else(fresh),
            attempt,
            loading: None,
            panel: None,
            typed: Typed {
                lesson: recall_in_tab(DRAFT_KEY).unwrap_or_default(),
                ..Typed::default()
            },
            is_writing: false,
            problem: None,
            has_warned: false,
            _settings: ctx.link().context(ctx.link().callback(|_| Msg::Redraw)).map(|(_, it)| it),
        };
        sandbox.follow_link(ctx);
        sandbox.keep();
        sandbox
    }

    fn changed(&mut self, ctx: &Context<Self>, _: &Props) -> bool {
        self.follow_link(ctx);
        self.keep();
        true
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Load(moment, origin) => self.load(ctx, moment, origin),
            Msg::Slice => self.play_slice(ctx),
            Msg::Cancel => self.loading = None,
            Msg::Open(file) => ctx.link().send_future(async move {
                match crate::drops::open_as_lessons(std::slice::from_ref(&file)).await {
                    true => Msg::Redraw,
                    false => Msg::Load(read_file(&file).await, Origin::File(file.name())),
                }
            }),
            Msg::Save => self.save(),
            Msg::Seek(position) => {
                self.runs.seek(position);
                self.panel.take_if(|panel| *panel != Panel::Setup);
                // The address keeps the step, so a step need not pay for storing anything.
                return true;
            }
            Msg::Act(deed) => _ = self.act(deed),
            Msg::Choose(action) => {
                let scene = self.runs.feed().timeline.borrow().scene(self.runs.position());
                self.act(Deed::of(action, &scene));
            }
            Msg::EditSetup(draft) => self.typed.setup = Some(*draft),
            Msg::EditCommand(text) => self.typed.command = text,
            Msg::RunCommand => {
                let scene = self.runs.feed().timeline.borrow().scene(self.runs.position());
                match Deed::typed(&self.typed.command, &scene).map(|deed| self.act(deed)) {
                    Ok(true) => self.typed.command.clear(),
                    Ok(false) => {}
                    Err(problem) => self.problem = Some(problem),
                }
            }
            Msg::Switch(branch) => self.problem = self.runs.switch(branch).err(),
            Msg::Remove(branch) => self.problem = self.runs.remove(branch).err(),
            Msg::Remark { is_question } => {
                author::begin(&mut self.typed.lesson, &self.runs, is_question);
                remember_in_tab(DRAFT_KEY, &self.typed.lesson);
                (self.panel, self.is_writing) = (Some(Panel::Remark), true);
            }
            Msg::Draft(draft) => {
                remember_in_tab(DRAFT_KEY, &draft);
                self.typed.lesson = draft;
                return true;
            }
            Msg::Undo => self.problem = self.runs.undo().err(),
            Msg::Redo => self.problem = self.runs.redo().err(),
            Msg::Show(panel) => self.panel = panel,
            Msg::Dismiss => self.problem = None,
            Msg::Redraw => {}
        }
        self.keep();
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let (link, runs) = (ctx.link(), &self.runs);
        let send = link.callback(|message| message);
        let notice = match (&self.loading, &self.problem) {
            (Some(Loading { run, .. }), _) => {
                let text = t!("sandbox-loading", steps = run.records().len());
                Some(notice(
                    html!(<span data-loading="">{text}</span>),
                    link.callback(|()| Msg::Cancel),
                ))
            }
            (None, problem) => {
                problem.as_ref().map(|it| notice(it.explain(), link.callback(|()| Msg::Dismiss)))
            }
        };
        let close = link.callback(|()| Msg::Show(None));
        let attempt = self.attempt.as_ref();
        let authoring = attempt.is_none().then(|| author::buttons(&self.typed.lesson, runs, &send));
        let slots = Slots {
            introduction: attempt.map(Attempt::introduction),
            instead_of_why: self
                .panel
                .map(|panel| panels::show(panel, runs, &self.typed, attempt, &send)),
            opened: self.panel.map(|panel| Opened { id: panel as usize, close }),
            below_why: controls::aside(
                runs,
                attempt.map(|it| it.status(runs, &send)),
                authoring.unwrap_or_default(),
                &send,
            ),
            tools: controls::history(runs, &send),
            ..Slots::default()
        };
        let guidance = Guidance { seen: Some(runs.seen()), ..Guidance::default() };
        html! {<>
            <TopBar presentable=true>{attempt.map_or_else(|| controls::top(runs, &send), |it| it.top(&send))}</TopBar>
            {notice}
            <Screen feed={runs.feed().clone()} position={runs.position()} on_seek={link.callback(Msg::Seek)}
                on_act={link.callback(Msg::Choose)} {guidance} {slots} />
        </>}
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if self.loading.is_none() {
            let page = self.attempt.as_ref().map(|it| challenge::address(it.challenge));
            let link = self.runs.link();
            route::rewrite(page.map_or(link.clone(), |page| link.replacen("#/sandbox", &page, 1)));
        }
        self.attempt.iter().for_each(|attempt| attempt.note(&self.runs));
        std::mem::take(&mut self.is_writing).then(|| focus("[name=remark]"));
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.keep();
    }
}
