//! Printing that survives a closed pipe and keeps users' text from driving the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
use wideberth_core::is_printable;

use super::waiting;

/// Standard output, for a result.
pub fn stdout() -> io::StdoutLock<'static> {
    waiting::end();
    io::stdout().lock()
}

/// Prints lines for a person to standard output.
pub fn print(lines: impl Display) -> io::Result<()> {
    writeln!(stdout(), "{}", inert(lines))
}

/// Prints `value` to standard output as JSON.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    // JSON may hold characters as they are that a terminal acts on.
    let mut text = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        match c == '\n' || is_printable(c) {
            true => text.push(c),
            false => text += &format!("\\u{:04x}", u32::from(c)),
        }
    }
    writeln!(stdout(), "{text}")
}

/// Prints a result as JSON or for a person. A closed pipe leaves the exit status to the result.
pub fn report(result: &(impl Serialize + Display), json: bool) -> io::Result<()> {
    if json { print_json(result) } else { print(result) }.or_else(forgive_closed_pipe)
}

/// Passes on every error but that the reader of our output has left.
pub fn forgive_closed_pipe(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// Prints each of `warnings` to standard error.
pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        tell(format_args!("warning: {warning}"));
    }
}

/// Prints progress, a warning or an error to standard error.
pub fn tell(lines: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = waiting::BARS.suspend(|| writeln!(io::stderr().lock(), "{}", inert(lines)));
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
    lines.to_string().replace(|c: char| c != '\n' && !is_printable(c), " ")
}
