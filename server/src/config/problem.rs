//! What can be wrong with a configuration, and whether it affects zabscope, Apache or both.

use std::fmt;
use std::path::PathBuf;

use zabscope_node::ServerId;

use zabscope_node::model::member::Malformed;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is larger than {0} KiB, the limit for a configuration file")]
    TooLarge(u64),
    #[error("{0}")]
    Syntax(String),
    #[error(
        "{0:?} is no setting: write key=value in plain ASCII, start a comment with #, and save \
         the file as UTF-8"
    )]
    NotASetting(String),
    #[error("{key} must be {expected}, not {value:?}")]
    BadValue { key: String, value: String, expected: String },
    #[error("{0} has a backslash, which this format reads as an escape: write the path with /")]
    Backslash(String),
    #[error("{found} must be spelt {key}: letter case matters, and Apache would ignore it")]
    WrongCase { found: String, key: String },
    #[error("{0} is not set")]
    Missing(&'static str),
    #[error("{0}")]
    Contradiction(String),
    #[error("{0} must be written server.N, where N is that server's myid")]
    BadServerKey(String),
    #[error("{key}: {reason}")]
    BadServer { key: String, reason: Malformed },
    #[error("server.{id} already has another address, on line {first}: give each its own id")]
    RepeatedServer { id: ServerId, first: usize },
    #[error("server.{first} and server.{second} both use {address}")]
    SharedAddress { first: ServerId, second: ServerId, address: String },
    #[error("myid cannot be read ({0}): it must hold the N of this server's server.N line")]
    NoMyid(String),
    #[error("myid must hold a number alone on its first line, not {0:?}")]
    BadMyid(String),
    #[error("myid is {id}, but the only servers listed are {listed}")]
    UnlistedMyid { id: ServerId, listed: String },

    #[error(
        "{0} is a security setting that zabscope does not implement; remove it only if the \
         server may run without that protection"
    )]
    Security(String),
    #[error(
        "{0} changes what counts as a quorum; zabscope implements only group.N and weight.N, in \
         lower case and with weights up to 1000000"
    )]
    OtherQuorum(String),
    #[error(
        "{0} changes what peers or clients can expect, and zabscope does not implement it; \
         remove it from every member's file, or keep this member on Apache ZooKeeper"
    )]
    Unimplemented(String),
    #[error(
        "electionAlg={0} asks for an election over UDP, which ZooKeeper 3.6 removed. The server runs only \
         electionAlg=3: remove the line from every member's file. The simulator can show you 0, 1 and 2"
    )]
    OlderElection(i32),
    #[error("{needed_by} needs {key} in this file. zabscope cannot see a JVM's -D flags")]
    NoStore { key: &'static str, needed_by: &'static str },
    #[error("{found} protects nothing in this file, here or in Apache: write {key}")]
    Prefixed { found: String, key: String },
    #[error("{0} has more than one address, which zabscope does not implement: keep one")]
    ManyAddresses(String),

    #[error("starts with a byte order mark, which Apache misreads: save it as UTF-8 without one")]
    ByteOrderMark,
    #[error("Apache reads the comment after {0} as part of the value: move it to its own line")]
    TrailingComment(String),
    #[error("{0} has blanks that Apache does not ignore: remove them")]
    Blanks(String),
    #[error("{0} is not ASCII, and Apache reads this file as Latin-1: use \\u escapes")]
    NotAscii(String),

    #[error("{key} has another value on line {first}; this later one wins")]
    Repeated { key: String, first: usize },
    #[error("{0} is not a known setting, and is ignored")]
    Unknown(String),
    #[error("{0} has no effect in zabscope")]
    NoEffect(String),
    #[error("Apache ignores {0} in this file: give Java members -D{0} instead")]
    JvmOnly(&'static str),
    #[error("{key} is out of range, so {used} is used, as in Apache")]
    Adjusted { key: &'static str, used: String },
    #[error("server id {0} is outside 0 to 255, but session ids have one byte for it")]
    LargeId(ServerId),
    #[error("peerType disagrees with this server's own line, which wins")]
    PeerType,
    #[error("clientPort is not set, so this server takes no clients")]
    NoClientPort,
}

impl Cause {
    /// Whether zabscope refuses to start.
    pub fn is_error(&self) -> bool {
        self.verdict().0
    }

    /// Whether Apache would refuse the file, or run with something that its writer did not mean.
    pub fn breaks_apache(&self) -> bool {
        self.verdict().1
    }

    fn verdict(&self) -> (bool, bool) {
        use Cause::*;
        match self {
            Security(_)
            | OtherQuorum(_)
            | Unimplemented(_)
            | OlderElection(_)
            | NoStore { .. }
            | Prefixed { .. }
            | ManyAddresses(_) => (true, false),
            ByteOrderMark | TrailingComment(_) | Blanks(_) | NotAscii(_) => (false, true),
            Repeated { .. } | Unknown(_) | NoEffect(_) | JvmOnly(_) => (false, false),
            Adjusted { .. } | LargeId(_) | PeerType | NoClientPort => (false, false),
            _ => (true, true),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.iter().try_for_each(|line| write!(f, ", line {line}"))?;
        write!(f, ": {}", self.cause)
    }
}

/// Every reason why the server cannot start, one per line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct ConfigError(pub Vec<Problem>);

impl From<Problem> for ConfigError {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}
