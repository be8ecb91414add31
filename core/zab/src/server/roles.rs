//! Moves a server from one role to the next, and hands each input to its present role.
//!
//! ```text
//!                            +--> Leading ---+
//!  Preparing --> Looking ----+               +--> Preparing ...
//!                            +--> Learning --+
//! ```

use std::collections::BTreeMap;
use std::time::Duration;

use crate::context::{Cx, Local, Outcome, RoleEnded};
use crate::decision::Dropped;
use crate::discovery::{EarlyLearners, turn_away};
use crate::election::older::{Older, Udp};
use crate::election::{self, FINALIZE_WAIT, Links, Looking};
use crate::role::{Leader, Learner};
use crate::time::millis;
use crate::{
    Algorithm, App, Config, Datagram, Decision, Event, Input, LearnerInfo, LinkId, Membership,
    Message, Notification, Packet, Phase, Port, Replayed, ServerId, State, Status, Time, Timer,
    Vote, Zxid,
};

/// The pause before an election, when two roles in a row have ended before serving. It doubles with
/// each further one, so that a server which its leader cannot take does not dial in a tight loop.
const FIRST_BACK_OFF: Duration = Duration::from_millis(25);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Roles<A: App> {
    role: Role<A>,
    election_links: Links,
    /// In place of the links, under the older elections.
    udp: Udp,
    early_learners: EarlyLearners,
    /// Each voter's newest notification that came between two elections, for the next one to read.
    unread: BTreeMap<ServerId, (Time, Notification)>,
    /// How many roles in a row have ended before serving.
    failed_attempts: u32,
}

#[derive(Clone, Debug)]
enum Role<A: App> {
    /// LOOKING, but not yet voting. The disk queue must be empty first, so that our vote describes
    /// exactly the history that is on our disk (ZOOKEEPER-4712).
    Preparing {
        pause_until: Option<Time>,
        lost_leader: Option<ServerId>,
    },
    /// The same wait, when the next leader has been named already.
    HandedTo(ServerId),
    Looking(Looking),
    LookingOverUdp(Older),
    Leading(Leader<A>),
    Learning(Learner<A>),
}

impl<A: App> Default for Roles<A> {
    fn default() -> Self {
        Self {
            role: Role::Preparing { pause_until: None, lost_leader: None },
            election_links: Links::default(),
            udp: Udp::default(),
            early_learners: EarlyLearners::default(),
            unread: BTreeMap::new(),
            failed_attempts: 0,
        }
    }
}

/// From one role to the next.
impl<A: App> Roles<A> {
    fn start(&mut self, cx: &mut Cx<A>) {
        if cx.config().is_standalone() {
            self.role = Role::Leading(Leader::standalone(cx));
            return;
        }
        if let Some(loss) = cx.local.trust.loss() {
            cx.explain(Decision::DataLost { loss });
        }
        self.look_when_ready(cx);
    }

    fn look_when_ready(&mut self, cx: &mut Cx<A>) {
        match self.role {
            _ if !cx.local.disk.is_drained() => return,
            Role::HandedTo(leader) => self.take_over(leader, cx),
            Role::Preparing { pause_until: None, .. }
                if cx.config().election_alg != Algorithm::Fast =>
            {
                let (older, winner) = Older::start(&mut self.udp, cx);
                self.role = Role::LookingOverUdp(older);
                self.take_role(winner, cx);
            }
            Role::Preparing { pause_until: None, lost_leader } => {
                let (looking, winner) = Looking::start(lost_leader, &mut self.election_links, cx);
                self.role = Role::Looking(looking);
                self.take_role(winner, cx);
            }
            _ => return,
        }
        for (from, (_, notification)) in std::mem::take(&mut self.unread) {
            self.on_notification(from, notification, cx);
        }
    }

    /// If the election has a winner, we lead or follow.
    fn take_role(&mut self, winner: Option<Vote>, cx: &mut Cx<A>) {
        let Some(vote) = winner else { return };
        let state = state_under(vote.leader, cx.config());
        cx.explain(Decision::Elected { vote, round: cx.local.round, state });
        self.lead_or_follow(vote, cx);
    }

    /// The same without an election, for the leader that the last one has named.
    fn take_over(&mut self, leader: ServerId, cx: &mut Cx<A>) {
        cx.explain(Decision::HandedOver { leader, state: state_under(leader, cx.config()) });
        let (zxid, peer_epoch) = (cx.local.history.last(), cx.local.disk.current_epoch());
        self.lead_or_follow(Vote { leader, zxid, peer_epoch }, cx);
    }

    fn lead_or_follow(&mut self, vote: Vote, cx: &mut Cx<A>) {
        cx.local.decided = vote;
        self.role = match vote.leader == cx.id() {
            true => Role::Leading(Leader::start(cx)),
            false => Role::Learning(Learner::start(vote.leader, cx)),
        };
        for (link, info) in self.early_learners.take_held() {
            let outcome = self.on_learner_info(link, info, cx);
            self.end_role_if(outcome, cx);
        }
    }

    /// If the role has ended, closes its links and prepares the next election.
    fn end_role_if(&mut self, outcome: Outcome, cx: &mut Cx<A>) {
        let Err(ended) = outcome else { return };
        let mut lost_leader = None;
        match &self.role {
            Role::Leading(leader) => leader.learners.keys().for_each(|&link| cx.close(link)),
            Role::Learning(learner) => {
                cx.close(learner.link);
                lost_leader = Some(learner.leader);
            }
            _ => {}
        }
        let served = self.phase() == Phase::Broadcast;
        self.failed_attempts = if served { 0 } else { self.failed_attempts.saturating_add(1) };
        cx.tell_app(Event::StopServing);
        // As after a restart, the state takes in the whole log, committed or not. No client sees it
        // before the next leader has either committed those transactions or had them cut off.
        while cx.apply_next().is_some() {}
        self.unread.retain(|_, (at, _)| cx.now - *at < FINALIZE_WAIT);
        if let RoleEnded::HandedTo(leader) = ended {
            self.role = Role::HandedTo(leader);
            return self.look_when_ready(cx);
        }
        let pause = self.pause_before_election(cx.config());
        if let Some(pause) = pause {
            let failed_attempts = self.failed_attempts;
            cx.explain(Decision::ElectionDelayed { wait_ms: millis(pause), failed_attempts });
        }
        self.role = Role::Preparing { pause_until: pause.map(|pause| cx.now + pause), lost_leader };
        self.look_when_ready(cx);
    }

    fn pause_before_election(&self, config: &Config) -> Option<Duration> {
        let back_off = self.failed_attempts.checked_sub(2);
        let back_off = back_off.map(|n| (FIRST_BACK_OFF * (1 << n.min(8))).min(LONGEST_BACK_OFF));
        // Observers let the voters go first. Apache picks this pause at random, below 200 ms.
        let stagger = Duration::from_millis(100 + config.id.0.rem_euclid(10).unsigned_abs() * 10);
        back_off.max(config.is_observer().then_some(stagger))
    }
}

/// Each input to the role that it concerns.
impl<A: App> Roles<A> {
    pub fn handle(&mut self, input: Input<A>, cx: &mut Cx<A>) {
        let outcome = self.route(input, cx);
        self.end_role_if(outcome, cx);
    }

    fn route(&mut self, input: Input<A>, cx: &mut Cx<A>) -> Outcome {
        use Role::{Leading, Learning};
        let links = &mut self.election_links;
        match (input, &mut self.role) {
            (Input::Start, _) => self.start(cx),
            (Input::Timeout(timer), _) => return self.on_timeout(timer, cx),

            (Input::Accepted(link, Port::Election), _) => links.accepted(link, cx),
            (Input::Accepted(link, _), _) => self.early_learners.accepted(link, cx),
            (Input::Connected(link), _) if links.owns(link) => links.connected(link, cx),
            (Input::Connected(link), Learning(it)) if link == it.link => it.on_connected(cx),
            (Input::Closed(link), _) => return self.on_closed(link, cx),
            (Input::Message(link, message), _) => return self.on_message(link, message, cx),
            (Input::Datagram(from, datagram), _) => self.on_datagram(from, datagram, cx),
            (Input::Progress(link), Leading(it)) => it.on_progress(link, cx),
            (Input::Progress(link), Learning(it)) if link == it.link => it.last_heard = cx.now,

            (Input::Durable(seq), role) => {
                cx.local.disk.advance(seq);
                match role {
                    Leading(leader) => return leader.on_durable(cx),
                    Learning(learner) => learner.on_durable(cx),
                    _ => self.look_when_ready(cx),
                }
            }
            (Input::Truncated(replayed), _) => return self.on_truncated(replayed, cx),
            (Input::LogRead(link, log), Leading(it)) => it.on_log_read(link, log, cx),

            (Input::Propose(txn), Leading(it)) => return it.propose(txn, cx),
            (Input::Flush(origin), Leading(it)) => it.flush(origin, cx),
            (Input::Forward(request), Learning(it)) => it.tell_leader(Packet::Request(request), cx),
            (Input::Aside(Some(link), aside), _) => cx.send(link, Packet::Aside(aside)),
            (Input::Aside(None, aside), Learning(it)) => it.tell_leader(Packet::Aside(aside), cx),
            (Input::Echo(zxid, echo), Learning(it)) => {
                it.tell_leader(Packet::PingEcho(zxid, echo), cx);
            }
            // The input was meant for a role that has ended since.
            _ => {}
        }
        Ok(())
    }

    pub fn next_zxid(&mut self, cx: &mut Cx<A>) -> Option<Zxid> {
        let Role::Leading(leader) = &self.role else { return None };
        leader.next_zxid(cx).unwrap_or_else(|ended| {
            self.end_role_if(Err(ended), cx);
            None
        })
    }

    fn on_message(&mut self, link: LinkId, message: Message<A>, cx: &mut Cx<A>) -> Outcome {
        if self.election_links.owns(link) {
            if let Some((from, notification, lists)) =
                self.election_links.receive(link, message, cx)
            {
                lists
                    .iter()
                    .for_each(|lists| self.on_member_lists(from, notification.state, lists, cx));
                if cx.local.takes_votes_from(from)
                    || election::needs_answer(notification, lists, cx)
                {
                    self.on_notification(from, notification, cx);
                }
            }
            return Ok(());
        }
        let is_first = self.early_learners.remove(link);
        match (message, &mut self.role) {
            (Message::Packet(Packet::LearnerInfo(info)), _) if is_first => {
                return self.on_learner_info(link, info, cx);
            }
            _ if is_first => cx.close(link),
            (Message::Packet(packet), Role::Leading(it)) => return it.receive(link, packet, cx),
            (Message::Packet(packet), Role::Learning(it)) => return it.receive(link, packet, cx),
            _ => {}
        }
        Ok(())
    }

    fn on_member_lists(
        &mut self,
        from: ServerId,
        theirs: State,
        lists: &Membership,
        cx: &mut Cx<A>,
    ) {
        match &self.role {
            Role::Preparing { .. } => _ = cx.hear_of_members(from, lists),
            // We may be the only voter of its old list that is left, and observers answer no votes.
            Role::Learning(_)
                if theirs == State::Looking
                    && cx.config().is_observer()
                    && cx.local.takes_votes_from(from)
                    && cx.has_newer_list_than(lists) =>
            {
                let reply = Notification {
                    state: State::Observing,
                    round: cx.local.round,
                    vote: cx.local.decided,
                };
                self.election_links.send(from, reply, cx);
            }
            Role::Looking(looking) if cx.hear_of_members(from, lists) => {
                self.role =
                    Role::Preparing { pause_until: None, lost_leader: looking.lost_leader() };
                self.look_when_ready(cx);
            }
            // A server that has a leader takes its lists from that leader alone.
            _ => {}
        }
    }

    fn on_datagram(&mut self, from: ServerId, datagram: Datagram, cx: &mut Cx<A>) {
        let state = self.state(cx.config());
        match &mut self.role {
            Role::LookingOverUdp(older) => {
                let winner = older.receive(from, datagram, &mut self.udp, cx);
                self.take_role(winner, cx);
            }
            Role::Leading(_) | Role::Learning(_) => self.udp.answer(from, datagram, state, cx),
            _ => {}
        }
    }

    fn on_notification(&mut self, from: ServerId, n: Notification, cx: &mut Cx<A>) {
        let (state, round) = (self.state(cx.config()), cx.local.round);
        let reply = Notification { state, round, vote: cx.local.decided };
        let links = &mut self.election_links;
        if !cx.local.takes_votes_from(from) {
            return election::answer_non_voter(from, reply, links, cx);
        }
        if cx.local.heard.insert(from)
            && let Role::Learning(learner) = &self.role
        {
            learner.update_bulletin(cx);
        }
        match &mut self.role {
            Role::Preparing { .. } | Role::HandedTo(_) => _ = self.unread.insert(from, (cx.now, n)),
            Role::LookingOverUdp(_) => {}
            Role::Looking(looking) => {
                let winner = looking.receive(from, n, links, cx);
                self.take_role(winner, cx);
            }
            Role::Leading(_) | Role::Learning(_) => {
                if election::should_answer(reply, from, n, &mut cx.out.reasons) {
                    links.send(from, reply, cx);
                    // The sender may have noticed the leader's death an instant before we do.
                    if cx.config().early_finalize && n.round > round {
                        self.unread.insert(from, (cx.now, n));
                    }
                }
            }
        }
    }

    fn on_learner_info(&mut self, link: LinkId, info: LearnerInfo, cx: &mut Cx<A>) -> Outcome {
        match &mut self.role {
            _ if !cx.local.lists(info.id) && !cx.config().reconfig_enabled => {
                turn_away(link, info, Dropped::NotAMember, cx);
            }
            _ if info.id == cx.id() => {
                cx.explain(Decision::DuplicateId { id: info.id });
                cx.close(link);
            }
            Role::Leading(leader) => return leader.on_learner_info(link, info, cx),
            // During a change of members, it may know before we do that we are to take over.
            Role::Learning(_) if cx.config().membership.next.is_none() => {
                turn_away(link, info, Dropped::NotLeading, cx);
            }
            _ => self.early_learners.hold(link, info, cx),
        }
        Ok(())
    }

    fn on_closed(&mut self, link: LinkId, cx: &mut Cx<A>) -> Outcome {
        self.election_links.closed(link, cx);
        self.early_learners.remove(link);
        match &mut self.role {
            Role::Preparing { .. } | Role::HandedTo(_) | Role::LookingOverUdp(_) => {}
            Role::Looking(looking) => {
                let winner = looking.skip_wait(&self.election_links, cx);
                self.take_role(winner, cx);
            }
            Role::Leading(leader) => leader.on_closed(link, cx),
            Role::Learning(learner) => return learner.on_closed(link, cx),
        }
        Ok(())
    }

    /// Memory must match the cut log, even if the role that asked for the cut has ended since.
    fn on_truncated(&mut self, replayed: Option<Box<Replayed<A>>>, cx: &mut Cx<A>) -> Outcome {
        let was_possible = replayed.is_some();
        if let Some(replayed) = replayed {
            let to = replayed.history.last();
            cx.explain(Decision::Truncated { to, dropped: cx.local.history.spans_after(to) });
            cx.local.history = replayed.history;
            cx.tell_app(Event::Replace(Box::new(replayed.state)));
        }
        let Role::Learning(learner) = &mut self.role else { return Ok(()) };
        let link = learner.link;
        let deferred = learner.on_truncated(was_possible, cx);
        deferred.into_iter().try_for_each(|packet| learner.receive(link, packet, cx))
    }

    pub fn deadline(&self, config: &Config) -> Option<(Time, Timer)> {
        let links = self.election_links.deadline().map(|at| (at, Timer::Connect));
        let repeat = self.udp.deadline().map(|at| (at, Timer::Repeat));
        let early = self.early_learners.deadline().map(|at| (at, Timer::Hold));
        [self.deadline_of_role(config), links, early, repeat].into_iter().flatten().min()
    }

    fn deadline_of_role(&self, config: &Config) -> Option<(Time, Timer)> {
        match &self.role {
            Role::Preparing { pause_until, .. } => pause_until.map(|at| (at, Timer::Pause)),
            Role::HandedTo(_) => None,
            Role::Looking(looking) => Some(looking.deadline()),
            Role::LookingOverUdp(older) => Some(older.deadline()),
            Role::Leading(leader) => leader.deadline(),
            Role::Learning(learner) => Some(learner.deadline(config)),
        }
    }

    fn on_timeout(&mut self, timer: Timer, cx: &mut Cx<A>) -> Outcome {
        match (timer, &mut self.role) {
            (Timer::Connect, _) => self.election_links.expire(cx),
            (Timer::Hold, _) => self.early_learners.expire(cx),
            (Timer::Repeat, role) => self.udp.repeat(matches!(role, Role::LookingOverUdp(_)), cx),
            (_, Role::HandedTo(_)) => {}
            (_, Role::LookingOverUdp(older)) => {
                let winner = older.timeout(&mut self.udp, cx);
                self.take_role(winner, cx);
            }
            (_, Role::Preparing { pause_until, .. }) => {
                *pause_until = None;
                self.look_when_ready(cx);
            }
            (_, Role::Looking(looking)) => {
                let winner = looking.timeout(&mut self.election_links, cx);
                self.take_role(winner, cx);
            }
            (_, Role::Leading(leader)) => return leader.on_timeout(cx),
            (_, Role::Learning(learner)) => return learner.on_timeout(cx),
        }
        Ok(())
    }

    pub fn state(&self, config: &Config) -> State {
        match self.role {
            Role::Leading(_) => State::Leading,
            Role::Learning(ref learner) => state_under(learner.leader, config),
            _ => State::Looking,
        }
    }

    pub fn phase(&self) -> Phase {
        match &self.role {
            Role::Leading(leader) => leader.phase(),
            Role::Learning(learner) => learner.phase(),
            _ => Phase::Election,
        }
    }

    pub fn describe(&self, local: &Local<A>, status: &mut Status) {
        status.deadline = self.deadline_of_role(&local.config);
        match &self.role {
            Role::Preparing { .. } | Role::HandedTo(_) => status.vote = None,
            Role::LookingOverUdp(older) => older.describe(local, status),
            Role::Looking(looking) => looking.describe(status),
            Role::Leading(leader) => leader.describe(local, status),
            Role::Learning(_) => {}
        }
    }
}

fn state_under(leader: ServerId, config: &Config) -> State {
    match config.is_observer() {
        _ if leader == config.id => State::Leading,
        true => State::Observing,
        false => State::Following,
    }
}
