//! What is to be flown, and the ways in which that can be wrong.

use wideberth_core::{Coord, Space};
use wideberth_plan::moving::Vehicle;

use super::Sensor;

/// The most steps that one flight may be given.
const MOST_STEPS: f64 = 1e6;

/// Within this distance the flight's plane is true to 0.1%.
const LONGEST_TRIP_M: f64 = 200_000.0;

/// Why a flight cannot be simulated.
#[derive(Debug, thiserror::Error)]
pub enum FlightError {
    /// A number outside its range.
    #[error("the {name} must lie between {least} and {most}, not {value}")]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The least allowed.
        least: f64,
        /// The most allowed.
        most: f64,
    },
    /// A start or goal that is no position.
    #[error("the {0} is out of range\nhint: positions are LAT,LON, or X,Y in metres with --planar")]
    BadPosition(&'static str),
    /// Geographic traffic in a planar flight.
    #[error(
        "the traffic is in latitude and longitude, but the flight is planar\nhint: drop --planar"
    )]
    GeographicTraffic,
    /// Planar traffic in a geographic flight.
    #[error("the traffic is in x and y, but the flight is geographic\nhint: pass --planar")]
    PlanarTraffic,
    /// A flight that would take too long to simulate.
    #[error(
        "the flight could take {0:.0} steps, and the limit is {MOST_STEPS}\n\
         hint: shorten the trip, widen the separation, or set a smaller --time-limit"
    )]
    TooLong(f64),
    /// The camera refused its settings.
    #[error(transparent)]
    Camera(#[from] wideberth_camera::simulated::ScenarioError),
    /// The checker did not pass the path flown, so it is withheld.
    #[error("the checker refused the path flown near {0}, which is a fault in wideberth")]
    Refused(String),
    /// A filter refused what it was given.
    #[error(transparent)]
    Filter(#[from] wideberth_track::FilterError),
}

/// A flight at one height from one place to another. Units are metres and seconds.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// Whether positions are geographic or planar.
    pub space: Space,
    /// The start.
    pub from: Coord,
    /// The goal.
    pub to: Coord,
    /// The time of departure on the traffic's clock.
    pub depart_s: f64,
    /// The drone's limits.
    pub vehicle: Vehicle,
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

impl Scenario {
    /// 250 ft, which is usually taken as well clear of crewed aircraft.
    pub const VERTICAL_SEPARATION_M: f64 = 76.2;

    /// A flight that leaves at time 0, with exact reports and no limit on acceleration.
    pub fn new(space: Space, from: Coord, to: Coord, speed: f64, separation_m: f64) -> Self {
        Self {
            space,
            from,
            to,
            depart_s: 0.0,
            vehicle: Vehicle { speed, acceleration: None },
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
        self.separation_m / self.vehicle.speed
    }

    /// The time between two plans.
    pub fn step_s(&self) -> f64 {
        (self.time_scale() / 4.0).min(1.0)
    }

    /// How many steps the flight may take if its route is `length_m` long.
    pub(super) fn steps(&self, length_m: f64) -> Result<u32, FlightError> {
        let usual = 10.0 * length_m / self.vehicle.speed + 100.0 * self.time_scale();
        let to_speed = self.vehicle.acceleration.map_or(0.0, |limit| self.vehicle.speed / limit);
        let steps = (self.time_limit_s.unwrap_or(usual + 10.0 * to_speed) / self.step_s()).ceil();
        if steps > MOST_STEPS { Err(FlightError::TooLong(steps)) } else { Ok(steps as u32) }
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<(), FlightError> {
        for (name, at) in [("start", self.from), ("goal", self.to)] {
            self.space.holds(at).then_some(()).ok_or(FlightError::BadPosition(name))?;
        }
        let (noise_m, dropout, range_m) = match self.sensor {
            Sensor::Reports { noise_m, dropout } => (Some(noise_m), Some(dropout), None),
            Sensor::Camera { range_m } => (None, None, Some(range_m)),
        };
        let trip = self.space.distance(self.from, self.to);
        let settings = [
            ("speed", Some(self.vehicle.speed), 0.001, 1000.0),
            ("acceleration", self.vehicle.acceleration, 0.001, 1e6),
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
        for (name, value, least, most) in settings {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(FlightError::OutOfRange { name, value, least, most });
            }
        }
        Ok(())
    }
}
