//! Plan, check and repair: each replies with what its command prints for `--json`, the
//! command line itself, and what the page needs to draw the result.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wideberth::picture::{self, Sample};
use wideberth::repair::{RepairOptions, RepairReport};
use wideberth::{
    Coord, Error, Failure, FlightPlan, LatLon, MissionFormat, Output, Settings, Space, Status,
    Summary, Verdict,
};
use wideberth_options::FlightOptions;

use super::Workspace;
use super::command::CommandLine;
use super::http::{self, Reply};
use super::shapes::{Line, MapZone, WithSettings};
use super::terms::Fields;

/// The input is sound, and there is no clear flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NoRouteReply {
    #[serde(flatten)]
    failure: Failure,
    command: CommandLine,
}

/// That there is no route is a reply like any other, unless a file was asked for.
fn no_route(workspace: &Workspace, error: Error, command: CommandLine, file: bool) -> Reply {
    if file || error.status() == Status::BadInput {
        return Err(error.into());
    }
    http::json(workspace, &NoRouteReply { failure: error.failure(&Fields), command })
}

/// The name of a file in `format`.
fn file_in(format: String) -> PathBuf {
    format!("route.{format}").into()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanRequest {
    stops: Vec<LatLon>,
    #[serde(default)]
    settings: FlightOptions,
    format: Option<String>,
}

/// A planned flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlanReply {
    #[serde(flatten)]
    summary: Summary,
    command: CommandLine,
    line: Line,
    /// The flight over its ground, if that is known.
    profile: Option<Vec<Sample>>,
    /// The least and the greatest height above the ground.
    band_m: Option<(f64, f64)>,
}

pub fn plan(workspace: &Workspace, request: PlanRequest) -> Reply {
    let PlanRequest { stops, settings, format } = request;
    let output =
        format.map(|format| Output::for_path(&file_in(format), Space::Geographic)).transpose()?;
    let problem = workspace.problem(&settings)?;
    problem.can_render(output)?;
    let command = CommandLine::new("plan", workspace).terrain(workspace);
    let command = command.stops(&stops).changed(&settings);
    let mut plan = match problem.plan(&stops.into_iter().map(Coord::from).collect::<Vec<_>>()) {
        Ok(plan) => plan,
        Err(error) => return no_route(workspace, error, command, output.is_some()),
    };
    if let Some(output) = output {
        return Ok(http::attachment(
            workspace,
            "route",
            problem.files(&[plan], &[output])?.bundle("route"),
        ));
    }
    let (envelope, rules) = (plan.flight.envelope(), problem.rules());
    workspace.complete(&mut plan.summary.remarks, rules.depart);
    let reply = PlanReply {
        command,
        line: Line::through(plan.summary.waypoints.iter().map(|point| point.at.coord())),
        profile: rules.ground.as_ref().map(|_| picture::profile(envelope)),
        band_m: rules.band_m,
        summary: plan.summary,
    };
    http::json(workspace, &reply)
}

/// The check of the open mission.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckReply<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    command: CommandLine,
    /// One for each leg.
    lines: Vec<Line>,
    /// The mission's own.
    fences: Vec<MapZone<'a>>,
}

pub fn check(workspace: &Workspace, request: WithSettings) -> Reply {
    let (name, document) = workspace.mission()?;
    let settings = FlightOptions {
        settings: request.settings.settings.for_check(),
        ..FlightOptions::default()
    };
    let problem = workspace.problem(&settings)?;
    let mut verdict = problem.check(document.plan())?;
    workspace.complete(&mut verdict.remarks, problem.rules().depart);
    let command = CommandLine::new("check", workspace).terrain(workspace).changed(&settings);
    let reply = CheckReply {
        command: command.file(name),
        lines: lines(&verdict.leg_ends),
        fences: document.plan().fences.iter().map(MapZone::of).collect(),
        verdict,
    };
    http::json(workspace, &reply)
}

/// A line for each leg, in the order that conflicts number them.
fn lines(leg_ends: &[[Coord; 2]]) -> Vec<Line> {
    leg_ends.iter().copied().map(Line::through).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RepairRequest {
    #[serde(default)]
    settings: FlightOptions,
    #[serde(default)]
    options: RepairOptions,
    format: Option<String>,
}

/// The repair of the open mission.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RepairReply {
    #[serde(flatten)]
    report: RepairReport,
    command: CommandLine,
    /// One for each leg.
    lines: Vec<Line>,
    /// The changes, for people.
    in_words: Vec<String>,
    /// The formats that hold some of it.
    formats: Vec<&'static str>,
}

fn formats(plan: &FlightPlan) -> Vec<&'static str> {
    let fence = (!plan.fences.is_empty()).then_some(MissionFormat::Fence);
    let rally = (!plan.rally.is_empty()).then_some(MissionFormat::Rally);
    let flights = [MissionFormat::Plan, MissionFormat::Waypoints].into_iter();
    flights.chain(fence).chain(rally).map(MissionFormat::extension).collect()
}

pub fn repair(workspace: &Workspace, request: RepairRequest) -> Reply {
    let RepairRequest { settings, options, format } = request;
    let settings =
        FlightOptions { settings: Settings { round_trip: false, ..settings.settings }, ..settings };
    let format =
        format.map(|format| Output::for_path(&file_in(format), Space::Geographic)).transpose()?;
    let (name, document) = workspace.mission()?;
    let problem = workspace.problem(&settings)?;
    problem.can_render(format)?;
    let command = (CommandLine::new("plan", workspace).terrain(workspace))
        .each("mission", [name])
        .changed(&settings)
        .flag("drop-blocked", options.drop_blocked)
        .flag("add-fence", options.add_fence);
    let mut repaired = match problem.repair(document, options) {
        Ok(repaired) => repaired,
        Err(error) => return no_route(workspace, error, command, format.is_some()),
    };
    if let Some(format) = format {
        return Ok(http::attachment(
            workspace,
            "repaired",
            repaired.files(&[format])?.bundle("repaired"),
        ));
    }
    workspace.complete(&mut repaired.report.remarks, problem.rules().depart);
    let reply = RepairReply {
        command,
        lines: lines(&repaired.report.leg_ends),
        in_words: repaired.report.changes.iter().map(ToString::to_string).collect(),
        formats: formats(repaired.plan()),
        report: repaired.report,
    };
    http::json(workspace, &reply)
}
