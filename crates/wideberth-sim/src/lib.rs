//! Closed-loop flight among moving obstacles for wideberth.

pub mod compare;
pub mod flight;
mod method;
mod policy;
mod potential_field;
pub mod square;

pub use method::{Controller, MovingMethod};
pub use policy::{Action, Circle, Observation, Policy, RAY_DIRECTIONS, RAYS, SCAN_RANGE};
pub use potential_field::PotentialField;
