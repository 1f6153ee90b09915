//! The tracks of a GPX file.

use wideberth_core::{Coord, PositionReport};

use super::{Log, seconds_of_date};
use crate::xml::{self, Element};

pub(super) fn read(text: &str, log: &mut Log) -> Result<(), String> {
    let tracks = xml::records(text, &["trk"])?;
    if tracks.iter().next().is_none() {
        return Err("this is no GPX file with a track".into());
    }
    for (number, track) in (1..).zip(tracks.iter()) {
        let id = match track.text_of("name") {
            "" => format!("track {number}"),
            name => name.into(),
        };
        for (point_number, point) in (1..).zip(track.find_all(&["trkpt"])) {
            let located = |what| format!("point {point_number} of {id} has no readable {what}");
            log.add(&id, report(point).map_err(located));
        }
    }
    Ok(())
}

/// The report at `point`, or which part of it cannot be read.
fn report(point: Element) -> Result<PositionReport, &'static str> {
    let [lon, lat] = ["lon", "lat"].map(|name| point.attribute(name).parse().or(Err("position")));
    let altitude = Some(point.text_of("ele")).filter(|text| !text.is_empty());
    Ok(PositionReport {
        time_s: seconds_of_date(point.text_of("time")).ok_or("time")?,
        at: Coord::new(lon?, lat?),
        alt_m: altitude.map(str::parse).transpose().or(Err("altitude"))?,
    })
}
