//! The parts of zabscope that touch a socket, a disk or a clock.

// These macros panic on a closed pipe. Use `terminal` instead.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod app;
pub mod cli;
pub mod client;
pub mod config;
mod daemon;
pub mod demo;
mod logging;
pub mod platform;
mod tcp;
mod terminal;
pub mod tls;
mod watch;
