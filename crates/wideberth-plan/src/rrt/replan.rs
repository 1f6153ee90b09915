//! The `rrt-replan` planner: a trajectory in sections, of which only the broken ones are rebuilt.

use wideberth_core::Point;

use super::{Growth, Sampler, shortcut, split};
use crate::moving::{Plan, Situation, Trajectory, Vehicle, most_room};

/// The published limit on samples for one tree.
const ITERATIONS: u32 = 1000;

/// A repair moves the later sections in time, which can break them in turn.
const MOST_REPAIRS: usize = 4;

/// The shares of the predictions' doubt that are tried, in order. A new section is built with
/// more room than an old one needs, or the slightest move of an obstacle would break it again.
const CAUTIONS: [f64; 2] = [1.0, 0.3];
const KEPT_CAUTION: f64 = 0.7;

/// Only this many sections are checked. Later ones lie beyond every prediction.
const SECTIONS_AHEAD: usize = 32;

/// Trees sample this many steps beyond the ends of what they rebuild.
const SURROUND_STEPS: f64 = 4.0;

/// Keeps a trajectory, and repairs it with random trees as obstacles move.
#[derive(Clone, Debug)]
pub struct RrtReplan {
    vehicle: Vehicle,
    step: f64,
    sampler: Sampler,
    /// The vehicle's place at the last call, then the end of each section.
    path: Vec<Point>,
}

impl RrtReplan {
    /// A planner whose sections and tree edges are at most `step` long.
    pub fn new(vehicle: Vehicle, step: f64, seed: u64) -> Self {
        Self { vehicle, step, sampler: Sampler::new(seed), path: Vec::new() }
    }

    /// The plan for `situation`: the last one, with its broken sections rebuilt.
    pub fn replan(&mut self, situation: &Situation) -> Plan {
        let speed = self.vehicle.speed;
        self.catch_up(situation);
        if CAUTIONS.iter().any(|&caution| self.repair(situation, caution)) {
            let trajectory = Trajectory::through(situation.position, &self.path, speed);
            return Plan { trajectory, safe: true };
        }
        self.path.clear();
        Plan { trajectory: most_room(situation, speed), safe: false }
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
    fn repair(&mut self, situation: &Situation, caution: f64) -> bool {
        let speed = self.vehicle.speed;
        let clear_with = |caution: f64| {
            let hazards = situation.hazards(caution, speed);
            move |a: Point, b: Point, flown: f64| {
                let (velocity, duration) = ((b - a).unit() * speed, a.distance(b) / speed);
                !hazards.iter().any(|hazard| hazard.meets(a, velocity, flown / speed, duration))
                    && (situation.is_clear)(a, b)
            }
        };
        let (holds, roomy) = (clear_with(caution * KEPT_CAUTION), clear_with(caution));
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
            let growth = Growth::around(stretch, SURROUND_STEPS * self.step, self.step, ITERATIONS);
            let Some(found) = self.sampler.grow(path[first], path[end], &growth, is_clear) else {
                return broken > 2;
            };
            let sections = split(&shortcut(&found, is_clear), self.step);
            self.path.splice(first..=end, sections);
        }
        false
    }
}
