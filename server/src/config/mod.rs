//! Apache's `zoo.cfg` and `myid`, read into what the daemon needs. Nothing here uses DNS.

mod dynamic;
mod groups;
mod keys;
mod problem;
mod properties;
mod servers;
mod tls;
mod zoo_cfg;

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use ipnet::IpNet;
use zabscope_node::service::ServiceConfig;
use zabscope_node::{Config, ServerId, storage};

pub use dynamic::DynamicFiles;
pub use problem::{Cause, ConfigError, Problem};
pub use properties::{escaped_path, is_config_file};
pub use tls::{ClientAuth, StoreFile, StoreFormat, Takes, TlsConfig, TlsSettings};
pub use zabscope_node::model::member::{Address, Member};
pub use zoo_cfg::Reading;

#[derive(Clone, Debug)]
pub struct ServerConfig {
    pub node: Config,
    pub service: ServiceConfig,
    /// `None` for a standalone server that has no `myid` file.
    pub myid: Option<ServerId>,
    /// The `server.N` lines at start-up. A single one is listed even if it leaves the node standalone.
    pub servers: BTreeMap<ServerId, Member>,
    /// This server's own line, even if its list no longer has it.
    pub own: Option<Member>,
    pub dynamic_files: DynamicFiles,
    /// Where clients connect. `None` for an ensemble member that has no client port.
    pub client: Option<Address>,
    /// `quorumListenOnAllIPs`.
    pub listen_on_all_ips: bool,
    /// `zabscope.peerSources`: where a member may connect from, besides its own address.
    pub peer_sources: Vec<IpNet>,
    /// `globalOutstandingLimit`.
    pub max_outstanding: Option<u32>,
    pub whitelist: Whitelist,
    pub admin: Admin,
    /// `metricsProvider.httpHost` and `metricsProvider.httpPort`.
    pub metrics: Option<Address>,
    pub tls: TlsConfig,
    pub data_dir: PathBuf,
    /// `dataLogDir`, or else `dataDir`.
    pub log_dir: PathBuf,
    /// `datadir.autocreate`: whether missing `version-2` directories are made.
    pub creates_directories: bool,
    /// `db.autocreate`: whether a server without data may assume that it is new.
    pub creates_database: bool,
    pub storage: storage::Settings,
    /// `autopurge.purgeInterval`, unless purging is off.
    pub purge_interval: Option<Duration>,
    /// Problems to report that do not prevent start-up.
    pub warnings: Vec<Problem>,
}

/// The HTTP port: the app, the inspector and metrics.
#[derive(Clone, Debug)]
pub struct Admin {
    pub enabled: bool,
    /// `admin.serverAddress`, or loopback.
    pub host: String,
    /// `admin.serverPort`. If unset, [`Admin::DEFAULT_PORT`], or a free port if that is taken.
    pub port: Option<u16>,
    /// `zabscope.allowedOrigins`, each as a browser would send it.
    pub allowed_origins: Vec<String>,
    /// The bound address, once the port is open.
    pub bound: OnceLock<SocketAddr>,
}

impl Admin {
    pub const DEFAULT_PORT: u16 = 8080;
}

/// `4lw.commands.whitelist`.
#[derive(Clone, Debug, Default)]
pub struct Whitelist(BTreeSet<String>);

impl Whitelist {
    /// `srvr` is always allowed, because `zkServer.sh status` depends on it.
    pub fn allows(&self, word: &str) -> bool {
        word == "srvr" || self.0.contains("*") || self.0.contains(word)
    }
}

impl ServerConfig {
    /// Where clients connect, given this server's present line in the member list.
    pub fn client_address(&self, own: Option<&Member>) -> Option<Address> {
        own.and_then(|own| own.client.clone()).or(self.client.clone())
    }

    /// Reads `zoo.cfg` and the files that it names. Relative paths start from the
    /// working directory, as in Apache.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        Reading::of(path, Path::new(""))?.into_config()
    }

    /// Tries what a `reconfig` would need to do, as the present user.
    pub fn can_save_lists(&self) -> anyhow::Result<()> {
        let dir = std::path::absolute(&self.dynamic_files.zoo_cfg)?.with_file_name("");
        match self.node.reconfig_enabled.then(|| tempfile::tempfile_in(&dir)) {
            Some(Err(error)) => anyhow::bail!(
                "cannot write in {}, so a reconfig would stop this server: {}",
                dir.display(),
                error.kind()
            ),
            _ => Ok(()),
        }
    }

    /// What `zabscope check --json` prints.
    pub fn summary(&self) -> serde_json::Value {
        serde_json::json!({
            "servers": self.servers.len(),
            "voters": self.servers.values().filter(|member| !member.observer).count(),
            "myid": self.myid,
            "client_port": self.client.as_ref().map(|client| client.port),
            "tick_ms": self.node.tick.as_millis(),
        })
    }
}
