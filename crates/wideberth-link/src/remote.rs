//! The vehicle as its heartbeat describes it, and the missions that it may be given.

use serde::Serialize;
use wideberth_core::Airframe;

use crate::LinkError;

/// The `MAV_TYPE` of a vehicle that does not say what it is.
const GENERIC_TYPE: u8 = 0;

/// The family of a vehicle's firmware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Autopilot {
    /// ArduPilot, which keeps home as item 0.
    ArduPilot,
    /// PX4.
    Px4,
    /// Any other.
    Generic,
}

impl Autopilot {
    pub(crate) const fn from_mav_autopilot(number: u8) -> Self {
        match number {
            3 => Self::ArduPilot,
            12 => Self::Px4,
            _ => Self::Generic,
        }
    }
}

/// The vehicle at the other end of the link.
#[derive(Clone, Copy)]
pub struct RemoteVehicle {
    pub system: u8,
    pub component: u8,
    pub autopilot: Autopilot,
    pub mav_type: u8,
}

impl RemoteVehicle {
    pub const fn airframe(self) -> Option<Airframe> {
        Airframe::from_mav_type(self.mav_type)
    }

    /// Refuses a mission that was checked for another kind of vehicle. Gives `false` where the
    /// heartbeat does not tell.
    pub fn admit(self, checked_for: Option<Airframe>) -> Result<bool, LinkError> {
        let Some(vehicle) = self.airframe() else {
            return match self.mav_type {
                GENERIC_TYPE => Ok(false),
                other => Err(LinkError::UnsupportedVehicle(other)),
            };
        };
        match (checked_for, vehicle) {
            (None, Airframe::Rotor) => Ok(true),
            (None, _) => Err(LinkError::UnnamedAirframe { vehicle }),
            (Some(mission), _) if mission == vehicle => Ok(true),
            // ArduPilot's quadplanes report a fixed wing unless they are set to say more.
            (Some(Airframe::Vtol), Airframe::Wing) if self.autopilot == Autopilot::ArduPilot => {
                Ok(false)
            }
            (Some(mission), _) => Err(LinkError::OtherAirframe { mission, vehicle }),
        }
    }
}
