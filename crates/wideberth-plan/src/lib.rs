//! The exact, RRT and space-time planners of wideberth.

pub mod caution;
pub mod exact;
mod field;
mod flight;
pub mod moving;
mod obstacles;
mod planner;
pub mod rrt;
pub mod shorten;

pub use exact::Exact;
pub use field::{ObstacleMap, Segment};
pub use flight::{Cruise, NoRoute, Planning};
pub use obstacles::Obstacles;
pub use planner::{Failure, Planner};
