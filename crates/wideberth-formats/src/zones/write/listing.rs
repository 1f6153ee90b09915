//! What zone files hold, as a table for a person or as JSON for a script.

use std::collections::BTreeSet;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use wideberth_core::{Height, Outline, Volume, Zone, one_line};

use super::share_limits;
use crate::zones::quantity::FLIGHT_LEVEL_M;
use crate::zones::{Skipped, ZoneFile, applicability};

/// The most characters of a name in the table. Identifiers are never cut, since users type them.
const NAME_WIDTH: usize = 32;
/// One long cell widens only its own row beyond this.
const COLUMN_WIDTH: usize = 40;

/// A list of zones without their coordinates. It displays as a table and serialises as JSON.
#[derive(Serialize)]
pub struct Listing<'a> {
    zones: Vec<Entry<'a>>,
    skipped: &'a [Skipped],
    warnings: &'a [String],
    mappings: &'a BTreeSet<&'static str>,
    valid_from: Option<Timestamp>,
    valid_to: Option<Timestamp>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(skip)]
    zone: &'a Zone,
    id: &'a str,
    name: &'a str,
    restriction: &'static str,
    blocks: bool,
    classes: &'a [String],
    message: &'a str,
    volumes: Vec<ListedVolume>,
    active: String,
    applicability: Option<Value>,
}

#[derive(Serialize)]
struct ListedVolume {
    #[serde(flatten)]
    shape: ListedShape,
    floor: ListedLimit,
    ceiling: ListedLimit,
}

#[derive(Serialize)]
#[serde(tag = "shape", rename_all = "lowercase")]
enum ListedShape {
    Polygon { vertices: usize, holes: usize },
    Circle { radius_m: f64 },
}

#[derive(Serialize)]
#[serde(tag = "reference", rename_all = "UPPERCASE")]
enum ListedLimit {
    Agl {
        height_m: f64,
    },
    Amsl {
        height_m: f64,
    },
    Wgs84 {
        height_m: f64,
    },
    /// Its height is that in the standard atmosphere.
    Fl {
        level: f64,
        height_m: f64,
    },
    Unlimited,
}

impl<'a> Listing<'a> {
    /// The list of all in `file`.
    pub fn of(file: &'a ZoneFile) -> Self {
        let entry = |zone: &'a Zone| Entry {
            zone,
            id: &zone.id,
            name: &zone.name,
            restriction: zone.restriction.code(),
            blocks: zone.restriction.blocks(),
            classes: &zone.classes,
            message: &zone.message,
            volumes: zone.volumes.iter().map(ListedVolume::of).collect(),
            active: zone.schedule.to_string(),
            applicability: applicability::write(&zone.schedule),
        };
        Self {
            zones: file.zones.iter().map(entry).collect(),
            skipped: &file.skipped,
            warnings: &file.warnings,
            mappings: &file.mappings,
            valid_from: file.valid_from,
            valid_to: file.valid_to,
        }
    }

    /// The counts, in one line.
    pub fn summary(&self) -> String {
        let blocking = self.zones.iter().filter(|entry| entry.blocks).count();
        let (count, skipped) = (self.zones.len(), self.skipped.len());
        let mut line = format!(
            "{count} zone{} ({blocking} blocking), {skipped} skipped",
            if count == 1 { "" } else { "s" }
        );
        for (word, date) in [("from", self.valid_from), ("until", self.valid_to)] {
            line.extend(date.map(|date| format!(", valid {word} {}", date.strftime("%Y-%m-%d"))));
        }
        line.extend(self.mappings.iter().map(|name| format!(", read by the mapping `{name}`")));
        line
    }
}

impl ListedVolume {
    fn of(volume: &Volume) -> Self {
        let shape = match &volume.outline {
            Outline::Polygon { shell, holes } => {
                ListedShape::Polygon { vertices: shell.len(), holes: holes.len() }
            }
            Outline::Circle { radius_m, .. } => ListedShape::Circle { radius_m: *radius_m },
        };
        let [floor, ceiling] = [volume.floor, volume.ceiling].map(|height| match height {
            Height::AboveGround(height_m) => ListedLimit::Agl { height_m },
            Height::AboveSea(height_m) => ListedLimit::Amsl { height_m },
            Height::AboveEllipsoid(height_m) => ListedLimit::Wgs84 { height_m },
            Height::FlightLevel(level) => {
                ListedLimit::Fl { level, height_m: level * FLIGHT_LEVEL_M }
            }
            Height::Unlimited => ListedLimit::Unlimited,
        });
        Self { shape, floor, ceiling }
    }
}

impl Entry<'_> {
    fn cells(&self) -> [String; 6] {
        let name = match self.name.char_indices().nth(NAME_WIDTH) {
            _ if self.name == self.id => String::new(),
            Some(_) => format!("{:.*}…", NAME_WIDTH - 1, self.name),
            None => self.name.into(),
        };
        let layers = self.zone.volumes.chunk_by(share_limits);
        let layers: Vec<_> =
            layers.map(|it| format!("{} to {}", it[0].floor, it[0].ceiling)).collect();
        let restriction = self.zone.restriction.to_string();
        let (classes, layers) = (self.classes.join(","), layers.join("; "));
        [self.id, &name, &restriction, &classes, &layers, &self.active]
            .map(|cell| one_line(cell).into())
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["ID", "NAME", "RESTRICTION", "CLASS", "HEIGHTS", "ACTIVE"].map(String::from);
        let rows: Vec<_> = self.zones.iter().map(Entry::cells).collect();
        let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let columns: Vec<_> = (0..header.len() - 1)
            .filter_map(|column| Some((column, widest(column).filter(|width| *width > 0)?)))
            .map(|(column, width)| (column, width.clamp(header[column].len(), COLUMN_WIDTH)))
            .collect();
        for row in rows.first().map(|_| &header).into_iter().chain(&rows) {
            for &(column, width) in &columns {
                write!(f, "{:width$}  ", row[column])?;
            }
            writeln!(f, "{}", row[header.len() - 1])?;
        }
        for Skipped { file, record, reason } in self.skipped {
            writeln!(f, "skipped: {}, {}: {reason}", one_line(file), one_line(record))?;
        }
        f.write_str(&self.summary())
    }
}
