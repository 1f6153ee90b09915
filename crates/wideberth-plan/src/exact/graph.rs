//! The tangent graph (Liu and Arimoto 1992), worked out lazily where a search goes.
//!
//! If a tangent between two circles of the least margin is clear, the line between their corners
//! lies inside the strip that it keeps free. So plain sight in a mesh finds every such tangent, and
//! no zone is ever buffered or merged. The tangents of wider circles come from a sweep.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use wideberth_core::Point;
use wideberth_core::tolerance::{HAIR_M, PLANNER_M};

use super::blocking;
use super::corner::{Corner, Corners, TangentNode, tangent};
use super::horizon::{Fan, Horizon};
use super::mesh::{Location, Mesh, Observer, ViewCone};
use super::triangulate::number_ends;
use crate::{Failure, ObstacleMap, Segment};

/// A mesh hides no wide corner, so every other corner tries them all. That pays for up to this many
/// wide segments.
const MOST_WIDE_IN_MESH: usize = 256;

/// The fewest segments for each wide one in a mesh. Where discs do the hiding, sweeps are quicker.
const SEGMENTS_PER_WIDE: usize = 16;

/// The three-point Gauss-Legendre rule on the range from 0 to 1: places and weights.
const QUADRATURE: [(f64, f64); 3] =
    [(0.112_701_665_379_258, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_742, 5.0 / 18.0)];

/// Memory that one search for tangents leaves to the next.
#[derive(Default)]
pub(super) struct SightScratch {
    cones: Vec<ViewCone>,
    horizon: Horizon,
}

pub(super) struct TangentGraph<'a> {
    pub map: &'a ObstacleMap<'a>,
    /// Without it, all tangents come from sweeps.
    pub mesh: Option<Mesh>,
    pub corners: Corners,
    /// The time of a leg in a steady wind is a term that only its ends fix, plus its length in a
    /// metric that this vector stretches.
    drift: Point,
    pub adjacencies: Vec<OnceLock<Adjacency>>,
}

/// The edges out of a node.
#[derive(Default)]
pub(super) struct Adjacency {
    /// Those that leave last come first.
    pub edges: Box<[TangentEdge]>,
    /// The angles of the turn at which another segment blocks the circle.
    pub blocked_angles: Box<[f32]>,
}

/// A tangent from one node to another. Angles round a corner are measured from the middle of its
/// turn. At margin 0, where only their order matters, their sines stand for them. Round
/// a wide corner they are stretched by the wind, so that an angle times the radius is a cost.
pub(super) struct TangentEdge {
    pub cost: f64,
    pub to: TangentNode,
    pub leave: f32,
    pub arrive: f32,
    status: AtomicU8,
}

const UNTESTED: u8 = 0;
const CLEAR: u8 = 1;
const BLOCKED: u8 = 2;

impl TangentEdge {
    /// Whether the edge keeps the margin, if that has been tested.
    #[inline]
    pub fn known_clear(&self) -> Option<bool> {
        let status = self.status.load(Relaxed);
        (status != UNTESTED).then_some(status == CLEAR)
    }
}

/// The edge between a stop and a node in its sight, if they have a tangent.
#[derive(Clone, Copy)]
pub(super) struct TerminalEdge {
    pub node: TangentNode,
    /// The tangent costs no less.
    pub least_cost: f32,
    /// Whether the tangent, if there is one, keeps the margin for certain.
    pub known_clear: bool,
}

/// A stop, with the edges that lead to it.
#[derive(Default)]
pub(super) struct Terminal {
    pub at: Point,
    pub edges: Vec<TerminalEdge>,
}

/// One end of a leg: a stop, or a node's circle.
#[derive(Clone, Copy)]
pub(super) struct Pivot {
    pub centre: Point,
    /// Positive for a left turn; 0 for a stop.
    pub radius: f64,
}

impl Pivot {
    pub fn stop(centre: Point) -> Self {
        Self { centre, radius: 0.0 }
    }

    /// Where a route on `heading` touches the circle.
    #[inline]
    pub fn touch(self, heading: Point) -> Point {
        self.centre - heading.left() * self.radius
    }

    /// The heading of the tangent to `next`.
    pub fn heading(self, next: Self) -> Point {
        tangent(self.centre, next.centre, next.radius - self.radius).unwrap_or_default().0
    }
}

impl<'a> TangentGraph<'a> {
    pub fn new(map: &'a ObstacleMap<'a>) -> Result<Self, Failure> {
        let is_wide = |it: &&Segment| it.is_disc() || it.reach_m > map.least_margin_m();
        let wide = map.segments().iter().filter(is_wide).count();
        let (vertices, ends) = number_ends(map);
        let (mesh, corners) =
            if wide <= MOST_WIDE_IN_MESH.min(map.segments().len() / SEGMENTS_PER_WIDE) {
                let mesh = Mesh::new(map, vertices, &ends)?;
                let corners = Corners::new(map, &mesh.points, &ends, mesh.sealed);
                (Some(mesh), corners)
            } else {
                (None, Corners::new(map, &vertices.points, &ends, false))
            };
        let wind = map.obstacles().wind;
        let drift = wind / (1.0 - wind.length_squared()).sqrt();
        let adjacencies = (0..2 * corners.all.len()).map(|_| OnceLock::new()).collect();
        Ok(Self { map, mesh, corners, drift, adjacencies })
    }

    /// The cost of flying `along`: its length in still air, and never less.
    #[inline]
    pub fn cost(&self, along: Point) -> f64 {
        (along.length_squared() + along.dot(self.drift).powi(2)).sqrt()
    }

    #[inline]
    fn leg_cost(&self, heading: Point, length: f64) -> f64 {
        if self.drift == Point::default() { length } else { self.cost(heading * length) }
    }

    /// The most that a metre can cost.
    pub fn dearest_metre(&self) -> f64 {
        (1.0 + self.drift.length_squared()).sqrt()
    }

    #[inline]
    pub fn has_wide_corners(&self) -> bool {
        !self.corners.wide.is_empty()
    }

    /// The radius of the circle of `node`. In most maps that takes no look at its corner.
    #[inline]
    pub fn radius_m(&self, node: TangentNode) -> f64 {
        if self.has_wide_corners() {
            self.corners.of(node).radius_m
        } else {
            self.map.least_margin_m()
        }
    }

    #[inline]
    pub fn pivot(&self, node: TangentNode) -> Pivot {
        self.corners.of(node).pivot(node)
    }

    /// Where the edge from `from` joins the circle of `to`.
    #[inline]
    pub fn arrival(&self, from: Pivot, to: TangentNode) -> Point {
        let pivot = self.pivot(to);
        let is_same_disc = from.centre == pivot.centre;
        pivot.touch(if is_same_disc { self.corners.first_heading(to) } else { from.heading(pivot) })
    }

    /// The angle that `node` has turned through at `sine`, as edges store it.
    #[inline(always)]
    fn angle(&self, corner: &Corner, node: TangentNode, sine: f64) -> f32 {
        if corner.radius_m == 0.0 {
            return sine as f32;
        }
        let angle = sine.clamp(-1.0, 1.0).asin();
        let is_stretched = corner.is_wide && self.drift != Point::default();
        (if is_stretched {
            angle * self.mean_cost(corner.middle, node.turn() * angle)
        } else {
            angle
        }) as f32
    }

    /// The mean cost of a metre while the heading turns from `first` through `angle`.
    fn mean_cost(&self, first: Point, angle: f64) -> f64 {
        QUADRATURE
            .iter()
            .map(|&(share, weight)| weight * self.cost(first.rotated(angle * share)))
            .sum()
    }

    /// Whether the tangent from `from` to `to` keeps the margin.
    pub fn is_clear(&self, from: Pivot, to: Pivot) -> bool {
        let heading = from.heading(to);
        let (a, b) = (from.touch(heading), to.touch(heading));
        // Among bare edges a full test is slow, and most tangents to discs plainly fail it.
        let may_be_hidden =
            self.map.has_bare_edges() && from.radius.abs().max(to.radius.abs()) > 0.0;
        !(may_be_hidden && self.map.plainly_crosses(a, b)) && self.map.is_clear(a, b)
    }

    /// Whether `edge`, which leaves `from`, keeps the margin. It is tested once.
    #[inline]
    pub fn test(&self, from: TangentNode, edge: &TangentEdge) -> bool {
        edge.known_clear().unwrap_or_else(|| {
            let clear = self.is_clear(self.pivot(from), self.pivot(edge.to));
            edge.status.store(if clear { CLEAR } else { BLOCKED }, Relaxed);
            clear
        })
    }

    /// The cost of the tangent from `node` to `stop` and the angle at which it leaves, if the
    /// node's turn takes in its heading.
    #[inline]
    pub fn tangent_to(&self, node: TangentNode, stop: Point) -> Option<(f64, f32)> {
        let corner = self.corners.of(node);
        let (heading, length) = tangent(corner.at, stop, -corner.pivot(node).radius)?;
        let leave = self.angle(corner, node, corner.turn_sine(node, heading)?);
        Some((self.leg_cost(heading, length), leave))
    }

    /// Adds the tangent from `node` to `stop`, if there is one.
    #[inline]
    fn add_terminal_edge(&self, stop: &mut Terminal, node: TangentNode, known_clear: bool) {
        if let Some((cost, _)) = self.tangent_to(node, stop.at) {
            let least_cost = (cost as f32).next_down();
            stop.edges.push(TerminalEdge { node, least_cost, known_clear });
        }
    }

    /// Adds the tangents from every corner in sight of `stop`, which `place` locates in `mesh`.
    pub fn terminal_edges_in_mesh(
        &self,
        mesh: &Mesh,
        stop: &mut Terminal,
        place: Location,
        scratch: &mut SightScratch,
    ) {
        let (at, known_clear) = (stop.at, self.corners.sight_is_proof() && place.is_interior);
        let mut observer = |vertex: u32| {
            for node in self.corners.at(vertex).flat_map(TangentNode::both) {
                self.add_terminal_edge(stop, node, known_clear);
            }
        };
        mesh.expand_from_point(at, place.triangle, &mut scratch.cones, &mut observer);
    }

    /// Adds the tangents to `stop` that a mesh knows nothing of.
    #[inline]
    pub fn wide_terminal_edges(&self, stop: &mut Terminal) {
        for &vertex in &self.corners.wide {
            let from = Pivot::stop(stop.at);
            let add = |node: TangentNode| self.add_terminal_edge(stop, node.reversed(), false);
            self.corners.each_joined(from, vertex, |_| true, add);
        }
    }

    /// Adds the tangents to `stop` that a sweep finds.
    pub fn swept_terminal_edges(&self, stop: &mut Terminal, scratch: &mut SightScratch) {
        scratch.horizon.sweep(self.map, &self.corners, Fan::of_stop(stop.at), |node| {
            self.add_terminal_edge(stop, node.reversed(), false);
        });
    }

    /// The edges out of `node`.
    #[inline]
    pub fn adjacency(&self, node: TangentNode, scratch: &mut SightScratch) -> &Adjacency {
        self.adjacencies[node.index()].get_or_init(|| self.expand(node, scratch, |_, _, _| {}))
    }

    /// The mesh, if the edges of `node` come from it.
    pub fn mesh_for(&self, node: TangentNode) -> Option<&Mesh> {
        self.mesh.as_ref().filter(|_| !self.corners.of(node).is_wide)
    }

    /// Works out the adjacency of `node`, and tells `enter` each triangle and cone that it looks
    /// into.
    pub fn expand(
        &self,
        node: TangentNode,
        scratch: &mut SightScratch,
        enter: impl FnMut(u32, u32, u32),
    ) -> Adjacency {
        let corner = self.corners.of(node);
        let mut edges = Vec::new();
        if let Some(mesh) = self.mesh_for(node) {
            edges = self.edges_in_mesh(mesh, node, &mut scratch.cones, enter);
            if self.has_wide_corners() {
                self.add_wide_edges(node, &mut edges);
            }
        } else {
            let fan = Fan::of_node(&self.corners, node);
            scratch
                .horizon
                .sweep(self.map, &self.corners, fan, |to| edges.extend(self.edge(node, to)));
        }
        if corner.is_quarter {
            edges.push(self.edge_to_next_quarter(node));
        }
        edges.sort_unstable_by(|a, b| b.leave.total_cmp(&a.leave));
        let mut blocked = Vec::new();
        blocking::each_blocked(self.map, corner, |spoke| {
            let sine = corner.turn_sine(node, spoke.left() * node.turn());
            blocked.extend(sine.map(|sine| self.angle(corner, node, sine)));
        });
        Adjacency { edges: edges.into(), blocked_angles: blocked.into() }
    }

    /// Completes the `edges` that the mesh gave for `node`.
    fn add_wide_edges(&self, node: TangentNode, edges: &mut Vec<TangentEdge>) {
        let (corners, corner) = (&self.corners, self.corners.of(node));
        edges.retain(|edge| !corners.of(edge.to).is_wide);
        if corners.exact_sight {
            let discs = corners.wide.iter().map(|&it| &corners.all[corners.at(it).start as usize]);
            edges.retain(|edge| {
                let gap_m =
                    |at: Point| at.distance(at.nearest_on(corner.at, corners.of(edge.to).at));
                discs.clone().all(|disc| gap_m(disc.at) >= disc.radius_m - PLANNER_M)
            });
        }
        for &vertex in &corners.wide {
            let leaves = |heading| corner.turn_sine(node, heading).is_some();
            let add = |to| edges.extend(self.edge(node, to));
            corners.each_joined(corner.pivot(node), vertex, leaves, add);
        }
    }

    fn edges_in_mesh(
        &self,
        mesh: &Mesh,
        node: TangentNode,
        cones: &mut Vec<ViewCone>,
        enter: impl FnMut(u32, u32, u32),
    ) -> Vec<TangentEdge> {
        let corner = self.corners.of(node);
        let [one, other] = self.corners.segments[node.corner()];
        let turn = node.turn();
        let outward = [one.left() * turn, other.left() * turn, corner.middle * -turn];
        let beyond_m = 2.0 * corner.radius_m + HAIR_M;
        let mut collector = EdgeCollector {
            graph: self,
            node,
            corner,
            outward,
            beyond_m,
            edges: Vec::new(),
            enter,
        };
        let is_open = |left: Point, right: Point| {
            let between = left.lerp(right, 0.5) - corner.at;
            !mesh.sealed || one.cross(between) <= 0.0 || between.cross(other) <= 0.0
        };
        mesh.expand_from_vertex(corner.vertex, is_open, cones, &mut collector);
        collector.edges
    }

    /// The tangent from `from` to `to`, if both turns take in its heading.
    #[inline(always)]
    fn edge(&self, from: TangentNode, to: TangentNode) -> Option<TangentEdge> {
        self.edge_between((from, self.corners.of(from)), (to, self.corners.of(to)))
    }

    /// The same, where the nodes' corners are at hand.
    #[inline(always)]
    fn edge_between(
        &self,
        (from, here): (TangentNode, &Corner),
        (to, there): (TangentNode, &Corner),
    ) -> Option<TangentEdge> {
        let shift = there.pivot(to).radius - here.pivot(from).radius;
        // Most candidates turn the wrong way, which shows without a square root.
        if shift == 0.0 && to.turn() * there.middle.dot(there.at - here.at) < -1e-3 {
            return None;
        }
        let (heading, length) = tangent(here.at, there.at, shift)?;
        let (leave, arrive) = (here.turn_sine(from, heading)?, there.turn_sine(to, heading)?);
        let is_seen_clear = self.corners.exact_sight && !here.is_wide && !there.is_wide;
        Some(TangentEdge {
            cost: self.leg_cost(heading, length),
            to,
            leave: self.angle(here, from, leave),
            arrive: self.angle(there, to, arrive),
            status: AtomicU8::new(if is_seen_clear { CLEAR } else { UNTESTED }),
        })
    }

    /// An edge of no length. It leaves after every blocked angle, and arrives before them all.
    fn edge_to_next_quarter(&self, from: TangentNode) -> TangentEdge {
        let to = self.corners.next_quarter(from);
        let (here, there) = (self.corners.of(from), self.corners.of(to));
        TangentEdge {
            cost: 0.0,
            to,
            leave: self.angle(here, from, here.half_turn).next_up(),
            arrive: self.angle(there, to, -there.half_turn).next_down(),
            status: AtomicU8::new(CLEAR),
        }
    }
}

impl<F: FnMut(u32)> Observer for F {
    fn see(&mut self, vertex: u32) {
        self(vertex);
    }
}

/// Gathers the edges of one node from an expansion.
struct EdgeCollector<'a, F> {
    graph: &'a TangentGraph<'a>,
    node: TangentNode,
    corner: &'a Corner,
    /// No edge leads to a corner more than `beyond_m` along one of these directions.
    outward: [Point; 3],
    beyond_m: f64,
    edges: Vec<TangentEdge>,
    enter: F,
}

impl<F: FnMut(u32, u32, u32)> Observer for EdgeCollector<'_, F> {
    #[inline]
    fn cares(&self, left: Point, right: Point) -> bool {
        let at = self.corner.at;
        let beyond = |out: &Point| out.dot(left - at).min(out.dot(right - at)) > self.beyond_m;
        !self.outward.iter().any(beyond)
    }

    #[inline]
    fn enter(&mut self, triangle: u32, left: u32, right: u32) {
        (self.enter)(triangle, left, right);
    }

    #[inline]
    fn see(&mut self, vertex: u32) {
        let (graph, from) = (self.graph, (self.node, self.corner));
        for corner in graph.corners.at(vertex) {
            let there = &graph.corners.all[corner as usize];
            for to in TangentNode::both(corner) {
                if let Some(edge) = graph.edge_between(from, (to, there)) {
                    self.edges.push(edge);
                }
            }
        }
    }
}
