//! The lesson file. Users' files contain these keys, and `docs/teaching.md` describes them.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer};
use zabscope_node::Switch;
use zabscope_sim::Scenario;
use zabscope_sim::explore::Bounds;

use crate::claim::Claim;
use crate::cue::Cue;
use crate::document::{Document, Mistake};
use crate::prose::Prose;
use crate::words::arguments;

/// A lesson can come from a stranger, so every size in it is bounded.
pub mod limits {
    pub use crate::document::FILE_BYTES;

    pub const PARTS: usize = 20;
    pub const ANSWERS: usize = 10;
    /// These three count the whole lesson.
    pub const STOPS: usize = 200;
    pub const CLAIMS: usize = 1_000;
    pub const STEPS: usize = 50_000;
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    /// Both are empty unless the lesson is in a course.
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub path: String,
    #[serde(skip)]
    pub origin: Origin,
    /// The file, for its link and for the lines of its mistakes.
    #[serde(skip)]
    pub text: String,
    #[serde(default, rename = "version")]
    _version: u32,
    pub title: Prose,
    #[serde(default)]
    pub author: Prose,
    #[serde(default)]
    pub summary: Prose,
    #[serde(default)]
    pub conclusion: Prose,
    /// An extra lesson has no number, and is reached from the end of the lesson that names it in
    /// `more`.
    #[serde(default)]
    pub extra: bool,
    pub more: Option<String>,
    /// Lessons of one chapter are next to each other. An extra has none.
    #[serde(default)]
    pub chapter: String,
    /// The lesson's questions are about the logs, so the page shows the logs throughout.
    #[serde(default)]
    pub logs: bool,
    /// The lesson is about data, so the stage also shows the clients and each server's znodes.
    #[serde(default)]
    pub data: bool,
    /// The lesson comes before the protocol's words, so the screen leaves out epochs and phases.
    #[serde(default)]
    pub plain: bool,
    #[serde(default, rename = "part")]
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    /// The course that this site was exported with.
    Site,
    /// A file or a link.
    #[default]
    Stranger,
}

/// One run of the simulator.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    #[serde(default)]
    pub title: Prose,
    #[serde(default)]
    pub text: Prose,
    pub scenario: Source,
    /// Replaces the scenario's own switches.
    pub switches: Option<Vec<Switch>>,
    /// The steps up to this cue are only setup.
    pub from: Option<Cue>,
    pub until: Option<Cue>,
    /// The active faults are the answer to a question, so they are hidden until it is answered.
    #[serde(default)]
    pub mystery: bool,
    #[serde(default, rename = "stop")]
    pub stops: Vec<Stop>,
}

#[derive(Clone)]
pub enum Source {
    Written(Box<Scenario>),
    /// The name of a scenario that every zabscope has.
    Shipped(String),
}

/// A note or, if it has answers, a question.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// Searched for after the previous stop.
    pub at: Cue,
    pub text: Prose,
    #[serde(default, rename = "answer")]
    pub answers: Vec<Answer>,
    /// The step at which the answers' claims are checked. By default the next stop, or the end.
    pub by: Option<Cue>,
    /// The answers' claims are checked at the end of this other run.
    pub what_if: Option<Source>,
    /// What the text says of this step.
    #[serde(default)]
    pub shows: Vec<Claim>,
    pub view: Option<View>,
    /// Takes the place of the stage from this stop to the end of the part.
    pub figure: Option<Figure>,
    /// Searches every order from this step, and shows the endings in place of the stage.
    pub explore: Option<Bounds>,
    /// The explanation of this step would give the answer away, so it is hidden while the question
    /// is open, and so is the size of a quorum.
    #[serde(default)]
    pub blind: bool,
}

/// What the Why panel shows at a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum View {
    // Its own tabs
    Why,
    Code,
    Wire,
    Disk,
    Data,
    // What an operator would see
    Srvr,
    Mntr,
    Log,
    Doctor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Figure {
    /// Two groups of servers to pick, and the servers that they share.
    Majorities,
    /// The part's scenario under each of the four election algorithms, side by side.
    Elections,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub text: Prose,
    #[serde(default)]
    pub right: bool,
    /// Shown to the reader who chose it.
    #[serde(default)]
    pub why: Prose,
    #[serde(default)]
    pub claims: Vec<Claim>,
}

impl Lesson {
    pub const VERSION: u32 = 1;

    /// Whether this TOML is meant as a lesson, and not as a scenario. It need not be valid.
    pub fn is_meant(text: &str) -> bool {
        let key = |line: &str| line.replace(char::is_whitespace, "");
        text.lines().map(key).any(|key| key.starts_with("[[part") || key.starts_with("title="))
    }

    /// Reads the file, and plays nothing. [`Walk::new`](crate::Walk::new) finds the other mistakes.
    pub fn from_toml(text: &str) -> Result<Self, Mistake> {
        let document = Document::parse(text)?;
        if document.source("voters").is_some() {
            return Err(document.mistake("voters", "scenario-file", arguments!()));
        }
        let mut lesson = Self { text: text.to_owned(), ..document.read(Self::VERSION)? };
        lesson.check_sizes(&document)?;
        for (number, part) in lesson.parts.iter_mut().enumerate() {
            part.scenario.default_version(&document, &format!("part.{number}.scenario"));
            for (index, stop) in part.stops.iter_mut().enumerate() {
                let path = format!("part.{number}.stop.{index}.what_if");
                stop.what_if.iter_mut().for_each(|it| it.default_version(&document, &path));
            }
        }
        Ok(lesson)
    }

    pub(crate) fn in_course(self, id: &str, path: &str, origin: Origin) -> Self {
        Self { id: id.to_owned(), path: path.to_owned(), origin, ..self }
    }

    fn check_sizes(&self, document: &Document) -> Result<(), Mistake> {
        let stops = || self.parts.iter().flat_map(|part| &part.stops);
        let claims = |stop: &Stop| {
            stop.shows.len() + stop.answers.iter().map(|it| it.claims.len()).sum::<usize>()
        };
        let runs = self.parts.len() + stops().filter(|stop| stop.what_if.is_some()).count();
        let sizes = [
            ("parts", runs, limits::PARTS),
            ("stops", stops().count(), limits::STOPS),
            ("claims", stops().map(claims).sum(), limits::CLAIMS),
        ];
        match sizes.into_iter().find(|(_, size, limit)| size > limit) {
            Some((what, _, limit)) => Err(Mistake::new("too-many", arguments!(what, limit))),
            None if self.parts.is_empty() => Err(Mistake::new("no-part", arguments!())),
            None if self.title.is_empty() => {
                Err(document.mistake("title", "no-text", arguments!()))
            }
            None => Ok(()),
        }
    }
}

impl Stop {
    pub fn is_question(&self) -> bool {
        !self.answers.is_empty()
    }

    /// Whether the run confirms the right answer. Otherwise we have only the author's word for it.
    pub fn is_checked(&self) -> bool {
        self.answers.iter().any(|answer| answer.right && !answer.claims.is_empty())
    }
}

impl Source {
    /// A scenario file without a version has version 1, which is older than any lesson file.
    fn default_version(&mut self, document: &Document, path: &str) {
        if let Self::Written(scenario) = self
            && document.source(&format!("{path}.version")).is_none()
        {
            scenario.version = 2;
        }
    }
}

/// An untagged enum would lose the line of a mistake inside the scenario.
impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrTable)
    }
}

struct NameOrTable;

impl<'de> de::Visitor<'de> for NameOrTable {
    type Value = Source;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a scenario's table, or the name of one of zabscope's scenarios")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Source, E> {
        Ok(Source::Shipped(name.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Source, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(table)).map(Source::Written)
    }
}
