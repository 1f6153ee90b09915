//! Sunrise, sunset and civil twilight, by the low-precision formulae of the Astronomical Almanac.

use std::f64::consts::TAU;
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::DAY_S;
use crate::LatLon;

/// Allowed either way for refraction and for the formulae: about 3 minutes at middle latitudes.
/// As an angle it grows by itself where the sun skims the horizon.
const ALLOWANCE_DEG: f64 = 0.5;
/// Days from 1970-01-01 to noon on 2000-01-01.
const J2000_DAYS: f64 = 10_957.5;

/// A daily event of the sun, in the order in which they occur.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SunEvent {
    /// The beginning of morning civil twilight.
    Dawn,
    /// The sun's upper edge rises.
    Sunrise,
    /// The sun's upper edge sets.
    Sunset,
    /// The end of evening civil twilight.
    Dusk,
}

impl SunEvent {
    /// When it happens at `place`, on the local solar day of `time`.
    pub fn on_day_of(self, time: Timestamp, place: LatLon) -> Timestamp {
        let east_s = ((place.lon / 360.0 + 0.5).rem_euclid(1.0) - 0.5) * DAY_S as f64;
        let (early, late) =
            self.bounds_on((time.as_second() + east_s as i64).div_euclid(DAY_S), place);
        super::instant(early.midpoint(late))
    }

    /// The earliest and latest Unix second of this event on the local solar `day`. In polar day
    /// the events move to solar midnight, in polar night to solar noon.
    pub(super) fn bounds_on(self, day: i64, place: LatLon) -> (i64, i64) {
        let (elevation_deg, side) = match self {
            Self::Dawn => (-6.0, -1.0),
            Self::Sunrise => (-0.833, -1.0),
            Self::Sunset => (-0.833, 1.0),
            Self::Dusk => (-6.0, 1.0),
        };
        let mean_noon = day as f64 + 1.0 - (place.lon / 360.0 + 0.5).rem_euclid(1.0);
        let (sin_lat, cos_lat) = place.lat.to_radians().sin_cos();
        let [low, high] = [-ALLOWANCE_DEG, ALLOWANCE_DEG].map(|allowance| {
            let sin_elevation = f64::to_radians(elevation_deg + allowance).sin();
            // The sun moves on between noon and the event, so the estimate is refined.
            let time = (0..3).fold(mean_noon, |time, _| {
                let (declination, lead) = declination_and_lead(time);
                let cos_hour_angle =
                    (sin_elevation - sin_lat * declination.sin()) / (cos_lat * declination.cos());
                mean_noon - lead + side * cos_hour_angle.clamp(-1.0, 1.0).acos() / TAU
            });
            (time * DAY_S as f64) as i64
        });
        (low.min(high), low.max(high))
    }
}

/// The sun's declination in radians, and how many days it runs ahead of the mean sun.
fn declination_and_lead(unix_days: f64) -> (f64, f64) {
    let days = unix_days - J2000_DAYS;
    let mean_longitude = (280.460 + 0.985_647_4 * days).to_radians();
    let anomaly = (357.528 + 0.985_600_3 * days).to_radians();
    let longitude =
        mean_longitude + (1.915 * anomaly.sin() + 0.020 * (2.0 * anomaly).sin()).to_radians();
    let obliquity = (23.439 - 4e-7 * days).to_radians();
    let right_ascension = (obliquity.cos() * longitude.sin()).atan2(longitude.cos());
    let turns = (mean_longitude - right_ascension) / TAU;
    ((obliquity.sin() * longitude.sin()).asin(), turns - turns.round())
}

impl fmt::Display for SunEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
