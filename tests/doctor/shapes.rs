//! Apache ensembles with weights, several addresses, dynamic files, TLS and SASL, well and broken.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use zabscope_node::{Phase, State};

use super::{assert_has, await_healthy, fault, files, log, note, report};
use crate::attach::{attach, await_state};
use crate::harness::Kind::Apache;
use crate::harness::{Ensemble, NEWEST, run};
use crate::replay::outcome;

/// `None` is Debian's release.
fn apache(servers: usize, release: Option<&str>) -> Ensemble {
    let ensemble = Ensemble::new(&vec![Apache; servers]);
    release.into_iter().fold(ensemble, Ensemble::on_release)
}

fn logs(e: &Ensemble) -> Vec<PathBuf> {
    e.servers.iter().map(log).collect()
}

/// Doctor finds no fault by any route, `attach` sees the leader, and `replay` names it.
fn assert_well(e: &Ensemble) {
    let leader = e.await_leader();
    let hosts = Vec::from_iter(e.servers.iter().map(|it| it.client.address.to_string()));
    for inputs in [files(e), vec![e[1].cfg()], vec![hosts.join(",").into()], logs(e)] {
        let report = await_healthy(&inputs);
        let kinds = report["notes"].as_array().unwrap().iter().map(|note| &note["kind"]);
        assert!(kinds.clone().all(|it| it != "config-line" && it != "lists-differ"), "{report}");
    }
    let (_process, mut viewer, _port) = attach(e, e[leader].cfg().into());
    await_state(&mut viewer, leader as i64, State::Leading, Some(Phase::Broadcast));
    assert_eq!(outcome(&logs(e))["winner"], leader);
}

/// All that doctor says of this kind of fault, having checked that it is the only root cause.
#[track_caller]
fn assert_root(inputs: &[PathBuf], kind: &str) -> String {
    let text = fault(inputs, kind);
    let findings = report(inputs)["findings"].as_array().unwrap().clone();
    let roots = findings.iter().filter(|finding| finding["consequence_of"].is_null());
    assert_eq!(Vec::from_iter(roots.map(|it| it["kind"].as_str().unwrap())), [kind]);
    text
}

#[test]
fn weights_several_addresses_and_a_dynamic_file() {
    let mut e = apache(3, Some(NEWEST)).with("reconfigEnabled=true");
    e.settings.extend(
        ["multiAddress.reachabilityCheckEnabled=false", "group.1=1:2:3", "weight.1=3"]
            .map(String::from),
    );
    for server in &mut e.servers {
        server.jvm_flags.push("-Dzookeeper.multiAddress.enabled=true".into());
        let ports = format!("{}:{}", server.quorum.port(), server.election.port());
        e.settings.push(format!("server.{}=127.0.0.2:{ports}|127.0.0.1:{ports}", server.id));
    }
    let mut e = e.started();
    assert_well(&e);
    assert!(fs::read_to_string(e[2].cfg()).unwrap().contains("dynamicConfigFile"));
    e[1].kill();
    let text = assert_root(&files(&e), "too-few-voters");
    assert_has(&text, &["2 of 3 voters", "too little weight", "{1: 3, 2: 1, 3: 1}"]);
}

#[test]
fn probing_leaves_one_queue_in_the_server_however_often_it_is_done() {
    let mut e = apache(3, None);
    e[1].jvm_flags.push(
        "-Dorg.slf4j.simpleLogger.log.org.apache.zookeeper.server.quorum.QuorumCnxManager=debug"
            .into(),
    );
    e.start(1);
    (0..5).for_each(|_| _ = fault(&[e[1].cfg()], "too-few-voters"));
    let log = e[1].log();
    let ids = log
        .split(|c: char| !c.is_ascii_digit())
        .filter(|it| it.len() == 19 && it.starts_with("4611"));
    assert_eq!(BTreeSet::from_iter(ids).len(), 1);
}

/// A key store with a certificate that is its own authority.
fn key_store(dir: &Path, name: &str) -> String {
    let path = dir.join(name).display().to_string();
    for action in [
        "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1",
        "-exportcert -file certificate",
        "-importcert -file certificate -alias trusted -noprompt",
    ] {
        let mut keytool = Command::new("keytool");
        keytool.current_dir(dir).args(action.split(' '));
        run(keytool.args(["-storepass", "secret", "-keystore", &path]));
    }
    path
}

fn tls(release: Option<&str>) {
    let mut e = apache(2, release).with("sslQuorum=true");
    // Debian's jar leaves this off its class path.
    e.servers.iter_mut().for_each(|server| server.class_path += ":/usr/share/java/netty-codec.jar");
    let [ours, other] = ["ours.p12", "other.p12"].map(|name| key_store(&e[1].dir, name));
    let stores = |path: &str| {
        ["key", "trust"].map(|it| {
            format!("ssl.quorum.{it}Store.location={path}\nssl.quorum.{it}Store.password=secret")
        })
    };
    e.settings.extend(stores(&ours));
    let mut e = e.started();
    let complaints = |e: &Ensemble| e[1].log().matches("SSLException").count();
    assert!(!e[1].doctor().contains("sslQuorum is on"));
    // Without the stores, doctor must not knock.
    std::fs::remove_file(&ours).unwrap();
    assert_has(&note(&files(&e), "not-probed"), &["1, 2", "sslQuorum is on"]);
    assert_eq!(complaints(&e), 0);
    assert_well(&e);

    e[2].kill();
    assert_has(&fault(&[e[1].cfg()], "member-out"), &["Server 2", "refused"]);
    e[2].settings.extend(stores(&other));
    e.start(2);
    assert_has(
        &assert_root(&[files(&e), logs(&e)].concat(), "tls-untrusted"),
        &["certificate is not trusted"],
    );
}

#[test]
#[ignore = "the newest release has the same test"]
fn tls_on_debians_release() {
    tls(None);
}

#[test]
fn tls_on_the_newest_release() {
    tls(Some(NEWEST));
}

fn sasl(release: Option<&str>) {
    let mut e = apache(2, release);
    e.settings.extend(
        ["enableSasl", "learnerRequireSasl", "serverRequireSasl"]
            .map(|it| format!("quorum.auth.{it}=true")),
    );
    let log_in = |e: &Ensemble, id: usize, password: &str| {
        let module = "org.apache.zookeeper.server.auth.DigestLoginModule required";
        let sections = format!(
            "QuorumServer {{ {module} user_zk=\"right\"; }};\nQuorumLearner {{ {module} username=\"zk\" password=\"{password}\"; }};"
        );
        fs::write(e[id].dir.join("jaas.conf"), sections).unwrap();
    };
    for id in [1, 2] {
        log_in(&e, id, "right");
        let login = format!("-Djava.security.auth.login.config={}/jaas.conf", e[id].dir.display());
        e[id].jvm_flags.extend([login, "-Dzookeeper.fips-mode=false".into()]);
    }
    let mut e = e.started();
    assert_has(&note(&files(&e), "not-probed"), &["serverRequireSasl is on"]);
    assert!(!e[1].log().contains("Learner not trying to authenticate"));
    assert_well(&e);

    e[2].kill();
    log_in(&e, 2, "wrong");
    e.start(2);
    assert_has(&assert_root(&[files(&e), logs(&e)].concat(), "sasl-rejected"), &["password"]);
}

#[test]
#[ignore = "the newest release has the same test"]
fn sasl_on_debians_release() {
    sasl(None);
}

#[test]
fn sasl_on_the_newest_release() {
    sasl(Some(NEWEST));
}
