//! A disk for display, simulated or real: each file, read back by the code that recovery uses.

use std::ops::Range;

use super::catalog::Catalog;
use super::log_reader::LogFile;
use super::tail::{self, Tail};
use super::{Files, MemoryFiles, Name, StorageError, small_files, snapshot};
use crate::model::Database;
use crate::{Epoch, Txn, Zxid};

#[derive(Clone, Debug)]
pub struct Listed {
    pub name: Name,
    pub bytes: u64,
    /// Whether all of it would survive a power loss.
    pub is_synced: bool,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// `None` if the file does not hold a number.
    Epoch(Option<Epoch>),
    Log(Vec<LogRecord>, LogEnd),
    /// The name says all that is shown.
    Other,
}

#[derive(Clone, Debug)]
pub struct LogRecord {
    pub txn: Txn,
    pub offset: u64,
    pub is_synced: bool,
}

/// What follows the last whole record of a log. The offset is where that record ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogEnd {
    Clean,
    Torn(u64),
    Damaged(u64),
}

/// The epoch files first, then the logs, the snapshots and the rest.
pub fn names(files: &mut impl Files) -> Result<Vec<Name>, StorageError> {
    let catalog = Catalog::of(files)?;
    let is_epoch = |name: &&Name| matches!(name, Name::AcceptedEpoch | Name::CurrentEpoch);
    let (epochs, others): (Vec<Name>, Vec<Name>) = catalog.others.iter().partition(is_epoch);
    let logs = catalog.logs.iter().copied().map(Name::Log);
    let snapshots = catalog.snapshots.iter().copied().map(Name::Snapshot);
    Ok(epochs.into_iter().chain(logs).chain(snapshots).chain(others).collect())
}

pub fn list(mut files: MemoryFiles) -> Result<Vec<Listed>, StorageError> {
    let describe = |name: Name, files: &mut MemoryFiles| {
        let unsynced_from = files.unsynced_from(name);
        let content = match name {
            Name::AcceptedEpoch | Name::CurrentEpoch => {
                Content::Epoch(epoch(files, name).ok().flatten())
            }
            Name::Log(first) => {
                let mut records = Vec::new();
                let end = walk_log(files, first, |txn, bytes| {
                    let is_synced = unsynced_from.is_none_or(|from| bytes.end <= from);
                    records.push(LogRecord { txn, offset: bytes.start, is_synced });
                })?;
                Content::Log(records, end)
            }
            _ => Content::Other,
        };
        Ok(Listed {
            name,
            bytes: files.len(name).unwrap_or(0),
            is_synced: unsynced_from.is_none(),
            content,
        })
    };
    names(&mut files)?.into_iter().map(|name| describe(name, &mut files)).collect()
}

pub fn epoch(files: &mut impl Files, name: Name) -> Result<Option<Epoch>, StorageError> {
    small_files::epoch(files, name)
}

pub fn snapshot(files: &mut impl Files, zxid: Zxid) -> Result<Database, StorageError> {
    snapshot::load(files, zxid)
}

/// Passes each whole record of a log to `each`, with its place in the file. A server may be
/// appending to it meanwhile.
pub fn walk_log(
    files: &mut impl Files,
    first: Zxid,
    mut each: impl FnMut(Txn, Range<u64>),
) -> Result<LogEnd, StorageError> {
    let is_newest = Catalog::of(files)?.logs.last() == Some(&first);
    let mut log = LogFile::open(files, first)?;
    let (mut offset, mut last) = (log.offset(), None);
    while let Some(txn) = log.next(files)? {
        last = Some(txn.zxid);
        each(txn, offset..log.offset());
        offset = log.offset();
    }
    Ok(match tail::examine(files, Name::Log(first), offset, last, is_newest)? {
        Tail::Clean => LogEnd::Clean,
        _ if log.has_grown(files)? => LogEnd::Clean,
        Tail::Cut | Tail::SectorsLost => LogEnd::Torn(offset),
        Tail::Damaged => LogEnd::Damaged(offset),
    })
}
