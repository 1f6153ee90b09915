//! A* over the tangent graph.
//!
//! A tangent is tested against the walls only when the search is about to rely on it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wideberth_core::Point;

use super::corner::Node;
use super::graph::{Fan, Graph, Pivot, Spur};
use super::mesh::Window;

/// Stages of a turn this close together count as the same.
const SAME_STAGE: f32 = 1e-6;
/// The first [`Search::stride`].
const FIRST_STRIDE: f64 = 0.003;
const NONE: u32 = u32::MAX;
const GOAL: Node = Node(NONE);

/// How a search ended.
pub(super) enum Outcome {
    /// The nodes between the stops, and the cost of the way round them.
    Found(Vec<Node>, f64),
    /// There is no way.
    Exhausted,
    /// It would have taken more steps than allowed.
    Unfinished,
}

/// A stop, with the tangents that lead to it.
#[derive(Default)]
pub(super) struct Terminal {
    pub at: Point,
    pub spurs: Vec<Spur>,
}

/// The memory of a search, reused from one to the next.
#[derive(Default)]
pub(super) struct Search {
    pub stack: Vec<Window>,
    marks: Vec<Mark>,
    /// Marks with another stamp are left over from earlier searches.
    stamp: u32,
    visits: Vec<Visit>,
    settled: Vec<Settled>,
    /// The visits whose estimate is at most `horizon`.
    open: BinaryHeap<Reverse<u128>>,
    /// The others, with their estimates. Most are never needed, so they stay unsorted.
    deferred: Vec<(f64, Visit)>,
    horizon: f64,
    /// How far past the best deferred estimate the horizon moves next, as a share of it.
    stride: f64,
}

/// What is known of one node.
#[derive(Clone, Copy)]
struct Mark {
    stamp: u32,
    /// Its place among the goal's spurs.
    goal_spur: u32,
    /// The last of its settled arrivals.
    settled: u32,
    /// The stage and cost of the cheapest arrival known to be clear.
    best_stage: f32,
    best_cost: f64,
}

const UNMARKED: Mark =
    Mark { stamp: 0, goal_spur: NONE, settled: NONE, best_stage: 0.0, best_cost: f64::INFINITY };

/// One way of arriving at a node, or at the goal.
#[derive(Clone, Copy)]
struct Visit {
    cost: f64,
    node: Node,
    stage: f32,
    parent: u32,
    /// The link's place in the parent's fan; `NONE` for a spur.
    link: u32,
    known_clear: bool,
}

/// An arrival that has been followed on, and the part of the turn that it can reach.
struct Settled {
    cost: f64,
    stage: f32,
    reach: (f32, f32),
    earlier: u32,
}

impl Search {
    /// The cheapest way from `start` to `goal` that bends at least once. `remaining` bounds the
    /// cost from a corner to the goal from below.
    pub fn run(
        &mut self,
        graph: &Graph,
        start: &Terminal,
        goal: &Terminal,
        remaining: impl Fn(usize) -> f64,
        mut steps: usize,
    ) -> Outcome {
        if goal.spurs.is_empty() {
            return Outcome::Exhausted;
        }
        self.reset(graph.fans.len());
        for (spur, place) in goal.spurs.iter().zip(0..) {
            self.mark(spur.node).goal_spur = place;
        }
        let margin_m = graph.field.margin_m();
        self.deferred.extend(start.spurs.iter().map(|&Spur { node, least_cost, known_clear }| {
            let (node, cost) = (node.reversed(), f64::from(least_cost.max(0.0)));
            let visit = Visit { cost, node, stage: 0.0, parent: NONE, link: NONE, known_clear };
            (cost + remaining(node.corner()), visit)
        }));
        while let Some(parent) = self.next(margin_m) {
            let mut visit = self.visits[parent as usize];
            // Few of the start's spurs ever come up, so their tangents are worked out only now.
            if visit.parent == NONE {
                let Some((cost, leave)) = graph.tangent_to(visit.node.reversed(), start.at) else {
                    continue;
                };
                (visit.cost, visit.stage) = (cost, -leave);
            }
            if visit.node != GOAL && self.is_beaten(&visit, margin_m) {
                continue;
            }
            if !visit.known_clear && !self.is_clear(graph, &visit, start.at, goal.at) {
                continue;
            }
            if visit.node == GOAL {
                return Outcome::Found(self.trace(visit.parent), visit.cost);
            }
            if steps == 0 {
                return Outcome::Unfinished;
            }
            steps -= 1;
            let fan = graph.fan(visit.node, &mut self.stack);
            let first_new = self.deferred.len();
            let last_stage = self.settle(&visit, fan);
            let first_stage = visit.stage - SAME_STAGE;
            let after_turn =
                |leave: f32| visit.cost + margin_m * f64::from(leave - visit.stage).max(0.0);
            let goal_spur = goal.spurs.get(self.marks[visit.node.index()].goal_spur as usize);
            if let Some(&Spur { known_clear, .. }) = goal_spur
                && let Some((cost, leave)) = graph.tangent_to(visit.node, goal.at)
                && (first_stage..=last_stage).contains(&leave)
            {
                let cost = after_turn(leave) + cost;
                let visit = Visit { cost, node: GOAL, stage: 0.0, parent, link: NONE, known_clear };
                self.deferred.push((cost, visit));
            }
            // Bounds are worked out before any is acted on, so that their cache misses overlap.
            let onward =
                fan.links.iter().zip(0..).take_while(|(next, _)| next.leave >= first_stage);
            let open = onward
                .filter(|(next, _)| next.leave <= last_stage && next.known_clear() != Some(false));
            self.deferred.extend(open.map(|(next, link)| {
                let cost = after_turn(next.leave) + next.cost;
                let (node, stage, known_clear) =
                    (next.to, next.arrive, next.known_clear() == Some(true));
                (
                    cost + remaining(node.corner()),
                    Visit { cost, node, stage, parent, link, known_clear },
                )
            }));
            self.promote(first_new, margin_m);
        }
        Outcome::Exhausted
    }

    fn reset(&mut self, nodes: usize) {
        if self.marks.len() != nodes || self.stamp == u32::MAX {
            (self.marks, self.stamp) = (vec![UNMARKED; nodes], 0);
        }
        self.stamp += 1;
        self.visits.clear();
        self.settled.clear();
        self.open.clear();
        self.deferred.clear();
        self.stride = FIRST_STRIDE;
    }

    #[inline]
    fn mark(&mut self, node: Node) -> &mut Mark {
        let mark = &mut self.marks[node.index()];
        if mark.stamp != self.stamp {
            *mark = Mark { stamp: self.stamp, ..UNMARKED };
        }
        mark
    }

    /// The place of the visit with the least estimate.
    #[inline]
    fn next(&mut self, margin_m: f64) -> Option<u32> {
        while self.open.is_empty() {
            let least = self.deferred.iter().map(|entry| entry.0.to_bits()).min()?;
            self.horizon = f64::from_bits(least) * (1.0 + self.stride);
            self.stride = (self.stride * 1.6).min(0.25);
            self.promote(0, margin_m);
        }
        self.open.pop().map(|Reverse(key)| key as u32)
    }

    /// Queues the deferred visits from `place` on that are within the horizon.
    #[inline]
    fn promote(&mut self, mut place: usize, margin_m: f64) {
        while let Some(&(estimate, visit)) = self.deferred.get(place) {
            if estimate <= self.horizon {
                self.deferred.swap_remove(place);
                self.queue(estimate, visit, margin_m);
            } else {
                place += 1;
            }
        }
    }

    /// Queues `visit`, unless another arrival is known to be as good.
    fn queue(&mut self, estimate: f64, visit: Visit, margin_m: f64) {
        if visit.node != GOAL {
            let mark = self.mark(visit.node);
            // Only an arrival at the same stage is sure to have no pinch between it and this one.
            let estimated = visit.parent == NONE;
            let comparable = margin_m == 0.0 || !estimated && mark.best_stage == visit.stage;
            if comparable && visit.cost >= mark.best_cost {
                return;
            }
            if visit.known_clear && !estimated && visit.cost < mark.best_cost {
                (mark.best_cost, mark.best_stage) = (visit.cost, visit.stage);
            }
            if margin_m > 0.0 && !estimated && self.is_beaten(&visit, margin_m) {
                return;
            }
        }
        // Non-negative floats order as their bits do.
        self.open.push(Reverse(u128::from(estimate.to_bits()) << 64 | self.visits.len() as u128));
        self.visits.push(visit);
    }

    /// Whether another arrival gets to the same point of the circle at no more cost.
    #[inline]
    fn is_beaten(&self, visit: &Visit, margin_m: f64) -> bool {
        let mark = &self.marks[visit.node.index()];
        if margin_m == 0.0 && visit.cost > mark.best_cost {
            return true;
        }
        let mut next = mark.settled;
        while let Some(other) = self.settled.get(next as usize) {
            if other.cost + margin_m * f64::from(other.stage - visit.stage).abs() <= visit.cost
                && (other.reach.0..=other.reach.1).contains(&visit.stage)
            {
                return true;
            }
            next = other.earlier;
        }
        false
    }

    /// Records `visit` as followed on, and returns the last stage of the turn that it can reach.
    #[inline]
    fn settle(&mut self, visit: &Visit, fan: &Fan) -> f32 {
        let reach = fan.pinches.iter().fold((f32::MIN, f32::MAX), |(first, last), &pinch| {
            if pinch < visit.stage { (first.max(pinch), last) } else { (first, last.min(pinch)) }
        });
        let mark = &mut self.marks[visit.node.index()];
        let earlier = std::mem::replace(&mut mark.settled, self.settled.len() as u32);
        if visit.cost < mark.best_cost {
            (mark.best_cost, mark.best_stage) = (visit.cost, visit.stage);
        }
        self.settled.push(Settled { cost: visit.cost, stage: visit.stage, reach, earlier });
        reach.1
    }

    fn is_clear(&mut self, graph: &Graph, visit: &Visit, start: Point, goal: Point) -> bool {
        let Some(&Visit { node: from, .. }) = self.visits.get(visit.parent as usize) else {
            return graph.is_clear(Pivot::stop(start), graph.pivot(visit.node));
        };
        match graph.fan(from, &mut self.stack).links.get(visit.link as usize) {
            Some(link) => graph.test(from, link),
            None => graph.is_clear(graph.pivot(from), Pivot::stop(goal)),
        }
    }

    fn trace(&self, last: u32) -> Vec<Node> {
        let visit = |place: u32| self.visits.get(place as usize);
        let chain = std::iter::successors(visit(last), |later| visit(later.parent));
        let mut nodes = Vec::with_capacity(16);
        nodes.extend(chain.map(|visit| visit.node));
        nodes.reverse();
        nodes
    }
}
