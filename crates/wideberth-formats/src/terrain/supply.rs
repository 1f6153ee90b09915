//! Tiles of one degree square that are got when they are first needed.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use wideberth_core::terrain::Gap;
use wideberth_core::{LatLon, Point};

use super::bytes::TileBytes;
use super::cache::BlockCache;
use super::map_box::MapBox;
use super::projection::Projection;
use super::tile::Tile;
use super::{TerrainFileError, fault, geotiff};

/// A worldwide set of tiles, one for each degree square of land.
pub trait TileSupply: Send + Sync + Debug {
    /// The distance between samples, in metres.
    fn spacing_m(&self) -> f64;

    /// The tile of `square`, or [`Gap::NotPublished`] if the set has none. Both answers are kept;
    /// after any other error it is asked again.
    fn tile(&self, square: DegreeSquare) -> Result<SquareTile, Gap>;
}

/// One degree of latitude by one of longitude.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DegreeSquare {
    south: i32,
    west: i32,
}

impl DegreeSquare {
    /// The square that `at` is in.
    pub fn containing(at: LatLon) -> Self {
        Self::new(at.lat.floor() as i32, at.lon.floor() as i32)
    }

    /// The south and west edges as tiles are named after them, such as `N47` and `E015`.
    pub fn edge_names(self) -> [String; 2] {
        let north = if self.south < 0 { 'S' } else { 'N' };
        let east = if self.west < 0 { 'W' } else { 'E' };
        [format!("{north}{:02}", self.south.abs()), format!("{east}{:03}", self.west.abs())]
    }

    /// The squares that a box of `degrees` reaches into.
    pub(super) fn under(degrees: MapBox) -> impl Iterator<Item = Self> {
        let whole = |low: f64, high: f64| low.floor() as i32..=high.floor() as i32;
        let columns = whole(degrees.low.x, degrees.high.x);
        whole(degrees.low.y, degrees.high.y)
            .flat_map(move |south| columns.clone().map(move |west| Self::new(south, west)))
    }

    fn new(south: i32, west: i32) -> Self {
        Self { south: south.clamp(-90, 89), west: (west.rem_euclid(360) + 180) % 360 - 180 }
    }
}

/// A GeoTIFF that is known to be the tile of its square.
#[derive(Debug)]
pub struct SquareTile(Tile);

impl SquareTile {
    /// Opens the file at `path`. Its samples are read as they are needed.
    pub fn open(path: &Path, square: DegreeSquare) -> Result<Self, TerrainFileError> {
        Self::new(&path.display().to_string(), TileBytes::File(path.into()), square)
    }

    /// Makes sure that `bytes` are the tile of `square`, and that all its samples can be read.
    pub fn verify(
        name: &str,
        bytes: Arc<Vec<u8>>,
        square: DegreeSquare,
    ) -> Result<(), TerrainFileError> {
        let Self(tile) = Self::new(name, TileBytes::Memory(bytes), square)?;
        let cache = BlockCache::default();
        for row in (0..tile.size[1]).step_by(tile.block[1]) {
            for column in (0..tile.size[0]).step_by(tile.block[0]) {
                cache.block(&tile, [column, row]).map_err(|cause| fault(name, cause))?;
            }
        }
        Ok(())
    }

    fn new(name: &str, bytes: TileBytes, square: DegreeSquare) -> Result<Self, TerrainFileError> {
        let tile = geotiff::open(name, bytes).map_err(|cause| fault(name, cause))?;
        let (footprint, cell) = (tile.footprint(), tile.cell());
        let is_at = |found: Point, east: i32, north: i32| {
            let off =
                found - Point::new((square.west + east).into(), (square.south + north).into());
            off.x.abs() < cell.x && off.y.abs() < cell.y
        };
        let fits = is_at(footprint.low, 0, 0) && is_at(footprint.high, 1, 1);
        if tile.projection == Projection::Geographic && fits {
            Ok(Self(tile))
        } else {
            Err(fault(name, "it covers another area"))
        }
    }
}

/// A supply, and the lasting answers that it has given.
#[derive(Debug)]
pub(super) struct SuppliedTiles {
    supply: Box<dyn TileSupply>,
    answers: Mutex<HashMap<DegreeSquare, Result<Arc<Tile>, Gap>>>,
}

impl SuppliedTiles {
    pub fn new(supply: Box<dyn TileSupply>) -> Self {
        Self { supply, answers: Mutex::default() }
    }

    pub fn spacing_m(&self) -> f64 {
        self.supply.spacing_m()
    }

    pub fn tile(&self, square: DegreeSquare) -> Result<Arc<Tile>, Gap> {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers().get(&square) {
            return answer.clone();
        }
        // No lock is held meanwhile, so that a download keeps nobody from the other tiles.
        let answer = self.supply.tile(square).map(|tile| Arc::new(tile.0));
        match answer {
            Ok(_) | Err(Gap::NotPublished { .. }) => {
                answers().entry(square).or_insert(answer).clone()
            }
            Err(_) => answer,
        }
    }
}
