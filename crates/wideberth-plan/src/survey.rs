//! Lines that cover a region of the plane: boustrophedon coverage (Choset 2000), with the region cut
//! into parts that each have their own direction where that pays.

mod corridor;
mod region;
mod sweep;

use std::f64::consts::{FRAC_PI_2, PI};

use rayon::prelude::*;
use wideberth_core::{Point, polygon};

pub use corridor::corridor;
pub use region::{Chord, Region};
use sweep::{HalfPlane, Scan, Sweep};

/// The directions that are tried all round, beside those of the longest edges.
const DIRECTIONS: u32 = 36;
const LONGEST_EDGES: usize = 12;
/// At how many of its sharpest inner corners a region may be cut.
const CUT_CORNERS: usize = 8;
/// A region with more lines than this is not cut into parts.
const MOST_LINES_TO_CUT: f64 = 150.0;

/// How lines cover the ground, and what they cost.
#[derive(Clone, Copy, Debug)]
pub struct Coverage {
    /// The distance between two lines, in metres.
    pub spacing_m: f64,
    /// How far from a line the ground counts as covered: at least half of the spacing.
    pub reach_m: f64,
    /// Whether lines keep within the region.
    pub is_inside: bool,
    /// What the turns at the ends of a line cost, in metres of flight.
    pub turns_m: f64,
    /// The wind's velocity over the airspeed.
    pub wind: Point,
}

/// Some lines that cover a region, in no order.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    /// The ends of each.
    pub lines: Vec<[Point; 2]>,
    /// What the ground that they leave out costs, in metres of flight.
    pub lost_m: f64,
    /// The same with the lines, and an estimate for joining them.
    estimate_m: f64,
}

impl Pattern {
    fn with(&self, other: &Self) -> Self {
        Self {
            lines: [&self.lines[..], &other.lines].concat(),
            lost_m: self.lost_m + other.lost_m,
            estimate_m: self.estimate_m + other.estimate_m,
        }
    }
}

impl Coverage {
    /// Up to `count` patterns of each kind for `region`, the most promising first. They run along
    /// `direction` if there is one, and with `crosshatch` across it as well.
    ///
    /// ```
    /// use wideberth_core::Point;
    /// use wideberth_plan::survey::{Coverage, Region};
    ///
    /// let field = [(0.0, 0.0), (500.0, 0.0), (500.0, 90.0), (0.0, 90.0)].map(|(x, y)| Point::new(x, y));
    /// let coverage = Coverage { spacing_m: 30.0, reach_m: 15.0, is_inside: false, turns_m: 80.0, wind: Point::default() };
    /// let lines = &coverage.patterns(&Region::new([(field.to_vec(), vec![])]), None, false, 1)[0].lines;
    /// assert!(lines.len() == 3 && lines.iter().all(|[a, b]| (a.distance(*b) - 500.0).abs() < 1e-6));
    /// ```
    pub fn patterns(
        &self,
        region: &Region,
        direction: Option<Point>,
        crosshatch: bool,
        count: usize,
    ) -> Vec<Pattern> {
        let scan = |direction: Point| Scan::new(region, direction, self);
        let directions = direction.map_or_else(|| directions(region), |it| vec![it]);
        let scans: Vec<Scan> = directions.par_iter().map(|&direction| scan(direction)).collect();
        let whole = |along: &Scan| {
            let pattern = Sweep::best(along, &[]);
            if crosshatch {
                pattern.with(&Sweep::best(&scan(along.direction.left()), &[]))
            } else {
                pattern
            }
        };
        let mut patterns = cheapest(scans.par_iter().map(whole).collect(), count);
        let (low, high) = region.extent();
        if direction.is_none()
            && !crosshatch
            && low.distance(high) < MOST_LINES_TO_CUT * self.spacing_m
        {
            patterns.extend(in_parts(region, &scans, count));
        }
        patterns
    }
}

fn cheapest(mut patterns: Vec<Pattern>, count: usize) -> Vec<Pattern> {
    patterns.sort_by(|a, b| a.estimate_m.total_cmp(&b.estimate_m));
    patterns.dedup_by(|next, kept| next.lines == kept.lines);
    patterns.truncate(count);
    patterns
}

fn directions(region: &Region) -> Vec<Point> {
    let mut edges: Vec<Point> =
        region.rings().flat_map(polygon::edges).map(|(a, b)| b - a).collect();
    edges.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let own = edges.iter().take(LONGEST_EDGES).map(|edge| edge.y.atan2(edge.x).rem_euclid(PI));
    let mut angles: Vec<f64> = Vec::new();
    for angle in own.chain((0..DIRECTIONS).map(|step| PI * f64::from(step) / f64::from(DIRECTIONS)))
    {
        if angles
            .iter()
            .all(|known| ((angle - known + FRAC_PI_2).rem_euclid(PI) - FRAC_PI_2).abs() > 2e-3)
        {
            angles.push(angle);
        }
    }
    angles.into_iter().map(Point::from_angle).collect()
}

/// Up to `count` patterns that cut `region` in two or three, along the edges at its inner corners.
fn in_parts(region: &Region, scans: &[Scan], count: usize) -> Vec<Pattern> {
    let mut corners = Vec::new();
    for ring in region.rings() {
        for (index, &at) in ring.iter().enumerate() {
            let (into, out_of) = (
                at - ring[(index + ring.len() - 1) % ring.len()],
                ring[(index + 1) % ring.len()] - at,
            );
            // The region is on the left, so this is large at a sharp right turn between long edges.
            corners.push((
                -into.cross(out_of),
                [into, out_of].map(|edge| HalfPlane { through: at, inward: edge.unit().left() }),
            ));
        }
    }
    corners.retain(|corner| corner.0 > 0.0);
    corners.sort_by(|a, b| b.0.total_cmp(&a.0));
    let cuts: Vec<HalfPlane> =
        corners.iter().take(CUT_CORNERS).flat_map(|corner| corner.1).collect();
    let best = |part: &[HalfPlane]| {
        cheapest(scans.iter().map(|scan| Sweep::best(scan, part)).collect(), 1).remove(0)
    };
    // Each cut with the two parts that it makes of `part`, the cheapest first.
    let halves = |part: &[HalfPlane]| {
        let sides = |cut: &HalfPlane| {
            [*cut, cut.flipped()].map(|side| (side, best(&[part, &[side]].concat())))
        };
        let mut all: Vec<_> = cuts.par_iter().map(sides).collect();
        all.sort_by(|a, b| {
            (a[0].1.estimate_m + a[1].1.estimate_m)
                .total_cmp(&(b[0].1.estimate_m + b[1].1.estimate_m))
        });
        all
    };
    let in_two = halves(&[]);
    let mut patterns: Vec<Pattern> =
        in_two.iter().map(|[one, other]| one.1.with(&other.1)).collect();
    for [(cut, _), (_, kept)] in
        in_two.first().into_iter().flat_map(|[one, other]| [[one, other], [other, one]])
    {
        patterns
            .extend(halves(&[*cut]).iter().map(|[one, other]| kept.with(&one.1).with(&other.1)));
    }
    cheapest(patterns, count)
}
