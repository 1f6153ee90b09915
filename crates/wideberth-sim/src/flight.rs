//! One flight through recorded traffic: sense, filter, predict, replan, fly.
//!
//! ```
//! use wideberth_core::{Coord, Space};
//! use wideberth_sim::flight::{Method, Scenario, crossing_traffic, simulate};
//!
//! let (from, to) = (Coord::new(0.0, 0.0), Coord::new(900.0, 0.0));
//! let scenario = Scenario::new(Space::Planar, from, to, 10.0, 30.0);
//! let traffic = crossing_traffic(&scenario, 6)?;
//! let flight = simulate(&scenario, &traffic, None, Method::SpaceTime)?;
//! assert!(flight.arrived && flight.conflicts.is_empty());
//! # Ok::<(), wideberth_sim::flight::FlightError>(())
//! ```

mod drone;
mod guide;
mod log;
mod picture;
mod pilot;
mod record;
mod report;
mod run;
mod scenario;
mod score;
mod sensor;
#[cfg(test)]
mod tests;
mod traffic;
mod watch;

pub use pilot::Method;
pub use record::{Encounter, Prediction, Replan, Sample, Simulation, TrafficPath};
pub use run::simulate;
pub use scenario::{FlightError, Scenario};
pub use score::{Approach, Bubble};
pub use sensor::Sensor;
pub use traffic::{Fix, Track, crossing_traffic, time_span};
pub use wideberth_core::Place;
