//! One flight through recorded traffic: sense, filter, predict, replan, fly.
//!
//! ```
//! use wideberth_core::{Coord, Space};
//! use wideberth_sim::Controller;
//! use wideberth_sim::flight::{TrafficScenario, crossing_traffic, simulate};
//!
//! let (from, to) = (Coord::new(0.0, 0.0), Coord::new(900.0, 0.0));
//! let scenario = TrafficScenario::new(Space::Planar, from, to, 10.0, 30.0);
//! let traffic = crossing_traffic(&scenario, 6)?;
//! let flight = simulate(&scenario, &traffic, None, &Controller::SpaceTime)?;
//! assert!(flight.arrived && flight.conflicts.is_empty());
//! # Ok::<(), wideberth_sim::flight::SimulationError>(())
//! ```

mod camera;
mod drone;
mod error;
mod give_way;
mod guidance;
mod guide;
mod picture;
mod pilot;
mod record;
mod recorder;
mod report;
mod run;
mod scenario;
mod sensor;
mod separation;
#[cfg(test)]
mod tests;
mod tracker;
mod traffic;

use error::Result;
pub use error::{SimulationError, SimulationWarning, Unfinished};
pub use record::{Encounter, PathSample, Prediction, Replan, Simulation, TrafficPath};
pub use run::simulate;
pub(crate) use scenario::within;
pub use scenario::{AltitudeBand, TrafficScenario};
pub use sensor::Sensor;
pub use separation::{ClosestApproach, ProtectedVolume};
pub use traffic::{TrackPoint, TrueTrack, crossing_traffic, time_span};
