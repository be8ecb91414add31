//! Start-up: find the state, mend what a crash left, and make all of it durable.

use super::catalog::Catalog;
use super::files::FilesExt;
use super::log_reader::Ending;
use super::replay::{Rebuilt, rebuild};
use super::{Dir, Files, Flaw, Name, Repair, SECRET_MAGIC, StorageError, Store};
use crate::service::{Database, Secret};
use crate::{Epoch, History, Recovered, Replayed, Zxid};

/// More than an epoch file or the secret ever holds.
const SMALL_FILE: usize = 256;

impl<F: Files> Store<F> {
    /// Forgets all but the files, as a crash does, and reads them. If they are damaged,
    /// none is changed. `fresh_secret` is kept unless there is one already.
    pub fn recover(&mut self, fresh_secret: Secret) -> Result<Recovered, StorageError> {
        (self.log, self.saving) = (None, None);
        self.repairs.clear();
        let catalog = Catalog::of(&mut self.files)?;
        let rebuilt = rebuild(&mut self.files, &catalog, &self.settings, Zxid(i64::MAX))?;
        if let (None, Some(&log)) = (&rebuilt, catalog.logs.first()) {
            return Err(self.files.flaw(Name::Log(log), Flaw::NoSnapshot));
        }
        let last = rebuilt.as_ref().map_or(Zxid::ZERO, |found| found.replayed.history.last());
        let saved_current = read_epoch(&mut self.files, &catalog, Name::CurrentEpoch)?;
        let saved_accepted = read_epoch(&mut self.files, &catalog, Name::AcceptedEpoch)?;
        let saved_secret = read_secret(&mut self.files, &catalog)?;
        // History is saved before currentEpoch, so a crash can leave it ahead. A server
        // that holds a transaction of an epoch holds all that the epoch began with.
        let current_epoch = saved_current.unwrap_or_default().max(last.epoch());
        let accepted_epoch = saved_accepted.unwrap_or(current_epoch);
        if accepted_epoch < current_epoch {
            let flaw = Flaw::StaleEpoch { accepted: accepted_epoch, seen: current_epoch };
            return Err(self.files.flaw(Name::AcceptedEpoch, flaw));
        }

        for &draft in catalog.others.iter().filter(|name| matches!(name, Name::Draft(_))) {
            self.files.on(draft, |files| files.remove(draft))?;
        }
        let replayed = match rebuilt {
            Some(rebuilt) => self.settle(&catalog, rebuilt)?,
            None => self.begin_history()?,
        };
        if saved_secret.is_none() {
            self.put_secret(fresh_secret)?;
        }
        self.files.on_dir(Dir::Data, Files::sync_dir)?;
        if saved_accepted.unwrap_or_default() < accepted_epoch {
            self.save_epoch(Name::AcceptedEpoch, accepted_epoch)?;
        }
        if saved_current.unwrap_or_default() < current_epoch {
            self.save_epoch(Name::CurrentEpoch, current_epoch)?;
            self.repairs.push(Repair::RaisedEpoch(current_epoch));
        }
        let secret = saved_secret.unwrap_or(fresh_secret);
        Ok(Recovered { replayed, accepted_epoch, current_epoch, secret })
    }

    /// Writes `snapshot.0`, without which a log could not be told from one that lost its start.
    fn begin_history(&mut self) -> Result<Replayed, StorageError> {
        let database = Database::default();
        self.put_snapshot(Zxid::ZERO, &database)?;
        let history = History::starting_at(Zxid::ZERO, self.settings.commit_log_count);
        Ok(Replayed { database, history })
    }

    /// Trims and syncs what was read. After a mere process crash, some of it may be in
    /// the operating system's cache alone, yet we are about to vote with it.
    fn settle(&mut self, catalog: &Catalog, rebuilt: Rebuilt) -> Result<Replayed, StorageError> {
        let Rebuilt { replayed, base, mut endings } = rebuilt;
        self.newest_good_snapshot = base;
        let skipped = catalog.snapshots.iter().filter(|zxid| **zxid > base);
        self.repairs.extend(skipped.map(|zxid| Repair::SkippedSnapshot(Name::Snapshot(*zxid))));
        self.files.on(Name::Snapshot(base), |files| files.sync(Name::Snapshot(base)))?;

        while let Some(Ending { name, .. }) = endings.pop_if(|ending| ending.is_empty) {
            self.files.on(name, |files| files.remove(name))?;
            self.repairs.push(Repair::RemovedEmpty(name));
        }
        for Ending { name, torn_at, .. } in endings {
            if let Some(offset) = torn_at {
                self.files.on(name, |files| files.set_len(name, offset))?;
                self.repairs.push(Repair::Trimmed(name, offset));
            }
            self.files.on(name, |files| files.sync(name))?;
        }
        self.files.on_dir(Dir::Log, Files::sync_dir)?;
        Ok(replayed)
    }
}

pub(super) fn read_epoch(
    files: &mut impl Files,
    catalog: &Catalog,
    name: Name,
) -> Result<Option<Epoch>, StorageError> {
    read_small(files, catalog, name, Flaw::BadEpoch, |bytes| {
        let epoch: i32 = str::from_utf8(bytes).ok()?.trim().parse().ok()?;
        (epoch >= 0).then_some(Epoch(epoch.into()))
    })
}

fn read_secret(files: &mut impl Files, catalog: &Catalog) -> Result<Option<Secret>, StorageError> {
    read_small(files, catalog, Name::Secret, Flaw::BadSecret, |bytes| {
        bytes.strip_prefix(SECRET_MAGIC)?.try_into().ok().map(Secret)
    })
}

fn read_small<T>(
    files: &mut impl Files,
    catalog: &Catalog,
    name: Name,
    flaw: Flaw,
    parse: impl FnOnce(&[u8]) -> Option<T>,
) -> Result<Option<T>, StorageError> {
    if !catalog.others.contains(&name) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    files.on(name, |files| files.read(name, 0, SMALL_FILE, &mut bytes))?;
    parse(&bytes).map(Some).ok_or_else(|| files.flaw(name, flaw))
}
