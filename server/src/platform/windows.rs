//! Windows. `unix.rs` says what each function is for.

use std::fs::{self, File, OpenOptions};
use std::io::{Seek, SeekFrom, Write};
use std::num::NonZeroU64;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::RawHandle;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, io};

use socket2::Socket;
use tokio::process::{Child, Command};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use win32job::{ExtendedLimitInfo, Job, JobError};

const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x0200;

/// A file takes its permissions from its directory.
pub fn create_private(path: &Path) -> io::Result<File> {
    File::create(path)
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

pub fn uncache(_: &File, _: NonZeroU64) {}

/// Only a handle that may write can be flushed.
pub fn open_dir(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// A directory itself cannot be locked.
pub fn lock_file(dir: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(false).open(dir.join("lock"))
}

pub fn open_descriptors() -> Option<u64> {
    None
}

pub fn descriptor_limit() -> Option<u64> {
    None
}

pub fn raise_descriptor_limit() -> u64 {
    u64::MAX
}

/// Windows allows that anyway. Its `SO_REUSEADDR` would let two servers bind one port.
pub fn allow_rebinding(_: &Socket) -> io::Result<()> {
    Ok(())
}

pub fn system_names() -> [String; 4] {
    let host = env::var("COMPUTERNAME").unwrap_or_default();
    [host, "Windows".into(), env::consts::ARCH.into(), "<NA>".into()]
}

pub fn stop_signal() -> io::Result<impl Future<Output = &'static str>> {
    let (mut interrupt, mut stop) = (ctrl_c()?, ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => "Ctrl-C",
            _ = stop.recv() => "Ctrl-Break",
        }
    })
}

pub fn hang_up() -> io::Result<impl Future<Output = ()>> {
    let mut close = ctrl_close()?;
    Ok(async move { _ = close.recv().await })
}

/// The child joins a job that ends with this process, even if the child is frozen then.
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    static JOB: LazyLock<Result<Job, JobError>> = LazyLock::new(|| {
        Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
    });
    let job = JOB.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
    let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
    child.raw_handle().map_or(Ok(()), |handle| job.assign_process(handle as isize))?;
    Ok(child)
}

/// Windows counts suspensions, so the caller must not freeze a frozen child.
#[expect(unsafe_code, reason = "only these two calls freeze a whole process")]
pub fn set_frozen(child: &Child, is_frozen: bool) -> bool {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn NtSuspendProcess(process: RawHandle) -> i32;
        fn NtResumeProcess(process: RawHandle) -> i32;
    }
    let call = if is_frozen { NtSuspendProcess } else { NtResumeProcess };
    // SAFETY: `child` keeps its handle open, and the calls take nothing else.
    child.raw_handle().is_some_and(|handle| unsafe { call(handle) } >= 0)
}
