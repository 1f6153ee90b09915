//! The command line: each subcommand parses, calls the library and prints.

mod batch;
mod brief;
mod camera;
mod check;
mod clip_outputs;
mod compare_grid;
mod compare_moving;
mod compare_policies;
mod filter;
mod inputs;
mod job;
mod laboratory;
pub mod options;
mod outputs;
mod plan;
mod scenes;
mod serve;
mod settings;
mod simulate;
mod survey;
mod terminal;
mod terrain;
mod track;
mod train;
mod upload;
mod waiting;
mod zones;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Plans drone routes and surveys that stay clear of no-fly zones, checked as they will be flown.
#[derive(Parser)]
#[command(
    name = "wideberth",
    version,
    after_help = "Example:\n  wideberth plan --zones zones.json --from 47.95,15.90 --to 47.75,16.45 --terrain auto -o route.plan\n\n\
                  Exit status: 0 done, 1 no route or a conflict, 2 bad input."
)]
enum Command {
    Plan(Box<plan::Args>),
    Survey(Box<survey::Args>),
    Check(Box<check::Args>),
    Brief(Box<brief::Args>),
    Zones(Box<zones::Args>),
    Batch(Box<batch::Args>),
    Upload(Box<upload::Args>),
    Serve(Box<serve::Args>),
    Job(Box<job::Args>),
    Simulate(Box<simulate::Args>),
    Filter(Box<filter::Args>),
    Track(Box<track::Args>),
    Camera(Box<camera::Args>),
    Train(Box<train::Args>),
    /// Measure the planning methods side by side
    #[command(
        subcommand,
        after_help = "Example:\n  wideberth compare grid --trials 30 -o report.html"
    )]
    Compare(Compare),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(wideberth completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
enum Compare {
    Grid(Box<compare_grid::Args>),
    Moving(Box<compare_moving::Args>),
    Policies(Box<compare_policies::Args>),
}

/// How a command ended, if its input was good. Bad input is an `Err`, and exit status 2.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// Exit status 0.
    Done,
    /// Exit status 1: no route, a conflict, or a goal not reached.
    NotClear,
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let command = Command::parse();
    if !matches!(command, Command::Serve(_) | Command::Upload(_)) {
        waiting::begin();
    }
    let outcome = dispatch(command);
    waiting::end();
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::NotClear) => ExitCode::from(1),
        Err(error) if terminal::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // The library's errors get their hints in the command's terms.
            let worded = error.downcast_ref().filter(|_| error.chain().count() == 1);
            let words =
                worded.map(|error: &wideberth::Error| error.failure(&settings::Flags).error);
            terminal::tell(format_args!(
                "error: {}",
                words.unwrap_or_else(|| format!("{error:#}"))
            ));
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Plan(args) => plan::run(&args),
        Command::Survey(args) => survey::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Brief(args) => brief::run(&args),
        Command::Zones(args) => zones::run(&args),
        Command::Batch(args) => batch::run(&args),
        Command::Upload(args) => upload::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Job(args) => job::run(&args),
        Command::Simulate(args) => simulate::run(&args),
        Command::Filter(args) => filter::run(&args),
        Command::Track(args) => track::run(&args),
        Command::Camera(args) => camera::run(&args),
        Command::Train(args) => train::run(&args),
        Command::Compare(Compare::Grid(args)) => compare_grid::run(&args),
        Command::Compare(Compare::Moving(args)) => compare_moving::run(&args),
        Command::Compare(Compare::Policies(args)) => compare_policies::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "wideberth", &mut script);
            io::stdout().write_all(&script)?;
            Ok(Outcome::Done)
        }
    }
}
