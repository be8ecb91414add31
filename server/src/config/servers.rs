//! Reads the `server.N` lines, and this server's id from `myid`.

use std::collections::BTreeMap;
use std::path::Path;

use zabscope_node::model::roster::server_id;
use zabscope_node::{Members, Port, ServerId};

use super::properties::{Entry, Properties, read_text, without_comment};
use super::{Cause, Member, Problem};

/// The file's `server.N` lines.
pub(super) fn read_servers(file: &mut Properties) -> BTreeMap<ServerId, Member> {
    let mut servers = BTreeMap::new();
    let mut lines = BTreeMap::new();
    let mut owners = BTreeMap::new();
    for entry in std::mem::take(&mut file.server_lines) {
        let mut report = |cause| file.report(Some(entry.line), cause);
        let Some((id, member)) = parse_line(&entry, &mut report) else { continue };
        let first = *lines.entry(id).or_insert(entry.line);
        if servers.get(&id).is_some_and(|earlier| *earlier != member) {
            report(Cause::RepeatedServer { id, first });
        }
        if !(0..=255).contains(&id.0) {
            report(Cause::LargeId(id));
        }
        for address in [Port::Quorum, Port::Election].map(|port| member.address(port)) {
            let first = *owners.entry(address.clone()).or_insert(id);
            if first != id {
                report(Cause::SharedAddress { first, second: id, address: address.to_string() });
                break;
            }
        }
        servers.insert(id, member);
    }
    servers
}

fn parse_line(entry: &Entry, report: &mut impl FnMut(Cause)) -> Option<(ServerId, Member)> {
    let key = entry.key.clone();
    let Some(id) = key.strip_prefix("server.").and_then(server_id) else {
        report(Cause::BadServerKey(key));
        return None;
    };
    let value: String = entry.value.split_inclusive([':', ';', '|']).map(tighten).collect();
    if entry.padded || value != entry.value {
        report(Cause::Blanks(key.clone()));
    }
    if value.contains('|') {
        report(Cause::ManyAddresses(key.clone()));
    }
    let member = value.parse().map_err(|reason| report(Cause::BadServer { key, reason }));
    Some((id, member.ok()?))
}

/// A field and the separator after it, without the blanks around the field.
fn tighten(part: &str) -> String {
    let field = part.trim_end_matches([':', ';', '|']);
    format!("{}{}", field.trim(), &part[field.len()..])
}

/// The id in `<dataDir>/myid`, which only a standalone server may lack.
pub(super) fn read_myid(
    data_dir: &Path,
    members: &Members,
    has_own_line: impl Fn(ServerId) -> bool,
    problems: &mut Vec<Problem>,
) -> Option<ServerId> {
    let file = data_dir.join("myid");
    let standalone = members.voters.is_empty();
    let mut report = |line, cause| problems.push(Problem { file: file.clone(), line, cause });
    let (text, marked) = match read_text(&file) {
        Ok(read) => read,
        Err(Cause::Unreadable(_)) if standalone => return None,
        Err(cause) => {
            report(
                None,
                if let Cause::Unreadable(why) = cause { Cause::NoMyid(why) } else { cause },
            );
            return None;
        }
    };
    let line = text.split(['\n', '\r']).next().unwrap_or_default();
    let number = without_comment(line).trim();
    let Some(id) = server_id(number) else {
        report(Some(1), Cause::BadMyid(line.chars().take(40).collect()));
        return None;
    };
    if marked {
        report(Some(1), Cause::ByteOrderMark);
    } else if without_comment(line) != line {
        report(Some(1), Cause::TrailingComment("myid".into()));
    } else if number != line {
        report(Some(1), Cause::Blanks("myid".into()));
    }
    if !standalone && !has_own_line(id) {
        let listed = members.all().map(|id| id.to_string()).collect::<Vec<_>>().join(", ");
        report(Some(1), Cause::UnlistedMyid { id, listed });
    }
    Some(id)
}
