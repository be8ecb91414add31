//! The benchmark. Its method is in docs/performance.md.

mod chart;
mod compare;
mod floors;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../harness/mod.rs"]
mod harness;
mod load;
mod report;
mod rig;
mod scale;
mod work;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use clap::{Parser, ValueEnum};

use harness::Kind;

#[derive(Parser)]
#[command(about)]
pub struct Args {
    /// Run only these sections
    #[arg(long, value_delimiter = ',', value_name = "SECTIONS")]
    only: Vec<Section>,
    /// Of the workloads, run only those whose name contains one of these
    #[arg(long, value_delimiter = ';', value_name = "TEXTS")]
    work: Vec<String>,
    /// Leave Apache out
    #[arg(long)]
    ours_only: bool,
    /// Seconds of load before the JVM's throughput and latency are measured
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    warm_up: u64,
    /// How many times each figure is measured
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Where to draw the chart [default: performance.svg beside the binary]
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Where the servers keep their data [default: beside the binary, as /tmp may be memory]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Section {
    /// Time to the first write, and idle memory
    Start,
    Throughput,
    Latency,
    /// Throughput from one client to many
    Sweep,
    Failover,
    /// Memory with 100,000 znodes, and the time to refill an emptied follower
    Tree,
    /// Every kind of request on two sizes of tree, sessions, restarts and TLS
    Workloads,
    /// What an attached viewer costs
    Viewer,
    /// Ten times the znodes, more voters and 5,000 sessions
    Scale,
}

impl Args {
    fn wants(&self, section: Section) -> bool {
        self.only.is_empty() || self.only.contains(&section)
    }

    fn wants_work(&self, name: &str) -> bool {
        self.work.is_empty() || self.work.iter().any(|text| name.contains(text))
    }

    fn warm_up(&self, kind: Kind) -> Duration {
        Duration::from_secs(if kind == Kind::Apache { self.warm_up } else { self.warm_up.min(3) })
    }
}

/// The release build, one directory above this program.
fn binary() -> &'static Path {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::current_exe().unwrap().parent().unwrap().with_file_name("zabscope")
    });
    &PATH
}

fn main() {
    let args = Args::parse();
    if cfg!(debug_assertions) {
        eprintln!("error: a debug build measures nothing; run it with --release");
        std::process::exit(2);
    }
    // `cargo run` builds only this program, so build the server too.
    if let Some(cargo) = std::env::var_os("CARGO") {
        let build = ["build", "--release", "--package", "zabscope"];
        assert!(Command::new(cargo).args(build).status().unwrap().success());
    }
    let data_dir = args.data_dir.clone().unwrap_or_else(|| binary().with_file_name("bench-data"));
    std::fs::create_dir_all(&data_dir).unwrap();
    tempfile::env::override_temp_dir(&std::path::absolute(data_dir).unwrap()).unwrap();
    zabscope::platform::raise_descriptor_limit();

    let machine = floors::describe();
    let ours = compare::measure(Kind::Ours, &args);
    let apache =
        if args.ours_only { Default::default() } else { compare::measure(Kind::Apache, &args) };
    println!("{machine}\n");
    let rows = report::rows(&ours, &apache);
    print!("{}", report::tables(&rows, &ours, &apache));
    if let Some(svg) = chart::draw(&rows) {
        let path = args.chart.clone().unwrap_or_else(|| binary().with_file_name("performance.svg"));
        std::fs::write(&path, svg).unwrap();
        eprintln!("the chart is {}", path.display());
    }
    if args.wants(Section::Workloads) {
        let ours = workloads::measure(Kind::Ours, &args);
        let apache =
            if args.ours_only { Vec::new() } else { workloads::measure(Kind::Apache, &args) };
        print!("{}", workloads::report(&ours, &apache));
    }
    if args.wants(Section::Viewer) {
        println!("{}\n", scale::viewer(args.rounds));
    }
    if args.wants(Section::Scale) {
        print!("{}", scale::tables(args.rounds));
    }
}
