//! The usual keys of a record's properties, and the units that their names can state.

use serde::Deserialize;

use super::quantity::Measure;

/// What a property can say. A mapping file names these in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Field {
    Id,
    Name,
    Class,
    Message,
    Conditions,
    Contact,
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
    Levels,
    RoofLevels,
    RoofHeight,
    Radius,
    RadiusUnit,
    Applicability,
    Permanent,
    Start,
    End,
    Schedule,
}

impl Field {
    pub fn is_limit(self) -> bool {
        matches!(self, Self::Floor | Self::Ceiling)
    }
}

pub(super) const FIELDS: usize = Field::Schedule as usize + 1;

/// The keys of each field, in lower case without punctuation, the most trusted first. A shapefile
/// cuts them at ten letters.
const KEYS: [(Field, &[&str]); FIELDS] = [
    (Field::Id, &["identifier", "id", "osm", "osmid", "ident", "zoneid", "objectid"]),
    (Field::Name, &["name", "nameofarea", "title", "designator", "apt1name"]),
    (
        Field::Class,
        &["reason", "reasons", "class", "classes", "category", "typeofarea", "typecode"],
    ),
    (Field::Message, &["message", "description", "comment", "remarks"]),
    (Field::Conditions, &["restrictionconditions", "conditions"]),
    (Field::Contact, &["zoneauthority", "contact", "authority", "email", "phone"]),
    (Field::Restriction, &["restriction", "restrictio", "type"]),
    (Field::Inclusion, &["inclusion"]),
    (
        Field::Floor,
        &[
            "lowerlimit",
            "lower",
            "floor",
            "lowerval",
            "lowerlimitaltitude",
            "loweraltitude",
            "loweralt",
        ],
    ),
    (
        Field::Ceiling,
        &[
            "upperlimit",
            "upper",
            "ceiling",
            "upperval",
            "upperlimitaltitude",
            "upperaltitude",
            "upperalt",
        ],
    ),
    (Field::Unit, &["uomdimensions", "uomdimensi", "uom", "unit", "units"]),
    (Field::FloorUnit, &["loweruom", "lowerunit", "lowerlimitunit"]),
    (Field::CeilingUnit, &["upperuom", "upperunit", "upperlimitunit"]),
    (
        Field::FloorReference,
        &[
            "lowerverticalreference",
            "lowerreference",
            "lowerref",
            "lowerrefer",
            "lowerverti",
            "lowercode",
            "lowerlimitaltref",
        ],
    ),
    (
        Field::CeilingReference,
        &[
            "upperverticalreference",
            "upperreference",
            "upperref",
            "upperrefer",
            "upperverti",
            "uppercode",
            "upperlimitaltref",
        ],
    ),
    (Field::Layer, &["layer"]),
    (Field::Height, &["height", "buildingheight"]),
    (Field::MinHeight, &["minheight"]),
    (Field::Levels, &["buildinglevels"]),
    (Field::RoofLevels, &["rooflevels"]),
    (Field::RoofHeight, &["roofheight"]),
    (Field::Radius, &["radius", "buffer", "bufferzone", "bufferradius"]),
    (Field::RadiusUnit, &["radiusunit", "radiusunits", "bufferunit"]),
    (Field::Applicability, &["limitedapplicability", "applicability"]),
    (Field::Permanent, &["permanent"]),
    (Field::Start, &["startdatetime"]),
    (Field::End, &["enddatetime"]),
    (Field::Schedule, &["schedule", "dailyperiod"]),
];

/// The fields whose keys may end in a unit, as `floor_m` and `buffer_km` do.
const LENGTHS: [Field; 5] =
    [Field::Floor, Field::Ceiling, Field::Height, Field::MinHeight, Field::Radius];

/// The field that a key names, its rank among that field's keys, and the unit and reference that
/// it ends in.
pub(super) type KeyMeaning = (Field, usize, Measure);

pub(super) fn field_of(key: &str) -> Option<KeyMeaning> {
    let (mut letters, mut length) = ([0; 32], 0);
    for byte in key.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
        *letters.get_mut(length)? = byte.to_ascii_lowercase();
        length += 1;
    }
    let letters = &letters[..length];
    let is_it = |known: &&str| known.len() == length && known.as_bytes() == letters;
    let exact =
        KEYS.iter().find_map(|(field, known)| Some((*field, known.iter().position(is_it)?)));
    if let Some((field, rank)) = exact {
        return Some((field, rank, Measure::default()));
    }
    LENGTHS.into_iter().find_map(|field| {
        let known = KEYS[field as usize].1;
        known.iter().enumerate().find_map(|(rank, stem)| {
            let ending = std::str::from_utf8(letters.strip_prefix(stem.as_bytes())?).ok()?;
            Some((field, known.len() + rank, measure_named(ending)?))
        })
    })
}

/// The unit and reference in the last words of any `key`, such as `reach_km` or `topFt`.
pub(super) fn measure_in(key: &str) -> Measure {
    let begins_word = |&[(_, before), (_, letter)]: &[(usize, char); 2]| {
        !before.is_alphanumeric() || before.is_lowercase() && letter.is_uppercase()
    };
    let letters: Vec<_> = key.char_indices().collect();
    let mut words = letters.array_windows().filter(|pair| begins_word(pair));
    words.find_map(|[_, (start, _)]| measure_named(&key[*start..])).unwrap_or_default()
}

/// What the `ending` of a key says. There, `alt` and `f` are no reference and no unit.
fn measure_named(ending: &str) -> Option<Measure> {
    let ending = ending.to_ascii_lowercase();
    Measure::named(&ending).filter(|_| !ending.ends_with("alt") && ending != "f")
}
