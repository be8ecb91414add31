//! `zabscope replay`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use axum::Router;
use axum::body::Bytes;
use axum::http::header;
use axum::routing::get;
use serde::Serialize;
use zabscope_forensics::import::{Outcome, Replay};
use zabscope_trace::Recording;
use zabscope_trace::observed::Report;

use crate::daemon::{Descriptors, inspector};
use crate::platform;
use crate::terminal::{Stdout, remark};

#[derive(clap::Args)]
pub struct Args {
    /// Logs of Apache ZooKeeper 3.4 to 3.9 at level INFO, or of zabscope, in any order; - for standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Print the outcome as JSON, and exit
    #[arg(long)]
    json: bool,
    /// The app's port on 127.0.0.1 [default: 8080, or another if that is taken]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Print the app's address without opening a browser
    #[arg(long)]
    no_open: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    outcome: &'a Outcome,
    lines: u64,
    skipped: u64,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let replay = super::logs::read(&args.logs)?;
    let Replay { outcome, report, .. } = &replay;
    notes(report).for_each(|note| remark(format_args!("note: {note}")));
    let mut out = Stdout;
    if args.json {
        let json = Json { outcome, lines: report.lines(), skipped: report.skipped() };
        writeln!(out, "{}", serde_json::to_string_pretty(&json)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "Read {} lines, and skipped {}.", report.lines(), report.skipped())?;
    summarise(&mut out, outcome)?;
    let recording = Bytes::from(Recording::from(replay).to_json());
    super::block_on(async {
        let listener = inspector::listen("127.0.0.1", args.port).await?;
        let stop = platform::stop_signal()?;
        let url = format!("http://{}/#/live/replay", listener.local_addr()?);
        writeln!(out, "App:      {url}")?;
        super::open_browser(&url, args.no_open);
        let reply = ([(header::CONTENT_TYPE, "application/json")], recording);
        let routes = Router::new().route("/recording.json", get(async move || reply));
        tokio::select! {
            () = inspector::serve_app(listener, routes, Vec::new(), Descriptors::AMPLE) => {}
            _ = stop => {}
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn summarise(out: &mut impl Write, outcome: &Outcome) -> io::Result<()> {
    const SHOWN: usize = 10;
    let earlier = outcome.elections.len().saturating_sub(SHOWN);
    match outcome.elections.len() {
        0 => writeln!(
            out,
            "No election was completed. To learn why, run zabscope doctor on these logs."
        )?,
        _ if earlier > 0 => writeln!(out, "After {earlier} earlier elections:")?,
        _ => {}
    }
    for election in &outcome.elections[earlier..] {
        let inferred = if election.inferred { " (inferred from its learners)" } else { "" };
        write!(out, "Epoch {}: server {} leads{inferred}", election.epoch, election.winner)?;
        for (learner, syncs) in &election.sync {
            let (Some(last), count) = (syncs.last(), syncs.len()) else { continue };
            write!(out, "; {learner} got {}", last.mode)?;
            if count > 1 {
                write!(out, " in the last of {count} syncs")?;
            }
        }
        writeln!(out, ".")?;
    }
    Ok(())
}

/// Notes on what the importer left out, guessed or corrected.
fn notes(report: &Report) -> impl Iterator<Item = String> {
    let files = report.files.iter().flat_map(|file| {
        let (name, unnamed, guessed) = (&file.name, file.unnamed, file.guessed);
        [
            (file.used == 0).then(|| {
                format!("{name}: none of its {} lines is about an election; expected a ZooKeeper server's log at level INFO", file.lines)
            }),
            (unnamed > 0).then(|| {
                format!("{name}: {unnamed} lines are left out, since their server is unknown; \
                     add the part of the log that has \"My id\"")
            }),
            (guessed > 0).then(|| {
                format!("{name}: {guessed} lines of this merged log name no server, and are \
                     assigned to the server last named; give each server's log as its own file")
            }),
        ]
    });
    let shared = report.shared_ids.iter().map(|shared| {
        format!(
            "{} and {} show two processes with myid {} at the same time; the second is left out",
            shared.kept, shared.left_out, shared.id
        )
    });
    let clocks = report.clocks_ahead_ms.iter().map(|(id, &ms)| {
        let way = if ms > 0 { "ahead" } else { "behind" };
        format!("the clock of server {id} is about {:.1} s {way}", ms.abs() as f64 / 1000.0)
    });
    let forgot = report
        .forgot_oldest
        .then(|| "the logs are so long that only their later elections are listed".into());
    files.flatten().chain(shared).chain(clocks).chain(forgot)
}
