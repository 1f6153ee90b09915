//! That there is no clear flight, with the zones' names and the ways out that the page can offer.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use wideberth::{Error, Failure, Hint, Problem, Remarks, Status, Zone};
use wideberth_core::{Restriction, Standing};

use super::Workspace;
use super::command::CommandLine;
use super::http::{self, Reply};
use super::terms::Fields;

/// The most zones that one button allows.
const MOST_ALLOWED: usize = 3;

/// The input is sound, and there is no clear flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NoRouteReply {
    #[serde(flatten)]
    failure: Failure,
    command: CommandLine,
    /// The names of the zones that it speaks of, by identifier.
    names: Names,
    /// The places of the zones at fault in the list of zones.
    culprits: Vec<usize>,
    remedies: Vec<Remedy>,
}

/// A change to the job that may give a flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Remedy {
    label: String,
    /// The key in the job, such as `settings.depart`.
    field: &'static str,
    /// What it is to be set to, or for a list what is to be added. Without any, the user decides.
    values: Vec<String>,
}

pub type Names = BTreeMap<String, String>;

pub fn name(zone: &Zone) -> &str {
    if zone.name.is_empty() { &zone.id } else { &zone.name }
}

/// The names of the zones with `ids`, and of those in `remarks`. An identifier that zones of several
/// names share stays as it is.
pub fn names<'a>(
    workspace: &Workspace,
    remarks: &'a Remarks,
    ids: impl IntoIterator<Item = &'a String>,
) -> Names {
    let met = remarks.outlook.returns.iter().filter_map(|it| it.zone.as_ref());
    let ids: HashSet<_> = met.chain(remarks.terms.iter().map(|it| &it.zone)).chain(ids).collect();
    let zones = if ids.is_empty() { &[] } else { workspace.airspace().zones() };
    names_of(zones.iter().filter(|zone| ids.contains(&zone.id)))
}

fn names_of<'a>(zones: impl Iterator<Item = &'a Zone>) -> Names {
    let mut names = Names::new();
    for zone in zones {
        let known = names.entry(zone.id.clone()).or_insert_with(|| name(zone).into());
        if known != name(zone) {
            known.clone_from(&zone.id);
        }
    }
    names
}

/// That there is no route is a reply like any other, unless a `file` was asked for.
pub fn reply(
    workspace: &Workspace,
    problem: &Problem,
    error: Error,
    command: CommandLine,
    file: bool,
) -> Reply {
    if file || error.status() == Status::BadInput {
        return Err(error.into());
    }
    let mut failure = error.failure(&Fields);
    failure.warnings.splice(..0, workspace.warnings_at(problem.rules().depart));
    let culprits = culprits(problem, &failure);
    let zones: Vec<&Zone> = culprits.iter().map(|&at| &problem.airspace().zones()[at]).collect();
    let mut remedies: Vec<_> = error.hints().iter().filter_map(remedy).collect();
    remedies.extend(allowing(&zones, &failure));
    let names = names_of(zones.into_iter());
    http::json(workspace, &NoRouteReply { failure, command, names, culprits, remedies })
}

/// A failure gives identifiers, which files may share. Of such zones, a blocked stop means those at it.
fn culprits(problem: &Problem, failure: &Failure) -> Vec<usize> {
    let airspace = problem.airspace();
    let ids: HashSet<_> = failure.zones.iter().chain(&failure.needs).collect();
    let is_named = |zone: &Zone| {
        ids.contains(&zone.id) && problem.rules().standing(zone) == Standing::Forbidden
    };
    let is_stop =
        matches!(failure.status, Status::StartBlocked | Status::StopBlocked | Status::GoalBlocked);
    let here: HashSet<usize> = (failure.at.filter(|_| is_stop).into_iter())
        .flat_map(|at| {
            let margins = problem.checker().margins().clone();
            airspace.spans(at.coord(), at.coord(), margins, |part| is_named(airspace.zone(part)))
        })
        .map(|span| airspace.zone_index(span.part))
        .collect();
    let placed: HashSet<_> = here.iter().map(|&at| &airspace.zones()[at].id).collect();
    let zones = airspace.zones().iter().enumerate();
    zones
        .filter(|(at, zone)| is_named(zone) && (here.contains(at) || !placed.contains(&zone.id)))
        .map(|(at, _)| at)
        .collect()
}

/// No button opens a prohibited zone, for which there is as a rule no authorisation.
fn allowing(zones: &[&Zone], failure: &Failure) -> Vec<Remedy> {
    let may_open = |zone: &&&Zone| {
        !matches!(zone.restriction, Restriction::Prohibited | Restriction::Inclusion)
    };
    let is_needed = |zone: &&&Zone| failure.needs.is_empty() || failure.needs.contains(&zone.id);
    let button = |zone: &&Zone| Remedy {
        label: format!("Allow {}", name(zone)),
        field: "settings.allow",
        values: vec![format!("{}#{}", zone.file.as_deref().unwrap_or_default(), zone.id)],
    };
    zones.iter().filter(is_needed).filter(may_open).take(MOST_ALLOWED).map(button).collect()
}

fn remedy(hint: &Hint) -> Option<Remedy> {
    let (label, field, value) = match hint {
        Hint::MoveItem { can_drop: true } => {
            ("Drop waypoints that lie in a zone".into(), "repair.drop_blocked", Some("true".into()))
        }
        Hint::LeaveAt(time, _) => {
            let clock = time.strftime("%Y-%m-%d %H:%M:%S").to_string();
            (format!("Leave at {clock} UTC"), "settings.depart", Some(clock))
        }
        Hint::LaunchOn(degrees) => {
            (format!("Launch on {degrees}°"), "settings.launch_heading", Some(degrees.to_string()))
        }
        Hint::ReturnAt(metres) => {
            (format!("Return at {metres} m"), "settings.return_height", Some(metres.to_string()))
        }
        Hint::HeightsNeedGround => ("Give the ground".into(), "settings.ground", None),
        Hint::TimesNeedDeparture => ("Set the departure".into(), "settings.depart", None),
        _ => return None,
    };
    Some(Remedy { label, field, values: value.into_iter().collect() })
}
