//! ALT lower bounds (Goldberg and Harrelson 2005): A*, landmarks and the triangle inequality.

use std::f64::consts::TAU;

use wide::u16x8;
use wideberth_core::Point;

use super::corner::TangentNode;
use super::corner_graph::{CornerGraph, Costs, LANES};
use super::graph::{TangentGraph, Terminal, TerminalEdge};

/// So many landmarks, with a corner's position, fill a cache line.
const COUNT: usize = LANES - 2;

/// The units across a map, if the ways in it are not much longer than straight lines.
const UNITS_ACROSS: f64 = 56_000.0;

/// How many times coarser the unit is made, in turn, while many costs do not fit.
const COARSENINGS: [f64; 3] = [4.0, 16.0, 256.0];

pub(super) struct Landmarks {
    /// Each corner's cost from each landmark of its component, and then its position.
    rows: Vec<Costs>,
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
    pub fn new(graph: &TangentGraph) -> Self {
        let (origin, high) = Point::extent(graph.corners.all.iter().map(|corner| corner.at));
        let finest = (origin.distance(high) * graph.dearest_metre() + 1e-9) / UNITS_ACROSS;
        let corners = CornerGraph::new(graph, finest);
        let members = corners.components();
        let bearings = std::array::from_fn(|it| Point::from_angle(TAU * it as f64 / COUNT as f64));
        let sources: Vec<_> = members.iter().map(|it| round_rim(graph, it, &bearings)).collect();
        let (mut unit, mut rows) = (finest, corners.costs_from(&sources));
        for coarsening in COARSENINGS {
            let linked =
                || members.iter().flatten().map(|&corner| &rows[corner as usize].0[..COUNT]);
            if linked().filter(|row| row.contains(&u16::MAX)).count() * 8 <= linked().count() {
                break;
            }
            unit = finest * coarsening;
            rows = CornerGraph::new(graph, unit).costs_from(&sources);
        }
        for (Costs(row), corner) in rows.iter_mut().zip(&graph.corners.all) {
            let position = (corner.at - origin) * (1.0 / unit);
            [row[COUNT], row[COUNT + 1]] = [position.x, position.y].map(|it| (it + 0.5) as u16);
        }
        let mut components = vec![63; rows.len()];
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
        let (mut nearest, mut farthest) = (Costs::FAR, Costs([0; LANES]));
        let per_unit = 1.0 / self.unit;
        for edge in &goal.edges {
            let row = &self.rows[edge.node.corner()];
            let cost = u16x8::splat((f64::from(edge.least_cost) * per_unit) as u16);
            nearest.update(row, |own, row| own.min(row.saturating_add(cost)));
            farthest.update(row, |own, row| own.max(row.saturating_sub(cost)));
        }
        nearest.0[COUNT..].fill(0);
        farthest.0[COUNT..].fill(u16::MAX);
        let (goal, dearest_metre) = ((goal.at - self.origin) * per_unit, graph.dearest_metre());
        #[inline(always)]
        move |corner| {
            let row = &self.rows[corner];
            let by_landmarks = f64::from(greatest_gap(row, &nearest, &farthest));
            let position = Point::new(f64::from(row.0[COUNT]), f64::from(row.0[COUNT + 1]));
            let radius = graph.radius_m(TangentNode(2 * corner as u32)) * per_unit + 0.71;
            let straight = graph.cost(goal - position) - radius * dearest_metre;
            (if straight > by_landmarks { straight } else { by_landmarks }) * self.unit
        }
    }
}

/// The most that a lane of `row` lies below that of `low` or above that of `high`.
#[inline]
fn greatest_gap(row: &Costs, low: &Costs, high: &Costs) -> u16 {
    let [row, low, high] = [row, low, high].map(Costs::vectors);
    let gaps =
        |part: usize| low[part].saturating_sub(row[part]).max(row[part].saturating_sub(high[part]));
    gaps(0).max(gaps(1)).max(gaps(2).max(gaps(3))).reduce_max()
}

/// The corners of `component` that are nearest to points on these `bearings` just beyond its rim.
fn round_rim(graph: &TangentGraph, component: &[u32], bearings: &[Point; COUNT]) -> [u32; COUNT] {
    let points: Vec<Point> =
        component.iter().map(|&it| graph.corners.all[it as usize].at).collect();
    let (low, high) = Point::extent(points.iter().copied());
    let size = (high - low) * 0.6;
    bearings.map(|bearing| {
        let rim = low.lerp(high, 0.5) + Point::new(bearing.x * size.x, bearing.y * size.y);
        let gaps = points.iter().map(|&at| (at - rim).length_squared().to_bits()).zip(component);
        gaps.min_by_key(|gap| gap.0).map_or(0, |gap| *gap.1)
    })
}
