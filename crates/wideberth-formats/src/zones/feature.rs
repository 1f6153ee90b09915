//! A record of a format that keeps its properties apart from its shapes.

use wideberth_core::{Coord, Outline};

use super::collector::Collector;
use super::json::Json;
use super::properties::Properties;
use super::{ReadResult, applicability, coordinates, limits, obstacles};

/// The shapes of one record.
#[derive(Default)]
pub(super) struct Figures {
    pub areas: Vec<Outline>,
    /// Its points and open lines.
    traces: Vec<Vec<Coord>>,
}

impl Figures {
    /// Adds a point, an open line, or the area in a closed one.
    pub fn add_line(&mut self, line: Vec<Coord>) {
        match coordinates::enclosed_by(line) {
            Ok(area) => self.areas.push(area),
            Err(trace) => self.traces.push(trace),
        }
    }
}

/// Ends the record with these properties. Without a shape it is skipped, for the reason `if_empty`.
pub(super) fn add(
    source: &Json,
    figures: ReadResult<Figures>,
    if_empty: &'static str,
    out: &mut Collector,
) -> ReadResult<()> {
    let properties = Properties::mapped(source, out);
    let mut zone = properties.identity();
    let outlines = figures.and_then(|Figures { mut areas, traces }| {
        areas.extend(obstacles::of_record(&traces, properties.radius_m(), zone.restriction, out)?);
        Ok(areas)
    });
    let outlines = outlines.map_err(|fault| fault.at(out.label(&zone)))?;
    let limits = limits::of_record(&properties, out);
    zone.volumes = outlines.into_iter().map(|outline| limits.around(outline)).collect();
    zone.schedule = applicability::read(&properties, out);
    out.add(zone, if_empty)
}
