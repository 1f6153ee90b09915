//! Multi-label A* on a roadmap. Each point keeps the labels that no other there covers.

use wideberth_core::{MinQueue, Point};

use super::chart::{Chart, Relief};
use super::roadmap::Roadmap;
use crate::flight::passage::Passage;
use crate::flight::reach::{Grain, Reach, Stepper};
use crate::flight::trip::End;

const NONE: u32 = u32::MAX;
/// The most arrivals that are handed on to the next stage.
const MOST_ARRIVALS: usize = 6;
/// The cosine of the sharpest turn of a wing at one point of a lattice.
const LATTICE_TURN_COSINE: f64 = 0.45;

/// A way through one stage.
#[derive(Clone)]
pub struct Arrival {
    pub reach: Reach,
    /// The places of its origin and its goal in their lists.
    pub origin: usize,
    pub goal: usize,
    /// From the origin to the way into the goal.
    pub line: Vec<Point>,
}

/// What a search begins and ends with.
pub struct Ends<'a> {
    /// The label at each origin of the roadmap.
    pub origins: &'a [Reach],
    /// For each goal.
    pub goals: &'a [End],
    /// Arrivals that cost this much more than the best are still of use, in seconds.
    pub allowance_s: f64,
}

struct Visit {
    reach: Reach,
    point: u32,
    parent: u32,
    /// The next label at the same point.
    sibling: u32,
    is_open: bool,
}

struct Search<'a> {
    stepper: Stepper<'a>,
    visits: Vec<Visit>,
    /// The newest label at each point.
    newest: Vec<u32>,
    queue: MinQueue,
}

/// The cheapest ways through `roadmap` that cost under `limit_s`, cheapest first.
pub fn cheapest(
    chart: &Chart,
    relief: &mut Relief,
    roadmap: &Roadmap,
    ends: &Ends,
    grain: Grain,
    mut limit_s: f64,
) -> Vec<Arrival> {
    let (sky, stepper) = (chart.sky, Stepper { sky: chart.sky, grain });
    let mut search = Search {
        stepper,
        visits: Vec::new(),
        newest: vec![NONE; roadmap.count()],
        queue: MinQueue::default(),
    };
    let goal_at = |index: usize| roadmap.goals.iter().position(|goal| goal[1] == index);
    let last_goal = roadmap.goals.iter().map(|goal| goal[1]).max().unwrap_or(0);
    let mut estimates_s = vec![f64::NAN; roadmap.count()];
    let mut entries = Vec::new();
    for (&[entry, last], end) in roadmap.goals.iter().zip(ends.goals) {
        let tail_s = chart.cruise_s(roadmap.point(last) - roadmap.point(entry)) + end.penalty_s;
        entries.push((roadmap.point(entry), tail_s));
        (estimates_s[entry], estimates_s[last]) = (tail_s, 0.0);
    }
    for (origin, &reach) in ends.origins.iter().enumerate() {
        search.insert(reach, origin, NONE, 0.0);
    }
    let (mut arrivals, mut next, mut passage) = (Vec::new(), Vec::new(), Passage::default());
    let least_cosine = if sky.turning.is_some() { LATTICE_TURN_COSINE } else { 0.0 };
    while let Some((_, visit)) = search.queue.pop().filter(|&(cost_s, _)| cost_s <= limit_s) {
        wideberth_core::cancel::checkpoint();
        if !std::mem::take(&mut search.visits[visit].is_open) {
            continue;
        }
        let (reach, index) = (search.visits[visit].reach, search.visits[visit].point as usize);
        if let Some(goal) = Some(index).filter(|&index| index <= last_goal).and_then(goal_at) {
            arrivals.push(search.arrival(roadmap, visit, goal));
            limit_s = limit_s.min(reach.cost_s + ends.allowance_s);
            if arrivals.len() == MOST_ARRIVALS || ends.allowance_s == 0.0 {
                break;
            }
            continue;
        }
        let from = roadmap.point(index);
        roadmap.successors(index, reach.course, least_cosine, &mut next);
        for &(target, to) in &next {
            if estimates_s[target].is_nan() {
                let by = |&(entry, tail_s): &(Point, f64)| chart.cruise_s(entry - to) + tail_s;
                estimates_s[target] = entries.iter().map(by).fold(f64::MAX, f64::min);
            }
            let (length_m, cruise_s, estimate_s) =
                (from.distance(to), chart.cruise_s(to - from), estimates_s[target]);
            if length_m < 1e-3 || reach.cost_s + cruise_s + estimate_s > limit_s {
                continue;
            }
            let course = (to - from) / length_m;
            let Some((turned, swerve)) = stepper.turned(&reach, course, length_m) else { continue };
            // Each test is dearer than the last: first with no ground on the way, then with no zones.
            let hope = stepper.hope(&turned, cruise_s, relief.spot(to).amsl_m);
            if hope.is_none_or(|hope| search.is_covered(&hope, target)) {
                continue;
            }
            passage.crossings.clear();
            (passage.course, passage.length_m, passage.cruise_s) = (course, length_m, cruise_s);
            (passage.cost_factor, passage.circle) = (1.0, None);
            passage.end = None;
            if !chart.lay_ground(relief, from, to, &mut passage) {
                continue;
            }
            if let Some(goal) = Some(target).filter(|&it| it <= last_goal).and_then(goal_at) {
                passage.end_at(sky, ends.goals[goal]);
            }
            let unhindered = stepper.unhindered(&turned, &passage, swerve);
            let Some(unhindered) = unhindered.filter(|it| !search.is_covered(it, target)) else {
                continue;
            };
            chart.lay_zones(from, to, reach.lifts_off || passage.end.is_some(), &mut passage);
            if passage.crossings.is_empty() && passage.cost_factor == 1.0 {
                search.insert(unhindered, target, visit as u32, estimate_s);
                continue;
            }
            stepper.advance(&turned, &passage, swerve, |reach, _| {
                if reach.cost_s + estimate_s <= limit_s && !search.is_covered(&reach, target) {
                    search.insert(reach, target, visit as u32, estimate_s);
                }
            });
        }
    }
    arrivals
}

impl Search<'_> {
    /// Whether the labels at `point` leave no use for `reach`.
    #[inline]
    fn is_covered(&self, reach: &Reach, point: usize) -> bool {
        let (mut next, mut cheaper) = (self.newest[point], 0);
        while let Some(visit) = self.visits.get(next as usize) {
            if self.stepper.covers(&visit.reach, reach) {
                return true;
            }
            cheaper += usize::from(visit.reach.cost_s <= reach.cost_s);
            next = visit.sibling;
        }
        cheaper >= self.stepper.grain.most_labels
    }

    /// Adds `reach` at `point`, and drops the open labels there that it covers.
    fn insert(&mut self, reach: Reach, point: usize, parent: u32, estimate_s: f64) {
        let (mut next, mut sibling) = (self.newest[point], NONE);
        while let Some(visit) = self.visits.get_mut(next as usize) {
            let (this, following) = (next, visit.sibling);
            if visit.is_open && self.stepper.covers(&reach, &visit.reach) {
                visit.is_open = false;
            } else {
                visit.sibling = std::mem::replace(&mut sibling, this);
            }
            next = following;
        }
        self.newest[point] = self.visits.len() as u32;
        self.queue.push(reach.cost_s + estimate_s, self.visits.len());
        self.visits.push(Visit { reach, point: point as u32, parent, sibling, is_open: true });
    }

    fn arrival(&self, roadmap: &Roadmap, visit: usize, goal: usize) -> Arrival {
        let visits =
            std::iter::successors(self.visits.get(visit), |it| self.visits.get(it.parent as usize));
        let [entry, last] = roadmap.goals[goal];
        let mut points: Vec<usize> =
            visits.skip(usize::from(entry != last)).map(|it| it.point as usize).collect();
        points.reverse();
        let line = points.iter().map(|&point| roadmap.point(point)).collect();
        Arrival { reach: self.visits[visit].reach, origin: points[0], goal, line }
    }
}
