//! A whole server: it passes ZAB's events to the service, and the service's requests to ZAB.

use std::mem;

use zabscope_zab::{
    Config, Event, History, Input as ZabInput, Origin, Phase, Port, Quorums, Rules, State, Status,
    Time, Timer, Zab,
};

use crate::decision::{Decision, ServiceDecision};
use crate::io::{Input, Outbox, Output};
use crate::model::{Database, Now, Request, Touch, op};
use crate::protocol::{Aside, Recovered, ZooKeeper};
use crate::service::{Effect, Ensemble, Passwords, Service, ServiceConfig};

/// After a huge change, the buffers for events and effects shrink back to this capacity.
const USUAL_BURST: usize = 4096;

type ZabOutbox = zabscope_zab::Outbox<ZooKeeper>;

#[derive(Clone, Debug)]
pub struct Node {
    zab: Zab<ZooKeeper>,
    service: Service,
    /// Both are empty between inputs, and are kept only to reuse their memory.
    from_zab: ZabOutbox,
    effects: Vec<Effect>,
}

impl Node {
    /// A node with what its disk holds. Its first input must be [`Input::Start`].
    pub fn recover(config: Config, service: ServiceConfig, disk: Recovered) -> Self {
        Self::with_rules(config, service, disk, Rules::SAFE)
    }

    /// For the simulator, which breaks rules on purpose.
    pub fn with_rules(
        config: Config,
        service: ServiceConfig,
        disk: Recovered,
        rules: Rules,
    ) -> Self {
        let app_flags =
            if service.passwords == Passwords::Apache { ZooKeeper::APACHE_PASSWORDS } else { 0 };
        Self {
            service: Service::new(service, disk.replayed.state.clone(), disk.shared.clone()),
            zab: Zab::new(Config { app_flags, ..config }, rules, disk),
            from_zab: ZabOutbox::default(),
            effects: Vec::new(),
        }
    }

    pub fn handle(&mut self, now: Now, input: Input, out: &mut Outbox) {
        if let Some(input) = self.offer_to_service(now, input) {
            self.tell_zab(now, input, out);
        }
        self.settle(now, out);
    }

    /// Gives the service what concerns clients, and returns what concerns ZAB. A link may be a
    /// client's or a peer's, and each side ignores the links that are not its own.
    fn offer_to_service(&mut self, now: Now, input: Input) -> Option<ZabInput<ZooKeeper>> {
        Some(match input {
            Input::Accepted { link, port: Port::Client, from } => {
                self.service.client_accepted(now, link, from, &mut self.effects);
                return None;
            }
            Input::Certified(link, subject) => {
                self.service.client_certified(link, &subject);
                return None;
            }
            Input::Frame(link, frame) => {
                self.service.client_frame(now, link, frame, &mut self.effects);
                return None;
            }
            Input::Closed(link) => {
                self.service.client_closed(link);
                ZabInput::Closed(link)
            }
            Input::Progress(link) => {
                self.service.client_is_alive(now, link);
                ZabInput::Progress(link)
            }
            Input::Timeout => match self.deadline().filter(|(at, _)| *at <= now.time)? {
                (_, Timer::App) => {
                    self.service.timeout(now, &mut self.effects);
                    return None;
                }
                (_, timer) => ZabInput::Timeout(timer),
            },
            Input::Start => ZabInput::Start,
            Input::Accepted { link, port, .. } => ZabInput::Accepted(link, port),
            Input::Connected(link) => ZabInput::Connected(link),
            Input::Message(link, message) => ZabInput::Message(link, message),
            Input::Datagram(from, datagram) => ZabInput::Datagram(from, datagram),
            Input::Durable(seq) => ZabInput::Durable(seq),
            Input::Truncated(replayed) => ZabInput::Truncated(replayed),
            Input::LogRead(link, log) => ZabInput::LogRead(link, log),
        })
    }

    /// When to send [`Input::Timeout`]. Each timeout handles one timer, so ask again after it.
    pub fn deadline(&self) -> Option<(Time, Timer)> {
        let sessions = self.service.deadline().map(|at| (at, Timer::App));
        self.zab.deadline().into_iter().chain(sessions).min()
    }

    pub fn config(&self) -> &Config {
        self.zab.config()
    }

    pub fn state(&self) -> State {
        self.zab.state()
    }

    pub fn is_serving(&self) -> bool {
        self.zab.phase() == Phase::Broadcast
    }

    pub fn status(&self) -> Status {
        self.zab.status()
    }

    pub fn quorums(&self) -> &Quorums {
        self.zab.quorums()
    }

    pub fn history(&self) -> &History {
        self.zab.history()
    }

    pub fn service(&self) -> &Service {
        &self.service
    }

    /// Lets ZAB act. Its outputs and reasons go into `out`, and its events wait for `settle`.
    fn with_zab<T>(
        &mut self,
        out: &mut Outbox,
        act: impl FnOnce(&mut Zab<ZooKeeper>, &Database, &mut ZabOutbox) -> T,
    ) -> T {
        mem::swap(&mut self.from_zab.reasons, &mut out.reasons);
        let result = act(&mut self.zab, self.service.database(), &mut self.from_zab);
        mem::swap(&mut self.from_zab.reasons, &mut out.reasons);
        out.outputs.extend(self.from_zab.outputs.drain(..).map(Output::from));
        result
    }

    fn tell_zab(&mut self, now: Now, input: ZabInput<ZooKeeper>, out: &mut Outbox) {
        self.with_zab(out, |zab, database, out| zab.handle(now.time, input, database, out));
    }

    /// Passes events from ZAB to the service, and effects back, until none are left.
    fn settle(&mut self, now: Now, out: &mut Outbox) {
        let mut applied = false;
        loop {
            while let Some(event) = self.from_zab.events.pop_front() {
                applied |= matches!(event, Event::Apply(_));
                self.on_event(now, event, out);
            }
            if self.effects.is_empty() {
                break;
            }
            let mut effects = mem::take(&mut self.effects);
            effects.drain(..).for_each(|effect| self.on_effect(now, effect, out));
            effects.append(&mut self.effects);
            self.effects = effects;
        }
        self.effects.shrink_to(USUAL_BURST);
        self.from_zab.events.shrink_to(USUAL_BURST);
        self.from_zab.outputs.shrink_to(USUAL_BURST);
        if applied {
            self.with_zab(out, |zab, database, out| zab.snapshot_if_due(now.time, database, out));
        }
    }

    fn on_event(&mut self, now: Now, event: Event<ZooKeeper>, out: &mut Outbox) {
        match event {
            Event::Apply(txn) => self.service.apply(now, &txn, &mut self.effects),
            Event::Replace(database) => self.service.replace_database(*database),
            Event::StartServing(term) => self.service.start_serving(now, term),
            Event::StopServing => self.service.stop_serving(&mut self.effects),
            Event::Activated(roster) => self.service.set_roster(roster),
            Event::Shared(keys) => self.service.set_keys(keys),
            Event::Flushed => self.service.synced(&mut self.effects),
            Event::Request(origin, request) => self.submit(now, origin, request, out),
            Event::Pinged(zxid) => {
                let touches = self.service.take_touches();
                self.tell_zab(now, ZabInput::Echo(zxid, touches), out);
            }
            Event::Echo(touches) => self.service.touch(now, &touches),
            Event::Aside(origin, Aside::Revalidate(touch)) => {
                self.revalidate(now, origin, touch, out)
            }
            Event::Aside(_, Aside::Revalidated { session, valid }) => {
                self.service.revalidated(now, session, valid, &mut self.effects);
            }
            Event::ApachePeer(peer) if self.service.config().passwords == Passwords::Secret => {
                out.reasons.explain(Decision::App(ServiceDecision::PasswordsDiffer { peer }));
            }
            Event::ApachePeer(_) => {}
        }
    }

    fn on_effect(&mut self, now: Now, effect: Effect, out: &mut Outbox) {
        let here = Origin::local(self.config().id);
        match effect {
            Effect::Reply(link, frame) => out.outputs.push(Output::Reply(link, frame)),
            Effect::Event { to, frame } => out.outputs.push(Output::Event { to, frame }),
            Effect::Refused(link, why) => out.outputs.push(Output::Refused(link, why)),
            Effect::Close(link) => out.outputs.push(Output::Close(link)),
            Effect::Submit(request) => self.submit(now, here, request, out),
            Effect::Revalidate(touch) if self.state() == State::Leading => {
                self.from_zab.events.push_back(Event::Aside(here, Aside::Revalidate(touch)));
            }
            Effect::Revalidate(touch) => {
                self.tell_zab(now, ZabInput::Aside(None, Aside::Revalidate(touch)), out);
            }
            Effect::Expired(Touch { session, timeout_ms }) => {
                let expired = ServiceDecision::SessionExpired { session, timeout_ms };
                out.reasons.explain_txn(|| Decision::App(expired));
            }
        }
    }

    /// On the leader, answers whether a session may resume at `origin`.
    fn revalidate(&mut self, now: Now, origin: Origin, touch: Touch, out: &mut Outbox) {
        let valid = self.service.revalidate(now, origin.server, touch);
        let answer = Aside::Revalidated { session: touch.session, valid };
        match origin.link {
            Some(link) => self.tell_zab(now, ZabInput::Aside(Some(link), answer), out),
            None => self.from_zab.events.push_back(Event::Aside(origin, answer)),
        }
    }

    /// A learner forwards a write or a `sync`. The leader makes a transaction of a write.
    fn submit(&mut self, now: Now, origin: Origin, request: Request, out: &mut Outbox) {
        let Request { session, op, .. } = request;
        if let Some(leader) = self.zab.followed() {
            let forwarded = ServiceDecision::Forwarded { leader, session, op };
            out.reasons.explain_txn(|| Decision::App(forwarded));
            return self.tell_zab(now, ZabInput::Forward(request), out);
        }
        if request.is_sync() {
            return self.tell_zab(now, ZabInput::Flush(origin), out);
        }
        // Without a zxid, our role has just ended and the client is being disconnected.
        let zxid = self.with_zab(out, |zab, database, out| zab.next_zxid(now.time, database, out));
        let Some(zxid) = zxid else { return };
        let config = self.zab.config();
        let ensemble = (op == op::RECONFIG && config.reconfig_enabled)
            .then(|| Ensemble { config, synced: self.zab.synced() });
        let txn = self.service.prepare(now, origin.server, &request, zxid, ensemble);
        let proposed = ServiceDecision::Proposed { zxid, origin: origin.server, session, op };
        out.reasons.explain_txn(|| Decision::App(proposed));
        self.tell_zab(now, ZabInput::Propose(txn), out);
    }
}
