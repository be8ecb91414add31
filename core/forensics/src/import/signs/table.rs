//! Every line that tells of trouble, in the wordings of Apache 3.4 to 3.9 and of zabscope.
//!
//! A row applies to a record if any of its phrases is in the message or its exceptions. The first
//! row that applies is the only one read, so a root cause comes before whatever reports it.
//! `tests/cases/signs.txt` has a sample for each row.

use zabscope_node::{Loss, Port};
use zabscope_trace::observed::Trouble::*;
use zabscope_trace::observed::{Sign, Trouble};

use super::operands::{self as read, Found};

pub struct Row {
    pub phrases: &'static [&'static str],
    /// The record must have one of these too, unless there are none.
    pub context: &'static [&'static str],
    pub meaning: Meaning,
}

pub enum Meaning {
    /// The record looks alarming, but does not keep an ensemble from serving.
    Harmless,
    Is(Sign),
    Read(fn(Found) -> Option<Vec<Sign>>),
}

type Phrases = &'static [&'static str];

const fn row(phrases: Phrases, meaning: Meaning) -> Row {
    Row { phrases, context: &[], meaning }
}

const fn harmless(phrases: Phrases) -> Row {
    row(phrases, Meaning::Harmless)
}

const fn sign(sign: Sign, phrases: Phrases) -> Row {
    row(phrases, Meaning::Is(sign))
}

const fn trouble(trouble: Trouble, phrases: Phrases) -> Row {
    row(phrases, Meaning::Is(Sign::Trouble(trouble)))
}

const fn reading(read: fn(Found) -> Option<Vec<Sign>>, phrases: Phrases) -> Row {
    row(phrases, Meaning::Read(read))
}

impl Row {
    const fn within(mut self, context: Phrases) -> Self {
        self.context = context;
        self
    }
}

const STOPS: Phrases = &["exiting abnormally", "Unable to load database", "Exception in thread"];
const LOSES_LEADER: Phrases = &["Exception when following", "Exception when observing"];
const TIMES_OUT: Phrases = &["SocketTimeoutException"];

#[rustfmt::skip]
pub static TABLE: &[Row] = &[
    // The process and its host. The JVM translates the system's messages.
    trouble(NoThreads, &["unable to create new native thread", "unable to create native thread", "pthread_create failed", "Cannot create worker GC thread", "Cannot create GC thread"]),
    trouble(OutOfMemory, &["OutOfMemoryError", "insufficient memory for the Java", "Could not reserve enough space"]),
    trouble(TooManyFiles, &["Too many open files", "打开的文件过多"]),
    sign(Sign::DiskFull, &["No space left on device", "Disk quota exceeded", "not enough space on the disk", "设备上没有空间", "磁盘空间不足"]),
    trouble(DiskError, &["Input/output error", "Stale file handle", "Structure needs cleaning", "输入/输出错误"]),

    // What is about one client, a client's own log, or an option that the server does without
    trouble(NotServing, &["ZooKeeperServer not running"]),
    trouble(TooManyConnections, &["Too many connections"]),
    harmless(&["connection to the secure client port", "connection to the client port", "connection to the HTTP port from"]),
    trouble(TlsExpired, &["its certificate has expired", "its certificate is not valid yet"]),
    trouble(TlsName, &["its certificate is for another host"]),
    trouble(TlsUntrusted, &["its certificate is not trusted", "it has shown no certificate"]),
    trouble(TlsRefused, &["it has refused our certificate"]),
    trouble(TlsMixed, &["it does not use TLS"]),
    // Unlike other failed handshakes of clients, this one is about the server's own certificate.
    trouble(TlsExpired, &["Received fatal alert: certificate_expired"]),
    harmless(&["Unsuccessful handshake", "NotSslRecordException", "Exception caught", "close of session", "Close of session", "Client failed to SASL", "Len error"]),
    harmless(&["SASL configuration failed", "with Zookeeper Quorum member failed", "KeeperErrorCode = ConnectionLoss", "closing socket connection and attempting", "Closing socket connection. Attempting"]),
    harmless(&["not starting JettyAdminServer", "Unable to start JettyAdminServer", "Unable to register log4j", "Failed to register with JMX", "log4j:"]),

    // Starting
    trouble(WrongJava, &["UnsupportedClassVersionError", "Unsupported major.minor version", "NoSuchMethodError", "\"anyController\" is null"]),
    trouble(MissingClass, &["Could not find or load main class", "NoClassDefFoundError", "ClassNotFoundException", "找不到或无法加载主类"]),
    sign(Sign::MyidMissing, &["myid file is missing", "myid cannot be read"]),
    trouble(BadMyid, &[" is not a number"]).within(&["serverid "]),
    reading(read::unlisted_id, &["My id "]).within(&[" not in the peer list"]),
    trouble(BadServerLine, &["Address unresolved: ", "does not have the form", "Missing election port", "Unrecognised peertype", "must be different! Please update"]),
    trouble(InvalidConfig, &["Invalid config, exiting", "Invalid arguments, exiting", "ConfigException"]),
    trouble(RunsStandalone, &["no quorum defined in config", "only one server specified"]),
    trouble(AdminPort, &["Unable to start AdminServer, exiting"]),
    trouble(AdminPort, &["Problem starting AdminServer"]).within(&["ZooKeeperServerMain."]),
    // A member of an ensemble goes on without it.
    harmless(&["Problem starting AdminServer"]),
    trouble(TlsNeedsNetty, &["SSL isn't supported in NIOServerCnxn"]),
    trouble(TlsStore, &["Failed to create KeyManager", "Failed to create TrustManager", "keystore password was incorrect", "Keystore was tampered", "Invalid keystore format", "SSLContextException", "Couldn't find X509"]),
    trouble(SaslLogin, &["LoginException", "because SASL configuration did not allow", "JAAS configuration section", "Failed to initialize authentication mechanism"]),

    // Opening ports
    reading(|it| read::cannot_listen(Port::Election, it), &["Exception while listening", "cannot open the election port"]),
    reading(|it| read::cannot_listen(Port::Quorum, it), &["Couldn't bind to", "cannot open the quorum port"]),
    trouble(ListenerDied, &["As I'm leaving the listener thread", "Leaving listener thread for address"]),
    reading(|it| read::cannot_listen(Port::Quorum, it), &["Leader failed to initialize any of the following sockets"]),
    reading(|it| read::cannot_listen(Port::Client, it), &["cannot open the client port"]),
    reading(|it| read::cannot_listen(Port::Client, it.without_rest()), &["BindException", "Unresolved address", "NativeIoException: bind"]).within(STOPS),
    reading(|it| read::cannot_listen(Port::Quorum, it.without_rest()), &["BindException"]).within(&["Leader.<init>", "makeLeader("]),
    reading(|it| read::binds(Port::Client, it), &["binding to port "]),
    reading(|it| read::binds(Port::Election, it), &["My election bind port: "]),

    // Loading and writing data
    trouble(DirectoriesSwapped, &["Log directory has snapshot files", "Snapshot directory has log files", "this file would be ignored, because dataDir"]),
    trouble(MissingDirectory, &["Missing data directory", "Missing snap directory", "and datadir.autocreate is false"]),
    trouble(Unwritable, &["Cannot write to data directory", "Cannot write to snap directory", "Unable to create data directory", "Unable to create snap directory", "Unable to access datadir", "Error writing next dynamic config file", "Read-only file system", "Permission denied", "AccessDeniedException", "Access is denied", "权限不够", "拒绝访问"]),
    // The reason is in the host's language.
    trouble(Unwritable, &["FileOutputStream.open", "Epoch.tmp ("]).within(&["FileNotFoundException"]),
    trouble(MaxBuffer, &["Unreasonable length"]),
    reading(read::epochs_disagree, &["The current epoch, ", "The accepted epoch, "]),
    trouble(EpochFile, &["Found null in ", "Found  in ", "Epoch.tmp"]),
    harmless(&["This should only be allowed during upgrading"]),
    sign(Sign::NoSnapshot, &["No snapshot found, but there are log entries"]),
    trouble(BadSnapshot, &["problem reading snap file"]),
    reading(|_| Some(vec![Sign::CannotLoad, Sign::EndOfFile]), &["EOFException"]).within(STOPS),
    sign(Sign::CannotLoad, &["Unable to load database", "Unable to run quorum server", "CRC check failed", "has invalid magic number", "Not able to find valid snapshots", "Failed to process transaction type", "Invalid Datatree"]),
    trouble(DigestMismatch, &["First digest mismatch", "the digest of this server's tree differs"]),
    reading(read::slow_fsync, &["fsync-ing the write ahead log in ", "an fsync of the log"]),
    reading(read::pause, &["pause of approximately "]),
    sign(Sign::LostData(Loss::Damaged), &["take its data: its files were damaged"]),
    sign(Sign::LostData(Loss::Emptied), &["take its data: it is empty, though"]),
    sign(Sign::LostData(Loss::NoDatabase), &["take its data: it is empty, and"]),

    // Authenticating a peer
    trouble(TlsExpired, &["CertificateExpiredException", "CertificateNotYetValidException", "certificate_expired", "validity check failed"]),
    trouble(TlsName, &["doesn't match any of the subject alternative names", "doesn't match common name", "Failed to verify both host address", "Failed to verify hostname", "No subject alternative"]),
    // Apache goes on to try the host's name.
    harmless(&["Failed to verify host address"]),
    trouble(TlsUntrusted, &["unable to find valid certification path", "PKIX path", "unknown_ca", "Empty client certificate chain", "Empty server certificate chain", "null cert chain", "Extended key usage does not permit"]),
    trouble(TlsRefused, &["certificate_unknown", "bad_certificate"]),
    trouble(TlsMixed, &["nrecognized SSL message", "Blocked insecure connection"]),
    trouble(TlsHandshake, &["SSLHandshakeException", "SSLProtocolException"]),
    trouble(SaslMissing, &["Learner not trying to authenticate"]),
    harmless(&["Maintaining learner connection despite"]),
    trouble(SaslRejected, &["Authentication failed against server", "Failed to authenticate using SASL", "not found in list of DIGEST-MD5", "is not authorized to connect", "SaslException"]),

    // The election port
    reading(read::cannot_dial, &["Cannot open channel to ", "Cannot open secure channel to ", "cannot reach the election port of S"]),
    reading(read::unknown_host, &["Failed to resolve address: ", "UnknownHostException: ", "Unable to canonicalize address "]),
    reading(read::hung_up, &["Have smaller server identifier"]),
    reading(read::no_call_back, &["has reached S"]),
    reading(read::caller, &["Received connection request "]),
    sign(Sign::OwnId, &["from a server with our own ID", "which claims our own id"]),
    reading(read::foreign_id, &["Connection broken for id ", "Invalid server id: ", "non-cluster member sid ", "non-cluster member ", "non-quorum member sid ", "Got unrecognized protocol version "]),
    sign(Sign::Stray, &["Initial message parsing error", "Unreasonable buffer length"]),

    // Discovery and sync
    reading(read::leader_behind, &["Leaders epoch, ", ": its epoch "]),
    reading(read::leader_behind_in_hex, &["Proposed leader epoch "]),
    trouble(AnotherEnsemble, &["belongs to an ensemble that was started from empty disks"]),
    trouble(NewerConfig, &["has a later activated configuration"]),
    trouble(FollowerAhead, &["Follower is ahead of the leader"]),
    trouble(LeaderUnlisted, &["Couldn't find the leader with id"]),
    trouble(StrayOnQuorumPort, &["is not FOLLOWERINFO or OBSERVERINFO"]),
    trouble(HistoryMisfit, &["Not able to truncate the log", "No log files found to truncate", "but next pending txn", "DIFF sync got proposal", "Got unexpected packet from leader", "Missing signature"]),
    trouble(SyncThrottled, &["too many concurrent sync", "too many concurrent snapshots"]),
    sign(Sign::LeaderUnreachable, &["Failed connect to ", " tries=", "exceeded on retries", ".connectToLeader(", "its quorum port cannot be reached"]),
    sign(Sign::NoLearners, &["Timeout while waiting for epoch", "on the quorum port within initLimit"]),
    trouble(SyncTimeout, &["Perhaps the initTicks need to be increased", "Timeout while waiting for NEWLEADER", "Waiting for a quorum of followers", "silent for initLimit"]),
    trouble(SyncTimeout, &[".syncWithLeader(", ".registerWithLeader("]).within(TIMES_OUT),
    sign(Sign::GettingSnapshot, &["Getting a snapshot from leader", "begins SNAP "]),

    // Broadcast
    sign(Sign::AckOverdue, &["due to transaction timeout", " is unacknowledged after "]),
    sign(Sign::Rollover, &["have rolled over", "counter would roll over"]),
    trouble(LeaderSilent, LOSES_LEADER).within(TIMES_OUT),
    trouble(LeaderSilent, &["silent for syncLimit"]),
    trouble(LeaderClosed, LOSES_LEADER).within(&["EOFException", "SocketException"]),
    trouble(FollowerSilent, &["while sock still open", "Unexpected exception in LearnerHandler"]).within(TIMES_OUT),
    trouble(LostFollowers, &["Not sufficient followers synced", " followers, need ", "it lost its majority"]),

    reading(|it| read::setting(Sign::TickMs, it), &["tickTime set to "]),
    reading(|it| read::setting(Sign::InitLimit, it), &["initLimit set to "]),
    reading(|it| read::setting(Sign::SyncLimit, it), &["syncLimit set to "]),

    // Whatever else ends a server
    trouble(Fatal, &["exiting abnormally", "Severe unrecoverable error", "Exception in thread \"main\"", "Error occurred during initialization", "Could not create the Java Virtual Machine", "A fatal error has been detected", "JVM should exit with code", "Exception thrown by the agent", ". Exiting"]),
    trouble(Fatal, &[" died"]).within(&["Thread["]),
    reading(read::exit, &["Exiting JVM with code "]),
    reading(read::last_words, &["error: "]),
];
