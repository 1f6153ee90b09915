//! The tracks of a GPX file.

use wideberth_core::{Coord, PositionReport};

use super::{Log, seconds_of_date};
use crate::xml::{self, Element};

pub(super) fn read(text: &str, log: &mut Log) -> Result<(), String> {
    let tracks = xml::records(text, &["trk"])?;
    if tracks.is_empty() {
        return Err("this is no GPX file with a track".into());
    }
    for (number, track) in (1..).zip(&tracks) {
        let id = match track.text_of("name") {
            "" => format!("track {number}"),
            name => name.into(),
        };
        for (point_number, point) in (1..).zip(track.find_all(&["trkpt"])) {
            let lacks = || format!("point {point_number} of {id} lacks its position or its time");
            log.add(&id, report(point).ok_or_else(lacks));
        }
    }
    Ok(())
}

fn report(point: &Element) -> Option<PositionReport> {
    let [lon, lat] = ["lon", "lat"].map(|name| point.attribute(name).parse().ok());
    Some(PositionReport {
        time_s: seconds_of_date(point.text_of("time"))?,
        at: Coord::new(lon?, lat?),
        alt_m: point.text_of("ele").parse().ok(),
    })
}
