//! The traffic as it truly moves: straight from each recorded position to the next.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Gnomonic, Point};
use wideberth_formats::tracks::{PositionReport, Recording, Traffic};

use super::scenario::within;
use super::{Result, SimulationWarning, TrafficScenario};

/// The planners were measured to cope with a braking distance of up to about this many separations.
const NIMBLE_BRAKING: f64 = 3.0;

/// Where an object was at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackPoint {
    /// Seconds after the drone's departure.
    pub time: f64,
    /// The place in the flight's plane.
    pub at: Point,
    /// The altitude, if it is known.
    pub altitude: Option<f64>,
}

impl TrackPoint {
    /// The fix at `time` on the way to `next`.
    pub(super) fn toward(&self, next: &Self, time: f64) -> Self {
        let span = next.time - self.time;
        let share = if span > 0.0 { (time - self.time) / span } else { 0.0 };
        let altitude = self.altitude.zip(next.altitude).map(|(a, b)| a + (b - a) * share);
        Self { time, at: self.at.lerp(next.at, share), altitude }
    }
}

/// The ground truth of one object, which exists from its first fix to its last.
#[derive(Clone, Debug)]
pub struct TrueTrack {
    /// Its name.
    pub id: String,
    /// Its fixes, in order of time.
    pub fixes: Vec<TrackPoint>,
}

impl TrueTrack {
    /// `recording` in the plane of `projection`, on a clock that reads 0 at `depart_s`.
    pub fn new(recording: &Recording, projection: &Gnomonic, depart_s: f64) -> Self {
        let fix = |report: &PositionReport| TrackPoint {
            time: report.time_s - depart_s,
            at: projection.project(report.at),
            altitude: report.alt_m,
        };
        Self { id: recording.id.clone(), fixes: recording.reports.iter().map(fix).collect() }
    }

    /// Where it is at `time`, if it exists then.
    pub fn at(&self, time: f64) -> Option<TrackPoint> {
        let index = self.fixes.partition_point(|fix| fix.time < time);
        let next = self.fixes.get(index)?;
        if next.time == time {
            return Some(*next);
        }
        Some(self.fixes[index.checked_sub(1)?].toward(next, time))
    }

    /// Its fixes from `first` to `last`, cut at those times.
    pub fn between(&self, first: f64, last: f64) -> Vec<TrackPoint> {
        let after = self.fixes.partition_point(|fix| fix.time <= first);
        let inside = self.fixes[after..].iter().copied().take_while(|fix| fix.time < last);
        self.at(first).into_iter().chain(inside).chain(self.at(last)).collect()
    }
}

/// The times of the first and the last report, if there are any.
pub fn time_span(traffic: &Traffic) -> Option<(f64, f64)> {
    let ends =
        traffic.recordings.iter().filter_map(|one| one.reports.first().zip(one.reports.last()));
    ends.map(|(first, last)| (first.time_s, last.time_s))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// What may surprise the user about a flight through `traffic` of `duration_s`.
pub(super) fn warnings(
    scenario: &TrafficScenario,
    traffic: &Traffic,
    duration_s: f64,
) -> Vec<SimulationWarning> {
    use SimulationWarning::*;
    let (depart_s, end_s) = (scenario.depart_s, scenario.depart_s + duration_s);
    let time = time_span(traffic).map_or(Some(NoReports), |(first, last)| {
        (last < depart_s || first > end_s).then_some(OtherTime(depart_s, first, last))
    });
    let braking_m = scenario.speed * scenario.braking_s(scenario.speed) / 2.0;
    let is_sluggish = braking_m > NIMBLE_BRAKING * scenario.separation_m;
    let mut reports = traffic.recordings.iter().flat_map(|one| &one.reports);
    let altitude = match scenario.altitude_m {
        None => reports.any(|report| report.alt_m.is_some()).then_some(NoOwnAltitude),
        Some(_) => reports.any(|report| report.alt_m.is_none()).then_some(NoTrafficAltitude),
    };
    [time, is_sluggish.then_some(LongBraking(braking_m)), altitude].into_iter().flatten().collect()
}

/// `count` made-up objects that cross the scenario's straight line on gentle curves, each at
/// about the time when the drone would be there. They follow from the scenario's seed.
pub fn crossing_traffic(scenario: &TrafficScenario, count: usize) -> Result<Traffic> {
    const REPORTS_EACH_WAY: f64 = 400.0;
    scenario.check()?;
    within("number of generated objects", count as f64, 0.0, 1000.0)?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(scenario.seed);
    let projection = Gnomonic::new(scenario.space, scenario.from);
    let (from, to, speed) =
        (projection.project(scenario.from), projection.project(scenario.to), scenario.speed);
    let trip_s = (from.distance(to) / speed).max(10.0 * scenario.time_scale());
    let period = (2.0 * scenario.step_s()).max(1.5 * trip_s / REPORTS_EACH_WAY);
    let each_way = (1.5 * trip_s / period) as i32;
    let recordings = (1..=count).map(|number| {
        let share = rng.random_range(0.25..0.85);
        let meets_s = scenario.depart_s + trip_s * (share + rng.random_range(-0.08..0.08));
        let heading = rng.random_range(0.0..TAU);
        let pace = speed * rng.random_range(0.4..1.0);
        let turn_rate = rng.random_range(0.2..1.0) / trip_s * if rng.random() { 1.0 } else { -1.0 };
        let radial =
            |after: f64| Point::from_angle(heading + turn_rate * after) * (pace / turn_rate);
        let reports = (-each_way..=each_way).map(|step| {
            let after = f64::from(step) * period;
            let at = projection.unproject(from.lerp(to, share) + radial(after) - radial(0.0));
            PositionReport { time_s: meets_s + after, at, alt_m: scenario.altitude_m }
        });
        Recording { id: format!("made-up {number}"), reports: reports.collect() }
    });
    Ok(Traffic { space: scenario.space, recordings: recordings.collect(), warnings: Vec::new() })
}
