//! Watches one member by polling, or through its inspector if it is a zabscope server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::task::AbortHandle;
use tokio::time::sleep;
use zabscope_node::{Notification, Phase, Port, ServerId, State, Status, Tally};
use zabscope_trace::Evidence;
use zabscope_trace::observed::{Guard, Load, Probe, QuorumRule};

use super::answers::{Introduction, Mntr, Srvr, is_refusal, member_list};
use super::ask::{self, Asker, ElectionPort};
use super::plan::Target;
use super::{Board, FirstLook, RARELY};
use crate::config::Address;
use crate::daemon::inspector::bridge::Bridge;
use crate::terminal::remark;

/// Turns between election-port queries while the member is not serving. Each query adds lines to
/// Apache's log.
const ASK_WHILE_OUT: u32 = 2;
/// Turns between queries when only the election port answers, and the member is not LOOKING.
const ASK_WHILE_SETTLED: u32 = 5;
/// Turns between `mntr`s. The shorter is for a server that counts its reads there.
const MNTR_EVERY: [u32; 2] = [2, 10];
/// A starting server opens its election port this long after its client port, at the most.
const PORTS_APART: Duration = Duration::from_millis(2500);

pub struct Watcher {
    board: Board,
    id: ServerId,
    target: Target,
    pace: Duration,
    /// `None` if its address is unknown, or it takes no questions from strangers.
    election: Option<ElectionPort>,
    /// When its guarded election port last accepted a connection.
    listened: Option<Instant>,
    /// Increases each time that we lose sight of the member, which we take for a restart.
    boot: u64,
    seen: Seen,
    /// The bridge to the member's inspector. `streaming` says whether it is delivering records.
    bridge: Option<(Address, AbortHandle)>,
    streaming: Arc<AtomicBool>,
    knocked: Option<Instant>,
}

/// What we know about the member's current run.
#[derive(Default)]
struct Seen {
    turns: u32,
    srvr: Option<Srvr>,
    mntr: Option<Mntr>,
    mntr_is_blocked: bool,
    report: Option<Notification>,
    introduction: Introduction,
    /// The turn of the last question on the election port, and the board's count of changes.
    asked: Option<(u32, u64)>,
    published: Option<Status>,
    /// When its election port began to fail although its client port answers.
    deaf_since: Option<Instant>,
    /// The words that we have sent, which it counts as requests.
    words: u64,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.bridge.iter().for_each(|(_, task)| task.abort());
    }
}

impl Watcher {
    pub fn new(board: Board, id: ServerId, target: Target, asker: Asker, pace: Duration) -> Self {
        let may_ask =
            !target.election.is_empty() && !board.shared().survey.guarded.contains_key(&id);
        let election = may_ask
            .then(|| ElectionPort::new(target.election.clone(), asker, board.keys.peers.clone()));
        let boot = board.boot;
        let (seen, streaming) = Default::default();
        Self {
            board,
            id,
            target,
            pace,
            election,
            listened: None,
            boot,
            seen,
            bridge: None,
            streaming,
            knocked: None,
        }
    }

    pub async fn run(mut self, first_look: FirstLook) {
        self.turn(&first_look).await;
        drop(first_look);
        loop {
            sleep(self.pace).await;
            self.turn(&FirstLook::default()).await;
        }
    }

    async fn turn(&mut self, first_look: &FirstLook) {
        let before = self.seen.srvr.map(|srvr| srvr.state);
        // On the first turn, query both ports at once, so that a silent host costs one timeout.
        let early = self.election.as_mut().filter(|_| self.seen.turns == 0);
        let (srvr, mut answer) = tokio::join!(
            async {
                Some(
                    ask::word(
                        self.target.client.as_ref()?,
                        self.board.keys.clients.as_ref(),
                        "srvr",
                    )
                    .await
                    .map(|text| Srvr::parse(&text)),
                )
            },
            async { Some(early?.ask().await) },
        );
        if let Some(why) = srvr.as_ref().and_then(|outcome| outcome.tls_failure.as_ref()) {
            remark(format_args!("note: cannot ask the client port of server {}: {why}", self.id));
            self.target.client = None;
        }
        if let Some((address, outcome)) = self.target.client.as_ref().zip(srvr.as_ref())
            && (outcome.answer.is_ok() || !self.target.client_is_guessed)
        {
            self.board.note_probe(outcome.probe(self.id, Port::Client, address, true));
            self.target.client_is_guessed = false;
        }
        self.seen.srvr = srvr.and_then(|outcome| outcome.answer.ok());
        self.seen.words += 1;
        let changed = before != self.seen.srvr.map(|srvr| srvr.state);
        if answer.is_none()
            && (changed || self.is_question_due())
            && let Some(port) = &mut self.election
        {
            answer = Some(port.ask().await);
        }

        let mut evidence = self.seen.srvr.map(|_| Evidence::Srvr);
        if let Some(outcome) = answer {
            self.take_answer(outcome, first_look);
            let serves = self.seen.srvr.is_some_and(|srvr| srvr.state.is_some());
            evidence =
                self.seen.report.filter(|_| !serves).map(|_| Evidence::ElectionPort).or(evidence);
        }
        if self.seen.srvr.is_none() && self.seen.report.is_none() {
            self.knock_on_guarded_port().await;
            return self.lose_sight();
        }
        if self.election.is_none() && self.seen.turns == 0 {
            self.listened = None;
            self.board.amend(|survey| survey.forget(self.id, Port::Election));
        }
        // Publish now, so that a serving member appears before the slower queries are made.
        self.publish(evidence);
        if self.ask_more(changed).await {
            self.publish(Some(Evidence::Mntr));
        }
        self.follow_inspector(first_look);
        self.knock_on_quorum_port().await;
        self.seen.turns += 1;
    }

    fn is_question_due(&mut self) -> bool {
        let Some((turn, changes)) = self.seen.asked else { return true };
        if self.seen.deaf_since.is_some_and(|since| since.elapsed() < PORTS_APART + 2 * self.pace) {
            return true;
        }
        let (waited, connected) = (
            self.seen.turns - turn,
            self.election.as_mut().is_some_and(ElectionPort::is_connected),
        );
        let shared = self.board.shared();
        match (self.seen.srvr, self.seen.report) {
            // Ask a serving member again if it changed leaders between two turns, or if its
            // election port was down. A leader whose list can change is asked for that list.
            (Some(Srvr { state: Some(state), .. }), report) => match report {
                _ if state == State::Leading
                    && self.seen.introduction.numbered_list().is_some() =>
                {
                    waited >= ASK_WHILE_SETTLED
                }
                Some(report) => report.vote.peer_epoch < shared.epoch && shared.changes != changes,
                None => self.pace * waited >= RARELY,
            },
            (None, _) if !connected || shared.changes != changes => true,
            (None, Some(report)) if report.state != State::Looking => waited >= ASK_WHILE_SETTLED,
            _ => waited >= ASK_WHILE_OUT,
        }
    }

    fn take_answer(
        &mut self,
        outcome: ask::Outcome<(Notification, String)>,
        first_look: &FirstLook,
    ) {
        let address = self.target.election[0].clone();
        let others_are_guarded = !self.board.shared().survey.guarded.is_empty();
        let is_alive =
            self.seen.srvr.is_some() || (self.target.client.is_none() && others_are_guarded);
        if let Some(why) = &outcome.tls_failure {
            remark(format_args!("note: cannot ask the election port of server {}: {why}", self.id));
        }
        let is_shut = outcome.hung_up && is_alive && self.seen.introduction.servers.is_empty();
        if let Some(guard) =
            outcome.tls_failure.as_ref().map(|_| Guard::Tls).or(is_shut.then_some(Guard::HungUp))
        {
            // Each further question would only add an error to its log.
            (self.election, self.seen.report) = (None, None);
            return self.board.amend(|survey| {
                survey.guarded.insert(self.id, guard);
                survey.forget(self.id, Port::Election);
            });
        }
        let is_deaf = outcome.answer.is_err() && self.seen.srvr.is_some();
        self.seen.deaf_since = is_deaf.then(|| self.seen.deaf_since.unwrap_or_else(Instant::now));
        let provisional = self.seen.deaf_since.is_some_and(|since| since.elapsed() < PORTS_APART);
        let probe = outcome.probe(self.id, Port::Election, &address, true);
        self.board.note_probe(Probe { provisional, ..probe });
        self.seen.asked = Some((self.seen.turns, self.board.shared().changes));
        self.seen.report = outcome.answer.as_ref().ok().map(|(report, _)| *report);
        let Ok((_, text)) = &outcome.answer else { return };
        let source = format!("server.{} ({address})", self.id);
        self.take_introduction(Introduction::parse(text, &outcome));
        // ZooKeeper 3.4 sends no list.
        let introduction = &self.seen.introduction;
        if !introduction.servers.is_empty() {
            let list = member_list(
                source,
                false,
                Some(self.id),
                introduction.version,
                &introduction.servers,
            );
            self.board.note_list(list, first_look);
        }
        if introduction.numbered_list().is_some() {
            let _ = self.board.lists.send((introduction.clone(), first_look.clone()));
        }
    }

    fn take_introduction(&mut self, introduction: Introduction) {
        self.board.amend(|survey| {
            survey.notices.insert(self.id, introduction.notices.clone());
            survey.notices.retain(|_, notices| !notices.is_empty());
            if matches!(introduction.quorums, QuorumRule::Groups(_)) {
                survey.quorums = introduction.quorums.clone();
            }
        });
        self.seen.introduction = introduction;
    }

    /// Sends `zabs` and `mntr` when due. Returns whether `mntr` told us anything.
    async fn ask_more(&mut self, changed: bool) -> bool {
        let Some((address, srvr)) = self.target.client.clone().zip(self.seen.srvr) else {
            return false;
        };
        if changed && srvr.is_zabscope && self.seen.report.is_none() {
            let outcome = ask::word(&address, self.board.keys.clients.as_ref(), "zabs").await;
            let text = outcome.answer.as_deref().unwrap_or_default();
            self.take_introduction(Introduction::parse(text, &outcome));
        }
        let every = MNTR_EVERY[usize::from(self.seen.mntr.and_then(|it| it.work).is_none())];
        let is_due =
            (changed || self.seen.turns.is_multiple_of(every)) && !self.seen.mntr_is_blocked;
        self.seen.words += u64::from(is_due);
        if changed {
            self.seen.mntr = None;
        }
        let answer = match is_due {
            true => ask::word(&address, self.board.keys.clients.as_ref(), "mntr").await.answer.ok(),
            false => None,
        };
        if let Some(text) = &answer {
            self.seen.mntr_is_blocked = is_refusal(text);
            self.seen.mntr = text.starts_with("zk_").then(|| Mntr::parse(text));
        }
        let Seen { mntr, mntr_is_blocked, .. } = self.seen;
        self.board.amend(|survey| {
            for (set, holds) in [
                (&mut survey.mntr_blocked, mntr_is_blocked),
                (&mut survey.standalone, srvr.standalone),
            ] {
                set.remove(&self.id);
                set.extend(holds.then_some(self.id));
            }
            survey.max_fsync_ms.extend(mntr.and_then(|mntr| Some((self.id, mntr.max_fsync_ms?))));
        });
        answer.is_some() && mntr.is_some()
    }

    fn status(&self) -> Status {
        let Seen { srvr, report, mntr, .. } = self.seen;
        let serving_as = srvr.and_then(|srvr| srvr.state);
        let state = serving_as.or(report.map(|report| report.state));
        let report = report.filter(|report| Some(report.state) == state);
        // A LOOKING server answers with the vote that it last decided on, not its proposal.
        let vote = report.filter(|report| report.state != State::Looking).map(|report| report.vote);
        let last_zxid = srvr.and_then(|srvr| srvr.zxid);
        let phase = match (serving_as, state) {
            (Some(_), _) => Some(Phase::Broadcast),
            (None, Some(State::Looking)) => Some(Phase::Election),
            // Discovery and sync look alike from outside. Without `srvr`, serving looks the same
            // too, so the phase is unknown.
            (None, settled) => settled.and(srvr).map(|_| Phase::Discovery),
        };
        let current_epoch = match serving_as {
            Some(State::Leading) => last_zxid.map(|zxid| zxid.epoch()),
            _ => vote.filter(|_| phase != Some(Phase::Discovery)).map(|vote| vote.peer_epoch),
        };
        let voters = self.seen.introduction.servers.values().filter(|member| !member.observer);
        let is_majority = self.seen.introduction.quorums == QuorumRule::Majority;
        let need = Some(voters.count() as u32).filter(|n| *n > 0 && is_majority).map(|n| n / 2 + 1);
        let synced = mntr
            .and_then(|mntr| mntr.synced_followers)
            .filter(|_| serving_as == Some(State::Leading));
        let tally =
            synced.zip(need).map(|(synced, need)| Tally::of_voters(synced.saturating_add(1), need));
        let round = report.map(|report| report.round);
        let members = self.seen.introduction.numbered_list();
        Status {
            state,
            phase,
            round,
            vote,
            current_epoch,
            last_zxid,
            tally,
            members,
            ..Status::default()
        }
    }

    /// `evidence` is `None` on a turn that asked nothing.
    fn publish(&mut self, evidence: Option<Evidence>) {
        let Some(evidence) = evidence else { return };
        let status = self.status();
        let gist = Status { last_zxid: None, tally: None, ..status.clone() };
        let changed = self.seen.published.replace(gist.clone()) != Some(gist);
        if changed {
            let mut shared = self.board.shared();
            shared.changes += 1;
            let led = status.current_epoch.filter(|_| status.state == Some(State::Leading));
            shared.epoch = led.unwrap_or(shared.epoch);
        }
        if !self.streaming.load(Ordering::Relaxed) {
            self.board.publish_status(
                self.id,
                self.boot,
                evidence,
                status,
                changed,
                self.load(evidence),
            );
        }
    }

    /// From `mntr` if that tells reads apart, and otherwise from `srvr`.
    fn load(&self, evidence: Evidence) -> Option<Load> {
        let mut load = self.seen.srvr?.load?;
        load.requests = load.requests.saturating_sub(self.seen.words);
        match (self.seen.mntr.and_then(|mntr| mntr.work), evidence) {
            (Some((reads, latency)), Evidence::Mntr) => {
                Some(Load { reads: Some(reads), latency, ..load })
            }
            (None, Evidence::Srvr) => Some(load),
            _ => None,
        }
    }

    /// A refused connection shows that the member is not running, and costs it nothing. An accepted
    /// one adds a line to its log, so it is seldom repeated.
    async fn knock_on_guarded_port(&mut self) {
        let is_due = self.listened.is_none_or(|at| at.elapsed() >= RARELY);
        if let Some(address) =
            self.target.election.first().filter(|_| self.election.is_none() && is_due)
        {
            let outcome = ask::knock(&self.target.election).await;
            self.listened = outcome.answer.is_ok().then(Instant::now);
            self.board.note_probe(outcome.probe(self.id, Port::Election, address, true));
        }
    }

    fn lose_sight(&mut self) {
        if std::mem::take(&mut self.seen).published.is_some() {
            self.boot += 1;
            self.board.shared().changes += 1;
        }
        if !self.streaming.load(Ordering::Relaxed) {
            self.board.feed.lose_sight_of(self.id);
        }
    }

    fn follow_inspector(&mut self, first_look: &FirstLook) {
        let Some(address) = self.seen.introduction.inspector.clone() else { return };
        if self.bridge.as_ref().is_some_and(|(followed, _)| *followed == address) {
            return;
        }
        let (feed, id, pace) = (self.board.feed.clone(), self.id, self.pace);
        let (streaming, mut first_look) = (self.streaming.clone(), Some(first_look.clone()));
        let mut bridge = Bridge::new(feed.clone(), id, address.to_string());
        let host = self.target.election.first().unwrap_or(&address).host.clone();
        bridge.tls = self.board.keys.http.clone().map(|tls| (tls, host));
        let task = tokio::spawn(async move {
            loop {
                let mut delivers = |_: &mut _| {
                    streaming.store(true, Ordering::Relaxed);
                    first_look.take();
                };
                // If the bridge fails for any reason, the next turn falls back to polling.
                let _ = bridge.copy(&mut delivers).await;
                first_look.take();
                if streaming.swap(false, Ordering::Relaxed) {
                    feed.lose_sight_of(id);
                }
                sleep(pace).await;
            }
        });
        if let Some((_, old)) = self.bridge.replace((address, task.abort_handle())) {
            old.abort();
            self.streaming.store(false, Ordering::Relaxed);
        }
    }

    /// If the member finishes its election but never syncs, checks whether its leader's quorum port
    /// is open.
    async fn knock_on_quorum_port(&mut self) {
        let is_out = self.seen.turns >= ASK_WHILE_OUT
            && self.seen.srvr.is_some_and(|srvr| srvr.state.is_none());
        let settled = self.seen.report.filter(|report| is_out && report.state != State::Looking);
        let Some(leader) = settled.map(|report| report.vote.leader) else { return };
        let line = self.seen.introduction.servers.get(&leader);
        let address = line.map(|line| line.address(Port::Quorum)).filter(|at| !at.is_wildcard());
        if let Some(address) =
            address.filter(|_| self.knocked.is_none_or(|at| at.elapsed() >= RARELY))
        {
            self.knocked = Some(Instant::now());
            self.board.note_probe(ask::knock(std::slice::from_ref(&address)).await.probe(
                leader,
                Port::Quorum,
                &address,
                false,
            ));
        }
    }
}
