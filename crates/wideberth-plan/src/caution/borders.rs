//! Steiner points (Lanthier, Maheshwari and Sack 1997): where a cheapest route may bend, just
//! outside margins and costly areas.

use std::f64::consts::TAU;

use wideberth_core::tolerance::circle_gap_m;
use wideberth_core::{Airspace, Ball, Coord, Margins, Outline, Point, Space, polygon};

use super::cost_map::CostMap;

/// The points across the lattice that carries the search over open ground.
const LATTICE_SIDE: i32 = 50;

/// A point to search through.
#[derive(Clone, Copy)]
pub(super) struct SteinerPoint {
    pub at: Point,
    /// Whether the sample before it is its neighbour on the same border.
    pub follows: bool,
}

/// Samples about `spacing_m` apart, and at every corner, wherever `near` accepts them. The leg
/// between two neighbours stays outside their border.
pub(super) fn sample(
    costs: &CostMap,
    spacing_m: f64,
    near: &dyn Fn(&Ball) -> bool,
) -> Vec<SteinerPoint> {
    let mut tracer = Tracer {
        costs,
        near,
        spacing_m,
        reach_m: 0.0,
        is_margin: true,
        follows: false,
        samples: Vec::new(),
    };
    tracer.zones(&costs.blocking, &costs.margins);
    tracer.is_margin = false;
    tracer.zones(&costs.costly, &costs.padding_m.into());
    if let Some(rings) = &costs.rings {
        tracer.zones(&costs.blocking, &rings.reach);
    }
    tracer.samples
}

/// The clear points that `near` accepts of a square lattice, `width_m` wide about `centre`.
pub(super) fn lattice(
    costs: &CostMap,
    centre: Point,
    width_m: f64,
    near: &dyn Fn(&Ball) -> bool,
) -> Vec<SteinerPoint> {
    let offset = |step: i32| (f64::from(step) / f64::from(LATTICE_SIDE) - 0.5) * width_m;
    let mut points = Vec::new();
    for column in 0..=LATTICE_SIDE {
        for row in 0..=LATTICE_SIDE {
            let at = centre + Point::new(offset(column), offset(row));
            if near(&Ball { centre: at.into(), radius: 0.0 }) && costs.map.is_clear(at, at) {
                points.push(SteinerPoint { at, follows: false });
            }
        }
    }
    points
}

/// Walks round outlines, each at `reach_m` from it.
struct Tracer<'a> {
    costs: &'a CostMap<'a>,
    near: &'a dyn Fn(&Ball) -> bool,
    spacing_m: f64,
    reach_m: f64,
    /// A margin bends routes inside costly areas too; a costly border there does not.
    is_margin: bool,
    follows: bool,
    samples: Vec<SteinerPoint>,
}

impl Tracer<'_> {
    fn zones(&mut self, zones: &Airspace, reach: &Margins) {
        // Points stand this far past the border, so that the legs between them do not count as on
        // it.
        let offset_m =
            if self.costs.map.obstacles().space() == Space::Planar { 1e-5 } else { 1e-3 };
        let (near, reach) = (self.near, reach.widened(offset_m));
        let within_reach =
            |ball: &Ball| near(&Ball { radius: ball.radius + 2.0 * reach.widest_m(), ..*ball });
        zones.each_near(within_reach, |part| {
            self.reach_m = reach.of(part);
            self.outline(&zones.volume(part).outline, zones.is_inclusion(part));
        });
    }

    fn outline(&mut self, outline: &Outline, keeps_in: bool) {
        self.follows = false;
        match outline {
            &Outline::Circle { centre, radius_m } => {
                // A map's shape for a circle can stand a little off it.
                let map = self.costs.map;
                let is_true = map.obstacles().space() == Space::Planar && !keeps_in;
                let stands_off = self.is_margin && !is_true && !map.has_bare_edges();
                let reach_m = self.reach_m + if stands_off { circle_gap_m(radius_m) } else { 0.0 };
                let radius_m = if keeps_in { radius_m - reach_m } else { radius_m + reach_m };
                if radius_m > 0.0 {
                    self.arc(centre.point(), Point::new(radius_m, 0.0), TAU, !keeps_in);
                }
            }
            Outline::Polygon { shell, holes } => {
                self.ring(shell, !keeps_in);
                holes.iter().for_each(|hole| self.ring(hole, keeps_in));
            }
        }
    }

    fn ring(&mut self, ring: &[Coord], stays_outside: bool) {
        let mut corners: Vec<Point> = ring.iter().map(|at| at.point()).collect();
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        let (first, count) = (corners[0], corners.len());
        self.follows = false;
        if count == 1 {
            return self.arc(first, Point::new(self.reach_m, 0.0), TAU, true);
        }
        if (polygon::signed_area(&corners) > 0.0) != stays_outside {
            corners.reverse();
        }
        for index in 0..count {
            let [a, b, c] = [0, 1, 2].map(|ahead| corners[(index + ahead) % count]);
            let (along, onward) = ((b - a).unit(), (c - b).unit());
            let outward = -along.left() * self.reach_m;
            self.edge(a + outward, along, a.distance(b));
            let turn = along.angle_to(onward);
            if (-3.1..=0.0).contains(&turn) {
                // In a dent, the offset edges meet at a mitre.
                self.add(b + outward.rotated(turn / 2.0) / (turn / 2.0).cos());
            } else {
                self.arc(b, outward, turn.abs(), true);
            }
        }
        // Where the ring closes, its first sample needs its last as a neighbour.
        let along = (corners[1] - corners[0]).unit();
        self.add(corners[0] - along.left() * self.reach_m);
    }

    /// Samples lie at whole multiples along the edge's direction, so that those of parallel edges
    /// face each other, and a strip narrower than the spacing can be crossed squarely.
    fn edge(&mut self, from: Point, along: Point, length_m: f64) {
        let spacing_m = self.spacing_m;
        let first_m = (-from.dot(along)).rem_euclid(spacing_m);
        let count = ((length_m - first_m) / spacing_m).ceil() as u64;
        self.run(0, count, spacing_m, &|index| from + along * (first_m + index * spacing_m));
    }

    /// Samples an arc anticlockwise from `centre + spoke`; `outside` puts its chords on tangents.
    fn arc(&mut self, centre: Point, spoke: Point, turn: f64, outside: bool) {
        let fineness = self.spacing_m / spoke.length();
        // Such steps lengthen the way round by a 500th of the spacing each.
        let widest_step = (0.024 * fineness).cbrt().min(fineness).min(1.7);
        let count = (turn / widest_step).ceil();
        let step = turn / count;
        let spoke = if outside { spoke / (step / 2.0).cos() } else { spoke };
        let at = |index: f64| centre + spoke.rotated((index + 0.5) * step);
        self.run(0, count as u64, spoke.length() * step, &at);
    }

    /// Adds the points from `first` up to `end` of a row, halving it to pass over far stretches.
    fn run(&mut self, first: u64, end: u64, apart_m: f64, at: &dyn Fn(f64) -> Point) {
        let middle = first.midpoint(end);
        let radius = (end - first) as f64 * apart_m / 2.0;
        if end - first <= 4 {
            (first..end).for_each(|index| self.add(at(index as f64)));
        } else if (self.near)(&Ball { centre: at(middle as f64).into(), radius }) {
            self.run(first, middle, apart_m, at);
            self.run(middle, end, apart_m, at);
        } else {
            self.follows = false;
        }
    }

    fn add(&mut self, at: Point) {
        let is_useful = (self.near)(&Ball { centre: at.into(), radius: 0.0 })
            && (self.is_margin || !self.costs.is_costly(at))
            && self.costs.map.is_clear(at, at);
        if is_useful {
            self.samples.push(SteinerPoint { at, follows: self.follows });
        }
        self.follows = is_useful;
    }
}
