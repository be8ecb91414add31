//! Who a client is, and whom an ACL names.

use std::net::{IpAddr, Ipv4Addr};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha1::{Digest, Sha1};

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

    pub(super) fn is_anyone(&self) -> bool {
        self.scheme == "world" && self.id == "anyone"
    }

    /// An address is no proof, and `super` is nobody's name.
    pub(super) fn is_proved(&self) -> bool {
        !matches!(self.scheme.as_str(), "ip" | "super")
    }

    /// Whether an ACL may name this.
    pub(super) fn is_valid(&self) -> bool {
        match self.scheme.as_str() {
            "digest" => self.id.trim_end_matches(':').matches(':').count() == 1,
            "ip" => parse_network(&self.id).is_some(),
            _ => self.is_anyone(),
        }
    }
}

/// `10.0.0.1` or `10.0.0.0/8`. Apache 3.8 knows no IPv6 here, and allows leading zeros.
pub(super) fn parse_network(text: &str) -> Option<(Ipv4Addr, u32)> {
    let (address, bits) = text.split_once('/').unwrap_or((text, "32"));
    let octets: Vec<u8> =
        address.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    Some((<[u8; 4]>::try_from(octets).ok()?.into(), bits.parse().ok().filter(|bits| *bits <= 32)?))
}
