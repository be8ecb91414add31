//! The command line itself.

use std::process::Command;

#[test]
fn an_unknown_subcommand_exits_2_with_the_usage() {
    let output = Command::new(crate::binary()).arg("elect").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Usage: zabscope"));
}
