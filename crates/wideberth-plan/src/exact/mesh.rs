//! The triangulation of a map's segments, as half-edges, with point location and straight walks.
//!
//! A segment that crosses another may be left out. That lets sight leak and costs time, but hides
//! nothing.

use wideberth_core::Point;

use super::triangulate::triangulate;
use crate::point_set::PointSet;
use crate::triangulation::Triangulation;
use crate::{Failure, ObstacleMap};

/// Side `edge % 3` of triangle `edge / 3`, going anticlockwise.
pub(super) type HalfEdge = u32;

/// The same edge as a side of the triangle beyond it, and whether a segment lies on it.
#[derive(Clone, Copy)]
pub(super) struct Twin(u32);

impl Twin {
    const WALL: u32 = 1 << 31;
    const HULL: Self = Self(u32::MAX);

    /// Whether sight ends here, at a segment or the hull.
    #[inline]
    pub fn is_wall(self) -> bool {
        self.0 & Self::WALL != 0
    }

    #[inline]
    pub fn edge(self) -> HalfEdge {
        self.0 & !Self::WALL
    }

    /// The triangle beyond, except at the hull.
    #[inline]
    pub fn triangle(self) -> Option<u32> {
        (self.0 != Self::HULL.0).then_some(self.edge() / 3)
    }
}

/// What lies ahead on entering a triangle by one of its sides.
#[derive(Clone, Copy)]
pub(super) struct Ahead {
    pub apex: u32,
    pub right: Twin,
    pub left: Twin,
}

/// A triangle's vertices, and the twin of the side that leaves each.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub vertices: [u32; 3],
    pub twins: [Twin; 3],
}

/// One of the triangles round a vertex, as seen from there.
#[derive(Clone, Copy)]
pub(super) struct Sector {
    pub triangle: u32,
    pub right: u32,
    pub left: u32,
    /// Whether a segment leads to `right`.
    pub follows_wall: bool,
    pub far: Twin,
}

pub(super) struct Mesh {
    pub points: Vec<Point>,
    /// How many of the points are ends of segments. The others are the hull's, and crossings.
    pub end_count: usize,
    /// Whether it holds every segment.
    pub sealed: bool,
    /// The diagonal of the hull, in metres.
    pub size_m: f64,
    /// By half-edge.
    pub ahead: Vec<Ahead>,
    /// An edge that leaves each vertex.
    spokes: Vec<HalfEdge>,
    hints: Hints,
}

/// A triangle near the middle of each cell of a grid.
#[derive(Default)]
struct Hints {
    origin: Point,
    cells_per_m: f64,
    side: usize,
    triangles: Vec<u32>,
}

/// A triangle that holds a point.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub triangle: u32,
    /// Whether the point is off the triangle's edges.
    pub is_interior: bool,
}

impl Mesh {
    /// The mesh of the segments of `map`, which join these `ends`. The `vertices` keep their numbers.
    pub fn new(map: &ObstacleMap, vertices: PointSet, ends: &[[u32; 2]]) -> Result<Self, Failure> {
        let end_count = vertices.points.len();
        let (triangulation, sealed) = triangulate(map, vertices, ends)?;
        let (ahead, spokes) = half_edges(&triangulation);
        let points = triangulation.points;
        let (low, high) = Point::extent(points[end_count..].iter().copied());
        let size_m = low.distance(high);
        Ok(Self { points, end_count, sealed, size_m, ahead, spokes, hints: Hints::default() })
    }

    pub fn triangle_count(&self) -> usize {
        self.ahead.len() / 3
    }

    /// Makes [`Self::locate`] quick between `low` and `high`.
    pub fn add_hints(&mut self, low: Point, high: Point) {
        let side = (self.triangle_count() / 3).isqrt().max(1);
        let cell_m = ((high.x - low.x).max(high.y - low.y) / side as f64).max(1e-9);
        let mut triangles = vec![0; side * side];
        let mut last = 0;
        for row in 0..side {
            for step in 0..side {
                let column = if row % 2 == 0 { step } else { side - 1 - step };
                let middle = low + Point::new(column as f64 + 0.5, row as f64 + 0.5) * cell_m;
                last = self.walk_to(last, middle).triangle;
                triangles[row * side + column] = last;
            }
        }
        self.hints = Hints { origin: low, cells_per_m: 1.0 / cell_m, side, triangles };
    }

    /// Finds `point` by a stochastic visibility walk (Devillers, Pion and Teillaud 2002).
    #[inline]
    pub fn locate(&self, point: Point) -> Location {
        let Hints { origin, cells_per_m, side, ref triangles } = self.hints;
        let cell = |metres: f64| ((metres * cells_per_m) as usize).min(side.saturating_sub(1));
        let hint = triangles.get(cell(point.y - origin.y) * side + cell(point.x - origin.x));
        self.walk_to(hint.copied().unwrap_or(0), point)
    }

    fn walk_to(&self, mut triangle: u32, point: Point) -> Location {
        // A walk that always prefers the same side can circle for ever, so the preference varies.
        let mut random_state = triangle;
        loop {
            let sides = self.sides(triangle, point);
            random_state = random_state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let twins = self.face(triangle).twins;
            let is_interior = sides.iter().all(|&side| side > 0.0);
            let order = if random_state >> 31 == 0 { [0, 1, 2] } else { [2, 1, 0] };
            let exit = |side: usize| twins[side].triangle().filter(|_| sides[side] < 0.0);
            match order.into_iter().find_map(exit) {
                Some(next) => triangle = next,
                None => return Location { triangle, is_interior },
            }
        }
    }

    /// Where `point` lies against each side of `triangle`: positive towards the inside.
    #[inline]
    pub fn sides(&self, triangle: u32, point: Point) -> [f64; 3] {
        let [a, b, c] = self.face(triangle).vertices.map(|vertex| self.point(vertex));
        [point.side_of(a, b), point.side_of(b, c), point.side_of(c, a)]
    }

    #[inline]
    pub fn point(&self, vertex: u32) -> Point {
        self.points[vertex as usize]
    }

    #[inline]
    pub fn face(&self, triangle: u32) -> Face {
        let [first, second, third] = self.ahead.as_chunks().0[triangle as usize];
        Face {
            vertices: [second.apex, third.apex, first.apex],
            twins: [second.left, first.right, first.left],
        }
    }

    /// The triangles round the end of a segment, anticlockwise.
    #[inline]
    pub fn sectors(&self, vertex: u32) -> impl Iterator<Item = Sector> {
        let first = self.spokes[vertex as usize];
        let mut next = Some(first);
        std::iter::from_fn(move || {
            let spoke = next?;
            let ahead = self.ahead[spoke as usize];
            let back = self.ahead[(spoke - spoke % 3 + (spoke + 2) % 3) as usize];
            next = Some(ahead.left.edge()).filter(|&edge| edge != first);
            Some(Sector {
                triangle: spoke / 3,
                right: back.apex,
                left: ahead.apex,
                follows_wall: back.right.is_wall(),
                far: ahead.right,
            })
        })
    }

    /// Whether a segment cuts the line from `from`, which is inside `triangle`, to `to`. There is
    /// no answer if the line touches a vertex first, or ends on an edge.
    pub fn cuts(&self, triangle: u32, from: Point, to: Point) -> Option<bool> {
        let side = |vertex: u32| self.point(vertex).side_of(from, to);
        let Face { vertices, twins } = self.face(triangle);
        let sides = vertices.map(side);
        let first = (0..3).find(|&edge| sides[edge] < 0.0 && sides[(edge + 1) % 3] > 0.0)?;
        let (mut right, mut left, mut twin) =
            (vertices[first], vertices[(first + 1) % 3], twins[first]);
        loop {
            let end = to.side_of(self.point(right), self.point(left));
            if end >= 0.0 {
                return (end > 0.0).then_some(false);
            }
            if twin.is_wall() {
                return Some(true);
            }
            let ahead = self.ahead[twin.edge() as usize];
            match side(ahead.apex) {
                0.0 => return None,
                beside if beside > 0.0 => (left, twin) = (ahead.apex, ahead.right),
                _ => (right, twin) = (ahead.apex, ahead.left),
            }
        }
    }
}

/// What lies ahead of each half-edge of `source`, and one that leaves each vertex.
fn half_edges(source: &Triangulation) -> (Vec<Ahead>, Vec<HalfEdge>) {
    // Vertices are numbered along their rings. In order of their least, near triangles are near in
    // memory.
    let mut places = vec![0; source.points.len() + 1];
    let mut faces = Vec::with_capacity(2 * source.points.len());
    for edges in source.triangles() {
        let least = source.origin(edges[0]);
        places[least as usize + 1] += 1;
        faces.push((least, edges));
    }
    (1..places.len()).for_each(|vertex| places[vertex] += places[vertex - 1]);
    let mut twins = vec![Twin::HULL; source.edge_count()];
    let mut spokes = vec![0; source.points.len()];
    for (key, edges) in &mut faces {
        let place = &mut places[*key as usize];
        (*key, *place) = (*place, *place + 1);
        for (side, &edge) in edges.iter().enumerate() {
            let number = *key * 3 + side as u32;
            twins[edge as usize ^ 1] =
                Twin(number | (u32::from(source.is_wall(edge)) * Twin::WALL));
            spokes[source.origin(edge) as usize] = number;
        }
    }
    let mut ahead = vec![[Ahead { apex: 0, right: Twin::HULL, left: Twin::HULL }; 3]; faces.len()];
    for (triangle, edges) in faces {
        let side = |next: usize, last: usize| Ahead {
            apex: source.origin(edges[last]),
            right: twins[edges[next] as usize],
            left: twins[edges[last] as usize],
        };
        ahead[triangle as usize] = [side(1, 2), side(2, 0), side(0, 1)];
    }
    (ahead.into_flattened(), spokes)
}
