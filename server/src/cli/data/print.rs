//! Transactions and znodes, each as one line of JSON or of text.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};
use zabscope_node::model::txn::{Body, Record};
use zabscope_node::model::{Acl, Lifetime, Znode, op};

/// Named values, in the order in which they are printed.
pub type Fields = Vec<(&'static str, Value)>;

/// As text, these need no name.
const BARE: [&str; 5] = ["zxid", "time", "op", "path", "name"];

pub fn object(fields: &Fields) -> Value {
    fields.iter().cloned().collect()
}

/// Text is quoted as in JSON wherever it could be taken for more than one word.
pub fn line(out: &mut impl Write, fields: &Fields, json: bool) -> io::Result<()> {
    if json {
        return writeln!(out, "{}", object(fields));
    }
    for (index, (name, value)) in fields.iter().enumerate() {
        let is_plain = |text: &&str| {
            *name != "data"
                && !text.is_empty()
                && text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"')
        };
        let gap = if index == 0 { "" } else { " " };
        match BARE.contains(name) {
            true => write!(out, "{gap}")?,
            false => write!(out, "{gap}{name}=")?,
        }
        match value.as_str().filter(is_plain) {
            Some(text) => out.write_all(text.as_bytes())?,
            None => {
                let quoted = serde_json::to_string(value)?.replace(char::is_control, "\u{fffd}");
                out.write_all(quoted.as_bytes())?;
            }
        }
    }
    writeln!(out)
}

pub fn hex(number: i64) -> Value {
    format!("{number:#x}").into()
}

fn time(ms: i64) -> Value {
    Timestamp::from_millisecond(ms).map_or(ms.into(), |at| format!("{at:.3}").into())
}

fn data(bytes: Option<&[u8]>) -> (&'static str, Value) {
    match bytes.map(str::from_utf8).transpose() {
        Ok(text) => ("data", json!(text)),
        Err(_) => ("data_base64", BASE64_STANDARD.encode(bytes.unwrap_or_default()).into()),
    }
}

/// As zkCli takes it.
fn acl(acl: &Acl) -> (&'static str, Value) {
    let entries = acl.entries().iter().map(|it| {
        let letters = [(4, 'c'), (8, 'd'), (1, 'r'), (2, 'w'), (16, 'a')].into_iter();
        let perms =
            String::from_iter(letters.filter(|(bit, _)| it.perms.0 & bit != 0).map(|it| it.1));
        format!("{}:{}:{perms}", it.who.scheme, it.who.id)
    });
    ("acl", entries.collect())
}

fn lifetime(lifetime: Lifetime) -> Option<(&'static str, Value)> {
    match lifetime {
        Lifetime::Persistent => None,
        Lifetime::Ephemeral(session) => Some(("ephemeral_owner", hex(session.0))),
        Lifetime::Container => Some(("container", true.into())),
        Lifetime::Ttl(ms) => Some(("ttl_ms", ms.into())),
    }
}

pub fn txn(Record { header, body, .. }: &Record) -> Fields {
    let mut fields = vec![("zxid", hex(header.zxid.0)), ("time", time(header.time_ms))];
    fields.extend(change(body));
    fields.push(("session", hex(header.session.0)));
    fields
}

fn change(body: &Body) -> Fields {
    let mut fields = vec![("op", op::name(body.op()).into())];
    let path = |path: &str| ("path", path.into());
    match body {
        Body::Create(it) => fields.extend(
            [path(&it.path), data(it.data), acl(&it.acl)].into_iter().chain(lifetime(it.lifetime)),
        ),
        Body::Delete { path: it } | Body::DeleteContainer { path: it } => fields.push(path(it)),
        Body::SetData(it) | Body::Reconfig(it) => {
            fields.extend([path(it.path), data(it.data), ("version", it.version.into())])
        }
        Body::SetAcl { path: it, acl: list, version } => {
            fields.extend([path(it), acl(list), ("version", json!(version))])
        }
        Body::Check { path: it, version } => fields.extend([path(it), ("version", json!(version))]),
        Body::Multi(parts) => {
            fields.push(("ops", parts.iter().map(|it| object(&change(it))).collect()))
        }
        Body::CreateSession { timeout_ms } => fields.push(("timeout_ms", json!(timeout_ms))),
        Body::CloseSession { ephemerals } => fields.push(("ephemerals", json!(ephemerals))),
        Body::Error(code) => fields.push(("error", code.to_string().into())),
    }
    fields
}

pub fn znode(path: &str, node: &Znode) -> Fields {
    let stat = node.stat();
    let mut fields =
        vec![("path", path.into()), data(node.data()), ("version", stat.version.into())];
    fields.extend([
        ("children", stat.num_children.into()),
        ("czxid", hex(stat.czxid.0)),
        ("mzxid", hex(stat.mzxid.0)),
    ]);
    fields.extend(
        [("mtime", time(stat.mtime)), acl(node.acl())].into_iter().chain(lifetime(node.lifetime())),
    );
    fields
}
