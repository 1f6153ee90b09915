//! Bounds on the bilinear surface through a tile's samples, carried on into its neighbours.

use std::sync::Arc;

use wideberth_core::terrain::{Gap, HeightRange};

use super::cache::{BlockCache, SampleBlock};
use super::map_box::MapBox;
use super::sea::SeaOptions;
use super::tile::{Tile, TileId};
use super::voids;

/// A share of a cell this small is rounding: a void that weighs no more is not under the point.
const NO_WEIGHT: f64 = 1e-7;
/// As many blocks as meet at a corner.
const BLOCKS_AT_HAND: usize = 4;

/// Reads samples for one thread. It takes the cache's lock only to change blocks.
pub(super) struct Sampler<'a> {
    cache: &'a BlockCache,
    sea: SeaOptions,
    /// The newest first.
    at_hand: Vec<Arc<SampleBlock>>,
    /// Room for two rows of samples.
    rows: [Vec<f64>; 2],
    /// The void sample that was read last: its tile, its place and what it read as.
    last_void: Option<(TileId, [usize; 2], f64)>,
    /// Whether a small void reads as the highest that it can be.
    pub bridges_voids: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(cache: &'a BlockCache, sea: SeaOptions) -> Self {
        Self {
            cache,
            sea,
            at_hand: Vec::new(),
            rows: Default::default(),
            last_void: None,
            bridges_voids: false,
        }
    }

    /// Bounds on the values in a box of `tile`'s cells, and whether it also holds a void.
    ///
    /// Within a cell the surface is bilinear, so its extremes lie where the box's edges and the
    /// lines through the samples cross.
    pub fn scan(
        &mut self,
        tile: &Tile,
        neighbours: &[Arc<Tile>],
        MapBox { low, high }: MapBox,
    ) -> Result<(HeightRange, bool), Gap> {
        let (columns, rows) = (SampleRange::new(low.x, high.x), SampleRange::new(low.y, high.y));
        let [mut above, mut below] = std::mem::take(&mut self.rows);
        let (mut relief, mut has_void) = (HeightRange::EMPTY, false);
        for row in rows.first..=rows.last {
            std::mem::swap(&mut above, &mut below);
            below.clear();
            for column in columns.first..=columns.last {
                below.push(self.sample(tile, neighbours, [column, row])?);
            }
            columns.trim(&mut below);
            if row == rows.first {
                continue;
            }
            let top = (row - 1) as f64;
            for share in [(low.y - top).max(0.0), (high.y - top).min(1.0)] {
                for (&upper, &lower) in above.iter().zip(&below) {
                    let height = blend(upper, lower, share);
                    has_void |= height.is_nan();
                    // A union passes over NaN.
                    relief = relief.union(HeightRange::at(height));
                }
            }
        }
        self.rows = [above, below];
        Ok((relief, has_void))
    }

    /// A sample just past the tile's edge is a neighbour's, or else the same as at the edge.
    fn sample(&mut self, tile: &Tile, neighbours: &[Arc<Tile>], at: [i64; 2]) -> Result<f64, Gap> {
        if (0..2).all(|axis| (0..tile.size[axis] as i64).contains(&at[axis])) {
            return self.read(tile, at.map(|index| index as usize));
        }
        let [column, row] = at.map(|index| index as f64);
        let place = MapBox::at(tile.place(column, row));
        let mut alike = neighbours.iter().filter(|other| other.projection == tile.projection);
        let (owner, at) = alike
            .find_map(|other| other.cells_under(place).map(|at| (&**other, [at.low.x, at.low.y])))
            .unwrap_or((tile, [column, row]));
        self.read(owner, [0, 1].map(|axis| (at[axis].round() as usize).min(owner.size[axis] - 1)))
    }

    fn read(&mut self, tile: &Tile, at: [usize; 2]) -> Result<f64, Gap> {
        match self.stored(tile, at)? {
            void if void.is_nan() && self.bridges_voids => {
                let is_beside =
                    |last: [usize; 2]| (0..2).all(|axis| last[axis].abs_diff(at[axis]) < 2);
                let bound_m = match self.last_void {
                    Some((id, last, bound_m)) if id == tile.id && is_beside(last) => bound_m,
                    _ => voids::upper_bound_m(tile, at, |at| self.stored(tile, at))?,
                };
                self.last_void = Some((tile.id, at, bound_m));
                Ok(bound_m)
            }
            height_m => Ok(height_m),
        }
    }

    #[inline]
    fn stored(&mut self, tile: &Tile, at: [usize; 2]) -> Result<f64, Gap> {
        loop {
            if let Some(sample) = self.at_hand.iter().find_map(|block| block.get(tile.id, at)) {
                return Ok(self.sea.surface_m(sample.into()));
            }
            self.take_block(tile, at)?;
        }
    }

    #[cold]
    fn take_block(&mut self, tile: &Tile, at: [usize; 2]) -> Result<(), Gap> {
        let block = self.cache.block(tile, at).map_err(|cause| Gap::Unreadable {
            file: tile.name.clone(),
            cause: cause.to_string(),
        })?;
        self.at_hand.truncate(BLOCKS_AT_HAND - 1);
        self.at_hand.insert(0, block);
        Ok(())
    }
}

/// The columns or rows, two at least, whose samples shape the surface from `low` to `high`.
struct SampleRange {
    first: i64,
    last: i64,
    low: f64,
    high: f64,
}

impl SampleRange {
    fn new(low: f64, high: f64) -> Self {
        let first = low.floor() as i64;
        Self { first, last: (high.ceil() as i64).max(first + 1), low, high }
    }

    /// Replaces the outer ones of `samples` by the surface at `low` and at `high`.
    fn trim(&self, samples: &mut [f64]) {
        let end = samples.len() - 1;
        let at_low = blend(samples[0], samples[1], self.low - self.first as f64);
        let at_high = blend(samples[end], samples[end - 1], self.last as f64 - self.high);
        (samples[0], samples[end]) = (at_low, at_high);
    }
}

/// The value `share` of the way from `a` to `b`. NaN if one that counts is.
fn blend(a: f64, b: f64, share: f64) -> f64 {
    if share <= NO_WEIGHT {
        a
    } else if share >= 1.0 - NO_WEIGHT {
        b
    } else {
        a + (b - a) * share
    }
}
