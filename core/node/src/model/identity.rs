//! Who a client is, and whom an ACL names.

use std::net::IpAddr;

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

    /// The `ip` identity, which every connection has from the start.
    pub fn ip(address: IpAddr) -> Self {
        let text = match address.to_canonical() {
            // Java writes all eight groups, without `::`.
            IpAddr::V6(address) => address.segments().map(|group| format!("{group:x}")).join(":"),
            address => address.to_string(),
        };
        Self::new("ip", &text)
    }

    /// The identity that the credential `user:password` proves.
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

    pub(crate) fn is_anyone(&self) -> bool {
        self.scheme == "world" && self.id == "anyone"
    }

    /// Whether an `auth` ACL entry expands to this identity. `ip` is not authenticated, and `super`
    /// names no user.
    pub(crate) fn is_proved(&self) -> bool {
        !matches!(self.scheme.as_str(), "ip" | "super")
    }

    /// Whether an ACL may name this identity.
    pub(crate) fn is_valid(&self) -> bool {
        match self.scheme.as_str() {
            "digest" => self.id.trim_end_matches(':').matches(':').count() == 1,
            "x509" => self.id.split_once('=').is_some_and(|(key, _)| !key.trim().is_empty()),
            "ip" => parse_network(&self.id).is_some(),
            _ => self.is_anyone(),
        }
    }
}

/// Parses an address such as `10.0.0.1` or `::1`, with an optional prefix length after a `/`.
pub(crate) fn parse_network(text: &str) -> Option<(IpAddr, u32)> {
    let (address, bits) = text.split_once('/').map_or((text, None), |(a, bits)| (a, Some(bits)));
    let (address, width) = match address.contains('.') {
        // Unlike the standard library, Apache allows leading zeros.
        true => {
            let octets = address.split('.').map(|part| part.parse().ok());
            (<[u8; 4]>::try_from(octets.collect::<Option<Vec<_>>>()?).ok()?.into(), 32)
        }
        false => (IpAddr::V6(address.parse().ok()?), 128),
    };
    let bits = bits.map_or(Some(width), |bits| bits.parse().ok().filter(|bits| *bits <= width))?;
    Some((address, bits))
}
