//! The geoid's height above the WGS84 ellipsoid, from EGM96 (Lemoine and others, 1998).

use crate::LatLon;

/// The lowest and highest that it is anywhere, in metres.
pub(crate) const ANYWHERE_M: (f64, f64) = (-107.0, 86.0);
/// What is allowed for the model's error and for a terrain model's other geoid, in metres.
const MODEL_ERROR_M: f64 = 5.0;
/// The geoid is nowhere steeper than this.
const STEEPEST: f64 = 5e-4;

/// Its height at `at`, in metres.
pub fn height_m(at: LatLon) -> f64 {
    egm96::egm96_compute_altitude_offset(at.lat, at.lon)
}

/// The lowest and highest that it is within `reach_m` of `at`, in metres.
pub(crate) fn range_m(at: LatLon, reach_m: f64) -> (f64, f64) {
    let height_m = height_m(at);
    let doubt_m = MODEL_ERROR_M + STEEPEST * reach_m;
    ((height_m - doubt_m).max(ANYWHERE_M.0), (height_m + doubt_m).min(ANYWHERE_M.1))
}

#[test]
fn it_holds_the_published_test_values() {
    // Three of those that come with the model.
    for (lat, lon, height_m) in [
        (38.628_155, -90.220_845, -31.629),
        (-14.621_217, -54.978_886, -2.966),
        (46.874_319, 102.448_729, -43.572),
    ] {
        let (least_m, most_m) = range_m(LatLon::new(lat, lon), 0.0);
        assert!((least_m.midpoint(most_m) - height_m).abs() < 0.1, "{least_m} to {most_m}");
    }
}
