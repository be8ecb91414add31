//! Names a step by what happens in it, as in `S2.elected.3`: the third time that server 2 decides
//! `elected`. A step's number shifts whenever any earlier step is added or removed. Its anchor does
//! not.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use zabscope_node::{DecisionKind, ServerId};

use crate::{Cause, Class, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Anchor {
    /// `None`, written `all`, for what happens to the network or the whole ensemble.
    pub server: Option<ServerId>,
    event: Event,
    /// Which occurrence of the event, counted from 1.
    pub nth: u32,
}

/// What a step decides or, if it decides nothing, what caused it. Links contain these names.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
pub(crate) enum Event {
    #[strum(to_string = "started")]
    Started,
    #[strum(to_string = "received")]
    Received,
    #[strum(to_string = "lost")]
    Lost,
    #[strum(to_string = "opened")]
    Opened,
    #[strum(to_string = "closed")]
    Closed,
    #[strum(to_string = "timeout")]
    Timeout,
    #[strum(to_string = "disk")]
    Disk,
    #[strum(to_string = "request")]
    Request,
    #[strum(to_string = "client")]
    Client,
    #[strum(to_string = "fault")]
    Fault,
    #[strum(to_string = "exited")]
    Exited,
    #[strum(to_string = "violation")]
    Violation,
    #[strum(to_string = "mark")]
    Mark,
    #[strum(to_string = "observed")]
    Observed,
    #[strum(disabled)]
    Decided(DecisionKind),
}

impl Event {
    pub(crate) fn of_cause(cause: &Cause) -> Self {
        match cause {
            Cause::Started => Self::Started,
            Cause::Received(_) => Self::Received,
            Cause::Lost(_) => Self::Lost,
            Cause::Opened { .. } => Self::Opened,
            Cause::Closed { .. } | Cause::DialFailed { .. } => Self::Closed,
            Cause::Timeout(_) => Self::Timeout,
            Cause::Disk => Self::Disk,
            Cause::Request => Self::Request,
            Cause::Client { .. } => Self::Client,
            Cause::Fault(_) => Self::Fault,
            Cause::Exited(_) => Self::Exited,
            Cause::Violation(_) => Self::Violation,
            Cause::Mark => Self::Mark,
            Cause::Gap { .. } | Cause::Observed(_) => Self::Observed,
        }
    }
}

impl Anchor {
    /// The anchor of the last of `records`, counting occurrences from the first record.
    pub fn of_last<'a>(mut records: impl DoubleEndedIterator<Item = &'a Record>) -> Option<Self> {
        let last = records.next_back()?;
        let weightiest = last.decisions.iter().max_by_key(|decision| Class::of(decision));
        let decided = weightiest.map(|decision| Event::Decided(DecisionKind::of(decision)));
        let event = decided.unwrap_or(Event::of_cause(&last.cause));
        let anchor = Self { server: last.server, event, nth: 1 };
        Some(Self { nth: 1 + anchor.count_in(records), ..anchor })
    }

    /// How many of `records` are this server's, and have this event.
    pub fn count_in<'a>(self, records: impl Iterator<Item = &'a Record>) -> u32 {
        records.filter(|record| self.is_like(record)).count() as u32
    }

    /// The index of the named record.
    pub fn find<'a>(self, records: impl Iterator<Item = &'a Record>) -> Option<usize> {
        let mut alike = records.enumerate().filter(|(_, record)| self.is_like(record));
        alike.nth(self.nth as usize - 1).map(|(index, _)| index)
    }

    fn is_like(self, record: &Record) -> bool {
        record.server == self.server
            && match self.event {
                Event::Decided(kind) => {
                    record.decisions.iter().any(|it| DecisionKind::of(it) == kind)
                }
                event => event == Event::of_cause(&record.cause),
            }
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let server = self.server.map_or("all".to_owned(), |id| format!("S{id}"));
        match self.event {
            Event::Decided(kind) => write!(f, "{server}.{kind}.{}", self.nth),
            event => write!(f, "{server}.{event}.{}", self.nth),
        }
    }
}

impl FromStr for Anchor {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let [server, event, nth] = Vec::from_iter(text.split('.'))[..] else { return Err(()) };
        let server = match server {
            "all" => None,
            _ => Some(ServerId(server.strip_prefix('S').ok_or(())?.parse().or(Err(()))?)),
        };
        let event = event.parse().or(event.parse().map(Event::Decided)).or(Err(()))?;
        Ok(Self { server, event, nth: nth.parse().ok().filter(|nth| *nth > 0).ok_or(())? })
    }
}

impl From<Anchor> for String {
    fn from(anchor: Anchor) -> Self {
        anchor.to_string()
    }
}

impl TryFrom<String> for Anchor {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().or(Err("expected an event, such as S2.elected.1"))
    }
}
