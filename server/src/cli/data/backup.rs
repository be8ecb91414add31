//! `zabscope backup` and `zabscope restore`. A backup is itself a data directory, with one snapshot.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use zabscope_node::Epoch;
use zabscope_node::storage::{Backup, Dir, Files, listing};

use super::Source;
use crate::daemon::storage::DiskFiles;
use crate::terminal::Stdout;

/// The ensemble went through further epochs after the backup. If one of their numbers came again, one
/// zxid would name two transactions, and clients that had seen the later zxids would be turned away.
const EPOCHS_SKIPPED: i64 = 10_000;

#[derive(clap::Args)]
pub struct BackupArgs {
    #[command(flatten)]
    source: Source,
    /// A new directory for the backup
    to: PathBuf,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A directory that `backup` has written
    backup: PathBuf,
    #[command(flatten)]
    target: Source,
}

pub fn backup(args: BackupArgs) -> anyhow::Result<ExitCode> {
    let mut files = args.source.open()?;
    ensure!(!args.source.may_lack_logs(&files), super::NO_LOG);
    write(&super::latest(&mut files)?, &args.to, &args.to)
}

pub fn restore(args: RestoreArgs) -> anyhow::Result<ExitCode> {
    let mut backup = super::latest(&mut Source { path: args.backup, log_dir: None }.open()?)?;
    backup.accepted_epoch = Epoch((backup.accepted_epoch.0 + EPOCHS_SKIPPED).min(i32::MAX.into()));
    let [data, log] = args.target.directories()?;
    write(&backup, &data, &log)
}

fn write(backup: &Backup, data: &Path, log: &Path) -> anyhow::Result<ExitCode> {
    let mut files = DiskFiles::to_fill(data, log)
        .context("cannot write there; a server that uses it must be stopped")?;
    let found = listing::names(&mut files)?.first().map(|name| files.locate(name.dir()));
    ensure!(
        found.is_none(),
        "{} already holds data, and nothing was changed. Move it aside first",
        found.unwrap_or_default()
    );
    let (place, znodes) = (files.locate(Dir::Data), backup.database.tree().node_count());
    backup.write(files)?;
    writeln!(Stdout, "Wrote {znodes} znodes, as of zxid {:#x}, to {place}", backup.zxid)?;
    Ok(ExitCode::SUCCESS)
}
