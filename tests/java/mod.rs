//! zabscope in an ensemble with Java members of each release, with no zabscope-specific setting.

use std::fs;
use std::process::Command;

use zabscope::client::Client;
use zabscope_node::codec::client::ConnectResponse;

use crate::harness::Kind::{Apache, Ours};
use crate::harness::{
    Ensemble, NEWEST, PATIENCE, Process, Server, class_path_of, wait_for, wait_until, write,
};

/// The session on this server, or `None` if it is said to have expired.
fn resume(server: &Server, session: ConnectResponse) -> Option<ConnectResponse> {
    let resumed = || Client::resume(server.client.address, session, PATIENCE).ok();
    wait_for("an answer", resumed).map(|client| client.session)
}

/// Each kind leads in turn, refills the other by SNAP, and takes over its sessions.
fn run_mixed(release: &str) {
    let mut e = Ensemble::new(&[Ours, Ours, Apache]).on_release(release);
    e.start(2);
    e.start(3);
    assert_eq!(e.await_leader(), 3);
    write(&mut e[2].connect(), 600, b"under Java");
    e.start(1);
    let sessions = [1, 2, 3].map(|id| e[id].connect().session);
    e[3].wipe();
    write(&mut e[1].connect(), 600, b"under zabscope");
    e.start(3);
    write(&mut e[3].connect(), 10, b"through Java");
    for server in &e.servers {
        wait_until("every write", || server.replica().len() == 1210);
        assert!(server.replica() == e[1].replica());
        assert!(sessions.iter().all(|session| resume(server, *session).is_some()));
    }
}

#[test]
fn a_mixed_ensemble_runs_with_the_newest_release() {
    run_mixed(NEWEST);
}

#[test]
#[ignore = "fetches two more releases"]
fn a_mixed_ensemble_runs_with_older_releases() {
    ["3.6.3", "3.4.6"].into_iter().for_each(run_mixed);
}

#[test]
fn no_session_expires_as_the_last_java_member_goes_and_new_ones_cannot_be_guessed() {
    let mut e = Ensemble::new(&[Ours, Ours, Apache]).started();
    let before = [1, 3].map(|id| e[id].connect().session);
    e[3].kill();
    e[3].kind = Ours;
    e.start(3);
    e.await_leader();
    write(&mut e[3].connect(), 1, b"x");
    let after = e[1].connect().session;
    e[2].kill();
    e.start(2);
    for server in &e.servers {
        assert!([before[0], before[1], after].iter().all(|each| resume(server, *each).is_some()));
    }
    let guess = ConnectResponse { password: apaches_password(&mut e, after), ..after };
    assert_ne!(guess, after);
    assert_eq!(resume(&e[1], guess), None);
}

/// Asks a standalone copy of server 3, which is set to hand out Apache's passwords.
fn apaches_password(e: &mut Ensemble, session: ConnectResponse) -> [u8; 16] {
    e[3].kill();
    let data_dir = format!("dataDir={}", e[3].dir.display());
    let copy = Ensemble::ours(1).with(&data_dir).with("zabscope.sessionPasswords=apache").started();
    resume(&copy[1], session).unwrap().password
}

#[test]
#[ignore = "compiles Java, and waits out elections"]
fn curators_recipes_hold_across_the_leaders_death() {
    let mut e = Ensemble::ours(3).started();
    let hosts = Vec::from_iter(e.servers.iter().map(|server| server.client.address.to_string()));
    let (log, source) = (e[1].dir.join("recipes.log"), "/../tests/java/Recipes.java");
    let mut java = Command::new("java");
    java.args(["-ea", "-cp", &class_path_of(NEWEST)]);
    java.arg(env!("CARGO_MANIFEST_DIR").to_owned() + source).arg(hosts.join(","));
    let mut recipes = Process::spawn(&mut java, &log);
    let said = || fs::read_to_string(&log).unwrap();
    for round in 1..=3 {
        let asked = format!("kill leader {round}");
        wait_until(&asked, || said().contains(&asked) || said().contains("in thread \"main\""));
        let leader = e.await_leader();
        e[leader].kill();
        e.start(leader);
    }
    assert!(recipes.await_exit().success(), "{}", said());
}
