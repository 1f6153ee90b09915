//! ALT lower bounds (Goldberg and Harrelson 2005): A*, landmarks and the triangle inequality.

use std::cmp::Reverse;
use std::f64::consts::TAU;
use std::sync::OnceLock;

use rayon::prelude::*;
use wide::u16x8;
use wideberth_core::Point;

use super::corner::TangentNode;
use super::graph::{TangentGraph, Terminal, TerminalEdge};

/// The most landmarks: with a corner's position, they fill a cache line.
const COUNT: usize = 30;
const LANES: usize = COUNT + 2;

/// No edge costs more than this many ticks, in which Dijkstra's algorithm counts.
const LONGEST_TICKS: u32 = (BUCKETS as u32 - 2) * BUCKET_TICKS;
const BUCKETS: usize = 4_096;
const BUCKET_TICKS: u32 = 1_024;

/// A corner's cost from each landmark of its component, and then its position, in whole units.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct LandmarkCosts([u16; LANES]);

pub(super) struct Landmarks {
    rows: Vec<LandmarkCosts>,
    /// Each corner's component, by falling size. The smallest share the number 63.
    components: Vec<u8>,
    /// The cost of one unit.
    unit: f64,
    /// The point from which positions are measured.
    origin: Point,
}

impl Landmarks {
    /// Each component of a complete `graph` gets the corners nearest to points spread round its
    /// rim.
    pub fn new(graph: &TangentGraph, queries: usize) -> Self {
        // A search among few corners is short anyway, so more landmarks take long to pay.
        let count = (graph.corners.all.len() * queries / 300_000).clamp(8, COUNT);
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
        let columns: Vec<Vec<u32>> = (0..count).into_par_iter().map(column).collect();
        let most_ticks = columns.iter().flatten().copied().max().unwrap_or(0);
        let (origin, high) = Point::extent(graph.corners.all.iter().map(|corner| corner.at));
        let unit =
            (f64::from(most_ticks) * corners.tick).max(origin.distance(high) + 1e-9) / 65_000.0;
        let row = |corner: usize| {
            let mut row = [0; LANES];
            for (units, column) in row.iter_mut().zip(&columns) {
                *units = (f64::from(column[corner]) * (corners.tick / unit)) as u16;
            }
            let position = (at(corner as u32) - origin) / unit;
            [row[COUNT], row[COUNT + 1]] = [position.x, position.y].map(|it| (it + 0.5) as u16);
            LandmarkCosts(row)
        };
        let rows: Vec<LandmarkCosts> = (0..graph.corners.all.len()).map(row).collect();
        let mut components = vec![0; rows.len()];
        for (rank, component) in members.iter().enumerate() {
            component.iter().for_each(|&corner| components[corner as usize] = rank.min(63) as u8);
        }
        Self { rows, components, unit, origin }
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

    /// A lower bound on the cost from a corner to `goal`: the straight line's, or that of the
    /// triangle inequality on each landmark.
    #[inline]
    pub fn bound(&self, graph: &TangentGraph, goal: &Terminal) -> impl Fn(usize) -> f64 {
        let (mut nearest, mut farthest) = ([u16::MAX; LANES], [0_u16; LANES]);
        let per_unit = 1.0 / self.unit;
        for edge in &goal.edges {
            let row = &self.rows[edge.node.corner()].0;
            let cost = (f64::from(edge.least_cost) * per_unit) as u16;
            for lane in 0..LANES {
                nearest[lane] = nearest[lane].min(row[lane].saturating_add(cost));
                farthest[lane] = farthest[lane].max(row[lane].saturating_sub(cost));
            }
        }
        nearest[COUNT..].fill(0);
        farthest[COUNT..].fill(u16::MAX);
        let (goal, dearest_metre) = ((goal.at - self.origin) * per_unit, graph.dearest_metre());
        move |corner| {
            let row = &self.rows[corner].0;
            // Two rounded costs can differ by up to one unit more than the true ones.
            let by_landmarks = f64::from(greatest_gap(row, &nearest, &farthest).saturating_sub(1));
            let position = Point::new(f64::from(row[COUNT]), f64::from(row[COUNT + 1]));
            let radius = graph.radius_m(TangentNode(2 * corner as u32)) * per_unit + 0.71;
            let straight = graph.cost(goal - position) - radius * dearest_metre;
            (if straight > by_landmarks { straight } else { by_landmarks }) * self.unit
        }
    }
}

/// The most that a lane of `row` lies below that of `low` or above that of `high`.
#[inline]
fn greatest_gap(row: &[u16; LANES], low: &[u16; LANES], high: &[u16; LANES]) -> u16 {
    let gaps = |part: usize| {
        let [row, low, high] = [row, low, high].map(|it| u16x8::from(it.as_chunks::<8>().0[part]));
        low.saturating_sub(row).max(row.saturating_sub(high))
    };
    gaps(0).max(gaps(1)).max(gaps(2).max(gaps(3))).reduce_max()
}

/// The edges of each corner, with sides and turns ignored, so that no route is cheaper.
struct CornerGraph {
    first: Vec<u32>,
    /// Costs are in ticks, rounded down.
    edges: Vec<(u32, u32)>,
    /// The cost of one tick.
    tick: f64,
}

impl CornerGraph {
    fn new(graph: &TangentGraph) -> Self {
        let (low, high) = Point::extent(graph.corners.all.iter().map(|corner| corner.at));
        let tick = (low.distance(high) * graph.dearest_metre() + 1e-9) / f64::from(LONGEST_TICKS);
        let known = graph.adjacencies.iter().filter_map(OnceLock::get);
        let edges = Vec::with_capacity(known.map(|adjacency| adjacency.edges.len()).sum());
        let mut corners = Self { first: vec![0], edges, tick };
        let ticks = |cost: f64| ((cost * (1.0 / tick)) as u32).min(LONGEST_TICKS);
        for sides in graph.adjacencies.chunks(2) {
            for adjacency in sides.iter().filter_map(OnceLock::get) {
                let edges = adjacency.edges.iter();
                corners.edges.extend(edges.map(|edge| (edge.to.corner() as u32, ticks(edge.cost))));
            }
            corners.first.push(corners.edges.len() as u32);
        }
        corners
    }

    fn edges(&self, corner: u32) -> &[(u32, u32)] {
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

    /// Dijkstra's algorithm with Dial's ring of buckets, for a heap would take most of the time.
    /// A bucket is in no order, so a corner may be scanned again.
    fn costs_from(&self, sources: impl Iterator<Item = u32>) -> Vec<u32> {
        /// Greater costs are cut down to this, which still obeys the triangle inequality.
        const FAR: u32 = u32::MAX - LONGEST_TICKS;
        const END: u32 = u32::MAX;
        let mut costs = vec![FAR; self.first.len() - 1];
        // Each bucket is a linked list of entries: a corner, its cost, and the next entry.
        let (mut heads, mut entries) = ([END; BUCKETS], Vec::with_capacity(4 * costs.len()));
        for source in sources {
            costs[source as usize] = 0;
            let next = std::mem::replace(&mut heads[0], entries.len() as u32);
            entries.push((source, 0, next));
        }
        let most_edges = self.first.array_windows().map(|[first, end]| end - first).max();
        let mut improved = vec![(0, 0); most_edges.unwrap_or(0) as usize];
        let (mut bucket, mut taken) = (0, 0);
        while taken < entries.len() {
            let Some(&(corner, cost, next)) = entries.get(heads[bucket] as usize) else {
                bucket = (bucket + 1) % BUCKETS;
                continue;
            };
            (heads[bucket], taken) = (next, taken + 1);
            if cost != costs[corner as usize] {
                continue;
            }
            // Few edges improve a cost, and at random, so they are sifted without a branch.
            let mut count = 0;
            for &(to, ticks) in self.edges(corner) {
                let known = &mut costs[to as usize];
                improved[count] = (to, cost + ticks);
                count += usize::from(cost + ticks < *known);
                *known = (cost + ticks).min(*known);
            }
            for &(to, further) in &improved[..count] {
                let head = &mut heads[(further / BUCKET_TICKS) as usize % BUCKETS];
                entries.push((to, further, std::mem::replace(head, entries.len() as u32)));
            }
        }
        costs
    }
}
