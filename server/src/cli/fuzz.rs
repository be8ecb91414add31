//! `zabscope fuzz`: runs seeds of the fault simulation on every core.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

use crate::terminal::{Progress, Stdout};
use anyhow::Context;
use zabscope_node::Switch;
use zabscope_sim::fuzz::{Coverage, Trial, shrink, trial};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 0)]
    first_seed: u32,
    /// How many seeds to run. The first violation ends the run
    #[arg(long, default_value_t = 1000)]
    seeds: u32,
    /// Break a protocol or storage rule, to see the checks catch it: ack-before-fsync,
    /// epoch-before-history, rank-by-zxid-alone, no-trunc, quorum-of-half, no-joint-quorum, trunc-across-epochs,
    /// trim-any-tail, no-manifest, count-damaged or count-emptied
    #[arg(long = "switch", value_name = "NAME")]
    switches: Vec<Switch>,
    /// Print how often each decision was reached
    #[arg(long)]
    coverage: bool,
    /// Where to save the scenario of a violation
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

#[derive(Default)]
struct Totals {
    seeds: u64,
    steps: u64,
    coverage: Coverage,
    failed: Vec<Trial>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.first_seed
        .checked_add(args.seeds.saturating_sub(1))
        .context("the last seed must be below 2^32")?;
    let totals = run_seeds(&args);
    let mut out = Stdout;
    if args.coverage {
        let decisions =
            totals.coverage.decisions.iter().map(|(kind, count)| (kind.to_string(), count));
        let syncs = totals.coverage.syncs.iter().map(|(mode, count)| (mode.to_string(), count));
        decisions.chain(syncs).try_for_each(|(name, count)| writeln!(out, "{count:>12} {name}"))?;
    }
    let violations = totals.failed.len();
    for Trial { scenario, violation, .. } in totals.failed {
        let Some(violation) = violation else { continue };
        writeln!(out, "seed {}: {}: {violation}", scenario.seed, violation.invariant())?;
        let file = args.out.join(format!("{}.toml", scenario.name));
        let shrunk = shrink(scenario, violation.invariant()).to_toml();
        std::fs::write(&file, shrunk).with_context(|| format!("cannot save {}", file.display()))?;
        writeln!(out, "replay it with: zabscope sim {}", file.display())?;
    }
    writeln!(out, "{} seeds, {} steps, {violations} violations", totals.seeds, totals.steps)?;
    Ok(if violations == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_seeds(args: &Args) -> Totals {
    let (taken, stop) = (AtomicU64::new(0), AtomicBool::new(false));
    let progress = Progress::seeds(args.seeds.into());
    let work = || {
        let mut totals = Totals::default();
        while !stop.load(Relaxed)
            && let Ok(offset) = u32::try_from(taken.fetch_add(1, Relaxed))
            && offset < args.seeds
        {
            let trial = trial(args.first_seed + offset, &args.switches, &mut totals.coverage);
            progress.inc(1);
            totals.seeds += 1;
            totals.steps += trial.steps;
            if trial.violation.is_some() {
                stop.store(true, Relaxed);
                totals.failed.push(trial);
            }
        }
        totals
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().fold(Totals::default(), |mut all, worker| {
            let part = worker.join().expect("a broken assertion has been printed above");
            all.seeds += part.seeds;
            all.steps += part.steps;
            all.coverage.add(part.coverage);
            all.failed.extend(part.failed);
            all
        })
    })
}
