//! Keeps each client's order: replies are sent in the order of the requests.
//!
//! A write goes to the leader at once, so writes are pipelined. A read waits for the client's
//! earlier writes, and is answered before its later writes are applied.

use std::sync::Arc;

use bytes::Bytes;

use super::connection::{Awaits, Stage, Turn};
use super::read::View;
use super::{Effect, Refusal, Service};
use crate::codec::client::{Op, Reply};
use crate::model::op::{self, Code};
use crate::model::txn::{Body, Header};
use crate::model::{Request, Stat};
use crate::{LinkId, Now, ServerId, Zxid};

/// The xid and the operation's number.
const REQUEST_HEADER_LEN: usize = 8;

impl Service {
    pub(super) fn request(&mut self, now: Now, link: LinkId, frame: Bytes, out: &mut Vec<Effect>) {
        let Some(connection) = self.connections.by_link.get_mut(&link) else { return };
        let Stage::Open = connection.stage else { return };
        let Ok((xid, op, request)) = Op::decode(&frame) else {
            return self.connections.refuse(link, Refusal::Undecodable, out);
        };
        let super_digest = self.config.super_digest.as_deref();
        if let Op::Auth { .. } = request {
            self.connections.audiences.clear();
        }
        let parts_with_stat = match &request {
            Op::Multi(parts) => {
                parts.iter().map(|part| matches!(part, Op::Create(op) if op.with_stat)).collect()
            }
            _ => Vec::new(),
        };
        let awaits = match request {
            Op::Create(_)
            | Op::Delete { .. }
            | Op::SetData { .. }
            | Op::SetAcl { .. }
            | Op::Multi(_)
            | Op::Reconfig(_)
            | Op::CloseSession => {
                Awaits::Txn(if connection.resumed { self.cxids.next(now) } else { xid })
            }
            Op::Sync { .. } => Awaits::Sync(frame.clone()),
            Op::Auth { scheme, credential }
                if !connection.authenticate(scheme, credential, super_digest) =>
            {
                Awaits::Refusal(Code::AUTH_FAILED)
            }
            Op::Other { op: op::SASL, .. } => Awaits::Refusal(Code::AUTH_FAILED),
            Op::Check { .. } | Op::Other { .. } => Awaits::Refusal(Code::UNIMPLEMENTED),
            _ if connection.turns.is_empty() => {
                return self.answer_locally(link, xid, &request, out);
            }
            _ => Awaits::Earlier(frame.clone()),
        };
        if let Awaits::Txn(_) | Awaits::Sync(_) = awaits {
            let cxid = if let Awaits::Txn(cxid) = awaits { cxid } else { xid };
            let (session, auth) = (connection.session.session, connection.identities.clone());
            let body = frame.slice(REQUEST_HEADER_LEN..);
            out.push(Effect::Submit(Request { session, cxid, op, body, auth }));
        }
        if op == op::SYNC {
            self.syncing.push_back(link);
        } else if op == op::CLOSE_SESSION || matches!(awaits, Awaits::Refusal(_)) {
            connection.stage = Stage::Ending;
        }
        connection.turns.push_back(Turn { xid, op, awaits, parts_with_stat });
        self.answer_ready(link, out);
    }

    /// The oldest submitted `sync` is done.
    pub fn synced(&mut self, out: &mut Vec<Effect>) {
        let Some(link) = self.syncing.pop_front() else { return };
        let Some(connection) = self.connections.by_link.get_mut(&link) else { return };
        for turn in &mut connection.turns {
            if let Awaits::Sync(frame) = &turn.awaits {
                turn.awaits = Awaits::Earlier(frame.clone());
                break;
            }
        }
        self.answer_ready(link, out);
    }

    /// Answers the request behind a transaction of this link's session, if the link sent it.
    /// `stats` has an entry for each node that was created or set.
    pub(super) fn answer_write(
        &mut self,
        link: LinkId,
        header: &Header,
        body: &Body,
        stats: &[Stat],
        out: &mut Vec<Effect>,
    ) {
        let Some(connection) = self.connections.by_link.get_mut(&link) else { return };
        let is_its = |turn: &Turn| matches!(turn.awaits, Awaits::Txn(cxid) if cxid == header.cxid);
        let Some(index) = connection.turns.iter().position(is_its) else { return };
        let is_close = matches!(body, Body::CloseSession { .. });
        let Some(turn) = connection
            .turns
            .pop_front()
            .filter(|turn| index == 0 && is_close == (turn.op == op::CLOSE_SESSION))
        else {
            // A reply would break the order. Closing leaves the outcome unknown to the client,
            // which is safe.
            return self.connections.close(link, out);
        };
        if body.error() == Some(Code::SESSION_MOVED) {
            return self.connections.close(link, out);
        }
        match body.error() {
            Some(Code::INVALID_ACL) => out.push(Effect::Refused(link, Refusal::InvalidAcl)),
            Some(Code::BAD_ARGUMENTS) => out.push(Effect::Refused(link, Refusal::BadArguments)),
            _ => {}
        }
        let stats = &mut stats.iter().copied();
        let result = outcome(body, turn.op != op::CREATE, &turn.parts_with_stat, stats);
        out.push(Effect::Reply(link, Reply::encode(turn.xid, self.zxid, &result)));
        self.answer_ready(link, out);
    }

    /// Answers from the front of the queue until a request has to wait for the leader.
    fn answer_ready(&mut self, link: LinkId, out: &mut Vec<Effect>) {
        while let Some(connection) = self.connections.by_link.get_mut(&link)
            && let Some(Awaits::Earlier(_) | Awaits::Refusal(_)) =
                connection.turns.front().map(|turn| &turn.awaits)
            && let Some(turn) = connection.turns.pop_front()
        {
            if let Awaits::Earlier(frame) = &turn.awaits {
                let (.., request) = Op::decode(frame).expect("it was decoded when it came");
                self.answer_locally(link, turn.xid, &request, out);
            } else if let Awaits::Refusal(code) = turn.awaits {
                out.push(Effect::Reply(link, Reply::encode(turn.xid, self.zxid, &Err(code))));
                let why = match code {
                    Code::AUTH_FAILED => Refusal::Authentication,
                    _ => Refusal::Unimplemented,
                };
                self.connections.refuse(link, why, out);
            }
        }
    }

    fn answer_locally(&mut self, link: LinkId, xid: i32, request: &Op, out: &mut Vec<Effect>) {
        let (connections, tree) = (&mut self.connections, self.database.tree());
        let connection = &connections.by_link[&link];
        let mut view = View {
            tree,
            watches: &mut connections.watches,
            listings: &mut self.listings,
            link,
            session: connection.session.session,
            client: &connection.identities,
            max_frame: self.config.max_frame,
            missed: Vec::new(),
        };
        let result = view.answer(request);
        if let (Op::MultiRead(_), Err(_)) = (request, &result) {
            out.push(Effect::Refused(link, Refusal::ReplyTooLarge));
        }
        let frame = Reply::encode(xid, self.zxid, &result);
        if !view.missed.is_empty() {
            let to = Arc::from([link]);
            // As in Apache, missed events carry no zxid.
            let frames = view.missed.iter().map(|event| event.encode(Zxid::NONE));
            out.extend(frames.map(|frame| Effect::Event { to: Arc::clone(&to), frame }));
        }
        if connections.watches.bytes_of(link) > self.config.max_watch_bytes {
            return connections.refuse(link, Refusal::TooManyWatches, out);
        }
        out.push(Effect::Reply(link, frame));
    }
}

/// The reply that a transaction amounts to.
fn outcome<'a>(
    body: &'a Body,
    create_with_stat: bool,
    parts_with_stat: &[bool],
    stats: &mut impl Iterator<Item = Stat>,
) -> Result<Reply<'a>, Code> {
    let mut stat = || stats.next().ok_or(Code::RUNTIME_INCONSISTENCY);
    Ok(match body {
        Body::Error(code) => return Err(*code),
        Body::Create(create) => {
            Reply::Path(&create.path, Some(stat()?).filter(|_| create_with_stat))
        }
        Body::SetData(_) | Body::SetAcl { .. } => Reply::Stat(stat()?),
        Body::Reconfig(set) => Reply::Data(set.data, stat()?),
        Body::Multi(parts) if body.error().is_some() => {
            Reply::Multi(parts.iter().map(|part| Err(part.error().unwrap_or(Code::OK))).collect())
        }
        Body::Multi(parts) => {
            let results = parts.iter().enumerate().map(|(index, part)| {
                let op = match part.op() {
                    op::CREATE if parts_with_stat.get(index) == Some(&true) => op::CREATE2,
                    op::CREATE_CONTAINER | op::CREATE_TTL => op::CREATE2,
                    op => op,
                };
                Ok((op, outcome(part, op == op::CREATE2, &[], stats)?))
            });
            Reply::Multi(results.collect())
        }
        _ => Reply::Empty,
    })
}

/// Assigns cxids to the writes of resumed sessions.
///
/// A transaction names its request by session and cxid alone, and Apache passes on the client's xid
/// as the cxid. But some clients count from 1 again on each connection, so a write still in flight
/// from the previous connection, through any server, could be mistaken for a new write. These
/// numbers are negative, unlike a client's, and hold the server's id.
#[derive(Clone, Debug)]
pub(super) struct Cxids {
    server: i32,
    last: Option<u32>,
}

impl Cxids {
    const COUNTER_BITS: u32 = 23;

    pub fn new(server: ServerId) -> Self {
        Self { server: (server.0 & 0xff) as i32, last: None }
    }

    fn next(&mut self, now: Now) -> i32 {
        // Scatter the starting points, as this server's last run may have writes in flight.
        let last = self.last.unwrap_or((now.wall_ms as u32).wrapping_mul(0x9E37_79B9));
        let counter = *self.last.insert(last.wrapping_add(1)) % (1 << Self::COUNTER_BITS);
        i32::MIN | self.server << Self::COUNTER_BITS | counter as i32
    }
}
