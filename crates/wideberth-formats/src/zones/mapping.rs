//! A user's description of a publisher's GeoJSON or KML properties.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use wideberth_core::Restriction;

use super::limits::{self, Defaults, Reference};
use super::properties::Field;
use super::{ReadResult, ZoneError, line_at};
use crate::file;

const VERSION: u32 = 1;

/// Which properties hold a zone's names, limits and restriction, and how to read their values.
#[derive(Clone, Debug)]
pub struct Mapping {
    keys: BTreeMap<Field, String>,
    restrictions: Vec<(String, Restriction)>,
    pub(super) defaults: Defaults,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "version")]
    _version: u32,
    unit: Option<String>,
    reference: Option<String>,
    #[serde(default)]
    properties: BTreeMap<Field, String>,
    #[serde(default)]
    restrictions: BTreeMap<String, String>,
}

impl Mapping {
    /// Reads the TOML file at `path`.
    pub fn read(path: &Path) -> Result<Self, ZoneError> {
        Self::parse(&path.display().to_string(), &file::text(&file::read(path)?))
    }

    /// Reads TOML `text`. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, ZoneError> {
        Self::from_toml(text).map_err(|fault| fault.in_file(name))
    }

    fn from_toml(text: &str) -> ReadResult<Self> {
        let located = |error: toml::de::Error| {
            let line = line_at(text, error.span().unwrap_or_default().start);
            format!("line {line}: {}", error.message())
        };
        let Header { version } = toml::from_str(text).map_err(located)?;
        if version != VERSION {
            return Err(
                format!("this mapping has version {version}, and only {VERSION} is known").into()
            );
        }
        let stored: Stored = toml::from_str(text).map_err(located)?;
        let unit = stored.unit.map(|word| known(&word, limits::unit_m(&word), "m or ft"));
        let reference = |word: String| known(&word, Reference::named(&word), "AGL, AMSL or WGS84");
        let reference = stored.reference.map(reference);
        let restrictions = stored.restrictions.into_iter().map(|(value, code)| {
            let codes = "PROHIBITED, REQ_AUTHORISATION, CONDITIONAL, NO_RESTRICTION or INCLUSION";
            Ok((value.trim().to_lowercase(), known(&code, Restriction::from_code(&code), codes)?))
        });
        Ok(Self {
            keys: stored.properties,
            restrictions: restrictions.collect::<ReadResult<_>>()?,
            defaults: Defaults { unit_m: unit.transpose()?, reference: reference.transpose()? },
        })
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = (Field, &str)> {
        self.keys.iter().map(|(field, key)| (*field, key.as_str()))
    }

    /// The keys whose bit, in the order of [`Self::keys`], is not set in `seen`.
    pub(super) fn keys_missing_from(&self, seen: u64) -> impl Iterator<Item = &str> {
        let keys = self.keys().enumerate();
        keys.filter(move |(index, _)| seen >> index & 1 == 0).map(|(_, (_, key))| key)
    }

    pub(super) fn restriction(&self, value: &str) -> Option<Restriction> {
        let value = value.to_lowercase();
        self.restrictions.iter().find(|(known, _)| *known == value).map(|(_, it)| *it)
    }
}

fn known<T>(word: &str, meaning: Option<T>, choices: &str) -> ReadResult<T> {
    meaning.ok_or_else(|| format!("`{word}` is not known; use {choices}").into())
}
