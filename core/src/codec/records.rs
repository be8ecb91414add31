//! The records that appear in more than one format.

use bytes::BufMut;

use super::jute::{DecodeError, Put, Reader};
use crate::service::{Acl, AclEntry, Identity, Perms};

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
    let entry = |r: &mut Reader| Ok(AclEntry { perms: Perms(r.i32()?), who: read_identity(r)? });
    reader.list(entry).map(Acl::from)
}

pub fn put_acl(out: &mut impl BufMut, acl: &Acl) {
    out.put_list(acl.entries(), |out, entry| {
        out.put_i32(entry.perms.0);
        put_identity(out, &entry.who);
    });
}
