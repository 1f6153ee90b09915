//! RRT replanning, after Kvasnikov, Ornatskyi, Graf and Shelukha (2021): a trajectory in
//! sections, of which only the broken ones are rebuilt.

use wideberth_core::Point;

use super::{RrtParameters, Sampler};
use crate::moving::{LocalPlan, Situation, Trajectory, least_risk};
use crate::shorten::{shortcut, split};

/// The published limit on samples for one tree.
const ITERATIONS: u32 = 1000;

/// A repair moves the later sections in time, which can break them in turn.
const MOST_REPAIRS: usize = 4;

/// The shares of the predictions' uncertainty that are tried, in order. A new section is built with
/// more room than an old one needs, or the slightest move of an obstacle would break it again.
const INFLATIONS: [f64; 2] = [1.0, 0.3];
const KEPT_INFLATION: f64 = 0.7;

/// Only this many sections are checked. Later ones lie beyond every prediction.
const SECTIONS_AHEAD: usize = 32;

/// Trees sample this many steps beyond the ends of what they rebuild.
const SURROUND_STEPS: f64 = 4.0;

/// The `rrt-replan` planner. It keeps a trajectory, and repairs it as obstacles move.
///
/// ```
/// # use wideberth_core::Point;
/// # use wideberth_plan::{moving::{MovingObstacle, Situation}, rrt::RrtReplan};
/// let mut planner = RrtReplan::new(1.0, 1.0, 3);
/// let (position, guide) = (Point::default(), &[Point::new(20.0, 0.0)]);
/// let [before, unmoved, after] = [5.0, 4.0, 0.0].map(|y| {
///     let obstacles = &[MovingObstacle::standing(Point::new(10.0, y), 1.0, 0.1, 60.0)];
///     let situation = Situation { position, guide, obstacles, is_clear: &|_, _| true };
///     let plan = planner.replan(&situation);
///     assert!(plan.safe && !plan.trajectory.meets(&situation.hazards(0.0, 1.0)));
///     Vec::from_iter(plan.trajectory.corners())
/// });
/// assert!(before.len() == 21 && unmoved == before && after != before);
/// assert!(after.starts_with(&before[..8]) && after.ends_with(&before[14..]));
/// ```
#[derive(Clone, Debug)]
pub struct RrtReplan {
    speed: f64,
    step: f64,
    sampler: Sampler,
    /// The vehicle's place at the last call, then the end of each section.
    path: Vec<Point>,
}

impl RrtReplan {
    /// A planner whose sections and tree edges are at most `step` long.
    pub fn new(speed: f64, step: f64, seed: u64) -> Self {
        Self { speed, step, sampler: Sampler::new(seed), path: Vec::new() }
    }

    /// The plan for `situation`: the last one, with its broken sections rebuilt.
    pub fn replan(&mut self, situation: &Situation) -> LocalPlan {
        self.catch_up(situation);
        if INFLATIONS.iter().any(|&inflation| self.repair(situation, inflation)) {
            let trajectory = Trajectory::through(situation.position, &self.path, self.speed);
            return LocalPlan { trajectory, safe: true };
        }
        self.path.clear();
        LocalPlan { trajectory: least_risk(situation, self.speed), safe: false }
    }

    /// Drops the sections already flown, or starts from the guide.
    fn catch_up(&mut self, situation: &Situation) {
        let position = situation.position;
        if self.path.last() != situation.guide.last() || self.path.len() < 2 {
            self.path = split(&[&[position], situation.guide].concat(), self.step);
            return;
        }
        let off = |index: usize| {
            position.nearest_on(self.path[index], self.path[index + 1]).distance(position)
        };
        let mut current = 0;
        while current + 2 < self.path.len() && off(current + 1) <= off(current) + self.step * 1e-6 {
            current += 1;
        }
        self.path.splice(..=current, [position]);
    }

    /// Rebuilds broken sections until none is left, or says that it could not.
    fn repair(&mut self, situation: &Situation, inflation: f64) -> bool {
        let speed = self.speed;
        let clear_with = |inflation: f64| {
            let hazards = situation.hazards(inflation, speed);
            move |a: Point, b: Point, flown: f64| {
                let (velocity, duration) = ((b - a).unit() * speed, a.distance(b) / speed);
                !hazards.iter().any(|hazard| hazard.meets(a, velocity, flown / speed, duration))
                    && (situation.is_clear)(a, b)
            }
        };
        let (holds, roomy) = (clear_with(inflation * KEPT_INFLATION), clear_with(inflation));
        for repairs in 0..=MOST_REPAIRS {
            let mut flown = vec![0.0];
            for leg in self.path.windows(2).take(SECTIONS_AHEAD) {
                flown.push(flown[flown.len() - 1] + leg[0].distance(leg[1]));
            }
            let (path, last) = (&self.path, flown.len() - 1);
            let Some(broken) = (0..last).find(|&n| !holds(path[n], path[n + 1], flown[n])) else {
                return true;
            };
            if repairs == MOST_REPAIRS {
                // What is still broken lies ahead, and the next call goes on with it.
                return broken > 1;
            }
            // The rebuilt stretch starts a section early, which leaves room to turn.
            let first = broken.saturating_sub(1);
            let sound = |&n: &usize| roomy(path[n], path[n + 1], flown[n]);
            let end = (broken + 1..last).find(sound).map_or(last, |n| n + 1);
            let stretch = &path[first..=end];
            let is_clear = |a, b, before: f64| roomy(a, b, flown[first] + before);
            let parameters =
                RrtParameters::around(stretch, SURROUND_STEPS * self.step, self.step, ITERATIONS);
            let Some(found) = self.sampler.grow(path[first], path[end], &parameters, is_clear)
            else {
                return broken > 2;
            };
            let sections = split(&shortcut(&found, is_clear), self.step);
            self.path.splice(first..=end, sections);
        }
        false
    }
}
