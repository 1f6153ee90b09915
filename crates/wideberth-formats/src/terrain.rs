//! Terrain files: SRTM `.hgt` and GeoTIFF, plain or zipped.
//!
//! Opening reads only where each tile lies. Samples are read in blocks when first asked for.

mod bytes;
mod cache;
mod corridor;
mod coverage;
mod geotiff;
mod hgt;
mod lzw;
mod map_box;
mod projection;
mod sampler;
mod sea;
mod supply;
mod surface;
#[cfg(test)]
mod tests;
mod tile;
mod voids;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use wideberth_core::one_line;

pub use sea::SeaOptions;
pub use supply::{DegreeSquare, SquareTile, TileSupply};

use bytes::TileBytes;
use cache::BlockCache;
use supply::SuppliedTiles;
use tile::Tile;

/// How many levels of folders are searched, which also ends a loop of links.
const FOLDER_DEPTH: usize = 4;

/// A terrain file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", one_line(.name), .cause)]
pub struct TerrainFileError {
    name: String,
    cause: String,
}

/// The ground as a set of tiles. Where tiles overlap, the finest one with a value counts.
#[derive(Debug)]
pub struct Tiles {
    /// Finest first.
    files: Vec<Arc<Tile>>,
    supplied: Option<SuppliedTiles>,
    sea: SeaOptions,
    cache: BlockCache,
    /// Until a void has been met, none need be looked for.
    has_bridged: AtomicBool,
}

impl Tiles {
    /// Opens files, and the `.hgt`, `.tif` and `.zip` files in folders.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, TerrainFileError> {
        let mut tiles = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let found = open_path(path, FOLDER_DEPTH)?;
            tiles.extend(some(&path.display().to_string(), found)?);
        }
        Ok(Self::new(tiles))
    }

    /// Opens files that are in memory, each a name and its bytes. An `.hgt` is placed by its name.
    pub fn from_bytes(
        files: impl IntoIterator<Item = (String, Vec<u8>)>,
    ) -> Result<Self, TerrainFileError> {
        let mut tiles = Vec::new();
        for (name, bytes) in files {
            let found = open_file(&name, TileBytes::Memory(Arc::new(bytes)))?;
            tiles.extend(some(&name, found)?);
        }
        Ok(Self::new(tiles))
    }

    /// These tiles, read with the user's word on where the sea is.
    pub fn with_sea(self, sea: SeaOptions) -> Self {
        Self { sea, ..self }
    }

    /// These tiles, and those of `supply` wherever these have no value.
    pub fn with_supply(self, supply: impl TileSupply + 'static) -> Self {
        Self { supplied: Some(SuppliedTiles::new(Box::new(supply))), ..self }
    }

    /// How many tiles the files hold.
    pub fn count(&self) -> usize {
        self.files.len()
    }

    fn new(mut tiles: Vec<Tile>) -> Self {
        tiles.sort_by(|a, b| a.spacing_m().total_cmp(&b.spacing_m()));
        let files = tiles.into_iter().map(Arc::new).collect();
        Self {
            files,
            supplied: None,
            sea: SeaOptions::default(),
            cache: BlockCache::default(),
            has_bridged: false.into(),
        }
    }
}

fn fault(name: &str, cause: impl ToString) -> TerrainFileError {
    TerrainFileError { name: name.into(), cause: cause.to_string() }
}

fn some(name: &str, tiles: Vec<Tile>) -> Result<Vec<Tile>, TerrainFileError> {
    if tiles.is_empty() { Err(fault(name, "it holds no .hgt or GeoTIFF file")) } else { Ok(tiles) }
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let path = Path::new(name);
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let found = path.extension().unwrap_or_default();
    !hidden && extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
}

fn open_path(path: &Path, depth: usize) -> Result<Vec<Tile>, TerrainFileError> {
    let name = path.display().to_string();
    if !path.is_dir() {
        return open_file(&name, TileBytes::File(path.to_owned()));
    }
    let entries = path.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut entries: Vec<_> = entries.map_err(|cause: std::io::Error| fault(&name, cause))?;
    entries.sort();
    let mut tiles = Vec::new();
    for entry in entries {
        let wanted = if entry.is_dir() {
            depth > 1
        } else {
            has_extension(&entry.to_string_lossy(), &["hgt", "tif", "tiff", "zip"])
        };
        if wanted {
            tiles.extend(open_path(&entry, depth - 1)?);
        }
    }
    Ok(tiles)
}

fn open_file(name: &str, source: TileBytes) -> Result<Vec<Tile>, TerrainFileError> {
    let (magic, size) = source.peek().map_err(|cause| fault(name, cause))?;
    if crate::file::is_zip(&magic) {
        let members = source.members().map_err(|cause| fault(name, cause))?;
        let tiles = members.into_iter().filter(|it| has_extension(&it.0, &["hgt", "tif", "tiff"]));
        let open = |(member, size): (String, u64)| {
            let name = format!("{name}/{member}");
            let is_hgt = has_extension(&member, &["hgt"]);
            let source = TileBytes::Member(Box::new(source.clone()), member);
            if is_hgt { hgt::open(&name, source, size) } else { geotiff::open(&name, source) }
                .map_err(|cause| fault(&name, cause))
        };
        return tiles.map(open).collect();
    }
    let tile = match magic[..] {
        [] => Err("the file is empty".into()),
        [b'I', b'I', 42 | 43, 0] | [b'M', b'M', 0, 42 | 43] => geotiff::open(name, source),
        [0x1f, 0x8b, ..] => Err("it is packed with gzip\nhint: unpack it with gunzip".into()),
        _ if has_extension(name, &["hgt"]) => hgt::open(name, source, size),
        _ => Err("this is not an SRTM .hgt, a GeoTIFF or a zip of them".into()),
    };
    Ok(vec![tile.map_err(|cause| fault(name, cause))?])
}
