//! The bulletin: what every member saves besides history, and takes from its leader.
//!
//! It holds the application's shared settings, and the voters that have had data, which
//! [`lost_data`](crate::lost_data) needs. Apache has nothing like it.

use crate::context::Cx;
use crate::role::{Handler, Leader, Learner, Progress};
use crate::{App, Bulletin, DiskOp, Event, LearnerInfo, Packet, ServerId, Software, Switch};

impl<A: App> Leader<A> {
    /// Lets the application adjust its shared settings to a learner that has joined.
    pub fn note_learner(&self, info: LearnerInfo, cx: &mut Cx<A>) {
        cx.report_if_apache(info.id, info.software);
        let flags = (info.software == Software::Zabscope).then_some(info.app_flags);
        if cx.note_member(info.id, flags) {
            self.send_bulletin(cx);
        }
    }

    /// Records that a synced learner has data, as we have ourselves.
    pub fn note_has_data(&self, learner: ServerId, cx: &mut Cx<A>) {
        if cx.save_known([learner, cx.id()]) {
            self.send_bulletin(cx);
        }
    }

    /// Sends the changed bulletin to the learners that got the old one in LEADERINFO.
    fn send_bulletin(&self, cx: &mut Cx<A>) {
        for (&link, Handler { info, progress, .. }) in &self.learners {
            if info.software.reads_bulletins() && !matches!(progress, Progress::Joined) {
                cx.send(link, Packet::Bulletin(cx.bulletin()));
            }
        }
    }
}

impl<A: App> Learner<A> {
    /// Saves the leader's bulletin in place of ours.
    pub fn save_bulletin(&self, cx: &mut Cx<A>) {
        match self.bulletin.as_deref() {
            Some(Bulletin { shared, known }) => {
                cx.save_shared(shared.clone());
                cx.save_known(known.clone());
            }
            None => cx.assume_bulletin_of_apache_leader(),
        }
    }

    /// Saves a change to the bulletin, but not before we have taken this leader's history.
    pub fn update_bulletin(&self, cx: &mut Cx<A>) {
        if self.has_new_leader() {
            self.save_bulletin(cx);
        }
    }
}

impl<A: App> Cx<'_, A> {
    pub fn bulletin(&self) -> Box<Bulletin<A>> {
        Box::new(Bulletin { shared: self.local.shared.clone(), known: self.local.known.clone() })
    }

    /// Lets the application adjust its shared settings to us, as we begin to lead.
    pub fn note_self(&mut self) {
        self.found_ensemble_if_empty();
        self.note_member(self.id(), Some(self.config().app_flags));
    }

    fn note_member(&mut self, member: ServerId, flags: Option<u8>) -> bool {
        let mut shared = self.local.shared.clone();
        A::note_member(&mut shared, self.config().members(), member, flags);
        self.save_shared(shared)
    }

    /// Returns whether the settings have changed.
    pub fn save_shared(&mut self, shared: A::Shared) -> bool {
        let has_changed = shared != self.local.shared;
        if has_changed {
            self.write(DiskOp::Shared(shared.clone()));
            self.tell_app(Event::Shared(shared.clone()));
            self.local.shared = shared;
        }
        has_changed
    }

    /// Adds to the voters that have had data. Returns whether any of them is new.
    pub fn save_known(&mut self, servers: impl IntoIterator<Item = ServerId>) -> bool {
        if self.is_on(Switch::CountEmptied) {
            return false;
        }
        let (members, before) = (self.local.config.members(), self.local.known.len());
        self.local.known.extend(servers.into_iter().filter(|id| members.is_voter(*id)));
        let has_changed = self.local.known.len() > before;
        if has_changed {
            self.write(DiskOp::Known(self.local.known.clone()));
        }
        has_changed
    }
}
