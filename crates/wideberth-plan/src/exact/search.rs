//! A* over the tangent graph, with lazy edge evaluation: a tangent is tested against the segments
//! only when the search is about to rely on it.

use wideberth_core::tolerance::SAME_ANGLE;
use wideberth_core::{MinQueue, Point};

use super::corner::TangentNode;
use super::graph::{Adjacency, Pivot, SightScratch, TangentGraph, Terminal, TerminalEdge};

/// The first [`AStar::stride`].
const FIRST_STRIDE: f64 = 0.003;
const NONE: u32 = u32::MAX;
const GOAL: TangentNode = TangentNode(NONE);

/// How a search ended.
pub(super) enum SearchEnd {
    /// The nodes between the stops, and the cost of the path round them.
    Found(Vec<TangentNode>, f64),
    /// There is no path.
    Exhausted,
    /// It would have taken more steps than allowed.
    Unfinished,
}

/// The memory of a search, reused from one to the next.
#[derive(Default)]
pub(super) struct AStar {
    pub sight: SightScratch,
    records: Vec<NodeRecord>,
    /// Records with another stamp are left over from earlier searches.
    stamp: u32,
    visits: Vec<Visit>,
    settled: Vec<Settled>,
    /// The visits whose estimate is at most `horizon`.
    open: MinQueue,
    /// The others, with their estimates. Most are never needed, so they stay unsorted.
    deferred: Vec<(f64, Visit)>,
    horizon: f64,
    /// How far past the best deferred estimate the horizon moves next, as a share of it.
    stride: f64,
}

/// What is known of one node.
#[derive(Clone, Copy)]
struct NodeRecord {
    stamp: u32,
    /// Its place among the goal's terminal edges.
    goal_edge: u32,
    /// The last of its settled arrivals.
    settled: u32,
    /// The angle and cost of the cheapest arrival known to be clear.
    best_angle: f32,
    best_cost: f64,
}

const UNSEEN: NodeRecord = NodeRecord {
    stamp: 0,
    goal_edge: NONE,
    settled: NONE,
    best_angle: 0.0,
    best_cost: f64::INFINITY,
};

/// One way of arriving at a node, or at the goal.
#[derive(Clone, Copy)]
struct Visit {
    cost: f64,
    node: TangentNode,
    angle: f32,
    parent: u32,
    /// The edge's place in the parent's adjacency; `NONE` for a terminal edge.
    edge: u32,
    known_clear: bool,
}

/// An arrival that has been followed on, and the part of the turn that it can reach.
struct Settled {
    cost: f64,
    angle: f32,
    reach: (f32, f32),
    earlier: u32,
}

impl AStar {
    /// The cheapest path from `start` to `goal` that bends at least once. `remaining` bounds the
    /// cost from a corner to the goal from below.
    pub fn run(
        &mut self,
        graph: &TangentGraph,
        start: &Terminal,
        goal: &Terminal,
        remaining: impl Fn(usize) -> f64,
        mut steps: usize,
    ) -> SearchEnd {
        if goal.edges.is_empty() {
            return SearchEnd::Exhausted;
        }
        self.reset(graph.adjacencies.len());
        for (edge, place) in goal.edges.iter().zip(0..) {
            self.record(edge.node).goal_edge = place;
        }
        self.deferred.extend(start.edges.iter().map(|edge| {
            let (node, cost) = (edge.node.reversed(), f64::from(edge.least_cost.max(0.0)));
            let known_clear = edge.known_clear;
            let visit = Visit { cost, node, angle: 0.0, parent: NONE, edge: NONE, known_clear };
            (cost + remaining(node.corner()), visit)
        }));
        self.sharpen(graph, 0, || Pivot::stop(start.at), goal.at);
        while let Some(parent) = self.next(graph) {
            let mut visit = self.visits[parent as usize];
            // Few of the start's terminal edges ever come up, so their tangents are worked out only
            // now.
            if visit.parent == NONE {
                let Some((cost, leave)) = graph.tangent_to(visit.node.reversed(), start.at) else {
                    continue;
                };
                (visit.cost, visit.angle) = (cost, -leave);
            }
            if visit.node != GOAL && self.is_beaten(&visit, graph.radius_m(visit.node)) {
                continue;
            }
            if !visit.known_clear && !self.is_clear(graph, &visit, start.at, goal.at) {
                continue;
            }
            if visit.node == GOAL {
                return SearchEnd::Found(self.trace(visit.parent), visit.cost);
            }
            if steps == 0 {
                return SearchEnd::Unfinished;
            }
            steps -= 1;
            let adjacency = graph.adjacency(visit.node, &mut self.sight);
            let first_new = self.deferred.len();
            let last_angle = self.settle(&visit, adjacency);
            let first_angle = visit.angle - SAME_ANGLE;
            let radius_m = graph.radius_m(visit.node);
            let after_turn =
                |leave: f32| visit.cost + radius_m * f64::from(leave - visit.angle).max(0.0);
            let goal_edge = goal.edges.get(self.records[visit.node.index()].goal_edge as usize);
            if let Some(&TerminalEdge { known_clear, .. }) = goal_edge
                && let Some((cost, leave)) = graph.tangent_to(visit.node, goal.at)
                && (first_angle..=last_angle).contains(&leave)
            {
                let cost = after_turn(leave) + cost;
                let visit = Visit { cost, node: GOAL, angle: 0.0, parent, edge: NONE, known_clear };
                self.deferred.push((cost, visit));
            }
            // Bounds are worked out before any is acted on, so that their cache misses overlap.
            let onward = adjacency.edges.iter().zip(0..);
            let onward = onward.take_while(|(next, _)| next.leave >= first_angle);
            let open = onward
                .filter(|(next, _)| next.leave <= last_angle && next.known_clear() != Some(false));
            self.deferred.extend(open.map(|(next, edge)| {
                let cost = after_turn(next.leave) + next.cost;
                let known_clear = next.known_clear() == Some(true);
                let visit =
                    Visit { cost, node: next.to, angle: next.arrive, parent, edge, known_clear };
                (cost + remaining(next.to.corner()), visit)
            }));
            self.sharpen(graph, first_new, || graph.pivot(visit.node), goal.at);
            self.promote(first_new, graph);
        }
        SearchEnd::Exhausted
    }

    /// A bound from a wide corner's centre is weak. This measures the deferred visits from `place`
    /// on, which all leave `from`, from where they join their circles.
    #[inline]
    fn sharpen(
        &mut self,
        graph: &TangentGraph,
        place: usize,
        from: impl Fn() -> Pivot,
        goal: Point,
    ) {
        if !graph.has_wide_corners() {
            return;
        }
        for (estimate, visit) in &mut self.deferred[place..] {
            if visit.node != GOAL && graph.corners.of(visit.node).is_wide {
                let onward = graph.cost(goal - graph.arrival(from(), visit.node));
                *estimate = estimate.max(visit.cost + onward);
            }
        }
    }

    fn reset(&mut self, nodes: usize) {
        if self.records.len() != nodes || self.stamp == u32::MAX {
            (self.records, self.stamp) = (vec![UNSEEN; nodes], 0);
        }
        self.stamp += 1;
        self.visits.clear();
        self.settled.clear();
        self.open.clear();
        self.deferred.clear();
        self.stride = FIRST_STRIDE;
    }

    #[inline]
    fn record(&mut self, node: TangentNode) -> &mut NodeRecord {
        let record = &mut self.records[node.index()];
        if record.stamp != self.stamp {
            *record = NodeRecord { stamp: self.stamp, ..UNSEEN };
        }
        record
    }

    /// The place of the visit with the least estimate.
    #[inline]
    fn next(&mut self, graph: &TangentGraph) -> Option<u32> {
        loop {
            if let Some((_, place)) = self.open.pop() {
                return Some(place as u32);
            }
            // As in the queue, bits stand for estimates, since they compare faster.
            let least = self.deferred.iter().map(|(estimate, _)| estimate.to_bits()).min()?;
            self.horizon = f64::from_bits(least) * (1.0 + self.stride);
            self.stride = (self.stride * 1.6).min(0.25);
            self.promote(0, graph);
        }
    }

    /// Queues the deferred visits from `place` on that are within the horizon.
    #[inline]
    fn promote(&mut self, mut place: usize, graph: &TangentGraph) {
        while let Some(&(estimate, visit)) = self.deferred.get(place) {
            if estimate <= self.horizon {
                self.deferred.swap_remove(place);
                self.queue(estimate, visit, graph);
            } else {
                place += 1;
            }
        }
    }

    /// Queues `visit`, unless another arrival is known to be as good.
    fn queue(&mut self, estimate: f64, visit: Visit, graph: &TangentGraph) {
        if visit.node != GOAL {
            let radius_m = graph.radius_m(visit.node);
            let record = self.record(visit.node);
            // Only an arrival at the same angle is sure to have no blocked angle between it and
            // this one.
            let estimated = visit.parent == NONE;
            let comparable = radius_m == 0.0 || !estimated && record.best_angle == visit.angle;
            if comparable && visit.cost >= record.best_cost {
                return;
            }
            if visit.known_clear && !estimated && visit.cost < record.best_cost {
                (record.best_cost, record.best_angle) = (visit.cost, visit.angle);
            }
            if radius_m > 0.0 && !estimated && self.is_beaten(&visit, radius_m) {
                return;
            }
        }
        self.open.push(estimate, self.visits.len());
        self.visits.push(visit);
    }

    /// Whether another arrival gets to the same point of the circle at no more cost.
    #[inline]
    fn is_beaten(&self, visit: &Visit, radius_m: f64) -> bool {
        let record = &self.records[visit.node.index()];
        if radius_m == 0.0 && visit.cost > record.best_cost {
            return true;
        }
        let mut next = record.settled;
        while let Some(other) = self.settled.get(next as usize) {
            if other.cost + radius_m * f64::from(other.angle - visit.angle).abs() <= visit.cost
                && (other.reach.0..=other.reach.1).contains(&visit.angle)
            {
                return true;
            }
            next = other.earlier;
        }
        false
    }

    /// Records `visit` as followed on, and returns the last angle of the turn that it can reach.
    #[inline]
    fn settle(&mut self, visit: &Visit, adjacency: &Adjacency) -> f32 {
        let mut reach = (f32::MIN, f32::MAX);
        for &blocked in &adjacency.blocked_angles {
            if blocked < visit.angle {
                reach.0 = reach.0.max(blocked);
            } else {
                reach.1 = reach.1.min(blocked);
            }
        }
        let record = &mut self.records[visit.node.index()];
        let earlier = std::mem::replace(&mut record.settled, self.settled.len() as u32);
        if visit.cost < record.best_cost {
            (record.best_cost, record.best_angle) = (visit.cost, visit.angle);
        }
        self.settled.push(Settled { cost: visit.cost, angle: visit.angle, reach, earlier });
        reach.1
    }

    fn is_clear(&mut self, graph: &TangentGraph, visit: &Visit, start: Point, goal: Point) -> bool {
        let Some(&Visit { node: from, .. }) = self.visits.get(visit.parent as usize) else {
            return graph.is_clear(Pivot::stop(start), graph.pivot(visit.node));
        };
        match graph.adjacency(from, &mut self.sight).edges.get(visit.edge as usize) {
            Some(edge) => graph.test(from, edge),
            None => graph.is_clear(graph.pivot(from), Pivot::stop(goal)),
        }
    }

    fn trace(&self, last: u32) -> Vec<TangentNode> {
        let visit = |place: u32| self.visits.get(place as usize);
        let chain = std::iter::successors(visit(last), |later| visit(later.parent));
        let mut nodes = Vec::with_capacity(16);
        nodes.extend(chain.map(|visit| visit.node));
        nodes.reverse();
        nodes
    }
}
