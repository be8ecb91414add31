//! What only the leader's service does: turn requests into transactions, expire sessions,
//! and reap containers and TTL nodes.

use std::sync::Arc;

use bytes::Bytes;

use super::expiry::Expiry;
use super::pending::Pending;
use super::write::Writer;
use super::{Effect, Ensemble, ServiceConfig};
use crate::codec::client::{Op, ReconfigOp};
use crate::codec::jute::Reader;
use crate::model::op::{self, Code};
use crate::model::txn::{Body, Header, Record};
use crate::model::{Database, Request, Touch, roster};
use crate::{Now, ServerId, SessionId, Time, Txn, Zxid};

/// The most nodes reaped in one sweep, to avoid flooding the followers. Apache has the same limit
/// per minute.
const MAX_REAPED: usize = 10_000;
/// The session under which the leader makes requests of its own.
const NO_SESSION: SessionId = SessionId(0);

#[derive(Clone, Debug)]
pub struct Leadership {
    pub expiry: Expiry,
    pub pending: Pending,
    /// `None` while there is nothing that could ever need reaping.
    next_sweep: Option<Time>,
}

impl Leadership {
    pub fn new(now: Time, database: &Database, config: &ServiceConfig) -> Self {
        let mut expiry = Expiry::new(config.tick);
        for (session, timeout_ms) in database.sessions() {
            expiry.open(now, Touch { session, timeout_ms }, None);
        }
        let mut leadership = Self { expiry, pending: Pending::default(), next_sweep: None };
        if database.tree().reapable().next().is_some() {
            leadership.plan_sweep(now, config);
        }
        leadership
    }

    pub fn prepare(
        &mut self,
        now: Now,
        (origin, request, ensemble): (ServerId, &Request, Option<Ensemble>),
        zxid: Zxid,
        database: &Database,
        config: &ServiceConfig,
    ) -> Txn {
        let Request { session, cxid, .. } = *request;
        let header = Header { session, cxid, zxid, time_ms: now.wall_ms };
        let draft = self.pending.draft(database.tree());
        let digest_before = draft.edits.digest;
        let mut writer = Writer::new(draft, header, &request.auth, config);
        let reader = &mut Reader::new(&request.body);
        let (ephemerals, list);
        let body = match request.op {
            op::CREATE_SESSION => match reader.i32() {
                Ok(timeout_ms)
                    if self.expiry.open(now.time, Touch { session, timeout_ms }, Some(origin)) =>
                {
                    Ok(Body::CreateSession { timeout_ms })
                }
                _ => Err(Code::BAD_ARGUMENTS),
            },
            op::CLOSE_SESSION => {
                self.expiry.close(session);
                ephemerals = writer.draft.ephemerals(session);
                close_session(&mut writer, ephemerals.iter().map(Arc::as_ref).collect(), config)
            }
            op::DELETE_CONTAINER if session == NO_SESSION => {
                writer.reap(str::from_utf8(&request.body).unwrap_or_default())
            }
            op::RECONFIG => {
                list = ensemble.ok_or(Code::RECONFIG_DISABLED).and_then(|ensemble| {
                    self.expiry.admit_write(session, origin)?;
                    let request = ReconfigOp::read(reader).map_err(|_| Code::MARSHALLING_ERROR)?;
                    Ok(roster::text(&ensemble.judge(&request, zxid, config)?))
                });
                list.as_ref().map_err(|code| *code).and_then(|list| writer.reconfig(list))
            }
            op => self.expiry.admit_write(session, origin).and_then(|()| {
                writer.write(&Op::read(op, reader).map_err(|_| Code::MARSHALLING_ERROR)?)
            }),
        };
        let edits = writer.draft.edits;
        let record = match body {
            Ok(body) if body.error().is_some() => {
                return Record { header, body, digest: config.digests.then_some(digest_before) }
                    .encode();
            }
            Ok(body) => Record { header, body, digest: config.digests.then_some(edits.digest) },
            Err(code) => return refusal(header, code),
        };
        let txn = record.encode();
        // Resolved ACLs can make a transaction longer than a follower would read.
        if txn.bytes.len() > 2 * config.max_frame {
            return refusal(header, Code::BAD_ARGUMENTS);
        }
        self.pending.push(zxid, edits);
        txn
    }

    pub fn plan_sweep(&mut self, now: Time, config: &ServiceConfig) {
        self.next_sweep.get_or_insert(now + config.container_check_interval);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.expiry.deadline().into_iter().chain(self.next_sweep).min()
    }

    pub fn timeout(
        &mut self,
        now: Now,
        database: &Database,
        config: &ServiceConfig,
        out: &mut Vec<Effect>,
    ) {
        while let Some(touch) = self.expiry.pop_expired(now.time) {
            out.push(Effect::Expired(touch));
            out.push(own_request(touch.session, op::CLOSE_SESSION, Bytes::new()));
        }
        if self.next_sweep.take_if(|at| *at <= now.time).is_some() {
            let tree = database.tree();
            let draft = self.pending.draft(tree);
            let has_lapsed = |path: &str| draft.get(path).is_ok_and(|n| n.has_lapsed(now.wall_ms));
            for path in tree.reapable().filter(|path| has_lapsed(path)).take(MAX_REAPED) {
                let body = Bytes::copy_from_slice(path.as_bytes());
                out.push(own_request(NO_SESSION, op::DELETE_CONTAINER, body));
            }
            if tree.reapable().next().is_some() {
                self.plan_sweep(now.time, config);
            }
        }
    }
}

fn close_session<'a>(
    writer: &mut Writer,
    mut ephemerals: Vec<&'a str>,
    config: &ServiceConfig,
) -> Result<Body<'a>, Code> {
    ephemerals.iter().try_for_each(|path| writer.unlink(path))?;
    // An overlong list would make the transaction too large to read. Dropping it is safe, as every
    // server also deletes unlisted ephemerals.
    let len = ephemerals.iter().map(|path| 4 + path.len()).sum::<usize>();
    if len > config.max_frame || !config.lists_ephemerals {
        ephemerals.clear();
    }
    Ok(Body::CloseSession { ephemerals })
}

/// A refused write takes a zxid too, so that its answer keeps its place in the order.
fn refusal(header: Header, code: Code) -> Txn {
    Record { header, body: Body::Error(code), digest: None }.encode()
}

fn own_request(session: SessionId, op: i32, body: Bytes) -> Effect {
    Effect::Submit(Request { session, cxid: 0, op, body, auth: Arc::new([]) })
}
