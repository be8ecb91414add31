//! Subscribes to other servers' inspectors, so that one [`Feed`] can cover a whole ensemble.

use std::time::Duration;

use anyhow::{Context, bail};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{WebSocketStream, client_async};
use zabscope_node::ServerId;
use zabscope_trace::{Event, FORMAT_VERSION, Hello, Record};

use super::Feed;
use crate::tls::{self, Stream, Tls};

/// The timeout for connecting, and for the answer to a ping.
const PATIENCE: Duration = Duration::from_secs(2);

/// A connection to one inspector.
pub struct Inspector {
    socket: WebSocketStream<Stream>,
}

impl Inspector {
    /// `address` is `host:port`. TLS comes with the host that its certificate must be for.
    pub async fn connect(
        address: &str,
        tls: Option<&(Tls, String)>,
    ) -> anyhow::Result<(Self, Hello)> {
        let connecting = async {
            let (tls, host) = tls.map_or((None, ""), |(tls, host)| (Some(tls), host));
            let stream = tls::connect(tls, TcpStream::connect(address).await?, host).await?;
            anyhow::Ok(client_async(format!("ws://{address}/inspect"), stream).await?)
        };
        let (socket, _) = timeout(PATIENCE, connecting).await.context("no answer")??;
        let mut inspector = Self { socket };
        match inspector.next().await? {
            Event::Hello(hello) if hello.version == FORMAT_VERSION => Ok((inspector, hello)),
            _ => bail!("it does not speak version {FORMAT_VERSION} of the inspector's protocol"),
        }
    }

    /// Fails if the server closes, or is silent even when pinged.
    pub async fn next(&mut self) -> anyhow::Result<Event> {
        let mut pinged = false;
        loop {
            match timeout(PATIENCE, self.socket.next()).await {
                Ok(message) => match message.context("it closed the connection")?? {
                    Message::Text(json) => return Ok(serde_json::from_str(&json)?),
                    _ => pinged = false,
                },
                Err(_) if pinged => bail!("no answer"),
                Err(_) => {
                    pinged = true;
                    self.socket.send(Message::Ping(Default::default())).await?;
                }
            }
        }
    }
}

/// Copies one server's records into a feed, without duplicates across reconnections.
pub struct Bridge {
    feed: Feed,
    server: ServerId,
    address: String,
    pub tls: Option<(Tls, String)>,
    /// The `boot` and `seq` of the last record copied.
    last: Option<(u64, u64)>,
}

impl Bridge {
    pub fn new(feed: Feed, server: ServerId, address: String) -> Self {
        Self { feed, server, address, tls: None, last: None }
    }

    /// Never returns. `amend` sees each record first.
    pub async fn run(mut self, redial_after: Duration, mut amend: impl FnMut(&mut Record)) {
        loop {
            let _why = self.copy(&mut amend).await;
            self.feed.lose_sight_of(self.server);
            sleep(redial_after).await;
        }
    }

    /// Connects, and copies records until the connection fails.
    pub async fn copy(&mut self, amend: &mut impl FnMut(&mut Record)) -> anyhow::Result<()> {
        let (mut inspector, hello) = Inspector::connect(&self.address, self.tls.as_ref()).await?;
        if hello.server != Some(self.server) {
            bail!("it is not the inspector of server {}", self.server);
        }
        loop {
            let Event::Records(records) = inspector.next().await? else { continue };
            // Ignore records about any other server.
            for mut record in records.into_iter().filter(|each| each.server == hello.server) {
                if self.last.is_none_or(|(boot, seq)| boot != record.boot || seq < record.seq) {
                    self.last = Some((record.boot, record.seq));
                    amend(&mut record);
                    self.feed.publish(record);
                }
            }
        }
    }
}
