//! Reads a Java properties file leniently, and notes where Apache would read it differently.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Context;
use encoding_rs::{Encoding, UTF_8};
use java_properties::{LineContent, PropertiesIter};
use zabscope_forensics::import::has_log_lines;

use super::{Cause, Problem, keys};

const MAX_FILE_KIB: u64 = 256;

/// The file's text, and whether it began with a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<(String, bool), Cause> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_KIB * 1024 + 1).read_to_end(&mut bytes))
        .map_err(|error| Cause::Unreadable(error.to_string()))?;
    if bytes.len() as u64 > MAX_FILE_KIB * 1024 {
        return Err(Cause::TooLarge(MAX_FILE_KIB));
    }
    Ok((UTF_8.decode(&bytes).0.into_owned(), Encoding::for_bom(&bytes).is_some()))
}

/// Tells a `zoo.cfg` from a log, which may well begin by echoing the settings.
pub fn is_config_file(path: &Path) -> bool {
    let has_ending =
        |endings: [&str; 2]| endings.map(OsStr::new).map(Some).contains(&path.extension());
    let is_key =
        |line: &str| ["dataDir", "server."].iter().any(|it| line.trim_start().starts_with(it));
    match path.is_file().then(|| read_text(path)) {
        _ if has_ending(["log", "out"]) => false,
        Some(Ok((text, _))) if has_log_lines(&text) => false,
        Some(Ok((text, _))) if text.lines().any(is_key) => true,
        _ => has_ending(["cfg", "properties"]),
    }
}

/// The line without its comment. A `#` starts one only after a blank, so paths may hold it.
pub(super) fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with(['#', '!']) {
        return "";
    }
    let mut hashes = line.match_indices('#').map(|(at, _)| &line[..at]);
    hashes.find(|before| before.ends_with(char::is_whitespace)).unwrap_or(line)
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: String,
    pub value: String,
    pub line: usize,
    /// Whether the line has trailing whitespace. Apache does not trim `server.N` lines.
    pub padded: bool,
}

/// The entries that have not been taken yet, and the problems so far.
pub(super) struct Properties {
    pub file: PathBuf,
    pub problems: Vec<Problem>,
    /// Every `server.N` line, since a repeated one is not simply overridden.
    pub server_lines: Vec<Entry>,
    entries: BTreeMap<String, Entry>,
    /// The keys asked for, with the lines on which they were found.
    asked: BTreeMap<&'static str, Option<usize>>,
}

impl Properties {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let (text, marked) =
            read_text(path).map_err(|cause| Problem { file: path.into(), line: None, cause })?;
        let mut properties = Self {
            file: path.into(),
            problems: Vec::new(),
            server_lines: Vec::new(),
            entries: BTreeMap::new(),
            asked: BTreeMap::new(),
        };
        if marked {
            properties.report(Some(1), Cause::ByteOrderMark);
        }
        let text = text.replace("\r\n", "\n");
        let lines: Vec<&str> = text.split(['\n', '\r']).collect();
        let plain: String = lines.iter().flat_map(|line| [without_comment(line), "\n"]).collect();
        let plain = plain.replace(is_unusual_blank, " ");
        for parsed in PropertiesIter::new_with_encoding(plain.as_bytes(), UTF_8) {
            match parsed.map(|line| (line.line_number(), line.consume_content())) {
                Ok((line, LineContent::KVPair(key, value))) => {
                    properties.add(&key, &value, line, lines[line - 1]);
                }
                Ok((_, LineContent::Comment(_))) => {}
                Err(error) => {
                    let cause = "a backslash before u needs four hex digits: write paths with /";
                    properties.report(error.line_number(), Cause::Syntax(cause.into()));
                }
            }
        }
        Ok(properties)
    }

    fn add(&mut self, key: &str, value: &str, line: usize, source: &str) {
        let through_oddity = key.split_inclusive(|c: char| !c.is_ascii_graphic()).next();
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_graphic()) {
            // Quote only the start of the line, since the rest may be a password.
            let start = through_oddity.unwrap_or_default().chars().take(60).collect();
            return self.report(Some(line), Cause::NotASetting(start));
        }
        let setting = without_comment(source);
        let commented = setting.len() < source.len();
        if (["Dir", "File", ".location", "Path"].iter().any(|it| key.ends_with(it)))
            && is_windows_path(setting)
        {
            self.report(Some(line), Cause::Backslash(key.into()));
        } else if commented {
            self.report(Some(line), Cause::TrailingComment(key.into()));
        } else if setting.contains(is_unusual_blank) {
            self.report(Some(line), Cause::Blanks(key.into()));
        } else if !setting.is_ascii() {
            self.report(Some(line), Cause::NotAscii(key.into()));
        }
        let padded = !commented && setting.ends_with([' ', '\t']);
        let entry = Entry { key: key.into(), value: value.trim().into(), line, padded };
        if is_server_key(key) {
            self.server_lines.push(entry);
        } else if let Some(earlier) = self.entries.insert(key.into(), entry)
            && earlier.value != value.trim()
        {
            self.report(Some(line), Cause::Repeated { key: earlier.key, first: earlier.line });
        }
    }

    pub fn report(&mut self, line: Option<usize>, cause: Cause) {
        self.problems.push(Problem { file: self.file.clone(), line, cause });
    }

    /// Reports a problem on the line of a key that was taken.
    pub fn report_at(&mut self, key: &str, cause: Cause) {
        self.report(self.asked.get(key).copied().flatten(), cause);
    }

    /// The keys and values that have not been taken.
    pub fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.values().map(|entry| (&*entry.key, &*entry.value))
    }

    /// Takes every entry whose key passes the test.
    pub fn take_all(&mut self, test: impl Fn(&str) -> bool) -> Vec<Entry> {
        let (taken, left) =
            std::mem::take(&mut self.entries).into_iter().partition(|(key, _)| test(key));
        self.entries = left;
        BTreeMap::into_values(taken).collect()
    }

    /// Whether a key that was asked for is in the file, with a good value or a bad one.
    pub fn has(&self, key: &str) -> bool {
        self.asked.get(key).is_some_and(Option::is_some)
    }

    /// Takes a key's value. A value that `parse` rejects is reported, and treated as absent.
    pub fn take<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let entry = self.entries.remove(key);
        self.asked.insert(key, entry.as_ref().map(|entry| entry.line));
        let Entry { key, value, line, .. } = entry?;
        let parsed = parse(&value);
        if parsed.is_none() {
            self.report(Some(line), Cause::BadValue { key, value, expected: expected.into() });
        }
        parsed
    }

    pub fn number(&mut self, key: &'static str, range: RangeInclusive<i32>) -> Option<i32> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.take(key, &expected, |value| value.parse().ok().filter(|n| range.contains(n)))
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.take(key, "true or false", |value| value.to_lowercase().parse().ok())
    }

    pub fn path(&mut self, key: &'static str) -> Option<PathBuf> {
        self.take(key, "a path in UTF-8, without quotes or ~", |value| {
            let usable = !value.is_empty()
                && !value.starts_with(['"', '\'', '“', '‘', '~'])
                && !value.contains(char::REPLACEMENT_CHARACTER);
            usable.then(|| value.into())
        })
    }

    /// Checks the keys that were never taken, and returns all problems in line order.
    pub fn finish(mut self) -> Vec<Problem> {
        let read: Vec<_> = self.asked.keys().copied().collect();
        for Entry { key, value, line, .. } in std::mem::take(&mut self.entries).into_values() {
            if let Some(cause) = keys::judge(&key, &value, &read) {
                self.report(Some(line), cause);
            }
        }
        self.problems.sort_by_key(|problem| problem.line.unwrap_or(usize::MAX));
        self.problems
    }
}

/// No-break and full-width spaces, which pasted text often has in place of plain spaces.
fn is_unusual_blank(c: char) -> bool {
    c.is_whitespace() && !c.is_ascii()
}

/// Matches `server.1`, and near misses such as `Server.1` or `server1`. Ignoring a near miss would
/// leave a member running standalone.
fn is_server_key(key: &str) -> bool {
    let key = key.to_lowercase();
    key.strip_prefix("server").is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

/// Whether the setting has a backslash before a name, which the parser would drop, or a doubled
/// backslash on a system where that is not a path separator.
fn is_windows_path(setting: &str) -> bool {
    let is_escape = |rest: &str| rest.is_empty() || rest.starts_with(['u', ':', '=', ' ', '#']);
    let doubled = setting.contains("\\\\") && !cfg!(windows);
    doubled || setting.replace("\\\\", "/").split('\\').skip(1).any(|rest| !is_escape(rest))
}

/// Escapes what Java's properties format would misread.
pub fn escaped_path(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Ok(text.encode_utf16().map(escape).collect())
}
