//! The state in a server's files, read while it may be running, and written out as a new directory.

use super::catalog::Catalog;
use super::files::FilesExt;
use super::listing::{LogEnd, walk_log};
use super::manifest::Manifest;
use super::replay::rebuild;
use super::{Dir, Files, Flaw, Name, Settings, StorageError, Store, small_files};
use crate::model::{Database, Keys};
use crate::{Epoch, Loss, Zxid};

/// The state after one transaction of the server's history.
pub struct Backup {
    pub database: Database,
    pub zxid: Zxid,
    pub accepted_epoch: Epoch,
    keys: Option<Keys>,
}

impl Backup {
    /// It includes all that the server had logged when this began. No file is changed.
    pub fn read(files: &mut impl Files) -> Result<Self, StorageError> {
        if small_files::loss(files)?.is_some() {
            return Err(files.flaw(Name::LostData, Flaw::NotRefilled));
        }
        let manifest = Manifest::read(files)?;
        let catalog = Catalog::of(files)?;
        if catalog.snapshots.is_empty() && catalog.logs.is_empty() {
            let flaw = Flaw::Io(std::io::Error::other("holds no snapshot and no log"));
            return Err(StorageError { path: files.locate(Dir::Data), flaw });
        }
        // The end is fixed first, because the log may grow as fast as we read it.
        let mut end = None;
        for &first in catalog.logs.iter().rev() {
            if let LogEnd::Damaged(offset) = walk_log(files, first, |txn, _| end = Some(txn.zxid))?
            {
                return Err(files.flaw(Name::Log(first), Flaw::DamagedLog(offset)));
            } else if end.is_some() {
                break;
            }
        }
        let end = end.max(catalog.snapshots.last().copied()).unwrap_or_default();
        let rebuilt = rebuild(files, &catalog, &Settings::default(), end).map_err(|it| it.error)?;
        let log = Name::Log(catalog.logs.last().copied().unwrap_or(end.next()));
        let replayed = rebuilt.ok_or_else(|| files.flaw(log, Flaw::NoSnapshot))?.replayed;
        let last = replayed.history.last();
        let [accepted, current] =
            [Name::AcceptedEpoch, Name::CurrentEpoch].map(|name| small_files::epoch(files, name));
        let (accepted, current) = (accepted?.unwrap_or_default(), current?.unwrap_or_default());
        if let Some(Manifest { last: synced, .. }) =
            manifest.filter(|it| last < it.last && !it.is_outdated(accepted, current, last))
        {
            return Err(files.flaw(log, Flaw::ShortHistory { last, synced }));
        }
        let (accepted_epoch, keys) = (accepted.max(last.epoch()), small_files::keys(files)?);
        Ok(Self { database: replayed.state, zxid: last, accepted_epoch, keys })
    }

    /// Fills an empty directory, durably. Until it is whole it counts as lost data, so that no server
    /// takes an interrupted copy for an empty tree.
    pub fn write(&self, files: impl Files) -> Result<(), StorageError> {
        let mut store = Store::new(files, Settings::default());
        store.mark_lost(Loss::Emptied, "a backup or a restore was interrupted")?;
        if let Some(keys) = &self.keys {
            store.put(Name::Secret, &small_files::encode_keys(keys))?;
        }
        store.put_epoch(Name::AcceptedEpoch, self.accepted_epoch)?;
        store.put_epoch(Name::CurrentEpoch, self.zxid.epoch())?;
        store.put_snapshot(self.zxid, &self.database)?;
        store.sync_dir(Dir::Data)?;
        store.files.erase(Name::LostData)
    }
}
