//! Mission upload over MAVLink for wideberth.
//!
//! The only messages that this crate can send are a heartbeat and those of the mission protocol,
//! so it cannot arm, start or steer a vehicle.

mod address;
mod error;
mod here;
mod items;
mod message;
mod port;
mod read_back;
mod receipt;
mod remote;
mod session;
#[cfg(test)]
mod tests;
mod transfer;

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::Serialize;
use wideberth_core::Airframe;
use wideberth_formats::mavlink::Mission;
use wideberth_formats::mission::CheckedFile;

pub use address::Address;
pub use error::{LinkError, ListState, ListStates, UploadError};
pub use receipt::{Delivery, KeptList, Receipt};
pub use remote::Autopilot;

use session::Session;

/// How to reach the vehicle, and how long to wait for it.
#[derive(Clone, Debug)]
pub struct LinkSettings {
    /// The link.
    pub address: Address,
    /// The vehicle's MAVLink system number. Without it, there must be only one on the link.
    pub system: Option<u8>,
    /// How long to wait for the vehicle's first heartbeat.
    pub wait: Duration,
    /// How long an item may take before it is sent again. The other time-outs are multiples of it.
    pub item_timeout: Duration,
}

impl LinkSettings {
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

/// Sends the fence, rally points and items of `file` to a disarmed vehicle, and reads each back.
///
/// A vehicle of another kind than the mission was made or checked for is refused. Setting `cancel`
/// ends the upload with [`LinkError::Cancelled`].
///
/// Only the gate makes a [`CheckedFile`], so a mission that was merely read cannot be sent:
///
/// ```compile_fail,E0308
/// fn send(mission: &wideberth_formats::mission::Document, link: &wideberth_link::LinkSettings) {
///     let _ = wideberth_link::upload(mission, link, &Default::default());
/// }
/// ```
pub fn upload(
    file: &CheckedFile,
    settings: &LinkSettings,
    cancel: &AtomicBool,
) -> Result<Receipt, UploadError> {
    let (plan, envelope) = (file.checked().plan(), file.checked().envelope());
    let mission = Mission { airframe: plan.airframe, ..file.mission().clone() };
    upload_items(&mission, envelope.airframe, settings, cancel)
}

fn upload_items(
    mission: &Mission,
    checked_for: Option<Airframe>,
    settings: &LinkSettings,
    cancel: &AtomicBool,
) -> Result<Receipt, UploadError> {
    let mut session = Session::open(settings, cancel)
        .map_err(|cause| UploadError { cause, lists: ListStates::default() })?;
    send_lists(&mut session, mission, checked_for)
        .map_err(|cause| UploadError { cause, lists: session.lists })
}

fn send_lists(
    session: &mut Session,
    mission: &Mission,
    checked_for: Option<Airframe>,
) -> Result<Receipt, LinkError> {
    let vehicle = session.vehicle;
    let airframe_confirmed = vehicle.admit(checked_for)?;
    if mission.airframe.is_some() {
        vehicle.admit(mission.airframe)?;
    }
    match (mission.autopilot, vehicle.autopilot) {
        (None, _)
        | (Some(wideberth_core::Autopilot::ArduPilot), Autopilot::ArduPilot)
        | (Some(wideberth_core::Autopilot::Px4), Autopilot::Px4) => {}
        (Some(needed), _) => return Err(LinkError::OtherFirmware(needed)),
    }
    let (lacking, to_send): (Vec<_>, Vec<_>) =
        items::lists(mission, vehicle.autopilot)?.into_iter().partition(|it| it.1.is_empty());
    // These come first, so that a failure to read them leaves the vehicle as it was.
    let mut kept = Vec::new();
    for (list, _) in lacking {
        kept.push(KeptList::new(list, session.inspect(list)?.as_deref()));
    }
    let mut lists = Vec::new();
    for (list, items) in to_send {
        let altered = session.deliver(list, &items)?;
        lists.push(Delivery { list, items: items.len(), altered });
    }
    Ok(Receipt {
        system: vehicle.system,
        autopilot: vehicle.autopilot,
        airframe: vehicle.airframe(),
        airframe_confirmed,
        lists,
        kept,
        retries: session.retries,
    })
}
