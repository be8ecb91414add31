//! The records that appear in more than one format.

use std::collections::BTreeSet;

use bytes::BufMut;

use super::jute::{DecodeError, Put, Reader};
use crate::ServerId;
use crate::model::{Acl, AclEntry, Identity, Keys, Perms, Secret};

/// A user's name may hold any character, and Apache writes those past U+FFFF as surrogates,
/// which are not UTF-8. It reads them back as U+FFFD, and so must we, or lose the whole record.
pub fn read_identity(reader: &mut Reader) -> Result<Identity, DecodeError> {
    let mut text = || Ok(String::from_utf8_lossy(reader.buffer()?.unwrap_or_default()).into());
    Ok(Identity { scheme: text()?, id: text()? })
}

pub fn put_identity(out: &mut impl BufMut, identity: &Identity) {
    out.put_str(&identity.scheme);
    out.put_str(&identity.id);
}

pub fn read_acl(reader: &mut Reader) -> Result<Acl, DecodeError> {
    // Nearly every ACL is this one, which all can share.
    const OPEN: &[u8] = b"\0\0\0\x01\0\0\0\x1f\0\0\0\x05world\0\0\0\x06anyone";
    if reader.rest().starts_with(OPEN) {
        return reader.take(OPEN.len()).map(|_| Acl::open());
    }
    let entry = |r: &mut Reader| Ok(AclEntry { perms: Perms(r.i32()?), who: read_identity(r)? });
    reader.list(entry).map(Acl::from)
}

pub fn put_acl(out: &mut impl BufMut, acl: &Acl) {
    out.put_list(acl.entries(), |out, entry| {
        out.put_i32(entry.perms.0);
        put_identity(out, &entry.who);
    });
}

pub fn put_ids(out: &mut Vec<u8>, ids: &BTreeSet<ServerId>) {
    out.put_count(ids.len());
    ids.iter().for_each(|id| out.put_i64(id.0));
}

pub fn read_ids(reader: &mut Reader) -> Result<BTreeSet<ServerId>, DecodeError> {
    Ok(reader.list(Reader::i64)?.into_iter().map(ServerId).collect())
}

pub fn put_keys(out: &mut Vec<u8>, keys: &Keys) {
    out.put_slice(&keys.secret.0);
    out.put_u32(keys.generation);
    put_ids(out, &keys.apache);
    out.put_bool(keys.founded);
}

pub fn read_keys(reader: &mut Reader) -> Result<Keys, DecodeError> {
    let secret = Secret(reader.array()?);
    let generation = reader.i32()?.cast_unsigned();
    Ok(Keys { secret, generation, apache: read_ids(reader)?, founded: reader.bool()? })
}
