//! A leg on wings: its turn, its heights and its time.

use super::aircraft::{Aircraft, Arrival};
use super::cruise::Course;
use super::flyer::Flyer;
use super::habits::*;
use super::recorder::Move;
use super::wing::{Turn, Turning, WingTurn};
use super::{Assumption, Clearance, Elapsed, LegKind, Sweep, lerp, path};
use crate::terrain::TerrainError;
use crate::{Airframe, Autopilot, Rules};

impl Flyer<'_> {
    pub fn turning(&mut self, aircraft: &Aircraft) -> Turning {
        let (pace, Rules { vehicle, wind, .. }) = (self.pace(), self.rules);
        let (air, speed_mps) = (pace.airspeed(aircraft.speeds), pace.downwind_mps(aircraft.speeds));
        if vehicle.turn_radius_m.is_none() {
            self.assume(Assumption::TurnRadius(vehicle.turn_radius_at(air.fastest)));
        }
        let tightest_m = vehicle.turn_radius_at((air.slowest - wind.speed_mps).max(0.0));
        Turning { speed_mps, widest_m: vehicle.turn_radius_at(speed_mps), tightest_m }
    }

    /// The leg of `course`, and the aircraft after it.
    pub fn on_wings(
        &mut self,
        aircraft: &Aircraft,
        course: Course,
    ) -> Result<(Move, Aircraft), TerrainError> {
        let Course { kind, number, to, line: aimed, waypoint, .. } = course;
        let (space, turning) = (self.space, self.turning(aircraft));
        let (length_m, amsl_m) = (space.distance(aimed.from, aimed.to), self.amsl_m(to)?);
        let rate = self.pace().winged(aircraft.speeds, aimed.from, aimed.to, amsl_m);
        let arrival = aircraft.arrival.filter(|_| length_m > 0.0);
        let corner =
            arrival.map(|arrival| WingTurn::new(space, arrival, aimed.from, aimed.to, turning));
        let shortest_m = length_m - corner.as_ref().map_or(0.0, WingTurn::saved_m);
        let mut line = self.heights_flown(
            aircraft,
            &course,
            corner.as_ref(),
            rate.time(shortest_m, 0.0).earliest_s,
        );

        let (lows_m, highs_m) = (line.lows_m, line.highs_m);
        let passed_m = corner.as_ref().map_or(0.0, WingTurn::passed_m);
        if passed_m > 0.0 {
            // It begins to change height late, and then as fast as it can.
            (line.lows_m[1], line.highs_m[1]) =
                (lows_m[0].min(lows_m[1]), highs_m[0].max(highs_m[1]));
        }

        let sweeps = &mut self.recorder.sweeps;
        let first = sweeps.len();
        path::cone(space, &line, [aircraft.spread_m, 0.0], sweeps);
        path::rhumb(space, &line, length_m, sweeps);
        let widened = Sweep { spread_m: aircraft.spread_m, ..line };
        let turn = corner
            .as_ref()
            .map_or(Turn::default(), |corner| corner.cover(&widened, length_m, sweeps));
        if aircraft.is_departing && self.airframe == Some(Airframe::Wing) {
            // Until it has turned onto its first leg, it is still climbing out.
            let reach_m = aircraft.spread_m + turning.about_m();
            let near = |sweep: &&mut Sweep| space.distance(line.from, sweep.to) <= reach_m;
            sweeps[first..]
                .iter_mut()
                .filter(near)
                .for_each(|sweep| sweep.clearance = Clearance::Ground);
        }

        let straight = rate.time(length_m, 0.0);
        let time = Elapsed {
            earliest_s: rate.time(shortest_m, aircraft.spread_m).earliest_s,
            expected_s: straight.expected_s + turn.usual_m / rate.expected,
            latest_s: rate
                .time(length_m, aircraft.spread_m + turn.added_m.max(turn.usual_m))
                .latest_s,
            ..straight
        };
        let rise_m = aimed.lows_m[1] - aimed.lows_m[0] - aircraft.lag_m[0];
        let is_steep = self.rules.vehicle.climb_time_s(rise_m) > straight.expected_s * 1.001;
        let excess_climb_mps = (is_steep && kind == LegKind::Cruise && length_m > 0.0)
            .then(|| rise_m / straight.expected_s);

        // Whole decimetres, so that a loop soon repeats itself exactly.
        let tidy = |metres: f64| (metres * 10.0 - 0.01).ceil().max(0.0) / 10.0;
        let mut after = aircraft.settled(number, to, amsl_m);
        after.lag_m = [aimed.lows_m[1] - lows_m[1], highs_m[1] - aimed.highs_m[1]].map(tidy);
        after.spread_m = (passed_m - length_m).max(0.0).ceil();
        if length_m <= aircraft.spread_m && aircraft.spread_m > 0.0 {
            // A waypoint inside its spread is passed on any heading, or at once.
            after.spread_m =
                (aircraft.spread_m - length_m).max(turning.about_m() + waypoint.pass_by_m).ceil();
            after.lag_m = [aimed.lows_m[1] - lows_m[0], highs_m[0] - aimed.highs_m[1]].map(tidy);
            after.is_departing = aircraft.is_departing;
        } else if length_m == 0.0 {
            after.arrival = aircraft.arrival;
        } else {
            // From anywhere in its spread, it arrives on a range of headings.
            let askew_m = turning.overshoot_m((aircraft.spread_m / length_m).asin()).floor();
            after.arrival = Some(Arrival {
                from: line.from,
                from_amsl_m: aircraft.amsl_m,
                is_spline: false,
                acceptance_m: waypoint.acceptance_m,
                pass_by_m: waypoint.pass_by_m,
                stray_m: turn.stray_m.map(|stray_m| stray_m + askew_m),
                lead_m: corner.map_or(0.0, |corner| corner.lead_m.ceil()),
                from_lag_m: [
                    aimed.lows_m[0] + aircraft.lag_m[0] - lows_m[0],
                    highs_m[0] + aircraft.lag_m[1] - aimed.highs_m[0],
                ]
                .map(tidy),
            });
        }
        Ok((Move { kind, step: number, to, length_m, time, excess_climb_mps }, after))
    }

    /// The line of `course` with the heights that a wing can have on it, if it is on it for at
    /// least `soonest_s`.
    fn heights_flown(
        &self,
        aircraft: &Aircraft,
        course: &Course,
        corner: Option<&WingTurn>,
        soonest_s: f64,
    ) -> Sweep {
        let (mut line, vehicle) = (course.line, &self.rules.vehicle);
        if let Some((arrival, corner)) = aircraft.arrival.zip(corner) {
            // It may turn before it has reached the height of its waypoint.
            let back_m = arrival.from_amsl_m - aircraft.amsl_m;
            let [below_m, above_m] = aircraft.lag_m;
            line.lows_m[0] +=
                lerp([0.0, back_m - arrival.from_lag_m[0] + below_m], corner.lead_share()).min(0.0);
            line.highs_m[0] +=
                lerp([0.0, back_m + arrival.from_lag_m[1] - above_m], corner.lead_share()).max(0.0);
        }
        let ([low_m, target_low_m], [high_m, target_high_m]) = (line.lows_m, line.highs_m);
        // It cannot slow down for a climb, and goes on with what is left.
        line.lows_m[1] = target_low_m.min(low_m + vehicle.climb_mps * soonest_s);
        line.highs_m[1] = target_high_m.max(high_m - vehicle.descent_mps * soonest_s);
        if course.kind == LegKind::Cruise && self.may_be(Autopilot::ArduPilot) {
            if low_m - target_low_m < LEVEL_STEP_M {
                line.lows_m[0] = low_m.min(target_low_m);
            }
            if target_high_m - high_m < LEVEL_STEP_M || aircraft.amsl_m - self.datum_m < LOW_CLIMB_M
            {
                line.highs_m[0] = high_m.max(target_high_m);
            }
        }
        line
    }
}
