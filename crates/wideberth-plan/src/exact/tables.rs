//! Preprocessing for many searches in one map: the whole graph, and the tables that shorten a search.

use std::sync::OnceLock;

use rayon::prelude::*;
use wideberth_core::Point;

use super::corner::TangentNode;
use super::coverage::Coverage;
use super::dead_ends::DeadEnds;
use super::expansion::Expansion;
use super::graph::{Looking, SightScratch, TangentEdge, TangentGraph};
use super::landmarks::Landmarks;
use super::mesh::Location;
use super::visibility::{VisibilityIndex, VisibleRegion};

/// The most visible regions to keep: 28 bytes each, and 16 more while they are sorted.
const MAX_REGIONS: usize = 10_000_000;

/// The triangles that could be expanded in the time that it takes to index one visible region.
const STEPS_PER_REGION: usize = 3;

/// The triangles that one query repays expanding, to complete the graph.
const STEPS_PER_QUERY: usize = 300_000;

/// The triangles that could be expanded in the time of one sweep.
const STEPS_PER_SWEEP: usize = 2_000;

/// The most edges in a complete graph: 32 bytes each.
const MAX_EDGES: usize = 12_000_000;

/// How many nodes look out together. More would not stay in the cache.
const EYES: usize = 16;

pub(super) struct Tables {
    pub landmarks: Landmarks,
    pub dead_ends: Option<DeadEnds>,
    pub visibility: Option<VisibilityIndex>,
    /// Whether each region of the mesh is prepared.
    regions: Vec<bool>,
}

/// A stop, and its place in the mesh if there is one.
pub(super) type Stop = (Point, Option<Location>);

/// Tangents, each with the node that it leaves, and visible regions.
type Findings = (Vec<(TangentNode, TangentEdge)>, Vec<VisibleRegion>);

impl Tables {
    /// Completes `graph` in the regions where `queries` have their stops, and makes its tables,
    /// unless they would not repay that.
    pub fn new(graph: &mut TangentGraph, queries: &[[Stop; 2]]) -> Option<Self> {
        let stops: Vec<_> =
            queries.iter().flatten().filter_map(|&(at, place)| Some((at, place?))).collect();
        let coverage = graph.mesh.as_ref().map(|mesh| Coverage::new(mesh, &stops));
        let mut regions = vec![false; graph.regions.count];
        for region in stops.iter().filter_map(|(_, place)| graph.regions.of(place.triangle)) {
            regions[region] = true;
        }
        let corners = (0..graph.corners.all.len()).into_par_iter().with_min_len(256);
        let is_live = |corner| borders_on(graph, corner, &regions) && graph.has_room(corner);
        let live: Vec<bool> = corners.map(is_live).collect();
        let nodes = (0..graph.adjacencies.len() as u32).map(TangentNode);
        let nodes: Vec<TangentNode> = nodes.filter(|node| live[node.corner()]).collect();
        let work = Work::estimate(graph, &nodes, coverage.as_ref());
        let steps = work.steps + work.sweeps * STEPS_PER_SWEEP;
        if work.edges > MAX_EDGES || steps > queries.len() * STEPS_PER_QUERY {
            return None;
        }
        let index_steps = work.steps / 2 + work.regions * STEPS_PER_REGION;
        // A step from a stop costs more, since its tangents are worked out in full.
        let repays = |_: &Coverage| 2 * index_steps <= 3 * steps_from_stops(graph, &stops);
        let coverage = coverage.filter(|_| work.regions <= MAX_REGIONS).filter(repays);
        let find = |sight: &mut SightScratch, nodes: &[TangentNode]| {
            find(graph, nodes, &live, coverage.as_ref(), sight)
        };
        let found = nodes.par_chunks(16 * EYES).map_init(SightScratch::default, find);
        let (tangents, visible): (Vec<_>, Vec<_>) = found.unzip();
        complete(graph, &live, tangents);
        let graph = &*graph;
        let index =
            |(mesh, coverage)| VisibilityIndex::new(&graph.corners, mesh, coverage, visible);
        let ((landmarks, dead_ends), visibility) = rayon::join(
            || (Landmarks::new(graph), DeadEnds::new(graph)),
            || graph.mesh.as_ref().zip(coverage).map(index),
        );
        Some(Self { landmarks, dead_ends, visibility, regions })
    }

    /// Whether the tables hold all that a route between these `places` can reach.
    #[inline]
    pub fn serve(&self, graph: &TangentGraph, places: [Option<Location>; 2]) -> bool {
        let is_prepared =
            |place: &Location| graph.regions.at(*place).is_some_and(|it| self.regions[it]);
        self.regions.is_empty() || places.iter().flatten().any(is_prepared)
    }
}

/// What it takes for every node to look all round.
struct Work {
    steps: usize,
    sweeps: usize,
    edges: usize,
    /// The visible regions that an index would hold.
    regions: usize,
}

impl Work {
    fn estimate(graph: &TangentGraph, nodes: &[TangentNode], coverage: Option<&Coverage>) -> Self {
        let stride = (nodes.len() / 256).max(30) | 1;
        let sample: Vec<_> = nodes.iter().copied().step_by(stride).collect();
        let sweeps = stride * sample.iter().filter(|&&it| graph.mesh_for(it).is_none()).count();
        let (mut edges, mut sight) = (0, SightScratch::default());
        graph
            .each_tangent(&sample, Looking::AllRound, &mut sight, coverage, |_, _| edges += stride);
        let Expansion { steps, regions, .. } = sight.expansion;
        Self { steps: stride * steps, sweeps, edges, regions: stride * regions.len() }
    }
}

/// About how many triangles it takes to look all round from each of `stops`.
fn steps_from_stops(graph: &TangentGraph, stops: &[(Point, Location)]) -> usize {
    let Some(mesh) = &graph.mesh else { return 0 };
    let (stride, mut expansion) = ((stops.len() / 32) | 1, Expansion::default());
    for &stop in stops.iter().step_by(stride) {
        _ = expansion.seen_from(mesh, stop, |_| false);
    }
    stride * expansion.steps
}

fn borders_on(graph: &TangentGraph, corner: usize, regions: &[bool]) -> bool {
    let corner = &graph.corners.all[corner];
    // A wide circle may reach far beyond the triangles at its centre.
    let Some(mesh) = graph.mesh.as_ref().filter(|_| !regions.is_empty() && !corner.is_wide) else {
        return true;
    };
    mesh.sectors(corner.vertex).filter_map(|it| graph.regions.of(it.triangle)).any(|it| regions[it])
}

/// The clear tangents that lead north from `nodes`, and what those see of any `coverage`.
fn find(
    graph: &TangentGraph,
    nodes: &[TangentNode],
    live: &[bool],
    coverage: Option<&Coverage>,
    sight: &mut SightScratch,
) -> Findings {
    let mut tangents = Vec::new();
    let mut keep = |from: TangentNode, edge: TangentEdge| {
        let [here, there] = [from, edge.to].map(|node| graph.corners.of(node).at);
        let leads_north = (here.y, here.x) < (there.y, there.x);
        if leads_north && live[edge.to.corner()] && graph.test(from, &edge) {
            tangents.push((from, edge));
        }
    };
    for nodes in nodes.chunks(EYES) {
        graph.each_tangent(nodes, Looking::North, sight, coverage, &mut keep);
    }
    (tangents, sight.expansion.regions.drain(..).collect())
}

/// Gives each `live` corner its adjacencies, from `tangents` that come once for both directions.
fn complete(
    graph: &mut TangentGraph,
    live: &[bool],
    tangents: Vec<Vec<(TangentNode, TangentEdge)>>,
) {
    let mut counts = vec![0; graph.adjacencies.len()];
    for (from, edge) in tangents.iter().flatten() {
        counts[from.index()] += 1;
        counts[edge.to.reversed().index()] += 1;
    }
    let mut edges: Vec<Vec<TangentEdge>> = counts.into_iter().map(Vec::with_capacity).collect();
    for (from, edge) in tangents.into_iter().flatten() {
        edges[edge.to.reversed().index()].push(edge.reversed(from));
        edges[from.index()].push(edge);
    }
    let adjacency = |(node, edges): (usize, Vec<TangentEdge>)| match live[node / 2] {
        true => OnceLock::from(graph.adjacency_of(TangentNode(node as u32), edges)),
        false => OnceLock::new(),
    };
    graph.adjacencies =
        edges.into_par_iter().enumerate().with_min_len(512).map(adjacency).collect();
}
