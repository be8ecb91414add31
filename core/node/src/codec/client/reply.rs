//! What a server sends once the session is open: replies and watch events.

use bytes::{BufMut, Bytes};

use super::{EVENT_XID, put_end_of_parts, put_part_header, put_paths, read_parts};
use crate::codec::jute::{DecodeError, Put, Reader};
use crate::codec::records::{put_acl, put_identity, read_acl, read_identity};
use crate::model::op::{self, Code};
use crate::model::{Acl, Identity, Stat};
use crate::{SessionId, Zxid};

const HEADER_LEN: usize = 16;
const PART_HEADER_LEN: usize = 9;
const STAT_LEN: usize = 68;
/// `SyncConnected`, the only state that a server reports.
const CONNECTED: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReplyHeader {
    pub xid: i32,
    /// The last transaction that the server had applied.
    pub zxid: Zxid,
    pub code: Code,
}

impl ReplyHeader {
    /// The header and what follows it: a [`WatchEvent`] if the xid is [`EVENT_XID`],
    /// and otherwise a [`Reply`] if the code is `OK`.
    pub fn decode(frame: &[u8]) -> Result<(Self, &[u8]), DecodeError> {
        let mut r = Reader::new(frame);
        Ok((Self { xid: r.i32()?, zxid: Zxid(r.i64()?), code: Code(r.i32()?) }, r.rest()))
    }

    fn begin_frame(self, body_len: usize) -> Vec<u8> {
        let mut out = Vec::with_capacity(HEADER_LEN + body_len);
        out.put_i32(self.xid);
        out.put_i64(self.zxid.0);
        out.put_i32(self.code.0);
        out
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply<'a> {
    Empty,
    /// The reply to a `sync` or a create. Every kind of create but the plain `create` adds a Stat.
    Path(&'a str, Option<Stat>),
    Stat(Stat),
    Data(Option<&'a [u8]>, Stat),
    Acl(Acl, Stat),
    /// Children, with a Stat for `getChildren2`; or ephemerals.
    Names(Vec<&'a str>, Option<Stat>),
    /// `Names`, from [`Reply::encode_names`]. Decoding never gives this.
    EncodedNames(Bytes, Option<Stat>),
    Number(i32),
    Identities(Vec<Identity>),
    /// Each part's operation and result. In a multi that failed every part is an error: `OK` before
    /// the part that failed, and `RUNTIME_INCONSISTENCY` after it.
    Multi(Vec<Result<(i32, Reply<'a>), Code>>),
}

impl<'a> Reply<'a> {
    pub fn encode(xid: i32, zxid: Zxid, result: &Result<Self, Code>) -> Bytes {
        let code = result.as_ref().err().copied().unwrap_or(Code::OK);
        let reply = result.as_ref().unwrap_or(&Self::Empty);
        let mut out = ReplyHeader { xid, zxid, code }.begin_frame(reply.len_hint());
        reply.put(&mut out);
        out.into()
    }

    pub(crate) fn encode_names(names: &[&str]) -> Bytes {
        let mut out = Vec::new();
        put_paths(&mut out, names);
        out.into()
    }

    /// The body of a successful reply to operation `op`.
    pub fn decode(op: i32, body: &'a [u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new(body);
        if !matches!(op, op::MULTI | op::MULTI_READ) {
            return Self::read_single(op, reader);
        }
        let part = |op, reader: &mut Reader<'a>| match op {
            op::ERROR => Ok(Err(Code(reader.i32()?))),
            _ => Ok(Ok((op, Self::read_single(op, reader)?))),
        };
        read_parts(reader, part).map(Self::Multi)
    }

    /// The encoded length, exact for the replies that can be large.
    pub(crate) fn len_hint(&self) -> usize {
        let stat_len = |stat: &Option<Stat>| stat.map_or(0, |_| STAT_LEN);
        match self {
            Self::Path(path, stat) => 4 + path.len() + stat_len(stat),
            Self::Stat(_) => STAT_LEN,
            Self::Data(data, _) => 4 + data.map_or(0, <[u8]>::len) + STAT_LEN,
            Self::EncodedNames(names, stat) => names.len() + stat_len(stat),
            Self::Names(names, stat) => {
                4 + names.iter().map(|name| 4 + name.len()).sum::<usize>() + stat_len(stat)
            }
            Self::Multi(parts) => {
                let part_len = |part: &Result<(i32, Self), Code>| {
                    PART_HEADER_LEN + part.as_ref().map_or(4, |(_, reply)| reply.len_hint())
                };
                parts.iter().map(part_len).sum::<usize>() + PART_HEADER_LEN
            }
            _ => 0,
        }
    }

    fn read_single(op: i32, r: &mut Reader<'a>) -> Result<Self, DecodeError> {
        Ok(match op {
            op::CREATE | op::SYNC => Self::Path(r.str()?, None),
            op::CREATE2 | op::CREATE_CONTAINER | op::CREATE_TTL => {
                Self::Path(r.str()?, Some(read_stat(r)?))
            }
            op::EXISTS | op::SET_DATA | op::SET_ACL => Self::Stat(read_stat(r)?),
            op::GET_DATA | op::RECONFIG => Self::Data(r.buffer()?, read_stat(r)?),
            op::GET_ACL => Self::Acl(read_acl(r)?, read_stat(r)?),
            op::GET_CHILDREN | op::GET_EPHEMERALS => Self::Names(r.list(Reader::str)?, None),
            op::GET_CHILDREN2 => Self::Names(r.list(Reader::str)?, Some(read_stat(r)?)),
            op::GET_ALL_CHILDREN_NUMBER | op::ADD_WATCH => Self::Number(r.i32()?),
            op::WHO_AM_I => Self::Identities(r.list(read_identity)?),
            _ => Self::Empty,
        })
    }

    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Empty | Self::Stat(_) => {}
            Self::Path(path, _) => out.put_str(path),
            Self::Data(data, _) => out.put_buffer(*data),
            Self::Acl(acl, _) => put_acl(out, acl),
            Self::Names(names, _) => put_paths(out, names),
            Self::EncodedNames(names, _) => out.put_slice(names),
            Self::Number(number) => out.put_i32(*number),
            Self::Identities(identities) => out.put_list(identities, put_identity),
            Self::Multi(parts) => {
                parts.iter().for_each(|part| Self::put_part(out, part));
                put_end_of_parts(out);
            }
        }
        if let Some(stat) = self.stat() {
            put_stat(out, stat);
        }
    }

    fn put_part(out: &mut Vec<u8>, part: &Result<(i32, Self), Code>) {
        match part {
            Ok((op, reply)) => {
                put_part_header(out, *op, Code::OK.0);
                reply.put(out);
            }
            Err(code) => {
                put_part_header(out, op::ERROR, code.0);
                out.put_i32(code.0);
            }
        }
    }

    pub fn stat(&self) -> Option<&Stat> {
        match self {
            Self::Stat(stat) | Self::Data(_, stat) | Self::Acl(_, stat) => Some(stat),
            Self::Path(_, stat) | Self::Names(_, stat) | Self::EncodedNames(_, stat) => {
                stat.as_ref()
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::FromRepr, strum::Display)]
#[repr(i32)]
pub enum EventKind {
    NodeCreated = 1,
    NodeDeleted = 2,
    NodeDataChanged = 3,
    NodeChildrenChanged = 4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WatchEvent<'a> {
    pub kind: EventKind,
    pub path: &'a str,
}

impl<'a> WatchEvent<'a> {
    /// `zxid` is that of the transaction which made the change.
    pub fn encode(&self, zxid: Zxid) -> Bytes {
        let header = ReplyHeader { xid: EVENT_XID, zxid, code: Code::OK };
        let mut out = header.begin_frame(12 + self.path.len());
        out.put_i32(self.kind as i32);
        out.put_i32(CONNECTED);
        out.put_str(self.path);
        out.into()
    }

    /// Decodes the bytes that follow the [`ReplyHeader`].
    pub fn decode(body: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(body);
        let (kind, _state) = (EventKind::from_repr(reader.i32()?), reader.i32()?);
        let kind = kind.ok_or(DecodeError::Invalid("unknown kind of watch event"))?;
        Ok(Self { kind, path: reader.str()? })
    }
}

fn read_stat(reader: &mut Reader) -> Result<Stat, DecodeError> {
    Ok(Stat {
        czxid: Zxid(reader.i64()?),
        mzxid: Zxid(reader.i64()?),
        ctime: reader.i64()?,
        mtime: reader.i64()?,
        version: reader.i32()?,
        cversion: reader.i32()?,
        aversion: reader.i32()?,
        ephemeral_owner: SessionId(reader.i64()?),
        data_length: reader.i32()?,
        num_children: reader.i32()?,
        pzxid: Zxid(reader.i64()?),
    })
}

fn put_stat(out: &mut Vec<u8>, stat: &Stat) {
    out.put_i64(stat.czxid.0);
    out.put_i64(stat.mzxid.0);
    out.put_i64(stat.ctime);
    out.put_i64(stat.mtime);
    out.put_i32(stat.version);
    out.put_i32(stat.cversion);
    out.put_i32(stat.aversion);
    out.put_i64(stat.ephemeral_owner.0);
    out.put_i32(stat.data_length);
    out.put_i32(stat.num_children);
    out.put_i64(stat.pzxid.0);
}
