//! Reading transactions back, across log files.

use super::catalog::Catalog;
use super::files::FilesExt;
use super::source::Source;
use super::tail::{self, Tail};
use super::{Files, Flaw, Name, StorageError};
use crate::codec::log::{self, Record};
use crate::{Txn, Zxid};

/// One log file.
pub(super) struct LogFile {
    source: Source,
    /// The last zxid before this file, or zero if its writer did not say.
    follows: Zxid,
    last: Option<Zxid>,
}

impl LogFile {
    pub fn open(files: &mut impl Files, first: Zxid) -> Result<Self, StorageError> {
        let mut source = Source::new(Name::Log(first));
        // A file without its header has no records, and a tail that starts at byte 0.
        let follows = log::parse_header(source.want(files, log::HEADER_LEN)?);
        if follows.is_some() {
            source.consume(log::HEADER_LEN);
        }
        Ok(Self { source, follows: follows.unwrap_or_default(), last: None })
    }

    /// Where the records read so far end.
    pub fn offset(&self) -> u64 {
        self.source.offset()
    }

    /// Whether a whole record has appeared where there was none, as it does while a server writes.
    pub fn has_grown(&mut self, files: &mut impl Files) -> Result<bool, StorageError> {
        self.source = Source::at(self.source.name, self.offset());
        Ok(self.next(files)?.is_some())
    }

    /// The next transaction, or `None` at the first record that is incomplete or corrupt.
    pub fn next(&mut self, files: &mut impl Files) -> Result<Option<Txn>, StorageError> {
        if self.offset() == 0 {
            return Ok(None);
        }
        let size = log::claimed_size(self.source.want(files, log::claimed_size(&[]))?);
        let bytes = self.source.want(files, size.min(tail::MAX_BYTES))?;
        let Some(record) = Record::parse(bytes).ok().filter(Record::is_intact) else {
            return Ok(None);
        };
        let txn = record.to_txn();
        self.source.consume(size);
        self.last = Some(txn.zxid);
        Ok(Some(txn))
    }
}

/// How a log file ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ending {
    pub name: Name,
    pub is_empty: bool,
    /// Where its good records end.
    pub offset: u64,
    pub tail: Tail,
}

/// Consecutive log files, read as one. Damage is an error; a torn tail is passed over.
pub(super) struct LogReader<'a> {
    unopened: &'a [Zxid],
    file: Option<LogFile>,
    /// The file that the last transaction came from.
    pub current: Name,
    pub endings: Vec<Ending>,
    /// See [`Settings::trims_any_tail`](super::Settings::trims_any_tail).
    pub trims_any_tail: bool,
}

impl<'a> LogReader<'a> {
    /// `logs` must end with the newest log.
    pub fn new(logs: &'a [Zxid]) -> Self {
        let current = Name::Log(Zxid::ZERO);
        Self { unopened: logs, file: None, current, endings: Vec::new(), trims_any_tail: false }
    }

    /// Whether `next`, which was read last, comes straight after `previous` in history.
    pub fn continues(&self, catalog: &Catalog, previous: Zxid, next: Zxid) -> bool {
        next == previous.next()
            || (catalog.is_continuous(previous, next)
                && self.file.as_ref().is_none_or(|file| file.follows <= previous))
    }

    pub fn next(&mut self, files: &mut impl Files) -> Result<Option<Txn>, StorageError> {
        loop {
            if let Some(file) = &mut self.file {
                if let Some(txn) = file.next(files)? {
                    return Ok(Some(txn));
                }
                let (name, offset) = (self.current, file.offset());
                let is_newest = self.unopened.is_empty();
                let tail = tail::examine(files, name, offset, file.last, is_newest)?;
                if tail == Tail::Damaged && !(self.trims_any_tail && is_newest) {
                    return Err(files.flaw(name, Flaw::DamagedLog(offset)));
                }
                self.endings.push(Ending { name, is_empty: file.last.is_none(), offset, tail });
                self.file = None;
            }
            let Some(&first) = self.unopened.split_off_first() else { return Ok(None) };
            self.current = Name::Log(first);
            self.file = Some(LogFile::open(files, first)?);
        }
    }
}
