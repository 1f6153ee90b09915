//! `wideberth compare moving`.

use super::Outcome;

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<Outcome> {
    anyhow::bail!("not built yet")
}
