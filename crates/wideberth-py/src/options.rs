//! Keyword arguments as the library's settings.

use std::path::Path;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wideberth::{RuleSettings, Settings};
use wideberth_formats::file;

use crate::error::{Error, Result, to_json};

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
