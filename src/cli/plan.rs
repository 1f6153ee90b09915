//! `wideberth plan`.

use std::path::{Path, PathBuf};

use wideberth::{Failure, FailureKind, Output, Problem, Settings};
use wideberth_formats::file;
use wideberth_formats::route::Format;

use super::inputs::Inputs;
use super::options::{self, Position};
use super::{Outcome, repair, terminal};

/// Plan the shortest route that stays clear of every zone, or repair a mission
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    wideberth plan --zones zones.json --from 47.0,15.0 --to 47.045,15.13 -o route.plan -o route.svg\n  \
    wideberth plan --zones zones.json --mission survey.plan -o repaired.plan")]
pub struct Args {
    /// The start: LAT,LON, or X,Y with --planar
    #[arg(long, value_name = "P", allow_hyphen_values = true, required_unless_present = "mission")]
    from: Option<Position>,
    /// The goal
    #[arg(long, value_name = "P", allow_hyphen_values = true, required_unless_present = "mission")]
    to: Option<Position>,
    /// A stop on the way; may be repeated
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    via: Vec<Position>,
    /// Write a .plan, .waypoints, .geojson, .kml, .gpx or .svg file; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Positions and zones are in metres on a plane
    #[arg(long)]
    planar: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: Settings,
    /// Reroute the legs of this .plan or .waypoints file that are in conflict
    #[arg(long, value_name = "FILE", help_heading = "Repair")]
    #[arg(conflicts_with_all = ["from", "to", "via", "planar", "round_trip"])]
    mission: Option<PathBuf>,
    #[command(flatten)]
    repair: repair::Args,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let space = options::space(args.planar);
    let caution = args.settings.rules.caution.iter().map(Path::new);
    options::protect_inputs(
        &args.output,
        args.inputs.paths().chain(caution).chain(args.mission.as_deref()),
    )?;
    let outputs = args.output.iter().map(|path| Output::for_path(path, space));
    let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    let mut settings = args.settings.clone();
    let surroundings = args.inputs.load(space, &mut settings.rules)?;
    let problem = Problem::new(&surroundings.airspace, &settings, surroundings.terrain)?;
    if let Some(mission) = &args.mission {
        return repair::run(&args.repair, &problem, mission, &args.output, args.json);
    }
    let stops = args.from.iter().chain(&args.via).chain(&args.to).map(|stop| stop.coord(space));
    let plan = match problem.plan(&stops.collect::<Vec<_>>()) {
        Ok(plan) => plan,
        Err(failure) => return refuse(failure, args.json),
    };
    let texts = outputs.iter().map(|output| output.render(&problem, &plan));
    for (path, text) in args.output.iter().zip(texts.collect::<Result<Vec<_>, _>>()?) {
        file::write(path, text)?;
    }
    terminal::warn(&plan.summary.warnings);
    terminal::report(&plan.summary, args.json)?;
    if !args.json && outputs.contains(&Output::Route(Format::Plan)) {
        terminal::print(format_args!("fence      {}", problem.geofence(&plan)))?;
    }
    Ok(Outcome::Done)
}

/// Reports that there is no route, or fails if the input is at fault.
pub fn refuse(failure: Failure, json: bool) -> anyhow::Result<Outcome> {
    if failure.kind == FailureKind::BadInput {
        return Err(failure.into());
    }
    terminal::tell(format_args!("error: {failure}"));
    if json {
        // The status must say "no route" even if nobody reads the JSON.
        terminal::print_json(&failure).or_else(terminal::forgive_closed_pipe)?;
    }
    Ok(Outcome::NotClear)
}
