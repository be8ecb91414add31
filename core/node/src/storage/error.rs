//! Why storage stops a server, and what it mends by itself.

use std::io;

use super::Name;
use crate::codec::jute::DecodeError;
use crate::{Epoch, Zxid};

/// After a storage error, nothing more may be acknowledged: a failed fsync cannot be retried.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {flaw}")]
pub struct StorageError {
    pub path: String,
    pub flaw: Flaw,
}

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("{0}{hint}", hint = hint(.0))]
    Io(io::Error),
    #[error("damaged at byte {0}, where transactions may have been acknowledged")]
    DamagedLog(u64),
    #[error("transactions between {after:#x} and {next:#x} are missing")]
    Hole { after: Zxid, next: Zxid },
    #[error(
        "history ends at {last:#x}, but the file manifest says that it was synced up to {synced:#x}"
    )]
    ShortHistory { last: Zxid, synced: Zxid },
    #[error(
        "holds no log, though this server has logged up to {0:#x}. Check dataLogDir, and that its \
         disk is mounted. If the logs are really gone, move version-2 in dataDir aside so that the \
         other members refill this one; on a standalone server, create a file named initialize in dataDir"
    )]
    NoLogs(Zxid),
    #[error("damaged ({0}), and no older snapshot and log can stand in for it")]
    DamagedSnapshot(DecodeError),
    #[error("every snapshot is gone, and this log needs one")]
    LostSnapshots,
    #[error("does not hold an epoch in decimal")]
    BadEpoch,
    #[error(
        "holds {accepted}, but currentEpoch or the log says that this server has taken part in epoch {seen}"
    )]
    StaleEpoch { accepted: Epoch, seen: Epoch },
    #[error("holds {found}, but this server last saved {saved}")]
    ChangedEpoch { found: Epoch, saved: Epoch },
    #[error("is damaged. If you move this one file aside, only the open sessions are lost")]
    BadSecret,
    #[error(
        "this server lost data as a member of an ensemble, and no leader has refilled it; or a backup or restore was interrupted here"
    )]
    NotRefilled,
    #[error("transaction {0:#x} is intact, yet cannot be decoded: {1}")]
    BadTxn(Zxid, DecodeError),
    #[error(
        "no snapshot was found, though there is this log. Check dataDir; if ZooKeeper 3.4 left \
         it so, start a newer Apache ZooKeeper once with snapshot.trust.empty=true"
    )]
    NoSnapshot,
    #[error(
        "is missing, and db.autocreate=false forbids starting empty. For a first start, create \
         a file named initialize in dataDir"
    )]
    NoDatabase,
}

impl Flaw {
    /// Whether the disk has lost or changed data written to it. The other flaws may come from a
    /// wrong setting or another version of ZooKeeper, and then affect every member.
    pub fn is_damage(&self) -> bool {
        !matches!(
            self,
            Self::Io(_) | Self::BadTxn(..) | Self::NoSnapshot | Self::NoLogs(_) | Self::NoDatabase
        )
    }
}

fn hint(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            ". Free some space and restart; autopurge.purgeInterval removes old files"
        }
        _ => "",
    }
}

/// What recovery did that an operator should hear of.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Repair {
    #[error("trimmed the torn tail of {log} at byte {offset}, and kept it in {kept}")]
    Trimmed { log: Name, offset: u64, kept: Name },
    #[error(
        "the last transaction, {0:#x}, is lost though it may have been acknowledged: the disk had reported it durable, but kept only a part"
    )]
    LostSynced(Zxid),
    #[error(
        "manifest is damaged, and is written anew. Lost records at the end of the log would go unnoticed at this start"
    )]
    BadManifest,
    #[error("removed {0}, which held no whole transaction")]
    RemovedEmpty(Name),
    #[error("{0} is damaged; an older snapshot and the log gave the same state")]
    SkippedSnapshot(Name),
    #[error("raised currentEpoch to {0}, whose history was already on disk")]
    RaisedEpoch(Epoch),
    #[error("{why}. Moved the files to {folder} beside it; they could be read up to {last:#x}")]
    SetAside { why: String, folder: String, last: Zxid },
}
