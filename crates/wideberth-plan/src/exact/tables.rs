//! What many searches in one field repay: the whole graph, its landmarks, and its views.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::corner::Node;
use super::graph::{Fan, Graph};
use super::landmarks::Landmarks;
use super::views::{View, Views};

/// The most views to keep: 28 bytes each, and 16 more while they are sorted.
const MAX_VIEWS: usize = 10_000_000;

/// The views that one query repays: sorting this many takes as long as the two sweeps that it saves.
const VIEWS_PER_QUERY: usize = 4_000;

/// The triangles that one query repays sweeping, to complete the graph.
const STEPS_PER_QUERY: usize = 150_000;

/// The most links in a complete graph: 32 bytes each.
const MAX_LINKS: usize = 12_000_000;

pub(super) struct Tables {
    pub landmarks: Landmarks,
    pub views: Option<Views>,
}

impl Tables {
    /// Completes `graph` and makes its tables, unless `queries` searches would not repay that.
    pub fn new(graph: &mut Graph, queries: usize) -> Option<Self> {
        let corners = (0..graph.corners.all.len()).into_par_iter().with_min_len(256);
        let live: Vec<bool> = corners.map(|corner| has_room(graph, corner)).collect();
        let nodes = (0..graph.fans.len() as u32).map(Node);
        let nodes: Vec<Node> = nodes.filter(|node| live[node.corner()]).collect();
        let stride = (nodes.len() / 256).max(30) | 1;
        let (mut steps, mut links) = (0, 0);
        for &node in nodes.iter().step_by(stride) {
            links +=
                stride * graph.survey(node, &mut Vec::new(), |_, _, _| steps += stride).links.len();
        }
        if links > MAX_LINKS || steps > queries * STEPS_PER_QUERY {
            return None;
        }
        let with_views = steps <= MAX_VIEWS.min(queries * VIEWS_PER_QUERY);
        let surveys = nodes.par_chunks(128).map(|nodes| survey(graph, nodes, &live, with_views));
        let (fans, views): (Vec<_>, Vec<_>) = surveys.unzip();
        for (fan, node) in fans.into_iter().flatten().zip(nodes) {
            graph.fans[node.index()] = OnceLock::from(fan);
        }
        let (landmarks, views) = rayon::join(
            || Landmarks::new(graph, queries),
            || with_views.then(|| Views::new(graph, views)),
        );
        Some(Self { landmarks, views })
    }
}

/// False only if all of a corner's arc lies within the margin of other walls.
fn has_room(graph: &Graph, corner: usize) -> bool {
    let margin_m = graph.field.margin_m();
    if margin_m == 0.0 {
        return true;
    }
    let (at, middle) = (graph.corners.all[corner].at, graph.corners.all[corner].middle);
    let half_turn = middle.cross(graph.corners.walls[corner][0]).clamp(0.0, 1.0).asin();
    let probes = (half_turn / 0.15).ceil().max(1.0);
    let stride = half_turn / probes;
    (0..probes as u32).any(|probe| {
        let heading = middle.rotated(stride * f64::from(2 * probe + 1) - half_turn);
        let point = at - heading.left() * margin_m;
        !graph.field.any_wall_within(point, point, margin_m * (1.0 - 1e-6 - stride), |_| true)
    })
}

/// The clear links of `nodes`, and their views with the triangle of each.
fn survey(
    graph: &Graph,
    nodes: &[Node],
    live: &[bool],
    with_views: bool,
) -> (Vec<Fan>, Vec<(u32, View)>) {
    let (mut stack, mut views) = (Vec::new(), Vec::new());
    let fans = nodes.iter().map(|&node| {
        let Fan { links, pinches } = graph.survey(node, &mut stack, |triangle, left, right| {
            if with_views {
                views.push((triangle, View { node, left, right }));
            }
        });
        let mut links = links.into_vec();
        links.retain(|link| live[link.to.corner()] && graph.test(node, link));
        Fan { links: links.into(), pinches }
    });
    (fans.collect(), views)
}
