//! The numbers that requests and transactions share: operations and errors.

use std::fmt;

macro_rules! operations {
    ($($constant:ident = $number:literal $name:literal,)*) => {
        $(pub const $constant: i32 = $number;)*

        /// Apache's name for an operation.
        pub fn name(op: i32) -> Option<&'static str> {
            match op {
                $($constant => Some($name),)*
                _ => None,
            }
        }
    };
}

operations! {
    CREATE = 1 "create",
    DELETE = 2 "delete",
    EXISTS = 3 "exists",
    GET_DATA = 4 "getData",
    SET_DATA = 5 "setData",
    GET_ACL = 6 "getACL",
    SET_ACL = 7 "setACL",
    GET_CHILDREN = 8 "getChildren",
    SYNC = 9 "sync",
    PING = 11 "ping",
    GET_CHILDREN2 = 12 "getChildren2",
    CHECK = 13 "check",
    MULTI = 14 "multi",
    CREATE2 = 15 "create2",
    RECONFIG = 16 "reconfig",
    CHECK_WATCHES = 17 "checkWatches",
    REMOVE_WATCHES = 18 "removeWatches",
    CREATE_CONTAINER = 19 "createContainer",
    DELETE_CONTAINER = 20 "deleteContainer",
    CREATE_TTL = 21 "createTTL",
    MULTI_READ = 22 "multiRead",
    AUTH = 100 "auth",
    SET_WATCHES = 101 "setWatches",
    SASL = 102 "sasl",
    GET_EPHEMERALS = 103 "getEphemerals",
    GET_ALL_CHILDREN_NUMBER = 104 "getAllChildrenNumber",
    SET_WATCHES2 = 105 "setWatches2",
    ADD_WATCH = 106 "addWatch",
    WHO_AM_I = 107 "whoAmI",
    CREATE_SESSION = -10 "createSession",
    CLOSE_SESSION = -11 "closeSession",
    ERROR = -1 "error",
}

/// An error code. Not an enum, because an Apache leader may send a code that we never use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code(pub i32);

macro_rules! codes {
    ($($constant:ident = $number:literal $name:literal,)*) => {
        impl Code {
            $(pub const $constant: Self = Self($number);)*
        }

        impl fmt::Display for Code {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match *self {
                    $(Self::$constant => f.write_str($name),)*
                    Self(other) => write!(f, "error {other}"),
                }
            }
        }
    };
}

codes! {
    OK = 0 "Ok",
    RUNTIME_INCONSISTENCY = -2 "RuntimeInconsistency",
    MARSHALLING_ERROR = -5 "MarshallingError",
    UNIMPLEMENTED = -6 "Unimplemented",
    BAD_ARGUMENTS = -8 "BadArguments",
    NEW_CONFIG_NO_QUORUM = -13 "NewConfigNoQuorum",
    RECONFIG_IN_PROGRESS = -14 "ReconfigInProgress",
    NO_NODE = -101 "NoNode",
    NO_AUTH = -102 "NoAuth",
    BAD_VERSION = -103 "BadVersion",
    NO_CHILDREN_FOR_EPHEMERALS = -108 "NoChildrenForEphemerals",
    NODE_EXISTS = -110 "NodeExists",
    NOT_EMPTY = -111 "NotEmpty",
    SESSION_EXPIRED = -112 "SessionExpired",
    INVALID_ACL = -114 "InvalidACL",
    AUTH_FAILED = -115 "AuthFailed",
    SESSION_MOVED = -118 "SessionMoved",
    NO_WATCHER = -121 "NoWatcher",
    RECONFIG_DISABLED = -123 "ReconfigDisabled",
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Code {}
