//! What a repair changed, for programs and for people.

use std::fmt;

use serde::Serialize;
use wideberth_core::envelope::Unfollowed;
use wideberth_core::{Envelope, FlightPlan, Vertical, one_line};

use super::CoverageLost;
use crate::fence::Geofence;
use crate::words::{area, counted, list, metres};
use crate::{Conflict, Error, Place, Problem, Remarks, RouteWaypoint, Verdict};

/// What a repair changed, and the check of its result.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "RepairReport"))]
#[serde(tag = "status", rename = "ok")]
pub struct RepairReport {
    /// What changed. Items have the numbers that they had in the file.
    pub changes: Vec<Change>,
    /// The length over the ground with no jump taken, in metres.
    pub length_m: f64,
    /// The same before the repair.
    pub original_length_m: f64,
    /// What a survey has lost, if anything.
    pub coverage_lost: Option<CoverageLost>,
    /// Seconds from the first waypoint to the last, at steady speeds and without waits.
    pub duration_s: f64,
    /// The seconds to expect from take-off to landing, unless the flight has no end.
    pub flight_time_s: Option<f64>,
    /// The corners of that path. Each has the one kind of height that its item gives.
    pub waypoints: Vec<RouteWaypoint>,
    /// Always true, as there is no report otherwise.
    pub clear: bool,
    /// How many legs were checked.
    pub legs: usize,
    /// Always empty.
    pub conflicts: Vec<Conflict>,
    /// Always empty.
    pub unfollowed: Vec<Unfollowed>,
    /// Its clearance, and what it assumed.
    #[serde(flatten)]
    pub remarks: Remarks,
    /// Where each leg begins and ends.
    #[serde(skip)]
    pub leg_ends: Vec<[wideberth_core::Coord; 2]>,
}

/// One thing that a repair did.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    /// A leg got a detour.
    Rerouted {
        /// The item that it begins at; 0 is home.
        from_item: usize,
        /// The item that it leads to; the same, for the return after the last item.
        to_item: usize,
        /// The zones and fences that it was in conflict with.
        zones: Vec<String>,
        /// How many waypoints were added.
        waypoints: usize,
        /// How much longer it is, in metres.
        added_m: f64,
        /// The most that it now lies above the leg's own heights, in metres.
        raised_m: f64,
        /// The most that it lies below them.
        lowered_m: f64,
    },
    /// The end of a survey's line was moved along that line.
    Moved {
        /// Its number.
        item: usize,
        /// The zone that forbids where it was.
        zone: String,
        /// How far, in metres.
        moved_m: f64,
    },
    /// A waypoint was dropped.
    Dropped {
        /// Its number.
        item: usize,
        /// The zone or fence that forbids it.
        zone: String,
    },
    /// A survey or other pattern that changed is stored as its plain items.
    Unfolded {
        /// The number of its first item.
        item: usize,
        /// Its kind.
        pattern: String,
    },
    /// Zones were added to the fence.
    Fenced(Geofence),
}

impl RepairReport {
    pub(super) fn new(
        problem: &Problem,
        plan: &FlightPlan,
        envelope: &Envelope,
        original_length_m: f64,
        changes: Vec<Change>,
    ) -> Result<Self, Error> {
        let waypoint = |point: wideberth_core::envelope::RoutePoint| {
            let metres = |kind: fn(f64) -> Vertical| {
                Some(point.vertical.metres()).filter(|&it| kind(it) == point.vertical)
            };
            let [height_m, amsl_m, agl_m] =
                [Vertical::AboveHome, Vertical::AboveSea, Vertical::AboveGround].map(metres);
            RouteWaypoint {
                at: Place::new(plan.space, point.at),
                height_m,
                amsl_m,
                agl_m,
                time_s: point.time_s,
                speed_mps: None,
            }
        };
        let waypoints: Vec<_> = envelope.route_points().into_iter().map(waypoint).collect();
        let Verdict { clear, legs, conflicts, unfollowed, duration_s, remarks, leg_ends } =
            Verdict::of(problem, plan, envelope, &[])?;
        Ok(Self {
            changes,
            length_m: envelope.length_m(),
            original_length_m,
            coverage_lost: None,
            duration_s: waypoints.last().map_or(0.0, |last| last.time_s),
            flight_time_s: duration_s,
            waypoints,
            clear,
            legs,
            conflicts,
            unfollowed,
            remarks,
            leg_ends,
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rerouted {
                from_item,
                to_item,
                zones,
                waypoints,
                added_m,
                raised_m,
                lowered_m,
            } => {
                let from =
                    if *from_item == 0 { "home".into() } else { format!("item {from_item}") };
                let cause = if zones.is_empty() {
                    "for its heights or turns".into()
                } else {
                    format!(
                        "{} {}",
                        if raised_m.max(*lowered_m) < 0.5 { "round" } else { "past" },
                        list(zones)
                    )
                };
                let longer = metres(added_m.max(0.0));
                let leg = match from_item == to_item {
                    true => format!("the return from {from}"),
                    false => format!("{from} to item {to_item}"),
                };
                let added = counted(*waypoints, "new waypoint");
                write!(f, "rerouted {leg} {cause}: {added}, {longer} longer")?;
                let changes = [(raised_m, "higher"), (lowered_m, "lower")].into_iter();
                let mut changes = changes.filter(|(change_m, _)| **change_m >= 0.5);
                changes.try_for_each(|(change_m, way)| {
                    write!(f, ", up to {} {way}", metres(*change_m))
                })
            }
            Self::Moved { item, zone, moved_m } => {
                write!(
                    f,
                    "moved item {item} by {} along its line, clear of {}",
                    metres(*moved_m),
                    one_line(zone)
                )
            }
            Self::Dropped { item, zone } => {
                write!(f, "dropped item {item}, which {} forbids", one_line(zone))
            }
            Self::Unfolded { item, pattern } => {
                write!(
                    f,
                    "the {} at item {item} is now plain items, so that no station redraws it",
                    one_line(pattern)
                )
            }
            Self::Fenced(fence) => write!(f, "added to the fence: {fence}"),
        }
    }
}

impl fmt::Display for RepairReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))?;
        match self.changes[..] {
            [] => writeln!(f, "nothing to repair; length {}", metres(self.length_m))?,
            _ => writeln!(
                f,
                "length {}, was {}",
                metres(self.length_m),
                metres(self.original_length_m)
            )?,
        }
        if let Some(CoverageLost { line_m, share, area_m2 }) = self.coverage_lost {
            let ground =
                area_m2.map(|it| format!(", which covered {}", area(it))).unwrap_or_default();
            writeln!(
                f,
                "the survey loses {} of line ({:.1}%){ground}",
                metres(line_m),
                100.0 * share
            )?;
        }
        crate::verdict::write_outcome(f, Some(self.legs), self.flight_time_s, &self.remarks)
    }
}
