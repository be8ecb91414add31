//! A stretch of records as a file, which the page can open with no server.

use serde::{Deserialize, Serialize};
use zabscope_core::{Members, ServerId};

use crate::import::{MAX_SERVERS, Replay, Report};
use crate::{FORMAT_VERSION, Record};

/// Records hold no znode data and no credentials, so neither does this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording {
    format: Format,
    version: u32,
    pub members: Members,
    /// In causal order.
    pub records: Vec<Record>,
    /// Each server that went from sight, with the number of records before that.
    #[serde(default)]
    pub unreachable: Vec<(usize, ServerId)>,
    /// If it was made from logs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logs: Option<Report>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "zabscope-recording")]
    Recording,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("it is larger than {} MiB", Recording::MAX_BYTES >> 20)]
    TooLarge,
    #[error("it has more than {} records or {MAX_SERVERS} servers", Recording::MAX_RECORDS)]
    TooMany,
    #[error("it is of format {0}, and this zabscope reads up to {FORMAT_VERSION}: use a newer one")]
    Newer(u32),
    #[error("it is damaged, or no recording: {0}")]
    Malformed(#[from] serde_json::Error),
}

impl Recording {
    pub const MAX_BYTES: usize = 64 << 20;
    pub const MAX_RECORDS: usize = 50_000;

    pub fn new(members: Members, records: Vec<Record>) -> Self {
        let (format, version) = (Format::Recording, FORMAT_VERSION);
        Self { format, version, members, records, unreachable: Vec::new(), logs: None }
    }

    /// Whether a file that begins so is meant as a recording, and not as a log.
    pub fn is_meant(text: &str) -> bool {
        let head = &text.as_bytes()[..text.len().min(128)];
        memchr::memmem::find(head, b"\"zabscope-recording\"").is_some()
    }

    pub fn parse(text: &str) -> Result<Self, RecordingError> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        if text.len() > Self::MAX_BYTES {
            return Err(RecordingError::TooLarge);
        }
        let text = text.trim_start_matches('\u{feff}');
        let Head { version } = serde_json::from_str(text)?;
        if version > FORMAT_VERSION {
            return Err(RecordingError::Newer(version));
        }
        let this: Self = serde_json::from_str(text)?;
        if this.records.len() > Self::MAX_RECORDS || this.members.all().count() > MAX_SERVERS {
            return Err(RecordingError::TooMany);
        }
        Ok(this)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("records are plain data")
    }
}

impl From<Replay> for Recording {
    fn from(replay: Replay) -> Self {
        Self { logs: Some(replay.report), ..Self::new(replay.members, replay.records) }
    }
}
