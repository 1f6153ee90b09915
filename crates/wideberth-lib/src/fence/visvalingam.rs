//! Outward Visvalingam simplification, after Visvalingam and Whyatt (1993): a ring at every size
//! from its own down to the fewest corners, each covering the one before.
//!
//! The ring has its forbidden side on the left. A step adds one triangle to that side and saves one
//! corner: it cuts off a dent, or drops an edge by running its neighbours on until they meet. The
//! smallest triangle goes first, unless it would come near the route or meet the ring itself.

use wideberth_core::{MinQueue, Point};

use super::shapes::Triangle;

/// A triangle would be too crude a cover for most zones.
const FEWEST: usize = 4;

pub struct OutwardVisvalingam {
    corners: Vec<RingCorner>,
    /// The area that each step adds.
    areas: Vec<f64>,
    original: usize,
}

#[derive(Clone, Copy)]
struct RingCorner {
    at: Point,
    /// Its place round the ring.
    order: usize,
    /// It is part of the ring after `born` steps, and no longer after `gone`.
    born: usize,
    gone: usize,
    before: usize,
    after: usize,
}

impl OutwardVisvalingam {
    /// Simplifies `ring` as far as `allows` lets it add triangles.
    pub fn new(ring: &[Point], allows: impl Fn(&Triangle) -> bool) -> Self {
        let count = ring.len();
        let corner = |(order, &at)| {
            let (before, after) = ((order + count - 1) % count, (order + 1) % count);
            RingCorner { at, order, born: 0, gone: usize::MAX, before, after }
        };
        let corners = ring.iter().enumerate().map(corner).collect();
        let mut rings = Self { corners, areas: Vec::new(), original: count };
        // A step that the ring itself was in the way of may be open after others.
        while rings.descend(&allows) {}
        rings
    }

    /// The fewest corners reached.
    pub fn fewest(&self) -> usize {
        self.original - self.areas.len()
    }

    /// The area that one more corner than `count` would give back, if there is such a ring.
    pub fn gain(&self, count: usize) -> Option<f64> {
        Some(self.areas[(self.original - count).checked_sub(1)?])
    }

    /// The ring with `count` corners.
    pub fn ring(&self, count: usize) -> Vec<Point> {
        let steps = self.original - count;
        let mut corners: Vec<_> =
            self.corners.iter().filter(|it| (it.born..it.gone).contains(&steps)).collect();
        corners.sort_by_key(|corner| corner.order);
        corners.iter().map(|corner| corner.at).collect()
    }

    /// Takes steps until none is left to try, and says whether it took any.
    fn descend(&mut self, allows: &impl Fn(&Triangle) -> bool) -> bool {
        let mut queue = MinQueue::default();
        (0..self.corners.len()).for_each(|id| self.offer(id, &mut queue));
        let before = self.areas.len();
        while self.fewest() > FEWEST
            && let Some((offered_area, id)) = queue.pop()
        {
            if let Some((triangle, extends)) = self.step(id)
                && triangle.area() == offered_area
                && allows(&triangle)
                && !self.is_in_the_way(id, &triangle, extends)
            {
                let RingCorner { before, after, .. } = self.corners[id];
                let beyond = self.corners[after].after;
                self.take(id, &triangle, extends);
                let RingCorner { before: earlier, after: new, .. } = self.corners[before];
                for changed in [earlier, before, new, beyond] {
                    self.offer(changed, &mut queue);
                }
            }
        }
        self.areas.len() > before
    }

    fn offer(&self, id: usize, queue: &mut MinQueue) {
        if let Some((triangle, _)) = self.step(id) {
            queue.push(triangle.area(), id);
        }
    }

    /// The triangle that the step at corner `id` adds, and whether it drops the edge after it.
    fn step(&self, id: usize) -> Option<(Triangle, bool)> {
        let corner = Some(self.corners[id]).filter(|corner| corner.gone == usize::MAX)?;
        let next = self.corners[corner.after];
        let (a, b, c, d) =
            (self.corners[corner.before].at, corner.at, next.at, self.corners[next.after].at);
        if c.side_of(a, b) <= 0.0 {
            return Some((Triangle([a, b, c]), false));
        }
        let turn = (b - a).cross(d - c);
        let tip = b + (b - a) * ((c - b).cross(d - c) / turn);
        (d.side_of(b, c) > 0.0 && turn > 0.0 && tip.length() < 1e7)
            .then_some((Triangle([b, tip, c]), true))
    }

    fn is_in_the_way(&self, id: usize, triangle: &Triangle, extends: bool) -> bool {
        let RingCorner { before, after, .. } = self.corners[id];
        // The edges that share a corner with the triangle are left out.
        let last = if extends { before } else { self.corners[before].before };
        let mut from = self.corners[after].after;
        let edges = std::iter::from_fn(|| {
            let corner = (from != last).then(|| &self.corners[from])?;
            from = corner.after;
            Some((corner.at, self.corners[from].at))
        });
        triangle.area() > 0.0 && triangle.nears(edges, 0.0)
    }

    fn take(&mut self, id: usize, triangle: &Triangle, extends: bool) {
        self.areas.push(triangle.area());
        let steps = self.areas.len();
        let corner = self.corners[id];
        self.corners[id].gone = steps;
        let mut chain = vec![corner.before, corner.after];
        if extends {
            self.corners[corner.after].gone = steps;
            chain = vec![corner.before, self.corners.len(), self.corners[corner.after].after];
            self.corners.push(RingCorner { at: triangle.0[1], born: steps, ..corner });
        }
        for pair in chain.windows(2) {
            (self.corners[pair[0]].after, self.corners[pair[1]].before) = (pair[1], pair[0]);
        }
    }
}
