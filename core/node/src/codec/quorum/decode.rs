//! Decodes bytes into packets. PING and REVALIDATE differ by direction, so each decoder reads one
//! direction.

use std::sync::Arc;

use bytes::Bytes;

use super::kind::*;
use super::{MARK, SIGNATURE, flag};
use crate::codec::jute::{DecodeError, Reader};
use crate::codec::records::{read_identity, read_ids, read_keys};
use crate::codec::snapshot;
use crate::model::txn::{Body, Record};
use crate::model::{Database, Identity, Request, Secret, Touch, roster};
use crate::{
    Aside, Bulletin, Epoch, LearnerInfo, Packet, Roster, ServerId, SessionId, Software, Txn, Zxid,
};

/// The packet size limit until the other end has identified itself, as it could be anybody.
const MAX_INFO: usize = 1024;

/// Reads one direction of one connection.
pub struct Decoder {
    expects: Expects,
    max_packet: usize,
    /// The last REQUEST's identities, raw and decoded. The next REQUEST usually repeats them.
    identities: (Vec<u8>, Arc<[Identity]>),
}

enum Expects {
    LearnerInfo,
    FromLearner,
    FromLeader,
    Snapshot(Zxid, Box<snapshot::Decoder>),
    Signature(Zxid, Box<Database>),
}

/// A packet whose data has not been decoded.
struct Raw<'a> {
    kind: i32,
    zxid: Zxid,
    data: &'a [u8],
    identities: &'a [u8],
}

impl Decoder {
    /// For what a learner sends.
    pub fn for_accepted(max_packet: usize) -> Self {
        Self { expects: Expects::LearnerInfo, max_packet, identities: Default::default() }
    }

    /// For what a leader sends.
    pub fn for_dialled(max_packet: usize) -> Self {
        Self { expects: Expects::FromLeader, ..Self::for_accepted(max_packet) }
    }

    pub fn is_in_snapshot(&self) -> bool {
        matches!(self.expects, Expects::Snapshot(..) | Expects::Signature(..))
    }

    /// Takes the next packet off the front of `input`. `None` means that more bytes are needed:
    /// keep what is left of `input`, since a snapshot is consumed as it arrives.
    pub fn decode(&mut self, input: &mut &[u8]) -> Result<Option<Packet>, DecodeError> {
        loop {
            match self.advance(input) {
                Ok(None) => {}
                Err(DecodeError::Short) if input.len() > self.limit() => {
                    return Err(DecodeError::Length(input.len() as i64));
                }
                Err(DecodeError::Short) => return Ok(None),
                result => return result,
            }
        }
    }

    fn limit(&self) -> usize {
        if let Expects::LearnerInfo = self.expects { MAX_INFO } else { self.max_packet }
    }

    /// Reads a packet, or one of the three parts of a SNAP.
    fn advance(&mut self, input: &mut &[u8]) -> Result<Option<Packet>, DecodeError> {
        let mut reader = Reader::limited(input, self.limit());
        let packet = match &mut self.expects {
            Expects::Snapshot(zxid, body) => {
                let Some((database, used)) = body.feed(input)? else {
                    *input = &[];
                    return Err(DecodeError::Short);
                };
                *input = &input[used..];
                self.expects = Expects::Signature(*zxid, Box::new(database));
                return Ok(None);
            }
            Expects::Signature(zxid, database) => {
                if reader.str()? != SIGNATURE {
                    return Err(DecodeError::Invalid("a snapshot lacks its signature"));
                }
                let snap = Packet::Snap(*zxid, database.clone());
                self.expects = Expects::FromLeader;
                Some(snap)
            }
            _ => {
                let raw = self.raw(&mut reader)?;
                self.interpret(raw).map_err(DecodeError::in_whole_record)?
            }
        };
        *input = reader.rest();
        Ok(packet)
    }

    fn raw<'a>(&self, reader: &mut Reader<'a>) -> Result<Raw<'a>, DecodeError> {
        let kind = reader.i32()?;
        let expected = match self.expects {
            Expects::LearnerInfo => matches!(kind, FOLLOWERINFO | OBSERVERINFO),
            Expects::FromLearner => matches!(kind, ACKEPOCH | ACK | REQUEST | PING | REVALIDATE),
            _ => matches!(
                kind,
                LEADERINFO
                    | DIFF
                    | TRUNC
                    | SNAP
                    | NEWLEADER
                    | UPTODATE
                    | PROPOSAL
                    | COMMIT
                    | INFORM
                    | PING
                    | REVALIDATE
                    | SYNC
                    | BULLETIN
                    | COMMITANDACTIVATE
                    | INFORMANDACTIVATE
            ),
        };
        if !expected {
            return Err(DecodeError::Invalid("a packet is of a type that has no place here"));
        }
        let (zxid, data) = (Zxid(reader.i64()?), reader.buffer()?.unwrap_or_default());
        let identities = reader.rest();
        reader.list(|reader| reader.buffer().and_then(|_scheme| reader.buffer()).map(drop))?;
        let identities = &identities[..identities.len() - reader.rest().len()];
        Ok(Raw { kind, zxid, data, identities })
    }

    fn interpret(&mut self, raw: Raw) -> Result<Option<Packet>, DecodeError> {
        let Raw { kind, zxid, .. } = raw;
        let from_leader = matches!(self.expects, Expects::FromLeader);
        let data = &mut Reader::new(raw.data);
        Ok(Some(match kind {
            FOLLOWERINFO | OBSERVERINFO => {
                self.expects = Expects::FromLearner;
                let ours = raw.data.get(20..).and_then(|rest| rest.strip_prefix(MARK));
                let flags = ours.and_then(<[u8]>::first).unwrap_or(&0);
                Packet::LearnerInfo(LearnerInfo {
                    id: ServerId(data.i64()?),
                    observer: kind == OBSERVERINFO,
                    accepted_epoch: zxid.epoch(),
                    // ZooKeeper 3.4 ends the packet before this field.
                    members_version: Zxid(data.i32().and_then(|_protocol| data.i64()).unwrap_or(0)),
                    software: if ours.is_some() { Software::Zabscope } else { Software::Apache },
                    has_lost_data: flags & flag::LOST_DATA != 0,
                    is_vouched: flags & flag::VOUCHED != 0,
                    app_flags: flags & !(flag::LOST_DATA | flag::VOUCHED),
                })
            }
            LEADERINFO => {
                let _version = data.i32()?;
                let bulletin = data.rest().strip_prefix(MARK).map(read_bulletin).transpose()?;
                Packet::LeaderInfo { epoch: zxid.epoch(), bulletin }
            }
            BULLETIN => Packet::Bulletin(read_bulletin(raw.data)?),
            ACKEPOCH => {
                let current_epoch = Some(data.i32()?).filter(|epoch| *epoch != -1);
                let current_epoch = current_epoch.map(|epoch| Epoch(epoch.into()));
                Packet::AckEpoch { current_epoch, last_zxid: zxid }
            }
            DIFF => Packet::Diff(zxid),
            TRUNC => Packet::Trunc(zxid),
            SNAP => {
                self.expects =
                    Expects::Snapshot(zxid, Box::new(snapshot::Decoder::new(self.max_packet)));
                return Ok(None);
            }
            NEWLEADER => {
                let roster = (raw.data.len() > 1).then(|| read_roster(raw.data)).transpose()?;
                Packet::NewLeader(zxid.epoch(), roster.map(Arc::new))
            }
            UPTODATE => Packet::UpToDate,
            REQUEST => Packet::Request(Request {
                session: SessionId(data.i64()?),
                cxid: data.i32()?,
                op: data.i32()?,
                body: Bytes::copy_from_slice(data.rest()),
                auth: self.identities(raw.identities)?,
            }),
            PROPOSAL => Packet::Proposal(txn(zxid, raw.data)?),
            INFORM => Packet::Inform(txn(zxid, raw.data)?),
            INFORMANDACTIVATE => {
                let leader = ServerId(data.i64()?);
                Packet::InformAndActivate { leader, txn: txn(zxid, data.rest())? }
            }
            COMMITANDACTIVATE => Packet::CommitAndActivate { zxid, leader: ServerId(data.i64()?) },
            ACK => Packet::Ack(zxid),
            COMMIT => Packet::Commit(zxid),
            PING if from_leader => Packet::Ping(zxid),
            PING => {
                let touches = raw.data.chunks(12).map(|each| touch(&mut Reader::new(each)));
                Packet::PingEcho(zxid, touches.collect::<Result<_, _>>()?)
            }
            REVALIDATE if from_leader => Packet::Aside(Aside::Revalidated {
                session: SessionId(data.i64()?),
                valid: data.bool()?,
            }),
            REVALIDATE => Packet::Aside(Aside::Revalidate(touch(data)?)),
            SYNC => Packet::Sync,
            _ => unreachable!("`raw` lets no other type through"),
        }))
    }

    fn identities(&mut self, bytes: &[u8]) -> Result<Arc<[Identity]>, DecodeError> {
        if self.identities.0 != bytes {
            let identities = Reader::new(bytes).list(read_identity)?;
            self.identities = (bytes.to_vec(), identities.into());
        }
        Ok(self.identities.1.clone())
    }
}

/// A leader whose list we cannot read must not be followed: its quorums would be unknown to us.
fn read_roster(text: &[u8]) -> Result<Roster, DecodeError> {
    roster::parse(text).ok_or(DecodeError::Invalid("a member list cannot be read"))
}

fn read_bulletin(bytes: &[u8]) -> Result<Box<Bulletin>, DecodeError> {
    let reader = &mut Reader::new(bytes);
    Ok(Box::new(match bytes.try_into() {
        // During a rolling upgrade, a leader of version 0.1 sends the secret alone.
        Ok(secret) => Bulletin { shared: Secret(secret).into(), known: Default::default() },
        Err(_) => Bulletin { shared: read_keys(reader)?, known: read_ids(reader)? },
    }))
}

fn touch(reader: &mut Reader) -> Result<Touch, DecodeError> {
    Ok(Touch { session: SessionId(reader.i64()?), timeout_ms: reader.i32()? })
}

fn txn(zxid: Zxid, bytes: &[u8]) -> Result<Txn, DecodeError> {
    let record = Record::decode(bytes)?;
    if record.header.zxid != zxid {
        return Err(DecodeError::Invalid("a packet and its transaction differ in zxid"));
    }
    if let Body::Reconfig(set) = record.body {
        read_roster(set.data.unwrap_or_default())?;
    }
    Ok(Txn { zxid, bytes: Bytes::copy_from_slice(bytes) })
}
