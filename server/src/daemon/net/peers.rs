//! All connections to other servers, and the dials that are under way.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use tokio::sync::{Notify, OwnedSemaphorePermit};
use tokio::task::AbortHandle;
use zabscope_node::{Input, LinkId, Message, Node, Port, ServerId};

use super::address_book::AddressBook;
use super::peer::Peer;
use super::ready::Ready;
use super::socket::Socket;
use crate::logging::complain;
use crate::tcp::{connection_name, dial, resolve};
use crate::tls::{self, Stream};

/// Bytes per socket read, and so one link's share of a turn: several hundred proposals.
const READ_SIZE: usize = 128 << 10;
/// With this much unsent to its leader, a learner holds its clients back.
const MAX_UNFORWARDED: usize = 8 << 20;

pub struct Peers {
    links: BTreeMap<LinkId, Peer>,
    dials: BTreeMap<LinkId, Dial>,
    /// The quorum link that we dialled last.
    leader: Option<LinkId>,
    ready: Arc<Ready>,
    /// Links that are not read until the disk catches up.
    paused: Vec<LinkId>,
    /// Inputs for the node, in order.
    news: VecDeque<Input>,
    /// The members whose names are being looked up.
    lookups: BTreeSet<ServerId>,
    pub address_book: AddressBook,
    /// The limit on connections that have not identified themselves as a member. Beyond it the
    /// oldest is closed, so that a port scanner cannot lock members out.
    max_strangers: usize,
    max_frame: usize,
    scratch: Vec<u8>,
}

/// A connection to the election or quorum port.
pub struct NewPeer {
    pub stream: Stream,
    pub from: IpAddr,
    pub port: Port,
    pub permit: OwnedSemaphorePermit,
}

struct Dial {
    peer: ServerId,
    port: Port,
    task: AbortHandle,
}

impl Peers {
    pub fn new(
        address_book: AddressBook,
        max_strangers: usize,
        max_frame: usize,
        driver: Arc<Notify>,
    ) -> Self {
        Self {
            links: BTreeMap::new(),
            dials: BTreeMap::new(),
            leader: None,
            ready: Ready::new(driver),
            paused: Vec::new(),
            news: VecDeque::new(),
            lookups: BTreeSet::new(),
            address_book,
            max_strangers,
            max_frame,
            scratch: vec![0; READ_SIZE],
        }
    }

    /// Dials in the background. `report` must pass the result on to [`Self::dialled`].
    pub fn dial<F: Future<Output = ()> + Send>(
        &mut self,
        link: LinkId,
        peer: ServerId,
        port: Port,
        report: impl FnOnce(io::Result<Stream>) -> F + Send + 'static,
    ) {
        let (address, own) =
            (self.address_book.address(peer, port), self.address_book.own_address());
        let tls = self.address_book.dials_with.clone();
        let connect = async move {
            let address = address?;
            tls::connect(tls.as_ref(), dial(&address, &own).await?, &address.host).await
        };
        let task = tokio::spawn(async move { report(connect.await).await });
        self.dials.insert(link, Dial { peer, port, task: task.abort_handle() });
    }

    /// Handles a dial's result. Returns the [`connection_name`] if the dial succeeded.
    pub fn dialled(&mut self, link: LinkId, result: io::Result<Stream>) -> Option<u64> {
        let Dial { peer, port, .. } = self.dials.remove(&link)?;
        let added = result.and_then(|stream| {
            let remote = tls::tcp(&stream).peer_addr()?.ip();
            self.add(link, stream, remote, port, Some(peer))
        });
        if port == Port::Quorum {
            self.leader = Some(link);
        }
        if let Err(why) = &added {
            self.address_book.dial_failed(peer, port, why);
            self.news.push_back(Input::Closed(link));
        }
        added.ok()
    }

    /// Adds an accepted connection. Returns its [`connection_name`], unless it has already closed.
    pub fn accepted(&mut self, link: LinkId, new: NewPeer) -> Option<u64> {
        let (NewPeer { stream, from, port, permit }, most) = (new, self.max_strangers);
        let is_stranger = |peer: &Peer| !peer.id.is_some_and(|id| self.address_book.is_peer(id));
        let mut strangers = self.links.iter().filter(|(_, peer)| is_stranger(peer));
        if let Some((&oldest, _)) = strangers.nth_back(most - 1) {
            let why = format!("{most} newer connections have not named a member either");
            self.lose(oldest, &io::Error::new(io::ErrorKind::InvalidData, why));
        }
        let name = self.add(link, stream, from, port, None).ok()?;
        self.links.get_mut(&link)?.permit = Some(permit);
        Some(name)
    }

    fn add(
        &mut self,
        link: LinkId,
        stream: Stream,
        remote: IpAddr,
        port: Port,
        dialled: Option<ServerId>,
    ) -> io::Result<u64> {
        let name = connection_name(tls::tcp(&stream))?;
        let socket = Socket::new(link, stream, &self.ready);
        self.links.insert(link, Peer::new(socket, remote, port, dialled, self.max_frame));
        Ok(name)
    }

    /// How many links are ready to be read.
    pub fn ready(&self) -> usize {
        self.ready.count()
    }

    /// Reads the next link that is ready, and returns it for [`Self::next_message`].
    /// Votes are read even when the disk is behind.
    pub fn read_next(&mut self, disk_is_behind: bool) -> Option<LinkId> {
        let link = self.ready.pop()?;
        let peer = self.links.get_mut(&link)?;
        peer.socket.begin_turn();
        if peer.claim.is_some() {
            return Some(link);
        }
        if disk_is_behind && peer.port() == Port::Quorum {
            if !self.paused.contains(&link) {
                self.paused.push(link);
            }
            return None;
        }
        match peer.socket.read(&mut self.scratch) {
            Ok(1..) if peer.is_receiving_snapshot() => self.news.push_back(Input::Progress(link)),
            Ok(_) => {}
            Err(error) => self.lose(link, &error),
        }
        Some(link)
    }

    /// Resumes the paused links, once the disk has caught up.
    pub fn resume(&mut self) {
        let paused = self.paused.drain(..).filter_map(|link| self.links.get(&link));
        paused.for_each(|peer| peer.socket.wake());
    }

    /// The link's next message.
    pub fn next_message(&mut self, link: LinkId) -> Option<Message> {
        let peer = self.links.get_mut(&link)?;
        let was_held = peer.claim.is_some();
        match peer.next_message(&mut self.address_book) {
            Ok(message) => {
                if was_held && message.is_some() {
                    peer.socket.wake();
                }
                message
            }
            Err(why) => {
                self.lose(link, &io::Error::new(io::ErrorKind::InvalidData, why));
                None
            }
        }
    }

    /// Resolves the host name of the member that this link claims to be, if still needed. Each
    /// connection gets a fresh lookup, since addresses change. `report` must pass the result on to
    /// [`Self::resolved`].
    pub fn check_claim<F: Future<Output = ()> + Send>(
        &mut self,
        link: LinkId,
        report: impl FnOnce(ServerId, Vec<IpAddr>) -> F + Send + 'static,
    ) {
        let claim = self.links.get(&link).and_then(|peer| peer.claim.as_ref());
        if let Some(id) = claim.map(|claim| claim.id).filter(|id| self.lookups.insert(*id)) {
            let address = self.address_book.listed(id);
            tokio::spawn(async move {
                let found = resolve(&address).await.unwrap_or_default();
                report(id, found.iter().map(|each| each.ip()).collect()).await;
            });
        }
    }

    pub fn resolved(&mut self, id: ServerId, addresses: &[IpAddr]) {
        self.lookups.remove(&id);
        for peer in self.links.values_mut() {
            if let Some(claim) = peer.claim.as_mut().filter(|claim| claim.id == id) {
                claim.resolved = Some(addresses.to_vec());
                peer.socket.wake();
            }
        }
    }

    /// The next link closure or progress that the node has not been told about.
    pub fn take_news(&mut self) -> Option<Input> {
        self.news.pop_front()
    }

    pub fn send(&mut self, link: LinkId, message: Message, node: &Node) {
        if let Some(peer) = self.links.get_mut(&link) {
            peer.send(message, &self.address_book, node);
        }
    }

    pub fn close(&mut self, link: LinkId) {
        if let Some(peer) = self.links.remove(&link) {
            peer.socket.close(peer.permit);
        } else if let Some(Dial { peer, port, task }) = self.dials.remove(&link) {
            task.abort();
            self.address_book.dial_failed(peer, port, &io::ErrorKind::TimedOut.into());
        }
    }

    /// One system call for each link that has anything to send.
    pub fn flush(&mut self) {
        let mut failed = Vec::new();
        for (&link, peer) in &mut self.links {
            match peer.flush() {
                Ok(true) => self.news.push_back(Input::Progress(link)),
                Ok(false) => {}
                Err(error) => failed.push((link, error)),
            }
        }
        failed.into_iter().for_each(|(link, error)| self.lose(link, &error));
    }

    pub fn leader_is_behind(&self) -> bool {
        let leader = self.leader.and_then(|link| self.links.get(&link));
        leader.is_some_and(|leader| leader.unsent() >= MAX_UNFORWARDED)
    }

    fn lose(&mut self, link: LinkId, error: &io::Error) {
        let Some(peer) = self.links.remove(&link) else { return };
        if error.kind() == io::ErrorKind::InvalidData {
            let who = peer.id.map_or("a stranger".to_owned(), |id| format!("S{id}"));
            let (port, remote) = (peer.port(), peer.remote);
            complain(format!("closes the {port} link with {who} at {remote}: {error}"));
        }
        self.news.push_back(Input::Closed(link));
    }
}
