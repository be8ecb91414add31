//! Opens the server's ports, and brings each new connection to the driver.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use tracing::info;
use zabscope_node::Port;

use super::driver::Driver;
use super::handle::{Event, Handle};
use super::monitor::words;
use crate::config::{Address, Member, ServerConfig};
use crate::daemon::Descriptors;
use crate::daemon::net::{ConnectionLimits, NewClient, NewPeer};
use crate::logging::complain;
use crate::tcp;

/// How long start-up waits for our own name to resolve before it goes on without the port.
const FIRST_BIND: Duration = Duration::from_secs(1);
/// The timeout for a client's first four bytes, and for answering a four-letter word.
const GREETING: Duration = Duration::from_secs(10);

/// What all listeners share. A port's limits outlive a change of its address.
#[derive(Clone)]
struct Ports {
    config: Arc<ServerConfig>,
    driver: Handle<Driver>,
    peers: Arc<Semaphore>,
    clients: ConnectionLimits,
}

/// Start-up fails if another process holds a port, since that is often a second server with our
/// id. If an address is not yet assigned to this host, binding is retried for ever.
pub async fn open(
    config: Arc<ServerConfig>,
    own: watch::Receiver<Option<Member>>,
    descriptors: Descriptors,
    driver: Handle<Driver>,
) -> anyhow::Result<()> {
    let limits = &config.service;
    let clients =
        ConnectionLimits::new(limits.max_client_cnxns, limits.max_cnxns, descriptors.clients);
    let ports = Ports {
        peers: Arc::new(Semaphore::new(descriptors.accepted_peers)),
        clients,
        config,
        driver,
    };
    for port in [Port::Election, Port::Quorum, Port::Client] {
        let first = ports.address(port, ports.config.own.as_ref());
        let listener = match &first {
            Some(address) => bind_at_once(address, port).await?,
            None => None,
        };
        tokio::spawn(ports.clone().keep_open(port, first, listener, own.clone()));
    }
    Ok(())
}

async fn bind_at_once(address: &Address, port: Port) -> anyhow::Result<Option<TcpListener>> {
    match timeout(FIRST_BIND, tcp::listen(address)).await {
        Ok(Err(error))
            if matches!(error.kind(), ErrorKind::AddrInUse | ErrorKind::PermissionDenied) =>
        {
            let hint = match (port, error.kind()) {
                (Port::Election | Port::Quorum, ErrorKind::AddrInUse) => {
                    "; is another server running with the same myid?"
                }
                _ => "",
            };
            bail!("cannot open the {port} port at {address}: {error}{hint}");
        }
        attempt => Ok(attempt.ok().and_then(Result::ok)),
    }
}

impl Ports {
    /// Where this port belongs if `own` is this server's line.
    fn address(&self, port: Port, own: Option<&Member>) -> Option<Address> {
        if port == Port::Client {
            return own.and_then(|own| own.client.clone()).or(self.config.client.clone());
        }
        let mut address = own.filter(|_| !self.config.node.is_standalone())?.address(port);
        if self.config.listen_on_all_ips {
            address.host = Address::WILDCARD.to_owned();
        }
        Some(address)
    }

    /// Listens, and moves when a `reconfig` gives the port another address. Open connections stay.
    async fn keep_open(
        self,
        port: Port,
        mut address: Option<Address>,
        mut listener: Option<TcpListener>,
        mut own: watch::Receiver<Option<Member>>,
    ) {
        loop {
            let has_moved = |own: &Option<Member>| self.address(port, own.as_ref()) != address;
            let moved =
                async { Some(self.address(port, own.wait_for(has_moved).await.ok()?.as_ref())) };
            let moved = tokio::select! {
                moved = moved => moved,
                Some(()) = self.serve(port, address.as_ref(), listener.take()) => None,
            };
            let Some(moved) = moved else { return };
            address = moved;
        }
    }

    async fn serve(
        &self,
        port: Port,
        address: Option<&Address>,
        bound: Option<TcpListener>,
    ) -> Option<()> {
        let (address, what) = (address?, format!("the {port} port"));
        let listener = match bound {
            Some(listener) => listener,
            None => tcp::listen_when_possible(address, &what).await,
        };
        match listener.local_addr().map(|bound| bound.to_string()) {
            Ok(bound) if bound != address.to_string() => {
                info!("{what} is {address}, bound as {bound}")
            }
            _ => info!("{what} is {address}"),
        }
        loop {
            let (stream, from) = tcp::accept(&listener).await;
            if port == Port::Client {
                self.take_client(stream, from);
            } else {
                // The driver makes room by closing the oldest stranger.
                let permit = self.peers.clone().acquire_owned().await.ok()?;
                self.driver
                    .send(Event::Peer(NewPeer { stream, from: from.ip(), port, permit }))
                    .await;
            }
        }
    }

    fn take_client(&self, stream: TcpStream, address: SocketAddr) {
        match self.clients.take(address.ip()) {
            Ok(permit) => {
                let client = NewClient { stream, address, first_bytes: Vec::new(), permit };
                tokio::spawn(timeout(
                    GREETING,
                    greet(client, self.config.clone(), self.driver.clone()),
                ));
            }
            Err(why) => complain(format!("refuses a client at {}: {why}", address.ip())),
        }
    }
}

/// The first four bytes are either a four-letter word or the length of the first frame.
async fn greet(
    mut client: NewClient,
    config: Arc<ServerConfig>,
    handle: Handle<Driver>,
) -> Option<()> {
    // Reading only four bytes would leave a word's newline unread, and closing the socket would
    // then reset the connection.
    client.first_bytes.reserve(256);
    while client.first_bytes.len() < 4 {
        client.stream.read_buf(&mut client.first_bytes).await.ok().filter(|read| *read > 0)?;
    }
    match words::recognise(&client.first_bytes[..4]) {
        Some(word) => reply(client.stream, &words::answer(word, config, &handle).await?).await,
        None => handle.send(Event::Client(client)).await,
    }
    Some(())
}

async fn reply(mut stream: TcpStream, text: &str) {
    // Whoever asked may have left.
    let _ = stream.write_all(text.as_bytes()).await;
}
