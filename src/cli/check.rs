//! `wideberth check`.

use std::path::PathBuf;

use wideberth::RuleSettings;
use wideberth_core::Space;
use wideberth_formats::mission;

use super::inputs::Inputs;
use super::{Outcome, terminal};

/// Check every leg of a mission against the zones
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
    settings: RuleSettings,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mission = mission::read(&args.mission)?;
    let mut settings = args.settings.clone();
    let surroundings = args.inputs.load(Space::Geographic, &mut settings)?;
    let rules = settings.rules(surroundings.terrain)?;
    let verdict = wideberth::check(&mission, &surroundings.airspace, &rules)?;
    terminal::warn(&verdict.warnings);
    terminal::report(&verdict, args.json)?;
    Ok(if verdict.clear { Outcome::Done } else { Outcome::NotClear })
}
