//! The part of `srvr` and `mntr` that a node knows by itself. The daemon adds traffic and time.

use zabscope_zab::{Phase, State, Status};

use crate::node::Node;

/// The whole answer of a server that does not serve.
pub const NOT_SERVING: &str = "This ZooKeeper instance is not currently serving requests\n";

/// The server's mode as `srvr` prints it, or `looking`.
pub fn mode(node: &Node) -> &'static str {
    match node.state() {
        _ if node.config().is_standalone() => "standalone",
        State::Looking => "looking",
        State::Leading => "leader",
        State::Following => "follower",
        State::Observing => "observer",
    }
}

/// Counts the root twice, as Apache does, because people compare this figure across members.
pub fn znode_count(node: &Node) -> u64 {
    node.service().database().tree().node_count() + 1
}

/// How many of a leader's observers, or of its followers, have finished their sync.
pub fn synced(status: &Status, observers: bool) -> u64 {
    let synced = status.learners.iter().filter(|each| each.phase == Phase::Broadcast);
    synced.filter(|each| each.observer == observers).count() as u64
}

/// The lines of `srvr` that follow those about traffic.
pub fn srvr(node: &Node) -> String {
    let (zxid, mode, nodes) = (node.history().applied(), mode(node), znode_count(node));
    format!("Zxid: {zxid:#x}\nMode: {mode}\nNode count: {nodes}\n")
}

/// The lines of `mntr` that follow the version.
pub fn mntr(node: &Node) -> String {
    let mut text = format!("zk_server_state\t{}\n", mode(node));
    if !node.config().is_standalone() {
        let state = node.state().to_string().to_lowercase();
        let phase = if node.is_serving() { " - broadcast" } else { "" };
        text += &format!("zk_peer_state\t{state}{phase}\n");
    }
    text
}
