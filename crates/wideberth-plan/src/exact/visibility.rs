//! A visibility index: which corners see the parts of triangles that hold a batch's stops, so that a stop needs no expansion.

use wideberth_core::Point;

use super::corner::{Corners, TangentNode};
use super::coverage::Coverage;
use super::graph::{TangentGraph, Terminal, TerminalEdge};
use super::mesh::Mesh;

/// Regions are tested this many at a time, by vector instructions.
const LANES: usize = 8;

/// Part of a triangle in sight of a node: what lies between the rays to two vertices.
#[derive(Clone, Copy)]
pub(super) struct VisibleRegion {
    pub triangle: u32,
    pub node: TangentNode,
    pub left: u32,
    pub right: u32,
}

/// Regions as their eyes and the directions of their two rays, a coordinate to a row.
#[derive(Clone, Copy)]
struct Block {
    nodes: [TangentNode; LANES],
    rows: [[f32; LANES]; 6],
}

/// Every comparison with NaN fails, so an unused lane holds no stop.
const UNUSED: Block = Block { nodes: [TangentNode(0); LANES], rows: [[f32::NAN; LANES]; 6] };

pub(super) struct VisibilityIndex {
    blocks: Vec<Block>,
    /// Where each triangle's blocks begin.
    first: Vec<u32>,
    coverage: Coverage,
    /// The point from which eyes are measured.
    origin: Point,
    /// More than `f32` can misplace a point by, in metres. That near a ray, the leg gets tested.
    uncertainty_m: f32,
}

impl VisibilityIndex {
    /// Sorts `batches` of regions by triangle. They are all that meet `coverage`.
    pub fn new(
        corners: &Corners,
        mesh: &Mesh,
        coverage: Coverage,
        batches: Vec<Vec<VisibleRegion>>,
    ) -> Self {
        let mut ends = vec![0; mesh.triangle_count()];
        for region in batches.iter().flatten() {
            ends[region.triangle as usize] += 1;
        }
        let (mut first, mut total) = (vec![0], 0);
        for end in &mut ends {
            let count = std::mem::replace(end, total * LANES);
            total += usize::div_ceil(count, LANES);
            first.push(total as u32);
        }
        let (low, high) = Point::extent(mesh.points.iter().copied());
        let (origin, mut blocks) = (low.lerp(high, 0.5), vec![UNUSED; total]);
        for region in batches.into_iter().flatten() {
            let place = &mut ends[region.triangle as usize];
            let (block, lane) = (&mut blocks[*place / LANES], *place % LANES);
            let eye = corners.of(region.node).at - origin;
            let [left, right] = rays(corners, mesh, region);
            let values = [eye.x, eye.y, left.x, left.y, right.x, right.y];
            for (row, value) in block.rows.iter_mut().zip(values) {
                row[lane] = value as f32;
            }
            block.nodes[lane] = region.node;
            *place += 1;
        }
        Self { blocks, first, coverage, origin, uncertainty_m: 5e-7 * low.distance(high) as f32 }
    }

    /// Whether every region that holds `at`, which lies in `triangle`, is here.
    #[inline]
    pub fn covers(&self, triangle: u32, at: Point) -> bool {
        self.coverage.holds(triangle, at)
    }

    /// Adds the nodes that see `stop`, which lies inside `triangle` and off its edges.
    #[inline]
    pub fn terminal_edges(&self, graph: &TangentGraph, stop: &mut Terminal, triangle: u32) {
        let [first, end] =
            [triangle, triangle + 1].map(|place| self.first[place as usize] as usize);
        let (x, y) = ((stop.at.x - self.origin.x) as f32, (stop.at.y - self.origin.y) as f32);
        let certain_m = if graph.corners.sight_is_proof() { self.uncertainty_m } else { f32::MAX };
        let shortening_m = self.uncertainty_m + graph.map.least_margin_m() as f32;
        let mut kept =
            [TerminalEdge { node: TangentNode(0), least_cost: 0.0, known_clear: false }; 4 * LANES];
        for blocks in self.blocks[first..end].chunks(kept.len() / LANES) {
            let mut count = 0;
            for block in blocks {
                let (depths, lengths) = block.measure(x, y);
                // Regions hold the stop at random, so they are sifted without a branch.
                for lane in 0..LANES {
                    kept[count % (4 * LANES)] = TerminalEdge {
                        node: block.nodes[lane],
                        least_cost: lengths[lane] - shortening_m,
                        known_clear: depths[lane] > certain_m,
                    };
                    count += usize::from(depths[lane] >= -self.uncertainty_m);
                }
            }
            stop.edges.extend_from_slice(&kept[..count]);
        }
    }
}

impl Block {
    /// How far inside each region the point lies, and how far from its eye.
    // Inlined among scalar code, this would not be vectorised.
    #[inline(never)]
    fn measure(&self, x: f32, y: f32) -> ([f32; LANES], [f32; LANES]) {
        let [eye_x, eye_y, left_x, left_y, right_x, right_y] = &self.rows;
        let (mut depths, mut lengths) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            let (x, y) = (x - eye_x[lane], y - eye_y[lane]);
            let from_left = x * left_y[lane] - y * left_x[lane];
            let from_right = y * right_x[lane] - x * right_y[lane];
            depths[lane] = if from_left < from_right { from_left } else { from_right };
            lengths[lane] = (x * x + y * y).sqrt();
        }
        (depths, lengths)
    }
}

/// The unit vectors along a region's rays. At margin 0 they are narrowed to its node's turn.
#[inline]
fn rays(corners: &Corners, mesh: &Mesh, region: VisibleRegion) -> [Point; 2] {
    let corner = corners.of(region.node);
    let [left, right] = [region.left, region.right].map(|vertex| mesh.point(vertex) - corner.at);
    let limits = corners.segments[region.node.corner()];
    let ray = |own: Point, limit: Point| {
        let within = corner.radius_m == 0.0 && limit.cross(left) > 0.0 && right.cross(limit) > 0.0;
        if within { limit } else { own * own.length().recip() }
    };
    [ray(left, limits[0] * region.node.turn()), ray(right, limits[1] * -region.node.turn())]
}
