//! The blocks of samples that have been read.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::error::Error;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::grid::{Encoding, Grid};
use super::source::Stream;
use super::{geotiff, hgt};

/// Past this many bytes or open files, all is dropped and read again as it is needed.
const MAX_BYTES: usize = 256 << 20;
const MAX_OPEN: usize = 64;

#[derive(Default)]
pub(super) struct Cache(Mutex<Blocks>);

impl Cache {
    pub fn lock(&self) -> MutexGuard<'_, Blocks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cache")
    }
}

enum Reader {
    Hgt(Box<dyn Stream>),
    GeoTiff(Box<geotiff::Tiff>, [f64; 3]),
}

#[derive(Default)]
pub(super) struct Blocks {
    readers: HashMap<usize, Reader>,
    /// By grid and block.
    samples: HashMap<(usize, usize), Vec<f32>>,
    bytes: usize,
}

impl Blocks {
    /// The height at a column and row of `grid`, which is known here as `id`. NaN is a void.
    pub fn sample(
        &mut self,
        id: usize,
        grid: &Grid,
        at: [usize; 2],
    ) -> Result<f32, Box<dyn Error>> {
        let first = [0, 1].map(|axis| at[axis] - at[axis] % grid.block[axis]);
        let size = [0, 1].map(|axis| grid.block[axis].min(grid.size[axis] - first[axis]));
        let index =
            at[1] / grid.block[1] * grid.size[0].div_ceil(grid.block[0]) + at[0] / grid.block[0];
        let offset = (at[1] - first[1]) * size[0] + at[0] - first[0];
        if let Some(samples) = self.samples.get(&(id, index)) {
            return Ok(samples[offset]);
        }
        let samples = match self.reader(id, grid)? {
            Reader::Hgt(stream) => hgt::read_block(stream, grid.size[0], first, size)?,
            Reader::GeoTiff(tiff, scaling) => geotiff::read_block(tiff, index, *scaling)?,
        };
        if samples.len() != size[0] * size[1] {
            return Err("a block of samples has the wrong size".into());
        }
        self.bytes += size_of_val(&samples[..]);
        Ok(self.samples.entry((id, index)).or_insert(samples)[offset])
    }

    fn reader(&mut self, id: usize, grid: &Grid) -> Result<&mut Reader, Box<dyn Error>> {
        if self.bytes > MAX_BYTES || self.readers.len() > MAX_OPEN {
            // The reader in use stays: it may have taken long to unpack.
            let readers = self.readers.remove_entry(&id).into_iter().collect();
            *self = Self { readers, ..Self::default() };
        }
        Ok(match self.readers.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (stream, bytes) = grid.source.open()?;
                self.bytes += bytes;
                entry.insert(match grid.encoding {
                    Encoding::Hgt => Reader::Hgt(stream),
                    Encoding::GeoTiff { void, scale, offset } => Reader::GeoTiff(
                        Box::new(geotiff::Tiff::new(stream)?),
                        [void, scale, offset],
                    ),
                })
            }
        })
    }
}
