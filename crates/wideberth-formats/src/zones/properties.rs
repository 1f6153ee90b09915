//! What a record's properties mean, under the keys that publishers use.

use serde::Deserialize;
use wideberth_core::{Restriction, Zone};

use super::collector::Collector;
use super::json::{Json, NULL};
use super::limits;

/// What a property can say. A mapping file names these in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Field {
    Id,
    Name,
    Class,
    Message,
    Restriction,
    Inclusion,
    Floor,
    Ceiling,
    Unit,
    FloorUnit,
    CeilingUnit,
    FloorReference,
    CeilingReference,
    Layer,
    Height,
    MinHeight,
    Radius,
    RadiusUnit,
    Applicability,
    Permanent,
    Start,
    End,
    Schedule,
}

/// The keys of each field, in lower case without punctuation, the most trusted first.
const KEYS: [(Field, &[&str]); 23] = [
    (Field::Id, &["identifier", "id", "osm", "osmid", "ident", "zoneid", "objectid"]),
    (Field::Name, &["name", "nameofarea", "title", "designator", "apt1name"]),
    (
        Field::Class,
        &["reason", "reasons", "class", "classes", "category", "typeofarea", "typecode"],
    ),
    (Field::Message, &["message", "restrictionconditions", "description", "comment", "remarks"]),
    (Field::Restriction, &["restriction", "type"]),
    (Field::Inclusion, &["inclusion"]),
    (Field::Floor, &["lowerlimit", "lower", "floor", "lowerval", "lowerlimitaltitude"]),
    (Field::Ceiling, &["upperlimit", "upper", "ceiling", "upperval", "upperlimitaltitude"]),
    (Field::Unit, &["uomdimensions", "uom", "unit", "units"]),
    (Field::FloorUnit, &["loweruom", "lowerunit", "lowerlimitunit"]),
    (Field::CeilingUnit, &["upperuom", "upperunit", "upperlimitunit"]),
    (
        Field::FloorReference,
        &["lowerverticalreference", "lowerreference", "lowerref", "lowercode", "lowerlimitaltref"],
    ),
    (
        Field::CeilingReference,
        &["upperverticalreference", "upperreference", "upperref", "uppercode", "upperlimitaltref"],
    ),
    (Field::Layer, &["layer"]),
    (Field::Height, &["height", "heightm", "buildingheight"]),
    (Field::MinHeight, &["minheight", "minheightm"]),
    (Field::Radius, &["radius", "radiusm"]),
    (Field::RadiusUnit, &["radiusunit", "radiusunits"]),
    (Field::Applicability, &["limitedapplicability", "applicability"]),
    (Field::Permanent, &["permanent"]),
    (Field::Start, &["startdatetime"]),
    (Field::End, &["enddatetime"]),
    (Field::Schedule, &["schedule", "dailyperiod"]),
];

/// Values of `type` that say nothing about a zone.
const EMPTY_TYPES: [&str; 4] = ["COMMON", "CUSTOMIZED", "CUSTOMISED", "Feature"];
/// Keys that only the FAA's facility maps have.
const FACILITY_MAP_KEYS: [&str; 5] =
    ["APT1_FAAID", "APT1_ICAO", "MAP_EFF", "AIRSPACE_1", "ARPT_COUNT"];

/// The fields that one JSON object gives.
pub(super) struct Properties<'a> {
    pub source: &'a Json<'a>,
    values: [&'a Json<'a>; KEYS.len()],
    classes: Vec<&'a Json<'a>>,
    /// Whether the user's mapping chose a limit, which then overrules every convention.
    pub has_mapped_limit: bool,
}

impl<'a> Properties<'a> {
    /// `source` read by the usual keys.
    pub fn plain(source: &'a Json<'a>) -> Self {
        let values = [&NULL; KEYS.len()];
        let mut this = Self { source, values, classes: Vec::new(), has_mapped_limit: false };
        let mut ranks = [usize::MAX; KEYS.len()];
        for (key, value) in source.members().iter().filter(|(_, value)| !value.is_blank()) {
            let Some((field, rank)) = field_of(key) else { continue };
            if matches!(field, Field::Class | Field::Restriction) {
                this.classes.push(value);
            }
            if rank < ranks[field as usize] {
                (ranks[field as usize], this.values[field as usize]) = (rank, value);
            }
        }
        this
    }

    /// `source` read by the user's mapping first, then by the usual keys.
    pub fn mapped(source: &'a Json<'a>, out: &mut Collector) -> Self {
        let mut this = Self::plain(source);
        for (index, (field, key)) in out.mapping.iter().flat_map(|it| it.keys()).enumerate() {
            let nested = || key.split('.').try_fold(source, Json::find);
            let Some(value) = source.find(key).or_else(nested) else { continue };
            out.mapped_keys_seen |= 1 << index;
            this.values[field as usize] = value;
            this.has_mapped_limit |= matches!(field, Field::Floor | Field::Ceiling);
            if matches!(field, Field::Class | Field::Restriction) {
                this.classes.push(value);
            }
        }
        this
    }

    /// The field's value; null if the record does not give it.
    pub fn get(&self, field: Field) -> &'a Json<'a> {
        self.values[field as usize]
    }

    pub fn has(&self, field: Field) -> bool {
        !self.get(field).is_blank()
    }

    /// A zone with this record's names, classes and restriction, and no volume yet.
    pub fn identity(&self, out: &Collector) -> Zone {
        let mut zone = Zone {
            id: self.get(Field::Id).to_text(),
            name: self.get(Field::Name).to_text(),
            message: self.get(Field::Message).to_text(),
            restriction: self.restriction(out),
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
        if zone.message.is_empty() && self.is_facility_map() {
            zone.message =
                "Facility map cell: below its floor, flight still needs an authorisation".into();
        }
        zone
    }

    fn restriction(&self, out: &Collector) -> Restriction {
        let value = self.get(Field::Restriction);
        if self.get(Field::Inclusion).is_yes() {
            Restriction::Inclusion
        } else if value.is("USPACE") || value.is_blank() && self.is_facility_map() {
            Restriction::AuthorisationRequired
        } else if value.is_blank() {
            Restriction::Unclassified
        } else {
            let word = value.to_text();
            let mapped = out.mapping.and_then(|mapping| mapping.restriction(&word));
            mapped.or_else(|| Restriction::from_code(&word)).unwrap_or_default()
        }
    }

    /// Whether this is a cell of an FAA facility map, whose `CEILING` is where the zone begins.
    pub fn is_facility_map(&self) -> bool {
        self.has_only_capital_ceiling()
            && (self.source.get("UNIT").is("Feet")
                || FACILITY_MAP_KEYS.iter().any(|key| self.source.find(key).is_some()))
    }

    pub fn has_only_capital_ceiling(&self) -> bool {
        self.has(Field::Ceiling)
            && !self.has(Field::Floor)
            && !self.has_mapped_limit
            && self.source.members().iter().any(|(key, _)| key == "CEILING")
    }

    /// `None` if the record claims no radius, `Some(None)` if its radius cannot be read.
    pub fn radius_m(&self) -> Option<Option<f64>> {
        let unit = self.get(Field::RadiusUnit);
        self.has(Field::Radius).then(|| limits::length_m(self.get(Field::Radius), unit))
    }
}

/// The field that `key` names, and its rank among that field's keys.
fn field_of(key: &str) -> Option<(Field, usize)> {
    let (mut letters, mut length) = ([0; 24], 0);
    for byte in key.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
        *letters.get_mut(length)? = byte.to_ascii_lowercase();
        length += 1;
    }
    let is_it = |known: &&str| known.len() == length && known.as_bytes() == &letters[..length];
    KEYS.iter().find_map(|(field, known)| Some((*field, known.iter().position(is_it)?)))
}
