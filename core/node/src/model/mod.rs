//! ZooKeeper's data: the tree, its ACLs, sessions, and the transactions that change them.

mod acl;
mod cache;
mod database;
mod grants;
pub mod groups;
mod identity;
mod index;
mod keys;
pub mod member;
pub mod op;
pub mod path;
mod path_map;
pub mod roster;
mod session;
mod sorted_paths;
mod tree;
pub mod txn;
mod znode;

pub use acl::{Acl, AclEntry, Perms};
pub use database::Database;
pub(crate) use database::{Change, ChangeKind};
pub use identity::Identity;
pub use keys::{Keys, Secret};
pub(crate) use path_map::PathMap;
pub use session::{Now, Request, SessionId, Touch};
pub use tree::Tree;
pub(crate) use znode::Meta;
pub use znode::{Lifetime, Stat, StoredStat, Znode};
