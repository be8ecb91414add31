//! Tests of the built binary: real processes, Apache's servers and a real browser.
//!
//! All tests form one target, so that they link only once.

mod attach;
mod backpressure;
mod bad_clients;
mod bad_disks;
mod browser;
mod cli;
mod clients;
mod commands;
mod data;
mod demo;
mod differential;
mod doctor;
mod durability;
mod election;
mod explore;
mod fairness;
mod harness;
mod inspector;
mod java;
mod kazoo;
mod monitoring;
mod older_elections;
mod peer_ports;
mod reconfig;
mod replay;
mod soak;
mod speed;
mod storage;
mod stored;
mod sync;
mod teaching;
mod tls;
mod weights;
mod windows;

/// The `zabscope` under test.
fn binary() -> &'static std::path::Path {
    env!("CARGO_BIN_EXE_zabscope").as_ref()
}
