//! Missions as lists of MAVLink items, which ground stations store and autopilots take.

pub mod command;
mod decode;
mod encode;
mod fence;

pub use fence::{FenceError, fence_zone};
use wideberth_core::{Airframe, Autopilot, Coord, Fix, Home, Scan, Space, Vertical, Zone};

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
    /// The autopilot that the file was made for.
    pub autopilot: Option<Autopilot>,
    /// The speed that the file expects of a rotor, in metres a second.
    pub hover_mps: Option<f64>,
    /// The same for a wing.
    pub cruise_mps: Option<f64>,
}

/// A pattern that a ground station turns into items only as it sends them.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// A structure scan.
    Scan(Box<Scan>),
    /// One of this name, whose path cannot be known.
    Other(String),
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
    /// The pattern that it stands for, whose items the file does not store. The other fields are
    /// then unset.
    pub pattern: Option<Pattern>,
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
        let (frame, metres) = match fix.vertical {
            Vertical::AboveSea(metres) => (0, metres),
            Vertical::AboveHome(metres) => (3, metres),
            Vertical::AboveGround(metres) => (10, metres),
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

    /// The height or altitude, if the frame is one of latitude and longitude.
    pub fn vertical(&self) -> Option<Vertical> {
        let metres = self.params[6];
        match self.frame {
            0 | 5 => Some(Vertical::AboveSea(metres)),
            3 | 6 => Some(Vertical::AboveHome(metres)),
            10 | 11 => Some(Vertical::AboveGround(metres)),
            _ => None,
        }
    }

    /// The position and altitude, if both are set and in range.
    pub fn fix(&self) -> Option<Fix> {
        let at = self.position().filter(|at| Space::Geographic.holds(*at))?;
        let vertical = self.vertical().filter(|_| self.params[6].is_finite())?;
        Some(Fix { at, vertical })
    }
}

impl Mission {
    /// This mission with its positions and altitudes rounded as MAVLink carries them.
    pub(crate) fn as_carried(&self) -> Self {
        let mut carried = self.clone();
        carried.home =
            self.home.map(|home| Home { at: Space::Geographic.rounded(home.at), ..home });
        for item in carried.items.iter_mut().filter(|item| item.vertical().is_some()) {
            let at = Space::Geographic.rounded(Coord::new(item.params[5], item.params[4]));
            let metres = f64::from(item.params[6] as f32);
            item.params[4..].copy_from_slice(&[at.y, at.x, metres]);
        }
        carried
    }

    /// Home as item 0 of a list for ArduPilot: zeros where it is not known.
    pub fn home_item(&self) -> Item {
        let (at, amsl_m) =
            self.home.map_or((Coord::default(), None), |home| (home.at, home.amsl_m));
        Item::at(command::WAYPOINT, Fix { at, vertical: Vertical::AboveSea(amsl_m.unwrap_or(0.0)) })
    }

    /// The rally points as MAVLink items.
    pub fn rally_items(&self) -> Vec<Item> {
        self.rally.iter().map(|fix| Item::at(command::RALLY_POINT, *fix)).collect()
    }
}
