//! Zones, terrain, flight plans, their envelopes and the checker of wideberth. Nothing here does I/O.

mod airspace;
mod ball;
mod battery;
pub mod cancel;
mod check;
pub mod envelope;
mod flight_plan;
pub mod geoid;
mod gnomonic;
mod margins;
pub mod overlay;
mod pocket;
mod point;
pub mod polygon;
mod position;
mod queue;
mod ring;
mod rules;
pub mod schedule;
mod stop;
pub mod terrain;
mod text;
pub mod tolerance;
mod vehicle;
mod zone;

pub use airspace::{Airspace, MAX_RADIUS_M, OutlineError, PartId};
pub use ball::{Ball, BallTree, Branch, Capsule, Ecef};
pub use battery::Battery;
pub use check::{
    Approach, CheckedPlan, Checker, Fault, Finding, Hazard, Rejection, Returns, Span, breaches,
};
pub use envelope::Envelope;
pub use flight_plan::{
    Action, Camera, Conduct, Fix, FlightPlan, Home, LostLink, Scan, SpeedKind, Step, Target, Until,
    Vertical, Waypoint, to_centimetre,
};
pub use gnomonic::Gnomonic;
pub use margins::Margins;
pub use point::Point;
pub use position::{Coord, LatLon, Place, PositionReport, Space};
pub use queue::MinQueue;
pub use rules::{Caution, Ground, Limit, Rules, Standing};
pub use schedule::Schedule;
pub use stop::{Duty, Stop};
pub use text::{is_printable, one_line};
pub use tolerance::tolerance_m;
pub use vehicle::{Airframe, Autopilot, Vehicle, Wind};
pub use zone::{Height, Leave, Outline, Restriction, Volume, Zone};
