//! The Live page: real servers, on the same screen that shows simulated servers.
//!
//! `#/live` follows this page's own inspector, `#/live?at=…` the inspectors that the user names,
//! and `#/live/replay` shows logs or a recording.

mod charts;
mod console;
mod diagnosis;
mod files;
mod link;
mod shelf;
mod socket;
mod sources;
mod strip;
mod view;
mod watch;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::{Interval, Timeout};
use yew::prelude::*;
use zabscope_forensics::diagnose::Kind;
use zabscope_trace::live::Episode;
use zabscope_trace::observed::MAX_SERVERS;
use zabscope_trace::timeline::{Position, Verdict};
use zabscope_trace::{DemoCommand, DemoData, Event, FORMAT_VERSION, Hello, Recording};

use crate::browser::{download, now_ms};
use crate::route::{self, Route};
use crate::screen::Playback;
use crate::settings::SettingsHandle;
use crate::widgets::notice;
use link::{Link, News};
use watch::Watch;

/// How often buffered records are merged, which also limits how often the page is redrawn.
const MERGE_EVERY_MS: u32 = 40;
/// How often the ages and the demo's data are refreshed, and silent sources are noticed.
const TICK_MS: u32 = 500;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub route: Route,
}

pub struct LivePage {
    /// The address of what is on screen, which names it on the shelf.
    source: String,
    /// Empty while a file is shown.
    links: Vec<Link>,
    watch: Option<Watch>,
    demo: Option<Demo>,
    /// How much of the files has been read, in percent.
    progress: Option<u32>,
    /// Counts changes of source, so that a slow file cannot replace a later choice.
    choice: u32,
    /// The step at which the view is paused. The servers keep running.
    paused_at: Option<Position>,
    playback: Option<Playback>,
    /// The panel that the user chose in place of the Why panel.
    panel: Option<Panel>,
    problem: Option<String>,
    merge: Option<Timeout>,
    send: Callback<Msg>,
    on_seek: Callback<Position>,
    on_command: Callback<DemoCommand>,
    settings: SettingsHandle,
    _subscriptions: (ContextHandle<SettingsHandle>, Interval, EventListener),
}

/// There while the page's own inspector is the demo's, and answers.
#[derive(Default)]
struct Demo {
    data: Option<Rc<DemoData>>,
    is_asked: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Why,
    Diagnosis,
    Fork,
    Sources,
}

pub enum Msg {
    Link(usize, News),
    Merge,
    Progress(u32, u32),
    Opened(u32, Result<Box<Recording>, String>),
    Seek(Position),
    PauseOrResume,
    Replay(Episode),
    Show(Panel),
    Close,
    Save,
    Command(DemoCommand),
    Commanded(Option<String>),
    Data(Option<DemoData>),
    DismissProblem,
    Configured(SettingsHandle),
    Tick,
}

/// An address without what only chooses a view of a step.
fn source_of(route: &Route) -> String {
    match (route.segments().len() > 1, route.get("files"), route.get("at")) {
        (true, Some(files), _) => {
            format!("#/live/replay?files={}", js_sys::encode_uri_component(&files))
        }
        (true, None, _) => "#/live/replay".to_owned(),
        (false, _, Some(at)) => format!("#/live?at={}", js_sys::encode_uri_component(&at)),
        (false, _, None) => "#/live".to_owned(),
    }
}

impl LivePage {
    /// Switches to the source that the page's URL names.
    fn arrive(&mut self, ctx: &Context<Self>) {
        let route = &ctx.props().route;
        (self.choice, self.progress, self.problem) = (self.choice + 1, None, None);
        let (chosen, choice) = (crate::drops::take(), self.choice);
        // What is on screen stays until the files have turned out to be of use.
        if chosen.is_empty() {
            return self.show(ctx, source_of(route));
        }
        self.progress = Some(0);
        let progress = self.send.reform(move |percent| Msg::Progress(choice, percent));
        let opened =
            async move { Msg::Opened(choice, files::open(chosen, progress).await.map(Box::new)) };
        ctx.link().send_future(opened);
    }

    fn show(&mut self, ctx: &Context<Self>, source: String) {
        self.leave();
        if let Some((watch, paused_at)) = shelf::take(&source) {
            (self.watch, self.paused_at) = (Some(watch), paused_at);
        }
        route::note_live(source.clone());
        self.source = source;
        match self.source.strip_prefix("#/live/replay") {
            None => self.dial_all(),
            Some(_) if self.watch.is_some() => self.go_to_asked_step(&ctx.props().route),
            Some("") => {
                let choice = self.choice;
                self.progress = Some(0);
                ctx.link().send_future(async move {
                    Msg::Opened(choice, files::served().await.map(Box::new))
                });
            }
            Some(_) => match shelf::stored(&self.source) {
                Some(recording) => self.show_recording(recording, &ctx.props().route),
                None => self.problem = Some(t!("live-not-kept")),
            },
        }
    }

    /// Puts what is on screen on the shelf.
    fn leave(&mut self) {
        if let Some(mut watch) = self.watch.take() {
            if !self.links.is_empty() {
                watch.lose_source(now_ms(), js_sys::Date::now());
            }
            shelf::put(std::mem::take(&mut self.source), watch, self.paused_at);
        }
        (self.links, self.demo, self.paused_at, self.playback, self.panel) = Default::default();
    }

    fn dial_all(&mut self) {
        let typed =
            self.source.split_once("?at=").and_then(|it| js_sys::decode_uri_component(it.1).ok());
        let addresses = socket::split(&typed.map(String::from).unwrap_or_default());
        if addresses.len() > socket::MAX_ADDRESSES {
            self.problem = Some(t!("live-too-many-addresses", limit = socket::MAX_ADDRESSES));
            return;
        }
        let own = addresses.is_empty().then(|| (socket::own_inspector(), None));
        for (url, address) in
            addresses.into_iter().map(|it| (socket::inspector_at(&it), Some(it))).chain(own)
        {
            let index = self.links.len();
            let tell = self.send.reform(move |news| Msg::Link(index, news));
            match url.and_then(|url| Link::dial(url, address.clone(), tell)) {
                Some(link) => self.links.push(link),
                None => self.problem = address.map(|address| t!("live-bad-address", address)),
            }
        }
    }

    /// Returns whether it brought anything to show.
    fn receive(&mut self, index: usize, text: &str) -> bool {
        self.links[index].heard_ms = now_ms();
        let is_open = self.links[index].open;
        match (serde_json::from_str(text), self.watch.as_mut().filter(|_| is_open)) {
            (Ok(Event::Records(records)), _) if records.is_empty() => return false,
            (Ok(Event::Hello(hello)), _) => self.greet(index, hello),
            (Ok(Event::Records(records)), Some(watch)) => watch.receive(records, now_ms()),
            (Ok(Event::Unreachable(id)), Some(watch)) => {
                watch.hear_of_loss(id, now_ms(), js_sys::Date::now())
            }
            (Ok(_), None) => {}
            (Err(_), _) => self.problem = Some(t!("live-newer-format")),
        }
        true
    }

    fn greet(&mut self, index: usize, hello: Hello) {
        if hello.version > FORMAT_VERSION {
            self.problem = Some(t!("live-newer-format"));
            return;
        }
        if hello.members.all().count() > MAX_SERVERS {
            self.problem = Some(t!("live-too-many-members", limit = MAX_SERVERS));
            return;
        }
        let link = &mut self.links[index];
        let is_own = link.address.is_none();
        (link.open, link.server) = (true, hello.server);
        // Commands go to the page's own origin.
        self.demo = (hello.demo && is_own).then(Demo::default);
        self.problem.take_if(|problem| *problem == t!("live-no-answer"));
        // What answers at the page's own address may be another ensemble by now. Servers that
        // the user named stay on one screen even if their member lists differ, since that
        // difference may be the fault.
        let is_another = |first: &Hello| {
            // A server that restarts after a change of members names the list that we have seen it take.
            let is_followed = self.watch.as_ref().is_some_and(|it| it.members() == hello.members);
            (first.members != hello.members && !is_followed)
                || (hello.demo && first.boot != hello.boot)
        };
        let first = self.watch.as_ref().and_then(|watch| watch.hello.as_ref());
        if first.is_none_or(|first| is_own && is_another(first)) {
            (self.watch, self.paused_at) = (Some(Watch::live(hello)), None);
        }
        self.watch.iter_mut().for_each(|watch| watch.greet(now_ms()));
    }

    fn hang_up(&mut self, index: usize) {
        let was_open = self.links[index].hang_up();
        let Some(watch) = self.watch.as_mut().filter(|_| was_open) else { return };
        // That one server is out of reach shows only while others can be reached.
        match self.links[index].server.filter(|_| self.links.iter().any(|link| link.open)) {
            Some(id) => watch.lose_sight(id),
            None => {
                watch.lose_source(now_ms(), js_sys::Date::now());
                self.demo = None;
            }
        }
    }

    fn merge_soon(&mut self) {
        let send = self.send.clone();
        self.merge
            .get_or_insert_with(|| Timeout::new(MERGE_EVERY_MS, move || send.emit(Msg::Merge)));
    }

    fn ask_for_data(&mut self, ctx: &Context<Self>) {
        if let Some(demo) = self.demo.as_mut().filter(|demo| !demo.is_asked) {
            demo.is_asked = true;
            ctx.link().send_future(async { Msg::Data(socket::demo_data().await) });
        }
    }

    fn show_recording(&mut self, recording: Recording, route: &Route) {
        let watch = Watch::recorded(recording);
        let timeline = watch.timeline();
        let findings = watch.insight(timeline.end(), |it| it.notes.findings(timeline.latest()));
        let is_troubled =
            findings.iter().any(|it| it.is_root() && !matches!(it.kind, Kind::MemberOut { .. }));
        let first = timeline.steps().position(|step| step.milestone.is_some()).map(|at| at + 1);
        drop(timeline);
        // Logs of an ensemble that is well open at their first milestone, to be stepped through.
        // Anything else was opened to see how it ends.
        let first = first.filter(|_| watch.logs.is_some() && !is_troubled);
        self.panel = match &watch.logs {
            Some(_) if is_troubled || (first.is_none() && !findings.is_empty()) => {
                Some(Panel::Diagnosis)
            }
            logs => logs.as_ref().is_some_and(sources::has_warnings).then_some(Panel::Sources),
        };
        self.watch = Some(watch);
        self.paused_at = first.filter(|&at| !self.is_last(at));
        self.go_to_asked_step(route);
    }

    /// A panel that explains the step on screen stays open, if that is the step asked for.
    fn go_to_asked_step(&mut self, route: &Route) {
        let step = route.get("step").and_then(|step| step.parse().ok());
        let Some((watch, step)) = self.watch.as_ref().zip(step) else { return };
        let asked = Some(watch.timeline().position_of(step)).filter(|&at| !self.is_last(at));
        self.panel.take_if(|_| asked != self.paused_at);
        self.paused_at = asked;
    }

    fn is_last(&self, position: Position) -> bool {
        let timeline = self.watch.as_ref().map(Watch::timeline);
        timeline.is_some_and(|it| it.number(position).notable == it.number(it.end()).notable)
    }
}

impl Component for LivePage {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let link = ctx.link().clone();
        let (settings, context) =
            link.context(link.callback(Msg::Configured)).expect("App provides the settings");
        let mut page = Self {
            source: String::new(),
            links: Vec::new(),
            watch: None,
            demo: None,
            progress: None,
            choice: 0,
            paused_at: None,
            playback: None,
            panel: None,
            problem: None,
            merge: None,
            send: link.callback(|message| message),
            on_seek: link.callback(Msg::Seek),
            on_command: link.callback(Msg::Command),
            settings,
            _subscriptions: (
                context,
                Interval::new(TICK_MS, move || link.send_message(Msg::Tick)),
                crate::drops::accept_pastes(),
            ),
        };
        page.arrive(ctx);
        page
    }

    fn changed(&mut self, ctx: &Context<Self>, _: &Props) -> bool {
        self.arrive(ctx);
        true
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Link(index, _) if index >= self.links.len() => {}
            Msg::Link(index, news) => {
                match news {
                    News::Text(text) if !self.receive(index, &text) => return false,
                    News::Text(_) => {}
                    News::Closed => self.hang_up(index),
                    News::TimeToRedial => self.links[index].redial(),
                }
                self.merge_soon();
                return false;
            }
            Msg::Merge => {
                self.merge = None;
                // A diagnosis that was closed comes back with the next outage.
                let serves = |watch: &Watch| {
                    matches!(watch.timeline().latest().verdict(), Verdict::Serving { .. })
                };
                if self.watch.as_ref().is_some_and(serves) {
                    self.panel.take_if(|panel| *panel == Panel::Why);
                }
                if self.watch.as_mut().is_some_and(|it| it.merge(now_ms(), js_sys::Date::now())) {
                    self.merge_soon();
                }
            }
            Msg::Progress(choice, _) | Msg::Opened(choice, _) if choice != self.choice => {}
            Msg::Progress(_, percent) => self.progress = Some(percent),
            Msg::Opened(_, Ok(recording)) => {
                self.leave();
                (self.source, self.progress) = (source_of(&ctx.props().route), None);
                route::note_live(self.source.clone());
                shelf::store(&self.source, &recording);
                self.show_recording(*recording, &ctx.props().route);
            }
            Msg::Opened(_, Err(problem)) => {
                if self.source.is_empty() {
                    self.show(ctx, route::last_live().unwrap_or_else(|| "#/live".to_owned()));
                }
                route::rewrite(self.source.clone());
                (self.problem, self.progress) = (Some(problem), None);
            }
            Msg::Seek(position) => {
                (self.paused_at, self.panel) = ((!self.is_last(position)).then_some(position), None)
            }
            Msg::PauseOrResume => {
                let end = self.watch.as_ref().map(|watch| watch.timeline().end());
                self.paused_at = end.filter(|_| self.paused_at.is_none());
            }
            Msg::Replay(Episode { from, to, .. }) => {
                let take = self.playback.map_or(0, |playback| playback.take + 1);
                (self.paused_at, self.playback, self.panel) =
                    (Some(from + 1), Some(Playback { take, until: to }), None);
            }
            Msg::Show(panel) => self.panel = Some(panel),
            Msg::Close => self.panel = None,
            Msg::Save => {
                let saved = self.watch.as_ref().map(Watch::save).unwrap_or_default();
                _ = download("zabscope-recording.json", "application/json", &saved);
            }
            Msg::Command(command) => {
                (self.paused_at, self.panel) = (None, None);
                ctx.link().send_future(async {
                    let refusal = socket::post(command).await;
                    let refusal = refusal.map(|it| it.map(|reason| t!("live-refused", reason)));
                    Msg::Commanded(refusal.unwrap_or_else(|_| Some(t!("live-no-answer"))))
                });
            }
            Msg::Commanded(problem) => {
                self.problem = problem;
                self.ask_for_data(ctx);
            }
            Msg::Data(data) => {
                self.demo
                    .iter_mut()
                    .for_each(|it| *it = Demo { data: data.clone().map(Rc::new), is_asked: false });
            }
            Msg::DismissProblem => self.problem = None,
            Msg::Configured(settings) => self.settings = settings,
            Msg::Tick => {
                let silent =
                    Vec::from_iter((0..self.links.len()).filter(|it| self.links[*it].is_silent()));
                silent.into_iter().for_each(|index| self.hang_up(index));
                (!self.links.is_empty()).then(|| self.merge_soon());
                self.ask_for_data(ctx);
                return false;
            }
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        let dismiss = self.send.reform(|()| Msg::DismissProblem);
        html! {<>
            {self.watch.as_ref().map_or_else(|| self.welcome(), |watch| self.screen(watch))}
            {self.problem.clone().map(|text| notice(text.into(), dismiss))}
        </>}
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let shows_files = self.links.is_empty() && self.progress.is_none();
        if let Some(timeline) = self.watch.as_ref().filter(|_| shows_files).map(Watch::timeline) {
            let step = timeline.number(self.paused_at.unwrap_or(timeline.end()));
            let joint = if self.source.contains('?') { '&' } else { '?' };
            route::rewrite(format!("{}{joint}step={step}", self.source));
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.leave();
    }
}
