//! A simulated pan and tilt camera on a rocking platform, which keeps another aircraft in view.
//!
//! [`Watch`] runs the whole loop on rendered frames. [`RangeCamera`] is a cheaper model, for
//! flights among many obstacles.

mod mount;
mod range;
mod scenario;
mod scene;
#[cfg(test)]
mod tests;
mod watch;

pub use range::{Obstacle, RangeCamera, RangeSettings};
pub use scenario::{FRAME_RATE, FRAME_SIZE, Scenario, ScenarioError};
pub use watch::{Mode, Shot, Summary, Watch};
