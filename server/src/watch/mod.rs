//! Watches any ensemble from outside, for `attach` and `doctor`.
//!
//! It only reads: it opens no session, never votes, and dials only what the user or the
//! ensemble's own member lists name. What it learns becomes records in a [`Feed`].

mod answers;
mod ask;
mod data_dir;
mod plan;
mod targets;
mod watcher;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tokio::time::sleep;
use zabscope_node::{Epoch, Port, ServerId, Status, Time};
use zabscope_trace::observed::{Load, MemberList, Probe, Survey};
use zabscope_trace::{Cause, Evidence, Observation, Record};

use crate::config::Address;
use crate::daemon::inspector::{Feed, Source};
use crate::platform::wall_ms;
use crate::tls::Keys;
pub use ask::Asker;
use ask::ElectionPort;
pub use plan::Plan;
use targets::{News, Targets};

/// The interval between checks of what seldom changes: data directories, and addresses from other
/// member lists.
const RARELY: Duration = Duration::from_secs(60);
/// As long as a page waits before it calls its source lost.
const LONGEST_NAP: Duration = Duration::from_secs(4);
/// The most extra addresses to probe, from member lists that disagree with the list in use.
const MAX_SECOND_ADDRESSES: usize = 64;

/// Starts watching, with one `srvr` to each member every `pace`.
pub fn start(plan: Plan, asker: Asker, pace: Duration) -> (Feed, FirstLook) {
    let feed = Feed::new(plan.members, Source::Bridge);
    let watched = plan
        .targets
        .iter()
        .flat_map(|(id, target)| target.election.iter().map(|at| (*id, at.clone())));
    let state =
        Shared { survey: plan.survey.clone(), dialled: watched.collect(), ..Shared::default() };
    let (lists, news) = mpsc::unbounded_channel();
    let board = Board {
        lists,
        keys: plan.keys.reloading(),
        feed: feed.clone(),
        began: Instant::now(),
        boot: wall_ms().unsigned_abs(),
        shared: Arc::new(Mutex::new(state)),
    };
    let first_look = FirstLook::default();

    board.publish_survey();
    for list in plan.survey.lists {
        board.check_addresses(&list, &first_look);
    }
    let mut targets = Targets { board: board.clone(), asker, pace, watched: Default::default() };
    plan.targets.into_iter().for_each(|(id, target)| targets.watch(id, target, first_look.clone()));
    tokio::spawn(targets.follow(news));
    for (file, dirs) in plan.directories {
        tokio::spawn(data_dir::watch(board.clone(), file, dirs, first_look.clone()));
    }
    let waker = board.clone();
    tokio::spawn(async move {
        loop {
            waker.note_waking();
            sleep(LONGEST_NAP / 4).await;
        }
    });
    // Republish the survey regularly, since a page discards its oldest records.
    tokio::spawn(async move {
        loop {
            sleep(RARELY).await;
            board.publish_survey();
        }
    });
    (feed, first_look)
}

/// Tracks the first round of probes. Each task holds a clone until it has reported once.
#[derive(Clone, Default)]
pub struct FirstLook(Arc<()>);

impl FirstLook {
    pub fn is_over(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

/// Where the tasks put what they learn.
#[derive(Clone)]
struct Board {
    lists: mpsc::UnboundedSender<News>,
    keys: Keys,
    feed: Feed,
    began: Instant,
    boot: u64,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    survey: Survey,
    /// Election addresses that a task is already probing.
    dialled: BTreeSet<(ServerId, Address)>,
    second_addresses: usize,
    records: u64,
    /// When this process was last seen to run, by the wall clock, which counts a suspension too.
    awake_ms: Option<i64>,
    /// How often any member has been seen to change its state.
    changes: u64,
    /// The epoch of the leader last seen to serve.
    epoch: Epoch,
}

impl Board {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().expect("nothing panics while holding it")
    }

    fn record(&self, server: Option<ServerId>, evidence: Evidence, seen: Observation) -> Record {
        let mut shared = self.shared();
        shared.records += 1;
        let at = Time(self.began.elapsed().as_micros() as u64);
        let bare = Record::bare(server, at, Cause::Observed(seen));
        Record { seq: shared.records, wall_ms: Some(wall_ms()), evidence, ..bare }
    }

    fn publish_status(
        &self,
        server: ServerId,
        boot: u64,
        evidence: Evidence,
        status: Status,
        changed: bool,
        load: Option<Load>,
    ) {
        self.note_waking();
        let record = self.record(Some(server), evidence, Observation::Poll { changed });
        let (status, load) = (Some(Box::new(status)), load.map(Box::new));
        self.feed.publish(Record { boot, status, load, ..record });
    }

    /// If this process has been frozen or suspended, says that nobody watched meanwhile.
    fn note_waking(&self) {
        let now = wall_ms();
        let before = self.shared().awake_ms.replace(now);
        if before.is_some_and(|before| now - before > LONGEST_NAP.as_millis() as i64) {
            let record = self.record(None, Evidence::Srvr, Observation::SourceLost);
            self.feed.publish(Record { boot: self.boot, ..record });
        }
    }

    fn publish_survey(&self) {
        let survey = Observation::Survey(Arc::new(self.shared().survey.clone()));
        let record = self.record(None, Evidence::Srvr, survey);
        // A page may outlive this process. `boot` keeps it from taking the next process's surveys
        // for duplicates.
        self.feed.publish(Record { boot: self.boot, ..record });
    }

    fn amend(&self, change: impl FnOnce(&mut Survey)) {
        let changed = {
            let survey = &mut self.shared().survey;
            let before = survey.clone();
            change(survey);
            *survey != before
        };
        if changed {
            self.publish_survey();
        }
    }

    fn note_probe(&self, probe: Probe) {
        self.amend(|survey| survey.note(probe));
    }

    /// Records the member list that a member sent us.
    fn note_list(&self, list: MemberList, first_look: &FirstLook) {
        self.check_addresses(&list, first_look);
        self.amend(|survey| {
            survey.lists.retain(|old| old.is_file || old.owner != list.owner);
            survey.lists.push(list);
            survey.lists.sort_by_key(|list| list.owner.filter(|_| !list.is_file));
        });
    }

    /// Probes the addresses on which lists disagree. An address that answers suggests a proxy, and
    /// one that does not suggests a typo.
    fn check_addresses(&self, list: &MemberList, first_look: &FirstLook) {
        for (&server, entry) in list.servers.iter().filter(|(_, entry)| !entry.is_wildcard()) {
            let Ok(address) = entry.election_address().parse::<Address>() else { continue };
            let mut shared = self.shared();
            if shared.second_addresses == MAX_SECOND_ADDRESSES
                || !shared.survey.guarded.is_empty()
                || !shared.dialled.insert((server, address.clone()))
            {
                continue;
            }
            shared.second_addresses += 1;
            let (board, mut first_look) = (self.clone(), Some(first_look.clone()));
            tokio::spawn(async move {
                let mut port = ElectionPort::new(
                    vec![address.clone()],
                    Asker::Check,
                    board.keys.peers.clone(),
                );
                loop {
                    board.note_probe(port.ask().await.probe(
                        server,
                        Port::Election,
                        &address,
                        false,
                    ));
                    first_look.take();
                    sleep(RARELY).await;
                }
            });
        }
    }
}
