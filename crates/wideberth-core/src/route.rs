//! Routes, and the legs that the checker follows.

use crate::{Coord, Space};

/// A point of a planned flight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    /// Where.
    pub at: Coord,
    /// Metres above the take-off point.
    pub height_m: f64,
    /// Metres above mean sea level, where the ground's height is known.
    pub amsl_m: Option<f64>,
    /// Seconds from the first waypoint.
    pub time_s: f64,
    /// The speed of the leg that ends here, where a climb or descent holds it below the cruise speed.
    pub speed_mps: Option<f64>,
}

/// A flight that climbs straight up to its first waypoint and lands straight down from its last.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// What the waypoints' positions mean.
    pub space: Space,
    /// Start to goal, at flight height.
    pub waypoints: Vec<Waypoint>,
    /// Cruise speed, in metres a second.
    pub speed_mps: f64,
}

impl Route {
    /// The length over the ground, in metres.
    pub fn length_m(&self) -> f64 {
        self.waypoints
            .windows(2)
            .fold(0.0, |sum, pair| sum + self.space.distance(pair[0].at, pair[1].at))
    }

    /// Seconds from the first waypoint to the last.
    pub fn duration_s(&self) -> f64 {
        self.waypoints.last().map_or(0.0, |last| last.time_s)
    }
}

/// A route that the checker has passed. Nothing else makes one, and the writers take nothing else.
#[derive(Clone, Debug)]
pub struct CheckedRoute {
    pub(crate) route: Route,
}

impl CheckedRoute {
    /// The route.
    pub fn route(&self) -> &Route {
        &self.route
    }
}

/// The height of a vehicle, with its reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Altitude {
    /// Metres above the take-off point.
    AboveHome(f64),
    /// Metres above mean sea level.
    AboveSea(f64),
    /// Metres above the ground below.
    AboveGround(f64),
}

impl Altitude {
    /// The number, without its reference.
    pub const fn metres(self) -> f64 {
        let (Self::AboveHome(metres) | Self::AboveSea(metres) | Self::AboveGround(metres)) = self;
        metres
    }

    /// The altitude `share` of the way to `other`, or this one if their references differ.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let metres = self.metres() + (other.metres() - self.metres()) * share;
        match (self, other) {
            (Self::AboveHome(_), Self::AboveHome(_)) => Self::AboveHome(metres),
            (Self::AboveSea(_), Self::AboveSea(_)) => Self::AboveSea(metres),
            (Self::AboveGround(_), Self::AboveGround(_)) => Self::AboveGround(metres),
            _ => self,
        }
    }
}

/// A position in the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fix {
    /// Where.
    pub at: Coord,
    /// How high.
    pub altitude: Altitude,
}

/// One straight piece of a flight. Take-off and landing are legs with both ends at one position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// Where it begins.
    pub from: Fix,
    /// Where it ends.
    pub to: Fix,
    /// How far the vehicle may stray from the line, in metres: a loiter's radius, else 0.
    pub spread_m: f64,
}
