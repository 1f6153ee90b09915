//! JSON that borrows from its file, leaves coordinates as text, and arrives a few records at a
//! time.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::MAX_DEPTH;

/// The most values in one record, coordinates aside.
const MAX_VALUES: usize = 2_000_000;
/// A batch of records is handed over when it holds this many values, so it stays in the cache.
const BATCH_VALUES: usize = 1_000;
/// The keys under which publishers list their records.
const RECORD_LISTS: [&str; 4] = ["features", "UASZoneList", "UASZones", "items"];

#[derive(Clone, Debug, Default)]
pub(super) enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
    /// Well-formed JSON that is left for [`super::coordinates`] to read.
    Coordinates(&'a str),
}

pub(super) static NULL: Json = Json::Null;

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        JsonReader { values: &Cell::new(0), depth: 0, sink: None }.read(text)
    }

    /// Reads a whole file, passing its records to `sink`. Their list is left empty in the result.
    pub fn stream(text: &'a str, sink: Sink<'_, 'a>) -> serde_json::Result<Self> {
        JsonReader { values: &Cell::new(0), depth: 0, sink: Some(sink) }.read(text)
    }

    /// Whether this is a list of records, or an object that has one.
    pub fn lists_records(&self) -> bool {
        let is_list = |value: &Self| matches!(value, Self::List(_));
        is_list(self) || RECORD_LISTS.iter().any(|key| is_list(self.get(key)))
    }

    /// This value, or the JSON in its text: GIS files and KML keep nested values that way.
    pub fn nested(&self) -> Cow<'_, Json<'_>> {
        match self {
            Self::Text(text) => Json::parse(text).map_or(Cow::Borrowed(self), Cow::Owned),
            _ => Cow::Borrowed(self),
        }
    }

    pub fn members(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// The member called `key` in any case.
    pub fn find(&self, key: &str) -> Option<&Self> {
        let member = self.members().iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
        member.map(|(_, value)| value)
    }

    /// Like [`Self::find`], where a dot in `key` may reach into an object.
    pub fn find_nested(&self, key: &str) -> Option<&Self> {
        self.find(key).or_else(|| {
            let (outer, inner) = key.split_once('.')?;
            inner.split('.').try_fold(self.find(outer)?, Self::find)
        })
    }

    /// Like [`Self::find`], with null for a missing member.
    pub fn get(&self, key: &str) -> &Self {
        self.find(key).unwrap_or(&NULL)
    }

    /// The items of a list; any other value that says something stands for a list of one.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ if self.is_blank() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_blank(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.trim().is_empty(),
            Self::List(items) => items.is_empty(),
            _ => false,
        }
    }

    /// The trimmed text of a string; empty for other values.
    pub fn as_str(&self) -> &str {
        if let Self::Text(text) = self { text.trim() } else { "" }
    }

    /// Whether this is the string `word`, in any case.
    pub fn is(&self, word: &str) -> bool {
        self.as_str().eq_ignore_ascii_case(word)
    }

    pub fn is_yes(&self) -> bool {
        matches!(self, Self::Bool(true) | Self::Number(1.0)) || self.is("yes") || self.is("true")
    }

    /// The value as words for a person. Of ED-318's translations, the English one is taken.
    pub fn to_text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Bool(truth) => truth.to_string(),
            Self::Object(_) => self.get("text").to_text(),
            Self::List(items) if items.iter().any(|item| item.find("text").is_some()) => {
                let english = items.iter().find(|item| item.get("lang").as_str().starts_with("en"));
                let mut texts = english.into_iter().chain(items).map(Self::to_text);
                texts.find(|text| !text.is_empty()).unwrap_or_default()
            }
            Self::List(items) => {
                let texts = items.iter().map(Self::to_text).filter(|text| !text.is_empty());
                texts.collect::<Vec<_>>().join("; ")
            }
            _ => self.as_str().into(),
        }
    }
}

pub(super) type Sink<'s, 'a> = &'s mut dyn FnMut(Vec<Json<'a>>);

/// Reads one value. With a sink, the value is the file or its list of records.
struct JsonReader<'s, 'a> {
    values: &'s Cell<usize>,
    depth: usize,
    sink: Option<Sink<'s, 'a>>,
}

impl<'a> JsonReader<'_, 'a> {
    fn read(self, text: &'a str) -> serde_json::Result<Json<'a>> {
        let mut source = serde_json::Deserializer::from_str(text);
        let value = self.deserialize(&mut source)?;
        source.end().map(|()| value)
    }

    fn child(&self) -> Self {
        Self { values: self.values, depth: self.depth + 1, sink: None }
    }

    fn count<E: Error>(&self) -> Result<(), E> {
        self.values.set(self.values.get() + 1);
        if self.depth > MAX_DEPTH {
            Err(E::custom(format_args!("it nests more than {MAX_DEPTH} deep")))
        } else if self.values.get() > MAX_VALUES {
            Err(E::custom(format_args!("a record holds more than {MAX_VALUES} values")))
        } else {
            Ok(())
        }
    }
}

impl<'a> DeserializeSeed<'a> for JsonReader<'_, 'a> {
    type Value = Json<'a>;

    fn deserialize<D: Deserializer<'a>>(self, source: D) -> Result<Json<'a>, D::Error> {
        self.count()?;
        source.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for JsonReader<'_, 'a> {
    type Value = Json<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Json<'a>, E> {
        Ok(Json::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json<'a>, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json<'a>, E> {
        // Long identifiers would lose digits as floats.
        Ok(if number >> 53 == 0 {
            Json::Number(number as f64)
        } else {
            Json::Text(number.to_string().into())
        })
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json<'a>, E> {
        Ok(Json::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut list: A) -> Result<Json<'a>, A::Error> {
        let mut items = Vec::new();
        let before = self.values.get();
        while let Some(item) = list.next_element_seed(self.child())? {
            items.push(item);
            if let Some(sink) = &mut self.sink
                && self.values.get() > before + BATCH_VALUES
            {
                sink(std::mem::take(&mut items));
                self.values.set(before);
            }
        }
        if let Some(sink) = self.sink {
            sink(std::mem::take(&mut items));
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<Json<'a>, A::Error> {
        let mut members = Vec::new();
        while let Some(Json::Text(key)) = object.next_key_seed(self.child())? {
            let is = |word: &&str| key.eq_ignore_ascii_case(word);
            let value = if is(&"coordinates") || is(&"center") {
                Json::Coordinates(object.next_value::<&RawValue>()?.get())
            } else if let Some(sink) = &mut self.sink
                && self.depth == 0
                && RECORD_LISTS.iter().any(is)
            {
                let records = JsonReader { values: self.values, depth: 1, sink: Some(*sink) };
                object.next_value_seed(records)?
            } else {
                object.next_value_seed(self.child())?
            };
            members.push((key, value));
        }
        Ok(Json::Object(members))
    }
}
