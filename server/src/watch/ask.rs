//! The two queries that any ZooKeeper server answers without a session: four-letter words, and
//! votes on the election port.

use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use zabscope_node::codec::election::{self, Decoder, Frame};
use zabscope_node::{Notification, Port, Round, ServerId, State, Vote};
use zabscope_trace::observed::{FIRST_PROBE_ID, Probe, Reach};

use crate::config::Address;
use crate::tcp;
use crate::tls::{self, Stream, Tls};

/// The total timeout for resolving, connecting and reading the answer.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_ANSWER: u64 = 1 << 20;

pub struct Outcome<T> {
    pub ip: Option<IpAddr>,
    /// Whether the other end is this host, so that its loopback is ours.
    pub is_local: bool,
    /// Whether it accepted the connection, and then closed it or sent something else than an answer.
    pub hung_up: bool,
    /// Why TLS failed, if it did. The server is running then, but cannot be asked.
    pub tls_failure: Option<String>,
    pub answer: Result<T, Reach>,
}

impl<T> Outcome<T> {
    pub fn probe(&self, server: ServerId, port: Port, address: &Address, primary: bool) -> Probe {
        let (address, ip) = (address.to_string(), self.ip.map(|ip| ip.to_string()));
        let reach = self.answer.as_ref().err().copied().unwrap_or(Reach::Open);
        Probe { server, port, address, ip, reach, primary, provisional: false }
    }

    pub fn map<U>(self, read: impl FnOnce(T) -> Option<U>) -> Outcome<U> {
        let answer = self.answer.and_then(|answer| read(answer).ok_or(Reach::Mute));
        Outcome {
            ip: self.ip,
            is_local: self.is_local,
            hung_up: self.hung_up,
            tls_failure: self.tls_failure,
            answer,
        }
    }

    /// Runs `talk` on the connection, if there is one, until the deadline.
    async fn then<U>(
        self,
        deadline: Instant,
        talk: impl AsyncFnOnce(T) -> io::Result<U>,
    ) -> Outcome<U> {
        let mut tls_failure = None;
        let (answer, hung_up) = match self.answer {
            Ok(link) => match timeout_at(deadline, talk(link)).await {
                Ok(Ok(answer)) => (Ok(answer), false),
                Ok(Err(error)) if error.kind() == ErrorKind::InvalidData => {
                    tls_failure = Some(tls::explain(error).to_string());
                    (Err(Reach::Mute), false)
                }
                failed => (Err(Reach::Mute), failed.is_ok()),
            },
            Err(reach) => (Err(reach), false),
        };
        Outcome { ip: self.ip, is_local: self.is_local, hung_up, tls_failure, answer }
    }
}

impl Outcome<()> {
    fn of(stream: &TcpStream) -> Self {
        let [ip, own] = [stream.peer_addr(), stream.local_addr()].map(|end| Some(end.ok()?.ip()));
        Self {
            ip,
            is_local: ip == own || ip.is_some_and(|ip| ip.is_loopback()),
            hung_up: false,
            tls_failure: None,
            answer: Ok(()),
        }
    }
}

async fn connect(address: &Address, deadline: Instant) -> Outcome<TcpStream> {
    let failed = |ip, reach| Outcome {
        ip,
        is_local: false,
        hung_up: false,
        tls_failure: None,
        answer: Err(reach),
    };
    let Ok(Ok(found)) = timeout_at(deadline, tcp::resolve(address)).await else {
        return failed(None, Reach::Unresolved);
    };
    let ip = found.first().map(|first| first.ip());
    match timeout_at(deadline, tcp::dial_any(found, &[])).await {
        Ok(Ok(stream)) => Outcome::of(&stream).map(|()| Some(stream)),
        Ok(Err(error)) if error.kind() == ErrorKind::ConnectionRefused => {
            failed(ip, Reach::Refused)
        }
        Ok(Err(error)) if error.kind() != ErrorKind::TimedOut => failed(ip, Reach::Unroutable),
        _ => failed(ip, Reach::Silent),
    }
}

/// The first connection to open, or else the last to fail.
async fn connect_any(addresses: &[Address], deadline: Instant) -> Outcome<TcpStream> {
    let mut tries = FuturesUnordered::from_iter(addresses.iter().map(|it| connect(it, deadline)));
    loop {
        let outcome = tries.next().await.expect("a member has an address");
        if outcome.answer.is_ok() || tries.is_empty() {
            return outcome;
        }
    }
}

/// Connects without sending anything.
pub async fn knock(addresses: &[Address]) -> Outcome<TcpStream> {
    connect_any(addresses, Instant::now() + PATIENCE).await
}

/// Sends a four-letter word, and reads the answer.
pub async fn word(address: &Address, tls: Option<&Tls>, word: &str) -> Outcome<String> {
    let deadline = Instant::now() + PATIENCE;
    let talk = async |tcp: TcpStream| {
        let mut stream = tls::connect(tls, tcp, &address.host).await?;
        stream.write_all(word.as_bytes()).await?;
        let mut answer = Vec::new();
        stream.take(MAX_ANSWER).read_to_end(&mut answer).await?;
        Ok(String::from_utf8_lossy(&answer).into_owned())
    };
    connect(address, deadline).await.then(deadline, talk).await
}

/// Who asks an election port. Apache keeps a queue for every id that it has ever seen, so each
/// has a fixed id. These are larger than every member's, so that the server keeps the connection.
#[derive(Clone, Copy)]
pub enum Asker {
    Doctor,
    Attach,
    /// For a second address of a server that is being watched.
    Check,
}

/// Queries an election port as a non-voter. A server answers a non-voter in any state, and never
/// counts its vote.
pub struct ElectionPort {
    addresses: Vec<Address>,
    id: ServerId,
    /// Kept open, because Apache logs each new connection.
    link: Option<Stream>,
    tls: Option<Tls>,
    unread: Vec<u8>,
}

impl ElectionPort {
    pub fn new(addresses: Vec<Address>, asker: Asker, tls: Option<Tls>) -> Self {
        let id = ServerId(FIRST_PROBE_ID.0 + asker as i64);
        Self { addresses, id, link: None, tls, unread: Vec::new() }
    }

    /// Whether the last question's link is still open. A server that dies closes it.
    pub fn is_connected(&mut self) -> bool {
        // An answer that nobody waits for would be taken for the next one.
        let is_open = |link: &mut Stream| {
            let mut reads =
                std::iter::repeat_with(|| link.read(&mut [0; 4096]).now_or_never()).take(16);
            matches!(reads.find(|read| !matches!(read, Some(Ok(1..)))), Some(None))
        };
        self.link.take_if(|link| !is_open(link));
        self.unread.clear();
        self.link.is_some()
    }

    /// The server's state, round and last decided vote, and the text of its member list.
    pub async fn ask(&mut self) -> Outcome<(Notification, String)> {
        let deadline = Instant::now() + PATIENCE;
        match self.ask_once(deadline).await {
            // Another tool with our id may just have taken the connection's place.
            Outcome { hung_up: true, .. } => self.ask_once(deadline).await,
            outcome => outcome,
        }
    }

    async fn ask_once(&mut self, deadline: Instant) -> Outcome<(Notification, String)> {
        let is_new = !self.is_connected();
        let connected = match self.link.take() {
            Some(link) => Outcome::of(tls::tcp(&link)).map(|()| Some(link)),
            None => connect_any(&self.addresses, deadline).await.map(|tcp| Some(Stream::Left(tcp))),
        };
        let talk = async |link: Stream| {
            let mut link = match link {
                Stream::Left(tcp) => {
                    tls::connect(self.tls.as_ref(), tcp, &self.addresses[0].host).await?
                }
                link => link,
            };
            let notification =
                Notification { state: State::Looking, round: Round(0), vote: Vote::BLANK };
            let (mut greeting, mut question) = (Vec::new(), Vec::new());
            election::encode(Frame::Notification { notification, config: "" }, &mut question);
            if is_new {
                // Only a smaller id is ever called back, so this address is never dialled.
                let address = tls::tcp(&link).local_addr()?.to_string();
                election::encode(
                    Frame::Handshake { id: self.id, address: &address },
                    &mut greeting,
                );
                link.write_all(&[greeting, question.clone()].concat()).await?;
                // On a new link, Apache may first repeat what it last sent to our id.
                receive(&mut link, &mut self.unread).await?;
            }
            link.write_all(&question).await?;
            let answer = receive(&mut link, &mut self.unread).await?;
            self.link = Some(link);
            Ok(answer)
        };
        connected.then(deadline, talk).await
    }
}

async fn receive(link: &mut Stream, unread: &mut Vec<u8>) -> io::Result<(Notification, String)> {
    loop {
        let mut rest = &unread[..];
        let frame = Decoder::for_dialled().decode(&mut rest).map_err(io::Error::other)?;
        if let Some(Frame::Notification { notification, config }) = frame {
            let (config, used) = (config.to_owned(), unread.len() - rest.len());
            unread.drain(..used);
            return Ok((notification, config));
        }
        if link.read_buf(unread).await? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_endless_answer_is_cut_at_its_limit() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(async move {
            let (mut stream, _) = listener.accept().await?;
            tokio::io::copy(&mut tokio::io::repeat(b'x'), &mut stream).await
        });
        let outcome = word(&Address { host: "127.0.0.1".into(), port }, None, "srvr").await;
        assert_eq!(outcome.answer.map(|answer| answer.len()), Ok(1 << 20));
    }
}
