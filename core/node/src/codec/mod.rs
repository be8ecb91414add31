//! Apache's bytes, on the three ports and on disk.

pub mod anatomy;
pub mod client;
pub mod datagram;
pub mod election;
pub mod jute;
pub mod log;
pub mod quorum;
pub mod records;
pub mod snappy;
pub mod snapshot;
pub mod txn;
