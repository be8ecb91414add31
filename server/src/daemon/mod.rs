//! A real server: one [`Node`] with sockets, a disk and a clock.

mod counts;
mod descriptors;
mod disk;
mod driver;
mod glimpse;
mod handle;
pub mod inspector;
mod journal;
mod monitor;
mod net;
mod ports;
pub mod storage;
mod summary;
mod tap;
mod uncommitted;
mod writer;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tracing::{info, warn};
use zabscope_node::{Node, Recovered, ServerId};

use crate::config::{Address, Member, ServerConfig};
use crate::platform::wall_ms;
use crate::tls::{Acceptor, Keys};
pub use descriptors::Descriptors;
use disk::Disk;
use driver::Driver;
use handle::Event;
use handle::Handle;
use inspector::{Feed, HttpPort, Source};
use net::AddressBook;
use tap::Tap;

/// How often viewers are told of the load.
const REPORT_EVERY: Duration = Duration::from_secs(1);

/// How many connections the port of `metricsProvider.httpPort` takes at once.
const SCRAPERS: usize = 4;

/// With `reconfigEnabled`, descriptors are set aside for this many more members.
const PEERS_TO_COME: usize = 12;

/// What only the demo asks of its servers.
#[derive(Default)]
pub struct ForDemo {
    /// Addresses to dial in place of these members' own.
    pub detours: BTreeMap<ServerId, Member>,
    /// Whether to print glimpses of the data on standard output.
    pub shows_data: bool,
}

/// Serves until `stop` resolves with its reason, or the disk fails.
pub async fn run(
    config: ServerConfig,
    ForDemo { detours, shows_data }: ForDemo,
    stop: impl Future<Output = &'static str> + Send + 'static,
) -> anyhow::Result<()> {
    let config = Arc::new(config);
    config.warnings.iter().for_each(|problem| warn!("{problem}"));
    _ = config.can_save_lists().inspect_err(|why| warn!("{why:#}"));
    let room_to_grow = if config.node.reconfig_enabled { PEERS_TO_COME } else { 0 };
    let descriptors = Descriptors::claim(config.servers.len().saturating_sub(1) + room_to_grow)?;
    let keys = Keys::load(&config.tls)?.reloading();
    keys.flaws(config.own.as_ref().map(|own| &*own.host)).iter().for_each(|flaw| warn!("{flaw}"));
    let (store, recovered) = storage::open(&config)?;
    announce(&config, &recovered);
    for (whom, tls) in [("peers", &keys.peers), ("clients", &keys.clients)] {
        tls.iter().for_each(|tls| info!("shows {whom} {}", tls.describe()));
    }

    let (handle, events) = Handle::new();
    let members = config.node.members().clone();
    let feed = Feed::new(members, Source::Server(config.node.id));
    let address_book = AddressBook::new(config.clone(), detours, keys.peers.clone());
    ports::open(config.clone(), &keys, address_book.own_line(), descriptors, handle.clone())
        .await?;
    if config.admin.enabled {
        let acceptor = Acceptor::new(config.tls.http_port, keys.http.as_ref());
        open_inspector(&config, acceptor, descriptors, feed.clone(), handle.clone()).await?;
    }
    if let Some(Address { host, port }) = &config.metrics {
        let listener =
            inspector::listen(host, Some(*port)).await.context("metricsProvider.httpPort")?;
        info!("the metrics are at http://{}/metrics", listener.local_addr()?);
        let route = monitor::metrics::route(config.clone(), handle.clone());
        tokio::spawn(inspector::serve_routes(listener.into(), route, Vec::new(), SCRAPERS));
    }

    if shows_data {
        tokio::spawn(glimpse::print(handle.clone()));
    }

    let driver = Driver::new(
        Node::recover(config.node.clone(), config.service.clone(), recovered),
        &config,
        address_book,
        descriptors.strangers,
        Disk::new(writer::spawn(store, &config, handle.clone())?),
        // The start time serves as the boot number, which tells this run from earlier ones.
        Tap::new(wall_ms().unsigned_abs(), feed),
        handle.clone(),
    );
    tokio::spawn(async move {
        info!("stops: {}", stop.await);
        handle.send(Event::Stop(Ok(()))).await;
    });
    // Waking a spawned task costs no system call; waking the runtime's own future does.
    // The driver's turns are bounded already, so tokio need not cut them short.
    tokio::spawn(tokio::task::unconstrained(driver.run(events))).await?
}

fn announce(config: &ServerConfig, recovered: &Recovered) {
    let role = match config.node.is_standalone() {
        true => "standalone".to_owned(),
        false => format!("as S{} of {} voters", config.node.id, config.node.members().voters.len()),
    };
    info!(
        "zabscope {} starts {role}, with history to {} and epoch {} in {}",
        env!("CARGO_PKG_VERSION"),
        recovered.replayed.history.last(),
        recovered.current_epoch,
        config.data_dir.display(),
    );
}

async fn open_inspector(
    config: &Arc<ServerConfig>,
    acceptor: Acceptor,
    descriptors: Descriptors,
    feed: Feed,
    handle: Handle<Driver>,
) -> anyhow::Result<()> {
    let listener = inspector::listen(&config.admin.host, config.admin.port).await;
    let listener = listener.context("admin.serverAddress, admin.serverPort")?;
    let scheme = if acceptor.has_tls() { "https" } else { "http" };
    info!("the app and the inspector are at {scheme}://{}/", listener.local_addr()?);
    let routes = monitor::metrics::route(config.clone(), handle.clone());
    let routes = routes.merge(monitor::commands::routes(config.clone(), handle.clone()));
    let _ = config.admin.bound.set(listener.local_addr()?);
    let origins = config.admin.allowed_origins.clone();
    tokio::spawn(inspector::serve(
        HttpPort { listener, acceptor },
        feed.clone(),
        routes,
        origins,
        descriptors,
    ));
    tokio::spawn(async move {
        loop {
            tokio::select! {
                () = feed.viewer_joined() => {}
                () = tokio::time::sleep(REPORT_EVERY), if feed.is_watched() => {}
            }
            handle.send(Event::Report).await;
        }
    });
    Ok(())
}
