//! Floors, ceilings and lengths, from numbers with units or from words such as `1000ft GND`.

use wideberth_core::{Height, Outline, Volume};

use super::collector::Collector;
use super::json::{Json, NULL};
use super::properties::{Field, Properties};

pub(super) const METRE: f64 = 1.0;
pub(super) const NAUTICAL_MILE_M: f64 = 1852.0;
const FOOT_M: f64 = Height::FOOT_M;
const FLIGHT_LEVEL_M: f64 = 100.0 * FOOT_M;
/// ED-269 files write this for "no ceiling".
const NO_CEILING: f64 = 99_999.0;

const UNREADABLE: &str = "a limit cannot be read, so all heights block";
const NO_ROOM: &str = "the ceiling is not above the floor, so all heights block";
const INCOMPLETE: &str = "a limit lacks its unit or reference, so the widest reading is taken";

const UNITS: [(&[&str], f64); 5] = [
    (&["FT", "FEET", "FOOT", "F", "'"], FOOT_M),
    (&["M", "METRE", "METRES", "METER", "METERS"], METRE),
    (&["FL"], FLIGHT_LEVEL_M),
    (&["KM", "KILOMETRES", "KILOMETERS"], 1000.0),
    (&["NM"], NAUTICAL_MILE_M),
];

/// What a height is measured from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reference {
    Ground,
    Sea,
    Ellipsoid,
    StandardPressure,
}

impl Reference {
    pub fn named(word: &str) -> Option<Self> {
        match squeezed(word).as_str() {
            "AGL" | "GND" | "SFC" | "ASFC" | "AGND" | "GROUND" | "ABOVEGROUND" => {
                Some(Self::Ground)
            }
            "AMSL" | "MSL" | "ASL" | "ALT" => Some(Self::Sea),
            "WGS84" | "ELLIPSOID" | "HAE" => Some(Self::Ellipsoid),
            "STD" => Some(Self::StandardPressure),
            _ => None,
        }
    }
}

/// What a bare number means in some file.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Defaults {
    pub unit_m: Option<f64>,
    pub reference: Option<Reference>,
}

impl Defaults {
    /// As in aeronautical publications.
    pub const FEET_ABOVE_SEA: Self = Self::of(FOOT_M, Reference::Sea);

    const fn of(unit_m: f64, reference: Reference) -> Self {
        Self { unit_m: Some(unit_m), reference: Some(reference) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    floor: Height,
    ceiling: Height,
}

impl Limits {
    const WIDEST: Self = Self { floor: Height::GROUND, ceiling: Height::Unlimited };

    pub fn around(self, outline: Outline) -> Volume {
        Volume { outline, floor: self.floor, ceiling: self.ceiling }
    }

    /// The limits that `floor` and `ceiling` state, or the widest if either cannot be read.
    pub fn read(floor: Stated, ceiling: Stated, defaults: Defaults, out: &mut Collector) -> Self {
        let floor = floor.height(Side::Floor, defaults, out);
        let ceiling = ceiling.height(Side::Ceiling, defaults, out);
        match floor.zip(ceiling) {
            Some((floor, ceiling)) if !leaves_no_room(floor, ceiling) => Self { floor, ceiling },
            read => {
                out.warn_record(if read.is_some() { NO_ROOM } else { UNREADABLE });
                Self::WIDEST
            }
        }
    }
}

fn leaves_no_room(floor: Height, ceiling: Height) -> bool {
    use Height::{AboveEllipsoid, AboveGround, AboveSea, FlightLevel, Unlimited};
    match (floor, ceiling) {
        (AboveGround(low), AboveGround(high))
        | (AboveSea(low), AboveSea(high))
        | (AboveEllipsoid(low), AboveEllipsoid(high))
        | (FlightLevel(low), FlightLevel(high)) => low >= high,
        (Unlimited, _) => true,
        // Publishers write zero or less for "not given".
        (_, AboveGround(high) | AboveSea(high) | AboveEllipsoid(high) | FlightLevel(high)) => {
            high <= 0.0
        }
        _ => false,
    }
}

/// The limits in an ED-269 volume or an ED-318 layer.
pub(super) fn of_layer(layer: &Properties, unit_m: Option<f64>, out: &mut Collector) -> Limits {
    of_fields(layer, Defaults { unit_m, reference: None }, out)
}

/// The limits in a record's own properties, by whichever convention it follows.
pub(super) fn of_record(record: &Properties, out: &mut Collector) -> Limits {
    let defaults = out.mapping.map(|mapping| mapping.defaults).unwrap_or_default();
    let has_limit = record.has(Field::Floor) || record.has(Field::Ceiling);
    let with_unit =
        |field| Stated { unit: record.get(Field::Unit), ..Stated::bare(record.get(field)) };
    if record.has_mapped_limit {
        of_fields(record, defaults, out)
    } else if has_limit && record.source.find("NAMEOFAREA").is_some() {
        // Sweden's LFV repeats the figures of its aeronautical publication.
        of_fields(record, Defaults::FEET_ABOVE_SEA, out)
    } else if record.is_facility_map() {
        let floor = with_unit(Field::Ceiling);
        Limits::read(floor, Stated::bare(&NULL), Defaults::of(FOOT_M, Reference::Ground), out)
    } else if record.has_only_capital_ceiling() {
        out.warn_record(
            "CEILING could be the zone's top or the highest flight, so all heights block",
        );
        Limits::WIDEST
    } else if let layer @ Json::Object(_) = record.get(Field::Layer) {
        of_layer(&Properties::plain(layer), Some(METRE), out)
    } else if has_limit {
        of_fields(record, defaults, out)
    } else {
        let [floor, ceiling] = [Field::MinHeight, Field::Height].map(with_unit);
        let unit_m = defaults.unit_m.unwrap_or(METRE);
        Limits::read(floor, ceiling, Defaults::of(unit_m, Reference::Ground), out)
    }
}

fn of_fields(fields: &Properties, defaults: Defaults, out: &mut Collector) -> Limits {
    let stated = |value, unit, reference| Stated {
        value: fields.get(value),
        unit: fields.get(if fields.has(unit) { unit } else { Field::Unit }),
        reference: fields.get(reference),
    };
    let floor = stated(Field::Floor, Field::FloorUnit, Field::FloorReference);
    let ceiling = stated(Field::Ceiling, Field::CeilingUnit, Field::CeilingReference);
    Limits::read(floor, ceiling, defaults, out)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Floor,
    Ceiling,
}

/// One limit as a file states it. Words in the value overrule the unit and reference.
#[derive(Clone, Copy)]
pub(super) struct Stated<'a> {
    value: &'a Json<'a>,
    unit: &'a Json<'a>,
    reference: &'a Json<'a>,
}

impl<'a> Stated<'a> {
    pub fn bare(value: &'a Json<'a>) -> Self {
        Self { value, unit: &NULL, reference: &NULL }
    }

    fn height(self, side: Side, defaults: Defaults, out: &mut Collector) -> Option<Height> {
        if self.value.is_blank() {
            return Some(if side == Side::Floor { Height::GROUND } else { Height::Unlimited });
        }
        let Quantity { number, words } = Quantity::of(self.value)?;
        if side == Side::Floor && number <= 0.0 {
            return Some(Height::GROUND);
        } else if number >= NO_CEILING {
            return Some(Height::Unlimited);
        }
        let unit = match (words.unit_m, self.unit.is_blank()) {
            (None, false) => Some(unit_m(self.unit.as_str())?),
            (unit, _) => unit.or(defaults.unit_m),
        };
        if unit == Some(FLIGHT_LEVEL_M) {
            return Some(Height::FlightLevel(number));
        }
        let reference = match (words.reference, self.reference.is_blank()) {
            (None, false) => Some(Reference::named(self.reference.as_str())?),
            (reference, _) => reference.or(defaults.reference),
        };
        if unit.is_none() || reference.is_none() {
            out.warn_record(INCOMPLETE);
        }
        let (widest_unit, widest_reference) = match side {
            Side::Floor => (FOOT_M, Reference::Sea),
            Side::Ceiling => (METRE, Reference::Ground),
        };
        let metres = number * unit.unwrap_or(widest_unit);
        Some(match reference.unwrap_or(widest_reference) {
            _ if metres >= NO_CEILING => Height::Unlimited,
            Reference::Ground => Height::AboveGround(metres),
            Reference::Sea => Height::AboveSea(metres),
            Reference::Ellipsoid => Height::AboveEllipsoid(metres),
            Reference::StandardPressure => {
                Height::FlightLevel((metres / FLIGHT_LEVEL_M * 100.0).round() / 100.0)
            }
        })
    }
}

/// A radius in metres, which is also the unit where none is given.
pub(super) fn length_m(value: &Json, unit: &Json) -> Option<f64> {
    let Quantity { number, words } = Quantity::of(value)?;
    let stated = || if unit.is_blank() { Some(METRE) } else { unit_m(unit.as_str()) };
    Some(number * words.unit_m.or_else(stated)?)
}

/// The metres in the unit called `word`.
pub(super) fn unit_m(word: &str) -> Option<f64> {
    let is_it = |name: &&str| name.eq_ignore_ascii_case(word.trim());
    UNITS.iter().find(|(names, _)| names.iter().any(is_it)).map(|(_, metres)| *metres)
}

/// A number and what the words around it say.
struct Quantity {
    number: f64,
    words: Defaults,
}

impl Quantity {
    fn of(value: &Json) -> Option<Self> {
        let bare = |number| Some(Self { number, words: Defaults::default() });
        if let Json::Number(number) = value {
            return bare(*number);
        }
        let text = value.as_str().to_ascii_uppercase();
        match text.as_str() {
            "GND" | "SFC" | "SURFACE" | "GROUND" | "MSL" | "AGL" => return bare(0.0),
            "UNL" | "UNLIM" | "UNLIMITED" | "UNLTD" => return bare(f64::INFINITY),
            _ => {}
        }
        let (level, text) = text.strip_prefix("FL").map_or(("", &*text), |rest| ("FL", rest));
        let is_digit = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,-+".contains(c);
        let (digits, words) = text.split_at(text.find(|c| !is_digit(c)).unwrap_or(text.len()));
        let words = level.to_owned() + &squeezed(words);
        let words = (0..=words.len().min(10)).find_map(|split| {
            let (unit, datum) = words.split_at_checked(split)?;
            let unit_m = if unit.is_empty() { None } else { Some(unit_m(unit)?) };
            let reference = if datum.is_empty() { None } else { Some(Reference::named(datum)?) };
            Some(Defaults { unit_m, reference })
        })?;
        Some(Self { number: number(digits.trim(), words.unit_m == Some(FOOT_M))?, words })
    }
}

/// `1 500`, `12,5` and `1,500 ft` are clear; `1,500 m` and `1.500` are not.
fn number(digits: &str, in_feet: bool) -> Option<f64> {
    let Some((head, tail)) = digits.split_once(|c: char| c.is_whitespace() || c == ',' || c == '.')
    else {
        return digits.parse().ok();
    };
    let mark = &digits[head.len()..digits.len() - tail.len()];
    let may_group = (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3;
    match mark {
        "," if may_group && !in_feet => None,
        "." if may_group && tail.ends_with("00") => None,
        "." => digits.parse().ok(),
        _ if may_group => [head, tail].concat().parse().ok(),
        "," => [head, ".", tail].concat().parse().ok(),
        _ => None,
    }
}

fn squeezed(words: &str) -> String {
    let matters = |c: &char| !c.is_whitespace() && !".()_".contains(*c);
    words.chars().filter(matters).map(|c| c.to_ascii_uppercase()).collect()
}
