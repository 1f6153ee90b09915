//! A leg from one place to another, on rotors or on wings.

use super::aircraft::{Aircraft, Arrival, Branch, Mode};
use super::flyer::Flyer;
use super::habits::*;
use super::recorder::Move;
use super::spline::{self, Onward};
use super::wing::{self, Corner, Turn, Turning};
use super::{Assumption, Clearance, Clock, LegKind, Sweep, lerp, pace, path};
use crate::terrain::TerrainError;
use crate::{Action, Airframe, Autopilot, Coord, Fix, Rules, Target, Vertical, Waypoint};

/// How many steps are searched for the waypoint after a spline.
const MOST_LOOK_AHEAD: usize = 200;

impl Flyer<'_> {
    /// Flies an airborne `branch` to `to`, and passes it as `waypoint` says.
    pub fn fly(
        &mut self,
        branch: &mut Branch,
        kind: LegKind,
        number: usize,
        to: Fix,
        waypoint: &Waypoint,
    ) -> Result<(), TerrainError> {
        let aircraft = &mut branch.aircraft;
        if aircraft.fix == to && (aircraft.spread_m == 0.0 || aircraft.mode == Mode::Winged) {
            (aircraft.step, aircraft.is_departing) = (number, false);
            return Ok(());
        }
        let line = self.line(aircraft, to)?;
        self.fly_along(
            branch,
            Course { waypoint: *waypoint, ..Course::new(kind, number, to, line) },
        )
    }

    /// The straight line from `aircraft` to `to`. One that ends above the ground follows it.
    pub fn line(&self, aircraft: &Aircraft, to: Fix) -> Result<Sweep, TerrainError> {
        let from = aircraft.fix.at;
        let (follows_ground, zero_m, end_m) = match to.vertical {
            Vertical::AboveGround(height_m) => (true, self.ground_m(from)?, height_m),
            _ => (false, 0.0, self.amsl_m(to)?),
        };
        let (low_m, high_m) = aircraft.altitudes_m();
        let line = Sweep::line(from, to.at, [low_m - zero_m, end_m]);
        Ok(Sweep { highs_m: [high_m - zero_m, end_m], follows_ground, ..line })
    }

    /// Flies `course`, which need not be the straight line.
    pub fn fly_along(&mut self, branch: &mut Branch, course: Course) -> Result<(), TerrainError> {
        let first = self.recorder.sweeps.len();
        let (flown, after) = match branch.aircraft.mode {
            Mode::Winged => self.on_wings(&branch.aircraft, course)?,
            _ => self.on_rotors(&branch.aircraft, course)?,
        };
        if course.delay.latest_s > 0.0 {
            let waited = course.delay.latest_s / (course.delay.latest_s + flown.time.latest_s);
            for sweep in &mut self.recorder.sweeps[first..] {
                sweep.late = sweep.late.map(|share| lerp([waited, 1.0], share));
            }
        }
        self.recorder.record(branch, Move { time: flown.time + course.delay, ..flown });
        branch.aircraft = after;
        Ok(())
    }

    fn on_rotors(
        &mut self,
        aircraft: &Aircraft,
        course: Course,
    ) -> Result<(Move, Aircraft), TerrainError> {
        let Course { kind, number, to, line, ref waypoint, .. } = course;
        let (space, pace, speeds) = (self.space, self.pace(), aircraft.speeds);
        let (length_m, amsl_m) = (space.distance(line.from, line.to), self.amsl_m(to)?);
        let rate = pace.hovering(speeds, line.from, line.to);
        path::cone(space, &line, [aircraft.spread_m, 0.0], &mut self.recorder.sweeps);
        path::rhumb(space, &line, length_m, &mut self.recorder.sweeps);
        if aircraft.is_departing && self.airframe.is_none() {
            self.possible_climb_out(aircraft, line.to, length_m)?;
        }
        let mut level = rate.time(length_m, aircraft.spread_m);
        if waypoint.is_spline && length_m > 0.0 {
            for onward in self.onward(number, waypoint)? {
                let sweeps = &mut self.recorder.sweeps;
                let curve_m =
                    spline::cover(space, aircraft, &line, amsl_m, onward.as_ref(), sweeps);
                let curve = rate.time(curve_m, 0.0);
                level = level.alongside(Clock {
                    earliest_s: 0.0,
                    latest_s: curve.latest_s * 1.25,
                    ..curve
                });
            }
        }
        // It slows down to keep a leg's slope.
        let mut time = level.alongside(pace.climb(speeds, amsl_m - aircraft.amsl_m));
        if line.follows_ground && length_m > 0.0 {
            time = time.alongside(self.following_time(aircraft, &line, rate)?);
        }
        let stops = match aircraft.arrival {
            None => 1.0,
            Some(_) if waypoint.is_spline => 0.0,
            Some(arrival) => pace::stop_share(space, arrival.from, line.from, line.to),
        };
        if length_m > 0.0 {
            time = time + pace::settling(length_m / time.expected_s, length_m, stops);
        }
        let arrival = Arrival {
            from: line.from,
            from_amsl_m: aircraft.amsl_m,
            is_spline: waypoint.is_spline,
            ..Arrival::default()
        };
        let after = Aircraft { arrival: Some(arrival), ..aircraft.settled(number, to, amsl_m) };
        Ok((Move { kind, step: number, to, length_m, time, excess_climb_mps: None }, after))
    }

    /// The time for a rotor to follow the ground along `line`, which it slows down to do.
    fn following_time(
        &self,
        aircraft: &Aircraft,
        line: &Sweep,
        rate: pace::Rate,
    ) -> Result<Clock, TerrainError> {
        let pieces = self.ground.profile(self.space, line.from, line.to)?;
        let own_rise_m = (line.lows_m[1] - line.lows_m[0]) / pieces.len() as f64;
        let (mut time, mut last_m) = (Clock::default(), self.ground.height(line.from)?);
        for piece in pieces {
            let ground_m = piece.interpolated.lowest_m.midpoint(piece.interpolated.highest_m);
            let climb = self.pace().climb(aircraft.speeds, ground_m - last_m + own_rise_m);
            time = time + rate.time(piece.end_m - piece.start_m, 0.0).alongside(climb);
            last_m = ground_m;
        }
        // Its own terrain data may be smoother.
        Ok(Clock { earliest_s: 0.0, ..time })
    }

    /// The waypoints that may follow the spline that is step `number`; `None` where it stops.
    fn onward(
        &self,
        number: usize,
        waypoint: &Waypoint,
    ) -> Result<Vec<Option<Onward>>, TerrainError> {
        let (mut found, mut pending) = (Vec::new(), vec![number]);
        for _ in 0..MOST_LOOK_AHEAD {
            let Some(index) = pending.pop().filter(|_| waypoint.hold_s == 0.0) else { break };
            match self.plan.steps.get(index).map(|step| &step.action) {
                Some(Action::Jump { to, .. }) => pending.extend([*to, index + 1]),
                Some(Action::Passive | Action::SetSpeed { .. } | Action::ReturnEntry) => {
                    pending.push(index + 1)
                }
                Some(action @ (Action::GoTo(_) | Action::Loiter { .. })) => {
                    let is_spline = matches!(action, Action::GoTo(next) if next.is_spline);
                    let next = action.target().and_then(Target::fix);
                    let onward =
                        |fix: Fix| Ok(Onward { at: fix.at, amsl_m: self.amsl_m(fix)?, is_spline });
                    found.push(next.map(onward).transpose()?);
                }
                _ => found.push(None),
            }
        }
        if found.is_empty() {
            found.push(None);
        }
        Ok(found)
    }

    pub fn turning(&mut self, aircraft: &Aircraft) -> Turning {
        let (pace, Rules { vehicle, wind, .. }) = (self.pace(), self.rules);
        let (air, speed_mps) = (pace.airspeed(aircraft.speeds), pace.downwind_mps(aircraft.speeds));
        if vehicle.turn_radius_m.is_none() {
            self.assume(Assumption::TurnRadius(vehicle.turn_radius_at(air.fastest)));
        }
        let tightest_m = vehicle.turn_radius_at((air.slowest - wind.speed_mps).max(0.0));
        Turning { speed_mps, widest_m: vehicle.turn_radius_at(speed_mps), tightest_m }
    }

    pub fn on_wings(
        &mut self,
        aircraft: &Aircraft,
        course: Course,
    ) -> Result<(Move, Aircraft), TerrainError> {
        let Course { kind, number, to, mut line, ref waypoint, .. } = course;
        let (space, vehicle, turning) = (self.space, &self.rules.vehicle, self.turning(aircraft));
        let (length_m, amsl_m) = (space.distance(line.from, line.to), self.amsl_m(to)?);
        let rate = self.pace().winged(aircraft.speeds, line.from, line.to, amsl_m);
        let corner = (aircraft.arrival.filter(|_| length_m > 0.0))
            .map(|arrival| (arrival, Corner::new(space, arrival, line.from, line.to, turning)));

        let (target_low_m, target_high_m) = (line.lows_m[1], line.highs_m[1]);
        let (start_low_m, start_high_m) = (line.lows_m[0], line.highs_m[0]);
        let rise_m = target_low_m - start_low_m - aircraft.lag_m[0];
        // It cannot slow down for a climb, and goes on with what is left.
        let soonest_s = length_m / rate.expected;
        line.lows_m[1] = target_low_m.min(start_low_m + vehicle.climb_mps * soonest_s);
        line.highs_m[1] = target_high_m.max(start_high_m - vehicle.descent_mps * soonest_s);
        let lag_m = [target_low_m - line.lows_m[1], line.highs_m[1] - target_high_m];
        if let Some((arrival, corner)) = &corner {
            let short_m = (arrival.from_amsl_m - aircraft.amsl_m) * corner.lead_m
                / corner.inbound_m.max(1e-9);
            line.lows_m[0] += short_m.min(0.0);
            line.highs_m[0] += short_m.max(0.0);
        }
        let is_low_climb = rise_m > 0.0 && aircraft.amsl_m - self.datum_m < LOW_CLIMB_M;
        let is_step = rise_m.abs() < LEVEL_STEP_M || is_low_climb;
        if is_step && kind == LegKind::Cruise && self.may_be(Autopilot::ArduPilot) {
            line.lows_m[0] = line.lows_m[0].min(target_low_m);
            line.highs_m[0] = line.highs_m[0].max(target_high_m);
        }

        let sweeps = &mut self.recorder.sweeps;
        let first = sweeps.len();
        path::cone(space, &line, [aircraft.spread_m, 0.0], sweeps);
        path::rhumb(space, &line, length_m, sweeps);
        let widened = Sweep { spread_m: aircraft.spread_m, ..line };
        let turn =
            corner.map_or(Turn::default(), |(_, corner)| corner.cover(&widened, length_m, sweeps));
        if aircraft.is_departing && self.airframe == Some(Airframe::Wing) {
            // Until it has turned onto its first leg, it is still climbing out.
            let reach_m =
                aircraft.spread_m + 2.0 * turning.widest_m + TURN_LAG_S * turning.speed_mps;
            for sweep in
                sweeps[first..].iter_mut().filter(|it| space.distance(line.from, it.to) <= reach_m)
            {
                sweep.clearance = Clearance::Ground;
            }
        }

        let time = Clock {
            earliest_s: rate.time(length_m, aircraft.spread_m + turn.saved_m).earliest_s,
            latest_s: rate
                .time(length_m, aircraft.spread_m + turn.added_m.max(turn.usual_m))
                .latest_s,
            ..rate.time(length_m, 0.0)
        };
        let time = time + Clock::between(0.0, turn.usual_m / rate.expected, 0.0);
        let is_steep =
            kind == LegKind::Cruise && vehicle.climb_time_s(rise_m) > soonest_s * 1.001 + 1e-9;
        let excess_climb_mps = (is_steep && length_m > 0.0).then(|| rise_m / soonest_s);

        let mut after = aircraft.settled(number, to, amsl_m);
        // Whole decimetres, so that a loop soon repeats itself exactly.
        after.lag_m = lag_m.map(|lag_m| (lag_m * 10.0 - 0.01).ceil().max(0.0) / 10.0);
        // From anywhere in its spread, it arrives on a range of headings.
        let is_inside = length_m <= aircraft.spread_m && aircraft.spread_m > 0.0;
        let askew =
            if is_inside || length_m == 0.0 { 0.0 } else { (aircraft.spread_m / length_m).asin() };
        after.arrival = Some(Arrival {
            from: line.from,
            from_amsl_m: aircraft.amsl_m,
            is_spline: false,
            acceptance_m: waypoint.acceptance_m,
            pass_by_m: waypoint.pass_by_m,
            stray_m: turn.stray_m.map(|stray_m| stray_m + turning.overshoot_m(askew).floor()),
        });
        if is_inside {
            after.spread_m =
                (aircraft.spread_m - length_m).max(turning.about_m() + waypoint.pass_by_m).ceil();
            (after.arrival, after.is_departing) = (None, aircraft.is_departing);
        } else if length_m == 0.0 {
            after.arrival = aircraft.arrival;
        }
        Ok((Move { kind, step: number, to, length_m, time, excess_climb_mps }, after))
    }

    /// Covers the slope on which an aircraft of unknown kind may have climbed toward `to`.
    fn possible_climb_out(
        &mut self,
        aircraft: &Aircraft,
        to: Coord,
        length_m: f64,
    ) -> Result<(), TerrainError> {
        let (from, site_m) = (aircraft.fix.at, self.ground_m(aircraft.fix.at)?);
        let vehicle = &self.rules.vehicle;
        let reach_m = wing::climb_out_m(vehicle, vehicle.speed_mps, aircraft.amsl_m - site_m);
        let end = self.space.along(from, to, (reach_m / length_m).min(1.0));
        let slope = Sweep::line(from, end, [site_m, aircraft.amsl_m]);
        let first = self.recorder.sweeps.len();
        self.recorder.sweeps.push(Sweep { highs_m: [aircraft.amsl_m; 2], ..slope }.at_any_time());
        path::slope(self.space, site_m, first, &mut self.recorder.sweeps);
        Ok(())
    }
}

/// A leg that is about to be flown.
#[derive(Clone, Copy)]
pub struct Course {
    pub kind: LegKind,
    /// The number of its step.
    pub number: usize,
    pub to: Fix,
    pub line: Sweep,
    pub waypoint: Waypoint,
    /// What passes before it moves off.
    pub delay: Clock,
}

impl Course {
    /// The way along `line` to a plain waypoint.
    pub fn new(kind: LegKind, number: usize, to: Fix, line: Sweep) -> Self {
        Self { kind, number, to, line, waypoint: Waypoint::default(), delay: Clock::default() }
    }
}
