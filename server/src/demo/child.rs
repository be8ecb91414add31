//! One of the demo's servers, as a real `zabscope server` process.

use std::fs::File;
use std::io;
use std::process::Stdio;

use anyhow::Context;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use zabscope_node::ServerId;
use zabscope_trace::Glimpse;

use super::layout::{PeerPorts, Site};
use crate::platform;

pub struct Child {
    pub site: Site,
    /// The proxies through which this server dials each other server.
    pub proxies: Vec<(ServerId, PeerPorts)>,
    /// Whether the proxies in front of this server should listen.
    pub up: watch::Sender<bool>,
    /// What it last showed of its data. `None` while it does not run.
    pub glimpse: watch::Sender<Option<Glimpse>>,
    /// The process and its stdin pipe. However the demo ends, the pipe closes and the server stops.
    process: Option<(tokio::process::Child, Option<ChildStdin>)>,
    is_frozen: bool,
}

impl Child {
    pub fn new(site: Site, proxies: Vec<(ServerId, PeerPorts)>) -> Self {
        Self {
            site,
            proxies,
            up: watch::Sender::new(false),
            glimpse: watch::Sender::new(None),
            process: None,
            is_frozen: false,
        }
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    pub fn start(&mut self) -> anyhow::Result<()> {
        self.up.send_replace(true);
        let mut process =
            self.spawn().with_context(|| format!("cannot start server {}", self.site.id))?;
        let pipe = process.stdin.take();
        process.stdout.take().map(|out| tokio::spawn(read_glimpses(out, self.glimpse.clone())));
        self.process = Some((process, pipe));
        Ok(())
    }

    fn spawn(&self) -> io::Result<tokio::process::Child> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("server").arg(&self.site.cfg).args(["--stop-with-parent", "--show-data"]);
        for (peer, proxy) in &self.proxies {
            command.arg("--via").arg(proxy.line(*peer));
        }
        let log = File::options().create(true).append(true).open(&self.site.log)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
        platform::spawn_apart(command.kill_on_drop(true))
    }

    /// Returns whether there was a process. Its pid cannot be reused until [`Self::exited`] reaps
    /// it.
    pub fn set_frozen(&mut self, is_frozen: bool) -> bool {
        let Some((child, _)) = &self.process else { return false };
        std::mem::replace(&mut self.is_frozen, is_frozen) == is_frozen
            || platform::set_frozen(child, is_frozen)
    }

    /// Resolves when the process has ended, whoever ended it; never if there is none.
    pub async fn exited(&mut self) -> ServerId {
        match &mut self.process {
            Some((process, _)) => drop(process.wait().await),
            None => std::future::pending().await,
        }
        (self.process, self.is_frozen) = (None, false);
        self.up.send_replace(false);
        self.site.id
    }

    /// Returns whether there was a process.
    pub async fn kill(&mut self) -> bool {
        let killed = self.process.as_mut().is_some_and(|(child, _)| child.start_kill().is_ok());
        if killed {
            self.exited().await;
        }
        killed
    }
}

async fn read_glimpses(out: ChildStdout, latest: watch::Sender<Option<Glimpse>>) {
    let mut lines = BufReader::new(out).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        latest.send_replace(serde_json::from_str(&line).ok());
    }
    latest.send_replace(None);
}
