//! A simulated pan and tilt camera on a rocking platform, which keeps another aircraft in view.
//!
//! [`TrackingLoop`] runs the whole loop on rendered frames. [`RangeCamera`] is a cheaper model, for
//! flights among many obstacles.

mod mount;
mod range;
mod renderer;
mod scenario;
#[cfg(test)]
mod tests;
mod tracking_loop;

pub use range::{Obstacle, RangeCamera, RangeSettings};
pub use scenario::{CameraScenario, FRAME_RATE, FRAME_SIZE, ScenarioError};
pub use tracking_loop::{Shot, TrackingLoop, TrackingSummary};
