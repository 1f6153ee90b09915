//! Permits, in TOML. Each opens one zone of one file: up to a height, between two times, within an area.
//!
//! The zone is then replaced by zones for all that its permits leave out, so that planners and the checker
//! need know nothing of them.
//!
//! ```
//! use wideberth_core::Space;
//! use wideberth_formats::{permits::Permits, zones};
//!
//! let text = "AC R\nAN Range\nAL GND\nAH 1000ft GND\nV X=47:30:00N 008:10:00E\nDC 0.5";
//! let mut file = zones::parse("ch.txt", text.as_bytes(), &Default::default())?.named("ch.txt");
//! let permit = format!("version = 1\n[[permit]]\nreference = 'A-7'\nfile = 'ch.txt'\nzone = '{}'\nmax_height = 80", file.zones[0].id);
//! Permits::parse("permits.toml", &permit)?.apply(&mut file.zones, Space::Geographic)?;
//! assert_eq!(file.zones[1].volumes[0].floor.to_string(), "80 m AGL");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod remainder;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use wideberth_core::schedule::parse_time;
use wideberth_core::{Height, Leave, Restriction, Space, Zone, one_line};

use crate::file::{self, FileError};

const VERSION: u32 = 1;
/// The most permits in a file, and the most zones that they may leave of one.
const MOST: usize = 1_000;

/// Permits that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PermitError {
    /// The file did not open.
    #[error(transparent)]
    File(#[from] FileError),
    /// The file with this name has this fault.
    #[error("cannot use the permits in {0}: {cause}", cause = one_line(.1))]
    Content(String, String),
}

/// The permits of one file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Permits {
    #[serde(skip)]
    name: String,
    #[serde(rename = "version")]
    _version: u32,
    #[serde(rename = "permit", default)]
    permits: Vec<Permit>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Permit {
    reference: String,
    file: String,
    #[serde(deserialize_with = "identifier")]
    zone: String,
    max_height: Option<f64>,
    max_altitude: Option<f64>,
    #[serde(default, deserialize_with = "time")]
    from: Option<Timestamp>,
    #[serde(default, deserialize_with = "time")]
    until: Option<Timestamp>,
    /// Corners, or else a centre and a radius, as users type them.
    area: Option<Vec<[f64; 2]>>,
    centre: Option<[f64; 2]>,
    radius: Option<f64>,
}

impl Permits {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self, PermitError> {
        Self::parse(&path.display().to_string(), &file::text(&file::read(path)?))
    }

    /// Reads `text`. Errors call the file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, PermitError> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let fault = |cause: String| PermitError::Content(name.into(), cause);
        let unreadable = |error: toml::de::Error| {
            fault(format!(
                "line {}: {}",
                file::line_at(text, error.span().map_or(0, |it| it.start)),
                error.message()
            ))
        };
        let Head { version } = toml::from_str(text).map_err(unreadable)?;
        if version != VERSION {
            return Err(fault(format!(
                "they are of version {version}, and this wideberth reads version {VERSION}"
            )));
        }
        let all: Self = toml::from_str(text).map_err(unreadable)?;
        if !(1..=MOST).contains(&all.permits.len()) {
            return Err(fault(format!("a file holds from 1 to {MOST} tables `[[permit]]`")));
        }
        Ok(Self { name: name.into(), ..all })
    }

    /// Opens `zones` as far as the permits do. The answer is a warning for each that matches none.
    pub fn apply(&self, zones: &mut Vec<Zone>, space: Space) -> Result<Vec<String>, PermitError> {
        let (mut warnings, mut remainders) = (Vec::new(), std::collections::BTreeMap::new());
        for permit in &self.permits {
            let fault = |cause: &str| {
                PermitError::Content(self.name.clone(), format!("{} {cause}", permit.reference))
            };
            permit.fault(space).map_or(Ok(()), |cause| Err(fault(cause)))?;
            let is_meant =
                |zone: &Zone| zone.id.trim() == permit.zone.trim() && zone.is_from(&permit.file);
            let meant: Vec<usize> =
                (0..zones.len()).filter(|&index| is_meant(&zones[index])).collect();
            if BTreeSet::from_iter(meant.iter().map(|&index| &zones[index].file)).len() > 1 {
                return Err(fault("names several of the zone files; give more of its path"));
            } else if meant.is_empty() {
                let Permit { reference, zone, file, .. } = permit;
                warnings.push(
                    one_line(&format!(
                        "permit {reference} opens nothing: no zone {zone} was read from {file}"
                    ))
                    .into(),
                );
            }
            for index in meant {
                let zone = &mut zones[index];
                if zone.restriction == Restriction::Inclusion {
                    return Err(fault(
                        "names an inclusion area, which forbids what lies outside it",
                    ));
                }
                let left: &mut Vec<Zone> = remainders
                    .entry(index)
                    .or_insert_with(|| vec![Zone { leave: Leave::Withheld, ..zone.clone() }]);
                let pieces = left.iter().map(|piece| remainder::of(piece, permit, space));
                *left = pieces.collect::<Result<Vec<_>, _>>().map_err(fault)?.concat();
                if left.len() > MOST {
                    return Err(fault("and the others overlap in too many ways"));
                }
                zone.leave = Leave::Granted(match &zone.leave {
                    Leave::Granted(earlier) => format!("{earlier}; {permit}").into(),
                    _ => permit.to_string().into(),
                });
            }
        }
        zones.extend(remainders.into_values().flatten());
        Ok(warnings)
    }
}

impl Permit {
    fn top(&self) -> Option<Height> {
        self.max_height.map(Height::AboveGround).or(self.max_altitude.map(Height::AboveSea))
    }

    fn fault(&self, space: Space) -> Option<&'static str> {
        let corners = self.area.iter().flatten().chain(&self.centre);
        let faults = [
            (self.reference.trim().is_empty(), "a permit has no reference"),
            (
                self.max_height.and(self.max_altitude).is_some(),
                "has both max_height and max_altitude",
            ),
            (
                self.max_height
                    .or(self.max_altitude)
                    .is_some_and(|it| !(1.0..=20_000.0).contains(&it)),
                "has a height that is not from 1 to 20,000 m",
            ),
            (
                self.from.zip(self.until).is_some_and(|(from, until)| from >= until),
                "ends before it begins",
            ),
            (self.area.is_some() && self.centre.is_some(), "has both an area and a centre"),
            (self.centre.is_some() != self.radius.is_some(), "needs both a centre and a radius"),
            (
                self.radius.is_some_and(|it| !(1.0..=100_000.0).contains(&it)),
                "has a radius that is not from 1 m to 100 km",
            ),
            (
                self.area.as_ref().is_some_and(|it| !(3..=10_000).contains(&it.len())),
                "needs from 3 to 10,000 corners",
            ),
            (
                !corners
                    .into_iter()
                    .all(|&[first, second]| space.holds(space.typed(first, second))),
                "has a position that is out of range",
            ),
        ];
        faults.into_iter().find(|it| it.0).map(|it| it.1)
    }
}

impl fmt::Display for Permit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(&self.reference))?;
        self.top().map_or(Ok(()), |top| write!(f, ", up to {top}"))?;
        for (word, time) in [("from", self.from), ("until", self.until)] {
            time.map_or(Ok(()), |time| write!(f, ", {word} {}", time.strftime("%Y-%m-%d %H:%MZ")))?;
        }
        f.write_str(if self.area.is_some() || self.centre.is_some() {
            ", within its area"
        } else {
            ""
        })
    }
}

/// Text, or a number or a time that was written without quotation marks.
fn identifier<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    })
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    parse_time(&identifier(deserializer)?).map(Some).map_err(serde::de::Error::custom)
}
