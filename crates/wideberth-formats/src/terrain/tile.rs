//! Where a tile's samples lie.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use wideberth_core::Point;

use super::bytes::TileBytes;
use super::map_box::MapBox;
use super::projection::Projection;

/// How many cells a tile covers beyond its outer samples: half of one, and enough more that
/// rounding leaves no crack between neighbours.
const OVERHANG: f64 = 0.501;

/// One raster of heights. Its cell coordinates count columns and rows, with a sample at each
/// whole pair.
pub(super) struct Tile {
    pub id: TileId,
    pub name: String,
    pub source: TileBytes,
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

/// Tells a tile from every other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TileId(usize);

impl TileId {
    pub fn next() -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        Self(OPENED.fetch_add(1, Ordering::Relaxed))
    }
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

impl Tile {
    pub fn spacing_m(&self) -> f64 {
        self.step.y.abs() * self.projection.unit_m()
    }

    /// A cell's width and height in the projection.
    pub fn cell(&self) -> Point {
        Point::new(self.step.x.abs(), self.step.y.abs())
    }

    /// The place in the projection of the sample at `column`, `row`.
    pub fn place(&self, column: f64, row: f64) -> Point {
        self.origin + Point::new(column * self.step.x, row * self.step.y)
    }

    /// What the tile covers, in the projection.
    pub fn footprint(&self) -> MapBox {
        let last = self.place(self.size[0] as f64 - 1.0, self.size[1] as f64 - 1.0);
        MapBox::around([self.origin, last]).grown(self.cell() * OVERHANG)
    }

    /// A box in the projection, in cell coordinates.
    pub fn cells(&self, area: MapBox) -> MapBox {
        let offsets = [area.low - self.origin, area.high - self.origin];
        MapBox::around(offsets.map(|it| Point::new(it.x / self.step.x, it.y / self.step.y)))
    }

    /// A part of `area` that the tile covers, in cell coordinates.
    pub fn cells_under(&self, area: MapBox) -> Option<MapBox> {
        let footprint = self.footprint();
        let mut turns = self.projection.turns().iter();
        let covered = turns.find_map(|turn| area.moved_east(-turn).overlap(footprint))?;
        Some(self.cells(covered))
    }
}

impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} by {})", self.name, self.size[0], self.size[1])
    }
}

/// A height, or NaN for a void: a value that is not on earth, or a mark that files often use
/// without declaring it.
pub(super) fn height_or_void(metres: f64) -> f32 {
    let is_mark = metres == -999.0 || metres == -9999.0;
    if (-11_000.0..9000.0).contains(&metres) && !is_mark { metres as f32 } else { f32::NAN }
}
