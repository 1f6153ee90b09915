//! OpenAir, versions 1 and 2.

mod position;

use wideberth_core::schedule::Period;
use wideberth_core::{LatLon, Outline, Zone};

use super::arcs::{self, Arc, OutlinePiece};
use super::collector::Collector;
use super::json::Json;
use super::limits::{Limits, Stated};
use super::quantity::{Measure, NAUTICAL_MILE_M};
use super::{ReadResult, applicability, classes, coordinates, numbered_lines, obstacles};

/// Labels, frequencies, styles and map drawing.
const IGNORED: [&str; 11] = ["AT", "AF", "AG", "AX", "AR", "AS", "AM", "AO", "SP", "SB", "TP"];

/// Whether `text` has a line that opens an OpenAir record.
pub(super) fn recognises(text: &str) -> bool {
    let has =
        |wanted: &[&str]| numbered_lines(text).any(|(_, line)| wanted.contains(&&*split(line).0));
    has(&["AC"]) && has(&["AN", "AL", "AH", "DP", "DC", "DA", "DB"])
}

pub(super) fn read(text: &str, out: &mut Collector) -> ReadResult<()> {
    out.require_geographic("OpenAir")?;
    let mut record = Record::default();
    let (mut first_stray, mut strays) = (None, 0);
    for (number, line) in numbered_lines(text) {
        let (command, value) = split(line);
        if command.is_empty() && value.is_empty() || IGNORED.contains(&&*command) {
            continue;
        }
        if record.ends_at(&command) {
            // Some files give the class once for a run of records.
            let class = if command == "AN" { record.class } else { "" };
            let earlier_centre = record.centre.or(record.earlier_centre);
            let next = Record { class, earlier_centre, ..Record::default() };
            std::mem::replace(&mut record, next).finish(out)?;
        }
        let known = record.take(&command, value, out).map_err(|fault| {
            fault.at(format_args!("line {number}: {}", out.label(&record.identity())))
        })?;
        if !known {
            first_stray = first_stray.or(Some(number));
            strays += 1;
        }
    }
    if let Some(first) = first_stray {
        let others = if strays == 1 { String::new() } else { format!(" and {} more", strays - 1) };
        out.warn(format_args!("passed over line {first}{others}: not an OpenAir command"));
    }
    record.finish(out)
}

/// A line's command in capitals and its value, without any comment.
fn split(line: &str) -> (String, &str) {
    let (command, value) =
        line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
    let command = command.to_ascii_uppercase();
    // A star may be part of a name.
    let comment = if command == "AN" { value.find(" *") } else { value.find('*') };
    let value = if line.starts_with('#') { "" } else { &value[..comment.unwrap_or(value.len())] };
    (command, value.trim())
}

#[derive(Default)]
struct Record<'a> {
    is_open: bool,
    /// A `TO` or `TC` record, which draws a road or a lake.
    is_drawing: bool,
    class: &'a str,
    has_own_class: bool,
    kind: &'a str,
    id: &'a str,
    name: &'a str,
    floor: Json<'a>,
    ceiling: Json<'a>,
    times: Vec<Option<Period>>,
    centre: Option<LatLon>,
    /// Old files give a centre once for a run of records.
    earlier_centre: Option<LatLon>,
    anticlockwise: bool,
    width_m: Option<f64>,
    pieces: Vec<OutlinePiece>,
    airway: Vec<LatLon>,
    circles: Vec<Outline>,
}

impl<'a> Record<'a> {
    fn ends_at(&self, command: &str) -> bool {
        let has_shape =
            !(self.pieces.is_empty() && self.circles.is_empty() && self.airway.is_empty());
        match command {
            "AC" => has_shape || self.has_own_class || self.is_drawing,
            "TO" | "TC" => self.is_open,
            "AN" => has_shape && !self.name.is_empty(),
            _ => false,
        }
    }

    /// Takes in one line, and says whether its command is known.
    fn take(&mut self, command: &str, value: &'a str, out: &mut Collector) -> ReadResult<bool> {
        // A second limit could belong to either record, so neither can be trusted.
        let limit = |old: &Json| {
            Json::Text(if old.is_blank() || old.is(value) { value } else { "?" }.into())
        };
        match command {
            "AC" => (self.class, self.has_own_class) = (value, true),
            "AY" => self.kind = value,
            "AI" => self.id = value,
            "AN" => self.name = value,
            "AL" => self.floor = limit(&self.floor),
            "AH" => self.ceiling = limit(&self.ceiling),
            "AA" => {
                out.reserve_part()?;
                self.times.push(activation(value));
            }
            "TO" | "TC" => (self.is_drawing, self.name) = (true, value),
            "V" => self.assign(value)?,
            "DP" | "DY" | "DA" | "DB" | "DC" => {
                if command == "DP" { out.reserve_vertices(1) } else { out.reserve_part() }?;
                if !matches!(command, "DP" | "DY") && self.centre.is_none() {
                    out.warn_record("it has no `V X=` line, so the last centre before it is taken");
                    self.centre = self.earlier_centre;
                }
                self.draw(command, value)?;
            }
            // A damaged line of an outline must not pass as a stray remark.
            _ if position::parse(value).is_some()
                || command.len() == 2 && command.starts_with('D') =>
            {
                return Err(format!("the command `{command:.20}` is not known").into());
            }
            _ => return Ok(false),
        }
        self.is_open = true;
        Ok(true)
    }

    fn assign(&mut self, assignment: &str) -> ReadResult<()> {
        let (variable, value) = assignment.split_once('=').unwrap_or_default();
        match (variable.trim(), value.trim()) {
            ("X" | "x", centre) => self.centre = Some(place(centre)?),
            ("D" | "d", sign @ ("+" | "-")) => self.anticlockwise = sign == "-",
            ("W" | "w", width) => self.width_m = Some(distance_m(width)?),
            // These only tell a map how to draw.
            ("Z" | "z" | "T" | "t", _) => {}
            _ => return Err(format!("`V {assignment:.40}` sets no known variable").into()),
        }
        Ok(())
    }

    fn draw(&mut self, command: &str, value: &str) -> ReadResult<()> {
        let centre = self.centre.ok_or("no `V X=` line gives the centre");
        let clockwise = !self.anticlockwise;
        match command {
            "DP" => self.pieces.push(OutlinePiece::Corner(place(value)?)),
            "DY" => self.airway.push(place(value)?),
            "DC" => {
                self.circles.push(coordinates::circle(centre?.into(), Some(distance_m(value)?))?)
            }
            "DB" => {
                let ends = position::parse_pair(value);
                let (from, to) =
                    ends.ok_or_else(|| format!("`{value:.80}` is not two positions"))?;
                let arc = Arc { centre: centre?, from, to, clockwise, is_full: false };
                self.pieces.push(OutlinePiece::Arc(arc));
            }
            _ => {
                let fault = || format!("`{value:.40}` is not a radius and two bearings");
                let parts: Vec<&str> =
                    value.split([',', ' ', '\t']).filter(|it| !it.is_empty()).collect();
                let [radius, from, to] = parts[..] else { return Err(fault().into()) };
                let bearing = |text: &str| text.parse().ok().filter(|it: &f64| it.abs() <= 720.0);
                let (from, to) = bearing(from).zip(bearing(to)).ok_or_else(fault)?;
                let arc = Arc::between_bearings(centre?, distance_m(radius)?, from, to, clockwise);
                self.pieces.push(OutlinePiece::Arc(arc));
            }
        }
        Ok(())
    }

    fn identity(&self) -> Zone {
        classes::identity(self.id, self.name, &[self.class, self.kind])
    }

    fn finish(self, out: &mut Collector) -> ReadResult<()> {
        let mut zone = self.identity();
        if !self.is_open {
            return Ok(());
        } else if self.is_drawing {
            return out.add(zone, "a drawing of terrain is no airspace");
        }
        let outlines = self.outlines(out).map_err(|fault| fault.at(out.label(&zone)))?;
        let (floor, ceiling) = (Stated::bare(&self.floor), Stated::bare(&self.ceiling));
        let limits = Limits::read(floor, ceiling, Measure::FEET_ABOVE_SEA, out);
        zone.volumes = outlines.into_iter().map(|outline| limits.around(outline)).collect();
        zone.schedule = applicability::settle(self.times.into_iter().collect(), out);
        out.add(zone, "it has no outline")
    }

    fn outlines(&self, out: &mut Collector) -> ReadResult<Vec<Outline>> {
        use OutlinePiece::Corner;
        let mut outlines = self.circles.clone();
        match self.pieces[..] {
            [] => {}
            [Corner(a), Corner(b)] => outlines.extend(cable(a, b, out)?),
            [Corner(a), Corner(b), Corner(c)] if a == c => outlines.extend(cable(a, b, out)?),
            _ => outlines.push(coordinates::polygon(arcs::ring(&self.pieces, out)?, Vec::new())?),
        }
        if !self.airway.is_empty() {
            let width_m = self.width_m.filter(|_| self.airway.len() > 1);
            let width_m = width_m.ok_or("an airway needs a `V W=` line and two `DY` points")?;
            let line: Vec<_> = self.airway.iter().map(|&at| at.into()).collect();
            outlines.extend(obstacles::along(&line, Some(Some(width_m / 2.0)), out)?);
        }
        Ok(outlines)
    }
}

fn cable(a: LatLon, b: LatLon, out: &mut Collector) -> ReadResult<Vec<Outline>> {
    out.warn_record("an outline of two points is kept as a strip 2 m wide");
    obstacles::along(&[a.into(), b.into()], None, out)
}

/// An `AA` line. `NONE` alone means that the times are announced elsewhere, so they are unknown.
fn activation(value: &str) -> Option<Period> {
    let value = value.split(';').next().unwrap_or_default().trim();
    if value.eq_ignore_ascii_case("NONE") {
        return Some(Period::default());
    }
    let [start, end] = <[&str; 2]>::from(value.split_once('/')?)
        .map(|text| if text.trim().eq_ignore_ascii_case("NONE") { "" } else { text.trim() });
    applicability::period_between(start, end)
}

fn place(text: &str) -> ReadResult<LatLon> {
    position::parse(text)
        .ok_or_else(|| format!("`{text:.50}` is not a position like 45:40:30N 014:18:20E").into())
}

fn distance_m(text: &str) -> ReadResult<f64> {
    let miles = text.trim_end_matches(['N', 'M', 'n', 'm', ' ']);
    let is_miles = matches!(text[miles.len()..].trim(), "" | "NM" | "nm" | "Nm");
    let metres = miles.replace(',', ".").parse().ok().map(|miles: f64| miles * NAUTICAL_MILE_M);
    metres.filter(|metres| is_miles && *metres > 0.0 && *metres <= arcs::MAX_RADIUS_M).ok_or_else(
        || format!("`{text:.30}` is not a distance from 0 to 1,000 nautical miles").into(),
    )
}
