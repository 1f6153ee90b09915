//! The tangent graph (Liu and Arimoto 1992), worked out lazily where a search goes.
//!
//! If a tangent between two margin circles keeps the margin, the line between their corners lies
//! inside the strip that it keeps free. So plain sight between corners finds every tangent for any
//! margin, and no zone is ever buffered or merged.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use wideberth_core::Point;
use wideberth_core::tolerance::{HAIR_M, PLANNER_M};

use super::corner::{Corners, TangentNode, tangent};
use super::mesh::{Location, Mesh, Observer, ViewCone};

use crate::{Failure, ObstacleMap};

pub(super) struct TangentGraph<'a> {
    pub map: &'a ObstacleMap<'a>,
    pub mesh: Mesh,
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
/// turn. At margin 0, where only their order matters, their sines stand for them.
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
        let mesh = Mesh::new(map)?;
        let corners = Corners::new(&mesh, map.margin_m());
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

    /// The most that a margin's width can cost.
    pub fn margin_cost(&self) -> f64 {
        self.map.margin_m() * (1.0 + self.drift.length_squared()).sqrt()
    }

    #[inline]
    pub fn pivot(&self, node: TangentNode) -> Pivot {
        Pivot { centre: self.corners.of(node).at, radius: node.turn() * self.map.margin_m() }
    }

    #[inline]
    fn angle(&self, sine: f64) -> f32 {
        if self.map.margin_m() > 0.0 { sine.clamp(-1.0, 1.0).asin() as f32 } else { sine as f32 }
    }

    /// Whether the tangent from `from` to `to` keeps the margin.
    pub fn is_clear(&self, from: Pivot, to: Pivot) -> bool {
        let heading = from.heading(to);
        self.map.is_clear(from.touch(heading), to.touch(heading))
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
        let (heading, length) = tangent(corner.at, stop, -self.pivot(node).radius)?;
        Some((self.leg_cost(heading, length), self.angle(corner.turn_sine(node, heading)?)))
    }

    /// Adds the tangents from every corner in sight of `stop`, which `place` locates.
    pub fn terminal_edges(&self, stop: &mut Terminal, place: Location, stack: &mut Vec<ViewCone>) {
        let known_clear = self.corners.exact_sight && place.is_interior;
        let mut observer = |vertex: u32| {
            for node in self.corners.at(vertex).flat_map(TangentNode::both) {
                if let Some((cost, _)) = self.tangent_to(node, stop.at) {
                    let least_cost = (cost as f32).next_down();
                    stop.edges.push(TerminalEdge { node, least_cost, known_clear });
                }
            }
        };
        self.mesh.expand_from_point(stop.at, place.triangle, stack, &mut observer);
    }

    /// The edges out of `node`.
    #[inline]
    pub fn adjacency(&self, node: TangentNode, stack: &mut Vec<ViewCone>) -> &Adjacency {
        self.adjacencies[node.index()].get_or_init(|| self.expand(node, stack, |_, _, _| {}))
    }

    /// Works out the adjacency of `node`, and tells `enter` each triangle and cone that it looks
    /// into.
    pub fn expand(
        &self,
        node: TangentNode,
        stack: &mut Vec<ViewCone>,
        enter: impl FnMut(u32, u32, u32),
    ) -> Adjacency {
        let corner = self.corners.of(node);
        let [one, other] = self.corners.segments[node.corner()];
        let turn = node.turn();
        let outward = [one.left() * turn, other.left() * turn, corner.middle * -turn];
        let beyond_m = 2.0 * self.map.margin_m() + HAIR_M;
        let mut collector =
            EdgeCollector { graph: self, node, outward, beyond_m, edges: Vec::new(), enter };
        let is_open = |left: Point, right: Point| {
            let between = left.lerp(right, 0.5) - corner.at;
            !self.mesh.sealed || one.cross(between) <= 0.0 || between.cross(other) <= 0.0
        };
        self.mesh.expand_from_vertex(corner.vertex, is_open, stack, &mut collector);
        collector.edges.sort_unstable_by(|a, b| b.leave.total_cmp(&a.leave));
        Adjacency { edges: collector.edges.into(), blocked_angles: self.blocked_angles(node) }
    }

    /// A segment blocks one arc of the circle, about the direction in which it is nearest. So
    /// between two clear tangents the circle is clear unless one of those directions lies between
    /// them.
    fn blocked_angles(&self, node: TangentNode) -> Box<[f32]> {
        let corner = self.corners.of(node);
        let mut blocked = Vec::new();
        let reach_m = 2.0 * (self.map.margin_m() - PLANNER_M);
        self.map.any_segment_within(corner.at, corner.at, reach_m, |segment| {
            let towards = corner.at.nearest_on(segment.a, segment.b) - corner.at;
            if towards.length_squared() > PLANNER_M * PLANNER_M {
                let heading = towards.unit().left() * node.turn();
                blocked.extend(corner.turn_sine(node, heading).map(|sine| self.angle(sine)));
            }
            false
        });
        blocked.into()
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
    /// No edge leads to a corner more than `beyond_m` along one of these directions.
    outward: [Point; 3],
    beyond_m: f64,
    edges: Vec<TangentEdge>,
    enter: F,
}

impl<F: FnMut(u32, u32, u32)> Observer for EdgeCollector<'_, F> {
    #[inline]
    fn cares(&self, left: Point, right: Point) -> bool {
        let at = self.graph.corners.of(self.node).at;
        let beyond = |out: &Point| out.dot(left - at).min(out.dot(right - at)) > self.beyond_m;
        !self.outward.iter().any(beyond)
    }

    #[inline]
    fn enter(&mut self, triangle: u32, left: u32, right: u32) {
        (self.enter)(triangle, left, right);
    }

    #[inline]
    fn see(&mut self, vertex: u32) {
        let (graph, node) = (self.graph, self.node);
        let (from, corner) = (graph.pivot(node), graph.corners.of(node));
        let status = if graph.corners.exact_sight { CLEAR } else { UNTESTED };
        for to in graph.corners.at(vertex).flat_map(TangentNode::both) {
            let pivot = graph.pivot(to);
            // Most candidates turn the wrong way, which shows without a square root.
            if from.radius == pivot.radius
                && to.turn() * graph.corners.of(to).middle.dot(pivot.centre - from.centre) < -1e-3
            {
                continue;
            }
            if let Some((heading, length)) =
                tangent(from.centre, pivot.centre, pivot.radius - from.radius)
                && let Some(leave) = corner.turn_sine(node, heading)
                && let Some(arrive) = graph.corners.of(to).turn_sine(to, heading)
            {
                self.edges.push(TangentEdge {
                    cost: graph.leg_cost(heading, length),
                    to,
                    leave: graph.angle(leave),
                    arrive: graph.angle(arrive),
                    status: AtomicU8::new(status),
                });
            }
        }
    }
}
