//! Connections to the quorum port that no leader has taken yet.
//!
//! Apache opens that port only once it leads, and learners redial until it does. Ours
//! is always open, so a learner that dials early waits here for about as long.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Cx;
use crate::decision::Dropped;
use crate::{Decision, LearnerInfo, LinkId, Rules, Time};

/// As long as an Apache learner goes on dialling a port that is closed.
const HOLD: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default)]
pub struct Lobby(BTreeMap<LinkId, Guest>);

#[derive(Clone, Debug)]
struct Guest {
    info: Option<LearnerInfo>,
    until: Time,
}

impl Lobby {
    pub fn enter(&mut self, link: LinkId, cx: &Cx<impl Rules>) {
        self.0.insert(link, Guest { info: None, until: cx.now + cx.config().init_timeout() });
    }

    /// Whether the link was here.
    pub fn leave(&mut self, link: LinkId) -> bool {
        self.0.remove(&link).is_some()
    }

    pub fn hold(&mut self, link: LinkId, info: LearnerInfo, cx: &mut Cx<impl Rules>) {
        cx.explain(Decision::LearnerHeld { learner: info.id });
        self.0.insert(link, Guest { info: Some(info), until: cx.now + HOLD });
    }

    /// Removes those that have named themselves.
    pub fn take_held(&mut self) -> Vec<(LinkId, LearnerInfo)> {
        let held: Vec<_> =
            self.0.iter().filter_map(|(link, guest)| Some((*link, guest.info?))).collect();
        self.0.retain(|_, guest| guest.info.is_none());
        held
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.values().map(|guest| guest.until).min()
    }

    pub fn expire(&mut self, cx: &mut Cx<impl Rules>) {
        self.0.retain(|&link, guest| {
            match guest.info {
                _ if guest.until > cx.now => return true,
                Some(info) => turn_away(link, info, Dropped::NotLeading, cx),
                None => cx.close(link),
            }
            false
        });
    }
}

pub fn turn_away(link: LinkId, info: LearnerInfo, why: Dropped, cx: &mut Cx<impl Rules>) {
    cx.explain(Decision::LearnerDropped { learner: info.id, why });
    cx.close(link);
}
