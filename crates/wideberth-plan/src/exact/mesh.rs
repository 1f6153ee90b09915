//! Visibility by triangular expansion (Bungiu and others 2014) in the triangulation of the
//! segments.
//!
//! The mesh only proposes. A segment that crosses another is left out of it, which lets sight leak
//! and costs time, but hides nothing.

use spade::Triangulation;
use spade::handles::FixedDirectedEdgeHandle;
use wideberth_core::Point;

use super::triangulate::triangulate;
use crate::point_set::PointSet;
use crate::{Failure, ObstacleMap};

/// Side `edge % 4` of triangle `edge / 4`, going anticlockwise.
pub(super) type HalfEdge = u32;

/// Set in a twin across a segment.
const CONSTRAINED: u32 = 1 << 31;
/// The twin of an edge on the hull.
const OUTSIDE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Face {
    vertices: [u32; 3],
    twins: [u32; 3],
}

pub(super) struct Mesh {
    pub points: Vec<Point>,
    /// Whether every segment is one edge of the mesh, and no two are the same.
    pub sealed: bool,
    triangles: Vec<Face>,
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

/// Sight through an edge, between the rays to two vertices and without those rays.
#[derive(Clone, Copy)]
pub(super) struct ViewCone {
    /// The edge, as a side of the triangle that sight enters.
    pub edge: HalfEdge,
    pub left: u32,
    pub right: u32,
}

/// What an expansion reports to.
pub(super) trait Observer {
    /// Whether anything of interest can lie between the rays, beyond their two vertices.
    fn cares(&self, _left: Point, _right: Point) -> bool {
        true
    }

    /// Sight enters `triangle` between the rays to `left` and `right`.
    fn enter(&mut self, _triangle: u32, _left: u32, _right: u32) {}

    /// `vertex` is in sight, with nothing on the way to it.
    fn see(&mut self, vertex: u32);
}

impl Mesh {
    /// The mesh of the segments of `map`, which join these `ends`. The `vertices` keep their numbers.
    pub fn new(map: &ObstacleMap, vertices: PointSet, ends: &[[u32; 2]]) -> Result<Self, Failure> {
        let (cdt, sealed) = triangulate(map, vertices, ends)?;
        let points: Vec<Point> =
            cdt.vertices().map(|at| Point::new(at.data().x, at.data().y)).collect();

        // Vertices are numbered along their rings; so ordered, near triangles are near in memory.
        let mut faces: Vec<_> = cdt.inner_faces().collect();
        faces.sort_by_cached_key(|face| {
            face.vertices().map(|vertex| vertex.index() as u32).into_iter().min()
        });
        let mut numbers = vec![OUTSIDE; cdt.num_directed_edges()];
        for (face, triangle) in faces.iter().zip(0..) {
            for (edge, side) in face.adjacent_edges().into_iter().zip(0..) {
                numbers[edge.index()] = triangle * 4 + side;
            }
        }
        let number = |edge: FixedDirectedEdgeHandle| numbers[edge.index()];
        let mut spokes = vec![OUTSIDE; points.len()];
        let mut triangles = Vec::with_capacity(faces.len());
        for edges in faces.iter().map(|face| face.adjacent_edges()) {
            for edge in edges {
                spokes[edge.from().index()] = number(edge.fix());
            }
            let vertices = edges.map(|edge| edge.from().index() as u32);
            let twins = edges.map(|edge| {
                number(edge.fix().rev()) | if edge.is_constraint_edge() { CONSTRAINED } else { 0 }
            });
            triangles.push(Face { vertices, twins });
        }
        Ok(Self { points, sealed, triangles, spokes, hints: Hints::default() })
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// Makes [`Self::locate`] quick between `low` and `high`.
    pub fn add_hints(&mut self, low: Point, high: Point) {
        let side = self.triangles.len().isqrt();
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
            let twins = self.triangles[triangle as usize].twins;
            let is_interior = sides.iter().all(|&side| side > 0.0);
            let order = if random_state >> 31 == 0 { [0, 1, 2] } else { [2, 1, 0] };
            match order.into_iter().find(|&side| sides[side] < 0.0 && twins[side] != OUTSIDE) {
                Some(side) => triangle = (twins[side] & !CONSTRAINED) / 4,
                None => return Location { triangle, is_interior },
            }
        }
    }

    /// Where `point` lies against each side of `triangle`: positive towards the inside.
    #[inline]
    fn sides(&self, triangle: u32, point: Point) -> [f64; 3] {
        let [a, b, c] = self.triangles[triangle as usize].vertices.map(|vertex| self.point(vertex));
        [point.side_of(a, b), point.side_of(b, c), point.side_of(c, a)]
    }

    #[inline]
    pub fn point(&self, vertex: u32) -> Point {
        self.points[vertex as usize]
    }

    /// The vertices and twins of `edge`'s triangle, starting with those of `edge`.
    #[inline]
    fn turned(&self, edge: HalfEdge) -> Face {
        let triangle = &self.triangles[edge as usize / 4];
        let order = [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 1, 2]][edge as usize % 4];
        Face {
            vertices: order.map(|side| triangle.vertices[side]),
            twins: order.map(|side| triangle.twins[side]),
        }
    }

    /// Whether a segment cuts the line from `from`, which is inside `triangle`, to `to`. There is
    /// no answer if the line touches a vertex first, or ends on an edge.
    pub fn cuts(&self, triangle: u32, from: Point, to: Point) -> Option<bool> {
        let side = |vertex: u32| self.point(vertex).side_of(from, to);
        let sides = self.triangles[triangle as usize].vertices.map(side);
        let first = (0..3).find(|&edge| sides[edge] < 0.0 && sides[(edge + 1) % 3] > 0.0)?;
        let Face { vertices: [mut right, mut left, _], twins: [mut twin, ..] } =
            self.turned(triangle * 4 + first as u32);
        loop {
            let end = to.side_of(self.point(right), self.point(left));
            if end >= 0.0 {
                return (end > 0.0).then_some(false);
            }
            if twin & CONSTRAINED != 0 {
                return Some(true);
            }
            let Face { vertices: [.., apex], twins } = self.turned(twin);
            match side(apex) {
                0.0 => return None,
                beside if beside > 0.0 => (left, twin) = (apex, twins[1]),
                _ => (right, twin) = (apex, twins[2]),
            }
        }
    }

    /// Reports all that `vertex` sees through the triangles round it that `looks_into` accepts.
    pub fn expand_from_vertex(
        &self,
        vertex: u32,
        looks_into: impl Fn(Point, Point) -> bool,
        stack: &mut Vec<ViewCone>,
        observer: &mut impl Observer,
    ) {
        let first = self.spokes[vertex as usize];
        let mut spoke = first;
        loop {
            let Face { vertices: [_, right, left], twins } = self.turned(spoke);
            observer.see(right);
            if looks_into(self.point(left), self.point(right)) {
                observer.enter(spoke / 4, left, right);
                let cone = ViewCone { edge: twins[1], left, right };
                self.expand(self.point(vertex), cone, stack, observer);
            }
            spoke = twins[2] & !CONSTRAINED;
            if spoke == first {
                return;
            }
        }
    }

    /// Reports all that `eye` sees; `triangle` holds it. An eye on a segment looks to both sides.
    pub fn expand_from_point(
        &self,
        eye: Point,
        triangle: u32,
        stack: &mut Vec<ViewCone>,
        observer: &mut impl Observer,
    ) {
        let mut holding = vec![triangle];
        let mut next = 0;
        while let Some(&triangle) = holding.get(next) {
            next += 1;
            for (side, beside) in (0..).zip(self.sides(triangle, eye)) {
                let Face { vertices: [right, left, _], twins: [edge, ..] } =
                    self.turned(triangle * 4 + side);
                observer.see(right);
                if beside > 0.0 {
                    self.expand(eye, ViewCone { edge, left, right }, stack, observer);
                } else if edge != OUTSIDE && !holding.contains(&((edge & !CONSTRAINED) / 4)) {
                    holding.push((edge & !CONSTRAINED) / 4);
                }
            }
        }
    }

    /// Follows sight through `cone`, splitting it at each vertex that comes into view.
    #[inline]
    fn expand(
        &self,
        eye: Point,
        cone: ViewCone,
        stack: &mut Vec<ViewCone>,
        observer: &mut impl Observer,
    ) {
        stack.push(cone);
        while let Some(ViewCone { mut edge, mut left, right }) = stack.pop() {
            let (mut left_point, right_point) = (self.point(left), self.point(right));
            if !observer.cares(left_point, right_point) {
                continue;
            }
            while edge & CONSTRAINED == 0 {
                observer.enter(edge / 4, left, right);
                let Face { vertices: [.., apex], twins } = self.turned(edge);
                let point = self.point(apex);
                if point.side_of(eye, left_point) >= 0.0 {
                    edge = twins[1];
                } else if point.side_of(eye, right_point) <= 0.0 {
                    edge = twins[2];
                } else {
                    observer.see(apex);
                    if twins[2] & CONSTRAINED == 0 {
                        stack.push(ViewCone { edge: twins[2], left, right: apex });
                    }
                    (edge, left, left_point) = (twins[1], apex, point);
                    if !observer.cares(left_point, right_point) {
                        break;
                    }
                }
            }
        }
    }
}
