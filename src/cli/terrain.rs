//! The options that name the terrain, and the progress of fetching it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use wideberth_copernicus::{FetchEvent, OpenError, SeaOptions, TerrainOptions};
use wideberth_core::terrain::Terrain;

use super::terminal;

const HEADING: &str = "Heights";

#[derive(clap::Args)]
pub struct TerrainArgs {
    /// `auto` to fetch Copernicus tiles, or SRTM .hgt or GeoTIFF terrain, zipped or in a folder too; may be repeated
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    terrain: Vec<PathBuf>,
    /// Terrain more than 10 m below sea level is dry land
    #[arg(long, requires = "terrain", conflicts_with = "sea_floor", help_heading = HEADING)]
    dry_below_sea: bool,
    /// Terrain below sea level is under water: keep heights from the water's surface
    #[arg(long, requires = "terrain", help_heading = HEADING)]
    sea_floor: bool,
    /// Where there is no terrain tile there is sea
    #[arg(long, requires = "terrain", help_heading = HEADING)]
    missing_is_sea: bool,
    /// Where `--terrain auto` fetches from [default: $WIDEBERTH_TERRAIN_URL, or Copernicus' open data]
    #[arg(long, value_name = "URL", help_heading = HEADING)]
    terrain_url: Option<String>,
    /// Where `--terrain auto` keeps tiles [default: $WIDEBERTH_TERRAIN_CACHE, or your cache folder]
    #[arg(long, value_name = "FOLDER", help_heading = HEADING)]
    terrain_cache: Option<PathBuf>,
}

impl TerrainArgs {
    /// The terrain, if any is named. Tiles are fetched later, as they are needed.
    pub fn open(&self) -> Result<Option<Arc<dyn Terrain>>, OpenError> {
        if self.terrain.is_empty() {
            return Ok(None);
        }
        let progress = FetchProgress { bar: Mutex::default(), missing_is_sea: self.missing_is_sea };
        wideberth_copernicus::open(&self.terrain, &self.options(), move |it| progress.show(it))
            .map(Some)
    }

    pub fn options(&self) -> TerrainOptions {
        let &Self { dry_below_sea, sea_floor, missing_is_sea, .. } = self;
        TerrainOptions {
            sea: SeaOptions { dry_below_sea, sea_floor, missing_is_sea },
            url: self.terrain_url.clone(),
            cache: self.terrain_cache.clone(),
        }
    }

    /// All that is named, `auto` included.
    pub fn named(&self) -> &[PathBuf] {
        &self.terrain
    }

    /// The files and folders that are named.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let paths = self.terrain.iter().map(PathBuf::as_path);
        paths.filter(|path| !wideberth_copernicus::is_auto(path))
    }
}

/// A bar for the tile that is arriving. It is drawn only on a terminal.
struct FetchProgress {
    bar: Mutex<Option<ProgressBar>>,
    missing_is_sea: bool,
}

impl FetchProgress {
    fn show(&self, event: FetchEvent) {
        let mut shown = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        match (event, &*shown) {
            (FetchEvent::Started { tile, bytes }, _) => *shown = Some(new_bar(tile, bytes)),
            (FetchEvent::Received(bytes), Some(bar)) => bar.set_position(bytes),
            (FetchEvent::Ended, Some(bar)) => bar.finish_and_clear(),
            (FetchEvent::NotPublished(tile), _) if self.missing_is_sea => {
                terminal::warn([format!("the terrain server has no {tile}: it is taken as sea")]);
            }
            _ => {}
        }
    }
}

fn new_bar(tile: &str, bytes: Option<u64>) -> ProgressBar {
    let template = match bytes {
        Some(_) => "fetching {msg} {wide_bar} {bytes}/{total_bytes}",
        None => "fetching {msg} {bytes}",
    };
    let style = ProgressStyle::with_template(template).expect("both templates are valid");
    let bar = super::waiting::BARS.add(ProgressBar::new(bytes.unwrap_or_default()));
    bar.with_style(style).with_message(tile.to_owned())
}
