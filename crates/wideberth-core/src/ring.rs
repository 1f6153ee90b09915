//! Point in polygon on the ellipsoid, by winding number, for both readings of an edge.
//!
//! A geographic edge is a geodesic to an aircraft and a straight line in longitude and latitude
//! to GeoJSON. A ring yields the edges of both readings, and answers for either.

use std::sync::OnceLock;

use crate::tolerance::STRAIGHT_M;
use crate::{Ball, Coord, Ecef, Point, Space, pocket, polygon};

/// No radius of curvature of the ellipsoid is larger.
const METRES_PER_DEGREE: f64 = 6_400_000.0 * std::f64::consts::PI / 180.0;

/// Edges that share one bounding ball.
const RUN_EDGES: usize = 16;

/// How a geographic edge runs between its ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    Geodesic,
    /// Straight in the stored coordinates. Planar edges have only this reading.
    Straight,
}

#[derive(Debug)]
pub(crate) struct Ring {
    space: Space,
    /// Closed, without repeats, and with longitudes that do not jump at the antimeridian.
    coords: Vec<Coord>,
    ecefs: Vec<Ecef>,
    runs: Vec<EdgeRun>,
    /// The least and greatest `x` of `coords`.
    across: (f64, f64),
    /// What going round the north pole adds to every winding number.
    pole_winding: i32,
    pockets: OnceLock<Vec<Ring>>,
}

#[derive(Debug)]
struct EdgeRun {
    ball: Ball,
    across: (f64, f64),
}

type End = (Coord, Ecef);

impl Ring {
    /// The ring through `points`. A planar ring is turned so that its inside lies on the left of
    /// its edges if `inside_left`, else on the right.
    pub fn new(space: Space, points: &[Coord], inside_left: bool) -> Self {
        let mut coords: Vec<Coord> = closed(space, points).collect();
        coords.dedup();
        if coords.len() == 1 {
            coords.push(coords[0]);
        }
        let area = || polygon::signed_area(&Vec::from_iter(coords.iter().map(|at| at.point())));
        if space == Space::Planar && (area() > 0.0) != inside_left {
            coords.reverse();
        }
        let mut ecefs: Vec<Ecef> = coords.iter().map(|&at| Ecef::of(space, at)).collect();
        if let [first, .., last] = &mut ecefs[..] {
            *last = *first;
        }
        let mut runs = Vec::with_capacity(coords.len().div_ceil(RUN_EDGES));
        for first in (0..coords.len().saturating_sub(1)).step_by(RUN_EDGES) {
            let (low, high) = extent(coords[first..].iter().copied().take(RUN_EDGES + 1));
            runs.push(EdgeRun { ball: box_ball(space, low, high), across: (low.x, high.x) });
        }
        let (low, high) = extent(coords.iter().copied());
        let laps = pole_laps(space, coords.iter().copied());
        let pole_winding = if low.y + high.y > 0.0 { laps } else { 0 };
        let across = (low.x, high.x);
        Self { space, coords, ecefs, runs, across, pole_winding, pockets: OnceLock::new() }
    }

    /// A ball that holds the ring through `points` and all inside it.
    pub fn ball(space: Space, points: &[Coord]) -> Ball {
        let (low, high) = extent(closed(space, points));
        if pole_laps(space, closed(space, points)) == 0 {
            return box_ball(space, low, high);
        }
        let pole = Coord::new(0.0, 90f64.copysign(low.y + high.y));
        let degrees = (pole.y - low.y).abs().max((pole.y - high.y).abs());
        Ball { centre: Ecef::of(space, pole), radius: degrees * METRES_PER_DEGREE }
    }

    /// Gives `emit` straight pieces that follow both readings to within `flat_m`, wherever `near`
    /// accepts them. Long edges are cut up only there.
    #[inline]
    pub fn edges(
        &self,
        near: &impl Fn(&Ball) -> bool,
        flat_m: f64,
        emit: &mut impl FnMut(Ecef, Ecef),
    ) {
        for (index, run) in self.runs.iter().enumerate() {
            if !near(&run.ball) {
                continue;
            }
            let first = index * RUN_EDGES;
            for edge in first..(first + RUN_EDGES).min(self.coords.len() - 1) {
                if self.space == Space::Planar {
                    emit(self.ecefs[edge], self.ecefs[edge + 1]);
                    continue;
                }
                let [a, b] = [edge, edge + 1].map(|end| (self.coords[end], self.ecefs[end]));
                follow(Reading::Straight, a, b, near, flat_m, emit);
                if has_geodesic(a.0, b.0) && bow_m(a.0, b.0) > flat_m {
                    follow(Reading::Geodesic, a, b, near, flat_m, emit);
                }
            }
        }
    }

    /// Whether the ring goes round `at`, or shuts it in by crossing itself.
    pub fn encloses(&self, at: Coord, reading: Reading) -> bool {
        let (winding, crossings) = self.winding(at, reading);
        let in_pocket = |pocket: &Self| pocket.winding(at, reading).0 != 0;
        winding != 0 || crossings > 0 && self.pockets().iter().any(in_pocket)
    }

    fn pockets(&self) -> &[Self] {
        self.pockets.get_or_init(|| {
            let outlines = pocket::outlines_if_self_crossing(&self.coords);
            outlines.iter().map(|outline| Self::new(self.space, outline, true)).collect()
        })
    }

    /// The winding number about `at`, and how many edges pass north of it. Unlike
    /// [`polygon::contains`], this follows geodesics, goes round the earth and skips far edges.
    pub fn winding(&self, at: Coord, reading: Reading) -> (i32, u32) {
        let (mut winding, mut crossings) = (self.pole_winding, 0);
        let mut x = at.x;
        let mut lap = f64::INFINITY;
        if self.space == Space::Geographic {
            lap = 360.0;
            x -= ((x - self.across.0) / lap).floor() * lap;
        }
        while x <= self.across.1 {
            for (index, run) in self.runs.iter().enumerate() {
                if x < run.across.0 || x > run.across.1 {
                    continue;
                }
                for edge in self.coords[index * RUN_EDGES..].windows(2).take(RUN_EDGES) {
                    let eastward = edge[0].x <= x;
                    if eastward != (edge[1].x <= x) {
                        let (west, east) =
                            if eastward { (edge[0], edge[1]) } else { (edge[1], edge[0]) };
                        if passes_north(west, east, Coord::new(x, at.y), reading) {
                            winding += if eastward { -1 } else { 1 };
                            crossings += 1;
                        }
                    }
                }
            }
            x += lap;
        }
        (winding, crossings)
    }
}

/// `points` and then the first again, each edge taking the short way round the earth. A ring
/// that spans over 90° of latitude is a mask of the world, and is taken as written.
fn closed(space: Space, points: &[Coord]) -> impl Iterator<Item = Coord> {
    let (low, high) = extent(points.iter().copied());
    let may_wrap = space == Space::Geographic && high.x - low.x > 180.0 && high.y - low.y <= 90.0;
    let mut previous = points.first().copied().unwrap_or_default();
    let mut shift = 0.0;
    points.iter().chain(points.first()).map(move |&at| {
        let jump = at.x - previous.x;
        if may_wrap && jump.abs() > 180.0 && jump.abs() != 360.0 {
            shift -= (jump / 360.0).round() * 360.0;
        }
        previous = at;
        Coord::new(at.x + shift, at.y)
    })
}

/// How many times a closed ring goes eastward round the poles.
fn pole_laps(space: Space, mut coords: impl Iterator<Item = Coord>) -> i32 {
    match (space, coords.next()) {
        (Space::Geographic, Some(first)) => {
            ((coords.last().unwrap_or(first).x - first.x) / 360.0).round() as i32
        }
        _ => 0,
    }
}

fn extent(coords: impl Iterator<Item = Coord>) -> (Coord, Coord) {
    let (low, high) = Point::extent(coords.map(Coord::point));
    (low.into(), high.into())
}

/// A ball that holds a box of coordinates, and every geodesic between two points of the box.
fn box_ball(space: Space, low: Coord, high: Coord) -> Ball {
    let centre = Ecef::of(space, low.point().lerp(high.point(), 0.5).into());
    let radius = match space {
        Space::Planar => low.point().distance(high.point()) / 2.0,
        Space::Geographic => longest_m(low, high) / 2.0,
    };
    // A cap larger than a hemisphere does not hold its geodesics; twice its radius holds the earth.
    Ball { centre, radius: if radius > 9e6 { radius * 2.0 } else { radius } }
}

/// A bound on the length of either reading of an edge.
fn longest_m(a: Coord, b: Coord) -> f64 {
    let widest = if a.y * b.y <= 0.0 { 1.0 } else { a.y.abs().min(b.y.abs()).to_radians().cos() };
    ((b.y - a.y).powi(2) + ((b.x - a.x) * widest).powi(2)).sqrt() * METRES_PER_DEGREE
}

/// A bound on how far the two readings of an edge part, from the straight reading's curvature.
fn bow_m(a: Coord, b: Coord) -> f64 {
    let steepest = a.y.abs().max(b.y.abs()).to_radians().min(1.0);
    longest_m(a, b) * (b.x - a.x).abs().to_radians() * steepest / 4.0
}

/// Half the earth or more is only ever meant along a parallel.
fn has_geodesic(a: Coord, b: Coord) -> bool {
    (b.x - a.x).abs() < 180.0
}

fn follow(
    reading: Reading,
    a: End,
    b: End,
    near: &impl Fn(&Ball) -> bool,
    flat_m: f64,
    emit: &mut impl FnMut(Ecef, Ecef),
) {
    let length = match reading {
        Reading::Straight => longest_m(a.0, b.0),
        Reading::Geodesic => a.1.distance(b.1) * (1.0 + (a.1.distance(b.1) / 1.2e7).powi(2)),
    };
    if !near(&Ball::between(a.1, b.1, length)) {
        return;
    }
    if length <= STRAIGHT_M && (reading == Reading::Geodesic || bow_m(a.0, b.0) <= flat_m) {
        return emit(a.1, b.1);
    }
    let middle = match reading {
        Reading::Straight => Space::Planar.along(a.0, b.0, 0.5),
        Reading::Geodesic => Space::Geographic.along(a.0, b.0, 0.5),
    };
    let middle = (middle, Ecef::of(Space::Geographic, middle));
    follow(reading, a, middle, near, flat_m, emit);
    follow(reading, middle, b, near, flat_m, emit);
}

/// Whether the edge from `west` to `east`, which spans the meridian of `at`, passes north of it.
fn passes_north(west: Coord, east: Coord, at: Coord, reading: Reading) -> bool {
    if reading == Reading::Geodesic && has_geodesic(west, east) {
        let bow_deg = bow_m(west, east) / 100_000.0;
        if at.y > west.y.min(east.y) - bow_deg && at.y < west.y.max(east.y) + bow_deg {
            let bearing = |to: Coord| west.lat_lon().bearing_and_distance(to.lat_lon()).0.abs();
            return bearing(at) > bearing(east);
        }
    }
    at.point().side_of(west.point(), east.point()) < 0.0
}
