//! The Windows binary, under Wine.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use zabscope::client::Client;

use crate::harness::{PATIENCE, Process, http, quick_srvr, run, wait_for, wait_until, write};

const TARGET: &str = "x86_64-pc-windows-gnu";

struct Demo {
    process: Process,
    app: SocketAddr,
    clients: Vec<SocketAddr>,
}

impl Demo {
    fn start(mut wine: Command, dir: &Path, output: &str) -> Self {
        wine.args(["demo", "--no-open", "--port", "0", "--data-dir", "演示 data"]);
        let process = Process::spawn(&mut wine, &dir.join(output));
        let printed = |label: &str| {
            let text = fs::read_to_string(dir.join(output)).unwrap();
            assert!(!text.contains("error:"), "{text}");
            Some(text.lines().find_map(|line| line.strip_prefix(label))?.trim().to_owned())
        };
        let clients = wait_for("its addresses", || printed("Clients:"))
            .split(',')
            .map(|it| it.parse().unwrap())
            .collect();
        let app = printed("App:")
            .unwrap()
            .trim_start_matches("http://")
            .trim_end_matches('/')
            .parse()
            .unwrap();
        Self { process, app, clients }
    }

    fn command(&self, json: String) {
        assert_eq!(
            http(self.app, "POST /command", &[&format!("Origin: http://{}", self.app)], &json).0,
            204,
            "{json}"
        );
    }

    fn leader(&self, but: usize) -> usize {
        let leads = |id: &usize| {
            *id != but && quick_srvr(self.clients[id - 1]).is_some_and(|it| it.contains("leader"))
        };
        wait_for("a leader", || (1..=3).find(leads))
    }

    fn connect(&self, id: usize) -> Client {
        wait_for("a session", || Client::connect(self.clients[id - 1], PATIENCE, PATIENCE).ok())
    }
}

#[test]
#[ignore = "builds for Windows, and needs MinGW and Wine"]
fn under_wine_the_demo_elects_survives_faults_keeps_its_data_and_leaves_no_child() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    run(Command::new("rustup").args(["target", "add", TARGET]));
    run(Command::new("cargo").current_dir(&root).args([
        "build",
        "--release",
        "--locked",
        "--package",
        "zabscope",
        "--target",
        TARGET,
    ]));
    let binary =
        crate::binary().ancestors().nth(2).unwrap().join(TARGET).join("release/zabscope.exe");
    let dir = tempfile::tempdir().unwrap();
    // Debian's Wine 8 lacks this library of Windows 10, from which Rust takes its random numbers.
    fs::write(dir.path().join("random.def"), "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        .unwrap();
    let link = "-shared -nostdlib -Wl,--entry=0 -o bcryptprimitives.dll random.def";
    run(Command::new("x86_64-w64-mingw32-gcc").current_dir(&dir).args(link.split(' ')));
    let wine = || {
        let mut wine = Command::new("wine");
        wine.env("WINEPREFIX", Path::new(env!("CARGO_TARGET_TMPDIR")).join("wine"))
            .env("WINEDEBUG", "-all");
        wine.env("LC_ALL", "C.UTF-8").current_dir(&dir).arg(&binary);
        wine
    };

    let demo = Demo::start(wine(), dir.path(), "first");
    assert!(http(demo.app, "GET /", &[], "").0 == 200);
    let first = demo.leader(0);
    write(&mut demo.connect(first), 10, b"x");
    demo.command(format!(r#"{{"fault":{{"crash":{first}}}}}"#));
    let second = demo.leader(first);
    demo.command(format!(r#"{{"start":{first}}}"#));
    write(&mut demo.connect(first), 10, b"x");
    demo.command(format!(r#"{{"fault":{{"pause":{second}}}}}"#));
    write(&mut demo.connect(demo.leader(second)), 10, b"x");
    assert_eq!(quick_srvr(demo.clients[second - 1]), None);
    demo.command(format!(r#"{{"fault":{{"resume":{second}}}}}"#));
    demo.connect(second);
    demo.command(format!(r#"{{"fault":{{"pause":{second}}}}}"#));

    drop(demo.process);
    wait_until("every child to end, the frozen one too", || {
        demo.clients.iter().all(|it| std::net::TcpStream::connect(it).is_err())
    });
    let demo = Demo::start(wine(), dir.path(), "second");
    let leader = demo.leader(0);
    let cfg = format!("演示 data/server-{leader}.cfg");
    assert_eq!(
        run(wine().args(["data", &cfg, "--tree"]))
            .lines()
            .filter(|line| line.starts_with("/n"))
            .count(),
        30
    );
    assert!(run(wine().args(["backup", &cfg, "copy"])).starts_with("Wrote "));
    assert!(run(wine().args(["doctor", &cfg])).contains("LEADING"));
    assert!(
        String::from_utf8_lossy(&wine().args(["server", &cfg]).output().unwrap().stderr)
            .contains("is locked")
    );
    for command in
        ["fuzz --seeds 3", "quiz --seed 1 --count 2", "export site", "completions powershell"]
    {
        run(wine().args(command.split(' ')));
    }
}
