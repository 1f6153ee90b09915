//! Heights and lengths, from numbers with units or from words such as `1000ft GND`.

use arrayvec::ArrayString;
use wideberth_core::Height;

use super::json::Json;

pub(super) const METRE: f64 = 1.0;
pub(super) const NAUTICAL_MILE_M: f64 = 1852.0;
pub(super) const FOOT_M: f64 = Height::FOOT_M;
pub(super) const FLIGHT_LEVEL_M: f64 = 100.0 * FOOT_M;

/// More than the longest unit and reference together.
const MAX_WORD_BYTES: usize = 24;

const UNITS: [(&[&str], f64); 5] = [
    (&["FT", "FEET", "FOOT", "F", "'", "[FT_I]"], FOOT_M),
    (&["M", "METRE", "METRES", "METER", "METERS"], METRE),
    (&["FL"], FLIGHT_LEVEL_M),
    (&["KM", "KILOMETRES", "KILOMETERS", "KILOMETRE", "KILOMETER"], 1000.0),
    (&["NM", "[NMI_I]"], NAUTICAL_MILE_M),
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
        Self::spelled(&squeezed(word.chars())?)
    }

    fn spelled(squeezed: &str) -> Option<Self> {
        match squeezed {
            "AGL" | "GND" | "SFC" | "ASFC" | "AGND" | "GROUND" | "ABOVEGROUND" => {
                Some(Self::Ground)
            }
            "AMSL" | "MSL" | "ASL" | "ALT" | "QNH" => Some(Self::Sea),
            "WGS84" | "W84" | "ELLIPSOID" | "HAE" => Some(Self::Ellipsoid),
            "STD" => Some(Self::StandardPressure),
            _ => None,
        }
    }
}

/// The unit of a number and what it is measured from, as far as they are known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Measure {
    pub unit_m: Option<f64>,
    pub reference: Option<Reference>,
}

impl Measure {
    /// As in aeronautical publications.
    pub const FEET_ABOVE_SEA: Self = Self::of(FOOT_M, Reference::Sea);

    pub const fn of(unit_m: f64, reference: Reference) -> Self {
        Self { unit_m: Some(unit_m), reference: Some(reference) }
    }

    /// What words such as `ft AGL` say. Either part may be missing.
    pub fn named(words: &str) -> Option<Self> {
        Self::spelled(&squeezed(words.chars())?)
    }

    fn spelled(words: &str) -> Option<Self> {
        (0..=words.len().min(10)).find_map(|split| {
            let (unit, datum) = words.split_at_checked(split)?;
            let unit_m = if unit.is_empty() { None } else { Some(unit_m(unit)?) };
            let reference = if datum.is_empty() { None } else { Some(Reference::spelled(datum)?) };
            Some(Self { unit_m, reference })
        })
    }

    /// This measure, with what it lacks taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { unit_m: self.unit_m.or(other.unit_m), reference: self.reference.or(other.reference) }
    }
}

/// A length in metres. Its own words give its unit, or else `unit`, or else `fallback_m`.
pub(super) fn length_m(value: &Json, unit: &Json, fallback_m: f64) -> Option<f64> {
    let Quantity { number, words } = Quantity::of(value)?;
    let stated = || if unit.is_blank() { Some(fallback_m) } else { unit_m(unit.as_str()) };
    Some(number * words.unit_m.or_else(stated)?)
}

/// The metres in the unit called `word`.
pub(super) fn unit_m(word: &str) -> Option<f64> {
    let word = word.trim();
    let is_it = |name: &&str| name.eq_ignore_ascii_case(word);
    UNITS.iter().find(|(names, _)| names.iter().any(is_it)).map(|(_, metres)| *metres)
}

/// A number and what the words around it say.
pub(super) struct Quantity {
    pub number: f64,
    pub words: Measure,
}

impl Quantity {
    pub fn of(value: &Json) -> Option<Self> {
        let bare = |number| Some(Self { number, words: Measure::default() });
        if let Json::Number(number) = value {
            return bare(*number);
        }
        let text = value.as_str();
        let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if is_any(&["GND", "SFC", "SURFACE", "GROUND", "MSL", "AGL"]) {
            return bare(0.0);
        } else if is_any(&["UNL", "UNLIM", "UNLIMITED", "UNLTD"]) {
            return bare(f64::INFINITY);
        }
        let level = text.split_at_checked(2).filter(|(head, _)| head.eq_ignore_ascii_case("FL"));
        let (level, text) = level.unwrap_or(("", text));
        let is_digit =
            |c: char| matches!(c, '0'..='9' | '.' | ',' | '-' | '+') || c.is_whitespace();
        let (digits, words) = text.split_at(text.find(|c| !is_digit(c)).unwrap_or(text.len()));
        let words = Measure::spelled(&squeezed(level.chars().chain(words.chars()))?)?;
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

/// `words` in capitals, without spaces and punctuation. `None` if they are too long to mean anything.
fn squeezed(words: impl Iterator<Item = char>) -> Option<ArrayString<MAX_WORD_BYTES>> {
    let mut letters = ArrayString::new();
    for letter in words.filter(|c| !c.is_whitespace() && !matches!(c, '.' | '(' | ')' | '_')) {
        letters.try_push(letter.to_ascii_uppercase()).ok()?;
    }
    Some(letters)
}
