//! The flight plan: typed steps, free of any file format's numbers.
//!
//! Planners and repair make one, and each format encodes and decodes one. It says what the
//! aircraft is told. Where and when that can take it is the [`Envelope`](crate::Envelope).

mod conduct;

pub use conduct::{Conduct, LostLink};

use crate::envelope::Leg;
use crate::{Airframe, Autopilot, Coord, Space, Zone};

/// All that an aircraft is told to do.
///
/// Steps are numbered from 1 and home is 0, as ground stations show them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FlightPlan {
    /// What its positions mean.
    pub space: Space,
    /// The planned take-off point, if there is one.
    pub home: Option<Home>,
    /// The kind of aircraft that it was made for, if it says.
    pub airframe: Option<Airframe>,
    /// The autopilot that it was made for, if it says.
    pub autopilot: Option<Autopilot>,
    /// The speed to expect of a rotor until a step sets one, in metres a second.
    pub hover_mps: Option<f64>,
    /// The same for a wing.
    pub cruise_mps: Option<f64>,
    /// The steps in order, with surveys and landing patterns unfolded.
    pub steps: Vec<Step>,
    /// Its own inclusion and exclusion fences.
    pub fences: Vec<Zone>,
    /// Where the aircraft goes after it breaches a fence.
    pub fence_return: Option<Fix>,
    /// The points that may stand in for home on a return.
    pub rally: Vec<Fix>,
    /// What its file sets for the whole flight, or leaves open.
    pub conduct: Conduct,
}

impl FlightPlan {
    /// The file's number for step `number`, or for the next that came from the file, or else for its
    /// last. Without a file it is the step's own.
    pub fn item(&self, number: usize) -> usize {
        let next = self.steps.iter().skip(number.saturating_sub(1)).find_map(|step| step.origin);
        next.filter(|_| number > 0).map_or_else(|| self.item_before(number), |index| index + 1)
    }

    /// The file's number for step `number`, or for the last before it that came from the file.
    pub fn item_before(&self, number: usize) -> usize {
        match self.steps.iter().take(number).rev().find_map(|step| step.origin) {
            Some(index) => index + 1,
            None if self.steps.iter().any(|step| step.origin.is_some()) => 0,
            None => number,
        }
    }

    /// `leg` with the file's numbers.
    pub fn as_items(&self, leg: &Leg) -> Leg {
        let (from_step, to_step) = (self.item_before(leg.from_step), self.item(leg.to_step));
        // A DJI file's jumps only stand for going on with its next wayline.
        let jump = leg.jump.filter(|_| self.autopilot != Some(Autopilot::Dji));
        Leg { from_step, to_step, jump: jump.map(|number| self.item(number)), ..*leg }
    }
}

/// The take-off point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Home {
    /// Where.
    pub at: Coord,
    /// The ground's altitude there in metres, if it is known.
    pub amsl_m: Option<f64>,
}

/// One step of a [`FlightPlan`].
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What the aircraft does.
    pub action: Action,
    /// Whether the aircraft may wait for the pilot afterwards.
    pub pauses: bool,
    /// Its index in the file that it was decoded from, which keeps all that `action` leaves out.
    pub origin: Option<usize>,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, pauses: false, origin: None }
    }
}

/// What a [`Step`] makes the aircraft do.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Leave the ground.
    TakeOff {
        /// The height to climb to, and a position that only some autopilots then visit.
        to: Target,
        /// Whether a VTOL is told to go on as a wing.
        transitions: bool,
    },
    /// Fly to a waypoint.
    GoTo(Waypoint),
    /// Fly to a place, and hover or circle there.
    Loiter {
        /// The centre.
        at: Target,
        /// The radius, unless that is left to the autopilot.
        radius_m: Option<f64>,
        /// When it ends.
        until: Until,
    },
    /// Wait where it is.
    Wait {
        /// For how long; `None` if the clock or the pilot decides.
        seconds: Option<f64>,
        /// Whether every autopilot waits. ArduPilot flies on through a mere condition.
        is_certain: bool,
    },
    /// Fly laps round a structure, at several heights.
    Scan(Box<Scan>),
    /// Change a speed.
    SetSpeed {
        /// Which.
        kind: SpeedKind,
        /// To what, in metres a second; `None` restores the autopilot's own.
        mps: Option<f64>,
    },
    /// Make a VTOL fly on its wings, or hover.
    Transition {
        /// Whether it goes on as a wing.
        to_wing: bool,
    },
    /// Go on at another step.
    Jump {
        /// That step's index.
        to: usize,
        /// How often; `None` for every time.
        repeats: Option<u32>,
    },
    /// Marks a landing sequence or a way back, which a return may join.
    ReturnEntry,
    /// Return to launch.
    Return,
    /// Land. The target's height is that of the landing site.
    Land(Target),
    /// Take photos.
    Camera(Camera),
    /// Work a gimbal or another device, or only mark a place in the list.
    Passive,
    /// Something whose path cannot be known, and why not.
    Unknown(String),
}

impl Action {
    /// A plain waypoint at `fix`.
    pub fn go_to(fix: Fix) -> Self {
        Self::GoTo(Waypoint { to: fix.into(), ..Waypoint::default() })
    }

    /// Where it sends the aircraft, if it names a place.
    pub fn target(&self) -> Option<Target> {
        match *self {
            Self::TakeOff { to, .. }
            | Self::GoTo(Waypoint { to, .. })
            | Self::Loiter { at: to, .. }
            | Self::Land(to) => Some(to),
            _ => None,
        }
    }
}

/// What a camera is told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Camera {
    /// Take one photo.
    Photo,
    /// Take one now, and one after every so many metres.
    Every(f64),
    /// Take no more of those.
    Stop,
}

/// A place to fly to, and how to pass it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Waypoint {
    /// Where.
    pub to: Target,
    /// How long a rotor hovers there, in seconds.
    pub hold_s: f64,
    /// How far before it a wing or a DJI aircraft may turn, in metres; 0 leaves that to the autopilot.
    pub acceptance_m: f64,
    /// How far past it a wing flies before it turns, in metres.
    pub pass_by_m: f64,
    /// Whether a rotor flies to it on a spline.
    pub is_spline: bool,
}

/// What ends a loiter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Until {
    /// Only the pilot.
    Pilot,
    /// This many circles.
    Turns(f64),
    /// This many seconds.
    Seconds(f64),
    /// Reaching its height.
    Height,
}

/// The speeds that a step can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpeedKind {
    /// Through the air. A rotor holds it over the ground all the same.
    Air,
    /// Over the ground. A wing takes it as a least speed.
    Ground,
    /// Upward.
    Climb,
    /// Downward.
    Descent,
}

/// Laps round a structure.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// The corners of a lap. The scan begins and ends at the first or at the last.
    pub lap: Vec<Coord>,
    /// How many laps.
    pub laps: u32,
    /// The lowest and highest that a lap is flown, in metres above home.
    pub heights_m: (f64, f64),
    /// The height at which it begins and ends, in metres above home.
    pub entrance_m: f64,
}

/// A place as a step gives it. What is unset stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    /// Where.
    pub at: Option<Coord>,
    /// How high.
    pub vertical: Option<Vertical>,
}

impl Target {
    /// The place, if all of it is set.
    pub fn fix(self) -> Option<Fix> {
        Some(Fix { at: self.at?, vertical: self.vertical? })
    }
}

impl From<Fix> for Target {
    fn from(fix: Fix) -> Self {
        Self { at: Some(fix.at), vertical: Some(fix.vertical) }
    }
}

/// A position in the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fix {
    /// Where.
    pub at: Coord,
    /// How high.
    pub vertical: Vertical,
}

impl Fix {
    /// The position `height_m` above the take-off point, over `at`.
    pub const fn above_home(at: Coord, height_m: f64) -> Self {
        Self { at, vertical: Vertical::AboveHome(height_m) }
    }

    /// The waypoint over `at` at the altitude `amsl_m`, as a height above a home at `home_m`, in whole
    /// centimetres. It is never 0, which ArduPilot takes to mean "keep this height".
    pub fn at_altitude(at: Coord, amsl_m: f64, home_m: f64) -> Self {
        const LEAST_M: f64 = 0.05;
        let height_m = to_centimetre(amsl_m - home_m);
        Self::above_home(at, if height_m.abs() < LEAST_M { LEAST_M } else { height_m })
    }
}

/// `metres` as autopilots store a height.
pub fn to_centimetre(metres: f64) -> f64 {
    (metres * 100.0).round() / 100.0
}

/// An aircraft's height or altitude, with its reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vertical {
    /// Metres above the take-off point.
    AboveHome(f64),
    /// Metres above mean sea level.
    AboveSea(f64),
    /// Metres above the ground below.
    AboveGround(f64),
}

impl Vertical {
    /// The number, without its reference.
    pub const fn metres(self) -> f64 {
        let (Self::AboveHome(metres) | Self::AboveSea(metres) | Self::AboveGround(metres)) = self;
        metres
    }

    /// The one `share` of the way to `other`, to a centimetre, or this one if their references
    /// differ.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let metres = to_centimetre(self.metres() + (other.metres() - self.metres()) * share);
        match (self, other) {
            (Self::AboveHome(_), Self::AboveHome(_)) => Self::AboveHome(metres),
            (Self::AboveSea(_), Self::AboveSea(_)) => Self::AboveSea(metres),
            (Self::AboveGround(_), Self::AboveGround(_)) => Self::AboveGround(metres),
            _ => self,
        }
    }
}
