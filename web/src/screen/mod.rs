//! The one screen: verdict, stage, Why panel, timeline and transport.
//!
//! It shows any [`Timeline`] at any position. The page owns both, and fills the slots.

mod action;
mod geometry;
mod keys;
mod moves;
mod options;
mod panels;
mod picture;
mod props;
mod room;
mod stage;
mod timeline;
mod transport;
mod verdict;
mod view;
mod why;

use std::time::Duration;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;
use zabscope_trace::timeline::{Card, Position, Timeline};

pub use action::Action;
use moves::Move;
pub use options::Format;
use options::{Export, Layout, Msg, Options, Panel, Tab};
pub use picture::save as save_picture;
pub use props::{Feed, Guidance, Opened, Playback, Props, Push, Slots, Style};
use room::Room;
pub use verdict::verdict_words;
use view::{MOTION, Motion, View};

use crate::settings::SettingsHandle;
use crate::{embed, glossary, route};

pub struct Screen {
    /// The page's, or ahead of it while a seek is on its way there.
    position: Position,
    /// Where the last move began. `None` until the first move.
    came_from: Option<Position>,
    options: Options,
    /// While playing: the timer for the next step, and how long this step lasts.
    beat: Option<(Timeout, Duration)>,
    settings: SettingsHandle,
    room: Room,
    why: NodeRef,
    /// The picture that is being saved, and where it is drawn.
    export: Option<Export>,
    studio: NodeRef,
    /// What a figure has last told the page around it.
    reported_height: u32,
    /// The presses of Share that have been answered.
    shares: u32,
    focus_why: bool,
    /// Whether the Why panel has new content, whose deciding line may be out of sight.
    has_news: bool,
    _subscriptions: (ContextHandle<SettingsHandle>, Option<EventListener>),
}

fn tab_of_address() -> Tab {
    route::tab().and_then(|tab| tab.parse().ok()).unwrap_or_default()
}

fn first_layout(props: &Props) -> Option<Layout> {
    match embed::current() {
        Some(embed) if embed.has(embed::Panel::Ring) => Some(Layout::Ring),
        Some(embed) if embed.has(embed::Panel::Logs) => Some(Layout::Rows),
        _ => props.guidance.pin_logs.then_some(Layout::Rows),
    }
}

impl Screen {
    /// Real servers ping for ever, so their last notable step stays the one explained.
    fn explained(&self, props: &Props, timeline: &Timeline, position: Position) -> Position {
        timeline.stop_before(position + 1, self.options.show_routine || !props.is_real())
    }

    fn arrive(&mut self, props: &Props, position: Position) {
        let timeline = props.feed.timeline.borrow();
        let [from, to] = [self.position, position].map(|at| self.explained(props, &timeline, at));
        self.position = position;
        if from != to {
            (self.came_from, self.has_news) = (Some(from), true);
            self.options.of_step = Default::default();
            // Any other panel would hide the next explanation.
            self.options
                .panel
                .take_if(|panel| !matches!(panel, Panel::Server(_)) && !props.is_real());
        }
    }

    /// Returns whether it led anywhere.
    fn go(&mut self, props: &Props, movement: Move) -> bool {
        let timeline = props.feed.timeline.borrow();
        let (from, limit) =
            (self.explained(props, &timeline, self.position), props.limit(&timeline));
        let to = moves::target(&timeline, from, limit, self.options.show_routine, movement);
        drop(timeline);
        let Some(position) = to else { return false };
        self.options.panel.take_if(|panel| !matches!(panel, Panel::Server(_)));
        self.arrive(props, position);
        props.on_seek.emit(position);
        true
    }

    /// Returns whether it led anywhere.
    fn beat(&mut self, ctx: &Context<Self>) -> bool {
        let props = ctx.props();
        let goes_on = self.go(props, Move::Forward(Push::Gentle));
        let is_last = |playback: Playback| self.position == playback.until;
        self.beat =
            (goes_on && !props.guidance.playback.is_some_and(is_last)).then(|| self.next_beat(ctx));
        goes_on
    }

    fn next_beat(&self, ctx: &Context<Self>) -> (Timeout, Duration) {
        let (link, timeline) = (ctx.link().clone(), ctx.props().feed.timeline.borrow());
        let wait = self.options.pace.beat(&timeline, self.position, self.options.show_routine);
        (Timeout::new(wait.as_millis() as u32, move || link.send_message(Msg::Beat)), wait)
    }

    fn view_of<'a>(&'a self, ctx: &'a Context<Self>, timeline: &'a Timeline) -> View<'a> {
        let props = ctx.props();
        let now = self.explained(props, timeline, self.position);
        let before = timeline.stop_before(now, self.options.show_routine);
        let is_one_back = |from: Position| {
            from > now && timeline.stop_before(from, self.options.show_routine) == now
        };
        let duration = self.beat.as_ref().map_or(MOTION, |(_, wait)| MOTION.min(*wait));
        let (mut scene, mut motion) = match self.came_from {
            Some(from) if is_one_back(from) => {
                let scene = timeline.scene(self.position);
                let from = timeline.scene_after(&scene, from);
                (scene, Some(Motion { from, is_forward: false, duration }))
            }
            Some(from) if from < now => {
                let from = timeline.scene(before);
                let scene = timeline.scene_after(&from, self.position);
                (scene, Some(Motion { from, is_forward: true, duration }))
            }
            _ => (timeline.scene(self.position), None),
        };
        let moment = props.feed.run.as_ref().map(|run| run.moment(self.position));
        moment.iter().for_each(|moment| moment.inside().show_disks(&mut scene));
        scene.faults.retain(|_| !props.guidance.hide_faults);
        if props.guidance.is_present {
            scene.phase = scene.steady_phase();
            // Under load the next step comes long before a motion could end.
            motion.take_if(|_| scene.cards.values().any(Card::skips_transactions));
        }
        View {
            props,
            timeline,
            scene,
            now,
            step: timeline.step(now),
            motion,
            limit: props.limit(timeline),
            options: &self.options,
            settings: *self.settings,
            room: self.room.size.unwrap_or_else(|| stage::likely_room(&self.settings)),
            playing: self.beat.is_some(),
            send: ctx.link().callback(|message| message),
            moment,
        }
    }
}

impl Component for Screen {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let configured = ctx.link().callback(Msg::Configured);
        let (settings, context): (SettingsHandle, _) =
            ctx.link().context(configured).expect("App provides the settings");
        let link = ctx.link().clone();
        let active = EventListenerOptions::enable_prevent_default();
        let keys = (ctx.props().style != Style::Figure).then(|| {
            EventListener::new_with_options(&window(), "keydown", active, move |event| {
                // Autofill sends a `keydown` that has no key.
                if let Some(event) = event.dyn_ref::<KeyboardEvent>() {
                    keys::claim(event).then(|| link.send_message(Msg::Key(event.clone())));
                }
            })
        });
        Self {
            position: ctx.props().shown_position(),
            came_from: None,
            options: Options {
                tab: tab_of_address(),
                pinned: first_layout(ctx.props()),
                ..Options::default()
            },
            beat: None,
            shares: settings.shares,
            settings,
            room: Room::new(ctx.link().callback(|()| Msg::Resized)),
            why: NodeRef::default(),
            export: None,
            studio: NodeRef::default(),
            reported_height: 0,
            focus_why: false,
            has_news: true,
            _subscriptions: (context, keys),
        }
    }

    fn changed(&mut self, ctx: &Context<Self>, old: &Props) -> bool {
        let props = ctx.props();
        let position = props.shown_position();
        if position != self.position {
            // The page has moved by itself, as it does for Continue.
            self.beat = None;
            self.arrive(props, position);
        }
        if props.guidance.playback.is_some() && props.guidance.playback != old.guidance.playback {
            self.beat = Some(self.next_beat(ctx));
        }
        self.options.tab = tab_of_address();
        let opened = |props: &Props| props.slots.opened.as_ref().map(|opened| opened.id);
        if opened(props) != opened(old) {
            self.focus_why = true;
            self.options.panel.take_if(|_| opened(props).is_some());
        }
        // An answer changes the room that the explanation has.
        self.has_news |= props.guidance.horizon != old.guidance.horizon;
        true
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        let props = ctx.props();
        match message {
            Msg::Move(Move::To(position)) => {
                // Dragged beyond the horizon, the scrubber must be drawn back even if nothing moves.
                self.beat = None;
                return !self.go(props, Move::To(position));
            }
            Msg::Move(movement) => {
                let was_playing = self.beat.take().is_some();
                let moved = self.go(props, movement);
                if !moved && let Some(page) = props.beyond(movement) {
                    page.emit(());
                }
                // The page draws us again once it has moved.
                return !moved && was_playing;
            }
            Msg::Select(position) => {
                self.beat = None;
                self.go(props, Move::To(position));
                self.options.of_step.causes ^= true;
            }
            Msg::PlayOrPause if self.beat.is_some() => self.beat = None,
            Msg::PlayOrPause if self.beat(ctx) => {}
            Msg::PlayOrPause => {
                return Component::update(self, ctx, Msg::Move(Move::Forward(Push::Gentle)));
            }
            Msg::Beat => return !self.beat(ctx),
            Msg::Show(panel) => {
                self.focus_why = panel.is_some() || self.options.panel.is_some();
                self.options.panel = panel;
                props.slots.opened.iter().for_each(|opened| opened.close.emit(()));
            }
            Msg::Tab(tab) => {
                (self.options.tab, self.options.of_step.item, self.has_news) = (tab, None, true);
                route::set_tab((tab != Tab::Why).then(|| tab.to_string()));
            }
            Msg::Act(action) => {
                (self.beat, self.focus_why) = (None, self.options.panel.take().is_some());
                props.on_act.iter().for_each(|act| act.emit(action.clone()));
            }
            Msg::Set(change) => {
                let shown = |options: &Options| (options.of_step.item, options.of_step.whole_file);
                let before = shown(&self.options);
                change(&mut self.options);
                self.has_news |= before != shown(&self.options);
            }
            Msg::ToggleTimeline => {
                let is_shown = self.view_of(ctx, &props.feed.timeline.borrow()).shows_timeline();
                self.options.timeline = Some(!is_shown);
            }
            Msg::Configure(change) => self.settings.dispatch(change),
            Msg::Key(event) => {
                let message = keys::meaning(&event, props, &self.options, &self.settings);
                return message.is_some_and(|message| Component::update(self, ctx, message));
            }
            Msg::Configured(settings) => {
                let wants_to_share =
                    std::mem::replace(&mut self.shares, settings.shares) != settings.shares;
                (self.settings, self.has_news) = (settings, true);
                wants_to_share.then(|| Component::update(self, ctx, Msg::Show(Some(Panel::Share))));
            }
            Msg::Export(export) => self.export = export,
            Msg::Resized => return self.room.measure(),
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let props = ctx.props();
        let timeline = props.feed.timeline.borrow();
        let view = self.view_of(ctx, &timeline);
        if props.style == Style::Figure {
            return html!(<div class="ensemble">{stage::stage(&view, &self.room.node)}<p class="says">{verdict::line(&view)}</p></div>);
        }
        // Leaving for the glossary would lose the live history.
        let define = ctx.link().batch_callback(|event: MouseEvent| {
            // A page's button may open the list of messages, which only the screen can make.
            let target = event.target_dyn_into::<HtmlElement>();
            if target.is_some_and(|target| target.has_attribute("data-opens-messages")) {
                return Some(Msg::Show(Some(Panel::Messages)));
            }
            let term = glossary::clicked(&event)?;
            event.prevent_default();
            Some(Msg::Show(Some(Panel::Term(term))))
        });
        let class = classes!(
            "screen",
            (props.style == Style::Plain).then_some("plain"),
            props.guidance.on_answer.is_some().then_some("asking"),
            props.guidance.blind.then_some("blind"),
        );
        html! {
            <main {class} onclick={define}>
                <div class="theatre">
                    if let Some(figure) = &props.slots.instead_of_stage {
                        {figure.clone()}
                    } else {
                        {verdict::bar(&view)}{verdict::chips(&view)}{stage::stage(&view, &self.room.node)}
                    }
                </div>
                <div class="aside">{why::panel(&view, &self.why)}{props.slots.below_why.clone()}</div>
                if view.shows_timeline() {
                    {timeline::panel(&view)}
                }
                {transport::bar(&view)}
                {self.export.map(|Export(picture, _)| picture::studio(&view, picture, &self.studio))}
            </main>
        }
    }

    fn rendered(&mut self, ctx: &Context<Self>, _: bool) {
        self.room.watch();
        if let Some((Export(picture, format), studio)) = self.export.take().zip(self.studio.cast())
        {
            _ = picture::save(&studio, &picture.to_string(), format);
            ctx.link().send_message(Msg::Export(None));
        }
        if let Some(embed) = embed::current() {
            let servers = ctx.props().feed.timeline.borrow().latest().cards.len();
            let height = embed.height(servers, self.settings.width);
            (std::mem::replace(&mut self.reported_height, height) != height)
                .then(|| embed::report_height(height));
        }
        let Some(why) = self.why.cast::<HtmlElement>() else { return };
        if std::mem::take(&mut self.focus_why) {
            why.set_scroll_top(0);
            _ = why.focus();
        }
        // On a tall screen the sandbox's explanation fits, and looking would cost a layout.
        let may_overflow = self.options.tab != Tab::Why
            || ctx.props().style != Style::Full
            || self.settings.is_short()
            || self.settings.is_embedded
            || self.settings.is_presenting();
        if std::mem::take(&mut self.has_news) && may_overflow {
            why::show_deciding_line(&why);
        }
    }
}
