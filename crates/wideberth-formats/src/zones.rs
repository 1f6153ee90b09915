//! Zone files: ED-269, ED-318, GeoJSON, AIXM, openAIP, OpenAir, KML, shapefiles, GeoPackages and
//! ground-station fences, zipped or not.
//!
//! ```
//! use wideberth_formats::zones::{ReadOptions, parse};
//!
//! let text = "AC P\nAN Reactor\nAL GND\nAH 1000ft GND\nV X=47:30:00N 008:10:00E\nDC 0.5";
//! let file = parse("zones.txt", text.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(file.zones[0].volumes[0].ceiling.to_string(), "304.8 m AGL");
//! # Ok::<(), wideberth_formats::zones::ZoneError>(())
//! ```

mod aixm;
mod applicability;
mod archive;
mod arcs;
mod classes;
mod collector;
mod coordinates;
mod error;
mod feature;
mod fence;
mod geojson;
mod geopackage;
mod holes;
mod json;
mod keys;
mod kml;
mod levels;
mod limit_keys;
mod limits;
mod mapping;
mod obstacles;
mod openaip;
mod openair;
mod properties;
mod quantity;
mod schema;
mod shapefile;
mod system;
#[cfg(test)]
mod tests;
mod wkb;
mod write;

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wideberth_core::{Coord, Space, Zone};

use crate::file::{self, MAX_DEPTH, line_at};
use crate::xml;
use collector::Collector;
use error::{ReadFault, ReadResult};

pub use collector::SPANS_THE_GLOBE;
pub use error::{Remedy, ZoneError};
pub use levels::{BadLevelHeight, LevelHeight};
pub use mapping::Mapping;
pub use write::{Listing, to_geojson, to_kml};

/// A binary file is read in pieces of this size, which stay in the cache.
const BUFFER_BYTES: usize = 64 << 10;

/// How to read zone files.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// What the coordinates mean.
    pub space: Space,
    /// Where a publisher keeps names, limits and restrictions, if not under the usual keys.
    pub mapping: Option<Mapping>,
    /// Whether points without a radius are only labels, and not obstacles.
    pub ignore_points: bool,
    /// Whether open lines are kept as [`ZoneFile::lines`], and points left out, as a survey needs.
    pub keeps_lines: bool,
    /// With it, a building that has levels and no height gets one.
    pub level_height: Option<LevelHeight>,
}

/// What one or more zone files hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ZoneFile {
    /// One zone for each record with a shape, in file order.
    pub zones: Vec<Zone>,
    /// The open lines, if the options keep them.
    pub lines: Vec<Vec<Coord>>,
    /// The names and messages in every language, where there are several, by each zone's identifier
    /// or else its name.
    pub translations: BTreeMap<String, String>,
    /// The other records.
    pub skipped: Vec<Skipped>,
    /// What the user should be told: skipped records and safe defaults. Each is one line, and
    /// names its file.
    pub warnings: Vec<String>,
    /// The names of the built-in mappings that knew some of its records by their keys.
    pub mappings: BTreeSet<Cow<'static, str>>,
    /// When the publisher says that the data starts to hold.
    pub valid_from: Option<Timestamp>,
    /// When the publisher says that the data stops holding.
    pub valid_to: Option<Timestamp>,
}

/// A record that gave no zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Skipped {
    /// The file that holds it.
    pub file: String,
    /// Its place in that file, and its name if it has one.
    pub record: String,
    /// Why it is no zone.
    pub reason: Cow<'static, str>,
}

impl ZoneFile {
    /// Adds all that `other` holds. The result is valid while both are.
    pub fn absorb(&mut self, mut other: Self) {
        if self.zones.is_empty() {
            self.zones = other.zones;
        } else {
            self.zones.append(&mut other.zones);
        }
        self.lines.append(&mut other.lines);
        self.translations.append(&mut other.translations);
        self.skipped.append(&mut other.skipped);
        self.warnings.append(&mut other.warnings);
        self.mappings.append(&mut other.mappings);
        self.valid_from = self.valid_from.max(other.valid_from);
        self.valid_to = self.valid_to.into_iter().chain(other.valid_to).min();
    }

    /// These zones, each marked as coming from the file `name`, so that a margin can select them.
    pub fn named(mut self, name: &str) -> Self {
        let name = Some(name.into());
        self.zones.iter_mut().for_each(|zone| zone.file.clone_from(&name));
        self
    }

    /// A warning, if the publisher's dates of validity do not cover `time`.
    pub fn validity_warning(&self, time: Timestamp) -> Option<String> {
        match (self.valid_from, self.valid_to) {
            (_, Some(to)) if time > to => Some(format!("the zone data expired at {to}")),
            (Some(from), _) if time < from => Some(format!("the zone data is valid from {from}")),
            _ => None,
        }
    }
}

/// Reads the zone file at `path`, whose format is told by its content.
pub fn read(path: &Path, options: &ReadOptions) -> Result<ZoneFile, ZoneError> {
    let (name, vertices) = (path.display().to_string(), Cell::new(0));
    let mut out = Collector::new(&name, options, &vertices);
    let outcome = match begin_reading(path) {
        Some(source) if shapefile::recognises(source.buffer()) => {
            shapefile::read(source, shapefile::companions_of(path)?, &mut out)
        }
        Some(source) if geopackage::recognises(source.buffer()) => {
            geopackage::require_finished(path).and_then(|()| geopackage::read(source, &mut out))
        }
        _ => return parse(&name, &file::read(path)?, options),
    };
    outcome.map_err(|fault| fault.in_file(&name))?;
    require_zones(&name, out.finish())
}

/// Bytes for which [`parse`] gives the zones that [`read`] does: the file's own, or for a shapefile
/// a zip archive of it and then its companions.
pub fn packed(path: &Path) -> Result<Vec<u8>, ZoneError> {
    let bytes = file::read(path)?;
    if geopackage::recognises(&bytes) {
        geopackage::require_finished(path).map_err(|it| it.in_file(&path.display().to_string()))?;
    }
    if !shapefile::recognises(&bytes) {
        return Ok(bytes);
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let companions = shapefile::COMPANIONS.into_iter().zip(shapefile::companions_of(path)?);
    let members = [("shp", Some(bytes))].into_iter().chain(companions);
    Ok(file::zip(members.filter_map(|(kind, it)| Some((format!("{stem}.{kind}"), it?)))))
}

/// The file at `path` with its first bytes in the buffer, unless it is a pipe, too large or
/// unreadable.
fn begin_reading(path: &Path) -> Option<BufReader<File>> {
    path.metadata().ok().filter(|it| it.is_file() && it.len() <= file::MAX_BYTES)?;
    let mut source = BufReader::with_capacity(BUFFER_BYTES, File::open(path).ok()?);
    source.fill_buf().is_ok().then_some(source)
}

/// Reads several zone files as one, in which each zone knows its file.
pub fn read_all(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<ZoneFile, ZoneError> {
    let mut all = ZoneFile::default();
    for path in paths {
        all.absorb(read(path.as_ref(), options)?.named(&path.as_ref().to_string_lossy()));
    }
    Ok(all)
}

/// Reads the zone file in `bytes`. Messages call it `name`. One that gives no zone is an error, so
/// that it cannot pass for an empty sky.
pub fn parse(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<ZoneFile, ZoneError> {
    let companions = shapefile::Companions::default();
    let file = archive::Unpacker::new(options, &Cell::new(0)).read(name, bytes, companions, 0)?;
    require_zones(name, file)
}

fn require_zones(name: &str, file: ZoneFile) -> Result<ZoneFile, ZoneError> {
    if !file.zones.is_empty() || !file.lines.is_empty() {
        return Ok(file);
    }
    let why = file.skipped.first().map(|first| {
        format!(
            "; of {} skipped, the first is {}: {}",
            file.skipped.len(),
            first.record,
            first.reason
        )
    });
    Err(ReadFault::from(format!("it gives no zone{}", why.unwrap_or_default())).in_file(name))
}

/// Reads a file that is not packed.
fn parse_plain(
    bytes: &[u8],
    companions: shapefile::Companions,
    mut out: Collector,
) -> Result<ZoneFile, ZoneError> {
    let outcome = if shapefile::recognises(bytes) {
        shapefile::read(bytes, companions, &mut out)
    } else if geopackage::recognises(bytes) {
        geopackage::read(Cursor::new(bytes), &mut out)
    } else {
        return parse_text(&file::text(bytes), out);
    };
    outcome.map_err(|fault| fault.in_file(out.name))?;
    Ok(out.finish())
}

fn parse_text(text: &str, mut out: Collector) -> Result<ZoneFile, ZoneError> {
    let name = out.name;
    let recognised = match text.trim_start().bytes().next() {
        None => Err("the file is empty".into()),
        Some(b'{' | b'[') => geojson::read(text, &mut out),
        Some(b'<') => match xml::root_name(text).as_deref() {
            Some("OPENAIP") => openaip::read(text, &mut out).map(|()| true),
            _ if aixm::recognises(text) => aixm::read(text, &mut out).map(|()| true),
            _ => kml::read(text, &mut out),
        },
        _ if openair::recognises(text) => openair::read(text, &mut out).map(|()| true),
        _ => fence::read_text(text, &mut out),
    };
    if !recognised.map_err(|fault| fault.in_file(name))? {
        return Err(ZoneError::Unrecognised { name: name.into(), why: what_else(text) });
    }
    Ok(out.finish())
}

fn what_else(text: &str) -> &'static str {
    if text.contains("<gpx") {
        ": GPX holds routes and tracks, not areas"
    } else if text.trim_start().starts_with('{') {
        ": this JSON has neither `features` nor a geometry"
    } else if text.contains("\"coordinates\"") {
        ": other text stands before its JSON"
    } else {
        ""
    }
}

/// The trimmed lines of `text` that are not empty, numbered from 1, whatever ends them.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(line_end).map(str::trim)).filter(|(_, line)| !line.is_empty())
}
