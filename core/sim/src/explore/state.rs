//! One state of the whole ensemble, small enough to keep millions. Its connections behave as those
//! of [`Network`](crate::network::Network) do, but have no times.

use std::ops::Range;

use zabscope_node::Port;

use super::actor::fingerprint;
use super::link::{Link, Path, Seat};
use super::memo::{BACKLOG, FIN, Local, Mail, SYN};

#[derive(Clone, Default)]
pub struct State {
    /// Each with the microseconds that have passed on its clock since the search began.
    pub actors: Vec<(Local, u32)>,
    /// By their dialler, acceptor and port, and then oldest first.
    connections: Vec<Connection>,
    /// The queues of all ends, one after another.
    mail: Vec<Mail>,
    pub checker: u32,
    /// The pairs of servers that the search has cut apart, in order.
    pub cuts: Vec<[Seat; 2]>,
    pub crashes: u8,
    pub restarts: u8,
}

/// In each pair, the acceptor's end comes first.
#[derive(Clone, Copy)]
struct Connection {
    seats: [Seat; 2],
    port: Port,
    is_held: [bool; 2],
    queued: [u32; 2],
}

/// Twice the index of a connection, and one more for the dialler's end. It changes whenever a
/// connection is added or removed.
pub type End = usize;

/// An end, and the first thing that is on its way there.
#[derive(Clone, Copy)]
pub struct Head {
    pub end: End,
    pub from: Seat,
    pub to: Seat,
    pub port: Port,
    pub is_held: bool,
    pub mail: Mail,
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

impl State {
    pub fn new(checker: u32) -> Self {
        Self { checker, ..Self::default() }
    }

    /// Like `clone_from`, but keeps the memory of each field.
    pub fn copy(&mut self, other: &Self) {
        self.actors.clone_from(&other.actors);
        self.connections.clone_from(&other.connections);
        self.mail.clone_from(&other.mail);
        self.cuts.clone_from(&other.cuts);
        (self.checker, self.crashes, self.restarts) =
            (other.checker, other.crashes, other.restarts);
    }

    /// Appends the state to `words`, and returns its fingerprint. States wait in this form, which
    /// needs no allocation of its own.
    pub fn pack(&self, words: &mut Vec<u32>) -> u64 {
        let (start, cuts) = (words.len(), self.cuts.len() as u8);
        let counts =
            u32::from_le_bytes([self.crashes, self.restarts, cuts, self.actors.len() as u8]);
        words.extend([self.checker, counts, self.connections.len() as u32]);
        self.actors.iter().for_each(|&actor| words.extend(<[u32; 2]>::from(actor)));
        words.extend(self.cuts.iter().map(|&[one, other]| u32::from_le_bytes([one, other, 0, 0])));
        for &Connection { seats, port, is_held, queued } in &self.connections {
            let held = u8::from(is_held[0]) | u8::from(is_held[1]) << 1;
            words.extend([
                u32::from_le_bytes([seats[0], seats[1], port as u8, held]),
                queued[0],
                queued[1],
            ]);
        }
        words.extend(&self.mail);
        fingerprint(&words[start..])
    }

    /// Becomes the state that was packed into exactly these words.
    pub fn unpack(&mut self, words: &[u32]) {
        let [crashes, restarts, cuts, actors] = words[1].to_le_bytes();
        (self.checker, self.crashes, self.restarts) = (words[0], crashes, restarts);
        let (actors, rest) = words[3..].split_at(2 * usize::from(actors));
        let (cuts, rest) = rest.split_at(cuts.into());
        let (connections, mail) = rest.split_at(3 * words[2] as usize);
        refill(&mut self.actors, actors.chunks(2).map(|it| (it[0], it[1])));
        refill(&mut self.cuts, cuts.iter().map(|it| [*it as Seat, (it >> 8) as Seat]));
        let connection = |it: &[u32]| {
            let [acceptor, dialler, port, held] = it[0].to_le_bytes();
            Connection {
                seats: [acceptor, dialler],
                port: [Port::Election, Port::Quorum, Port::Client][usize::from(port)],
                is_held: [held & 1 != 0, held & 2 != 0],
                queued: [it[1], it[2]],
            }
        };
        refill(&mut self.connections, connections.chunks(3).map(connection));
        refill(&mut self.mail, mail.iter().copied());
    }

    /// The microseconds that have passed on the clock that is furthest ahead.
    pub fn passed(&self) -> u64 {
        self.actors.iter().map(|(_, passed)| u64::from(*passed)).max().unwrap_or(0)
    }

    pub fn mail(&self) -> &[Mail] {
        &self.mail
    }

    pub fn heads(&self) -> impl Iterator<Item = Head> {
        let mut start = 0;
        (0..2 * self.connections.len()).filter_map(move |end| {
            let (Connection { seats, port, is_held, queued }, side) =
                (&self.connections[end / 2], end % 2);
            let first = start;
            start += queued[side] as usize;
            (start > first).then(|| Head {
                end,
                from: seats[1 - side],
                to: seats[side],
                port: *port,
                is_held: is_held[side],
                mail: self.mail[first],
            })
        })
    }

    fn queue(&self, end: End) -> Range<usize> {
        let lengths = self.connections.iter().flat_map(|connection| connection.queued);
        let start = lengths.take(end).sum::<u32>() as usize;
        start..start + self.connections[end / 2].queued[end % 2] as usize
    }

    /// Adds a connection that neither end holds yet, and returns the dialler's end.
    pub fn add(&mut self, dialler: Seat, acceptor: Seat, port: Port) -> End {
        let is_earlier =
            |it: &Connection| (it.seats[1], it.seats[0], it.port) <= (dialler, acceptor, port);
        let index = self.connections.partition_point(is_earlier);
        let (seats, is_held, queued) = ([acceptor, dialler], [false; 2], [0; 2]);
        self.connections.insert(index, Connection { seats, port, is_held, queued });
        2 * index + 1
    }

    pub fn hold(&mut self, end: End) {
        self.connections[end / 2].is_held[end % 2] = true;
    }

    /// Queues something that is to arrive at this end. Nothing arrives after a close.
    pub fn push(&mut self, end: End, mail: Mail) {
        let queue = self.queue(end);
        if self.mail[queue.clone()].last() != Some(&FIN) {
            self.mail.insert(queue.end, mail);
            self.connections[end / 2].queued[end % 2] += 1;
        }
    }

    pub fn pop(&mut self, end: End) {
        self.mail.remove(self.queue(end).start);
        self.connections[end / 2].queued[end % 2] -= 1;
    }

    pub fn replace_head(&mut self, end: End, mail: Mail) {
        let first = self.queue(end).start;
        self.mail[first] = mail;
    }

    fn clear(&mut self, end: End) {
        self.mail.drain(self.queue(end));
        self.connections[end / 2].queued[end % 2] = 0;
    }

    pub fn remove(&mut self, end: End) {
        self.clear(end);
        self.clear(end ^ 1);
        self.connections.remove(end / 2);
    }

    /// The ends that this actor holds on this path, oldest first.
    fn held(&self, seat: Seat, path: Path) -> impl Iterator<Item = End> {
        let side = usize::from(path.dialled);
        let is_it = move |it: &Connection| {
            it.is_held[side]
                && (it.seats[side], it.seats[1 - side], it.port) == (seat, path.peer, path.port)
        };
        self.connections
            .iter()
            .enumerate()
            .filter(move |it| is_it(it.1))
            .map(move |it| 2 * it.0 + side)
    }

    pub fn end(&self, seat: Seat, link: Link) -> End {
        self.held(seat, link.path)
            .nth(link.rank.into())
            .expect("an actor uses only links that it holds")
    }

    pub fn link(&self, head: Head) -> Link {
        let path = Path { peer: head.from, port: head.port, dialled: head.end % 2 == 1 };
        Link {
            path,
            rank: self.held(head.to, path).take_while(|end| *end < head.end).count() as u16,
        }
    }

    /// Gives up this end. With `tells`, the other end hears of it, after all that was sent before.
    pub fn release(&mut self, end: End, tells: bool) {
        let is_accepted = self.mail[self.queue(end ^ 1)].first() == Some(&BACKLOG);
        if is_accepted || self.connections[end / 2].is_held[1 - end % 2] {
            self.connections[end / 2].is_held[end % 2] = false;
            self.clear(end);
            if tells {
                self.push(end ^ 1, FIN);
            }
        } else {
            self.remove(end);
        }
    }

    /// Closes all that a dying process holds. What it has sent is lost.
    pub fn disconnect(&mut self, seat: Seat) {
        let is_its = |all: &[Connection], end: End| {
            all[end / 2].is_held[end % 2] && all[end / 2].seats[end % 2] == seat
        };
        while let Some(end) =
            (0..2 * self.connections.len()).find(|it| is_its(&self.connections, *it))
        {
            self.clear(end ^ 1);
            self.release(end, true);
        }
    }

    /// A datagram travels on a connection of its own, which nobody holds.
    pub fn post(&mut self, from: Seat, to: Seat, mail: Mail) {
        let end = self.add(from, to, Port::Election);
        self.push(end ^ 1, mail);
    }

    /// Begins a connection. With `fails`, it ends before it reaches anybody.
    pub fn dial(&mut self, dialler: Seat, acceptor: Seat, port: Port, fails: bool) {
        let end = self.add(dialler, acceptor, port);
        self.hold(end);
        if fails { self.push(end, FIN) } else { self.push(end ^ 1, SYN) }
    }
}
