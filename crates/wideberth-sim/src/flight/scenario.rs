//! What is to be flown.

use wideberth_core::{Coord, Point, Space};
use wideberth_plan::moving::Trajectory;

use super::{Result, Sensor, SimulationError};

/// The most steps that one flight may be given.
pub(super) const MOST_STEPS: f64 = 1e6;

/// Within this distance the flight's plane is true to 0.1%.
const LONGEST_TRIP_M: f64 = 200_000.0;

/// The wind may have at most this share of the drone's speed.
const STRONGEST_WIND: f64 = 0.9;

/// The altitudes between which a drone may give way, on the traffic's datum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AltitudeBand {
    /// The lowest.
    pub floor_m: f64,
    /// The highest.
    pub ceiling_m: f64,
    /// How fast the drone climbs and descends, in metres a second.
    pub climb_rate: f64,
}

impl AltitudeBand {
    /// A usual climb rate for a multirotor.
    pub const CLIMB_RATE: f64 = 3.0;

    /// The band with the limits that are given, if any is. The other is `altitude_m`.
    pub fn about(
        altitude_m: f64,
        floor_m: Option<f64>,
        ceiling_m: Option<f64>,
        climb_rate: f64,
    ) -> Option<Self> {
        floor_m.or(ceiling_m)?;
        let [floor_m, ceiling_m] = [floor_m, ceiling_m].map(|limit| limit.unwrap_or(altitude_m));
        Some(Self { floor_m, ceiling_m, climb_rate })
    }
}

/// A flight from one place to another. Units are metres and seconds.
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
    /// The drone's top speed through the air.
    pub speed: f64,
    /// Its largest acceleration. Without one it turns on the spot.
    pub acceleration: Option<f64>,
    /// The horizontal distance to keep from all traffic.
    pub separation_m: f64,
    /// Traffic this far above or below is clear at any horizontal distance.
    pub vertical_separation_m: f64,
    /// The drone's altitude, on the traffic's datum. Without it all traffic counts as level.
    pub altitude_m: Option<f64>,
    /// Where `space-time` may climb or descend to give way. Without it the drone holds its altitude.
    pub band: Option<AltitudeBand>,
    /// The air's velocity, east and north.
    pub wind: Point,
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
            band: None,
            wind: Point::default(),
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

    /// The speed over the ground that the drone can hold on every course.
    pub(super) fn sure_speed(&self) -> f64 {
        self.speed - self.wind.length()
    }

    /// Its top speed over the ground along the unit vector `course`: the wind triangle.
    pub fn ground_speed(&self, course: Point) -> f64 {
        self.wind.dot(course) + (self.speed.powi(2) - self.wind.cross(course).powi(2)).sqrt()
    }

    /// Adds legs through `corners` to `trajectory`, each at the top speed over the ground.
    pub(super) fn fly_on(&self, trajectory: &mut Trajectory, corners: &[Point]) {
        for &corner in corners {
            trajectory.fly_on(&[corner], self.ground_speed((corner - trajectory.end().at).unit()));
        }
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
        let usual = 10.0 * length_m / self.sure_speed() + 100.0 * self.time_scale();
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
        if self.band.is_some() && self.altitude_m.is_none() {
            return Err(SimulationError::BandWithoutAltitude);
        }
        let altitude_m = self.altitude_m.unwrap_or_default();
        let trip = self.space.distance(self.from, self.to);
        let settings = [
            ("speed", Some(self.speed), 0.001, 1000.0),
            ("acceleration", self.acceleration, 0.001, 1e6),
            ("separation", Some(self.separation_m), 0.001, 1e5),
            ("vertical separation", Some(self.vertical_separation_m), 0.001, 1e5),
            ("altitude", self.altitude_m, -1e5, 1e5),
            ("wind's speed", Some(self.wind.length()), 0.0, STRONGEST_WIND * self.speed),
            ("lowest altitude", self.band.map(|band| band.floor_m), -1e5, altitude_m),
            ("highest altitude", self.band.map(|band| band.ceiling_m), altitude_m, 1e5),
            ("climb rate", self.band.map(|band| band.climb_rate), 0.001, 1000.0),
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
