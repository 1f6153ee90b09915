//! The typed steps of a flight plan as MAVLink items.

use wideberth_core::{
    Action, Airframe, Camera, Fix, FlightPlan, SpeedKind, Step, Target, Until, Vertical,
};

use super::command::*;
use super::decode::WINGED;
use super::{Item, Mission};

/// The state that a transition names for hovering.
const HOVERING: f64 = 3.0;
/// The least pitch of a wing's climb-out, in degrees.
const TAKE_OFF_PITCH_DEG: f64 = 15.0;

impl Mission {
    /// The items of `plan`. A step that came from one of `originals` is that item again, with all
    /// that the plan does not model. The error is the number of a step that has no item.
    pub(crate) fn encode(plan: &FlightPlan, originals: &[Item]) -> Result<Self, usize> {
        let item = |(number, step): (usize, &Step)| {
            let original = step.origin.and_then(|index| originals.get(index)).cloned();
            let mut item = original.or_else(|| new_item(step, plan.airframe)).ok_or(number)?;
            let is_moved = |fix: &Fix| item.position().is_some_and(|at| at != fix.at);
            if let Some(fix) = step.action.target().and_then(Target::fix).filter(is_moved) {
                let moved = Item::at(item.command, fix);
                item.frame = moved.frame;
                item.params[4..].copy_from_slice(&moved.params[4..]);
            }
            if let (JUMP, Action::Jump { to, .. }) = (item.command, &step.action) {
                item.params[0] = (to + 1) as f64;
            }
            Ok(item)
        };
        Ok(Self {
            home: plan.home,
            items: (1..).zip(&plan.steps).map(item).collect::<Result<_, usize>>()?,
            fences: plan.fences.clone(),
            fence_return: plan.fence_return,
            rally: plan.rally.clone(),
            airframe: plan.airframe,
            autopilot: plan.autopilot,
            hover_mps: plan.hover_mps,
            cruise_mps: plan.cruise_mps,
        })
    }
}

fn new_item(step: &Step, airframe: Option<Airframe>) -> Option<Item> {
    let fly = |command, target: Target, params: [f64; 3]| {
        let vertical = target.vertical.unwrap_or(Vertical::AboveHome(f64::NAN));
        let mut item = Item::fly(command, Fix { at: target.at.unwrap_or_default(), vertical });
        item.params[..3].copy_from_slice(&params);
        item
    };
    let order = |command, first: f64, second: f64| Item::order(command, [first, second, 0.0, 0.0]);
    let item = match step.action {
        Action::TakeOff { to, transitions: true } => fly(VTOL_TAKE_OFF, to, [0.0; 3]),
        Action::TakeOff { to, .. } if airframe == Some(Airframe::Wing) => {
            fly(TAKE_OFF, to, [TAKE_OFF_PITCH_DEG, 0.0, 0.0])
        }
        Action::TakeOff { to, .. } => fly(TAKE_OFF, to, [0.0; 3]),
        Action::GoTo(waypoint) => {
            let command = if waypoint.is_spline { SPLINE_WAYPOINT } else { WAYPOINT };
            fly(command, waypoint.to, [waypoint.hold_s, waypoint.acceptance_m, waypoint.pass_by_m])
        }
        Action::Loiter { at, radius_m, until } => {
            let radius_m = radius_m.unwrap_or(0.0);
            match until {
                Until::Pilot => fly(LOITER_UNLIMITED, at, [0.0, 0.0, radius_m]),
                Until::Turns(turns) => fly(LOITER_TURNS, at, [turns, 0.0, radius_m]),
                Until::Seconds(seconds) => fly(LOITER_TIME, at, [seconds, 0.0, radius_m]),
                Until::Height => fly(LOITER_TO_ALTITUDE, at, [0.0, radius_m, 0.0]),
            }
        }
        Action::Wait { seconds, is_certain: true } => {
            Item::order(DELAY, [seconds?, -1.0, -1.0, -1.0])
        }
        Action::Wait { seconds, .. } => order(CONDITION_DELAY, seconds?, 0.0),
        Action::SetSpeed { kind, mps } => {
            let kind = match kind {
                SpeedKind::Air => 0.0,
                SpeedKind::Ground => 1.0,
                SpeedKind::Climb => 2.0,
                SpeedKind::Descent => 3.0,
            };
            Item::order(CHANGE_SPEED, [kind, mps.unwrap_or(-2.0), -1.0, 0.0])
        }
        Action::Transition { to_wing } => {
            order(TRANSITION, if to_wing { WINGED } else { HOVERING }, 0.0)
        }
        Action::Jump { repeats, .. } => order(JUMP, 0.0, repeats.map_or(-1.0, f64::from)),
        Action::Camera(Camera::Photo) => Item::order(TAKE_PICTURES, [0.0, 0.0, 1.0, 0.0]),
        Action::Camera(Camera::Every(metres)) => {
            Item::order(TRIGGER_DISTANCE, [metres, 0.0, 1.0, 0.0])
        }
        Action::Camera(Camera::Stop) => order(TRIGGER_DISTANCE, 0.0, 0.0),
        Action::ReturnEntry => order(LAND_START, 0.0, 0.0),
        Action::Return => order(RETURN, 0.0, 0.0),
        Action::Land(site) if airframe == Some(Airframe::Vtol) => fly(VTOL_LAND, site, [0.0; 3]),
        Action::Land(site) => fly(LAND, site, [0.0; 3]),
        Action::Scan(_) | Action::Passive | Action::Unknown(_) => return None,
    };
    Some(Item { auto_continue: !step.pauses, ..item })
}
