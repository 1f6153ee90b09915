//! The nodes of the tangent graph: convex corners, and the bitangents between their circles.
//!
//! With a margin, a route bends on a circle of that radius about a corner. At margin 0 the circle
//! is the corner itself, and the same formulas hold. A round zone is the four corners of a square of
//! no size, whose radius is the zone's and its margin together.

use std::ops::Range;

use wideberth_core::tolerance::{HAIR_M, PLANNER_M, heading_sine};
use wideberth_core::{Point, polygon};

use super::graph::Pivot;
use super::mesh::Mesh;
use super::regions::Regions;
use crate::ObstacleMap;

/// A corner with the side on which it is passed: `2 * corner` keeps it on the left, and
/// `2 * corner + 1` on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TangentNode(pub u32);

impl TangentNode {
    pub fn both(corner: u32) -> [Self; 2] {
        [Self(2 * corner), Self(2 * corner + 1)]
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn corner(self) -> usize {
        self.index() / 2
    }

    /// 1 where the route turns left, and -1 where it turns right.
    #[inline]
    pub fn turn(self) -> f64 {
        1.0 - f64::from(self.0 % 2 * 2)
    }

    /// The same bend, flown the other way.
    #[inline]
    pub fn reversed(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A wedge of at most 180° between two segments.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub at: Point,
    /// The heading halfway through the widest left turn round it.
    pub middle: Point,
    /// The sine of half that turn, and a little to spare.
    pub half_turn: f64,
    /// The radius on which a route bends here.
    pub radius_m: f64,
    pub vertex: u32,
    /// Whether it is a quarter of a disc. The quarters come in anticlockwise order.
    pub is_quarter: bool,
    /// Whether it is a quarter, or has more than the map's least margin. Plain sight says nothing of
    /// the tangents to such a corner.
    pub is_wide: bool,
}

impl Corner {
    /// The circle on which `node` passes this corner.
    #[inline]
    pub fn pivot(&self, node: TangentNode) -> Pivot {
        Pivot { centre: self.at, radius: node.turn() * self.radius_m }
    }

    /// The sides of this corner that a tangent may touch, if its heading is that of `apart` but for a
    /// sideways `shift_m`. Most corners in sight have none, which shows without a square root.
    #[inline]
    pub fn sides_for(&self, apart: Point, shift_m: f64) -> Range<u32> {
        let (slack_m, along_m) = (slack_m(shift_m), self.middle.dot(apart));
        let (is_ahead, is_behind) = (along_m > slack_m + 1e-3, along_m < -slack_m - 1e-3);
        u32::from(is_behind)..u32::from(self.grazes(apart, shift_m)) * (2 - u32::from(is_ahead))
    }

    #[inline]
    fn grazes(&self, apart: Point, shift_m: f64) -> bool {
        let excess_m = self.middle.cross(apart).abs() - slack_m(shift_m);
        excess_m * excess_m.abs() <= self.half_turn.powi(2) * apart.length_squared()
    }

    /// How far through its turn `node` is on `heading`, as a sine that is 0 halfway. There is none
    /// if that heading would graze the corner's segments from inside.
    #[inline]
    pub fn turn_sine(&self, node: TangentNode, heading: Point) -> Option<f64> {
        let sine = self.middle.cross(heading);
        (sine.abs() <= self.half_turn && node.turn() * self.middle.dot(heading) >= -1e-9)
            .then_some(sine)
    }
}

/// More than a sideways shift of `shift_m` can move the far end of a tangent.
#[inline]
fn slack_m(shift_m: f64) -> f64 {
    1.5 * shift_m + HAIR_M
}

/// The heading and length of the line that leaves a circle about `from` and joins one about `to`,
/// where `shift` is the second's signed radius less the first's (positive for a left turn).
#[inline]
pub(super) fn tangent(from: Point, to: Point, shift: f64) -> Option<(Point, f64)> {
    let apart = to - from;
    let squared = apart.length_squared();
    if shift == 0.0 {
        let length = squared.sqrt();
        return (length > 0.0).then(|| (apart * (1.0 / length), length));
    }
    let length_squared = squared - shift * shift;
    // A stop that lies on its margin may fall short of the circle by a rounding error.
    if squared == 0.0 || length_squared < -shift.abs() * HAIR_M {
        return None;
    }
    let length = length_squared.max(0.0).sqrt();
    Some(((apart * length - apart.left() * shift) * (1.0 / squared), length))
}

/// The corners of a map, in order of their vertices.
pub(super) struct Corners {
    pub all: Vec<Corner>,
    /// The directions of each corner's two segments; the wedge runs anticlockwise between them.
    pub segments: Vec<[Point; 2]>,
    /// Whether a line of sight from a corner is clear of the polygons.
    pub exact_sight: bool,
    /// The vertices that have wide corners.
    pub wide: Vec<u32>,
    /// If any corner is wide, the ends of each segment that have corners. A vertex comes only once,
    /// with a segment of its radius.
    pub owned: Vec<[Option<u32>; 2]>,
    first: Vec<u32>,
}

/// The directions of the sides that meet at a square's corners, anticlockwise.
const SQUARE: [Point; 4] =
    [Point::new(1.0, 0.0), Point::new(0.0, 1.0), Point::new(-1.0, 0.0), Point::new(0.0, -1.0)];

impl Corners {
    /// The corners of the segments of `map`, whose `ends` are among `points`. Where the `solid` parts
    /// of a mesh are known, they are the corners of those.
    pub fn new(
        map: &ObstacleMap,
        points: &[Point],
        ends: &[[u32; 2]],
        solid: Option<(&Mesh, &Regions)>,
    ) -> Self {
        let mut radii = vec![0.0; points.len()];
        for (segment, ends) in map.segments().iter().zip(ends) {
            for &end in ends {
                radii[end as usize] = segment.reach_m.max(radii[end as usize]);
            }
        }
        let mut corners = Self {
            all: Vec::with_capacity(ends.len()),
            segments: Vec::with_capacity(ends.len()),
            exact_sight: solid.is_some_and(|(_, regions)| regions.has_plain_walls),
            wide: Vec::new(),
            owned: Vec::new(),
            first: Vec::with_capacity(points.len() + 1),
        };
        let site = |vertex: u32, is_quarter: bool| Corner {
            at: points[vertex as usize],
            middle: Point::default(),
            half_turn: 0.0,
            radius_m: radii[vertex as usize],
            vertex,
            is_quarter,
            is_wide: is_quarter || radii[vertex as usize] > map.least_margin_m(),
        };
        match solid {
            Some((mesh, regions)) => {
                let mut sectors = Vec::new();
                for vertex in 0..mesh.end_count as u32 {
                    let site = site(vertex, radii[vertex as usize] > 0.0);
                    corners.first.push(corners.all.len() as u32);
                    sectors.clear();
                    sectors.extend(mesh.sectors(vertex));
                    corners.add_solid_wedges(site, mesh, regions.wedges(&sectors));
                }
            }
            None => {
                let mut neighbours = Vec::new();
                for spokes in spokes(map, ends, &radii).chunk_by(|a, b| a.0 == b.0) {
                    let vertex = spokes[0].0;
                    corners.first.resize(vertex as usize + 1, corners.all.len() as u32);
                    neighbours.clear();
                    let others = spokes.iter().filter(|spoke| spoke.1 != vertex);
                    neighbours.extend(others.map(|spoke| points[spoke.1 as usize]));
                    corners.add_wedges(site(vertex, neighbours.is_empty()), &mut neighbours);
                }
            }
        }
        corners.first.resize(points.len() + 1, corners.all.len() as u32);
        if !corners.wide.is_empty() {
            corners.assign_vertices(map, ends, radii);
        }
        corners
    }

    /// Adds those of the `wedges` at the vertex of `site` that are convex.
    #[inline]
    fn add_solid_wedges(
        &mut self,
        site: Corner,
        mesh: &Mesh,
        wedges: impl Iterator<Item = [u32; 2]>,
    ) {
        if site.is_quarter {
            return self.add_quarters(site);
        }
        for ends in wedges {
            let [one, other] = ends.map(|end| mesh.point(end));
            if other.side_of(site.at, one) >= 0.0 {
                // A crossing is rounded, so the way to it is not quite that of its segment.
                let crossings = ends.into_iter().filter(|&end| end as usize >= mesh.end_count);
                let half_turn = crossings.map(|end| PLANNER_M / site.at.distance(mesh.point(end)));
                let site = Corner { half_turn: half_turn.sum::<f64>().min(1e-3), ..site };
                self.add(site, (one - site.at).unit(), (other - site.at).unit());
            }
        }
    }

    fn add_quarters(&mut self, site: Corner) {
        polygon::edges(&SQUARE).for_each(|(one, other)| self.add(site, one, other));
    }

    /// Adds the corners at the vertex of `site`, whose segments lead to `neighbours`.
    #[inline]
    fn add_wedges(&mut self, site: Corner, neighbours: &mut Vec<Point>) {
        if site.is_quarter {
            return self.add_quarters(site);
        }
        let at = site.at;
        let mut add =
            |one: Point, other: Point| self.add(site, (one - at).unit(), (other - at).unit());
        sort_round(at, neighbours);
        if let [only] = neighbours[..] {
            return add(only, only);
        }
        for (one, next) in polygon::edges(neighbours) {
            let gap = next.side_of(at, one);
            // A margin must clear every segment here. Without one, a route can slip between two
            // zones that only touch, so each wedge counts by itself.
            if site.radius_m > 0.0 && gap <= 0.0 {
                add(next, one);
            } else if site.radius_m == 0.0 && gap >= 0.0 {
                add(one, next);
            }
        }
    }

    /// Adds the wedge that runs anticlockwise from the direction `one` to `other`.
    #[inline]
    fn add(&mut self, site: Corner, one: Point, other: Point) {
        if site.is_wide && self.wide.last() != Some(&site.vertex) {
            self.wide.push(site.vertex);
        }
        let middle = ((one - other) - (one + other).left()).unit();
        let half_turn = site.half_turn + middle.cross(one) + heading_sine(site.radius_m);
        self.all.push(Corner { middle, half_turn, ..site });
        self.segments.push([one, other]);
    }

    fn assign_vertices(&mut self, map: &ObstacleMap, ends: &[[u32; 2]], radii: Vec<f64>) {
        let mut unowned: Vec<Option<f64>> = radii.into_iter().map(Some).collect();
        for (segment, ends) in map.segments().iter().zip(ends) {
            let owned = ends.map(|vertex| {
                unowned[vertex as usize].take_if(|radius_m| *radius_m == segment.reach_m)?;
                (!self.at(vertex).is_empty()).then_some(vertex)
            });
            self.owned.push(owned);
        }
    }

    /// False only if no corner at `vertex` has [`Corner::sides_for`] these arguments. It takes no
    /// branch that is hard to predict.
    #[inline]
    pub fn may_graze(&self, vertex: u32, apart: Point, shift_m: f64) -> bool {
        let Range { start, end } = self.at(vertex);
        let grazes = self.all.get(start as usize).is_some_and(|it| it.grazes(apart, shift_m));
        end - start + u32::from(grazes) > 1
    }

    /// Whether a line of sight is a clear leg, with no disc to test it against.
    #[inline]
    pub fn sight_is_proof(&self) -> bool {
        self.exact_sight && self.wide.is_empty()
    }

    /// Calls `see` on each node at `vertex` that a tangent from `from` joins within its turn, if the
    /// tangent's heading is `wanted`.
    #[inline]
    pub fn each_joined(
        &self,
        from: Pivot,
        vertex: u32,
        wanted: impl Fn(Point) -> bool,
        mut see: impl FnMut(TangentNode),
    ) {
        let here = self.at(vertex);
        for (side, node) in TangentNode::both(here.start).into_iter().enumerate() {
            let pivot = self.of(node).pivot(node);
            let found = tangent(from.centre, pivot.centre, pivot.radius - from.radius);
            let Some((heading, _)) = found.filter(|found| wanted(found.0)) else { continue };
            for node in here.clone().map(|corner| TangentNode::both(corner)[side]) {
                if self.of(node).turn_sine(node, heading).is_some() {
                    see(node);
                }
            }
        }
    }

    /// The quarter that follows the quarter `node` on the way round their disc.
    pub fn next_quarter(&self, node: TangentNode) -> TangentNode {
        let (first, side) = (self.at(self.of(node).vertex).start, node.index() % 2);
        let step = [1, 3][side];
        TangentNode::both(first + (node.corner() as u32 - first + step) % 4)[side]
    }

    /// The heading on which the turn of `node` begins.
    #[inline]
    pub fn first_heading(&self, node: TangentNode) -> Point {
        -self.segments[node.corner()][1 - node.index() % 2]
    }

    /// The corners at `vertex`.
    #[inline]
    pub fn at(&self, vertex: u32) -> Range<u32> {
        self.first[vertex as usize]..self.first[vertex as usize + 1]
    }

    #[inline]
    pub fn of(&self, node: TangentNode) -> &Corner {
        &self.all[node.corner()]
    }
}

/// Each segment at each end where its reach is the greatest, as that vertex and the other, in order.
fn spokes(map: &ObstacleMap, ends: &[[u32; 2]], radii: &[f64]) -> Vec<(u32, u32)> {
    let mut spokes = Vec::with_capacity(2 * ends.len());
    for (segment, &[a, b]) in map.segments().iter().zip(ends) {
        let both = [(a, b), (b, a)].into_iter();
        spokes.extend(both.filter(|spoke| radii[spoke.0 as usize] == segment.reach_m));
    }
    // Rings come nearly in order, which a merge sort makes use of.
    spokes.sort_by_key(|spoke| spoke.0);
    spokes
}

/// Sorts `points` anticlockwise about `centre`, and keeps one for each direction.
fn sort_round(centre: Point, points: &mut Vec<Point>) {
    let lower = |point: &Point| (point.y, point.x) < (centre.y, centre.x);
    let order = |a: &Point, b: &Point| {
        lower(a).cmp(&lower(b)).then((a.side_of(centre, *b) + 0.0).total_cmp(&0.0))
    };
    points.sort_unstable_by(order);
    points.dedup_by(|a, b| order(a, b).is_eq());
}
