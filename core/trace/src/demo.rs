//! What the demo and its own page say to each other. Unlike records, this has paths and data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use zabscope_node::{ServerId, SessionId, Zxid};

use crate::Fault;

/// What the page may `POST` to `/command`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DemoCommand {
    Start(ServerId),
    /// One client write through this server or, with `None`, through any serving server.
    Write(Option<ServerId>),
    Fault(Fault),
    /// Makes this server a voter. With `None`, starts a new server first.
    Add(Option<ServerId>),
    Remove(ServerId),
    /// Turns the steady load on or off.
    Load(bool),
    /// One line for the console, such as `set /a 1`.
    Console(String),
}

/// The answer to `POST /data`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DemoData {
    pub connect_string: String,
    pub is_loaded: bool,
    /// The console's latest commands, answers and watch events.
    pub console: Vec<String>,
    pub console_session: Option<SessionId>,
    /// Each running server's last report. The steady load's clients and node are left out.
    pub servers: BTreeMap<ServerId, Glimpse>,
}

/// A little of one server's data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glimpse {
    /// The watched and the lately written nodes, the most pressing first.
    pub znodes: Vec<GlimpsedZnode>,
    /// Whether it has no other nodes, apart from ZooKeeper's own.
    pub is_whole: bool,
    pub clients: Vec<GlimpsedClient>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GlimpsedZnode {
    pub path: String,
    /// The start of its data, or `…` if not everyone may read it. `None` if it does not exist.
    pub value: Option<String>,
    pub changed: Zxid,
    pub owner: Option<SessionId>,
    pub watchers: Vec<SessionId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GlimpsedClient {
    pub session: SessionId,
    /// The port that it connects from.
    pub port: u16,
    /// The opcode of the last request that was answered.
    pub last_op: Option<i32>,
}
