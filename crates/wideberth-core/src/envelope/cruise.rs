//! A leg from one place to another, and how it is flown on rotors.

use super::aircraft::{Aircraft, Arrival, Branch, Mode};
use super::flyer::Flyer;
use super::recorder::Move;
use super::spline::{self, Onward};
use super::wing;
use super::{Elapsed, LegKind, Sweep, lerp, pace, path};
use crate::terrain::TerrainError;
use crate::{Action, Autopilot, Coord, Fix, Gnomonic, Space, Target, Vertical, Waypoint};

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
        if self.plan.autopilot == Some(Autopilot::Dji) {
            cut_corner(space, aircraft, &line, amsl_m, &mut self.recorder.sweeps);
        }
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
                level = level.alongside(Elapsed {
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
            acceptance_m: if self.plan.autopilot == Some(Autopilot::Dji) {
                waypoint.acceptance_m
            } else {
                0.0
            },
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
    ) -> Result<Elapsed, TerrainError> {
        let pieces = self.ground.profile(self.space, line.from, line.to)?;
        let own_rise_m = (line.lows_m[1] - line.lows_m[0]) / pieces.len() as f64;
        let (mut time, mut last_m) = (Elapsed::default(), self.ground.height(line.from)?);
        for piece in pieces {
            let ground_m = piece.ground.lowest_m.midpoint(piece.ground.highest_m);
            let climb = self.pace().climb(aircraft.speeds, ground_m - last_m + own_rise_m);
            time = time + rate.time(piece.end_m - piece.start_m, 0.0).alongside(climb);
            last_m = ground_m;
        }
        // Its own terrain data may be smoother.
        Ok(Elapsed { earliest_s: 0.0, ..time })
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
                Some(
                    Action::Passive
                    | Action::Camera(_)
                    | Action::SetSpeed { .. }
                    | Action::ReturnEntry,
                ) => pending.push(index + 1),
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

/// Covers the triangle within which `aircraft` rounds the corner onto `line`, which ends at `end_m`.
fn cut_corner(space: Space, aircraft: &Aircraft, line: &Sweep, end_m: f64, out: &mut Vec<Sweep>) {
    let Some(arrival) = aircraft.arrival.filter(|it| it.acceptance_m > 0.0) else { return };
    let projection = Gnomonic::new(space, line.from);
    let corner = projection.project(line.from);
    let [(before, before_m, back), (after, after_m, onward)] =
        [(arrival.from, arrival.from_amsl_m), (line.to, end_m)].map(|(other, amsl_m)| {
            let other = projection.project(other);
            let share = (arrival.acceptance_m / corner.distance(other)).min(1.0);
            (corner.lerp(other, share), lerp([aircraft.amsl_m, amsl_m], share), share)
        });
    let (low_m, high_m) = aircraft.altitudes_m();
    let column = Sweep::column(
        line.from,
        0.0,
        (low_m.min(before_m).min(after_m), high_m.max(before_m).max(after_m)),
    );
    // It turns before this leg's clock starts.
    let like = Sweep { early: [-back; 2], late: [onward; 2], ..column };
    let middle = before.lerp(after, 0.5);
    path::ribbon(&projection, [[before; 2], [middle, corner]], &like, out);
    path::ribbon(&projection, [[middle, corner], [after; 2]], &like, out);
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
    pub delay: Elapsed,
}

impl Course {
    /// The way along `line` to a plain waypoint.
    pub fn new(kind: LegKind, number: usize, to: Fix, line: Sweep) -> Self {
        Self { kind, number, to, line, waypoint: Waypoint::default(), delay: Elapsed::default() }
    }
}
