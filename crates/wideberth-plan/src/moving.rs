//! Planning among moving obstacles. Times are seconds from the moment of planning.

mod hazard;
mod lattice;
mod obstacle;
mod risk;
mod sipp;
mod space_time;
#[cfg(test)]
mod tests;
mod trajectory;

pub use hazard::Hazard;
pub use obstacle::MovingObstacle;
pub(crate) use risk::least_risk;
pub use sipp::earliest_arrival;
pub use space_time::{LocalPlan, SpaceTime};
pub use trajectory::{TimedPoint, Trajectory};
use wideberth_core::Point;

/// Whether the straight leg between two points is clear of everything that stands still.
pub type IsClear<'a> = &'a dyn Fn(Point, Point) -> bool;

/// `vector`, shortened to `length` if it is longer.
pub fn at_most(vector: Point, length: f64) -> Point {
    if vector.length_squared() > length * length { vector.unit() * length } else { vector }
}

/// All that a planner knows at one moment.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// Where the vehicle is.
    pub position: Point,
    /// The guide path: the corners of a route round the static zones. The last is the goal.
    pub guide: &'a [Point],
    /// The other traffic.
    pub obstacles: &'a [MovingObstacle],
    /// The static zones.
    pub is_clear: IsClear<'a>,
}

impl Situation<'_> {
    /// The discs to keep out of at `inflation`, for a vehicle that flies at `speed`.
    pub fn hazards(&self, inflation: f64, speed: f64) -> Vec<Hazard> {
        let near =
            self.obstacles.iter().filter(|obstacle| obstacle.is_within_reach(self.position, speed));
        near.flat_map(|obstacle| obstacle.hazards(inflation, self.position)).collect()
    }
}
