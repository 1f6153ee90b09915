//! Point in polygon on the ellipsoid, by winding number, for both readings of an edge.
//!
//! A geographic edge is a geodesic to an aircraft and a straight line in longitude and latitude
//! to GeoJSON. A ring yields the edges of both readings, and answers for either.

use std::sync::OnceLock;

use crate::tolerance::STRAIGHT_M;
use crate::{Ball, Coord, Ecef, Point, Space, pocket, polygon};

/// No radius of curvature of the ellipsoid is larger.
const METRES_PER_DEGREE: f64 = 6_400_000.0 * std::f64::consts::PI / 180.0;

/// A longer run of edges is split into this many.
const RUN_EDGES: usize = 8;
const RUN_PARTS: usize = 4;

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
    /// A tree in depth-first order, whose root is the whole ring.
    runs: Vec<EdgeRun>,
    /// What going round the north pole adds to every winding number.
    pole_winding: i32,
    pockets: OnceLock<Vec<Ring>>,
}

/// Consecutive edges, with their bounds.
#[derive(Debug, Default)]
struct EdgeRun {
    ball: Ball,
    /// A box of coordinates that holds both readings.
    low: Coord,
    high: Coord,
    /// The places of its first and last point.
    first: u32,
    last: u32,
    /// The first run that is no part of this one.
    after: u32,
}

impl EdgeRun {
    /// Appends the tree of the run from `first` to `last`, and returns the box of its points.
    fn grow(
        runs: &mut Vec<Self>,
        space: Space,
        coords: &[Coord],
        [first, last]: [usize; 2],
    ) -> [Coord; 2] {
        let own = runs.len();
        runs.push(Self::default());
        let (mut low, mut high) = if last - first <= RUN_EDGES {
            extent(coords[first..=last].iter().copied())
        } else {
            let step = (last - first).div_ceil(RUN_PARTS).max(RUN_EDGES);
            let parts = (first..last).step_by(step).map(|from| [from, last.min(from + step)]);
            extent(parts.flat_map(|part| Self::grow(runs, space, coords, part)))
        };
        let (bounds, ball) = ([low, high], box_ball(space, low, high));
        if space == Space::Geographic {
            let bow_deg = bow_deg(low, high);
            (low.y, high.y) = (low.y - bow_deg, high.y + bow_deg);
        }
        let [first, last, after] = [first, last, runs.len()].map(|place| place as u32);
        runs[own] = Self { ball, low, high, first, last, after };
        bounds
    }

    /// The places of the first points of its edges, unless it has parts that hold them.
    #[inline]
    fn own_edges(&self) -> std::ops::Range<usize> {
        let (first, last) = (self.first as usize, self.last as usize);
        first..if last - first <= RUN_EDGES { last } else { first }
    }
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
        let mut runs = Vec::with_capacity(1 + coords.len() / (RUN_EDGES / 2));
        let [low, high] = EdgeRun::grow(&mut runs, space, &coords, [0, coords.len() - 1]);
        let laps = pole_laps(space, coords.iter().copied());
        let pole_winding = if low.y + high.y > 0.0 { laps } else { 0 };
        Self { space, coords, ecefs, runs, pole_winding, pockets: OnceLock::new() }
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
        let mut next = 0;
        while let Some(run) = self.runs.get(next) {
            if !near(&run.ball) {
                next = run.after as usize;
                continue;
            }
            next += 1;
            for edge in run.own_edges() {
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
        let (winding, is_passed) = self.winding(at, reading);
        let in_pocket = |pocket: &Self| pocket.winding(at, reading).0 != 0;
        winding != 0 || is_passed && self.pockets().iter().any(in_pocket)
    }

    fn pockets(&self) -> &[Self] {
        self.pockets.get_or_init(|| {
            if !self.runs.iter().any(|run| self.is_cut_by_later_edge(run)) {
                return Vec::new();
            }
            let outlines = pocket::outlines_if_self_crossing(&self.coords);
            outlines.iter().map(|outline| Self::new(self.space, outline, true)).collect()
        })
    }

    /// Whether an edge that `run` holds itself is crossed by one that comes after it.
    fn is_cut_by_later_edge(&self, run: &EdgeRun) -> bool {
        let edge = |place: usize| (self.coords[place].point(), self.coords[place + 1].point());
        let bounds = |(a, b): (Point, Point)| [a.min(b), a.max(b)];
        let meet = |[low, high]: [Point; 2], [other_low, other_high]: [Point; 2]| {
            (low.x <= other_high.x)
                & (low.y <= other_high.y)
                & (other_low.x <= high.x)
                & (other_low.y <= high.y)
        };
        let own_bounds = [run.low.point(), run.high.point()];
        let mut next = 0;
        while let Some(other) = self.runs.get(next).filter(|_| !run.own_edges().is_empty()) {
            if other.last <= run.first || !meet(own_bounds, [other.low.point(), other.high.point()])
            {
                next = other.after as usize;
                continue;
            }
            next += 1;
            for later in other.own_edges().filter(|&it| meet(own_bounds, bounds(edge(it)))) {
                let earlier = run.own_edges().take_while(|&it| it + 1 < later).map(edge);
                let mut near = earlier.filter(|&it| meet(bounds(it), bounds(edge(later))));
                if near.any(|it| Point::cut(it, edge(later))) {
                    return true;
                }
            }
        }
        false
    }

    /// The winding number about `at`, and whether an edge may pass north of it. Unlike
    /// [`polygon::contains`], this follows geodesics, goes round the earth and skips far edges.
    pub fn winding(&self, at: Coord, reading: Reading) -> (i32, bool) {
        let (mut winding, mut is_passed) = (self.pole_winding, false);
        let mut x = at.x;
        let mut lap = f64::INFINITY;
        if self.space == Space::Geographic {
            lap = 360.0;
            x -= ((x - self.runs[0].low.x) / lap).floor() * lap;
        }
        while x <= self.runs[0].high.x {
            let is_west = |place: usize| i32::from(self.coords[place].x <= x);
            let mut next = 0;
            while let Some(run) = self.runs.get(next) {
                if x < run.low.x || x > run.high.x || at.y > run.high.y {
                    next = run.after as usize;
                } else if at.y < run.low.y {
                    // Its crossings cancel in pairs, so its ends tell their sum.
                    winding += is_west(run.last as usize) - is_west(run.first as usize);
                    (is_passed, next) = (true, run.after as usize);
                } else {
                    next += 1;
                    for edge in run.own_edges().filter(|&edge| is_west(edge) != is_west(edge + 1)) {
                        let (a, b) = (self.coords[edge], self.coords[edge + 1]);
                        let (west, east, turn) = if a.x <= x { (a, b, -1) } else { (b, a, 1) };
                        if passes_north(west, east, Coord::new(x, at.y), reading) {
                            (winding, is_passed) = (winding + turn, true);
                        }
                    }
                }
            }
            x += lap;
        }
        (winding, is_passed)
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

/// The same in degrees of latitude.
fn bow_deg(a: Coord, b: Coord) -> f64 {
    bow_m(a, b) / 100_000.0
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
        let bow_deg = bow_deg(west, east);
        if at.y > west.y.min(east.y) - bow_deg && at.y < west.y.max(east.y) + bow_deg {
            let bearing = |to: Coord| west.lat_lon().bearing_and_distance(to.lat_lon()).0.abs();
            return bearing(at) > bearing(east);
        }
    }
    at.point().side_of(west.point(), east.point()) < 0.0
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn a_ring_winds_and_crosses_itself_as_its_edges_do_one_by_one() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for count in (3..40).chain([200, 1_500]) {
            // A random walk on a lattice crosses, touches and retraces itself.
            let mut at = Point::default();
            let mut step = || {
                at = at
                    + Point::new(rng.random_range(-2..=2).into(), rng.random_range(-2..=2).into());
                Coord::new(at.x * 0.25, 40.0 + at.y * 0.25)
            };
            let points: Vec<Coord> = (0..count).map(|_| step()).collect();
            let (low, high) = extent(points.iter().copied());
            let ring = Ring::new(Space::Geographic, &points, true);
            let edges = || polygon::edges(&points).map(|(a, b)| (a.point(), b.point()));
            let crosses = edges().any(|one| edges().any(|other| Point::cut(one, other)));
            assert_eq!(ring.runs.iter().any(|run| ring.is_cut_by_later_edge(run)), crosses);
            for reading in [Reading::Straight, Reading::Geodesic].repeat(40) {
                let x = (rng.random_range(low.x..=high.x) * 8.0).round() / 8.0;
                let at = Coord::new(x, rng.random_range(low.y..=high.y + 0.1));
                let turn = |(a, b): (Coord, Coord)| match (a.x <= x, b.x <= x) {
                    (true, false) => -i32::from(passes_north(a, b, at, reading)),
                    (false, true) => i32::from(passes_north(b, a, at, reading)),
                    _ => 0,
                };
                let turns = polygon::edges(&points).map(turn);
                let (winding, is_passed) = ring.winding(at, reading);
                assert_eq!(winding, turns.clone().sum::<i32>());
                assert!(is_passed || turns.clone().all(|turn| turn == 0));
            }
        }
    }
}
