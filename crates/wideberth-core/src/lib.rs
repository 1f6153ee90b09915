//! Zones, terrain, routes and the route checker of wideberth. Nothing here does I/O.

mod airspace;
mod ball;
mod check;
mod gnomonic;
pub mod mission;
mod pocket;
mod point;
pub mod polygon;
mod position;
mod queue;
mod ring;
mod route;
mod rules;
pub mod schedule;
pub mod terrain;
mod text;
pub mod tolerance;
mod vehicle;
mod zone;

pub use airspace::{Airspace, OutlineError, PartId};
pub use ball::{Ball, BallTree, Capsule, Ecef};
pub use check::{Approach, Checker, Fault, Finding, Flight, Passage, Rejection, Span};
pub use gnomonic::Gnomonic;
pub use point::Point;
pub use position::{Coord, LatLon, Place, PositionReport, Space};
pub use queue::MinQueue;
pub use route::{Altitude, CheckedRoute, Fix, Leg, Route, Waypoint};
pub use rules::{Caution, Ground, Limit, Rules, Standing};
pub use schedule::Schedule;
pub use text::one_line;
pub use tolerance::tolerance_m;
pub use vehicle::{Airframe, Vehicle, Wind};
pub use zone::{Height, Outline, Restriction, Volume, Zone};
