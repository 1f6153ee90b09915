//! Closed-loop flight among moving obstacles for wideberth.

pub mod compare;
pub mod flight;
mod method;
mod policy;
pub mod square;

pub use method::{Controller, MovingMethod};
pub use policy::{Action, Circle, Observation, Policy, RAYS, SCAN_RANGE};
