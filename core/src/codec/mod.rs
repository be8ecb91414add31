//! Apache's bytes, on the three ports and on disk.

pub mod jute;
