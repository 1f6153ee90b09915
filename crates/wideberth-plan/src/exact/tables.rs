//! Preprocessing for many searches in one map: the whole graph, landmarks and a visibility index.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::corner::{Corner, TangentNode};
use super::graph::{Adjacency, SightScratch, TangentGraph};
use super::landmarks::Landmarks;
use super::visibility::{VisibilityIndex, VisibleRegion};

/// The most visible regions to keep: 28 bytes each, and 16 more while they are sorted.
const MAX_REGIONS: usize = 10_000_000;

/// The regions that one query repays: sorting this many takes as long as the two expansions that it
/// saves.
const REGIONS_PER_QUERY: usize = 4_000;

/// The triangles that one query repays expanding, to complete the graph.
const STEPS_PER_QUERY: usize = 150_000;

/// The triangles that could be expanded in the time of one sweep.
const STEPS_PER_SWEEP: usize = 1_000;

/// The most edges in a complete graph: 32 bytes each.
const MAX_EDGES: usize = 12_000_000;

pub(super) struct Tables {
    pub landmarks: Landmarks,
    pub visibility: Option<VisibilityIndex>,
}

impl Tables {
    /// Completes `graph` and makes its tables, unless `queries` searches would not repay that.
    pub fn new(graph: &mut TangentGraph, queries: usize) -> Option<Self> {
        let corners = (0..graph.corners.all.len()).into_par_iter().with_min_len(256);
        let live: Vec<bool> = corners.map(|corner| has_room(graph, corner)).collect();
        let nodes = (0..graph.adjacencies.len() as u32).map(TangentNode);
        let nodes: Vec<TangentNode> = nodes.filter(|node| live[node.corner()]).collect();
        let stride = (nodes.len() / 256).max(30) | 1;
        let (mut steps, mut sweeps, mut edges, mut sight) = (0, 0, 0, SightScratch::default());
        for &node in nodes.iter().step_by(stride) {
            let adjacency = graph.expand(node, &mut sight, |_, _, _| steps += stride);
            sweeps += stride * usize::from(graph.mesh_for(node).is_none());
            edges += stride * adjacency.edges.len();
        }
        if edges > MAX_EDGES || steps + sweeps * STEPS_PER_SWEEP > queries * STEPS_PER_QUERY {
            return None;
        }
        let with_index = steps <= MAX_REGIONS.min(queries * REGIONS_PER_QUERY);
        let expanded =
            nodes.par_chunks(128).map(|nodes| expand_all(graph, nodes, &live, with_index));
        let (adjacencies, regions): (Vec<_>, Vec<_>) = expanded.unzip();
        for (adjacency, node) in adjacencies.into_iter().flatten().zip(nodes) {
            graph.adjacencies[node.index()] = OnceLock::from(adjacency);
        }
        let (landmarks, visibility) = rayon::join(
            || Landmarks::new(graph, queries),
            || {
                graph
                    .mesh
                    .as_ref()
                    .filter(|_| with_index)
                    .map(|mesh| VisibilityIndex::new(&graph.corners, mesh, regions))
            },
        );
        Some(Self { landmarks, visibility })
    }
}

/// False only if all of a corner's arc lies within the margin of other segments.
fn has_room(graph: &TangentGraph, corner: usize) -> bool {
    let Corner { at, middle, radius_m, .. } = graph.corners.all[corner];
    if radius_m == 0.0 {
        return true;
    }
    let half_turn = middle.cross(graph.corners.segments[corner][0]).clamp(0.0, 1.0).asin();
    let probes = (half_turn / 0.15).ceil().max(1.0);
    let stride = half_turn / probes;
    (0..probes as u32).any(|probe| {
        let heading = middle.rotated(stride * f64::from(2 * probe + 1) - half_turn);
        let point = at - heading.left() * radius_m;
        !graph.map.any_segment_within(point, point, -radius_m * (1e-6 + stride), |_| true)
    })
}

/// The clear edges of `nodes`, and their regions with the triangle of each.
fn expand_all(
    graph: &TangentGraph,
    nodes: &[TangentNode],
    live: &[bool],
    with_index: bool,
) -> (Vec<Adjacency>, Vec<(u32, VisibleRegion)>) {
    let (mut sight, mut adjacencies, mut regions) =
        (SightScratch::default(), Vec::new(), Vec::new());
    for &node in nodes {
        let adjacency = graph.expand(node, &mut sight, |triangle, left, right| {
            if with_index {
                regions.push((triangle, VisibleRegion { node, left, right }));
            }
        });
        let mut edges = adjacency.edges.into_vec();
        edges.retain(|edge| live[edge.to.corner()] && graph.test(node, edge));
        adjacencies.push(Adjacency { edges: edges.into(), ..adjacency });
    }
    (adjacencies, regions)
}
