//! TLS on every port: among our servers, beside Java members, and with certificates that are wrong.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::process::Command;

use zabscope::client::Client;
use zabscope::demo::FreePort;
use zabscope_node::codec::client::{Op, Reply, create_flags};
use zabscope_node::model::op::Code;
use zabscope_node::model::{Acl, Identity, Perms};

use crate::harness::Kind::{self, Apache, Ours};
use crate::harness::{
    Authority, Ensemble, NEWEST, PASSWORD, PATIENCE, await_close, dial, run, wait_for, wait_until,
    write,
};

const HERE: &str = "IP:127.0.0.1";

fn ensemble(kinds: &[Kind], ca: &Authority) -> Ensemble {
    ca.issue("member", &format!("{HERE},DNS:localhost"), 1);
    let mut e = Ensemble::new(kinds).with("sslQuorum=true");
    e.settings.extend(ca.settings("member.pem", "ca.pem"));
    e
}

pub fn with_secure_port(e: Ensemble, port: &FreePort) -> Ensemble {
    e.with(&format!("secureClientPort={}", port.port())).with("secureClientPortAddress=127.0.0.1")
}

#[test]
fn each_store_format_serves_beside_a_java_member_with_either_kind_leading() {
    let ca = Authority::new();
    let mut e = ensemble(&[Ours, Ours, Apache], &ca).on_release(NEWEST);
    // Apache's manual makes self-signed certificates that have only a common name.
    ca.sh(&format!(
        "keytool -genkeypair -keyalg RSA -dname cn=localhost -alias own -keystore own.jks -storetype JKS -storepass {PASSWORD} -keypass {PASSWORD}
        keytool -exportcert -rfc -alias own -keystore own.jks -storepass {PASSWORD} -file own.crt
        cat ca.pem own.crt > both.pem
        for it in ca.pem own.crt; do keytool -importcert -noprompt -alias $it -file $it -keystore both.jks -storepass {PASSWORD}; done
        openssl pkcs12 -export -in member.pem -out member.p12 -passout pass:{PASSWORD}
        openssl pkcs8 -topk8 -in member.key -passout pass:{PASSWORD} | cat - member.crt > encrypted.pem"
    ));
    e[1].settings = ca.settings("member.p12", "both.jks");
    e[2].settings = ca.settings("encrypted.pem", "both.pem");
    e[3].settings = ca.settings("own.jks", "both.jks");
    e[3].jvm_flags.push("-Dzookeeper.fips-mode=false".into());
    let for_localhost = |e: &Ensemble| {
        format!("server.3=localhost:{}:{}", e[3].quorum.port(), e[3].election.port())
    };
    e.settings.push(for_localhost(&e));
    e.start(2);
    e.start(3);
    assert_eq!(e.await_leader(), 3);
    write(&mut e[2].connect(), 600, &[b'x'; 2000]);
    e.start(1);
    e.await_leader();
    e[3].wipe();
    write(&mut e[1].connect(), 5, b"under zabscope");
    e.start(3);
    assert_eq!(e.agreed_replica().len(), 605);

    e[3].kill();
    e[3].kind = Ours;
    e.start(3);
    assert_eq!(e.agreed_replica().len(), 605);
}

#[test]
fn a_wrong_certificate_is_refused_with_its_reason_and_a_good_one_is_taken_without_a_restart() {
    let (ca, other) = (Authority::new(), Authority::new());
    let mut e = ensemble(&[Ours; 2], &ca);
    e[2].settings = ca.settings("second.pem", "ca.pem");
    fs::copy(ca.issue("old", HERE, -1), ca.path("second.pem")).unwrap();
    e.start(1);
    e.start(2);
    for (reason, next) in [
        ("its certificate has expired", other.issue("alien", HERE, 1)),
        ("its certificate is not trusted", ca.issue("far", "IP:192.0.2.1", 1)),
        ("its certificate is for another host: \"192.0.2.1\"", ca.path("member.crt")),
    ] {
        e[1].await_log(reason);
        assert_eq!(e[1].mode(), None);
        fs::copy(next, ca.path("second.pem")).unwrap();
        // It dials again only after longer and longer pauses.
        e[1].kill();
        e.start(1);
    }
    e[2].await_log("keeps its old certificates");
    fs::copy(ca.path("old.pem"), ca.path("second.pem")).unwrap();
    e[2].await_log("second.pem has expired");
    let doctor = Command::new(crate::binary()).arg("doctor").arg(e[1].cfg()).output().unwrap();
    let (report, notes) =
        (String::from_utf8(doctor.stdout).unwrap(), String::from_utf8(doctor.stderr).unwrap());
    assert!(
        notes.contains("server 2: its certificate is for another host")
            && !report.contains("frozen"),
        "{notes}{report}"
    );
    fs::copy(ca.path("member.pem"), ca.path("second.pem")).unwrap();
    e[2].await_log("a certificate for 127.0.0.1, localhost");
    e[1].kill();
    e.start(1);
    e.await_leader();
    assert_eq!(e[2].log().matches("starts as S2").count(), 1);
}

#[test]
fn an_ensemble_changes_to_tls_one_member_at_a_time() {
    let ca = Authority::new();
    let mut e = ensemble(&[Ours; 3], &ca).with("sslQuorum=false").started();
    for step in ["portUnification=true", "sslQuorum=true", "portUnification=false"] {
        e = e.with(step);
        for id in 1..=3 {
            e[id].kill();
            e.start(id);
            e.await_leader();
            write(&mut e[id].connect(), 1, b"x");
        }
    }
    assert_eq!(e.agreed_replica().len(), 9);
    let mut plain = dial(e[1].election.address);
    plain.write_all(&[0; 64]).unwrap();
    await_close(&plain);
    e[1].await_log("it does not use TLS");
}

#[test]
fn stalled_handshakes_keep_no_member_out() {
    let ca = Authority::new();
    let mut e = ensemble(&[Ours; 2], &ca);
    e.start(1);
    let stall = |_| {
        let mut stream = dial(e[1].election.address);
        _ = stream.write_all(&[22, 3, 1]);
        stream
    };
    let stalled: Vec<TcpStream> = (0..300).map(stall).collect();
    e.start(2);
    e.await_leader();
    await_close(&stalled[0]);
}

#[test]
fn the_x509_scheme_tells_clients_apart_through_any_member() {
    let (ca, secure) = (Authority::new(), FreePort::find().unwrap());
    let mut e = ensemble(&[Ours; 2], &ca).with("client.portUnification=true");
    e = e.with("X509AuthenticationProvider.superUser=CN=root,O=Zoo\\\\, Inc");
    e[1].settings = with_secure_port(Ensemble::ours(0), &secure).settings;
    let e = e.started();
    let connect = |name, address| {
        ca.issue(name, "DNS:laptop.invalid", 1);
        Client::connect_with(Some(&ca.client(name)), address, PATIENCE, PATIENCE).unwrap()
    };
    let Op::Create(mut create) = Op::create("/ann", &[7; 900_000], create_flags::PERSISTENT) else {
        panic!()
    };
    create.acl = Acl::granting(Perms::ALL, Identity::new("x509", "CN=ann,O=Zoo\\, Inc"));
    connect("ann", secure.address).call(&Op::Create(create)).unwrap().result.unwrap();
    for (mut client, may_read) in [
        (connect("ann", e[2].client.address), true),
        (connect("root", secure.address), true),
        (connect("bob", secure.address), false),
        (e[2].connect(), false),
    ] {
        let answer = client.call(&Op::GetData { path: "/ann", watch: false }).unwrap().result;
        let length =
            answer.map(|it| if let Reply::Data(Some(data), _) = it { data.len() } else { 0 });
        assert_eq!(length, if may_read { Ok(900_000) } else { Err(Code::NO_AUTH) });
    }
    assert!(Client::connect(secure.address, PATIENCE, PATIENCE).is_err());
    e[1].await_log("the secure client port from 127.0.0.1: it does not use TLS");
}

#[test]
fn the_java_client_connects_and_names_a_subject_as_we_do() {
    let (ca, secure) = (Authority::new(), FreePort::find().unwrap());
    let e = with_secure_port(ensemble(&[Ours], &ca), &secure).started();
    ca.sh("openssl req -new -key member.key -subj '/C=NL/O=Zoo, Inc/CN=ann/emailAddress=a@b.invalid' -out request
        openssl x509 -req -in request -CA ca.pem -CAkey ca.key -extfile extensions | cat member.key - > ann.pem");
    let (class_path, source) =
        (crate::harness::class_path_of(NEWEST), "/../tests/java/Secure.java");
    let mut java = Command::new("java");
    java.args(["-ea", "-XX:TieredStopAtLevel=1", "-cp", &class_path])
        .arg(env!("CARGO_MANIFEST_DIR").to_owned() + source);
    run(java.arg(secure.address.to_string()).arg(ca.path("ann.pem")).arg(ca.path("ca.pem")));
    assert!(e[1].word("conf").unwrap().contains(&format!("secureClientPort={}", secure.port())));
}

#[test]
fn doctor_and_curl_reach_an_ensemble_that_takes_only_tls() {
    let ca = Authority::new();
    let mut e = ensemble(&[Ours; 2], &ca).with("admin.forceHttps=true").with("clientPort=0");
    let ports = [(); 2].map(|()| FreePort::find().unwrap());
    for (id, port) in (1..).zip(&ports) {
        e[id].settings = with_secure_port(Ensemble::ours(0), port).settings;
        e.start(id);
    }
    // Doctor finds an inspector through the client port, which a starting server opens last.
    e.servers.iter().for_each(|server| server.await_log("serves epoch"));
    let verdict = wait_for("a leader", || {
        Some(e[1].doctor()).filter(|it| it.contains("LEADING") && it.contains("FOLLOWING"))
    });
    assert!(verdict.matches("inspector").count() == 2 && !verdict.contains("FAULT"), "{verdict}");
    let curl = |scheme: &str| {
        let mut curl = Command::new("curl");
        curl.args(["-sS", "--noproxy", "*", "--cacert"]).arg(ca.path("ca.pem"));
        String::from_utf8(
            curl.arg(format!("{scheme}://{}/commands/ruok", e[1].http.address))
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    wait_until("an answer", || curl("https").contains("\"error\":null"));
    assert_eq!(curl("http"), "");
}

#[test]
fn a_store_that_cannot_be_used_stops_the_start_and_says_why() {
    let ca = Authority::new();
    let mut e = ensemble(&[Ours; 2], &ca);
    ca.sh("openssl pkcs12 -export -in member.pem -out other.p12 -passout pass:other
        cat ca.key member.crt > mixed.pem; cp member.crt alone.pem; head -c 5000000 /dev/zero > large.jks; : > empty.pem");
    for (key_store, trust_store, reason) in [
        ("gone.pem", "ca.pem", "gone.pem (ssl.quorum.keyStore.location): No such file"),
        ("other.p12", "ca.pem", "check its type and its password"),
        ("mixed.pem", "ca.pem", "cannot use the key in"),
        ("alone.pem", "ca.pem", "must hold both a private key and its certificate"),
        ("large.jks", "ca.pem", "larger than 4 MiB"),
        ("member.pem", "empty.pem", "holds no certificate"),
    ] {
        e[1].settings = ca.settings(key_store, trust_store);
        let said = e.refusal(1);
        assert!(said.contains(reason) && !said.contains(PASSWORD), "{said}");
    }
}
