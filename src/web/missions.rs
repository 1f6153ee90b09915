//! The check and the repair of the open mission.

use serde::{Deserialize, Serialize};
use wideberth::brief::BriefSettings;
use wideberth::repair::{Change, RepairOptions, RepairReport};
use wideberth::{Coord, Error, FlightPlan, MissionFormat, Place, Problem, Remarks, Verdict};
use wideberth_core::Envelope;
use wideberth_options::FlightOptions;

use super::command::CommandLine;
use super::downloads::{Format, Source};
use super::http::{self, Reply};
use super::job::Task;
use super::refusal::{self, Names};
use super::shapes::{Line, MapZone, return_lines};
use super::{FileKind, Workspace};

/// A mission as the page draws it.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct MissionDrawing<'a> {
    /// One for each leg, in the order that conflicts number them.
    lines: Vec<Line>,
    /// The stretches from which a return is in conflict.
    return_lines: Vec<Line>,
    /// The mission's own.
    fences: Vec<MapZone<'a>>,
    rally: Vec<Place>,
}

impl<'a> MissionDrawing<'a> {
    fn of(
        problem: &Problem,
        plan: &'a FlightPlan,
        leg_ends: &[[Coord; 2]],
        remarks: &Remarks,
    ) -> Result<Self, Error> {
        let returns = match remarks.outlook.returns[..] {
            [] => Vec::new(),
            _ => return_lines(
                &Envelope::of(&problem.placed(plan)?, problem.rules())?,
                &remarks.outlook,
            ),
        };
        Ok(Self {
            lines: leg_ends.iter().copied().map(Line::through).collect(),
            return_lines: returns,
            fences: plan.fences.iter().map(|zone| MapZone::of(zone, "")).collect(),
            rally: plan.rally.iter().map(|point| Place::new(plan.space, point.at)).collect(),
        })
    }
}

fn lists(plan: &FlightPlan) -> [bool; 2] {
    [!plan.fences.is_empty(), !plan.rally.is_empty()]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckRequest {
    #[serde(default)]
    settings: FlightOptions,
    #[serde(default)]
    brief: BriefSettings,
    format: Option<String>,
}

/// The check of the open mission.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckReply<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    #[serde(flatten)]
    drawing: MissionDrawing<'a>,
    command: CommandLine,
    /// The names of the zones that it speaks of, by identifier.
    names: Names,
}

pub fn check(
    workspace: &Workspace,
    CheckRequest { settings, brief, format }: CheckRequest,
) -> Reply {
    let (name, document) = workspace.mission()?;
    let settings =
        FlightOptions { settings: settings.settings.for_check(), ..FlightOptions::default() };
    let problem = workspace.problem(&settings)?;
    if let Some(format) = Format::named(format, &problem)? {
        let (files, lists) =
            (|outputs: &[_]| problem.convert(document, outputs), || lists(document.plan()));
        let source = Source {
            workspace,
            problem: &problem,
            brief: &brief,
            stem: "mission",
            files: &files,
            lists: &lists,
        };
        let own = workspace.files().iter().find(|file| file.kind == FileKind::Mission);
        return match (format, own) {
            (Format::Briefing, Some(own)) => {
                let page = source.briefing(document, own.fingerprint())?;
                Ok(http::attachment(workspace, "briefing", ("html", page), &[]))
            }
            _ => source.download(format),
        };
    }
    let mut verdict = problem.check(document.plan())?;
    workspace.complete(&mut verdict.remarks, problem.rules().depart);
    let command = CommandLine::new("check", workspace).terrain(workspace).changed(&settings);
    let met = verdict.conflicts.iter().filter_map(|it| it.zone.as_ref());
    let reply = CheckReply {
        command: command.file(name),
        names: refusal::names(workspace, &verdict.remarks, met),
        drawing: MissionDrawing::of(
            &problem,
            document.plan(),
            &verdict.leg_ends,
            &verdict.remarks,
        )?,
        verdict,
    };
    http::json(workspace, &reply)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RepairRequest {
    #[serde(default)]
    settings: FlightOptions,
    #[serde(default)]
    options: RepairOptions,
    #[serde(default)]
    brief: BriefSettings,
    format: Option<String>,
}

/// The repair of the open mission.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RepairReply<'a> {
    #[serde(flatten)]
    report: &'a RepairReport,
    #[serde(flatten)]
    drawing: MissionDrawing<'a>,
    command: CommandLine,
    /// The names of the zones that it speaks of, by identifier.
    names: Names,
    /// The changes, for people.
    in_words: Vec<String>,
    /// The MAVLink formats that hold some of it.
    formats: Vec<&'static str>,
}

fn formats(plan: &FlightPlan) -> Vec<&'static str> {
    let all =
        [MissionFormat::Plan, MissionFormat::Waypoints, MissionFormat::Fence, MissionFormat::Rally];
    let holding = all.into_iter().zip([[true; 2], lists(plan)].concat());
    holding.filter_map(|(format, holds)| holds.then_some(format.extension())).collect()
}

fn zones_in(change: &Change) -> &[String] {
    match change {
        Change::Rerouted { zones, .. } => zones,
        Change::Moved { zone, .. } | Change::Dropped { zone, .. } => std::slice::from_ref(zone),
        _ => &[],
    }
}

pub fn repair(workspace: &Workspace, request: RepairRequest) -> Reply {
    let RepairRequest { settings, options, brief, format } = request;
    let settings = Task::Mission.narrow(settings);
    let (name, document) = workspace.mission()?;
    let problem = workspace.problem(&settings)?;
    let format = Format::named(format, &problem)?;
    let command = (CommandLine::new("plan", workspace).terrain(workspace))
        .each("mission", [name])
        .changed(&settings)
        .changed(&options);
    let mut repaired = match problem.repair(document, options) {
        Ok(repaired) => repaired,
        Err(error) => return refusal::reply(workspace, &problem, error, command, format.is_some()),
    };
    if let Some(format) = format {
        let (files, lists) = (|outputs: &[_]| repaired.files(outputs), || lists(repaired.plan()));
        return Source {
            workspace,
            problem: &problem,
            brief: &brief,
            stem: "repaired",
            files: &files,
            lists: &lists,
        }
        .download(format);
    }
    workspace.complete(&mut repaired.report.remarks, problem.rules().depart);
    let (report, plan) = (&repaired.report, repaired.plan());
    let reply = RepairReply {
        command,
        names: refusal::names(workspace, &report.remarks, report.changes.iter().flat_map(zones_in)),
        drawing: MissionDrawing::of(&problem, plan, &report.leg_ends, &report.remarks)?,
        in_words: report.changes.iter().map(ToString::to_string).collect(),
        formats: formats(plan),
        report,
    };
    http::json(workspace, &reply)
}
