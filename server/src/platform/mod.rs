//! Every call that differs between operating systems. `unix.rs` and `windows.rs` have the same
//! functions.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

pub use system::*;

/// Milliseconds since 1970.
pub fn wall_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// Makes the names in a directory durable. On macOS, this and every other sync that the standard
/// library makes is a full one (`F_FULLFSYNC`), which empties the drive's own cache too.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    open_dir(path)?.sync_all()
}

/// The free bytes and the size of the volume that holds `path`.
pub fn disk_space(path: &Path) -> Option<(u64, u64)> {
    let volume = fs4::statvfs(path).ok().filter(|volume| volume.total_space() > 0)?;
    Some((volume.available_space(), volume.total_space()))
}

/// Resolves when standard input closes, as a parent's pipe does however the parent ends.
pub fn parent_gone() -> io::Result<impl Future<Output = &'static str>> {
    // A frozen process cannot see the pipe close, so have Linux kill it. macOS sends SIGHUP to a
    // stopped process group that has been orphaned. For Windows see `spawn_apart`.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    Ok(async {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await;
        "the parent process has gone"
    })
}

/// Gives freed memory back to the system. The allocator does that only while it is busy, so a
/// server that falls idle would keep the memory of its last burst.
pub async fn return_freed_memory() {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        mimalloc::collect(true);
    }
}

/// A broken invariant on any thread stops the whole server, in debug builds too.
pub fn exit_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
}
