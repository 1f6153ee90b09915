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
use wideberth_core::{Checker, Flight, PartId, Space, Zone};

use candidate::{Candidate, Course};

/// The points that PX4 stores, which is the least among common autopilots.
pub const DEFAULT_POINTS: usize = 64;
/// The most points that may be asked for.
pub const MAX_POINTS: usize = 2000;
/// Zones within this many metres are near: each one is fenced, or else is listed as left out.
const NEAR_M: f64 = 1000.0;
/// Zones past this many metres are never fenced.
const FARTHEST_M: f64 = 16_000.0;

/// A fence, and what it stands for.
#[derive(Clone, Debug, Default, Serialize)]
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
pub struct LeftOut {
    /// The zone's identifier.
    pub zone: String,
    /// Why.
    pub reason: Omission,
}

/// Why a zone has no fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
        write!(f, "{} outlines in {} points", self.fenced.len(), self.points)?;
        for (reason, words) in [
            (Omission::Crossed, "passed over, under or at another time"),
            (Omission::TooClose, "too close to the route"),
            (Omission::NoPoints, "no points left"),
        ] {
            let zones = self.left_out.iter().filter(|it| it.reason == reason);
            let names: Vec<_> = zones.map(|it| it.zone.as_str()).collect();
            if !names.is_empty() {
                write!(f, "; not fenced ({words}): {}", names[..names.len().min(5)].join(", "))?;
            }
            if names.len() > 5 {
                write!(f, " and {} more", names.len() - 5)?;
            }
        }
        Ok(())
    }
}

/// A fence of at most `points` points round the forbidden zones nearest to `flight`.
///
/// Each piece covers its zone whole, and none touches the flight. A planar flight gets none.
pub fn geofence(checker: &Checker, flight: &Flight, points: usize) -> Geofence {
    let airspace = checker.airspace();
    let mut fence = Geofence::default();
    if airspace.space() == Space::Planar || flight.passages.is_empty() {
        return fence;
    }
    let (course, budget) = (Course::new(checker, flight), points.min(MAX_POINTS));
    let mut chosen: Vec<(PartId, f64, Candidate)> = Vec::new();
    let mut used = 0;
    for (part, distance_m) in nearest(checker, flight, budget) {
        // Zones often share an outline, each with other heights or times.
        let outline = |part| (&airspace.volume(part).outline, airspace.is_inclusion(part));
        if chosen.iter().any(|(other, ..)| outline(*other) == outline(part)) {
            continue;
        }
        // Far zones leave half of the points for detail on the near ones.
        let is_near = distance_m <= NEAR_M || airspace.is_inclusion(part);
        let room = if is_near || used == 0 { budget } else { budget / 2 }.saturating_sub(used);
        let cost = |found: &Vec<Candidate>| found.iter().map(Candidate::points).sum::<usize>();
        let found =
            if room == 0 { Err(Omission::NoPoints) } else { course.cover(part, distance_m) };
        match found.and_then(|it| if cost(&it) <= room { Ok(it) } else { Err(Omission::NoPoints) })
        {
            Ok(found) => {
                used += cost(&found);
                chosen.extend(found.into_iter().map(|candidate| (part, distance_m, candidate)));
            }
            Err(reason) if is_near => {
                fence.left_out.push(LeftOut { zone: airspace.zone(part).id.clone(), reason });
            }
            Err(_) => {}
        }
    }
    for _ in used..budget {
        // A spare point goes where it gives back the most room near the flight.
        let gains = chosen.iter_mut().filter_map(|(_, distance_m, candidate)| {
            Some((candidate.gain()? / (*distance_m + 100.0).powi(2), candidate))
        });
        let Some((_, best)) = gains.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        best.refine();
    }
    for (part, distance_m, candidate) in chosen {
        let (zone, points) = course.finish(candidate);
        fence.fenced.push(Fenced { zone: airspace.zone(part).id.clone(), distance_m, points });
        fence.zones.push(zone);
        fence.points += points;
    }
    fence.left_out.dedup();
    fence
}

/// At least `count` of the forbidden parts if there are so many, inclusion areas first and then
/// the nearest. A part that the flight is inside is at distance 0.
fn nearest(checker: &Checker, flight: &Flight, count: usize) -> Vec<(PartId, f64)> {
    let airspace = checker.airspace();
    let inclusions =
        airspace.parts().filter(|&it| airspace.is_inclusion(it) && checker.forbids(it));
    let mut found: BTreeMap<PartId, f64> = inclusions.map(|part| (part, FARTHEST_M)).collect();
    let mut reach_m = NEAR_M / 4.0;
    while found.len() < count && reach_m <= FARTHEST_M || reach_m <= NEAR_M / 4.0 {
        for leg in flight.passages.iter().map(|passage| passage.leg) {
            for near in
                airspace.approaches(leg.from.at, leg.to.at, reach_m, |it| checker.forbids(it))
            {
                let least_m = found.entry(near.part).or_insert(f64::INFINITY);
                *least_m = least_m.min(near.distance_m - leg.spread_m).max(0.0);
            }
        }
        reach_m *= 4.0;
    }
    let mut parts: Vec<_> = found.into_iter().collect();
    let rank =
        |&(part, distance_m): &(PartId, f64)| (!airspace.is_inclusion(part), distance_m.to_bits());
    parts.sort_by_key(rank);
    parts
}
