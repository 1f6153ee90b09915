//! What can go wrong before and during a flight.

use serde::{Serialize, Serializer};
use wideberth_core::Space;

use super::scenario::MOST_STEPS;

pub(super) type Result<T> = std::result::Result<T, SimulationError>;

/// Why a flight cannot be simulated.
#[derive(Debug, thiserror::Error)]
pub enum SimulationError {
    /// A setting's name, its value, and the least and most allowed.
    #[error("the {0} must lie between {2} and {3}, not {1}")]
    OutOfRange(&'static str, f64, f64, f64),
    /// A start or goal that is no position.
    #[error("the {0} is out of range")]
    BadPosition(&'static str),
    /// Traffic in this space, which is not the flight's.
    #[error("{}", match .0 {
        Space::Geographic => "the traffic is in latitude and longitude, but the flight is planar",
        Space::Planar => "the traffic is in x and y, but the flight is geographic",
    })]
    OtherSpace(Space),
    /// A band for a drone that has no altitude.
    #[error("a drone that gives way vertically needs an altitude of its own")]
    BandWithoutAltitude,
    /// A band for this method, which flies level.
    #[error("{0} holds its altitude: only space-time gives way vertically")]
    FliesLevel(crate::MovingMethod),
    /// A flight that could take this many steps.
    #[error("the flight could take {0:.0} steps, and the limit is {MOST_STEPS}")]
    TooLong(f64),
    /// The checker did not pass the path flown, so it is withheld.
    #[error("the checker refused the path flown near {0}, which is a fault in wideberth")]
    Refused(String),
    /// A filter refused what it was given.
    #[error(transparent)]
    Filter(#[from] wideberth_track::FilterError),
}

/// Why the drone did not arrive. In JSON it is its message.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
pub enum Unfinished {
    /// The start or the goal, and the identifier of the zone that it lies in.
    #[error("the {} lies in zone {} or within its margin", .0, wideberth_core::one_line(.1))]
    Blocked(&'static str, String),
    /// The identifiers of the zones that close the way.
    #[error("no route exists: the way is closed by {}", wideberth_core::one_line(&.0.join(", ")))]
    Closed(Vec<String>),
    /// The planner stopped looking for a way round the zones.
    #[error(transparent)]
    GaveUp(#[from] wideberth_plan::Failure),
    /// Only a gap too narrow to steer through is open.
    #[error("no route has room to be flown")]
    NoRoom,
    /// The time limit came first.
    #[error("time ran out")]
    TimedOut,
}

/// What may surprise the user about a flight. In JSON it is its message.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
pub enum SimulationWarning {
    /// There is nothing to avoid.
    #[error("the traffic holds no reports")]
    NoReports,
    /// The time of departure, and those of the first and the last report.
    #[error(
        "the flight leaves at {0} s and meets none of the traffic, which runs from {1} to {2} s"
    )]
    OtherTime(f64, f64, f64),
    /// The braking distance, in metres.
    #[error("the drone needs {0:.0} m to stop, too far to dodge well at this separation")]
    LongBraking(f64),
    /// Only the traffic has altitudes.
    #[error("the drone has no altitude, so all traffic counts as level with it")]
    NoOwnAltitude,
    /// Some of the traffic has none.
    #[error("traffic without an altitude counts as level with the drone")]
    NoTrafficAltitude,
    /// What reading a file gave, in words.
    #[error("{0}")]
    OfInput(String),
}

impl Serialize for Unfinished {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for SimulationWarning {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
