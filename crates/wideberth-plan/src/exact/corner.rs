//! The nodes of the tangent graph: convex corners, and the bitangents between their circles.
//!
//! With a margin, a route bends on a circle of that radius about a corner. At margin 0 the circle
//! is the corner itself, and the same formulas hold.

use wideberth_core::tolerance::{HAIR_M, heading_sine};
use wideberth_core::{Point, polygon};

use super::mesh::Mesh;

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
    half_turn: f64,
    pub vertex: u32,
}

impl Corner {
    /// How far through its turn `node` is on `heading`, as a sine that is 0 halfway. There is none
    /// if that heading would graze the corner's segments from inside.
    #[inline]
    pub fn turn_sine(&self, node: TangentNode, heading: Point) -> Option<f64> {
        let sine = self.middle.cross(heading);
        (sine.abs() <= self.half_turn && node.turn() * self.middle.dot(heading) >= -1e-9)
            .then_some(sine)
    }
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

/// The corners of a mesh, in order of their vertices.
pub(super) struct Corners {
    pub all: Vec<Corner>,
    /// The directions of each corner's two segments; the wedge runs anticlockwise between them.
    pub segments: Vec<[Point; 2]>,
    /// Whether the segments are rings that touch nowhere and the margin is 0. A line of sight from
    /// a corner is then a clear leg.
    pub exact_sight: bool,
    first: Vec<u32>,
}

impl Corners {
    pub fn new(mesh: &Mesh, margin_m: f64) -> Self {
        // Each segment at each of its ends: the vertex, the other end, and whether the segment ends
        // here.
        let mut ends: Vec<(u32, bool, u32)> =
            mesh.segment_ends.iter().flat_map(|&[a, b]| [(a, false, b), (b, true, a)]).collect();
        ends.sort_unstable();
        let by_vertex = || ends.chunk_by(|a, b| a.0 == b.0);
        let exact_sight = margin_m == 0.0 && mesh.sealed && by_vertex().all(|ends| ends.len() == 2);

        let mut corners =
            Self { all: Vec::new(), segments: Vec::new(), exact_sight, first: Vec::new() };
        let mut neighbours = Vec::new();
        for ends in by_vertex() {
            let vertex = ends[0].0;
            let at = mesh.point(vertex);
            corners.first.resize(vertex as usize + 1, corners.all.len() as u32);
            neighbours.clear();
            neighbours.extend(ends.iter().map(|end| mesh.point(end.2)));
            let mut add = |one: Point, other: Point| {
                let (one, other) = ((one - at).unit(), (other - at).unit());
                let middle = ((one - other) - (one + other).left()).unit();
                let half_turn = middle.cross(one) + heading_sine(margin_m);
                corners.all.push(Corner { at, middle, half_turn, vertex });
                corners.segments.push([one, other]);
            };
            if exact_sight {
                if neighbours[1].side_of(at, neighbours[0]) >= 0.0 {
                    add(neighbours[0], neighbours[1]);
                }
                continue;
            }
            sort_round(at, &mut neighbours);
            if let [only] = neighbours[..] {
                add(only, only);
                continue;
            }
            for (one, next) in polygon::edges(&neighbours) {
                let gap = next.side_of(at, one);
                // A margin must clear every segment here. Without one, a route can slip between two
                // zones that only touch, so each wedge counts by itself.
                if margin_m > 0.0 && gap <= 0.0 {
                    add(next, one);
                } else if margin_m == 0.0 && gap >= 0.0 {
                    add(one, next);
                }
            }
        }
        corners.first.resize(mesh.points.len() + 1, corners.all.len() as u32);
        corners
    }

    /// The corners at `vertex`.
    #[inline]
    pub fn at(&self, vertex: u32) -> std::ops::Range<u32> {
        self.first[vertex as usize]..self.first[vertex as usize + 1]
    }

    #[inline]
    pub fn of(&self, node: TangentNode) -> &Corner {
        &self.all[node.corner()]
    }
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
