//! The file `snapshot.<zxid>`: a header, the body, and a seal that holds their checksum.

use bytes::BufMut;
use simd_adler32::Adler32;

use super::files::FilesExt;
use super::source::Source;
use super::{Files, Flaw, Name, StorageError};
use crate::Zxid;
use crate::codec::jute::{DecodeError, Put};
use crate::codec::snapshot::{Decoder, Encoder};
use crate::model::Database;

/// Magic, version 2, and a database id of −1.
const HEADER: &[u8; 16] = b"ZKSN\0\0\0\x02\xff\xff\xff\xff\xff\xff\xff\xff";
/// An fsync of the log waits behind the snapshot's fsync on the same disk, so the snapshot is
/// synced in steps of this size.
const BACKGROUND_SYNC_BYTES: u64 = 256 << 10;

/// A snapshot that can be written while the store keeps working.
#[derive(Clone, Debug)]
pub struct SnapshotJob {
    pub(super) saved: SavedSnapshot,
    pub(super) database: Box<Database>,
}

/// A durable snapshot that still has its draft name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SavedSnapshot {
    pub(super) zxid: Zxid,
    pub(super) draft: Name,
}

impl SnapshotJob {
    pub fn run(self, files: &mut impl Files) -> Result<SavedSnapshot, StorageError> {
        save(files, self.saved, &self.database, BACKGROUND_SYNC_BYTES).map(|()| self.saved)
    }
}

/// No more than about `max_unsynced` bytes wait for an fsync at any time.
pub(super) fn save(
    files: &mut impl Files,
    SavedSnapshot { zxid, draft }: SavedSnapshot,
    database: &Database,
    max_unsynced: u64,
) -> Result<(), StorageError> {
    files.on(Name::Snapshot(zxid), |files| {
        files.create(draft)?;
        let (mut checksum, mut offset, mut synced) = (Adler32::new(), 0, 0);
        for piece in [HEADER[..].into()].into_iter().chain(Encoder::new(database.clone())) {
            checksum.write(&piece);
            files.write(draft, offset, &piece)?;
            offset += piece.len() as u64;
            if offset - synced >= max_unsynced {
                files.sync(draft)?;
                synced = offset;
            }
        }
        files.write(draft, offset, &seal(&checksum))?;
        files.sync(draft)
    })
}

/// Loads a snapshot. Apache may add a digest and a zxid after the seal, which we do not read.
pub(super) fn load<F: Files>(files: &mut F, zxid: Zxid) -> Result<Database, StorageError> {
    let mut source = Source::new(Name::Snapshot(zxid));
    let damaged = |files: &F, why| files.flaw(Name::Snapshot(zxid), Flaw::DamagedSnapshot(why));
    if !source.want(files, HEADER.len())?.starts_with(HEADER) {
        return Err(damaged(files, DecodeError::Invalid("it lacks a snapshot's header")));
    }
    source.consume(HEADER.len());
    let mut checksum = Adler32::new();
    checksum.write(HEADER);
    // The size of the file bounds each field.
    let mut decoder = Decoder::new(i32::MAX as usize);
    let database = loop {
        let decoded = decoder.feed(source.bytes()).map_err(|why| damaged(files, why))?;
        let used = decoded.as_ref().map_or(source.bytes().len(), |(_, used)| *used);
        checksum.write(&source.bytes()[..used]);
        source.consume(used);
        match decoded {
            Some((database, _)) => break database,
            None if source.fill(files)? => {}
            None => return Err(damaged(files, DecodeError::Short)),
        }
    };
    let seal = seal(&checksum);
    match source.want(files, seal.len())?.starts_with(&seal) {
        true => Ok(database),
        false => Err(damaged(files, DecodeError::Invalid("its checksum is wrong"))),
    }
}

fn seal(checksum: &Adler32) -> Vec<u8> {
    let mut seal = Vec::new();
    seal.put_u64(checksum.finish().into());
    seal.put_str("/");
    seal
}
