//! Missions as ground stations store them, and the legs that they imply.

pub mod command;
mod fence;
mod legs;
#[cfg(test)]
mod tests;

pub use fence::{FenceError, fence_zone};
pub use legs::{LegKind, Legs, MissionLeg, Unfollowed};

use crate::{Airframe, Altitude, Coord, Fix, Route, Space, Zone};

/// The most items in a mission: MAVLink counts them in 16 bits, and home takes one.
pub const MAX_ITEMS: usize = u16::MAX as usize - 1;

/// A flight as MAVLink items. Positions are always geographic.
///
/// Items are numbered from 1 and home is 0, as ground stations show them.
#[derive(Clone, Debug, Default)]
pub struct Mission {
    /// The planned take-off point, if the file gives one.
    pub home: Option<Home>,
    /// The items in order, surveys and landing patterns unfolded.
    pub items: Vec<Item>,
    /// The file's own inclusion and exclusion fences.
    pub fences: Vec<Zone>,
    /// Where the vehicle goes after it breaches a fence.
    pub fence_return: Option<Fix>,
    /// The points that may stand in for home on a return.
    pub rally: Vec<Fix>,
    /// The kind of vehicle that the file was made for.
    pub airframe: Option<Airframe>,
    /// Whether the file was made for PX4, which always flies to a take-off item's position.
    pub for_px4: bool,
}

/// The take-off point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Home {
    /// Where.
    pub at: Coord,
    /// The ground's height above mean sea level, if the file gives it.
    pub amsl_m: Option<f64>,
}

/// One MAVLink mission item.
#[derive(Clone, Debug)]
pub struct Item {
    /// What to do: see [`command`].
    pub command: u16,
    /// The MAVLink frame, which gives the altitude its reference.
    pub frame: u8,
    /// Four parameters, then latitude, longitude and altitude. NaN means unset.
    /// A jump's first parameter is the number of its target.
    pub params: [f64; 7],
    /// Whether the vehicle goes on to the next item by itself.
    pub auto_continue: bool,
    /// The name of a pattern whose path the file does not store. The other fields are then unset.
    pub pattern: Option<String>,
}

impl Item {
    /// The frame of items that have no position.
    pub const NO_FRAME: u8 = 2;

    /// An item without a position.
    pub const fn order(command: u16, [a, b, c, d]: [f64; 4]) -> Self {
        let params = [a, b, c, d, 0.0, 0.0, 0.0];
        Self { command, frame: Self::NO_FRAME, params, auto_continue: true, pattern: None }
    }

    /// An item at `fix`, its other parameters 0.
    pub const fn at(command: u16, fix: Fix) -> Self {
        let (frame, metres) = match fix.altitude {
            Altitude::AboveSea(metres) => (0, metres),
            Altitude::AboveHome(metres) => (3, metres),
            Altitude::AboveGround(metres) => (10, metres),
        };
        let params = [0.0, 0.0, 0.0, 0.0, fix.at.y, fix.at.x, metres];
        Self { command, frame, params, auto_continue: true, pattern: None }
    }

    /// An item that flies to `fix` and leaves the heading to the autopilot.
    pub const fn fly(command: u16, fix: Fix) -> Self {
        let mut item = Self::at(command, fix);
        item.params[3] = f64::NAN;
        item
    }

    /// The latitude and longitude, unless they are unset or both zero, which means "here".
    pub fn position(&self) -> Option<Coord> {
        let at = Coord::new(self.params[5], self.params[4]);
        (at != Coord::default() && !(at.x.is_nan() && at.y.is_nan())).then_some(at)
    }

    /// The altitude with its reference, if the frame is one of latitude and longitude.
    pub fn altitude(&self) -> Option<Altitude> {
        let metres = self.params[6];
        match self.frame {
            0 | 5 => Some(Altitude::AboveSea(metres)),
            3 | 6 => Some(Altitude::AboveHome(metres)),
            10 | 11 => Some(Altitude::AboveGround(metres)),
            _ => None,
        }
    }

    /// The position and altitude, if both are set and in range.
    pub fn fix(&self) -> Option<Fix> {
        let at = self.position().filter(|at| Space::Geographic.holds(*at))?;
        let altitude = self.altitude().filter(|_| self.params[6].is_finite())?;
        Some(Fix { at, altitude })
    }
}

impl Mission {
    /// The mission that flies a geographic `route`: take-off, speed, each waypoint, landing.
    pub fn from_route(route: &Route) -> Self {
        let (Some(first), Some(last)) = (route.waypoints.first(), route.waypoints.last()) else {
            return Self::default();
        };
        let above_home = |at, metres| Fix { at, altitude: Altitude::AboveHome(metres) };
        let set_speed = |mps| Item::order(command::CHANGE_SPEED, [1.0, mps, -1.0, 0.0]);
        let mut items = vec![Item::fly(command::TAKE_OFF, above_home(first.at, first.height_m))];
        items.push(set_speed(route.speed_mps));
        let mut speed_mps = route.speed_mps;
        for waypoint in &route.waypoints {
            let leg_mps = waypoint.speed_mps.unwrap_or(route.speed_mps);
            if std::mem::replace(&mut speed_mps, leg_mps) != leg_mps {
                items.push(set_speed(leg_mps));
            }
            items.push(Item::fly(command::WAYPOINT, above_home(waypoint.at, waypoint.height_m)));
        }
        items.push(Item::fly(command::LAND, above_home(last.at, last.height_m.min(0.0))));
        let amsl_m = first.amsl_m.map(|amsl_m| amsl_m - first.height_m);
        let home = Some(Home { at: first.at, amsl_m });
        Self { home, items, airframe: Some(Airframe::Rotor), ..Self::default() }
    }

    /// The slowest and the fastest speed that the items set, in metres a second.
    pub fn speed_range_mps(&self) -> Option<(f64, f64)> {
        self.items
            .iter()
            .filter(|item| item.command == command::CHANGE_SPEED && item.params[0] < 2.0)
            .map(|item| (item.params[1], item.params[1]))
            .filter(|&(mps, _)| mps > 0.0)
            .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
    }

    /// Home as item 0 of a list for ArduPilot: zeros where it is not known.
    pub fn home_item(&self) -> Item {
        let (at, amsl_m) =
            self.home.map_or((Coord::default(), None), |home| (home.at, home.amsl_m));
        Item::at(command::WAYPOINT, Fix { at, altitude: Altitude::AboveSea(amsl_m.unwrap_or(0.0)) })
    }

    /// The rally points as MAVLink items.
    pub fn rally_items(&self) -> Vec<Item> {
        self.rally.iter().map(|fix| Item::at(command::RALLY_POINT, *fix)).collect()
    }
}
