//! What can go wrong, as types and as the JSON that every interface gives.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Serialize;
use wideberth_core::terrain::{Gap, TerrainError};
use wideberth_core::{Coord, Place, Rejection, Space, one_line};
use wideberth_formats::mission::GateError;

use crate::problem::{MAX_LEG_M, MAX_STOPS};
use crate::{Hint, Output, Plain, Refusal, Setting, Terms, Wording};

/// Why a call gave no result. `Display` says so in plain words; [`Error::failure`] adds the hints,
/// in an interface's own terms.
#[derive(Debug)]
pub enum Error {
    /// The input is sound, and there is no clear flight.
    Refused(Box<Refusal>),
    /// This setting has this value, outside this range.
    OutOfRange(Setting, f64, RangeInclusive<f64>),
    /// The height, in metres, is outside this band.
    HeightOutsideBand(f64, (f64, f64)),
    /// Both terrain and a level ground were given.
    TwoGrounds,
    /// A band of heights was given without any ground.
    BandWithoutGround,
    /// This setting was given without one of these.
    Needs(Setting, &'static [Setting]),
    /// This setting was given for an aircraft with wings.
    OnlyForRotors(Setting),
    /// The departure lies in this year, which cannot be meant.
    Year(i16),
    /// This word names no DJI aircraft.
    UnknownDrone(String),
    /// A table of flights cannot be used, for this reason.
    Table(String),
    /// A survey has neither a spacing nor a camera.
    NoSpacing,
    /// A survey's site or camera cannot be used, for this reason.
    Survey(String),
    /// The stop with this name asks for what cannot be done, for this reason.
    BadStop(String, String),
    /// Terrain was given for planar zones.
    TerrainInPlane,
    /// Costly zones were given to this planner, which knows no costs.
    CostsNeedExact(String),
    /// A vehicle's profile cannot be read, for this reason.
    Profile(String),
    /// A flight has too few or too many stops: this many.
    StopCount(usize),
    /// The stop with this name is at this position, which is out of range.
    StopOutOfRange(String, Space, Coord, Option<Hint>),
    /// Two stops are too far apart: this many metres.
    StopsTooFar(f64, Option<Hint>),
    /// The ground is not known somewhere.
    Terrain(TerrainError),
    /// The extension of this file is none of these, which can hold the result.
    Format(PathBuf, Vec<&'static str>),
    /// A mission cannot be written or checked.
    Mission(GateError),
}

/// The kind of a failure, as JSON and batches name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// The start is within a zone or its margin.
    StartBlocked,
    /// So is a stop on the way.
    StopBlocked,
    /// So is the goal.
    GoalBlocked,
    /// No route exists.
    Unreachable,
    /// The planner found no route, though one may exist.
    GaveUp,
    /// The wind, the distance or the slope is more than the vehicle can do.
    BeyondVehicle,
    /// A setting, a position, a file or the terrain cannot be used.
    BadInput,
}

/// An [`Error`] in words, as the JSON of every interface gives it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Failure {
    /// The kind.
    pub status: Status,
    /// The cause, and then any lines that begin with `hint:`.
    pub error: String,
    /// Where it happens.
    pub at: Option<Place>,
    /// The identifiers of the zones at fault.
    pub zones: Vec<String>,
    /// The identifiers of all the zones that must be allowed for a route to exist, if that is the cause.
    pub needs: Vec<String>,
    /// For a blocked stop, the nearest position that is clear.
    pub nearest_clear: Option<Place>,
    /// The conditions and contacts of the zones that it needs.
    pub terms: Vec<Terms>,
    /// What looks like a mistake in the settings.
    pub warnings: Vec<String>,
}

impl Failure {
    /// Bad input, for this reason.
    pub fn bad_input(cause: impl fmt::Display) -> Self {
        Self {
            status: Status::BadInput,
            error: cause.to_string(),
            at: None,
            zones: Vec::new(),
            needs: Vec::new(),
            nearest_clear: None,
            terms: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error)
    }
}

impl std::error::Error for Failure {}

impl Error {
    /// The kind.
    pub fn status(&self) -> Status {
        match self {
            Self::Refused(refusal) => refusal.status,
            _ => Status::BadInput,
        }
    }

    /// What the user can do.
    pub fn hints(&self) -> Vec<Hint> {
        match self {
            Self::Refused(refusal) => refusal.hints.clone(),
            Self::StopOutOfRange(.., hint) | Self::StopsTooFar(_, hint) => {
                hint.iter().cloned().collect()
            }
            Self::Terrain(error) => match &error.gap {
                Gap::NoTile { wanted } => vec![Hint::AddTerrain(Some(wanted.clone())), Hint::IfSea],
                Gap::Void { .. } => vec![Hint::AddTerrain(None)],
                Gap::NotPublished { .. } => vec![Hint::IfSea],
                Gap::SeaFloor { .. } => vec![Hint::DryOrSea],
                Gap::NotFetched { .. } => vec![Hint::AddTerrain(None)],
                Gap::Unreadable { .. } => Vec::new(),
            },
            Self::Format(_, fitting) => vec![Hint::UseExtension(fitting.clone())],
            Self::UnknownDrone(_) | Self::Mission(GateError::NoDrone) => vec![Hint::NameDrone],
            Self::Mission(GateError::NoGround) => vec![Hint::GiveGround],
            _ => Vec::new(),
        }
    }

    /// This error with its hints, in the terms of `wording`.
    pub fn failure(&self, wording: &dyn Wording) -> Failure {
        let hints = self.hints().into_iter().map(|hint| format!("\nhint: {}", hint.words(wording)));
        let failure = Failure::bad_input(self.cause(wording) + &hints.collect::<String>());
        match self {
            Self::Refused(refusal) => {
                let Refusal { status, at, nearest_clear, zones, needs, terms, warnings, .. } =
                    (**refusal).clone();
                Failure { status, at, nearest_clear, zones, needs, terms, warnings, ..failure }
            }
            Self::Terrain(error) => {
                Failure { at: Some(Place::new(Space::Geographic, error.at.into())), ..failure }
            }
            _ => failure,
        }
    }

    fn cause(&self, wording: &dyn Wording) -> String {
        let name = |setting| wording.name(setting);
        let grounds = || wording.any_of(&[Setting::Terrain, Setting::Ground]);
        match self {
            Self::Refused(refusal) => refusal.cause.clone(),
            Self::OutOfRange(setting, value, range) => {
                // Rounded inward, so that each bound may be typed as it is shown.
                let least = (range.start() * 1e3 - 1e-6).ceil() / 1e3 + 0.0;
                let most = (range.end() * 1e3 + 1e-6).floor() / 1e3;
                format!("{} must be from {least} to {most}, not {value}", name(*setting))
            }
            Self::HeightOutsideBand(height_m, (least_m, most_m)) => {
                let [height, least, most] =
                    [Setting::Height, Setting::MinHeight, Setting::MaxHeight].map(name);
                format!("{height} {height_m} is not between {least} {least_m} and {most} {most_m}")
            }
            Self::TwoGrounds => format!("give {}, not both", grounds()),
            Self::BandWithoutGround => {
                format!(
                    "{} and {} need {}",
                    name(Setting::MinHeight),
                    name(Setting::MaxHeight),
                    grounds()
                )
            }
            Self::Needs(setting, others) => {
                format!("{} needs {}", name(*setting), wording.any_of(others))
            }
            Self::NoSpacing => {
                format!("a survey needs {}", wording.any_of(&[Setting::Spacing, Setting::Camera]))
            }
            Self::BadStop(stop, cause) => format!("{stop}: {cause}"),
            Self::TerrainInPlane => format!(
                "{} needs latitudes and longitudes, and these zones are planar",
                name(Setting::Terrain)
            ),
            Self::CostsNeedExact(planner) => {
                format!(
                    "{} needs the exact planner, not {planner}",
                    wording.any_of(&[Setting::Caution, Setting::CautionRing])
                )
            }
            Self::Profile(cause) | Self::Survey(cause) | Self::Table(cause) => {
                one_line(cause).into()
            }
            Self::StopCount(count) => {
                format!("a flight has from 2 to {MAX_STOPS} stops, not {count}")
            }
            Self::StopOutOfRange(stop, space, at, _) => {
                format!("{stop}, {}, is out of range", space.describe(*at))
            }
            Self::StopsTooFar(length_m, _) => {
                format!(
                    "two stops are {:.0} km apart, and the limit is {} km",
                    length_m / 1e3,
                    MAX_LEG_M / 1e3
                )
            }
            Self::Terrain(error) => one_line(&error.to_string()).into(),
            Self::Format(path, _) if Output::named_by(path).is_none() => {
                format!("cannot write {}: its extension names no format", path.display())
            }
            Self::Format(path, fitting) if fitting.contains(&Output::Picture.extension()) => {
                format!(
                    "cannot write {}: it holds latitudes and longitudes, and this route is planar",
                    path.display()
                )
            }
            Self::Format(path, _) => {
                format!("cannot write {}: that format cannot hold this result", path.display())
            }
            Self::OnlyForRotors(setting) => format!("{} is only for a rotor", name(*setting)),
            Self::Year(year) => format!(
                "{} lies in the year {year}; write all four digits of a year from 2000 to 2200",
                name(Setting::Depart)
            ),
            Self::UnknownDrone(word) => {
                format!("`{:.40}` is no DJI aircraft that is known", one_line(word))
            }
            Self::Mission(error) => error.to_string(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause(&Plain))
    }
}

impl std::error::Error for Error {}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl From<TerrainError> for Error {
    fn from(error: TerrainError) -> Self {
        Self::Terrain(error)
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Terrain(error) => Self::Terrain(error),
            other => Self::Mission(other.into()),
        }
    }
}
