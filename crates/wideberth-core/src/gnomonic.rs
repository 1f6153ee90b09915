//! The gnomonic projection (Snyder 1987), adapted to the ellipsoid: the plane that geometry is done
//! in.

use crate::{Coord, Ecef, LatLon, Point, Space};

const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_141_316e-3;

/// Maps positions to a plane in metres and back.
///
/// For geographic positions this is a central projection onto the plane that touches the
/// ellipsoid at the origin, so geodesics come out straight (within centimetres over 200 km).
/// Lengths grow by at most `1 + (r / R)²` at distance `r` from the origin. Poles and the
/// antimeridian need no special care. Planar positions map to themselves.
///
/// ```
/// use wideberth_core::{Gnomonic, LatLon, Point};
///
/// let origin = LatLon::new(60.0, 179.999);
/// let east = Gnomonic::tangent_at(origin).project(origin.travel(90.0, 1000.0).into());
/// assert!(east.distance(Point::new(1000.0, 0.0)) < 1e-3);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Gnomonic(Option<Tangent>);

#[derive(Clone, Copy, Debug)]
struct Tangent {
    /// The centre of projection: `depth` below the origin, along its normal.
    eye: Ecef,
    depth: f64,
    east: Ecef,
    north: Ecef,
    up: Ecef,
}

impl Gnomonic {
    /// The projection in which planar positions are their own points.
    pub const PLANAR: Self = Self(None);

    /// How far from the origin a geographic projection is of use, in metres.
    pub const REACH_M: f64 = 2_000_000.0;

    /// The projection for `space`, centred on `origin` where that is geographic.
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
        let up = Ecef([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat]);
        // The Gaussian radius shares the bending of geodesics evenly between the axes.
        let depth = EQUATOR_RADIUS_M * (1.0 - ECCENTRICITY_SQUARED).sqrt()
            / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat);
        Self(Some(Tangent {
            eye: earth_centred(origin) - up * depth,
            depth,
            east: Ecef([-sin_lon, cos_lon, 0.0]),
            north: Ecef([-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat]),
            up,
        }))
    }

    /// The space whose positions are projected.
    pub fn space(&self) -> Space {
        match self.0 {
            Some(_) => Space::Geographic,
            None => Space::Planar,
        }
    }

    /// `at` in the plane. Positions on the far side of the earth come out very far away.
    #[inline]
    pub fn project(&self, at: Coord) -> Point {
        self.flatten(Ecef::of(self.space(), at))
    }

    /// `ecef` in the plane.
    #[inline]
    pub fn flatten(&self, ecef: Ecef) -> Point {
        let Some(tangent) = &self.0 else {
            return Point::new(ecef.0[0], ecef.0[1]);
        };
        let ray = ecef - tangent.eye;
        let across = Point::new(ray.dot(tangent.east), ray.dot(tangent.north));
        let rise = ray.dot(tangent.up);
        if rise > tangent.depth * 1e-2 {
            across * (tangent.depth / rise)
        } else {
            (across + Point::new(1e-3, 0.0)).unit() * (tangent.depth * 1e2)
        }
    }

    /// The circle of `radius_m` about `centre` comes out as an ellipse. This is the ellipse's
    /// centre, with the radii of a circle inside it and of one round it. There is none for a circle
    /// that reaches past [`Self::REACH_M`].
    pub fn flatten_circle(&self, centre: Ecef, radius_m: f64) -> Option<(Point, [f64; 2])> {
        let centre = self.flatten(centre);
        let Some(Tangent { depth, .. }) = self.0 else {
            return Some((centre, [radius_m; 2]));
        };
        if centre.length() + radius_m > Self::REACH_M {
            return None;
        }
        // On a sphere, the long axis runs from tan(away - own) to tan(away + own).
        let (tan_away, tan_own) = (centre.length() / depth, (radius_m / depth).tan());
        let (stretch, divisor) = (1.0 + tan_away.powi(2), 1.0 - (tan_away * tan_own).powi(2));
        let long_m = depth * tan_own * stretch / divisor;
        let short_m = depth * tan_own * (stretch / divisor).sqrt();
        // The ellipsoid changes the distortion by less than its squared eccentricity.
        let doubt_m = ECCENTRICITY_SQUARED * radius_m * (tan_away + tan_own).powi(2);
        Some((centre * ((1.0 + tan_own.powi(2)) / divisor), [short_m - doubt_m, long_m + doubt_m]))
    }

    /// The position that projects to `point`.
    #[inline]
    pub fn unproject(&self, point: Point) -> Coord {
        let Some(tangent) = &self.0 else {
            return point.into();
        };
        let ray = tangent.up * tangent.depth + tangent.east * point.x + tangent.north * point.y;
        // Stretching z turns the ellipsoid into a sphere, which the ray meets at a quadratic's
        // root.
        let round = |Ecef([x, y, z]): Ecef| Ecef([x, y, z / (1.0 - ECCENTRICITY_SQUARED).sqrt()]);
        let (from, along) = (round(tangent.eye), round(ray));
        let (a, b) = (along.dot(along), from.dot(along));
        let c = from.dot(from) - EQUATOR_RADIUS_M * EQUATOR_RADIUS_M;
        let Ecef([x, y, z]) = tangent.eye + ray * (((b * b - a * c).sqrt() - b) / a);
        let lat = z.atan2((1.0 - ECCENTRICITY_SQUARED) * x.hypot(y));
        LatLon::new(lat.to_degrees(), y.atan2(x).to_degrees()).into()
    }

    /// The most that lengths are stretched within `radius_m` of the origin.
    pub fn stretch_within(&self, radius_m: f64) -> f64 {
        self.0.map_or(1.0, |tangent| 1.0 + 1.01 * (radius_m / tangent.depth).powi(2))
    }
}

pub(crate) fn earth_centred(at: LatLon) -> Ecef {
    let (sin_lat, cos_lat) = at.lat.to_radians().sin_cos();
    let (sin_lon, cos_lon) = at.lon.to_radians().sin_cos();
    let normal = EQUATOR_RADIUS_M / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt();
    Ecef([
        normal * cos_lat * cos_lon,
        normal * cos_lat * sin_lon,
        normal * (1.0 - ECCENTRICITY_SQUARED) * sin_lat,
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORIGINS: [LatLon; 4] = [
        LatLon::new(0.0, 0.0),
        LatLon::new(47.0, 15.0),
        LatLon::new(-70.0, 179.9),
        LatLon::new(90.0, 0.0),
    ];

    #[test]
    fn projecting_and_back_returns_the_position_and_keeps_lengths() {
        for origin in ORIGINS {
            let projection = Gnomonic::tangent_at(origin);
            for bearing in (0..360).step_by(25) {
                let at = origin.travel(f64::from(bearing), 100_000.0);
                let point = projection.project(at.into());
                assert!(projection.unproject(point).lat_lon().distance(at) < 1e-6);
                assert!((1.0..projection.stretch_within(1e5)).contains(&(point.length() / 1e5)));
            }
        }
    }

    #[test]
    fn a_circle_comes_out_between_its_two_radii() {
        let sizes = [(0.0, 8e4), (3e3, 500.0), (2e4, 1e4), (1e5, 30.0), (1e5, 5e4), (6e5, 2e3)];
        for (origin, (away_m, radius_m)) in ORIGINS.into_iter().flat_map(|o| sizes.map(|s| (o, s)))
        {
            let projection = Gnomonic::tangent_at(origin);
            for bearing in (0..360).step_by(30) {
                let centre = origin.travel(f64::from(bearing), away_m);
                let (middle, [inner_m, outer_m]) =
                    projection.flatten_circle(earth_centred(centre), radius_m).unwrap();
                assert!(
                    outer_m - inner_m < 0.52 * radius_m * ((away_m + radius_m) / 6.3e6).powi(2)
                );
                for at in Space::Geographic.circle(centre.into(), radius_m, 48) {
                    let found_m = projection.project(at).distance(middle);
                    assert!((inner_m - 1e-7..outer_m + 1e-7).contains(&found_m), "{centre:?}");
                }
            }
        }
    }

    #[test]
    fn geodesics_of_200_km_come_out_straight() {
        for origin in ORIGINS {
            let projection = Gnomonic::tangent_at(origin);
            for bearing in (0..360).step_by(25) {
                let [a, b] =
                    [0, 150].map(|turn| origin.travel(f64::from(bearing + turn), 1e5).into());
                let middle = projection.project(Space::Geographic.along(a, b, 0.5));
                let bend = middle
                    .distance(middle.nearest_on(projection.project(a), projection.project(b)));
                assert!(bend < 0.05, "{bend}");
            }
        }
    }
}
