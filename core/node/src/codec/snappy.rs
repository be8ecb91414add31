//! The stream format of snappy-java, in which Apache writes `snapshot.*.snappy`.

use std::io::{self, Cursor, ErrorKind, Read};

const MAGIC: &[u8] = b"\x82SNAPPY\0";
/// Apache writes blocks of 32 KiB.
const MAX_BLOCK: usize = 16 << 20;

/// A header of 16 bytes, and then blocks, each after its length.
pub struct Reader<R> {
    packed: R,
    /// `None` until the header has been read.
    block: Option<Cursor<Vec<u8>>>,
}

impl<R: Read> Reader<R> {
    pub fn new(packed: R) -> Self {
        Self { packed, block: None }
    }

    fn take(&mut self, len: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.packed.by_ref().take(len as u64).read_to_end(&mut bytes).map(|_| bytes)
    }

    /// Empty at the end of the stream.
    fn next_block(&mut self) -> io::Result<Vec<u8>> {
        let invalid = |why: &str| io::Error::new(ErrorKind::InvalidData, why);
        if self.block.is_none() && !self.take(16)?.starts_with(MAGIC) {
            return Err(invalid("it lacks snappy's header"));
        }
        let Ok(len) = self.take(4)?.try_into().map(u32::from_be_bytes) else {
            return Ok(Vec::new());
        };
        let packed = self.take((len as usize).min(MAX_BLOCK))?;
        let fits = snap::raw::decompress_len(&packed).is_ok_and(|len| len <= MAX_BLOCK);
        let block = fits.then(|| snap::raw::Decoder::new().decompress_vec(&packed).ok()).flatten();
        block.ok_or_else(|| invalid("a block cannot be unpacked, or is larger than 16 MiB"))
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if let Some(block) = &mut self.block
            && let read @ 1.. = block.read(out)?
        {
            return Ok(read);
        }
        let next = Cursor::new(self.next_block()?);
        self.block.insert(next).read(out)
    }
}
