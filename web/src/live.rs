//! `#/live`: the servers behind this page's inspector, on the same screen.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Headers, MessageEvent, RequestInit, Response, Url, WebSocket};
use yew::prelude::*;
use zabscope_core::ServerId;
use zabscope_trace::timeline::{Position, Timeline};
use zabscope_trace::{DemoCommand, Event, FORMAT_VERSION, Merger};

use crate::browser::now_ms;
use crate::screen::{Action, Feed, Screen};
use crate::settings::SettingsHandle;
use crate::topbar::TopBar;
use crate::widgets::notice;

/// Older steps are forgotten, so that a page left open does not grow.
const MAX_STEPS: usize = 50_000;
const REDIAL_MS: u32 = 700;
/// How often held records are looked at, and so how often the page is drawn at most.
const MERGE_EVERY_MS: u32 = 40;

pub struct LivePage {
    socket: Option<Socket>,
    watch: Option<Watch>,
    connected: bool,
    /// Where the view is frozen. The servers go on.
    paused_at: Option<Position>,
    problem: Option<String>,
    redial: Option<Timeout>,
    merge: Option<Timeout>,
    _settings: Option<ContextHandle<SettingsHandle>>,
}

/// What one connection has told us.
struct Watch {
    feed: Feed,
    merger: Merger,
    demo: bool,
    /// To be marked once their held records are through.
    unreachable: Vec<ServerId>,
}

pub enum Msg {
    Dial,
    Received(String),
    Closed,
    Merge,
    Seek(Position),
    PauseOrResume,
    Command(DemoCommand),
    Problem(Option<String>),
    Redraw,
}

struct Socket {
    socket: WebSocket,
    _listeners: [EventListener; 2],
}

impl Socket {
    fn open(send: Callback<Msg>) -> Result<Self, JsValue> {
        let url = Url::new_with_base("inspect", &window().location().href()?)?;
        url.set_protocol(&url.protocol().replace("http", "ws"));
        let socket = WebSocket::new(&url.href())?;
        let closed = send.clone();
        let listeners = [
            EventListener::new(&socket, "close", move |_| closed.emit(Msg::Closed)),
            EventListener::new(&socket, "message", move |event| {
                let text = event.unchecked_ref::<MessageEvent>().data().as_string();
                send.emit(Msg::Received(text.unwrap_or_default()));
            }),
        ];
        Ok(Self { socket, _listeners: listeners })
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        _ = self.socket.close();
    }
}

/// Returns the demo's reason, if it refuses.
async fn post(command: DemoCommand) -> Result<Option<String>, JsValue> {
    let (request, headers) = (RequestInit::new(), Headers::new()?);
    headers.set("content-type", "application/json")?;
    request.set_method("POST");
    request.set_headers(&headers);
    request.set_body(&serde_json::to_string(&command).expect("a command is plain data").into());
    let response = JsFuture::from(window().fetch_with_str_and_init("command", &request)).await?;
    let response: Response = response.unchecked_into();
    Ok(JsFuture::from(response.text()?).await?.as_string().filter(|_| !response.ok()))
}

impl LivePage {
    fn receive(&mut self, event: Event) {
        match (event, &mut self.watch) {
            (Event::Hello(hello), _) if hello.version > FORMAT_VERSION => {
                self.problem = Some(t!("live-newer-format"));
            }
            // The inspector tells its recent past again, so a new connection starts afresh.
            (Event::Hello(hello), watch) => {
                let feed = Feed::new(Timeline::bounded(hello.members, MAX_STEPS));
                let (merger, unreachable) = Default::default();
                *watch = Some(Watch { feed, merger, demo: hello.demo, unreachable });
                (self.connected, self.paused_at) = (true, None);
            }
            (Event::Records(records), Some(watch)) => {
                for record in records {
                    watch
                        .unreachable
                        .retain(|id| record.status.is_none() || record.server != Some(*id));
                    watch.merger.push(record, now_ms() as u64);
                }
            }
            (Event::Unreachable(id), Some(watch)) => watch.unreachable.push(id),
            (_, None) => {}
        }
    }

    fn merge_soon(&mut self, ctx: &Context<Self>) {
        let link = ctx.link().clone();
        self.merge.get_or_insert_with(|| {
            Timeout::new(MERGE_EVERY_MS, move || link.send_message(Msg::Merge))
        });
    }
}

impl Component for LivePage {
    type Message = Msg;
    type Properties = ();

    fn create(ctx: &Context<Self>) -> Self {
        ctx.link().send_message(Msg::Dial);
        Self {
            socket: None,
            watch: None,
            connected: false,
            paused_at: None,
            problem: None,
            redial: None,
            merge: None,
            _settings: ctx.link().context(ctx.link().callback(|_| Msg::Redraw)).map(|(_, it)| it),
        }
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        let link = ctx.link().clone();
        match message {
            Msg::Dial => self.socket = Socket::open(link.callback(|message| message)).ok(),
            Msg::Received(text) => {
                match serde_json::from_str(&text) {
                    Ok(event) => self.receive(event),
                    Err(_) => self.problem = Some(t!("live-newer-format")),
                }
                self.merge_soon(ctx);
                return false;
            }
            Msg::Closed => {
                self.connected = false;
                if let Some(watch) = &mut self.watch {
                    watch.unreachable =
                        watch.feed.0.borrow().latest().cards.keys().copied().collect();
                }
                self.merge_soon(ctx);
                self.redial = Some(Timeout::new(REDIAL_MS, move || link.send_message(Msg::Dial)));
            }
            Msg::Merge => {
                self.merge = None;
                let Some(watch) = &mut self.watch else { return true };
                let mut timeline = watch.feed.0.borrow_mut();
                timeline.extend(watch.merger.take(now_ms() as u64));
                for id in watch.unreachable.extract_if(.., |id| !watch.merger.holds(*id)) {
                    timeline.lose_sight(id);
                }
                drop(timeline);
                if watch.merger.is_holding() {
                    self.merge_soon(ctx);
                }
            }
            Msg::Seek(position) => {
                let timeline = self.watch.as_ref().map(|watch| watch.feed.0.borrow());
                let at_end = timeline
                    .is_some_and(|it| it.number(position).notable == it.number(it.end()).notable);
                self.paused_at = (!at_end).then_some(position);
            }
            Msg::PauseOrResume => {
                let end = self.watch.as_ref().map(|watch| watch.feed.0.borrow().end());
                self.paused_at = end.filter(|_| self.paused_at.is_none());
            }
            Msg::Command(command) => {
                self.paused_at = None;
                link.send_future(async {
                    let refusal =
                        post(command).await.map(|it| it.map(|reason| t!("live-refused", reason)));
                    Msg::Problem(refusal.unwrap_or_else(|_| Some(t!("live-no-answer"))))
                });
            }
            Msg::Problem(problem) => self.problem = problem,
            Msg::Redraw => {}
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let problem = self
            .problem
            .clone()
            .map(|text| notice(text.into(), link.callback(|()| Msg::Problem(None))));
        let Some(watch) = &self.watch else {
            return html! {<>
                <TopBar />
                {problem}
                <main class="page"><h1>{t!("live-connecting")}</h1><p>{rich!("live-connecting.text")}</p></main>
            </>};
        };
        let (class, state) = match (self.connected, self.paused_at) {
            (false, _) => ("lost", t!("live-reconnecting")),
            (true, Some(_)) => ("paused", t!("live-paused")),
            (true, None) => ("live", t!("live-badge")),
        };
        let badge = html!(<span class={classes!("badge", class)} data-live={class}>{state}</span>);
        let on_act = watch.demo.then(|| {
            link.batch_callback(|action| match action {
                Action::Start(id) => Some(Msg::Command(DemoCommand::Start(id))),
                Action::Write(id) => Some(Msg::Command(DemoCommand::Write(Some(id)))),
                Action::Fault(fault) => Some(Msg::Command(DemoCommand::Fault(fault))),
                Action::Read(_) | Action::WriteThenCrash(_) => None,
            })
        });
        let tools = html! {<>
            <button data-action="freeze-view" onclick={link.callback(|_| Msg::PauseOrResume)}>
                {if self.paused_at.is_some() { t!("live-resume") } else { t!("live-pause") }}
            </button>
            if watch.demo {
                <button data-action="write" onclick={link.callback(|_| Msg::Command(DemoCommand::Write(None)))}>
                    {t!("action-write")}
                </button>
            }
        </>};
        html! {<>
            <TopBar presentable=true />
            {problem}
            <Screen feed={watch.feed.clone()} position={self.paused_at.unwrap_or(Position::MAX)} real=true
                on_seek={link.callback(Msg::Seek)} {on_act} {badge} {tools} />
        </>}
    }
}
