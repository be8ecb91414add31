//! Apache's log, snapshot and epoch files.
//!
//! The daemon and the simulator run this same code, over real files or [`MemoryFiles`].

mod backup;
mod catalog;
mod diff;
mod error;
mod files;
mod inspect;
pub mod listing;
mod log_reader;
mod log_writer;
mod manifest;
mod memory;
mod recover;
mod replay;
mod rewind;
mod sealed;
mod set_aside;
mod small_files;
mod snapshot;
mod source;
mod tail;

#[cfg(test)]
mod tests;

pub use backup::Backup;
use catalog::Catalog;
pub use diff::read_log;
pub use error::{Flaw, Repair, StorageError};
use files::FilesExt;
pub use files::{Dir, Files, Name};
pub use inspect::{Inspection, inspect};
use log_writer::LogWriter;
use manifest::Manifest;
pub use memory::MemoryFiles;
pub use recover::Start;
pub use snapshot::{SavedSnapshot, SnapshotJob};
pub use tail::SECTOR;

use crate::model::Database;
use crate::{DiskOp, Epoch, Loss, Membership, Recovered, Replayed, Zxid};

/// A batch that grows past this size is synced early, which bounds its buffer.
const MAX_BATCH_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// `commitLogCount`: how many replayed transactions stay in memory.
    pub commit_log_count: u32,
    /// `snapshotSizeFactor`: how much log, relative to a snapshot, may be read for a DIFF.
    pub snapshot_size_factor: f64,
    /// `preAllocSize`, in bytes: the step by which a log file grows.
    pub pre_alloc: u64,
    /// `autopurge.snapRetainCount`.
    pub snap_retain_count: u32,
    /// Only the simulator turns this off, to show what is lost without the manifest.
    pub keeps_manifest: bool,
    /// Only the simulator turns this on: any bad end of the newest log counts as torn.
    pub trims_any_tail: bool,
}

impl Default for Settings {
    /// Apache's defaults.
    fn default() -> Self {
        Self {
            commit_log_count: 500,
            snapshot_size_factor: 0.33,
            pre_alloc: 64 << 20,
            snap_retain_count: 3,
            keeps_manifest: true,
            trims_any_tail: false,
        }
    }
}

/// What a [`DiskOp`] leaves for the driver to do.
#[derive(Clone, Debug)]
pub enum FollowUp {
    /// Hand it to the node as [`Input::Truncated`](crate::Input::Truncated).
    Truncated(Option<Box<Replayed>>),
    /// Run it, on any thread, and give the result to [`Store::publish`].
    Snapshot(SnapshotJob),
    /// Save it with the configuration, durably, before the next operation.
    Membership(Membership),
}

/// Carries out a node's disk queue.
#[derive(Clone, Debug)]
pub struct Store<F> {
    files: F,
    settings: Settings,
    /// `None` once the log has rolled: the next transaction begins a file.
    log: Option<LogWriter>,
    /// The background snapshot being written. Cleared if history is truncated below its zxid.
    saving: Option<SavedSnapshot>,
    newest_good_snapshot: Zxid,
    manifest: Manifest,
    /// Whether the file `lostData` exists.
    has_lost_data: bool,
    drafts: u64,
    repairs: Vec<Repair>,
}

impl<F: Files> Store<F> {
    /// A store that must [`recover`](Self::recover) before it writes.
    pub fn new(files: F, settings: Settings) -> Self {
        Self {
            files,
            settings,
            log: None,
            saving: None,
            newest_good_snapshot: Zxid::ZERO,
            manifest: Manifest::default(),
            has_lost_data: false,
            drafts: 0,
            repairs: Vec::new(),
        }
    }

    pub fn open(
        files: F,
        settings: Settings,
        start: &Start,
    ) -> Result<(Self, Recovered), StorageError> {
        let mut store = Self::new(files, settings);
        let recovered = store.recover(start)?;
        Ok((store, recovered))
    }

    pub fn peek_files(&self) -> &F {
        &self.files
    }

    pub fn files(&mut self) -> &mut F {
        &mut self.files
    }

    pub fn sync_dir(&mut self, dir: Dir) -> Result<(), StorageError> {
        self.files.on_dir(dir, Files::sync_dir)
    }

    /// What the last recovery mended.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }

    /// An append is durable after the next [`sync`](Self::sync). Anything else is durable
    /// when this returns, and so is all that came before it.
    pub fn write(&mut self, op: DiskOp) -> Result<Option<FollowUp>, StorageError> {
        let unsynced = self.log.as_ref().map_or(0, LogWriter::unsynced);
        if !matches!(op, DiskOp::Append(_)) || unsynced >= MAX_BATCH_BYTES {
            self.sync()?;
        }
        match op {
            DiskOp::Append(txn) => {
                let follows = self.manifest.last;
                self.log.get_or_insert_with(|| LogWriter::new(follows, txn.zxid)).append(&txn);
            }
            DiskOp::AcceptedEpoch(epoch) => {
                self.put_epoch(Name::AcceptedEpoch, epoch)?;
                self.manifest.accepted_epoch = epoch;
                self.write_manifest()?;
            }
            DiskOp::CurrentEpoch(epoch) => self.save_current_epoch(epoch)?,
            DiskOp::Shared(keys) => {
                self.put(Name::Secret, &small_files::encode_keys(&keys))?;
                self.files.on_dir(Dir::Data, Files::sync_dir)?;
            }
            DiskOp::Known(voters) => {
                self.manifest.known = voters;
                self.sync_manifest()?;
            }
            DiskOp::Membership(lists) => return Ok(Some(FollowUp::Membership(lists))),
            DiskOp::Emptied => {
                self.mark_lost(Loss::Emptied, "the other voters remember that it had data")?;
            }
            DiskOp::Truncate(to) => {
                return Ok(Some(FollowUp::Truncated(self.truncate(to)?.map(Box::new))));
            }
            DiskOp::Install(zxid, database) => self.install(zxid, &database)?,
            DiskOp::Snapshot(zxid, database) => {
                return Ok(self.roll(zxid, database).map(FollowUp::Snapshot));
            }
        }
        Ok(None)
    }

    /// The first half of [`sync`](Self::sync): hands the batch to the operating system.
    pub fn flush(&mut self) -> Result<(), StorageError> {
        self.log.iter_mut().try_for_each(|log| log.flush(&mut self.files, self.settings.pre_alloc))
    }

    pub fn sync(&mut self) -> Result<(), StorageError> {
        self.flush()?;
        let Some(log) = self.log.as_mut().filter(|log| log.unsynced() > 0) else { return Ok(()) };
        log.sync(&mut self.files)?;
        self.manifest.last = log.last;
        self.write_manifest()
    }

    /// Rolls the log and starts a snapshot. Like Apache, skips the snapshot if the previous
    /// snapshot is still being written.
    fn roll(&mut self, zxid: Zxid, database: Box<Database>) -> Option<SnapshotJob> {
        self.log = None;
        if self.saving.is_some() {
            return None;
        }
        let saved = SavedSnapshot { zxid, draft: self.next_draft() };
        self.saving = Some(saved);
        Some(SnapshotJob { saved, database })
    }

    /// Renames a background snapshot into place. This is done in order with the disk queue, so that
    /// the snapshot cannot bring back history that was truncated while it was written.
    pub fn publish(&mut self, saved: SavedSnapshot) -> Result<(), StorageError> {
        if self.saving.take_if(|saving| *saving == saved).is_none() {
            return self.files.erase(saved.draft);
        }
        self.name_snapshot(saved)?;
        self.files.on_dir(Dir::Data, Files::sync_dir)
    }

    /// Removes all but the newest snapshots and the logs that they need; returns how many files
    /// were removed. A [`read_log`] under way would fall back to SNAP, so wait for it.
    pub fn purge(&mut self) -> Result<usize, StorageError> {
        let catalog = Catalog::of(&mut self.files)?;
        let mut kept =
            catalog.snapshots.iter().rev().take(self.settings.snap_retain_count as usize);
        let oldest =
            kept.next_back().map_or(Zxid::ZERO, |zxid| self.newest_good_snapshot.min(*zxid));
        let snapshots = catalog.snapshots.iter().take_while(|zxid| **zxid < oldest);
        let logs = &catalog.logs[..catalog.logs.len() - catalog.logs_from(oldest).len()];
        // Oldest first, and snapshots before logs: what is left stays usable at every step.
        let names =
            snapshots.copied().map(Name::Snapshot).chain(logs.iter().copied().map(Name::Log));
        names.map(|name| self.files.erase(name).map(|()| 1)).sum()
    }

    /// Saves `currentEpoch`. The server now holds a leader's whole history, so `lostData` and
    /// `vouched` are cleared.
    fn save_current_epoch(&mut self, epoch: Epoch) -> Result<(), StorageError> {
        self.manifest.next_epoch = epoch;
        self.sync_manifest()?;
        self.put_epoch(Name::CurrentEpoch, epoch)?;
        self.manifest.current_epoch = epoch;
        match std::mem::take(&mut self.manifest.vouched) {
            true => self.sync_manifest()?,
            false => self.write_manifest()?,
        }
        if std::mem::take(&mut self.has_lost_data) {
            self.files.erase(Name::LostData)?;
        }
        Ok(())
    }

    fn put_epoch(&mut self, name: Name, epoch: Epoch) -> Result<(), StorageError> {
        self.put(name, epoch.to_string().as_bytes())?;
        self.files.on_dir(Dir::Data, Files::sync_dir)
    }

    fn put_manifest(&mut self) -> Result<(), StorageError> {
        if self.settings.keeps_manifest {
            self.put(Name::Manifest, &self.manifest.encode())?;
            self.files.on_dir(Dir::Data, Files::sync_dir)?;
        }
        Ok(())
    }

    fn write_manifest(&mut self) -> Result<(), StorageError> {
        self.on_manifest(|files, manifest| files.write(Name::Manifest, 0, &manifest.encode()))
    }

    fn sync_manifest(&mut self) -> Result<(), StorageError> {
        self.write_manifest()?;
        self.on_manifest(|files, _| files.sync(Name::Manifest))
    }

    fn on_manifest(
        &mut self,
        act: impl FnOnce(&mut F, &Manifest) -> std::io::Result<()>,
    ) -> Result<(), StorageError> {
        match self.settings.keeps_manifest {
            true => self.files.on(Name::Manifest, |files| act(files, &self.manifest)),
            false => Ok(()),
        }
    }

    /// Replaces a file atomically. The caller syncs the directory.
    fn put(&mut self, name: Name, bytes: &[u8]) -> Result<(), StorageError> {
        let draft = self.next_draft();
        self.files.on(name, |files| {
            files.create(draft)?;
            files.write(draft, 0, bytes)?;
            files.sync(draft)?;
            files.rename(draft, name)
        })
    }

    /// The caller syncs the directory.
    fn put_snapshot(&mut self, zxid: Zxid, database: &Database) -> Result<(), StorageError> {
        let saved = SavedSnapshot { zxid, draft: self.next_draft() };
        snapshot::save(&mut self.files, saved, database, u64::MAX)?;
        self.name_snapshot(saved)?;
        self.newest_good_snapshot = zxid;
        Ok(())
    }

    fn name_snapshot(&mut self, saved: SavedSnapshot) -> Result<(), StorageError> {
        let name = Name::Snapshot(saved.zxid);
        self.files.on(name, |files| files.rename(saved.draft, name))?;
        self.newest_good_snapshot = self.newest_good_snapshot.max(saved.zxid);
        Ok(())
    }

    fn next_draft(&mut self) -> Name {
        self.drafts += 1;
        Name::Draft(self.drafts)
    }
}
