//! `/commands`: the commands of Apache's AdminServer that only read, in its JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use zabscope_node::model::member::Member;
use zabscope_node::model::roster::Listing;
use zabscope_node::service::WatchCounts;
use zabscope_node::words::{NOT_SERVING, mode, synced, znode_count};
use zabscope_node::{Port, State};

use super::clients::{self, grouped};
use super::{figures, host, words};
use crate::config::{Address, ServerConfig};
use crate::daemon::{Driver, Handle};

/// The names of each command, with Apache's main one first.
const NAMES: [&[&str]; 19] = [
    &["configuration", "conf", "config"],
    &["connections", "cons"],
    &["dirs"],
    &["dump"],
    &["environment", "env", "envi"],
    &["get_trace_mask", "gtmk"],
    &["hash"],
    &["is_read_only", "isro"],
    &["leader", "lead"],
    &["monitor", "mntr"],
    &["observers", "obsr"],
    &["ruok"],
    &["server_stats", "srvr"],
    &["stats", "stat"],
    &["voting_view"],
    &["watch_summary", "wchs"],
    &["watches", "wchc"],
    &["watches_by_path", "wchp"],
    &["zabstate"],
];
/// These show paths or session ids, which nothing else on this port does. So, unlike in Apache, they
/// need the whitelist too.
const GUARDED: [&str; 4] = ["cons", "dump", "wchc", "wchp"];

pub fn routes(config: Arc<ServerConfig>, driver: Handle<Driver>) -> Router {
    let link = |names: &[&str]| format!("<a href=\"/commands/{0}\">{0}</a>\n<br/>\n", names[0]);
    let index = get(async move || Html(NAMES.map(link).concat()));
    let command = async move |Path(name): Path<String>| {
        let names = NAMES.iter().find(|names| names.contains(&&*name));
        let answer = match names {
            Some(names) => {
                answer(names, config, &driver).await.ok_or(StatusCode::SERVICE_UNAVAILABLE)?
            }
            None => Err(format!("Unknown command: {name}")),
        };
        // As in Apache, an error comes with status 200.
        let (error, mut answer) = (json!(answer.as_ref().err()), answer.unwrap_or_default());
        (answer["command"], answer["error"]) =
            (names.map_or(&*name, |names| names[0]).into(), error);
        Ok::<_, StatusCode>(Json(answer))
    };
    Router::new()
        .route("/commands", index.clone())
        .route("/commands/", index)
        .route("/commands/{name}", get(command))
}

/// `None` if the server is stopping.
async fn answer(
    names: &[&'static str],
    config: Arc<ServerConfig>,
    driver: &Handle<Driver>,
) -> Option<Result<Value, String>> {
    if let Some(word) =
        GUARDED.iter().find(|word| names.contains(word) && !config.whitelist.allows(word))
    {
        return Some(Err(format!("{word} is not in 4lw.commands.whitelist")));
    }
    let name = names[0];
    let answer = match name {
        "environment" => Some(spawn_blocking(host::environment).await.ok()?.into_iter().collect()),
        "get_trace_mask" => Some(json!({ "tracemask": 0 })),
        "zabstate" => Some(driver.ask(move |d| zab_state(d, &config)).await?),
        "monitor" => {
            let of_host = spawn_blocking(move || host::figures(&config)).await.ok()?;
            Some(driver.ask(|d| monitor(d, of_host)).await?)
        }
        "configuration" | "dirs" | "server_stats" | "stats" => {
            let dirs = host::directories(&config).await?;
            driver
                .ask(move |d| d.node.is_serving().then(|| with_disks(name, d, &config, dirs)))
                .await?
        }
        _ => driver.ask(move |d| d.node.is_serving().then(|| of_node(name, d))).await?,
    };
    Some(answer.ok_or(NOT_SERVING.trim_end().to_owned()))
}

fn of_node(name: &str, driver: &Driver) -> Value {
    let (node, service) = (&driver.node, driver.node.service());
    let listing = || Listing::of(&node.config().membership.active);
    let watches = || clients::data_watches(driver).map(|(session, path)| (session.0, path));
    match name {
        "connections" => {
            json!({ "connections": connections(driver, false, true), "secure_connections": connections(driver, true, true) })
        }
        "dump" => {
            let ends = service.session_ends().map(|(at, id)| (clients::wall_ms(driver, at), id.0));
            let (sessions, tree) = (service.database().sessions(), service.database().tree());
            let owned =
                sessions.flat_map(|(id, _)| tree.ephemerals(id).map(move |path| (id.0, &**path)));
            json!({ "expiry_time_to_session_ids": grouped(ends), "session_id_to_ephemeral_paths": grouped(owned) })
        }
        "hash" => {
            json!({ "digests": [{ "zxid": node.history().applied().0, "digest": service.database().digest() }] })
        }
        "is_read_only" => json!({ "read_only": false }),
        "leader" => {
            let leader = node
                .status()
                .vote
                .map(|vote| vote.leader)
                .filter(|_| !node.config().is_standalone());
            let host =
                leader.and_then(|id| Some(listing().servers.remove(&id)?.host)).unwrap_or_default();
            json!({ "is_leader": mode(node) == "leader", "leader_id": leader.map_or(-1, |id| id.0), "leader_ip": host })
        }
        "observers" => {
            let status = node.status();
            let observers =
                status.learners.iter().filter(|it| it.observer).map(|it| json!({ "sid": it.id }));
            json!({ "synced_observers": synced(&status, true), "observers": Value::from_iter(observers) })
        }
        "voting_view" => {
            let voters = listing().servers.into_iter().filter(|(_, member)| !member.observer);
            json!({ "current_config": BTreeMap::from_iter(voters.map(|(id, it)| (id.0, voter(&it)))) })
        }
        "watch_summary" => {
            let WatchCounts { connections, paths, watches } = service.data_watch_counts();
            json!({ "num_connections": connections, "num_paths": paths, "num_total_watches": watches })
        }
        "watches" => json!({ "session_id_to_watched_paths": grouped(watches()) }),
        "watches_by_path" => {
            json!({ "path_to_session_ids": grouped(watches().map(|(id, path)| (path, id))) })
        }
        _ => json!({}),
    }
}

fn voter(member: &Member) -> Value {
    json!({
        "server_addresses": [member.address(Port::Quorum).to_string()],
        "election_addresses": [member.address(Port::Election).to_string()],
        "client_address": member.client.as_ref().map(Address::to_string).unwrap_or_default(),
        "learner_type": "participant",
    })
}

fn with_disks(
    name: &str,
    driver: &Driver,
    config: &ServerConfig,
    dirs: [(PathBuf, u64); 2],
) -> Value {
    let (Driver { node, clients, counts, .. }, [(data_dir, data_size), (log_dir, log_size)]) =
        (driver, dirs);
    if name == "dirs" {
        return json!({ "datadir_size": data_size, "logdir_size": log_size });
    } else if name == "configuration" {
        return json!({
            "client_port": config.client_address(driver.own_line().as_ref()).map_or(-1, |it| i32::from(it.port)),
            "data_dir": data_dir.display().to_string(),
            "data_log_dir": log_dir.display().to_string(),
            "tick_time": node.config().tick.as_millis(),
            "max_client_cnxns": config.service.max_client_cnxns,
            "min_session_timeout": config.service.min_session_timeout.as_millis(),
            "max_session_timeout": config.service.max_session_timeout.as_millis(),
            "server_id": node.config().id,
            "client_port_listen_backlog": -1,
        });
    }
    let (traffic, latency) = (clients.traffic, clients.traffic.latency);
    let mut stats = json!({
        "version": *host::VERSION,
        "read_only": false,
        "node_count": znode_count(node),
        "server_stats": {
            "packets_sent": traffic.sent,
            "packets_received": traffic.received,
            "server_state": mode(node),
            "outstanding_requests": clients.outstanding(),
            "min_latency": latency.min as u64,
            "avg_latency": latency.mean(),
            "max_latency": latency.max as u64,
            "data_dir_size": data_size,
            "log_dir_size": log_size,
            "last_processed_zxid": node.history().applied().0,
            "num_alive_client_connections": clients.iter().len(),
            "uptime": figures::uptime_ms(driver),
        },
    });
    if mode(node) == "leader" {
        let [last, min, max] = words::proposal_sizes(counts.proposal_size).map(|size| size as i64);
        stats["proposal_stats"] =
            json!({ "last_buffer_size": last, "min_buffer_size": min, "max_buffer_size": max });
    }
    if name == "stats" {
        stats["connections"] = connections(driver, false, false);
        stats["secure_connections"] = connections(driver, true, false);
    }
    stats
}

fn connections(driver: &Driver, encrypted: bool, detailed: bool) -> Value {
    let alike =
        clients::connections(driver).filter(|(client, ..)| client.is_encrypted() == encrypted);
    let each = alike.map(|(client, session, _)| {
        let (last, latency) = (&client.last_answer, client.traffic.latency);
        let brief = [
            ("remote_socket_address", json!(client.address)),
            ("interest_ops", u8::from(!client.is_held()).into()),
            ("outstanding_requests", client.outstanding().into()),
            ("packets_received", client.traffic.received.into()),
            ("packets_sent", client.traffic.sent.into()),
        ];
        let details = [
            ("session_id", session.session.0.into()),
            ("last_operation", last.op.map_or("SESS", clients::abbreviation).into()),
            ("established", client.connected_ms.into()),
            ("session_timeout", session.timeout_ms.into()),
            ("last_cxid", last.xid.into()),
            ("last_zxid", last.zxid.0.into()),
            ("last_response_time", clients::wall_ms(driver, last.at).into()),
            ("last_latency", (latency.last as u64).into()),
            ("min_latency", (latency.min as u64).into()),
            ("avg_latency", (latency.mean() as u64).into()),
            ("max_latency", (latency.max as u64).into()),
        ];
        Value::from_iter(brief.into_iter().chain(details.into_iter().filter(|_| detailed)))
    });
    each.collect()
}

/// The lines of `mntr`, which this command gives without a leader too.
fn monitor(driver: &Driver, of_host: Vec<figures::Figure>) -> Value {
    let text = words::mntr(driver, of_host, 0);
    let figures = text.lines().filter_map(|line| line.strip_prefix("zk_")?.split_once('\t'));
    figures
        .map(|(name, value)| (name, value.parse().map_or_else(|_| value.into(), Value::Number)))
        .collect()
}

fn zab_state(driver: &Driver, config: &ServerConfig) -> Value {
    let (node, zxid) = (&driver.node, driver.node.history().applied());
    let Some(own) =
        driver.own_line().filter(|_| node.is_serving() && !node.config().is_standalone())
    else {
        return json!({ "voting": false, "zabstate": "" });
    };
    let address = |port| {
        let Address { host, port: number } = own.address(port);
        let one = own.address(port).to_string();
        json!({ "empty": false, "one": one, "all_addresses": [one], "all_host_strings": [host], "all_ports": [number] })
    };
    json!({
        "myid": node.config().id,
        "is_leader": node.state() == State::Leading,
        "quorum_address": address(Port::Quorum),
        "election_address": address(Port::Election),
        "client_address": config.client_address(driver.own_line().as_ref()).map(|it| it.to_string()),
        "voting": node.config().is_voter(),
        "last_zxid": format!("{zxid:#x}"),
        "zab_epoch": zxid.epoch(),
        "zab_counter": zxid.counter(),
        "zabstate": "broadcast",
    })
}
