//! Runs the built command in a scratch folder.

use std::path::PathBuf;
use std::process::Command;

pub const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/stored");

/// A scratch folder that the command runs in.
pub struct Desk(tempfile::TempDir);

/// What one run gave.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command for `line`, split at spaces. `$DATA` stands for the folder of real files and
    /// `$EXAMPLES` for the project's examples, and `$STORED` for the files of earlier releases.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wideberth"));
        command.current_dir(self.0.path());
        command.args(line.split_whitespace().map(|word| {
            word.replace("$DATA", &std::env::var("WIDEBERTH_DATA").unwrap_or_default())
                .replace("$EXAMPLES", concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))
                .replace("$STORED", STORED)
        }));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        let output = self.command(line).output().unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds `words`.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "{}", self.stderr);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
