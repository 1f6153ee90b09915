//! Plan, check and repair: each answers with what its command prints for `--json`, the
//! command line itself, and what the page needs to draw the result.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wideberth::repair::RepairOptions;
use wideberth::{Coord, Error, LatLon, Output, Settings, Space, Status, picture};
use wideberth_options::FlightOptions;

use super::Workspace;
use super::command::CommandLine;
use super::http::{self, Answer};
use super::shapes::{Line, Shape, WithSettings};
use super::terms::Fields;

/// `result` with the keys of `more` beside its own.
pub fn answer(workspace: &Workspace, result: impl Serialize, more: Value) -> Answer {
    #[derive(Serialize)]
    struct Both<T> {
        #[serde(flatten)]
        result: T,
        #[serde(flatten)]
        more: Value,
    }
    http::json(workspace, &Both { result, more })
}

/// That there is no route is an answer like any other, unless a file was asked for.
fn no_route(workspace: &Workspace, error: Error, command: &CommandLine, file: bool) -> Answer {
    if file || error.status() == Status::BadInput {
        return Err(error.into());
    }
    answer(workspace, error.failure(&Fields), json!({"command": command}))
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

pub fn plan(workspace: &Workspace, request: PlanRequest) -> Answer {
    let PlanRequest { stops, settings, format } = request;
    let output =
        format.map(|format| Output::for_path(&file_in(format), Space::Geographic)).transpose()?;
    let problem = workspace.problem(&settings)?;
    problem.can_render(output)?;
    let command = CommandLine::new("plan", workspace).terrain(workspace);
    let command = command.stops(&stops).changed(&settings);
    let mut plan = match problem.plan(&stops.into_iter().map(Coord::from).collect::<Vec<_>>()) {
        Ok(plan) => plan,
        Err(error) => return no_route(workspace, error, &command, output.is_some()),
    };
    if let Some(output) = output {
        let file = problem.render(&plan, output)?;
        return Ok(http::attachment(workspace, "route", output.extension(), file.text().into()));
    }
    let (envelope, rules) = (plan.flight.envelope(), problem.rules());
    plan.summary.remarks.warnings.extend(workspace.data_warnings(rules.depart));
    let more = json!({
        "command": command,
        "line": Line::through(plan.summary.waypoints.iter().map(|point| point.at.coord())),
        "profile": rules.ground.as_ref().map(|_| picture::profile(envelope)),
        "band_m": rules.band_m,
    });
    answer(workspace, plan.summary, more)
}

pub fn check(workspace: &Workspace, request: WithSettings) -> Answer {
    let (name, document) = workspace.mission()?;
    let settings = FlightOptions {
        settings: request.settings.settings.for_check(),
        ..FlightOptions::default()
    };
    let problem = workspace.problem(&settings)?;
    let mut verdict = problem.check(document.plan())?;
    verdict.remarks.warnings.extend(workspace.data_warnings(problem.rules().depart));
    let command = CommandLine::new("check", workspace).terrain(workspace).changed(&settings);
    let fences: Vec<_> = document.plan().fences.iter().map(Shape::of).collect();
    let more =
        json!({"command": command.file(name), "lines": lines(&verdict.leg_ends), "fences": fences});
    answer(workspace, verdict, more)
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

pub fn repair(workspace: &Workspace, request: RepairRequest) -> Answer {
    let RepairRequest { settings, options, format } = request;
    let settings =
        FlightOptions { settings: Settings { round_trip: false, ..settings.settings }, ..settings };
    let format = format.map(|format| Output::mission_for_path(&file_in(format))).transpose()?;
    let (name, document) = workspace.mission()?;
    let problem = workspace.problem(&settings)?;
    problem.can_render(format.map(Output::Mission))?;
    let command = (CommandLine::new("plan", workspace).terrain(workspace))
        .each("mission", [name])
        .changed(&settings)
        .flag("drop-blocked", options.drop_blocked)
        .flag("add-fence", options.add_fence);
    let repaired = match problem.repair(document, options) {
        Ok(repaired) => repaired,
        Err(error) => return no_route(workspace, error, &command, format.is_some()),
    };
    if let Some(format) = format {
        let file = repaired.render(format)?;
        return Ok(http::attachment(workspace, "repaired", format.extension(), file.text().into()));
    }
    let said: Vec<_> = repaired.report.changes.iter().map(ToString::to_string).collect();
    let more =
        json!({"command": command, "lines": lines(&repaired.report.leg_ends), "in_words": said});
    answer(workspace, &repaired.report, more)
}
