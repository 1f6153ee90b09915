//! Keyword arguments as the library's settings, and the terrain that goes with them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wideberth::{RuleSettings, Settings};
use wideberth_core::terrain;
use wideberth_formats::file;
use wideberth_formats::terrain::Tiles;

use crate::error::{Error, Result, detached, to_json};

/// The options of a check and those of a plan, each as a JSON object with their defaults.
#[pyfunction]
pub fn default_options() -> Result<(String, String)> {
    Ok((to_json(&RuleSettings::default())?, to_json(&Settings::default())?))
}

/// The settings in the JSON object `options`, filled from the profile at `vehicle`.
pub fn settings(options: &str, vehicle: Option<&Path>) -> Result<Settings> {
    let options: Map<String, Value> = serde_json::from_str(options).map_err(Error::bad_input)?;
    let mut settings = Settings::deserialize(&options).map_err(|cause| {
        // Serde does not say which of the flattened fields was wrong.
        let is_wrong = |(name, value): &(&String, &Value)| {
            Settings::deserialize(json!({*name: value})).is_err()
        };
        let name = options.iter().find(is_wrong).map_or("options", |(name, _)| name);
        Error::bad_input(format_args!("`{name}`: {cause}"))
    })?;
    if let Some(path) = vehicle {
        settings.rules.add_vehicle(&file::text(&file::read(path)?)).map_err(|cause| {
            let name = path.display();
            Error::bad_input(format_args!("cannot use the vehicle profile {name}: {cause}"))
        })?;
    }
    Ok(settings)
}

/// Open terrain files.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Terrain(Arc<Tiles>);

#[pymethods]
impl Terrain {
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>) -> Result<Self> {
        detached(py, || Ok(Self(Arc::new(Tiles::open(&paths)?))))
    }
}

impl Terrain {
    pub fn shared(&self) -> Arc<dyn terrain::Terrain> {
        self.0.clone()
    }
}
