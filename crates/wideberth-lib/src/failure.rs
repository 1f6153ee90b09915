//! Why a flight cannot be planned, in words that say what to do about it.

use std::fmt;

use serde::Serialize;
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Airspace, Coord, Fault, Height, PartId, Place, Space};
use wideberth_draw::number;
use wideberth_plan::NoRoute;

use crate::problem::stop_name;
use crate::verdict::describe_fault;
use crate::{BadInput, Problem, advice};

/// The most zones that one sentence names.
const NAMED_ZONES: usize = 8;

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum FailureKind {
    /// The start is within a zone or its margin.
    StartBlocked,
    /// So is a stop on the way.
    StopBlocked,
    /// So is the goal.
    GoalBlocked,
    /// No route exists.
    Unreachable,
    /// The planner found no route, though one may exist.
    GaveUp,
    /// The wind, the distance or the slope is more than the vehicle can do.
    BeyondVehicle,
    /// An option, a position or the terrain cannot be used.
    BadInput,
}

impl From<FailureKind> for &'static str {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::StartBlocked => "start_blocked",
            FailureKind::StopBlocked => "stop_blocked",
            FailureKind::GoalBlocked => "goal_blocked",
            FailureKind::Unreachable => "unreachable",
            FailureKind::GaveUp => "gave_up",
            FailureKind::BeyondVehicle => "beyond_vehicle",
            FailureKind::BadInput => "bad_input",
        }
    }
}

impl FailureKind {
    /// The kind of `cause`, for a flight of `stops` stops.
    pub(crate) fn of(cause: &NoRoute, stops: usize) -> Self {
        match cause {
            NoRoute::Blocked(place, _) if place % stops == 0 => Self::StartBlocked,
            NoRoute::Blocked(place, _) if place + 1 == stops => Self::GoalBlocked,
            NoRoute::Blocked(..) => Self::StopBlocked,
            NoRoute::Unreachable(..) => Self::Unreachable,
            NoRoute::Rejected(_, finding) if matches!(finding.fault, Fault::TooLong(_)) => {
                Self::BeyondVehicle
            }
            NoRoute::TooSteep(_) | NoRoute::Wind => Self::BeyondVehicle,
            NoRoute::Closed(..)
            | NoRoute::GaveUp(_)
            | NoRoute::NoRoomToTurn(_)
            | NoRoute::Rejected(..) => Self::GaveUp,
            NoRoute::Terrain(_) => Self::BadInput,
        }
    }
}

/// Why there is no route.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failure {
    /// The kind.
    #[serde(rename = "status")]
    pub kind: FailureKind,
    /// The cause, and then any lines that begin with `hint:`.
    #[serde(rename = "error")]
    pub message: String,
    /// Where it happens.
    pub at: Option<Place>,
    /// The identifiers of the zones at fault.
    pub zones: Vec<String>,
    /// For a blocked stop, the nearest position that is clear.
    pub nearest_clear: Option<Place>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl From<BadInput> for Failure {
    fn from(error: BadInput) -> Self {
        Self::new(FailureKind::BadInput, error.0)
    }
}

impl From<TerrainError> for Failure {
    fn from(error: TerrainError) -> Self {
        let at = Some(Place::new(Space::Geographic, error.at.into()));
        Self { at, ..Self::new(FailureKind::BadInput, error.to_string()) }
    }
}

impl Failure {
    /// A failure with no place and no zones.
    pub fn new(kind: FailureKind, message: String) -> Self {
        Self { kind, message, at: None, zones: Vec::new(), nearest_clear: None }
    }

    /// `cause` put into words, for the flight through `stops`.
    pub fn explain(problem: &Problem, stops: &[Coord], cause: NoRoute) -> Self {
        let (airspace, rules) = (problem.airspace(), problem.rules());
        let space = airspace.space();
        let mut failure = Self::new(FailureKind::of(&cause, stops.len()), String::new());
        let name = |place: usize| stop_name(place, stops.len());
        let (at, message) = match cause {
            NoRoute::Blocked(place, part) => {
                let stop = stops[place % stops.len()];
                let nearest = nearest_clear(problem, stop, part);
                failure.zones = identifiers(airspace, &[part]);
                failure.nearest_clear = nearest.map(|at| Place::new(space, at));
                (Some(stop), blocked(problem, &name(place), stop, part, nearest))
            }
            NoRoute::Unreachable(place, parts) | NoRoute::Closed(place, parts) => {
                failure.zones = identifiers(airspace, &parts);
                let proven = failure.kind == FailureKind::Unreachable;
                let message = format!(
                    "{} from {} to {}: the way is closed by {}{}\n\
                     hint: with authorisation, pass --allow for a zone; {} may also open a way{}",
                    if proven { "no route exists" } else { "found no route" },
                    name(place),
                    name(place + 1),
                    list(&failure.zones),
                    if proven { "" } else { ", at the heights and times tried" },
                    if proven { "a smaller --margin" } else { "a --via stop or another --depart" },
                    ignored_limits(problem, &parts),
                );
                (Some(stops[(place + 1) % stops.len()]), message)
            }
            NoRoute::GaveUp(reason) => {
                let planner = &problem.settings.planner;
                let hint = if planner == "exact" {
                    ""
                } else {
                    "\nhint: --planner exact finds a route if there is one"
                };
                (None, format!("the {planner} planner gave up: {reason}{hint}"))
            }
            NoRoute::TooSteep(at) => {
                let (least_m, most_m) = rules.band_m.unwrap_or_default();
                let message = format!(
                    "near {} the flight cannot stay {least_m} to {most_m} m above the ground while it \
                     climbs at {} m/s and descends at {} m/s\n\
                     hint: add a --via stop on gentler ground, or widen --min-height and --max-height",
                    space.describe(at),
                    rules.vehicle.climb_mps,
                    rules.vehicle.descent_mps,
                );
                (Some(at), message)
            }
            NoRoute::NoRoomToTurn(at) => {
                let radius = number(rules.turn_radius_m(), 0);
                (
                    Some(at),
                    format!(
                        "found no room for a turn of radius {radius} m at {}",
                        space.describe(at)
                    ),
                )
            }
            NoRoute::Wind => {
                let (wind, speed) = (rules.wind.speed_mps, rules.vehicle.speed_mps);
                (
                    None,
                    format!(
                        "the wind, {wind} m/s, is not below the vehicle's airspeed, {speed} m/s"
                    ),
                )
            }
            NoRoute::Rejected(length_m, finding) => {
                let fault = describe_fault(problem.checker(), finding.fault);
                let (length, place) = (number(length_m, 0), space.describe(finding.at));
                (
                    Some(finding.at),
                    format!("the best route found, {length} m long, {fault} (at {place})"),
                )
            }
            NoRoute::Terrain(error) => (Some(error.at.into()), error.to_string()),
        };
        failure.at = at.map(|at| Place::new(space, at));
        failure.message = message + &advice::swap_hint(airspace, stops).unwrap_or_default();
        failure
    }
}

fn blocked(
    problem: &Problem,
    name: &str,
    stop: Coord,
    part: PartId,
    nearest: Option<Coord>,
) -> String {
    let (airspace, margin_m) = (problem.airspace(), problem.rules().margin_m);
    let (space, zone) = (airspace.space(), describe_part(airspace, part));
    let outline = airspace.approaches(stop, stop, 1e6, |other| other == part);
    let distance = outline.first().map_or("far".into(), |edge| metres(edge.distance_m));
    let place = match (airspace.forbids(part, stop), airspace.is_inclusion(part)) {
        (true, false) => format!("{distance} inside zone {zone}"),
        (true, true) => format!("{distance} outside zone {zone}"),
        (false, _) => {
            format!("{distance} from the edge of zone {zone}, within the {margin_m} m margin")
        }
    };
    let clear = nearest.map_or(String::new(), |at| {
        format!(
            "the nearest clear point is {} ({} away); ",
            space.describe(at),
            metres(space.distance(stop, at))
        )
    });
    let id = &airspace.zone(part).id;
    let quote =
        if id.contains(|c: char| !c.is_alphanumeric() && !"-_./:".contains(c)) { "'" } else { "" };
    format!(
        "{name} lies {place}\nhint: {clear}with authorisation, pass --allow {quote}{}{quote}{}",
        id.replace('\'', r"'\''"),
        ignored_limits(problem, &[part]),
    )
}

/// The nearest position to `stop` at which a flight can take off or land, as it will be typed.
fn nearest_clear(problem: &Problem, stop: Coord, culprit: PartId) -> Option<Coord> {
    let (airspace, checker, rules) = (problem.airspace(), problem.checker(), problem.rules());
    let obstacles = problem.planning.obstacles();
    let (early_s, late_s) = rules.with_slack(0.0, 0.0);
    let in_the_way = |part| {
        part == culprit
            || obstacles.blocks(part)
            || checker.forbids(part)
                && airspace.volume(part).floor == Height::GROUND
                && checker.is_active_between(part, stop, early_s, late_s)
    };
    // The spare quarter metre survives rounding, and leaves a route room to leave.
    let spare_m = (rules.margin_m * 0.1).clamp(0.02, 0.25);
    let nearest = airspace.nearest_clear(stop, rules.margin_m + spare_m, in_the_way)?;
    Some(airspace.space().rounded(nearest))
}

/// Hints at the options that would let the heights or times of `parts` count.
fn ignored_limits(problem: &Problem, parts: &[PartId]) -> String {
    let (airspace, rules) = (problem.airspace(), problem.rules());
    let mut hints = String::new();
    if rules.ground.is_none()
        && parts.iter().any(|&part| airspace.volume(part).floor != Height::GROUND)
    {
        hints += "\nhint: zone heights count only with --ground or --terrain";
    }
    if rules.depart.is_none() && parts.iter().any(|&part| !airspace.zone(part).schedule.is_always())
    {
        hints += "\nhint: zone times count only with --depart";
    }
    hints
}

/// A zone's identifier with its name, restriction and limits.
pub(crate) fn describe_part(airspace: &Airspace, part: PartId) -> String {
    let (zone, volume) = (airspace.zone(part), airspace.volume(part));
    let named = !zone.name.is_empty() && zone.name != zone.id;
    let name = if named { format!("{}: ", zone.name.replace('\n', " ")) } else { String::new() };
    format!("{} ({name}{}, {} to {})", zone.id, zone.restriction, volume.floor, volume.ceiling)
}

fn identifiers(airspace: &Airspace, parts: &[PartId]) -> Vec<String> {
    let mut identifiers: Vec<String> =
        parts.iter().map(|&part| airspace.zone(part).id.clone()).collect();
    identifiers.dedup();
    identifiers
}

/// The first few of `names`, and how many more there are.
pub(crate) fn list(names: &[String]) -> String {
    let shown = names[..names.len().min(NAMED_ZONES)].join(", ");
    match names.len().saturating_sub(NAMED_ZONES) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A distance to a useful precision.
pub(crate) fn metres(distance_m: f64) -> String {
    match distance_m {
        ..1.0 => format!("{distance_m:.2} m"),
        ..100.0 => format!("{distance_m:.1} m"),
        ..10_000.0 => format!("{} m", number(distance_m, 0)),
        _ => format!("{:.2} km", distance_m / 1e3),
    }
}
