//! The tangent graph with sides and turns ignored, so that no route is cheaper, and the costs in it
//! from many sources at once.
//!
//! Dijkstra's algorithm would read every edge once for each source. Here a corner's costs from all
//! sources share a cache line, and vector instructions correct them together until none falls. Most
//! shortest paths keep to one general direction, so a few sweeps across the map settle nearly all,
//! as in fast sweeping (Zhao 2005).

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::OnceLock;

use wide::u16x8;

use super::graph::TangentGraph;

pub(super) const LANES: usize = 32;

/// Sweeps end once one has less than this share of the corners to correct.
const FEW_CORRECTIONS: f64 = 0.05;

/// One corner's costs, in whole units. Greater ones are cut down to the greatest that fits, which
/// still obeys the triangle inequality.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Costs(pub [u16; LANES]);

impl Costs {
    pub const FAR: Self = Self([u16::MAX; LANES]);

    #[inline]
    pub fn vectors(&self) -> [u16x8; 4] {
        std::array::from_fn(|part| self.0.as_chunks::<8>().0[part].into())
    }

    /// Changes each vector of these by that of `other`.
    #[inline]
    pub fn update(&mut self, other: &Self, change: impl Fn(u16x8, u16x8) -> u16x8) {
        for (own, other) in self.0.as_chunks_mut::<8>().0.iter_mut().zip(other.vectors()) {
            *own = change((*own).into(), other).to_array();
        }
    }
}

pub(super) struct CornerGraph {
    first: Vec<u32>,
    /// The far corner of each edge. Every edge is here in both directions.
    ends: Vec<u32>,
    /// The cost of each edge, rounded down to whole units.
    units: Vec<u16>,
    /// The corners from west to east, and from south to north.
    orders: [Vec<u32>; 2],
}

impl CornerGraph {
    /// The corners of `graph`, with edges between those that have their adjacencies.
    pub fn new(graph: &TangentGraph, unit: f64) -> Self {
        let known = graph.adjacencies.iter().filter_map(OnceLock::get);
        let count = known.map(|adjacency| adjacency.edges.len()).sum();
        let (mut ends, mut units) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut first, mut linked, per_unit) = (vec![0], Vec::new(), 1.0 / unit);
        for (sides, corner) in graph.adjacencies.chunks(2).zip(0..) {
            for adjacency in sides.iter().filter_map(OnceLock::get) {
                // Only the edge to the next quarter of a disc can lead to a corner that has none.
                let edges = adjacency.edges.iter();
                for edge in edges
                    .filter(|it| it.cost > 0.0 || graph.adjacencies[it.to.index()].get().is_some())
                {
                    ends.push(edge.to.corner() as u32);
                    units.push((edge.cost * per_unit) as u16);
                }
            }
            if first.last() != Some(&(ends.len() as u32)) {
                linked.push(corner);
            }
            first.push(ends.len() as u32);
        }
        let orders = [0, 1].map(|axis| {
            let mut order: Vec<u32> = linked.clone();
            order.sort_by_cached_key(|&corner| {
                let at = graph.corners.all[corner as usize].at;
                ([at.x, at.y][axis] * per_unit) as i64
            });
            order
        });
        Self { first, ends, units, orders }
    }

    #[inline]
    fn edges(&self, corner: u32) -> std::ops::Range<usize> {
        self.first[corner as usize] as usize..self.first[corner as usize + 1] as usize
    }

    #[inline]
    fn neighbours(&self, corner: u32) -> &[u32] {
        &self.ends[self.edges(corner)]
    }

    /// The corners of each connected part, the largest first.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let mut unseen = vec![true; self.first.len() - 1];
        let mut is_new = |&corner: &u32| std::mem::take(&mut unseen[corner as usize]);
        let mut components = Vec::new();
        for &root in &self.orders[0] {
            if !is_new(&root) {
                continue;
            }
            let (mut component, mut next) = (vec![root], 0);
            while let Some(&corner) = component.get(next) {
                next += 1;
                component.extend(self.neighbours(corner).iter().copied().filter(&mut is_new));
            }
            components.push(component);
        }
        components.sort_by_key(|component| Reverse(component.len()));
        components
    }

    /// Each corner's costs from `sources`: lane by lane, from the nearest that any row has there.
    pub fn costs_from(&self, sources: &[impl AsRef<[u32]>]) -> Vec<Costs> {
        let mut costs = vec![Costs::FAR; self.first.len() - 1];
        // Whether a neighbour's costs have fallen since a corner last looked.
        let mut is_stale = vec![false; costs.len()];
        for (lane, &source) in sources.iter().flat_map(|row| row.as_ref().iter().enumerate()) {
            costs[source as usize].0[lane] = 0;
            self.neighbours(source).iter().for_each(|&next| is_stale[next as usize] = true);
        }
        for sweep in 0.. {
            let (order, mut corrected) = (&self.orders[sweep % 2], 0);
            for step in 0..order.len() {
                let corner = order[if sweep % 4 < 2 { step } else { order.len() - 1 - step }];
                if std::mem::take(&mut is_stale[corner as usize])
                    && self.correct(corner, &mut costs)
                {
                    self.neighbours(corner).iter().for_each(|&next| is_stale[next as usize] = true);
                    corrected += 1;
                }
            }
            if f64::from(corrected) <= FEW_CORRECTIONS * order.len() as f64 {
                break;
            }
        }
        // What winds too much for sweeps is left to Bellman, Ford and Moore.
        let stale = self.orders[0].iter().copied().filter(|&corner| is_stale[corner as usize]);
        let mut queue: VecDeque<u32> = stale.collect();
        while let Some(corner) = queue.pop_front() {
            is_stale[corner as usize] = false;
            if self.correct(corner, &mut costs) {
                let is_new = |&next: &u32| !std::mem::replace(&mut is_stale[next as usize], true);
                queue.extend(self.neighbours(corner).iter().copied().filter(is_new));
            }
        }
        costs
    }

    /// Lowers the costs of `corner` to those by way of its neighbours, and says whether any fell.
    #[inline]
    fn correct(&self, corner: u32, costs: &mut [Costs]) -> bool {
        let (edges, before) = (self.edges(corner), costs[corner as usize]);
        let mut least = before;
        for (&end, &units) in self.ends[edges.clone()].iter().zip(&self.units[edges]) {
            let units = u16x8::splat(units);
            least.update(&costs[end as usize], |own, other| own.min(other.saturating_add(units)));
        }
        costs[corner as usize] = least;
        let changes =
            least.vectors().into_iter().zip(before.vectors()).map(|(now, before)| now ^ before);
        changes.fold(u16x8::ZERO, |all, change| all | change) != u16x8::ZERO
    }
}
