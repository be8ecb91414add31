//! Opens the server's ports, and brings each new connection to the driver.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, Semaphore, watch};
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tracing::info;
use zabscope_node::Port;

use super::driver::Driver;
use super::handle::{Event, Handle};
use super::monitor::words;
use crate::config::{Address, Member, ServerConfig, Takes};
use crate::daemon::Descriptors;
use crate::daemon::net::{ConnectionLimits, NewClient, NewPeer};
use crate::logging::complain;
use crate::tcp;
use crate::tls::{self, Acceptor, Keys};

/// How long start-up waits for our own name to resolve before it goes on without the port.
const FIRST_BIND: Duration = Duration::from_secs(1);
/// The timeout for a client's first four bytes, and for answering a four-letter word.
const GREETING: Duration = Duration::from_secs(10);

/// One of the ports, with what it accepts.
#[derive(Clone)]
struct Listener {
    port: Port,
    /// Whether this is the `secureClientPort`.
    is_secure: bool,
    acceptor: Acceptor,
    config: Arc<ServerConfig>,
    driver: Handle<Driver>,
    /// These three are shared between the ports, and outlive a change of address.
    clients: ConnectionLimits,
    peers: Arc<Semaphore>,
    peers_in_handshake: Arc<Mutex<VecDeque<AbortHandle>>>,
}

/// Start-up fails if another process holds a port, since that is often a second server with our
/// id. If an address is not yet assigned to this host, binding is retried for ever.
pub async fn open(
    config: Arc<ServerConfig>,
    keys: &Keys,
    own: watch::Receiver<Option<Member>>,
    descriptors: Descriptors,
    driver: Handle<Driver>,
) -> anyhow::Result<()> {
    let (limits, tls) = (&config.service, &config.tls);
    let clients =
        ConnectionLimits::new(limits.max_client_cnxns, limits.max_cnxns, descriptors.clients);
    let (peers, peers_in_handshake) =
        (Arc::new(Semaphore::new(descriptors.accepted_peers)), Arc::default());
    for (port, takes, stores) in [
        (Port::Election, tls.peer_ports, &keys.peers),
        (Port::Quorum, tls.peer_ports, &keys.peers),
        (Port::Client, tls.client_port, &keys.clients),
        (Port::Client, Takes::Tls, &keys.clients),
    ] {
        let listener = Listener {
            port,
            is_secure: (port, takes) == (Port::Client, Takes::Tls),
            acceptor: Acceptor::new(takes, stores.as_ref()),
            config: config.clone(),
            driver: driver.clone(),
            clients: clients.clone(),
            peers: peers.clone(),
            peers_in_handshake: Arc::clone(&peers_in_handshake),
        };
        let first = listener.address(config.own.as_ref());
        let bound = match &first {
            Some(address) => bind_at_once(address, port).await?,
            None => None,
        };
        tokio::spawn(listener.keep_open(first, bound, own.clone()));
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

impl Listener {
    /// Where this port belongs if `own` is this server's line.
    fn address(&self, own: Option<&Member>) -> Option<Address> {
        if self.is_secure {
            return self.config.tls.secure_client.clone();
        } else if self.port == Port::Client {
            return self.config.client_address(own);
        }
        let mut address = own.filter(|_| !self.config.node.is_standalone())?.address(self.port);
        if self.config.listen_on_all_ips {
            address.host = Address::WILDCARD.to_owned();
        }
        Some(address)
    }

    fn name(&self) -> String {
        format!("the {}{} port", if self.is_secure { "secure " } else { "" }, self.port)
    }

    /// Listens, and moves when a `reconfig` gives the port another address. Open connections stay.
    async fn keep_open(
        self,
        mut address: Option<Address>,
        mut listener: Option<TcpListener>,
        mut own: watch::Receiver<Option<Member>>,
    ) {
        let this = Arc::new(self);
        loop {
            let has_moved = |own: &Option<Member>| this.address(own.as_ref()) != address;
            let moved = async { Some(this.address(own.wait_for(has_moved).await.ok()?.as_ref())) };
            let moved = tokio::select! {
                moved = moved => moved,
                Some(()) = this.serve(address.as_ref(), listener.take()) => None,
            };
            let Some(moved) = moved else { return };
            address = moved;
        }
    }

    async fn serve(
        self: &Arc<Self>,
        address: Option<&Address>,
        bound: Option<TcpListener>,
    ) -> Option<()> {
        let (address, what) = (address?, self.name());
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
            match self.port {
                Port::Client => self.take_client(stream, from),
                _ => self.take_peer(stream, from.ip()).await?,
            }
        }
    }

    /// Room is made by closing the oldest stranger: here if it is still in its handshake, and
    /// otherwise by the driver.
    async fn take_peer(self: &Arc<Self>, stream: TcpStream, from: IpAddr) -> Option<()> {
        let mut in_handshake = self.peers_in_handshake.lock().await;
        in_handshake.retain(|task| !task.is_finished());
        if let Some(oldest) = in_handshake.front().filter(|_| self.peers.available_permits() == 0) {
            oldest.abort();
        }
        let (permit, this) = (self.peers.clone().acquire_owned().await.ok()?, self.clone());
        let admit = async move {
            if let Some(stream) = this.acceptor.accept(stream, from, &this.name()).await {
                this.driver
                    .send(Event::Peer(NewPeer { stream, from, port: this.port, permit }))
                    .await;
            }
        };
        match self.acceptor.has_tls() {
            true => in_handshake.push_back(tls::spawn(admit).abort_handle()),
            false => admit.await,
        }
        Some(())
    }

    fn take_client(self: &Arc<Self>, stream: TcpStream, address: SocketAddr) {
        let (permit, this) = match self.clients.take(address.ip()) {
            Ok(permit) => (permit, self.clone()),
            Err(why) => return complain(format!("refuses a client at {}: {why}", address.ip())),
        };
        let admit = async move {
            let stream = this.acceptor.accept(stream, address.ip(), &this.name()).await?;
            let client = NewClient { stream, address, first_bytes: Vec::new(), permit };
            timeout(GREETING, greet(client, this.config.clone(), this.driver.clone())).await.ok()?
        };
        _ = if self.acceptor.has_tls() { tls::spawn(admit) } else { tokio::spawn(admit) };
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
    let Some(word) = words::recognise(&client.first_bytes[..4]) else {
        handle.send(Event::Client(client)).await;
        return Some(());
    };
    let answer = words::answer(word, config, &handle).await?;
    client.stream.write_all(answer.as_bytes()).await.ok()?;
    client.stream.shutdown().await.ok()
}
