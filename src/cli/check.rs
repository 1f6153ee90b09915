//! `wideberth check`.

use std::path::PathBuf;

use wideberth::{Document, Space};

use super::inputs::Inputs;
use super::outputs::Outputs;
use super::settings::RuleArgs;
use super::{Outcome, plan, terminal};

/// Check where and when a mission can take its aircraft, against the zones and the ground; convert it if it is clear
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wideberth check survey.plan --zones zones.json --margin 50\n  \
    wideberth check survey.plan --zones zones.json --terrain auto --drone m3e -o survey.kmz"
)]
pub struct Args {
    /// A .plan, .waypoints, DJI .kmz or .wpml, or Litchi .csv file
    mission: PathBuf,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    rules: RuleArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (mission, options) = (Document::read(&args.mission)?, args.rules.options());
    let inputs: Vec<PathBuf> =
        args.inputs.paths(&options).chain([args.mission.as_path()]).map(Into::into).collect();
    let kinds = args.outputs.kinds(Space::Geographic, &inputs)?;
    let surroundings = args.inputs.load(Space::Geographic, options)?;
    let problem = surroundings.problem()?;
    problem.can_render(kinds.iter().copied())?;
    let mut verdict = problem.check(mission.plan())?;
    if !kinds.is_empty() {
        verdict.remarks.warnings.extend(match verdict.clear.then(|| problem.convert(&mission, &kinds)) {
            Some(Ok(files)) => args.outputs.write(files, &inputs)?,
            Some(Err(error)) => return plan::refuse(error, args.outputs.json),
            None => vec!["nothing was written, as the mission is not clear\nhint: `plan --mission` repairs it".into()],
        });
    }
    surroundings.complete(&mut verdict.remarks);
    terminal::report(&verdict, args.outputs.json)?;
    Ok(if verdict.clear { Outcome::Done } else { Outcome::NotClear })
}
