//! Log files, read from disk a piece at a time.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use zabscope_forensics::import::{Importer, Replay};

use crate::terminal::Progress;

const PIECE: usize = 256 << 10;

/// `-` is standard input, and a name that ends in `.gz` is unpacked.
pub fn read(paths: &[PathBuf]) -> anyhow::Result<Replay> {
    let mut importer = Importer::default();
    let progress =
        Progress::bytes(paths.iter().filter_map(|path| Some(path.metadata().ok()?.len())).sum());
    for path in paths {
        let name =
            if path == Path::new("-") { "stdin".to_owned() } else { path.display().to_string() };
        importer.open(&name)?;
        feed(&mut importer, path, &progress).with_context(|| format!("cannot read {name:?}"))?;
    }
    importer.finish().with_context(|| match paths {
        [only] => format!("cannot use {only:?}"),
        _ => format!("cannot use these {} files", paths.len()),
    })
}

fn feed(importer: &mut Importer, path: &Path, progress: &Progress) -> anyhow::Result<()> {
    let bytes: Box<dyn Read> = match path.extension() {
        _ if path == Path::new("-") => Box::new(io::stdin()),
        Some(ending) if ending == "gz" => {
            Box::new(MultiGzDecoder::new(progress.of(File::open(path)?)))
        }
        _ => Box::new(progress.of(File::open(path)?)),
    };
    // PowerShell's `>` writes UTF-16.
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes);
    let mut piece = vec![0; PIECE];
    loop {
        match text.read(&mut piece)? {
            0 => return Ok(()),
            length => importer.feed(&piece[..length])?,
        }
    }
}
