//! SIPP: safe interval path planning (Phillips and Likhachev, 2011), at any angle as in Theta*.
//!
//! A state is a vertex and one of the intervals in which no hazard covers it. The vehicle flies
//! at full speed or hovers. Each state is reached from a neighbour or, cutting the corner, from
//! that neighbour's parent. Legs wait in the queue unchecked under a lower bound, so most are
//! never checked.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ordered_float::NotNan;
use wideberth_core::Point;

use super::lattice::{LATTICE, near};
use super::{Hazard, IsClear, Trajectory};

/// Departure times are found to this share of the time taken to fly the lattice's radius.
const TIME_RESOLUTION: f64 = 1e-3;

/// The trajectory from `start` that reaches the last of `corners` soonest, clear of `hazards`
/// and of what `is_clear` refuses.
///
/// It turns or waits at `corners` and at about 250 vertices within `reach` of the start, so a gap
/// that no leg between those passes is missed. `None` says that no way was found among them.
///
/// ```
/// # use {wideberth_core::Point, wideberth_plan::moving::{Hazard, earliest_arrival}};
/// // A disc shuts a corridor for 10 s, so the vehicle waits at its edge, 4 m from the goal.
/// let [start, at, goal] = [0.0, 3.0, 6.0].map(|x| Point::new(x, 0.0));
/// let velocity = Point::default();
/// let disc = Hazard { at, velocity, radius: 1.0, growth: 0.0, from: 0.0, until: 10.0 };
/// let way = earliest_arrival(start, &[goal], 1.0, 6.0, &[disc], &|_, to| to.y.abs() < 0.5);
/// assert!((13.8..14.1).contains(&way.unwrap().end().time));
/// ```
pub fn earliest_arrival(
    start: Point,
    corners: &[Point],
    speed: f64,
    reach: f64,
    hazards: &[Hazard],
    is_clear: IsClear,
) -> Option<Trajectory> {
    let goal = *corners.last()?;
    let direct = StraightMove::new(start, goal, speed);
    if direct.blocker(hazards, 0.0).is_none() && is_clear(start, goal) {
        return Some(Trajectory::through(start, &[goal], speed));
    }
    let roadmap = Roadmap::new(start, corners, reach);
    Sipp {
        states_of: vec![None; roadmap.points.len()],
        states: Vec::with_capacity(256),
        queue: BinaryHeap::with_capacity(1024),
        resolution: TIME_RESOLUTION * reach / speed,
        roadmap: &roadmap,
        speed,
        hazards,
        is_clear,
    }
    .run()
}

/// The lattice, turned toward the goal, followed by the corners.
struct Roadmap {
    points: Vec<Point>,
    to_goal: Vec<f64>,
    /// Pairs of a vertex and a corner near it, and the other way round, in order.
    links: Vec<(usize, usize)>,
}

impl Roadmap {
    fn new(start: Point, corners: &[Point], reach: f64) -> Self {
        let goal = corners[corners.len() - 1];
        let ahead = if goal == start { Point::new(1.0, 0.0) } else { (goal - start).unit() };
        let placed = |unit: &Point| start + (ahead * unit.x + ahead.left() * unit.y) * reach;
        let mut points: Vec<Point> = LATTICE.points.iter().map(placed).collect();
        let mut links = Vec::new();
        for (order, &corner) in corners.iter().enumerate() {
            let (index, offset) = (points.len(), (corner - start) / reach);
            points.push(corner);
            if order + 1 < corners.len() {
                let unit = Point::new(offset.dot(ahead), offset.dot(ahead.left()));
                links.extend(near(&LATTICE.points, unit).flat_map(|n| [(n, index), (index, n)]));
                links.push((index, index + 1));
            }
        }
        links.sort_unstable();
        Self { to_goal: points.iter().map(|point| point.distance(goal)).collect(), points, links }
    }

    fn goal(&self) -> usize {
        self.points.len() - 1
    }

    fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let first = self.links.partition_point(|link| link.0 < vertex);
        let linked = self.links[first..].iter().take_while(move |link| link.0 == vertex);
        let corners = if vertex == 0 { LATTICE.points.len()..self.goal() } else { 0..0 };
        let on_lattice = LATTICE.neighbours.get(vertex).into_iter().flatten().copied();
        on_lattice.chain(linked.map(|link| link.1)).chain(corners).chain([self.goal()])
    }
}

struct StraightMove {
    start: Point,
    velocity: Point,
    duration: f64,
}

impl StraightMove {
    fn new(start: Point, end: Point, speed: f64) -> Self {
        let velocity = (end - start).unit() * speed;
        Self { start, velocity, duration: start.distance(end) / speed }
    }

    fn meets(&self, hazard: &Hazard, depart: f64) -> bool {
        hazard.meets(self.start, self.velocity, depart, self.duration)
    }

    fn blocker<'a>(&self, hazards: &'a [Hazard], depart: f64) -> Option<&'a Hazard> {
        hazards.iter().find(|hazard| self.meets(hazard, depart))
    }
}

#[derive(Clone, Copy)]
struct SafeInterval {
    vertex: usize,
    opens: f64,
    closes: f64,
    /// The earliest arrival by a checked leg so far, and the state that the leg left.
    arrival: f64,
    parent: usize,
    settled: bool,
    /// The last state from which a leg to here was queued; siblings would queue it again.
    queued_from: usize,
}

/// A leg in the open list, under a lower bound on the arrival at the goal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OpenEntry {
    bound: NotNan<f64>,
    checked: bool,
    from: u16,
    to: u16,
}

struct Sipp<'a> {
    roadmap: &'a Roadmap,
    speed: f64,
    resolution: f64,
    hazards: &'a [Hazard],
    is_clear: IsClear<'a>,
    states_of: Vec<Option<Range<usize>>>,
    states: Vec<SafeInterval>,
    queue: BinaryHeap<Reverse<OpenEntry>>,
}

impl Sipp<'_> {
    fn run(mut self) -> Option<Trajectory> {
        self.states_at(0).next().filter(|&first| self.states[first].opens == 0.0)?;
        self.states[0].arrival = 0.0;
        self.settle(0);
        while let Some(Reverse(entry)) = self.queue.pop() {
            let (from, to) = (usize::from(entry.from), usize::from(entry.to));
            if self.states[to].settled {
                continue;
            }
            if !entry.checked {
                let Some(arrival) = self.arrival(from, to) else { continue };
                (self.states[to].arrival, self.states[to].parent) = (arrival, from);
                let bound = self.bound(to, arrival)?;
                if bound > entry.bound {
                    self.queue.push(Reverse(OpenEntry { bound, checked: true, ..entry }));
                    continue;
                }
            }
            if self.states[to].vertex == self.roadmap.goal() {
                return Some(self.trajectory(to));
            }
            self.settle(to);
        }
        None
    }

    fn bound(&self, state: usize, arrival: f64) -> Option<NotNan<f64>> {
        NotNan::new(arrival + self.roadmap.to_goal[self.states[state].vertex] / self.speed).ok()
    }

    fn settle(&mut self, state: usize) {
        self.states[state].settled = true;
        let SafeInterval { vertex, parent, .. } = self.states[state];
        for neighbour in self.roadmap.neighbours(vertex) {
            for to in self.states_at(neighbour) {
                if self.states[to].settled {
                    continue;
                }
                self.enqueue(state, to);
                if self.states[to].queued_from != parent && parent != state {
                    self.states[to].queued_from = parent;
                    self.enqueue(parent, to);
                }
            }
        }
    }

    fn enqueue(&mut self, from: usize, to: usize) {
        let (source, target) = (&self.states[from], &self.states[to]);
        let points = &self.roadmap.points;
        let duration = points[source.vertex].distance(points[target.vertex]) / self.speed;
        let soonest = (source.arrival + duration).max(target.opens);
        if soonest < target.arrival.min(target.closes).min(source.closes + duration)
            && let Some(bound) = self.bound(to, soonest)
        {
            let (from, to) = (from as u16, to as u16);
            self.queue.push(Reverse(OpenEntry { bound, checked: false, from, to }));
        }
    }

    /// The earliest arrival at `to` straight from `from`, if it beats the best so far.
    fn arrival(&self, from: usize, to: usize) -> Option<f64> {
        let (source, target) = (&self.states[from], &self.states[to]);
        let (start, end) = (self.roadmap.points[source.vertex], self.roadmap.points[target.vertex]);
        let leg = StraightMove::new(start, end, self.speed);
        let latest = source.closes.min(target.closes.min(target.arrival) - leg.duration);
        let mut depart = source.arrival.max(target.opens - leg.duration);
        while depart < latest {
            let Some(hazard) = leg.blocker(self.hazards, depart) else {
                return (self.is_clear)(start, end).then_some(depart + leg.duration);
            };
            // The blocked departures are one interval, so its end can be found by halving.
            let mut clear = latest.min(hazard.until + self.resolution);
            if leg.meets(hazard, clear) {
                return None;
            }
            let mut middle = depart.midpoint(clear);
            while clear - depart > self.resolution && depart < middle && middle < clear {
                match leg.meets(hazard, middle) {
                    true => depart = middle,
                    false => clear = middle,
                }
                middle = depart.midpoint(clear);
            }
            depart = clear;
        }
        None
    }

    /// The states of `vertex`, made when it is first met.
    fn states_at(&mut self, vertex: usize) -> Range<usize> {
        if let Some(known) = &self.states_of[vertex] {
            return known.clone();
        }
        let point = self.roadmap.points[vertex];
        let mut covered: Vec<_> = self.hazards.iter().filter_map(|h| h.covers(point)).collect();
        covered.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let first = self.states.len();
        let mut opens = 0.0;
        for (closes, reopens) in covered.into_iter().chain([(f64::INFINITY, f64::INFINITY)]) {
            if closes > opens && self.states.len() < usize::from(u16::MAX) {
                self.states.push(SafeInterval {
                    vertex,
                    opens,
                    closes,
                    arrival: f64::INFINITY,
                    parent: 0,
                    settled: false,
                    queued_from: usize::MAX,
                });
            }
            opens = f64::max(opens, reopens + self.resolution);
        }
        self.states_of[vertex].insert(first..self.states.len()).clone()
    }

    fn trajectory(&self, last: usize) -> Trajectory {
        let back = std::iter::successors(Some(last), |&state| Some(self.states[state].parent));
        let chain: Vec<usize> = back.take_while(|&state| state != 0).collect();
        let mut trajectory = Trajectory::starting_at(self.roadmap.points[0]);
        for &state in chain.iter().rev() {
            let SafeInterval { vertex, arrival, .. } = self.states[state];
            let (here, next) = (trajectory.end(), self.roadmap.points[vertex]);
            let depart = arrival - here.at.distance(next) / self.speed;
            if depart > here.time + self.resolution * 1e-6 {
                trajectory.push(depart, here.at);
            }
            trajectory.push(arrival, next);
        }
        trajectory
    }
}
