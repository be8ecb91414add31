//! A simulated client. It speaks the real protocol, and keeps its session as Apache's does.

mod requests;
mod view;

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use view::View;
use zabscope_node::codec::client::{
    AUTH_XID, ConnectRequest, ConnectResponse, EVENT_XID, Op, PING_XID, ReplyHeader,
    SET_WATCHES_XID, WatchEvent,
};
use zabscope_node::{ServerId, Time, Zxid};
use zabscope_trace::{Breach, ClientEvent};

use crate::ClientOp;
use crate::check::Answered;
use crate::setup::SUPER_USER;

const SESSION_TICKS: u32 = 10;
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub enum Action {
    Dial(ServerId),
    Send(Bytes),
    Close,
    Show(ClientEvent),
    Answered(Answered),
    Report(Breach),
}

#[derive(Clone, Debug)]
pub struct Client {
    pub name: String,
    /// Actions waiting for the world to carry them out.
    pub actions: Vec<Action>,
    /// The servers to connect to, with the next to try at the front.
    servers: VecDeque<ServerId>,
    timeout: Duration,
    stage: Stage,
    retry_after: Duration,
    session: Option<ConnectResponse>,
    xid: i32,
    unsent: VecDeque<ClientOp>,
    unanswered: VecDeque<(i32, ClientOp)>,
    view: View,
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    /// No session, and nothing to do.
    Offline,
    Retrying {
        at: Time,
    },
    Connecting {
        until: Time,
    },
    Connected {
        last_heard: Time,
        pinged: bool,
    },
}

impl Client {
    pub fn new(name: &str, servers: Vec<ServerId>, tick_ms: u32) -> Self {
        Self {
            name: name.to_owned(),
            actions: Vec::new(),
            servers: servers.into(),
            timeout: Duration::from_millis(tick_ms.into()) * SESSION_TICKS,
            stage: Stage::Offline,
            retry_after: FIRST_RETRY,
            session: None,
            xid: 0,
            unsent: VecDeque::new(),
            unanswered: VecDeque::new(),
            view: View::default(),
        }
    }

    /// A client that connects by itself, from this time on.
    pub fn connecting_at(self, at: Time) -> Self {
        Self { stage: Stage::Retrying { at }, ..self }
    }

    /// Whether it has ever been given a request to send.
    pub fn has_asked(&self) -> bool {
        self.xid > 0 || !self.unsent.is_empty()
    }

    pub fn is_connected(&self) -> bool {
        matches!(self.stage, Stage::Connected { .. })
    }

    /// Whether it has a connection or is trying to get one.
    pub fn is_running(&self) -> bool {
        !matches!(self.stage, Stage::Offline)
    }

    /// The server that it is connected to, or tries next.
    pub fn server(&self) -> ServerId {
        self.servers[0]
    }

    pub fn servers(&self) -> impl Iterator<Item = ServerId> {
        self.servers.iter().copied()
    }

    /// The newest zxid that its session has seen. `None` if it has no session.
    pub fn last_zxid_seen(&self) -> Option<Zxid> {
        self.session.map(|_| self.view.last_zxid)
    }

    pub fn unsent(&self) -> impl ExactSizeIterator<Item = &ClientOp> {
        self.unsent.iter()
    }

    pub fn unanswered(&self) -> impl ExactSizeIterator<Item = &ClientOp> {
        self.unanswered.iter().map(|(_, op)| op)
    }

    pub fn watched_paths(&self) -> impl Iterator<Item = &str> {
        self.view.watched_paths()
    }

    pub fn is_idle(&self) -> bool {
        self.unsent.is_empty() && self.unanswered.is_empty()
    }

    pub fn ask(&mut self, op: ClientOp, now: Time) {
        match op {
            ClientOp::Connect(servers) => {
                self.hang_up();
                self.servers = servers.into();
                self.dial(now);
            }
            ClientOp::Vanish => {
                self.unsent.clear();
                self.end_session(now);
            }
            op => {
                self.unsent.push_back(op);
                match self.stage {
                    Stage::Offline => self.dial(now),
                    Stage::Connected { .. } => self.send_unsent(),
                    _ => {}
                }
            }
        }
    }

    fn dial(&mut self, now: Time) {
        self.actions.push(Action::Dial(self.servers[0]));
        self.stage = Stage::Connecting { until: now + self.timeout / 3 };
    }

    pub fn connected(&mut self, _: Time) {
        let ConnectResponse { session, password, .. } = self.session.unwrap_or_default();
        let last_zxid_seen = self.session.map(|_| self.view.last_zxid).unwrap_or_default();
        let timeout_ms = self.timeout.as_millis() as i32;
        let request =
            ConnectRequest { last_zxid_seen, timeout_ms, session, password, read_only: None };
        self.actions.push(Action::Send(request.encode()));
    }

    pub fn receive(&mut self, frame: &[u8], now: Time) {
        const WELL_FORMED: &str = "our server's frames are well formed";
        if let Stage::Connecting { .. } = self.stage {
            return self.open_session(ConnectResponse::decode(frame).expect(WELL_FORMED), now);
        }
        self.stage = Stage::Connected { last_heard: now, pinged: false };
        let (header, body) = ReplyHeader::decode(frame).expect(WELL_FORMED);
        match header.xid {
            AUTH_XID | PING_XID | SET_WATCHES_XID => {}
            EVENT_XID => {
                let event = WatchEvent::decode(body).expect(WELL_FORMED);
                self.view.notified(event);
                let (change, path) = (event.kind.to_string(), event.path.to_owned());
                self.actions.push(Action::Show(ClientEvent::Notified { change, path }));
            }
            _ => {
                let checked = self.take_reply(header, body, now);
                self.actions.extend(checked.err().map(Action::Report));
            }
        }
    }

    fn take_reply(&mut self, header: ReplyHeader, body: &[u8], now: Time) -> Result<(), Breach> {
        let Some((_, op)) = self.unanswered.pop_front().filter(|(xid, _)| *xid == header.xid)
        else {
            return Err(Breach::ReplyOutOfTurn { client: self.name.clone(), xid: header.xid });
        };
        let checked = self.answered(&op, header, body);
        if op == ClientOp::Close {
            self.stage = Stage::Offline;
            self.end_session(now);
        }
        checked
    }

    fn open_session(&mut self, response: ConnectResponse, now: Time) {
        if response.is_expired() {
            self.actions.push(Action::Show(ClientEvent::Expired));
            return self.end_session(now);
        }
        let resumed = self.session.replace(response).is_some();
        self.actions.push(Action::Show(ClientEvent::Connected { resumed }));
        self.stage = Stage::Connected { last_heard: now, pinged: false };
        self.retry_after = FIRST_RETRY;
        let watches =
            self.view.watch_lists().map(|lists| Op::SetWatches(lists).encode(SET_WATCHES_XID));
        self.actions.extend(watches.map(Action::Send));
        self.send_unsent();
    }

    /// Sends queued requests. Those queued after a `close` wait for the next session.
    fn send_unsent(&mut self) {
        while self.unanswered.back().is_none_or(|(_, op)| *op != ClientOp::Close)
            && let Some(op) = self.unsent.pop_front()
        {
            self.xid += 1;
            self.actions.push(Action::Show(ClientEvent::Sent { request: op.to_string() }));
            if let ClientOp::Reconfig(_) = op {
                let login = Op::Auth { scheme: "digest", credential: SUPER_USER.as_bytes() };
                self.actions.push(Action::Send(login.encode(AUTH_XID)));
            }
            self.actions.extend(op.request().map(|request| Action::Send(request.encode(self.xid))));
            self.unanswered.push_back((self.xid, op));
        }
    }

    fn end_session(&mut self, now: Time) {
        self.hang_up();
        self.session = None;
        self.view.end_session();
        if !self.unsent.is_empty() {
            self.dial(now);
        }
    }

    /// Closes the connection. Unanswered requests are not resent, as they may have taken effect.
    fn hang_up(&mut self) {
        if let Stage::Connected { .. } = self.stage {
            let unanswered = self.unanswered.len() as u32;
            self.actions.push(Action::Show(ClientEvent::Disconnected { unanswered }));
        }
        self.actions.push(Action::Close);
        self.unanswered.clear();
        self.stage = Stage::Offline;
    }

    /// The connection is lost: try the next server.
    pub fn disconnect(&mut self, now: Time) {
        self.hang_up();
        self.servers.rotate_left(1);
        self.stage = Stage::Retrying { at: now + self.retry_after };
        self.retry_after = (self.retry_after * 2).min(LONGEST_RETRY);
    }

    /// The client pings after a third of its session timeout in silence, and tries the next server
    /// after two thirds.
    pub fn deadline(&self) -> Option<Time> {
        match self.stage {
            Stage::Offline => None,
            Stage::Retrying { at } | Stage::Connecting { until: at } => Some(at),
            Stage::Connected { last_heard, pinged } => {
                Some(last_heard + self.timeout / 3 * (1 + u32::from(pinged)))
            }
        }
    }

    pub fn is_retrying(&self) -> bool {
        matches!(self.stage, Stage::Retrying { .. })
    }

    /// Dials now, if it was waiting to.
    pub fn retry(&mut self, now: Time) {
        if self.is_retrying() {
            self.dial(now);
        }
    }

    pub fn timeout(&mut self, now: Time) {
        match self.stage {
            Stage::Retrying { .. } => self.dial(now),
            Stage::Connected { last_heard, pinged: false } => {
                self.actions.push(Action::Send(Op::Ping.encode(PING_XID)));
                self.stage = Stage::Connected { last_heard, pinged: true };
            }
            _ => self.disconnect(now),
        }
    }
}
