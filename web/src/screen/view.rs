//! All that the parts of the screen draw from, and what they can ask of it.

use std::rc::Rc;
use std::time::Duration;

use yew::prelude::*;
use zabscope_node::{Algorithm, Port, ServerId, Switch, Time};
use zabscope_sim::{Inside, Moment};
use zabscope_trace::timeline::{Fate, Flight, Position, Presence, Scene, Step, Timeline};
use zabscope_trace::{Cause, DemoData, Envelope, Evidence, Fault, Record, Wire};

use super::action::Action;
use super::geometry::Size;
use super::moves::{self, Move};
use super::options::{Msg, Options};
use super::props::{Props, Style};
use crate::explain::Circumstances;
use crate::settings::Settings;

/// How long the stage takes to move through one step.
pub const MOTION: Duration = Duration::from_millis(420);

pub struct View<'a> {
    pub props: &'a Props,
    pub timeline: &'a Timeline,
    pub scene: Scene,
    /// The position of the step that is explained.
    pub now: Position,
    pub step: Option<&'a Step>,
    /// How the screen came to this step. `None` if it was opened here.
    pub motion: Option<Motion>,
    /// The last position that can be reached.
    pub limit: Position,
    pub options: &'a Options,
    pub settings: Settings,
    /// The size of the stage's floor.
    pub room: Size,
    pub playing: bool,
    pub send: Callback<Msg>,
    pub moment: Option<Rc<Moment>>,
}

pub struct Motion {
    /// The scene that the stage moves from: the step before this one, or after it when going back.
    pub from: Scene,
    pub is_forward: bool,
    pub duration: Duration,
}

fn seconds(time: Time) -> String {
    format!("{:.3}\u{a0}s", time.0 as f64 / 1e6)
}

impl View<'_> {
    pub fn on<E: 'static>(&self, message: Msg) -> Callback<E> {
        self.send.reform(move |_| message.clone())
    }

    pub fn target(&self, movement: Move) -> Option<Position> {
        moves::target(self.timeline, self.now, self.limit, self.options.show_routine, movement)
    }

    /// The last position whose step may be given away.
    pub fn known(&self) -> Position {
        self.props.guidance.seen.map_or(self.limit, |seen| seen.max(self.now).min(self.limit))
    }

    pub fn inside(&self) -> Option<Inside<'_>> {
        self.moment.as_ref().map(|moment| moment.inside())
    }

    /// The simulator's insides, if this run is about data.
    pub fn data(&self) -> Option<Inside<'_>> {
        self.inside().filter(|inside| match self.props.style {
            Style::Full => inside.has_data(),
            Style::Lesson | Style::Plain => self.props.guidance.data,
            Style::Figure => false,
        })
    }

    /// Whether the stage shows clients and znodes.
    pub fn is_about_data(&self) -> bool {
        let has_data = |demo: &Rc<DemoData>| demo.servers.values().any(|it| !it.znodes.is_empty());
        self.data().is_some() || self.props.slots.demo_data.as_ref().is_some_and(has_data)
    }

    /// The scene before this step, if the stage has just moved forward to it.
    pub fn before(&self) -> Option<&Scene> {
        self.motion.as_ref().filter(|motion| motion.is_forward).map(|motion| &motion.from)
    }

    /// The server that this step is about.
    pub fn actor(&self) -> Option<ServerId> {
        let record = &self.step?.record;
        match &record.cause {
            Cause::Fault(fault) => fault.server(),
            _ => record.server,
        }
    }

    /// The message that this step delivers.
    pub fn delivered(&self) -> Option<&Envelope> {
        match &self.step?.record.cause {
            Cause::Received(envelope) => Some(envelope),
            _ => None,
        }
    }

    /// The messages on their way in a scene that are worth showing, oldest first.
    pub fn flights<'s>(&self, scene: &'s Scene) -> Vec<&'s Envelope> {
        let shown = |flight: &&Flight| {
            let fate = self.timeline.step(flight.sent_at).map(|step| step.fates[flight.slot]);
            self.shows_flight(scene, &flight.envelope, fate.unwrap_or(Fate::InFlight))
        };
        scene.in_flight().filter(shown).map(|flight| &flight.envelope).collect()
    }

    /// Whether a message is on a way that leads to a step worth showing.
    pub fn shows_flight(&self, scene: &Scene, envelope: &Envelope, fate: Fate) -> bool {
        let Envelope { from, to, message, .. } = *envelope;
        let routine = match fate {
            Fate::Arrived(at) => self.timeline.step(at).is_some_and(|step| step.is_routine()),
            _ => matches!(message, Wire::Ping | Wire::Handshake(_) | Wire::Bulletin),
        };
        // Only a server that reports its steps will be seen to receive anything.
        let watched = scene.cards.get(&to).is_some_and(|card| {
            !matches!(card.presence, Presence::Unreachable | Presence::Unwatched)
                && card.seen.is_some_and(|seen| seen.evidence == Evidence::Node)
        });
        // A cut holds votes for as long as it lasts, and their resends would fill the stage.
        let is_stale = message.port() == Port::Election && scene.side(from) != scene.side(to);
        watched && !is_stale && (self.options.show_routine || !routine)
    }

    /// Whether it only listens in elections, as an observer does, or a server outside the list.
    pub fn is_observer(&self, id: ServerId) -> bool {
        self.scene.members.observers.contains(&id)
            || (self.scene.is_outside(id) && !self.scene.voters_of(id).contains(&id))
    }

    pub fn circumstances(&self, record: &Record) -> Circumstances {
        Circumstances {
            is_observer: record.server.is_some_and(|id| self.scene.members.observers.contains(&id)),
            acks_early: self.inside().is_some_and(|inside| inside.is_on(Switch::AckBeforeFsync)),
        }
    }

    /// Simulated seconds, or the time of day on the server's own clock.
    pub fn time_of(&self, record: &Record) -> Option<String> {
        if !self.props.is_real() {
            return Some(seconds(record.at));
        }
        let date = js_sys::Date::new(&(record.wall_ms? as f64).into());
        let (hours, minutes, seconds) = (date.get_hours(), date.get_minutes(), date.get_seconds());
        Some(format!("{hours:02}:{minutes:02}:{seconds:02}.{:03}", date.get_milliseconds()))
    }

    pub fn clock(&self) -> Option<String> {
        match self.step {
            Some(step) => self.time_of(&step.record),
            None => (!self.props.is_real()).then(|| seconds(self.scene.at)),
        }
    }

    pub fn allows(&self, action: &Action) -> bool {
        let uses_udp = self.inside().is_some_and(|inside| inside.election_alg() != Algorithm::Fast);
        let fits_election = match action {
            Action::AddServer | Action::MakeVoter(_) | Action::Remove(_) => !uses_udp,
            Action::Fault(Fault::Duplicate(_)) => uses_udp,
            _ => true,
        };
        self.props.on_act.is_some()
            && fits_election
            && (!self.props.is_real() || action.is_possible_for_real())
    }

    /// Nothing, if this action cannot be taken here.
    pub fn action_button(&self, action: Action) -> Html {
        let name = action.name(&self.scene, self.props.is_real());
        self.named_button(name, action)
    }

    /// `name` is the button's `data-action`, and names its message.
    pub fn named_button(&self, name: &'static str, action: Action) -> Html {
        html! {
            if self.allows(&action) {
                <button data-action={name} onclick={crate::widgets::on_first_click(self.on(Msg::Act(action)))}>{t!(&format!("action-{name}"))}</button>
            }
        }
    }

    pub fn shows_timeline(&self) -> bool {
        if let Some(embed) = crate::embed::current() {
            return embed.has(crate::embed::Panel::Timeline);
        }
        let by_default = !self.settings.is_short()
            && self.props.style != Style::Plain
            && self.props.slots.instead_of_stage.is_none();
        !self.settings.is_presenting() && self.options.timeline.unwrap_or(by_default)
    }
}
