//! The files of `static/lessons`. Their claims are parsed only in tests.

use std::sync::LazyLock;

use serde::Deserialize;
use zabscope_core::Switch;

use super::cue::Cue;
#[cfg(test)]
use super::tests::Claim;

/// The name and text of each file. A name is a number for the order, then the lesson's id.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

pub static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
    let read = |&(name, text): &(&'static str, &str)| {
        let lesson = toml::from_str(text).unwrap_or_else(|error| panic!("{name}.toml: {error}"));
        Lesson { id: name.split_once('-').map_or(name, |(_, id)| id), ..lesson }
    };
    FILES.iter().map(read).collect()
});

#[derive(Deserialize)]
#[cfg_attr(test, serde(deny_unknown_fields))]
pub struct Lesson {
    #[serde(skip)]
    pub id: &'static str,
    /// It has no number, and is reached from the ending of the lesson whose `more` it is.
    #[serde(default)]
    pub extra: bool,
    pub more: Option<String>,
    /// Its questions are about the logs, so the stage shows them throughout.
    #[serde(default)]
    pub logs: bool,
    #[serde(rename = "part")]
    pub parts: Vec<Part>,
}

/// One run of the simulator.
#[derive(Deserialize)]
#[cfg_attr(test, serde(deny_unknown_fields))]
pub struct Part {
    pub scenario: String,
    /// In place of the scenario's own.
    pub switches: Option<Vec<Switch>>,
    /// What happens up to here only sets the scene.
    pub from: Option<Cue>,
    pub until: Option<Cue>,
    /// The faults in force are the answer, and so are hidden until it is given.
    #[serde(default)]
    pub mystery: bool,
    #[serde(rename = "stop")]
    pub stops: Vec<Stop>,
}

/// A note or, if it has answers, a question.
#[derive(Deserialize)]
#[cfg_attr(test, serde(deny_unknown_fields))]
pub struct Stop {
    pub name: String,
    /// Sought after the stop before it.
    pub at: Cue,
    #[serde(default)]
    pub answers: Vec<Answer>,
    /// What the note says of this step.
    #[cfg(test)]
    #[serde(default)]
    pub shows: Vec<Claim>,
    /// The question is about the run of the lesson's `more`.
    #[cfg(test)]
    #[serde(default)]
    pub what_if: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, serde(deny_unknown_fields))]
pub struct Answer {
    pub name: String,
    #[serde(default)]
    pub right: bool,
    /// What it predicts of the run by the next stop.
    #[cfg(test)]
    pub claims: Vec<Claim>,
}

impl Lesson {
    pub fn named(id: &str) -> Option<&'static Self> {
        LESSONS.iter().find(|lesson| lesson.id == id)
    }

    /// The numbered lessons, in order.
    pub fn course() -> impl Iterator<Item = &'static Self> {
        LESSONS.iter().filter(|lesson| !lesson.extra)
    }

    /// From 1. An extra shares the number of its lesson.
    pub fn number(&self) -> usize {
        let mine = |it: &Self| it.id == self.id || it.more.as_deref() == Some(self.id);
        Self::course().position(mine).map_or(0, |index| index + 1)
    }

    pub fn next(&self) -> Option<&'static Self> {
        Self::course().nth(self.number())
    }

    pub fn link(&self) -> String {
        format!("#/lesson/{}", self.id)
    }

    pub fn title(&self) -> String {
        t!(&self.message(""))
    }

    /// The id of one of its messages: `".answer"`, or `"_"` and a part's number or a stop's name.
    pub fn message(&self, suffix: &str) -> String {
        format!("lesson-{}{suffix}", self.id)
    }
}

impl Stop {
    pub fn is_question(&self) -> bool {
        !self.answers.is_empty()
    }
}
