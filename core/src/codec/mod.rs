//! Apache's bytes, on the three ports and on disk.

pub mod jute;
pub mod op;
pub mod records;
pub mod snapshot;
pub mod txn;
