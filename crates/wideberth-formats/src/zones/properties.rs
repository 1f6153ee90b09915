//! What a record's properties mean: by the usual keys, its publisher's mapping and the user's.

use std::ptr;

use wideberth_core::{Restriction, Zone};

use super::Mapping;
use super::collector::Collector;
use super::json::{Json, NULL};
use super::keys::{self, FIELDS, Field, KeyMeaning};
use super::limits::Stated;
use super::quantity::{self, FLIGHT_LEVEL_M, METRE, Measure};

/// Values of `type` that say nothing about a zone.
const EMPTY_TYPES: [&str; 4] = ["COMMON", "CUSTOMIZED", "CUSTOMISED", "Feature"];

const MOST_CONTACTS: usize = 8;

/// An authority as ED-269 and ED-318 give it, or else plain text.
fn contact(authority: &Json) -> String {
    let keys = ["name", "service", "contactName", "phone", "email", "siteURL"];
    let mut parts: Vec<String> = keys.map(|key| authority.get(key).to_text()).into();
    let notice = authority.get("intervalBefore").to_text();
    parts.extend([
        authority.to_text(),
        if notice.is_empty() { notice } else { format!("notice {notice}") },
    ]);
    parts.retain(|part| !part.is_empty());
    parts.dedup();
    parts.join(", ")
}

/// The fields that one JSON object gives.
pub(super) struct Properties<'a> {
    pub source: &'a Json<'a>,
    values: [&'a Json<'a>; FIELDS],
    /// The unit and reference in the key of each field that has them there.
    in_keys: Vec<(Field, Measure)>,
    classes: Vec<&'a Json<'a>>,
    /// The publisher's, then the user's.
    mappings: [Option<&'a Mapping>; 2],
    /// What a bare limit means.
    pub measure: Measure,
    /// Whether a mapping chose a limit, which then overrules the usual keys.
    pub has_mapped_limit: bool,
}

impl<'a> Properties<'a> {
    /// `source` read by the usual keys.
    pub fn plain(source: &'a Json<'a>) -> Self {
        Self::with_meanings(source, source.members().iter().map(|(key, _)| keys::field_of(key)))
    }

    /// `source`, whose keys have these usual `meanings`.
    fn with_meanings(
        source: &'a Json<'a>,
        meanings: impl Iterator<Item = Option<KeyMeaning>>,
    ) -> Self {
        let mut this = Self {
            source,
            values: [&NULL; FIELDS],
            in_keys: Vec::new(),
            classes: Vec::new(),
            mappings: [None; 2],
            measure: Measure::default(),
            has_mapped_limit: false,
        };
        let mut ranks = [usize::MAX; FIELDS];
        for ((_, value), meaning) in source.members().iter().zip(meanings) {
            let Some((field, rank, in_key)) = meaning.filter(|_| !value.is_blank()) else {
                continue;
            };
            if matches!(field, Field::Class | Field::Restriction) {
                this.classes.push(value);
            }
            if rank < ranks[field as usize] {
                ranks[field as usize] = rank;
                this.set(field, value, in_key);
            }
        }
        this
    }

    /// `source` read by the user's mapping first, then by its publisher's, then by the usual keys.
    pub fn mapped<'o: 'a>(source: &'a Json<'a>, out: &mut Collector<'o>) -> Self {
        out.schema.fit(source);
        let mut this = Self::with_meanings(source, out.schema.meanings.iter().copied());
        let own = out.options.mapping.as_ref().filter(|mapping| mapping.signs.are_in(source));
        let mut own_has_limit = false;
        for (field, ..) in own.iter().flat_map(|mapping| mapping.lookups(source)) {
            out.mapped_fields_seen[field as usize] = true;
            own_has_limit |= field.is_limit();
        }
        let mut publishers = out.schema.publishers.iter().copied();
        let publisher = publishers.find(|it| !own_has_limit && it.signs.are_in(source));
        out.file.mappings.extend(publisher.map(|it| it.name.into()));
        this.mappings = [publisher.map(|it| it.mapping()), own];
        this.mappings.into_iter().flatten().for_each(|mapping| this.apply(mapping));
        this
    }

    fn apply(&mut self, mapping: &'a Mapping) {
        self.measure = self.measure.or(mapping.measure);
        for (field, Measure { unit_m, reference }, value) in mapping.lookups(self.source) {
            if field.is_limit() {
                // The key no longer has its usual meaning.
                let limits = &mut self.values[Field::Floor as usize..=Field::Ceiling as usize];
                limits.iter_mut().filter(|it| ptr::eq(**it, value)).for_each(|it| *it = &NULL);
                self.has_mapped_limit = true;
            }
            // What the mapping says of its limits is surer than a key's name.
            let said = if field.is_limit() { mapping.measure } else { Measure::default() };
            let in_key = Measure {
                unit_m: unit_m.filter(|_| said.unit_m.is_none()),
                reference: reference.filter(|_| said.reference.is_none()),
            };
            self.set(field, value, in_key);
            if matches!(field, Field::Class | Field::Restriction) {
                self.classes.push(value);
            }
        }
        for (field, meaning) in mapping.decoded(&self.values) {
            let code = std::mem::replace(&mut self.values[field as usize], meaning);
            self.classes.iter_mut().filter(|it| ptr::eq(**it, code)).for_each(|it| *it = meaning);
        }
        for (field, value) in &mapping.fallbacks {
            if !self.has(*field) {
                self.values[*field as usize] = value;
            }
        }
    }

    fn set(&mut self, field: Field, value: &'a Json<'a>, in_key: Measure) {
        self.values[field as usize] = value;
        self.in_keys.retain(|(other, _)| *other != field);
        if in_key != Measure::default() {
            self.in_keys.push((field, in_key));
        }
    }

    fn in_key(&self, field: Field) -> Measure {
        self.in_keys.iter().find(|(other, _)| *other == field).map(|it| it.1).unwrap_or_default()
    }

    /// The height in `field`, whose unit may stand in `unit`.
    pub fn stated(&self, field: Field, unit: Field) -> Stated<'a> {
        Stated { in_key: self.in_key(field), unit: self.get(unit), ..Stated::bare(self.get(field)) }
    }

    /// The field's value; null if the record does not give it.
    pub fn get(&self, field: Field) -> &'a Json<'a> {
        self.values[field as usize]
    }

    pub fn has(&self, field: Field) -> bool {
        !self.get(field).is_blank()
    }

    /// A zone with this record's names, classes and restriction, and no volume yet.
    pub fn identity(&self) -> Zone {
        let [message, conditions] =
            [Field::Message, Field::Conditions].map(|it| self.get(it).to_text());
        let (message, conditions) = match message.is_empty() || message == conditions {
            true => (conditions, String::new()),
            false => (message, conditions),
        };
        let contacts = self.get(Field::Contact).items().iter().take(MOST_CONTACTS).map(contact);
        let mut zone = Zone {
            id: self.get(Field::Id).to_text(),
            name: self.get(Field::Name).to_text(),
            message,
            conditions,
            contact: contacts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("; "),
            restriction: self.restriction(),
            ..Zone::default()
        };
        for class in self.classes.iter().flat_map(|value| value.items()).take(64) {
            let text = class.to_text();
            let says_nothing = text.is_empty() || EMPTY_TYPES.iter().any(|word| class.is(word));
            if !says_nothing
                && Restriction::from_code(&text).is_none()
                && !zone.classes.contains(&text)
            {
                zone.classes.push(text);
            }
        }
        zone
    }

    /// Its names and messages that come in several languages: ED-318's, and those of Austria's ED-269.
    pub fn translations(&self) -> Option<String> {
        let localized = self.source.get("extendedProperties").get("localizedMessages");
        let lists = [self.get(Field::Name), self.get(Field::Message)].map(Json::items);
        let texts = lists.into_iter().filter(|list| list.len() > 1).flatten();
        let texts = texts.chain(localized.items().iter().map(|it| it.get("message")));
        Some(Vec::from_iter(texts.map(Json::to_text)).join("\n")).filter(|all| !all.is_empty())
    }

    fn restriction(&self) -> Restriction {
        let value = self.get(Field::Restriction);
        if self.get(Field::Inclusion).is_yes() {
            Restriction::Inclusion
        } else if value.is("USPACE") {
            Restriction::AuthorisationRequired
        } else if value.is_blank() {
            Restriction::Unclassified
        } else {
            let word = value.to_text();
            let mapped = self.mappings.iter().rev().flatten().find_map(|it| it.restriction(&word));
            mapped.or_else(|| Restriction::from_code(&word)).unwrap_or_default()
        }
    }

    /// Whether the only limit has a key that maps of the highest permitted flight use too.
    pub fn has_doubtful_ceiling(&self) -> bool {
        let is_doubtful = |(key, value): &(std::borrow::Cow<str>, Json)| {
            let has_unit = self.in_key(Field::Ceiling) != Measure::default();
            ptr::eq(value, self.get(Field::Ceiling))
                && (key == "CEILING" || has_unit && key.starts_with(['c', 'C']))
        };
        self.has(Field::Ceiling)
            && !self.has(Field::Floor)
            && self.source.members().iter().any(is_doubtful)
    }

    /// `None` if the record claims no radius, `Some(None)` if its radius cannot be read.
    pub fn radius_m(&self) -> Option<Option<f64>> {
        self.has(Field::Radius).then(|| {
            // A mapping's unit is that of its limits, so it counts only if it is the wider reading.
            let mapped_m = self.measure.unit_m.filter(|&unit_m| unit_m > FLIGHT_LEVEL_M);
            let (unit, fallback_m) = match self.in_key(Field::Radius).unit_m {
                Some(unit_m) => (&NULL, unit_m),
                None => (self.get(Field::RadiusUnit), mapped_m.unwrap_or(METRE)),
            };
            quantity::length_m(self.get(Field::Radius), unit, fallback_m)
        })
    }
}
