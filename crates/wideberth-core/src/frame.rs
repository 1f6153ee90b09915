//! The local plane in which geometry is done.

use crate::{Coord, LatLon, Point, Space};

const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_141_316e-3;

type Vector = [f64; 3];

/// Maps positions to a plane in metres and back.
///
/// For geographic positions this is a central projection onto the plane that touches the
/// ellipsoid at the origin, so geodesics come out straight (within centimetres over 200 km).
/// Lengths grow by at most `1 + (r / R)²` at distance `r` from the origin. Poles and the
/// antimeridian need no special care. Planar positions map to themselves.
#[derive(Clone, Copy, Debug)]
pub struct Frame(Option<Tangent>);

#[derive(Clone, Copy, Debug)]
struct Tangent {
    /// The centre of projection: `depth` below the origin, along its normal.
    eye: Vector,
    depth: f64,
    east: Vector,
    north: Vector,
    up: Vector,
}

impl Frame {
    /// The frame in which planar positions are their own points.
    pub const PLANAR: Self = Self(None);

    /// How far from the origin a geographic frame is of use, in metres.
    pub const REACH_M: f64 = 2_000_000.0;

    /// The frame for `space`, centred on `origin` where that is geographic.
    pub fn new(space: Space, origin: Coord) -> Self {
        match space {
            Space::Geographic => Self::tangent_at(origin.lat_lon()),
            Space::Planar => Self::PLANAR,
        }
    }

    /// The plane that touches the ellipsoid at `origin`, with x east and y north.
    pub fn tangent_at(origin: LatLon) -> Self {
        let (sin_lat, cos_lat) = origin.lat.to_radians().sin_cos();
        let (sin_lon, cos_lon) = origin.lon.to_radians().sin_cos();
        let up = [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat];
        // The Gaussian radius shares the bending of geodesics evenly between the axes.
        let depth = EQUATOR_RADIUS_M * (1.0 - ECCENTRICITY_SQUARED).sqrt()
            / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat);
        Self(Some(Tangent {
            eye: add_scaled(earth_centred(origin), up, -depth),
            depth,
            east: [-sin_lon, cos_lon, 0.0],
            north: [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
            up,
        }))
    }

    /// The space whose positions this frame maps.
    pub fn space(&self) -> Space {
        match self.0 {
            Some(_) => Space::Geographic,
            None => Space::Planar,
        }
    }

    /// `at` in the plane. Positions on the far side of the earth come out very far away.
    #[inline]
    pub fn project(&self, at: Coord) -> Point {
        let Some(tangent) = &self.0 else {
            return at.point();
        };
        let ray = add_scaled(earth_centred(at.lat_lon()), tangent.eye, -1.0);
        let across = Point::new(dot(ray, tangent.east), dot(ray, tangent.north));
        let rise = dot(ray, tangent.up);
        if rise > tangent.depth * 1e-2 {
            across * (tangent.depth / rise)
        } else {
            (across + Point::new(1e-3, 0.0)).unit() * (tangent.depth * 1e2)
        }
    }

    /// The position that projects to `point`.
    pub fn unproject(&self, point: Point) -> Coord {
        let Some(tangent) = &self.0 else {
            return point.into();
        };
        let ray = tangent.up.map(|part| part * tangent.depth);
        let ray = add_scaled(add_scaled(ray, tangent.east, point.x), tangent.north, point.y);
        // Stretching z turns the ellipsoid into a sphere, which the ray meets at a quadratic's root.
        let round = |v: Vector| [v[0], v[1], v[2] / (1.0 - ECCENTRICITY_SQUARED).sqrt()];
        let (from, along) = (round(tangent.eye), round(ray));
        let (a, b) = (dot(along, along), dot(from, along));
        let c = dot(from, from) - EQUATOR_RADIUS_M * EQUATOR_RADIUS_M;
        let [x, y, z] = add_scaled(tangent.eye, ray, ((b * b - a * c).sqrt() - b) / a);
        let lat = z.atan2((1.0 - ECCENTRICITY_SQUARED) * x.hypot(y));
        LatLon::new(lat.to_degrees(), y.atan2(x).to_degrees()).into()
    }

    /// The most that lengths are stretched within `radius_m` of the origin.
    pub fn stretch_within(&self, radius_m: f64) -> f64 {
        self.0.map_or(1.0, |tangent| 1.0 + 1.01 * (radius_m / tangent.depth).powi(2))
    }
}

fn earth_centred(at: LatLon) -> Vector {
    let (sin_lat, cos_lat) = at.lat.to_radians().sin_cos();
    let (sin_lon, cos_lon) = at.lon.to_radians().sin_cos();
    let normal = EQUATOR_RADIUS_M / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt();
    [
        normal * cos_lat * cos_lon,
        normal * cos_lat * sin_lon,
        normal * (1.0 - ECCENTRICITY_SQUARED) * sin_lat,
    ]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn add_scaled(a: Vector, b: Vector, factor: f64) -> Vector {
    [0, 1, 2].map(|axis| a[axis] + b[axis] * factor)
}
