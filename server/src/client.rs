//! A small blocking ZooKeeper client, for the demo's Write button, tests and the benchmark.
//!
//! It never reconnects or retries, so its caller knows which server did what.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::ops::Range;
use std::time::Duration;

use bytes::BufMut;
use zabscope_core::Zxid;
use zabscope_core::codec::jute::{DecodeError, Put, Reader, put_sized};
use zabscope_core::codec::op::{self, Code};
use zabscope_core::codec::records::put_acl;
use zabscope_core::service::Acl;

const READ_SIZE: usize = 16 << 10;

pub struct Client {
    pub session: Session,
    stream: TcpStream,
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
    /// The part of `incoming` that has been read and not yet used.
    unused: Range<usize>,
    asked: i32,
    answered: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session {
    pub id: i64,
    pub password: Vec<u8>,
    pub timeout_ms: i32,
}

/// Nodes are made with the open ACL, and versions are not checked.
#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    Create { path: &'a str, data: &'a [u8], sequential: bool },
    SetData { path: &'a str, data: &'a [u8] },
    GetData { path: &'a str, watch: bool },
    GetChildren { path: &'a str },
    Sync,
    CloseSession,
}

#[derive(Clone, Copy, Debug)]
pub struct Reply<'a> {
    pub zxid: Zxid,
    pub code: Code,
    body: &'a [u8],
}

impl<'a> Reply<'a> {
    /// The body, unless the server refused.
    pub fn ok(self) -> Result<Reader<'a>, Code> {
        if self.code == Code::OK { Ok(Reader::new(self.body)) } else { Err(self.code) }
    }
}

impl Client {
    /// Opens a session. `patience` bounds this and each later wait.
    pub fn connect(address: SocketAddr, timeout: Duration, patience: Duration) -> io::Result<Self> {
        let timeout_ms = timeout.as_millis().try_into().unwrap_or(i32::MAX);
        let new = Session { id: 0, password: vec![0; 16], timeout_ms };
        Self::resume(address, &new, patience)?.ok_or(ErrorKind::ConnectionRefused.into())
    }

    /// `None` if the server says that the session has expired.
    pub fn resume(
        address: SocketAddr,
        session: &Session,
        patience: Duration,
    ) -> io::Result<Option<Self>> {
        let stream = TcpStream::connect_timeout(&address, patience)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(patience))?;
        stream.set_write_timeout(Some(patience))?;
        let (outgoing, incoming, unused) = Default::default();
        let mut client = Self {
            session: session.clone(),
            stream,
            outgoing,
            incoming,
            unused,
            asked: 0,
            answered: 0,
        };
        put_sized(&mut client.outgoing, |out| {
            let (protocol, last_zxid_seen) = (0, 0);
            out.put_i32(protocol);
            out.put_i64(last_zxid_seen);
            out.put_i32(session.timeout_ms);
            out.put_i64(session.id);
            out.put_buffer(Some(&session.password));
        });
        client.flush()?;
        let granted = |reader: &mut Reader| {
            let (_protocol, timeout_ms, id) = (reader.i32()?, reader.i32()?, reader.i64()?);
            Ok(Session { id, timeout_ms, password: reader.buffer()?.unwrap_or_default().to_vec() })
        };
        client.session = granted(&mut client.frame()?).map_err(invalid)?;
        Ok((client.session.timeout_ms > 0).then_some(client))
    }

    pub fn stream(&self) -> &TcpStream {
        &self.stream
    }

    /// Requests whose replies have not been taken.
    pub fn outstanding(&self) -> usize {
        self.asked.wrapping_sub(self.answered) as usize
    }

    /// One request and its reply, when none is outstanding.
    pub fn call(&mut self, call: Call) -> io::Result<Reply<'_>> {
        self.queue(call);
        self.flush()?;
        self.receive()
    }

    pub fn queue(&mut self, call: Call) {
        self.asked += 1;
        let xid = self.asked;
        put_sized(&mut self.outgoing, |out| {
            out.put_i32(xid);
            call.put(out);
        });
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stream.write_all(&self.outgoing)?;
        self.outgoing.clear();
        Ok(())
    }

    /// Waits for the next reply, which must answer the oldest request. Watch events are skipped.
    pub fn receive(&mut self) -> io::Result<Reply<'_>> {
        const WATCH_EVENT: [u8; 4] = (-1i32).to_be_bytes();
        let mut frame = self.await_frame()?;
        while self.incoming[frame.clone()].starts_with(&WATCH_EVENT) {
            frame = self.await_frame()?;
        }
        self.answered += 1;
        let mut reader = Reader::new(&self.incoming[frame]);
        let mut header = || Ok((reader.i32()?, Zxid(reader.i64()?), Code(reader.i32()?)));
        match header().map_err(invalid)? {
            (xid, zxid, code) if xid == self.answered => {
                Ok(Reply { zxid, code, body: reader.rest() })
            }
            _ => Err(invalid(DecodeError::Invalid("a reply is out of order"))),
        }
    }

    /// Whether a whole frame has been read, so that [`Self::receive`] need not wait.
    pub fn has_frame(&self) -> bool {
        Reader::new(&self.incoming[self.unused.clone()]).buffer() != Err(DecodeError::Short)
    }

    /// Reads once.
    pub fn fill(&mut self) -> io::Result<()> {
        if self.unused.start > 0 {
            self.incoming.copy_within(self.unused.clone(), 0);
            self.unused = 0..self.unused.len();
        }
        if self.incoming.len() < self.unused.end + READ_SIZE / 2 {
            self.incoming.resize(self.unused.end * 2 + READ_SIZE, 0);
        }
        match self.stream.read(&mut self.incoming[self.unused.end..])? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            read => self.unused.end += read,
        }
        Ok(())
    }

    fn frame(&mut self) -> io::Result<Reader<'_>> {
        let frame = self.await_frame()?;
        Ok(Reader::new(&self.incoming[frame]))
    }

    fn await_frame(&mut self) -> io::Result<Range<usize>> {
        while !self.has_frame() {
            self.fill()?;
        }
        let frame = Reader::new(&self.incoming[self.unused.clone()]).buffer().map_err(invalid)?;
        let start = self.unused.start + 4;
        self.unused.start = start + frame.map_or(0, <[u8]>::len);
        Ok(start..self.unused.start)
    }
}

impl Call<'_> {
    fn put(self, out: &mut Vec<u8>) {
        let mut begin = |op, path| {
            out.put_i32(op);
            out.put_str(path);
        };
        match self {
            Self::Create { path, data, sequential } => {
                begin(op::CREATE, path);
                out.put_buffer(Some(data));
                put_acl(out, &Acl::open());
                out.put_i32(if sequential { 2 } else { 0 });
            }
            Self::SetData { path, data } => {
                begin(op::SET_DATA, path);
                out.put_buffer(Some(data));
                out.put_i32(-1);
            }
            Self::GetData { path, watch } => {
                begin(op::GET_DATA, path);
                out.put_bool(watch);
            }
            Self::GetChildren { path } => {
                begin(op::GET_CHILDREN, path);
                out.put_bool(false);
            }
            Self::Sync => begin(op::SYNC, "/"),
            Self::CloseSession => out.put_i32(op::CLOSE_SESSION),
        }
    }
}

fn invalid(error: DecodeError) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, error)
}
