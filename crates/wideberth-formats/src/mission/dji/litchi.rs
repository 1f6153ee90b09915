//! Litchi's CSV: a row of 46 numbers for each waypoint.

use std::ops::RangeInclusive;

use wideberth_core::{Conduct, Fix, Height, Space, Vertical};

use super::{Kept, LEAST_TAKE_OFF_M, Point, Waylines};
use crate::mavlink::MAX_ITEMS;
use crate::table::{Names, Table, TableError};

/// A row, in metres and in the order of [`columns`].
pub(super) type Cells = [f64; 46];

const LAYOUTS: [&[Names]; 2] = [
    &[&["latitude"], &["longitude"], &["altitude(m)"], &["heading(deg)", "heading"]],
    &[&["latitude"], &["longitude"], &["altitude(ft)"], &["heading(deg)", "heading"]],
];
const ALTITUDE: usize = 2;
const HEADING: usize = 3;
const CURVE: usize = 4;
const GIMBAL_MODE: usize = 6;
const GIMBAL_PITCH: usize = 7;
/// Fifteen pairs of a kind and its parameter.
const ACTIONS: std::ops::Range<usize> = 8..38;
const ALTITUDE_MODE: usize = 38;
const SPEED: usize = 39;
const PHOTO_SECONDS: usize = 44;
const PHOTO_METRES: usize = 45;
const NONE: f64 = -1.0;
const STAY: f64 = 0.0;
const PHOTO: f64 = 1.0;
/// One action stays for this many milliseconds at most.
const LONGEST_STAY_MS: f64 = 32_000.0;
/// A curve of this size is the least that there is, and stands for none.
const NO_CURVE_M: f64 = 0.2;
const HEIGHTS_M: RangeInclusive<f64> = -200.0..=500.0;

/// Each column's name, and what it holds where a file lacks it.
fn columns() -> Vec<(String, f64)> {
    let before = [
        "latitude",
        "longitude",
        "altitude(m)",
        "heading(deg)",
        "curvesize(m)",
        "rotationdir",
        "gimbalmode",
        "gimbalpitchangle",
    ];
    let after = [
        "altitudemode",
        "speed(m/s)",
        "poi_latitude",
        "poi_longitude",
        "poi_altitude(m)",
        "poi_altitudemode",
    ];
    let actions = (1..=15)
        .flat_map(|it| [(format!("actiontype{it}"), NONE), (format!("actionparam{it}"), 0.0)]);
    let intervals = ["photo_timeinterval", "photo_distinterval"].map(|name| (name.into(), NONE));
    let zeroed = |name: &str| (name.into(), 0.0);
    before
        .map(zeroed)
        .into_iter()
        .chain(actions)
        .chain(after.map(zeroed))
        .chain(intervals)
        .collect()
}

/// The waypoints in `text`, or `None` if it lacks Litchi's header.
pub(in crate::mission) fn parse(text: &str) -> Result<Option<Waylines>, String> {
    let table = match Table::parse(text, &LAYOUTS) {
        Err(TableError::Empty | TableError::NoHeader { .. }) => return Ok(None),
        table => table.map_err(|error| error.to_string())?,
    };
    if !(1..=MAX_ITEMS).contains(&table.rows().len()) {
        return Err(format!("a Litchi mission has from 1 to {MAX_ITEMS} waypoints"));
    }
    let rows = read_rows(&table).map_err(|error| error.to_string())?;
    let has =
        |test: &dyn Fn(&Cells) -> bool, words: &'static str| rows.iter().any(test).then_some(words);
    let is_other = |row: &Cells| row[ACTIONS].iter().step_by(2).any(|&kind| kind > PHOTO);
    let extras = [
        has(&|row| row[HEADING] != 0.0, "headings"),
        has(&|row| row[GIMBAL_MODE] != 0.0 || is_other(row), "gimbal and camera settings"),
        has(&|row| row[PHOTO_SECONDS] > 0.0, "timed photos"),
    ];
    Ok(Some(Waylines {
        lines: vec![rows.iter().enumerate().map(point).collect()],
        take_off_m: LEAST_TAKE_OFF_M,
        conduct: Conduct { measures_from_first_waypoint: true, ..Conduct::default() },
        extras: extras.into_iter().flatten().collect(),
        kept: Kept::Litchi(rows),
        ..Waylines::default()
    }))
}

fn read_rows(table: &Table) -> Result<Vec<Cells>, TableError> {
    let is_imperial = table.layout() == 1;
    let source = |(name, missing): &(String, f64)| {
        let in_feet =
            name.strip_suffix("(m)").and_then(|stem| table.find(&[&format!("{stem}(ft)")]));
        let own = || table.find(&[name, name.split('(').next().unwrap_or(name)]);
        // The last column has the unit of the others.
        let unit_m = if is_imperial && name == "photo_distinterval" { Height::FOOT_M } else { 1.0 };
        (
            in_feet.map(|column| (column, Height::FOOT_M)).or_else(|| Some((own()?, unit_m))),
            *missing,
        )
    };
    let sources: Vec<_> = columns().iter().map(source).collect();
    let [lat, lon, altitude] = [0, 1, 2].map(|place| table.columns()[place]);
    let mut rows = Vec::new();
    for row in table.rows() {
        let (at, mut cells) = (row.position(Space::Geographic, [lat, lon])?, [0.0; 46]);
        (cells[0], cells[1]) = (at.y, at.x);
        row.number(altitude)?;
        for (place, &(source, missing)) in sources.iter().enumerate().skip(2) {
            let Some((column, unit_m)) = source else {
                cells[place] = missing;
                continue;
            };
            let value = row.optional_number(column)?;
            cells[place] = value.map_or(missing, |it| if it == missing { it } else { it * unit_m });
            let fits = match place {
                ALTITUDE_MODE => [0.0, 1.0].contains(&cells[place]),
                SPEED => cells[place].abs() <= 1e3,
                _ => cells[place].abs() <= 1e5,
            };
            if !fits {
                return Err(row.error(column, "the number is out of range"));
            }
        }
        rows.push(cells);
    }
    Ok(rows)
}

fn point((place, row): (usize, &Cells)) -> Point {
    let vertical =
        if row[ALTITUDE_MODE] == 1.0 { Vertical::AboveGround } else { Vertical::AboveHome };
    let (actions, _) = row[ACTIONS].as_chunks();
    let stays = actions.iter().filter(|[kind, _]| *kind == STAY);
    Point {
        mps: Some(row[SPEED]).filter(|&mps| mps >= 0.01),
        hold_s: stays.fold(0.0, |sum, [_, ms]| sum + ms.max(0.0) / 1e3),
        cut_m: if row[CURVE] > NO_CURVE_M { row[CURVE] } else { 0.0 },
        takes_photo: actions.iter().any(|[kind, _]| *kind == PHOTO),
        every_m: Some(row[PHOTO_METRES]).filter(|&every_m| every_m > 0.0),
        origin: Some(place),
        ..Point::at(Fix {
            at: Space::Geographic.typed(row[0], row[1]),
            vertical: vertical(row[ALTITUDE]),
        })
    }
}

/// The file for `line`, whose heights are above home. A point that is one of `kept` gets its row back.
pub(super) fn render(line: &[Point], kept: &[Cells]) -> Result<Vec<u8>, String> {
    let columns = columns();
    let mut text = Vec::from_iter(columns.iter().map(|column| column.0.as_str())).join(",") + "\n";
    let blank: Cells = std::array::from_fn(|place| columns[place].1);
    let is_survey = line.iter().any(|point| point.every_m.is_some());
    let own = |point: &Point| kept.get(point.origin?).copied();
    let is_in_place =
        |point: &Point| own(point).is_some_and(|row| row[..2] == [point.fix.at.y, point.fix.at.x]);
    let keeps_first = line[0].origin == Some(0) && is_in_place(&line[0]);
    let mut before = None;
    for (index, point) in line.iter().enumerate() {
        let Fix { at, vertical } = point.fix;
        let legs = line[index.min(line.len() - 2)..].iter().map(|it| it.fix.at);
        let mut row = match own(point) {
            Some(row) => row,
            None => new_row(point, before.unwrap_or(blank), &blank)?,
        };
        if kept.is_empty() {
            let ends: Vec<_> = legs.take(2).collect();
            row[HEADING] = Space::Geographic.bearing(ends[0], ends[1]).round().rem_euclid(360.0);
            (row[GIMBAL_MODE], row[GIMBAL_PITCH]) =
                if is_survey { (2.0, -90.0) } else { (0.0, 0.0) };
        }
        if !(keeps_first && is_in_place(point)) {
            (row[0], row[1], row[ALTITUDE], row[ALTITUDE_MODE]) =
                (at.y, at.x, vertical.metres(), 0.0);
        }
        if !HEIGHTS_M.contains(&row[ALTITUDE]) {
            return Err(format!(
                "a height of {} m, since it takes {} to {} m",
                row[ALTITUDE],
                HEIGHTS_M.start(),
                HEIGHTS_M.end()
            ));
        }
        let neighbours = [index.checked_sub(1), Some(index + 1)]
            .into_iter()
            .filter_map(|other| line.get(other?));
        row[CURVE] = neighbours.fold(row[CURVE], |cut_m, other| {
            cut_m.min(0.49 * Space::Geographic.distance(at, other.fix.at))
        });
        text += &(row.map(|cell| (cell + 0.0).to_string()).join(",") + "\n");
        before = Some(row);
    }
    Ok(text.into())
}

/// The row of `point`, which looks as the one `before` it does.
fn new_row(point: &Point, before: Cells, blank: &Cells) -> Result<Cells, String> {
    let mut row = before;
    row[ACTIONS].copy_from_slice(&blank[ACTIONS]);
    (row[CURVE], row[SPEED], row[PHOTO_METRES]) =
        (0.0, point.mps.unwrap_or(0.0), point.every_m.unwrap_or(NONE));
    let hold_ms = (point.hold_s * 1e3).ceil();
    let stays = (0..(hold_ms / LONGEST_STAY_MS).ceil() as u32)
        .map(|done| [STAY, (hold_ms - f64::from(done) * LONGEST_STAY_MS).min(LONGEST_STAY_MS)]);
    let actions: Vec<f64> =
        stays.chain(point.takes_photo.then_some([PHOTO, 0.0])).flatten().collect();
    let cells = row[ACTIONS].get_mut(..actions.len());
    cells.ok_or_else(|| format!("a hold of {} s", point.hold_s))?.copy_from_slice(&actions);
    Ok(row)
}
