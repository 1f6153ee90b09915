//! The steps that make each airframe fly a line of waypoints.

use wideberth_core::terrain::TerrainError;
use wideberth_core::{Action, Airframe, Coord, Fix, FlightPlan, Home, Rules, Space, SpeedKind};

use super::runway::Runways;
use super::{Mark, Planning};

/// The slowest that a rotor is told to fly, in metres a second.
const SLOWEST_MPS: f64 = 0.1;
/// The share of its rates that a wing is asked for, which leaves room for rounding.
pub(super) const RATE_SHARE: f64 = 0.99;
/// A VTOL's speed on its rotors, as ground stations assume it, in metres a second.
const VTOL_HOVER_MPS: f64 = 5.0;

/// All of a flight but its waypoints.
pub(super) struct Skeleton<'a> {
    planning: &'a Planning<'a>,
    rules: &'a Rules,
    space: Space,
    home: Home,
    runways: &'a Runways,
    /// Where a VTOL begins to slow to a hover.
    braking_at: Option<Coord>,
}

impl<'a> Skeleton<'a> {
    pub fn new(
        planning: &'a Planning<'a>,
        home: Coord,
        runways: &'a Runways,
        braking_at: Option<Coord>,
    ) -> Result<Self, TerrainError> {
        let (rules, space) = (planning.checker.rules(), planning.obstacles.space());
        let amsl_m = rules.ground.as_ref().map(|ground| ground.height(home)).transpose()?;
        Ok(Self { planning, rules, space, home: Home { at: home, amsl_m }, runways, braking_at })
    }

    fn home_m(&self) -> f64 {
        self.home.amsl_m.unwrap_or(0.0)
    }

    /// The greatest altitudes of the first and the last waypoint, in metres.
    pub fn end_ceilings_m(&self) -> [f64; 2] {
        let first_m = self.runways.climb_out.map(|climb_out| self.home_m() + climb_out.height_m);
        [first_m, self.runways.approach.map(|it| it.top_amsl_m)]
            .map(|it| it.unwrap_or(f64::INFINITY))
    }

    /// `marks` with altitudes: at the cruise height, as soon as a wing can be.
    pub fn level(&self, marks: &[Mark]) -> Vec<(Coord, f64)> {
        let cruise_m = self.home_m() + self.planning.cruise.height_m;
        let mut last = (marks[0].at, cruise_m.min(self.end_ceilings_m()[0]));
        let mut reach = |at: Coord| {
            if last.1 < cruise_m {
                let climb_m = self.rules.vehicle.climb_mps
                    * RATE_SHARE
                    * self.rules.cruise_s(self.space, last.0, at);
                last = (at, cruise_m.min(last.1 + climb_m));
            }
            (at, last.1)
        };
        marks.iter().map(|mark| reach(mark.at)).collect()
    }

    /// The plan that flies through `waypoints`, each a position with its altitude.
    pub fn plan(&self, waypoints: &[(Coord, f64)]) -> Result<FlightPlan, TerrainError> {
        let (airframe, speed_mps) = (self.planning.airframe, self.rules.vehicle.speed_mps);
        let goal = self.runways.approach.map_or(waypoints[waypoints.len() - 1].0, |it| it.site);
        let site_m = self.rules.ground.as_ref().map_or(Ok(0.0), |ground| ground.height(goal))?;
        let top = self.fix((self.home.at, waypoints[0].1));

        let mut steps = Vec::with_capacity(waypoints.len() + 5);
        let mut push = |action: Action| steps.push(action.into());
        push(Action::TakeOff { to: top.into(), transitions: airframe == Airframe::Vtol });
        if airframe == Airframe::Rotor {
            self.on_rotors(waypoints, &mut push);
        } else {
            self.on_wings(waypoints, &mut push);
        }
        push(Action::Land(
            Fix::above_home(goal, ((site_m - self.home_m()) * 100.0).round() / 100.0).into(),
        ));
        Ok(FlightPlan {
            space: self.space,
            home: Some(self.home),
            airframe: Some(airframe),
            hover_mps: Some(if airframe == Airframe::Vtol { VTOL_HOVER_MPS } else { speed_mps }),
            cruise_mps: Some(speed_mps),
            steps,
            ..FlightPlan::default()
        })
    }

    fn fix(&self, (at, amsl_m): (Coord, f64)) -> Fix {
        Fix::at_altitude(at, amsl_m, self.home_m())
    }

    /// A rotor holds its speed over the ground, so each leg sets what the wind and its slope allow.
    fn on_rotors(&self, waypoints: &[(Coord, f64)], push: &mut impl FnMut(Action)) {
        let Rules { vehicle, wind, .. } = self.rules;
        let set_speed = |mps| Action::SetSpeed { kind: SpeedKind::Ground, mps: Some(mps) };
        let (mut last, mut set_mps) = (self.fix(waypoints[0]), vehicle.speed_mps);
        push(set_speed(set_mps));
        for fix in waypoints.iter().map(|&waypoint| self.fix(waypoint)) {
            let mut mps = wind.ground_speed_mps(vehicle.speed_mps, self.space, last.at, fix.at);
            let rise_m = fix.vertical.metres() - last.vertical.metres();
            if rise_m != 0.0 {
                mps = mps.min(self.space.distance(last.at, fix.at) / vehicle.climb_time_s(rise_m));
            }
            if mps != vehicle.speed_mps {
                mps = ((mps * 100.0 + 1e-6).floor() / 100.0).max(SLOWEST_MPS);
            }
            if std::mem::replace(&mut set_mps, mps) != mps {
                push(set_speed(mps));
            }
            push(Action::go_to(fix));
            last = fix;
        }
    }

    /// A wing gets no waypoint over home, which it would have to turn back for.
    fn on_wings(&self, waypoints: &[(Coord, f64)], push: &mut impl FnMut(Action)) {
        let is_vtol = self.planning.airframe == Airframe::Vtol;
        if is_vtol {
            push(Action::Transition { to_wing: true });
        }
        push(Action::SetSpeed { kind: SpeedKind::Air, mps: Some(self.rules.vehicle.speed_mps) });
        let braking = waypoints.iter().rposition(|waypoint| Some(waypoint.0) == self.braking_at);
        for (index, &waypoint) in waypoints.iter().enumerate() {
            if index > 0 || waypoint.0 != self.home.at {
                push(Action::go_to(self.fix(waypoint)));
            }
            if Some(index) == braking {
                push(Action::Transition { to_wing: false });
            }
        }
    }
}
