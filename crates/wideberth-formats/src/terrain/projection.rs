//! The coordinate systems that terrain tiles come in.

use wideberth_core::{LatLon, Point};

use super::map_box::MapBox;

/// The least length of a degree of latitude, in metres.
const DEGREE_M: f64 = 110_574.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Projection {
    /// Degrees of longitude and latitude.
    Geographic,
    /// Metres in a zone of the Universal Transverse Mercator system.
    Utm { zone: u16, south: bool },
}

impl Projection {
    /// The system with this EPSG code, if its datum is within about two metres of WGS84.
    pub fn from_epsg(code: u16) -> Option<Self> {
        let (zone, south) = match code {
            // WGS84, ETRS89 and its national forms, NAD83, GDA, NZGD2000, SIRGAS and JGD.
            4326 | 4258 | 4171 | 4619 | 4269 | 4617 | 6318 | 4283 | 7844 | 4167 | 4674 | 4612
            | 6668 => return Some(Self::Geographic),
            32601..=32660 | 25828..=25838 | 26901..=26923 => (code % 100, false),
            32701..=32760 | 28348..=28358 | 7846..=7859 => (code % 100, true),
            6330..=6348 => (code - 6329, false),
            3040..=3049 => (code - 3012, false),
            31971..=31976 => (code - 31954, false),
            31977..=31985 => (code - 31960, true),
            // The Swedish and Finnish national grids.
            3006 => (33, false),
            3067 => (35, false),
            _ => return None,
        };
        Some(Self::Utm { zone, south })
    }

    /// `at` in this system, unless it is much too far from the zone.
    pub fn project(self, at: LatLon) -> Option<Point> {
        let Self::Utm { zone, south } = self else {
            return Some(Point::new(at.lon, at.lat));
        };
        let from_meridian = wrap(at.lon - (f64::from(zone) * 6.0 - 183.0));
        let false_origin = Point::new(5e5, if south { 1e7 } else { 0.0 });
        (from_meridian.abs() < 40.0)
            .then(|| false_origin + transverse_mercator(at.lat, from_meridian) * 0.9996)
    }

    /// A box in this system that holds all of `degrees`, unless that is much too far from the zone.
    pub fn enclose(self, degrees: MapBox) -> Option<MapBox> {
        if self == Self::Geographic {
            return Some(degrees);
        }
        let [a, b, c, d] = degrees.corners().map(|at| self.project(LatLon::new(at.y, at.x)));
        let corners = MapBox::around([a?, b?, c?, d?]);
        let lat = degrees.low.y.abs().max(degrees.high.y.abs());
        let bulge_m = bend_m(lat, (corners.high - corners.low).length());
        Some(corners.grown(Point::new(bulge_m, bulge_m)))
    }

    /// What may be added to an x without changing the place: whole turns of the earth.
    pub fn turns(self) -> &'static [f64] {
        if self == Self::Geographic { &[0.0, -360.0, 360.0] } else { &[0.0] }
    }

    /// About how many metres a unit is, going north.
    pub fn unit_m(self) -> f64 {
        if self == Self::Geographic { DEGREE_M } else { 1.0 }
    }
}

/// At least as many degrees east and north as `metres` cover from latitude `lat`.
pub(super) fn degrees_in(metres: f64, lat: f64) -> Point {
    let north = (metres / DEGREE_M).min(180.0);
    let poleward = (lat.abs() + north).min(90.0);
    Point::new((north / poleward.to_radians().cos()).min(180.0), north)
}

/// At most how far a line of `length_m` from latitude `lat` that is straight in degrees lies from
/// one that is straight on the earth. A curvature k moves its middle by k·length²/8, and k is
/// under 2·(1 + tan(latitude)) / radius.
pub(super) fn bend_m(lat: f64, length_m: f64) -> f64 {
    let poleward = (lat.abs() + length_m / DEGREE_M).min(90.0);
    let curvature = 2.0 * (1.0 + poleward.to_radians().tan()) / DEGREE_M.to_degrees();
    (curvature * length_m * length_m / 8.0).min(length_m)
}

/// `degrees` between -180 and 180.
pub(super) fn wrap(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}

/// Krüger's series to third order in the third flattening, good to a millimetre within a zone.
fn transverse_mercator(lat: f64, lon: f64) -> Point {
    const N: f64 = 1.0 / (2.0 * 298.257_223_563 - 1.0);
    const RADIUS_M: f64 = 6_378_137.0 / (1.0 + N) * (1.0 + N * N / 4.0);
    const ALPHA: [f64; 3] = [
        N * (0.5 + N * (N * 5.0 / 16.0 - 2.0 / 3.0)),
        N * N * (13.0 / 48.0 - N * 0.6),
        N * N * N * 61.0 / 240.0,
    ];
    let eccentricity = 2.0 * N.sqrt() / (1.0 + N);
    let sin_lat = lat.to_radians().sin();
    let conformal = (sin_lat.atanh() - eccentricity * (eccentricity * sin_lat).atanh()).sinh();
    let (sin_lon, cos_lon) = lon.to_radians().sin_cos();
    let (north, east) = (conformal.atan2(cos_lon), (sin_lon / conformal.hypot(1.0)).atanh());
    let terms = [2.0, 4.0, 6.0].into_iter().zip(ALPHA).map(|(order, alpha)| {
        let (sin, cos) = f64::sin_cos(order * north);
        Point::new(cos * (order * east).sinh(), sin * (order * east).cosh()) * alpha
    });
    terms.fold(Point::new(east, north), |sum, term| sum + term) * RADIUS_M
}
