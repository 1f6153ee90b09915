//! RRT (LaValle, 1998) and RRT-Connect (Kuffner and LaValle, 2000), with exact edge checks.

mod replan;
#[cfg(test)]
mod tests;
mod tree;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
pub use replan::RrtReplan;
use tree::Tree;
use wideberth_core::Point;

use crate::shorten::{cuts, shortcut_sections, split};
use crate::{Failure, ObstacleMap, Planner};

/// The steps that are tried, as shares of the map's longer side, each with its samples. The
/// first is the published recipe; the shorter ones get through streets.
const ATTEMPTS: [(f64, u32); 3] = [(0.1, 1000), (0.02, 20_000), (0.004, 100_000)];

/// The `rrt` planner among fixed zones. Its routes are clear but not the shortest, and it cannot
/// tell that none exists.
///
/// ```
/// # use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};
/// # use wideberth_plan::{Obstacles, Planner, rrt::Rrt};
/// let [from, centre, to] = [0.0, 50.0, 100.0].map(|x| Coord::new(x, 0.0));
/// let disc = Zone::new("a", Restriction::Prohibited, Outline::Circle { centre, radius_m: 9.0 });
/// let airspace = Airspace::new(Space::Planar, vec![disc]).unwrap();
/// let obstacles = Obstacles::all(&airspace, 1.0);
/// let route = Rrt::new(0).route(&obstacles, from, to).unwrap();
/// assert!(route.len() > 2 && route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
/// ```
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
    fn find(&self, map: &ObstacleMap, from: Point, to: Point) -> Result<Vec<Point>, Failure> {
        let (low, high) = map.bounds();
        let side = (high.x - low.x).max(high.y - low.y);
        let mut sampler = Sampler::new(self.seed);
        let found = ATTEMPTS.iter().find_map(|&(share, iterations)| {
            let parameters = RrtParameters { low, high, step: side * share, iterations };
            sampler.connect(from, to, &parameters, |a, b| map.is_clear(a, b))
        });
        let samples: u32 = ATTEMPTS.iter().map(|attempt| attempt.1).sum();
        let gave_up = || Failure::GaveUp(format!("rrt found no route in {samples} samples"));
        Ok(shortcut_sections(found.ok_or_else(gave_up)?, |a, b| map.is_clear(a, b)))
    }
}

/// Where and how trees grow.
#[derive(Clone, Copy, Debug)]
pub struct RrtParameters {
    /// The corner of the sampled box with the least coordinates.
    pub low: Point,
    /// The opposite corner.
    pub high: Point,
    /// The longest edge: what the vehicle can fly in one section. This is the velocity constraint.
    pub step: f64,
    /// How many samples are drawn before giving up.
    pub iterations: u32,
}

impl RrtParameters {
    /// Growth in the box that holds `points` with `room` on every side.
    pub fn around(points: &[Point], room: f64, step: f64, iterations: u32) -> Self {
        let (low, high) = Point::extent(points.iter().copied());
        let room = Point::new(room, room);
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

    fn sample(&mut self, parameters: &RrtParameters) -> Point {
        let size = parameters.high - parameters.low;
        parameters.low
            + Point::new(size.x * self.0.random::<f64>(), size.y * self.0.random::<f64>())
    }

    /// The first path found by a tree from each end (RRT-Connect).
    ///
    /// ```
    /// # use {wideberth_core::Point, wideberth_plan::rrt::{RrtParameters, Sampler}};
    /// let [from, centre, to] = [0.1, 0.5, 0.9].map(|at| Point::new(at, at));
    /// let parameters = RrtParameters::around(&[from, to], 0.1, 0.1, 1000);
    /// let clears = |radius| move |a, b| centre.nearest_on(a, b).distance(centre) > radius;
    /// let path = Sampler::new(0).connect(from, to, &parameters, clears(0.3)).unwrap();
    /// assert!(path.array_windows().all(|[a, b]| clears(0.3)(*a, *b)));
    /// assert!(path.array_windows().all(|[a, b]| a.distance(*b) <= parameters.step + 1e-12));
    /// assert_eq!(Sampler::new(0).connect(from, to, &parameters, clears(0.51)), None);
    /// ```
    pub fn connect(
        &mut self,
        from: Point,
        to: Point,
        parameters: &RrtParameters,
        is_clear: impl Fn(Point, Point) -> bool,
    ) -> Option<Vec<Point>> {
        if is_clear(from, to) {
            return Some(split(&[from, to], parameters.step));
        }
        let mut trees = [Tree::new(from), Tree::new(to)];
        for iteration in 0..parameters.iterations as usize {
            wideberth_core::cancel::checkpoint();
            let (active, other) = (iteration % 2, 1 - iteration % 2);
            let sample = self.sample(parameters);
            let Some(new) = trees[active].extend(sample, parameters.step, |a, b, _| is_clear(a, b))
            else {
                continue;
            };
            let tip = trees[active].point(new);
            let mut meeting = trees[other].nearest(tip);
            // One check of the whole way spares one for each step of it.
            if is_clear(trees[other].point(meeting), tip) {
                let ends = if active == 0 { [new, meeting] } else { [meeting, new] };
                let mut path = trees[0].path_to(ends[0]);
                let (near, far) = (trees[0].point(ends[0]), trees[1].point(ends[1]));
                path.extend(cuts(near, far, parameters.step).skip(1));
                path.extend(trees[1].way_back(ends[1]));
                return Some(path);
            }
            loop {
                let here = trees[other].point(meeting);
                let next = toward(here, tip, parameters.step);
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
    fn grow(
        &mut self,
        from: Point,
        to: Point,
        parameters: &RrtParameters,
        is_clear: impl Fn(Point, Point, f64) -> bool,
    ) -> Option<Vec<Point>> {
        let mut tree = Tree::new(from);
        let mut newest = Some(0);
        for _ in 0..parameters.iterations {
            if let Some(node) = newest.filter(|&n| is_clear(tree.point(n), to, tree.flown(n))) {
                let mut path = tree.path_to(node);
                path.push(to);
                return Some(path);
            }
            newest = tree.extend(self.sample(parameters), parameters.step, &is_clear);
        }
        None
    }
}

/// The point at most `step` from `from` on the way to `to`.
fn toward(from: Point, to: Point, step: f64) -> Point {
    let distance = from.distance(to);
    if distance > step { from.lerp(to, step / distance) } else { to }
}
