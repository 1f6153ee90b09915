//! Items as each autopilot wants them, and what counts as the same when they come back.

use wideberth_core::mission::command::{self, keeps_path};
use wideberth_core::mission::{Item, MAX_ITEMS, Mission};

use crate::message::WireItem;
use crate::{Autopilot, LinkError, List};

const UNITS_A_DEGREE: f64 = 1e7;
/// MAVLink's mark for an unset position.
const UNSET: i32 = i32::MAX;

/// `mission` with its positions and altitudes rounded as MAVLink carries them.
pub fn as_sent(mission: &Mission) -> Mission {
    let mut sent = mission.clone();
    for item in sent.items.iter_mut().filter(|item| item.altitude().is_some()) {
        for degrees in &mut item.params[4..6] {
            *degrees = (*degrees * UNITS_A_DEGREE).round() / UNITS_A_DEGREE;
        }
        item.params[6] = f64::from(item.params[6] as f32);
    }
    sent
}

/// The lists that are not empty. The mission is last, so that it never stands without its fence.
pub fn lists(
    mission: &Mission,
    autopilot: Autopilot,
) -> Result<Vec<(List, Vec<WireItem>)>, LinkError> {
    let mut flight = mission.items.clone();
    if autopilot == Autopilot::ArduPilot {
        let as_flown = Mission { for_px4: false, ..mission.clone() };
        if as_flown.legs().flown.len() != mission.legs().flown.len() {
            return Err(LinkError::OtherFirmware);
        }
        flight.insert(0, mission.home_item());
    } else {
        let jumps = flight.iter_mut().filter(|item| item.command == command::JUMP);
        jumps.for_each(|jump| jump.params[0] -= 1.0);
    }
    let lists = [
        (List::Fence, mission.fence_items()),
        (List::Rally, mission.rally_items()),
        (List::Mission, flight),
    ];
    let pack = |(list, items): (List, Vec<Item>)| match items.len() > MAX_ITEMS + 1 {
        true => Err(LinkError::TooLong(list)),
        false => Ok((list, items.iter().map(|item| wire(item, autopilot)).collect())),
    };
    lists.into_iter().filter(|(_, items)| !items.is_empty()).map(pack).collect()
}

/// ArduPilot takes 0 for unset, and refuses NaN. PX4 takes a position of 0, 0 as it is.
fn wire(item: &Item, autopilot: Autopilot) -> WireItem {
    let is_global = item.altitude().is_some();
    let mut params = item.params;
    match autopilot {
        Autopilot::ArduPilot => {
            params = params.map(|param| if param.is_nan() { 0.0 } else { param })
        }
        Autopilot::Px4 if is_global && item.position().is_none() => params[4..6].fill(f64::NAN),
        _ => {}
    }
    let scale = if is_global { UNITS_A_DEGREE } else { 1.0 };
    if is_global && params[5].abs() > 180.0 {
        params[5] -= 360.0 * params[5].signum();
    }
    let whole = |param: f64| if param.is_nan() { UNSET } else { (param * scale).round() as i32 };
    WireItem {
        command: item.command,
        frame: item.frame,
        auto_continue: item.auto_continue,
        params: [0, 1, 2, 3].map(|index| params[index] as f32),
        position: [params[4], params[5]].map(whole),
        altitude: params[6] as f32,
    }
}

/// The differences that leave the path alone, or the first that does not.
///
/// Autopilots round what they store, and drop the parameters that they do not use.
pub fn compare(sent: &[WireItem], back: &[WireItem], skip: usize) -> Result<Vec<String>, String> {
    if sent.len() != back.len() {
        return Err(format!("{} items were sent, and {} came back", sent.len(), back.len()));
    }
    let mut altered = Vec::new();
    for (index, (sent, back)) in sent.iter().zip(back).enumerate().skip(skip) {
        let number = index + 1 - skip;
        if let Some(what) = moved(sent, back) {
            return Err(format!("item {number} has another {what}"));
        }
        for (place, (&was, &is)) in (1..).zip(sent.params.iter().zip(&back.params)) {
            let change = || format!("item {number}: parameter {place} was {was}, and is {is}");
            match tolerance(sent.command, place) {
                Some(tolerance) if !is_near(was, is, tolerance) => return Err(change()),
                _ if !is_near(was, is, 0.01) => altered.push(change()),
                _ => {}
            }
        }
    }
    Ok(altered)
}

fn moved(sent: &WireItem, back: &WireItem) -> Option<&'static str> {
    let set = |units: i32| if units == UNSET { 0 } else { units };
    let same_place = (0..2).all(|i| set(sent.position[i]).abs_diff(set(back.position[i])) <= 1);
    // Each global frame has a second number, for positions in whole units.
    let reference = |frame| match frame {
        5 => 0,
        6 => 3,
        11 => 10,
        frame => frame,
    };
    let is_fence = (command::INCLUSION_VERTEX..=command::EXCLUSION_CIRCLE).contains(&sent.command);
    match sent.command {
        _ if sent.command != back.command => Some("command"),
        command::RETURN | command::JUMP | command::JUMP_TO_TAG => None,
        command if keeps_path(command) => None,
        _ if !same_place => Some("position"),
        _ if is_fence => None,
        _ if reference(sent.frame) != reference(back.frame) => Some("frame"),
        _ => (!is_near(sent.altitude, back.altitude, 0.02)).then_some("altitude"),
    }
}

/// How far a parameter that shapes the path may differ; `None` for the others. They count from 1.
fn tolerance(command: u16, place: usize) -> Option<f32> {
    match (command, place) {
        (command::JUMP | command::JUMP_TO_TAG, 1 | 2) | (command::TAG, 1) => Some(0.0),
        (command::CHANGE_SPEED, 2) => Some(0.01),
        (command::INCLUSION_VERTEX | command::EXCLUSION_VERTEX, 1) => Some(0.0),
        (command::INCLUSION_CIRCLE | command::EXCLUSION_CIRCLE, 1) => Some(1.0),
        (command::LOITER_TURNS, 3) | (command::LOITER_TO_ALTITUDE, 2) => Some(1.0),
        _ => None,
    }
}

fn is_near(a: f32, b: f32, tolerance: f32) -> bool {
    let set = |value: f32| if value.is_nan() { 0.0 } else { value };
    (set(a) - set(b)).abs() <= tolerance
}
