//! An any-angle A* over Steiner points, after Lazy Theta* (Nash, Koenig and Tovey 2010).
//!
//! A sample is offered legs from the samples near it, and from those that they were reached from,
//! however far away. A leg is priced only when its lower bound comes to the head of the queue.

use foldhash::HashSet;
use wideberth_core::{MinQueue, Point};

use super::borders::SteinerPoint;
use super::cost_map::CostMap;
use crate::point_set::PointSet;
use crate::triangulation::{Edge, Triangulation};

/// The cheapest path found through `samples`. `seeds` are clear paths with the same two ends, and
/// the result costs no more than any of them.
pub(super) fn cheapest(
    costs: &CostMap,
    samples: &[SteinerPoint],
    seeds: &[Vec<Point>],
) -> Vec<Point> {
    let mut graph = SteinerGraph::default();
    let [start, goal] = [0, seeds[0].len() - 1].map(|end| graph.node(seeds[0][end]));
    for leg in seeds.iter().flat_map(|seed| seed.windows(2)) {
        let (a, b) = (graph.node(leg[0]), graph.node(leg[1]));
        graph.link(a, b);
        graph.clear_legs.insert((a, b));
    }
    let mut last = start;
    for sample in samples {
        let node = graph.node(sample.at);
        if sample.follows {
            graph.link(last, node);
        }
        last = node;
    }
    graph.link_neighbours();
    let unreached = Label { cost: f64::INFINITY, parent: start, settled: false };
    let (labels, priced) = (vec![unreached; graph.links.len()], graph.links.len());
    let (queue, offered) = Default::default();
    let search = AnyAngleSearch { costs, graph: &graph, goal, labels, queue, priced, offered };
    search.run(start).unwrap_or_else(|| seeds[0].clone())
}

#[derive(Default)]
struct SteinerGraph {
    nodes: PointSet,
    links: Vec<Vec<usize>>,
    /// Legs that are known to keep the margin, though perhaps not this map's wider one.
    clear_legs: HashSet<(usize, usize)>,
}

impl SteinerGraph {
    fn node(&mut self, at: Point) -> usize {
        let node = self.nodes.number(at) as usize;
        self.links.resize_with(self.nodes.points.len(), || Vec::with_capacity(8));
        node
    }

    fn link(&mut self, a: usize, b: usize) {
        if a != b && !self.links[a].contains(&b) {
            self.links[a].push(b);
            self.links[b].push(a);
        }
    }

    fn link_neighbours(&mut self) {
        let (low, high) = Point::extent(self.nodes.points.iter().copied());
        // The corners of so wide a box take few links from the outermost samples.
        let room = Point::new(1.0, 1.0) * (100.0 * low.distance(high) + 1.0);
        let Some(mesh) = Triangulation::new(self.nodes.points.clone(), low - room, high + room)
        else {
            return;
        };
        for edge in (0..mesh.edge_count() as Edge).step_by(2) {
            let [a, b] = [edge, edge ^ 1].map(|it| mesh.origin(it) as usize);
            if a.max(b) < self.links.len() {
                self.link(a, b);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Label {
    cost: f64,
    parent: usize,
    settled: bool,
}

struct AnyAngleSearch<'a> {
    costs: &'a CostMap<'a>,
    graph: &'a SteinerGraph,
    goal: usize,
    labels: Vec<Label>,
    /// Legs by a bound on the whole path, as `to * (nodes + 1) + from`.
    queue: MinQueue,
    /// The number of nodes, which stands for the start of a leg once the leg has been priced.
    priced: usize,
    offered: HashSet<(u32, u32)>,
}

impl AnyAngleSearch<'_> {
    fn run(mut self, start: usize) -> Option<Vec<Point>> {
        self.labels[start].cost = 0.0;
        self.push(0.0, start, self.priced);
        while !self.labels[self.goal].settled {
            wideberth_core::cancel::checkpoint();
            let (_, leg) = self.queue.pop()?;
            let (node, from) = (leg / (self.priced + 1), leg % (self.priced + 1));
            if self.labels[node].settled {
                continue;
            }
            if from == self.priced {
                self.settle(node);
            } else if self.improves(from, node) {
                self.push(self.labels[node].cost, node, self.priced);
            }
        }
        let back = |&node: &usize| (node != start).then(|| self.labels[node].parent);
        let nodes = std::iter::successors(Some(self.goal), back);
        let mut path: Vec<_> = nodes.map(|node| self.graph.nodes.points[node]).collect();
        path.reverse();
        Some(path)
    }

    fn settle(&mut self, node: usize) {
        let links = &self.graph.links;
        // The bend before this node slides along its border for as long as that pays.
        let mut parent = usize::MAX;
        while parent != self.labels[node].parent {
            parent = self.labels[node].parent;
            let grandparent = self.labels[parent].parent;
            for &other in links[parent].iter().chain([&grandparent]) {
                if self.labels[other].settled && self.bound(other, node).is_some() {
                    self.improves(other, node);
                }
            }
        }
        self.labels[node].settled = true;
        for &next in &links[node] {
            self.offer(parent, next);
            self.offer(node, next);
            // On a fan's hub, the second step would offer every spoke to every other.
            if links[next].len() <= 12 {
                links[next].iter().for_each(|&beyond| self.offer(node, beyond));
            }
        }
    }

    fn offer(&mut self, from: usize, to: usize) {
        if !self.labels[to].settled
            && let Some(bound) = self.bound(from, to)
            && self.offered.insert((from as u32, to as u32))
        {
            self.push(bound, to, from);
        }
    }

    fn push(&mut self, cost: f64, node: usize, from: usize) {
        let points = &self.graph.nodes.points;
        let whole = cost + self.costs.least(points[node], points[self.goal]);
        self.queue.push(whole, node * (self.priced + 1) + from);
    }

    /// The least that `to` can cost by a leg from `from`, if that would be an improvement.
    fn bound(&self, from: usize, to: usize) -> Option<f64> {
        let points = &self.graph.nodes.points;
        let bound = self.labels[from].cost + self.costs.least(points[from], points[to]);
        let known = self.labels[to];
        let is_taken = known.parent == from && known.cost.is_finite();
        (bound < known.cost && !is_taken).then_some(bound)
    }

    /// Takes the leg from `from` to `to` if it is clear and makes `to` cheaper.
    fn improves(&mut self, from: usize, to: usize) -> bool {
        let (a, b) = (self.graph.nodes.points[from], self.graph.nodes.points[to]);
        if self.bound(from, to).is_none()
            || !self.costs.map.is_clear(a, b) && !self.graph.clear_legs.contains(&(from, to))
        {
            return false;
        }
        let cost = self.labels[from].cost + self.costs.price(a, b);
        let improves = cost < self.labels[to].cost;
        if improves {
            self.labels[to] = Label { cost, parent: from, settled: false };
        }
        improves
    }
}
