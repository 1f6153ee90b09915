//! Dead ends, after edge N-level sparse visibility graphs (Oh and Leong 2017).
//!
//! A shortest path is taut. So an edge from which every taut way on leads into a pocket is of use only
//! if the goal lies in there. Such edges are peeled off the graph from the deepest up, and each search
//! puts back those that lead to its own goal. Landmarks cannot tell one branch of a maze from another.

use std::collections::VecDeque;

use wideberth_core::tolerance::SAME_ANGLE;

use super::corner::TangentNode;
use super::graph::{TangentEdge, TangentGraph, Terminal};

/// With a smaller share of its edges peeled off, a graph is quicker to search whole.
const LEAST_SHARE: f64 = 0.5;

/// For each node, the last angle at which an edge that is not peeled off can arrive.
pub(super) struct DeadEnds(Vec<f32>);

/// The dead ends that lead to one goal.
#[derive(Default)]
pub(super) struct WaysIn {
    /// Later angles than those of [`DeadEnds`], for the nodes in `opened`.
    limits: Vec<f32>,
    opened: Vec<TangentNode>,
    pending: Vec<(TangentNode, f32)>,
}

impl DeadEnds {
    /// Those of a complete `graph`, unless they are few.
    pub fn new(graph: &TangentGraph) -> Option<Self> {
        let nodes = || (0..graph.adjacencies.len() as u32).map(TangentNode);
        // Round a wide corner, edges need not come in both directions.
        let may_peel = |node: &TangentNode| {
            graph.adjacencies[node.index()].get().is_some() && !graph.corners.of(*node).is_wide
        };
        let mut limits = vec![f32::INFINITY; graph.adjacencies.len()];
        let (mut pending, mut peeled): (VecDeque<_>, _) = (nodes().filter(may_peel).collect(), 0);
        while let Some(node) = pending.pop_front() {
            // Where both directions of an edge are peeled off, the two fronts have met. They stop
            // there, or the ways in to a goal would be the whole of a closed region.
            let holds = |edge: &&TangentEdge| {
                edge.arrive <= limits[edge.to.index()]
                    || -edge.leave > limits[node.reversed().index()]
            };
            let limit =
                edges(graph, node).iter().find(holds).map_or(f32::MIN, |it| last_arrival(it.leave));
            if limit < limits[node.index()] {
                let before = std::mem::replace(&mut limits[node.index()], limit);
                let lost = arrivals(graph, node, limit, before);
                peeled += lost.len();
                pending.extend(lost.map(|(from, _)| from).filter(may_peel));
            }
        }
        let all: usize = nodes().map(|node| edges(graph, node).len()).sum();
        (peeled as f64 > LEAST_SHARE * all as f64).then_some(Self(limits))
    }

    /// Makes `ways` those to `goal`.
    pub fn open_to(&self, graph: &TangentGraph, goal: &Terminal, ways: &mut WaysIn) {
        ways.opened.drain(..).for_each(|node| ways.limits[node.index()] = f32::MIN);
        ways.limits.resize(self.0.len(), f32::MIN);
        ways.pending.extend(goal.edges.iter().map(|edge| (edge.node, f32::INFINITY)));
        while let Some((node, limit)) = ways.pending.pop() {
            let before = self.limit(ways, node);
            if limit > before {
                ways.limits[node.index()] = limit;
                ways.opened.push(node);
                ways.pending.extend(arrivals(graph, node, before, limit));
            }
        }
    }

    /// False only if no shortest path to the goal of `ways` takes `edge`.
    #[inline]
    pub fn is_open(&self, ways: &WaysIn, edge: &TangentEdge) -> bool {
        edge.arrive <= self.limit(ways, edge.to)
    }

    #[inline]
    fn limit(&self, ways: &WaysIn, node: TangentNode) -> f32 {
        let (own, raised) = (self.0[node.index()], ways.limits[node.index()]);
        if own < raised { raised } else { own }
    }
}

#[inline]
fn edges<'a>(graph: &'a TangentGraph, node: TangentNode) -> &'a [TangentEdge] {
    graph.adjacencies[node.index()].get().map_or(&[], |adjacency| &adjacency.edges)
}

/// No edge that arrives later than this can go on by one that leaves at `leave`.
#[inline]
fn last_arrival(leave: f32) -> f32 {
    leave + 2.0 * SAME_ANGLE
}

/// The edges that arrive at `node` after one angle and by another, each as the node that it leaves and
/// the last arrival there that can take it.
#[inline]
fn arrivals(
    graph: &TangentGraph,
    node: TangentNode,
    after: f32,
    by: f32,
) -> impl ExactSizeIterator<Item = (TangentNode, f32)> {
    let back = edges(graph, node.reversed());
    let [first, end] = [after, by].map(|angle| back.partition_point(|edge| -edge.leave <= angle));
    back[first..end].iter().map(|edge| (edge.to.reversed(), last_arrival(-edge.arrive)))
}
