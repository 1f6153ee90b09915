//! Plane geometry for fences.

use wideberth_core::Point;
use wideberth_core::polygon::{contains, edges, signed_area};

pub type Edge = (Point, Point);

pub struct Triangle(pub [Point; 3]);

impl Triangle {
    pub fn area(&self) -> f64 {
        signed_area(&self.0).abs()
    }

    /// Whether any of `others` comes within `distance` of this triangle.
    pub fn nears(&self, mut others: impl Iterator<Item = Edge>, distance: f64) -> bool {
        let (low, high) = Point::extent(self.0);
        let room = Point::new(distance, distance);
        let (low, high) = (low - room, high + room);
        others.any(|(p, q)| {
            let (least, most) = (p.min(q), p.max(q));
            let boxes_meet =
                most.x >= low.x && least.x <= high.x && most.y >= low.y && least.y <= high.y;
            boxes_meet
                && (contains(&self.0, p)
                    || edges(&self.0).any(|side| gap(side, (p, q)) <= distance))
        })
    }
}

pub fn gap(one: Edge, other: Edge) -> f64 {
    let (a, b) = Point::closest_approach(one, other);
    a.distance(b)
}

/// `ring` with each edge moved at least its `shift` to the right.
pub fn widen(ring: &[Point], shift: impl Fn(Edge) -> f64) -> Vec<Point> {
    let sides: Vec<_> = edges(ring).map(|(a, b)| ((a - b).unit().left(), shift((a, b)))).collect();
    let mitre = |(index, &at): (usize, &Point)| {
        let (normal_before, shift_before) = sides[(index + sides.len() - 1) % sides.len()];
        let (normal, shift) = sides[index];
        let length = shift_before.max(shift) / (1.0 + normal_before.dot(normal)).max(1e-6);
        at + (normal_before + normal) * length
    };
    ring.iter().enumerate().map(mitre).collect()
}

/// Whether `fence` is a simple ring, and `original` lies wholly on its left.
pub fn covers(fence: &[Point], original: &[Point], keeps_in: bool) -> bool {
    let crosses = |ring: &[Point]| edges(fence).any(|a| edges(ring).any(|b| Point::cut(a, b)));
    let (outer, inner) = if keeps_in { (original, fence) } else { (fence, original) };
    contains(outer, inner[0]) && !crosses(fence) && !crosses(original)
}
