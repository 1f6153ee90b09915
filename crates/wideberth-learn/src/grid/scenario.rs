//! Maps written by hand, in TOML.

use serde::Deserialize;
use wideberth_formats::file;

use super::{Cell, GridPoint, GridWorld, Layout};
use crate::error::require;
use crate::store::check_version;
use crate::{Error, Result};

const VERSION: u64 = 1;

/// Read first and alone, since a newer file may have keys that are unknown here.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    #[serde(default, rename = "version")]
    _version: u32,
    width: usize,
    height: usize,
    start: Option<GridPoint>,
    goal: Option<GridPoint>,
    moves: Option<usize>,
    #[serde(default)]
    caution_cost: f32,
    #[serde(default)]
    obstacles: Vec<GridPoint>,
    #[serde(default, alias = "zones")]
    zone: Vec<DiscZone>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DiscZone {
    #[serde(alias = "center")]
    centre: [f64; 2],
    radius: f64,
    caution_radius: Option<f64>,
}

impl GridWorld {
    /// The map in a scenario file.
    pub fn read(path: &std::path::Path) -> Result<Self> {
        let unusable =
            |cause: Error| Error::Unusable(path.display().to_string(), cause.to_string());
        Self::from_toml(&file::text(&file::read(path)?)).map_err(unusable)
    }

    /// The map in the text of a scenario file.
    pub fn from_toml(text: &str) -> Result<Self> {
        let version = parse::<Versioned>(text)?.version.unwrap_or(VERSION);
        check_version(version, VERSION).map_err(Error::BadScenario)?;
        let scenario: ScenarioFile = parse(text)?;
        let mut layout = Layout::new(scenario.width, scenario.height)?;
        layout.start = scenario.start.unwrap_or(layout.start);
        layout.goal = scenario.goal.unwrap_or(layout.goal);
        layout.moves = scenario.moves.unwrap_or(4).try_into()?;
        layout.caution_cost = scenario.caution_cost;
        for place in scenario.obstacles {
            layout.check_on_map("obstacle", place)?;
            layout.mark(place, Cell::KeepOut);
        }
        for (number, DiscZone { centre, radius, caution_radius }) in (1..).zip(scenario.zone) {
            let outer = caution_radius.unwrap_or(radius);
            let are_finite = centre.iter().chain([&outer]).all(|value| value.abs() < 1e9);
            let need = "needs a finite centre, and 0 <= radius <= caution_radius";
            let bad = || Error::BadScenario(format!("zone {number} {need}"));
            require(are_finite && (0.0..=outer).contains(&radius), bad)?;
            layout.mark_disc(centre, outer, Cell::Caution);
            if radius > 0.0 {
                layout.mark_disc(centre, radius, Cell::KeepOut);
            }
        }
        Self::new(layout)
    }
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|cause| Error::BadScenario(cause.to_string().trim_end().into()))
}
