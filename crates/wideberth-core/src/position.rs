//! Positions on the earth, with Karney's geodesics (2013), and positions as files store them.

use std::sync::LazyLock;

use geographiclib_rs::{DirectGeodesic, Geodesic, InverseGeodesic};
use serde::{Deserialize, Serialize};

use crate::Point;

static WGS84: LazyLock<Geodesic> = LazyLock::new(Geodesic::wgs84);

/// The largest planar coordinate, in metres. Past it, `f64` no longer resolves a margin.
const PLANAR_LIMIT_M: f64 = 1e8;

/// A position on the WGS84 ellipsoid, in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LatLon {
    /// Degrees north.
    pub lat: f64,
    /// Degrees east.
    pub lon: f64,
}

impl LatLon {
    /// The position at `lat`, `lon`.
    pub const fn new(lat: f64, lon: f64) -> Self {
        Self { lat, lon }
    }

    /// The length of the geodesic to `other`, in metres.
    pub fn distance(self, other: Self) -> f64 {
        WGS84.inverse(self.lat, self.lon, other.lat, other.lon)
    }

    /// The geodesic's first bearing (degrees clockwise from north) and its length (metres).
    pub fn bearing_and_distance(self, other: Self) -> (f64, f64) {
        let (distance, bearing, _, _): (f64, f64, f64, f64) =
            WGS84.inverse(self.lat, self.lon, other.lat, other.lon);
        (bearing, distance)
    }

    /// The end of the geodesic that leaves on `bearing_deg` and runs `distance_m`.
    pub fn travel(self, bearing_deg: f64, distance_m: f64) -> Self {
        let (lat, lon) = WGS84.direct(self.lat, self.lon, bearing_deg, distance_m);
        Self { lat, lon }
    }
}

/// A position as zones and routes store it. A [`Space`] gives it its meaning, so it has no
/// arithmetic: turn it into a [`LatLon`], or into a [`Point`] through a
/// [`Gnomonic`](crate::Gnomonic).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coord {
    /// Longitude in degrees, or metres east.
    pub x: f64,
    /// Latitude in degrees, or metres north.
    pub y: f64,
}

impl Coord {
    /// The position `(x, y)`: longitude first, as in GeoJSON.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// This position read as geographic.
    pub const fn lat_lon(self) -> LatLon {
        LatLon::new(self.y, self.x)
    }

    /// This position read as planar.
    pub const fn point(self) -> Point {
        Point::new(self.x, self.y)
    }
}

impl From<LatLon> for Coord {
    fn from(position: LatLon) -> Self {
        Self::new(position.lon, position.lat)
    }
}

impl From<Point> for Coord {
    fn from(point: Point) -> Self {
        Self::new(point.x, point.y)
    }
}

/// What the numbers of a [`Coord`] mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// Longitude and latitude on WGS84. Legs are geodesics.
    #[default]
    Geographic,
    /// Metres on a plane.
    Planar,
}

impl Space {
    /// The position that users type as `LAT,LON` or `X,Y`.
    pub const fn typed(self, first: f64, second: f64) -> Coord {
        match self {
            Self::Geographic => Coord::new(second, first),
            Self::Planar => Coord::new(first, second),
        }
    }

    /// Whether `at` is finite and in range. Longitudes may run to ±360°, as some files' do.
    pub fn holds(self, at: Coord) -> bool {
        match self {
            Self::Geographic => at.y.abs() <= 90.0 && at.x.abs() <= 360.0,
            Self::Planar => at.x.abs() <= PLANAR_LIMIT_M && at.y.abs() <= PLANAR_LIMIT_M,
        }
    }

    /// The length of the leg from `a` to `b`, in metres.
    pub fn distance(self, a: Coord, b: Coord) -> f64 {
        match self {
            Self::Geographic => a.lat_lon().distance(b.lat_lon()),
            Self::Planar => a.point().distance(b.point()),
        }
    }

    /// The length of the legs through `way`, in metres.
    pub fn length(self, way: &[Coord]) -> f64 {
        way.array_windows().map(|&[from, to]| self.distance(from, to)).sum()
    }

    /// The position `share` of the way along the leg from `a` to `b`.
    pub fn along(self, a: Coord, b: Coord, share: f64) -> Coord {
        match self {
            Self::Geographic => {
                let (bearing, distance) = a.lat_lon().bearing_and_distance(b.lat_lon());
                a.lat_lon().travel(bearing, distance * share).into()
            }
            Self::Planar => a.point().lerp(b.point(), share).into(),
        }
    }

    /// The bearing on which the leg from `a` to `b` leaves, in degrees clockwise from north.
    pub fn bearing(self, a: Coord, b: Coord) -> f64 {
        match self {
            Self::Geographic => a.lat_lon().bearing_and_distance(b.lat_lon()).0,
            Self::Planar => (b.x - a.x).atan2(b.y - a.y).to_degrees(),
        }
    }

    /// The end of the leg that leaves `from` on `bearing_deg` and runs `distance_m`.
    pub fn travel(self, from: Coord, bearing_deg: f64, distance_m: f64) -> Coord {
        match self {
            Self::Geographic => from.lat_lon().travel(bearing_deg, distance_m).into(),
            Self::Planar => (from.point() + Point::from_bearing(bearing_deg) * distance_m).into(),
        }
    }

    /// A regular polygon with its corners on a circle, anticlockwise, with a side facing north.
    /// To cover the circle, divide its radius by `cos(π / corners)`.
    ///
    /// ```
    /// use wideberth_core::{Coord, Space, polygon};
    ///
    /// let square: Vec<_> = Space::Planar.circle(Coord::new(5.0, 5.0), 1.0, 4).map(Coord::point).collect();
    /// assert!((polygon::signed_area(&square) - 2.0).abs() < 1e-12);
    /// ```
    pub fn circle(
        self,
        centre: Coord,
        radius_m: f64,
        corners: usize,
    ) -> impl Iterator<Item = Coord> {
        let step_deg = -360.0 / corners as f64;
        (0..corners)
            .map(move |index| self.travel(centre, (index as f64 + 0.5) * step_deg, radius_m))
    }

    /// `at` as an autopilot stores it: to 1e-7 degrees. Planar positions stay as they are.
    pub fn rounded(self, at: Coord) -> Coord {
        match self {
            Self::Geographic => Coord::new((at.x * 1e7).round() / 1e7, (at.y * 1e7).round() / 1e7),
            Self::Planar => at,
        }
    }

    /// `at` as users type it, to about a centimetre.
    pub fn describe(self, at: Coord) -> String {
        let short = |value: f64, scale: f64| (value * scale).round() / scale + 0.0;
        match self {
            Self::Geographic => format!("{},{}", short(at.y, 1e7), short(at.x, 1e7)),
            Self::Planar => format!("{},{}", short(at.x, 1e3), short(at.y, 1e3)),
        }
    }
}

/// Where another object was at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PositionReport {
    /// Seconds on the recording's clock; for dates, seconds since 1970.
    pub time_s: f64,
    /// The position.
    pub at: Coord,
    /// The altitude, if it is known.
    pub alt_m: Option<f64>,
}

/// A position, as JSON gives it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Place {
    /// On the earth.
    Geographic {
        /// Degrees north.
        lat: f64,
        /// Degrees east.
        lon: f64,
    },
    /// In the plane.
    Planar {
        /// Metres east.
        x: f64,
        /// Metres north.
        y: f64,
    },
}

impl Place {
    /// `at` as a position in `space`.
    pub fn new(space: Space, at: Coord) -> Self {
        match space {
            Space::Geographic => Self::Geographic { lat: at.y, lon: at.x },
            Space::Planar => Self::Planar { x: at.x, y: at.y },
        }
    }

    /// The position as zones and routes store it.
    pub fn coord(self) -> Coord {
        let (Self::Geographic { lon: x, lat: y } | Self::Planar { x, y }) = self;
        Coord::new(x, y)
    }
}
