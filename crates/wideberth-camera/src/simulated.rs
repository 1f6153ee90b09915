//! A simulated pan and tilt camera on a rocking platform, which keeps another aircraft in view.
//!
//! [`TrackingLoop`] runs the whole loop on rendered frames.

mod chart;
mod mount;
mod renderer;
mod scenario;
#[cfg(test)]
mod tests;
mod tracking_loop;

pub use chart::modes_chart;
pub use scenario::{CameraScenario, FRAME_RATE, FRAME_SIZE, ScenarioError};
pub use tracking_loop::{Shot, TrackingLoop, TrackingSummary};
