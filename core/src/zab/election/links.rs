//! One election link for each pair of servers: the one that the larger id dialled.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::zab::Cx;
use crate::{Decision, LinkId, Message, Notification, Port, Rules, ServerId, Time};

const DIAL_TIMEOUT: Duration = Duration::from_secs(5);
/// A larger id closes our link when we call it. A close this soon after a call may be that.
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
    /// Accepted, and yet to name its sender.
    Anonymous {
        until: Time,
    },
    Open(ServerId),
}

#[derive(Clone, Debug, Default)]
struct Peer {
    open: Option<LinkId>,
    dialling: bool,
    /// Only the newest message is kept. A new link repeats it even if it was sent
    /// before, so stale votes are normal.
    newest: Option<Notification>,
    unsent: bool,
    last_call: Option<Time>,
    unanswered_calls: u32,
    /// It closed our link for no reason that we gave it, and has not been back.
    gone: bool,
}

impl Links {
    /// Sends now if there is a link, and otherwise dials.
    pub fn send(&mut self, to: ServerId, notification: Notification, cx: &mut Cx<impl Rules>) {
        let peer = self.peers.entry(to).or_default();
        peer.newest = Some(notification);
        peer.unsent = peer.open.is_none();
        match peer.open {
            Some(link) => cx.send_message(link, Message::Notification(notification)),
            None => self.dial(to, cx),
        }
    }

    /// Whether any peer has taken the last thing that we had for it.
    pub fn have_delivered(&self) -> bool {
        self.peers.is_empty() || self.peers.values().any(|peer| !peer.unsent)
    }

    pub fn is_gone(&self, id: ServerId) -> bool {
        self.peers.get(&id).is_some_and(|peer| peer.gone)
    }

    pub fn owns(&self, link: LinkId) -> bool {
        self.links.contains_key(&link)
    }

    fn dial(&mut self, id: ServerId, cx: &mut Cx<impl Rules>) {
        let peer = self.peers.entry(id).or_default();
        if !cx.config().members.contains(id) {
            // We dial only addresses that our own configuration lists.
            self.peers.remove(&id);
        } else if !peer.dialling {
            peer.dialling = true;
            let link = cx.dial(id, Port::Election);
            self.links.insert(link, Link::Dialling { peer: id, until: cx.now + DIAL_TIMEOUT });
        }
    }

    pub fn accepted(&mut self, link: LinkId, cx: &Cx<impl Rules>) {
        self.links.insert(link, Link::Anonymous { until: cx.now + cx.config().sync_timeout() });
    }

    pub fn connected(&mut self, link: LinkId, cx: &mut Cx<impl Rules>) {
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

    /// Returns a notification with its sender. Anything out of place closes the link.
    pub fn receive(
        &mut self,
        link: LinkId,
        message: Message,
        cx: &mut Cx<impl Rules>,
    ) -> Option<(ServerId, Notification)> {
        match (self.links.get(&link)?, message) {
            (Link::Open(from), Message::Notification(notification)) => {
                return Some((*from, notification));
            }
            (Link::Anonymous { .. }, Message::Handshake(id)) => self.handshake(link, id, cx),
            _ => self.close(link, cx),
        }
        None
    }

    fn handshake(&mut self, link: LinkId, id: ServerId, cx: &mut Cx<impl Rules>) {
        if id > cx.id() {
            return self.open(link, id, cx);
        }
        self.close(link, cx);
        if id == cx.id() {
            cx.explain(Decision::DuplicateId { id });
        } else if cx.config().members.contains(id) {
            // It would not call if the link that we hold still worked for it.
            cx.explain(Decision::CalledBack { peer: id });
            self.drop_link_to(id, cx);
            self.dial(id, cx);
        }
    }

    fn open(&mut self, link: LinkId, id: ServerId, cx: &mut Cx<impl Rules>) {
        self.drop_link_to(id, cx);
        self.links.insert(link, Link::Open(id));
        let peer = self.peers.entry(id).or_default();
        peer.open = Some(link);
        peer.unsent = false;
        peer.unanswered_calls = 0;
        if let Some(newest) = peer.newest {
            cx.send_message(link, Message::Notification(newest));
        }
    }

    /// Makes way for a new link to a peer that has just shown itself alive.
    fn drop_link_to(&mut self, id: ServerId, cx: &mut Cx<impl Rules>) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        peer.gone = false;
        if let Some(link) = peer.open {
            self.close(link, cx);
        }
    }

    /// The other end closed.
    pub fn closed(&mut self, link: LinkId, cx: &Cx<impl Rules>) {
        let Some(Link::Open(id)) = self.forget(link) else { return };
        if !cx.config().members.contains(id) {
            self.peers.remove(&id);
        } else if let Some(peer) = self.peers.get_mut(&id) {
            peer.gone = peer.last_call.is_none_or(|call| cx.now - call > CALL_ECHO);
        }
    }

    fn close(&mut self, link: LinkId, cx: &mut Cx<impl Rules>) {
        if let Some(Link::Open(id)) = self.forget(link)
            && !cx.config().members.contains(id)
        {
            self.peers.remove(&id);
        }
        cx.close(link);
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

    pub fn expire(&mut self, cx: &mut Cx<impl Rules>) {
        let late: Vec<_> = self.deadlines().filter(|(at, _)| *at <= cx.now).collect();
        late.into_iter().for_each(|(_, link)| self.close(link, cx));
    }
}
