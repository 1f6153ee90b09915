//! Mission files: QGroundControl's `.plan` and the `QGC WPL` text of Mission Planner.

mod plan;
mod plan_writer;
mod rewrite;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod waypoints;

use std::ops::Range;
use std::path::Path;

use wideberth_core::mission::{MAX_ITEMS, Mission};

pub(crate) use plan_writer::render_plan;

use crate::file::{self, FileError};
use crate::route::{self, Format, RouteError};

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

/// Reads the mission in the file at `path`, whose format is told by its content.
pub fn read(path: &Path) -> Result<Mission, MissionError> {
    Ok(Document::read(path)?.mission)
}

/// Reads the mission in `bytes`. Errors call the file `name`.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Mission, MissionError> {
    Ok(Document::parse(name, bytes)?.mission)
}

/// A mission together with all else that its file holds, so that it can be written back.
#[derive(Clone, Debug)]
pub struct Document {
    mission: Mission,
    plan: Option<plan::Source>,
}

impl Document {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self, MissionError> {
        Self::parse(&path.display().to_string(), &file::read(path)?)
    }

    /// Reads `bytes`. Errors call the file `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, MissionError> {
        Self::from_bytes(bytes).map_err(|cause| MissionError::Content { name: name.into(), cause })
    }

    /// The mission.
    pub fn mission(&self) -> &Mission {
        &self.mission
    }

    /// The name of the survey or other pattern that the item at `index` is part of, and the
    /// indices of all its items.
    pub fn pattern_at(&self, index: usize) -> Option<(&str, Range<usize>)> {
        let source = self.plan.as_ref()?;
        let place = source.places.get(index)?;
        let name = source.json["mission"]["items"][place.entry]["complexItemType"].as_str()?;
        Some((name, index - place.part..index - place.part + place.parts))
    }

    /// The text of this file with `changed` in place of its mission, and all else kept that
    /// `format` can hold. `origins` gives each item's index before the change, if it had one.
    /// The result is not checked here.
    pub fn rewrite(
        &self,
        changed: &Mission,
        origins: &[Option<usize>],
        format: Format,
    ) -> Result<String, RouteError> {
        match &self.plan {
            Some(source) if format == Format::Plan && changed.items.len() <= MAX_ITEMS => {
                Ok(rewrite::render(source, changed, origins))
            }
            _ => route::render_mission(changed, format),
        }
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > MAX_BYTES {
            return Err(format!("a mission file may hold {} MiB at most", MAX_BYTES >> 20));
        }
        let text = file::text(bytes);
        let document = if text.trim_start().starts_with('{') {
            let (mission, source) = plan::parse(&text)?;
            Self { mission, plan: Some(source) }
        } else if let Some(mission) = waypoints::parse(&text)? {
            Self { mission, plan: None }
        } else {
            return Err(what_else(&text));
        };
        let mission = &document.mission;
        if mission.items.len().max(mission.rally.len()) > MAX_ITEMS {
            return Err(too_many_items());
        }
        Ok(document)
    }
}

fn too_many_items() -> String {
    format!("it has more than {MAX_ITEMS} items, which MAVLink cannot number")
}

/// Says what a file that is no mission seems to be.
fn what_else(text: &str) -> String {
    const HINT: &str =
        "hint: a mission is a QGroundControl .plan, or text that begins `QGC WPL 110`";
    let is_pair = |line: &str| {
        let numbers: Vec<_> = line.split_whitespace().map(str::parse::<f64>).collect();
        matches!(numbers[..], [Ok(_), Ok(_)])
    };
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    match first {
        None => "the file is empty".into(),
        Some(line) if is_pair(line) => {
            "this list of points is a fence, not a mission\nhint: pass it with --zones".into()
        }
        Some(line) if line.starts_with('<') => {
            format!("GPX and KML hold lines, not the commands that a vehicle flies\n{HINT}")
        }
        Some(_) => format!("this is not a mission\n{HINT}"),
    }
}
