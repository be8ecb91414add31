//! Each kind of request that a load can make, and the reply that it must get.

use zabscope::client::Client;
use zabscope_node::codec::client::{CreateOp, Op, Reply, create_flags};
use zabscope_node::model::Acl;

pub const DATA: [u8; 100] = [b'z'; 100];
pub static LARGE: [u8; 100_000] = [b'z'; 100_000];
/// The children of each parent in [`nested_keys`].
pub const FAN_OUT: usize = 1000;
/// A node with ten children, and one that is free for new ones.
pub const FEW: (&str, usize) = ("/nfew", 10);
pub const NEW: &str = "/new";
const PARTS: usize = 20;
/// A prime, so that every key is visited, in a scattered order.
const STRIDE: usize = 104_729;
const ANY_WATCH: i32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Each key once, however long that takes.
    Create,
    Set,
    Get,
    SetLarge,
    GetLarge,
    Multi,
    MultiRead,
    Children,
    CountChildren,
    Exists,
    GetAndWatch,
    GetAcl,
    SetAcl,
    Sync,
    MostlyReads,
    Ephemeral,
    /// Creates a node with these flags, and deletes it.
    Cycle(i32),
    FewChildren,
    CheckedSet,
    AddWatch,
    GetEphemerals,
    WhoAmI,
    AddAuth,
}

/// Which request this is.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub keys: &'a [String],
    pub of_all: usize,
    pub session: usize,
    pub of_session: usize,
}

pub fn nested_keys(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("/n{:04}/n{n:07}", n / FAN_OUT)).collect()
}

pub fn parent(key: &str) -> &str {
    key.rsplit_once('/').unwrap().0
}

impl Work {
    pub fn ask(self, Turn { keys, of_all, session, of_session }: Turn, client: &mut Client) {
        let key = |n: usize| keys[n * STRIDE % keys.len()].as_str();
        let set = |path, data| Op::SetData { path, data: Some(data), version: -1 };
        let get = |path| Op::GetData { path, watch: false };
        let (path, parts) = (key(of_all), (0..PARTS).map(|part| key(of_all * PARTS + part)));
        let own;
        client.queue(&match self {
            Self::Create => Op::create(path, &DATA, create_flags::PERSISTENT),
            Self::Set => set(path, &DATA),
            Self::MostlyReads if of_all % 10 == 0 => set(path, &DATA),
            Self::Get | Self::GetLarge | Self::MostlyReads => get(path),
            Self::SetLarge => set(path, &LARGE),
            Self::Multi => Op::Multi(parts.map(|path| set(path, &DATA)).collect()),
            Self::MultiRead => Op::MultiRead(parts.map(get).collect()),
            Self::Children => {
                Op::GetChildren { path: parent(path), watch: false, with_stat: false }
            }
            Self::CountChildren => Op::GetAllChildrenNumber { path: parent(path) },
            Self::Exists => Op::Exists { path, watch: false },
            Self::GetAndWatch => Op::GetData { path, watch: true },
            Self::GetAcl => Op::GetAcl { path },
            Self::SetAcl => Op::SetAcl { path, acl: Acl::open(), version: -1 },
            Self::Sync => Op::Sync { path },
            Self::Ephemeral => {
                own = format!("{}/e{session}", key(session + of_session / 2));
                match of_session % 2 {
                    0 => Op::create(&own, &DATA, create_flags::EPHEMERAL),
                    _ => Op::Delete { path: &own, version: -1 },
                }
            }
            Self::Cycle(flags) => {
                own = format!("{NEW}/{}-{}", client.session.session.0, of_session / 2);
                match of_session % 2 {
                    0 => Op::Create(CreateOp {
                        path: &own,
                        data: Some(&DATA),
                        acl: Acl::open(),
                        flags,
                        ttl_ms: (flags == create_flags::TTL).then_some(60_000),
                        with_stat: false,
                    }),
                    _ => Op::Delete { path: &own, version: -1 },
                }
            }
            Self::FewChildren => Op::GetChildren { path: FEW.0, watch: false, with_stat: true },
            Self::CheckedSet => Op::Multi(vec![Op::Check { path, version: -1 }, set(path, &DATA)]),
            Self::AddWatch => match (key(of_session / 3), of_session % 3) {
                (path, 0) => Op::AddWatch { path, recursive: false },
                (path, 1) => Op::CheckWatches { path, kind: ANY_WATCH },
                (path, _) => Op::RemoveWatches { path, kind: ANY_WATCH },
            },
            Self::GetEphemerals => Op::GetEphemerals { prefix: "/" },
            Self::WhoAmI => Op::WhoAmI,
            Self::AddAuth => Op::Auth { scheme: "digest", credential: b"reader:a password" },
        });
    }

    pub fn expects(self, reply: &Reply) -> bool {
        use Work::*;
        match (self, reply) {
            (Create | Sync | Ephemeral | Cycle(_), Reply::Path(path, _)) => path.starts_with("/n"),
            (Ephemeral | Cycle(_) | AddWatch | AddAuth, Reply::Empty)
            | (AddWatch, Reply::Number(0)) => true,
            (FewChildren, Reply::Names(names, _)) => names.len() == FEW.1,
            (GetEphemerals, Reply::Names(names, _)) => names.is_empty(),
            (WhoAmI, Reply::Identities(identities)) => identities.len() == 1,
            (CheckedSet, Reply::Multi(parts)) => matches!(parts[..], [Ok(_), Ok(_)]),
            (Set | MostlyReads | Exists | SetAcl, Reply::Stat(stat)) => {
                stat.data_length == DATA.len() as i32
            }
            (SetLarge, Reply::Stat(stat)) => stat.data_length == LARGE.len() as i32,
            (Get | MostlyReads | GetAndWatch, Reply::Data(data, _)) => *data == Some(&DATA[..]),
            (GetLarge, Reply::Data(data, _)) => *data == Some(&LARGE[..]),
            (Multi | MultiRead, Reply::Multi(parts)) => {
                parts.len() == PARTS && parts.iter().all(Result::is_ok)
            }
            (Children, Reply::Names(names, _)) => names.len() == FAN_OUT,
            (CountChildren, Reply::Number(count)) => *count == FAN_OUT as i32,
            (GetAcl, Reply::Acl(acl, _)) => acl.is_open(),
            _ => false,
        }
    }
}
