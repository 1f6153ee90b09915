//! What many searches in one field repay: the whole graph, who sees each triangle, and the
//! distances to a few landmarks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;
use std::sync::OnceLock;

use rayon::prelude::*;
use wideberth_core::Point;

use super::corner::Node;
use super::graph::{Fan, Graph, Spur};

/// The most views to keep: 12 bytes each, and 16 more while they are sorted.
const MAX_VIEWS: usize = 20_000_000;
const LANDMARKS: usize = 16;

/// Part of a triangle in sight of a node: what lies between the rays to two vertices.
#[derive(Clone, Copy)]
struct View {
    node: Node,
    left: u32,
    right: u32,
}

/// A corner's cost from each landmark; negative if it is cut off from them.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Distances([f32; LANDMARKS]);

pub(super) struct Tables {
    views: Vec<View>,
    /// Where each triangle's views begin.
    first_view: Vec<u32>,
    distances: Vec<Distances>,
    /// What rounding the distances to `f32` can add to a bound.
    rounding: f32,
}

impl Tables {
    /// Completes `graph` and makes its tables, unless they would be too large.
    pub fn new(graph: &mut Graph) -> Option<Self> {
        let live: Vec<bool> = (0..graph.corners.all.len())
            .into_par_iter()
            .map(|corner| has_room(graph, corner))
            .collect();
        let nodes: Vec<Node> =
            (0..graph.fans.len() as u32).map(Node).filter(|node| live[node.corner()]).collect();
        let stride = (nodes.len() / 64) | 1;
        let mut sampled = 0;
        for &node in nodes.iter().step_by(stride.max(15)) {
            graph.survey(node, &mut Vec::new(), |_, _, _| sampled += stride.max(15));
        }
        if sampled > MAX_VIEWS {
            return None;
        }
        let surveys: Vec<_> =
            nodes.par_chunks(256).map(|nodes| survey(graph, nodes, &live)).collect();
        let mut first_view = vec![0; graph.mesh.triangle_count() + 1];
        for (triangle, _) in surveys.iter().flat_map(|survey| &survey.1) {
            first_view[*triangle as usize] += 1;
        }
        let mut total = 0;
        for end in &mut first_view {
            total += *end;
            *end = total;
        }
        let mut views = vec![View { node: Node(0), left: 0, right: 0 }; total as usize];
        let mut nodes = nodes.into_iter();
        for (fans, seen) in surveys {
            for (fan, node) in fans.into_iter().zip(&mut nodes) {
                graph.fans[node.index()] = OnceLock::from(fan);
            }
            for (triangle, view) in seen {
                first_view[triangle as usize] -= 1;
                views[first_view[triangle as usize] as usize] = view;
            }
        }
        let distances = landmark_distances(graph);
        let longest = distances.iter().flat_map(|row| row.0).fold(0.0, f32::max);
        Some(Self { views, first_view, distances, rounding: longest * 1e-6 })
    }

    /// Adds the tangents to `stop`, which lies inside `triangle` and off its edges.
    #[inline]
    pub fn spurs(&self, graph: &Graph, stop: Point, triangle: u32, spurs: &mut Vec<Spur>) {
        let [first, end] = [triangle, triangle + 1].map(|t| self.first_view[t as usize] as usize);
        for view in &self.views[first..end] {
            let eye = graph.corners.of(view.node).at;
            if stop.side_of(eye, graph.mesh.point(view.left)) < 0.0
                && stop.side_of(eye, graph.mesh.point(view.right)) > 0.0
            {
                spurs.extend(graph.spur(view.node, stop, graph.corners.exact_sight));
            }
        }
    }

    /// A lower bound on the cost from a corner to the goal that `spurs` lead to, by the triangle
    /// inequality on each landmark.
    #[inline]
    pub fn bound(&self, spurs: &[Spur]) -> impl Fn(usize) -> f64 {
        let (mut nearest, mut farthest) = ([f32::INFINITY; LANDMARKS], [f32::MIN; LANDMARKS]);
        for spur in spurs {
            let (row, cost) = (&self.distances[spur.node.corner()].0, spur.cost as f32);
            if row[0] >= 0.0 {
                let (above, below) =
                    (cost * (1.0 - 1e-6) - self.rounding, cost * (1e-6 - 1.0) + self.rounding);
                for landmark in 0..LANDMARKS {
                    nearest[landmark] = lesser(nearest[landmark], row[landmark] + above);
                    farthest[landmark] = greater(farthest[landmark], row[landmark] + below);
                }
            }
        }
        move |corner| {
            let row = &self.distances[corner].0;
            if row[0] < 0.0 {
                return 0.0;
            }
            let mut bounds: [f32; LANDMARKS] = std::array::from_fn(|landmark| {
                greater(nearest[landmark] - row[landmark], row[landmark] - farthest[landmark])
            });
            // Halving keeps the lanes independent, so that this compiles to vector code.
            let mut width = LANDMARKS / 2;
            while width > 0 {
                for lane in 0..width {
                    bounds[lane] = greater(bounds[lane], bounds[lane + width]);
                }
                width /= 2;
            }
            f64::from(bounds[0])
        }
    }
}

// Unlike `f32::min` and `f32::max`, these are one instruction.
#[inline]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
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
fn survey(graph: &Graph, nodes: &[Node], live: &[bool]) -> (Vec<Fan>, Vec<(u32, View)>) {
    let (mut stack, mut views) = (Vec::new(), Vec::new());
    let fans = nodes.iter().map(|&node| {
        let enter = |triangle, left, right| views.push((triangle, View { node, left, right }));
        let Fan { links, pinches } = graph.survey(node, &mut stack, enter);
        let mut links = links.into_vec();
        links.retain(|link| live[link.to.corner()] && graph.test(node, link));
        Fan { links: links.into(), pinches }
    });
    (fans.collect(), views)
}

/// The links of each corner, with sides and turns ignored, so that no route is cheaper.
struct Outline {
    first: Vec<u32>,
    links: Vec<(u32, f64)>,
}

impl Outline {
    fn new(graph: &Graph) -> Self {
        let mut outline = Self { first: vec![0], links: Vec::new() };
        for sides in graph.fans.chunks(2) {
            let links = sides.iter().filter_map(OnceLock::get).flat_map(|fan| &fan.links);
            outline.links.extend(links.map(|link| (link.to.corner() as u32, link.cost)));
            outline.first.push(outline.links.len() as u32);
        }
        outline
    }

    fn links(&self, corner: usize) -> &[(u32, f64)] {
        &self.links[self.first[corner] as usize..self.first[corner + 1] as usize]
    }

    /// The corners of the largest connected part.
    fn mainland(&self) -> Vec<usize> {
        let mut seen = vec![false; self.first.len() - 1];
        let mut largest = Vec::new();
        for root in 0..seen.len() {
            let mut part =
                Vec::from_iter((!std::mem::replace(&mut seen[root], true)).then_some(root));
            let mut next = 0;
            while let Some(&corner) = part.get(next) {
                next += 1;
                let neighbours = self.links(corner).iter().map(|link| link.0 as usize);
                part.extend(neighbours.filter(|&to| !std::mem::replace(&mut seen[to], true)));
            }
            if part.len() > largest.len() {
                largest = part;
            }
        }
        largest
    }

    /// Dijkstra's algorithm.
    fn costs_from(&self, source: usize) -> Vec<f64> {
        let mut costs = vec![f64::INFINITY; self.first.len() - 1];
        costs[source] = 0.0;
        let mut open = BinaryHeap::from([Reverse(source as u128)]);
        while let Some(Reverse(key)) = open.pop() {
            let (cost, corner) = (f64::from_bits((key >> 64) as u64), key as u32 as usize);
            if cost > costs[corner] {
                continue;
            }
            for &(to, length) in self.links(corner) {
                if cost + length < costs[to as usize] {
                    costs[to as usize] = cost + length;
                    open.push(Reverse(
                        u128::from((cost + length).to_bits()) << 64 | u128::from(to),
                    ));
                }
            }
        }
        costs
    }
}

/// The landmarks are the mainland's corners nearest to points spread round its rim.
fn landmark_distances(graph: &Graph) -> Vec<Distances> {
    let outline = Outline::new(graph);
    let mainland = outline.mainland();
    let at = |corner: usize| graph.corners.all[corner].at;
    let mut distances = vec![Distances([-1.0; LANDMARKS]); graph.corners.all.len()];
    let Some(&first) = mainland.first() else { return distances };
    let (low, high) = (mainland.iter())
        .fold((at(first), at(first)), |(low, high), &c| (low.min(at(c)), high.max(at(c))));
    let columns: Vec<Vec<f64>> = (0..LANDMARKS)
        .into_par_iter()
        .map(|landmark| {
            let bearing = Point::from_angle(TAU * landmark as f64 / LANDMARKS as f64);
            let size = (high - low) * 0.7;
            let rim = low.lerp(high, 0.5) + Point::new(bearing.x * size.x, bearing.y * size.y);
            let gap = |corner: &&usize| (at(**corner) - rim).length_squared().to_bits();
            outline.costs_from(*mainland.iter().min_by_key(gap).unwrap_or(&first))
        })
        .collect();
    for (corner, row) in distances.iter_mut().enumerate() {
        if columns.iter().all(|column| column[corner].is_finite()) {
            *row = Distances(std::array::from_fn(|landmark| columns[landmark][corner] as f32));
        }
    }
    distances
}
