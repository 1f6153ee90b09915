//! A geofence for an autopilot: the zones nearest a flight, simplified outward to few points.

mod candidate;
mod equirectangular;
mod shapes;
#[cfg(test)]
mod tests;
mod visvalingam;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use wideberth_core::{Checker, Envelope, FlightPlan, Outline, PartId, Space, Zone, one_line};

use crate::words::counted;
use candidate::{Candidate, FencedFlight};

/// The most points that may be asked for.
const MAX_POINTS: usize = 2000;
/// Zones within this many metres are near: each one is fenced, or else is listed as left out.
const NEAR_M: f64 = 1000.0;
/// Zones past this many metres are never fenced.
const FARTHEST_M: f64 = 16_000.0;

/// How much of a fence an autopilot has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FenceBudget {
    /// Corners and circles, as PX4 counts.
    pub points: usize,
    /// Bytes, as ArduPilot counts.
    pub bytes: usize,
}

impl FenceBudget {
    /// What both PX4 and ArduCopter store.
    pub const USUAL: Self = Self { points: 63, bytes: 560 };
    /// What any fence costs.
    const HEADER: Self = Self { points: 0, bytes: 4 };
    const CIRCLE: Self = Self { points: 1, bytes: 13 };
    const CORNER: Self = Self { points: 1, bytes: 8 };
    const RETURN_POINT: Self = Self { points: 1, bytes: 9 };

    /// Room for `points`, and for `bytes` if they are given. More points than any PX4 stores mean a
    /// larger store, so then the bytes have no limit of their own.
    pub fn new(points: usize, bytes: Option<usize>) -> Self {
        let usual_bytes =
            if points <= Self::USUAL.points + 1 { Self::USUAL.bytes } else { usize::MAX };
        Self { points: points.min(MAX_POINTS), bytes: bytes.unwrap_or(usual_bytes) }
    }

    /// What is left beside the fence that `plan` has.
    pub(crate) fn beside(self, plan: &FlightPlan) -> Self {
        let volumes = plan.fences.iter().flat_map(|zone| &zone.volumes);
        let costs = volumes.map(|volume| match &volume.outline {
            Outline::Circle { .. } => Self::CIRCLE,
            Outline::Polygon { shell, .. } => Self::shape(shell.len()),
        });
        let mut costs = costs.chain(plan.fence_return.map(|_| Self::RETURN_POINT));
        costs.try_fold(self, Self::after).unwrap_or(Self { points: 0, bytes: 0 })
    }

    /// What a polygon of so many `points` costs, or a circle if that is one.
    const fn shape(points: usize) -> Self {
        if points == 1 {
            Self::CIRCLE
        } else {
            Self { points, bytes: 2 + Self::CORNER.bytes * points }
        }
    }

    /// What is left after `cost`, if there is room for that.
    fn after(self, cost: Self) -> Option<Self> {
        Some(Self {
            points: self.points.checked_sub(cost.points)?,
            bytes: self.bytes.checked_sub(cost.bytes)?,
        })
    }
}

/// A fence, and what it stands for.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Geofence {
    /// The polygons and circles, for a plan.
    #[serde(skip)]
    pub zones: Vec<Zone>,
    /// Their corners, with one more for each circle.
    pub points: usize,
    /// What they cover, nearest first.
    pub fenced: Vec<Fenced>,
    /// The near zones that have no fence.
    pub left_out: Vec<LeftOut>,
}

/// An outline that the fence covers.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fenced {
    /// The zone's identifier.
    pub zone: String,
    /// The outline's distance from the flight, in metres.
    pub distance_m: f64,
    /// The points spent on it.
    pub points: usize,
}

/// A near zone that the fence does not cover.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LeftOut {
    /// The zone's identifier.
    pub zone: String,
    /// Why.
    pub reason: Omission,
}

/// Why a zone has no fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    /// The flight passes over or under it, or while it is not active, and a fence has neither
    /// heights nor times.
    Crossed,
    /// Every fence round it would touch the flight.
    TooClose,
    /// The points ran out.
    NoPoints,
}

impl fmt::Display for Geofence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} in {}",
            counted(self.fenced.len(), "outline"),
            counted(self.points, "point")
        )?;
        for (reason, words) in [
            (Omission::Crossed, "passed over, under or at another time"),
            (Omission::TooClose, "too close to the route"),
            (Omission::NoPoints, "no points left"),
        ] {
            let zones = self.left_out.iter().filter(|it| it.reason == reason);
            let names: Vec<_> = zones.map(|it| it.zone.as_str()).collect();
            if !names.is_empty() {
                write!(
                    f,
                    "; not fenced ({words}): {}",
                    one_line(&names[..names.len().min(5)].join(", "))
                )?;
            }
            if names.len() > 5 {
                write!(f, " and {} more", names.len() - 5)?;
            }
        }
        Ok(())
    }
}

/// A fence within `budget` round the forbidden zones nearest to `flight`.
///
/// Each piece covers its zone whole, and none touches the flight. A planar flight gets none.
pub(crate) fn geofence(checker: &Checker, flight: &Envelope, budget: FenceBudget) -> Geofence {
    let airspace = checker.airspace();
    let mut fence = Geofence::default();
    if airspace.space() == Space::Planar || flight.sweeps.is_empty() {
        return fence;
    }
    let fenced_flight = FencedFlight::new(checker, flight);
    let mut chosen: Vec<(PartId, f64, Candidate)> = Vec::new();
    let mut left = budget.after(FenceBudget::HEADER).unwrap_or(FenceBudget { points: 0, bytes: 0 });
    for (part, distance_m) in nearest(checker, flight, budget.points) {
        // Zones often share an outline, each with other heights or times.
        let outline = |part| (&airspace.volume(part).outline, airspace.is_inclusion(part));
        if chosen.iter().any(|(other, ..)| outline(*other) == outline(part)) {
            continue;
        }
        // Far zones leave half of the points for detail on the near ones.
        let is_near = distance_m <= NEAR_M || airspace.is_inclusion(part);
        let reserved = if is_near || chosen.is_empty() { 0 } else { budget.points.div_ceil(2) };
        let fit = |found: Vec<Candidate>| {
            let rest = found
                .iter()
                .map(|it| FenceBudget::shape(it.points()))
                .try_fold(left, FenceBudget::after);
            rest.filter(|rest| rest.points >= reserved)
                .map(|rest| (found, rest))
                .ok_or(Omission::NoPoints)
        };
        let has_room = left.points > reserved && left.after(FenceBudget::CIRCLE).is_some();
        match if has_room {
            fenced_flight.cover(part, distance_m).and_then(fit)
        } else {
            Err(Omission::NoPoints)
        } {
            Ok((found, rest)) => {
                left = rest;
                chosen.extend(found.into_iter().map(|candidate| (part, distance_m, candidate)));
            }
            Err(reason) if is_near => {
                fence.left_out.push(LeftOut { zone: airspace.zone(part).id.clone(), reason });
            }
            Err(_) => {}
        }
    }
    while let Some(rest) = left.after(FenceBudget::CORNER) {
        left = rest;
        // A spare point goes where it gives back the most room near the flight.
        let gains = chosen.iter_mut().filter_map(|(_, distance_m, candidate)| {
            Some((candidate.gain()? / (*distance_m + 100.0).powi(2), candidate))
        });
        let Some((_, best)) = gains.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        best.refine();
    }
    for (part, distance_m, candidate) in chosen {
        let (zone, points) = fenced_flight.finish(candidate);
        fence.fenced.push(Fenced { zone: airspace.zone(part).id.clone(), distance_m, points });
        fence.zones.push(zone);
        fence.points += points;
    }
    fence.left_out.dedup();
    fence
}

/// At least `count` of the forbidden parts if there are so many, inclusion areas first and then
/// the nearest. A part that the flight is inside is at distance 0.
fn nearest(checker: &Checker, flight: &Envelope, count: usize) -> Vec<(PartId, f64)> {
    let airspace = checker.airspace();
    let inclusions =
        airspace.parts().filter(|&it| airspace.is_inclusion(it) && checker.forbids(it));
    let mut found: BTreeMap<PartId, f64> = inclusions.map(|part| (part, FARTHEST_M)).collect();
    let mut reach_m = NEAR_M / 4.0;
    while found.len() < count && reach_m <= FARTHEST_M || reach_m <= NEAR_M / 4.0 {
        for sweep in &flight.sweeps {
            for near in airspace.approaches(sweep.from, sweep.to, reach_m + sweep.spread_m, |it| {
                checker.forbids(it)
            }) {
                let least_m = found.entry(near.part).or_insert(f64::INFINITY);
                *least_m = least_m.min(near.distance_m - sweep.spread_m).max(0.0);
            }
        }
        reach_m *= 4.0;
    }
    let mut parts: Vec<_> = found.into_iter().collect();
    let is_exclusion = |part| !airspace.is_inclusion(part);
    parts.sort_by(|a, b| is_exclusion(a.0).cmp(&is_exclusion(b.0)).then(a.1.total_cmp(&b.1)));
    parts
}
