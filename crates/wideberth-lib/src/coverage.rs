//! Whether the zone data seems to cover a flight's place and time.

use std::f64::consts::{PI, TAU};

use jiff::Timestamp;
use wideberth_core::{Airspace, Ball, Coord, Ecef, Outline, Space, Zone};

use crate::{Hint, Problem};

/// Zone data does not cover a position if it has no zone this near, in metres.
const COVERED_M: f64 = 100_000.0;
/// It does if it has one this near, in metres.
const SURELY_COVERED_M: f64 = 10_000.0;
/// So many zones are taken to be all those of a region, and to outline it.
const REGION_ZONES: usize = 30;
/// The most stops of a flight, and the most zones, that are looked at.
const MOST_STOPS: usize = 16;
const MOST_ZONES: usize = 2_000;

/// A warning for each way in which the data seems not to cover a flight through `stops`.
pub(crate) fn gaps(problem: &Problem, stops: &[Coord]) -> Vec<String> {
    let airspace = problem.airspace();
    let place = gap_in_place(airspace, stops).map(|gap| match swapped(airspace, stops) {
        Some(hint) => format!("{gap}\nhint: {}", hint.words(problem.wording)),
        None => gap,
    });
    let time = problem.rules().depart.and_then(|depart| gap_in_time(airspace.zones(), depart));
    place.into_iter().chain(time).collect()
}

fn gap_in_place(airspace: &Airspace, stops: &[Coord]) -> Option<String> {
    let last = stops.last().filter(|_| airspace.space() == Space::Geographic)?;
    let some = || stops.iter().step_by(stops.len().div_ceil(MOST_STOPS)).chain([last]);
    if airspace.zones().is_empty() {
        return None;
    } else if !some().any(|&stop| has_zone_within(airspace, stop, COVERED_M)) {
        return Some("the zone data has nothing within 100 km of any stop".into());
    }
    let is_outside = |&&stop: &&Coord| {
        !has_zone_within(airspace, stop, COVERED_M)
            || airspace.zones().len() >= REGION_ZONES
                && !has_zone_within(airspace, stop, SURELY_COVERED_M)
                && !surround(airspace.zones(), stop)
    };
    let place = airspace.space().describe(*some().find(is_outside)?);
    Some(format!("{place} lies beyond all the zones, so the zone data may not cover it"))
}

fn gap_in_time(zones: &[Zone], depart: Timestamp) -> Option<String> {
    let periods = zones.iter().flat_map(|zone| &zone.schedule.periods);
    let last = periods.filter_map(|period| period.end).max().filter(|&last| last < depart)?;
    Some(format!(
        "the last dated zone ended on {}, before the departure, so the zone data may be out of date",
        last.strftime("%Y-%m-%d")
    ))
}

fn has_zone_within(airspace: &Airspace, at: Coord, reach_m: f64) -> bool {
    let (point, mut found) = (Ecef::of(airspace.space(), at), false);
    let near = |ball: &Ball| ball.nears(point, reach_m);
    airspace.each_near(near, |part| found |= near(&airspace.ball(part)));
    found && airspace.space().holds(at)
}

/// Whether `zones` lie all round `at`, and not within one half of its horizon.
fn surround(zones: &[Zone], at: Coord) -> bool {
    let sector = |zone: &Zone| {
        let other = match &zone.volumes.first()?.outline {
            Outline::Polygon { shell, .. } => shell.first()?,
            Outline::Circle { centre, .. } => centre,
        };
        let east_deg = (other.x - at.x + 180.0).rem_euclid(360.0) - 180.0;
        Some((((other.y - at.y).atan2(east_deg) + PI) / TAU * 64.0) as u32 % 64)
    };
    let some = zones.iter().step_by(zones.len().div_ceil(MOST_ZONES));
    let taken = some.filter_map(sector).fold(0_u64, |taken, sector| taken | 1 << sector);
    (0..64).all(|turn| taken.rotate_left(turn).leading_zeros() < 32)
}

/// A hint, if a stop makes more sense with its latitude and longitude swapped.
pub(crate) fn swapped(airspace: &Airspace, stops: &[Coord]) -> Option<Hint> {
    let space = airspace.space();
    let swap = |at: Coord| Coord::new(at.y, at.x);
    let covers = |at| has_zone_within(airspace, at, COVERED_M);
    let is_likelier = |&&at: &&Coord| {
        !space.holds(at) && space.holds(swap(at)) || !covers(at) && covers(swap(at))
    };
    let &stop = stops.iter().filter(|_| space == Space::Geographic).find(is_likelier)?;
    Some(Hint::Swapped(stop, swap(stop)))
}
