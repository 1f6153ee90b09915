//! Floors and ceilings. What a file leaves open gets its widest meaning.

use wideberth_core::{Height, Outline, Rules, Volume};

use super::collector::Collector;
use super::json::{Json, NULL};
use super::keys::Field;
use super::properties::Properties;
use super::quantity::{FLIGHT_LEVEL_M, FOOT_M, METRE, Measure, Quantity, Reference};

/// ED-269 files write this for "no ceiling".
const NO_CEILING: f64 = 99_999.0;
/// Flight levels have three digits.
const FLIGHT_LEVELS: f64 = 1_000.0;

const UNREADABLE: &str = "a limit cannot be read, so all heights block";
const NO_ROOM: &str = "the ceiling is not above the floor, so all heights block";
const DOUBTFUL_CEILING: &str =
    "a lone ceiling could be the zone's top or the highest flight, so all heights block";
const INCOMPLETE: &str = "a limit lacks its unit or reference, so the widest reading is taken";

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
    pub fn read(floor: Stated, ceiling: Stated, defaults: Measure, out: &mut Collector) -> Self {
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
    of_fields(layer, Measure { unit_m, reference: None }, out)
}

/// The limits in a record's own properties.
pub(super) fn of_record(record: &Properties, out: &mut Collector) -> Limits {
    let has_any = |fields: &[Field]| fields.iter().any(|&field| record.has(field));
    let has_limit = has_any(&[Field::Floor, Field::Ceiling]);
    out.limit_keys.note(record.source, has_limit || has_any(&[Field::Height]));
    if record.has_mapped_limit {
        of_fields(record, record.measure, out)
    } else if record.has_doubtful_ceiling() {
        out.warn_record(DOUBTFUL_CEILING);
        Limits::WIDEST
    } else if let layer @ Json::Object(_) = &*record.get(Field::Layer).nested() {
        of_layer(&Properties::plain(layer), Some(METRE), out)
    } else if has_limit {
        of_fields(record, record.measure, out)
    } else {
        let [floor, ceiling] =
            [Field::MinHeight, Field::Height].map(|field| record.stated(field, Field::Unit));
        let unit_m = record.measure.unit_m.unwrap_or(METRE);
        let limits = Limits::read(floor, ceiling, Measure::of(unit_m, Reference::Ground), out);
        let level = out.options.level_height.filter(|_| !record.has(Field::Height));
        match level.and_then(|level| level.of_building(record)).map(Height::AboveGround) {
            Some(ceiling) if !leaves_no_room(limits.floor, ceiling) => {
                out.heights_from_levels += 1;
                Limits { ceiling, ..limits }
            }
            _ => limits,
        }
    }
}

fn of_fields(fields: &Properties, defaults: Measure, out: &mut Collector) -> Limits {
    let stated = |value, unit, reference| Stated {
        reference: fields.get(reference),
        ..fields.stated(value, if fields.has(unit) { unit } else { Field::Unit })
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

/// One limit as a file states it. Words in the value overrule the key's, and those the others.
#[derive(Clone, Copy)]
pub(super) struct Stated<'a> {
    pub value: &'a Json<'a>,
    pub in_key: Measure,
    pub unit: &'a Json<'a>,
    pub reference: &'a Json<'a>,
}

impl<'a> Stated<'a> {
    pub fn bare(value: &'a Json<'a>) -> Self {
        Self { value, in_key: Measure::default(), unit: &NULL, reference: &NULL }
    }

    pub fn of([value, unit, reference]: &'a [Json<'a>; 3]) -> Self {
        Self { unit, reference, ..Self::bare(value) }
    }

    /// `known`, completed from the unit and the reference. `None` if one that is needed is unreadable.
    fn measure(self, mut known: Measure) -> Option<Measure> {
        if known.unit_m.is_none() && !self.unit.is_blank() {
            known = known.or(Measure::named(self.unit.as_str()).filter(|it| it.unit_m.is_some())?);
        }
        let needs_reference = known.reference.is_none() && known.unit_m != Some(FLIGHT_LEVEL_M);
        if needs_reference && !self.reference.is_blank() {
            known.reference = Some(Reference::named(self.reference.as_str())?);
        }
        Some(known)
    }

    fn height(self, side: Side, defaults: Measure, out: &mut Collector) -> Option<Height> {
        if self.value.is_blank() || self.reference.is("UNLTD") {
            return Some(if side == Side::Floor { Height::GROUND } else { Height::Unlimited });
        }
        let Quantity { number, words } = Quantity::of(self.value)?;
        if side == Side::Floor && number <= 0.0 {
            return Some(Height::GROUND);
        } else if number >= NO_CEILING {
            return Some(Height::Unlimited);
        }
        let stated = self.measure(words.or(self.in_key))?;
        // A flight level has no other reference.
        let may_be_level = stated.reference.is_none_or(|it| it == Reference::StandardPressure);
        let unit =
            stated.unit_m.or(defaults.unit_m.filter(|&it| may_be_level || it != FLIGHT_LEVEL_M));
        let reference = stated.reference.or(defaults.reference);
        if unit == Some(FLIGHT_LEVEL_M) {
            return Some(Height::FlightLevel(number));
        }
        if unit.is_none() || reference.is_none() {
            out.warn_record(INCOMPLETE);
        }
        if side == Side::Ceiling && unit.is_none() && number > 0.0 && number < FLIGHT_LEVELS {
            match reference {
                None => {
                    let lift_m = Rules::DEFAULT_PRESSURE_ALLOWANCE_M;
                    return Some(Height::AboveGround(number * FLIGHT_LEVEL_M + lift_m));
                }
                Some(Reference::StandardPressure) => return Some(Height::FlightLevel(number)),
                Some(_) => {}
            }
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
