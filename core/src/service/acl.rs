//! Who may do what to a znode.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha1::{Digest, Sha1};

use crate::codec::op::Code;

/// Each request and each watch event on a node may have to read its whole list.
const MAX_ENTRIES: usize = 1024;

/// A scheme and a name under it, such as `ip` and `127.0.0.1`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub scheme: String,
    pub id: String,
}

impl Identity {
    pub fn new(scheme: &str, id: &str) -> Self {
        Self { scheme: scheme.to_owned(), id: id.to_owned() }
    }

    pub fn anyone() -> Self {
        Self::new("world", "anyone")
    }

    /// What every connection is from the start.
    pub fn ip(address: IpAddr) -> Self {
        Self::new("ip", &address.to_canonical().to_string())
    }

    /// What the credential `user:password` proves.
    pub fn digest(credential: &str) -> Self {
        let user = credential.split(':').next().unwrap_or_default();
        let hash = BASE64_STANDARD.encode(Sha1::digest(credential));
        Self::new("digest", &format!("{user}:{hash}"))
    }

    /// The id without a password's hash.
    pub fn user(&self) -> &str {
        match self.id.split_once(':') {
            Some((user, _)) if self.scheme == "digest" => user,
            _ => &self.id,
        }
    }

    fn is_anyone(&self) -> bool {
        self.scheme == "world" && self.id == "anyone"
    }

    /// An address is no proof, and `super` is nobody's name.
    fn is_proved(&self) -> bool {
        !matches!(self.scheme.as_str(), "ip" | "super")
    }

    /// Whether an ACL may name this.
    fn is_valid(&self) -> bool {
        match self.scheme.as_str() {
            "digest" => self.id.trim_end_matches(':').matches(':').count() == 1,
            "ip" => parse_network(&self.id).is_some(),
            _ => self.is_anyone(),
        }
    }

    /// Whether this, as named in an ACL, takes in `client`.
    fn covers(&self, client: &Identity) -> bool {
        if self.scheme != "ip" || client.scheme != "ip" {
            return self == client;
        }
        let (Some((network, bits)), Ok(client)) = (parse_network(&self.id), client.id.parse())
        else {
            return false;
        };
        (network.to_bits() ^ Ipv4Addr::to_bits(client)).leading_zeros() >= bits
    }
}

/// `10.0.0.1` or `10.0.0.0/8`. Apache 3.8 knows no IPv6 here, and allows leading zeros.
fn parse_network(text: &str) -> Option<(Ipv4Addr, u32)> {
    let (address, bits) = text.split_once('/').unwrap_or((text, "32"));
    let octets: Vec<u8> =
        address.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    Some((<[u8; 4]>::try_from(octets).ok()?.into(), bits.parse().ok().filter(|bits| *bits <= 32)?))
}

/// A set of permissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Perms(pub i32);

impl Perms {
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    /// Of children, like `DELETE`.
    pub const CREATE: Self = Self(4);
    pub const DELETE: Self = Self(8);
    pub const ADMIN: Self = Self(16);
    pub const ALL: Self = Self(31);
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AclEntry {
    pub perms: Perms,
    pub who: Identity,
}

impl AclEntry {
    fn encoded_len(&self) -> usize {
        12 + self.who.scheme.len() + self.who.id.len()
    }
}

/// An access control list. It is one thin pointer, which all nodes with this list share.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Acl(Arc<Vec<AclEntry>>);

impl From<Vec<AclEntry>> for Acl {
    fn from(entries: Vec<AclEntry>) -> Self {
        Self(Arc::new(entries))
    }
}

impl Acl {
    pub fn granting(perms: Perms, who: Identity) -> Self {
        vec![AclEntry { perms, who }].into()
    }

    /// Anyone may do anything.
    pub fn open() -> Self {
        Self::granting(Perms::ALL, Identity::anyone())
    }

    /// Nobody may do anything. An empty list would mean the opposite.
    pub(crate) fn closed() -> Self {
        Self::granting(Perms(0), Identity::anyone())
    }

    pub fn entries(&self) -> &[AclEntry] {
        &self.0
    }

    pub fn is_open(&self) -> bool {
        matches!(self.entries(), [only] if only.perms == Perms::ALL && only.who.is_anyone())
    }

    pub(super) fn encoded_len(&self) -> usize {
        self.0.iter().map(AclEntry::encoded_len).sum()
    }

    pub fn allows(&self, perms: Perms, client: &[Identity]) -> bool {
        let grants = |entry: &AclEntry| {
            entry.perms.0 & perms.0 != 0
                && (entry.who.is_anyone() || client.iter().any(|each| entry.who.covers(each)))
        };
        self.0.iter().any(grants)
            || self.0.is_empty()
            || client.iter().any(|each| each.scheme == "super")
    }

    pub(super) fn require(&self, perms: Perms, client: &[Identity]) -> Result<(), Code> {
        if self.allows(perms, client) { Ok(()) } else { Err(Code::NO_AUTH) }
    }

    /// The list to store when `client` asks for this one: without repeats, and with the
    /// scheme `auth` replaced by whoever it has proved to be. That can multiply its size.
    pub(super) fn resolve(&self, client: &[Identity], max_len: usize) -> Result<Self, Code> {
        if matches!(self.entries(), [only] if only.who.is_valid()) {
            return Ok(self.clone());
        }
        let (mut seen, mut resolved, mut len) = (BTreeSet::new(), Vec::new(), 0);
        for entry in self.0.iter().filter(|entry| seen.insert(*entry)) {
            let named: Vec<_> = match entry.who.scheme.as_str() {
                "auth" => client.iter().filter(|each| each.is_proved()).collect(),
                _ => entry.who.is_valid().then_some(&entry.who).into_iter().collect(),
            };
            if named.is_empty() {
                return Err(Code::INVALID_ACL);
            }
            for who in named {
                let entry = AclEntry { perms: entry.perms, who: who.clone() };
                len += entry.encoded_len();
                if len > max_len || resolved.len() == MAX_ENTRIES {
                    return Err(Code::INVALID_ACL);
                }
                resolved.push(entry);
            }
        }
        if resolved.is_empty() { Err(Code::INVALID_ACL) } else { Ok(resolved.into()) }
    }

    /// What a reader without `ADMIN` is shown: no hash to guess passwords against.
    pub(super) fn redacted(&self) -> Self {
        let mut entries = self.0.to_vec();
        for AclEntry { who, .. } in entries.iter_mut().filter(|e| e.who.scheme == "digest") {
            who.id = format!("{}:x", who.user());
        }
        entries.into()
    }
}
