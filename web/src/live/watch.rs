//! All that the page knows of one ensemble, from its streams or from a file.

use std::cell::{Ref, RefCell};
use std::collections::VecDeque;
use std::time::Duration;

use zabscope_forensics::Insight;
use zabscope_forensics::diagnose::Notes;
use zabscope_node::{Members, ServerId, Time};
use zabscope_trace::live::{Episodes, Strip, Vitals};
use zabscope_trace::observed::Report;
use zabscope_trace::timeline::{Position, Scene, Timeline};
use zabscope_trace::{Cause, Hello, Merger, Observation, Record, Recording};

use crate::screen::Feed;

/// Older steps are forgotten, so that a page left open does not grow.
const MAX_STEPS: usize = 30_000;
/// An inspector first sends its past records. A record that arrives within this time of the hello
/// gets its age from its own timestamp, not from its arrival.
const BACKLOG_MS: f64 = 1500.0;

pub struct Watch {
    pub feed: Feed,
    pub strip: Strip,
    pub vitals: Vitals,
    pub episodes: Episodes,
    /// The greeting of the first source, unless this is a file.
    pub hello: Option<Hello>,
    /// The import's report, if this is a replay of logs.
    pub logs: Option<Report>,
    latest: Insight,
    /// The insight as of the step at which the view was last paused.
    earlier: RefCell<Insight>,
    /// When each step that is kept happened, in milliseconds on the page's clock.
    moments: VecDeque<f64>,
    merger: Merger,
    /// Servers to mark as unreachable once their buffered records have been merged.
    unreachable: Vec<ServerId>,
    greeted_ms: f64,
    /// Whether the page knew nothing at the last greeting, so that none of the backlog is a repeat.
    was_blank: bool,
    /// When the strip's clock last moved, on the page's clock.
    advanced_ms: Option<f64>,
}

impl Watch {
    pub fn live(hello: Hello) -> Self {
        let timeline = Timeline::bounded(hello.members.clone(), MAX_STEPS);
        Self { hello: Some(hello), ..Self::of(timeline) }
    }

    pub fn recorded(recording: Recording) -> Self {
        let mut this =
            Self { logs: recording.logs.clone(), ..Self::of(Timeline::new(Default::default())) };
        if this.logs.is_some() {
            // As in `zabscope doctor`, do not wait for an election to end: the logs are complete.
            this.latest.notes = Notes::impatient();
        }
        let timeline = recording.play(|record, scene| {
            this.observe(record, scene);
            this.moments.push_back(this.strip.watched().as_secs_f64() * 1000.0);
        });
        Self { feed: Feed::real(timeline), ..this }
    }

    pub fn members(&self) -> Members {
        self.feed.timeline.borrow().latest().members.clone()
    }

    fn of(timeline: Timeline) -> Self {
        let (strip, vitals, episodes, hello, logs, latest) = Default::default();
        let (earlier, moments, merger, unreachable, greeted_ms, advanced_ms) = Default::default();
        let feed = Feed::real(timeline);
        Self {
            feed,
            strip,
            vitals,
            episodes,
            hello,
            logs,
            latest,
            earlier,
            moments,
            merger,
            unreachable,
            greeted_ms,
            was_blank: true,
            advanced_ms,
        }
    }

    /// `scene` is the scene after `record`.
    fn observe(&mut self, record: &Record, scene: &Scene) {
        self.latest.observe(record);
        let at = self.strip.observe(record, scene);
        self.vitals.observe(record, scene, at);
        self.episodes.observe(record, scene, at);
    }

    /// The strip's time, which for a live source goes on between records.
    pub fn now(&self, now_ms: f64) -> Duration {
        let since = self.advanced_ms.map_or(0.0, |then| now_ms - then);
        self.strip.watched() + Duration::from_secs_f64(since.max(0.0) / 1000.0)
    }

    pub fn timeline(&self) -> Ref<'_, Timeline> {
        self.feed.timeline.borrow()
    }

    pub fn greet(&mut self, now_ms: f64) {
        let was_blank = self.timeline().end() == 0;
        (self.greeted_ms, self.was_blank) = (now_ms, was_blank);
    }

    pub fn receive(&mut self, records: Vec<Record>, now_ms: f64) {
        for record in records {
            self.unreachable.retain(|id| record.status.is_none() || record.server != Some(*id));
            self.merger.push(record, now_ms as u64);
        }
    }

    /// The source says that it cannot reach a server. In a backlog, that is a place in the past.
    pub fn hear_of_loss(&mut self, server: ServerId, now_ms: f64, wall_ms: f64) {
        if self.was_blank && now_ms - self.greeted_ms < BACKLOG_MS {
            let records = self.merger.take(u64::MAX);
            self.add(records, now_ms, wall_ms);
            self.lose_sight(server);
            return self.mark_unreachable();
        }
        self.lose_sight(server);
    }

    pub fn lose_sight(&mut self, server: ServerId) {
        if !self.unreachable.contains(&server)
            && self.timeline().latest().cards.contains_key(&server)
        {
            self.unreachable.push(server);
        }
    }

    /// From here on, nothing is known of any server.
    pub fn lose_source(&mut self, now_ms: f64, wall_ms: f64) {
        if !self.timeline().latest().is_unwatched() {
            let mut records = self.merger.take(u64::MAX);
            let lost =
                Record::bare(None, Time::default(), Cause::Observed(Observation::SourceLost));
            records.push(Record { wall_ms: Some(wall_ms as i64), ..lost });
            self.unreachable.clear();
            self.add(records, now_ms, wall_ms);
        }
    }

    /// Adds to the timeline the records whose order is settled. Returns whether more are held back.
    pub fn merge(&mut self, now_ms: f64, wall_ms: f64) -> bool {
        let records = self.merger.take(now_ms as u64);
        self.add(records, now_ms, wall_ms);
        self.mark_unreachable();
        self.merger.is_holding()
    }

    fn mark_unreachable(&mut self) {
        // The source may have just said that it was not watching, which would erase the marks.
        if self.merger.holds(None) {
            return;
        }
        let mut timeline = self.feed.timeline.borrow_mut();
        for id in self.unreachable.extract_if(.., |id| !self.merger.holds(Some(*id))) {
            timeline.lose_sight(id);
            self.strip.look(timeline.latest());
        }
    }

    fn add(&mut self, records: Vec<Record>, now_ms: f64, wall_ms: f64) {
        let timeline = self.feed.timeline.clone();
        let mut timeline = timeline.borrow_mut();
        for record in records {
            let made = record.wall_ms.filter(|_| now_ms - self.greeted_ms < BACKLOG_MS);
            let moment = now_ms - made.map_or(0.0, |ms| (wall_ms - ms as f64).max(0.0));
            let watched = self.strip.watched();
            self.moments.push_back(moment);
            timeline.push(record);
            let step = timeline.step(timeline.end()).expect("the newest step is kept");
            self.observe(&step.record, timeline.latest());
            if self.strip.watched() > watched {
                self.advanced_ms = Some(moment);
            }
        }
        self.moments.drain(..self.moments.len() - timeline.steps().len());
    }

    pub fn insight<T>(&self, position: Position, read: impl FnOnce(&Insight) -> T) -> T {
        if position >= self.timeline().end() {
            return read(&self.latest);
        }
        self.earlier.borrow_mut().seek(&self.timeline(), position);
        read(&self.earlier.borrow())
    }

    /// When a step happened. A forgotten step gets the time of the oldest step that is kept.
    pub fn moment_ms(&self, position: Position) -> f64 {
        let index = position.saturating_sub(self.timeline().start() + 1);
        self.moments.get(index).or(self.moments.back()).copied().unwrap_or_default()
    }

    pub fn save(&self) -> String {
        Recording::save(&self.timeline(), self.latest.notes.survey(), self.logs.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use zabscope_node::Members;
    use zabscope_trace::timeline::Presence;

    use super::*;

    const ID: ServerId = ServerId(1);

    fn watch() -> Watch {
        let members = Members { voters: [ID].into(), ..Members::default() };
        Watch::live(Hello { version: 1, members, server: None, demo: false, boot: 0 })
    }

    fn record(seq: u64) -> Record {
        Record { seq, ..Record::bare(Some(ID), Time(seq), Cause::Disk) }
    }

    #[test]
    fn a_loss_that_a_source_reports_as_it_wakes_is_kept() {
        let mut watch = watch();
        watch.receive(vec![record(1)], 0.0);
        watch.merge(5000.0, 0.0);
        let woken = Record::bare(None, Time(2), Cause::Observed(Observation::SourceLost));
        watch.receive(vec![woken], 9000.0);
        watch.hear_of_loss(ID, 9000.0, 0.0);
        assert!(watch.merge(9000.0, 0.0) && !watch.merge(10_000.0, 0.0));
        assert_eq!(watch.timeline().latest().cards[&ID].presence, Presence::Unreachable);
    }

    #[test]
    fn the_oldest_steps_are_forgotten() {
        let mut watch = watch();
        watch.receive((1..=40_000).map(record).collect(), 0.0);
        assert!(!watch.merge(60_000.0, 0.0));
        let timeline = watch.timeline();
        assert!((MAX_STEPS / 2..=MAX_STEPS).contains(&timeline.steps().len()));
        assert_eq!((timeline.end(), watch.moments.len()), (40_000, timeline.steps().len()));
    }
}
