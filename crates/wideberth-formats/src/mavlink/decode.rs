//! MAVLink items as the typed steps of a flight plan.

use std::collections::HashMap;

use wideberth_core::{
    Action, Airframe, Camera, FlightPlan, Space, SpeedKind, Step, Target, Until, Waypoint,
};

use super::command::*;
use super::{Item, Mission, Pattern};

/// The largest height, radius or distance in an item, in metres.
const MAX_METRES: f64 = 100_000.0;
/// The longest wait, in seconds, and the most turns.
const MAX_COUNT: f64 = 1e7;
/// The slowest and fastest speed that an item may set, in metres a second.
const SPEEDS_MPS: std::ops::RangeInclusive<f64> = 0.001..=1_000.0;
/// The state that a transition names for winged flight.
pub(super) const WINGED: f64 = 4.0;

impl Mission {
    /// The flight plan, with one step for each item.
    pub(crate) fn decode(&self) -> FlightPlan {
        // An autopilot goes to the first tag that fits.
        let tagged = self.items.iter().enumerate().filter(|(_, item)| item.command == TAG);
        let tags = tagged.rev().map(|(index, item)| (item.params[0] as i64, index)).collect();
        let step = |(index, item): (usize, &Item)| Step {
            action: action(item, self.items.len(), &tags).unwrap_or_else(Action::Unknown),
            pauses: !item.auto_continue,
            origin: Some(index),
        };
        let is_vtol = |item: &Item| matches!(item.command, VTOL_TAKE_OFF | VTOL_LAND | TRANSITION);
        FlightPlan {
            space: Space::Geographic,
            home: self.home,
            // A quadplane calls itself a fixed wing.
            airframe: match self.airframe {
                None | Some(Airframe::Wing) if self.items.iter().any(is_vtol) => {
                    Some(Airframe::Vtol)
                }
                named => named,
            },
            autopilot: self.autopilot,
            hover_mps: self.hover_mps.filter(|mps| SPEEDS_MPS.contains(mps)),
            cruise_mps: self.cruise_mps.filter(|mps| SPEEDS_MPS.contains(mps)),
            steps: self.items.iter().enumerate().map(step).collect(),
            fences: self.fences.clone(),
            fence_return: self.fence_return,
            rally: self.rally.clone(),
            conduct: Default::default(),
        }
    }
}

/// What `item` does among `count` items, or why that cannot be known.
fn action(item: &Item, count: usize, tags: &HashMap<i64, usize>) -> Result<Action, String> {
    match &item.pattern {
        Some(Pattern::Scan(scan)) => return Ok(Action::Scan(scan.clone())),
        Some(Pattern::Other(name)) => {
            return Err(format!("the file does not store the path of this {name}"));
        }
        None => {}
    }
    let [first, second, third, ..] =
        item.params.map(|param| if param.is_nan() { 0.0 } else { param });
    let at_most = |value: f64, most: f64, what: &str| match value <= most {
        true => Ok(value.max(0.0)),
        false => Err(format!("its {what} is out of range")),
    };
    let loiter = |radius_m: f64, until| {
        // The sign, or a radius of 1, only gives the direction of turn.
        let radius_m = Some(at_most(radius_m.abs(), MAX_METRES, "radius")?).filter(|&it| it > 1.0);
        Ok::<_, String>(Action::Loiter { at: target(item)?, radius_m, until })
    };
    let jump = |to: Option<usize>| {
        let repeats = (second >= 0.0).then_some(second as u32);
        to.map(|to| Action::Jump { to, repeats }).ok_or("the jump's target does not exist")
    };
    Ok(match item.command {
        WAYPOINT | SPLINE_WAYPOINT => {
            let is_spline = item.command == SPLINE_WAYPOINT;
            Action::GoTo(Waypoint {
                to: target(item)?,
                hold_s: at_most(first, MAX_COUNT, "time")?,
                acceptance_m: at_most(second, MAX_METRES, "radius")?,
                pass_by_m: at_most(third.abs(), MAX_METRES, "radius")?,
                is_spline,
            })
        }
        TAKE_OFF | VTOL_TAKE_OFF => {
            Action::TakeOff { to: target(item)?, transitions: item.command == VTOL_TAKE_OFF }
        }
        LAND | VTOL_LAND if item.frame == Item::NO_FRAME && item.position().is_none() => {
            Action::Land(Target::default())
        }
        LAND | VTOL_LAND => Action::Land(target(item)?),
        LOITER_UNLIMITED => loiter(third, Until::Pilot)?,
        LOITER_TURNS => {
            loiter(third, Until::Turns(at_most(first.abs(), MAX_COUNT, "number of turns")?))?
        }
        LOITER_TIME => loiter(third, Until::Seconds(at_most(first, MAX_COUNT, "time")?))?,
        LOITER_TO_ALTITUDE => loiter(second, Until::Height)?,
        RETURN => Action::Return,
        RETURN_PATH_START | LAND_START => Action::ReturnEntry,
        // ArduPilot waits for a time of day unless the delay is above 0.
        DELAY
            if first < 0.0 || first == 0.0 && item.params[1..4].iter().any(|&part| part > 0.0) =>
        {
            Action::Wait { seconds: None, is_certain: true }
        }
        DELAY | CONDITION_DELAY => {
            let seconds = Some(at_most(first, MAX_COUNT, "time")?);
            Action::Wait { seconds, is_certain: item.command == DELAY }
        }
        CHANGE_SPEED => set_speed(first, second)?,
        TRANSITION => Action::Transition { to_wing: first == WINGED },
        JUMP => jump(
            (first.fract() == 0.0 && (1.0..=count as f64).contains(&first))
                .then(|| first as usize - 1),
        )?,
        JUMP_TO_TAG => jump(tags.get(&(first as i64)).copied())?,
        SET_HOME => return Err("moving home changes heights and the way back".into()),
        TRIGGER_DISTANCE if first > 0.0 => Action::Camera(Camera::Every(first)),
        TRIGGER_DISTANCE if first == 0.0 => Action::Camera(Camera::Stop),
        TAKE_PICTURES if third == 1.0 => Action::Camera(Camera::Photo),
        command if keeps_path(command) => Action::Passive,
        command => return Err(format!("command {command} may move the vehicle")),
    })
}

fn set_speed(kind: f64, mps: f64) -> Result<Action, String> {
    let kind = match kind {
        0.0 => SpeedKind::Air,
        2.0 => SpeedKind::Climb,
        3.0 => SpeedKind::Descent,
        _ => SpeedKind::Ground,
    };
    match mps {
        -2.0 => Ok(Action::SetSpeed { kind, mps: None }),
        ..=0.0 => Ok(Action::Passive),
        _ if SPEEDS_MPS.contains(&mps) => Ok(Action::SetSpeed { kind, mps: Some(mps) }),
        _ => Err("its speed is out of range".into()),
    }
}

fn target(item: &Item) -> Result<Target, String> {
    let vertical = item.vertical();
    let vertical = vertical
        .ok_or_else(|| format!("frame {} is not one of latitude and longitude", item.frame))?;
    if vertical.metres().abs() > MAX_METRES {
        return Err("its altitude is out of range".into());
    }
    match item.position() {
        Some(at) if !Space::Geographic.holds(at) => {
            Err(format!("{},{} is not a latitude and longitude", at.y, at.x))
        }
        at => Ok(Target { at, vertical: Some(vertical).filter(|it| !it.metres().is_nan()) }),
    }
}
