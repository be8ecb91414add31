//! An HTTP server that limits connections and their idle time, which `axum::serve` does not.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::config::{Address, Admin};
use crate::logging::complain;
use crate::tcp;
use crate::tls::{self, Acceptor};

/// The timeout for a request's headers, and between requests.
const IDLE: Duration = Duration::from_secs(10);
/// A connection accepts requests for `REUSE`, then has `LAST_REQUEST` to finish the last one, so
/// that a client that stops reading cannot keep its permit.
const REUSE: Duration = Duration::from_secs(10);
const LAST_REQUEST: Duration = Duration::from_secs(60);
const MAX_HEADER_BYTES: usize = 64 << 10;

/// Fails if the user's port is taken. If no port is given and the default is taken, uses a free
/// port.
pub async fn listen(host: &str, port: Option<u16>) -> anyhow::Result<TcpListener> {
    let at = |port| Address { host: host.to_owned(), port };
    let address = at(port.unwrap_or(Admin::DEFAULT_PORT));
    let listener = match tcp::listen(&address).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse && port.is_none() => {
            tcp::listen(&at(0)).await
        }
        result => result,
    };
    listener.with_context(|| format!("cannot open the HTTP port at {address}"))
}

pub struct HttpPort {
    pub listener: TcpListener,
    pub acceptor: Acceptor,
}

impl From<TcpListener> for HttpPort {
    fn from(listener: TcpListener) -> Self {
        Self { listener, acceptor: Acceptor::default() }
    }
}

pub async fn serve(
    HttpPort { listener, acceptor }: HttpPort,
    routes: Router,
    max_connections: usize,
) {
    let limits = Arc::new(Semaphore::new(max_connections));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(MAX_HEADER_BYTES);
    loop {
        let (stream, from) = tcp::accept(&listener).await;
        let Ok(permit) = limits.clone().try_acquire_owned() else {
            complain(format!(
                "refuses a connection to the HTTP port: the limit is {max_connections}"
            ));
            continue;
        };
        let service = TowerToHyperService::new(routes.clone());
        let (http, acceptor, has_tls) = (http.clone(), acceptor.clone(), acceptor.has_tls());
        let accept = async move { acceptor.accept(stream, from.ip(), "the HTTP port").await };
        tokio::spawn(async move {
            let stream =
                if has_tls { tls::spawn(accept).await.ok().flatten() } else { accept.await };
            let Some(stream) = stream else { return };
            let connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
            let mut connection = std::pin::pin!(connection);
            // Errors affect only this connection, so ignore them. An upgrade to a WebSocket
            // completes this future.
            if timeout(REUSE, connection.as_mut()).await.is_err() {
                connection.as_mut().graceful_shutdown();
                let _ = timeout(LAST_REQUEST, connection).await;
            }
            drop(permit);
        });
    }
}
