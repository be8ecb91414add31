//! A member's data directories, where they can be read from here.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tokio::task::spawn_blocking;
use tokio::time::sleep;
use zabscope_node::storage::{self, Dir, Files, Flaw, StorageError};
use zabscope_trace::observed::{DataDir, Unloadable};

use super::{Board, FirstLook, RARELY};
use crate::daemon::storage::DiskFiles;
use crate::platform::disk_space;

/// How long after a change in the ensemble the directories are read again.
const SOON: Duration = Duration::from_secs(2);

pub(super) async fn watch(board: Board, file: usize, dirs: [PathBuf; 2], first_look: FirstLook) {
    let mut first_look = Some(first_look);
    loop {
        let (dirs, changes, began) = (dirs.clone(), board.shared().changes, Instant::now());
        let data = spawn_blocking(move || examine(&dirs)).await.ok();
        board.amend(|survey| survey.files[file].data = data);
        first_look.take();
        loop {
            sleep(SOON).await;
            if began.elapsed() >= RARELY || board.shared().changes != changes {
                break;
            }
        }
    }
}

fn examine(dirs: &[PathBuf; 2]) -> DataDir {
    let free =
        dirs.iter().filter_map(|dir| Some((disk_space(dir)?.0, dir.display().to_string()))).min();
    let misplaced = [(&dirs[0], "log."), (&dirs[1], "snapshot.")].into_iter();
    let mut misplaced =
        misplaced.filter(|_| dirs[0].canonicalize().ok() != dirs[1].canonicalize().ok());
    if let Some(path) = misplaced.find_map(|(dir, start)| file_in(dir, start)) {
        return DataDir {
            free,
            unloadable: Some((Unloadable::Swapped, path)),
            ..DataDir::default()
        };
    }
    // A server that has never started has no `version-2`.
    let Ok(mut files) = DiskFiles::to_read(&dirs[0], &dirs[1]) else {
        return DataDir { free, ..DataDir::default() };
    };
    let found = storage::inspect(&mut files);
    let unloadable = found.flaw.and_then(|StorageError { path, flaw }| match flaw {
        // We may lack a permission that the server has.
        Flaw::Io(_) => None,
        Flaw::NoSnapshot if path.ends_with("log.1") || path.ends_with("log.100000001") => {
            Some((Unloadable::NeverSnapshotted, path))
        }
        Flaw::NoSnapshot => Some((Unloadable::NoSnapshot, path)),
        _ => Some((Unloadable::Damaged, path)),
    });
    let empty_log = found.headerless.map(|name| format!("{}/{name}", files.locate(Dir::Log)));
    DataDir {
        path: files.locate(Dir::Data),
        accepted_epoch: found.accepted_epoch,
        current_epoch: found.current_epoch,
        last_zxid: found.last_zxid,
        snapshot_bytes: found.snapshot_bytes,
        free,
        unloadable: unloadable.or(empty_log.map(|path| (Unloadable::EmptyLog, path))),
    }
}

/// A file in the directory's `version-2` whose name begins with `start`.
fn file_in(dir: &Path, start: &str) -> Option<String> {
    let mut entries = dir.join("version-2").read_dir().ok()?.flatten();
    let entry = entries.find(|entry| entry.file_name().to_string_lossy().starts_with(start))?;
    Some(entry.path().display().to_string())
}
