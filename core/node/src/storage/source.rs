//! Reading a file from front to back, a piece at a time.

use super::files::FilesExt;
use super::{Files, Name, StorageError};

pub(super) const PIECE: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Source {
    pub name: Name,
    buffer: Vec<u8>,
    /// How much of the buffer is consumed.
    used: usize,
    /// Where in the file the buffer ends.
    end: u64,
}

impl Source {
    pub fn new(name: Name) -> Self {
        Self::at(name, 0)
    }

    pub fn at(name: Name, offset: u64) -> Self {
        Self { name, buffer: Vec::new(), used: 0, end: offset }
    }

    /// What is read but not consumed.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.used..]
    }

    /// Where in the file [`Self::bytes`] begin.
    pub fn offset(&self) -> u64 {
        self.end - self.bytes().len() as u64
    }

    pub fn consume(&mut self, len: usize) {
        self.used += len;
    }

    /// Reads more, and returns false at the end of the file. The read size doubles, so a large
    /// record takes linear time.
    pub fn fill(&mut self, files: &mut impl Files) -> Result<bool, StorageError> {
        self.buffer.drain(..std::mem::take(&mut self.used));
        let had = self.buffer.len();
        files.on(self.name, |f| f.read(self.name, self.end, PIECE.max(had), &mut self.buffer))?;
        self.end += (self.buffer.len() - had) as u64;
        Ok(self.buffer.len() > had)
    }

    /// Reads until there are `len` bytes, or the file ends.
    pub fn want(&mut self, files: &mut impl Files, len: usize) -> Result<&[u8], StorageError> {
        while self.bytes().len() < len && self.fill(files)? {}
        Ok(self.bytes())
    }
}
