//! The exact, RRT and space-time planners of wideberth.

pub mod caution;
pub mod exact;
mod flat_zone;
mod flight;
pub mod moving;
mod obstacle_map;
mod obstacles;
pub mod order;
mod planner;
mod point_set;
pub mod rrt;
pub mod shorten;
pub mod survey;
pub mod tour;
mod triangulation;

pub use exact::Exact;
pub use flight::{Cruise, Diversion, Flight, NoRoute, Planning, Turnpoint};
pub use obstacle_map::{ObstacleMap, Segment};
pub use obstacles::Obstacles;
pub use planner::{Failure, Planner};
