//! How long the commands take, at a usual size and at ten times that. See docs/performance.md.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Instant;

use zabscope::client::Client;
use zabscope_node::codec::client::{Op, create_flags};
use zabscope_sim::{Command, Run, Scenario};
use zabscope_trace::Class;

use crate::harness::{Ensemble, PATIENCE};
use crate::replay::texts_of;
use crate::teaching::zabscope;

pub const SCALES: [usize; 2] = [1, 10];

/// Nine servers that write, lose a server, elect and sync, for at least this many steps.
pub fn history(steps: usize) -> Scenario {
    let commands = |script: &str| {
        Vec::from_iter(script.split(';').map(|line| line.parse::<Command>().unwrap()))
    };
    let script = commands("start 1 2 3 4 5 6 7 8 9;until serving");
    let mut run = Run::play(Scenario { script, ..Scenario::new(9) }).unwrap();
    for id in (2..=9).rev().cycle() {
        if run.records().iter().filter(|record| record.class() > Class::Routine).count() >= steps {
            break;
        }
        let round = format!(
            "write 1 40;until idle;crash {id};wait 1s;write 1 5;until idle;start {id};until serving"
        );
        run = run.fork(run.records().len(), commands(&round)).unwrap();
    }
    run.scenario().clone()
}

/// The name and text of three Apache logs, in which two elections repeat once a year.
pub fn repeated_logs(times: usize) -> Vec<(String, String)> {
    let repeat = |text: String| {
        (2026..).take(times).map(|year| text.replace("2026-", &format!("{year}-"))).collect()
    };
    texts_of("trunc").into_iter().map(|(name, text)| (name, repeat(text))).collect()
}

/// Creates znodes of 100 B, 500 at a time, while `goes_on` says so for the number made.
pub fn pipeline(server: SocketAddr, goes_on: impl Fn(usize) -> bool) -> usize {
    let mut client = Client::connect(server, PATIENCE, PATIENCE).unwrap();
    let mut made = 0;
    while goes_on(made) {
        (0..500)
            .for_each(|_| client.queue(&Op::create("/n", &[b'z'; 100], create_flags::SEQUENTIAL)));
        client.flush().unwrap();
        (0..500).for_each(|_| drop(client.receive().unwrap().result.unwrap()));
        made += 500;
    }
    made
}

/// Prints the median of three runs.
fn time(dir: &Path, size: String, command: &str) {
    let mut took = [(); 3].map(|()| {
        let began = Instant::now();
        let (code, out, err) = zabscope(dir, &Vec::from_iter(command.split(' ')));
        assert_eq!(code, 0, "{command}: {out}{err}");
        began.elapsed()
    });
    took.sort();
    println!("{:8.3} s  {size}: {command:.40}", took[1].as_secs_f64());
}

#[test]
#[ignore = "a benchmark, for a release build on a quiet machine"]
fn commands_at_usual_and_ten_times_the_size() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    for scale in SCALES {
        fs::write(dir.join("long.toml"), history(10_000 * scale).to_toml()).unwrap();
        time(dir, format!("{} steps", 10_000 * scale), "sim long.toml");
        time(dir, "seeds".into(), &format!("fuzz --seeds {}", 50 * scale));
        time(dir, "problems".into(), &format!("quiz --seed a --count {}", 30 * scale));

        let logs = repeated_logs(100 * scale);
        logs.iter().for_each(|(name, text)| fs::write(dir.join(name), text).unwrap());
        let size = format!("{} kB", logs.iter().map(|(_, text)| text.len()).sum::<usize>() / 1000);
        for command in ["replay --json", "doctor"] {
            time(dir, size.clone(), &format!("{command} server-1.log server-2.log server-3.log"));
        }

        let e = Ensemble::ours(3 * scale).started();
        e.await_leader();
        time(dir, format!("{} servers", 3 * scale), &format!("doctor {}", e[1].cfg().display()));
        drop(e);

        let e = Ensemble::ours(1).started();
        e[1].await_mode();
        let znodes = pipeline(e[1].client.address, |made| made < 100_000 * scale);
        for command in ["data .", "data . --tree", "data . --txns --json"] {
            time(&e[1].dir, format!("{znodes} znodes"), command);
        }
    }
    fs::write(dir.join("start.toml"), "version = 2\nvoters = 3\nscript = ['start 1 2 3']").unwrap();
    for until in ["elected", "serving"] {
        time(dir, "3 servers".into(), &format!("explore start.toml --until {until} --timers any"));
    }
}
