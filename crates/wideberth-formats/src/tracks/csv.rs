//! Tracks in a table, such as OpenSky's state vectors.

use wideberth_core::{Coord, Height, PositionReport, Space};

use super::{Log, seconds_of_date};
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
/// OpenSky's, which are in metres. Tools that turn them into feet drop this name.
const BAROMETRIC: Names = &["baroaltitude"];
const MAX_TIME_S: f64 = 1e11;

pub(super) fn read(text: &str, log: &mut Log) -> Result<(), TableError> {
    let table = Table::parse(text, &[&[ID, TIME, LON, LAT], &[ID, TIME, X, Y]])?;
    log.space = [Space::Geographic, Space::Planar][table.layout()];
    let [id, time, x, y] = [0, 1, 2, 3].map(|index| table.columns()[index]);
    let opensky = table.find(BAROMETRIC).map(|it| table.find(&["geoaltitude"]).unwrap_or(it));
    let metres = table.find(ALTITUDE).or(opensky).map(|column| (column, 1.0));
    let altitude = metres.or(table.find(ALTITUDE_FT).map(|column| (column, Height::FOOT_M)));
    if altitude.is_none() && table.find(&["alt", "altitude", "height"]).is_some() {
        log.warnings.push("altitudes are ignored: call the column alt_m or alt_ft".to_owned());
    }
    let (space, mut missed) = (log.space, 0);
    let report = |row: Row| {
        let at = Coord::new(row.number(x)?, row.number(y)?);
        if !space.holds(at) {
            let culprit = if space.holds(Coord::new(at.x, 0.0)) { y } else { x };
            return Err(row.error(culprit, format_args!("{} is out of range", row.text(culprit))));
        }
        if row.text(id).is_empty() {
            return Err(row.error(id, "the cell is empty"));
        }
        let alt_m = match altitude {
            Some((column, unit_m)) => row.optional_number(column)?.map(|value| value * unit_m),
            None => None,
        };
        Ok(PositionReport { time_s: seconds(row, time)?, at, alt_m })
    };
    for row in table.rows() {
        if row.text(x).is_empty() && row.text(y).is_empty() {
            missed += 1;
        } else {
            log.add(row.text(id), report(row).map_err(|fault| fault.to_string()));
        }
    }
    if missed > 0 {
        log.warnings.push(format!("rows with no position, taken as missed reports: {missed}"));
    }
    Ok(())
}

/// Seconds, or an ISO 8601 date and time (UTC unless it says otherwise).
fn seconds(row: Row, column: Column) -> Result<f64, TableError> {
    let text = row.text(column);
    if !text.contains(':') {
        let seconds = row.number(column)?;
        let too_large = || row.error(column, format_args!("{text} is too large for seconds"));
        return (seconds.abs() <= MAX_TIME_S).then_some(seconds).ok_or_else(too_large);
    }
    seconds_of_date(text).ok_or_else(|| {
        row.error(column, format!("`{text:.40}` is neither seconds nor like 2030-05-01T12:00:00Z"))
    })
}
