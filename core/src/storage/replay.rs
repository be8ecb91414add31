//! From files back to a state: a snapshot, and then the log after it.

use super::catalog::Catalog;
use super::files::FilesExt;
use super::log_reader::{Ending, LogReader};
use super::{Files, Flaw, Settings, StorageError, snapshot};
use crate::codec::txn;
use crate::{History, Replayed, Zxid};

pub(super) struct Rebuilt {
    pub replayed: Replayed,
    /// The snapshot that it started from.
    pub base: Zxid,
    /// The logs that were read to their ends.
    pub endings: Vec<Ending>,
}

/// The latest state that the files hold up to `limit`. It changes nothing.
///
/// A damaged snapshot is passed over, but only if the log makes up for it.
pub(super) fn rebuild(
    files: &mut impl Files,
    catalog: &Catalog,
    settings: &Settings,
    limit: Zxid,
) -> Result<Option<Rebuilt>, StorageError> {
    let mut damaged = None;
    for &base in catalog.snapshots.iter().rev().filter(|zxid| **zxid <= limit) {
        let database = match snapshot::load(files, base) {
            Err(error @ StorageError { flaw: Flaw::DamagedSnapshot(_), .. }) => {
                damaged.get_or_insert((base, error));
                continue;
            }
            loaded => loaded?,
        };
        let history = History::starting_at(base, settings.commit_log_count);
        let mut replayed = Replayed { database, history };
        let endings = replay(files, catalog, &mut replayed, limit);
        return match damaged {
            Some((newest, error)) if replayed.history.last() < newest => Err(error),
            _ => Ok(Some(Rebuilt { replayed, base, endings: endings? })),
        };
    }
    damaged.map_or(Ok(None), |(_, error)| Err(error))
}

fn replay(
    files: &mut impl Files,
    catalog: &Catalog,
    Replayed { database, history }: &mut Replayed,
    limit: Zxid,
) -> Result<Vec<Ending>, StorageError> {
    let base = history.last();
    let mut log = LogReader::new(catalog.logs_from(base.next()));
    while history.last() < limit
        && let Some(txn) = log.next(files)?
    {
        let (after, next) = (history.last(), txn.zxid);
        if next <= base && after == base {
            continue;
        }
        if !catalog.is_continuous(after, next) {
            return Err(files.flaw(log.current, Flaw::Hole { after, next }));
        }
        if next > limit {
            // What `e:1` follows is the state that `e:0` names.
            if next == limit.next() {
                history.rename_end(limit);
            }
            break;
        }
        let txn = txn::validate(txn.bytes)
            .map_err(|why| files.flaw(log.current, Flaw::BadTxn(next, why)))?;
        database.apply(&txn);
        history.replay(txn);
    }
    Ok(log.endings)
}
