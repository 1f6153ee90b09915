//! Recorded traffic: CSV with the columns `id,time,lat,lon,alt_m` or `id,time,x,y`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use wideberth_core::PositionReport;
use wideberth_core::{Coord, Height, Space, one_line};

use crate::file::{self, FileError};
use crate::table::{Column, Names, Row, Table, TableError};

const ID: Names = &["id", "track_id", "track", "icao24", "callsign", "name"];
const TIME: Names = &["time", "time_s", "timestamp", "t", "seconds"];
const LAT: Names = &["lat", "latitude"];
const LON: Names = &["lon", "longitude", "lng", "long"];
const X: Names = &["x", "x_m"];
const Y: Names = &["y", "y_m"];
/// A bare `altitude` is left out: traffic feeds give it in feet as often as in metres.
const ALTITUDE: Names = &["alt_m", "altitude_m", "z_m", "z"];
const ALTITUDE_FT: Names = &["alt_ft", "altitude_ft"];
const MAX_TIME_S: f64 = 1e11;
const MAX_ALTITUDE_M: f64 = 1e6;

/// Why a file of tracks cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum TracksError {
    /// The file cannot be opened.
    #[error(transparent)]
    File(#[from] FileError),
    /// Its content is at fault.
    #[error("{}: {cause}", one_line(&path.to_string_lossy()))]
    Content {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        cause: TableError,
    },
}

/// All the reports of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// The object's name in the file.
    pub id: String,
    /// At least one report, in strictly rising order of time.
    pub reports: Vec<PositionReport>,
}

/// The content of a file of tracks.
#[derive(Clone, Debug, PartialEq)]
pub struct Traffic {
    /// Whether positions are geographic or planar.
    pub space: Space,
    /// The objects, in order of first appearance. A header alone gives none.
    pub recordings: Vec<Recording>,
    /// What was left out, for the user to see.
    pub warnings: Vec<String>,
}

/// Reads the file at `path`.
pub fn read(path: &Path) -> Result<Traffic, TracksError> {
    parse(&file::text(&file::read(path)?))
        .map_err(|cause| TracksError::Content { path: path.to_owned(), cause })
}

/// Reads rows in any order. A row with no position is a missed report. A repeated report counts
/// once, but two different reports of one object at one time are an error.
pub fn parse(text: &str) -> Result<Traffic, TableError> {
    let table = Table::parse(text, &[&[ID, TIME, LON, LAT], &[ID, TIME, X, Y]])?;
    let space = [Space::Geographic, Space::Planar][table.layout()];
    let [id, time, x, y] = [0, 1, 2, 3].map(|index| table.columns()[index]);
    let metres = table.find(ALTITUDE).map(|column| (column, 1.0));
    let altitude = metres.or(table.find(ALTITUDE_FT).map(|column| (column, Height::FOOT_M)));
    let mut warnings = Vec::new();
    if altitude.is_none() && table.find(&["alt", "altitude", "height"]).is_some() {
        warnings.push("altitudes are ignored: call the column alt_m or alt_ft".to_owned());
    }
    let mut index_of = HashMap::new();
    let mut objects: Vec<Vec<(PositionReport, Row)>> = Vec::new();
    let mut missed = 0;
    for row in table.rows() {
        if row.optional_number(x)?.or(row.optional_number(y)?).is_none() {
            missed += 1;
            continue;
        }
        let at = Coord::new(row.number(x)?, row.number(y)?);
        if !space.holds(at) {
            let culprit = if space.holds(Coord::new(at.x, 0.0)) { y } else { x };
            return Err(row.error(culprit, format_args!("{} is out of range", row.text(culprit))));
        }
        if row.text(id).is_empty() {
            return Err(row.error(id, "the cell is empty"));
        }
        let report =
            PositionReport { time_s: seconds(row, time)?, at, alt_m: altitude_m(row, altitude)? };
        let index = *index_of.entry(row.text(id)).or_insert(objects.len());
        objects.resize_with(index_of.len(), Vec::new);
        objects[index].push((report, row));
    }
    if missed > 0 {
        warnings.push(format!("rows with no position, taken as missed reports: {missed}"));
    }
    let mut spellings = HashMap::new();
    for name in objects.iter().map(|rows| rows[0].1.text(id)) {
        if let Some(twin) = spellings.insert(name.trim_end_matches('.').to_lowercase(), name) {
            warnings
                .push(one_line(&format!("`{twin}` and `{name}` are taken as two objects")).into());
            break;
        }
    }
    let recordings = objects.into_iter().map(|rows| in_order(rows, id, time));
    Ok(Traffic { space, recordings: recordings.collect::<Result<_, _>>()?, warnings })
}

fn in_order(
    mut rows: Vec<(PositionReport, Row)>,
    id: Column,
    time: Column,
) -> Result<Recording, TableError> {
    rows.sort_by(|a, b| a.0.time_s.total_cmp(&b.0.time_s));
    rows.dedup_by_key(|(report, _)| *report);
    let id = rows[0].1.text(id).to_owned();
    if let Some([(_, first), (_, second)]) =
        rows.array_windows().find(|[a, b]| a.0.time_s == b.0.time_s)
    {
        let cause = format!(
            "`{id}` is in two places at time {}, here and on line {}; \
             remove one of the rows, or give the two objects different ids",
            second.text(time),
            first.line()
        );
        return Err(second.error(time, cause));
    }
    Ok(Recording { id, reports: rows.into_iter().map(|(report, _)| report).collect() })
}

/// Seconds, or an ISO 8601 date and time (UTC unless it says otherwise).
fn seconds(row: Row, column: Column) -> Result<f64, TableError> {
    let text = row.text(column);
    if !text.contains(':') {
        let seconds = row.number(column)?;
        let too_large = || row.error(column, format_args!("{text} is too large for seconds"));
        return (seconds.abs() <= MAX_TIME_S).then_some(seconds).ok_or_else(too_large);
    }
    let as_utc = |_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?);
    let instant = text.parse::<jiff::Timestamp>().or_else(as_utc).map_err(|_| {
        let cause = format!("`{text:.40}` is neither seconds nor like 2030-05-01T12:00:00Z");
        row.error(column, cause)
    })?;
    Ok(instant.as_duration().as_secs_f64())
}

fn altitude_m(row: Row, altitude: Option<(Column, f64)>) -> Result<Option<f64>, TableError> {
    let Some((column, unit_m)) = altitude else { return Ok(None) };
    match row.optional_number(column)? {
        Some(value) if value.abs() > MAX_ALTITUDE_M => {
            Err(row.error(column, format_args!("{} is out of range", row.text(column))))
        }
        value => Ok(value.map(|value| value * unit_m)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(traffic: &Traffic, index: usize) -> Vec<f64> {
        traffic.recordings[index].reports.iter().map(|report| report.time_s).collect()
    }

    #[test]
    fn sorts_each_object_and_drops_repeats_and_misses() {
        let traffic = parse("id,time,x,y\nb,2,1,1\na,5,0,0\nb,1,0,1\nb,2,1,1\nb,3,,\n").unwrap();
        assert_eq!((traffic.space, traffic.recordings[0].id.as_str()), (Space::Planar, "b"));
        assert_eq!((times(&traffic, 0), times(&traffic, 1)), (vec![1.0, 2.0], vec![5.0]));
        assert_eq!(traffic.warnings.len(), 1);
        assert!(
            parse("id,time,x,y\nab,1,0,0\nAB,2,0,0").unwrap().warnings[0].contains("two objects")
        );
    }

    #[test]
    fn reads_dates_and_feet() {
        let text = "ID;Time;Latitude;Longitude;alt_ft\n\
                    a;1970-01-01 00:01:00;47,5;16,25;1000\na;1970-01-01T01:01:01.5+01:00;47,5;16,5;\n";
        let traffic = parse(text).unwrap();
        let first =
            PositionReport { time_s: 60.0, at: Coord::new(16.25, 47.5), alt_m: Some(304.8) };
        assert_eq!(traffic.recordings[0].reports[0], first);
        assert_eq!(times(&traffic, 0), [60.0, 61.5]);
        assert_eq!(traffic.recordings[0].reports[1].alt_m, None);
    }

    #[test]
    fn names_the_fault() {
        for (rows, words) in [
            ("a,1,47,16,0\na,1,48,16,0", "line 3: column time: `a` is in two places"),
            ("a,1,91,16,0", "column lat: 91 is out of range"),
            ("a,1,47,,0", "column lon: the cell is empty"),
            (",1,47,16,0", "column id"),
            ("a,NaN,47,16,0", "column time"),
            ("a,1e300,47,16,0", "too large"),
            ("a,1/2/2030 10:00,47,16,0", "neither seconds"),
            ("a,1,47,16,1e30", "column alt_m"),
        ] {
            let error = parse(&format!("id,time,lat,lon,alt_m\n{rows}")).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
