//! Learners that have connected to our quorum port before we know whether we lead.
//!
//! Apache opens that port only once it leads, and its learners dial again until it does. Our port
//! is always open, so a learner that decides a moment before we do waits here instead.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::context::Cx;
use crate::decision::Dropped;
use crate::{Algorithm, App, Decision, LearnerInfo, LinkId, Time};

/// As long as an Apache learner goes on dialling a port that is closed.
const HOLD: Duration = Duration::from_millis(500);
/// The same in ZooKeeper 3.4, whose older elections can end a second apart.
const HOLD_IN_3_4: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, Default)]
pub struct EarlyLearners(BTreeMap<LinkId, Waiting>);

#[derive(Clone, Debug)]
struct Waiting {
    info: Option<LearnerInfo>,
    until: Time,
}

impl EarlyLearners {
    pub fn accepted(&mut self, link: LinkId, cx: &Cx<impl App>) {
        self.0.insert(link, Waiting { info: None, until: cx.now + cx.config().init_timeout() });
    }

    /// Returns whether the link was waiting here.
    pub fn remove(&mut self, link: LinkId) -> bool {
        self.0.remove(&link).is_some()
    }

    pub fn hold(&mut self, link: LinkId, info: LearnerInfo, cx: &mut Cx<impl App>) {
        cx.explain(Decision::LearnerHeld { learner: info.id });
        let hold = if cx.config().election_alg == Algorithm::Fast { HOLD } else { HOLD_IN_3_4 };
        self.0.insert(link, Waiting { info: Some(info), until: cx.now + hold });
    }

    /// Removes and returns the learners that have sent their info.
    pub fn take_held(&mut self) -> Vec<(LinkId, LearnerInfo)> {
        let held: Vec<_> =
            self.0.iter().filter_map(|(link, waiting)| Some((*link, waiting.info?))).collect();
        self.0.retain(|_, waiting| waiting.info.is_none());
        held
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.values().map(|waiting| waiting.until).min()
    }

    pub fn expire(&mut self, cx: &mut Cx<impl App>) {
        self.0.retain(|&link, waiting| {
            match waiting.info {
                _ if waiting.until > cx.now => return true,
                Some(info) => turn_away(link, info, Dropped::NotLeading, cx),
                None => cx.close(link),
            }
            false
        });
    }
}

#[track_caller]
pub fn turn_away(link: LinkId, info: LearnerInfo, why: Dropped, cx: &mut Cx<impl App>) {
    cx.explain(Decision::LearnerDropped { learner: info.id, why });
    cx.close(link);
}
