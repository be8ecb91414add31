//! The settings that affect clients, with their names in `zoo.cfg`.

use std::sync::Arc;
use std::time::Duration;

use super::Passwords;
use crate::{Roster, ServerId};

#[derive(Clone, Debug)]
pub struct ServiceConfig {
    pub id: ServerId,
    /// `tickTime`. Sessions expire on a tick.
    pub tick: Duration,
    /// `zabscope.sessionPasswords`.
    pub passwords: Passwords,
    /// `minSessionTimeout`.
    pub min_session_timeout: Duration,
    /// `maxSessionTimeout`.
    pub max_session_timeout: Duration,
    /// `jute.maxbuffer`: the longest frame that a client may send. The driver enforces it.
    pub max_frame: usize,
    /// `maxClientCnxns`: connections from one address; 0 for no limit.
    pub max_client_cnxns: u32,
    /// `maxCnxns`: connections in all; 0 for no limit.
    pub max_cnxns: u32,
    /// `zabscope.maxWatchMemoryMb`, in bytes: what one connection's watches may take.
    pub max_watch_bytes: u64,
    /// `leaderServes`: whether the leader of an ensemble takes clients.
    pub leader_serves: bool,
    /// `digest.enabled`: whether each transaction carries the digest of the tree.
    pub digests: bool,
    /// `closeSessionTxn.enabled`: whether closing a session lists its ephemerals.
    pub lists_ephemerals: bool,
    /// `extendedTypesEnabled`: whether clients may create TTL nodes.
    pub extended_types: bool,
    /// `DigestAuthenticationProvider.superDigest`: `user:hash` of the user who bypasses all ACLs.
    pub super_digest: Option<String>,
    /// `X509AuthenticationProvider.superUser`: the same for a certificate's subject.
    pub super_subject: Option<String>,
    /// Whether an ACL may name a certificate's subject.
    pub knows_x509: bool,
    /// `znode.container.checkIntervalMs`: how often containers and TTL nodes are reaped.
    pub container_check_interval: Duration,
    /// `standaloneEnabled`: whether a list with one voter means a standalone server.
    pub standalone_enabled: bool,
    /// What `/zookeeper/config` holds.
    pub published: Option<Arc<Roster>>,
}

impl ServiceConfig {
    /// Apache's defaults for this `tickTime`.
    pub fn new(id: ServerId, tick: Duration) -> Self {
        Self {
            id,
            tick,
            passwords: Passwords::Auto,
            min_session_timeout: tick * 2,
            max_session_timeout: tick * 20,
            max_frame: 0xfffff,
            max_client_cnxns: 60,
            max_cnxns: 0,
            max_watch_bytes: 512 << 20,
            leader_serves: true,
            digests: true,
            lists_ephemerals: true,
            extended_types: false,
            super_digest: None,
            super_subject: None,
            knows_x509: false,
            container_check_interval: Duration::from_secs(60),
            standalone_enabled: true,
            published: None,
        }
    }

    /// The session timeout granted to a client that asks for `asked_ms`.
    pub(super) fn grant_timeout(&self, asked_ms: i32) -> i32 {
        let millis = |bound: Duration| bound.as_millis().try_into().unwrap_or(i32::MAX);
        asked_ms.max(millis(self.min_session_timeout)).min(millis(self.max_session_timeout)).max(1)
    }
}
