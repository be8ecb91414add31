//! What becomes of a key that zabscope does not read.

use super::Cause;

/// Apache's settings that protect a server. A final `*` matches any ending.
const SECURITY: &[&str] = &[
    "DigestAuthenticationProvider.*",
    "SASLAuthenticationProvider.*",
    "X509AuthenticationProvider.*",
    "IPAuthenticationProvider.*",
    "admin.forceHttps",
    "admin.needClientAuth",
    "admin.portUnification",
    "admin.ssl.*",
    "allowSaslFailedClients",
    "audit.*",
    "authProvider.*",
    "client.certReload",
    "client.portUnification",
    "client.secure",
    "enforce.auth.*",
    "enforceQuota",
    "ensembleAuthName",
    "fips-mode",
    "jaasLoginRenew",
    "java.security.*",
    "kerberos.*",
    "letAnySaslUserDoX",
    "metricsProvider.ssl.*",
    "portUnification",
    "quorum.auth.*",
    "requireClientAuthScheme",
    "requireKerberosConfig",
    "sasl.*",
    "secureClientPort*",
    "security.*",
    "sessionRequireClientSASLAuth",
    "ssl.*",
    "sslQuorum*",
    "superUser*",
];

/// Settings that ask for what zabscope does anyway.
const HARMLESS: &[(&str, &str)] = &[
    ("DigestAuthenticationProvider.digestAlg", "SHA1"),
    ("DigestAuthenticationProvider.enabled", "true"),
    ("electionAlg", "3"),
    ("forceSync", "yes"),
    ("leaderServes", "yes"),
    ("secureClientPort", "0"),
    ("skipACL", "no"),
    ("syncEnabled", "true"),
];

const OTHER_QUORUMS: &[&str] = &["group*", "weight*", "oraclePath"];

/// Apache's other settings. Most tune the JVM's threads and queues.
const NO_EFFECT: &[&str] = &[
    "admin.commandURL",
    "admin.httpVersion",
    "admin.idleTimeout",
    "clientPortListenBacklog",
    "clientTcpKeepAlive",
    "closeSessionTxn.enabled",
    "cnxTimeout",
    "commitProcessor.*",
    "connectToLearnerMasterLimit",
    "connection_throttle_*",
    "datadir.autocreate",
    "db.autocreate",
    "digest.enabled",
    "electionAlg",
    "electionPortBindRetry",
    "fastleader.*",
    "flushDelay",
    "forceSnapshotSync",
    "forceSync",
    "fsync.warningthresholdms",
    "globalOutstandingLimit",
    "jvm.pause.*",
    "largeRequest*",
    "leader.*",
    "leaderServes",
    "learner.*",
    "localSessionsEnabled",
    "localSessionsUpgradingEnabled",
    "maxBatchSize",
    "metricsProvider.*",
    "multiAddress.*",
    "netty.*",
    "nio.*",
    "observer.*",
    "observerMasterPort",
    "quorum.cnxn.threads.size",
    "quorumCnxnTimeoutMs",
    "readonlymode.enabled",
    "reconfigEnabled",
    "request_*",
    "serverCnxnFactory",
    "skipACL",
    "snapSizeLimitInKb",
    "snapshot.compression.method",
    "snapshot.trust.empty",
    "syncEnabled",
    "tcpKeepAlive",
    "txnLogSizeLimitInKb",
    "znode.container.*",
];

/// What to say of a key that is left over once those in `read` have been taken.
pub(super) fn judge(key: &str, value: &str, read: &[&'static str]) -> Option<Cause> {
    if HARMLESS.iter().any(|(name, usual)| *name == key && usual.eq_ignore_ascii_case(value)) {
        return None;
    }
    // This one protects by being false: it turns a way of logging in off.
    let off = value.eq_ignore_ascii_case("false") && key != "DigestAuthenticationProvider.enabled";
    // People copy JVM properties into the file whole, and expect them to protect.
    if spelling(SECURITY, key.trim_start_matches("-D").trim_start_matches("zookeeper.")).is_some() {
        return (!off).then(|| Cause::Security(key.into()));
    }
    if spelling(OTHER_QUORUMS, key).is_some() {
        return Some(Cause::OtherQuorum(key.into()));
    }
    match spelling(read, key).or_else(|| spelling(NO_EFFECT, key)) {
        Some(right) if right != key => Some(Cause::WrongCase { found: key.into(), key: right }),
        Some(_) if off && key.to_lowercase().ends_with("enabled") && key != "syncEnabled" => None,
        Some(_) => Some(Cause::NoEffect(key.into())),
        None => Some(Cause::Unknown(key.into())),
    }
}

/// The key as the first pattern that matches it in any letter case spells it.
fn spelling(patterns: &[&str], key: &str) -> Option<String> {
    patterns.iter().find_map(|pattern| {
        let start = pattern.trim_end_matches('*');
        let (head, tail) = key.split_at_checked(start.len())?;
        let matches = head.eq_ignore_ascii_case(start) && (tail.is_empty() || start != *pattern);
        matches.then(|| format!("{start}{tail}"))
    })
}
