//! The figures of a planned flight, for programs and for people.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Action, Airframe, CheckedPlan, Coord, SpeedKind, Stop, Until};
use wideberth_draw::number;

use crate::remarks::{Remarks, close_m};
use crate::words::{duration, label, list, metres};
use crate::{Place, Problem};

/// The most zones that are listed as passed.
const MOST_PASSED: usize = 100;

/// The figures of a planned flight.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Summary"))]
#[serde(tag = "status", rename = "ok")]
pub struct Summary {
    /// The planner's name.
    pub planner: String,
    /// The kind of aircraft that it was planned for.
    pub airframe: Airframe,
    /// The length over the ground, in metres.
    pub length_m: f64,
    /// The length of the straight lines between the stops.
    pub direct_m: f64,
    /// Seconds from the first waypoint to the last, at steady speeds and with its holds.
    pub duration_s: f64,
    /// No flight through these stops takes less: the same for the quickest way round only what blocks
    /// at every height and time.
    pub least_duration_s: f64,
    /// The seconds to expect from take-off to landing.
    pub flight_time_s: f64,
    /// When it leaves, if a departure was given. No file holds this.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub depart: Option<Timestamp>,
    /// How many seconds later that is than the one given.
    pub wait_s: f64,
    /// Where it hovers or circles until a zone ends, or stays at a stop.
    pub holds: Vec<Hold>,
    /// The least and the greatest height above the ground in cruise, in metres, if the ground is known.
    pub heights_m: Option<[f64; 2]>,
    /// The metres that it climbs after its first waypoint.
    pub climb_m: f64,
    /// The metres flown in costly areas, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caution_m: Option<f64>,
    /// The default margin that was asked for.
    pub margin_m: f64,
    /// The heading on which a wing lands, in degrees clockwise from north.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landing_heading_deg: Option<f64>,
    /// Start to goal. They are at flight height, but for a wing's last, where it touches down. One at
    /// which it holds comes twice: as it arrives, and as it leaves.
    pub waypoints: Vec<RouteWaypoint>,
    /// The stops in the order flown, if they have names or were reordered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<Visit>,
    /// The blocking zones that it passes close to, nearest first.
    pub zones_passed: Vec<Passed>,
    /// Its clearance, and what it assumed.
    #[serde(flatten)]
    pub remarks: Remarks,
}

/// A corner of a flight.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RouteWaypoint {
    /// Where.
    #[serde(flatten)]
    pub at: Place,
    /// Metres above the take-off point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height_m: Option<f64>,
    /// Metres above mean sea level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amsl_m: Option<f64>,
    /// Metres above the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agl_m: Option<f64>,
    /// Seconds from the first waypoint, at steady speeds.
    pub time_s: f64,
    /// A rotor's speed over the ground on the way here, where that is not the cruise speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed_mps: Option<f64>,
}

/// A stop as it is flown.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Visit {
    /// Its place among the stops as they were given; 0 is the start.
    pub stop: usize,
    /// Its name; may be empty.
    pub name: String,
    /// When the flight gets there, in seconds from the first waypoint.
    pub time_s: f64,
}

/// A wait at a waypoint.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hold {
    /// Where.
    pub at: Place,
    /// Metres from the start.
    pub distance_m: f64,
    /// For how long.
    pub seconds: f64,
}

/// A zone near a flight.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Passed {
    /// Its identifier.
    pub zone: String,
    /// Its name.
    pub name: String,
    /// How near, in metres.
    pub distance_m: f64,
}

impl Summary {
    pub(crate) fn of(
        problem: &Problem,
        stops: &[Coord],
        flight: &CheckedPlan,
        shortest: &[Coord],
    ) -> Result<Self, TerrainError> {
        let (plan, envelope) = (flight.plan(), flight.envelope());
        let (airspace, rules, space) = (problem.airspace(), problem.rules(), plan.space);
        let (remarks, nearest) = Remarks::of(problem, plan, envelope, stops, true)?;
        let passed = nearest
            .iter()
            .filter(|near| near.distance_m <= close_m(problem.checker().margins().of(near.part)));
        let passed = passed.take(MOST_PASSED).map(|near| {
            let zone = airspace.zone(near.part);
            Passed { zone: zone.id.clone(), name: zone.name.clone(), distance_m: near.distance_m }
        });
        let (waypoints, holds) = waypoints(flight, rules.vehicle.speed_mps);
        let way: Vec<Coord> = waypoints.iter().map(|point| point.at.coord()).collect();
        let rises_m =
            waypoints.array_windows().filter_map(|[from, to]| Some(to.height_m? - from.height_m?));
        let duration_s = waypoints.last().map_or(0.0, |last| last.time_s);
        let least_s: f64 =
            shortest.array_windows().map(|&[from, to]| rules.cruise_s(space, from, to)).sum();
        let heights = rules
            .ground
            .as_ref()
            .map(|_| problem.checker().cruise_heights(envelope))
            .transpose()?;
        let airframe = envelope.airframe.unwrap_or(Airframe::Rotor);
        let landing = way.last_chunk().filter(|_| airframe == Airframe::Wing);
        Ok(Self {
            planner: problem.planner_name().into(),
            airframe,
            length_m: envelope.length_m(),
            direct_m: space.length(stops),
            duration_s,
            least_duration_s: least_s.min(duration_s),
            depart: flight.depart(),
            wait_s: 0.0,
            holds,
            heights_m: heights.flatten().map(|range| [range.lowest_m, range.highest_m]),
            climb_m: rises_m.fold(0.0, |sum, rise_m| sum + rise_m.max(0.0)),
            flight_time_s: envelope.duration_s.unwrap_or(envelope.longest_s),
            caution_m: problem
                .weighted
                .as_ref()
                .map(|it| it.costly_m(problem.obstacles(), &way).abs()),
            margin_m: rules.margin_m,
            landing_heading_deg: landing
                .map(|&[top, site]| (space.bearing(site, top) + 180.0).round() % 360.0),
            waypoints,
            stops: Vec::new(),
            zones_passed: passed.collect(),
            remarks,
        })
    }
}

/// The waypoints and the holds of `flight`, whose cruise speed is `cruise_mps`.
fn waypoints(flight: &CheckedPlan, cruise_mps: f64) -> (Vec<RouteWaypoint>, Vec<Hold>) {
    let (plan, points) = (flight.plan(), flight.envelope().route_points());
    let (mut waypoints, mut holds) = (Vec::with_capacity(points.len()), Vec::<Hold>::new());
    let (mut speed_mps, mut held_s) = (None, 0.0);
    let mut points = points.iter().peekable();
    for (number, step) in (1..).zip(&plan.steps) {
        while let Some(point) = points.next_if(|point| point.step <= number) {
            waypoints.push(RouteWaypoint {
                at: Place::new(plan.space, point.at),
                height_m: Some(point.height_m),
                amsl_m: point.amsl_m,
                agl_m: None,
                time_s: point.time_s + held_s,
                speed_mps,
            });
        }
        let seconds = match step.action {
            Action::SetSpeed { kind, mps } => {
                speed_mps = mps.filter(|&mps| kind == SpeedKind::Ground && mps != cruise_mps);
                0.0
            }
            Action::GoTo(waypoint) => waypoint.hold_s,
            Action::Loiter { until: Until::Seconds(seconds), .. }
            | Action::Wait { seconds: Some(seconds), .. } => seconds,
            _ => 0.0,
        };
        if let Some(&arrival) = waypoints.last().filter(|_| seconds > 0.0) {
            let legs = waypoints.array_windows::<2>().map(|ends| ends.map(|end| end.at.coord()));
            let distance_m = legs.fold(0.0, |sum, [from, to]| sum + plan.space.distance(from, to));
            holds.push(Hold { at: arrival.at, distance_m, seconds });
            waypoints.push(RouteWaypoint {
                time_s: arrival.time_s + seconds,
                speed_mps: None,
                ..arrival
            });
            held_s += seconds;
        }
    }
    (waypoints, holds)
}

impl Summary {
    /// How far from the best it can be, in words.
    fn bound(&self) -> String {
        let excess = 100.0 * (self.duration_s / self.least_duration_s - 1.0);
        match excess {
            0.1.. if excess.is_finite() => {
                format!(
                    "no flight takes under {}, and this takes {excess:.1}% more",
                    duration(self.least_duration_s)
                )
            }
            _ => "no flight is 0.1% quicker".into(),
        }
    }

    fn heights(&self) -> String {
        let Some([least, most]) =
            self.heights_m.map(|both| both.map(|height_m| number(height_m, 0)))
        else {
            return String::new();
        };
        let range = if least == most { least } else { format!("{least} to {most}") };
        let climb =
            (self.climb_m >= 0.5).then(|| format!(", with {} m of climb", number(self.climb_m, 0)));
        format!("{range} m above the ground{}", climb.unwrap_or_default())
    }

    /// Lists `stops`, each with its number, in the order flown.
    pub(crate) fn list_stops<'s>(&mut self, stops: impl Iterator<Item = (usize, &'s Stop)>) {
        let mut ahead = &self.waypoints[..];
        let visit = |(number, stop): (usize, &Stop)| {
            ahead = &ahead[ahead.iter().position(|it| it.at.coord() == stop.at).unwrap_or(0)..];
            Visit {
                stop: number,
                name: stop.name.clone(),
                time_s: ahead.first().map_or(0.0, |it| it.time_s),
            }
        };
        self.stops = stops.map(visit).collect();
    }

    /// Its figures for people, each a heading and its text.
    pub(crate) fn lines(&self) -> Vec<(&'static str, String)> {
        let called =
            |it: &Visit| if it.name.is_empty() { it.stop.to_string() } else { it.name.clone() };
        let detour_m = (self.length_m - self.direct_m).max(0.0);
        let percent = if self.direct_m > 0.0 { 100.0 * detour_m / self.direct_m } else { 0.0 };
        let passed: Vec<_> = self.zones_passed.iter().map(|it| label(&it.zone, &it.name)).collect();
        let (between, whole) = (duration(self.duration_s), duration(self.flight_time_s));
        let leaves = self.depart.filter(|_| self.wait_s > 0.0).map(|time| {
            format!(
                "at {time:.0}, after a wait of {}; the file does not hold this time",
                duration(self.wait_s)
            )
        });
        let hold = |it: &Hold| format!("{} after {}", duration(it.seconds), metres(it.distance_m));
        let count = self.waypoints.len() - self.holds.len();
        let margin_m = self.remarks.clearance_margin_m.unwrap_or(self.margin_m);
        let lines = [
            ("leave", leaves.unwrap_or_default()),
            ("length", format!("{} in {count} waypoints", metres(self.length_m))),
            ("time", format!("{between}, and {whole} from take-off to landing")),
            ("detour", format!("{} ({percent:.1}%)", metres(detour_m))),
            ("bound", self.bound()),
            ("stops", list(&self.stops.iter().map(called).collect::<Vec<_>>())),
            ("heights", self.heights()),
            ("holds", list(&self.holds.iter().map(hold).collect::<Vec<_>>())),
            ("clearance", format!("{} (margin {margin_m} m)", self.remarks.clearance())),
            (
                "landing",
                self.landing_heading_deg
                    .map(|it| format!("on a heading of {it}°"))
                    .unwrap_or_default(),
            ),
            ("passes", list(&passed)),
            (
                "caution",
                self.caution_m
                    .map(|it| format!("{} in costly areas", metres(it)))
                    .unwrap_or_default(),
            ),
        ];
        lines.into_iter().chain(self.remarks.lines()).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_lines(f, self.lines())
    }
}

/// Writes each heading that has any text, with that text beside it.
pub(crate) fn write_lines(
    f: &mut fmt::Formatter<'_>,
    lines: impl IntoIterator<Item = (&'static str, String)>,
) -> fmt::Result {
    let lines = lines.into_iter().filter(|(_, text)| !text.is_empty());
    f.write_str(
        &lines.map(|(heading, text)| format!("{heading:<11}{text}")).collect::<Vec<_>>().join("\n"),
    )
}
