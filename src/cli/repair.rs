//! `wideberth plan --mission`.

use std::path::{Path, PathBuf};

use super::Outcome;

#[derive(clap::Args)]
#[group(id = "repair")]
pub struct Args {}

pub fn run(_: &Args, _: &wideberth::Problem, _: &Path, _: &[PathBuf], _: bool) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}
