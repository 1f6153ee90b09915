//! Gathers one file's zones, names those that lack an identifier, and keeps the warnings short.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;

use wideberth_core::{Coord, Outline, Space, Zone, one_line};

use super::keys::FIELDS;
use super::limit_keys::LimitKeys;
use super::schema::Schema;
use super::{ReadFault, ReadOptions, ReadResult, Remedy, Skipped, ZoneFile, holes};
use crate::crs::Crs;

/// The most records in one file.
const MAX_RECORDS: usize = 2_000_000;
/// The most vertices in one file or archive. A ring, circle or record counts as ten more.
const MAX_VERTICES: usize = 50_000_000;
const VERTICES_PER_PART: usize = 10;

const EXAMPLES_IN_WARNING: usize = 3;

/// How the warning about a zone as large as the world ends. A front end may add how to lift it.
pub const SPANS_THE_GLOBE: &str = "spans the globe; if it is only a map's mask, lift it";

pub(super) struct Collector<'a> {
    pub name: &'a str,
    pub space: Space,
    pub options: &'a ReadOptions,
    pub file: ZoneFile,
    stem: String,
    records: usize,
    vertices: &'a Cell<usize>,
    /// The zones without an identifier, each with the number of its record.
    unidentified: Vec<(usize, usize)>,
    /// Warnings about the record being read.
    record_warnings: Vec<&'static str>,
    tallies: Vec<Tally>,
    /// Which fields of the user's mapping some record has had a key for.
    pub mapped_fields_seen: [bool; FIELDS],
    pub limit_keys: LimitKeys,
    /// That of the latest record with properties.
    pub schema: Schema,
    /// How many buildings have a height from their levels.
    pub heights_from_levels: usize,
    /// How many lines the records before the present one gave.
    earlier_lines: usize,
    /// The system of the positions being read, unless it is that of the zones.
    pub crs: Option<Crs>,
}

/// The records that share one warning.
struct Tally {
    what: &'static str,
    skipped: bool,
    count: usize,
    examples: Vec<String>,
}

impl<'a> Collector<'a> {
    pub fn new(name: &'a str, options: &'a ReadOptions, vertices: &'a Cell<usize>) -> Self {
        // Every KMZ calls its main file the same.
        let stem = Path::new(name.trim_end_matches("/doc.kml")).file_stem().unwrap_or_default();
        Self {
            name,
            space: options.space,
            file: ZoneFile::default(),
            stem: stem.to_string_lossy().trim().into(),
            records: 0,
            vertices,
            unidentified: Vec::new(),
            record_warnings: Vec::new(),
            tallies: Vec::new(),
            mapped_fields_seen: [false; FIELDS],
            limit_keys: LimitKeys::default(),
            schema: Schema::default(),
            options,
            crs: None,
            heights_from_levels: 0,
            earlier_lines: 0,
        }
    }

    /// Forgets all that was read, but for its system.
    pub fn restart(&mut self) {
        *self = Self { crs: self.crs.take(), ..Self::new(self.name, self.options, self.vertices) };
    }

    /// Refuses a `format` that knows only latitude and longitude when metres are expected.
    pub fn require_geographic(&self, format: &str) -> ReadResult<()> {
        if self.space == Space::Planar {
            let cause = format!("{format} holds latitudes and longitudes");
            return Err(ReadFault(cause, Some(Remedy::Geographic)));
        }
        Ok(())
    }

    /// Counts `count` vertices against the limit, before they are stored.
    pub fn reserve_vertices(&mut self, count: usize) -> ReadResult<()> {
        self.vertices.set(self.vertices.get() + count);
        match self.vertices.get() {
            ..=MAX_VERTICES => Ok(()),
            _ => Err(format!("a zone file may hold {MAX_VERTICES} vertices at most").into()),
        }
    }

    /// Counts a ring, circle or the like against the limit on vertices, as it takes memory too.
    pub fn reserve_part(&mut self) -> ReadResult<()> {
        self.reserve_vertices(VERTICES_PER_PART)
    }

    /// Notes that a safe default stood in for part of the record being read.
    pub fn warn_record(&mut self, what: &'static str) {
        if !self.record_warnings.contains(&what) {
            self.record_warnings.push(what);
        }
    }

    /// Warns about the file as a whole.
    pub fn warn(&mut self, what: impl std::fmt::Display) {
        self.file.warnings.push(one_line(&format!("{}: {what}", self.name)).into());
    }

    /// How messages name the record being read.
    pub fn label(&self, zone: &Zone) -> String {
        match [&zone.id, &zone.name].into_iter().find(|text| !text.is_empty()) {
            Some(text) => format!("record {} ({text:.60})", self.records + 1),
            None => format!("record {}", self.records + 1),
        }
    }

    /// Ends a record. Without volumes it is skipped, for the reason `if_empty`.
    pub fn add(&mut self, mut zone: Zone, if_empty: &'static str) -> ReadResult<()> {
        if self.records >= MAX_RECORDS {
            return Err(format!("a zone file may hold {MAX_RECORDS} records at most").into());
        }
        self.reserve_part()?;
        if zone.volumes.is_empty() {
            self.record_warnings.clear();
            if self.file.lines.len() == self.earlier_lines {
                self.skip(self.label(&zone), if_empty);
            }
        } else {
            if self.space == Space::Geographic && spans_the_globe(&zone) {
                self.warn_record(SPANS_THE_GLOBE);
            }
            if holes::promote_strays(&mut zone.volumes, self.space) {
                self.warn_record("a hole lies outside its polygon, so it is taken as an area");
            }
            while let Some(what) = self.record_warnings.pop() {
                self.tally(what, false, &self.label(&zone));
            }
            if zone.id.is_empty() {
                self.unidentified.push((self.file.zones.len(), self.records + 1));
            }
            self.file.zones.push(zone);
        }
        self.records += 1;
        self.earlier_lines = self.file.lines.len();
        Ok(())
    }

    /// Keeps `trace` of the present record, if it is a line.
    pub fn keep_line(&mut self, trace: &[Coord]) {
        self.file.lines.extend((trace.len() > 1).then(|| trace.to_vec()));
    }

    pub fn skip(&mut self, record: String, reason: &'static str) {
        self.tally(reason, true, &record);
        self.file.skipped.push(Skipped { file: self.name.into(), record, reason: reason.into() });
    }

    fn tally(&mut self, what: &'static str, skipped: bool, example: &str) {
        let index = self.tallies.iter().position(|tally| tally.what == what).unwrap_or_else(|| {
            self.tallies.push(Tally { what, skipped, count: 0, examples: Vec::new() });
            self.tallies.len() - 1
        });
        let tally = &mut self.tallies[index];
        tally.count += 1;
        if tally.count <= EXAMPLES_IN_WARNING {
            tally.examples.push(example.into());
        }
    }

    pub fn finish(mut self) -> ZoneFile {
        self.identify_the_rest();
        for Tally { what, skipped, count, examples } in std::mem::take(&mut self.tallies) {
            let mut records = examples.join(", ");
            if count > examples.len() {
                records += &format!(" and {} more", count - examples.len());
            }
            self.warn(format_args!("{}{records}: {what}", if skipped { "skipped " } else { "" }));
        }
        if let Some(mapping) = self.options.mapping.as_ref().filter(|_| !self.file.zones.is_empty())
        {
            for key in mapping.keys_of(|field| !self.mapped_fields_seen[field as usize]) {
                self.warn(format_args!("no record has the mapped property `{key}`"));
            }
        }
        if let (Some(level), count @ 1..) = (self.options.level_height, self.heights_from_levels) {
            let have = if count == 1 {
                "building has a height from its"
            } else {
                "buildings have a height from their"
            };
            self.warn(format_args!("{count} {have} levels, at {level} m a level"));
        }
        if let Some(advice) = self.limit_keys.advice() {
            self.warn(advice);
        }
        self.file
    }

    /// A name that no other zone in the file has is a better identifier than a number.
    fn identify_the_rest(&mut self) {
        if self.unidentified.is_empty() {
            return;
        }
        let zones = &mut self.file.zones;
        let numbered = format!("{}#", self.stem);
        // A zone without an identifier may be called so, and a name must not pass for that.
        let mut is_usable: Vec<_> =
            zones.iter().map(|it| !it.name.is_empty() && !it.name.starts_with(&numbered)).collect();
        let mut first_named = HashMap::<&str, usize>::with_capacity(zones.len());
        for (index, zone) in zones.iter().enumerate().filter(|(_, it)| !it.name.is_empty()) {
            let first = *first_named.entry(&zone.name).or_insert(index);
            if first != index {
                (is_usable[first], is_usable[index]) = (false, false);
            }
        }
        for zone in zones.iter().filter(|it| !it.id.is_empty()) {
            if let Some(&namesake) = first_named.get(zone.id.as_str()) {
                is_usable[namesake] = false;
            }
        }
        for &(index, record) in &self.unidentified {
            zones[index].id = match is_usable[index] {
                true => zones[index].name.clone(),
                false => format!("{numbered}{record}"),
            };
        }
    }
}

fn spans_the_globe(zone: &Zone) -> bool {
    zone.volumes.iter().any(|volume| match &volume.outline {
        Outline::Polygon { shell, .. } => {
            shell.iter().any(|at| at.y < -60.0) && shell.iter().any(|at| at.y > 60.0)
        }
        Outline::Circle { .. } => false,
    })
}
