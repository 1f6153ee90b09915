//! Rapidly-exploring random trees, with exact edge checks and shortcutting.

mod replan;
mod tree;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
pub use replan::RrtReplan;
use tree::Tree;
use wideberth_core::Point;

/// Where and how trees grow.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    /// The corner of the sampled box with the least coordinates.
    pub low: Point,
    /// The opposite corner.
    pub high: Point,
    /// The longest edge: what the vehicle can fly in one section. This is the velocity constraint.
    pub step: f64,
    /// How many samples are drawn before giving up.
    pub iterations: u32,
}

impl Growth {
    /// Growth in the box that holds `points` with `room` on every side.
    pub fn around(points: &[Point], room: f64, step: f64, iterations: u32) -> Self {
        let corner = |pick: fn(f64, f64) -> f64| {
            let both = |a: Point, b: Point| Point::new(pick(a.x, b.x), pick(a.y, b.y));
            points.iter().copied().reduce(both).unwrap_or_default()
        };
        let room = Point::new(room, room);
        Self { low: corner(f64::min) - room, high: corner(f64::max) + room, step, iterations }
    }
}

/// A seeded source of random trees.
#[derive(Clone, Debug)]
pub struct Sampler(Xoshiro256PlusPlus);

impl Sampler {
    /// The sampler whose trees follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn sample(&mut self, growth: &Growth) -> Point {
        let size = growth.high - growth.low;
        growth.low + Point::new(size.x * self.0.random::<f64>(), size.y * self.0.random::<f64>())
    }

    /// The first path found by a tree from each end (RRT-Connect).
    pub fn connect(
        &mut self,
        from: Point,
        to: Point,
        growth: &Growth,
        is_clear: impl Fn(Point, Point) -> bool,
    ) -> Option<Vec<Point>> {
        if is_clear(from, to) {
            return Some(vec![from, to]);
        }
        let mut trees = [Tree::new(from), Tree::new(to)];
        for iteration in 0..growth.iterations as usize {
            let (active, other) = (iteration % 2, 1 - iteration % 2);
            let sample = self.sample(growth);
            let Some(new) = trees[active].extend(sample, growth.step, |a, b, _| is_clear(a, b))
            else {
                continue;
            };
            let tip = trees[active].point(new);
            let mut meeting = trees[other].nearest(tip);
            loop {
                let here = trees[other].point(meeting);
                let next = toward(here, tip, growth.step);
                if next == here || !is_clear(here, next) {
                    break;
                }
                if next == tip {
                    let ends = if active == 0 { [new, meeting] } else { [meeting, new] };
                    let mut path = trees[0].path_to(ends[0]);
                    path.extend(trees[1].path_to(ends[1]).into_iter().rev());
                    return Some(path);
                }
                meeting = trees[other].add(next, meeting);
            }
        }
        None
    }

    /// The first path found by one tree. Each node knows the length flown to it, and so its time:
    /// `is_clear` gets a leg and the length flown before it.
    pub fn grow(
        &mut self,
        from: Point,
        to: Point,
        growth: &Growth,
        is_clear: impl Fn(Point, Point, f64) -> bool,
    ) -> Option<Vec<Point>> {
        let mut tree = Tree::new(from);
        let mut newest = Some(0);
        for _ in 0..growth.iterations {
            if let Some(node) = newest.filter(|&n| is_clear(tree.point(n), to, tree.flown(n))) {
                let mut path = tree.path_to(node);
                path.push(to);
                return Some(path);
            }
            newest = tree.extend(self.sample(growth), growth.step, &is_clear);
        }
        None
    }
}

/// The point at most `step` from `from` on the way to `to`.
fn toward(from: Point, to: Point, step: f64) -> Point {
    let distance = from.distance(to);
    if distance > step { from.lerp(to, step / distance) } else { to }
}

/// `path` with every corner dropped that a clear leg can skip. `is_clear` also gets the length
/// flown before the leg; where that matters, skipping moves later legs in time, so check them again.
pub fn shortcut(path: &[Point], is_clear: impl Fn(Point, Point, f64) -> bool) -> Vec<Point> {
    let mut kept: Vec<Point> = path.iter().copied().take(1).collect();
    let (mut here, mut flown) = (0, 0.0);
    while here + 1 < path.len() {
        let reachable = |&next: &usize| is_clear(path[here], path[next], flown);
        let next = (here + 2..path.len()).rev().find(reachable).unwrap_or(here + 1);
        flown += path[here].distance(path[next]);
        kept.push(path[next]);
        here = next;
    }
    kept
}

/// `path` with each leg cut into equal sections no longer than `step`.
fn split(path: &[Point], step: f64) -> Vec<Point> {
    let cuts = path.windows(2).flat_map(|leg| {
        let count = (leg[0].distance(leg[1]) / step).ceil().max(1.0) as u32;
        (0..count).map(move |cut| leg[0].lerp(leg[1], f64::from(cut) / f64::from(count)))
    });
    cuts.chain(path.last().copied()).collect()
}
