//! Plans, checks and repairs drone flights that stay clear of no-fly zones.
//!
//! A [`Problem`] is an [`Airspace`] with [`Settings`]. It plans flights, checks and repairs
//! missions, and renders files. A mission's file is read back and checked before you get it.
//!
//! ```
//! use wideberth::{Airspace, Document, LatLon, MissionFormat, Output, Problem, Settings, Space, zones};
//!
//! let geojson = br#"{"type": "Feature", "properties": {"name": "Mast", "radius": 200},
//!                    "geometry": {"type": "Point", "coordinates": [15.01, 47.0]}}"#;
//! let file = zones::parse("mast.geojson", geojson, &zones::ReadOptions::default())?;
//! let airspace = Airspace::new(Space::Geographic, file.zones)?;
//!
//! let settings = Settings { margin: 50.0, ground: Some(350.0), ..Settings::default() };
//! let problem = Problem::new(&airspace, &settings, None)?;
//! let plan = problem.plan(&[LatLon::new(47.0, 15.0).into(), LatLon::new(47.0, 15.02).into()])?;
//! assert!(plan.summary.remarks.clearance_m >= Some(50.0));
//!
//! let file = problem.render(&plan, Output::Mission(MissionFormat::Plan))?;
//! let mission = Document::parse("route.plan", &file.contents()[0])?;
//! assert!(problem.check(mission.plan())?.clear);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod batch;
pub mod brief;
mod coverage;
mod crossed;
pub mod day;
mod error;
pub mod fence;
mod itinerary;
mod needs;
mod output;
pub mod picture;
mod problem;
mod refusal;
mod remarks;
pub mod repair;
mod returns;
mod settings;
mod summary;
pub mod survey;
mod vehicle_profile;
mod verdict;
mod wording;
mod words;

pub use crossed::{Crossed, Terms};
pub use error::{Error, Failure, Status};
pub use itinerary::Itinerary;
pub use output::{Files, Output, Rendered};
pub use problem::{Plan, Problem};
pub use refusal::Refusal;
pub use remarks::{DepartureWindow, Remarks, Unchecked};
pub use returns::{Outlook, Reserve, Return};
pub use settings::Settings;
pub use summary::{Hold, Passed, RouteWaypoint, Summary, Visit};
pub use verdict::{Conflict, ConflictKind, Verdict};
pub use wideberth_core::terrain::Terrain;
pub use wideberth_core::{
    Airframe, Airspace, Camera, Coord, Duty, FlightPlan, LatLon, Place, Space, Stop, Wind, Zone,
};
pub use wideberth_formats::line::LineFormat;
pub use wideberth_formats::mission::{CheckedFile, Document, Drone, MissionFormat};
pub use wideberth_formats::permits::Permits;
pub use wideberth_formats::terrain::Tiles;
pub use wideberth_formats::{stops, zones};
pub use wideberth_plan::Planner;
pub use wording::{Hint, Plain, Setting, Wording};
