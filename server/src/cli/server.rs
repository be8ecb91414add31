//! `zabscope server`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use zabscope_node::ServerId;

use crate::config::{Member, ServerConfig};
use crate::platform;
use crate::{daemon, logging};

#[derive(clap::Args)]
pub struct Args {
    /// The server's zoo.cfg
    config: PathBuf,
    /// How to write the log, which goes to standard error
    #[arg(long, value_enum, default_value_t)]
    log_format: logging::Format,
    /// For the demo: dial this member through a proxy at the given address
    #[arg(long, hide = true, value_name = "ID=HOST:QUORUM:ELECTION", value_parser = detour)]
    via: Vec<(ServerId, Member)>,
    /// For the demo: stop when the parent process exits and so closes standard input
    #[arg(long, hide = true)]
    stop_with_parent: bool,
    /// For the demo: print some znodes and clients on standard output whenever they change
    #[arg(long, hide = true)]
    show_data: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let format = args.log_format;
    logging::init(format);
    match (serve(args), format) {
        (Err(error), logging::Format::Json) => {
            tracing::error!("{error:#}");
            Ok(ExitCode::FAILURE)
        }
        (result, _) => result.map(|()| ExitCode::SUCCESS),
    }
}

fn serve(args: Args) -> anyhow::Result<()> {
    let config = ServerConfig::load(&args.config)?;
    platform::exit_on_panic();
    super::block_on(async {
        tokio::spawn(platform::return_freed_memory());
        let signal = platform::stop_signal()?;
        let orphaned = args.stop_with_parent.then(platform::parent_gone).transpose()?;
        let stop = async {
            match orphaned {
                None => signal.await,
                Some(orphaned) => tokio::select! { why = signal => why, why = orphaned => why },
            }
        };
        let detours = args.via.into_iter().collect();
        daemon::run(config, daemon::ForDemo { detours, shows_data: args.show_data }, stop).await
    })
}

fn detour(text: &str) -> anyhow::Result<(ServerId, Member)> {
    let (id, member) = text.split_once('=').context("expected ID=HOST:QUORUM:ELECTION")?;
    Ok((ServerId(id.parse()?), member.parse()?))
}
