//! The disk thread. Writes that queue up during one fsync share the next fsync (group commit).
//!
//! Snapshots, log reads and purges get threads of their own, so that no commit waits for one.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tracing::{info, warn};
use zabscope_node::storage::{self, FollowUp, SavedSnapshot, Settings, Store};
use zabscope_node::{DiskOp, DiskSeq, Input, LinkId, LogQuery};

use super::handle::{Event, Handle};
use crate::config::ServerConfig;
use crate::daemon::storage::{DiskFiles, SavedLists};

/// Apache's default `fsync.warningthresholdms`.
const SLOW_FSYNC: Duration = Duration::from_secs(1);
/// How long a purge is postponed when a log read is in progress.
const PURGE_RETRY: Duration = Duration::from_secs(1);

pub enum Job {
    /// Operations, and the sequence number of the last one.
    Write(Vec<DiskOp>, DiskSeq),
    ReadLog(LinkId, LogQuery),
    Publish(SavedSnapshot),
    /// The sender is dropped once the thread has stopped writing.
    Stop(mpsc::Sender<()>),
}

struct Writer<D> {
    store: Store<DiskFiles>,
    settings: Settings,
    driver: Handle<D>,
    jobs: mpsc::Sender<Job>,
    /// Held by whoever reads or removes files other than the newest.
    old_files: Arc<Mutex<()>>,
    /// The time of the next purge, and the interval between purges.
    purge: Option<(Instant, Duration)>,
    sync_limit: Duration,
    lists: SavedLists,
}

pub fn spawn<D: 'static>(
    store: Store<DiskFiles>,
    config: &ServerConfig,
    driver: Handle<D>,
) -> anyhow::Result<mpsc::Sender<Job>> {
    let (jobs, queue) = mpsc::channel();
    let mut writer = Writer {
        store,
        settings: config.storage,
        driver,
        jobs: jobs.clone(),
        old_files: Arc::default(),
        purge: config.purge_interval.map(|interval| (Instant::now(), interval)),
        sync_limit: config.node.sync_timeout(),
        lists: SavedLists::new(config),
    };
    background("disk", move || {
        if let Err(error) = writer.run(queue) {
            writer.driver.fail(error);
        }
    })?;
    Ok(jobs)
}

impl<D: 'static> Writer<D> {
    fn run(&mut self, queue: mpsc::Receiver<Job>) -> anyhow::Result<()> {
        loop {
            self.purge_if_due()?;
            let first = match self.purge {
                Some((at, _)) => queue.recv_timeout(at - Instant::now()).ok(),
                None => queue.recv().ok(),
            };
            // Collected first, or a steady stream of writes could put the fsync off for ever.
            let batch: Vec<_> = first.into_iter().chain(queue.try_iter()).collect();
            // The store also syncs by itself, at a barrier and in a large batch.
            let (mut written, mut took) = (None, Duration::ZERO);
            for job in batch {
                match job {
                    Job::Write(ops, last) => {
                        let is_rewrite = ops.iter().any(rewrites_history);
                        let began = Instant::now();
                        ops.into_iter().try_for_each(|op| self.write(op))?;
                        took += if is_rewrite { Duration::ZERO } else { began.elapsed() };
                        written = Some(last);
                    }
                    Job::ReadLog(link, query) => self.read_log(link, query)?,
                    Job::Publish(saved) => self.store.publish(saved)?,
                    Job::Stop(_done) => return Ok(self.store.sync()?),
                }
            }
            if let Some(seq) = written {
                let took = self.sync(took)?;
                self.driver.send_from_thread(Event::Durable { seq, took });
            }
        }
    }

    fn write(&mut self, op: DiskOp) -> anyhow::Result<()> {
        let _old_files = rewrites_history(&op).then(|| self.old_files.blocking_lock());
        match self.store.write(op)? {
            Some(FollowUp::Truncated(replayed)) => {
                self.driver.send_from_thread(Event::Input(Input::Truncated(replayed)));
            }
            Some(FollowUp::Snapshot(job)) => {
                let mut files = self.store.files().for_background();
                let (jobs, driver) = (self.jobs.clone(), self.driver.clone());
                background("snapshot", move || match job.run(&mut files) {
                    Ok(saved) => drop(jobs.send(Job::Publish(saved))),
                    Err(error) => driver.fail(error.into()),
                })?;
            }
            Some(FollowUp::Membership(lists)) => self.lists.save(lists)?,
            None => {}
        }
        Ok(())
    }

    /// Syncs the log. Returns the whole batch's duration, including the `earlier` time spent
    /// writing.
    fn sync(&mut self, earlier: Duration) -> anyhow::Result<Duration> {
        let began = Instant::now();
        self.store.sync()?;
        let took = earlier + began.elapsed();
        if took >= SLOW_FSYNC {
            warn!(
                "an fsync of the log took {} ms, and syncLimit allows {} ms: \
                 give dataLogDir a disk of its own",
                took.as_millis(),
                self.sync_limit.as_millis()
            );
        }
        Ok(took)
    }

    fn read_log(&mut self, link: LinkId, query: LogQuery) -> anyhow::Result<()> {
        self.store.flush()?;
        let (mut files, settings) = (self.store.files().clone(), self.settings);
        let (old_files, driver) = (self.old_files.clone(), self.driver.clone());
        background("log reader", move || {
            let guard = old_files.blocking_lock();
            let log = storage::read_log(&mut files, &settings, query);
            drop(guard);
            driver.send_from_thread(Event::Input(Input::LogRead(link, log)));
        })
    }

    fn purge_if_due(&mut self) -> anyhow::Result<()> {
        let Some((at, interval)) = self.purge.as_mut().filter(|(at, _)| *at <= Instant::now())
        else {
            return Ok(());
        };
        let Ok(guard) = self.old_files.clone().try_lock_owned() else {
            *at = Instant::now() + PURGE_RETRY;
            return Ok(());
        };
        *at = Instant::now() + *interval;
        let mut store = self.store.clone();
        background("purge", move || {
            match store.purge() {
                Ok(0) => {}
                Ok(files) => info!("purged {files} old snapshots and logs"),
                Err(error) => warn!("cannot purge old snapshots and logs: {error}"),
            }
            drop(guard);
        })
    }
}

/// These operations take time in proportion to the tree's size, however fast the disk is.
fn rewrites_history(op: &DiskOp) -> bool {
    matches!(op, DiskOp::Truncate(_) | DiskOp::Install(..))
}

fn background(name: &str, work: impl FnOnce() + Send + 'static) -> anyhow::Result<()> {
    thread::Builder::new().name(name.to_owned()).spawn(work)?;
    Ok(())
}
