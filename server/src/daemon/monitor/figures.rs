//! The figures that both `mntr` and `/metrics` give, under Apache's names where it has them.

use zabscope_node::words::{mode, synced, znode_count};
use zabscope_node::{Node, Status};

use crate::daemon::Driver;
use crate::daemon::counts::Counts;
use crate::daemon::summary::Summary;

pub const CONNECTIONS: &str = "num_alive_connections";
/// Apache counts the connection of a four-letter word in that word's own answer.
pub const THE_ONE_ASKING: usize = 1;

pub struct Figure {
    pub name: &'static str,
    pub help: &'static str,
    pub value: Value,
}

pub enum Value {
    Gauge(f64),
    Counter(u64),
    Summary(Summary),
}

pub fn gauge(name: &'static str, value: u64, help: &'static str) -> Figure {
    Figure { name, help, value: Value::Gauge(value as f64) }
}

fn counter(name: &'static str, value: u64, help: &'static str) -> Figure {
    Figure { name, help, value: Value::Counter(value) }
}

pub fn all(driver: &Driver) -> Vec<Figure> {
    let status = driver.node.status();
    let mut figures = Vec::from(load(driver));
    figures.extend(contents(&driver.node));
    figures.extend(standing(driver, &status));
    if mode(&driver.node) == "leader" {
        figures.extend(leading(driver, &status));
    }
    figures.extend(history(&driver.counts));
    figures
}

fn load(Driver { clients, .. }: &Driver) -> [Figure; 7] {
    let (traffic, latency) = (clients.traffic, clients.traffic.latency);
    let mean = Value::Gauge((latency.mean() * 1e4).round() / 1e4);
    [
        Figure { name: "avg_latency", value: mean, help: "Mean ms from a request to its reply." },
        gauge("max_latency", latency.max as u64, "Most ms from a request to its reply."),
        gauge("min_latency", latency.min as u64, "Fewest ms from a request to its reply."),
        gauge("packets_received", traffic.received, "Frames from clients."),
        gauge("packets_sent", traffic.sent, "Frames to clients."),
        gauge(CONNECTIONS, clients.iter().len() as u64, "Client connections."),
        gauge("outstanding_requests", clients.outstanding() as u64, "Requests not yet answered."),
    ]
}

fn contents(node: &Node) -> [Figure; 6] {
    let service = node.service();
    let (database, tree) = (service.database(), service.database().tree());
    [
        gauge("znode_count", znode_count(node), "Znodes, counted as Apache does."),
        gauge("watch_count", service.watch_count(), "Watches set through this server."),
        gauge("ephemerals_count", tree.ephemeral_count(), "Ephemeral znodes."),
        gauge("approximate_data_size", tree.size(), "Bytes of all paths and data."),
        gauge("global_sessions", database.sessions().len() as u64, "Open sessions."),
        counter(
            "digest_mismatches_count",
            service.digest_mismatches(),
            "Transactions after which the tree was not as the leader foretold.",
        ),
    ]
}

pub fn uptime_ms(Driver { node, now, counts, .. }: &Driver) -> u64 {
    if node.is_serving() { (now.time - counts.serving_since).as_millis() as u64 } else { 0 }
}

fn standing(driver: &Driver, status: &Status) -> [Figure; 5] {
    let [current, accepted] = [status.current_epoch, status.accepted_epoch]
        .map(|epoch| epoch.unwrap_or_default().0.unsigned_abs());
    let voters = driver.node.config().members().voters.len() as u64;
    [
        gauge("serving", driver.node.is_serving().into(), "1 while clients are served."),
        gauge("uptime", uptime_ms(driver), "Ms since it last began to serve; 0 while it does not."),
        gauge("current_epoch", current, "The epoch of the last leader that it synced with."),
        gauge("accepted_epoch", accepted, "The highest epoch that it has promised."),
        gauge("quorum_size", voters, "Voters in the configuration."),
    ]
}

fn leading(driver: &Driver, status: &Status) -> [Figure; 4] {
    [
        gauge("learners", status.learners.len() as u64, "Followers and observers connected."),
        gauge(
            "synced_followers",
            synced(status, false),
            "Followers that have finished their sync.",
        ),
        gauge("synced_observers", synced(status, true), "Observers that have finished their sync."),
        gauge("leader_uptime", uptime_ms(driver), "Ms since it was established as leader."),
    ]
}

fn history(counts: &Counts) -> [Figure; 11] {
    let summary = |name, summary, help| Figure { name, help, value: Value::Summary(summary) };
    [
        counter("looking_count", counts.elections, "Elections begun."),
        summary("election_time", counts.election_time, "Ms from LOOKING to a decided vote."),
        summary("follower_sync_time", counts.sync_time, "Ms from that vote to serving a leader."),
        summary("unavailable_time", counts.unavailable_time, "Ms of each spell without serving."),
        counter("diff_count", counts.diffs, "Learners that it synced by DIFF."),
        counter("trunc_count", counts.truncs, "Learners that it synced by TRUNC."),
        counter("snap_count", counts.snaps, "Learners that it synced by SNAP."),
        summary("fsynctime", counts.fsync_time, "Ms of each fsync of the log."),
        counter("proposal_count", counts.proposals, "Transactions proposed as leader."),
        summary("proposal_latency", counts.proposal_latency, "Ms for a proposal to arrive here."),
        summary("quorum_ack_latency", counts.quorum_ack_latency, "Ms from proposal to commit."),
    ]
}
