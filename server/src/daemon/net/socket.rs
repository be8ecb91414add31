//! A non-blocking connection, which wakes the driver when it can make progress.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::sync::Semaphore;
use zabscope_node::LinkId;

use super::outgoing::Outgoing;
use super::ready::{LinkWaker, Ready};
use crate::tls::Stream;

/// How long a closed link may keep sending its last bytes, and how many links may do so at once.
const LINGER: Duration = Duration::from_secs(2);
static LINGERING: Semaphore = Semaphore::const_new(16);

pub struct Socket {
    stream: Stream,
    link_waker: Arc<LinkWaker>,
    waker: Waker,
    /// False while TLS holds bytes, up to 64 KiB, that have left `outgoing`.
    is_flushed: bool,
    pub incoming: BytesMut,
    pub outgoing: Outgoing,
}

impl Socket {
    /// A new socket starts in the ready queue.
    pub fn new(link: LinkId, stream: Stream, ready: &Arc<Ready>) -> Self {
        let link_waker = LinkWaker::new(link, ready);
        let waker = Waker::from(link_waker.clone());
        waker.wake_by_ref();
        Self {
            stream,
            link_waker,
            waker,
            is_flushed: true,
            incoming: BytesMut::new(),
            outgoing: Outgoing::default(),
        }
    }

    pub fn is_encrypted(&self) -> bool {
        matches!(self.stream, Stream::Right(_))
    }

    /// Asks for another turn.
    pub fn wake(&self) {
        self.waker.wake_by_ref();
    }

    /// Call when the socket's turn begins, so that it can be queued again.
    pub fn begin_turn(&self) {
        self.link_waker.reset();
    }

    /// Reads once into `incoming`, and returns the number of bytes. All sockets share `scratch`, so
    /// that an idle socket holds no buffer.
    pub fn read(&mut self, scratch: &mut [u8]) -> io::Result<usize> {
        let mut cx = Context::from_waker(&self.waker);
        let mut buffer = ReadBuf::new(scratch);
        let has_more = loop {
            let had = buffer.filled().len();
            let ended = match Pin::new(&mut self.stream).poll_read(&mut cx, &mut buffer) {
                Poll::Pending => break false,
                Poll::Ready(Err(error)) => Some(error),
                Poll::Ready(Ok(())) => {
                    (buffer.filled().len() == had).then(|| io::ErrorKind::UnexpectedEof.into())
                }
            };
            match (ended, &self.stream) {
                (Some(error), _) if had == 0 => return Err(error),
                // After a short read tokio knows that the socket is empty, and asks the kernel nothing.
                (None, Stream::Left(tcp)) => break tcp.poll_read_ready(&mut cx).is_ready(),
                // TLS gives one record at a time.
                (None, _) if buffer.remaining() > 0 => {}
                _ => break true,
            }
        };
        if has_more {
            self.wake();
        }
        self.incoming.extend_from_slice(buffer.filled());
        Ok(buffer.filled().len())
    }

    /// Frees the input buffer if all of it has been used.
    pub fn release_incoming(&mut self) {
        if self.incoming.is_empty() {
            self.incoming = BytesMut::new();
        }
    }

    /// Sends as much as the kernel takes, and returns how much that was.
    pub fn flush(&mut self) -> io::Result<usize> {
        let mut cx = Context::from_waker(&self.waker);
        let before = self.outgoing.len();
        while let Some(bytes) = self.outgoing.front()
            && let Poll::Ready(sent) = Pin::new(&mut self.stream).poll_write(&mut cx, bytes)?
        {
            self.outgoing.advance(sent);
        }
        self.is_flushed = Pin::new(&mut self.stream).poll_flush(&mut cx)?.is_ready();
        Ok(before - self.outgoing.len())
    }

    /// Sends what is queued, for up to `LINGER`, and closes. `permit` accounts for the descriptor,
    /// so it is held until the socket closes.
    pub fn close(mut self, permit: impl Send + 'static) {
        if self.flush().is_err() || (self.outgoing.is_empty() && self.is_flushed) {
            // TLS says goodbye, so that the other end can tell this from a broken connection.
            if self.is_encrypted() {
                _ = Pin::new(&mut self.stream)
                    .poll_shutdown(&mut Context::from_waker(Waker::noop()));
            }
            return;
        }
        let Ok(lingering) = LINGERING.try_acquire() else { return };
        tokio::spawn(tokio::time::timeout(LINGER, async move {
            let _held = (permit, lingering);
            while let Some(bytes) = self.outgoing.front()
                && let Ok(sent) = self.stream.write(bytes).await
            {
                self.outgoing.advance(sent);
            }
            self.stream.shutdown().await
        }));
    }
}
