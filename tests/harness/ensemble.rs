//! Servers that list one another. They are indexed by id, from 1.

use std::collections::BTreeMap;
use std::fs;
use std::ops::{Index, IndexMut};
use std::process::Command;

use tempfile::TempDir;

use super::{Kind, Server, wait_for};

/// Short ticks keep tests quick, and high limits keep a busy machine from causing timeouts.
const SETTINGS: &str = "tickTime=200 initLimit=60 syncLimit=30 maxSessionTimeout=600000 \
    preAllocSize=1024 4lw.commands.whitelist=*";
/// The digest of `super:test`.
const SUPER: &str = "DigestAuthenticationProvider.superDigest=super:D/InIHSb7yEEbrWz8b9l71RjZJU=";

pub struct Ensemble {
    pub servers: Vec<Server>,
    /// Lines for every `zoo.cfg`. Each replaces any earlier line with the same key.
    pub settings: Vec<String>,
    _dir: TempDir,
}

impl Ensemble {
    /// Nothing runs yet. A single server is standalone.
    pub fn new(kinds: &[Kind]) -> Self {
        let dir = TempDir::with_prefix("zabscope-test-").unwrap();
        let server =
            |(id, kind): (usize, &Kind)| Server::new(id, *kind, dir.path().join(id.to_string()));
        let servers = (1..).zip(kinds).map(server).collect();
        let settings = SETTINGS.split(' ').map(String::from).collect();
        Self { servers, settings, _dir: dir }
    }

    pub fn ours(servers: usize) -> Self {
        Self::new(&vec![Kind::Ours; servers])
    }

    /// Adds a `key=value` line to every `zoo.cfg` written from now on.
    pub fn with(mut self, setting: &str) -> Self {
        self.settings.push(setting.into());
        self
    }

    /// Allows `reconfig` to [`Server::connect_as_super`].
    pub fn with_reconfig(mut self) -> Self {
        for server in &mut self.servers {
            match server.kind {
                Kind::Ours => server.settings.push(SUPER.into()),
                Kind::Apache => server.jvm_flags.push(format!("-Dzookeeper.{SUPER}")),
            }
        }
        self.with("reconfigEnabled=true").with("standaloneEnabled=false")
    }

    /// Makes the Apache servers run this release instead of Debian's.
    pub fn on_release(mut self, release: &str) -> Self {
        let class_path = super::class_path_of(release);
        self.servers.iter_mut().for_each(|server| server.class_path.clone_from(&class_path));
        self
    }

    /// Starts a server that should refuse to run, and returns what it prints before exiting.
    #[track_caller]
    pub fn refusal(&mut self, id: usize) -> String {
        let before = self[id].log().len();
        self.start(id);
        assert_eq!(self[id].await_exit().code(), Some(1));
        self[id].log().split_off(before)
    }

    /// Starts every server, and waits until all serve.
    #[track_caller]
    pub fn started(mut self) -> Self {
        (1..=self.servers.len()).for_each(|id| self.start(id));
        self.await_leader();
        self
    }

    /// Returns as soon as the process exists.
    pub fn start(&mut self, id: usize) {
        self.write_cfg(id);
        let command = self[id].command();
        self[id].spawn(command);
    }

    /// Starts a server under a wrapper command.
    pub fn start_under(&mut self, id: usize, wrapper: &[&str]) {
        self.write_cfg(id);
        let (server, mut command) = (self[id].command(), Command::new(wrapper[0]));
        command.args(&wrapper[1..]).arg(server.get_program()).args(server.get_args());
        self[id].spawn(command);
    }

    /// Starts a server with a fault injected into one system call, in strace's `inject` syntax.
    pub fn start_tampered(&mut self, id: usize, call: &str, fault: &str) {
        let (trace, inject) = (format!("trace={call}"), format!("inject={call}:{fault}"));
        // -D keeps the server our own child.
        self.start_under(id, &["strace", "-Df", "-o", "/dev/null", "-e", &trace, "-e", &inject]);
    }

    pub fn write_cfg(&self, id: usize) {
        let server = &self[id];
        let own = [
            format!("dataDir={}", server.dir.display()),
            format!("clientPort={}", server.client.port()),
            "clientPortAddress=127.0.0.1".into(),
            format!("admin.enableServer={}", server.kind == Kind::Ours),
            format!("admin.serverPort={}", server.http.port()),
        ];
        let is_ensemble = self.servers.len() > 1
            || self.settings.iter().any(|it| it == "standaloneEnabled=false");
        let members = self.servers.iter().filter(|_| is_ensemble).map(|each| {
            let role = if each.observer { ":observer" } else { "" };
            format!("server.{}={}:{}{role}", each.id, each.quorum.address, each.election.port())
        });
        let lines = own.into_iter().chain(members).chain(self.settings.clone());
        let lines = lines.chain(server.settings.clone());
        let by_key: BTreeMap<_, _> =
            lines.map(|line| (line.split('=').next().map(String::from), line + "\n")).collect();
        fs::write(server.cfg(), by_key.into_values().collect::<String>()).unwrap();
    }

    pub fn running(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| server.process.is_some())
    }

    /// Waits until every running server serves, and exactly one of them leads or is standalone.
    #[track_caller]
    pub fn await_leader(&self) -> usize {
        wait_for("all running servers to serve under one leader", || {
            let modes: Vec<_> =
                self.running().map(|s| Some((s.id, s.mode()?))).collect::<Option<_>>()?;
            let mut leaders =
                modes.iter().filter(|(_, mode)| mode == "leader" || mode == "standalone");
            leaders.next().filter(|_| leaders.next().is_none()).map(|(id, _)| *id)
        })
    }
}

impl Index<usize> for Ensemble {
    type Output = Server;

    fn index(&self, id: usize) -> &Server {
        &self.servers[id - 1]
    }
}

impl IndexMut<usize> for Ensemble {
    fn index_mut(&mut self, id: usize) -> &mut Server {
        &mut self.servers[id - 1]
    }
}
