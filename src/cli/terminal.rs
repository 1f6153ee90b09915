//! Printing that survives a closed pipe and keeps users' text from driving the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

/// Prints lines for a person to standard output.
pub fn print(lines: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", inert(lines))
}

/// Prints `value` to standard output as JSON.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", serde_json::to_string_pretty(value)?)
}

/// Prints progress, a warning or an error to standard error.
pub fn tell(lines: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{}", inert(lines));
}

/// Whether `error` only says that the reader of our output has left.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let io = match cause.downcast_ref::<csv::Error>().map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(io)) => Some(io),
            _ => cause.downcast_ref::<io::Error>(),
        };
        io.is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe)
    })
}

fn inert(lines: impl Display) -> String {
    lines.to_string().replace(|c: char| c.is_control() && c != '\n', " ")
}
