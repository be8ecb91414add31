//! Everything of zabscope that touches a socket, a disk or a clock.

pub mod app;
pub mod cli;
pub mod config;
pub mod storage;
