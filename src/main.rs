//! The `wideberth` command.

mod cli;
mod web;

/// With it, reading zones and most batches take 10% to 40% less time than with glibc's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
