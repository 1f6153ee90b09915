//! Mission upload over MAVLink for wideberth.
//!
//! The only messages that this crate can send are a heartbeat and those of the mission protocol,
//! so it cannot arm, start or steer a vehicle.

mod address;
mod items;
mod message;
mod port;
mod session;
#[cfg(test)]
mod tests;
mod transfer;

use std::time::Duration;
use std::{fmt, io};

use serde::Serialize;
use wideberth_core::mission::Mission;

pub use address::Address;
pub use items::as_sent;

use session::Session;

/// How to reach the vehicle, and how long to wait for it.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The link.
    pub address: Address,
    /// The vehicle's MAVLink system number. Without it, there must be only one on the link.
    pub system: Option<u8>,
    /// How long to wait for the vehicle's first heartbeat.
    pub wait: Duration,
    /// How long an item may take before it is sent again. The other time-outs are multiples of it.
    pub item_timeout: Duration,
}

impl Settings {
    /// The protocol's own time-outs, and ten seconds for the first heartbeat.
    pub fn new(address: Address) -> Self {
        let (wait, item_timeout) = (Duration::from_secs(10), Duration::from_millis(250));
        Self { address, system: None, wait, item_timeout }
    }
}

/// One of the lists that a vehicle stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum List {
    /// The flight.
    Mission = 0,
    /// The geofence.
    Fence = 1,
    /// The rally points.
    Rally = 2,
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["mission", "fence", "rally list"][*self as usize])
    }
}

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

/// What was sent and read back.
#[derive(Clone, Debug, Serialize)]
pub struct Receipt {
    /// The vehicle's system number.
    pub system: u8,
    /// Its firmware.
    pub autopilot: Autopilot,
    /// The lists, in the order sent. An empty one is not sent, and the vehicle keeps its own.
    pub lists: Vec<Delivery>,
    /// How many messages had to be sent again.
    pub retries: usize,
}

/// A list that the vehicle has stored and given back.
#[derive(Clone, Debug, Serialize)]
pub struct Delivery {
    /// Which.
    pub list: List,
    /// How many items were sent, and read back.
    pub items: usize,
    /// Parameters that came back different, and have no bearing on the path.
    pub altered: Vec<String>,
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "vehicle {} ({:?}), disarmed", self.system, self.autopilot)?;
        for Delivery { list, items, altered } in &self.lists {
            write!(f, "\n{list}: {items} items sent, {items} read back and compared")?;
            altered.iter().try_for_each(|change| write!(f, "\n  {change}"))?;
        }
        if !self.lists.iter().any(|sent| sent.list == List::Fence) {
            f.write_str("\nfence: none in the file, so the vehicle keeps its own")?;
        }
        Ok(())
    }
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
    #[error(
        "no vehicle's heartbeat came within {0:?}\n\
         hint: check the address, and that no ground station is holding the port"
    )]
    NoVehicle(Duration),
    /// More than one vehicle was heard.
    #[error("vehicles {0} and {1} are both on this link\nhint: choose one with --system")]
    SeveralVehicles(u8, u8),
    /// The vehicle is armed.
    #[error("the vehicle is armed\nhint: disarm it, then upload again")]
    Armed,
    /// The mission was checked as PX4 flies it, and this vehicle may fly it otherwise.
    #[error(
        "the plan is for PX4, and ArduPilot would skip its take-off position\n\
         hint: add a waypoint at that position"
    )]
    OtherFirmware,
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
    /// One of the others happened after sending had begun.
    #[error("{0}\nhint: the vehicle may hold part of the upload; do not fly until one succeeds")]
    Interrupted(Box<LinkError>),
}

/// Sends `mission`'s fence, rally points and items to a disarmed vehicle, and reads each back.
pub fn upload(mission: &Mission, settings: &Settings) -> Result<Receipt, LinkError> {
    let mut session = Session::open(settings)?;
    let (system, autopilot) = (session.vehicle.system, session.vehicle.autopilot);
    let lists = items::lists(mission, autopilot)?;
    let deliver = |(list, items): &(List, Vec<_>)| {
        let altered = session.deliver(*list, items)?;
        Ok(Delivery { list: *list, items: items.len(), altered })
    };
    let lists = lists.iter().map(deliver).collect::<Result<_, LinkError>>();
    let lists = lists.map_err(|error| LinkError::Interrupted(Box::new(error)))?;
    Ok(Receipt { system, autopilot, lists, retries: session.retries })
}
