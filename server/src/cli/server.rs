//! `zabscope server`.

use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The server's zoo.cfg
    config: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    super::block_on(async { anyhow::bail!("cannot run {} yet", args.config.display()) })
}
