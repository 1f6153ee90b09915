//! Maps written by hand, in TOML.

use std::path::Path;

use serde::Deserialize;
use wideberth_formats::file;

use super::{Cell, Grid, Layout, Place};
use crate::error::require;
use crate::{Error, Result};

const VERSION: u32 = 1;

/// Read first and alone, since a newer file may have keys that are unknown here.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    #[serde(default, rename = "version")]
    _version: u32,
    width: usize,
    height: usize,
    start: Option<Place>,
    goal: Option<Place>,
    moves: Option<usize>,
    #[serde(default)]
    caution_cost: f32,
    #[serde(default)]
    obstacles: Vec<Place>,
    #[serde(default, alias = "zones")]
    zone: Vec<Zone>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Zone {
    #[serde(alias = "center")]
    centre: [f64; 2],
    radius: f64,
    caution_radius: Option<f64>,
}

impl Grid {
    /// The map in a scenario file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_toml(&file::text(&file::read(path)?)).map_err(|cause| Error::Unusable {
            file: path.display().to_string(),
            cause: cause.to_string(),
        })
    }

    /// The map in the text of a scenario file.
    pub fn from_toml(text: &str) -> Result<Self> {
        let version = parse::<Versioned>(text)?.version.unwrap_or(VERSION);
        require(version == VERSION, || {
            format!("it has format version {version}, and this wideberth reads version {VERSION}")
        })?;
        let scenario: Scenario = parse(text)?;
        let mut layout = Layout::new(scenario.width, scenario.height)?;
        layout.start = scenario.start.unwrap_or(layout.start);
        layout.goal = scenario.goal.unwrap_or(layout.goal);
        layout.moves = scenario.moves.unwrap_or(4).try_into()?;
        layout.caution_cost = scenario.caution_cost;
        for place in scenario.obstacles {
            require(layout.state(place).is_some(), || {
                format!("the obstacle {place:?} is off the map")
            })?;
            layout.mark(place, Cell::KeepOut);
        }
        for (number, Zone { centre, radius, caution_radius }) in (1..).zip(scenario.zone) {
            let outer = caution_radius.unwrap_or(radius);
            let are_finite = centre.iter().chain([&outer]).all(|value| value.abs() < 1e9);
            require(are_finite && (0.0..=outer).contains(&radius), || {
                format!("zone {number} needs a finite centre, and 0 <= radius <= caution_radius")
            })?;
            layout.mark_disc(centre, outer, Cell::Caution);
            if radius > 0.0 {
                layout.mark_disc(centre, radius, Cell::KeepOut);
            }
        }
        Self::new(layout)
    }
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|cause| Error::Invalid(cause.to_string().trim_end().into()))
}
