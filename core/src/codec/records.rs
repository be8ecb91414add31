//! The records that appear in more than one format.

use bytes::BufMut;

use super::jute::{DecodeError, Put, Reader};
use crate::service::{Acl, AclEntry, Identity, Perms};

pub fn read_identity(reader: &mut Reader) -> Result<Identity, DecodeError> {
    Ok(Identity::new(reader.str()?, reader.str()?))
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
