//! DJI's WPML and Litchi's CSV. Both are lists of waypoints for a rotor, with no home and no fence.

mod drone;
mod flatten;
mod litchi;
#[cfg(test)]
mod tests;
mod wpml;
mod wpml_writer;

use std::collections::BTreeSet;

pub use drone::{Drone, UnknownDrone};
pub(super) use flatten::{Written, write};
pub(super) use litchi::parse as parse_litchi;
use wideberth_core::{
    Action, Airframe, Autopilot, Camera, Conduct, Coord, Fix, FlightPlan, Home, SpeedKind, Step,
    Target, Vertical, Waypoint,
};
pub(super) use wpml::{parse as parse_wpml, unpack as unpack_wpml};

/// An aircraft that is told no height for its take-off rises this many metres.
const LEAST_TAKE_OFF_M: f64 = 1.2;

/// All that one file holds.
#[derive(Clone, Debug, Default)]
pub(super) struct Waylines {
    /// Each has a point at least.
    lines: Vec<Vec<Point>>,
    /// What follows the last, unless the file leaves that open.
    finish: Option<Finish>,
    /// The least height to which it climbs where it stands, in metres.
    take_off_m: f64,
    /// Whether it goes on to its first waypoint on a slope, and not level.
    slopes: bool,
    /// Its speed on the way there, in metres a second.
    transit_mps: Option<f64>,
    /// Where it was planned to take off.
    pad: Option<Coord>,
    conduct: Conduct,
    /// What it holds that no flight plan does, in words.
    pub extras: BTreeSet<&'static str>,
    kept: Kept,
}

/// What a file of the same format gets back.
#[derive(Clone, Debug, Default)]
enum Kept {
    #[default]
    Nothing,
    Wpml(Box<wpml::Kept>),
    Litchi(Vec<litchi::Cells>),
}

/// A waypoint, and what holds on the leg that leaves it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    fix: Fix,
    mps: Option<f64>,
    hold_s: f64,
    /// How far before it the turn begins, in metres.
    cut_m: f64,
    /// Whether the legs to and from it are curves.
    is_curved: bool,
    takes_photo: bool,
    /// The metres between photos.
    every_m: Option<f64>,
    /// Its place among all those of the file that it came from.
    origin: Option<usize>,
}

impl Point {
    fn at(fix: Fix) -> Self {
        let (mps, every_m, origin) = (None, None, None);
        Self {
            fix,
            mps,
            hold_s: 0.0,
            cut_m: 0.0,
            is_curved: false,
            takes_photo: false,
            every_m,
            origin,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Finish {
    Hover,
    Land,
    Return,
    FirstWaypoint,
}

impl Waylines {
    /// The flight plan. Each waypoint's origin is its place in the file.
    pub fn plan(&self) -> FlightPlan {
        let mut steps = Vec::new();
        self.add_steps(&mut steps);
        FlightPlan {
            home: Some(Home { at: self.pad.unwrap_or(self.lines[0][0].fix.at), amsl_m: None }),
            airframe: Some(Airframe::Rotor),
            autopilot: Some(Autopilot::Dji),
            steps,
            conduct: Conduct {
                is_home_assumed: true,
                is_finish_unknown: self.finish.is_none(),
                ..self.conduct
            },
            ..FlightPlan::default()
        }
    }

    /// Waylines may be flown one after the other, or each from home. A jump stands for that choice.
    fn add_steps(&self, steps: &mut Vec<Step>) {
        let mut jump = None;
        for (place, line) in self.lines.iter().enumerate() {
            let top = Target { at: None, vertical: Some(Vertical::AboveHome(self.take_off_m)) };
            steps.push(Action::TakeOff { to: top, transitions: false }.into());
            if let Some(index) = jump.take() {
                steps[index] = Step::from(Action::Jump { to: steps.len(), repeats: Some(1) });
            }
            steps.extend(self.transit_mps.map(|mps| set_speed(Some(mps)).into()));
            let is_below =
                matches!(line[0].fix.vertical, Vertical::AboveHome(it) if it < self.take_off_m);
            if !self.slopes || is_below {
                let level = Target { at: Some(line[0].fix.at), vertical: None };
                steps.push(Action::GoTo(Waypoint { to: level, ..Waypoint::default() }).into());
            }
            add_points(line, self.transit_mps, steps);
            let is_last = place + 1 == self.lines.len();
            if !is_last {
                jump = Some(steps.len());
                steps.push(Action::Passive.into());
            }
            steps.extend(match self.finish {
                Some(Finish::FirstWaypoint) => Some(Action::go_to(line[0].fix).into()),
                Some(Finish::Land) if is_last => Some(Action::Land(Target::default()).into()),
                Some(Finish::Return) if is_last => Some(Action::Return.into()),
                _ => None,
            });
            steps.extend((!is_last).then(|| Action::Return.into()));
        }
    }
}

fn add_points(line: &[Point], mut mps: Option<f64>, steps: &mut Vec<Step>) {
    let mut every_m = None;
    for (place, point) in line.iter().enumerate() {
        let is_last = place + 1 == line.len();
        let waypoint = Waypoint {
            to: point.fix.into(),
            hold_s: point.hold_s,
            acceptance_m: if place == 0 || is_last { 0.0 } else { point.cut_m },
            is_spline: place > 0 && (point.is_curved || line[place - 1].is_curved),
            ..Waypoint::default()
        };
        steps.push(Step { origin: point.origin, ..Action::GoTo(waypoint).into() });
        steps.extend(point.takes_photo.then(|| Action::Camera(Camera::Photo).into()));
        let next_m = point.every_m.filter(|_| !is_last);
        if std::mem::replace(&mut every_m, next_m) != next_m {
            steps.push(Action::Camera(next_m.map_or(Camera::Stop, Camera::Every)).into());
        }
        if !is_last && std::mem::replace(&mut mps, point.mps) != point.mps {
            steps.push(set_speed(point.mps).into());
        }
    }
}

fn set_speed(mps: Option<f64>) -> Action {
    Action::SetSpeed { kind: SpeedKind::Ground, mps }
}

/// `plan`, which came from such a file, for any autopilot that takes MAVLink items. Adds to `losses`.
pub(super) fn for_mavlink(plan: &FlightPlan, losses: &mut BTreeSet<String>) -> FlightPlan {
    let mut plan = FlightPlan { autopilot: None, ..plan.clone() };
    let Conduct { lost_link, return_height_m, .. } = std::mem::take(&mut plan.conduct);
    losses.extend(lost_link.map(|_| "the action on a lost link".into()));
    losses.extend(return_height_m.map(|_| "the return height".into()));
    let (home, mut here) = (plan.home.map(|home| home.at), None);
    for step in &mut plan.steps {
        match &mut step.action {
            Action::TakeOff { to, .. } => to.at = to.at.or(home),
            Action::Land(site) if site.at.is_none() => {
                *site = Target { at: here, vertical: Some(Vertical::AboveHome(0.0)) }
            }
            Action::GoTo(waypoint) => {
                losses.extend(
                    (waypoint.is_spline || waypoint.acceptance_m > 0.0).then(|| CURVES.into()),
                );
                (waypoint.is_spline, waypoint.acceptance_m, here) = (false, 0.0, waypoint.to.at);
            }
            _ => {}
        }
    }
    plan
}

const CURVES: &str = "curved turns";
