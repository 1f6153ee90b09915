//! The blocks of samples that have been read.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::error::Error;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::bytes::ReadSeek;
use super::tile::{Encoding, Tile, TileId};
use super::{geotiff, hgt};

/// Past this many bytes or open files, all is dropped and read again as it is needed.
const MAX_BYTES: usize = 256 << 20;
const MAX_OPEN: usize = 64;

/// Samples that are read as one. NaN is a void.
pub(super) struct SampleBlock {
    tile: TileId,
    /// The column and row of the first sample.
    first: [usize; 2],
    size: [usize; 2],
    samples: Vec<f32>,
}

impl SampleBlock {
    /// The sample at a column and row of `tile`, if it is in this block.
    pub fn get(&self, tile: TileId, at: [usize; 2]) -> Option<f32> {
        let [column, row] = [0, 1].map(|axis| at[axis].wrapping_sub(self.first[axis]));
        let is_here = tile == self.tile && column < self.size[0] && row < self.size[1];
        is_here.then(|| self.samples[row * self.size[0] + column])
    }
}

#[derive(Default)]
pub(super) struct BlockCache(Mutex<Held>);

impl BlockCache {
    /// The block that holds a column and row of `tile`.
    pub fn block(&self, tile: &Tile, at: [usize; 2]) -> Result<Arc<SampleBlock>, Box<dyn Error>> {
        let first = [0, 1].map(|axis| at[axis] - at[axis] % tile.block[axis]);
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(block) = held.blocks.get(&(tile.id, first)) {
            return Ok(block.clone());
        }
        let block = Arc::new(held.open(tile)?.read(tile, first)?);
        held.bytes += size_of_val(&block.samples[..]);
        held.blocks.insert((tile.id, first), block.clone());
        Ok(block)
    }
}

impl fmt::Debug for BlockCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("BlockCache")
    }
}

#[derive(Default)]
struct Held {
    open: HashMap<TileId, OpenTile>,
    /// By tile and first sample.
    blocks: HashMap<(TileId, [usize; 2]), Arc<SampleBlock>>,
    bytes: usize,
}

impl Held {
    fn open(&mut self, tile: &Tile) -> Result<&mut OpenTile, Box<dyn Error>> {
        if self.bytes > MAX_BYTES || self.open.len() > MAX_OPEN {
            // The tile in use stays open: it may have taken long to unpack.
            let open = self.open.remove_entry(&tile.id).into_iter().collect();
            *self = Self { open, ..Self::default() };
        }
        Ok(match self.open.entry(tile.id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (stream, bytes) = tile.source.open()?;
                self.bytes += bytes;
                entry.insert(OpenTile::new(tile.encoding, stream)?)
            }
        })
    }
}

enum OpenTile {
    Hgt(Box<dyn ReadSeek>),
    GeoTiff(Box<geotiff::Tiff>, [f64; 3]),
}

impl OpenTile {
    fn new(encoding: Encoding, stream: Box<dyn ReadSeek>) -> Result<Self, Box<dyn Error>> {
        Ok(match encoding {
            Encoding::Hgt => Self::Hgt(stream),
            Encoding::GeoTiff { void, scale, offset } => {
                Self::GeoTiff(Box::new(geotiff::Tiff::new(stream)?), [void, scale, offset])
            }
        })
    }

    fn read(&mut self, tile: &Tile, first: [usize; 2]) -> Result<SampleBlock, Box<dyn Error>> {
        let size = [0, 1].map(|axis| tile.block[axis].min(tile.size[axis] - first[axis]));
        let samples = match self {
            Self::Hgt(stream) => hgt::read_block(stream, tile.size[0], first, size)?,
            Self::GeoTiff(tiff, scaling) => {
                let blocks_across = tile.size[0].div_ceil(tile.block[0]);
                let index = first[1] / tile.block[1] * blocks_across + first[0] / tile.block[0];
                geotiff::read_block(tiff, index, *scaling)?
            }
        };
        if samples.len() != size[0] * size[1] {
            return Err("a block of samples has the wrong size".into());
        }
        Ok(SampleBlock { tile: tile.id, first, size, samples })
    }
}
