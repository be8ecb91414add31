//! Decides whether a key that zabscope does not use is an error, a warning or harmless.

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
    ("forceSync", "yes"),
    ("ssl.authProvider", "x509"),
    ("skipACL", "no"),
    ("syncEnabled", "true"),
];

/// `group.N` and `weight.N` come here only in the wrong letter case, in which Apache ignores them.
const OTHER_QUORUMS: &[&str] = &["group*", "weight*", "oraclePath"];

/// Settings that throttle load or change what peers or clients see, each with the value that turns
/// it off.
const UNIMPLEMENTED: &[(&str, &str)] = &[
    ("connection_throttle_tokens", "0"),
    ("emulate353TTLNodes", "false"),
    ("forceSnapshotSync", "false"),
    ("largeRequestThreshold", "-1"),
    ("localSessionsEnabled", "false"),
    ("observerMasterPort", "0"),
    ("request_throttle_max_requests", "0"),
    ("throttled_op_wait_time", "0"),
    ("znode.container.maxNeverUsedIntervalMs", "0"),
];

/// Apache's other settings. They tune the JVM's threads, queues and timers, trade safety for speed,
/// add a feature unrelated to security, or matter only with a setting that we refuse.
const NO_EFFECT: &[&str] = &[
    "admin.commandURL",
    "admin.httpVersion",
    "admin.idleTimeout",
    "admin.rateLimiterIntervalInMS",
    "admin.restore.enabled",
    "admin.snapshot.enabled",
    "bitHashCacheSize",
    "clientPortListenBacklog",
    "clientTcpKeepAlive",
    "cnxTimeout",
    "commitProcessor.*",
    "connectToLearnerMasterLimit",
    "connection_throttle_*",
    "electionPortBindRetry",
    "enableEagerACLCheck",
    "fastleader.*",
    "flushDelay",
    "follower.skipLearnerRequestToNextProcessor",
    "forceSync",
    "forward_learner_requests_to_commit_processor_disabled",
    "fsync.warningthresholdms",
    "intBufferStartingSizeBytes",
    "jvm.pause.*",
    "largeRequestMaxBytes",
    "leader.*",
    "leaderConnectDelayDuringRetryMs",
    "learner.*",
    "localSessionsUpgradingEnabled",
    "maxBatchSize",
    "maxGetChildrenResponseCacheSize",
    "maxInProcessingDeadWatchers",
    "maxResponseCacheSize",
    "maxWriteQueuePollTime",
    "messageTracker.*",
    "metricsProvider.*",
    "multiAddress.*",
    "netty.*",
    "nio.*",
    "observer.*",
    "observerMaster.sizeLimit",
    "pathStats.*",
    "quorum.cnxn.threads.size",
    "quorumCnxnTimeoutMs",
    "readonlymode.enabled",
    "request_*",
    "serializeLastProcessedZxid.enabled",
    "serverCnxnFactory",
    "skipACL",
    "snapshot.compression.method",
    "snapshot.trust.empty",
    "syncEnabled",
    "tcpKeepAlive",
    "txnLogSizeLimitInKb",
    "watchManagerName",
    "watcherClean*",
    "znode.container.*",
];

/// The problem, if any, with a key that is not among the keys in `read`.
pub(super) fn judge(key: &str, value: &str, read: &[&'static str]) -> Option<Cause> {
    // People copy JVM properties into the file whole, and expect them to work.
    let bare = key.trim_start_matches("-D").trim_start_matches("zookeeper.");
    let has_value =
        |(name, usual): &(&str, &str)| *name == bare && usual.eq_ignore_ascii_case(value);
    if HARMLESS.iter().chain(UNIMPLEMENTED).any(has_value) {
        return None;
    }
    if UNIMPLEMENTED.iter().any(|(name, _)| name.eq_ignore_ascii_case(bare)) {
        return Some(Cause::Unimplemented(key.into()));
    }
    // `false` turns a protection off, except for the digest provider, where it disables a login
    // method.
    let off = value.eq_ignore_ascii_case("false") && key != "DigestAuthenticationProvider.enabled";
    if let Some(right) = spelling(read, bare).filter(|_| spelling(SECURITY, bare).is_some() && !off)
    {
        let found = key.into();
        return Some(if bare == key {
            Cause::WrongCase { found, key: right }
        } else {
            Cause::Prefixed { found, key: right }
        });
    }
    if spelling(SECURITY, bare).is_some() {
        return (!off).then(|| Cause::Security(key.into()));
    }
    if spelling(OTHER_QUORUMS, key).is_some() {
        return Some(Cause::OtherQuorum(key.into()));
    }
    if bare != key && bare.ends_with(".autocreate") && off {
        return Some(Cause::Prefixed { found: key.into(), key: bare.into() });
    }
    let known = [read, NO_EFFECT];
    match known.into_iter().find_map(|patterns| spelling(patterns, key)) {
        Some(right) if right != key => Some(Cause::WrongCase { found: key.into(), key: right }),
        Some(_) if off && key.to_lowercase().ends_with("enabled") && key != "syncEnabled" => None,
        Some(_) => Some(Cause::NoEffect(key.into())),
        None => Some(Cause::Unknown(key.into())),
    }
}

/// `key`, in the letter case of the first pattern that matches it case-insensitively.
fn spelling(patterns: &[&str], key: &str) -> Option<String> {
    patterns.iter().find_map(|pattern| {
        let start = pattern.trim_end_matches('*');
        let (head, tail) = key.split_at_checked(start.len())?;
        let matches = head.eq_ignore_ascii_case(start) && (tail.is_empty() || start != *pattern);
        matches.then(|| format!("{start}{tail}"))
    })
}
