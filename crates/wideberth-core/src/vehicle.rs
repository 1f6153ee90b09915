//! What the aircraft can do, and the wind that it flies in.

use serde::{Deserialize, Serialize};

use crate::{Coord, Point, Space};

/// How an aircraft stays up, which decides how it takes off, turns, waits and lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
}

/// An aircraft's limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vehicle {
    /// Cruise airspeed, in metres a second.
    pub speed_mps: f64,
    /// The fastest climb, in metres a second.
    pub climb_mps: f64,
    /// The fastest descent, in metres a second.
    pub descent_mps: f64,
    /// The longest flight, in seconds.
    pub endurance_s: Option<f64>,
    /// The tightest turn in still air, in metres. 0 means that it can stop and hover.
    pub turn_radius_m: f64,
}

impl Default for Vehicle {
    fn default() -> Self {
        Self {
            speed_mps: 10.0,
            climb_mps: 3.0,
            descent_mps: 2.0,
            endurance_s: None,
            turn_radius_m: 0.0,
        }
    }
}

impl Vehicle {
    /// Whether it must keep flying forward, so that it cannot slow down for a climb.
    pub fn is_fixed_wing(&self) -> bool {
        self.turn_radius_m > 0.0
    }

    /// The least time in which it can rise by `rise_m`, or sink if that is negative.
    pub fn climb_time_s(&self, rise_m: f64) -> f64 {
        (rise_m / self.climb_mps).max(-rise_m / self.descent_mps)
    }
}

/// A steady wind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wind {
    /// Where it blows from, in degrees clockwise from north.
    pub from_deg: f64,
    /// In metres a second.
    pub speed_mps: f64,
}

impl Wind {
    /// The air's velocity, east and north.
    pub fn velocity(self) -> Point {
        -Point::from_bearing(self.from_deg) * self.speed_mps
    }

    /// The speed over the ground along the leg from `from` to `to`, by its heading halfway.
    /// It is not above 0 if `airspeed_mps` cannot hold that course.
    pub fn ground_speed_mps(self, airspeed_mps: f64, space: Space, from: Coord, to: Coord) -> f64 {
        if self.speed_mps == 0.0 {
            return airspeed_mps;
        }
        let course = Point::from_bearing(space.bearing(space.along(from, to, 0.5), to));
        let (tail, cross) = (self.velocity().dot(course), self.velocity().cross(course));
        let forward_squared = airspeed_mps * airspeed_mps - cross * cross;
        if forward_squared < 0.0 { 0.0 } else { tail + forward_squared.sqrt() }
    }
}
