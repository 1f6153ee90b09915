//! The tangent graph (Liu and Arimoto 1992), worked out lazily where a search goes.
//!
//! If a tangent between two circles of the least margin is clear, the line between their corners
//! lies inside the strip that it keeps free. So plain sight in a mesh finds every such tangent, and
//! no zone is ever buffered or merged. The tangents of wider circles come from a sweep.

use std::sync::OnceLock;

use wideberth_core::Point;
use wideberth_core::tolerance::{HAIR_M, PLANNER_M};

use super::blocking;
use super::corner::{Corner, Corners, TangentNode, tangent};
use super::coverage::Coverage;
use super::expansion::{Expansion, Field, Sighting};
use super::horizon::{Fan, Horizon};
use super::mesh::{Location, Mesh, Sector};
use super::regions::Regions;
use super::triangulate::number_ends;
use super::verdict::Verdict;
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
    pub expansion: Expansion,
    horizon: Horizon,
}

pub(super) struct TangentGraph<'a> {
    pub map: &'a ObstacleMap<'a>,
    /// Without it, all tangents come from sweeps.
    pub mesh: Option<Mesh>,
    pub regions: Regions,
    pub corners: Corners,
    /// The time of a leg in a steady wind is a term that only its ends fix, plus its length in a
    /// metric that this vector stretches.
    drift: Point,
    pub adjacencies: Vec<OnceLock<Adjacency>>,
    /// Whether each corner has room.
    rooms: Vec<Verdict>,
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
    is_clear: Verdict,
}

impl TangentEdge {
    /// The same tangent flown the other way, given that this one leaves `from`.
    #[inline]
    pub fn reversed(&self, from: TangentNode) -> Self {
        Self {
            cost: self.cost,
            to: from.reversed(),
            leave: -self.arrive,
            arrive: -self.leave,
            is_clear: self.known_clear().into(),
        }
    }

    /// Whether the edge keeps the margin, if that has been tested.
    #[inline]
    pub fn known_clear(&self) -> Option<bool> {
        self.is_clear.known()
    }
}

/// Which of its tangents a node looks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Looking {
    AllRound,
    /// At least those to corners further north. Every other is one of these from its far end.
    North,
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
        let (mesh, regions, corners) =
            if wide <= MOST_WIDE_IN_MESH.min(map.segments().len() / SEGMENTS_PER_WIDE) {
                let mesh = Mesh::new(map, vertices, &ends)?;
                let regions = Regions::new(map, &mesh);
                let solid = regions.knows_solid.then_some((&mesh, &regions));
                let corners = Corners::new(map, &mesh.points, &ends, solid);
                (Some(mesh), regions, corners)
            } else {
                (None, Regions::default(), Corners::new(map, &vertices.points, &ends, None))
            };
        let wind = map.obstacles().wind;
        let drift = wind / (1.0 - wind.length_squared()).sqrt();
        let adjacencies = (0..2 * corners.all.len()).map(|_| OnceLock::new()).collect();
        let rooms = corners.all.iter().map(|_| Verdict::default()).collect();
        Ok(Self { map, mesh, regions, corners, drift, adjacencies, rooms })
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
        edge.is_clear.get_or(|| {
            self.has_room(edge.to.corner()) && self.is_clear(self.pivot(from), self.pivot(edge.to))
        })
    }

    /// False only if no route can bend at `corner`. In a town, a margin buries most corners.
    #[inline]
    pub fn has_room(&self, corner: usize) -> bool {
        let own = &self.corners.all[corner];
        own.radius_m == 0.0 || self.rooms[corner].get_or(|| blocking::has_room(self.map, own))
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
        let margin_m = self.map.least_margin_m();
        let wants = |seen: &Sighting| self.corners.may_graze(seen.vertex, seen.offset, margin_m);
        for seen in scratch.expansion.seen_from(mesh, (at, place), wants) {
            for place in self.corners.at(seen.vertex) {
                let corner = &self.corners.all[place as usize];
                if corner.is_wide {
                    continue;
                }
                for side in corner.sides_for(-seen.offset, corner.radius_m) {
                    self.add_terminal_edge(stop, TangentNode(2 * place + side), known_clear);
                }
            }
        }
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
        self.adjacencies[node.index()].get_or_init(|| {
            let mut edges = Vec::new();
            let keep = |_, edge| edges.push(edge);
            self.each_tangent(&[node], Looking::AllRound, scratch, None, keep);
            self.adjacency_of(node, edges)
        })
    }

    /// The mesh, if the edges of `node` come from it.
    pub fn mesh_for(&self, node: TangentNode) -> Option<&Mesh> {
        self.mesh.as_ref().filter(|_| !self.corners.of(node).is_wide)
    }

    /// The adjacency of `node`, which has these tangents.
    pub fn adjacency_of(&self, node: TangentNode, mut edges: Vec<TangentEdge>) -> Adjacency {
        let corner = self.corners.of(node);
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

    /// Gives `keep` the tangents out of `nodes` that may be clear. What they see of a `coverage` is left
    /// in the scratch.
    pub fn each_tangent(
        &self,
        nodes: &[TangentNode],
        looking: Looking,
        scratch: &mut SightScratch,
        coverage: Option<&Coverage>,
        mut keep: impl FnMut(TangentNode, TangentEdge),
    ) {
        let SightScratch { expansion, horizon } = scratch;
        let reach = if coverage.is_some() { Looking::AllRound } else { looking };
        expansion.clear();
        for &node in nodes {
            let add = |to| self.edge(node, to).into_iter().for_each(|edge| keep(node, edge));
            let Some(mesh) = self.mesh_for(node) else {
                horizon.sweep(self.map, &self.corners, Fan::of_node(&self.corners, node), add);
                continue;
            };
            self.each_wide_joined(node, add);
            let (field, is_open) = (self.field(mesh, node, reach), self.openings(mesh, node));
            expansion.look_from(
                mesh,
                (node, self.corners.of(node).vertex),
                field,
                is_open,
                coverage,
            );
        }
        let Some(mesh) = &self.mesh else { return };
        let shift_m = 2.0 * self.map.least_margin_m();
        let least_y = if looking == Looking::AllRound { f64::NEG_INFINITY } else { 0.0 };
        let wants = |seen: &Sighting| {
            (seen.offset.y >= least_y) & self.corners.may_graze(seen.vertex, seen.offset, shift_m)
        };
        for (node, seen) in expansion.seen_in_fields(mesh, coverage, wants) {
            let from = (node, self.corners.of(node));
            for place in self.corners.at(seen.vertex) {
                let there = &self.corners.all[place as usize];
                for side in there.sides_for(seen.offset, 2.0 * there.radius_m) {
                    if !there.is_wide
                        && let Some(edge) =
                            self.edge_between(from, (TangentNode(2 * place + side), there))
                        && !self.meets_disc(from.1.at, there.at)
                    {
                        keep(node, edge);
                    }
                }
            }
        }
    }

    /// Calls `see` on each wide node that has a tangent from `node`.
    #[inline]
    fn each_wide_joined(&self, node: TangentNode, mut see: impl FnMut(TangentNode)) {
        let corner = self.corners.of(node);
        for &vertex in &self.corners.wide {
            let leaves = |heading| corner.turn_sine(node, heading).is_some();
            self.corners.each_joined(corner.pivot(node), vertex, leaves, &mut see);
        }
    }

    /// Whether a line of sight that would count as clear goes through a disc.
    #[inline]
    fn meets_disc(&self, a: Point, b: Point) -> bool {
        let corners = &self.corners;
        let mut discs = corners.wide.iter().map(|&it| &corners.all[corners.at(it).start as usize]);
        let gap_m = |at: Point| at.distance(at.nearest_on(a, b));
        corners.exact_sight && discs.any(|disc| gap_m(disc.at) < disc.radius_m - PLANNER_M)
    }

    /// Where the corners lie that `node` can have a tangent to.
    #[inline]
    fn field(&self, mesh: &Mesh, node: TangentNode, looking: Looking) -> Field {
        let (corner, turn) = (self.corners.of(node), node.turn());
        let [one, other] = self.corners.segments[node.corner()];
        let beyond_m = 2.0 * corner.radius_m + HAIR_M;
        let south_m = if looking == Looking::North { 0.0 } else { f64::INFINITY };
        let limits = [
            (one.left() * turn, beyond_m),
            (other.left() * turn, beyond_m),
            (corner.middle * -turn, beyond_m),
            (Point::new(0.0, -1.0), south_m),
        ];
        Field::within(limits, mesh.size_m)
    }

    /// A test for the triangles round `node` that lie outside its zone.
    #[inline]
    fn openings(&self, mesh: &Mesh, node: TangentNode) -> impl Fn(&Sector) -> bool {
        let (at, [one, other]) = (self.corners.of(node).at, self.corners.segments[node.corner()]);
        move |sector| {
            if self.regions.knows_solid {
                return !self.regions.is_solid(sector.triangle);
            }
            let between = mesh.point(sector.left).lerp(mesh.point(sector.right), 0.5) - at;
            !mesh.sealed || one.cross(between) <= 0.0 || between.cross(other) <= 0.0
        }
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
        let (heading, length) = tangent(here.at, there.at, shift)?;
        let (leave, arrive) = (here.turn_sine(from, heading)?, there.turn_sine(to, heading)?);
        let is_seen_clear = self.corners.exact_sight && !here.is_wide && !there.is_wide;
        Some(TangentEdge {
            cost: self.leg_cost(heading, length),
            to,
            leave: self.angle(here, from, leave),
            arrive: self.angle(there, to, arrive),
            is_clear: is_seen_clear.then_some(true).into(),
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
            is_clear: Some(true).into(),
        }
    }
}
