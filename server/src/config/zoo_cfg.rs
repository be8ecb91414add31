//! What each setting means, and which combinations make sense.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ipnet::IpNet;
use zabscope_node::model::groups::is_key;
use zabscope_node::model::member::{is_observer, parse_host};
use zabscope_node::model::roster::Listing;
use zabscope_node::service::ServiceConfig;
use zabscope_node::{Config, Membership, ServerId, SnapSize, Zxid, storage};
use zabscope_trace::observed::{Guard, QuorumRule};

use super::dynamic::{self, DynamicFiles};
use super::properties::Properties;
use super::servers::{read_myid, read_servers};
use super::{Address, Admin, Cause, ConfigError, Member, Problem, ServerConfig, Takes, Whitelist};
use super::{groups, tls};

const MAX: i32 = i32::MAX;
const HOST: &str = "a host name or an IP address";

/// A best-effort reading of a file, with defaults in place of bad values. `doctor` uses it as it
/// is; starting a server requires [`Reading::into_config`].
#[derive(Clone, Debug)]
pub struct Reading {
    pub config: ServerConfig,
    pub problems: Vec<Problem>,
    /// What an Apache server makes of the settings, even of those that zabscope refuses.
    pub quorums: QuorumRule,
    pub guard: Option<Guard>,
}

impl Reading {
    /// Relative paths in the file start from `base`.
    pub fn of(path: &Path, base: &Path) -> Result<Self, Problem> {
        Self::read(path, base, |dynamic| base.join(dynamic))
    }

    /// For a file that was copied from its host, perhaps together with its `dynamicConfigFile`.
    pub fn of_copy(path: &Path) -> Result<Self, Problem> {
        let base = path.parent().unwrap_or(Path::new(""));
        Self::read(path, base, |dynamic| {
            let beside = dynamic.file_name().map(|name| base.join(name));
            beside.filter(|it| it.exists()).unwrap_or_else(|| base.join(dynamic))
        })
    }

    fn read(path: &Path, base: &Path, locate: impl Fn(&Path) -> PathBuf) -> Result<Self, Problem> {
        let mut file = Properties::read(path)?;
        let mut elsewhere = Vec::new();
        let (listing, kept_line, quorums) = listing(&mut file, locate, &mut elsewhere);
        let standalone_enabled = file.flag("standaloneEnabled").unwrap_or(true);
        let is_ensemble = is_ensemble(&mut file, &listing, standalone_enabled);

        let data_dir = file.path("dataDir").map(|dir| base.join(dir));
        require(&mut file, "dataDir");
        let noted = data_dir.clone().unwrap_or_default().join("version-2/newerMembers");
        let dynamic_files = DynamicFiles { zoo_cfg: path.into(), noted };
        let next = dynamic_files.read_next().unwrap_or_else(|problem| {
            elsewhere.push(problem);
            None
        });
        let next = next.filter(|next| next.version > listing.version);
        let membership = match is_ensemble {
            true => Membership {
                active: listing.roster().into(),
                next: next.as_ref().map(|it| it.roster().into()),
            },
            false => Membership::default(),
        };
        let members = &membership.active.members.clone();

        let mut lines = BTreeMap::from_iter(next.into_iter().flat_map(|next| next.servers));
        lines.extend(kept_line.into_iter().chain(listing.servers.clone()));
        let has_own_line = |id| lines.contains_key(&id);
        let myid =
            data_dir.as_ref().and_then(|dir| read_myid(dir, members, has_own_line, &mut elsewhere));
        let data_dir = data_dir.unwrap_or_default();
        let own = myid.and_then(|id| lines.get(&id));
        let peer_type = file.take("peerType", "participant or observer", is_observer);
        if own.zip(peer_type).is_some_and(|(own, observer)| own.observer != observer) {
            file.report_at("peerType", Cause::PeerType);
        }

        let client = client(&mut file, own);
        let tls = tls::read(&mut file, base);
        let takes_none = client.is_none() && tls.secure_client.is_none();
        if takes_none && members.voters.is_empty() {
            require(&mut file, "clientPort");
        } else if takes_none && own.is_some() && !file.has("clientPort") {
            file.report(None, Cause::NoClientPort);
        }
        let storage = storage(&mut file);
        let hours = file.number("autopurge.purgeInterval", -MAX..=MAX).filter(|hours| *hours > 0);
        // Apache's standalone server numbers its sessions as server 1.
        let node = node(&mut file, myid.unwrap_or(ServerId(1)), membership, &storage);
        let mut service = service(&mut file, node.id, node.tick);
        service.leader_serves |= node.is_standalone();
        service.standalone_enabled = standalone_enabled;
        service.knows_x509 |= tls.for_clients.is_some();
        service.published = is_ensemble.then(|| Arc::clone(&node.membership.active));
        let config = ServerConfig {
            node,
            service,
            myid,
            own: own.cloned(),
            dynamic_files,
            client,
            servers: listing.servers,
            listen_on_all_ips: file.flag("quorumListenOnAllIPs").unwrap_or(false),
            peer_sources: peer_sources(&mut file),
            max_outstanding: at_least(&mut file, "globalOutstandingLimit", 1),
            creates_directories: file.flag("datadir.autocreate").unwrap_or(true),
            creates_database: file.flag("db.autocreate").unwrap_or(true),
            whitelist: whitelist(&mut file),
            admin: admin(&mut file),
            metrics: metrics(&mut file),
            tls,
            log_dir: file.path("dataLogDir").map_or(data_dir.clone(), |dir| base.join(dir)),
            data_dir,
            storage,
            purge_interval: hours.map(|hours| Duration::from_secs(3600) * hours.cast_unsigned()),
            warnings: Vec::new(),
        };
        let guard = guard(&file, &config);
        Ok(Self { config, problems: [file.finish(), elsewhere].concat(), quorums, guard })
    }

    pub fn into_config(self) -> Result<ServerConfig, ConfigError> {
        let (errors, warnings): (Vec<_>, _) =
            self.problems.into_iter().partition(|problem| problem.cause.is_error());
        match errors.is_empty() {
            true => Ok(ServerConfig { warnings, ..self.config }),
            false => Err(ConfigError(errors)),
        }
    }
}

fn require(file: &mut Properties, key: &'static str) {
    if !file.has(key) {
        file.report(None, Cause::Missing(key));
    }
}

fn guard(file: &Properties, config: &ServerConfig) -> Option<Guard> {
    let is_on =
        |name| file.others().any(|(key, value)| key == name && value.eq_ignore_ascii_case("true"));
    let tls = (config.tls.peer_ports == Takes::Tls).then_some(Guard::Tls);
    is_on("quorum.auth.serverRequireSasl").then_some(Guard::Sasl).or(tls)
}

/// The list in this file or its `dynamicConfigFile`, any line that this server has kept there for
/// itself, and the quorums as Apache would read them.
fn listing(
    file: &mut Properties,
    locate: impl Fn(&Path) -> PathBuf,
    elsewhere: &mut Vec<Problem>,
) -> (Listing, Option<(ServerId, Member)>, QuorumRule) {
    let mut quorums = QuorumRule::of_settings(file.others());
    let Some(path) = file.path("dynamicConfigFile") else {
        let servers = read_servers(file);
        let groups = groups::read(file, &servers);
        return (Listing { servers, groups, version: Zxid::ZERO }, None, quorums);
    };
    let misplaced = file.take_all(is_key);
    if let Some(line) = file.server_lines.iter().chain(&misplaced).map(|entry| entry.line).min() {
        let cause =
            "server, group and weight lines belong in the dynamicConfigFile once that is set";
        file.report(Some(line), Cause::Contradiction(cause.into()));
    }
    let version = path.extension().and_then(|hex| i64::from_str_radix(hex.to_str()?, 16).ok());
    let (mut servers, mut groups) = Default::default();
    match Properties::read(&locate(&path)) {
        Ok(mut dynamic) => {
            servers = read_servers(&mut dynamic);
            if quorums == QuorumRule::Majority {
                quorums = QuorumRule::of_settings(dynamic.others());
            }
            groups = groups::read(&mut dynamic, &servers);
            // A Java leader may have committed such a list, and only a running ensemble can mend it.
            let is_ours_to_refuse = |it: &Problem| {
                version.is_none() || !matches!(it.cause, Cause::SharedAddress { .. })
            };
            elsewhere.extend(dynamic.finish().into_iter().filter(is_ours_to_refuse).map(
                |problem| match problem.cause {
                    Cause::Unknown(key) | Cause::NoEffect(key) => {
                        let cause = format!("{key} is not allowed in a dynamicConfigFile");
                        Problem { cause: Cause::Contradiction(cause), ..problem }
                    }
                    _ => problem,
                },
            ));
        }
        Err(problem) => elsewhere.push(problem),
    }
    let listing = Listing { servers, groups, version: Zxid(version.unwrap_or(0)) };
    (listing, dynamic::own_line(&locate(&path)), quorums)
}

/// False if the server is standalone.
fn is_ensemble(file: &mut Properties, listing: &Listing, may_stand_alone: bool) -> bool {
    let members = listing.members();
    let is_ensemble = members.voters.len() > usize::from(may_stand_alone);
    if !is_ensemble && (!may_stand_alone || !members.observers.is_empty()) {
        let cause = "an ensemble needs two voters, or one and standaloneEnabled=false";
        file.report_at("standaloneEnabled", Cause::Contradiction(cause.into()));
    }
    is_ensemble
}

fn node(
    file: &mut Properties,
    id: ServerId,
    membership: Membership,
    storage: &storage::Settings,
) -> Config {
    let tick_ms = file.number("tickTime", 1..=MAX / 20).unwrap_or(3000);
    let tick = Duration::from_millis(tick_ms.cast_unsigned().into());
    let mut config = Config { membership, ..Config::sample(id, Default::default()) };
    for (key, limit) in
        [("initLimit", &mut config.init_limit), ("syncLimit", &mut config.sync_limit)]
    {
        *limit = file.number(key, 1..=MAX).map_or(*limit, i32::cast_unsigned);
        if !config.membership.active.members.voters.is_empty() {
            require(file, key);
        }
    }
    if let Some(older @ 0..3) = file.number("electionAlg", 0..=3) {
        file.report_at("electionAlg", Cause::OlderElection(older));
    }
    let snap_kib = file.take("snapSizeLimitInKb", "a number", |kib| kib.parse::<i64>().ok());
    Config {
        tick,
        snap_size: snap_kib.map_or(config.snap_size, |kib| match kib {
            1.. => SnapSize::Bytes(kib.unsigned_abs().saturating_mul(1024)),
            _ => SnapSize::Unlimited,
        }),
        snap_count: at_least(file, "snapCount", 2).map_or(config.snap_count, u64::from),
        snap_count_grows: !file.has("snapCount"),
        diff_from_log: storage.snapshot_size_factor >= 0.0,
        early_finalize: true,
        reconfig_enabled: file.flag("reconfigEnabled").unwrap_or(false),
        ..config
    }
}

fn service(file: &mut Properties, id: ServerId, tick: Duration) -> ServiceConfig {
    let default = ServiceConfig::new(id, tick);
    let passwords =
        file.take("zabscope.sessionPasswords", "auto, secret or apache", |name| name.parse().ok());
    // −1 asks for the default.
    let mut millis = |key, default| match file.number(key, -1..=MAX) {
        Some(ms @ 1..) => Duration::from_millis(ms.cast_unsigned().into()),
        _ => default,
    };
    let min_session_timeout = millis("minSessionTimeout", default.min_session_timeout);
    let max_session_timeout = millis("maxSessionTimeout", default.max_session_timeout);
    let container_check_interval =
        millis("znode.container.checkIntervalMs", default.container_check_interval);
    if min_session_timeout > max_session_timeout {
        let (min, max) = (min_session_timeout.as_millis(), max_session_timeout.as_millis());
        let cause = format!("minSessionTimeout ({min}) exceeds maxSessionTimeout ({max})");
        let key =
            if file.has("minSessionTimeout") { "minSessionTimeout" } else { "maxSessionTimeout" };
        file.report_at(key, Cause::Contradiction(cause));
    }
    // Accept any value, since an error message would print what may be a password.
    let super_digest =
        file.take("DigestAuthenticationProvider.superDigest", "", |v| Some(v.into()));
    let is_x509 =
        |class: &str| class == "org.apache.zookeeper.server.auth.X509AuthenticationProvider";
    let providers = Vec::from_iter(
        file.others()
            .filter(|(key, class)| key.starts_with("authProvider.") && is_x509(class))
            .map(|(key, _)| key.to_owned()),
    );
    ServiceConfig {
        knows_x509: !file.take_all(|key| providers.iter().any(|it| it == key)).is_empty(),
        super_subject: file.take("X509AuthenticationProvider.superUser", "", |v| Some(v.into())),
        passwords: passwords.unwrap_or(default.passwords),
        min_session_timeout,
        max_session_timeout,
        max_frame: max_frame(file).unwrap_or(default.max_frame),
        max_client_cnxns: at_least(file, "maxClientCnxns", 0).unwrap_or(default.max_client_cnxns),
        max_cnxns: at_least(file, "maxCnxns", 0).unwrap_or(default.max_cnxns),
        extended_types: file.flag("extendedTypesEnabled").unwrap_or(default.extended_types),
        max_watch_bytes: file
            .number("zabscope.maxWatchMemoryMb", 1..=MAX)
            .map_or(default.max_watch_bytes, |mib| u64::from(mib.cast_unsigned()) << 20),
        // Apache treats every value except "no" as true.
        leader_serves: file.take("leaderServes", "", |value| Some(value != "no")).unwrap_or(true),
        digests: file.flag("digest.enabled").unwrap_or(default.digests),
        lists_ephemerals: file.flag("closeSessionTxn.enabled").unwrap_or(default.lists_ephemerals),
        super_digest,
        container_check_interval,
        ..default
    }
}

fn client(file: &mut Properties, own: Option<&Member>) -> Option<Address> {
    let port = file.number("clientPort", 0..=u16::MAX.into()).filter(|port| *port != 0);
    let host = file.take("clientPortAddress", HOST, parse_host);
    if host.is_some() && !file.has("clientPort") {
        file.report_at("clientPortAddress", Cause::Missing("clientPort"));
    }
    let host = host.unwrap_or(Address::WILDCARD.into());
    let set = port.map(|port| Address { host, port: port as u16 });
    let Some(listed) = own.and_then(|own| own.client.clone()) else { return set };
    match set {
        Some(set) if set.port != listed.port || (!set.is_wildcard() && set != listed) => {
            let cause = format!("clientPort gives {set}, but this server's line gives {listed}");
            file.report_at("clientPort", Cause::Contradiction(cause));
        }
        _ => {}
    }
    Some(listed)
}

fn storage(file: &mut Properties) -> storage::Settings {
    let default = storage::Settings::default();
    const FACTOR: &str = "snapshotSizeFactor";
    let mut factor =
        file.take(FACTOR, "a number", |n| n.parse().ok().filter(|n| f64::is_finite(*n)));
    if factor.take_if(|factor| *factor > 1.0).is_some() {
        let used = default.snapshot_size_factor.to_string();
        file.report_at(FACTOR, Cause::Adjusted { key: FACTOR, used });
    }
    let pre_alloc_kib = file.number("preAllocSize", 0..=MAX).map(i32::cast_unsigned);
    storage::Settings {
        commit_log_count: at_least(file, "commitLogCount", default.commit_log_count)
            .unwrap_or(default.commit_log_count),
        snapshot_size_factor: factor.unwrap_or(default.snapshot_size_factor),
        pre_alloc: pre_alloc_kib.map_or(default.pre_alloc, |kib| u64::from(kib) * 1024),
        snap_retain_count: at_least(file, "autopurge.snapRetainCount", default.snap_retain_count)
            .unwrap_or(default.snap_retain_count),
        ..default
    }
}

/// Reads a count, and raises it to `floor` if it is lower, as Apache does.
fn at_least(file: &mut Properties, key: &'static str, floor: u32) -> Option<u32> {
    let count = file.number(key, -MAX..=MAX)?;
    if count < floor.cast_signed() {
        file.report_at(key, Cause::Adjusted { key, used: floor.to_string() });
    }
    Some(count.max(floor.cast_signed()).cast_unsigned())
}

fn max_frame(file: &mut Properties) -> Option<usize> {
    const KEY: &str = "jute.maxbuffer";
    let bytes = file.take(KEY, "a number of bytes from 1024 to 268435456", |value| {
        let (digits, radix) = value.strip_prefix("0x").map_or((value, 10), |hex| (hex, 16));
        usize::from_str_radix(digits, radix).ok().filter(|n| (1 << 10..=1 << 28).contains(n))
    });
    bytes.inspect(|_| file.report_at(KEY, Cause::JvmOnly(KEY)))
}

fn peer_sources(file: &mut Properties) -> Vec<IpNet> {
    let expected = "*, or IP addresses and networks such as 10.0.0.0/8, between commas";
    let network = |text: &str| text.parse().or(text.parse::<IpAddr>().map(IpNet::from)).ok();
    let networks = file.take("zabscope.peerSources", expected, |value| {
        items(if value == "*" { "0.0.0.0/0, ::/0" } else { value }).map(network).collect()
    });
    networks.unwrap_or_default()
}

fn whitelist(file: &mut Properties) -> Whitelist {
    let words = file.take("4lw.commands.whitelist", "* or words between commas", |value| {
        let is_word = |word: &str| word == "*" || word.chars().all(|c| c.is_ascii_alphabetic());
        items(value).map(|word| is_word(word).then(|| word.to_owned())).collect()
    });
    Whitelist(words.unwrap_or_default())
}

fn admin(file: &mut Properties) -> Admin {
    let expected = "origins such as https://ops.example:8443, between commas";
    let origins =
        file.take("zabscope.allowedOrigins", expected, |v| items(v).map(origin).collect());
    Admin {
        enabled: file.flag("admin.enableServer").unwrap_or(true),
        host: file.take("admin.serverAddress", HOST, parse_host).unwrap_or("127.0.0.1".into()),
        port: file.number("admin.serverPort", 0..=u16::MAX.into()).map(|port| port as u16),
        allowed_origins: origins.unwrap_or_default(),
        bound: Default::default(),
    }
}

/// Apache's Prometheus provider listens on port 7000 of every address, unless it is told otherwise.
fn metrics(file: &mut Properties) -> Option<Address> {
    let class = file.take("metricsProvider.className", "", |class| Some(class.to_owned()));
    let default =
        class.is_some_and(|it| it.ends_with(".PrometheusMetricsProvider")).then_some(7000);
    let host = file.take("metricsProvider.httpHost", HOST, parse_host);
    let port = file.number("metricsProvider.httpPort", 0..=u16::MAX.into()).or(default)?;
    Some(Address { host: host.unwrap_or(Address::WILDCARD.into()), port: port as u16 })
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// Normalises an origin to what browsers send: lower case, no path and no default port.
fn origin(text: &str) -> Option<String> {
    let text = text.trim_end_matches('/').to_lowercase();
    let (scheme, authority) = text.split_once("://")?;
    let default_port = match scheme {
        "http" => ":80",
        "https" => ":443",
        _ => return None,
    };
    let authority = authority.strip_suffix(default_port).unwrap_or(authority);
    let valid = parse_host(authority).is_some() || authority.parse::<Address>().is_ok();
    valid.then(|| format!("{scheme}://{authority}"))
}
