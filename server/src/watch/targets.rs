//! Starts a watcher for each member, and follows the ensemble when it is reconfigured.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use zabscope_node::{ServerId, Zxid};

use super::answers::Introduction;
use super::plan::{MAX_WATCHED, Target};
use super::watcher::Watcher;
use super::{Asker, Board, FirstLook};

/// A numbered list that some member has sent.
pub type News = (Introduction, FirstLook);

pub(super) struct Targets {
    pub board: Board,
    pub asker: Asker,
    pub pace: Duration,
    pub watched: BTreeMap<ServerId, (Target, AbortHandle)>,
}

impl Targets {
    pub fn watch(&mut self, id: ServerId, target: Target, first_look: FirstLook) {
        let watcher = Watcher::new(self.board.clone(), id, target.clone(), self.asker, self.pace);
        let task = tokio::spawn(watcher.run(first_look)).abort_handle();
        if let Some((_, old)) = self.watched.insert(id, (target, task)) {
            old.abort();
        }
    }

    /// A server that has been removed stays watched, since it may go on serving.
    pub async fn follow(mut self, mut news: mpsc::UnboundedReceiver<News>) {
        let mut version = Zxid::ZERO;
        while let Some((list, first_look)) = news.recv().await {
            if list.version <= version {
                continue;
            }
            version = list.version;
            for (id, member) in list.servers {
                let mut target = Target::of_line(&member);
                if target.has_foreign_loopback() {
                    target.client = None;
                }
                // The user may have named a member by another host, so only its ports are compared.
                let ports = |it: &Target| Vec::from_iter(it.election.iter().map(|at| at.port));
                let is_due = match self.watched.get(&id) {
                    None => self.watched.len() < MAX_WATCHED,
                    Some(_) if version.starts_epoch() => false,
                    Some((old, _)) => {
                        let clients = old.client.as_ref().zip(target.client.as_ref());
                        let has_moved = ports(old) != ports(&target)
                            || clients.is_some_and(|(a, b)| a.port != b.port);
                        target.client = target.client.or(old.client.clone());
                        has_moved
                    }
                };
                if is_due {
                    self.board.amend(|survey| survey.probes.retain(|probe| probe.server != id));
                    self.watch(id, target, first_look.clone());
                }
            }
        }
    }
}
