//! Where a tile's samples lie.

use std::fmt;

use wideberth_core::Point;

use super::projection::{Projection, wrap};
use super::source::Source;

/// A tile. Its own coordinates count columns and rows, with a sample at each whole pair.
pub(super) struct Grid {
    pub name: String,
    pub source: Source,
    pub encoding: Encoding,
    pub projection: Projection,
    /// The first sample's place in the projection.
    pub origin: Point,
    /// The step to the next column, and to the next row.
    pub step: Point,
    /// Columns and rows in all.
    pub size: [usize; 2],
    /// Columns and rows in each block that is read as one.
    pub block: [usize; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Hgt,
    /// A stored value other than `void` means `value * scale + offset` metres.
    GeoTiff {
        void: f64,
        scale: f64,
        offset: f64,
    },
}

/// A box in a grid's own coordinates.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub low: Point,
    pub high: Point,
}

impl Grid {
    pub fn spacing_m(&self) -> f64 {
        self.step.y.abs() * self.projection.unit_m()
    }

    /// The place in the projection of the sample at `column`, `row`.
    pub fn place(&self, column: f64, row: f64) -> Point {
        self.origin + Point::new(column * self.step.x, row * self.step.y)
    }

    /// The part of the box from `a` to `b`, grown by `pad`, that this grid covers, and whether
    /// that is all of it. A grid covers half a cell beyond its outer samples.
    pub fn window(&self, a: Point, b: Point, pad: Point) -> Option<(Window, bool)> {
        let last = Point::new(self.size[0] as f64 - 1.0, self.size[1] as f64 - 1.0);
        let (mut a, mut b) = (a, b);
        if self.projection == Projection::Geographic {
            let middle = self.place(last.x / 2.0, 0.0).x;
            a.x -= 360.0 * ((a.x - middle) / 360.0).round();
            b.x = a.x + wrap(b.x - a.x);
        }
        let axis = |a: f64, b: f64, pad: f64, origin: f64, step: f64, last: f64| {
            let ends = [a.min(b) - pad, a.max(b) + pad].map(|end| (end - origin) / step);
            let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            let (start, end) = (-0.5, last + 0.5);
            (low <= end && high >= start)
                .then(|| (low.max(start), high.min(end), low >= start && high <= end))
        };
        let x = axis(a.x, b.x, pad.x, self.origin.x, self.step.x, last.x)?;
        let y = axis(a.y, b.y, pad.y, self.origin.y, self.step.y, last.y)?;
        Some((Window { low: Point::new(x.0, y.0), high: Point::new(x.1, y.1) }, x.2 && y.2))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} by {})", self.name, self.size[0], self.size[1])
    }
}

/// A height, or NaN for a void. No land is outside this range, which so also takes in undeclared
/// marks such as -9999, and sea floors, whose surface is somewhere else.
pub(super) fn height_or_void(metres: f64) -> f32 {
    if (-500.0..9000.0).contains(&metres) { metres as f32 } else { f32::NAN }
}
