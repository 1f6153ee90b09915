//! Leaving the ground and coming back to it, and a VTOL's transitions.

use super::aircraft::{Aircraft, Arrival, Branch, Mode};
use super::cruise::Course;
use super::flyer::{Flyer, Halt};
use super::habits::*;
use super::recorder::Move;
use super::{Assumption, Clearance, Elapsed, LegKind, Sweep, path, wing};
use crate::terrain::TerrainError;
use crate::{Airframe, Autopilot, Coord, Fix, Target, Vertical, Waypoint};

impl Flyer<'_> {
    pub fn take_off(
        &mut self,
        branch: &mut Branch,
        number: usize,
        target: Target,
        transitions: bool,
    ) -> Result<(), Halt> {
        let to = self.resolve(&mut branch.aircraft, number, target)?;
        let site = branch.aircraft.fix.at;
        let (ardupilot, px4) = (self.may_be(Autopilot::ArduPilot), self.may_be(Autopilot::Px4));
        // Unless it is told to transition, a PX4 VTOL goes on hovering.
        let px4_mode = match self.airframe {
            Some(Airframe::Vtol) if !transitions => Mode::Hovering,
            _ => self.cruise_mode(),
        };
        let climb = |flyer: &mut Self, branch: &mut Branch, mode| match branch.aircraft.mode {
            Mode::Landed => flyer.lift_off(branch, number, to.vertical, mode),
            _ => flyer.fly(
                branch,
                LegKind::Cruise,
                number,
                Fix { at: site, ..to },
                &Waypoint::default(),
            ),
        };
        let is_at_site = site == to.at || self.space.distance(site, to.at) < SAME_PLACE_M;
        if is_at_site && px4_mode == self.cruise_mode() {
            return Ok(climb(self, branch, px4_mode)?);
        }
        // ArduPilot climbs where it stands and ignores the position. Ground stations draw a leg to
        // it all the same, so that is always covered.
        let mut visiting = if ardupilot { self.other_way(branch) } else { *branch };
        climb(self, &mut visiting, if px4 { px4_mode } else { self.cruise_mode() })?;
        visiting.aircraft.step = branch.aircraft.step;
        self.fly(&mut visiting, LegKind::Cruise, number, to, &Waypoint::default())?;
        if ardupilot {
            let from_step = branch.aircraft.step;
            climb(self, branch, self.cruise_mode())?;
            branch.aircraft.step = from_step;
            self.forks.push(visiting);
        } else {
            *branch = visiting;
        }
        Ok(())
    }

    /// Climbs from the ground to `vertical`, and goes on in `mode`.
    pub fn lift_off(
        &mut self,
        branch: &mut Branch,
        number: usize,
        vertical: Vertical,
        mode: Mode,
    ) -> Result<(), TerrainError> {
        let (aircraft, pace) = (branch.aircraft, self.pace());
        let site = aircraft.fix.at;
        let mut top = Fix { at: site, vertical };
        let altitudes_m = [aircraft.amsl_m, self.amsl_m(top)?];
        let time = pace.lift_off(aircraft.speeds, altitudes_m[1] - altitudes_m[0]);
        if self.airframe != Some(Airframe::Wing) {
            let line = Sweep::line(site, site, altitudes_m);
            self.recorder.sweeps.push(Sweep { clearance: Clearance::Touches, ..line });
            self.recorder.record(branch, Move::in_place(LegKind::TakeOff, number, top, time));
            let hovering =
                Aircraft { mode: Mode::Hovering, ..aircraft.settled(number, top, altitudes_m[1]) };
            branch.aircraft = Aircraft { is_departing: true, ..hovering };
            self.transition(branch, number, mode == Mode::Winged);
            return Ok(());
        }
        let (airspeed_mps, sweeps) =
            (pace.airspeed(aircraft.speeds).fastest, &mut self.recorder.sweeps);
        let (end, mut spread_m) =
            wing::climb_out(self.space, self.rules, airspeed_mps, site, altitudes_m, sweeps);
        let mut arrival = None;
        if self.rules.launch_heading_deg.is_some() {
            top.at = end;
            arrival =
                Some(Arrival { from: site, from_amsl_m: altitudes_m[1], ..Arrival::default() });
        } else {
            spread_m += self.space.distance(site, end);
            self.assume(Assumption::AnyLaunchHeading(spread_m));
        }
        let length_m = self.space.distance(site, top.at);
        let time = Elapsed { steady_s: if length_m > 0.0 { time.expected_s } else { 0.0 }, ..time };
        self.recorder.record(
            branch,
            Move { length_m, ..Move::in_place(LegKind::TakeOff, number, top, time) },
        );
        branch.aircraft = Aircraft {
            mode: Mode::Winged,
            spread_m,
            lag_m: [0.0, CLIMB_OVERSHOOT_S * self.rules.vehicle.climb_mps],
            arrival,
            is_departing: true,
            ..aircraft.settled(number, top, altitudes_m[1])
        };
        Ok(())
    }

    /// Makes a VTOL change between rotors and wings. Other airframes ignore it.
    pub fn transition(&mut self, branch: &mut Branch, number: usize, to_wing: bool) {
        let (aircraft, pace) = (branch.aircraft, self.pace());
        let (from, to) =
            if to_wing { (Mode::Hovering, Mode::Winged) } else { (Mode::Winged, Mode::Hovering) };
        if self.airframe != Some(Airframe::Vtol) || aircraft.mode != from || !aircraft.is_placed {
            return;
        }
        let airspeed_mps = pace.airspeed(aircraft.speeds).fastest;
        let time = Elapsed::up_to(airspeed_mps / TRANSITION_MPS2 / 2.0);
        if to_wing {
            // It sets off on whatever heading it has, and turns while it speeds up.
            let spread_m = 2.0 * self.rules.vehicle.turn_radius_at(airspeed_mps);
            branch.aircraft = Aircraft {
                mode: to,
                spread_m: spread_m.max(aircraft.spread_m),
                arrival: None,
                ..aircraft
            };
            branch.clock = branch.clock + time;
            return;
        }
        let spread_m = self.brake(&aircraft, 0.0);
        self.recorder.record(branch, Move::in_place(LegKind::Loiter, number, aircraft.fix, time));
        branch.aircraft = Aircraft { mode: to, spread_m, ..aircraft };
    }

    /// Covers where a VTOL goes while it slows to a hover, if it began `begun_m` before its place.
    /// Gives how far from its line that can leave it.
    fn brake(&mut self, aircraft: &Aircraft, begun_m: f64) -> f64 {
        let (at, pace) = (aircraft.fix.at, self.pace());
        let column = Sweep::column(at, aircraft.spread_m, aircraft.altitudes_m());
        let Some(arrival) = aircraft.arrival else {
            self.recorder.sweeps.push(column);
            return aircraft.spread_m;
        };
        let speed_mps = pace.winged(aircraft.speeds, arrival.from, at, aircraft.amsl_m).expected;
        let to = self.past(arrival.from, at, (wing::braking_m(speed_mps) - begun_m).max(0.0));
        let spread_m = aircraft.spread_m + arrival.stray_m[0].max(arrival.stray_m[1]);
        self.recorder.sweeps.push(Sweep { to, spread_m, ..column });
        spread_m
    }

    /// The place `distance_m` past `to` on the line from `from`.
    fn past(&self, from: Coord, to: Coord, distance_m: f64) -> Coord {
        self.space.travel(to, self.space.bearing(to, from) + 180.0, distance_m)
    }

    pub fn land(&mut self, branch: &mut Branch, number: usize, site: Target) -> Result<(), Halt> {
        let here = Target { vertical: Some(Vertical::AboveGround(0.0)), ..site };
        let ground = self.resolve(&mut branch.aircraft, number, here)?;
        let site_m = self.ground_m(ground.at)?;
        match branch.aircraft.mode {
            Mode::Landed => {}
            Mode::Winged if self.airframe == Some(Airframe::Wing) => {
                let aim = Fix { vertical: site.vertical.unwrap_or(ground.vertical), ..ground };
                self.glide(branch, number, aim, site_m)?;
            }
            _ => {
                let (before, mut braking) = (branch.aircraft, Elapsed::default());
                if self.airframe.is_none() && before.fix.at != ground.at {
                    let first = self.recorder.sweeps.len();
                    let slope = Sweep::line(before.fix.at, ground.at, [before.amsl_m, site_m]);
                    path::cone(
                        self.space,
                        &slope,
                        [before.spread_m, 0.0],
                        &mut self.recorder.sweeps,
                    );
                    path::slope(self.space, site_m, first, &mut self.recorder.sweeps);
                }
                let above = Fix { at: ground.at, ..before.fix };
                self.fly(branch, LegKind::Cruise, number, above, &Waypoint::default())?;
                if branch.aircraft.mode == Mode::Winged {
                    self.brake(&branch.aircraft, self.space.distance(before.fix.at, ground.at));
                    let airspeed_mps = self.pace().airspeed(before.speeds).fastest;
                    braking = Elapsed::up_to(airspeed_mps / TRANSITION_MPS2);
                }
                self.descend(branch, number, ground.at, braking)?;
            }
        }
        self.settle_on_ground(branch, number, ground.at, site_m);
        Ok(())
    }

    /// Lands a rotor straight down onto `at`, after `delay`.
    pub fn descend(
        &mut self,
        branch: &mut Branch,
        number: usize,
        at: Coord,
        delay: Elapsed,
    ) -> Result<(), TerrainError> {
        let (aircraft, site_m) = (branch.aircraft, self.ground_m(at)?);
        let highest_m = aircraft.altitudes_m().1;
        let time_from = |amsl_m: f64| {
            self.pace().touch_down(
                aircraft.speeds,
                (amsl_m - site_m).max(0.0),
                self.datum_m - site_m,
            )
        };
        let time = delay
            + Elapsed { latest_s: time_from(highest_m).latest_s, ..time_from(aircraft.amsl_m) };
        let line = Sweep::line(at, at, [aircraft.amsl_m, site_m]);
        self.recorder.sweeps.push(Sweep {
            highs_m: [highest_m, site_m],
            clearance: Clearance::Touches,
            ..line
        });
        let ground = Fix { at, vertical: Vertical::AboveGround(0.0) };
        self.recorder.record(branch, Move::in_place(LegKind::Landing, number, ground, time));
        Ok(())
    }

    /// Lands a wing on the slope to `aim`, though the ground there is at `site_m`.
    fn glide(
        &mut self,
        branch: &mut Branch,
        number: usize,
        aim: Fix,
        site_m: f64,
    ) -> Result<(), TerrainError> {
        let (aircraft, aim_m) = (branch.aircraft, self.amsl_m(aim)?);
        let (from, (low_m, high_m)) = (aircraft.fix.at, aircraft.altitudes_m());
        let slope = Sweep::line(from, aim.at, [low_m, aim_m.min(site_m)]);
        let line = Sweep { highs_m: [high_m, aim_m.max(site_m)], ..slope };
        let first = self.recorder.sweeps.len();
        let course = Course::new(LegKind::Landing, number, aim, line);
        let (mut flown, after) = self.on_wings(&aircraft, course)?;

        // What height is left over the site, it loses further on.
        let excess_m = line.highs_m[1] + after.lag_m[1] - site_m;
        let excess_s = self.rules.vehicle.climb_time_s(-excess_m);
        let speed_mps = self.pace().winged(aircraft.speeds, from, aim.at, aim_m).expected;
        let beyond_m = speed_mps * (excess_s + RUNWAY_S);
        if excess_m > RUNWAY_HEIGHT_M {
            self.assume(Assumption::LandsLong(beyond_m));
        }
        let float = Sweep {
            highs_m: [site_m + excess_m, site_m],
            ..Sweep::column(aim.at, 0.0, (site_m, site_m))
        };
        self.recorder.sweeps.push(match after.arrival {
            Some(arrival) => {
                let spread_m = after.spread_m + arrival.stray_m[0].max(arrival.stray_m[1]);
                Sweep { to: self.past(arrival.from, aim.at, beyond_m), spread_m, ..float }
            }
            None => Sweep { spread_m: after.spread_m + beyond_m, ..float },
        });
        path::slope(self.space, site_m, first, &mut self.recorder.sweeps);
        flown.time =
            flown.time + Elapsed::between(0.0, excess_s, excess_s + flown.time.latest_s / 2.0);
        self.recorder.record(branch, flown);
        Ok(())
    }

    pub fn settle_on_ground(&mut self, branch: &mut Branch, number: usize, at: Coord, site_m: f64) {
        let ground = Fix { at, vertical: Vertical::AboveGround(0.0) };
        branch.aircraft =
            Aircraft { mode: Mode::Landed, ..branch.aircraft.settled(number, ground, site_m) };
        branch.aircraft.speeds.may_have_lapsed = true;
    }
}
