//! Everything that exists only because a peer may be an Apache server.
//!
//! Our servers tell each other a little more than Apache's do, in bytes that Apache does not read.
//! None of that is needed to understand the four phases.

use crate::context::Cx;
use crate::decision::Question;
use crate::role::{Learner, Stage};
use crate::{App, Epoch, Event, Loss, ServerId, Software, Zxid};

impl Software {
    pub(crate) fn reads_bulletins(self) -> bool {
        self == Self::Zabscope
    }

    /// Whether a leader steps down when a learner has promised a later epoch than its own.
    pub(crate) fn steps_down_for_a_later_promise(self) -> bool {
        self == Self::Zabscope
    }

    /// An Apache learner obeys a TRUNC without checking, and cuts in the wrong place if its log
    /// lacks the zxid `to`. That can be so if `to` names no transaction, or is from an earlier epoch
    /// than the learner's last zxid, because the learner may hold it only inside a snapshot.
    pub(crate) fn question_before_trunc(self, theirs: Zxid, to: Zxid) -> Option<Question> {
        let yes = to.epoch() == theirs.epoch() && !to.starts_epoch();
        (self == Self::Apache).then_some(Question::SurelyLogged { to, yes })
    }

    /// Whether this ACKEPOCH is from a learner with an empty disk. Ours report epoch or zxid −1 for
    /// other reasons, and say for themselves when they know of a loss. Apache's cannot say.
    pub(crate) fn looks_empty(self, current_epoch: Option<Epoch>, last_zxid: Zxid) -> bool {
        match self {
            Self::Zabscope => (current_epoch, last_zxid) == (Some(Epoch(0)), Zxid::ZERO),
            Self::Apache => current_epoch <= Some(Epoch(0)) && last_zxid <= Zxid::ZERO,
        }
    }
}

impl<A: App> Learner<A> {
    /// Known once LEADERINFO has come: only our own leaders add a bulletin to it.
    pub fn leader_software(&self) -> Software {
        if self.bulletin.is_some() { Software::Zabscope } else { Software::Apache }
    }

    /// An Apache leader does not know that we have lost data. The only way to keep it from counting
    /// us is to report zxid −1, as Apache itself does under `db.autocreate=false`.
    pub fn must_hide_history(&self, cx: &Cx<A>) -> bool {
        let loss = cx.local.trust.loss();
        loss == Some(Loss::NoDatabase)
            || (loss.is_some() && self.leader_software() == Software::Apache)
    }

    /// An Apache leader goes on committing while it sends a snapshot, and afterwards may send
    /// transactions that the snapshot already includes.
    pub fn is_repeat_of_snapshot(&self, zxid: Zxid, cx: &Cx<A>) -> bool {
        !matches!(self.stage, Stage::Serving) && zxid <= cx.local.history.applied()
    }
}

impl<A: App> Cx<'_, A> {
    pub fn report_if_apache(&mut self, peer: ServerId, software: Software) {
        if software == Software::Apache {
            self.tell_app(Event::ApachePeer(peer));
        }
    }

    /// An Apache leader sends no bulletin. So we assume that any other member may be an Apache
    /// server, and that any voter we have heard from may have been given data.
    pub fn assume_bulletin_of_apache_leader(&mut self) {
        let (mut shared, members) = (self.local.shared.clone(), self.config().members());
        for member in members.all().filter(|member| *member != self.id()) {
            A::note_member(&mut shared, members, member, None);
        }
        self.save_shared(shared);
        self.save_known(self.local.heard.clone());
    }
}
