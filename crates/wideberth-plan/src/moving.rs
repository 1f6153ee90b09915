//! Planning among moving obstacles. Times are seconds from the moment of planning.

mod hazard;
mod lattice;
mod mover;
mod room;
mod search;
mod space_time;
#[cfg(test)]
mod tests;
mod trajectory;

pub use hazard::Hazard;
pub use mover::Mover;
pub use room::most_room;
pub use search::earliest_arrival;
pub use space_time::{Plan, SpaceTime};
pub use trajectory::{Stamp, Trajectory};
use wideberth_core::Point;

/// Whether the straight leg between two points is clear of everything that stands still.
pub type IsClear<'a> = &'a dyn Fn(Point, Point) -> bool;

/// What a vehicle can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vehicle {
    /// Top speed, in metres a second.
    pub speed: f64,
    /// The largest change of velocity, in metres a second squared. `None` turns on the spot.
    pub acceleration: Option<f64>,
}

impl Vehicle {
    /// The velocity nearest to `wish` that can be reached from `velocity` in `seconds`.
    pub fn steer(&self, velocity: Point, wish: Point, seconds: f64) -> Point {
        let wish = at_most(wish, self.speed);
        self.acceleration.map_or(wish, |limit| velocity + at_most(wish - velocity, limit * seconds))
    }

    /// The way covered while braking from `velocity`.
    pub fn braking(&self, velocity: Point) -> Point {
        velocity * self.acceleration.map_or(0.0, |limit| velocity.length() / (2.0 * limit))
    }
}

/// `vector`, shortened to `length` if it is longer.
pub fn at_most(vector: Point, length: f64) -> Point {
    if vector.length_squared() > length * length { vector.unit() * length } else { vector }
}

/// All that a planner knows at one moment.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// Where the vehicle is.
    pub position: Point,
    /// The corners of a route from here round the static zones. The last is the goal.
    pub guide: &'a [Point],
    /// The other traffic.
    pub movers: &'a [Mover],
    /// The static zones.
    pub is_clear: IsClear<'a>,
}

impl Situation<'_> {
    /// The discs to keep out of at `caution`, from the movers that a vehicle at `speed` can meet.
    pub fn hazards(&self, caution: f64, speed: f64) -> Vec<Hazard> {
        let near = self.movers.iter().filter(|mover| mover.is_within_reach(self.position, speed));
        near.flat_map(|mover| mover.hazards(caution, self.position)).collect()
    }
}
