//! `wideberth plan`.

use std::path::PathBuf;

use wideberth::{Error, MissionFormat, Output, Status};
use wideberth_formats::file;

use super::inputs::Inputs;
use super::options::{self, Position};
use super::settings::{Flags, FlightArgs};
use super::{Outcome, repair, terminal};

/// Plan the shortest route that stays clear of every zone, or repair a mission
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    wideberth plan --zones zones.json --from 47.0,15.0 --to 47.045,15.13 --terrain auto -o route.plan -o route.svg\n  \
    wideberth plan --zones zones.json --mission survey.plan --ground 420 -o repaired.plan")]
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
    /// Write a .plan, .waypoints, .fence.waypoints, .geojson, .kml, .gpx or .svg file; may be repeated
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
    flight: FlightArgs,
    /// Reroute the legs of this .plan or .waypoints file that are in conflict
    #[arg(long, value_name = "FILE", help_heading = "Repair")]
    #[arg(conflicts_with_all = ["from", "to", "via", "planar", "round_trip", "wait"])]
    mission: Option<PathBuf>,
    #[command(flatten)]
    repair: repair::Args,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (space, flight) = (options::space(args.planar), args.flight.options());
    options::protect_inputs(
        &args.output,
        args.inputs.paths(&flight).chain(args.mission.as_deref()),
    )?;
    let outputs = args.output.iter().map(|path| Output::for_path(path, space));
    let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    let surroundings = args.inputs.load(space, flight)?;
    let problem = surroundings.problem()?;
    problem.can_render(outputs.iter().copied())?;
    if let Some(mission) = &args.mission {
        return repair::run(
            &args.repair,
            &surroundings,
            &problem,
            mission,
            &args.output,
            args.json,
        );
    }
    let stops = args.from.iter().chain(&args.via).chain(&args.to).map(|stop| stop.coord(space));
    let result = problem.plan(&stops.collect::<Vec<_>>()).and_then(|plan| {
        let files = outputs.iter().map(|&output| problem.render(&plan, output));
        Ok((files.collect::<Result<Vec<_>, _>>()?, plan))
    });
    let (files, mut plan) = match result {
        Ok(done) => done,
        Err(error) => return refuse(error, args.json),
    };
    file::write_all(args.output.iter().zip(files.iter().map(|file| file.text())))?;
    let formats: Vec<_> = outputs.iter().filter_map(|output| output.mission()).collect();
    let omissions = problem.omissions(&plan, &formats);
    plan.summary.remarks.warnings.extend(omissions);
    surroundings.complete(&mut plan.summary.remarks);
    terminal::report(&plan.summary, args.json)?;
    if !args.json
        && formats.iter().any(|it| matches!(it, MissionFormat::Plan | MissionFormat::Fence))
    {
        terminal::print(format_args!("fence      {}", problem.geofence(&plan)))?;
    }
    Ok(Outcome::Done)
}

/// Reports that there is no route, or fails if the input is at fault.
pub fn refuse(error: Error, json: bool) -> anyhow::Result<Outcome> {
    if error.status() == Status::BadInput {
        return Err(error.into());
    }
    let failure = error.failure(&Flags);
    terminal::tell(format_args!("error: {failure}"));
    if json {
        // The status must say "no route" even if nobody reads the JSON.
        terminal::print_json(&failure).or_else(terminal::forgive_closed_pipe)?;
    }
    Ok(Outcome::NotClear)
}
