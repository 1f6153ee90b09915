//! Zones, terrain, flight plans, their envelopes and the checker of wideberth. Nothing here does I/O.

mod airspace;
mod ball;
mod check;
pub mod envelope;
mod flight_plan;
mod gnomonic;
mod pocket;
mod point;
mod position;
mod ring;
mod rules;
pub mod schedule;
pub mod terrain;
mod text;
mod vehicle;
mod zone;

pub use airspace::{Airspace, OutlineError, PartId};
pub use ball::{Ball, BallTree, Capsule, Ecef};
pub use check::{
    Approach, CheckedPlan, Checker, Fault, Finding, Rejection, Span, breaches, tolerance_m,
};
pub use envelope::Envelope;
pub use flight_plan::{
    Action, Fix, FlightPlan, Home, Scan, SpeedKind, Step, Target, Until, Vertical, Waypoint,
};
pub use gnomonic::Gnomonic;
pub use point::Point;
pub use position::{Coord, LatLon, Place, Space};
pub use rules::{Caution, Ground, Limit, Rules, Standing};
pub use schedule::Schedule;
pub use text::one_line;
pub use vehicle::{Airframe, Autopilot, Vehicle, Wind};
pub use zone::{Height, Outline, Restriction, Volume, Zone};
