//! Items as each autopilot wants them.

use wideberth_formats::mavlink::command::*;
use wideberth_formats::mavlink::{Item, MAX_ITEMS, Mission};

use crate::message::{UNITS_A_DEGREE, UNSET, WireItem};
use crate::{Autopilot, LinkError, List, here};

/// The frame of altitudes above home.
pub const ABOVE_HOME: u8 = 3;

/// The older two commands that may aim the camera at a position.
const NAV_ROI: u16 = 80;
const SET_ROI: u16 = 201;
const SET_ROI_LOCATION: u16 = 195;
const SET_ACTUATOR: u16 = 187;
const CONDITION_GATE: u16 = 4501;

/// Each list, even if empty. The mission is last, so that it never stands without its fence.
pub fn lists(
    mission: &Mission,
    autopilot: Autopilot,
) -> Result<Vec<(List, Vec<WireItem>)>, LinkError> {
    let flight = match autopilot {
        Autopilot::ArduPilot => flight_with_home(mission),
        Autopilot::Px4 | Autopilot::Generic => flight_without_home(mission)?,
    };
    let lists = [
        (List::Fence, mission.fence_items()),
        (List::Rally, mission.rally_items()),
        (List::Mission, flight),
    ];
    let pack = |(list, items): (List, Vec<Item>)| match items.len() > MAX_ITEMS + 1 {
        true => Err(LinkError::TooLong(list)),
        false => Ok((list, items.iter().map(|item| wire(item, autopilot)).collect())),
    };
    lists.into_iter().map(pack).collect()
}

/// Whether `command` takes the vehicle to the item's position.
pub const fn flies_to_position(command: u16) -> bool {
    lands(command)
        || matches!(command, WAYPOINT | SPLINE_WAYPOINT | TAKE_OFF | VTOL_TAKE_OFF)
        || matches!(command, LOITER_UNLIMITED | LOITER_TURNS | LOITER_TIME | LOITER_TO_ALTITUDE)
}

pub const fn lands(command: u16) -> bool {
    matches!(command, LAND | VTOL_LAND)
}

/// ArduPilot knows "here" as zeros, and "this altitude" as 0 above home.
fn flight_with_home(mission: &Mission) -> Vec<Item> {
    let mut items = mission.items.clone();
    for item in items.iter_mut().filter(|item| flies_to_position(item.command)) {
        (item.frame, item.params[6]) = here::altitude_of(item).unwrap_or((ABOVE_HOME, 0.0));
    }
    items.insert(0, mission.home_item());
    items
}

/// PX4 has no way to say "here": it takes zeros, and MAVLink's mark for unset, as degrees.
fn flight_without_home(mission: &Mission) -> Result<Vec<Item>, LinkError> {
    let mut items = here::filled(mission)?;
    for jump in items.iter_mut().filter(|item| item.command == JUMP) {
        jump.params[0] -= 1.0;
    }
    Ok(items)
}

fn wire(item: &Item, autopilot: Autopilot) -> WireItem {
    let is_ardupilot = autopilot == Autopilot::ArduPilot;
    // ArduPilot takes 0 for unset, and refuses NaN.
    let float = |param: f64| if is_ardupilot && param.is_nan() { 0.0 } else { param as f32 };
    let (frame, position) = match carries_position(item, autopilot) {
        true => (item.frame, position_units(item)),
        false if is_ardupilot => (item.frame, plain_units(item)),
        false => (Item::NO_FRAME, plain_units(item)),
    };
    WireItem {
        command: item.command,
        frame,
        auto_continue: item.auto_continue,
        params: [0, 1, 2, 3].map(|index| float(item.params[index])),
        position,
        altitude: float(item.params[6]),
    }
}

/// Whether parameters 5 and 6 are a latitude and longitude. The frame does not tell: Mission
/// Planner gives every item a global one.
fn carries_position(item: &Item, autopilot: Autopilot) -> bool {
    match item.command {
        SET_ROI_LOCATION | CONDITION_GATE => true,
        NAV_ROI | SET_ROI | SET_HOME => item.position().is_some(),
        LAND_START | RETURN_PATH_START => item.position().is_some() && autopilot != Autopilot::Px4,
        command => flies_to_position(command) || Mission::is_marker(command),
    }
}

fn position_units(item: &Item) -> [i32; 2] {
    let at = item.position().unwrap_or_default();
    let lon = if at.x.abs() > 180.0 { at.x - 360.0 * at.x.signum() } else { at.x };
    [at.y, lon].map(|degrees| (degrees * UNITS_A_DEGREE).round() as i32)
}

/// Parameters 5 and 6 where they are no position, and travel as whole numbers.
fn plain_units(item: &Item) -> [i32; 2] {
    let params = [item.params[4], item.params[5]];
    if item.command == SET_ACTUATOR {
        // These are scaled, and a zero would move an actuator that is to be left alone.
        return params.map(|it| if it.is_nan() { UNSET } else { (it * 1e7).round() as i32 });
    }
    // Fractions are a position that a ground station left in the row.
    let is_position = params.iter().any(|param| param.fract().abs() > 0.0);
    if is_position { [0, 0] } else { params.map(|it| if it.is_nan() { 0 } else { it as i32 }) }
}
