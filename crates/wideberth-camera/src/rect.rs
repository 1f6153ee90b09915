//! Upright boxes in a picture.

use wideberth_core::Point;

/// A box in pixels. The top-left pixel covers 0 to 1, and y runs down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The middle.
    pub centre: Point,
    /// The width and height.
    pub size: Point,
}

impl Rect {
    /// The box with its top-left corner at `x`, `y`.
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        let size = Point::new(width, height);
        Self { centre: Point::new(x, y) + size / 2.0, size }
    }

    /// The top-left corner.
    pub fn corner(self) -> Point {
        self.centre - self.size / 2.0
    }

    /// The part that `other` covers too, if there is one.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let low = self.corner().max(other.corner());
        let size = (self.corner() + self.size).min(other.corner() + other.size) - low;
        (size.x > 0.0 && size.y > 0.0).then(|| Self::new(low.x, low.y, size.x, size.y))
    }

    /// The area of the intersection over that of the union (IoU).
    pub fn overlap(self, other: Self) -> f64 {
        let shared = self.intersection(other).map_or(0.0, Self::area);
        shared / (self.area() + other.area() - shared)
    }

    pub(crate) fn area(self) -> f64 {
        self.size.x * self.size.y
    }

    /// The side of the square of the same area.
    pub(crate) fn side(self) -> f64 {
        self.area().sqrt()
    }

    pub(crate) fn at(self, centre: Point) -> Self {
        Self { centre, ..self }
    }

    pub(crate) fn grown(self, factor: f64) -> Self {
        Self { size: self.size * factor, ..self }
    }

    pub(crate) fn stretched(self, factors: Point) -> Self {
        Self { size: self.span(factors), ..self }
    }

    /// The vector that is `shares` of the width and height.
    pub(crate) fn span(self, shares: Point) -> Point {
        Point::new(self.size.x * shares.x, self.size.y * shares.y)
    }

    /// `vector` in shares of the width and height.
    pub(crate) fn shares(self, vector: Point) -> Point {
        Point::new(vector.x / self.size.x, vector.y / self.size.y)
    }

    pub(crate) fn contains(self, point: Point) -> bool {
        self.nearest(point) == point
    }

    /// The point of the box that is nearest to `point`.
    pub(crate) fn nearest(self, point: Point) -> Point {
        point.max(self.corner()).min(self.corner() + self.size)
    }
}
