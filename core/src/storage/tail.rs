//! What follows a log's last good record: nothing, a write that power loss tore, or damage.
//!
//! A torn write was never acknowledged, so it may go. Damage may hide acknowledged
//! transactions, so it must stop the server. Where no good record follows the bad one,
//! it is a torn write. Where one does, it still can be, because a disk may write the
//! sectors of one batch in any order; but then the file must show that it is.

use super::files::FilesExt;
use super::source::PIECE;
use super::{Files, Name, StorageError};
use crate::Zxid;
use crate::codec::log::{self, BatchMark, Record};

/// More than any record, and so more than one interrupted batch.
pub(super) const MAX_BYTES: usize = 1 << 30;
/// What a disk writes wholly or not at all.
pub(super) const SECTOR: usize = 512;

static ZEROS: [u8; PIECE] = [0; PIECE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tail {
    Clean,
    Torn,
    Damaged,
}

/// Judges the file from `start` on. `last` is the good record that ends there.
pub(super) fn examine(
    files: &mut impl Files,
    name: Name,
    start: u64,
    last: Option<Zxid>,
    is_newest: bool,
) -> Result<Tail, StorageError> {
    let len = end_of_data(files, name, start)? - start;
    // Only the newest file can have been caught without its header.
    if len > MAX_BYTES as u64 || (start == 0 && !is_newest) {
        return Ok(Tail::Damaged);
    }
    let mut bytes = Vec::new();
    files.on(name, |files| files.read(name, start, len as usize, &mut bytes))?;
    let tail = Remainder { bytes: &bytes, start };
    Ok(tail.judge(last.unwrap_or(Zxid::ZERO), is_newest))
}

/// An offset beyond which there is only padding.
fn end_of_data(files: &mut impl Files, name: Name, start: u64) -> Result<u64, StorageError> {
    let (mut offset, mut end, mut piece) = (start, start, Vec::new());
    loop {
        piece.clear();
        files.on(name, |files| files.read(name, offset, PIECE, &mut piece))?;
        if piece.is_empty() {
            return Ok(end);
        }
        offset += piece.len() as u64;
        if !is_zero(&piece) {
            // With room for the end of a mark, which may be zero.
            end = offset + BatchMark::LEN as u64;
        }
    }
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.chunks(PIECE).all(|piece| *piece == ZEROS[..piece.len()])
}

struct Remainder<'a> {
    bytes: &'a [u8],
    /// Their offset in the file.
    start: u64,
}

impl Remainder<'_> {
    fn judge(&self, last: Zxid, is_newest: bool) -> Tail {
        let mark = BatchMark::parse(self.bytes).map_or(0, |_| BatchMark::LEN);
        if is_zero(&self.bytes[mark..]) {
            return Tail::Clean;
        }
        let torn = match self.later_records(last) {
            // An older file was durable before the next began.
            Some((from, to)) => is_newest && self.lost_a_sector(from) && self.was_unsynced(to),
            None if self.start == 0 => self.begins_like_a_log(),
            // Apache leaves a cut record behind in an older file, but never a bad checksum.
            None => is_newest || Record::parse(self.bytes).is_err(),
        };
        if torn { Tail::Torn } else { Tail::Damaged }
    }

    /// Where the first good record after the bad one begins, and where the last ends.
    fn later_records(&self, last: Zxid) -> Option<(usize, usize)> {
        let (mut at, mut found) = (0, None);
        while at < self.bytes.len() {
            match Record::parse(&self.bytes[at..]) {
                Ok(record) if record.zxid > last && record.is_intact() => {
                    found = Some((found.map_or(at, |(from, _)| from), at + record.size()));
                    at += record.size();
                }
                _ => at += 1,
            }
        }
        found
    }

    /// Whether a sector before `end` still holds what it did before the batch: zeros,
    /// after the previous batch's mark.
    fn lost_a_sector(&self, end: usize) -> bool {
        let in_first_sector = self.rest_of_sector(1) + 1;
        if self.bytes.starts_with(&BatchMark::MAGIC[..in_first_sector.min(BatchMark::MAGIC.len())])
        {
            return true;
        }
        // The record at `end` begins with zeros itself, so it may begin inside that sector.
        let edges =
            (BatchMark::LEN..end + BatchMark::LEN).filter(|at| self.rest_of_sector(*at) == 0);
        let mut sectors = edges.map(|edge| edge.saturating_sub(SECTOR).max(BatchMark::LEN)..edge);
        sectors.any(|sector| !sector.is_empty() && is_zero(&self.bytes[sector]))
    }

    /// Whether everything up to `end`, where the last good record ends, may be one batch.
    fn was_unsynced(&self, end: usize) -> bool {
        let after = &self.bytes[end..];
        match BatchMark::parse(after) {
            Some(mark) if mark.unsynced as usize >= end => true,
            // Only a mark that two sectors share can have lost its end.
            Some(_) => {
                let kept = self.rest_of_sector(end);
                (BatchMark::MAGIC.len()..BatchMark::LEN).contains(&kept) && is_zero(&after[kept..])
            }
            // The batch's last sector is lost too, unless this is how Apache ends a file.
            None => !is_zero(after) || self.rest_of_sector(end) < BatchMark::LEN,
        }
    }

    /// The distance from a position to the next start of a sector.
    fn rest_of_sector(&self, at: usize) -> usize {
        let offset = self.start + at as u64;
        (offset.next_multiple_of(SECTOR as u64) - offset) as usize
    }

    fn begins_like_a_log(&self) -> bool {
        self.bytes.iter().zip(log::HEADER).all(|(found, due)| found == due || *found == 0)
    }
}
