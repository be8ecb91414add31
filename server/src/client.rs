//! A small blocking ZooKeeper client, for the demo, tests and the benchmark.
//!
//! It never reconnects or retries, so its caller knows which server did what.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::ops::Range;
use std::time::{Duration, Instant};

use rustls::ClientConnection;
use zabscope_node::Zxid;
use zabscope_node::codec::client::{
    ConnectRequest, ConnectResponse, EVENT_XID, Op, PING_XID, Reply, ReplyHeader, WatchEvent,
};
use zabscope_node::codec::jute::{DecodeError, Put, Reader};
use zabscope_node::model::op::{self, Code};

use crate::tls::Tls;

const READ_SIZE: usize = 16 << 10;
/// Like other clients, this client pings after a silence. Apache 3.8.0 needs the ping: its commit
/// thread can miss a wake-up, and then leaves a request waiting until another arrives.
const PING_AFTER: Duration = Duration::from_millis(500);

pub struct Client {
    pub session: ConnectResponse,
    stream: TcpStream,
    tls: Option<ClientConnection>,
    patience: Duration,
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
    /// The part of `incoming` that has been read and not yet used.
    unused: Range<usize>,
    xid: i32,
    /// The xid and operation of each request that awaits its reply.
    outstanding: VecDeque<(i32, i32)>,
}

#[derive(Clone, Debug)]
pub struct Answer<'a> {
    /// For a write, the zxid of that write.
    pub zxid: Zxid,
    pub result: Result<Reply<'a>, Code>,
}

impl Client {
    /// Opens a session. `patience` is the timeout for connecting and for each later reply.
    pub fn connect(address: SocketAddr, timeout: Duration, patience: Duration) -> io::Result<Self> {
        Self::connect_with(None, address, timeout, patience)
    }

    /// The same, perhaps with TLS.
    pub fn connect_with(
        tls: Option<&Tls>,
        address: SocketAddr,
        timeout: Duration,
        patience: Duration,
    ) -> io::Result<Self> {
        let timeout_ms = timeout.as_millis().try_into().unwrap_or(i32::MAX);
        let new = ConnectResponse { timeout_ms, ..ConnectResponse::default() };
        Self::open(tls, address, new, patience)?.ok_or(ErrorKind::ConnectionRefused.into())
    }

    /// `None` if the server says that the session has expired.
    pub fn resume(
        address: SocketAddr,
        session: ConnectResponse,
        patience: Duration,
    ) -> io::Result<Option<Self>> {
        Self::open(None, address, session, patience)
    }

    fn open(
        tls: Option<&Tls>,
        address: SocketAddr,
        session: ConnectResponse,
        patience: Duration,
    ) -> io::Result<Option<Self>> {
        let mut stream = TcpStream::connect_timeout(&address, patience)?;
        stream.set_nodelay(true)?;
        let mut tls = tls.map(|tls| tls.client(address.ip())).transpose()?;
        if let Some(tls) = &mut tls {
            stream.set_read_timeout(Some(patience))?;
            tls.set_buffer_limit(None);
            tls.complete_io(&mut stream)?;
        }
        stream.set_read_timeout(Some(patience.min(PING_AFTER)))?;
        stream.set_write_timeout(Some(patience))?;
        let (outgoing, incoming, unused, outstanding) = Default::default();
        let mut client = Self {
            session,
            stream,
            tls,
            patience,
            outgoing,
            incoming,
            unused,
            xid: 0,
            outstanding,
        };
        let ConnectResponse { timeout_ms, session, password, .. } = session;
        let request = ConnectRequest { timeout_ms, session, password, ..ConnectRequest::default() };
        client.outgoing.put_buffer(Some(&request.encode()));
        client.flush()?;
        let frame = client.await_frame()?;
        client.session = ConnectResponse::decode(&client.incoming[frame]).map_err(invalid)?;
        Ok((!client.session.is_expired()).then_some(client))
    }

    pub fn stream(&self) -> &TcpStream {
        &self.stream
    }

    /// Requests whose replies have not been taken.
    pub fn outstanding(&self) -> usize {
        self.outstanding.len()
    }

    /// Sends a request and waits for its reply. No other request may be outstanding.
    pub fn call(&mut self, op: &Op) -> io::Result<Answer<'_>> {
        self.queue(op);
        self.flush()?;
        self.receive()
    }

    pub fn queue(&mut self, op: &Op) {
        self.xid = self.xid % i32::MAX + 1;
        self.outstanding.push_back((self.xid, op.number()));
        self.outgoing.put_buffer(Some(&op.encode(self.xid)));
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.tls {
            Some(tls) => {
                tls.writer().write_all(&self.outgoing)?;
                while tls.wants_write() {
                    tls.write_tls(&mut self.stream)?;
                }
            }
            None => self.stream.write_all(&self.outgoing)?,
        }
        self.outgoing.clear();
        Ok(())
    }

    /// Waits for the next reply, which must answer the oldest request. Watch events are skipped.
    pub fn receive(&mut self) -> io::Result<Answer<'_>> {
        self.receive_with(|_, _| {})
    }

    /// Like [`Self::receive`], but passes `on_event` each watch event that precedes the reply, with
    /// its zxid.
    pub fn receive_with(
        &mut self,
        mut on_event: impl FnMut(WatchEvent, Zxid),
    ) -> io::Result<Answer<'_>> {
        let mut frame = self.await_frame()?;
        while self.is_unasked(&self.incoming[frame.clone()]) {
            if let Ok((ReplyHeader { xid: EVENT_XID, zxid, .. }, body)) =
                ReplyHeader::decode(&self.incoming[frame])
            {
                on_event(WatchEvent::decode(body).map_err(invalid)?, zxid);
            }
            frame = self.await_frame()?;
        }
        let (header, body) = ReplyHeader::decode(&self.incoming[frame]).map_err(invalid)?;
        // Replies to pings and the like carry a fixed, negative xid.
        let asked =
            self.outstanding.pop_front().filter(|(xid, _)| header.xid == *xid || header.xid < 0);
        let (_, op) =
            asked.ok_or_else(|| invalid(DecodeError::Invalid("a reply is out of order")))?;
        let result = match header.code {
            Code::OK => Ok(Reply::decode(op, body).map_err(invalid)?),
            refusal => Err(refusal),
        };
        Ok(Answer { zxid: header.zxid, result })
    }

    fn is_unasked(&self, frame: &[u8]) -> bool {
        match Reader::new(frame).i32() {
            Ok(PING_XID) => self.outstanding.front().is_none_or(|(_, op)| *op != op::PING),
            xid => xid == Ok(EVENT_XID),
        }
    }

    /// Sends a ping whose answer will be skipped.
    pub fn ping(&mut self) -> io::Result<()> {
        self.outgoing.put_buffer(Some(&Op::Ping.encode(PING_XID)));
        self.flush()
    }

    /// Whether a reply has been read, so that [`Self::receive`] need not wait.
    pub fn has_reply(&mut self) -> bool {
        while let Ok(Some(frame)) = Reader::new(&self.incoming[self.unused.clone()]).buffer() {
            if !self.is_unasked(frame) {
                return true;
            }
            self.unused.start += 4 + frame.len();
        }
        false
    }

    fn has_frame(&self) -> bool {
        Reader::new(&self.incoming[self.unused.clone()]).buffer() != Err(DecodeError::Short)
    }

    /// Reads from the socket once.
    pub fn fill(&mut self) -> io::Result<()> {
        if self.unused.start > 0 {
            self.incoming.copy_within(self.unused.clone(), 0);
            self.unused = 0..self.unused.len();
        }
        if self.incoming.len() < self.unused.end + READ_SIZE / 2 {
            self.incoming.resize(self.unused.end * 2 + READ_SIZE, 0);
        }
        let fresh = &mut self.incoming[self.unused.end..];
        let read = match (self.stream.read(fresh)?, &mut self.tls) {
            (0, _) => return Err(ErrorKind::UnexpectedEof.into()),
            (read, None) => read,
            (read, Some(tls)) => {
                let plain = decrypt(tls, &fresh[..read])?;
                self.incoming.splice(
                    self.unused.end..self.incoming.len().min(self.unused.end + plain.len()),
                    plain.iter().copied(),
                );
                plain.len()
            }
        };
        self.unused.end += read;
        Ok(())
    }

    fn await_frame(&mut self) -> io::Result<Range<usize>> {
        let mut silent_since = None;
        while !self.has_frame() {
            match self.fill() {
                // Unix gives the first for a read that has timed out, and Windows the second.
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
                {
                    let since = silent_since.get_or_insert_with(Instant::now);
                    if since.elapsed() + PING_AFTER >= self.patience {
                        return Err(ErrorKind::TimedOut.into());
                    }
                    if !self.outstanding.is_empty() {
                        self.ping()?;
                    }
                }
                result => result?,
            }
        }
        let frame = Reader::new(&self.incoming[self.unused.clone()]).buffer().map_err(invalid)?;
        let start = self.unused.start + 4;
        self.unused.start = start + frame.map_or(0, <[u8]>::len);
        Ok(start..self.unused.start)
    }
}

fn decrypt(tls: &mut ClientConnection, mut sealed: &[u8]) -> io::Result<Vec<u8>> {
    let mut plain = Vec::with_capacity(sealed.len());
    while !sealed.is_empty() && tls.read_tls(&mut sealed)? > 0 {
        let ready = tls.process_new_packets().map_err(io::Error::other)?.plaintext_bytes_to_read();
        tls.reader().take(ready as u64).read_to_end(&mut plain)?;
    }
    Ok(plain)
}

fn invalid(error: DecodeError) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, error)
}
