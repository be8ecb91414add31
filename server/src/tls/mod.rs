//! TLS on every port, with rustls: the handshakes, and certificates that reload by themselves.

mod contexts;
mod names;
mod stores;
mod trust;

use std::collections::BTreeSet;
use std::io;
use std::net::IpAddr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use rustls::pki_types::{CertificateDer, ServerName};
use tokio::net::TcpStream;
use tokio::runtime;
use tokio::sync::watch;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};
use tokio_rustls::{TlsAcceptor, TlsConnector, TlsStream};
use tokio_util::either::Either;

use crate::config::{Takes, TlsSettings};
use crate::logging::complain;
use contexts::Contexts;
use stores::Stores;
pub(crate) use trust::explain;

/// How long the other end may take over its part of a handshake.
const HANDSHAKE: Duration = Duration::from_secs(10);
const CHECK_FILES_EVERY: Duration = Duration::from_secs(1);
/// The first byte of a TLS handshake. No ZooKeeper frame, four-letter word or HTTP request has it.
const HANDSHAKE_RECORD: u8 = 22;

/// A connection, with or without TLS.
pub type Stream = Either<TcpStream, Box<TlsStream<TcpStream>>>;

pub fn tcp(stream: &Stream) -> &TcpStream {
    match stream {
        Either::Left(tcp) => tcp,
        Either::Right(tls) => tls.get_ref().0,
    }
}

/// The subject of the other end's certificate, as the `x509` scheme names it.
pub fn subject(stream: &Stream) -> Option<String> {
    names::subject(certificate(stream)?)
}

fn certificate(stream: &Stream) -> Option<&CertificateDer<'static>> {
    let Either::Right(tls) = stream else { return None };
    tls.get_ref().1.peer_certificates()?.first()
}

/// Runs a task on the thread that is kept for handshakes. Anybody may begin one, and each takes
/// about a millisecond of arithmetic, which the node must not wait for.
pub fn spawn<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    static THREAD: LazyLock<runtime::Handle> = LazyLock::new(|| {
        let runtime = runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.expect("a runtime without I/O needs nothing of the system");
        let handle = runtime.handle().clone();
        std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
        handle
    });
    THREAD.spawn(task)
}

/// One key store and trust store, as they now are on disk.
#[derive(Clone, Debug)]
pub struct Tls {
    settings: Arc<TlsSettings>,
    contexts: watch::Sender<Contexts>,
}

impl Tls {
    pub fn load(settings: &TlsSettings) -> anyhow::Result<Self> {
        let contexts = Contexts::new(settings, &Stores::read(settings)?)?;
        Ok(Self { settings: Arc::new(settings.clone()), contexts: watch::Sender::new(contexts) })
    }

    /// Says whose certificate we show, and until when it is valid.
    pub fn describe(&self) -> String {
        names::describe(&self.contexts.borrow().own)
    }

    /// Why others may refuse our certificate, if they know us as `host`.
    pub fn flaw(&self, host: Option<&str>) -> Option<String> {
        let own = &self.contexts.borrow().own;
        let is_foreign =
            |host: &&str| self.settings.verifies_server_host && !names::covers(own, host);
        let why = match host.filter(is_foreign) {
            _ if names::end(own) < Timestamp::now() => "which has expired".to_owned(),
            host => format!("which does not name {}", host?),
        };
        Some(format!(
            "{} holds {}, {why}",
            self.settings.key_store.path.display(),
            names::describe(own)
        ))
    }

    /// For a client that does its own I/O. It checks the server's issuer, but not its name.
    pub fn client(&self, server: IpAddr) -> io::Result<rustls::ClientConnection> {
        rustls::ClientConnection::new(self.contexts.borrow().client.clone(), server.into())
            .map_err(io::Error::other)
    }

    /// From now on, new connections use the files as they change. Files that cannot be used, perhaps
    /// because they are only half written, leave the last good ones in force.
    pub fn reloading(self) -> Self {
        let tls = self.clone();
        tokio::spawn(async move {
            loop {
                sleep(CHECK_FILES_EVERY).await;
                let tls = tls.clone();
                if let Ok(Err(error)) = spawn_blocking(move || tls.reload()).await {
                    complain(format!("keeps its old certificates: {error:#}"));
                }
            }
        });
        self
    }

    fn reload(&self) -> anyhow::Result<()> {
        let stores = Stores::read(&self.settings)?;
        if stores != *self.contexts.borrow().stores {
            let new = Contexts::new(&self.settings, &stores)?;
            let is_worse =
                names::end(&new.own) < Timestamp::now() && new.own != self.contexts.borrow().own;
            ensure!(
                !is_worse,
                "the new one in {} has expired",
                self.settings.key_store.path.display()
            );
            self.contexts.send_replace(new);
            tracing::info!(
                "has reloaded {}: {}",
                self.settings.key_store.path.display(),
                self.describe()
            );
        }
        Ok(())
    }

    /// The server must have a certificate for `host`, or for the address that we have reached.
    pub async fn connect(&self, tcp: TcpStream, host: &str) -> io::Result<Stream> {
        let (connector, ip) =
            (TlsConnector::from(self.contexts.borrow().client.clone()), tcp.peer_addr()?.ip());
        let name = ServerName::try_from(host.to_owned()).unwrap_or(ip.into());
        let tls =
            timeout(HANDSHAKE, connector.connect(name, tcp)).await?.map_err(trust::explain)?;
        let stream = Either::Right(Box::new(tls.into()));
        if let Some(theirs) = certificate(&stream).filter(|_| self.settings.verifies_server_host)
            && !names::covers(theirs, host)
            && !names::covers(theirs, &ip.to_string())
        {
            return Err(names::mismatch(theirs, host));
        }
        Ok(stream)
    }

    async fn accept(&self, tcp: TcpStream, from: IpAddr) -> io::Result<Stream> {
        let acceptor = TlsAcceptor::from(self.contexts.borrow().server.clone());
        let stream =
            Either::Right(Box::new(acceptor.accept(tcp).await.map_err(trust::explain)?.into()));
        if let Some(theirs) = certificate(&stream).filter(|_| self.settings.verifies_client_host)
            && !names::covers_address(theirs, from, self.settings.allows_reverse_dns).await
        {
            return Err(names::mismatch(theirs, &from.to_string()));
        }
        Ok(stream)
    }
}

/// What one port accepts.
#[derive(Clone, Debug, Default)]
pub struct Acceptor {
    tls: Option<Tls>,
    takes_plain: bool,
}

impl Acceptor {
    pub fn new(takes: Takes, tls: Option<&Tls>) -> Self {
        Self {
            tls: tls.filter(|_| takes != Takes::Plain).cloned(),
            takes_plain: takes != Takes::Tls,
        }
    }

    pub fn has_tls(&self) -> bool {
        self.tls.is_some()
    }

    /// Logs why a connection is refused, unless it has closed without a word. Call it through
    /// [`spawn`] if the port [has TLS](Self::has_tls).
    pub async fn accept(&self, tcp: TcpStream, from: IpAddr, port: &str) -> Option<Stream> {
        let Some(tls) = &self.tls else { return Some(Either::Left(tcp)) };
        let handshake = async {
            let mut first = [0];
            match (tcp.peek(&mut first).await.unwrap_or(0), first) {
                (0, _) => Ok(None),
                (_, [HANDSHAKE_RECORD]) => tls.accept(tcp, from).await.map(Some),
                _ if self.takes_plain => Ok(Some(Either::Left(tcp))),
                _ => Err(io::Error::other("it does not use TLS")),
            }
        };
        let done = timeout(HANDSHAKE, handshake).await.context("its TLS handshake has stalled");
        let done = done.and_then(|done| Ok(done?));
        done.inspect_err(|why| {
            complain(format!("refuses a connection to {port} from {from}: {why}"))
        })
        .ok()?
    }
}

/// The stores that a server's ports need.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    pub peers: Option<Tls>,
    pub clients: Option<Tls>,
    pub http: Option<Tls>,
}

impl Keys {
    pub fn load(config: &crate::config::TlsConfig) -> anyhow::Result<Self> {
        let load = |settings: &Option<_>| settings.as_ref().map(Tls::load).transpose();
        Ok(Self {
            peers: load(&config.for_peers)?,
            clients: load(&config.for_clients)?,
            http: load(&config.for_http)?,
        })
    }

    /// `host` is the one in this server's own line.
    pub fn flaws(&self, host: Option<&str>) -> BTreeSet<String> {
        let hosts = [(&self.peers, host), (&self.clients, None), (&self.http, None)];
        hosts.into_iter().filter_map(|(tls, host)| tls.as_ref()?.flaw(host)).collect()
    }

    pub fn reloading(self) -> Self {
        let [peers, clients, http] =
            [self.peers, self.clients, self.http].map(|it| it.map(Tls::reloading));
        Self { peers, clients, http }
    }
}

/// Goes on with TLS, if there is a store for it.
pub async fn connect(tls: Option<&Tls>, tcp: TcpStream, host: &str) -> io::Result<Stream> {
    match tls {
        Some(tls) => tls.connect(tcp, host).await,
        None => Ok(Either::Left(tcp)),
    }
}
