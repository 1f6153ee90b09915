//! What the aircraft can do, and the wind that it flies in.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Battery, Coord, Point, Space};

/// The sideways acceleration of a turn banked at 30°, in m/s².
const USUAL_TURN_MPS2: f64 = 5.66;

/// How an aircraft stays up, which decides how it takes off, turns, waits and lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Airframe {
    /// A multirotor or helicopter: it climbs and lands vertically, and hovers.
    Rotor,
    /// A fixed wing: it climbs out and lands on slopes, and circles to wait.
    Wing,
    /// It takes off and lands as a rotor, and cruises as a wing.
    Vtol,
}

impl Airframe {
    /// The airframe of a MAVLink `MAV_TYPE`, unless that is generic or does not fly a mission.
    pub const fn from_mav_type(kind: u8) -> Option<Self> {
        match kind {
            1 => Some(Self::Wing),
            2..=4 | 13..=15 | 29 | 35 | 43 => Some(Self::Rotor),
            19..=25 => Some(Self::Vtol),
            _ => None,
        }
    }

    /// Whether it cruises on wings, so that it cannot slow down for a corner or a climb.
    pub const fn has_wings(self) -> bool {
        !matches!(self, Self::Rotor)
    }
}

/// A word that names no airframe.
#[derive(Debug, thiserror::Error)]
#[error("expected rotor, wing or vtol")]
pub struct UnknownAirframe;

impl FromStr for Airframe {
    type Err = UnknownAirframe;

    fn from_str(word: &str) -> Result<Self, UnknownAirframe> {
        let mut all = [Self::Rotor, Self::Wing, Self::Vtol].into_iter();
        all.find(|airframe| airframe.to_string().eq_ignore_ascii_case(word.trim()))
            .ok_or(UnknownAirframe)
    }
}

impl TryFrom<String> for Airframe {
    type Error = UnknownAirframe;

    fn try_from(word: String) -> Result<Self, UnknownAirframe> {
        word.parse()
    }
}

impl fmt::Display for Airframe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rotor => "rotor",
            Self::Wing => "wing",
            Self::Vtol => "VTOL",
        })
    }
}

/// A family of autopilots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Autopilot {
    /// ArduCopter and ArduPlane.
    ArduPilot,
    /// PX4.
    Px4,
    /// DJI's, through its own apps or Litchi.
    Dji,
}

impl fmt::Display for Autopilot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ArduPilot => "ArduPilot",
            Self::Px4 => "PX4",
            Self::Dji => "DJI",
        })
    }
}

/// An aircraft's limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vehicle {
    /// Its kind, if the user has said.
    pub airframe: Option<Airframe>,
    /// The airspeed that it can hold, in metres a second.
    pub speed_mps: f64,
    /// The fastest climb, in metres a second.
    pub climb_mps: f64,
    /// The fastest descent, in metres a second.
    pub descent_mps: f64,
    /// The longest flight, in seconds.
    pub endurance_s: Option<f64>,
    /// Its battery.
    pub battery: Option<Battery>,
    /// The share of the endurance and of the battery that must be left on landing.
    pub reserve: f64,
    /// The tightest turn on wings at that airspeed, in metres. It implies wings.
    pub turn_radius_m: Option<f64>,
}

impl Default for Vehicle {
    /// ArduCopter's speed and rates.
    fn default() -> Self {
        Self {
            airframe: None,
            speed_mps: 10.0,
            climb_mps: 2.5,
            descent_mps: 1.5,
            endurance_s: None,
            battery: None,
            reserve: 0.0,
            turn_radius_m: None,
        }
    }
}

impl Vehicle {
    /// The airframe that flies a plan which was made for `planned`, if anything tells.
    pub fn airframe_for(&self, planned: Option<Airframe>) -> Option<Airframe> {
        match (self.airframe, self.turn_radius_m) {
            (None, Some(_)) if planned != Some(Airframe::Vtol) => Some(Airframe::Wing),
            (stated, _) => stated.or(planned),
        }
    }

    /// Whether the user has said that it cruises on wings.
    pub fn has_wings(&self) -> bool {
        self.airframe_for(None).is_some_and(Airframe::has_wings)
    }

    /// The radius of its turns on wings at `speed_mps`, in metres.
    pub fn turn_radius_at(&self, speed_mps: f64) -> f64 {
        let stated = |radius_m: f64| radius_m * (speed_mps / self.speed_mps).powi(2);
        self.turn_radius_m.map_or(speed_mps * speed_mps / USUAL_TURN_MPS2, stated)
    }

    /// The least time in which it can rise by `rise_m`, or sink if that is negative.
    pub fn climb_time_s(&self, rise_m: f64) -> f64 {
        (rise_m / self.climb_mps).max(-rise_m / self.descent_mps)
    }
}

/// A steady wind. JSON gives it as its direction and its speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Wind {
    /// Where it blows from, in degrees clockwise from north.
    pub from_deg: f64,
    /// In metres a second.
    pub speed_mps: f64,
}

impl From<[f64; 2]> for Wind {
    fn from([from_deg, speed_mps]: [f64; 2]) -> Self {
        Self { from_deg, speed_mps }
    }
}

impl From<Wind> for [f64; 2] {
    fn from(wind: Wind) -> Self {
        [wind.from_deg, wind.speed_mps]
    }
}

impl Wind {
    /// The air's velocity, east and north.
    pub fn velocity(self) -> Point {
        -Point::from_bearing(self.from_deg) * self.speed_mps
    }

    /// The speed over the ground along the leg from `from` to `to`, by its heading halfway.
    /// It is not above 0 if `airspeed_mps` cannot hold that course.
    pub fn ground_speed_mps(self, airspeed_mps: f64, space: Space, from: Coord, to: Coord) -> f64 {
        if self.speed_mps == 0.0 || from == to {
            return airspeed_mps;
        }
        let course = Point::from_bearing(space.bearing(space.along(from, to, 0.5), to));
        let (tail, cross) = (self.velocity().dot(course), self.velocity().cross(course));
        let forward_squared = airspeed_mps * airspeed_mps - cross * cross;
        if forward_squared < 0.0 { 0.0 } else { tail + forward_squared.sqrt() }
    }
}
