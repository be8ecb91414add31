//! The records of `log.<zxid>`: an Adler-32, a length, the transaction, and a `B`.

use bytes::{BufMut, Bytes};

use super::jute::{DecodeError, Put, Reader};
use crate::{Txn, Zxid};

/// How every log begins: `ZKLG` and version 2.
pub const MAGIC: &[u8; 8] = b"ZKLG\0\0\0\x02";
pub const HEADER_LEN: usize = 16;

const END_OF_RECORD: u8 = b'B';
/// The checksum and the length.
const PREFIX_LEN: usize = 12;
/// In a transaction's header, the session and the cxid come before the zxid.
const ZXID_OFFSET: usize = 12;

pub(crate) fn adler32(bytes: &[u8]) -> u32 {
    simd_adler32::adler32(&bytes)
}

/// A log file's header. After the magic comes a database id, which Apache leaves at 0 and never
/// reads. We store the last zxid before this file there, so that we notice if an earlier file loses
/// its end.
pub fn header(follows: Zxid) -> Vec<u8> {
    [*MAGIC, follows.0.to_be_bytes()].concat()
}

/// The zxid that the file follows, if `bytes` begin with a header.
pub fn parse_header(bytes: &[u8]) -> Option<Zxid> {
    Reader::new(bytes.strip_prefix(MAGIC)?).i64().ok().map(Zxid)
}

pub fn put_record(out: &mut Vec<u8>, txn: &Txn) {
    out.put_u64(adler32(&txn.bytes).into());
    out.put_buffer(Some(&txn.bytes));
    out.put_u8(END_OF_RECORD);
}

/// A record whose frame is whole. Its checksum is yet to be tested.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub zxid: Zxid,
    checksum: i64,
    txn: &'a [u8],
}

impl<'a> Record<'a> {
    /// The record with which `bytes` begin.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(bytes);
        let checksum = reader.i64()?;
        let txn = reader.buffer()?.unwrap_or_default();
        let zxid = txn.get(ZXID_OFFSET..).and_then(|rest| Reader::new(rest).i64().ok());
        let zxid = Zxid(zxid.ok_or(DecodeError::Length(txn.len() as i64))?);
        match reader.take(1)? {
            [END_OF_RECORD] => Ok(Self { zxid, checksum, txn }),
            _ => Err(DecodeError::Invalid("a record lacks its last byte")),
        }
    }

    pub fn is_intact(&self) -> bool {
        self.checksum == i64::from(adler32(self.txn))
    }

    /// The record's size in the file, in bytes.
    pub fn size(&self) -> usize {
        PREFIX_LEN + self.txn.len() + 1
    }

    pub fn to_txn(self) -> Txn {
        Txn { zxid: self.zxid, bytes: Bytes::copy_from_slice(self.txn) }
    }
}

/// The size that the record at the start of `bytes` claims. An unreadable length counts as 0.
pub fn claimed_size(bytes: &[u8]) -> usize {
    let len = bytes.get(8..).and_then(|rest| Reader::new(rest).count().ok()?);
    PREFIX_LEN + len.unwrap_or(0) + 1
}

/// Whether `bytes` are one intact record but for its length field.
pub fn is_record_with_wrong_length(bytes: &[u8]) -> bool {
    let (Some(checksum), Some([txn @ .., END_OF_RECORD])) =
        (bytes.first_chunk(), bytes.get(PREFIX_LEN..))
    else {
        return false;
    };
    u64::from_be_bytes(*checksum) == u64::from(adler32(txn))
}

/// Ends each batch of records that zabscope writes, until the next batch overwrites it.
///
/// The mark stands where a checksum would, before a length of zero, so Apache reads it as the end
/// of the file. It tells our recovery how much of the file may not have been durable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchMark {
    /// The bytes between the last fsync and this mark.
    pub unsynced: u32,
}

impl BatchMark {
    pub const LEN: usize = 8;
    /// No record begins like this: the upper half of a checksum is zero.
    pub const MAGIC: &[u8; 4] = b"ZSB1";

    pub fn put(self, out: &mut Vec<u8>) {
        out.put_slice(Self::MAGIC);
        out.put_u32(self.unsynced);
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let unsynced = bytes.strip_prefix(Self::MAGIC)?.first_chunk()?;
        Some(Self { unsynced: u32::from_be_bytes(*unsynced) })
    }
}
