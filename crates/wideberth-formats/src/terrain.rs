//! Terrain files: SRTM `.hgt` and GeoTIFF, plain or zipped.
//!
//! Opening reads only where each tile lies. Samples are read in blocks when first asked for.

mod cache;
mod geotiff;
mod grid;
mod hgt;
mod lzw;
mod projection;
mod source;
mod surface;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use cache::Cache;
use grid::Grid;
use source::Source;

/// How many levels of folders are searched, which also ends a loop of links.
const FOLDER_DEPTH: usize = 4;

/// A terrain file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {cause}")]
pub struct TerrainFileError {
    name: String,
    cause: String,
}

/// The ground as a set of tiles. Where tiles overlap, the finest one with a value counts.
#[derive(Debug)]
pub struct Tiles {
    /// Finest first.
    grids: Vec<Grid>,
    cache: Cache,
}

impl Tiles {
    /// Opens files, and the `.hgt`, `.tif` and `.zip` files in folders.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, TerrainFileError> {
        let mut grids = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let found = open_path(path, FOLDER_DEPTH)?;
            grids.extend(some(&path.display().to_string(), found)?);
        }
        Ok(Self::new(grids))
    }

    /// Opens files that are in memory, each a name and its bytes. An `.hgt` is placed by its name.
    pub fn from_bytes(
        files: impl IntoIterator<Item = (String, Vec<u8>)>,
    ) -> Result<Self, TerrainFileError> {
        let mut grids = Vec::new();
        for (name, bytes) in files {
            let found = open_file(&name, Source::Memory(Arc::new(bytes)))?;
            grids.extend(some(&name, found)?);
        }
        Ok(Self::new(grids))
    }

    /// How many tiles there are.
    pub fn count(&self) -> usize {
        self.grids.len()
    }

    fn new(mut grids: Vec<Grid>) -> Self {
        grids.sort_by(|a, b| a.spacing_m().total_cmp(&b.spacing_m()));
        Self { grids, cache: Cache::default() }
    }
}

fn fault(name: &str, cause: impl ToString) -> TerrainFileError {
    TerrainFileError { name: name.into(), cause: cause.to_string() }
}

fn some(name: &str, grids: Vec<Grid>) -> Result<Vec<Grid>, TerrainFileError> {
    if grids.is_empty() { Err(fault(name, "it holds no .hgt or GeoTIFF file")) } else { Ok(grids) }
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let path = Path::new(name);
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let found = path.extension().unwrap_or_default();
    !hidden && extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
}

fn open_path(path: &Path, depth: usize) -> Result<Vec<Grid>, TerrainFileError> {
    let name = path.display().to_string();
    if !path.is_dir() {
        return open_file(&name, Source::File(path.to_owned()));
    }
    let entries = path.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut entries: Vec<_> = entries.map_err(|cause: std::io::Error| fault(&name, cause))?;
    entries.sort();
    let mut grids = Vec::new();
    for entry in entries {
        let wanted = if entry.is_dir() {
            depth > 1
        } else {
            has_extension(&entry.to_string_lossy(), &["hgt", "tif", "tiff", "zip"])
        };
        if wanted {
            grids.extend(open_path(&entry, depth - 1)?);
        }
    }
    Ok(grids)
}

fn open_file(name: &str, source: Source) -> Result<Vec<Grid>, TerrainFileError> {
    let (magic, size) = source.peek().map_err(|cause| fault(name, cause))?;
    if crate::file::is_zip(&magic) {
        let members = source.members().map_err(|cause| fault(name, cause))?;
        let tiles = members.into_iter().filter(|it| has_extension(&it.0, &["hgt", "tif", "tiff"]));
        let open = |(member, size): (String, u64)| {
            let name = format!("{name}/{member}");
            let is_hgt = has_extension(&member, &["hgt"]);
            let source = Source::Member(Box::new(source.clone()), member);
            if is_hgt { hgt::open(&name, source, size) } else { geotiff::open(&name, source) }
                .map_err(|cause| fault(&name, cause))
        };
        return tiles.map(open).collect();
    }
    let grid = match magic[..] {
        [] => Err("the file is empty".into()),
        [b'I', b'I', 42 | 43, 0] | [b'M', b'M', 0, 42 | 43] => geotiff::open(name, source),
        [0x1f, 0x8b, ..] => Err("it is packed with gzip\nhint: unpack it with gunzip".into()),
        _ if has_extension(name, &["hgt"]) => hgt::open(name, source, size),
        _ => Err("this is not an SRTM .hgt, a GeoTIFF or a zip of them".into()),
    };
    Ok(vec![grid.map_err(|cause| fault(name, cause))?])
}
