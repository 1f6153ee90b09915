//! The `wideberth` command.

mod cli;
mod web;

fn main() -> std::process::ExitCode {
    cli::run()
}
