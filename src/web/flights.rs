//! Routes and surveys: each replies with what its command prints for `--json`, the command line
//! itself, and what the page needs to draw the result.

use serde::{Deserialize, Serialize};
use wideberth::brief::BriefSettings;
use wideberth::picture::{self, Sample};
use wideberth::survey::SurveyReport;
use wideberth::{Duty, Plan, Problem, Summary};
use wideberth_options::FlightOptions;

use super::Workspace;
use super::command::CommandLine;
use super::downloads::{Format, Source};
use super::http::{self, Reply};
use super::job::{self, MapStop, SurveyTask, Task};
use super::refusal::{self, Names};
use super::shapes::{Line, return_lines};

/// One or more planned flights, as the page draws them.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Drawing {
    line: Line,
    /// The flight over its ground, if that is known.
    profile: Option<Vec<Sample>>,
    /// The least and the greatest height above the ground.
    band_m: Option<(f64, f64)>,
    /// The stretches from which a return is in conflict.
    return_lines: Vec<Line>,
}

impl Drawing {
    fn of(problem: &Problem, flights: &[Plan]) -> Self {
        let (mut profile, mut returns) = (Vec::<Sample>::new(), Vec::new());
        for Plan { flight, summary, .. } in flights {
            returns.extend(return_lines(flight.envelope(), &summary.remarks.outlook));
            if problem.rules().ground.is_some() {
                let before_m = profile.last().map_or(0.0, |last| last.distance_m);
                let later = |it: Sample| Sample { distance_m: before_m + it.distance_m, ..it };
                profile.extend(picture::profile(flight.envelope()).into_iter().map(later));
            }
        }
        let waypoints = flights.iter().flat_map(|plan| &plan.summary.waypoints);
        Self {
            line: Line::through(waypoints.map(|point| point.at.coord())),
            profile: problem.rules().ground.as_ref().map(|_| profile),
            band_m: problem.rules().band_m,
            return_lines: returns,
        }
    }
}

fn download(
    workspace: &Workspace,
    problem: &Problem,
    flights: &[Plan],
    (stem, format, brief): (&str, Format, &BriefSettings),
) -> Reply {
    let lists = || {
        let has_fence = flights.iter().any(|plan| !problem.geofence(plan).zones.is_empty());
        [has_fence, flights.iter().any(|plan| !plan.flight.plan().rally.is_empty())]
    };
    let (flown, files) =
        (problem.as_flown(&flights[0]), |outputs: &[_]| problem.files(flights, outputs));
    Source { workspace, problem: &flown, brief, stem, files: &files, lists: &lists }
        .download(format)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanRequest {
    stops: Vec<MapStop>,
    #[serde(default)]
    settings: FlightOptions,
    #[serde(default)]
    brief: BriefSettings,
    format: Option<String>,
}

/// A planned flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlanReply {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    drawing: Drawing,
    command: CommandLine,
    /// The names of the zones that it speaks of, by identifier.
    names: Names,
}

pub fn plan(workspace: &Workspace, request: PlanRequest) -> Reply {
    let PlanRequest { stops, settings, brief, format } = request;
    let (settings, itinerary) = (Task::Route.narrow(settings), job::itinerary(&stops));
    let problem = workspace.problem(&settings)?;
    let format = Format::named(format, &problem)?;
    let command = if itinerary.stops.iter().all(|stop| stop.duty == Duty::default()) {
        let places = Vec::from_iter(stops.iter().map(|stop| stop.at));
        CommandLine::new("plan", workspace).terrain(workspace).stops(&places).changed(&settings)
    } else {
        CommandLine::of_job(workspace)
    };
    let flights = match problem.plan_itinerary(&itinerary) {
        Ok(plan) => [plan],
        Err(error) => return refusal::reply(workspace, &problem, error, command, format.is_some()),
    };
    if let Some(format) = format {
        return download(workspace, &problem, &flights, ("route", format, &brief));
    }
    let (drawing, [Plan { mut summary, .. }]) = (Drawing::of(&problem, &flights), flights);
    workspace.complete(&mut summary.remarks, problem.rules().depart);
    let names = refusal::names(workspace, &summary.remarks, []);
    http::json(workspace, &PlanReply { summary, drawing, command, names })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SurveyRequest {
    survey: SurveyTask,
    #[serde(default)]
    settings: FlightOptions,
    #[serde(default)]
    brief: BriefSettings,
    format: Option<String>,
}

/// A planned survey.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SurveyReply {
    #[serde(flatten)]
    report: SurveyReport,
    #[serde(flatten)]
    drawing: Drawing,
    /// The outlines of the site, a corridor's included.
    rings: Vec<Line>,
    command: CommandLine,
    /// The names of the zones that it speaks of, by identifier.
    names: Names,
}

pub fn survey(workspace: &Workspace, request: SurveyRequest) -> Reply {
    let SurveyRequest { survey, settings, brief, format } = request;
    let problem = workspace.problem(&Task::Survey.narrow(settings))?;
    let (format, command) = (Format::named(format, &problem)?, CommandLine::of_job(workspace));
    let (flights, mut report) = match survey.plan(&problem) {
        Ok(survey) => (survey.flights, survey.report),
        Err(error) => return refusal::reply(workspace, &problem, error, command, format.is_some()),
    };
    if let Some(format) = format {
        return download(workspace, &problem, &flights, ("survey", format, &brief));
    }
    workspace.complete(&mut report.summary.remarks, problem.rules().depart);
    let causes = report.uncovered.iter().filter_map(|it| it.zone.as_ref());
    let rings = flights[0].covered.iter().flat_map(|covered| &covered.rings);
    let reply = SurveyReply {
        names: refusal::names(workspace, &report.summary.remarks, causes),
        rings: rings.map(|ring| Line::through(ring.iter().copied())).collect(),
        drawing: Drawing::of(&problem, &flights),
        command,
        report,
    };
    http::json(workspace, &reply)
}
