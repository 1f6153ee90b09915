//! A building's height from OpenStreetMap's count of its levels.

use std::fmt;
use std::str::FromStr;

use super::json::NULL;
use super::keys::Field;
use super::properties::Properties;
use super::quantity::{self, METRE, Measure, Quantity};

/// The height of one level of a building.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelHeight(f64);

/// A height that no level has.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the height of a level must be from 2 to 20 m")]
pub struct BadLevelHeight;

impl LevelHeight {
    /// Levels of so many `metres`.
    pub fn new(metres: f64) -> Result<Self, BadLevelHeight> {
        (2.0..=20.0).contains(&metres).then_some(Self(metres)).ok_or(BadLevelHeight)
    }

    /// The metres in a level.
    pub const fn metres(self) -> f64 {
        self.0
    }

    /// The height of the building in `record` with its roof, if all that it says of them is readable.
    pub(super) fn of_building(self, record: &Properties) -> Option<f64> {
        let levels_m = |field| {
            let count = Quantity::of(record.get(field)).filter(|it| it.words == Measure::default());
            Some(count?.number * self.0)
        };
        let walls_m = levels_m(Field::Levels).filter(|&metres| metres > 0.0)?;
        let roofs = [
            (Field::RoofLevels, levels_m(Field::RoofLevels)),
            (Field::RoofHeight, quantity::length_m(record.get(Field::RoofHeight), &NULL, METRE)),
        ];
        let mut stated = roofs.into_iter().filter(|(field, _)| record.has(*field));
        let roof_m = stated.try_fold(0.0, |most_m: f64, (_, metres)| Some(most_m.max(metres?)))?;
        Some(walls_m + roof_m).filter(|metres| metres.is_finite())
    }
}

impl FromStr for LevelHeight {
    type Err = BadLevelHeight;

    fn from_str(text: &str) -> Result<Self, BadLevelHeight> {
        Self::new(text.trim().parse().map_err(|_| BadLevelHeight)?)
    }
}

/// The metres, without a unit.
impl fmt::Display for LevelHeight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
