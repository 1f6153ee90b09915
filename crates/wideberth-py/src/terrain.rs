//! Terrain that is kept open for many flights.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use wideberth_copernicus::TerrainOptions;
use wideberth_core::terrain;

use crate::error::{Error, Result, detached};

/// Open terrain files, and fetched tiles where one of the paths is the word `auto`.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Terrain(Arc<dyn terrain::Terrain>);

#[pymethods]
impl Terrain {
    /// `options` is the JSON of [`TerrainOptions`].
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, options: &str) -> Result<Self> {
        let options: TerrainOptions = serde_json::from_str(options).map_err(Error::bad_input)?;
        detached(py, || Ok(Self(wideberth_copernicus::open(&paths, &options, |_| {})?)))
    }
}

impl Terrain {
    pub fn shared(&self) -> Arc<dyn terrain::Terrain> {
        self.0.clone()
    }
}
