//! Reads every file of a data directory to its end, and says what each holds.

use std::io::Write;

use anyhow::bail;
use serde_json::json;
use zabscope_node::codec::txn;
use zabscope_node::storage::listing::{self, LogEnd};
use zabscope_node::storage::{Files, Flaw, Name};

use super::print::{self, Fields, hex};
use crate::daemon::storage::DiskFiles;
use crate::terminal::Progress;

/// Returns whether all is sound.
pub fn report(files: &mut DiskFiles, out: &mut impl Write, json: bool) -> anyhow::Result<bool> {
    let names = listing::names(files)?;
    let progress = Progress::bytes(names.iter().filter_map(|name| files.len(*name).ok()).sum());
    let (mut listed, mut is_sound) = (Vec::new(), true);
    for name in names {
        // A running server may have removed it since.
        let Ok(bytes) = files.len(name) else { continue };
        let file = files.path(name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut fields = vec![("name", file.into()), ("bytes", bytes.into())];
        if let Err(error) = examine(files, name, &mut fields) {
            is_sound = false;
            fields.push(("error", error.to_string().into()));
        }
        progress.inc(bytes);
        listed.push(fields);
    }
    drop(progress);
    let state = super::latest(files).map(|it| {
        let (znodes, sessions) = (it.database.tree().node_count(), it.database.sessions().len());
        (it.zxid, znodes, sessions)
    });
    is_sound &= state.is_ok();
    if json {
        let mut report = match state {
            Ok((zxid, znodes, sessions)) => {
                json!({ "last_zxid": hex(zxid.0), "znodes": znodes, "sessions": sessions })
            }
            Err(error) => json!({ "error": error.to_string() }),
        };
        report["sound"] = is_sound.into();
        report["files"] = listed.iter().map(print::object).collect();
        writeln!(out, "{report:#}")?;
        return Ok(is_sound);
    }
    listed.iter().try_for_each(|fields| print::line(out, fields, false))?;
    match state {
        Ok((zxid, znodes, sessions)) => {
            let verdict = if is_sound {
                "Sound"
            } else {
                "DAMAGED, but a server does not need the damaged files"
            };
            writeln!(
                out,
                "{verdict}: history to {zxid:#x}, with {znodes} znodes and {sessions} sessions."
            )?;
        }
        Err(error) => writeln!(out, "UNUSABLE: {error}")?,
    }
    Ok(is_sound)
}

fn examine(files: &mut DiskFiles, name: Name, fields: &mut Fields) -> anyhow::Result<()> {
    match name {
        Name::AcceptedEpoch | Name::CurrentEpoch => {
            fields.push(("epoch", json!(listing::epoch(files, name).map_err(|it| it.flaw)?)));
        }
        Name::Snapshot(zxid) => match listing::snapshot(files, zxid).map_err(|it| it.flaw) {
            Ok(it) => fields.extend([
                ("znodes", it.tree().node_count().into()),
                ("sessions", it.sessions().len().into()),
            ]),
            Err(Flaw::DamagedSnapshot(why)) => bail!("damaged: {why}"),
            Err(flaw) => bail!(flaw),
        },
        Name::Log(first) => {
            let (mut count, mut last, mut undecodable) = (0u64, None, None);
            let end = listing::walk_log(files, first, |it, _| {
                (count, last) = (count + 1, Some(it.zxid));
                if let Err(why) = txn::validate(it.bytes) {
                    undecodable.get_or_insert(Flaw::BadTxn(it.zxid, why));
                }
            });
            fields.push(("transactions", count.into()));
            fields.extend(last.map(|zxid| ("last_zxid", hex(zxid.0))));
            match (undecodable, end.map_err(|it| it.flaw)?) {
                (Some(flaw), _) => bail!(flaw),
                (_, LogEnd::Damaged(offset)) => bail!(Flaw::DamagedLog(offset)),
                (_, LogEnd::Torn(offset)) => fields.push(("torn_at", offset.into())),
                (_, LogEnd::Clean) => {}
            }
        }
        _ => {}
    }
    Ok(())
}
