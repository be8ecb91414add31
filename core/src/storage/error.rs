//! Why storage stops a server, and what it mends by itself.

use std::io;

use super::Name;
use crate::codec::jute::DecodeError;
use crate::{Epoch, Zxid};

/// Safe wherever the directory stands, because it deletes nothing.
const RESYNC: &str = "Nothing was deleted. If a quorum of the other servers is serving, move \
    this server's version-2 aside, in dataDir and dataLogDir, and restart it to take their \
    copy; if not, restore a backup";

/// After one of these, nothing more may be acknowledged: a failed fsync cannot be retried.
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
    #[error("damaged at byte {0}, where transactions may have been acknowledged. {RESYNC}")]
    DamagedLog(u64),
    #[error("transaction {0:#x} cannot be decoded: {1}. {RESYNC}")]
    BadTxn(Zxid, DecodeError),
    #[error("transactions between {after:#x} and {next:#x} are missing. {RESYNC}")]
    Hole { after: Zxid, next: Zxid },
    #[error("damaged ({0}), and no older snapshot and log can stand in for it. {RESYNC}")]
    DamagedSnapshot(DecodeError),
    #[error(
        "no snapshot was found, though there is this log. Check dataDir; if ZooKeeper 3.4 left \
         it so, start a newer Apache ZooKeeper once with snapshot.trust.empty=true. {RESYNC}"
    )]
    NoSnapshot,
    #[error("does not hold an epoch in decimal. {RESYNC}")]
    BadEpoch,
    #[error("holds {accepted}, but this server has already taken part in epoch {seen}. {RESYNC}")]
    StaleEpoch { accepted: Epoch, seen: Epoch },
    #[error("is damaged. Move it aside and restart: the leader will send its secret")]
    BadSecret,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Repair {
    #[error("trimmed the torn tail of {0} at byte {1}")]
    Trimmed(Name, u64),
    #[error("removed {0}, which held no whole transaction")]
    RemovedEmpty(Name),
    #[error("{0} is damaged; an older snapshot and the log gave the same state")]
    SkippedSnapshot(Name),
    #[error("raised currentEpoch to {0}, whose history was already on disk")]
    RaisedEpoch(Epoch),
}
