//! Divides up the limit on open files. Failing to open a log stops the server, so storage gets its
//! share first, and each kind of connection gets a fixed part of the rest.

use anyhow::Context;

use crate::platform::raise_descriptor_limit;

/// For storage, the listeners, the runtime and the standard streams. They need about 25.
const RESERVED: u64 = 32;
/// For each other member: connections in both directions on two ports, and name lookups.
const PER_PEER: u64 = 8;
/// The server refuses to start if fewer descriptors than this are left for connections.
const LEAST_SPARE: u64 = 8;

/// How many connections of each kind there may be.
#[derive(Clone, Copy, Debug)]
pub struct Descriptors {
    pub clients: u64,
    pub http: usize,
    pub viewers: usize,
    /// On the peer ports: connections that have not yet identified themselves as a member.
    /// `accepted_peers` counts all accepted connections there.
    pub strangers: usize,
    pub accepted_peers: usize,
}

impl Descriptors {
    /// For commands that need not worry about the limit on open files.
    pub const AMPLE: Self =
        Self { clients: u64::MAX, http: 64, viewers: 16, strangers: 64, accepted_peers: 128 };

    /// Raises the limit on open files, and divides it up.
    pub fn claim(peers: usize) -> anyhow::Result<Self> {
        let limit = raise_descriptor_limit();
        let reserved = RESERVED + PER_PEER * peers as u64;
        let spare = limit.checked_sub(reserved).filter(|spare| *spare >= LEAST_SPARE);
        let spare = spare.with_context(|| {
            let least = reserved + LEAST_SPARE;
            format!("the limit on open files is {limit}; raise it to at least {least} (ulimit -n)")
        })?;
        let share = (spare / 8).min(Self::AMPLE.http as u64) as usize;
        let viewers = share.min(Self::AMPLE.viewers);
        // A member also counts as a stranger until its first message arrives.
        let strangers = (share + 2 * peers).min(Self::AMPLE.strangers);
        Ok(Self {
            clients: spare - (2 * share + viewers) as u64,
            http: share,
            viewers,
            strangers,
            accepted_peers: strangers + 2 * peers + 1,
        })
    }
}
