//! The connections between election ports.
//!
//! Each pair of servers keeps one link: the one that the server with the larger id dialled. A
//! server with a smaller id dials only to say "call me back".

use std::collections::BTreeMap;
use std::time::Duration;

use crate::context::Cx;
use crate::{App, Decision, LinkId, Membership, Message, Notification, Port, ServerId, Time};

const DIAL_TIMEOUT: Duration = Duration::from_secs(5);
/// A server with a larger id closes our link and dials back when we call it. A close within
/// this time of our call does not mean that it has died.
const CALL_ECHO: Duration = Duration::from_millis(200);
/// One or two unanswered calls are normal while servers start.
const CALLS_BEFORE_COMPLAINT: u32 = 5;

#[derive(Clone, Debug, Default)]
pub struct Links {
    peers: BTreeMap<ServerId, Peer>,
    links: BTreeMap<LinkId, Link>,
}

#[derive(Clone, Copy, Debug)]
enum Link {
    Dialling {
        peer: ServerId,
        until: Time,
    },
    /// Accepted, and waiting for the handshake that names the sender.
    Anonymous {
        until: Time,
    },
    Open(ServerId),
}

#[derive(Clone, Debug, Default)]
struct Peer {
    open: Option<LinkId>,
    dialling: bool,
    /// Only the newest notification for the peer is kept. As in Apache, each new link repeats it
    /// even if it was sent before, which is why stale votes are normal.
    newest: Option<Notification>,
    unsent: bool,
    last_call: Option<Time>,
    unanswered_calls: u32,
    /// The peer closed our link although we had not just called it, and has not connected since.
    gone: bool,
}

impl Links {
    /// Sends now if there is a link, and otherwise dials.
    pub fn send(&mut self, to: ServerId, notification: Notification, cx: &mut Cx<impl App>) {
        let peer = self.peers.entry(to).or_default();
        peer.newest = Some(notification);
        peer.unsent = peer.open.is_none();
        match peer.open {
            Some(link) => notify(link, notification, cx),
            None if cx.local.lists(to) => self.dial(to, cx),
            None => _ = self.peers.remove(&to),
        }
    }

    /// Whether our newest notification has gone out to at least one peer.
    pub fn have_delivered(&self) -> bool {
        self.peers.is_empty() || self.peers.values().any(|peer| !peer.unsent)
    }

    pub fn is_gone(&self, id: ServerId) -> bool {
        self.peers.get(&id).is_some_and(|peer| peer.gone)
    }

    pub fn owns(&self, link: LinkId) -> bool {
        self.links.contains_key(&link)
    }

    fn dial(&mut self, id: ServerId, cx: &mut Cx<impl App>) {
        let peer = self.peers.entry(id).or_default();
        if !peer.dialling {
            peer.dialling = true;
            let link = cx.dial(id, Port::Election);
            self.links.insert(link, Link::Dialling { peer: id, until: cx.now + DIAL_TIMEOUT });
        }
    }

    pub fn accepted(&mut self, link: LinkId, cx: &Cx<impl App>) {
        self.links.insert(link, Link::Anonymous { until: cx.now + cx.config().sync_timeout() });
    }

    pub fn connected(&mut self, link: LinkId, cx: &mut Cx<impl App>) {
        let Some(Link::Dialling { peer: id, .. }) = self.forget(link) else { return };
        cx.send_message(link, Message::Handshake(cx.id()));
        if id < cx.id() {
            return self.open(link, id, cx);
        }
        cx.explain(Decision::HungUp { peer: id });
        cx.close(link);
        let peer = self.peers.entry(id).or_default();
        peer.last_call = Some(cx.now);
        peer.unanswered_calls = peer.unanswered_calls.saturating_add(1);
        if peer.unanswered_calls == CALLS_BEFORE_COMPLAINT {
            cx.explain(Decision::NoCallBack { peer: id, calls: peer.unanswered_calls });
        }
    }

    /// Returns a notification with its sender. An unexpected message closes the link.
    pub fn receive<A: App>(
        &mut self,
        link: LinkId,
        message: Message<A>,
        cx: &mut Cx<A>,
    ) -> Option<(ServerId, Notification, Option<Membership>)> {
        match (self.links.get(&link)?, message) {
            (Link::Open(from), Message::Notification(notification, lists)) => {
                return Some((*from, notification, lists));
            }
            (Link::Anonymous { .. }, Message::Handshake(id)) => self.handshake(link, id, cx),
            _ => self.close(link, cx),
        }
        None
    }

    fn handshake(&mut self, link: LinkId, id: ServerId, cx: &mut Cx<impl App>) {
        if id > cx.id() {
            return self.open(link, id, cx);
        }
        self.close(link, cx);
        if id == cx.id() {
            cx.explain(Decision::DuplicateId { id });
        } else if cx.local.lists(id) || cx.config().reconfig_enabled {
            // The peer would not call if our old link still worked at its end.
            cx.explain(Decision::CalledBack { peer: id });
            self.drop_link_to(id, cx);
            self.dial(id, cx);
        }
    }

    fn open(&mut self, link: LinkId, id: ServerId, cx: &mut Cx<impl App>) {
        self.drop_link_to(id, cx);
        self.links.insert(link, Link::Open(id));
        let peer = self.peers.entry(id).or_default();
        peer.open = Some(link);
        peer.unsent = false;
        peer.unanswered_calls = 0;
        if let Some(newest) = peer.newest {
            notify(link, newest, cx);
        }
    }

    /// Closes the old link to a peer that has just connected, and so is alive.
    fn drop_link_to(&mut self, id: ServerId, cx: &mut Cx<impl App>) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        peer.gone = false;
        if let Some(link) = peer.open {
            self.close(link, cx);
        }
    }

    /// The other end closed.
    pub fn closed(&mut self, link: LinkId, cx: &Cx<impl App>) {
        if let Some(Link::Open(id)) = self.forget(link)
            && let Some(peer) = self.peers.get_mut(&id)
        {
            peer.gone = peer.last_call.is_none_or(|call| cx.now - call > CALL_ECHO);
        }
        self.forget_strangers(cx);
    }

    fn close(&mut self, link: LinkId, cx: &mut Cx<impl App>) {
        self.forget(link);
        self.forget_strangers(cx);
        cx.close(link);
    }

    /// A server that no list names is remembered only while we have a link with it.
    fn forget_strangers(&mut self, cx: &Cx<impl App>) {
        self.peers.retain(|id, peer| peer.open.is_some() || peer.dialling || cx.local.lists(*id));
    }

    fn forget(&mut self, link: LinkId) -> Option<Link> {
        let forgotten = self.links.remove(&link)?;
        match forgotten {
            Link::Dialling { peer, .. } => self.peers.entry(peer).or_default().dialling = false,
            Link::Open(peer) => self.peers.entry(peer).or_default().open = None,
            Link::Anonymous { .. } => {}
        }
        Some(forgotten)
    }

    fn deadlines(&self) -> impl Iterator<Item = (Time, LinkId)> + '_ {
        self.links.iter().filter_map(|(&id, link)| match *link {
            Link::Dialling { until, .. } | Link::Anonymous { until } => Some((until, id)),
            Link::Open(_) => None,
        })
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadlines().min().map(|(at, _)| at)
    }

    pub fn expire(&mut self, cx: &mut Cx<impl App>) {
        let late: Vec<_> = self.deadlines().filter(|(at, _)| *at <= cx.now).collect();
        late.into_iter().for_each(|(_, link)| self.close(link, cx));
    }
}

fn notify(link: LinkId, notification: Notification, cx: &mut Cx<impl App>) {
    let lists = cx.config().membership.clone();
    cx.send_message(link, Message::Notification(notification, Some(lists)));
}
