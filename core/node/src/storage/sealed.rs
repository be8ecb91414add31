//! The layout of zabscope's own small files: four bytes of magic, the fields, and a checksum.

use bytes::BufMut;

use crate::codec::jute::{DecodeError, Reader};
use crate::codec::log::adler32;

pub(super) fn encode(magic: &[u8; 4], fields: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = magic.to_vec();
    fields(&mut bytes);
    bytes.put_u32(adler32(&bytes));
    bytes
}

/// `None` if the file is damaged. Whatever follows the checksum is ignored.
pub(super) fn decode<T>(
    magic: &[u8; 4],
    bytes: &[u8],
    fields: impl FnOnce(&mut Reader) -> Result<T, DecodeError>,
) -> Option<T> {
    let mut reader = Reader::new(bytes.strip_prefix(magic)?);
    let value = fields(&mut reader).ok()?;
    let checksum = adler32(&bytes[..bytes.len() - reader.rest().len()]);
    reader.rest().starts_with(&checksum.to_be_bytes()).then_some(value)
}
