//! The equirectangular projection in which fences are drawn.
//!
//! Longitude and latitude are only scaled, because autopilots take a fence's edges as straight in
//! them. The geodesic between two corners bows toward the pole, and is allowed for apart.

use wideberth_core::polygon::{edges, signed_area};
use wideberth_core::{Coord, Point, Space};

use super::shapes::Edge;

const EARTH_RADIUS_M: f64 = 6_371_000.0;
const DEGREE_M: f64 = EARTH_RADIUS_M * std::f64::consts::PI / 180.0;
/// How closely geodesics are followed.
pub const FLAT_M: f64 = 0.05;

pub struct Equirectangular {
    origin: Coord,
    east_m: f64,
}

impl Equirectangular {
    pub fn new(origin: Coord) -> Self {
        Self { origin, east_m: DEGREE_M * origin.y.to_radians().cos().max(1e-4) }
    }

    pub fn point(&self, at: Coord) -> Point {
        Point::new(wrap(at.x - self.origin.x) * self.east_m, (at.y - self.origin.y) * DEGREE_M)
    }

    /// The position at `point`, rounded as MAVLink carries it.
    pub fn coord(&self, point: Point) -> Coord {
        let lon = wrap(self.origin.x + point.x / self.east_m);
        Space::Geographic.rounded(Coord::new(lon, self.origin.y + point.y / DEGREE_M))
    }

    /// How far the geodesic's middle lies to the right of `edge`; negative is left.
    pub fn bow(&self, (a, b): Edge) -> f64 {
        let middle = self.point(Space::Geographic.along(self.coord(a), self.coord(b), 0.5));
        (middle - a).cross((b - a).unit())
    }

    /// The most that a geodesic between two of `points` bows.
    pub fn most_bow_m(&self, points: &[Point]) -> f64 {
        let longest_m = edges(points).fold(0.0, |most, (a, b)| a.distance(b).max(most));
        let lat = points.iter().map(|point| (self.origin.y + point.y / DEGREE_M).abs());
        let slope = lat.fold(0.0, f64::max).min(89.9).to_radians().tan();
        longest_m * longest_m * slope / (6.0 * EARTH_RADIUS_M)
    }

    /// Points along the geodesic from `a` to `b`, without `b`.
    pub fn geodesic(&self, a: Coord, b: Coord) -> impl Iterator<Item = Point> {
        let most_bow_m = self.most_bow_m(&[self.point(a), self.point(b)]);
        let count = (most_bow_m / FLAT_M).sqrt().ceil().clamp(1.0, 500.0);
        let along = move |step| Space::Geographic.along(a, b, f64::from(step) / count);
        std::iter::once(a).chain((1..count as u32).map(along)).map(|at| self.point(at))
    }

    /// `ring` with its forbidden side on the left, and each edge by the reading that forbids more.
    /// `None` if it has no area, or runs round the back of the earth.
    pub fn ring(&self, ring: &[Coord], keeps_in: bool) -> Option<Vec<Point>> {
        let mut ring = ring.to_vec();
        let plain: Vec<_> = ring.iter().map(|&at| self.point(at)).collect();
        if ring.len() < 3 || plain.iter().any(|point| point.x.abs() > 90.0 * self.east_m) {
            return None;
        }
        if (signed_area(&plain) < 0.0) != keeps_in {
            ring.reverse();
        }
        let mut points = Vec::new();
        for (a, b) in edges(&ring).filter(|(a, b)| a != b) {
            let (from, to) = (self.point(a), self.point(b));
            let forbids_more = |it: &Point| *it == from || it.side_of(from, to) < 0.0;
            points.extend(self.geodesic(a, b).filter(forbids_more));
        }
        (points.len() >= 3).then_some(points)
    }
}

fn wrap(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}
