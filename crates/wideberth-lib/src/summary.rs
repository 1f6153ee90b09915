//! The figures of a planned route, for programs and for people.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Approach, CheckedRoute, Checker, Coord, Flight, Standing};

use crate::failure::{list, metres};
use crate::{Place, Problem, advice};

/// Clearance is measured up to this distance, in metres.
const FARTHEST_M: f64 = 500_000.0;

/// The most zones that are listed as passed.
const MOST_PASSED: usize = 100;

/// What `plan --json` prints.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename = "ok")]
pub struct Summary {
    /// The planner's name.
    pub planner: String,
    /// The length over the ground, in metres.
    pub length_m: f64,
    /// The length of the straight lines between the stops.
    pub direct_m: f64,
    /// Seconds from the first waypoint to the last.
    pub duration_s: f64,
    /// The least distance from a zone that blocks; none if there is no such zone within 500 km.
    pub clearance_m: Option<f64>,
    /// The metres flown in costly areas, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caution_m: Option<f64>,
    /// The margin that was asked for.
    pub margin_m: f64,
    /// Start to goal, at flight height.
    pub waypoints: Vec<Point>,
    /// The blocking zones that the route passes close to, nearest first.
    pub zones_passed: Vec<Passed>,
    /// The zones that it crosses on the map, each with the reason that it may.
    pub zones_crossed: Vec<Crossed>,
    /// The departures for which the route holds, up to a week each way, if one was given.
    pub departure_window: Option<Window>,
    /// What was assumed.
    pub notes: Vec<String>,
    /// What looks like a mistake.
    pub warnings: Vec<String>,
}

/// A waypoint.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    #[serde(flatten)]
    pub at: Place,
    pub height_m: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amsl_m: Option<f64>,
    pub time_s: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed_mps: Option<f64>,
}

/// A zone near the route.
#[derive(Clone, Debug, Serialize)]
pub struct Passed {
    pub zone: String,
    pub name: String,
    pub distance_m: f64,
}

/// A zone under or over the route.
#[derive(Clone, Debug, Serialize)]
pub struct Crossed {
    pub zone: String,
    pub name: String,
    pub reason: &'static str,
}

/// A range of departures.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Window {
    pub earliest: Timestamp,
    pub latest: Timestamp,
}

impl Window {
    /// The departures for which a clear `flight` stays clear.
    pub(crate) fn of(checker: &Checker, flight: &Flight) -> Result<Option<Self>, TerrainError> {
        let window = checker.departure_window(flight)?;
        Ok(window.map(|window| Self { earliest: window.start, latest: window.end }))
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "holds for departures from {:.0} to {:.0}", self.earliest, self.latest)
    }
}

impl Summary {
    pub(crate) fn of(
        problem: &Problem,
        stops: &[Coord],
        checked: &CheckedRoute,
    ) -> Result<Self, TerrainError> {
        let (checker, route) = (problem.checker(), checked.route());
        let (airspace, rules, space) = (checker.airspace(), checker.rules(), route.space);
        let flight = Flight::of_route(route, rules);
        let nearest = nearest(checker, &flight)?;
        let passed = nearest.iter().take_while(|near| near.distance_m <= close_m(checker));
        let passed = passed.take(MOST_PASSED).map(|near| {
            let zone = airspace.zone(near.part);
            Passed { zone: zone.id.clone(), name: zone.name.clone(), distance_m: near.distance_m }
        });
        let waypoints = route.waypoints.iter().map(|point| Point {
            at: Place::new(space, point.at),
            height_m: point.height_m,
            amsl_m: point.amsl_m,
            time_s: point.time_s,
            speed_mps: point.speed_mps,
        });
        Ok(Self {
            planner: problem.settings.planner.clone(),
            length_m: route.length_m(),
            direct_m: stops.windows(2).map(|pair| space.distance(pair[0], pair[1])).sum(),
            duration_s: route.duration_s(),
            clearance_m: nearest.first().map(|near| near.distance_m),
            caution_m: problem.cheapest.as_ref().map(|cheapest| {
                let way: Vec<Coord> = route.waypoints.iter().map(|point| point.at).collect();
                cheapest.costly_m(problem.planning.obstacles(), &way).abs()
            }),
            margin_m: rules.margin_m,
            waypoints: waypoints.collect(),
            zones_passed: passed.collect(),
            zones_crossed: crossed(checker, &flight),
            departure_window: Window::of(checker, &flight)?,
            notes: advice::assumptions(checker),
            warnings: problem.warnings(stops),
        })
    }
}

/// How near a zone must be to count as passed.
fn close_m(checker: &Checker) -> f64 {
    checker.rules().margin_m * 2.0 + 1.0
}

/// The approaches to the zones that `flight` passes, or to the nearest if it passes none.
pub(crate) fn nearest(checker: &Checker, flight: &Flight) -> Result<Vec<Approach>, TerrainError> {
    let mut reach_m = close_m(checker);
    loop {
        let approaches = checker.approaches(flight, reach_m)?;
        if !approaches.is_empty() || reach_m >= FARTHEST_M {
            return Ok(approaches);
        }
        reach_m = (reach_m * 8.0).min(FARTHEST_M);
    }
}

fn crossed(checker: &Checker, flight: &Flight) -> Vec<Crossed> {
    let airspace = checker.airspace();
    let mut seen = std::collections::HashSet::new();
    let mut crossed = Vec::new();
    for passage in &flight.passages {
        let (from, to) = (passage.leg.from.at, passage.leg.to.at);
        let (early_s, late_s) = checker.rules().with_slack(passage.early_s[0], passage.late_s[1]);
        for span in airspace.spans(from, to, 0.0, |part| !airspace.is_inclusion(part)) {
            let zone = airspace.zone(span.part);
            let reason = match checker.standing(span.part) {
                Standing::Costly => "caution",
                Standing::Open if zone.restriction.blocks() => "allowed",
                Standing::Open => "no restriction",
                Standing::Forbidden => match checker.rules().ground {
                    Some(_) if checker.is_active_between(span.part, from, early_s, late_s) => {
                        "over or under"
                    }
                    _ => "not active",
                },
            };
            if seen.insert(airspace.zone_index(span.part)) {
                crossed.push(Crossed { zone: zone.id.clone(), name: zone.name.clone(), reason });
            }
        }
    }
    crossed
}

/// A time in hours, minutes and seconds.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        short @ ..60 => format!("{short} s"),
        medium @ ..3_600 => format!("{} min {} s", medium / 60, medium % 60),
        long => format!("{} h {} min", long / 3_600, long / 60 % 60),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detour_m = (self.length_m - self.direct_m).max(0.0);
        let percent = if self.direct_m > 0.0 { 100.0 * detour_m / self.direct_m } else { 0.0 };
        writeln!(f, "length     {} in {} waypoints", metres(self.length_m), self.waypoints.len())?;
        writeln!(f, "time       {}", duration(self.duration_s))?;
        writeln!(f, "detour     {} ({percent:.1}%)", metres(detour_m))?;
        let clearance = self.clearance_m.map_or("no zone nearby".into(), metres);
        write!(f, "clearance  {clearance} (margin {} m)", self.margin_m)?;
        let label = |id: &String, name: &String| match name.is_empty() || name == id {
            true => id.clone(),
            false => format!("{id} {}", name.replace('\n', " ")),
        };
        let passed: Vec<_> =
            self.zones_passed.iter().map(|zone| label(&zone.zone, &zone.name)).collect();
        let crossed = self.zones_crossed.iter();
        let crossed =
            crossed.map(|zone| format!("{} ({})", label(&zone.zone, &zone.name), zone.reason));
        for (heading, zones) in [("passes ", passed), ("crosses", crossed.collect())] {
            if !zones.is_empty() {
                write!(f, "\n{heading}    {}", list(&zones))?;
            }
        }
        if let Some(caution_m) = self.caution_m {
            write!(f, "\ncaution    {} in costly areas", metres(caution_m))?;
        }
        if let Some(window) = self.departure_window {
            write!(f, "\nwindow     {window}")?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\nnote       {note}"))
    }
}
