//! ALT lower bounds (Goldberg and Harrelson 2005): A*, landmarks and the triangle inequality.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use std::f64::consts::TAU;
use std::sync::OnceLock;

use rayon::prelude::*;
use wideberth_core::Point;

use super::graph::{TangentGraph, TerminalEdge};

/// The most landmarks: one row fills a cache line.
const COUNT: usize = 32;

/// A corner's cost from each landmark of its component, in whole units.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct LandmarkCosts([u16; COUNT]);

pub(super) struct Landmarks {
    rows: Vec<LandmarkCosts>,
    /// Each corner's component, by falling size. The smallest share the number 63.
    components: Vec<u8>,
    /// The cost of one unit.
    unit: f64,
}

impl Landmarks {
    /// Each component of a complete `graph` gets the corners nearest to points spread round its
    /// rim.
    pub fn new(graph: &TangentGraph, queries: usize) -> Self {
        // A search among few corners is short anyway, so more landmarks take long to pay.
        let count = (graph.corners.all.len() * queries / 70_000).clamp(8, COUNT);
        let corners = CornerGraph::new(graph);
        let members = corners.components();
        let at = |corner: u32| graph.corners.all[corner as usize].at;
        let nearest_to_rim = |component: &Vec<u32>, bearing: Point| {
            let (low, high) = Point::extent(component.iter().map(|&corner| at(corner)));
            let size = (high - low) * 0.7;
            let rim = low.lerp(high, 0.5) + Point::new(bearing.x * size.x, bearing.y * size.y);
            let gaps =
                component.iter().map(|&corner| ((at(corner) - rim).length_squared(), corner));
            gaps.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|best| best.1)
        };
        let column = |landmark: usize| {
            let bearing = Point::from_angle(TAU * landmark as f64 / count as f64);
            let sources = members.iter().filter_map(|corners| nearest_to_rim(corners, bearing));
            corners.costs_from(sources)
        };
        let columns: Vec<Vec<f64>> = (0..count).into_par_iter().map(column).collect();
        // Were a corner ever unreached, the unit would be infinite and no bound would be given.
        let unit = columns.iter().flatten().copied().fold(1e-9, f64::max) / 65_000.0;
        let row = |corner: usize| {
            let units = |landmark: usize| (columns[landmark % count][corner] / unit) as u16;
            LandmarkCosts(std::array::from_fn(units))
        };
        let rows: Vec<LandmarkCosts> = (0..graph.corners.all.len()).map(row).collect();
        let mut components = vec![0; rows.len()];
        for (rank, component) in members.iter().enumerate() {
            component.iter().for_each(|&corner| components[corner as usize] = rank.min(63) as u8);
        }
        Self { rows, components, unit: if unit.is_finite() { unit } else { 0.0 } }
    }

    /// Drops the terminal edges from components that the other stop has none from.
    #[inline]
    pub fn keep_shared(&self, start: &mut Vec<TerminalEdge>, goal: &mut Vec<TerminalEdge>) {
        let bit = |edge: &TerminalEdge| 1_u64 << self.components[edge.node.corner()];
        let bits = |edges: &[TerminalEdge]| edges.iter().fold(0, |all, edge| all | bit(edge));
        let (one, other) = (bits(start), bits(goal));
        if one != other {
            start.retain(|edge| bit(edge) & other != 0);
            goal.retain(|edge| bit(edge) & one != 0);
        }
    }

    /// A lower bound on the cost from a corner to the goal that `edges` lead to, by the triangle
    /// inequality on each landmark.
    #[inline]
    pub fn bound(&self, edges: &[TerminalEdge]) -> impl Fn(usize) -> f64 {
        let (mut nearest, mut farthest) = ([u16::MAX; COUNT], [0_u16; COUNT]);
        let per_unit = 1.0 / self.unit;
        for edge in edges {
            let row = &self.rows[edge.node.corner()].0;
            let cost = (f64::from(edge.least_cost) * per_unit) as u16;
            for landmark in 0..COUNT {
                nearest[landmark] = nearest[landmark].min(row[landmark].saturating_add(cost));
                farthest[landmark] = farthest[landmark].max(row[landmark].saturating_sub(cost));
            }
        }
        move |corner| {
            let row = &self.rows[corner].0;
            let units = (0..COUNT).fold(0, |most, landmark| {
                let towards = nearest[landmark].saturating_sub(row[landmark]);
                towards.max(row[landmark].saturating_sub(farthest[landmark])).max(most)
            });
            // Two rounded costs can differ by up to one unit more than the true ones.
            f64::from(units.saturating_sub(1)) * self.unit
        }
    }
}

/// The edges of each corner, with sides and turns ignored, so that no route is cheaper.
struct CornerGraph {
    first: Vec<u32>,
    /// Costs are rounded down.
    edges: Vec<(u32, f32)>,
}

impl CornerGraph {
    fn new(graph: &TangentGraph) -> Self {
        let mut corners = Self { first: vec![0], edges: Vec::new() };
        for sides in graph.adjacencies.chunks(2) {
            let edges =
                sides.iter().filter_map(OnceLock::get).flat_map(|adjacency| &adjacency.edges);
            let rounded = |cost: f64| (cost as f32).next_down().max(0.0);
            corners.edges.extend(edges.map(|edge| (edge.to.corner() as u32, rounded(edge.cost))));
            corners.first.push(corners.edges.len() as u32);
        }
        corners
    }

    fn edges(&self, corner: u32) -> &[(u32, f32)] {
        &self.edges[self.first[corner as usize] as usize..self.first[corner as usize + 1] as usize]
    }

    /// The corners of each connected part, the largest first.
    fn components(&self) -> Vec<Vec<u32>> {
        let mut unseen = vec![true; self.first.len() - 1];
        let mut is_new = |&corner: &u32| std::mem::take(&mut unseen[corner as usize]);
        let mut components = Vec::new();
        for root in 0..self.first.len() as u32 - 1 {
            if !is_new(&root) {
                continue;
            }
            let (mut component, mut next) = (vec![root], 0);
            while let Some(&corner) = component.get(next) {
                next += 1;
                component.extend(self.edges(corner).iter().map(|edge| edge.0).filter(&mut is_new));
            }
            components.push(component);
        }
        components.sort_by_key(|component| Reverse(component.len()));
        components
    }

    /// Dijkstra's algorithm. This is most of the preprocessing, so its keys are half as wide as a
    /// `MinQueue`'s: they order by `f32`, and a corner may come up twice.
    fn costs_from(&self, sources: impl Iterator<Item = u32>) -> Vec<f64> {
        let mut costs = vec![f64::INFINITY; self.first.len() - 1];
        let key =
            |cost: f64, corner: u32| u64::from((cost as f32).to_bits()) << 32 | u64::from(corner);
        let mut open = BinaryHeap::new();
        for source in sources {
            costs[source as usize] = 0.0;
            open.push(Reverse(key(0.0, source)));
            while let Some(Reverse(entry)) = open.pop() {
                let (corner, cost) = (entry as u32, costs[entry as u32 as usize]);
                if entry != key(cost, corner) {
                    continue;
                }
                for &(to, length) in self.edges(corner) {
                    let further = cost + f64::from(length);
                    if further < costs[to as usize] {
                        costs[to as usize] = further;
                        open.push(Reverse(key(further, to)));
                    }
                }
            }
        }
        costs
    }
}
