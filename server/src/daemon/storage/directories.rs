//! Making, locking and vetting the two `version-2` directories.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use zabscope_node::storage::{Dir, Name};

use super::packed;
use crate::platform::{create_private_dir, lock_file, open_dir, sync_dir};

pub const VERSION_2: &str = "version-2";

#[derive(Debug)]
pub struct Directory {
    pub path: PathBuf,
    /// The lock, which the kernel drops however the process ends, and the handle to sync through.
    /// `None` for a directory that is only read.
    held: Option<(File, File)>,
}

#[derive(Debug)]
pub struct Directories {
    data: Directory,
    /// `None` if logs share the other directory.
    log: Option<Directory>,
}

impl Directories {
    /// Creates the directories if needed, and locks them against other servers.
    pub fn lock(data_dir: &Path, log_dir: &Path, may_create: bool) -> anyhow::Result<Self> {
        for path in [data_dir, log_dir].map(|dir| dir.join(VERSION_2)) {
            match may_create {
                _ if path.exists() => {}
                true => make(&path).with_context(|| format!("cannot create {}", path.display()))?,
                false => bail!("{} is missing, and datadir.autocreate is false", path.display()),
            }
        }
        let mut directories = Self::existing(data_dir, log_dir)?;
        directories.log.iter_mut().chain([&mut directories.data]).try_for_each(Directory::lock)?;
        Ok(directories)
    }

    pub fn existing(data_dir: &Path, log_dir: &Path) -> anyhow::Result<Self> {
        let (data, log) = (Directory::open(data_dir)?, Directory::open(log_dir)?);
        let directories = Self { log: Some(log).filter(|log| log.path != data.path), data };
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

    /// The files that hold this: one or none, unless a snapshot is also there in compressed form.
    pub fn existing_files(&self, name: Name) -> impl Iterator<Item = PathBuf> {
        let endings =
            packed::ENDINGS.into_iter().filter(move |_| matches!(name, Name::Snapshot(_)));
        let paths = [""]
            .into_iter()
            .chain(endings)
            .map(move |it| self.get(name.dir()).path.join(format!("{name}{it}")));
        paths.filter(|path| path.exists())
    }

    pub fn find(&self, name: Name) -> PathBuf {
        let found = matches!(name, Name::Snapshot(_)).then(|| self.existing_files(name).next());
        found.flatten().unwrap_or_else(|| self.file(name))
    }

    pub fn entries(&self, dir: Dir) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.get(dir).path)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    /// Moves each file into `damaged.N` in its own directory, for the first N that is free.
    pub fn set_aside(&self, names: &[Name]) -> io::Result<String> {
        let within = |dir, folder: &str| self.get(dir).path.join(folder);
        let is_free =
            |folder: &String| [Dir::Data, Dir::Log].iter().all(|d| !within(*d, folder).exists());
        let folder = (1..).map(|n| format!("damaged.{n}")).find(is_free).expect("they never end");
        for &name in names {
            let aside = within(name.dir(), &folder);
            make(&aside)?;
            for path in self.existing_files(name) {
                fs::rename(&path, aside.join(path.file_name().unwrap_or_default()))?;
            }
            sync_dir(&aside)?;
            self.get(name.dir()).sync()?;
        }
        Ok(folder)
    }

    /// Fails if the directory has history files that recovery would overlook.
    fn vet(&self, dir: Dir) -> anyhow::Result<()> {
        let here = &self.get(dir).path;
        for entry in self.entries(dir).with_context(|| here.display().to_string())? {
            let path = here.join(&entry);
            if let Some(name @ (Name::Log(_) | Name::Snapshot(_))) =
                Name::parse(packed::plain_name(&entry))
                && self.get(name.dir()).path != *here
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
    fn open(parent: &Path) -> anyhow::Result<Self> {
        let path = parent.join(VERSION_2);
        Ok(Self {
            path: path.canonicalize().with_context(|| path.display().to_string())?,
            held: None,
        })
    }

    pub fn sync(&self) -> io::Result<()> {
        self.held.as_ref().ok_or(io::ErrorKind::PermissionDenied)?.1.sync_all()
    }

    fn lock(&mut self) -> anyhow::Result<()> {
        let path = self.path.display();
        let held = lock_file(&self.path).and_then(|lock| Ok((lock, open_dir(&self.path)?)));
        match self.held.insert(held.with_context(|| path.to_string())?).0.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "{path} is locked: another server is using it. Give each its own dataDir and dataLogDir"
            ),
            result => result.with_context(|| format!("cannot lock {path}")),
        }
    }
}

/// Makes a directory that other users cannot enter, and its missing parents, durably.
fn make(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|dir| !dir.exists()).count();
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    create_private_dir(&path)?;
    path.ancestors().skip(1).take(missing).try_for_each(sync_dir)
}
