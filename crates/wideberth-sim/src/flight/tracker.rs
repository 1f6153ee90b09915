//! Multi-object tracking: a constant-velocity Kalman filter (Kalman, 1960) for each object, and
//! its prediction.
//!
//! Times here count in the scenario's time scale, unless their names end in `_S`.

use std::collections::BTreeMap;

use wideberth_core::Point;
use wideberth_plan::moving::MovingObstacle;
use wideberth_track::{Filter, FilterError, FilterMethod, FilterSettings};

use super::give_way::Intruder;
use super::{TrackPoint, TrafficScenario};

/// How far ahead traffic is predicted, and for how long its uncertainty is let grow.
pub(super) const HORIZON: f64 = 15.0;
const GROWTH_TIME: f64 = 3.0;

/// A silent object is forgotten after this long, or after `MISSED_REPORTS` if that is longer.
pub(super) const MEMORY: f64 = 8.0;
const MISSED_REPORTS: f64 = 3.0;

/// Uncertainty starts at this share of the separation.
const LEAST_SPREAD: f64 = 0.05;

/// Uncertainty grows at the sum of these shares of the drone's speed, the object's speed, and the
/// object's velocity spread.
const GROWTH_BY_OWN_SPEED: f64 = 0.15;
const GROWTH_BY_SPEED: f64 = 0.12;
const GROWTH_BY_VELOCITY_SPREAD: f64 = 0.6;

/// Anything may turn within about `TURNING_S`, so a time scale much longer than that adds up to
/// this share of the object's speed. A crowd gets next to none of it, and an aircraft most.
const GROWTH_BY_TURNING: f64 = 1.0;
const TURNING_S: f64 = 12.0;

/// An object above or below may begin to close this much faster than it does, in metres a second.
const SUDDEN_CLIMB: f64 = 3.0;

/// It is ignored while it cannot be level within this time.
const LEVEL_WARNING: f64 = 4.0;

/// The Kalman filter's settings, in the scenario's own scale.
pub(super) fn filter_settings(scenario: &TrafficScenario) -> Result<FilterSettings, FilterError> {
    let speed = scenario.speed;
    // Even exact reports jitter, which a filter that fully trusts them would take for velocity.
    let noise = scenario.sensor.noise_m().hypot(0.01 * scenario.separation_m);
    FilterSettings::new(FilterMethod::Kalman, noise, speed / scenario.time_scale().sqrt())?
        .with_speed(5.0 * speed)
}

/// One object that has reported.
struct ObstacleTrack {
    horizontal: Filter<2>,
    vertical: Option<Filter<1>>,
    /// The longest wait so far for one of its reports. Its velocity is unknown until it has one.
    period: Option<f64>,
    /// Its velocity, smoothed over a while.
    mean_velocity: Point,
    /// How far its velocity has lately been from that.
    velocity_spread: f64,
    /// The same two of its climb rate.
    mean_climb_rate: f64,
    climb_spread: f64,
    /// Its place in the order of first reports, which the future cannot change.
    rank: usize,
}

/// Follows all the traffic.
pub(super) struct TrafficTracker {
    tracks: BTreeMap<usize, ObstacleTrack>,
    started: usize,
    settings: FilterSettings,
    noise_m: f64,
    separation_m: f64,
    vertical_separation_m: f64,
    speed: f64,
    time_scale: f64,
    /// The wait for the latest report that was not an object's first.
    usual_period: Option<f64>,
}

impl TrafficTracker {
    pub fn new(scenario: &TrafficScenario) -> Result<Self, FilterError> {
        Ok(Self {
            tracks: BTreeMap::new(),
            started: 0,
            // A report that surprises may be a swerve, and ignoring one is the greater harm.
            settings: filter_settings(scenario)?.without_gate(),
            noise_m: scenario.sensor.noise_m(),
            separation_m: scenario.separation_m,
            vertical_separation_m: scenario.vertical_separation_m,
            speed: scenario.speed,
            time_scale: scenario.time_scale(),
            usual_period: None,
        })
    }

    /// Takes a report of the object with this key.
    pub fn update(&mut self, key: usize, fix: TrackPoint) -> Result<(), FilterError> {
        let place = [fix.at.x, fix.at.y];
        let altitude_filter = |altitude| Filter::new(self.settings, fix.time, [altitude]);
        let Some(track) = self.tracks.get_mut(&key) else {
            let track = ObstacleTrack {
                horizontal: Filter::new(self.settings, fix.time, place)?,
                vertical: fix.altitude.map(altitude_filter).transpose()?,
                period: None,
                mean_velocity: Point::default(),
                velocity_spread: 0.0,
                mean_climb_rate: 0.0,
                climb_spread: 0.0,
                rank: self.started,
            };
            self.started += 1;
            self.tracks.insert(key, track);
            return Ok(());
        };
        let period = fix.time - track.horizontal.time();
        // Moving two close times to the flight's clock can round them to one.
        if period <= 0.0 {
            return Ok(());
        }
        track.horizontal.update(fix.time, place)?;
        match (&mut track.vertical, fix.altitude) {
            (Some(filter), Some(altitude)) => _ = filter.update(fix.time, [altitude])?,
            (vertical, altitude) => *vertical = altitude.map(altitude_filter).transpose()?,
        }
        let velocity = point(track.horizontal.predict(fix.time).velocity);
        if track.period.is_none() {
            (track.mean_velocity, track.velocity_spread) = (velocity, 0.1 * velocity.length());
        }
        let weight = |memory: f64| 1.0 - (-period / (memory * self.time_scale)).exp();
        track.mean_velocity = track.mean_velocity.lerp(velocity, weight(1.0));
        track.velocity_spread +=
            (velocity.distance(track.mean_velocity) - track.velocity_spread) * weight(GROWTH_TIME);
        let climb = track.vertical.as_ref().map_or(0.0, |it| it.predict(fix.time).velocity[0]);
        track.mean_climb_rate += (climb - track.mean_climb_rate) * weight(1.0);
        track.climb_spread +=
            ((climb - track.mean_climb_rate).abs() - track.climb_spread) * weight(GROWTH_TIME);
        track.period = Some(track.period.map_or(period, |longest| longest.max(period)));
        self.usual_period = Some(period);
        Ok(())
    }

    /// The predictions from `time` on, in seconds after it, for a drone at `altitude_m`. Objects
    /// long silent are forgotten.
    pub fn predict(&mut self, time: f64, altitude_m: Option<f64>) -> Vec<MovingObstacle> {
        self.tracks.retain(|_, track| {
            let period = track.period.or(self.usual_period).unwrap_or(f64::INFINITY);
            time - track.horizontal.time()
                <= (MISSED_REPORTS * period).max(MEMORY * self.time_scale)
        });
        self.ranked().filter_map(|track| self.obstacle(track, time, altitude_m)).collect()
    }

    /// Each object as of its last report, which is so many seconds old at `time`.
    pub fn intruders(&self, time: f64) -> Vec<Intruder> {
        let intruder = |track: &ObstacleTrack| {
            let reported = track.horizontal.time();
            let estimate = track.horizontal.predict(reported);
            let vertical = track.vertical.as_ref().map(|filter| filter.predict(reported));
            Intruder {
                at: point(estimate.position),
                velocity: point(estimate.velocity),
                mean_velocity: track.mean_velocity,
                velocity_spread: track.period.map_or(self.speed, |_| track.velocity_spread),
                altitude_m: vertical.as_ref().map(|it| it.position[0]),
                climb_rate: vertical.map_or(0.0, |it| it.velocity[0]),
                mean_climb_rate: track.mean_climb_rate,
                climb_spread: track.climb_spread,
                age_s: (time - reported).max(0.0),
            }
        };
        self.ranked().map(intruder).collect()
    }

    fn ranked(&self) -> impl Iterator<Item = &ObstacleTrack> {
        let mut tracks: Vec<&ObstacleTrack> = self.tracks.values().collect();
        tracks.sort_unstable_by_key(|track| track.rank);
        tracks.into_iter()
    }

    fn obstacle(
        &self,
        track: &ObstacleTrack,
        time: f64,
        own_m: Option<f64>,
    ) -> Option<MovingObstacle> {
        let estimate = track.horizontal.predict(time);
        let (age, velocity) = ((time - track.horizontal.time()).max(0.0), point(estimate.velocity));
        let turning = GROWTH_BY_TURNING * self.time_scale / (self.time_scale + TURNING_S);
        let growth = match track.period {
            Some(_) => {
                GROWTH_BY_OWN_SPEED * self.speed
                    + (GROWTH_BY_SPEED + turning) * velocity.length()
                    + GROWTH_BY_VELOCITY_SPREAD * track.velocity_spread
            }
            None => self.speed,
        };
        let growth_time = GROWTH_TIME * self.time_scale;
        let staleness = growth * age.min(growth_time.max(track.period.unwrap_or(0.0)));
        Some(MovingObstacle {
            at: point(estimate.position),
            velocity,
            separation: self.separation_m,
            spread: LEAST_SPREAD * self.separation_m + 2.0 * self.noise_m + staleness,
            growth,
            growth_time,
            from: self.level_from(track, age, own_m)?,
            until: HORIZON * self.time_scale,
        })
    }

    /// How soon the object could be level with the drone, if that is soon enough to matter.
    fn level_from(&self, track: &ObstacleTrack, age: f64, own_m: Option<f64>) -> Option<f64> {
        let (Some(own_m), Some(vertical)) = (own_m, &track.vertical) else {
            return Some(0.0);
        };
        let (floor, top) = (own_m - self.vertical_separation_m, own_m + self.vertical_separation_m);
        let estimate = vertical.predict(vertical.time());
        let (altitude, climb) = (estimate.position[0], estimate.velocity[0]);
        let (gap, closing) =
            if altitude > top { (altitude - top, -climb) } else { (floor - altitude, climb) };
        let gap = gap - 0.2 * (top - floor) - 2.0 * self.noise_m;
        let soonest = gap / (closing.max(0.0) + SUDDEN_CLIMB) - age;
        (soonest < LEVEL_WARNING * self.time_scale).then_some(soonest.max(0.0))
    }
}

fn point([x, y]: [f64; 2]) -> Point {
    Point::new(x, y)
}
