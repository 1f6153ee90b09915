//! Plane geometry for fences.

use wideberth_core::Point;

pub type Edge = (Point, Point);

pub struct Triangle(pub [Point; 3]);

impl Triangle {
    pub fn area(&self) -> f64 {
        signed_area(&self.0).abs()
    }

    /// Whether any of `others` comes within `distance` of this triangle.
    pub fn nears(&self, mut others: impl Iterator<Item = Edge>, distance: f64) -> bool {
        let [a, b, c] = self.0;
        let low = Point::new(a.x.min(b.x).min(c.x) - distance, a.y.min(b.y).min(c.y) - distance);
        let high = Point::new(a.x.max(b.x).max(c.x) + distance, a.y.max(b.y).max(c.y) + distance);
        others.any(|(p, q)| {
            (p.x.max(q.x) >= low.x && p.x.min(q.x) <= high.x)
                && (p.y.max(q.y) >= low.y && p.y.min(q.y) <= high.y)
                && (holds(&self.0, p) || edges(&self.0).any(|side| gap(side, (p, q)) <= distance))
        })
    }
}

pub fn edges(ring: &[Point]) -> impl Iterator<Item = Edge> + Clone {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// Positive for an anticlockwise ring.
pub fn signed_area(ring: &[Point]) -> f64 {
    edges(ring).map(|(a, b)| (a - ring[0]).cross(b - ring[0])).sum::<f64>() / 2.0
}

/// Whether `point` is inside `ring`, by the even-odd rule.
pub fn holds(ring: &[Point], point: Point) -> bool {
    let passes = |&(a, b): &Edge| {
        (a.y > point.y) != (b.y > point.y) && (point.side_of(a, b) > 0.0) == (b.y > a.y)
    };
    edges(ring).filter(passes).count() % 2 == 1
}

pub fn gap(one: Edge, other: Edge) -> f64 {
    let (a, b) = Point::nearest_pair(one, other);
    if Point::cut(one, other) { 0.0 } else { a.distance(b) }
}

/// The convex hull, anticlockwise, by Andrew's monotone chain.
pub fn hull(ring: &[Point]) -> Vec<Point> {
    let mut points = ring.to_vec();
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<Point> = Vec::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if point.side_of(a, b) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        hull.append(&mut chain);
        points.reverse();
    }
    hull
}

/// `ring` with each edge moved at least its `shift` to the right.
pub fn widen(ring: &[Point], shift: impl Fn(Edge) -> f64) -> Vec<Point> {
    let sides: Vec<_> = edges(ring).map(|(a, b)| ((a - b).unit().left(), shift((a, b)))).collect();
    let before = sides.iter().cycle().skip(sides.len() - 1);
    let corners = ring.iter().zip(before.zip(&sides));
    corners
        .map(|(&at, (&(one, a), &(other, b)))| {
            at + (one + other) * (a.max(b) / (1.0 + one.dot(other)).max(1e-6))
        })
        .collect()
}

/// Whether `fence` is a simple ring, and `original` lies wholly on its left.
pub fn covers(fence: &[Point], original: &[Point], keeps_in: bool) -> bool {
    let crosses = |ring: &[Point]| edges(fence).any(|a| edges(ring).any(|b| Point::cut(a, b)));
    let (outer, inner) = if keeps_in { (original, fence) } else { (fence, original) };
    holds(outer, inner[0]) && !crosses(fence) && !crosses(original)
}
