//! `zabscope data`, `backup` and `restore`: a server's files, without the server.

pub mod backup;
mod files;
mod print;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use zabscope_node::Zxid;
use zabscope_node::codec::txn;
use zabscope_node::model::path;
use zabscope_node::model::txn::Record;
use zabscope_node::storage::listing::{self, LogEnd};
use zabscope_node::storage::{Backup, Dir, Files, Flaw, Name};

use crate::config::Reading;
use crate::daemon::storage::DiskFiles;
use crate::terminal::{Progress, Stdout, remark};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Print every transaction in the logs
    #[arg(long, conflicts_with = "tree")]
    txns: bool,
    /// With --txns, begin at this zxid, as in 0x200000001 or 2:1
    #[arg(long, value_name = "ZXID", requires = "txns")]
    from: Option<Zxid>,
    /// Print the znodes as they are after the last transaction: all, or those from PATH down
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "/")]
    tree: Option<String>,
    /// Print JSON; with --txns or --tree, one object on each line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Source {
    /// A dataDir, Apache's or ours, or the zoo.cfg that names it
    #[arg(value_name = "DIR")]
    path: PathBuf,
    /// The dataLogDir, if the logs are not in DIR
    #[arg(long, value_name = "DIR")]
    log_dir: Option<PathBuf>,
}

impl Source {
    /// `dataDir` and `dataLogDir`.
    fn directories(&self) -> anyhow::Result<[PathBuf; 2]> {
        let above = |dir: &Path| {
            let dir = dir.canonicalize().unwrap_or(dir.into());
            dir.parent().filter(|_| dir.ends_with("version-2")).unwrap_or(&dir).to_owned()
        };
        let [data, log] = match self.path.is_file() {
            true => {
                let Reading { config, .. } =
                    Reading::of(&self.path, Path::new("")).map_err(|it| anyhow::anyhow!("{it}"))?;
                if config.data_dir.as_os_str().is_empty() {
                    bail!(
                        "{} is neither a directory nor a zoo.cfg with a dataDir",
                        self.path.display()
                    );
                }
                [config.data_dir, config.log_dir]
            }
            false => [above(&self.path), above(&self.path)],
        };
        Ok([data, self.log_dir.as_deref().map_or(log, above)])
    }

    fn open(&self) -> anyhow::Result<DiskFiles> {
        let [data, log] = self.directories()?;
        DiskFiles::to_read(&data, &log).context("cannot open this as a data directory")
    }

    /// Whether the logs may be in a `dataLogDir` that we have not been told of.
    fn may_lack_logs(&self, files: &DiskFiles) -> bool {
        let has_log = files
            .list(Dir::Log)
            .is_ok_and(|names| names.iter().any(|it| matches!(it, Name::Log(_))));
        !has_log && self.log_dir.is_none() && self.path.is_dir()
    }
}

const NO_LOG: &str =
    "there is no log here. If the server has a dataLogDir, give --log-dir or its zoo.cfg";

/// A running server may purge a file, or cut its log, just as we read it. So we try a few times.
fn latest(files: &mut DiskFiles) -> anyhow::Result<Backup> {
    let _progress = Progress::spinner("Reading the snapshot and the log");
    let read =
        Backup::read(files).or_else(|_| Backup::read(files)).or_else(|_| Backup::read(files));
    Ok(read?)
}

/// Exits 1 if anything is damaged.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (mut files, mut out) = (args.source.open()?, BufWriter::new(Stdout));
    let mut is_sound = true;
    if args.source.may_lack_logs(&files) {
        remark(format_args!("note: {NO_LOG}"));
    }
    if let Some(top) = &args.tree {
        let state = latest(&mut files)?;
        let tree = state.database.tree();
        tree.get(top).with_context(|| format!("there is no znode {top:?}"))?;
        for (path, node) in
            tree.iter().filter(|(it, _)| it == top || top == path::ROOT || path::is_below(it, top))
        {
            print::line(&mut out, &print::znode(path, node), args.json)?;
        }
    } else if args.txns {
        print_txns(&mut files, args.from.unwrap_or_default(), &mut out, args.json)?;
    } else {
        is_sound = files::report(&mut files, &mut out, args.json)?;
    }
    out.flush()?;
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_txns(
    files: &mut DiskFiles,
    from: Zxid,
    out: &mut impl Write,
    json: bool,
) -> anyhow::Result<()> {
    let first_zxid = |name| if let Name::Log(first) = name { Some(first) } else { None };
    let logs = Vec::from_iter(listing::names(files)?.into_iter().filter_map(first_zxid));
    let mut last = None::<Zxid>;
    for &first in &logs[logs.partition_point(|it| *it <= from).saturating_sub(1)..] {
        // After a SNAP the log rightly has a gap.
        if let Some(after) = last.filter(|last| !first.can_follow(*last)) {
            remark(format_args!(
                "note: the logs lack the transactions between {after:#x} and {first:#x}"
            ));
        }
        let mut printed = anyhow::Ok(());
        let end = listing::walk_log(files, first, |it, _| {
            last = Some(it.zxid);
            if printed.is_ok() && it.zxid >= from {
                let valid =
                    txn::validate(it.bytes).map_err(|why| Flaw::BadTxn(it.zxid, why).into());
                printed =
                    valid.and_then(|it| Ok(print::line(out, &print::txn(&Record::of(&it)), json)?));
            }
        })?;
        printed?;
        if let LogEnd::Damaged(offset) = end {
            bail!(
                "{}/{}: {}",
                files.locate(Name::Log(first).dir()),
                Name::Log(first),
                Flaw::DamagedLog(offset)
            );
        }
    }
    Ok(())
}
