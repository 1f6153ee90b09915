//! Motion filters that predict where other traffic will be, so that a drone can stay clear of it.
//!
//! ```
//! use wideberth_track::{Filter, FilterMethod, FilterSettings};
//!
//! // Fixes good to 0.1 m, of something whose velocity drifts by about 0.5 m/s in a second.
//! let settings = FilterSettings::new(FilterMethod::Kalman, 0.1, 0.5)?;
//! let mut filter = Filter::new(settings, 0.0, [0.0, 0.0])?;
//! filter.update(1.0, [2.0, 0.0])?;
//! filter.update(2.5, [5.0, 0.0])?;
//! let ahead = filter.predict(4.5);
//! assert!((ahead.position[0] - 9.0).abs() < 0.01);
//! assert!(ahead.sigma[0] > filter.predict(3.0).sigma[0]);
//! # Ok::<(), wideberth_track::FilterError>(())
//! ```

mod adaptive;
mod arc;
mod association;
mod axis;
pub mod calibration;
pub mod design;
mod filter;
pub mod replay;
mod settings;

pub use association::{Lifetime, Track, Tracks};
pub use filter::{Estimate, Filter, GateResult};
pub use settings::{FilterError, FilterMethod, FilterSettings};
