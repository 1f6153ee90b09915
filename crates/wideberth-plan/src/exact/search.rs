//! A* over the tangent graph, with lazy edge evaluation: a tangent is tested against the segments
//! only when the search is about to rely on it.

use wideberth_core::tolerance::SAME_ANGLE;
use wideberth_core::{MinQueue, Point};

use super::corner::TangentNode;
use super::dead_ends::{DeadEnds, WaysIn};
use super::graph::{Adjacency, Pivot, SightScratch, TangentGraph, Terminal, TerminalEdge};
use super::leads::{Lead, Leads};

/// The first [`AStar::stride`].
const FIRST_STRIDE: f32 = 0.003;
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
    ways_in: WaysIn,
    records: Vec<NodeRecord>,
    /// Where routes bend on the corners themselves, the best [`arrival_key`] of each.
    cheapest: Vec<u64>,
    /// Records with another stamp are left over from earlier searches.
    stamp: u32,
    visits: Vec<Visit>,
    settled: Vec<Settled>,
    /// The visits whose estimate is at most `horizon`.
    open: MinQueue,
    /// The others. A lead from the start has `NONE` for its parent, and one to the goal for its edge.
    deferred: Leads,
    /// Those on their way from one to the other.
    due: Vec<Lead>,
    /// The places of the edges that are worth a lead.
    sifted: Vec<u32>,
    horizon: f32,
    /// How far past the best deferred estimate the horizon moves next, as a share of it.
    stride: f32,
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

/// What a search is about.
#[derive(Clone, Copy)]
struct Query<'a> {
    graph: &'a TangentGraph<'a>,
    start: &'a Terminal,
    goal: &'a Terminal,
}

/// An `f32` that is no greater than `cost`, which is not negative.
#[inline]
fn at_most(cost: f64) -> f32 {
    (cost * (1.0 - f64::from(f32::EPSILON))) as f32
}

/// Orders arrivals at a corner by cost, after those of later searches, so that none need be erased.
#[inline]
fn arrival_key(stamp: u32, cost: f64) -> u64 {
    u64::from(!stamp) << 32 | u64::from((cost as f32).to_bits())
}

/// Whether an arrival costs more than the `cheapest`, by more than rounding could explain.
#[inline]
fn is_dearer(arrival: u64, cheapest: u64) -> bool {
    arrival - 2 > cheapest
}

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

impl Visit {
    /// The cost of the path as far as the angle `leave` of this node's turn.
    #[inline]
    fn cost_to(&self, leave: f32, radius_m: f64) -> f64 {
        self.cost + radius_m * f64::from(leave - self.angle).max(0.0)
    }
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
        dead_ends: Option<&DeadEnds>,
        mut steps: usize,
    ) -> SearchEnd {
        if goal.edges.is_empty() {
            return SearchEnd::Exhausted;
        }
        self.reset(graph.adjacencies.len());
        for (edge, place) in goal.edges.iter().zip(0..) {
            self.record(edge.node).goal_edge = place;
        }
        self.deferred.extend(NONE, 0..start.edges.len() as u32, |edge| {
            let TerminalEdge { node, least_cost, .. } = start.edges[edge];
            at_most(f64::from(least_cost.max(0.0)) + remaining(node.corner()))
        });
        let (query, sight_is_proof) =
            (Query { graph, start, goal }, graph.corners.sight_is_proof());
        let mut shut = None;
        while let Some(parent) = self.next(query) {
            let visit = self.visits[parent as usize];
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
            // By now the search has cost about as much as finding the ways in will.
            if self.settled.len() == goal.edges.len() {
                shut = dead_ends.inspect(|it| it.open_to(graph, goal, &mut self.ways_in));
            }
            if sight_is_proof {
                let cheapest = &mut self.cheapest[visit.node.corner()];
                *cheapest = arrival_key(self.stamp, visit.cost).min(*cheapest);
            }
            let adjacency = graph.adjacency(visit.node, &mut self.sight);
            let first_new = self.deferred.count();
            let last_angle = self.settle(&visit, adjacency);
            let first_angle = visit.angle - SAME_ANGLE;
            let radius_m = graph.radius_m(visit.node);
            let turns_to = |leave: f32| (first_angle..=last_angle).contains(&leave);
            if self.records[visit.node.index()].goal_edge != NONE
                && let Some((cost, leave)) = graph.tangent_to(visit.node, goal.at)
                && turns_to(leave)
            {
                let estimate = at_most(visit.cost_to(leave, radius_m) + cost);
                self.deferred.push(Lead { estimate, parent, edge: NONE });
            }
            // Bounds are worked out before any is acted on, so that their cache misses overlap.
            let (edges, mut first) = (&adjacency.edges, 0);
            if last_angle < f32::MAX {
                first = edges.partition_point(|next| next.leave > last_angle);
            }
            let taut = edges[first..].iter().take_while(|next| next.leave >= first_angle);
            let estimate = |edge: usize| {
                let next = &edges[edge];
                at_most(
                    visit.cost_to(next.leave, radius_m) + next.cost + remaining(next.to.corner()),
                )
            };
            self.sifted.resize(self.sifted.len().max(edges.len()), 0);
            let (places, mut count) = (&mut self.sifted[..], 0);
            for (next, edge) in taut.zip(first as u32..) {
                let mut is_wanted = shut.is_none_or(|it| it.is_open(&self.ways_in, next));
                // A shortest path is shortest to each of its corners, whichever side it passes.
                if sight_is_proof {
                    let arrival = arrival_key(self.stamp, visit.cost + next.cost);
                    let cheapest = &mut self.cheapest[next.to.corner()];
                    is_wanted &= !is_dearer(arrival, *cheapest);
                    *cheapest = arrival.min(*cheapest);
                }
                places[count] = edge;
                count += usize::from(is_wanted);
            }
            self.deferred.extend(parent, places[..count].iter().copied(), estimate);
            self.promote(first_new, query);
        }
        SearchEnd::Exhausted
    }

    fn reset(&mut self, nodes: usize) {
        if self.records.len() != nodes || self.stamp == u32::MAX - 1 {
            (self.records, self.stamp) = (vec![UNSEEN; nodes], 0);
            self.cheapest = vec![u64::MAX; nodes / 2];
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
    fn next(&mut self, query: Query) -> Option<u32> {
        loop {
            if let Some((_, place)) = self.open.pop() {
                return Some(place as u32);
            }
            self.horizon = (self.deferred.least()? * (1.0 + self.stride)).next_up();
            self.stride = (self.stride * 1.6).min(0.25);
            self.promote(0, query);
        }
    }

    /// Queues the deferred leads from `first` on that are within the horizon.
    #[inline]
    fn promote(&mut self, first: usize, query: Query) {
        self.due.clear();
        self.deferred.take(first, self.horizon, &mut self.due);
        for place in 0..self.due.len() {
            let lead = self.due[place];
            let Some(visit) = self.follow(lead, query) else { continue };
            let estimate = f64::from(lead.estimate).max(self.sharper_estimate(&visit, query));
            if estimate > f64::from(self.horizon) {
                let estimate = at_most(estimate).max(self.horizon);
                self.deferred.push(Lead { estimate, ..lead });
            } else {
                self.queue(estimate, visit, query.graph);
            }
        }
    }

    /// The visit that `lead` makes, unless it has no tangent or is known to be blocked.
    #[inline]
    fn follow(&mut self, lead: Lead, Query { graph, start, goal }: Query) -> Option<Visit> {
        let Lead { parent, edge, .. } = lead;
        let Some(from) = self.visits.get(parent as usize) else {
            let TerminalEdge { node, known_clear, .. } = start.edges[edge as usize];
            let (cost, leave) = graph.tangent_to(node, start.at)?;
            let (node, angle) = (node.reversed(), -leave);
            return Some(Visit { cost, node, angle, parent, edge: NONE, known_clear });
        };
        let radius_m = graph.radius_m(from.node);
        if edge == NONE {
            let last = goal.edges[self.records[from.node.index()].goal_edge as usize];
            let (cost, leave) = graph.tangent_to(from.node, goal.at)?;
            let (cost, known_clear) = (from.cost_to(leave, radius_m) + cost, last.known_clear);
            return Some(Visit { cost, node: GOAL, angle: 0.0, parent, edge, known_clear });
        }
        let next = &graph.adjacency(from.node, &mut self.sight).edges[edge as usize];
        let (cost, status) = (from.cost_to(next.leave, radius_m) + next.cost, next.known_clear());
        let (node, angle, known_clear) = (next.to, next.arrive, status == Some(true));
        (status != Some(false)).then_some(Visit { cost, node, angle, parent, edge, known_clear })
    }

    /// The very cost of a visit to the goal. A bound from a wide corner's centre is weak, so this
    /// measures from where `visit` joins its circle.
    #[inline]
    fn sharper_estimate(&self, visit: &Visit, Query { graph, start, goal }: Query) -> f64 {
        if visit.node == GOAL {
            return visit.cost;
        }
        if !graph.has_wide_corners() || !graph.corners.of(visit.node).is_wide {
            return 0.0;
        }
        let parent = self.visits.get(visit.parent as usize);
        let from = parent.map_or(Pivot::stop(start.at), |parent| graph.pivot(parent.node));
        visit.cost + graph.cost(goal.at - graph.arrival(from, visit.node))
    }

    /// Queues `visit`, unless another arrival is known to be as good.
    fn queue(&mut self, estimate: f64, visit: Visit, graph: &TangentGraph) {
        if visit.node != GOAL {
            let radius_m = graph.radius_m(visit.node);
            let record = self.record(visit.node);
            // Only an arrival at the same angle is sure to have no blocked angle between it and
            // this one.
            let comparable = radius_m == 0.0 || record.best_angle == visit.angle;
            if comparable && visit.cost >= record.best_cost {
                return;
            }
            if visit.known_clear && visit.cost < record.best_cost {
                (record.best_cost, record.best_angle) = (visit.cost, visit.angle);
            }
            if self.is_beaten(&visit, radius_m) {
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
        let arrival = arrival_key(self.stamp, visit.cost);
        if radius_m == 0.0
            && (visit.cost > record.best_cost
                || is_dearer(arrival, self.cheapest[visit.node.corner()]))
        {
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
