//! Why an upload failed, and what it left on the vehicle.

use std::time::Duration;
use std::{fmt, io};

use serde::Serialize;
use wideberth_core::Airframe;

use crate::{Address, List};

/// A failed upload.
#[derive(Debug, thiserror::Error)]
#[error("{cause}\n{lists}")]
pub struct UploadError {
    /// Why it failed.
    pub cause: LinkError,
    /// What it left.
    pub lists: ListStates,
}

/// Why an upload failed.
#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    /// The link did not open.
    #[error("cannot open {address}: {cause}")]
    Open {
        /// The link.
        address: Address,
        /// What went wrong.
        cause: io::Error,
    },
    /// The link broke.
    #[error("the link broke: {0}")]
    Broken(String),
    /// No vehicle was heard.
    #[error("no vehicle's heartbeat came within {0:?}")]
    NoVehicle(Duration),
    /// More than one vehicle was heard.
    #[error("vehicles {0} and {1} are both on this link")]
    SeveralVehicles(u8, u8),
    /// The vehicle is armed.
    #[error("the vehicle is armed")]
    Armed,
    /// The vehicle, of this `MAV_TYPE`, is of no kind that missions are checked for.
    #[error("the vehicle is {}, and no mission is checked for that", type_name(*.0))]
    UnsupportedVehicle(u8),
    /// The mission was checked for another kind of aircraft.
    #[error("the mission is for {}, and the vehicle is {}", name(*mission), name(*vehicle))]
    OtherAirframe {
        /// What it was checked for.
        mission: Airframe,
        /// What the vehicle reports.
        vehicle: Airframe,
    },
    /// The mission was checked with no airframe, so with a rotor's turns.
    #[error("the mission was checked as a rotor's, and the vehicle is {}", name(*vehicle))]
    UnnamedAirframe {
        /// What the vehicle reports.
        vehicle: Airframe,
    },
    /// The mission is clear only as this autopilot flies it, and the vehicle has another.
    #[error("the mission is clear only as {0} flies it, and the vehicle has another autopilot")]
    OtherFirmware(wideberth_core::Autopilot),
    /// The item of this number means "here", which this autopilot must be told as one place.
    #[error(
        "item {0} leaves its position or altitude unset, which this autopilot does not take, \
         and the mission does not tell where the vehicle is by then"
    )]
    UnknownPlace(usize),
    /// A list is too long.
    #[error("the {0} has more items than MAVLink can number")]
    TooLong(List),
    /// The vehicle is no longer heard.
    #[error("the vehicle went silent for {0:?}")]
    Silent(Duration),
    /// The vehicle is heard, and does not take part in the transfer.
    #[error("the vehicle is heard, but does not answer about its {0}")]
    Unanswered(List),
    /// The vehicle said no.
    #[error("the vehicle refused the {0}: {1}")]
    Refused(List, String),
    /// The vehicle gave back something else.
    #[error("the {0} read back differs: {1}")]
    Differs(List, String),
    /// The caller set the cancel flag.
    #[error("the upload was cancelled")]
    Cancelled,
}

fn name(airframe: Airframe) -> &'static str {
    match airframe {
        Airframe::Rotor => "a rotor",
        Airframe::Wing => "a fixed wing",
        Airframe::Vtol => "a VTOL",
    }
}

fn type_name(mav_type: u8) -> String {
    match mav_type {
        10 => "a rover".into(),
        11 => "a boat".into(),
        12 => "a submarine".into(),
        other => format!("of MAVLink type {other}"),
    }
}

/// What an upload has done to one of the vehicle's lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ListState {
    /// Nothing.
    #[default]
    Untouched,
    /// Writing began. The list may be the old one, the new one, or neither.
    Partial,
    /// The list is the file's, and was read back.
    Replaced,
}

/// What an upload has done to each list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ListStates {
    /// The geofence.
    pub fence: ListState,
    /// The rally points.
    pub rally: ListState,
    /// The flight.
    pub mission: ListState,
}

impl ListStates {
    /// Whether the vehicle holds what it held before.
    pub fn is_untouched(self) -> bool {
        self == Self::default()
    }

    pub(crate) fn of(&mut self, list: List) -> &mut ListState {
        match list {
            List::Fence => &mut self.fence,
            List::Rally => &mut self.rally,
            List::Mission => &mut self.mission,
        }
    }
}

impl fmt::Display for ListStates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_untouched() {
            return f.write_str("nothing on the vehicle was changed");
        }
        let Self { fence, rally, mission } = self;
        writeln!(f, "{}: {fence}", List::Fence)?;
        writeln!(f, "{}: {rally}", List::Rally)?;
        write!(f, "{}: {mission}", List::Mission)
    }
}

impl fmt::Display for ListState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Untouched => "untouched",
            Self::Partial => "may be partly written",
            Self::Replaced => "replaced, and read back",
        })
    }
}
