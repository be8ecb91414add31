//! What operators' tools read: four-letter words on the client port, `/commands` and `/metrics`.

mod clients;
pub mod commands;
mod figures;
mod host;
pub mod metrics;
pub mod words;
