//! The figures of a planned flight, for programs and for people.

use std::fmt;

use serde::Serialize;
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Action, Airframe, CheckedPlan, Coord, SpeedKind};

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
    /// Seconds from the first waypoint to the last, at steady speeds.
    pub duration_s: f64,
    /// The seconds to expect from take-off to landing.
    pub flight_time_s: f64,
    /// The metres flown in costly areas, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caution_m: Option<f64>,
    /// The default margin that was asked for.
    pub margin_m: f64,
    /// The heading on which a wing lands, in degrees clockwise from north.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landing_heading_deg: Option<f64>,
    /// Start to goal. They are at flight height, but for a wing's last, where it touches down.
    pub waypoints: Vec<RouteWaypoint>,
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
        let speed_before = |step: usize| {
            plan.steps[..step].iter().rev().find_map(|step| match step.action {
                Action::SetSpeed { kind, mps } => Some(mps.filter(|_| kind == SpeedKind::Ground)),
                _ => None,
            })?
        };
        let points = envelope.route_points();
        let way: Vec<Coord> = points.iter().map(|point| point.at).collect();
        let waypoints = points.iter().map(|point| RouteWaypoint {
            at: Place::new(space, point.at),
            height_m: Some(point.height_m),
            amsl_m: point.amsl_m,
            agl_m: None,
            time_s: point.time_s,
            speed_mps: speed_before(point.step).filter(|&mps| mps != rules.vehicle.speed_mps),
        });
        let airframe = envelope.airframe.unwrap_or(Airframe::Rotor);
        let landing = way.last_chunk().filter(|_| airframe == Airframe::Wing);
        Ok(Self {
            planner: problem.planner_name().into(),
            airframe,
            length_m: envelope.length_m(),
            direct_m: stops.windows(2).map(|pair| space.distance(pair[0], pair[1])).sum(),
            duration_s: points.last().map_or(0.0, |last| last.time_s),
            flight_time_s: envelope.duration_s.unwrap_or(envelope.longest_s),
            caution_m: problem
                .weighted
                .as_ref()
                .map(|it| it.costly_m(problem.obstacles(), &way).abs()),
            margin_m: rules.margin_m,
            landing_heading_deg: landing
                .map(|&[top, site]| (space.bearing(site, top) + 180.0).round() % 360.0),
            waypoints: waypoints.collect(),
            zones_passed: passed.collect(),
            remarks,
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detour_m = (self.length_m - self.direct_m).max(0.0);
        let percent = if self.direct_m > 0.0 { 100.0 * detour_m / self.direct_m } else { 0.0 };
        let passed: Vec<_> = self.zones_passed.iter().map(|it| label(&it.zone, &it.name)).collect();
        let (between, whole) = (duration(self.duration_s), duration(self.flight_time_s));
        let margin_m = self.remarks.clearance_margin_m.unwrap_or(self.margin_m);
        let lines = [
            ("length", format!("{} in {} waypoints", metres(self.length_m), self.waypoints.len())),
            ("time", format!("{between}, and {whole} from take-off to landing")),
            ("detour", format!("{} ({percent:.1}%)", metres(detour_m))),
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
        let lines =
            lines.into_iter().filter(|(_, text)| !text.is_empty()).chain(self.remarks.lines());
        f.write_str(
            &lines
                .map(|(heading, text)| format!("{heading:<11}{text}"))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}
