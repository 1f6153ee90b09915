//! The traffic as it truly moves: straight from each recorded position to the next.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Gnomonic, Point};
use wideberth_formats::tracks::{PositionReport, Recording, Traffic};

use super::Scenario;

/// The planners were measured to cope with a braking distance of up to about this many separations.
const NIMBLE_BRAKING: f64 = 3.0;

/// Where an object was at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fix {
    /// Seconds after the drone's departure.
    pub time: f64,
    /// The place in the flight's plane.
    pub at: Point,
    /// The altitude, if it is known.
    pub altitude: Option<f64>,
}

impl Fix {
    /// The fix at `time` on the way to `next`.
    pub(super) fn toward(&self, next: &Self, time: f64) -> Self {
        let span = next.time - self.time;
        let share = if span > 0.0 { (time - self.time) / span } else { 0.0 };
        let altitude = self.altitude.zip(next.altitude).map(|(a, b)| a + (b - a) * share);
        Self { time, at: self.at.lerp(next.at, share), altitude }
    }
}

/// One object, which exists from its first fix to its last.
#[derive(Clone, Debug)]
pub struct Track {
    /// Its name.
    pub id: String,
    /// Its fixes, in order of time.
    pub fixes: Vec<Fix>,
}

impl Track {
    /// `recording` in the plane of `frame`, on a clock that reads 0 at `depart_s`.
    pub fn new(recording: &Recording, frame: &Gnomonic, depart_s: f64) -> Self {
        let fix = |report: &PositionReport| Fix {
            time: report.time_s - depart_s,
            at: frame.project(report.at),
            altitude: report.alt_m,
        };
        Self { id: recording.id.clone(), fixes: recording.reports.iter().map(fix).collect() }
    }

    /// Where it is at `time`, if it exists then.
    pub fn at(&self, time: f64) -> Option<Fix> {
        let index = self.fixes.partition_point(|fix| fix.time < time);
        let next = self.fixes.get(index)?;
        if next.time == time {
            return Some(*next);
        }
        Some(self.fixes[index.checked_sub(1)?].toward(next, time))
    }

    /// Its fixes from `first` to `last`, cut at those times.
    pub fn between(&self, first: f64, last: f64) -> Vec<Fix> {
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
pub(super) fn warnings(scenario: &Scenario, traffic: &Traffic, duration_s: f64) -> Vec<String> {
    let mut warnings = Vec::new();
    let (depart_s, end_s) = (scenario.depart_s, scenario.depart_s + duration_s);
    match time_span(traffic) {
        None => warnings.push("the traffic holds no reports".to_owned()),
        Some((first, last)) if last < depart_s || first > end_s => warnings.push(format!(
            "the flight leaves at {depart_s} s and meets none of the traffic, which runs from {first} to {last} s"
        )),
        Some(_) => {}
    }
    let braking_m = scenario.vehicle.braking(Point::new(scenario.vehicle.speed, 0.0)).length();
    if braking_m > NIMBLE_BRAKING * scenario.separation_m {
        warnings.push(format!(
            "the drone needs {braking_m:.0} m to stop, too far to dodge well at this separation\n\
             hint: lower --speed, or widen --separation"
        ));
    }
    let mut reports = traffic.recordings.iter().flat_map(|one| &one.reports);
    match scenario.altitude_m {
        None if reports.any(|report| report.alt_m.is_some()) => {
            warnings
                .push("without --altitude, all traffic counts as level with the drone".to_owned());
        }
        Some(_) if reports.any(|report| report.alt_m.is_none()) => {
            warnings.push("traffic without an altitude counts as level with the drone".to_owned());
        }
        _ => {}
    }
    warnings
}

/// `count` made-up objects that cross the scenario's straight line on gentle curves, each at
/// about the time when the drone would be there. They follow from the scenario's seed.
pub fn crossing_traffic(scenario: &Scenario, count: usize) -> Result<Traffic, super::FlightError> {
    const MOST: f64 = 1000.0;
    const REPORTS_EACH_WAY: f64 = 400.0;
    scenario.check()?;
    if count as f64 > MOST {
        let (name, value) = ("number of generated objects", count as f64);
        return Err(super::FlightError::OutOfRange { name, value, least: 0.0, most: MOST });
    }
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(scenario.seed);
    let frame = Gnomonic::new(scenario.space, scenario.from);
    let (from, to, speed) =
        (frame.project(scenario.from), frame.project(scenario.to), scenario.vehicle.speed);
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
            let at = frame.unproject(from.lerp(to, share) + radial(after) - radial(0.0));
            PositionReport { time_s: meets_s + after, at, alt_m: scenario.altitude_m }
        });
        Recording { id: format!("made-up {number}"), reports: reports.collect() }
    });
    Ok(Traffic { space: scenario.space, recordings: recordings.collect(), warnings: Vec::new() })
}
