//! Four-letter words: a question in the first four bytes on the client port, answered in text.

use std::sync::Arc;

use zabscope_core::State;

use super::{Driver, Handle};
use crate::config::ServerConfig;

/// All that Apache knows. Any other four bytes are the length of a frame.
const WORDS: [&str; 18] = [
    "conf", "cons", "crst", "dirs", "dump", "envi", "gtmk", "hash", "isro", "mntr", "ruok", "srst",
    "srvr", "stat", "stmk", "wchc", "wchp", "wchs",
];
const NOT_SERVING: &str = "This ZooKeeper instance is not currently serving requests\n";

pub fn recognise(bytes: &[u8]) -> Option<&'static str> {
    WORDS.into_iter().find(|word| word.as_bytes() == bytes)
}

/// `None` if the server is stopping.
pub async fn answer(word: &str, config: Arc<ServerConfig>, driver: &Handle) -> Option<String> {
    match word {
        _ if !config.whitelist.allows(word) => {
            Some(format!("{word} is not executed because it is not in the whitelist.\n"))
        }
        "ruok" => Some("imok".to_owned()),
        "srvr" => driver.ask(|driver| srvr(driver)).await,
        _ => Some(format!("{word} is not implemented by zabscope.\n")),
    }
}

fn srvr(driver: &Driver) -> String {
    let Driver { node, clients, .. } = driver;
    if !node.is_serving() {
        return NOT_SERVING.to_owned();
    }
    let mode = match node.state() {
        _ if node.config().is_standalone() => "standalone",
        State::Leading => "leader",
        State::Observing => "observer",
        State::Following | State::Looking => "follower",
    };
    let traffic = clients.traffic;
    let mean_ms = traffic.total_latency.as_secs_f64() * 1e3 / traffic.answered.max(1) as f64;
    format!(
        "Zookeeper version: 3.8.0-zabscope-{version}\n\
         Latency min/avg/max: {min}/{mean_ms:.4}/{max}\n\
         Received: {received}\nSent: {sent}\nConnections: {connections}\n\
         Outstanding: {outstanding}\nZxid: {zxid:#x}\nMode: {mode}\nNode count: {nodes}\n",
        version = env!("CARGO_PKG_VERSION"),
        min = traffic.min_latency.unwrap_or_default().as_millis(),
        max = traffic.max_latency.as_millis(),
        received = traffic.received,
        sent = traffic.sent,
        // As in Apache, the connection that asks is one of them.
        connections = clients.iter().len() + 1,
        outstanding = clients.iter().map(|(_, client)| client.outstanding()).sum::<usize>(),
        zxid = node.history().applied(),
        nodes = node.service().database().tree().node_count(),
    )
}
