//! What a file is opened as, and how that is told when the user does not say.

use serde::{Deserialize, Serialize};
use wideberth::{Document, Space, Tiles, stops};
use wideberth_formats::{file, tracks};

use super::job;

/// What a file that stays open is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    /// Published zones. They take the example's place.
    Zones,
    /// Zones drawn by the user.
    Drawing,
    /// The made-up zones that the map opens on.
    Example,
    /// The ground.
    Terrain,
    /// A mission to check and repair. One is open at a time.
    Mission,
    /// Recorded traffic. One file is open at a time.
    Traffic,
}

/// What any file is opened as. Stops and sites go to the tab that opens them.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OpenAs {
    Stops,
    Area,
    Corridor,
    Job,
    #[serde(untagged)]
    Kept(FileKind),
}

impl OpenAs {
    /// A `.plan` or a list of waypoints with nothing to fly is a fence, and so holds zones.
    pub fn guess(name: &str, bytes: &[u8]) -> Self {
        let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let flies = || Document::parse(name, bytes).is_ok_and(|it| !it.plan().steps.is_empty());
        let holds_stops = || {
            !tracks::parse(&file::text(bytes)).is_ok_and(|it| !it.recordings.is_empty())
                && stops::parse(name, bytes, Space::Geographic).is_ok()
        };
        Self::Kept(match extension.as_str() {
            job::EXTENSION => return Self::Job,
            "hgt" | "tif" | "tiff" => FileKind::Terrain,
            "zip" if Tiles::from_bytes([(name.into(), bytes.into())]).is_ok() => FileKind::Terrain,
            "wpml" => FileKind::Mission,
            "plan" | "waypoints" if Document::parse(name, bytes).is_err() => FileKind::Mission,
            "plan" | "waypoints" | "mission" | "txt" | "kmz" | "csv" if flies() => {
                FileKind::Mission
            }
            "csv" | "tsv" | "gpx" if holds_stops() => return Self::Stops,
            "csv" | "tsv" | "gpx" | "igc" => FileKind::Traffic,
            _ => FileKind::Zones,
        })
    }
}
