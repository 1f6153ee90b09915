//! Opens the terrain that a user names: files, and Copernicus GLO-30 tiles that are fetched and
//! cached as a flight first touches them.
//!
//! This is the only crate of wideberth that makes HTTP requests.

mod server;
mod store;
mod supply;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wideberth_core::terrain::Terrain;
pub use wideberth_formats::terrain::SeaOptions;
use wideberth_formats::terrain::{TerrainFileError, Tiles};

use server::TileServer;
use store::TileStore;
use supply::Copernicus;

/// The word that stands for the fetched tiles in a list of paths.
pub const AUTO: &str = "auto";
/// Where Copernicus GLO-30 is published as open data.
pub const DEFAULT_URL: &str = "https://copernicus-dem-30m.s3.amazonaws.com";
const URL_VARIABLE: &str = "WIDEBERTH_TERRAIN_URL";
const CACHE_VARIABLE: &str = "WIDEBERTH_TERRAIN_CACHE";

/// How terrain is fetched and read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TerrainOptions {
    /// Where the sea is.
    #[serde(flatten)]
    pub sea: SeaOptions,
    /// The tile server. Else `WIDEBERTH_TERRAIN_URL`, else [`DEFAULT_URL`].
    pub url: Option<String>,
    /// The folder for fetched tiles. Else `WIDEBERTH_TERRAIN_CACHE`, else one in the platform's
    /// cache folder.
    pub cache: Option<PathBuf>,
}

/// News of fetching. Tiles are fetched one at a time, on the thread that needs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FetchEvent<'a> {
    /// A tile has begun to arrive.
    Started {
        /// Its name.
        tile: &'a str,
        /// Its size, if the server gives it.
        bytes: Option<u64>,
    },
    /// So many bytes of it have arrived.
    Received(u64),
    /// No more will, be it whole or not.
    Ended,
    /// The server has no tile of this name.
    NotPublished(&'a str),
}

/// Why terrain cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// A file cannot be used.
    #[error(transparent)]
    File(#[from] TerrainFileError),
    /// The options say two things about the same ground.
    #[error("terrain below sea level is either dry or the sea floor, not both")]
    DryAndSeaFloor,
    /// The tile server's address cannot be used.
    #[error("the terrain server's address, `{0}`, is not an http:// or https:// address")]
    BadUrl(String),
    /// The platform names no cache folder, and nor do the options.
    #[error("there is no cache folder for terrain\nhint: name one in {CACHE_VARIABLE}")]
    NoCacheFolder,
}

/// The ground in the files and folders at `paths`. If one of them is the word [`AUTO`], tiles are
/// fetched wherever the files have no value. Opening fetches nothing.
///
/// ```
/// use wideberth_copernicus::{SeaOptions, TerrainOptions, open};
/// use wideberth_core::LatLon;
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("N47E015.hgt"), [0, 200].repeat(121 * 121))?;
/// let sea = SeaOptions { missing_is_sea: true, ..SeaOptions::default() };
/// let terrain = open(&[folder.path()], &TerrainOptions { sea, ..Default::default() }, |_| {})?;
/// assert_eq!(terrain.height(LatLon::new(47.5, 15.5))?, 200.0);
/// assert_eq!(terrain.height(LatLon::new(47.5, 16.5))?, 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn open(
    paths: &[impl AsRef<Path>],
    options: &TerrainOptions,
    on_fetch: impl Fn(FetchEvent) + Send + Sync + 'static,
) -> Result<Arc<dyn Terrain>, OpenError> {
    if options.sea.dry_below_sea && options.sea.sea_floor {
        return Err(OpenError::DryAndSeaFloor);
    }
    let (words, files): (Vec<&Path>, Vec<&Path>) =
        paths.iter().map(AsRef::as_ref).partition(|path| is_auto(path));
    let mut tiles = Tiles::open(&files)?.with_sea(options.sea);
    if !words.is_empty() {
        let server = TileServer::new(&options.server_url())?;
        let store = TileStore::new(options.cache_folder()?);
        tiles = tiles.with_supply(Copernicus::new(server, store, Box::new(on_fetch)));
    }
    Ok(Arc::new(tiles))
}

/// Whether `path` is the word [`AUTO`]. A file of that name is `./auto`.
pub fn is_auto(path: &Path) -> bool {
    path.as_os_str() == AUTO
}

impl TerrainOptions {
    /// The address that tiles are fetched from.
    pub fn server_url(&self) -> String {
        let from_environment = || Some(variable(URL_VARIABLE)?.to_string_lossy().into_owned());
        self.url.clone().or_else(from_environment).unwrap_or_else(|| DEFAULT_URL.into())
    }

    fn cache_folder(&self) -> Result<PathBuf, OpenError> {
        let named = self.cache.clone().or_else(|| variable(CACHE_VARIABLE).map(PathBuf::from));
        let folder = named.or_else(|| Some(dirs::cache_dir()?.join("wideberth").join("terrain")));
        // Tiles are read long after this, when the working folder may be another.
        folder.and_then(|it| std::path::absolute(it).ok()).ok_or(OpenError::NoCacheFolder)
    }
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
