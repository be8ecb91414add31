//! A deterministic world of zabscope servers, driven by a [`Scenario`].
//!
//! Each server is the daemon's own node and storage code. Only the network, the disks,
//! the clients and the clock are simulated.

mod check;
mod client;
mod command;
mod damage;
pub mod explore;
pub mod fuzz;
mod initial;
mod machine;
mod network;
mod observed;
mod player;
mod race;
mod run;
mod scenario;
mod setup;
mod world;

pub use command::{ClientOp, Command, Condition, MemberChange, Next, ParseCommandError, Senseless};
pub use initial::{Impossible, Initial};
pub use observed::{Assumption, from_observed};
pub use race::{Heat, race};
pub use run::{Moment, Run};
pub use scenario::{Scenario, ScenarioError, Settings, limits};
pub use world::{Change, ClientView, Entry, Inside, Waiting};
