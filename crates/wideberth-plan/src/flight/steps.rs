//! The steps that make each airframe fly a line of waypoints.

use wideberth_core::terrain::TerrainError;
use wideberth_core::{
    Action, Airframe, Camera, Coord, Fix, FlightPlan, Home, Rules, Space, SpeedKind, Step, Until,
    Waypoint, to_centimetre,
};

use super::Planning;
use super::job::Draft;
use super::trip::Trip;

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
    trip: &'a Trip<'a>,
    /// The steps so far, if it has landed on the way.
    before: &'a [Step],
    /// Where it lands, and the ground's height there above home.
    site: Fix,
}

/// A waypoint, the seconds that the aircraft holds there, and what its camera then does.
type Held = (Fix, f64, Option<Camera>);

impl<'a> Skeleton<'a> {
    /// The flight from `home` that flies `trip` after the steps `before`.
    pub fn new(
        planning: &'a Planning<'a>,
        home: Coord,
        before: &'a [Step],
        trip: &'a Trip<'a>,
    ) -> Result<Self, TerrainError> {
        let (rules, space) = (planning.checker.rules(), planning.obstacles.space());
        let home = Home { at: home, amsl_m: rules.ground.as_ref().map(|_| trip.home_m) };
        let site = trip.stops[trip.stops.len() - 1];
        let site = Fix::above_home(site, to_centimetre(planning.ground_m(site)? - trip.home_m));
        Ok(Self { planning, rules, space, home, trip, before, site })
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
        let duties = self.trip.duties_at(draft.turnpoints.iter().map(|it| it.at));
        let turnpoints = draft.turnpoints.iter().zip(duties).map(|(it, duty)| {
            let amsl_m = it.amsl_m.unwrap_or_else(|| reach(it.at));
            (
                Fix::at_altitude(it.at, amsl_m, self.home_m()),
                it.hold_s + duty.hold_s.ceil(),
                duty.camera,
            )
        });
        turnpoints.collect()
    }

    /// The plan that flies `draft`.
    pub fn plan(&self, draft: &Draft) -> FlightPlan {
        let (airframe, speed_mps) = (self.planning.airframe, self.rules.vehicle.speed_mps);
        let waypoints = self.waypoints(draft);
        let top = Fix { at: self.trip.stops[0], ..waypoints[0].0 };

        let mut steps = Vec::with_capacity(waypoints.len() + 5);
        steps.extend_from_slice(self.before);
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
        for &(fix, hold_s, camera) in waypoints {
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
            camera.map(Action::Camera).into_iter().for_each(&mut *push);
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
        let braking = waypoints.iter().rposition(|(fix, ..)| Some(fix.at) == braking_at);
        for (index, &(fix, hold_s, camera)) in waypoints.iter().enumerate() {
            if hold_s > 0.0 {
                push(Action::Loiter {
                    at: fix.into(),
                    radius_m: None,
                    until: Until::Seconds(hold_s),
                });
            } else if index > 0 || fix.at != self.trip.stops[0] {
                push(Action::go_to(fix));
            }
            camera.map(Action::Camera).into_iter().for_each(&mut *push);
            if Some(index) == braking {
                push(Action::Transition { to_wing: false });
            }
        }
    }
}
