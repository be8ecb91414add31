//! Works out which addresses to dial from the user's files or connect string.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use futures_util::future::join_all;
use zabscope_node::{Epoch, Members, Port, ServerId, State, Zxid};
use zabscope_trace::observed::{ConfigFile, Guard, LineProblem, QuorumRule, Survey};

use super::answers::{Introduction, Srvr, is_refusal, member_list};
use super::ask::{self, Outcome};
use crate::config::{Address, Cause, Member, Problem, Reading, ServerConfig, Takes, TlsSettings};
use crate::terminal::remark;
use crate::tls::{Keys, Tls};

pub(super) const MAX_WATCHED: usize = 64;
const DEFAULT_CLIENT_PORT: u16 = 2181;

#[derive(Debug, Default)]
pub struct Plan {
    pub members: Members,
    pub(super) targets: BTreeMap<ServerId, Target>,
    pub(super) survey: Survey,
    /// For each kind of port that takes only TLS.
    pub(super) keys: Keys,
    /// Each file's index in the survey, with its `dataDir` and `dataLogDir`.
    pub(super) directories: Vec<(usize, [PathBuf; 2])>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Target {
    pub client: Option<Address>,
    /// `client` assumes that this member has another member's `clientPort`, so a failure to connect
    /// proves nothing.
    pub client_is_guessed: bool,
    /// Empty if the member list is not known.
    pub election: Vec<Address>,
}

impl Target {
    /// As far as a line in another server's list says where a member is.
    pub fn of_line(member: &Member) -> Self {
        let client = member.client.as_ref().map(|client| dialable(client, &member.host));
        let mut election = member.election_addresses();
        election.retain(|at| !at.is_wildcard());
        Self {
            client: client.filter(|client| !client.is_wildcard()),
            client_is_guessed: false,
            election,
        }
    }

    /// Whether its client address is on a loopback that may be another host's.
    pub fn has_foreign_loopback(&self) -> bool {
        self.client.as_ref().is_some_and(|client| is_loopback(&client.host))
            && !self.election.iter().all(|at| is_loopback(&at.host))
    }
}

impl Plan {
    /// Each member's address, for display.
    pub fn addresses(&self) -> BTreeMap<ServerId, String> {
        let address = |target: &Target| {
            let given = target.client.as_ref().filter(|_| !target.client_is_guessed);
            given.or(target.election.first()).map(Address::to_string).unwrap_or_default()
        };
        self.targets.iter().map(|(id, target)| (*id, address(target))).collect()
    }

    /// From the `zoo.cfg` of one member or of several.
    pub fn of_files(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut plan = Self::default();
        let (mut configs, mut rules, mut seen) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            let real = path.canonicalize().with_context(|| path.display().to_string())?;
            if !seen.contains(&real) {
                seen.push(real);
                let Reading { mut config, quorums, guard, .. } = plan.add_file(path)?;
                plan.take_keys(&mut config);
                configs.push(config);
                rules.push((quorums, guard));
            }
        }
        // Files copied from several hosts may name the same `dataDir`. They would all read this
        // host's myid, so ignore it.
        for (index, config) in configs.iter_mut().enumerate() {
            let files = &plan.survey.files;
            let sharing = files.iter().filter(|file| file.data_dir == files[index].data_dir);
            config.myid = config.myid.filter(|_| sharing.count() == 1);
            if !config.node.is_standalone() {
                let source = files[index].path.clone();
                plan.survey.lists.push(member_list(
                    source,
                    true,
                    config.myid,
                    version(config),
                    &config.servers,
                ));
            }
        }
        let agreeing = |(config, _): &(&ServerConfig, _)| {
            let same = configs.iter().filter(|other| other.node.members() == config.node.members());
            (
                !config.node.is_standalone(),
                Some(version(config)).filter(|it| it.epoch() > Epoch(0)),
                same.count(),
            )
        };
        let commonest = configs.iter().zip(&rules).rev().max_by_key(agreeing);
        let (commonest, (quorums, usual_guard)) = commonest.context("no file")?;
        (plan.members, plan.survey.quorums) = (commonest.node.members().clone(), quorums.clone());
        for config in &configs {
            for id in config.node.members().all() {
                plan.targets.entry(id).or_insert_with(|| target(id, &configs));
            }
        }
        let guard_of = |id: ServerId| -> Option<Guard> {
            let own = configs.iter().position(|config| config.myid == Some(id));
            let guard = own.map_or(*usual_guard, |own| rules[own].1);
            guard.filter(|guard| *guard != Guard::Tls || plan.keys.peers.is_none())
        };
        plan.survey.guarded =
            plan.targets.keys().filter_map(|id| Some((*id, guard_of(*id)?))).collect();
        plan.forget_foreign_loopbacks(|id| configs.iter().any(|config| config.myid == Some(id)));
        for config in configs.iter().filter(|config| config.node.is_standalone()) {
            let client = config.client.as_ref().map(|client| dialable(client, "127.0.0.1"));
            let target = plan.targets.entry(config.node.id).or_default();
            (target.client, target.client_is_guessed) = (client.or(target.client.take()), false);
        }
        plan.within_limit()
    }

    /// Uses the first stores that can be opened. They are often on another host, or not ours to read.
    fn take_keys(&mut self, ServerConfig { tls, client, .. }: &mut ServerConfig) {
        let take = |slot: &mut Option<Tls>, settings: &Option<TlsSettings>, is_needed: bool| {
            if let Some(settings) = settings.as_ref().filter(|_| is_needed && slot.is_none()) {
                let note = |error: &_| {
                    remark(format_args!("note: leaves a port with TLS alone: {error:#}"))
                };
                let usable =
                    |tls: Tls| tls.flaw(None).map_or(Ok(tls), |flaw| Err(anyhow::anyhow!(flaw)));
                *slot = Tls::load(settings).and_then(usable).inspect_err(note).ok();
            }
        };
        take(&mut self.keys.peers, &tls.for_peers, tls.peer_ports == Takes::Tls);
        take(&mut self.keys.http, &tls.for_http, tls.http_port == Takes::Tls);
        take(&mut self.keys.clients, &tls.for_clients, client.is_none());
        if self.keys.clients.is_some() {
            *client = tls.secure_client.clone();
        }
    }

    /// A client address on loopback leads to this host, whichever member's line it is on. So it is
    /// kept only for a member that is known to be here, or that runs on loopback with an address
    /// all its own.
    fn forget_foreign_loopbacks(&mut self, is_here: impl Fn(ServerId) -> bool) {
        let all = self.targets.clone();
        for (id, target) in self.targets.iter_mut().filter(|(id, _)| !is_here(**id)) {
            let is_shared = all.iter().any(|(other, it)| other != id && it.client == target.client);
            let is_foreign = target.has_foreign_loopback();
            target.client.take_if(|client| is_foreign || (is_shared && is_loopback(&client.host)));
        }
    }

    fn add_file(&mut self, path: &Path) -> anyhow::Result<Reading> {
        let refuse = |problem| anyhow::anyhow!("{problem}");
        let mut reading = Reading::of(path, Path::new("")).map_err(refuse)?;
        // The server's working directory is unknown, and the file's directory is the best guess.
        if !reading.config.data_dir.is_dir() {
            reading = Reading::of_copy(path).map_err(refuse)?;
        }
        let Reading { config, problems, .. } = &reading;
        let lacks_list = problems.iter().find(|it| matches!(it.cause, Cause::Unreadable(_)));
        if let Some(problem) = lacks_list.filter(|_| !config.data_dir.is_dir()) {
            bail!("{problem}. It has the member list, so put a copy beside {}", path.display());
        }
        let is_only_a_list = path.to_string_lossy().contains(".dynamic");
        let is_a_config = !config.servers.is_empty() || config.client.is_some();
        if !is_a_config && problems.iter().any(|p| p.cause == Cause::Missing("dataDir")) {
            bail!(
                "{} is not a zoo.cfg: it has no dataDir, clientPort or server.N line",
                path.display()
            );
        }
        let data_dir = config.data_dir.canonicalize().ok().filter(|dir| dir.read_dir().is_ok());
        if data_dir.is_some() {
            let dirs = [config.data_dir.clone(), config.log_dir.clone()];
            self.directories.push((self.survey.files.len(), dirs));
        }
        let matters = |problem: &&Problem| match problem.cause {
            Cause::NoMyid(_) => data_dir.is_some(),
            // These problems apply only to zabscope, and the file may belong to an Apache server.
            Cause::Security(_) | Cause::ManyAddresses(_) | Cause::NoEffect(_) => false,
            Cause::OtherQuorum(_) | Cause::Unimplemented(_) => false,
            Cause::NoClientPort | Cause::NoStore { .. } => false,
            Cause::Missing(_) => !is_only_a_list,
            _ => true,
        };
        self.survey.files.push(ConfigFile {
            path: path.display().to_string(),
            myid: config.myid.or(config.node.is_standalone().then_some(config.node.id)),
            problems: problems.iter().filter(matters).map(line_problem).collect(),
            data_dir: data_dir.map(|dir| dir.display().to_string()),
            tick_ms: config.node.tick.as_millis() as u64,
            init_limit: config.node.init_limit,
            sync_limit: config.node.sync_limit,
            autopurge: config.purge_interval.is_some() || is_only_a_list,
            data: None,
        });
        Ok(reading)
    }

    /// From `host:port,host:port/chroot`. The members are asked who they are.
    pub async fn of_connect_string(text: &str) -> anyhow::Result<Self> {
        let addresses = parse_connect_string(text)?;
        ensure!(addresses.len() <= MAX_WATCHED, "at most {MAX_WATCHED} servers can be watched");
        let answers = join_all(addresses.iter().map(introduce)).await;
        let fullest = answers
            .iter()
            .filter_map(|(_, it)| it.as_ref().ok())
            .max_by_key(|it| (it.numbered_list().map(|list| list.version), it.servers.len()));
        let Introduction { servers, quorums, .. } = fullest.cloned().unwrap_or_default();

        let mut plan = Self::default();
        plan.survey.conf_blocked = answers.iter().any(|(_, introduction)| introduction.is_err());
        plan.survey.quorums = if servers.is_empty() { QuorumRule::Unknown } else { quorums };
        let mut unnamed = Vec::new();
        for (address, (srvr, introduction)) in addresses.into_iter().zip(answers) {
            let id = introduction.unwrap_or_default().id.or_else(|| listed_at(&address, &servers));
            match id.filter(|id| !plan.targets.contains_key(id)) {
                Some(id) => plan.add_asked(id, address, &srvr),
                None => unnamed.push((address, srvr)),
            }
        }
        // Addresses with no known id take the unused ids, in order.
        let mut ids = servers.keys().copied().chain((1..).map(ServerId));
        for (address, srvr) in unnamed {
            let id = ids.find(|id| !plan.targets.contains_key(id)).expect("the ids are endless");
            plan.survey.assumed_ids.insert(id);
            plan.add_asked(id, address, &srvr);
        }
        let given = Vec::from_iter(plan.targets.keys().copied());
        for (id, member) in servers {
            let Target { client, election, .. } = Target::of_line(&member);
            plan.add_member(id, client, member.observer);
            plan.targets.entry(id).or_default().election = election;
        }
        plan.forget_foreign_loopbacks(|id| given.contains(&id));
        plan.within_limit()
    }

    fn add_asked(&mut self, id: ServerId, address: Address, srvr: &Outcome<Srvr>) {
        // Record the failure now: there may be no time to wait for a silent host twice.
        if srvr.answer.is_err() {
            self.survey.note(srvr.probe(id, Port::Client, &address, true));
        }
        let observes = srvr.answer.is_ok_and(|srvr| srvr.state == Some(State::Observing));
        self.add_member(id, Some(address), observes);
    }

    fn add_member(&mut self, id: ServerId, client: Option<Address>, observes: bool) {
        self.targets.entry(id).or_insert(Target { client, ..Target::default() });
        let Members { voters, observers, .. } = &mut self.members;
        let (role, other) = if observes { (observers, voters) } else { (voters, observers) };
        role.insert(id);
        other.remove(&id);
    }

    fn within_limit(self) -> anyhow::Result<Self> {
        ensure!(self.targets.len() <= MAX_WATCHED, "at most {MAX_WATCHED} servers can be watched");
        Ok(self)
    }
}

fn version(config: &ServerConfig) -> Zxid {
    config.node.membership.active.version
}

/// A member binds the addresses in its own file, so that file takes precedence.
fn target(id: ServerId, configs: &[ServerConfig]) -> Target {
    let own =
        configs.iter().find(|config| config.myid == Some(id) && config.servers.contains_key(&id));
    let lines: Vec<&Member> =
        own.into_iter().chain(configs).filter_map(|c| c.servers.get(&id)).collect();
    let named = lines.iter().find(|line| !line.address(Port::Election).is_wildcard());
    // A wildcard appears only in a member's own file, so assume that the member is on this host.
    let host = named.map_or("127.0.0.1", |line| &line.host);
    let election = lines[0].election_addresses().iter().map(|at| dialable(at, host)).collect();
    let listed =
        own.and_then(|own| own.client.as_ref()).or(lines.iter().find_map(|l| l.client.as_ref()));
    let guessed = || configs.iter().find_map(|config| shared_client_port(config, host));
    Target {
        client: listed.map(|client| dialable(client, host)).or_else(guessed),
        client_is_guessed: listed.is_none(),
        election,
    }
}

/// Members on hosts of their own nearly always have the same `clientPort`.
fn shared_client_port(config: &ServerConfig, host: &str) -> Option<Address> {
    let client = config.client.as_ref()?;
    let is_alone = config.servers.values().filter(|member| member.host == host).count() == 1;
    // On loopback, a server that binds the wildcard would answer for its neighbour.
    let is_ambiguous = is_loopback(host) && client.is_wildcard();
    let is_own =
        config.myid.and_then(|id| config.servers.get(&id)).is_some_and(|own| own.host == host);
    (is_alone && !is_own && !is_ambiguous).then(|| Address { host: host.into(), port: client.port })
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// `address`, with `host` in place of a wildcard.
fn dialable(address: &Address, host: &str) -> Address {
    let host = if address.is_wildcard() { host } else { &address.host };
    Address { host: host.into(), port: address.port }
}

fn line_problem(problem: &Problem) -> LineProblem {
    LineProblem {
        file: problem.file.display().to_string(),
        line: problem.line.map(|line| line as u64),
        problem: <&str>::from(&problem.cause).into(),
        detail: problem.cause.to_string(),
        breaks_apache: problem.cause.breaks_apache(),
    }
}

fn parse_connect_string(text: &str) -> anyhow::Result<Vec<Address>> {
    let hosts = text.split_once('/').map_or(text, |(hosts, _chroot)| hosts);
    let mut addresses = Vec::new();
    for host in hosts.split(',').map(str::trim).filter(|host| !host.is_empty()) {
        let has_port = host.contains(':') && !host.ends_with(']');
        let full = if has_port { host.into() } else { format!("{host}:{DEFAULT_CLIENT_PORT}") };
        let address: Address =
            full.parse().with_context(|| format!("{host:?} is not host:port"))?;
        if !addresses.contains(&address) {
            addresses.push(dialable(&address, "127.0.0.1"));
        }
    }
    ensure!(!addresses.is_empty(), "{text:?} is neither a file nor host:port,host:port");
    Ok(addresses)
}

/// The server has refused to say who it is, because of its whitelist.
struct Refused;

async fn introduce(address: &Address) -> (Outcome<Srvr>, Result<Introduction, Refused>) {
    let srvr = ask::word(address, None, "srvr").await.map(|text| Srvr::parse(&text));
    let Ok(Srvr { is_zabscope, .. }) = srvr.answer else {
        return (srvr, Ok(Introduction::default()));
    };
    let outcome = ask::word(address, None, if is_zabscope { "zabs" } else { "conf" }).await;
    let text = outcome.answer.as_deref().unwrap_or_default();
    (srvr, if is_refusal(text) { Err(Refused) } else { Ok(Introduction::parse(text, &outcome)) })
}

/// The one member whose line fits a client address.
fn listed_at(address: &Address, servers: &BTreeMap<ServerId, Member>) -> Option<ServerId> {
    let fits = |member: &Member| match &member.client {
        Some(client) => dialable(client, &member.host) == *address,
        None => member.host == address.host,
    };
    let mut fitting = servers.iter().filter(|(_, member)| fits(member));
    fitting.next().filter(|_| fitting.next().is_none()).map(|(id, _)| *id)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The client addresses that one file, with `myid` 1, leads to.
    fn clients(lines: &str) -> anyhow::Result<Vec<String>> {
        let dir = tempfile::tempdir()?;
        std::fs::write(dir.path().join("myid"), "1")?;
        let path = dir.path().join("zoo.cfg");
        std::fs::write(
            &path,
            format!("dataDir={}\nclientPort=2181\n{lines}", dir.path().display()),
        )?;
        let targets = Plan::of_files(&[path])?.targets.into_values();
        Ok(targets.map(|t| t.client.map(|at| at.to_string()).unwrap_or_default()).collect())
    }

    #[test]
    fn a_client_port_is_guessed_only_for_a_host_of_its_own() {
        assert_eq!(clients("server.1=a:1:2\nserver.2=b:1:2").unwrap(), ["a:2181", "b:2181"]);
        assert_eq!(clients("server.1=a:1:2\nserver.2=a:3:4").unwrap(), ["a:2181", ""]);
        assert_eq!(clients("server.1=a:1:2\nserver.2=a:3:4;9").unwrap(), ["a:2181", "a:9"]);
        let loopback = "server.1=127.0.0.1:1:2\nserver.2=127.0.0.2:1:2";
        assert_eq!(clients(loopback).unwrap(), ["127.0.0.1:2181", ""]);
    }

    #[test]
    fn a_loopback_client_address_is_dialled_only_for_a_member_on_this_host() {
        let line = |id, host| format!("server.{id}={host}:1:2;127.0.0.1:2181\n");
        for hosts in [["a", "b"], ["127.0.0.1", "127.0.0.2"]] {
            let lines = line(1, hosts[0]) + &line(2, hosts[1]);
            assert_eq!(clients(&lines).unwrap(), ["127.0.0.1:2181", ""]);
        }
        assert_eq!(clients("server.1=a:1:2\nserver.2=b:1:2;localhost:9").unwrap(), ["a:2181", ""]);
    }

    #[test]
    fn too_many_servers_are_refused() {
        let lines: String = (1..=65).map(|id| format!("server.{id}=h{id}:1:2\n")).collect();
        assert!(clients(&lines).unwrap_err().to_string().contains("at most 64"));
    }

    #[test]
    fn a_connect_string_is_read_as_clients_read_it() {
        let addresses = parse_connect_string("a:1, b,[::1],a:1/app").unwrap();
        let spelt: Vec<_> = addresses.iter().map(Address::to_string).collect();
        assert_eq!(spelt, ["a:1", "b:2181", "[::1]:2181"]);
    }
}
