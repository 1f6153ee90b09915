//! `QGC WPL` text: a header, then twelve fields a row.

use std::fmt::Write;

use wideberth_core::{Home, Space, Vertical, one_line};

use crate::mavlink::{Item, MAX_ITEMS, Mission, command};

const FIELDS: [&str; 12] = [
    "index",
    "current flag",
    "frame",
    "command",
    "parameter 1",
    "parameter 2",
    "parameter 3",
    "parameter 4",
    "latitude",
    "longitude",
    "altitude",
    "continue flag",
];

/// The mission in `text`, or `None` if it lacks the header.
pub(super) fn parse(text: &str) -> Result<Option<Mission>, String> {
    let breaks = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = (1..).zip(text.split(breaks));
    let header = lines.by_ref().find_map(|(_, line)| match fields(line)[..] {
        [qgc, wpl, version] if [qgc, wpl].concat().eq_ignore_ascii_case("QGCWPL") => Some(version),
        _ => None,
    });
    let leads_with_home = match header {
        None => return Ok(None),
        Some("110") => true,
        Some("120") => false,
        Some(other) => {
            return Err(format!("QGC WPL {} is not known; 110 and 120 are", one_line(other)));
        }
    };
    let mut rows = Vec::new();
    for (number, line) in lines {
        let fields = fields(line);
        if !fields.is_empty() {
            rows.push(row(&fields).map_err(|cause| format!("line {number}: {cause}"))?);
        }
        if rows.len() > MAX_ITEMS + 1 {
            return Err(super::too_many_items());
        }
    }
    assemble(rows, leads_with_home).map(Some)
}

/// Commas are separators unless another separator is in use, when they can only be decimal.
fn fields(line: &str) -> Vec<&str> {
    let line = line.split('#').next().unwrap_or_default();
    let split = |commas: bool| {
        let is_gap =
            |c: char| c.is_whitespace() || matches!(c, ';' | '|' | '"') || commas && c == ',';
        line.split(is_gap).filter(|field| !field.is_empty()).take(64).collect::<Vec<_>>()
    };
    let plain = split(false);
    let is_whole = plain.len() == FIELDS.len() && !plain.iter().any(|field| field.ends_with(','));
    if is_whole { plain } else { split(true) }
}

/// A row's index and item.
fn row(fields: &[&str]) -> Result<(f64, Item), String> {
    if fields.len() != FIELDS.len() {
        return Err(format!("a row has 12 fields, and this one has {}", fields.len()));
    }
    let mut numbers = [0.0; 12];
    for ((number, field), name) in numbers.iter_mut().zip(fields).zip(FIELDS) {
        let parsed = field.replace(',', ".").replace('\u{2212}', "-").parse::<f64>().ok();
        *number = parsed
            .filter(|number| !number.is_infinite())
            .ok_or_else(|| format!("the {name}, `{:.40}`, is not a number", one_line(field)))?;
    }
    let whole = |index: usize, most: u16| match numbers[index] {
        number if number.fract() == 0.0 && (0.0..=f64::from(most)).contains(&number) => {
            Ok(number as u16)
        }
        _ => Err(format!("the {} must be a whole number from 0 to {most}", FIELDS[index])),
    };
    let item = Item {
        frame: whole(2, 255)? as u8,
        command: whole(3, u16::MAX)?,
        params: std::array::from_fn(|index| numbers[4 + index]),
        auto_continue: numbers[11] != 0.0,
        pattern: None,
    };
    Ok((numbers[0], item))
}

fn assemble(mut rows: Vec<(f64, Item)>, leads_with_home: bool) -> Result<Mission, String> {
    let mut mission = Mission::default();
    // Stations disagree on whether a jump counts rows or follows the index column.
    let first_index = rows.first().map_or(0.0, |(index, _)| *index);
    let counted = (0..).zip(&rows).all(|(place, row)| row.0 == first_index + f64::from(place));
    // They also disagree on whether it counts the rows of a fence.
    let first_marker =
        rows.iter().find(|(_, item)| Mission::is_marker(item.command)).map(|row| row.0);
    let mut first_item_index = first_index;
    if let Some((0.0, first)) = rows.first()
        && leads_with_home
        && matches!(first.command, 0 | command::WAYPOINT)
    {
        if let Some(at) = first.position() {
            if !Space::Geographic.holds(at) {
                return Err(format!("home, {},{}, is not a latitude and longitude", at.y, at.x));
            }
            let amsl_m = match first.vertical() {
                Some(Vertical::AboveSea(metres)) => super::plan::known_height(metres),
                _ => None,
            };
            mission.home = Some(Home { at, amsl_m });
        }
        rows.remove(0);
        first_item_index += 1.0;
    }
    let mut markers = Vec::new();
    for (_, mut item) in rows {
        if item.command == command::JUMP {
            if !counted || first_marker.is_some_and(|index| index <= item.params[0]) {
                return Err("the rows are not numbered in order, so a jump has two meanings".into());
            }
            item.params[0] += 1.0 - first_item_index;
        }
        if Mission::is_marker(item.command) { &mut markers } else { &mut mission.items }.push(item);
    }
    mission.add_markers(&markers).map_err(|error| error.to_string())?;
    Ok(mission)
}

/// `items` as `QGC WPL 110`, after the row of `home`.
pub(super) fn render(home: &Item, items: &[Item]) -> String {
    let mut text = String::from("QGC WPL 110\n");
    for (index, item) in std::iter::once(home).chain(items).enumerate() {
        let _ = write!(text, "{index}\t{}\t{}\t{}", u8::from(index == 0), item.frame, item.command);
        for param in item.params {
            // Mission Planner and ArduPilot take 0 for unset.
            let _ = write!(text, "\t{}", if param.is_nan() { 0.0 } else { param });
        }
        let _ = writeln!(text, "\t{}", u8::from(item.auto_continue));
    }
    text
}
