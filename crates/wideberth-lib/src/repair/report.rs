//! What a repair changed, for programs and for people.

use std::fmt;

use serde::Serialize;
use wideberth_core::mission::{LegKind, Mission};
use wideberth_core::{Altitude, Fix, Flight, Rules, Space};

use crate::failure::{list, metres};
use crate::fence::Geofence;
use crate::{Place, Verdict};

/// What `plan --mission --json` prints.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename = "ok")]
pub struct Report {
    /// What changed. Items have the numbers that they had in the file.
    pub changes: Vec<Change>,
    /// The length over the ground with no jump taken, in metres.
    pub length_m: f64,
    /// The same before the repair.
    pub original_length_m: f64,
    /// The time that this takes without waits, in seconds.
    pub duration_s: f64,
    /// The corners of that path.
    pub waypoints: Vec<Stop>,
    /// The check of the repaired mission.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// A corner of a mission's path. It has the one kind of height that its item gives.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Stop {
    /// Where.
    #[serde(flatten)]
    pub at: Place,
    /// Metres above home.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height_m: Option<f64>,
    /// Metres above mean sea level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amsl_m: Option<f64>,
    /// Metres above the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agl_m: Option<f64>,
    /// Seconds from the first corner.
    pub time_s: f64,
}

/// One thing that a repair did.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    /// A leg got a detour.
    Rerouted {
        /// The item that it begins at; 0 is home.
        from_item: usize,
        /// The item that it leads to.
        to_item: usize,
        /// The zones and fences that it was in conflict with.
        zones: Vec<String>,
        /// How many waypoints were added.
        waypoints: usize,
        /// How much longer it is, in metres.
        added_m: f64,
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

impl Report {
    pub(super) fn new(
        before: &Mission,
        after: &Mission,
        rules: &Rules,
        changes: Vec<Change>,
        verdict: Verdict,
    ) -> Self {
        let (waypoints, original) = (path(after, rules), path(before, rules));
        let length_m = |stops: &[Stop]| {
            let step_m =
                |ends: &[Stop]| Space::Geographic.distance(ends[0].at.coord(), ends[1].at.coord());
            stops.windows(2).fold(0.0, |sum, ends| sum + step_m(ends))
        };
        Self {
            changes,
            length_m: length_m(&waypoints),
            original_length_m: length_m(&original),
            duration_s: waypoints.last().map_or(0.0, |last| last.time_s),
            waypoints,
            verdict,
        }
    }
}

/// The path when no jump is taken and every position is visited.
fn path(mission: &Mission, rules: &Rules) -> Vec<Stop> {
    let mut legs = Mission { for_px4: true, ..mission.clone() }.legs().flown;
    legs.retain(|leg| leg.jump.is_none() && matches!(leg.kind, LegKind::Cruise | LegKind::Return));
    legs.dedup_by_key(|leg| leg.to_item);
    let passages = Flight::of_mission(mission, &legs, rules).passages;
    let stop = |Fix { at, altitude }, time_s| {
        let metres =
            |kind: fn(f64) -> Altitude| Some(altitude.metres()).filter(|&it| kind(it) == altitude);
        let [height_m, amsl_m, agl_m] =
            [Altitude::AboveHome, Altitude::AboveSea, Altitude::AboveGround].map(metres);
        Stop { at: Place::new(Space::Geographic, at), height_m, amsl_m, agl_m, time_s }
    };
    let start = passages.first().map(|first| stop(first.leg.from, 0.0));
    start.into_iter().chain(passages.iter().map(|it| stop(it.leg.to, it.early_s[1]))).collect()
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rerouted { from_item, to_item, zones, waypoints, added_m } => {
                let from =
                    if *from_item == 0 { "home".into() } else { format!("item {from_item}") };
                let cause = if zones.is_empty() {
                    "for its heights or turns".into()
                } else {
                    format!("round {}", list(zones))
                };
                let longer = metres(added_m.max(0.0));
                let plural = if *waypoints == 1 { "" } else { "s" };
                write!(
                    f,
                    "rerouted {from} to item {to_item} {cause}: {waypoints} new waypoint{plural}, {longer} longer"
                )
            }
            Self::Dropped { item, zone } => write!(f, "dropped item {item}, which {zone} forbids"),
            Self::Unfolded { item, pattern } => {
                write!(
                    f,
                    "the {pattern} at item {item} is now plain items, so that no station redraws it"
                )
            }
            Self::Fenced(fence) => write!(f, "added to the fence: {fence}"),
        }
    }
}

impl fmt::Display for Report {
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
        self.verdict.fmt(f)
    }
}
