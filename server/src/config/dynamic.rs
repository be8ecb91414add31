//! The files that change with the members, under Apache's names. For `zoo.cfg` they are:
//!
//! | File | Holds |
//! |---|---|
//! | `zoo.cfg.dynamic.VERSION` | A list that is or was active. `dynamicConfigFile` names the present one |
//! | `zoo.cfg.dynamic.next` | The list of a change that is under way |
//! | `zoo.cfg.bak` | `zoo.cfg` as it was while it held the list itself |

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use zabscope_node::model::groups;
use zabscope_node::model::roster::{self, Listing};
use zabscope_node::{Membership, Roster, ServerId};

use super::properties::{escaped_path, read_text};
use super::{Cause, Member, Problem};
use crate::platform::sync_dir;

/// Begins the comment in which a server that is not in a list keeps its own line, so that it can
/// start again. Apache's servers cannot.
const OWN: &str = "#own ";

#[derive(Clone, Debug)]
pub struct DynamicFiles {
    pub(super) zoo_cfg: PathBuf,
    /// Where version 0.1 noted a list that it could not follow. That counts as a next list.
    pub(super) noted: PathBuf,
}

/// The line that a server has kept for itself in this dynamic file.
pub(super) fn own_line(path: &Path) -> Option<(ServerId, Member)> {
    read_text(path).ok()?.0.lines().find_map(|line| Member::from_line(line.strip_prefix(OWN)?))
}

impl DynamicFiles {
    fn beside(&self, ending: &str) -> PathBuf {
        let mut name = self.zoo_cfg.clone().into_os_string();
        name.push(format!(".{ending}"));
        name.into()
    }

    pub(super) fn read_next(&self) -> Result<Option<Listing>, Problem> {
        let paths = [self.beside("dynamic.next"), self.noted.clone()];
        let Some(file) = paths.into_iter().find(|path| path.exists()) else { return Ok(None) };
        let unreadable = || {
            Cause::Contradiction(
                "this is not a whole member list; if no reconfig is under way, remove it".into(),
            )
        };
        let listing =
            read_text(&file).and_then(|(text, _)| Listing::parse(&text).ok_or_else(unreadable));
        listing.map(Some).map_err(|cause| Problem { file, line: None, cause })
    }

    /// Each file is replaced whole and durably. After a crash between two of them, the next list
    /// is at worst older than the active one, and is then ignored.
    pub fn save(
        &self,
        lists: &Membership,
        before: &Membership,
        own: (ServerId, &Member),
    ) -> anyhow::Result<()> {
        if lists.active != before.active {
            self.save_active(&lists.active, own)?;
        }
        let next = self.beside("dynamic.next");
        match &lists.next {
            Some(roster) => self.replace(&next, &sorted(&roster::text(roster)))?,
            None => remove(&next)?,
        }
        remove(&self.noted)
    }

    fn save_active(&self, roster: &Roster, (id, own): (ServerId, &Member)) -> anyhow::Result<()> {
        let dynamic = std::path::absolute(self.beside(&format!("dynamic.{:x}", roster.version)))?;
        let kept = match roster.members.contains(id) {
            true => String::new(),
            false => format!("\n{OWN}server.{id}={own}"),
        };
        self.replace(&dynamic, &(sorted(&roster.lines) + &kept))?;

        let unreadable = |cause| anyhow!("{}: {cause}", self.zoo_cfg.display());
        let (old, _) = read_text(&self.zoo_cfg).map_err(unreadable)?;
        if !old.lines().any(|line| key_of(line) == "dynamicConfigFile") {
            fs::copy(&self.zoo_cfg, self.beside("bak")).context("cannot keep a copy of zoo.cfg")?;
        }
        let has_moved = |key: &str| match key {
            "dynamicConfigFile" | "peerType" => true,
            "clientPort" | "clientPortAddress" => own.client.is_some(),
            _ => key.starts_with("server.") || groups::is_key(key),
        };
        let pointer = format!("dynamicConfigFile={}\n", escaped_path(&dynamic)?);
        self.replace(&self.zoo_cfg, &(without(&old, has_moved) + &pointer))
    }

    /// The new file may be read by whoever may read `zoo.cfg`, which can hold a password's hash.
    fn replace(&self, path: &Path, text: &str) -> anyhow::Result<()> {
        let write = || {
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let dir = path.parent().unwrap_or(&path);
            let mut draft = tempfile::NamedTempFile::new_in(dir)?;
            draft.write_all(text.as_bytes())?;
            draft.as_file().set_permissions(fs::metadata(&self.zoo_cfg)?.permissions())?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            sync_dir(dir)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn remove(path: &Path) -> anyhow::Result<()> {
    let removed = match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        removed => removed.and_then(|()| std::path::absolute(path)),
    };
    let synced = removed.and_then(|path| path.parent().map_or(Ok(()), sync_dir));
    synced.with_context(|| format!("cannot remove {}", path.display()))
}

/// In Apache's order, and like Apache's without a newline at the end.
fn sorted(text: &str) -> String {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    lines.join("\n")
}

fn key_of(line: &str) -> &str {
    line.trim_start()
        .split(|c: char| "=:".contains(c) || c.is_whitespace())
        .next()
        .unwrap_or_default()
}

/// The file without some settings. Unlike Apache, we keep its comments and its order.
fn without(text: &str, goes: impl Fn(&str) -> bool) -> String {
    let (mut kept, mut continued) = (String::new(), None);
    for line in text.replace("\r\n", "\n").split_terminator(['\n', '\r']) {
        let is_dropped = continued.unwrap_or_else(|| goes(key_of(line)));
        let goes_on = line.ends_with('\\') && !line.trim_start().starts_with(['#', '!']);
        continued = goes_on.then_some(is_dropped);
        kept.extend([line, "\n"].into_iter().filter(|_| !is_dropped));
    }
    kept
}
