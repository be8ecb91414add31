//! Making, locking and vetting the two `version-2` directories.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use zabscope_core::storage::{Dir, Name};

#[derive(Debug)]
pub struct Directory {
    pub path: PathBuf,
    /// Holds the lock, which the kernel drops however the process ends.
    pub handle: File,
}

#[derive(Debug)]
pub struct Directories {
    data: Directory,
    /// `None` if logs share the other directory.
    log: Option<Directory>,
}

impl Directories {
    pub fn lock(data_dir: &Path, log_dir: &Path) -> anyhow::Result<Self> {
        let (data, log) = (make(data_dir)?, make(log_dir)?);
        let log = if log == data { None } else { Some(Directory::lock(log)?) };
        let directories = Self { data: Directory::lock(data)?, log };
        directories.vet(Dir::Data)?;
        directories.vet(Dir::Log)?;
        Ok(directories)
    }

    pub fn get(&self, dir: Dir) -> &Directory {
        self.log.as_ref().filter(|_| dir == Dir::Log).unwrap_or(&self.data)
    }

    pub fn file(&self, name: Name) -> PathBuf {
        self.get(name.dir()).path.join(name.to_string())
    }

    pub fn entries(&self, dir: Dir) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.get(dir).path)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    /// Refuses files that hold history which recovery would not see.
    fn vet(&self, dir: Dir) -> anyhow::Result<()> {
        let here = &self.get(dir).path;
        for entry in self.entries(dir).with_context(|| here.display().to_string())? {
            let path = here.join(&entry);
            if entry.starts_with("snapshot.")
                && (entry.ends_with(".gz") || entry.ends_with(".snappy"))
            {
                bail!(
                    "{}: zabscope does not read compressed snapshots (snapshot.compression.method). \
                     Unpack each with gunzip; or, if a quorum of the other servers is serving, move \
                     version-2 aside and restart to take their copy",
                    path.display()
                );
            }
            if let Some(name @ (Name::Log(_) | Name::Snapshot(_))) = Name::parse(&entry)
                && self.file(name) != path
            {
                bail!(
                    "{}: this file would be ignored, because dataDir and dataLogDir put it at {}. \
                     Move it there, or set them as they were",
                    path.display(),
                    self.file(name).display()
                );
            }
        }
        Ok(())
    }
}

impl Directory {
    fn lock(path: PathBuf) -> anyhow::Result<Self> {
        let handle = File::open(&path).with_context(|| path.display().to_string())?;
        match handle.try_lock() {
            Ok(()) => Ok(Self { path, handle }),
            Err(TryLockError::WouldBlock) => bail!(
                "{} is locked: another server is using it. Give each its own dataDir and dataLogDir",
                path.display()
            ),
            Err(TryLockError::Error(e)) => {
                Err(e).context(format!("cannot lock {}", path.display()))
            }
        }
    }
}

/// `version-2` under `parent`, made durably if it is missing.
fn make(parent: &Path) -> anyhow::Result<PathBuf> {
    let path = parent.join("version-2");
    let create = || -> io::Result<PathBuf> {
        let missing = std::path::absolute(&path)?.ancestors().take_while(|p| !p.exists()).count();
        fs::create_dir_all(&path)?;
        let path = path.canonicalize()?;
        path.ancestors().skip(1).take(missing).try_for_each(|dir| File::open(dir)?.sync_all())?;
        Ok(path)
    };
    create().with_context(|| format!("cannot create {}", path.display()))
}
