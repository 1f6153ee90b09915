//! Zone files: ED-269, ED-318, GeoJSON, OpenAir, KML and ground-station fences, zipped or not.
//!
//! ```
//! use wideberth_formats::zones::{ReadOptions, parse};
//!
//! let text = "AC P\nAN Reactor\nAL GND\nAH 1000ft GND\nV X=47:30:00N 008:10:00E\nDC 0.5";
//! let file = parse("zones.txt", text.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(file.zones[0].volumes[0].ceiling.to_string(), "304.8 m AGL");
//! # Ok::<(), wideberth_formats::zones::ZoneError>(())
//! ```

mod applicability;
mod collector;
mod coordinates;
mod error;
mod fence;
mod geojson;
mod holes;
mod json;
mod kml;
mod limits;
mod mapping;
mod openair;
mod properties;
#[cfg(test)]
mod tests;
mod write;

use std::cell::Cell;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use wideberth_core::{Space, Zone, one_line};

use crate::file;
use collector::Collector;
use error::{ReadFault, ReadResult};

pub use collector::SPANS_THE_GLOBE;
pub use error::{Remedy, ZoneError};
pub use mapping::Mapping;
pub use write::{Listing, to_geojson, to_kml};

/// The deepest nesting of lists, objects or elements in a zone file.
const MAX_DEPTH: usize = 100;

/// Members of an archive that hold no zones, and are passed over without a word.
const DECORATION: [&str; 8] = ["png", "jpg", "jpeg", "gif", "svg", "bmp", "pdf", "ds_store"];

/// How to read zone files.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// What the coordinates mean.
    pub space: Space,
    /// Where a publisher keeps names, limits and restrictions, if not under the usual keys.
    pub mapping: Option<Mapping>,
}

/// What one or more zone files hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ZoneFile {
    /// One zone for each record with an area, in file order.
    pub zones: Vec<Zone>,
    /// The other records.
    pub skipped: Vec<Skipped>,
    /// What the user should be told: skipped records and safe defaults. Each is one line, and
    /// names its file.
    pub warnings: Vec<String>,
    /// When the publisher says that the data starts to hold.
    pub valid_from: Option<Timestamp>,
    /// When the publisher says that the data stops holding.
    pub valid_to: Option<Timestamp>,
}

/// A record that gave no zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// The file that holds it.
    pub file: String,
    /// Its place in that file, and its name if it has one.
    pub record: String,
    /// Why it is no zone.
    pub reason: &'static str,
}

impl ZoneFile {
    /// Adds all that `other` holds. The result is valid while both are.
    pub fn absorb(&mut self, mut other: Self) {
        if self.zones.is_empty() {
            self.zones = other.zones;
        } else {
            self.zones.append(&mut other.zones);
        }
        self.skipped.append(&mut other.skipped);
        self.warnings.append(&mut other.warnings);
        self.valid_from = self.valid_from.max(other.valid_from);
        self.valid_to = self.valid_to.into_iter().chain(other.valid_to).min();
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
    parse(&path.display().to_string(), &file::read(path)?, options)
}

/// Reads several zone files as one.
pub fn read_all(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<ZoneFile, ZoneError> {
    let mut all = ZoneFile::default();
    for path in paths {
        all.absorb(read(path.as_ref(), options)?);
    }
    Ok(all)
}

/// Reads the zone file in `bytes`. Messages call it `name`.
pub fn parse(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<ZoneFile, ZoneError> {
    let vertices = Cell::new(0);
    if !file::is_zip(bytes) {
        return parse_text(name, &file::text(bytes), options, &vertices);
    }
    let may_hold_zones = |member: &str| {
        let extension = member.rsplit('.').next().unwrap_or_default();
        !DECORATION.iter().any(|plain| extension.eq_ignore_ascii_case(plain))
    };
    let members = file::unzip(bytes, may_hold_zones)
        .map_err(|cause| ReadFault::from(format!("cannot unpack it: {cause}")).in_file(name))?;
    let mut all = ZoneFile::default();
    let mut others = Collector::new(name, options, &vertices);
    let mut holds_zone_file = false;
    for (member, bytes) in members {
        let inner = format!("{name}/{member}");
        if file::is_zip(&bytes) {
            return Err(
                ReadFault::from("unpack this archive within an archive first").in_file(&inner)
            );
        }
        if bytes.is_empty() {
            others.skip(member, "an empty file");
            continue;
        }
        match parse_text(&inner, &file::text(&bytes), options, &vertices) {
            Err(ZoneError::Unrecognised { .. }) => others.skip(member, "not a zone file"),
            result => {
                all.absorb(result?);
                holds_zone_file = true;
            }
        }
    }
    if !holds_zone_file {
        let why = ": the archive holds none";
        return Err(ZoneError::Unrecognised { name: name.into(), why });
    }
    all.absorb(others.finish());
    Ok(all)
}

/// `vertices` counts through all members of an archive.
fn parse_text(
    name: &str,
    text: &str,
    options: &ReadOptions,
    vertices: &Cell<usize>,
) -> Result<ZoneFile, ZoneError> {
    let mut out = Collector::new(name, options, vertices);
    let recognised = match text.trim_start().bytes().next() {
        None => Err("the file is empty".into()),
        Some(b'{' | b'[') => geojson::read(text, &mut out),
        Some(b'<') => kml::read(text, &mut out),
        _ if openair::recognises(text) => openair::read(text, &mut out).map(|()| true),
        _ => fence::read_text(text, &mut out),
    };
    if !recognised.map_err(|fault| fault.in_file(name))? {
        return Err(ZoneError::Unrecognised { name: name.into(), why: what_else(text) });
    }
    let mut file = out.finish();
    if file.zones.is_empty() {
        file.warnings.push(format!("{}: it holds no zone", one_line(name)));
    }
    Ok(file)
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

/// The line, from 1, that holds the byte of `text` at `offset`.
fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The trimmed lines of `text` that are not empty, numbered from 1, whatever ends them.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(line_end).map(str::trim)).filter(|(_, line)| !line.is_empty())
}
