//! What is to be flown.

use wideberth_core::{Coord, Space};

use super::{Result, Sensor, SimulationError};

/// The most steps that one flight may be given.
pub(super) const MOST_STEPS: f64 = 1e6;

/// Within this distance the flight's plane is true to 0.1%.
const LONGEST_TRIP_M: f64 = 200_000.0;

/// A flight at one altitude from one place to another. Units are metres and seconds.
#[derive(Clone, Debug)]
pub struct TrafficScenario {
    /// Whether positions are geographic or planar.
    pub space: Space,
    /// The start.
    pub from: Coord,
    /// The goal.
    pub to: Coord,
    /// The time of departure on the traffic's clock.
    pub depart_s: f64,
    /// The drone's top speed.
    pub speed: f64,
    /// Its largest acceleration. Without one it turns on the spot.
    pub acceleration: Option<f64>,
    /// The horizontal distance to keep from all traffic.
    pub separation_m: f64,
    /// Traffic this far above or below is clear at any horizontal distance.
    pub vertical_separation_m: f64,
    /// The drone's altitude, on the traffic's datum. Without it all traffic counts as level.
    pub altitude_m: Option<f64>,
    /// When to give up, from departure. The default is ten times what the route takes unhindered,
    /// plus the time to fly 100 separations.
    pub time_limit_s: Option<f64>,
    /// How the drone learns of the traffic.
    pub sensor: Sensor,
    /// Seeds the sensor's errors and the random trees.
    pub seed: u64,
}

impl TrafficScenario {
    /// 250 ft, which is usually taken as well clear of crewed aircraft.
    pub const VERTICAL_SEPARATION_M: f64 = 76.2;

    /// A flight that leaves at time 0, with exact reports and no limit on acceleration.
    pub fn new(space: Space, from: Coord, to: Coord, speed: f64, separation_m: f64) -> Self {
        Self {
            space,
            from,
            to,
            depart_s: 0.0,
            speed,
            acceleration: None,
            separation_m,
            vertical_separation_m: Self::VERTICAL_SEPARATION_M,
            altitude_m: None,
            time_limit_s: None,
            sensor: Sensor::EXACT,
            seed: 0,
        }
    }

    /// The time taken to fly one separation. The planners' horizons are multiples of it, so one
    /// set of constants serves a crowd at 0.6 m and aircraft at 600 m.
    pub(super) fn time_scale(&self) -> f64 {
        self.separation_m / self.speed
    }

    /// The time that braking from `speed` takes.
    pub(super) fn braking_s(&self, speed: f64) -> f64 {
        self.acceleration.map_or(0.0, |limit| speed / limit)
    }

    /// The time between two plans.
    pub fn step_s(&self) -> f64 {
        (self.time_scale() / 4.0).min(1.0)
    }

    /// How many steps the flight may take if its route is `length_m` long.
    pub(super) fn steps(&self, length_m: f64) -> Result<u32> {
        let usual = 10.0 * length_m / self.speed + 100.0 * self.time_scale();
        let to_speed = self.braking_s(self.speed);
        let steps = (self.time_limit_s.unwrap_or(usual + 10.0 * to_speed) / self.step_s()).ceil();
        if steps > MOST_STEPS { Err(SimulationError::TooLong(steps)) } else { Ok(steps as u32) }
    }

    /// Refuses settings that are out of range.
    pub(super) fn check(&self) -> Result<()> {
        for (name, at) in [("start", self.from), ("goal", self.to)] {
            self.space.holds(at).then_some(()).ok_or(SimulationError::BadPosition(name))?;
        }
        let (noise_m, dropout, range_m) = match self.sensor {
            Sensor::Reports { noise_m, dropout } => (Some(noise_m), Some(dropout), None),
            Sensor::Camera { range_m } => (None, None, Some(range_m)),
        };
        let trip = self.space.distance(self.from, self.to);
        let settings = [
            ("speed", Some(self.speed), 0.001, 1000.0),
            ("acceleration", self.acceleration, 0.001, 1e6),
            ("separation", Some(self.separation_m), 0.001, 1e5),
            ("vertical separation", Some(self.vertical_separation_m), 0.001, 1e5),
            ("altitude", self.altitude_m, -1e5, 1e5),
            ("departure time", Some(self.depart_s), -1e11, 1e11),
            ("time limit", self.time_limit_s, 0.001, 1e7),
            ("noise", noise_m, 0.0, 1e5),
            ("drop-out rate", dropout, 0.0, 1.0),
            ("camera's range", range_m, 0.001, 1e7),
            ("trip's length in metres", Some(trip.round()), 0.0, LONGEST_TRIP_M),
        ];
        settings.into_iter().try_for_each(|(name, value, least, most)| {
            value.map_or(Ok(()), |value| within(name, value, least, most))
        })
    }
}

/// Refuses a `value` outside its limits.
pub(crate) fn within(name: &'static str, value: f64, least: f64, most: f64) -> Result<()> {
    let error = SimulationError::OutOfRange(name, value, least, most);
    (least..=most).contains(&value).then_some(()).ok_or(error)
}
