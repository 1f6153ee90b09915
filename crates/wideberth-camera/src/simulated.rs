//! A simulated pan and tilt camera on a rocking platform, which keeps another aircraft in view.
//!
//! [`Watch`] runs the whole loop on rendered frames.

mod mount;
mod scenario;
mod scene;
#[cfg(test)]
mod tests;
mod watch;

pub use scenario::{FRAME_RATE, FRAME_SIZE, Scenario, ScenarioError};
pub use watch::{Mode, Shot, Summary, Watch};
