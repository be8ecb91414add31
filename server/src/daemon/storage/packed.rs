//! Apache's compressed snapshots (`snapshot.compression.method`). We read them, and write none.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use zabscope_node::codec::snappy;

pub const ENDINGS: [&str; 2] = [".gz", ".snappy"];

/// A snapshot's file name without the ending that says how it is compressed.
pub fn plain_name(name: &str) -> &str {
    let plain = ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
    plain.filter(|plain| plain.starts_with("snapshot.")).unwrap_or(name)
}

/// A compressed file that is being read from front to back.
pub struct Unpacking {
    bytes: Box<dyn Read + Send>,
    pub offset: u64,
}

impl Unpacking {
    /// `None` if the file is not compressed.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        let bytes: Box<dyn Read + Send> = match path.extension().and_then(|it| it.to_str()) {
            Some("gz") => Box::new(MultiGzDecoder::new(File::open(path)?)),
            Some("snappy") => Box::new(snappy::Reader::new(BufReader::new(File::open(path)?))),
            _ => return Ok(None),
        };
        Ok(Some(Self { bytes, offset: 0 }))
    }

    /// `offset` must not lie behind us. The file seems to end where it cannot be unpacked, so
    /// that it counts as damaged like any other snapshot that is cut short.
    pub fn read(&mut self, offset: u64, len: usize, out: &mut Vec<u8>) -> io::Result<()> {
        let had = out.len();
        let read = io::copy(&mut self.bytes.by_ref().take(offset - self.offset), &mut io::sink())
            .and_then(|_| self.bytes.by_ref().take(len as u64).read_to_end(out));
        self.offset = offset + (out.len() - had) as u64;
        match read.as_ref().map_err(io::Error::kind) {
            Err(ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof) => {
                self.bytes = Box::new(io::empty());
                Ok(())
            }
            _ => read.map(drop),
        }
    }
}
