//! DIFF, TRUNC or SNAP: the leader's questions about one learner's last zxid.

use crate::decision::{Question, SyncPlan};
use crate::{LogQuery, LogUnusable, Span, SyncMode, Txn, Zxid};

/// What the leader has to go on.
pub struct Facts<'a> {
    pub learner_last: Zxid,
    /// Our own learners check a TRUNC against their files, and ask for SNAP if it
    /// cannot be done. Apache's do not.
    pub learner_checks_trunc: bool,
    /// The last zxid applied here, which may be an `e:0`.
    pub last: Zxid,
    pub window: &'a [Txn],
    /// ZooKeeper 3.4's rule.
    pub trunc_across_epochs: bool,
}

/// The first packet, with its reasons, and the transactions that follow it.
pub struct Choice {
    pub plan: SyncPlan,
    pub txns: Vec<Txn>,
}

impl Facts<'_> {
    fn window_ends(&self) -> (Zxid, Zxid) {
        let ends = self.window.first().zip(self.window.last());
        ends.map_or((self.last, self.last), |(min, max)| (min.zxid, max.zxid))
    }

    /// What to read from disk before choosing, if the learner is older than the window.
    pub fn log_query(&self) -> Option<LogQuery> {
        let (min, _) = self.window_ends();
        // No log starts at or before zxid 0.
        (Zxid::ZERO < self.learner_last && self.learner_last < min)
            .then_some(LogQuery { from: self.learner_last, until: min })
    }

    /// The first question that settles it wins. `log` answers [`Self::log_query`].
    pub fn choose(&self, log: Result<Vec<Txn>, LogUnusable>) -> Choice {
        let (theirs, last) = (self.learner_last, self.last);
        let (min, max) = self.window_ends();
        let (standing, questions) = Standing::of(theirs, last, min, max);
        let mut asked = Asked { facts: self, questions };
        match standing {
            Standing::Level => asked.answer(SyncMode::Diff, last, &[]),
            Standing::Ahead => asked.trunc(max, &[]),
            Standing::InWindow => asked.find_in(self.window),
            Standing::Older => {
                asked.questions.push(Question::OnMyDisk { unusable: log.as_ref().err().copied() });
                let Ok(mut txns) = log else { return asked.snap() };
                txns.extend(self.window.iter().filter(|txn| txn.zxid > min).cloned());
                asked.find_in(&txns)
            }
            Standing::LaterEpoch => asked.snap(),
        }
    }
}

/// Where a learner's last zxid lies, against the leader's own and its window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Level,
    Ahead,
    InWindow,
    Older,
    /// At an `e:0` past the window, which is no transaction that could be cut off.
    LaterEpoch,
}

impl Standing {
    /// With the questions that were asked on the way.
    pub fn of(theirs: Zxid, last: Zxid, min: Zxid, max: Zxid) -> (Self, Vec<Question>) {
        let level = theirs == last;
        let mut questions = vec![Question::SameAsMyLast { last, yes: level }];
        if level {
            return (Self::Level, questions);
        }
        let ahead = theirs > max && !theirs.starts_epoch();
        questions.push(Question::AheadOfMe { max, yes: ahead });
        if ahead {
            return (Self::Ahead, questions);
        }
        let inside = min <= theirs && theirs <= max;
        questions.push(Question::InsideMyWindow { min, max, yes: inside });
        let outside = if theirs < min { Self::Older } else { Self::LaterEpoch };
        (if inside { Self::InWindow } else { outside }, questions)
    }
}

struct Asked<'a> {
    facts: &'a Facts<'a>,
    questions: Vec<Question>,
}

impl Asked<'_> {
    fn ask(&mut self, yes: bool, question: impl FnOnce(bool) -> Question) -> bool {
        self.questions.push(question(yes));
        yes
    }

    /// `txns` run without a hole from the learner's last zxid, or before it, to our newest.
    fn find_in(mut self, txns: &[Txn]) -> Choice {
        let theirs = self.facts.learner_last;
        let (shared, missing) = txns.split_at(txns.partition_point(|txn| txn.zxid <= theirs));
        let Some(nearest_below) = shared.last().map(|txn| txn.zxid) else { return self.snap() };
        let known = nearest_below == theirs || theirs.starts_epoch();
        if self.ask(known, |yes| Question::InMyHistory { nearest_below, yes }) {
            let (_, max) = self.facts.window_ends();
            return self.answer(SyncMode::Diff, max, missing);
        }
        let Some(next) = missing.first().map(|txn| txn.zxid) else { return self.snap() };
        if self.facts.trunc_across_epochs
            || self
                .ask(next.epoch() == theirs.epoch(), |yes| Question::NextInSameEpoch { next, yes })
        {
            return self.trunc(nearest_below, missing);
        }
        self.snap()
    }

    fn trunc(mut self, to: Zxid, then: &[Txn]) -> Choice {
        // From an earlier epoch, the learner may hold `to` only inside a snapshot.
        let sure = to.epoch() == self.facts.learner_last.epoch() && !to.starts_epoch();
        if self.facts.learner_checks_trunc
            || self.ask(sure, |yes| Question::SurelyLogged { to, yes })
        {
            return self.answer(SyncMode::Trunc, to, then);
        }
        self.snap()
    }

    fn snap(self) -> Choice {
        let last = self.facts.last;
        self.answer(SyncMode::Snap, last, &[])
    }

    fn answer(self, mode: SyncMode, zxid: Zxid, txns: &[Txn]) -> Choice {
        let plan = SyncPlan {
            learner_last: self.facts.learner_last,
            questions: self.questions,
            mode,
            zxid,
            proposals: Span::cover(txns.iter().map(|txn| txn.zxid)),
        };
        Choice { plan, txns: txns.to_vec() }
    }
}
