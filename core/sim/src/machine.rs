//! One simulated server: its disk, and while it runs, its process.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use strum::VariantArray;
use zabscope_node::model::{Database, Identity, Secret};
use zabscope_node::service::ServiceConfig;
use zabscope_node::storage::{
    self, Dir, FollowUp, MemoryFiles, Repair, SnapshotJob, Start, StorageError, Store,
};
use zabscope_node::{
    Config, DiskOp, DiskSeq, Epoch, Input, LinkId, LogQuery, Membership, Node, Now, Rules,
    ServerId, Status, Switch, Time,
};
use zabscope_trace::{Damage, Exit, Recorder};

use crate::network::{End, Host};
use crate::setup::{self, SUPER_USER, Setup};
use crate::{Initial, Scenario, damage};

#[derive(Clone, Default)]
pub struct Machine {
    /// The disk while the server is down. A running process keeps the files in its store.
    files: MemoryFiles,
    pub process: Option<Box<Process>>,
    pub boots: u64,
    pub paused: bool,
    /// When a paused process resumes by itself.
    pub wakes: Option<Time>,
    /// How long its clock has stood still, to let another server's timer run out first.
    pub lag: Duration,
    pub setup: Setup,
    /// The dynamic files while the server is down, if they are not the scenario's.
    pub lists: Option<Membership>,
    /// A machine without power does not even refuse connections.
    pub unpowered: bool,
    pub slow_disk_ms: u32,
    /// A fault has damaged its files since it last started.
    damaged: bool,
    /// Read from `files` when it is first asked for. Copies of the machine share it.
    contents: Rc<OnceCell<Option<Contents>>>,
}

pub enum NoBoot {
    Exit(Exit),
    /// Recovery has failed, or has set files aside that no fault has damaged.
    Storage(String),
}

/// What a server that is not running would find on its disk.
pub struct Contents {
    /// Its epochs, last zxid and log.
    pub status: Status,
    pub database: Database,
}

#[derive(Clone)]
pub struct Process {
    pub node: Node,
    pub recorder: Recorder,
    /// The node's next deadline on its own clock, as of its last input.
    pub deadline: Option<Time>,
    pub links: Links,
    store: Store<MemoryFiles>,
    lists: Option<Membership>,
    pub queue: VecDeque<(DiskSeq, DiskOp)>,
    /// When the operation at the head of the queue is done.
    pub disk_due: Option<Time>,
    /// The work that the daemon does on background threads, each job with its completion time.
    pub jobs: VecDeque<(Time, Job)>,
}

#[derive(Clone, Debug)]
pub enum Job {
    Snapshot(SnapshotJob),
    ReadLog(LinkId, LogQuery),
}

/// Maps the node's link ids to its ends of connections, and back.
#[derive(Clone, Default)]
pub struct Links {
    ends: BTreeMap<LinkId, End>,
    ids: BTreeMap<End, LinkId>,
    accepted: u64,
}

impl Links {
    pub fn insert(&mut self, link: LinkId, end: End) {
        self.ends.insert(link, end);
        self.ids.insert(end, link);
    }

    /// The id for a link that is being accepted. A node lists its links by their ids, so with
    /// `from` that list is the same whichever peer came first, and a search has fewer states.
    pub fn next_id(&mut self, from: Option<Host>) -> LinkId {
        self.accepted += 1;
        let group = match from {
            None => 0,
            Some(Host::Server(id)) => id.0.unsigned_abs(),
            Some(Host::Client(number)) => 1000 + u64::from(number),
        };
        LinkId::accepted(group << 32 | self.accepted)
    }

    pub fn remove(&mut self, link: LinkId) -> Option<End> {
        let end = self.ends.remove(&link)?;
        self.ids.remove(&end);
        Some(end)
    }

    pub fn end(&self, link: LinkId) -> Option<End> {
        self.ends.get(&link).copied()
    }

    pub fn id(&self, end: End) -> Option<LinkId> {
        self.ids.get(&end).copied()
    }
}

/// The wall clock at time 0 is the start of 2025.
pub fn with_wall(time: Time) -> Now {
    Now { time, wall_ms: 1_735_689_600_000 + (time.0 / 1000).cast_signed() }
}

pub fn storage_settings(scenario: &Scenario) -> storage::Settings {
    storage::Settings {
        commit_log_count: scenario.settings.commit_log_count,
        snapshot_size_factor: scenario.settings.snapshot_size_factor,
        pre_alloc: 512,
        keeps_manifest: !scenario.is_on(Switch::NoManifest),
        trims_any_tail: scenario.is_on(Switch::TrimAnyTail),
        ..storage::Settings::default()
    }
}

fn open(
    files: MemoryFiles,
    id: ServerId,
    scenario: &Scenario,
) -> Result<(Store<MemoryFiles>, zabscope_node::Recovered), StorageError> {
    let voters = scenario.members().voters;
    let start = Start { voters, ..Start::standalone(Secret([id.0 as u8; 32])) };
    Store::open(files, storage_settings(scenario), &start)
}

impl Machine {
    /// A machine whose disk holds `initial`, written through the real storage code.
    pub fn with_log(initial: &Initial, scenario: &Scenario) -> Result<Self, StorageError> {
        let (mut store, _) = open(MemoryFiles::default(), initial.id, scenario)?;
        store.write(DiskOp::AcceptedEpoch(initial.accepted()))?;
        store.write(DiskOp::CurrentEpoch(initial.current()))?;
        for txn in initial.txns() {
            store.write(DiskOp::Append(txn))?;
        }
        let had_data = scenario.servers.iter().filter(|server| server.current() > Epoch(0));
        if !scenario.is_on(Switch::CountEmptied) && initial.current() > Epoch(0) {
            store.write(DiskOp::Known(had_data.map(|server| server.id).collect()))?;
        }
        store.sync()?;
        store.files().write_back();
        Ok(Self { files: store.files().clone(), ..Self::default() })
    }

    /// Starts the process of the machine with this number.
    pub fn boot(&mut self, number: ServerId, scenario: &Scenario) -> Result<(), NoBoot> {
        self.unpowered = false;
        let id = self.setup.myid(number).ok_or(NoBoot::Exit(Exit::MyidMissing))?;
        let config = Config { membership: self.membership(scenario), ..scenario.config(id) };
        // A server that a change has left out remembers its own line.
        if !config.members().contains(id) && (id != number || self.lists.is_none()) {
            return Err(NoBoot::Exit(Exit::MyidUnlisted(id)));
        }
        let (store, recovered) = open(self.files.clone(), id, scenario)
            .map_err(|error| NoBoot::Storage(error.to_string()))?;
        let set_aside = store.repairs().iter().find(|each| matches!(each, Repair::SetAside { .. }));
        // Damage to an old file is found only by the first start that needs that file.
        if let Some(set_aside) = set_aside
            && !std::mem::take(&mut self.damaged)
        {
            return Err(NoBoot::Storage(set_aside.to_string()));
        }
        let switches = Switch::VARIANTS.iter().copied().filter(|switch| scenario.is_on(*switch));
        let mut rules = switches.fold(Rules::SAFE, Rules::with);
        rules.counter_limit = scenario.settings.counter_limit;
        let service = ServiceConfig {
            super_digest: config.reconfig_enabled.then(|| Identity::digest(SUPER_USER).id),
            published: self.lists.as_ref().map(|lists| lists.active.clone()),
            standalone_enabled: false,
            ..ServiceConfig::new(id, config.tick)
        };
        self.boots += 1;
        self.process = Some(Box::new(Process {
            node: Node::with_rules(config, service, recovered, rules),
            recorder: Recorder::new(self.boots),
            deadline: None,
            links: Links::default(),
            store,
            lists: self.lists.clone(),
            queue: VecDeque::new(),
            disk_due: None,
            jobs: VecDeque::new(),
        }));
        Ok(())
    }

    /// Kills the process after `calls` more file system calls, even in the middle of a disk
    /// operation. Returns the connection ends that the process held.
    pub fn kill(&mut self, calls: u32, settings: &storage::Settings) -> Vec<End> {
        // Every fault that changes the files begins here.
        (self.paused, self.wakes, self.contents) = (false, None, Rc::default());
        let Some(mut process) = self.process.take() else { return Vec::new() };
        process.store.files().fail_after(if self.setup.is_disk_full { 0 } else { calls });
        // The error that ends each loop is the simulated crash.
        while !process.queue.is_empty() && process.write_batch(Time(0)).is_ok() {}
        while !process.jobs.is_empty() && process.run_job(settings).is_ok() {}
        (self.files, self.lists) = (process.store.files().clone(), process.lists);
        self.files.stop_failing();
        process.links.ids.into_keys().collect()
    }

    /// The member lists in its files.
    pub fn membership(&self, scenario: &Scenario) -> Membership {
        let saved = self.process.as_ref().map_or(&self.lists, |process| &process.lists).clone();
        saved.unwrap_or_else(|| {
            setup::file(&self.setup.members(scenario.members()), scenario.first_version())
        })
    }

    /// An operator has edited the member list. The file's name, and so its version, stays.
    pub fn edit_lists(&mut self, scenario: &Scenario) {
        let members = self.setup.members(scenario.members());
        self.lists = self.lists.take().map(|lists| setup::file(&members, lists.active.version));
    }

    pub fn lose_power(&mut self, draw: impl FnMut(u32) -> u32) {
        self.unpowered = true;
        self.files.power_loss(draw);
    }

    pub fn wipe(&mut self) {
        self.files = MemoryFiles::default();
    }

    pub fn damage(&mut self, how: Damage, draw: impl FnMut(u32) -> u32) {
        self.damaged = true;
        damage::inflict(&mut self.files, how, draw);
    }

    pub fn files(&self) -> &MemoryFiles {
        self.process.as_ref().map_or(&self.files, |process| process.store.peek_files())
    }

    /// Recovers from a copy of the files. `None` while the server runs, or if that fails.
    pub fn contents(&self, id: ServerId, scenario: &Scenario) -> Option<&Contents> {
        let recover = || {
            let (_, disk) = open(self.files.clone(), id, scenario).ok()?;
            let status = Status {
                accepted_epoch: Some(disk.accepted_epoch),
                current_epoch: Some(disk.current_epoch),
                last_zxid: Some(disk.replayed.history.last()),
                log: Some(disk.replayed.history.shape()),
                ..Status::default()
            };
            Some(Contents { status, database: disk.replayed.state })
        };
        self.process.is_none().then(|| self.contents.get_or_init(recover).as_ref())?
    }

    /// What its own clock shows at this time of the world.
    pub fn clock(&self, now: Time) -> Time {
        Time(now.0 - self.lag.as_micros() as u64)
    }

    /// When its next timer runs out, on the world's clock.
    pub fn deadline(&self) -> Option<Time> {
        Some(self.running()?.deadline? + self.lag)
    }

    pub fn running(&self) -> Option<&Process> {
        self.process.as_deref().filter(|_| !self.paused)
    }
}

impl Process {
    /// Writes all the appends at the head of the queue, or else one operation, and syncs. Returns
    /// the inputs that report this to the node.
    pub fn write_batch(&mut self, snapshot_due: Time) -> Result<Vec<Input>, StorageError> {
        let appends =
            self.queue.iter().take_while(|(_, op)| matches!(op, DiskOp::Append(_))).count();
        let (mut inputs, mut last) = (Vec::new(), 0);
        for (seq, op) in self.queue.drain(..appends.max(1)) {
            last = seq;
            match self.store.write(op)? {
                Some(FollowUp::Truncated(replayed)) => inputs.push(Input::Truncated(replayed)),
                Some(FollowUp::Snapshot(job)) => {
                    self.jobs.push_back((snapshot_due, Job::Snapshot(job)))
                }
                Some(FollowUp::Membership(lists)) => {
                    // The files are replaced in one call, which a crash may come before.
                    self.store.sync_dir(Dir::Data)?;
                    self.lists = Some(lists);
                }
                None => {}
            }
        }
        self.store.sync()?;
        inputs.push(Input::Durable(last));
        Ok(inputs)
    }

    pub fn run_job(&mut self, settings: &storage::Settings) -> Result<Option<Input>, StorageError> {
        match self.jobs.pop_front() {
            Some((_, Job::Snapshot(job))) => {
                let saved = job.run(self.store.files())?;
                self.store.publish(saved)?;
                self.store.purge()?;
                Ok(None)
            }
            Some((_, Job::ReadLog(link, query))) => Ok(Some(Input::LogRead(
                link,
                storage::read_log(self.store.files(), settings, query),
            ))),
            None => Ok(None),
        }
    }
}
