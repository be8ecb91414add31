//! Real files under the core's [`Store`].

mod directories;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;

use anyhow::anyhow;
use zabscope_core::Recovered;
use zabscope_core::service::Secret;
use zabscope_core::storage::{Dir, Files, Name, Readers, Store};

use crate::config::ServerConfig;
use directories::Directories;

/// Locks the directories, recovers what they hold, and logs any repair.
pub fn open(config: &ServerConfig) -> anyhow::Result<(Store<DiskFiles>, Recovered)> {
    let directories = Arc::new(Directories::lock(&config.data_dir, &config.log_dir)?);
    let mut secret = Secret([0; 32]);
    getrandom::fill(&mut secret.0).map_err(|error| anyhow!("no random numbers: {error}"))?;
    let files = DiskFiles { directories, writing: None };
    let (store, recovered) = Store::open(files, config.storage, secret)?;
    for repair in store.repairs() {
        tracing::warn!("{repair}");
    }
    Ok((store, recovered))
}

/// A clone is a handle for another thread. The lock lasts as long as any of them.
#[derive(Debug)]
pub struct DiskFiles {
    directories: Arc<Directories>,
    /// The file last written. Its fsync must use this descriptor to be sure of its errors.
    writing: Option<(Name, File)>,
}

impl Clone for DiskFiles {
    fn clone(&self) -> Self {
        Self { directories: self.directories.clone(), writing: None }
    }
}

impl DiskFiles {
    /// Another server's files, perhaps in use: nothing is made or locked.
    pub fn to_read(data_dir: &Path, log_dir: &Path) -> anyhow::Result<Self> {
        Ok(Self { directories: Arc::new(Directories::existing(data_dir, log_dir)?), writing: None })
    }

    fn writer(&mut self, name: Name) -> io::Result<&File> {
        let open = match self.writing.take() {
            Some(open) if open.0 == name => open,
            _ => (name, OpenOptions::new().write(true).open(self.directories.file(name))?),
        };
        Ok(&self.writing.insert(open).1)
    }
}

impl Files for DiskFiles {
    fn list(&self, dir: Dir) -> io::Result<Vec<Name>> {
        let names = self.directories.entries(dir)?;
        Ok(names.iter().filter_map(|name| Name::parse(name)).filter(|n| n.dir() == dir).collect())
    }

    fn len(&self, name: Name) -> io::Result<u64> {
        Ok(fs::metadata(self.directories.file(name))?.len())
    }

    fn read(&mut self, name: Name, offset: u64, len: usize, out: &mut Vec<u8>) -> io::Result<()> {
        let mut file = File::open(self.directories.file(name))?;
        file.seek(SeekFrom::Start(offset))?;
        out.reserve(len);
        file.take(len as u64).read_to_end(out).map(drop)
    }

    fn create(&mut self, name: Name, readers: Readers) -> io::Result<()> {
        let mode = if readers == Readers::OwnerOnly { 0o600 } else { 0o666 };
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(true).mode(mode);
        self.writing = Some((name, options.open(self.directories.file(name))?));
        Ok(())
    }

    fn write(&mut self, name: Name, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.writer(name)?.write_all_at(bytes, offset)
    }

    fn set_len(&mut self, name: Name, len: u64) -> io::Result<()> {
        self.writer(name)?.set_len(len)
    }

    fn sync(&mut self, name: Name) -> io::Result<()> {
        self.writer(name)?.sync_data()
    }

    fn rename(&mut self, from: Name, to: Name) -> io::Result<()> {
        self.writing.take_if(|(open, _)| [from, to].contains(open));
        fs::rename(self.directories.file(from), self.directories.file(to))
    }

    fn remove(&mut self, name: Name) -> io::Result<()> {
        self.writing.take_if(|(open, _)| *open == name);
        fs::remove_file(self.directories.file(name))
    }

    fn sync_dir(&mut self, dir: Dir) -> io::Result<()> {
        self.directories.get(dir).handle.sync_all()
    }

    fn locate(&self, dir: Dir) -> String {
        self.directories.get(dir).path.display().to_string()
    }
}
