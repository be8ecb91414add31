//! Four-letter words: a question in the first four bytes on the client port, answered in text.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::task::spawn_blocking;
use zabscope_node::model::roster;
use zabscope_node::service::WatchCounts;
use zabscope_node::words::{self, NOT_SERVING};

use super::figures::{self, Figure, Value};
use super::{clients, host};
use crate::config::ServerConfig;
use crate::daemon::net::Traffic;
use crate::daemon::summary::Summary;
use crate::daemon::{Driver, Handle};

/// All of Apache's words. Any other first four bytes are the length of a frame.
const WORDS: [&str; 18] = [
    "conf", "cons", "crst", "dirs", "dump", "envi", "gtmk", "hash", "isro", "mntr", "ruok", "srst",
    "srvr", "stat", "stmk", "wchc", "wchp", "wchs",
];
/// zabscope's own word, for `attach`. It needs no whitelisting: any client can read the member list
/// in `/zookeeper/config`, and the election port tells anyone the rest of the answer.
const INTRODUCE: &str = "zabs";

pub fn recognise(bytes: &[u8]) -> Option<&'static str> {
    WORDS.into_iter().chain([INTRODUCE]).find(|word| word.as_bytes() == bytes)
}

/// `None` if the server is stopping.
pub async fn answer(
    word: &str,
    config: Arc<ServerConfig>,
    driver: &Handle<Driver>,
) -> Option<String> {
    match word {
        INTRODUCE => driver.ask(|d| d.introduction()).await,
        _ if !config.whitelist.allows(word) => {
            Some(format!("{word} is not executed because it is not in the whitelist.\n"))
        }
        "ruok" => Some("imok".to_owned()),
        "isro" => driver.ask(|d| if d.node.is_serving() { "rw" } else { "null" }.to_owned()).await,
        "envi" => {
            let facts = spawn_blocking(host::environment).await.ok()?;
            Some(format!(
                "Environment:\n{}",
                facts.map(|(key, value)| format!("{key}={value}\n")).concat()
            ))
        }
        // The mask chooses what Apache logs at level TRACE. We have no such log, so it stays 0.
        "gtmk" | "stmk" => Some("0".to_owned()),
        "crst" => if_serving(driver, crst).await,
        "hash" => if_serving(driver, |d| hash(d)).await,
        "wchc" => if_serving(driver, |d| listed(watches(d))).await,
        "wchp" => {
            if_serving(driver, |d| listed(watches(d).map(|(session, path)| (path, session)))).await
        }
        "srvr" => if_serving(driver, |d| srvr(d, "")).await,
        "stat" => {
            if_serving(driver, |d| srvr(d, &format!("Clients:\n{}", clients::list(d, false)))).await
        }
        "cons" => if_serving(driver, |d| clients::list(d, true)).await,
        "dump" => if_serving(driver, |d| clients::dump(d)).await,
        "wchs" => if_serving(driver, |d| wchs(d)).await,
        "srst" => if_serving(driver, srst).await,
        // These look at the disk, which the driver must not wait for.
        "dirs" => {
            let [(_, data), (_, log)] = host::directories(&config).await?;
            if_serving(driver, move |_| format!("datadir_size: {data}\nlogdir_size: {log}\n")).await
        }
        "conf" => {
            let dirs = host::directories(&config).await?;
            if_serving(driver, move |d| conf(d, &config, dirs)).await
        }
        "mntr" => {
            let of_host = spawn_blocking(move || host::figures(&config)).await.ok()?;
            if_serving(driver, |d| mntr(d, of_host, figures::THE_ONE_ASKING)).await
        }
        _ => None,
    }
}

async fn if_serving(
    driver: &Handle<Driver>,
    answer: impl FnOnce(&mut Driver) -> String + Send + 'static,
) -> Option<String> {
    driver.ask(|d| if d.node.is_serving() { answer(d) } else { NOT_SERVING.to_owned() }).await
}

fn srvr(Driver { node, clients, counts, .. }: &Driver, client_list: &str) -> String {
    let (Traffic { received, sent, latency, .. }, mode) = (clients.traffic, words::mode(node));
    let mut text = format!(
        "Zookeeper version: {version}\n{client_list}\
         Latency min/avg/max: {min}/{mean:.4}/{max}\n\
         Received: {received}\nSent: {sent}\nConnections: {connections}\n\
         Outstanding: {outstanding}\n{standing}",
        version = *host::VERSION,
        min = latency.min.trunc(),
        mean = latency.mean(),
        max = latency.max.trunc(),
        connections = clients.iter().len() + figures::THE_ONE_ASKING,
        outstanding = clients.outstanding(),
        standing = words::srvr(node),
    );
    if mode == "leader" {
        let [last, min, max] = proposal_sizes(counts.proposal_size);
        text += &format!("Proposal sizes last/min/max: {last}/{min}/{max}\n");
    }
    text
}

pub fn proposal_sizes(sizes: Summary) -> [f64; 3] {
    if sizes.count == 0 { [-1.0; 3] } else { [sizes.last, sizes.min, sizes.max] }
}

fn srst(driver: &mut Driver) -> String {
    driver.clients.traffic = Traffic::default();
    driver.counts.proposal_size = Summary::default();
    "Server stats reset.\n".to_owned()
}

fn crst(driver: &mut Driver) -> String {
    driver.clients.reset_counts();
    "Connection stats reset.\n".to_owned()
}

fn hash(Driver { node, .. }: &Driver) -> String {
    format!("{:x}: {}\n", node.history().applied(), node.service().database().digest())
}

fn watches(driver: &Driver) -> impl Iterator<Item = (String, String)> {
    clients::data_watches(driver)
        .map(|(session, path)| (format!("{:#x}", session.0), path.to_owned()))
}

/// Each key on a line, with its values indented below it.
fn listed(pairs: impl Iterator<Item = (String, String)>) -> String {
    let group =
        |(key, values): (String, Vec<String>)| format!("{key}\n\t{}\n", values.join("\n\t"));
    String::from_iter(clients::grouped(pairs).into_iter().map(group)) + "\n"
}

fn wchs(driver: &Driver) -> String {
    let WatchCounts { connections, paths, watches } = driver.node.service().data_watch_counts();
    format!("{connections} connections watching {paths} paths\nTotal watches:{watches}\n")
}

/// `asking` is added to the count of connections.
pub fn mntr(driver: &Driver, of_host: Vec<Figure>, asking: usize) -> String {
    let mode = words::mode(&driver.node);
    let mut text = format!("zk_version\t{}\n{}", *host::VERSION, words::mntr(&driver.node));
    for Figure { name, value, .. } in figures::all(driver).into_iter().chain(of_host) {
        text += &match value {
            Value::Gauge(value) if name == figures::CONNECTIONS => {
                format!("zk_{name}\t{}\n", value + asking as f64)
            }
            Value::Gauge(value) => format!("zk_{name}\t{value}\n"),
            Value::Counter(value) => format!("zk_{name}\t{value}\n"),
            Value::Summary(all) => {
                let (mean, count) = (all.mean(), all.count);
                let [min, max, sum] = [all.min, all.max, all.sum].map(f64::trunc);
                format!(
                    "zk_avg_{name}\t{mean:.4}\nzk_min_{name}\t{min}\nzk_max_{name}\t{max}\n\
                     zk_cnt_{name}\t{count}\nzk_sum_{name}\t{sum}\n"
                )
            }
        };
    }
    if mode == "leader" {
        let sizes =
            ["last", "min", "max"].into_iter().zip(proposal_sizes(driver.counts.proposal_size));
        text.extend(sizes.map(|(which, size)| format!("zk_{which}_proposal_size\t{size}\n")));
    }
    text
}

fn conf(driver: &Driver, config: &ServerConfig, dirs: [(PathBuf, u64); 2]) -> String {
    let (node, service, own) = (driver.node.config(), &config.service, driver.own_line());
    let [(data_dir, data_size), (log_dir, log_size)] = dirs;
    let client = config.client_address(own.as_ref());
    let mut text = format!(
        "clientPort={port}\nsecureClientPort={secure_port}\n\
         dataDir={data_dir}\ndataDirSize={data_size}\n\
         dataLogDir={log_dir}\ndataLogSize={log_size}\n\
         tickTime={tick}\nmaxClientCnxns={per_address}\n\
         minSessionTimeout={min}\nmaxSessionTimeout={max}\n\
         clientPortListenBacklog=-1\nserverId={id}\n",
        port = client.map_or(0, |client| client.port),
        secure_port = config.tls.secure_client.as_ref().map_or(-1, |it| i32::from(it.port)),
        data_dir = data_dir.display(),
        log_dir = log_dir.display(),
        tick = node.tick.as_millis(),
        per_address = service.max_client_cnxns,
        min = service.min_session_timeout.as_millis(),
        max = service.max_session_timeout.as_millis(),
        id = node.id,
    );
    if let Some(own) = own.filter(|_| !node.is_standalone()) {
        text += &format!(
            "initLimit={}\nsyncLimit={}\nelectionAlg=3\nelectionPort={}\nquorumPort={}\n\
             peerType={}\nmembership: \n{}",
            node.init_limit,
            node.sync_limit,
            own.election_port,
            own.quorum_port,
            u8::from(node.is_observer()),
            roster::text(&node.membership.active),
        );
    }
    text
}
