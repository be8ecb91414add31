//! Session passwords. Every member computes them, so none is stored or replicated.

use std::fmt;

use hmac::{Hmac, Mac};
use sha1::Sha1;

use crate::SessionId;
use crate::codec::client::Password;

/// Where session passwords come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passwords {
    /// An HMAC under the ensemble's [`Secret`].
    Secret,
    /// Apache's formula, which anyone can work out from the session id.
    Apache,
}

/// The key behind session passwords. Learners take their leader's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Secret(pub [u8; 32]);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

impl Passwords {
    pub(super) fn of(self, session: SessionId, secret: &Secret) -> Password {
        match self {
            Self::Secret => {
                let mac = mac(session, secret).finalize().into_bytes();
                std::array::from_fn(|index| mac[index])
            }
            Self::Apache => java_random_bytes(session.0.cast_unsigned() ^ 0xB341_5C00),
        }
    }

    pub(super) fn verify(self, session: SessionId, secret: &Secret, offered: &Password) -> bool {
        match self {
            // In constant time.
            Self::Secret => mac(session, secret).verify_truncated_left(offered).is_ok(),
            Self::Apache => self.of(session, secret) == *offered,
        }
    }
}

fn mac(session: SessionId, secret: &Secret) -> Hmac<Sha1> {
    let mac = Hmac::new_from_slice(&secret.0).expect("HMAC takes a key of any length");
    Mac::chain_update(mac, session.0.to_be_bytes())
}

/// The first bytes of a `java.util.Random`, a 48-bit linear congruential generator.
fn java_random_bytes(seed: u64) -> Password {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;
    let mut state = seed ^ MULTIPLIER;
    let mut bytes = Password::default();
    for word in bytes.chunks_mut(4) {
        state = state.wrapping_mul(MULTIPLIER).wrapping_add(11);
        word.copy_from_slice(&((state >> 16) as u32).to_le_bytes());
    }
    bytes
}
