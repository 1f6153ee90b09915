//! Plan, check and repair: each answers with what its command prints for `--json`, the
//! command line itself, and what the page needs to draw the result.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wideberth_core::mission::Mission;
use wideberth_core::{Coord, LatLon, Space};
use wideberth_formats::route::Format;

use super::Workspace;
use super::command::CommandLine;
use super::http::{self, Answer, Refusal};
use super::shapes::{Line, Shape, WithSettings};
use wideberth::{Failure, FailureKind, Output, Settings, picture, repair};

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
fn no_route(workspace: &Workspace, failure: Failure, command: &CommandLine, file: bool) -> Answer {
    if file || failure.kind == FailureKind::BadInput {
        return Err(failure.into());
    }
    answer(workspace, failure, json!({"command": command}))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanRequest {
    stops: Vec<LatLon>,
    #[serde(default)]
    settings: Settings,
    format: Option<String>,
}

pub fn plan(workspace: &Workspace, request: PlanRequest) -> Answer {
    let PlanRequest { stops, settings, format } = request;
    let output =
        |format| Output::for_path(Path::new(&format!("route.{format}")), Space::Geographic);
    let output = format.as_ref().map(output).transpose()?;
    let problem = workspace.problem(&settings)?;
    let command = CommandLine::new("plan", workspace).terrain(workspace);
    let command = command.stops(&stops).changed(&settings);
    let mut plan = match problem.plan(&stops.into_iter().map(Coord::from).collect::<Vec<_>>()) {
        Ok(plan) => plan,
        Err(failure) => return no_route(workspace, failure, &command, output.is_some()),
    };
    if let Some(output) = output {
        let extension = match output {
            Output::Route(format) => format.extension(),
            Output::Picture => "svg",
        };
        return Ok(http::attachment(
            workspace,
            "route",
            extension,
            output.render(&problem, &plan)?,
        ));
    }
    let (route, rules) = (plan.route.route(), problem.rules());
    plan.summary.warnings.extend(workspace.data_warnings(rules.depart));
    let more = json!({
        "command": command,
        "line": Line::through(route.waypoints.iter().map(|point| point.at)),
        "profile": rules.ground.as_ref().map(|ground| picture::profile(route, ground)),
        "band_m": rules.band_m,
    });
    answer(workspace, plan.summary, more)
}

pub fn check(workspace: &Workspace, request: WithSettings) -> Answer {
    let (name, document) = workspace.mission()?;
    let (mission, settings) = (document.mission(), request.settings.rules);
    let rules = settings.rules(workspace.terrain())?;
    let mut verdict = wideberth::check(mission, workspace.airspace(), &rules)?;
    verdict.warnings.extend(workspace.data_warnings(rules.depart));
    let command = CommandLine::new("check", workspace).terrain(workspace).changed(&settings);
    let fences: Vec<_> = mission.fences.iter().map(Shape::of).collect();
    let more = json!({"command": command.file(name), "lines": lines(mission), "fences": fences});
    answer(workspace, verdict, more)
}

/// A line for each leg, in the order that conflicts number them.
fn lines(mission: &Mission) -> Vec<Line> {
    let legs = mission.legs().flown.into_iter().map(|flown| flown.leg);
    legs.map(|leg| Line::through([leg.from.at, leg.to.at])).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RepairRequest {
    #[serde(default)]
    settings: Settings,
    #[serde(default)]
    options: repair::Options,
    format: Option<String>,
}

pub fn repair(workspace: &Workspace, request: RepairRequest) -> Answer {
    let RepairRequest { settings, options, format } = request;
    let settings = Settings { round_trip: false, ..settings };
    let unknown = || Refusal::bad("a repaired mission's format is `plan` or `waypoints`");
    let format =
        format.map(|name| Format::from_extension(&name).ok_or_else(unknown)).transpose()?;
    let (name, document) = workspace.mission()?;
    let problem = workspace.problem(&settings)?;
    let command = (CommandLine::new("plan", workspace).terrain(workspace))
        .each("mission", [name])
        .changed(&settings)
        .flag("drop-blocked", options.drop_blocked)
        .flag("add-fence", options.add_fence);
    let repaired = match repair::repair(&problem, document, options) {
        Ok(repaired) => repaired,
        Err(failure) => return no_route(workspace, failure, &command, format.is_some()),
    };
    if let Some(format) = format {
        let text = repaired.render(format)?;
        return Ok(http::attachment(workspace, "repaired", format.extension(), text));
    }
    let said: Vec<_> = repaired.report.changes.iter().map(ToString::to_string).collect();
    let more = json!({"command": command, "lines": lines(repaired.mission()), "in_words": said});
    answer(workspace, &repaired.report, more)
}
