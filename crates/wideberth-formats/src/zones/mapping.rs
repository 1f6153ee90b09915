//! A description of a publisher's GeoJSON or KML properties: a user's, or one that is built in.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use wideberth_core::Restriction;

use super::json::{Json, NULL};
use super::keys::Field;
use super::quantity::{self, Measure, Reference};
use super::{ReadResult, ZoneError, line_at};
use crate::file;

const VERSION: u32 = 1;

macro_rules! publishers {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../publishers/", $name, ".toml")))),*]
    };
}

/// The built-in mappings, by name.
pub(super) static PUBLISHERS: LazyLock<Vec<(&str, Mapping)>> = LazyLock::new(|| {
    let texts =
        publishers!["belgium", "denmark", "faa", "faa-class", "lfv", "notam", "openaip", "swiss"];
    texts.map(|(name, text)| (name, Mapping::parse(name, text).expect("a test reads each"))).into()
});

/// Which properties hold a zone's names, limits and restriction, and how to read their values.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// For each field, the keys to try in turn.
    keys: BTreeMap<Field, Vec<String>>,
    /// What the publisher's own codes for a field stand for.
    values: BTreeMap<Field, Vec<(String, Json<'static>)>>,
    /// The fields of a record that does not give them.
    pub(super) fallbacks: Vec<(Field, Json<'static>)>,
    restrictions: Vec<(String, Restriction)>,
    /// A record that has every key of one of these sets is this publisher's.
    recognised_by: Vec<Vec<String>>,
    /// What a bare limit means.
    pub(super) measure: Measure,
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
    recognised_by: Vec<Vec<String>>,
    #[serde(default)]
    properties: BTreeMap<Field, StoredKeys>,
    #[serde(default)]
    values: BTreeMap<Field, BTreeMap<String, String>>,
    #[serde(default)]
    defaults: BTreeMap<Field, String>,
    #[serde(default)]
    restrictions: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a property's name in quotes, or a list of them")]
enum StoredKeys {
    One(String),
    Several(Vec<String>),
}

impl Mapping {
    /// The built-in mapping that `path` names, such as `faa`, or else the TOML file there.
    pub fn read(path: &Path) -> Result<Self, ZoneError> {
        let is_named = |name: &str| path.as_os_str().eq_ignore_ascii_case(name) && !path.is_file();
        match PUBLISHERS.iter().find(|(name, _)| is_named(name)) {
            Some((_, mapping)) => Ok(Self { recognised_by: Vec::new(), ..mapping.clone() }),
            None => Self::parse(&path.display().to_string(), &file::text(&file::read(path)?)),
        }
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
        let mut stored: Stored = toml::from_str(text).map_err(located)?;
        let unit = stored.unit.map(|word| known(&word, quantity::unit_m(&word), "m or ft"));
        let reference = |word: String| known(&word, Reference::named(&word), "AGL, AMSL or WGS84");
        let reference = stored.reference.map(reference);
        let restrictions = stored.restrictions.into_iter().map(|(value, code)| {
            let codes = "PROHIBITED, REQ_AUTHORISATION, CONDITIONAL, NO_RESTRICTION or INCLUSION";
            Ok((value.trim().to_lowercase(), known(&code, Restriction::from_code(&code), codes)?))
        });
        // People write the unit itself where its key is asked for.
        if let Some(StoredKeys::One(word)) = stored.properties.get(&Field::RadiusUnit)
            && quantity::unit_m(word).is_some()
        {
            stored.defaults.insert(Field::RadiusUnit, word.clone());
            stored.properties.remove(&Field::RadiusUnit);
        }
        let keys = stored.properties.into_iter().map(|(field, keys)| match keys {
            StoredKeys::One(key) => (field, vec![key]),
            StoredKeys::Several(keys) => (field, keys),
        });
        Ok(Self {
            keys: keys.collect(),
            values: stored.values.into_iter().map(|(field, it)| (field, as_json(it))).collect(),
            fallbacks: as_json(stored.defaults),
            restrictions: restrictions.collect::<ReadResult<_>>()?,
            recognised_by: stored.recognised_by,
            measure: Measure { unit_m: unit.transpose()?, reference: reference.transpose()? },
        })
    }

    /// Whether `record` is this publisher's. A mapping that names no sign takes every record.
    pub(super) fn recognises(&self, record: &Json) -> bool {
        let has_all = |keys: &Vec<String>| keys.iter().all(|key| record.find_nested(key).is_some());
        self.recognised_by.is_empty() || self.recognised_by.iter().any(has_all)
    }

    /// The fields that `record` has a key for, each with the first that is not blank, and its value.
    pub(super) fn lookups<'a>(
        &'a self,
        record: &'a Json<'a>,
    ) -> impl Iterator<Item = (Field, &'a str, &'a Json<'a>)> {
        self.keys.iter().filter_map(move |(&field, keys)| {
            let found =
                keys.iter().filter_map(|key| Some((field, &**key, record.find_nested(key)?)));
            found.min_by_key(|(.., value)| value.is_blank())
        })
    }

    /// The keys of each field for which `is_missing` holds.
    pub(super) fn keys_of(&self, is_missing: impl Fn(Field) -> bool) -> Vec<String> {
        let missing = self.keys.iter().filter(|(field, _)| is_missing(**field));
        missing.map(|(_, keys)| keys.join("` or `")).collect()
    }

    /// The fields that have codes, each with what its value in `values` stands for.
    pub(super) fn decoded<'m>(&'m self, values: &[&Json]) -> Vec<(Field, &'m Json<'static>)> {
        let decode = |(&field, codes): (_, &'m Vec<(String, Json<'static>)>)| {
            let value = values[field as usize].to_text();
            let (_, meaning) = codes.iter().find(|(code, _)| code.eq_ignore_ascii_case(&value))?;
            Some((field, if meaning.is_blank() { &NULL } else { meaning }))
        };
        self.values.iter().filter_map(decode).collect()
    }

    pub(super) fn restriction(&self, value: &str) -> Option<Restriction> {
        let value = value.to_lowercase();
        self.restrictions.iter().find(|(known, _)| *known == value).map(|(_, it)| *it)
    }
}

fn as_json<Key>(texts: BTreeMap<Key, String>) -> Vec<(Key, Json<'static>)> {
    texts.into_iter().map(|(key, text)| (key, Json::Text(text.into()))).collect()
}

fn known<T>(word: &str, meaning: Option<T>, choices: &str) -> ReadResult<T> {
    meaning.ok_or_else(|| format!("`{word}` is not known; use {choices}").into())
}
