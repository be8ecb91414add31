//! Bytes that wait for a socket.

use std::collections::VecDeque;
use std::ops::Deref;

use memmap2::MmapMut;

/// Messages share a chunk up to this size, and so share one system call.
const CHUNK: usize = 256 << 10;
/// With more than this waiting, full chunks leave the heap.
const BACKLOG: usize = 1 << 20;

/// Chunks are freed as they go out, so a backlog that has drained costs nothing.
#[derive(Default)]
pub struct Outgoing {
    chunks: VecDeque<Chunk>,
    /// How much of the first chunk has been sent.
    sent: usize,
    len: usize,
}

enum Chunk {
    Heap(Vec<u8>),
    /// Pages of its own, which go back to the system. The allocator would keep them, and a
    /// leader would stay as large as the longest queue that a frozen follower ever left it.
    Mapped(MmapMut),
}

impl Deref for Chunk {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(pages) => pages,
        }
    }
}

impl Outgoing {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Lets `encode` append.
    pub fn push<T>(&mut self, encode: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let is_open = |chunk: &Chunk| matches!(chunk, Chunk::Heap(bytes) if bytes.len() < CHUNK);
        if !self.chunks.back().is_some_and(is_open) {
            self.chunks.push_back(Chunk::Heap(Vec::with_capacity(1024)));
        }
        let last = self.chunks.back_mut().expect("just ensured");
        let Chunk::Heap(bytes) = last else { unreachable!("it is open") };
        let before = bytes.len();
        let result = encode(bytes);
        let is_backlog = self.len >= BACKLOG && bytes.len() >= CHUNK;
        self.len += bytes.len() - before;
        if is_backlog && let Ok(mut pages) = MmapMut::map_anon(bytes.len()) {
            pages.copy_from_slice(bytes);
            *last = Chunk::Mapped(pages);
        }
        result
    }

    /// Queues all of `later`, of which nothing has been sent.
    pub fn append(&mut self, later: Self) {
        self.len += later.len;
        self.chunks.extend(later.chunks);
    }

    /// What to send next.
    pub fn front(&self) -> Option<&[u8]> {
        self.chunks.front().map(|chunk| &chunk[self.sent..])
    }

    pub fn advance(&mut self, sent: usize) {
        self.len -= sent;
        self.sent += sent;
        if self.front().is_some_and(<[u8]>::is_empty) {
            self.chunks.pop_front();
            self.sent = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_leaves_the_heap_and_comes_out_as_it_went_in() {
        let (mut outgoing, mut sent) = (Outgoing::default(), Vec::<u8>::new());
        let mut send = |outgoing: &mut Outgoing| {
            let piece = outgoing.front().map(|front| &front[..front.len().min(30_000)]).unwrap();
            sent.extend(piece);
            outgoing.advance(piece.len());
        };
        let messages = Vec::from_iter((0..100).map(|n| vec![n; 100_000]));
        for message in &messages {
            outgoing.push(|out| out.extend(message));
            send(&mut outgoing);
        }
        let on_heap = outgoing.chunks.iter().filter(|chunk| matches!(chunk, Chunk::Heap(_)));
        assert!(outgoing.len() > 6 * BACKLOG && on_heap.count() <= 1);
        while !outgoing.is_empty() {
            send(&mut outgoing);
        }
        assert!(sent == messages.concat());
    }
}
