//! A description of a publisher's GeoJSON or KML properties: a user's, or one that is built in.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use wideberth_core::Restriction;

use super::json::{Json, NULL};
use super::keys::{self, Field};
use super::quantity::{self, Measure, Reference};
use super::{ReadResult, ZoneError, line_at};
use crate::file;

const VERSION: u32 = 1;

macro_rules! publishers {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../publishers/", $name, ".toml")))),*]
    };
}

pub(super) static PUBLISHERS: LazyLock<[Publisher; 8]> = LazyLock::new(|| {
    publishers!["belgium", "denmark", "faa", "faa-class", "lfv", "notam", "openaip", "swiss"]
        .map(|(name, text)| Publisher::new(name, text))
});

/// A built-in mapping. Most files need none, so only its signs are parsed until one does.
pub(super) struct Publisher {
    pub name: &'static str,
    text: &'static str,
    pub signs: Signs,
    mapping: OnceLock<Mapping>,
}

impl Publisher {
    fn new(name: &'static str, text: &'static str) -> Self {
        #[derive(Deserialize)]
        struct Head {
            recognised_by: Signs,
        }
        let before_tables = text.split_once("\n[").map_or(text, |(head, _)| head);
        let Head { recognised_by } = toml::from_str(before_tables).expect("a test reads each");
        Self { name, text, signs: recognised_by, mapping: OnceLock::new() }
    }

    pub fn mapping(&self) -> &Mapping {
        let parse = || Mapping::parse(self.name, self.text).expect("a test reads each");
        self.mapping.get_or_init(parse)
    }

    /// Whether a record with the keys of `record` can be this publisher's, whatever they hold.
    pub fn may_own(&self, record: &Json) -> bool {
        let has = |key: &str| record.find(key).is_some();
        self.signs.are_met(|key| has(key) || key.split_once('.').is_some_and(|it| has(it.0)))
    }
}

/// A record that has every key of one of these sets is a publisher's. Without sets, every record is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Signs(Vec<Vec<String>>);

impl Signs {
    pub fn are_in(&self, record: &Json) -> bool {
        self.are_met(|key| record.find_nested(key).is_some())
    }

    fn are_met(&self, has: impl Fn(&str) -> bool) -> bool {
        self.0.is_empty() || self.0.iter().any(|keys| keys.iter().all(|key| has(key)))
    }
}

/// Which properties hold a zone's names, limits and restriction, and how to read their values.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// For each field, the keys to try in turn, each with the unit and reference in its name.
    keys: BTreeMap<Field, Vec<(String, Measure)>>,
    /// What the publisher's own codes for a field stand for.
    values: BTreeMap<Field, Vec<(String, Json<'static>)>>,
    /// The fields of a record that does not give them.
    pub(super) fallbacks: Vec<(Field, Json<'static>)>,
    restrictions: Vec<(String, Restriction)>,
    pub(super) signs: Signs,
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
    recognised_by: Signs,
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
        match path.to_str().and_then(Self::built_in).filter(|_| !path.is_file()) {
            Some(mapping) => Ok(mapping),
            None => Self::parse(&path.display().to_string(), &file::text(&file::read(path)?)),
        }
    }

    /// The built-in mapping called `name`, in any case.
    pub fn built_in(name: &str) -> Option<Self> {
        let publisher = PUBLISHERS.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
        Some(Self { signs: Signs::default(), ..publisher.mapping().clone() })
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
        let with_measure = |key: String| {
            let measure = keys::measure_in(&key);
            (key, measure)
        };
        let keys = stored.properties.into_iter().map(|(field, keys)| match keys {
            StoredKeys::One(key) => (field, vec![with_measure(key)]),
            StoredKeys::Several(keys) => (field, keys.into_iter().map(with_measure).collect()),
        });
        Ok(Self {
            keys: keys.collect(),
            values: stored.values.into_iter().map(|(field, it)| (field, as_json(it))).collect(),
            fallbacks: as_json(stored.defaults),
            restrictions: restrictions.collect::<ReadResult<_>>()?,
            signs: stored.recognised_by,
            measure: Measure { unit_m: unit.transpose()?, reference: reference.transpose()? },
        })
    }

    /// The fields that `record` has a key for. Of the first key that is not blank, each has what its
    /// name says, and its value.
    pub(super) fn lookups<'a>(
        &'a self,
        record: &'a Json<'a>,
    ) -> impl Iterator<Item = (Field, Measure, &'a Json<'a>)> {
        self.keys.iter().filter_map(move |(&field, keys)| {
            let found = keys
                .iter()
                .filter_map(|(key, in_key)| Some((field, *in_key, record.find_nested(key)?)));
            found.min_by_key(|(.., value)| value.is_blank())
        })
    }

    /// The keys of each field for which `is_missing` holds.
    pub(super) fn keys_of(&self, is_missing: impl Fn(Field) -> bool) -> Vec<String> {
        let missing = self.keys.iter().filter(|(field, _)| is_missing(**field));
        let names = missing.map(|(_, keys)| Vec::from_iter(keys.iter().map(|(key, _)| &**key)));
        names.map(|names| names.join("` or `")).collect()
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
