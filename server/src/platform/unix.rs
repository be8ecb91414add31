//! Linux and macOS.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::num::NonZeroU64;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::Path;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, setrlimit};
use socket2::Socket;
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};

/// macOS reports no hard limit on open files, but refuses more than this.
const OPEN_MAX: u64 = 10_240;

/// Creates or empties a file that other users cannot read.
pub fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// Creates a directory that other users cannot enter, unless it exists.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Lets the kernel drop a file's first `len` bytes from its cache. It keeps any that are not synced.
pub fn uncache(file: &File, len: NonZeroU64) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(file, 0, Some(len), rustix::fs::Advice::DontNeed);
    #[cfg(not(target_os = "linux"))]
    let _ = (file, len);
}

/// A handle through which the directory can be synced.
pub fn open_dir(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// The file to lock so that no other server uses this directory.
pub fn lock_file(dir: &Path) -> io::Result<File> {
    File::open(dir)
}

pub fn open_descriptors() -> Option<u64> {
    Some(fs::read_dir("/dev/fd").ok()?.count() as u64)
}

pub fn descriptor_limit() -> Option<u64> {
    getrlimit(Resource::Nofile).current
}

/// Raises the limit on open files as far as allowed, as the JVM does, and returns it.
pub fn raise_descriptor_limit() -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    // If this is refused, the old limit stands.
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit { current: maximum.or(current.map(|it| it.max(OPEN_MAX))), maximum },
    );
    descriptor_limit().unwrap_or(u64::MAX)
}

/// Lets a port be bound while connections of its last owner are still closing.
pub fn allow_rebinding(socket: &Socket) -> io::Result<()> {
    socket.set_reuse_address(true)
}

/// The host's name, and the operating system's name, architecture and version.
pub fn system_names() -> [String; 4] {
    let system = rustix::system::uname();
    [system.nodename(), system.sysname(), system.machine(), system.release()]
        .map(|name| name.to_string_lossy().into())
}

/// Resolves with the name of SIGTERM or SIGINT. They are caught from this call on.
pub fn stop_signal() -> io::Result<impl Future<Output = &'static str>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => "SIGTERM",
            _ = interrupt.recv() => "SIGINT",
        }
    })
}

/// Resolves when the terminal has closed.
pub fn hang_up() -> io::Result<impl Future<Output = ()>> {
    let mut hang_up = signal(SignalKind::hangup())?;
    Ok(async move { _ = hang_up.recv().await })
}

/// Starts a child in a process group of its own, so that the terminal's Ctrl-C reaches only us.
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Freezes the child, or lets it run on. Returns whether it was still there.
pub fn set_frozen(child: &Child, is_frozen: bool) -> bool {
    let (pid, signal) = (
        child.id().and_then(|id| Pid::from_raw(id.cast_signed())),
        if is_frozen { Signal::STOP } else { Signal::CONT },
    );
    pid.is_some_and(|pid| rustix::process::kill_process(pid, signal).is_ok())
}
