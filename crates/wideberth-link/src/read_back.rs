//! What counts as the same list when it comes back from the vehicle.
//!
//! Autopilots round what they store, and drop the parameters that they do not use.

use wideberth_core::Airframe;
use wideberth_formats::mavlink::Mission;
use wideberth_formats::mavlink::command::*;

use crate::items::{flies_to_position, lands};
use crate::message::{UNSET, WireItem};
use crate::remote::RemoteVehicle;
use crate::{Autopilot, List};

const DELAY: u16 = 93;
const CONDITION_DELAY: u16 = 112;
const VTOL_TRANSITION: u16 = 3000;

const ALTITUDE_TOLERANCE_M: f32 = 0.02;
/// Radii are stored in whole metres.
const RADIUS_TOLERANCE_M: f32 = 1.0;
/// For seconds, turns, speeds, and values that have no bearing on the flight.
const ROUNDING: f32 = 0.01;

/// The differences that the check does not depend on, or else the first on which it does.
pub fn compare(
    list: List,
    sent: &[WireItem],
    back: &[WireItem],
    vehicle: RemoteVehicle,
) -> Result<Vec<String>, String> {
    if sent.len() != back.len() {
        return Err(format!("{} items were sent, and {} came back", sent.len(), back.len()));
    }
    // ArduPilot writes its own home over item 0.
    let skip = list == List::Mission && vehicle.autopilot == Autopilot::ArduPilot;
    let mut altered = Vec::new();
    for (number, (sent, back)) in (1..).zip(sent.iter().zip(back).skip(skip.into())) {
        let pair = Pair { sent, back, vehicle };
        if let Some(what) = pair.moved() {
            return Err(format!("item {number} has another {what}"));
        }
        if pair.has_rounded_altitude() {
            let (was, is) = (sent.altitude, back.altitude);
            altered.push(format!("item {number}: the altitude was {was}, and is {is}"));
        }
        for (place, (&was, &is)) in (1..).zip(sent.params.iter().zip(&back.params)) {
            let change = || format!("item {number}: parameter {place} was {was}, and is {is}");
            match pair.judge(place, or_zero(was), or_zero(is)) {
                Difference::None => {}
                Difference::Harmless => altered.push(change()),
                Difference::ChangesFlight => return Err(change()),
            }
        }
    }
    Ok(altered)
}

enum Difference {
    None,
    Harmless,
    ChangesFlight,
}

/// An item as it was sent, and as it came back.
struct Pair<'a> {
    sent: &'a WireItem,
    back: &'a WireItem,
    vehicle: RemoteVehicle,
}

impl Pair<'_> {
    /// What differs, other than parameters, that must not.
    fn moved(&self) -> Option<&'static str> {
        let Self { sent, back, vehicle } = self;
        let is_renamed_delay = vehicle.autopilot == Autopilot::Px4
            && (sent.command, back.command) == (CONDITION_DELAY, DELAY);
        let set = |units: i32| if units == UNSET { 0 } else { units };
        let same_place = (0..2).all(|i| set(sent.position[i]).abs_diff(set(back.position[i])) <= 1);
        let flies = flies_to_position(sent.command);
        match sent.command {
            command if command != back.command && !is_renamed_delay => Some("command"),
            command if !flies && !Mission::is_marker(command) => None,
            _ if !same_place => Some("position"),
            _ if flies && sent.auto_continue && !back.auto_continue => Some("continue flag"),
            INCLUSION_VERTEX..=EXCLUSION_CIRCLE => None,
            _ if self.is_flattened_return_point() => None,
            _ if reference(sent.frame) != reference(back.frame) => Some("frame"),
            _ if self.has_same_altitude() || self.has_rounded_altitude() => None,
            _ => Some("altitude"),
        }
    }

    fn has_same_altitude(&self) -> bool {
        (or_zero(self.sent.altitude) - or_zero(self.back.altitude)).abs() <= ALTITUDE_TOLERANCE_M
    }

    /// Whether the altitude differs only as ArduPilot makes it differ.
    fn has_rounded_altitude(&self) -> bool {
        let (was, is) = (self.sent.altitude, self.back.altitude);
        let is_whole_rally_height = self.is_ardupilot()
            && self.sent.command == RALLY_POINT
            && is.fract() == 0.0
            && (was - is).abs() < 1.0;
        !self.has_same_altitude() && (is_whole_rally_height || self.is_flattened_return_point())
    }

    /// ArduPilot stores only the position of a fence's return point.
    fn is_flattened_return_point(&self) -> bool {
        self.is_ardupilot()
            && self.sent.command == FENCE_RETURN
            && (reference(self.back.frame), self.back.altitude) == (0, 0.0)
    }

    /// Judges parameter `place`, counted from 1.
    fn judge(&self, place: usize, was: f32, is: f32) -> Difference {
        let is_near = |tolerance: f32| (was - is).abs() <= tolerance;
        // ArduPilot keeps only the sign of a landing's heading.
        let is_heading_sign = self.is_ardupilot()
            && lands(self.sent.command)
            && place == 4
            && (was, is) == (0.0, 1.0);
        match self.tolerance(place) {
            Some(tolerance) if !is_near(tolerance) && !self.is_normalised(place, was, is) => {
                Difference::ChangesFlight
            }
            _ if is_near(ROUNDING) || is_heading_sign => Difference::None,
            _ => Difference::Harmless,
        }
    }

    /// How far a parameter that shapes the path or its timing may differ; `None` for the others.
    fn tolerance(&self, place: usize) -> Option<f32> {
        let waits_for_the_hour = self.sent.params[0] < 0.0;
        match (self.sent.command, place) {
            (JUMP | JUMP_TO_TAG, 1 | 2) | (INCLUSION_VERTEX | EXCLUSION_VERTEX, 1) => Some(0.0),
            (TAG | CHANGE_SPEED | VTOL_TRANSITION, 1) => Some(0.0),
            (DELAY, 2..=4) if waits_for_the_hour => Some(0.0),
            (WAYPOINT | SPLINE_WAYPOINT | LOITER_TIME | DELAY | CONDITION_DELAY, 1) => {
                Some(ROUNDING)
            }
            (LOITER_TURNS, 1) | (CHANGE_SPEED, 2) => Some(ROUNDING),
            (WAYPOINT, 2 | 3) | (INCLUSION_CIRCLE | EXCLUSION_CIRCLE, 1) => {
                Some(RADIUS_TOLERANCE_M)
            }
            _ => self.is_loiter_radius(place).then_some(RADIUS_TOLERANCE_M),
        }
    }

    /// Whether this autopilot is known to store `was` as `is`.
    fn is_normalised(&self, place: usize, was: f32, is: f32) -> bool {
        let is_rotor = self.vehicle.airframe() == Some(Airframe::Rotor);
        match (self.vehicle.autopilot, self.sent.command, place) {
            // A rotor that has no use for these flies to the waypoint itself.
            (Autopilot::ArduPilot, WAYPOINT, 2 | 3) | (Autopilot::Px4, WAYPOINT, 3) => {
                is_rotor && is == 0.0
            }
            // A timed loiter stores only the direction of turn.
            (Autopilot::ArduPilot, LOITER_TIME, 3) => is == was.signum(),
            (Autopilot::ArduPilot, ..) if self.is_loiter_radius(place) => {
                was.abs() > 255.0 && is % 10.0 == 0.0 && (was - is).abs() < 10.0
            }
            _ => false,
        }
    }

    fn is_loiter_radius(&self, place: usize) -> bool {
        matches!(
            (self.sent.command, place),
            (LOITER_UNLIMITED | LOITER_TURNS | LOITER_TIME, 3) | (LOITER_TO_ALTITUDE, 2)
        )
    }

    fn is_ardupilot(&self) -> bool {
        self.vehicle.autopilot == Autopilot::ArduPilot
    }
}

/// Each global frame has a second number, for positions in whole units.
fn reference(frame: u8) -> u8 {
    match frame {
        5 => 0,
        6 => 3,
        11 => 10,
        frame => frame,
    }
}

/// Unset parameters come back as 0.
fn or_zero(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }
}
