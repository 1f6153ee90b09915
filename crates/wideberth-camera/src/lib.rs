//! Learning from pictures where other traffic is, so as to stay clear of it: the video
//! [`Tracker`], [`clip`]s to run it on, and a [`simulated`] camera. Nothing here drives hardware.

pub mod clip;
mod picture;
mod rect;
mod sighting;
pub mod simulated;
mod tracker;

pub use picture::{Picture, Rgb};
pub use rect::Rect;
pub use sighting::{Sighting, TrackState, confidence_chart};
pub use tracker::{BoxError, Tracker, TrackerSettings};
