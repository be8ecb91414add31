//! Ensembles of real processes on loopback: ours, Debian's ZooKeeper, or any mix.
//!
//! Dropping an ensemble kills its processes and, if the test is failing, prints the end of their
//! logs.

mod certificates;
mod demo;
mod ensemble;
mod probe;
mod process;
mod replica;
mod server;
mod viewer;

use std::time::{Duration, Instant};

pub use certificates::{Authority, PASSWORD};
pub use demo::Demo;
pub use ensemble::Ensemble;
pub use probe::{await_close, dial, http, quick_srvr, word};
pub use process::{Process, run};
pub use replica::write;
pub use server::{CLASS_PATH, Kind, NEWEST, Server, class_path_of};
pub use viewer::Viewer;

/// The timeout for anything that should happen at once. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `probe` has something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
