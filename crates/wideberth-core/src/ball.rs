//! A ball tree (Omohundro 1989) over earth-centred, earth-fixed (ECEF) points.
//!
//! Balls live in three dimensions, so one index serves the plane and the whole earth, poles and
//! antimeridian included. A chord is never longer than the way over the ground, so whatever a
//! ball test rules out is truly farther away.

mod bundles;

use std::sync::OnceLock;

use crate::point::operator;
use crate::{Coord, Point, Space, gnomonic};
use bundles::Bundles;

/// An earth-centred, earth-fixed point, in metres. Planar positions have `z = 0`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ecef(pub(crate) [f64; 3]);

impl Ecef {
    /// Where `at` lies.
    #[inline]
    pub fn of(space: Space, at: Coord) -> Self {
        match space {
            Space::Geographic => gnomonic::earth_centred(at.lat_lon()),
            Space::Planar => at.point().into(),
        }
    }

    /// The three coordinates.
    pub fn parts(self) -> [f64; 3] {
        self.0
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> f64 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    /// The straight-line distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        (other - self).dot(other - self).sqrt()
    }
}

impl From<Point> for Ecef {
    #[inline]
    fn from(point: Point) -> Self {
        Self([point.x, point.y, 0.0])
    }
}

operator!(Add::add, |a: Ecef, b: Ecef| Ecef([a.0[0] + b.0[0], a.0[1] + b.0[1], a.0[2] + b.0[2]]));
operator!(Sub::sub, |a: Ecef, b: Ecef| Ecef([a.0[0] - b.0[0], a.0[1] - b.0[1], a.0[2] - b.0[2]]));
operator!(Mul::mul, |a: Ecef, factor: f64| Ecef([
    a.0[0] * factor,
    a.0[1] * factor,
    a.0[2] * factor
]));

/// A ball that holds something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ball {
    /// Its centre.
    pub centre: Ecef,
    /// Its radius, in metres.
    pub radius: f64,
}

impl Ball {
    /// The ball that holds any curve of at most `length` from `a` to `b`.
    #[inline]
    pub fn between(a: Ecef, b: Ecef, length: f64) -> Self {
        Self { centre: (a + b) * 0.5, radius: length * 0.5 }
    }

    /// A ball that holds all of `balls`.
    pub fn around(balls: impl Iterator<Item = Self> + Clone) -> Self {
        let (low, high) = extent(balls.clone());
        let centre = (low + high) * 0.5;
        let reach = |ball: Self| ball.centre.distance(centre) + ball.radius;
        Self { centre, radius: balls.map(reach).fold(0.0, f64::max) }
    }

    /// Whether this ball comes within `reach` of `ecef`.
    #[inline]
    pub fn nears(&self, ecef: Ecef, reach: f64) -> bool {
        let apart = self.centre - ecef;
        apart.dot(apart) <= (self.radius + reach).powi(2)
    }
}

/// The lowest and highest corner of a box.
type Extent = (Ecef, Ecef);

fn extent(balls: impl Iterator<Item = Ball>) -> Extent {
    let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
    for ball in balls {
        for axis in 0..3 {
            low[axis] = low[axis].min(ball.centre.0[axis] - ball.radius);
            high[axis] = high[axis].max(ball.centre.0[axis] + ball.radius);
        }
    }
    (Ecef(low), Ecef(high))
}

/// All that lies within a distance of a segment.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    from: Ecef,
    along: Ecef,
    /// `along` over its squared length, so that a dot product gives a share of the segment.
    gauge: Ecef,
    reach: f64,
}

impl Capsule {
    /// All within `reach` of the segment from `a` to `b`.
    #[inline]
    pub fn new(a: Ecef, b: Ecef, reach: f64) -> Self {
        let along = b - a;
        let gauge = along * (1.0 / along.dot(along).max(1e-300));
        Self { from: a, along, gauge, reach }
    }

    /// All within `reach` of `centre`.
    #[inline]
    pub fn round(centre: Ecef, reach: f64) -> Self {
        Self { from: centre, along: Ecef::default(), gauge: Ecef::default(), reach }
    }

    /// Whether `ball` reaches into the capsule.
    #[inline]
    pub fn meets(&self, ball: &Ball) -> bool {
        let share = (ball.centre - self.from).dot(self.gauge).clamp(0.0, 1.0);
        ball.nears(self.from + self.along * share, self.reach)
    }
}

/// Items in a tree of balls, built once.
///
/// ```
/// use wideberth_core::{Ball, BallTree, Point};
///
/// let ball = |x: i32| (Ball { centre: Point::new(x.into(), 0.0).into(), radius: 0.5 }, x);
/// let tree = BallTree::new((0..100).map(ball).collect());
/// let mut found = Vec::new();
/// tree.each(|ball| ball.nears(Point::new(7.0, 1.0).into(), 0.55), |&x| found.push(x));
/// assert_eq!(found, [7]);
/// ```
#[derive(Clone, Debug)]
pub struct BallTree<T> {
    items: Vec<(Ball, T)>,
    /// In depth-first order, so that a search needs no stack.
    nodes: Vec<BallNode>,
    bundles: OnceLock<Bundles>,
}

#[derive(Clone, Copy, Debug)]
struct BallNode {
    ball: Ball,
    /// The first node that is not below this one.
    after: u32,
    /// The items of a leaf; empty otherwise.
    first: u32,
    count: u32,
}

/// One node of a [`BallTree`], for a search that chooses its own order.
pub struct Branch<'a, T> {
    /// A ball that holds all below it.
    pub ball: &'a Ball,
    /// The places of the two branches below it, unless it is a leaf.
    pub forks: Option<[usize; 2]>,
    /// The items of a leaf.
    pub items: &'a [(Ball, T)],
}

const LEAF_ITEMS: usize = 6;

impl<T> BallTree<T> {
    /// Indexes `items`.
    pub fn new(mut items: Vec<(Ball, T)>) -> Self {
        let mut nodes = Vec::with_capacity(items.len() / 2 + 1);
        if !items.is_empty() {
            let bounds = extent(items.iter().map(|item| Ball { radius: 0.0, ..item.0 }));
            split(&mut items, 0, bounds, &mut nodes);
        }
        Self { items, nodes, bundles: OnceLock::new() }
    }

    /// The branch at `place`. The root is at 0, and an empty tree has none.
    #[inline]
    pub fn branch(&self, place: usize) -> Option<Branch<'_, T>> {
        let node = self.nodes.get(place)?;
        let forks = (node.count == 0).then(|| [place + 1, self.nodes[place + 1].after as usize]);
        let items = &self.items[node.first as usize..][..node.count as usize];
        Some(Branch { ball: &node.ball, forks, items })
    }

    /// Whether `test` holds for an item whose ball `near` accepts. `near` must also accept every
    /// ball that holds an accepted one.
    #[inline]
    pub fn any<'a>(
        &'a self,
        near: impl Fn(&Ball) -> bool,
        mut test: impl FnMut(&'a T) -> bool,
    ) -> bool {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if near(&node.ball) {
                let leaf = &self.items[node.first as usize..][..node.count as usize];
                if leaf.iter().any(|(ball, item)| near(ball) && test(item)) {
                    return true;
                }
                index += 1;
            } else {
                index = node.after as usize;
            }
        }
        false
    }

    /// Whether `test` holds for an item whose ball meets `capsule`. This is quicker than [`Self::any`].
    #[inline]
    pub fn any_meeting<'a>(
        &'a self,
        capsule: &Capsule,
        mut test: impl FnMut(&'a Ball, &'a T) -> bool,
    ) -> bool {
        self.bundles.get_or_init(|| Bundles::new(self)).any(capsule, |place| {
            let (ball, item) = &self.items[place];
            capsule.meets(ball) && test(ball, item)
        })
    }

    /// Calls `visit` on each item whose ball meets `capsule`.
    #[inline]
    pub fn each_meeting<'a>(&'a self, capsule: &Capsule, mut visit: impl FnMut(&'a Ball, &'a T)) {
        self.any_meeting(capsule, |ball, item| {
            visit(ball, item);
            false
        });
    }

    /// Calls `visit` on each item whose ball `near` accepts.
    #[inline]
    pub fn each<'a>(&'a self, near: impl Fn(&Ball) -> bool, mut visit: impl FnMut(&'a T)) {
        self.any(near, |item| {
            visit(item);
            false
        });
    }
}

/// Appends the subtree of `items`, whose centres lie within `bounds`.
fn split<T>(items: &mut [(Ball, T)], first: usize, bounds: Extent, nodes: &mut Vec<BallNode>) {
    let own = nodes.len();
    let ball = Ball::around(items.iter().map(|item| item.0));
    let count = if items.len() <= LEAF_ITEMS { items.len() as u32 } else { 0 };
    nodes.push(BallNode { ball, after: 0, first: first as u32, count });
    if count == 0 {
        let (mut low, mut high) = bounds;
        for axis in 0..3 {
            low.0[axis] = low.0[axis].max(ball.centre.0[axis] - ball.radius);
            high.0[axis] = high.0[axis].min(ball.centre.0[axis] + ball.radius);
        }
        let size = (high - low).0;
        let axis = (1..3).fold(0, |best, axis| if size[axis] > size[best] { axis } else { best });
        let half = items.len() / 2;
        let along_axis = |item: &(Ball, T)| item.0.centre.0[axis];
        items.select_nth_unstable_by(half, |a, b| along_axis(a).total_cmp(&along_axis(b)));
        let (mut lower_high, mut upper_low) = (high, low);
        lower_high.0[axis] = along_axis(&items[half]);
        upper_low.0[axis] = lower_high.0[axis];
        let (lower, upper) = items.split_at_mut(half);
        split(lower, first, (low, lower_high), nodes);
        split(upper, first + half, (upper_low, high), nodes);
    }
    nodes[own].after = nodes.len() as u32;
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn the_tree_finds_what_a_scan_finds() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut ecef = || Ecef([(); 3].map(|()| rng.random_range(0.0..100.0)));
        let balls: Vec<_> =
            (0..500).map(|id| (Ball { centre: ecef(), radius: f64::from(id % 9) }, id)).collect();
        let tree = BallTree::new(balls.clone());
        for _ in 0..100 {
            let capsule = Capsule::new(ecef(), ecef(), 3.0);
            let mut found = Vec::new();
            tree.each(|ball| capsule.meets(ball), |&id| found.push(id));
            found.sort_unstable();
            let scanned = balls.iter().filter(|item| capsule.meets(&item.0)).map(|item| item.1);
            assert_eq!(found, scanned.collect::<Vec<_>>());
        }
    }

    #[test]
    fn single_precision_loses_no_ball_that_a_capsule_barely_meets() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for count in (0..60).chain([400, 3_000]) {
            for size in [1e-3, 1e2, 1e7] {
                let mut vector = |size: f64| Ecef([(); 3].map(|()| rng.random_range(-size..size)));
                let middle = vector(6e6);
                let ball = |id| (Ball { centre: middle + vector(size), radius: size * 1e-4 }, id);
                let balls: Vec<_> = (0..count).map(ball).collect();
                let tree = BallTree::new(balls.clone());
                for (&(ball, id), length) in balls.iter().zip([0.0, 1e-9, 1.0, 1e4].repeat(20)) {
                    let from = ball.centre + vector(size / 100.0);
                    let to = from + vector(size) * length;
                    let share = (ball.centre - from).dot(Capsule::new(from, to, 0.0).gauge);
                    let gap = ball.centre.distance(from + (to - from) * share.clamp(0.0, 1.0));
                    let capsule = Capsule::new(from, to, gap * (1.0 + 1e-12) - ball.radius);
                    let mut found = Vec::new();
                    tree.each_meeting(&capsule, |_, &id| found.push(id));
                    found.sort_unstable();
                    let scanned = balls.iter().filter(|it| capsule.meets(&it.0)).map(|it| it.1);
                    assert!(found.contains(&id) && scanned.eq(found));
                }
            }
        }
    }
}
