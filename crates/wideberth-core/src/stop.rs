//! The places that a flight is to visit, and what it does there.

use crate::{Camera, Coord};

/// A place to visit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stop {
    /// What the user calls it; may be empty.
    pub name: String,
    /// Where.
    pub at: Coord,
    /// What happens there.
    pub duty: Duty,
}

impl From<Coord> for Stop {
    fn from(at: Coord) -> Self {
        Self { at, ..Self::default() }
    }
}

/// What an aircraft does at a stop, beyond passing it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Duty {
    /// Its height there in metres, if that is not the cruise height.
    pub height_m: Option<f64>,
    /// How long it stays, in seconds: in the air, or on the ground if it lands.
    pub hold_s: f64,
    /// What its camera does.
    pub camera: Option<Camera>,
    /// Whether it lands, and takes off again.
    pub lands: bool,
}
