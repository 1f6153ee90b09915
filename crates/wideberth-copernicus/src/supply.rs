//! Copernicus GLO-30 tiles: from the cache, or else from the server.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use wideberth_core::terrain::Gap;
use wideberth_formats::terrain::{DegreeSquare, SquareTile, TileSupply};

use crate::FetchEvent;
use crate::server::{DownloadError, TileServer};
use crate::store::TileStore;

/// One second of latitude.
const SPACING_M: f64 = 30.8;
/// A batch meets a failure once and not for each row, yet a map that stays open recovers.
const RETRY_AFTER: Duration = Duration::from_secs(60);

pub struct Copernicus {
    server: TileServer,
    store: TileStore,
    on_fetch: Box<dyn Fn(FetchEvent) + Send + Sync>,
    /// Locked during a download, so that threads which need one tile fetch it once.
    failures: Mutex<Failures>,
}

#[derive(Default)]
struct Failures {
    /// When the server could not be reached, and why.
    outage: Option<(Instant, String)>,
    /// When each tile could not be got, and why.
    tiles: HashMap<DegreeSquare, (Instant, Gap)>,
}

impl Copernicus {
    pub fn new(
        server: TileServer,
        store: TileStore,
        on_fetch: Box<dyn Fn(FetchEvent) + Send + Sync>,
    ) -> Self {
        Self { server, store, on_fetch, failures: Mutex::default() }
    }

    fn fetch(
        &self,
        name: &str,
        square: DegreeSquare,
        failures: &mut Failures,
    ) -> Result<SquareTile, Gap> {
        let url = self.server.url(name);
        let not_fetched = |cause| Gap::NotFetched { url: url.clone(), cause };
        match self.download(name, failures) {
            Ok(bytes) => self.keep(name, square, bytes).map_err(not_fetched),
            Err(DownloadError::NotPublished) => {
                // The note only serves a later run that is offline.
                let _ = self.store.note_missing(name, &url);
                Err(self.not_published(name))
            }
            Err(DownloadError::Unreachable(_)) if self.store.was_missing(name, &url) => {
                Err(self.not_published(name))
            }
            Err(DownloadError::Unreachable(cause) | DownloadError::Failed(cause)) => {
                Err(not_fetched(cause))
            }
        }
    }

    fn download(&self, name: &str, failures: &mut Failures) -> Result<Vec<u8>, DownloadError> {
        if let Some(cause) = recent(failures.outage.as_ref()) {
            return Err(DownloadError::Unreachable(cause));
        }
        let download = self.server.download(name, &self.on_fetch);
        if let Err(DownloadError::Unreachable(cause)) = &download {
            failures.outage = Some((Instant::now(), cause.clone()));
        }
        download
    }

    fn keep(&self, name: &str, square: DegreeSquare, bytes: Vec<u8>) -> Result<SquareTile, String> {
        let bytes = Arc::new(bytes);
        SquareTile::verify("what came is not this tile", bytes.clone(), square)
            .map_err(|cause| cause.to_string())?;
        self.store.keep(name, &bytes).map_err(|cause| {
            format!("cannot write to the cache folder {}: {cause}", self.store.folder().display())
        })?;
        SquareTile::open(&self.store.path(name), square).map_err(|cause| cause.to_string())
    }

    fn not_published(&self, name: &str) -> Gap {
        (self.on_fetch)(FetchEvent::NotPublished(name));
        Gap::NotPublished { tile: name.into() }
    }
}

impl TileSupply for Copernicus {
    fn spacing_m(&self) -> f64 {
        SPACING_M
    }

    fn tile(&self, square: DegreeSquare) -> Result<SquareTile, Gap> {
        let name = tile_name(square);
        let cached = || SquareTile::open(&self.store.path(&name), square);
        cached().or_else(|_| {
            let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
            // Another thread may have fetched it meanwhile, or failed to.
            if let Ok(tile) = cached() {
                return Ok(tile);
            }
            if let Some(gap) = recent(failures.tiles.get(&square)) {
                return Err(gap);
            }
            self.fetch(&name, square, &mut failures).inspect_err(|gap| {
                failures.tiles.insert(square, (Instant::now(), gap.clone()));
            })
        })
    }
}

impl fmt::Debug for Copernicus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Copernicus GLO-30 in {}", self.store.folder().display())
    }
}

fn recent<T: Clone>(failure: Option<&(Instant, T)>) -> Option<T> {
    failure.filter(|(when, _)| when.elapsed() < RETRY_AFTER).map(|(_, cause)| cause.clone())
}

fn tile_name(square: DegreeSquare) -> String {
    let [south, west] = square.edge_names();
    format!("Copernicus_DSM_COG_10_{south}_00_{west}_00_DEM")
}

#[test]
fn tiles_are_named_after_their_south_west_corner() {
    for (lat, lon, corner) in [
        (47.5, 15.5, "N47_00_E015"),
        (-0.5, -0.5, "S01_00_W001"),
        (-16.5, 180.0, "S17_00_W180"),
        (90.0, 359.5, "N89_00_W001"),
    ] {
        let square = DegreeSquare::containing(wideberth_core::LatLon::new(lat, lon));
        assert_eq!(tile_name(square), format!("Copernicus_DSM_COG_10_{corner}_00_DEM"));
    }
}
