//! kazoo, the Python client: its own test suite, unmodified, from its source package.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, thread};

use tempfile::TempDir;
use zabscope::demo::FreePort;

use crate::harness::{Ensemble, Kind, run, wait_for};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/kazoo");

/// Tests of what zabscope refuses, SASL and read-only mode, and one whose stores `bin/java` strips.
const REFUSED: [&str; 3] =
    ["test_sasl.py", "test_client.py::TestSSLClient", "test_connection.py::TestReadOnlyMode"];
/// Tests that name an address other than those of the servers that the harness starts.
const OTHER_ADDRESSES: [&str; 3] =
    ["test_hosts.py", "test_utils.py", "test_client.py::TestClientConstructor"];
/// The harness sleeps for two seconds before each class, so these are few and large.
const QUICK: [&str; 5] = [
    "test_client.py::TestAuthentication",
    "test_client.py::TestClientTransactions",
    "test_client.py::TestReconfig",
    "test_election.py",
    "test_watchers.py::KazooDataWatcherTests",
];

/// A virtual environment with kazoo's source in `kazoo`, fetched when the pins change.
static VENV: LazyLock<PathBuf> = LazyLock::new(|| {
    let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kazoo");
    let pins = concat!(include_str!("requirements.txt"), include_str!("source.txt"));
    if fs::read_to_string(venv.join("pins")).is_ok_and(|fetched| fetched == pins) {
        return venv;
    }
    run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&venv));
    let pip = |action: &str, list: &str| {
        let mut pip = Command::new(venv.join("bin/pip"));
        pip.current_dir(&venv).args([action, "--no-deps", "-r", &format!("{HERE}/{list}")]);
        pip
    };
    run(&mut pip("install", "requirements.txt"));
    run(pip("download", "source.txt").args(["--no-binary", "kazoo"]));
    let unpack = "mkdir kazoo && tar -xzf kazoo-*.tar.gz -C kazoo --strip-components 1";
    run(Command::new("sh").current_dir(&venv).args(["-c", unpack]));
    fs::write(venv.join("pins"), pins).unwrap();
    venv
});

fn python() -> Command {
    let mut python = Command::new(VENV.join("bin/python"));
    python.current_dir(VENV.join("kazoo")).env("PYTHONPATH", VENV.join("kazoo"));
    python
}

/// The harness gives its three servers three ports each, ten apart.
fn claim_ports() -> Option<Vec<FreePort>> {
    let first = FreePort::find().unwrap().port();
    let address = |offset| SocketAddr::from((Ipv4Addr::LOCALHOST, first + offset));
    [0, 1, 2, 10, 11, 12, 20, 21, 22]
        .map(|at| FreePort::claim(address(at)).ok())
        .into_iter()
        .collect()
}

/// The tests that passed, and all that pytest printed.
fn suite(kind: Kind, selection: &[&str]) -> (BTreeSet<String>, String) {
    let (ports, scratch) = (wait_for("ports for kazoo", claim_ports), TempDir::new().unwrap());
    let mut pytest = python();
    pytest.args([
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "-o",
        "addopts=",
        "-o",
        "log_cli=false",
    ]);
    pytest.args(["-rpfE", "--tb=short", "--show-capture=no"]);
    pytest.args(selection.iter().map(|name| format!("kazoo/tests/{name}")));
    let left_out = REFUSED.iter().chain(&OTHER_ADDRESSES);
    pytest.args(left_out.map(|name| format!("--deselect=kazoo/tests/{name}")));
    pytest
        .env("PATH", format!("{HERE}/bin:{}", env::var("PATH").unwrap()))
        .env("TMPDIR", scratch.path())
        .env("ZOOKEEPER_VERSION", "3.8.0")
        .env("ZOOKEEPER_CLASSPATH", crate::harness::CLASS_PATH)
        .env("ZOOKEEPER_PORT_OFFSET", ports[0].port().to_string())
        .env_remove("CI");
    match kind {
        Kind::Ours => pytest.env("KAZOO_ZABSCOPE", crate::binary()),
        Kind::Apache => {
            pytest.env("KAZOO_JAVA", run(Command::new("sh").args(["-c", "command -v java"])).trim())
        }
    };
    let output = pytest.output().unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let passed = report.lines().filter_map(|line| line.strip_prefix("PASSED "));
    (passed.map(String::from).collect(), report)
}

/// Some of kazoo's tests allow themselves a fixed time, which a busy machine can miss.
fn passes_alone(name: &str) {
    let (passed, report) = suite(Kind::Ours, &[name.trim_start_matches("kazoo/tests/")]);
    assert!(passed.contains(name), "{name} fails against zabscope:\n{report}");
    println!("zabscope: {name} passed when run again alone");
}

#[test]
fn every_member_serves_kazoo() {
    let mut ensemble = Ensemble::ours(4);
    ensemble[4].observer = true;
    let ensemble = ensemble.started();
    let addresses = ensemble.servers.iter().map(|server| server.client.address.to_string());
    run(python().arg(format!("{HERE}/operations.py")).args(addresses));
}

#[test]
fn it_connects_with_tls_and_is_known_by_its_certificate() {
    let (ca, secure) = (crate::harness::Authority::new(), FreePort::find().unwrap());
    let (own, mut e) = (ca.issue("ann", "IP:127.0.0.1", 1), Ensemble::ours(1));
    e.settings.extend(ca.settings("ann.pem", "ca.pem"));
    let _e = crate::tls::with_secure_port(e, &secure).started();
    let said = run(python()
        .arg(format!("{HERE}/secure.py"))
        .arg(secure.address.to_string())
        .arg(ca.path("ca.pem"))
        .arg(own));
    assert!(said.contains(r"scheme='x509', id='CN=ann,O=Zoo\\, Inc'"), "{said}");
}

/// Here rather than in `tests/run`, because this is where Python's tools are installed.
#[test]
fn our_python_passes_its_linter() {
    run(python().current_dir(HERE).args(["-m", "ruff", "check", "--no-cache"]));
}

#[test]
fn the_quick_part_of_its_suite_passes() {
    let (passed, report) = suite(Kind::Ours, &QUICK);
    let failed = report.lines().filter_map(|line| line.strip_prefix("FAILED ")?.split(' ').next());
    assert_eq!(passed.len() + failed.inspect(|name| passes_alone(name)).count(), 36, "{report}");
}

#[test]
#[ignore = "takes twelve minutes"]
fn its_whole_suite_passes_wherever_it_does_against_apache() {
    let apache = thread::spawn(|| suite(Kind::Apache, &[""]));
    let ((ours, our_report), (apache, their_report)) =
        (suite(Kind::Ours, &[""]), apache.join().unwrap());
    for (name, report) in [("zabscope", &our_report), ("Apache", &their_report)] {
        let failed = |line: &&str| line.starts_with("FAILED ") || line.starts_with("ERROR ");
        report.lines().filter(failed).for_each(|line| println!("{name}: {line}"));
        println!(
            "{name}: {}",
            report.lines().rfind(|line| line.contains(" passed")).unwrap_or(report)
        );
    }
    assert!(apache.len() > 300, "too few passed against Apache to compare:\n{their_report}");
    apache.difference(&ours).for_each(|name| passes_alone(name));
}
