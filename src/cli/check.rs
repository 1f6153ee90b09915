//! `wideberth check`.

use std::path::PathBuf;

use wideberth::{Document, Space};

use super::inputs::Inputs;
use super::settings::RuleArgs;
use super::{Outcome, terminal};

/// Check where and when a mission can take its aircraft, against the zones and the ground
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth check survey.plan --zones zones.json --margin 50")]
pub struct Args {
    /// A QGroundControl .plan or a .waypoints file
    mission: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    rules: RuleArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mission = Document::read(&args.mission)?;
    let surroundings = args.inputs.load(Space::Geographic, args.rules.options())?;
    let mut verdict = surroundings.problem()?.check(mission.plan())?;
    surroundings.complete(&mut verdict.remarks);
    terminal::report(&verdict, args.json)?;
    Ok(if verdict.clear { Outcome::Done } else { Outcome::NotClear })
}
