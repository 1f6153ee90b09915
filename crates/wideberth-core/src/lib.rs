//! Zones, terrain, routes and the route checker of wideberth. Nothing here does I/O.

mod frame;
pub mod mission;
mod point;
mod position;
mod route;
pub mod schedule;
pub mod terrain;
mod zone;

pub use frame::Frame;
pub use point::Point;
pub use position::{Coord, LatLon, Space};
pub use route::{Altitude, CheckedRoute, Fix, Leg, Route, Waypoint};
pub use schedule::Schedule;
pub use zone::{Height, Outline, Restriction, Volume, Zone};
