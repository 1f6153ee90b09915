//! A constrained Delaunay triangulation within a box. Points go in by Lawson's flips (1977), and
//! walls by Sloan's (1993).
//!
//! Sides are decided exactly, so the triangles always tile the box. Circles are not: where four
//! points are on one to within rounding, as a building's corners are, either diagonal may stay.

use std::collections::VecDeque;

use wideberth_core::Point;

/// One direction of an edge, with its triangle on the left. `edge ^ 1` is the other.
pub(crate) type Edge = u32;

/// What follows an edge that has the outside of the box on its left.
const OUTSIDE: Edge = Edge::MAX;

/// Beyond this, the products of coordinates could overflow.
const FARTHEST: f64 = 1e30;

/// Each round of insertion takes this many times the points of the one before.
const ROUND_GROWTH: usize = 8;

pub(crate) struct Triangulation {
    /// The points given, and then the corners of the box.
    pub points: Vec<Point>,
    links: Vec<Link>,
    /// For both directions of an edge at once. The sides of the box are walls.
    walls: Vec<bool>,
    /// An edge that leaves each vertex.
    spokes: Vec<Edge>,
    /// The edges that may need a flip.
    pending: Vec<Edge>,
}

#[derive(Clone, Copy)]
struct Link {
    origin: u32,
    next: Edge,
}

impl Triangulation {
    /// Triangulates distinct `points`, unless one is not strictly between `low` and `high`.
    pub fn new(mut points: Vec<Point>, low: Point, high: Point) -> Option<Self> {
        let is_inside = |at: &Point| low.x < at.x && at.x < high.x && low.y < at.y && at.y < high.y;
        if !(low.distance(high) < FARTHEST && points.iter().all(is_inside)) {
            return None;
        }
        let (order, count) = (in_z_order(&points), points.len());
        points.extend([low, Point::new(high.x, low.y), high, Point::new(low.x, high.y)]);
        let mut links = Vec::with_capacity(6 * count + 10);
        let link = |corner: u32, next| Link { origin: count as u32 + corner % 4, next };
        for (corner, next) in (0..).zip([2, 8, 6, 9]) {
            links.extend([link(corner, next), link(corner + 1, OUTSIDE)]);
        }
        links.extend([link(2, 0), link(0, 4)]);
        let mut walls = vec![false; 3 * count + 5];
        walls[..4].fill(true);
        let mut mesh =
            Self { points, links, walls, spokes: vec![0; count + 4], pending: Vec::new() };
        // Coarse rounds come first, so that no point causes many flips.
        let (mut stride, mut near) = (ROUND_GROWTH.pow((count + 1).ilog(ROUND_GROWTH)), 0);
        while stride > 0 {
            let round = order.iter().skip(stride - 1).step_by(stride).zip(1..);
            for (&vertex, _) in round.filter(|(_, place)| place % ROUND_GROWTH != 0) {
                mesh.insert(vertex, near);
                near = mesh.spokes[vertex as usize];
            }
            stride /= ROUND_GROWTH;
        }
        Some(mesh)
    }

    /// How many edges there are, counting both directions.
    pub fn edge_count(&self) -> usize {
        self.links.len()
    }

    #[inline]
    pub fn origin(&self, edge: Edge) -> u32 {
        self.links[edge as usize].origin
    }

    #[inline]
    pub fn is_wall(&self, edge: Edge) -> bool {
        self.walls[edge as usize / 2]
    }

    /// The sides of each triangle, anticlockwise from its least vertex.
    pub fn triangles(&self) -> impl Iterator<Item = [Edge; 3]> {
        let inner = (0..self.links.len() as Edge).filter(|&it| self.next(it) != OUTSIDE);
        let begins_at_least =
            |&[a, b, c]: &[Edge; 3]| self.origin(a) < self.origin(b).min(self.origin(c));
        inner.map(|edge| self.sides(edge)).filter(begins_at_least)
    }

    /// Makes walls of the line between two of the points given, as far as it crosses no other, and
    /// says whether that is all of it.
    pub fn add_wall(&mut self, mut from: u32, to: u32) -> bool {
        while from != to {
            let known = self.edges_from(from).find(|&edge| self.origin(edge ^ 1) == to);
            let Some(edge) = known.or_else(|| self.open_way(from, to)) else { return false };
            self.walls[edge as usize / 2] = true;
            self.flip_pending(0);
            from = self.origin(edge ^ 1);
        }
        true
    }

    #[inline]
    fn next(&self, edge: Edge) -> Edge {
        self.links[edge as usize].next
    }

    #[inline]
    fn sides(&self, edge: Edge) -> [Edge; 3] {
        [edge, self.next(edge), self.next(self.next(edge))]
    }

    #[inline]
    fn start(&self, edge: Edge) -> Point {
        self.points[self.origin(edge) as usize]
    }

    /// The ends of `edge`, and then the apexes on its left and its right.
    #[inline]
    fn quadrilateral(&self, edge: Edge) -> [Point; 4] {
        let (left, right) = (self.sides(edge)[2], self.sides(edge ^ 1)[2]);
        [self.start(edge), self.start(edge ^ 1), self.start(left), self.start(right)]
    }

    #[inline]
    fn edges_from(&self, vertex: u32) -> impl Iterator<Item = Edge> {
        let first = self.spokes[vertex as usize];
        let onward = move |&edge: &Edge| Some(self.next(edge ^ 1)).filter(|&next| next != first);
        std::iter::successors(Some(first), onward)
    }

    /// An edge that has `point` in its triangle, and whether `point` is on that very edge. It is found
    /// by a stochastic visibility walk (Devillers, Pion and Teillaud 2002).
    #[inline]
    fn locate(&self, point: Point, near: Edge) -> (Edge, bool) {
        let side = |edge: Edge| point.side_of(self.start(edge), self.start(edge ^ 1));
        let (first_side, mut random_state) = (side(near), near);
        let (mut edge, mut is_on) = (near ^ u32::from(first_side < 0.0), first_side == 0.0);
        'walk: loop {
            random_state = random_state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let [_, one, other] = self.sides(edge);
            for exit in if random_state >> 31 == 0 { [one, other] } else { [other, one] } {
                let side = side(exit);
                if side < 0.0 {
                    (edge, is_on) = (exit ^ 1, false);
                    continue 'walk;
                } else if side == 0.0 {
                    (edge, is_on) = (exit, true);
                }
            }
            return (edge, is_on);
        }
    }

    fn insert(&mut self, vertex: u32, near: Edge) {
        let (edge, is_on) = self.locate(self.points[vertex as usize], near);
        let (sides, first) = (self.sides(edge), self.links.len() as Edge);
        let outward = |place: usize| first + 2 * (place as u32 % 3);
        for (place, side) in sides.into_iter().enumerate() {
            let inward = Link { origin: self.origin(side), next: outward(place + 2) };
            self.links.extend([Link { origin: vertex, next: side }, inward]);
            self.links[side as usize].next = outward(place + 1) ^ 1;
        }
        self.spokes[vertex as usize] = first;
        self.pending.extend([sides[1], sides[2]]);
        if is_on {
            // One of the three new triangles is flat, and this removes it.
            let [.., one, other] = self.flip(edge);
            self.pending.extend([one, other]);
        } else {
            self.pending.push(edge);
        }
        self.flip_pending(2);
    }

    /// Turns `edge` into the other diagonal, and returns the sides round it: first those that were on
    /// its left.
    #[inline]
    fn flip(&mut self, edge: Edge) -> [Edge; 4] {
        let ([_, a, b], [back, c, d]) = (self.sides(edge), self.sides(edge ^ 1));
        for (diagonal, before, after, apex) in [(edge, c, b, d), (back, a, d, b)] {
            let end = self.origin(before);
            self.spokes[end as usize] = before;
            self.links[diagonal as usize] = Link { origin: self.origin(apex), next: after };
            self.links[after as usize].next = before;
            self.links[before as usize].next = diagonal;
        }
        [a, b, c, d]
    }

    /// Flips until the pending edges are Delaunay. The first `settled` sides round a flip stay so.
    #[inline]
    fn flip_pending(&mut self, settled: usize) {
        while let Some(edge) = self.pending.pop() {
            if !self.is_wall(edge) && is_plainly_in_circle(self.quadrilateral(edge)) {
                let sides = self.flip(edge);
                self.pending.extend_from_slice(&sides[settled..]);
            }
        }
    }

    /// The edge from `from` to the first vertex on the line to `to`, unless a wall is in its way.
    /// The edges that are flipped to make it become pending.
    fn open_way(&mut self, from: u32, to: u32) -> Option<Edge> {
        let [a, b] = [from, to].map(|vertex| self.points[vertex as usize]);
        let side = |at: Point| at.side_of(a, b);
        let is_ahead = |at: Point| side(at) == 0.0 && (at - a).dot(b - a) > 0.0;
        let along = |mesh: &Self| mesh.edges_from(from).find(|&it| is_ahead(mesh.start(it ^ 1)));
        if let Some(edge) = along(self) {
            return Some(edge);
        }
        let mut far_sides = self.edges_from(from).map(|edge| self.next(edge));
        let mut edge =
            far_sides.find(|&it| side(self.start(it)) < 0.0 && side(self.start(it ^ 1)) > 0.0)?;
        drop(far_sides);
        let mut crossed = VecDeque::new();
        loop {
            if self.is_wall(edge) {
                return None;
            }
            crossed.push_back(edge);
            let [_, to_apex, from_apex] = self.sides(edge ^ 1);
            match side(self.start(from_apex)) {
                0.0 => break,
                beside => edge = if beside > 0.0 { to_apex } else { from_apex },
            }
        }
        let parts = |(a, b): (Point, Point), one: Point, other: Point| {
            let (one, other) = (one.side_of(a, b), other.side_of(a, b));
            one.min(other) < 0.0 && one.max(other) > 0.0
        };
        while let Some(edge) = crossed.pop_front() {
            let [start, end, left, right] = self.quadrilateral(edge);
            if parts((left, right), start, end) {
                self.flip(edge);
                if !parts((a, b), left, right) {
                    self.pending.push(edge);
                    continue;
                }
            }
            crossed.push_back(edge);
        }
        along(self)
    }
}

/// Whether the last point is inside the circle through the others, which run anticlockwise, by more
/// than rounding could explain.
#[inline]
fn is_plainly_in_circle([a, b, c, point]: [Point; 4]) -> bool {
    let (a, b, c) = (a - point, b - point, c - point);
    let (mut sum, mut size) = (0.0, 0.0);
    for (lifted, one, other) in [(a, b, c), (b, c, a), (c, a, b)] {
        let (plus, minus) = (one.x * other.y, one.y * other.x);
        sum += lifted.length_squared() * (plus - minus);
        size += lifted.length_squared() * (plus.abs() + minus.abs());
    }
    sum > 2e-15 * size
}

/// The places of `points` along a Morton curve.
fn in_z_order(points: &[Point]) -> Vec<u32> {
    let (low, high) = Point::extent(points.iter().copied());
    let cells_per_m = f64::from(u16::MAX) / (high.x - low.x).max(high.y - low.y);
    let key = |(at, place): (&Point, u64)| {
        let cell = (*at - low) * cells_per_m;
        u64::from(morton(cell.x as u16, cell.y as u16)) << 32 | place
    };
    let mut keys: Vec<u64> = points.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}

/// The bits of `x` and `y`, in turns.
#[inline]
pub(crate) fn morton(x: u16, y: u16) -> u32 {
    let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    let spread = |bits: u32| steps.iter().fold(bits, |it, (shift, mask)| (it | it << shift) & mask);
    spread(x.into()) << 1 | spread(y.into())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exact::tests::random::for_seeds;
    use crate::point_set::PointSet;

    #[test]
    fn triangles_tile_the_box_and_hold_every_wall_that_crosses_no_other() {
        for_seeds(300, |rng, seed| {
            // On a lattice many points line up or share a circle. Once it is turned, they nearly do.
            let (side, angle) = (2 + seed as u32 % 23, [0.0, 0.3][seed as usize % 2]);
            let mut set = PointSet::default();
            for _ in 0..rng.random_range(1..200) {
                let [x, y] = [(); 2].map(|()| f64::from(rng.random_range(0..side)));
                set.number(Point::new(x, y).rotated(angle));
            }
            let (count, corner) = (set.points.len(), Point::new(40.0, 40.0));
            let mut mesh = Triangulation::new(set.points, -corner, corner).unwrap();
            let edges = |mesh: &Triangulation, walls: bool| -> Vec<Edge> {
                let all = (0..mesh.edge_count() as Edge).step_by(2);
                all.filter(|&edge| mesh.is_wall(edge) == walls).collect()
            };
            let ends = |mesh: &Triangulation, edge: Edge| (mesh.start(edge), mesh.start(edge ^ 1));
            for _ in 0..30 {
                let [from, to] = [(); 2].map(|()| rng.random_range(0..count as u32));
                let [a, b] = [from, to].map(|vertex| mesh.points[vertex as usize]);
                let is_crossed =
                    edges(&mesh, true).iter().any(|&it| Point::cut(ends(&mesh, it), (a, b)));
                assert_eq!(mesh.add_wall(from, to), !is_crossed, "seed {seed}");
                let is_on = |at: Point| at.side_of(a, b) == 0.0 && (at - a).dot(b - at) >= 0.0;
                let pieces = edges(&mesh, true).into_iter().map(|it| ends(&mesh, it));
                let pieces = pieces.filter(|&(one, other)| is_on(one) && is_on(other));
                let length: f64 = pieces.map(|(one, other)| one.distance(other)).sum();
                assert!(
                    is_crossed || a == b || (length - a.distance(b)).abs() < 1e-9,
                    "seed {seed}"
                );
            }
            let corners = mesh.triangles().map(|sides| sides.map(|side| mesh.start(side)));
            let areas: Vec<f64> = corners.map(|[a, b, c]| c.side_of(a, b) / 2.0).collect();
            assert!(
                areas.len() == 2 * count + 2 && areas.iter().all(|&it| it > 0.0),
                "seed {seed}"
            );
            assert!((areas.iter().sum::<f64>() - 6_400.0).abs() < 1e-6, "seed {seed}");
            for edge in edges(&mesh, false) {
                let [a, b, c, d] =
                    mesh.quadrilateral(edge).map(|at| robust::Coord { x: at.x, y: at.y });
                assert!(robust::incircle(a, b, c, d) < 1e-6, "seed {seed}");
            }
        });
    }

    #[test]
    fn refuses_a_point_that_is_not_inside_the_box() {
        for x in [1.0, f64::NAN, f64::INFINITY] {
            let corner = Point::new(1.0, 1.0);
            assert!(Triangulation::new(vec![Point::new(x, 0.0)], -corner, corner).is_none());
        }
    }
}
