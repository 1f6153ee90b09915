//! Writers of checked routes. Numbers are written in full, so they read back as they were checked.

mod lines;
#[cfg(test)]
mod tests;

use std::path::Path;

use wideberth_core::mission::{MAX_ITEMS, Mission};
use wideberth_core::{CheckedRoute, Route, Space, Zone};

use crate::mission;

/// A kind of file that a route can be written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// QGroundControl's `.plan`.
    Plan,
    /// Mission Planner's `.waypoints`.
    Waypoints,
    /// A GeoJSON line.
    GeoJson,
    /// A KML line.
    Kml,
    /// A GPX route.
    Gpx,
}

/// A route that a format cannot hold.
#[derive(Debug, thiserror::Error)]
pub enum RouteError {
    /// The format has only latitudes and longitudes.
    #[error(
        "a .{} file holds latitudes and longitudes, and this route is planar\nhint: write .geojson",
        .0.extension()
    )]
    Planar(Format),
    /// The mission would be longer than MAVLink allows.
    #[error("the mission needs {0} items, and MAVLink can number only {MAX_ITEMS}")]
    TooLong(usize),
    /// The format has no commands.
    #[error(
        "a .{} file cannot hold a mission's commands\nhint: write .plan or .waypoints",
        .0.extension()
    )]
    NotAMission(Format),
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 5] = [Self::Plan, Self::Waypoints, Self::GeoJson, Self::Kml, Self::Gpx];

    /// The usual extension, without its dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Waypoints => "waypoints",
            Self::GeoJson => "geojson",
            Self::Kml => "kml",
            Self::Gpx => "gpx",
        }
    }

    /// The format with this extension, in any case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }

    /// The format that the extension of `path` names.
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_extension(path.extension()?.to_str()?)
    }

    /// Refuses a space that this format cannot hold, so that callers can ask before long work.
    pub fn accepts(self, space: Space) -> Result<(), RouteError> {
        match (self, space) {
            (Self::GeoJson, _) | (_, Space::Geographic) => Ok(()),
            _ => Err(RouteError::Planar(self)),
        }
    }
}

/// The text of a file that holds `route`. Only a plan holds the `fence`, which may be empty.
pub fn render(route: &CheckedRoute, format: Format, fence: &[Zone]) -> Result<String, RouteError> {
    render_route(route.route(), format, fence)
}

fn render_route(route: &Route, format: Format, fence: &[Zone]) -> Result<String, RouteError> {
    format.accepts(route.space)?;
    match format {
        Format::GeoJson => Ok(lines::geojson(route)),
        Format::Kml => Ok(lines::kml(route)),
        Format::Gpx => Ok(lines::gpx(route)),
        Format::Plan | Format::Waypoints => render_mission(
            &Mission { fences: fence.to_vec(), ..Mission::from_route(route) },
            format,
        ),
    }
}

pub(crate) fn render_mission(mission: &Mission, format: Format) -> Result<String, RouteError> {
    match format {
        _ if mission.items.len() > MAX_ITEMS => Err(RouteError::TooLong(mission.items.len())),
        Format::Plan => Ok(mission::render_plan(mission)),
        Format::Waypoints => Ok(mission::waypoints::render(mission)),
        _ => Err(RouteError::NotAMission(format)),
    }
}
