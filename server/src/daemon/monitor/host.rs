//! What the operating system says of this process and its disks.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use jiff::Timestamp;

use super::figures::{Figure, gauge};
use crate::config::ServerConfig;
use crate::platform;

/// Begins with an Apache version number, because clients use it to decide which requests they may
/// send.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let built = env::current_exe().and_then(fs::metadata).and_then(|binary| binary.modified());
    let built = built.ok().and_then(|at| Timestamp::try_from(at).ok()).unwrap_or_default();
    let built = built.strftime("%Y-%m-%d %H:%M UTC");
    format!("3.8.0-zabscope-{}, built on {built}", env!("CARGO_PKG_VERSION"))
});

/// Held while listing a directory, so that concurrent queries use only one descriptor.
static LISTING: Mutex<()> = Mutex::new(());

/// For `envi`: Apache's keys, but for those about Java.
pub fn environment() -> [(&'static str, String); 8] {
    let [host, os, arch, version] = platform::system_names();
    let variable = |name| env::var(name).unwrap_or_else(|_| "<NA>".into());
    [
        ("zookeeper.version", VERSION.clone()),
        ("host.name", host),
        ("os.name", os),
        ("os.arch", arch),
        ("os.version", version),
        ("user.name", variable("USER")),
        ("user.home", variable("HOME")),
        ("user.dir", env::current_dir().unwrap_or_default().display().to_string()),
    ]
}

/// Descriptor and disk figures. Any that the system cannot supply are left out.
pub fn figures(config: &ServerConfig) -> Vec<Figure> {
    let _listing = LISTING.lock();
    let mut figures = Vec::new();
    let open = platform::open_descriptors();
    figures.extend(open.map(|open| gauge("open_file_descriptor_count", open, "Open files.")));
    let limit = platform::descriptor_limit();
    figures.extend(
        limit.map(|limit| gauge("max_file_descriptor_count", limit, "The limit on open files.")),
    );
    let disks = [
        (&config.data_dir, "data_disk_free_bytes", "data_disk_size_bytes"),
        (&config.log_dir, "log_disk_free_bytes", "log_disk_size_bytes"),
    ];
    for (dir, free, size) in disks {
        let Some((free_bytes, bytes)) = platform::disk_space(dir) else { continue };
        figures.push(gauge(free, free_bytes, "Free bytes on the directory's disk."));
        figures.push(gauge(size, bytes, "Total bytes on the directory's disk."));
    }
    figures
}

/// [`files_in`] both directories, read on a thread that may wait for the disk.
pub async fn directories(config: &ServerConfig) -> Option<[(PathBuf, u64); 2]> {
    let dirs = [config.data_dir.clone(), config.log_dir.clone()];
    tokio::task::spawn_blocking(move || dirs.map(|dir| files_in(&dir))).await.ok()
}

/// The `version-2` path under a `dataDir` or `dataLogDir`, and the total size of its files.
fn files_in(dir: &Path) -> (PathBuf, u64) {
    let dir = std::path::absolute(dir).unwrap_or_else(|_| dir.into()).join("version-2");
    let _listing = LISTING.lock();
    let files = fs::read_dir(&dir).into_iter().flatten().flatten();
    (dir, files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum())
}
