//! The steps that make each airframe fly a line of waypoints.

use wideberth_core::terrain::TerrainError;
use wideberth_core::{
    Action, Airframe, Coord, Fix, FlightPlan, Home, Rules, Space, SpeedKind, Until, Waypoint,
    to_centimetre,
};

use super::Planning;
use super::job::Draft;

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
    /// Where it lands, and the ground's height there above home.
    site: Fix,
}

/// A waypoint, and the seconds that the aircraft holds there.
type Held = (Fix, f64);

impl<'a> Skeleton<'a> {
    pub fn new(planning: &'a Planning<'a>, home: Coord, site: Coord) -> Result<Self, TerrainError> {
        let (rules, space) = (planning.checker.rules(), planning.obstacles.space());
        let ground_m = |at| rules.ground.as_ref().map(|ground| ground.height(at)).transpose();
        let home = Home { at: home, amsl_m: ground_m(home)? };
        let above_home_m =
            ground_m(site)?.zip(home.amsl_m).map_or(0.0, |(site_m, home_m)| site_m - home_m);
        Ok(Self {
            planning,
            rules,
            space,
            home,
            site: Fix::above_home(site, to_centimetre(above_home_m)),
        })
    }

    fn home_m(&self) -> f64 {
        self.home.amsl_m.unwrap_or(0.0)
    }

    /// The waypoints of `draft`. Those with no altitude are at the cruise height, as soon as a wing
    /// can be.
    fn waypoints(&self, draft: &Draft) -> Vec<Held> {
        let cruise_m = self.home_m() + self.planning.cruise.height_m;
        let mut last = (draft.way.start.at, cruise_m.min(draft.way.start.altitudes_m[1]));
        let mut reach = |at: Coord| {
            if last.1 < cruise_m {
                let climb_m = self.rules.vehicle.climb_mps
                    * RATE_SHARE
                    * self.rules.cruise_s(self.space, last.0, at);
                last = (at, cruise_m.min(last.1 + climb_m));
            }
            last.1
        };
        let turnpoints = draft.turnpoints.iter().map(|it| {
            let amsl_m = it.amsl_m.unwrap_or_else(|| reach(it.at));
            (Fix::at_altitude(it.at, amsl_m, self.home_m()), it.hold_s)
        });
        turnpoints.collect()
    }

    /// The plan that flies `draft`.
    pub fn plan(&self, draft: &Draft) -> FlightPlan {
        let (airframe, speed_mps) = (self.planning.airframe, self.rules.vehicle.speed_mps);
        let waypoints = self.waypoints(draft);
        let top = Fix { at: self.home.at, ..waypoints[0].0 };

        let mut steps = Vec::with_capacity(waypoints.len() + 5);
        let mut push = |action: Action| steps.push(action.into());
        push(Action::TakeOff { to: top.into(), transitions: airframe == Airframe::Vtol });
        if airframe == Airframe::Rotor {
            self.on_rotors(&waypoints, &mut push);
        } else {
            self.on_wings(&waypoints, draft.braking_at, &mut push);
        }
        push(Action::Land(self.site.into()));
        FlightPlan {
            space: self.space,
            home: Some(self.home),
            airframe: Some(airframe),
            hover_mps: Some(if airframe == Airframe::Vtol { VTOL_HOVER_MPS } else { speed_mps }),
            cruise_mps: Some(speed_mps),
            steps,
            ..FlightPlan::default()
        }
    }

    /// A rotor holds its speed over the ground, so each leg sets what the wind and its slope allow.
    fn on_rotors(&self, waypoints: &[Held], push: &mut impl FnMut(Action)) {
        let Rules { vehicle, wind, .. } = self.rules;
        let set_speed = |mps| Action::SetSpeed { kind: SpeedKind::Ground, mps: Some(mps) };
        let (mut last, mut set_mps) = (waypoints[0].0, vehicle.speed_mps);
        push(set_speed(set_mps));
        for &(fix, hold_s) in waypoints {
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
            push(Action::GoTo(Waypoint { to: fix.into(), hold_s, ..Waypoint::default() }));
            last = fix;
        }
    }

    /// A wing gets no waypoint over home, which it would have to turn back for.
    fn on_wings(
        &self,
        waypoints: &[Held],
        braking_at: Option<Coord>,
        push: &mut impl FnMut(Action),
    ) {
        let is_vtol = self.planning.airframe == Airframe::Vtol;
        if is_vtol {
            push(Action::Transition { to_wing: true });
        }
        push(Action::SetSpeed { kind: SpeedKind::Air, mps: Some(self.rules.vehicle.speed_mps) });
        let braking = waypoints.iter().rposition(|(fix, _)| Some(fix.at) == braking_at);
        for (index, &(fix, hold_s)) in waypoints.iter().enumerate() {
            if hold_s > 0.0 {
                push(Action::Loiter {
                    at: fix.into(),
                    radius_m: None,
                    until: Until::Seconds(hold_s),
                });
            } else if index > 0 || fix.at != self.home.at {
                push(Action::go_to(fix));
            }
            if Some(index) == braking {
                push(Action::Transition { to_wing: false });
            }
        }
    }
}
