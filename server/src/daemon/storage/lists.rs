//! Keeps the member lists on disk up to date.

use zabscope_node::model::roster::Listing;
use zabscope_node::{Membership, ServerId};

use crate::config::{DynamicFiles, Member, ServerConfig};
use crate::logging::complain;

pub struct SavedLists {
    files: DynamicFiles,
    saved: Membership,
    id: ServerId,
    own: Option<Member>,
}

impl SavedLists {
    pub fn new(config: &ServerConfig) -> Self {
        let (files, saved) = (config.dynamic_files.clone(), config.node.membership.clone());
        Self { files, saved, id: config.node.id, own: config.own.clone() }
    }

    /// Fails only if a restart would then bring back other quorums.
    pub fn save(&mut self, lists: Membership) -> anyhow::Result<()> {
        self.own = Listing::of(&lists.active).servers.remove(&self.id).or(self.own.take());
        let own = self.own.as_ref().expect("a member of an ensemble has a line");
        match self.files.save(&lists, &self.saved, (self.id, own)) {
            Ok(()) => self.saved = lists,
            Err(error)
                if lists
                    .both()
                    .all(|it| !it.is_reconfigured() && it.members == self.saved.active.members) =>
            {
                complain(format!(
                    "{error:#}. A reconfig would stop this server: let it write beside its zoo.cfg, or \
                     remove reconfigEnabled"
                ));
            }
            Err(error) => return Err(error.context("cannot save the new member list")),
        }
        Ok(())
    }
}
