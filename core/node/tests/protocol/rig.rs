//! A node whose clock and disk the test drives.

use std::net::Ipv4Addr;
use std::time::Duration;

use zabscope_node::model::op::Code;
use zabscope_node::model::txn::{Body, Header, Record};
use zabscope_node::model::{Database, Secret};
use zabscope_node::service::ServiceConfig;
use zabscope_node::*;

pub struct Rig {
    pub node: Node,
    pub out: Outbox,
    now: Time,
    accepted: u64,
}

pub fn zxid(text: &str) -> Zxid {
    text.parse().unwrap()
}

pub fn members(voters: &[i64], observers: &[i64]) -> Members {
    let ids = |ids: &[i64]| ids.iter().copied().map(ServerId).collect();
    Members { voters: ids(voters), observers: ids(observers), groups: Vec::new() }
}

/// A transaction that changes nothing.
pub fn txn(zxid: Zxid) -> Txn {
    let header = Header { session: SessionId(1), cxid: 0, zxid, time_ms: 0 };
    Record { header, body: Body::Error(Code::NO_NODE), digest: None }.encode()
}

pub fn disk(history: History, epoch: i64) -> Recovered {
    Recovered {
        replayed: Replayed { state: Database::default(), history },
        accepted_epoch: Epoch(epoch),
        current_epoch: Epoch(epoch),
        shared: Secret([7; 32]).into(),
        trust: Trust::Intact,
        known: Default::default(),
    }
}

pub fn history(zxids: &[&str]) -> History {
    let mut history = History::starting_at(Zxid::ZERO, 500);
    zxids.iter().for_each(|each| history.replay(txn(zxid(each))));
    history
}

impl Rig {
    pub fn start(config: Config, disk: Recovered) -> Self {
        let service = ServiceConfig::new(config.id, config.tick);
        Self::start_with(config, service, disk)
    }

    pub fn start_with(config: Config, service: ServiceConfig, disk: Recovered) -> Self {
        let node = Node::recover(config, service, disk);
        let mut rig =
            Self { node, out: Outbox::new(Detail::Transactions), now: Time(0), accepted: 0 };
        rig.input(Input::Start);
        rig
    }

    /// Server `id` of three voters.
    pub fn one_of_three(id: i64, disk: Recovered) -> Self {
        Self::start(Config::sample(ServerId(id), members(&[1, 2, 3], &[])), disk)
    }

    pub fn input(&mut self, input: Input) {
        self.node.handle(Now { time: self.now, wall_ms: 0 }, input, &mut self.out);
    }

    pub fn wait(&mut self, ms: u64) {
        let until = self.now + Duration::from_millis(ms);
        while let Some((at, _)) = self.node.deadline().filter(|(at, _)| *at <= until) {
            self.now = self.now.max(at);
            self.input(Input::Timeout);
        }
        self.now = until;
    }

    /// Makes every disk operation durable, including the operations that this triggers.
    pub fn flush(&mut self) {
        let mut done = 0;
        while let Some(seq) = self.last_disk_op().filter(|seq| *seq > done) {
            self.input(Input::Durable(seq));
            done = seq;
        }
    }

    pub fn last_disk_op(&self) -> Option<DiskSeq> {
        self.out.outputs.iter().rev().find_map(|output| match output {
            Output::Disk(seq, _) => Some(*seq),
            _ => None,
        })
    }

    pub fn accept(&mut self, port: Port) -> LinkId {
        self.accepted += 1;
        let link = LinkId::accepted(self.accepted);
        self.input(Input::Accepted { link, port, from: Ipv4Addr::LOCALHOST.into() });
        link
    }

    pub fn dials(&self, to: i64, on: Port) -> Vec<LinkId> {
        let dials = self.out.outputs.iter().filter_map(|output| match *output {
            Output::Dial { link, peer, port } if (peer.0, port) == (to, on) => Some(link),
            _ => None,
        });
        dials.collect()
    }

    /// Completes the node's latest dial.
    pub fn answer(&mut self, peer: i64, port: Port) -> LinkId {
        let link = self.dials(peer, port).pop().expect("no such dial");
        self.input(Input::Connected(link));
        link
    }

    /// Dials the node's election port.
    pub fn call(&mut self, peer: i64) -> LinkId {
        let link = self.accept(Port::Election);
        self.input(Input::Message(link, Message::Handshake(ServerId(peer))));
        link
    }

    /// Opens the election link that the node and `peer` keep: the link dialled by the larger id.
    pub fn link(&mut self, peer: i64) -> LinkId {
        let called = self.call(peer);
        if peer > self.node.config().id.0 { called } else { self.answer(peer, Port::Election) }
    }

    pub fn notify(&mut self, link: LinkId, notification: Notification) {
        self.input(Input::Message(link, Message::Notification(notification, None)));
    }

    pub fn packet(&mut self, link: LinkId, packet: Packet) {
        self.input(Input::Message(link, Message::Packet(packet)));
    }

    pub fn sent(&self, on: LinkId) -> impl Iterator<Item = &Message> {
        self.out.outputs.iter().filter_map(move |output| match output {
            Output::Send(link, message) if *link == on => Some(message),
            _ => None,
        })
    }

    pub fn notifications(&self, link: LinkId) -> Vec<Notification> {
        let notifications = self.sent(link).filter_map(|message| match message {
            Message::Notification(notification, _) => Some(*notification),
            _ => None,
        });
        notifications.collect()
    }

    pub fn packets(&self, link: LinkId) -> Vec<Packet> {
        let packets = self.sent(link).filter_map(|message| match message {
            Message::Packet(packet) => Some(packet.clone()),
            _ => None,
        });
        packets.collect()
    }

    pub fn has_closed(&self, link: LinkId) -> bool {
        self.out
            .outputs
            .iter()
            .any(|output| matches!(output, Output::Close(closed) if *closed == link))
    }

    pub fn decided(&self, decision: &Decision) -> bool {
        self.out.reasons.decisions.contains(decision)
    }

    /// Has `peer` vote for `leader` with at least the node's own history, and waits for the
    /// election to end.
    pub fn elect(&mut self, peer: i64, leader: i64) {
        let vote = Vote { leader: ServerId(leader), ..self.node.status().vote.unwrap() };
        let link = self.link(peer);
        self.notify(link, Notification { state: State::Looking, round: Round(1), vote });
        self.wait(200);
    }

    /// An Apache follower goes through discovery with the node as its leader.
    pub fn join(&mut self, id: i64, epoch: Epoch, last_zxid: Zxid) -> LinkId {
        let link = self.accept(Port::Quorum);
        let info = LearnerInfo { id: ServerId(id), accepted_epoch: epoch, ..Default::default() };
        self.packet(link, Packet::LearnerInfo(info));
        self.flush();
        self.packet(link, Packet::AckEpoch { current_epoch: Some(epoch), last_zxid });
        self.flush();
        link
    }

    /// Server 3 of three, serving the epoch after the disk's, and its link to server 1.
    pub fn leading(config: Config, disk: Recovered) -> (Self, LinkId) {
        let (epoch, last) = (disk.current_epoch, disk.replayed.history.last());
        let mut rig = Self::start(config, disk);
        rig.elect(1, 3);
        let link = rig.join(1, epoch, last);
        rig.packet(link, Packet::Ack(Zxid::new(Epoch(epoch.0 + 1), 0)));
        assert!(rig.node.is_serving());
        (rig, link)
    }

    /// The follower on `link` forwards a request.
    pub fn request(&mut self, link: LinkId, op: i32, body: bytes::Bytes) {
        let request = model::Request { session: SessionId(1), cxid: 0, op, body, auth: [].into() };
        self.packet(link, Packet::Request(request));
    }

    /// Forwards a write that fails, and returns its zxid. A failed write takes a zxid too.
    pub fn write(&mut self, link: LinkId) -> Zxid {
        self.request(link, model::op::SET_DATA, bytes::Bytes::new());
        self.node.history().last()
    }
}
