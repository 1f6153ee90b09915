//! `wideberth plan`.

use std::path::PathBuf;

use wideberth::repair::RepairOptions;
use wideberth::{Document, Error, Itinerary, MissionFormat, Output, Settings, Status, Stop, stops};

use super::inputs::Inputs;
use super::options::{self, Position};
use super::outputs::Outputs;
use super::settings::{Flags, FlightArgs};
use super::{Outcome, terminal};

/// Plan the quickest route that stays clear of every zone, or repair a mission
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    wideberth plan --zones zones.json --from 47.0,15.0 --to 47.045,15.13 --terrain auto -o route.plan -o route.svg\n  \
    wideberth plan --zones zones.json --mission survey.plan --ground 420 -o repaired.plan")]
pub struct Args {
    /// The start: LAT,LON, or X,Y with --planar
    #[arg(long, value_name = "P", allow_hyphen_values = true, required_unless_present_any = ["mission", "stops"])]
    from: Option<Position>,
    /// The goal
    #[arg(long, value_name = "P", allow_hyphen_values = true, required_unless_present_any = ["mission", "stops"])]
    to: Option<Position>,
    /// A stop on the way; may be repeated
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    via: Vec<Position>,
    /// Stops from a CSV, GPX, KML or GeoJSON file, after any --from and --via, and before any --to
    #[arg(long, value_name = "FILE")]
    stops: Option<PathBuf>,
    /// Put the stops after the start in the quickest order; --to stays last
    #[arg(long)]
    reorder: bool,
    /// With --return, pass the stops again on the way back
    #[arg(long)]
    retrace: bool,
    /// With --return, land at the goal first
    #[arg(long)]
    land_at_goal: bool,
    #[command(flatten)]
    outputs: Outputs,
    /// Positions and zones are in metres on a plane
    #[arg(long)]
    planar: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    flight: FlightArgs,
    /// Reroute the legs of this mission that are in conflict
    #[arg(long, value_name = "FILE", help_heading = "Repair")]
    #[arg(conflicts_with_all = ["from", "to", "via", "stops", "reorder", "planar", "round_trip", "wait"])]
    mission: Option<PathBuf>,
    #[command(flatten)]
    repair: RepairArgs,
}

#[derive(clap::Args, Clone, Copy)]
#[group(id = "repair")]
struct RepairArgs {
    /// Drop the waypoints that lie in a zone or its margin, or breach the mission's fence
    #[arg(long, requires = "mission", help_heading = "Repair")]
    drop_blocked: bool,
    /// Add the nearest zones to the mission's fence, up to --fence-points in all
    #[arg(long, requires = "mission", help_heading = "Repair")]
    add_fence: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (space, mut flight, json) =
        (options::space(args.planar), args.flight.options(), args.outputs.json);
    let Args { reorder, retrace, land_at_goal, .. } = *args;
    flight.settings = Settings { reorder, retrace, land_at_goal, ..flight.settings };
    let own = args.mission.iter().chain(&args.stops).cloned();
    let inputs: Vec<PathBuf> = args.inputs.paths(&flight).map(Into::into).chain(own).collect();
    let kinds = args.outputs.kinds(space, &inputs)?;
    let listed =
        args.stops.as_ref().map(|path| stops::read(path, space)).transpose()?.unwrap_or_default();
    let surroundings = args.inputs.load(space, flight)?;
    let problem = surroundings.problem()?;
    problem.can_render(kinds.iter().copied())?;
    if let Some(mission) = &args.mission {
        let (document, RepairArgs { drop_blocked, add_fence }) =
            (Document::read(mission)?, args.repair);
        let repaired = problem.repair(&document, RepairOptions { drop_blocked, add_fence });
        let (files, mut repaired) = match repaired.and_then(|it| Ok((it.files(&kinds)?, it))) {
            Ok(done) => done,
            Err(error) => return refuse(error, json),
        };
        repaired.report.remarks.warnings.extend(args.outputs.write(files, &inputs)?);
        surroundings.complete(&mut repaired.report.remarks);
        terminal::report(&repaired.report, json)?;
        return Ok(Outcome::Done);
    }
    let typed = |stop: &Position| Stop::from(stop.coord(space));
    let stops = args
        .from
        .iter()
        .chain(&args.via)
        .map(typed)
        .chain(listed.stops)
        .chain(args.to.iter().map(typed));
    let itinerary = Itinerary { stops: stops.collect(), has_free_goal: args.to.is_none() };
    let result = problem
        .plan_itinerary(&itinerary)
        .and_then(|plan| Ok((problem.files(std::slice::from_ref(&plan), &kinds)?, plan)));
    let (files, mut plan) = match result {
        Ok(done) => done,
        Err(error) => return refuse(error, json),
    };
    let remarks = &mut plan.summary.remarks;
    remarks.warnings.splice(..0, listed.warnings);
    remarks.warnings.extend(args.outputs.write(files, &inputs)?);
    surroundings.complete(remarks);
    terminal::report(&plan.summary, json)?;
    let has_fence =
        |kind: &Output| matches!(kind.mission(), Some(MissionFormat::Plan | MissionFormat::Fence));
    if !json && kinds.iter().any(has_fence) {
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
    terminal::warn(&failure.warnings);
    terminal::tell(format_args!("error: {failure}"));
    failure.terms.iter().for_each(|terms| terminal::tell(format_args!("terms: {terms}")));
    if json {
        // The status must say "no route" even if nobody reads the JSON.
        terminal::print_json(&failure).or_else(terminal::forgive_closed_pipe)?;
    }
    Ok(Outcome::NotClear)
}
