//! Tests of the built binary: real processes, Apache's servers and a real browser.
//!
//! They are one target, so that they link once.

mod cli;
