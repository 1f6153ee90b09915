//! Plans the shortest drone route that stays clear of no-fly zones, checked leg by leg.
//!
//! ```
//! use wideberth::formats::zones::{self, ReadOptions};
//! use wideberth::model::{Airspace, LatLon, Space};
//! use wideberth::{Problem, Settings};
//!
//! let file = zones::parse("example", wideberth::EXAMPLE_ZONES.as_bytes(), &ReadOptions::default())?;
//! let airspace = Airspace::new(Space::Geographic, file.zones)?;
//! let problem = Problem::new(&airspace, &Settings::default(), None)?;
//! let plan = problem.plan(&[LatLon::new(47.0, 15.0).into(), LatLon::new(47.045, 15.13).into()])?;
//! assert!(plan.summary.clearance_m >= Some(30.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
pub mod batch;
mod failure;
pub mod fence;
mod output;
pub mod picture;
mod problem;
pub mod repair;
mod settings;
mod summary;
mod verdict;
pub mod web;

pub use failure::{Failure, FailureKind};
pub use output::Output;
pub use problem::{PLANNERS, Plan, Problem};
pub use settings::{BadInput, RuleSettings, Settings};
pub use summary::Summary;
pub use verdict::{Conflict, Verdict, check};
pub use wideberth_camera as camera;
pub use wideberth_core as model;
pub use wideberth_core::Place;
pub use wideberth_draw as draw;
pub use wideberth_formats as formats;
pub use wideberth_learn as learn;
pub use wideberth_link as link;
pub use wideberth_plan as planners;
pub use wideberth_sim as sim;
pub use wideberth_track as track;

/// Made-up zones in ED-318, for trying things out. Never fly by them.
pub const EXAMPLE_ZONES: &str = include_str!("../examples/zones.json");
