//! The bytes of a transaction, as it is proposed and logged: a header, a body and an optional digest.

use bytes::{BufMut, Bytes};

use super::jute::{DecodeError, Put, Reader, put_sized};
use super::records::{put_acl, read_acl};
use crate::model::Lifetime;
use crate::model::op::{self, Code};
use crate::model::txn::{Body, Create, Header, Record, SetData};
use crate::{SessionId, Txn, Zxid};

/// The only way of computing the tree's digest that Apache has released.
pub const DIGEST_VERSION: i32 = 2;
const VALIDATED: &str = "a transaction is validated where it enters";

/// Checks bytes from a peer or a disk, so that applying them later cannot fail.
pub fn validate(bytes: Bytes) -> Result<Txn, DecodeError> {
    let zxid = Record::decode(&bytes)?.header.zxid;
    Ok(Txn { zxid, bytes })
}

/// Whether it is a `reconfig`. This is asked of every transaction, so it reads only the type.
pub fn is_reconfig(txn: &Txn) -> bool {
    let reader = &mut Reader::new(&txn.bytes);
    Header::read(reader).and_then(|_| reader.i32()) == Ok(op::RECONFIG)
}

impl Header {
    /// Like [`Record::of`], without the cost of the body.
    pub fn of(txn: &Txn) -> Self {
        Self::read(&mut Reader::new(&txn.bytes)).expect(VALIDATED)
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self {
            session: SessionId(reader.i64()?),
            cxid: reader.i32()?,
            zxid: Zxid(reader.i64()?),
            time_ms: reader.i64()?,
        })
    }
}

impl<'a> Record<'a> {
    /// # Panics
    /// If `txn` came from neither [`validate`] nor [`Record::encode`].
    pub fn of(txn: &'a Txn) -> Self {
        Self::decode(&txn.bytes).expect(VALIDATED)
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new(bytes);
        let header = Header::read(reader)?;
        let body = Body::read(reader.i32()?, header.session, reader)?;
        // Like Apache, ignore a digest that is absent, cut short or of another version.
        let digest = match (reader.i32(), reader.i64()) {
            (Ok(DIGEST_VERSION), Ok(digest)) => Some(digest),
            _ => None,
        };
        Ok(Self { header, body, digest })
    }

    pub fn encode(&self) -> Txn {
        let Header { session, cxid, zxid, time_ms } = self.header;
        // Header, digest, and room for the usual ACL.
        let mut out = Vec::with_capacity(96 + self.body.payload_len());
        out.put_i64(session.0);
        out.put_i32(cxid);
        out.put_i64(zxid.0);
        out.put_i64(time_ms);
        out.put_i32(self.body.op());
        self.body.put(&mut out);
        if let Some(digest) = self.digest {
            out.put_i32(DIGEST_VERSION);
            out.put_i64(digest);
        }
        Txn { zxid, bytes: out.into() }
    }
}

impl<'a> Body<'a> {
    fn payload_len(&self) -> usize {
        let (path, data) = match self {
            Self::Create(create) => (&*create.path, create.data),
            Self::SetData(set) => (set.path, set.data),
            Self::Multi(parts) => return parts.iter().map(|part| 48 + part.payload_len()).sum(),
            _ => return 0,
        };
        path.len() + data.map_or(0, <[u8]>::len)
    }

    fn read(op: i32, session: SessionId, r: &mut Reader<'a>) -> Result<Self, DecodeError> {
        Ok(match op {
            op::CREATE | op::CREATE2 | op::CREATE_CONTAINER | op::CREATE_TTL => {
                Self::Create(Create::read(op, session, r)?)
            }
            op::DELETE => Self::Delete { path: r.str()? },
            op::DELETE_CONTAINER => Self::DeleteContainer { path: r.str()? },
            op::SET_DATA => Self::SetData(SetData::read(r)?),
            op::RECONFIG => Self::Reconfig(SetData::read(r)?),
            op::SET_ACL => Self::SetAcl { path: r.str()?, acl: read_acl(r)?, version: r.i32()? },
            op::CHECK => Self::Check { path: r.str()?, version: r.i32()? },
            op::MULTI => Self::Multi(r.list(|r| Self::read_part(session, r))?),
            op::CREATE_SESSION => Self::CreateSession { timeout_ms: r.i32()? },
            // Before 3.6, closeSession had no body.
            op::CLOSE_SESSION if r.rest().is_empty() => Self::CloseSession { ephemerals: vec![] },
            op::CLOSE_SESSION => Self::CloseSession { ephemerals: r.list(Reader::str)? },
            op::ERROR => Self::Error(Code(r.i32()?)),
            _ => return Err(DecodeError::Invalid("unknown type of transaction")),
        })
    }

    fn read_part(session: SessionId, reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let op = reader.i32()?;
        if matches!(op, op::MULTI | op::CREATE_SESSION | op::CLOSE_SESSION) {
            return Err(DecodeError::Invalid("a multi holds what cannot be part of one"));
        }
        let part = &mut Reader::new(reader.buffer()?.unwrap_or_default());
        Ok(match Self::read(op, session, part)? {
            // In a DIFF, Apache marks the parts before the failed part as errors but keeps their
            // original bodies.
            Self::Error(_) if !part.rest().is_empty() => Self::Error(Code::OK),
            Self::Error(Code(1..)) => Self::Error(Code::OK),
            body => body,
        })
    }

    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Create(create) => create.put(out),
            Self::Delete { path } | Self::DeleteContainer { path } => out.put_str(path),
            Self::SetData(set) | Self::Reconfig(set) => {
                out.put_str(set.path);
                out.put_buffer(set.data);
                out.put_i32(set.version);
            }
            Self::SetAcl { path, acl, version } => {
                out.put_str(path);
                put_acl(out, acl);
                out.put_i32(*version);
            }
            Self::Check { path, version } => {
                out.put_str(path);
                out.put_i32(*version);
            }
            Self::Multi(parts) => out.put_list(parts, |out, part| {
                out.put_i32(part.op());
                put_sized(out, |out| part.put(out));
            }),
            Self::CreateSession { timeout_ms } => out.put_i32(*timeout_ms),
            Self::CloseSession { ephemerals } => out.put_list(ephemerals, |o, p| o.put_str(p)),
            Self::Error(code) => out.put_i32(code.0),
        }
    }
}

impl<'a> Create<'a> {
    fn read(op: i32, session: SessionId, reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let (path, data, acl) = (reader.str()?.into(), reader.buffer()?, read_acl(reader)?);
        let ephemeral = matches!(op, op::CREATE | op::CREATE2) && reader.bool()?;
        let parent_cversion = reader.i32()?;
        let lifetime = match op {
            op::CREATE_CONTAINER => Lifetime::Container,
            op::CREATE_TTL => {
                Lifetime::ttl(reader.i64()?).ok_or(DecodeError::Invalid("a TTL is out of range"))?
            }
            _ if ephemeral => Lifetime::Ephemeral(session),
            _ => Lifetime::Persistent,
        };
        Ok(Self { path, data, acl, lifetime, parent_cversion, with_stat: op != op::CREATE })
    }

    fn put(&self, out: &mut Vec<u8>) {
        out.put_str(&self.path);
        out.put_buffer(self.data);
        put_acl(out, &self.acl);
        match self.lifetime {
            Lifetime::Persistent => out.put_bool(false),
            Lifetime::Ephemeral(_) => out.put_bool(true),
            Lifetime::Container | Lifetime::Ttl(_) => {}
        }
        out.put_i32(self.parent_cversion);
        if let Lifetime::Ttl(ms) = self.lifetime {
            out.put_i64(ms);
        }
    }
}

impl<'a> SetData<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        Ok(Self { path: reader.str()?, data: reader.buffer()?, version: reader.i32()? })
    }
}
