//! Real files under the core's [`Store`].

mod directories;
mod lists;
mod packed;

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom};
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use zabscope_node::Recovered;
use zabscope_node::model::Secret;
use zabscope_node::storage::{Dir, Files, Flaw, Name, Start, StorageError, Store};

use crate::config::ServerConfig;
use crate::platform::{create_private, uncache, write_at};
use directories::Directories;
pub use lists::SavedLists;
use packed::Unpacking;

/// How much of a log's end stays in the kernel's cache, for a DIFF or a restart. Reusing the pages
/// of the rest is much cheaper than taking new ones, above all in a virtual machine.
const CACHED_LOG_BYTES: u64 = 32 << 20;
/// The rest is dropped in steps of this size.
const UNCACHE_STEP: u64 = 4 << 20;

/// Locks the directories, recovers what they hold, and logs any repair.
pub fn open(config: &ServerConfig) -> anyhow::Result<(Store<DiskFiles>, Recovered)> {
    let directories =
        Arc::new(Directories::lock(&config.data_dir, &config.log_dir, config.creates_directories)?);
    let mut secret = Secret([0; 32]);
    getrandom::fill(&mut secret.0).map_err(|error| anyhow!("no random numbers: {error}"))?;
    // Apache's scripts put the `initialize` file in `dataDir`, but its server looks in
    // `dataLogDir`.
    let overrides =
        BTreeSet::from([&config.data_dir, &config.log_dir].map(|dir| dir.join("initialize")));
    let overrides = Vec::from_iter(overrides.into_iter().filter(|file| file.exists()));
    let start = Start {
        fresh_secret: secret,
        voters: config.node.members().voters.clone(),
        initialize: !overrides.is_empty(),
        autocreate: config.creates_database,
    };
    let opened = Store::open(DiskFiles::new(directories), config.storage, &start);
    let (store, recovered) = opened.map_err(with_advice)?;
    for file in overrides.iter().filter(|file| file.exists()) {
        tracing::info!("found {}, so this server counts with whatever data it has", file.display());
        fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))?;
    }
    for repair in store.repairs() {
        tracing::warn!("{repair}");
    }
    Ok((store, recovered))
}

/// Adds recovery advice for damaged files. Only a standalone server stops because of damage.
fn with_advice(error: StorageError) -> anyhow::Error {
    match error.flaw.is_damage() && !matches!(error.flaw, Flaw::BadSecret) {
        true => anyhow!(
            "{error}. Nothing was deleted or changed. Replace all of version-2 with a backup; or, to start from what \
             can still be read and lose the rest, create a file named initialize in dataDir"
        ),
        false => error.into(),
    }
}

/// Clone it for use on another thread. The directory lock is held until all clones are dropped.
pub struct DiskFiles {
    directories: Arc<Directories>,
    /// The file last written. Its fsync must use this same descriptor, or it could miss write
    /// errors.
    writing: Option<(Name, File)>,
    /// The manifest stays open too, since it is written after each fsync of the log.
    manifest: Option<(Name, File)>,
    unpacking: Option<(Name, Unpacking)>,
    gives_way: bool,
}

impl Clone for DiskFiles {
    fn clone(&self) -> Self {
        Self::new(self.directories.clone())
    }
}

impl DiskFiles {
    fn new(directories: Arc<Directories>) -> Self {
        Self { directories, writing: None, manifest: None, unpacking: None, gives_way: false }
    }

    /// A clone that lets other threads run after each write. Where all cores are busy, a commit
    /// would otherwise wait for the end of this thread's time slice.
    pub fn for_background(&self) -> Self {
        Self { gives_way: true, ..self.clone() }
    }

    /// Opens another server's files, which may be in use, without creating or locking anything.
    pub fn to_read(data_dir: &Path, log_dir: &Path) -> anyhow::Result<Self> {
        Ok(Self::new(Arc::new(Directories::existing(data_dir, log_dir)?)))
    }

    /// Creates the directories if need be, and locks them as a server does.
    pub fn to_fill(data_dir: &Path, log_dir: &Path) -> anyhow::Result<Self> {
        Ok(Self::new(Arc::new(Directories::lock(data_dir, log_dir, true)?)))
    }

    /// Where this file is. A snapshot's name may have a further ending.
    pub fn path(&self, name: Name) -> std::path::PathBuf {
        self.directories.find(name)
    }

    fn writer(&mut self, name: Name) -> io::Result<&File> {
        let directories = &self.directories;
        let path = || directories.find(name);
        let slot = if name == Name::Manifest { &mut self.manifest } else { &mut self.writing };
        let open = match slot.take() {
            Some(open) if open.0 == name => open,
            _ => (name, OpenOptions::new().write(true).open(path())?),
        };
        Ok(&slot.insert(open).1)
    }

    /// Closes these files, before they are renamed, replaced or removed.
    fn close(&mut self, names: &[Name]) {
        self.unpacking = None;
        for slot in [&mut self.writing, &mut self.manifest] {
            slot.take_if(|(open, _)| names.contains(open));
        }
    }
}

impl Files for DiskFiles {
    fn list(&self, dir: Dir) -> io::Result<Vec<Name>> {
        let names = self.directories.entries(dir)?;
        let names = BTreeSet::from_iter(
            names.iter().filter_map(|name| Name::parse(packed::plain_name(name))),
        );
        Ok(names.into_iter().filter(|name| name.dir() == dir).collect())
    }

    fn len(&self, name: Name) -> io::Result<u64> {
        Ok(fs::metadata(self.path(name))?.len())
    }

    fn read(&mut self, name: Name, offset: u64, len: usize, out: &mut Vec<u8>) -> io::Result<()> {
        let path = self.path(name);
        let going_on = self.unpacking.take().filter(|it| it.0 == name && it.1.offset <= offset);
        if let Some(unpacking) =
            going_on.map_or_else(|| Unpacking::open(&path), |it| Ok(Some(it.1)))?
        {
            return self.unpacking.insert((name, unpacking)).1.read(offset, len, out);
        }
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        out.reserve(len);
        file.take(len as u64).read_to_end(out).map(drop)
    }

    fn create(&mut self, name: Name) -> io::Result<()> {
        self.writing = Some((name, create_private(&self.directories.file(name))?));
        Ok(())
    }

    fn write(&mut self, name: Name, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let (file, end) = (self.writer(name)?, offset + bytes.len() as u64);
        write_at(file, offset, bytes)?;
        if matches!(name, Name::Log(_))
            && offset / UNCACHE_STEP != end / UNCACHE_STEP
            && let Some(old) = NonZeroU64::new(end.saturating_sub(CACHED_LOG_BYTES))
        {
            uncache(file, old);
        }
        if self.gives_way {
            std::thread::yield_now();
        }
        Ok(())
    }

    fn set_len(&mut self, name: Name, len: u64) -> io::Result<()> {
        self.writer(name)?.set_len(len)
    }

    fn sync(&mut self, name: Name) -> io::Result<()> {
        self.writer(name)?.sync_data()
    }

    fn rename(&mut self, from: Name, to: Name) -> io::Result<()> {
        self.close(&[from, to]);
        fs::rename(self.directories.file(from), self.directories.file(to))
    }

    fn remove(&mut self, name: Name) -> io::Result<()> {
        self.close(&[name]);
        fs::remove_file(self.path(name))?;
        self.directories.existing_files(name).try_for_each(fs::remove_file)
    }

    fn sync_dir(&mut self, dir: Dir) -> io::Result<()> {
        self.directories.get(dir).sync()
    }

    fn set_aside(&mut self, names: &[Name]) -> io::Result<String> {
        self.close(names);
        self.directories.set_aside(names)
    }

    fn locate(&self, dir: Dir) -> String {
        self.directories.get(dir).path.display().to_string()
    }
}
