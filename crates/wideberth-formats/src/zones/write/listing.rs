//! What zone files hold, as a table for a person or as JSON for a script.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::{self, Write};

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::Value;
use wideberth_core::{Height, Outline, Volume, Zone, one_line};

use super::share_limits;
use crate::zones::quantity::FLIGHT_LEVEL_M;
use crate::zones::{Skipped, ZoneFile, applicability};

/// The most characters of a name in the table. Identifiers are never cut, since users type them.
const NAME_WIDTH: usize = 32;
/// One long cell widens only its own row beyond this.
const COLUMN_WIDTH: usize = 40;
const HEADER: [&str; 6] = ["ID", "NAME", "RESTRICTION", "CLASS", "HEIGHTS", "ACTIVE"];

/// A list of zones without their coordinates. It displays as a table and serialises as JSON.
#[derive(Serialize)]
pub struct Listing<'a> {
    #[serde(serialize_with = "as_entries")]
    zones: &'a [Zone],
    skipped: &'a [Skipped],
    warnings: &'a [String],
    mappings: &'a BTreeSet<Cow<'static, str>>,
    valid_from: Option<Timestamp>,
    valid_to: Option<Timestamp>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    name: &'a str,
    restriction: &'static str,
    blocks: bool,
    classes: &'a [String],
    message: &'a str,
    conditions: &'a str,
    contact: &'a str,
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
        Self {
            zones: &file.zones,
            skipped: &file.skipped,
            warnings: &file.warnings,
            mappings: &file.mappings,
            valid_from: file.valid_from,
            valid_to: file.valid_to,
        }
    }

    /// The counts, in one line.
    pub fn summary(&self) -> String {
        let blocking = self.zones.iter().filter(|zone| zone.restriction.blocks()).count();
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

fn as_entries<S: Serializer>(zones: &[Zone], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(zones.iter().map(|zone| Entry {
        id: &zone.id,
        name: &zone.name,
        restriction: zone.restriction.code(),
        blocks: zone.restriction.blocks(),
        classes: &zone.classes,
        message: &zone.message,
        conditions: &zone.conditions,
        contact: &zone.contact,
        volumes: zone.volumes.iter().map(ListedVolume::of).collect(),
        active: zone.schedule.to_string(),
        applicability: applicability::write(&zone.schedule),
    }))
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

/// Writes the cells of `zone`'s row, each on a line of its own.
fn write_cells(zone: &Zone, cells: &mut String) -> fmt::Result {
    writeln!(cells, "{}", one_line(&zone.id))?;
    match zone.name.chars().nth(NAME_WIDTH) {
        _ if zone.name == zone.id => writeln!(cells),
        Some(_) => writeln!(cells, "{:.*}…", NAME_WIDTH - 1, one_line(&zone.name)),
        None => writeln!(cells, "{}", one_line(&zone.name)),
    }?;
    writeln!(cells, "{}\n{}", zone.restriction, one_line(&zone.classes.join(",")))?;
    for (index, layer) in zone.volumes.chunk_by(share_limits).enumerate() {
        let separator = if index == 0 { "" } else { "; " };
        write!(cells, "{separator}{} to {}", layer[0].floor, layer[0].ceiling)?;
    }
    writeln!(cells, "\n{}", zone.schedule)
}

/// Writes a row for each zone, and no column that is empty.
fn write_table(zones: &[Zone], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut text = String::new();
    zones.iter().try_for_each(|zone| write_cells(zone, &mut text))?;
    let cells: Vec<&str> = text.split_terminator('\n').collect();
    let (rows, _) = cells.as_chunks::<{ HEADER.len() }>();
    let widths = (0..HEADER.len() - 1).filter_map(|column| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max()?;
        (widest > 0).then(|| (column, widest.clamp(HEADER[column].len(), COLUMN_WIDTH)))
    });
    let (widths, spaces) = (Vec::from_iter(widths), " ".repeat(COLUMN_WIDTH + 2));
    for row in rows.first().map(|_| &HEADER).into_iter().chain(rows) {
        for &(column, width) in &widths {
            // A width in the format would pad one character at a time.
            f.write_str(row[column])?;
            f.write_str(&spaces[..width.saturating_sub(row[column].chars().count()) + 2])?;
        }
        writeln!(f, "{}", row[HEADER.len() - 1])?;
    }
    Ok(())
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_table(self.zones, f)?;
        for Skipped { file, record, reason } in self.skipped {
            writeln!(f, "skipped: {}, {}: {reason}", one_line(file), one_line(record))?;
        }
        f.write_str(&self.summary())
    }
}
