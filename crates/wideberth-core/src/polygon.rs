//! Rings in a plane: the shoelace formula, the winding number, and Andrew's monotone chain (1979).
//!
//! A ring is a slice of corners, whose first need not be repeated. Sides are decided exactly.

use crate::Point;

/// Each corner of `ring` with the next, and the last with the first.
pub fn edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> + Clone {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// The area of `ring`, positive if it runs anticlockwise.
///
/// ```
/// use wideberth_core::{Point, polygon};
///
/// let clockwise = [Point::new(0.0, 0.0), Point::new(0.0, 3.0), Point::new(4.0, 0.0)];
/// assert_eq!(polygon::signed_area(&clockwise), -6.0);
/// ```
pub fn signed_area(ring: &[Point]) -> f64 {
    // Measuring from a corner keeps the digits of a small ring far from the origin.
    ring.array_windows().map(|&[a, b]| (a - ring[0]).cross(b - ring[0])).sum::<f64>() / 2.0
}

/// Whether `ring` winds round `point`. A point on an edge may fall either way.
///
/// ```
/// use wideberth_core::{Point, polygon};
///
/// let ring = [Point::new(0.0, 0.0), Point::new(0.0, 3.0), Point::new(4.0, 0.0)];
/// assert!(polygon::contains(&ring, Point::new(1.0, 1.0)));
/// assert!(!polygon::contains(&ring, Point::new(3.0, 2.0)));
/// ```
pub fn contains(ring: &[Point], point: Point) -> bool {
    let mut winding = 0;
    for (a, b) in edges(ring) {
        let rises = b.y > point.y;
        if rises != (a.y > point.y) && rises == (point.side_of(a, b) > 0.0) {
            winding += if rises { 1 } else { -1 };
        }
    }
    winding != 0
}

/// The corners of the convex hull of `points`, anticlockwise from the westernmost.
///
/// ```
/// use wideberth_core::{Point, polygon};
///
/// let [a, b, c] = [Point::new(0.0, 0.0), Point::new(4.0, 0.0), Point::new(0.0, 3.0)];
/// assert_eq!(polygon::convex_hull(&[c, Point::new(1.0, 1.0), b, a]), [a, b, c]);
/// ```
pub fn convex_hull(points: &[Point]) -> Vec<Point> {
    let mut points = points.to_vec();
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _lower_then_upper in 0..2 {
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
