//! The envelope: where and when an aircraft can be while it flies a plan. Only this derives times.
//!
//! The plan is walked as a program ([`walk`]). Each step flies one or more [`Leg`]s ([`flyer`]),
//! which take a range of times ([`pace`]) and fill some [`Sweep`]s ([`path`], [`wing`], [`spline`]).
//! Where autopilots or their settings differ, it holds every way. What an autopilot fails to follow
//! of its own path, a few metres, is left to the margins.

mod aircraft;
mod cruise;
mod flyer;
mod habits;
mod homing;
mod loiter;
mod pace;
mod path;
mod recorder;
mod runway;
mod spline;
#[cfg(test)]
mod tests;
mod walk;
mod wing;
mod winged;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

pub(crate) use habits::WING_RALLY_M;
pub use habits::{LEVEL_STEP_M, LONGEST_LEG_M, LOW_CLIMB_M, TRUE_AIRSPEED_PER_M};
pub(crate) use homing::Homing;
pub use pace::{Elapsed, corner_s};
pub use path::is_flown_straight;
pub use wing::{Turning, braking_m, climb_out_m, settling_m};

use crate::terrain::TerrainError;
use crate::{Airframe, Coord, Fix, FlightPlan, Ground, Rules, Space, Vertical};
use flyer::Flyer;

/// Where and when an aircraft can be.
///
/// ```
/// use wideberth_core::{Action, Airframe, Coord, Envelope, Fix, FlightPlan, Home, Rules, Space};
///
/// let (start, goal) = (Coord::new(0.0, 0.0), Coord::new(400.0, 0.0));
/// let steps = [Action::go_to(Fix::above_home(goal, 10.0)), Action::Land(Default::default())];
/// let plan = FlightPlan {
///     space: Space::Planar,
///     home: Some(Home { at: start, amsl_m: None }),
///     airframe: Some(Airframe::Rotor),
///     steps: steps.map(Into::into).to_vec(),
///     ..FlightPlan::default()
/// };
/// // 8 s to take off, 48 s for 400 m at 10 m/s, and 20 s to land.
/// assert_eq!(Envelope::of(&plan, &Rules::default())?.duration_s, Some(76.0));
/// # Ok::<(), wideberth_core::terrain::TerrainError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Envelope {
    /// What its positions mean.
    pub space: Space,
    /// The take-off point, if the plan tells.
    pub home: Option<Coord>,
    /// The airframe, if the plan or the rules tell.
    pub airframe: Option<Airframe>,
    /// The ground that heights are measured from: the rules', or else level through home.
    pub ground: Ground,
    /// Home's altitude on that ground, in metres.
    pub datum_m: f64,
    /// Whether altitudes are known, by the rules' ground or by home's altitude.
    pub knows_altitudes: bool,
    /// Every leg that may be flown, in the order of the steps that they lead to.
    pub legs: Vec<Leg>,
    /// The space that the legs fill, in their order.
    pub sweeps: Vec<Sweep>,
    /// The expected time from take-off to landing in seconds, unless the flight has no end.
    pub duration_s: Option<f64>,
    /// The longest that the plan's own steps take in seconds; infinite if they never end.
    pub longest_s: f64,
    /// The steps whose path cannot be known, so that no check can pass them.
    pub unfollowed: Vec<Unfollowed>,
    /// What had to be assumed.
    pub assumptions: Vec<Assumption>,
}

/// One move of the aircraft, as a ground station draws it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// Why it is flown.
    pub kind: LegKind,
    /// The number of the step at whose position it begins; 0 is home.
    pub from_step: usize,
    /// The number of the step that makes the aircraft fly it.
    pub to_step: usize,
    /// The number of the jump that leads to it, if any.
    pub jump: Option<usize>,
    /// Where it begins.
    pub from: Fix,
    /// Where it ends.
    pub to: Fix,
    /// Its length over the ground, in metres.
    pub length_m: f64,
    /// How far from `from` the aircraft can be as it begins, in metres.
    pub spread_m: f64,
    /// Where the leg before it began, unless the aircraft stops between the two.
    pub came_from: Option<Coord>,
    /// When it begins, over all the times that it is flown.
    pub start: Elapsed,
    /// When it ends.
    pub end: Elapsed,
    /// Whether it is part of the expected flight, and not only of another way to fly the plan.
    pub is_expected: bool,
    /// A climb in metres a second that it asks of a wing which cannot; negative for a descent.
    pub excess_climb_mps: Option<f64>,
}

/// A corner of the expected flight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoutePoint {
    /// Where.
    pub at: Coord,
    /// How high, as its step says.
    pub vertical: Vertical,
    /// Metres above the take-off point.
    pub height_m: f64,
    /// Metres above mean sea level, if altitudes are known.
    pub amsl_m: Option<f64>,
    /// The number of the step that leads there.
    pub step: usize,
    /// Seconds from the first point, at steady speeds and without waits.
    pub time_s: f64,
}

/// Why a leg is flown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LegKind {
    /// Up from the ground, vertically or on a slope.
    TakeOff,
    /// To a step's position.
    Cruise,
    /// Waiting at a step's position, or circling it.
    Loiter,
    /// Back to home.
    Return,
    /// To the nearest rally point, in place of home.
    Rally,
    /// Down to the ground, vertically or on a slope.
    Landing,
}

impl Leg {
    /// A few words that find the leg in a ground station, such as `item 3 to item 5`.
    pub fn label(&self) -> String {
        let from = match self.from_step {
            0 => "home".into(),
            number => format!("item {number}"),
        };
        let to = self.to_step;
        let label = match self.kind {
            LegKind::TakeOff => format!("take-off, item {to}"),
            LegKind::Cruise => format!("{from} to item {to}"),
            LegKind::Loiter => format!("loiter, item {to}"),
            LegKind::Return => format!("return from {from} to home"),
            LegKind::Rally => format!("return from {from} to a rally point"),
            LegKind::Landing => format!("landing, item {to}"),
        };
        match self.jump {
            Some(jump) => format!("{label}, by the jump at item {jump}"),
            None => label,
        }
    }
}

/// An upright cylinder that moves along a straight line, and holds the aircraft.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    /// The index of its leg.
    pub leg: usize,
    /// Where its axis begins.
    pub from: Coord,
    /// Where its axis ends.
    pub to: Coord,
    /// Its radius, in metres.
    pub spread_m: f64,
    /// Its bottom at each end, in metres.
    pub lows_m: [f64; 2],
    /// Its top at each end.
    pub highs_m: [f64; 2],
    /// Whether those are heights above the ground, which it follows. Otherwise they are altitudes.
    pub follows_ground: bool,
    /// How much higher the ground is taken to be, where home's altitude contradicts it, in metres.
    pub ground_shift_m: f64,
    /// What it has to keep from the ground.
    pub clearance: Clearance,
    /// The least share of its leg's time that has passed at each end.
    pub early: [f64; 2],
    /// The greatest.
    pub late: [f64; 2],
}

/// What a [`Sweep`] has to keep from the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clearance {
    /// The rules' band of heights, as in cruise.
    Band,
    /// It need only stay above it, as on a climb-out or a glide slope.
    Ground,
    /// Nothing, as it leaves or meets the ground here.
    Touches,
}

/// A step whose path cannot be known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Unfollowed {
    /// The step's number; 0 stands for the whole plan.
    pub item: usize,
    /// Why.
    pub reason: String,
}

impl fmt::Display for Unfollowed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.item {
            0 => f.write_str(&self.reason),
            number => write!(f, "item {number}: {}", self.reason),
        }
    }
}

/// What an envelope takes for granted, where neither the plan nor the rules tell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assumption {
    /// A wing may be launched on any heading, and so needs this many metres all round.
    AnyLaunchHeading(f64),
    /// A wing turns on this radius in metres.
    TurnRadius(f64),
    /// A loiter without a radius, or a wing's wait, circles this many metres out.
    LoiterRadius(f64),
    /// A return is flown as the autopilots' default settings have it.
    DefaultReturn,
    /// The plan ends in the air, where a rotor hovers and a wing returns.
    EndsInAir,
    /// A wait or a loop without an end lasts this many seconds.
    OpenEnded(f64),
    /// A landing is too steep for the wing, which touches down this many metres past it.
    LandsLong(f64),
    /// Home's altitude is the first, the ground there is at the second, and either may be right.
    HomeAltitude(f64, f64),
}

impl Envelope {
    /// The envelope of `plan` for the aircraft, wind and ground of `rules`.
    pub fn of(plan: &FlightPlan, rules: &Rules) -> Result<Self, TerrainError> {
        let plan = plan.explicit(rules)?;
        let mut flyer = Flyer::new(&plan, rules)?;
        let mut unfollowed = BTreeMap::new();
        walk::walk(&mut flyer, &mut unfollowed)?;
        if flyer.doubt_home() {
            walk::walk(&mut flyer, &mut unfollowed)?;
        }
        Ok(flyer.finish(unfollowed))
    }

    /// The envelope of `leg` alone, which is one of `plan`'s, if it is flown by way of `through`.
    pub fn of_detour(
        plan: &FlightPlan,
        rules: &Rules,
        leg: &Leg,
        through: &[Fix],
    ) -> Result<Self, TerrainError> {
        let mut flyer = Flyer::new(plan, rules)?;
        flyer.fly_detour(leg, through)?;
        Ok(flyer.finish(BTreeMap::new()))
    }

    /// The altitude of `fix` on this flight's ground, in metres.
    pub fn amsl_m(&self, fix: Fix) -> f64 {
        self.datum_m + self.route_point(fix, 0, 0.0).height_m
    }

    /// The aircraft just at the end of `leg`, as an envelope of its own.
    pub fn end_of(&self, leg: &Leg) -> Self {
        let amsl_m = self.amsl_m(leg.to);
        let point = Sweep::column(leg.to.at, 0.0, (amsl_m, amsl_m));
        Self {
            ground: self.ground.clone(),
            legs: vec![Leg { from: leg.to, start: leg.end, excess_climb_mps: None, ..*leg }],
            sweeps: vec![Sweep { clearance: Clearance::Touches, ..point }],
            longest_s: 0.0,
            unfollowed: Vec::new(),
            assumptions: Vec::new(),
            ..*self
        }
    }

    /// The legs of the expected flight that move the aircraft from place to place, each once.
    pub fn route(&self) -> impl Iterator<Item = &Leg> + Clone {
        let moves = |leg: &Leg| leg.kind == LegKind::Cruise || leg.length_m > 0.0;
        self.legs.iter().filter(move |leg| leg.is_expected && leg.jump.is_none() && moves(leg))
    }

    /// The legs of the expected flight, each once and with its index.
    pub fn flown(&self) -> impl Iterator<Item = (usize, &Leg)> + Clone {
        self.legs.iter().enumerate().filter(|(_, leg)| leg.is_expected)
    }

    /// The positions of [`Self::flown`] between two distances along it, in metres.
    pub fn stretch(&self, from_m: f64, to_m: f64) -> Vec<Coord> {
        let (mut start_m, mut line) = (0.0, Vec::new());
        for (_, leg) in self.flown() {
            if start_m <= to_m && start_m + leg.length_m >= from_m {
                let share =
                    |along_m: f64| ((along_m - start_m) / leg.length_m.max(1e-9)).clamp(0.0, 1.0);
                line.extend(
                    [from_m, to_m].map(|it| self.space.along(leg.from.at, leg.to.at, share(it))),
                );
            }
            start_m += leg.length_m;
        }
        line
    }

    /// The length of [`Self::route`] over the ground, in metres.
    pub fn length_m(&self) -> f64 {
        self.route().fold(0.0, |sum, leg| sum + leg.length_m)
    }

    /// The points of [`Self::route`], from the top of the take-off. There are at least two, unless
    /// nothing is flown.
    pub fn route_points(&self) -> Vec<RoutePoint> {
        let Some(first) = self.legs.iter().find(|leg| leg.is_expected) else { return Vec::new() };
        let fix = match first.kind {
            LegKind::TakeOff => Fix { at: first.from.at, ..first.to },
            _ => first.from,
        };
        let mut points = vec![self.route_point(fix, first.to_step, 0.0)];
        points.extend(
            self.route().map(|leg| self.route_point(leg.to, leg.to_step, leg.end.steady_s)),
        );
        if let [only] = points[..] {
            points.push(only);
        }
        points
    }

    fn route_point(&self, Fix { at, vertical }: Fix, step: usize, time_s: f64) -> RoutePoint {
        let height_m = match vertical {
            Vertical::AboveHome(height_m) => height_m,
            Vertical::AboveSea(amsl_m) => amsl_m - self.datum_m,
            // The ground there was read when the leg was flown.
            Vertical::AboveGround(height_m) => {
                height_m + self.ground.height(at).map_or(0.0, |amsl_m| amsl_m - self.datum_m)
            }
        };
        let amsl_m = self.knows_altitudes.then_some(self.datum_m + height_m);
        RoutePoint { at, vertical, height_m, amsl_m, step, time_s }
    }

    /// The earliest and latest time between two shares of `sweep`, in seconds from the start.
    pub fn times_s(&self, sweep: &Sweep, from: f64, to: f64) -> (f64, f64) {
        let Leg { start, end, .. } = &self.legs[sweep.leg];
        let early = lerp([start.earliest_s, end.earliest_s], lerp(sweep.early, from));
        (early, lerp([start.latest_s, end.latest_s], lerp(sweep.late, to)))
    }
}

/// The value `share` of the way from the first to the second.
pub(crate) fn lerp([first, second]: [f64; 2], share: f64) -> f64 {
    first + (second - first) * share
}
