//! Upright boxes in a map's coordinates.

use wideberth_core::Point;

/// A box with its edges, in degrees, in a projection's metres, or in a tile's columns and rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MapBox {
    pub low: Point,
    pub high: Point,
}

impl MapBox {
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let (low, high) = Point::extent(points);
        Self { low, high }
    }

    pub fn at(point: Point) -> Self {
        Self { low: point, high: point }
    }

    pub fn grown(self, by: Point) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    pub fn moved_east(self, by: f64) -> Self {
        let by = Point::new(by, 0.0);
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn centre(self) -> Point {
        self.low.lerp(self.high, 0.5)
    }

    pub fn corners(self) -> [Point; 4] {
        let Self { low, high } = self;
        [low, Point::new(high.x, low.y), Point::new(low.x, high.y), high]
    }

    pub fn quarters(self) -> [Self; 4] {
        self.corners().map(|corner| Self::around([corner, self.centre()]))
    }

    /// What the two have in common, if only an edge.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low.x <= high.x && low.y <= high.y).then_some(Self { low, high })
    }

    /// What is left of this box round `inner`, which lies within it.
    pub fn without(self, inner: Self) -> impl Iterator<Item = Self> {
        let Self { low, high } = self;
        let west = Self { low, high: Point::new(inner.low.x, high.y) };
        let east = Self { low: Point::new(inner.high.x, low.y), high };
        let south = Self::around([Point::new(inner.high.x, low.y), inner.low]);
        let north = Self::around([Point::new(inner.low.x, high.y), inner.high]);
        let has_area = |part: &Self| part.low.x < part.high.x && part.low.y < part.high.y;
        [west, east, south, north].into_iter().filter(has_area)
    }
}
