//! The demo's servers and network, and what can be done to them.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use futures_util::future::select_all;
use tokio::sync::watch;
use zabscope_node::{Port, ServerId, Time};
use zabscope_trace::{Cause, Fault, Glimpse, Record};

use super::child::Child;
use super::layout::{PeerPorts, Site};
use super::members;
use super::network::{Network, Path};
use crate::daemon::inspector::Feed;
use crate::daemon::inspector::bridge::Bridge;
use crate::platform::wall_ms;

/// The delay between dials of an inspector. A restarted server appears on screen within this time.
const REDIAL: Duration = Duration::from_millis(50);

pub struct Ensemble {
    /// Every server that the demo can have.
    children: Vec<Child>,
    /// Those that have been set up.
    pub present: watch::Sender<BTreeSet<ServerId>>,
    pub super_user: String,
    network: Arc<Network>,
    feed: Feed,
    began: (Instant, i64),
    faults: u64,
}

impl Ensemble {
    /// Sets up the proxies. No server runs yet.
    pub fn new(sites: Vec<Site>, feed: Feed) -> anyhow::Result<Self> {
        let ids: Vec<_> = sites.iter().map(|site| site.id).collect();
        let child = |site: Site| {
            let others = ids.iter().filter(|id| **id != site.id);
            let proxies =
                others.map(|id| Ok((*id, PeerPorts::find()?))).collect::<io::Result<_>>()?;
            Ok(Child::new(site, proxies))
        };
        let children = sites.into_iter().map(child).collect::<io::Result<_>>()?;
        let began = (Instant::now(), wall_ms());
        let (present, network, super_user) =
            (Default::default(), Arc::default(), members::super_user()?);
        let ensemble = Self { children, present, super_user, network, feed, began, faults: 0 };
        ensemble.children.iter().for_each(|child| ensemble.lay_routes_from(child));
        Ok(ensemble)
    }

    fn lay_routes_from(&self, dialler: &Child) {
        let others = self.children.iter().filter(|other| other.site.id != dialler.site.id);
        for (target, (to, proxy)) in others.zip(&dialler.proxies) {
            for port in [Port::Election, Port::Quorum] {
                let path = Path { from: dialler.site.id, to: *to, port };
                let (entry, exit) = (proxy.get(port).address, target.site.peer.get(port).address);
                tokio::spawn(self.network.clone().proxy(path, entry, exit, target.up.subscribe()));
            }
        }
    }

    fn watch(&self, child: &Child) {
        let bridge =
            Bridge::new(self.feed.clone(), child.site.id, child.site.http.address.to_string());
        let (network, up) = (self.network.clone(), child.up.clone());
        tokio::spawn(bridge.run(REDIAL, move |record| {
            network.see_through(record);
            // The user may have started the server by hand, from its `.cfg` file.
            if record.cause == Cause::Started {
                up.send_replace(true);
            }
        }));
    }

    pub fn all_sites(&self) -> impl Iterator<Item = &Site> {
        self.children.iter().map(|child| &child.site)
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.all_sites().filter(|site| self.present.borrow().contains(&site.id))
    }

    pub fn glimpses(&self) -> Vec<(ServerId, watch::Receiver<Option<Glimpse>>)> {
        self.children.iter().map(|child| (child.site.id, child.glimpse.subscribe())).collect()
    }

    /// Starts the first voters.
    pub fn found(&mut self, voters: BTreeSet<ServerId>) -> anyhow::Result<()> {
        self.all_sites().try_for_each(Site::forget_lists)?;
        self.present.send_replace(voters.clone());
        voters.into_iter().try_for_each(|id| self.set_up(id))
    }

    /// Starts a server outside the member list. It learns the real list from the others.
    pub fn join(&mut self, id: ServerId) -> anyhow::Result<()> {
        ensure!(!self.present.borrow().contains(&id), "server {id} is being added already");
        self.set_up(id)
    }

    fn set_up(&mut self, id: ServerId) -> anyhow::Result<()> {
        let child = self.children.iter().find(|child| child.site.id == id);
        let child = child.with_context(|| format!("there is no server {id}"))?;
        child.site.write(&Vec::from_iter(self.sites()), &self.super_user)?;
        self.watch(child);
        self.present.send_modify(|present| _ = present.insert(id));
        self.start(id)
    }

    pub fn start(&mut self, id: ServerId) -> anyhow::Result<()> {
        let child = self.child(id)?;
        ensure!(!child.is_running(), "server {id} is running");
        child.start()
    }

    pub async fn inflict(&mut self, fault: Fault) -> anyhow::Result<()> {
        // The servers' records of its effects must not bear an earlier time.
        let record = self.record(fault.clone());
        match fault {
            Fault::Crash(id) => ensure!(self.child(id)?.kill().await, "server {id} is down"),
            Fault::Pause(id) => {
                ensure!(self.child(id)?.set_frozen(true), "server {id} is down")
            }
            Fault::Resume(id) => {
                ensure!(self.child(id)?.set_frozen(false), "server {id} is down")
            }
            Fault::Cut(route) | Fault::Mend(route) => {
                self.child(route.from)?;
                self.child(route.to)?;
                self.network.set_cut(route, matches!(fault, Fault::Cut(_)));
            }
            Fault::Partition(ref groups) => {
                groups.iter().flatten().try_for_each(|id| self.child(*id).map(drop))?;
                self.network.partition(groups.clone());
            }
            Fault::Heal => {
                self.network.heal();
                for child in &mut self.children {
                    child.set_frozen(false);
                }
            }
            _ => bail!("only the simulator can do that"),
        }
        self.feed.publish(record);
        Ok(())
    }

    /// Resolves when a server has ended by itself or been killed from outside.
    pub async fn next_death(&mut self) -> &Site {
        let exits = self.children.iter_mut().map(|child| Box::pin(child.exited()));
        let (id, index, _) = select_all(exits).await;
        let record = self.record(Fault::Crash(id));
        self.feed.publish(record);
        &self.children[index].site
    }

    /// Uses SIGKILL, which also ends a frozen server and loses no acknowledged write.
    pub async fn kill_all(&mut self) {
        for child in &mut self.children {
            child.kill().await;
        }
    }

    fn child(&mut self, id: ServerId) -> anyhow::Result<&mut Child> {
        let is_present = self.present.borrow().contains(&id);
        let child = self.children.iter_mut().find(|child| is_present && child.site.id == id);
        child.with_context(|| format!("there is no server {id}"))
    }

    fn record(&mut self, fault: Fault) -> Record {
        self.faults += 1;
        let bare = Record::bare(None, Time(0) + self.began.0.elapsed(), Cause::Fault(fault));
        let boot = self.began.1.unsigned_abs();
        Record { boot, seq: self.faults, wall_ms: Some(wall_ms()), ..bare }
    }
}
