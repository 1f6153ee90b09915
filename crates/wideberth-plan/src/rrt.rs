//! Rapidly-exploring random trees, with exact edge checks and shortcutting.

mod replan;
#[cfg(test)]
mod tests;
mod tree;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
pub use replan::RrtReplan;
use tree::Tree;
use wideberth_core::Point;

use crate::{Failure, ObstacleMap, Planner};

/// The steps that are tried, as shares of the field's longer side, each with its samples. The
/// first is the published recipe; the shorter ones get through streets.
const ATTEMPTS: [(f64, u32); 3] = [(0.1, 1000), (0.02, 20_000), (0.004, 100_000)];

/// Each round of shortcutting cuts the path into this many sections, whose ends it may join.
const SHORTCUT_SECTIONS: f64 = 64.0;
const SHORTCUT_ROUNDS: usize = 4;

/// The `rrt` planner among fixed zones. Its routes are clear but not the shortest, and it cannot
/// tell that none exists.
#[derive(Clone, Copy, Debug)]
pub struct Rrt {
    seed: u64,
}

impl Rrt {
    /// The planner whose routes follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed }
    }
}

impl Planner for Rrt {
    fn find(&self, field: &ObstacleMap, from: Point, to: Point) -> Result<Vec<Point>, Failure> {
        let (low, high) = field.bounds();
        let side = (high.x - low.x).max(high.y - low.y);
        let mut sampler = Sampler::new(self.seed);
        let found = ATTEMPTS.iter().find_map(|&(share, iterations)| {
            let growth = Growth { low, high, step: side * share, iterations };
            sampler.connect(from, to, &growth, |a, b| field.is_clear(a, b))
        });
        let mut path = found.ok_or_else(|| {
            let samples: u32 = ATTEMPTS.iter().map(|attempt| attempt.1).sum();
            Failure::GaveUp(format!("rrt found no route in {samples} samples"))
        })?;
        // Going each way in turn pulls the corners tight from both sides.
        for _ in 0..SHORTCUT_ROUNDS {
            let length: f64 = path.array_windows().map(|[a, b]| a.distance(*b)).sum();
            let sections = split(&path, (length / SHORTCUT_SECTIONS).max(f64::MIN_POSITIVE));
            path = shortcut(&sections, |a, b, _| field.is_clear(a, b));
            path.reverse();
        }
        Ok(path)
    }
}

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
        let corner = |pick| points.iter().copied().reduce(pick).unwrap_or_default();
        let room = Point::new(room, room);
        let (low, high) = (corner(Point::min as fn(_, _) -> _), corner(Point::max));
        Self { low: low - room, high: high + room, step, iterations }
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
            return Some(split(&[from, to], growth.step));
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
            // One check of the whole way spares one for each step of it.
            if is_clear(trees[other].point(meeting), tip) {
                let ends = if active == 0 { [new, meeting] } else { [meeting, new] };
                let mut path = trees[0].path_to(ends[0]);
                path.extend(
                    cuts(trees[0].point(ends[0]), trees[1].point(ends[1]), growth.step).skip(1),
                );
                path.extend(trees[1].way_back(ends[1]));
                return Some(path);
            }
            loop {
                let here = trees[other].point(meeting);
                let next = toward(here, tip, growth.step);
                if next == tip || next == here || !is_clear(here, next) {
                    break;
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
    let starts = path.array_windows().flat_map(|[a, b]| cuts(*a, *b, step));
    starts.chain(path.last().copied()).collect()
}

/// Where each of the equal sections from `from` to `to` starts.
fn cuts(from: Point, to: Point, step: f64) -> impl Iterator<Item = Point> {
    let count = (from.distance(to) / step).ceil().max(1.0) as u32;
    (0..count).map(move |cut| from.lerp(to, f64::from(cut) / f64::from(count)))
}
