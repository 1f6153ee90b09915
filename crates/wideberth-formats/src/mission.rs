//! Mission files: QGroundControl's `.plan`, the `QGC WPL` text of Mission Planner, DJI's WPML and
//! Litchi's CSV.

mod dji;
mod gate;
mod plan;
mod plan_writer;
mod rewrite;
mod scan;
#[cfg(test)]
pub(crate) mod tests;
mod waypoints;

use std::ops::Range;
use std::path::Path;

pub use dji::{Drone, UnknownDrone};
pub use gate::{CheckedFile, GateError, MissionFormat};
use wideberth_core::FlightPlan;

use crate::file::{self, FileError};
use crate::mavlink::{MAX_ITEMS, Mission};

/// The most bytes in a mission file: several times what the most items need.
const MAX_BYTES: usize = 128 << 20;

/// A mission file that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum MissionError {
    /// The file did not open.
    #[error(transparent)]
    File(#[from] FileError),
    /// Its content is not a mission.
    #[error("{name}: {cause}")]
    Content {
        /// The file's name.
        name: String,
        /// What is wrong, and where.
        cause: String,
    },
}

/// A mission together with all else that its file holds, so that it can be written back.
#[derive(Clone, Debug)]
pub struct Document {
    mission: Mission,
    plan: FlightPlan,
    source: Option<plan::PlanSource>,
    /// What a DJI or Litchi file holds, in place of any items.
    waylines: Option<dji::Waylines>,
}

impl Document {
    /// Reads the file at `path`, whose format is told by its content.
    pub fn read(path: &Path) -> Result<Self, MissionError> {
        Self::parse(&path.display().to_string(), &file::read(path)?)
    }

    /// Reads `bytes`. Errors call the file `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, MissionError> {
        Self::from_bytes(bytes).map_err(|cause| MissionError::Content { name: name.into(), cause })
    }

    /// What it tells the aircraft. A step's origin is the index of its item or waypoint.
    pub fn plan(&self) -> &FlightPlan {
        &self.plan
    }

    /// The name of the survey or other pattern that the item at `index` is part of, and the
    /// indices of all its items.
    pub fn pattern_at(&self, index: usize) -> Option<(&str, Range<usize>)> {
        let source = self.source.as_ref()?;
        let slot = source.slots.get(index)?;
        let name = source.json["mission"]["items"][slot.entry]["complexItemType"].as_str()?;
        Some((name, index - slot.part..index - slot.part + slot.parts))
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > MAX_BYTES {
            return Err(format!("a mission file may hold {} MiB at most", MAX_BYTES >> 20));
        }
        if file::is_zip(bytes) {
            return dji::unpack_wpml(bytes, MAX_BYTES as u64).map(Self::of_waylines);
        }
        let text = file::text(bytes);
        let (mission, source) = if text.trim_start().starts_with('{') {
            plan::parse(&text).map(|(mission, source)| (mission, Some(source)))?
        } else if let Some(mission) = waypoints::parse(&text)? {
            (mission, None)
        } else {
            let parse = if text.trim_start().starts_with('<') {
                dji::parse_wpml
            } else {
                dji::parse_litchi
            };
            return parse(&text)?.map(Self::of_waylines).ok_or_else(|| what_else(&text));
        };
        if mission.items.len().max(mission.rally.len()) > MAX_ITEMS {
            return Err(too_many_items());
        }
        Ok(Self { plan: mission.decode(), mission, source, waylines: None })
    }

    fn of_waylines(waylines: dji::Waylines) -> Self {
        Self {
            plan: waylines.plan(),
            mission: Mission::default(),
            source: None,
            waylines: Some(waylines),
        }
    }
}

fn too_many_items() -> String {
    format!("it has more than {MAX_ITEMS} items, which MAVLink cannot number")
}

/// Says what a file that is no mission seems to be.
fn what_else(text: &str) -> String {
    const EXPECTED: &str = "a mission is a QGroundControl .plan, text that begins `QGC WPL 110`, \
                            a DJI .kmz or .wpml, or a Litchi .csv";
    let is_pair = |line: &str| {
        let numbers: Vec<_> = line.split_whitespace().map(str::parse::<f64>).collect();
        matches!(numbers[..], [Ok(_), Ok(_)])
    };
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    match first {
        None => "the file is empty".into(),
        Some(line) if is_pair(line) => {
            "this list of points is a fence, not a mission: read it as a zone file".into()
        }
        Some(line) if line.starts_with('<') => {
            format!("GPX and KML hold lines, not the commands that a vehicle flies: {EXPECTED}")
        }
        Some(_) => format!("this is not a mission: {EXPECTED}"),
    }
}
