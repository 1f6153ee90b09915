//! What a vehicle holds after an upload.

use std::fmt;

use serde::Serialize;
use wideberth_core::{Airframe, LatLon};

use crate::message::WireItem;
use crate::{Autopilot, List};

/// What was sent and read back, and what was left as it was.
#[derive(Clone, Debug, Serialize)]
pub struct Receipt {
    /// The vehicle's system number.
    pub system: u8,
    /// Its firmware.
    pub autopilot: Autopilot,
    /// The airframe that it reports, if any.
    pub airframe: Option<Airframe>,
    /// Whether that proves it to be of the kind that the mission was checked for.
    pub airframe_confirmed: bool,
    /// The lists that the file has, in the order sent.
    pub lists: Vec<Delivery>,
    /// The lists that the file lacks. The vehicle keeps its own.
    pub kept: Vec<KeptList>,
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
    /// Values that the autopilot rounded or dropped, and that have no bearing on the check.
    pub altered: Vec<String>,
}

/// A list of the vehicle's own, which stays in force though no check has seen it.
#[derive(Clone, Debug, Serialize)]
pub struct KeptList {
    /// Which.
    pub list: List,
    /// How many items it holds, unless the vehicle would not say.
    pub items: Option<usize>,
    /// The position of each.
    pub positions: Vec<LatLon>,
}

impl KeptList {
    pub(crate) fn new(list: List, held: Option<&[WireItem]>) -> Self {
        let positions = held.unwrap_or_default().iter().map(WireItem::lat_lon).collect();
        Self { list, items: held.map(<[_]>::len), positions }
    }
}

impl Receipt {
    /// What the pilot must see to before flying.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.airframe_confirmed {
            warnings.push("the vehicle's heartbeat does not confirm the mission's airframe".into());
        }
        for KeptList { list, items, .. } in &self.kept {
            match items {
                Some(0) => {}
                Some(_) => warnings
                    .push(format!("the vehicle's old {list} stays in force, and was not checked")),
                None => warnings.push(format!("the vehicle may hold an old {list}")),
            }
        }
        warnings
    }
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "vehicle {} ({:?}), disarmed", self.system, self.autopilot)?;
        for Delivery { list, items, altered } in &self.lists {
            write!(f, "\n{list}: {items} items sent, {items} read back and compared")?;
            altered.iter().try_for_each(|change| write!(f, "\n  {change}"))?;
        }
        self.kept.iter().try_for_each(|kept| write!(f, "\n{kept}"))
    }
}

impl fmt::Display for KeptList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: none in the file, ", self.list)?;
        match self.items {
            None => f.write_str("and the vehicle does not say what it holds")?,
            Some(0) => f.write_str("and none on the vehicle")?,
            Some(1) => f.write_str("so the vehicle keeps its own 1 item")?,
            Some(items) => write!(f, "so the vehicle keeps its own {items} items")?,
        }
        if self.list == List::Rally {
            self.positions.iter().try_for_each(|at| write!(f, "\n  {},{}", at.lat, at.lon))?;
        }
        Ok(())
    }
}
