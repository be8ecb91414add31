//! The demo's ports and files.
//!
//! Every `.cfg` lists the servers' real addresses, so other tools can read it as it is.
//! The proxies are named only on each server's command line.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use zabscope_node::model::Identity;
use zabscope_node::{Port, ServerId};

use super::FreePort;
use crate::config::{ServerConfig, escaped_path};

pub const MOST_SERVERS: u8 = 9;

/// A frozen leader is noticed after 2.5 s. Sessions may last an hour, to survive pauses in a
/// lecture.
const SETTINGS: &str = "\
tickTime=500
initLimit=20
syncLimit=5
maxSessionTimeout=3600000
autopurge.purgeInterval=1
4lw.commands.whitelist=*
clientPortAddress=127.0.0.1
standaloneEnabled=false
reconfigEnabled=true
";

/// The election and quorum ports of a server, or of the proxy in front of it.
pub struct PeerPorts {
    election: FreePort,
    quorum: FreePort,
}

impl PeerPorts {
    pub fn find() -> io::Result<Self> {
        Ok(Self { election: FreePort::find()?, quorum: FreePort::find()? })
    }

    pub fn get(&self, port: Port) -> &FreePort {
        if port == Port::Election { &self.election } else { &self.quorum }
    }

    /// `ID=HOST:QUORUM:ELECTION`.
    pub fn line(&self, id: ServerId) -> String {
        format!("{id}={}:{}", self.quorum.address, self.election.port())
    }
}

pub struct Site {
    pub id: ServerId,
    pub client: FreePort,
    pub http: FreePort,
    pub peer: PeerPorts,
    pub cfg: PathBuf,
    pub log: PathBuf,
}

/// Keeps a second demo from rewriting this one's files, for as long as the result is held.
pub fn lock(dir: &Path) -> anyhow::Result<File> {
    let open = || fs::create_dir_all(dir).and_then(|()| crate::platform::lock_file(dir));
    let handle = open().with_context(|| format!("cannot use {}", dir.display()))?;
    handle.try_lock().with_context(|| format!("another demo is using {}", dir.display()))?;
    Ok(handle)
}

/// Picks ports for every server that the demo can have.
pub fn sites(dir: &Path) -> io::Result<Vec<Site>> {
    let site = |id| {
        Ok(Site {
            id: ServerId(id),
            client: FreePort::find()?,
            http: FreePort::find()?,
            peer: PeerPorts::find()?,
            cfg: dir.join(format!("server-{id}.cfg")),
            log: dir.join(format!("server-{id}.log")),
        })
    };
    (1..=MOST_SERVERS.into()).map(site).collect()
}

/// The voters that an earlier run in this directory ended with, if it changed them.
pub fn last_voters(sites: &[Site]) -> Option<BTreeSet<ServerId>> {
    let configs = sites.iter().filter_map(|site| ServerConfig::load(&site.cfg).ok());
    let newest =
        configs.map(|it| it.node.membership.newest().clone()).max_by_key(|it| it.version)?;
    Some(newest.members.voters.clone())
}

impl Site {
    /// Its `server.N` line.
    pub fn line(&self, role: &str) -> String {
        format!("server.{}:{role};{}", self.peer.line(self.id), self.client.address)
    }

    /// Writes its files for an ensemble of these voters, which it joins if it is not one of them.
    /// Data from an earlier run stays, and member lists with that run's ports go.
    pub fn write(&self, voters: &[&Site], super_user: &str) -> anyhow::Result<()> {
        let data = self.cfg.with_extension("");
        let own = voters.iter().all(|voter| voter.id != self.id).then(|| self.line("observer"));
        let lines = Vec::from_iter(voters.iter().map(|voter| voter.line("participant")).chain(own));
        let cfg = format!(
            "{SETTINGS}clientPort={}\nadmin.serverPort={}\ndataDir={}\n\
             DigestAuthenticationProvider.superDigest={}\n{}\n",
            self.client.port(),
            self.http.port(),
            escaped_path(&data)?,
            Identity::digest(super_user).id,
            lines.join("\n"),
        );
        let write = || {
            self.forget_lists()?;
            fs::create_dir_all(&data)?;
            fs::write(data.join("myid"), format!("{}\n", self.id))?;
            fs::write(&self.cfg, cfg)
        };
        write().with_context(|| format!("cannot write {}", self.cfg.display()))
    }

    /// Removes its `.cfg` file and the dynamic files that go with it.
    pub fn forget_lists(&self) -> io::Result<()> {
        let files = fs::read_dir(self.cfg.with_file_name(""))?.flatten().map(|entry| entry.path());
        let is_its =
            |path: &PathBuf| path.to_string_lossy().starts_with(&*self.cfg.to_string_lossy());
        files.filter(is_its).try_for_each(fs::remove_file)
    }
}
