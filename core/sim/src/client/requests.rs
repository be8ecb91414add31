//! A script's operations as requests, and what their replies mean.

use zabscope_node::codec::client::{Op, Reply, ReplyHeader, create_flags};
use zabscope_node::model::op::Code;
use zabscope_trace::{Breach, ClientEvent};

use super::view::Aspect;
use super::{Action, Client};
use crate::ClientOp;
use crate::check::Answered;

/// A listing of children shows only this many names, the last ones.
const NAMES_SHOWN: usize = 12;

impl ClientOp {
    /// The request to send, or `None` for an operation that involves no request.
    pub(super) fn request(&self) -> Option<Op<'_>> {
        fn set<'a>(path: &'a str, value: &'a str) -> Op<'a> {
            Op::SetData { path, data: Some(value.as_bytes()), version: -1 }
        }
        Some(match self {
            Self::Create { path, value, ephemeral, sequential } => {
                let flags = create_flags::EPHEMERAL * i32::from(*ephemeral)
                    + create_flags::SEQUENTIAL * i32::from(*sequential);
                Op::create(path, value.as_bytes(), flags)
            }
            Self::Set { path, value } => set(path, value),
            Self::SetBoth { first, second, value } => {
                Op::Multi(vec![set(first, value), set(second, value)])
            }
            Self::Delete { path } => Op::Delete { path, version: -1 },
            Self::Get { path, watch } => Op::GetData { path, watch: *watch },
            Self::Exists { path, watch } => Op::Exists { path, watch: *watch },
            Self::List { path, watch } => Op::GetChildren { path, watch: *watch, with_stat: true },
            Self::Check { path } => Op::Check { path, version: -1 },
            Self::Reconfig(change) => Op::Reconfig(change.request()),
            Self::Sync => Op::Sync { path: "/" },
            Self::Close => Op::CloseSession,
            Self::Connect(_) | Self::Vanish => return None,
        })
    }

    /// The node that it is about.
    pub(crate) fn path(&self) -> Option<&str> {
        match self {
            Self::Create { path, .. }
            | Self::Set { path, .. }
            | Self::SetBoth { first: path, .. }
            | Self::Delete { path }
            | Self::Get { path, .. }
            | Self::Exists { path, .. } => Some(path),
            _ => None,
        }
    }

    fn is_write(&self) -> bool {
        matches!(
            self,
            Self::Create { .. }
                | Self::Set { .. }
                | Self::SetBoth { .. }
                | Self::Delete { .. }
                | Self::Reconfig(_)
        )
    }
}

impl Client {
    /// Records the reply in the trace, and checks it against what the client has seen so far.
    pub(super) fn answered(
        &mut self,
        op: &ClientOp,
        header: ReplyHeader,
        body: &[u8],
    ) -> Result<(), Breach> {
        let number = op.request().map_or(0, |request| request.number());
        let reply = match header.code {
            Code::OK => {
                match Reply::decode(number, body).expect("our server's replies are well formed") {
                    Reply::Multi(parts) => culprit(&parts).map_or(Ok(Reply::Empty), Err),
                    reply => Ok(reply),
                }
            }
            code => Err(code),
        };
        let (zxid, ok) = (header.zxid, reply.is_ok());
        let event = ClientEvent::Answered {
            request: op.to_string(),
            ok,
            result: summary(op, &reply),
            zxid,
        };
        self.actions.push(Action::Show(event));

        if op.is_write() {
            let created = match (op, &reply) {
                (ClientOp::Create { ephemeral: false, .. }, Ok(Reply::Path(path, _))) => {
                    Some((*path).to_owned())
                }
                _ => None,
            };
            let multi = match op {
                ClientOp::SetBoth { first, second, .. } => vec![first.clone(), second.clone()],
                _ => Vec::new(),
            };
            self.actions.push(Action::Answered(Answered { zxid, ok, created, multi }));
        }
        self.view.saw(zxid, ok && op.is_write())?;

        let stat = reply.as_ref().ok().and_then(Reply::stat);
        match op {
            _ if !ok && header.code != Code::NO_NODE => Ok(()),
            ClientOp::Set { path, .. } if ok => {
                self.view.wrote(path, zxid);
                Ok(())
            }
            // Only `exists` can watch a node that is not there.
            ClientOp::Exists { path, watch } => {
                self.view.read(path, Aspect::Data, stat.map(|stat| stat.mzxid), *watch)
            }
            ClientOp::Get { path, watch } => {
                self.view.read(path, Aspect::Data, stat.map(|stat| stat.mzxid), *watch && ok)
            }
            ClientOp::List { path, watch } => {
                self.view.read(path, Aspect::Children, stat.map(|stat| stat.pzxid), *watch && ok)
            }
            _ => Ok(()),
        }
    }
}

/// The error of the part that made a multi fail.
fn culprit(parts: &[Result<(i32, Reply), Code>]) -> Option<Code> {
    parts.iter().find_map(|part| part.as_ref().err().copied().filter(|code| *code != Code::OK))
}

fn summary(op: &ClientOp, reply: &Result<Reply, Code>) -> String {
    match (op, reply) {
        (_, Err(code)) => code.to_string(),
        (ClientOp::Create { sequential: true, .. }, Ok(Reply::Path(path, _))) => (*path).to_owned(),
        (ClientOp::Reconfig(_), Ok(_)) => String::new(),
        (_, Ok(Reply::Data(data, _))) => {
            String::from_utf8_lossy(data.unwrap_or_default()).into_owned()
        }
        (_, Ok(Reply::Names(names, _))) => {
            let mut names = names.clone();
            names.sort_unstable_by_key(|name| (name.len(), *name));
            let hidden = names.len().saturating_sub(NAMES_SHOWN);
            format!("[{}{}]", if hidden > 0 { "…, " } else { "" }, names[hidden..].join(", "))
        }
        _ => String::new(),
    }
}
