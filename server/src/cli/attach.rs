//! `zabscope attach`: shows an existing ensemble in the app.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use axum::Router;

use crate::daemon::{Descriptors, inspector};
use crate::terminal::Stdout;
use crate::watch::{self, Asker, Plan};

/// The interval between `srvr` polls of each member.
const PACE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The zoo.cfg of one member or of several, or a connect string: host:port,host:port
    #[arg(required = true, value_name = "CFG|HOSTS")]
    ensemble: Vec<PathBuf>,
    /// The app's port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Print the app's address without opening a browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    super::block_on(async {
        let stop = crate::platform::stop_signal()?;
        let plan = plan(&args.ensemble).await?;
        // Not 8080, which a member on this host may want when it restarts.
        let listener = inspector::listen("127.0.0.1", Some(args.port.unwrap_or(0))).await?;
        let url = format!("http://{}/#/live", listener.local_addr()?);
        let mut out = Stdout;
        for (id, address) in plan.addresses() {
            writeln!(out, "Server {id}: {address}")?;
        }
        writeln!(out, "App:      {url}\nIt only reads. Ctrl-C stops it.")?;
        let (feed, _) = watch::start(plan, Asker::Attach, PACE);
        tokio::spawn(inspector::serve(
            listener,
            feed,
            Router::new(),
            Vec::new(),
            Descriptors::AMPLE,
        ));
        super::open_browser(&url, args.no_open);
        stop.await;
        Ok(ExitCode::SUCCESS)
    })
}

pub(super) async fn plan(inputs: &[PathBuf]) -> anyhow::Result<Plan> {
    match inputs.iter().all(|input| is_connect_string(input)) {
        true => {
            let hosts: Vec<_> = inputs.iter().map(|input| input.to_string_lossy()).collect();
            Plan::of_connect_string(&hosts.join(",")).await
        }
        false => Plan::of_files(inputs),
    }
}

/// Requires a `:` or a comma, so that a misspelt file name is never dialled as a host.
pub(super) fn is_connect_string(input: &Path) -> bool {
    let text = input.to_string_lossy();
    !input.exists() && text.split('/').next().is_some_and(|hosts| hosts.contains([':', ',']))
}
