//! Lower bounds on the cost between corners, from their costs to a few landmarks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;
use std::sync::OnceLock;

use rayon::prelude::*;
use wideberth_core::Point;

use super::graph::{Graph, Spur};

/// The most landmarks: one row fills a cache line.
const COUNT: usize = 32;

/// A corner's cost from each landmark of its island, in whole units.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([u16; COUNT]);

pub(super) struct Landmarks {
    rows: Vec<Row>,
    /// Each corner's island, by falling size. The smallest share the number 63.
    islands: Vec<u8>,
    /// The cost of one unit.
    unit: f64,
}

impl Landmarks {
    /// Each island of a complete `graph` gets the corners nearest to points spread round its rim.
    pub fn new(graph: &Graph, queries: usize) -> Self {
        // A search among few corners is short anyway, so more landmarks take long to pay.
        let count = (graph.corners.all.len() * queries / 70_000).clamp(8, COUNT);
        let network = Network::new(graph);
        let members = network.islands();
        let at = |corner: u32| graph.corners.all[corner as usize].at;
        let nearest_to_rim = |island: &Vec<u32>, bearing: Point| {
            let (low, high) = Point::extent(island.iter().map(|&corner| at(corner)));
            let size = (high - low) * 0.7;
            let rim = low.lerp(high, 0.5) + Point::new(bearing.x * size.x, bearing.y * size.y);
            island
                .iter()
                .copied()
                .min_by_key(|&corner| (at(corner) - rim).length_squared().to_bits())
        };
        let column = |landmark: usize| {
            let bearing = Point::from_angle(TAU * landmark as f64 / count as f64);
            network.costs_from(members.iter().filter_map(|island| nearest_to_rim(island, bearing)))
        };
        let columns: Vec<Vec<f64>> = (0..count).into_par_iter().map(column).collect();
        // Were a corner ever unreached, the unit would be infinite and no bound would be given.
        let unit =
            columns.iter().flatten().fold(1e-9, |most: f64, &cost| most.max(cost)) / 65_000.0;
        let units =
            |landmark: usize, corner: usize| (columns[landmark % count][corner] / unit) as u16;
        let row = |corner: usize| Row(std::array::from_fn(|landmark| units(landmark, corner)));
        let rows: Vec<Row> = (0..graph.corners.all.len()).map(row).collect();
        let mut islands = vec![0; rows.len()];
        for (rank, island) in members.iter().enumerate() {
            island.iter().for_each(|&corner| islands[corner as usize] = rank.min(63) as u8);
        }
        Self { rows, islands, unit: if unit.is_finite() { unit } else { 0.0 } }
    }

    /// Drops the spurs from islands that the other stop has none from.
    #[inline]
    pub fn keep_shared(&self, start: &mut Vec<Spur>, goal: &mut Vec<Spur>) {
        let bit = |spur: &Spur| 1_u64 << self.islands[spur.node.corner()];
        let [one, other] =
            [&*start, &*goal].map(|spurs| spurs.iter().fold(0, |all, spur| all | bit(spur)));
        if one != other {
            start.retain(|spur| bit(spur) & other != 0);
            goal.retain(|spur| bit(spur) & one != 0);
        }
    }

    /// A lower bound on the cost from a corner to the goal that `spurs` lead to, by the triangle
    /// inequality on each landmark.
    #[inline]
    pub fn bound(&self, spurs: &[Spur]) -> impl Fn(usize) -> f64 {
        let (mut nearest, mut farthest) = ([u16::MAX; COUNT], [0_u16; COUNT]);
        let per_unit = 1.0 / self.unit;
        for spur in spurs {
            let (row, cost) =
                (&self.rows[spur.node.corner()].0, (f64::from(spur.least_cost) * per_unit) as u16);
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

/// The links of each corner, with sides and turns ignored, so that no route is cheaper.
struct Network {
    first: Vec<u32>,
    /// Costs are rounded down.
    links: Vec<(u32, f32)>,
}

impl Network {
    fn new(graph: &Graph) -> Self {
        let mut network = Self { first: vec![0], links: Vec::new() };
        for sides in graph.fans.chunks(2) {
            let links = sides.iter().filter_map(OnceLock::get).flat_map(|fan| &fan.links);
            let rounded = |cost: f64| (cost as f32).next_down().max(0.0);
            network.links.extend(links.map(|link| (link.to.corner() as u32, rounded(link.cost))));
            network.first.push(network.links.len() as u32);
        }
        network
    }

    fn links(&self, corner: u32) -> &[(u32, f32)] {
        &self.links[self.first[corner as usize] as usize..self.first[corner as usize + 1] as usize]
    }

    /// The corners of each connected part, the largest first.
    fn islands(&self) -> Vec<Vec<u32>> {
        let mut unseen = vec![true; self.first.len() - 1];
        let mut is_new = |&corner: &u32| std::mem::take(&mut unseen[corner as usize]);
        let mut islands = Vec::new();
        for root in 0..self.first.len() as u32 - 1 {
            let mut island = Vec::from_iter(Some(root).filter(&mut is_new));
            let mut next = 0;
            while let Some(&corner) = island.get(next) {
                next += 1;
                island.extend(self.links(corner).iter().map(|link| link.0).filter(&mut is_new));
            }
            islands.extend(Some(island).filter(|island| !island.is_empty()));
        }
        islands.sort_by_key(|island| Reverse(island.len()));
        islands
    }

    /// Dijkstra's algorithm. Its queue orders by `f32`, so a corner may come up twice.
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
                for &(to, length) in self.links(corner) {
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
