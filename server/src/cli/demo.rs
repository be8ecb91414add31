//! `zabscope demo`, which also runs when no subcommand is given.

use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Parser)]
pub struct Args {
    /// The app's port on 127.0.0.1 [default: 8080, or another if that is taken]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Keep the servers' files here [default: a temporary directory, removed at the end]
    #[arg(long, value_name = "D")]
    data_dir: Option<PathBuf>,
    /// How many servers to run [default: those of the last run in --data-dir, or 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(crate::demo::MOST_SERVERS)))]
    servers: Option<u8>,
    /// Print the app's address without opening a browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    crate::logging::init(Default::default());
    let temporary;
    let dir = match args.data_dir {
        Some(dir) => std::path::absolute(dir)?,
        None => {
            temporary = tempfile::TempDir::with_prefix("zabscope-demo-")?;
            temporary.path().to_owned()
        }
    };
    let ready = |url: &str| super::open_browser(url, args.no_open);
    super::block_on(crate::demo::run(&dir, args.servers, args.port, ready))?;
    Ok(ExitCode::SUCCESS)
}
