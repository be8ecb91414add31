//! The command line. Each subcommand is a module with its `Args` and a `run`.

mod attach;
mod check;
mod data;
mod demo;
mod doctor;
mod explore;
mod export;
mod fuzz;
mod grade;
mod lesson;
mod logs;
mod quiz;
mod replay;
mod server;
mod sim;
mod teaching;

use std::io::Write;
use std::process::ExitCode;

use crate::terminal::{Stdout, remark};
use clap::{CommandFactory, Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run real servers on this machine, and open the app (the default)
    Demo(demo::Args),
    /// Run one server from Apache's zoo.cfg
    Server(server::Args),
    /// Explain a zoo.cfg without starting anything
    Check(check::Args),
    /// Step through the elections in Apache's logs
    Replay(replay::Args),
    /// Show a running Apache or zabscope ensemble in the app (read-only)
    Attach(attach::Args),
    /// Explain why an ensemble elects no leader; exits 0 if healthy, 1 on faults, 2 if unknown
    Doctor(doctor::Args),
    /// List and verify a data directory, Apache's or ours; or print its transactions or its tree
    Data(data::Args),
    /// Copy a server's data, while it runs, into a new directory
    Backup(data::backup::BackupArgs),
    /// Fill a stopped server's empty data directory from a backup
    Restore(data::backup::RestoreArgs),
    /// Write the app as a static site, for any file host
    Export(export::Args),
    /// Write a lesson file, and check it against the simulator
    Lesson(lesson::Args),
    /// Print generated problems; a seed gives the same ones as in the app
    Quiz(quiz::Args),
    /// Grade students' answer files, and print a CSV
    Grade(grade::Args),
    /// Play a scenario in the simulator, and print its transcript
    Sim(sim::Args),
    /// Try every order of events from the end of a scenario; exits 1 on a violation
    Explore(explore::Args),
    /// Run the server's own code through seeded faults, checking invariants
    Fuzz(fuzz::Args),
    /// Print a script with which a shell completes these commands
    Completions { shell: clap_complete::Shell },
}

/// Exits 0 on success, 1 on an error and 2 on a wrong command line, unless the
/// subcommand returns a code of its own.
pub fn main() -> ExitCode {
    let demo = || Command::Demo(demo::Args::parse_from(["zabscope"]));
    let result = match Cli::parse().command.unwrap_or_else(demo) {
        Command::Demo(args) => demo::run(args),
        Command::Server(args) => server::run(args),
        Command::Check(args) => check::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Attach(args) => attach::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Export(args) => export::run(args),
        Command::Lesson(args) => lesson::run(args),
        Command::Quiz(args) => quiz::run(args),
        Command::Grade(args) => grade::run(args),
        Command::Sim(args) => sim::run(args),
        Command::Explore(args) => explore::run(args),
        Command::Fuzz(args) => fuzz::run(args),
        Command::Data(args) => data::run(args),
        Command::Backup(args) => data::backup::backup(args),
        Command::Restore(args) => data::backup::restore(args),
        Command::Completions { shell } => {
            // It would panic if it could not write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "zabscope", &mut script);
            Stdout.write_all(&script).map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
    };
    result.unwrap_or_else(|error| {
        remark(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

/// The address is printed as well, so a machine without a browser loses nothing.
fn open_browser(url: &str, no_open: bool) {
    if !no_open {
        let _ = open::that_detached(url);
    }
}

/// Runs a subcommand's asynchronous part on this thread.
fn block_on<T>(future: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(future);
    // A name lookup that hangs must not delay the exit.
    runtime.shutdown_background();
    result
}
