//! How the map reads zone files.

use std::path::Path;

use serde::{Deserialize, Serialize};
use wideberth_formats::file;
use wideberth_formats::zones::{LevelHeight, Mapping, ReadOptions};

use super::http::{BadRequest, bad};

/// How zone files are read, in the form that a job stores.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    pub(super) mapping: Option<MappingSource>,
    pub(super) ignore_points: bool,
    pub(super) level_height: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MappingSource {
    pub name: String,
    /// Its TOML, unless it is built in.
    text: Option<String>,
}

impl Reading {
    /// The reading that the command's options give.
    pub fn new(
        mapping: Option<&Path>,
        ignore_points: bool,
        level_height: Option<LevelHeight>,
    ) -> Result<Self, BadRequest> {
        let source = |path: &Path| {
            Mapping::read(path).map_err(bad)?;
            let text = file::read(path).ok().map(|bytes| file::text(&bytes).into());
            Ok(MappingSource { name: path.display().to_string(), text })
        };
        let level_height = level_height.map(LevelHeight::metres);
        Ok(Self { mapping: mapping.map(source).transpose()?, ignore_points, level_height })
    }

    pub(super) fn options(&self) -> Result<ReadOptions, BadRequest> {
        let mapping = |MappingSource { name, text }: &MappingSource| match text {
            Some(text) => Mapping::parse(name, text).map_err(bad),
            None => {
                Mapping::built_in(name).ok_or_else(|| bad(format!("no mapping is called {name}")))
            }
        };
        Ok(ReadOptions {
            mapping: self.mapping.as_ref().map(mapping).transpose()?,
            ignore_points: self.ignore_points,
            level_height: self.level_height.map(LevelHeight::new).transpose().map_err(bad)?,
            ..ReadOptions::default()
        })
    }
}
