//! DJI's numbers for its aircraft and their cameras.

use std::fmt;
use std::str::FromStr;

/// A kind of DJI aircraft, which a WPML file must name.
///
/// ```
/// use wideberth_formats::mission::Drone;
///
/// assert_eq!("M3T".parse::<Drone>()?.to_string(), "m3t");
/// assert_eq!("99,1".parse::<Drone>()?.to_string(), "99,1");
/// # Ok::<(), wideberth_formats::mission::UnknownDrone>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drone {
    pub(super) model: u16,
    pub(super) variant: u16,
}

/// Each name, with its model, its variant and its built-in camera.
const NAMED: [(&str, u16, u16, Option<u16>); 10] = [
    ("m3e", 77, 0, Some(66)),
    ("m3t", 77, 1, Some(67)),
    ("m3m", 77, 2, Some(68)),
    ("m3d", 91, 0, Some(80)),
    ("m3td", 91, 1, Some(81)),
    ("m30", 67, 0, Some(52)),
    ("m30t", 67, 1, Some(53)),
    ("m300", 60, 0, None),
    ("m350", 89, 0, None),
    ("fly", 68, 0, None),
];

impl Drone {
    /// The names that are known, as a list for people.
    pub fn listed() -> String {
        NAMED.map(|named| named.0).join(", ")
    }

    /// Whether DJI Fly flies it, and not DJI Pilot 2.
    pub fn uses_dji_fly(self) -> bool {
        self.model == 68
    }

    pub(super) fn camera(self) -> Option<u16> {
        self.named()?.3
    }

    fn named(self) -> Option<(&'static str, u16, u16, Option<u16>)> {
        NAMED.into_iter().find(|named| (named.1, named.2) == (self.model, self.variant))
    }
}

/// A word that names no DJI aircraft.
#[derive(Debug, thiserror::Error)]
#[error("expected {}, or DJI's numbers for a model and its variant, such as 99,1", Drone::listed())]
pub struct UnknownDrone;

impl FromStr for Drone {
    type Err = UnknownDrone;

    fn from_str(word: &str) -> Result<Self, UnknownDrone> {
        let named = NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(word.trim()));
        let numbers = || {
            let (model, variant) = word.split_once(',')?;
            Some((model.trim().parse().ok()?, variant.trim().parse().ok()?))
        };
        let (model, variant) = named.map(|it| (it.1, it.2)).or_else(numbers).ok_or(UnknownDrone)?;
        Ok(Self { model, variant })
    }
}

impl fmt::Display for Drone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.named() {
            Some((name, ..)) => f.write_str(name),
            None => write!(f, "{},{}", self.model, self.variant),
        }
    }
}
