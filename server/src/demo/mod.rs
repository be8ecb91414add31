//! The demo: real servers as child processes, a network that can be cut, and the app.

mod child;
mod commands;
mod console;
mod ensemble;
mod free_port;
mod layout;
mod load;
mod members;
mod network;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::bail;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use zabscope_node::{Members, ServerId};

use crate::daemon::Descriptors;
use crate::daemon::inspector::{self, Feed, Source};
use crate::terminal::Stdout;
use commands::Order;
use ensemble::Ensemble;
pub use free_port::FreePort;
pub use layout::MOST_SERVERS;

/// Runs until SIGTERM, SIGINT or SIGHUP. `ready` gets the app's address once every server listens.
pub async fn run(
    dir: &Path,
    servers: Option<u8>,
    port: Option<u16>,
    ready: impl FnOnce(&str),
) -> anyhow::Result<()> {
    let stop = crate::platform::stop_signal()?;
    // Closing the terminal is a usual way to end a demo.
    let hang_up = crate::platform::hang_up()?;
    crate::platform::raise_descriptor_limit();
    let _lock = layout::lock(dir)?;
    let listener = inspector::listen("127.0.0.1", port).await?;
    let url = format!("http://{}/", listener.local_addr()?);

    let sites = layout::sites(dir)?;
    let first = |count: u8| BTreeSet::from_iter((1..=count.into()).map(ServerId));
    let voters =
        servers.map(first).or_else(|| layout::last_voters(&sites)).unwrap_or_else(|| first(3));
    let members = Members { voters: voters.clone(), ..Members::default() };
    let feed = Feed::new(members, Source::Demo);
    let mut ensemble = Ensemble::new(sites, feed.clone())?;
    let (sender, mut orders) = mpsc::channel(16);
    tokio::spawn(inspector::serve(
        listener,
        feed,
        commands::router(sender, &ensemble),
        Vec::new(),
        Descriptors::AMPLE,
    ));

    let supervise = async {
        ensemble.found(voters)?;
        await_ports(&mut ensemble).await?;
        announce(&ensemble, dir, &url)?;
        ready(&url);
        loop {
            tokio::select! {
                site = ensemble.next_death() => {
                    tracing::warn!("server {} has ended; its log is {}", site.id, site.log.display());
                }
                Some((order, reply)) = orders.recv() => drop(reply.send(match order {
                    Order::Start(id) => ensemble.start(id),
                    Order::Join(id) => ensemble.join(id),
                    Order::Inflict(fault) => ensemble.inflict(fault).await,
                })),
            }
        }
    };
    let verdict = tokio::select! {
        _ = stop => Ok(()),
        _ = hang_up => Ok(()),
        failure = supervise => failure,
    };
    ensemble.kill_all().await;
    verdict
}

async fn await_ports(ensemble: &mut Ensemble) -> anyhow::Result<()> {
    // The HTTP port is the last that a server opens.
    let ports: Vec<SocketAddr> = ensemble.sites().map(|site| site.http.address).collect();
    let listening = async {
        for port in ports {
            while TcpStream::connect(port).await.is_err() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        }
    };
    tokio::select! {
        () = listening => Ok(()),
        site = ensemble.next_death() => {
            let log = fs::read_to_string(&site.log)?;
            bail!("server {} did not start: {}", site.id, log.lines().last().unwrap_or_default())
        }
    }
}

fn announce(ensemble: &Ensemble, dir: &Path, url: &str) -> io::Result<()> {
    let clients: Vec<_> = ensemble.sites().map(|site| site.client.address.to_string()).collect();
    let text = format!(
        "App:      {url}\nClients:  {}\nFiles:    {}\nCtrl-C stops the demo and its servers.\n",
        clients.join(","),
        dir.display()
    );
    Stdout.write_all(text.as_bytes())
}
