//! Waiting and circling.

use super::aircraft::{Aircraft, Branch, Mode};
use super::cruise::Course;
use super::flyer::{Flyer, Halt};
use super::habits::*;
use super::recorder::Move;
use super::{Assumption, Elapsed, LegKind, Sweep, pace};
use crate::terrain::TerrainError;
use crate::{Airframe, Autopilot, Fix, Scan, Target, Until, Vertical, Waypoint};

impl Flyer<'_> {
    pub fn loiter(
        &mut self,
        branch: &mut Branch,
        number: usize,
        centre: Target,
        radius_m: Option<f64>,
        until: Until,
    ) -> Result<(), Halt> {
        self.approach(branch, number, centre, |flyer, branch, to| {
            let before = branch.aircraft;
            if until == Until::Height {
                // The height may change on the way there, or on the circle.
                let mut line = flyer.line(&before, to)?;
                line.lows_m[1] = line.lows_m[1].min(line.lows_m[0]);
                line.highs_m[1] = line.highs_m[1].max(line.highs_m[0]);
                let to = Fix { at: to.at, ..before.fix };
                flyer.fly_along(branch, Course::new(LegKind::Cruise, number, to, line))?;
            } else {
                flyer.fly(branch, LegKind::Cruise, number, to, &Waypoint::default())?;
            }
            flyer.circle(branch, number, to, radius_m, until)
        })
    }

    /// Waits where it is for `seconds`, or for the pilot. A wing circles to do so.
    pub fn wait(
        &mut self,
        branch: &mut Branch,
        number: usize,
        seconds: Option<f64>,
        is_certain: bool,
    ) {
        let aircraft = branch.aircraft;
        let time = match seconds {
            None => Elapsed::open(),
            Some(seconds) if is_certain || !self.may_be(Autopilot::ArduPilot) => {
                Elapsed::exactly(seconds)
            }
            Some(seconds) if self.may_be(Autopilot::Px4) => Elapsed::between(0.0, 0.0, seconds),
            Some(_) => return,
        };
        if aircraft.mode == Mode::Landed || !aircraft.is_placed {
            branch.clock = branch.clock + time;
            return;
        }
        let mut spread_m = aircraft.spread_m;
        if aircraft.mode == Mode::Winged {
            spread_m = spread_m.max(self.turning(&aircraft).circling_m(None));
            self.assume(Assumption::LoiterRadius(spread_m));
        }
        self.recorder.sweeps.push(Sweep::column(aircraft.fix.at, spread_m, aircraft.altitudes_m()));
        self.recorder.record(branch, Move::in_place(LegKind::Loiter, number, aircraft.fix, time));
        // An autopilot that does not wait may pass at speed.
        let arrival = aircraft.arrival.filter(|_| !is_certain && aircraft.mode == Mode::Winged);
        branch.aircraft = Aircraft { spread_m, arrival, ..aircraft };
    }

    /// Circles or hovers over its present position, and ends at the height of `to`.
    pub fn circle(
        &mut self,
        branch: &mut Branch,
        number: usize,
        to: Fix,
        given_m: Option<f64>,
        until: Until,
    ) -> Result<(), TerrainError> {
        let (aircraft, pace, amsl_m) = (branch.aircraft, self.pace(), self.amsl_m(to)?);
        let is_winged = aircraft.mode == Mode::Winged;
        let radius_m = match (given_m, until) {
            // ArduPlane stores no radius for a timed loiter.
            (Some(radius_m), Until::Seconds(_) | Until::Pilot) if is_winged => {
                radius_m.max(WING_LOITER_M)
            }
            (Some(radius_m), _) => radius_m,
            (None, _) if is_winged || self.airframe.is_none() => WING_LOITER_M,
            (None, Until::Turns(_)) => ROTOR_CIRCLE_M,
            (None, _) => 0.0,
        };
        let spread_m =
            if is_winged { self.turning(&aircraft).circling_m(Some(radius_m)) } else { radius_m };
        if given_m.is_none() && radius_m == WING_LOITER_M {
            self.assume(Assumption::LoiterRadius(spread_m));
        }
        let rate = match is_winged {
            true => pace.airspeed(aircraft.speeds),
            false => pace.hovering(aircraft.speeds, to.at, to.at),
        };
        let mut time = match until {
            Until::Pilot => Elapsed::open(),
            Until::Seconds(seconds) => Elapsed::exactly(seconds),
            Until::Height => Elapsed {
                earliest_s: 0.0,
                steady_s: 0.0,
                ..pace.climb(aircraft.speeds, amsl_m - aircraft.amsl_m)
            },
            Until::Turns(turns) if is_winged => {
                let latest_s = pace.circling(rate, spread_m, turns).latest_s;
                Elapsed { latest_s, ..pace.circling(rate, radius_m, turns) }
            }
            Until::Turns(turns) => {
                // A rotor's sideways acceleration bounds its speed, to half of what it has in a line.
                let most_mps = (radius_m * ROTOR_ACCELERATION_MPS2 / 2.0).sqrt();
                let slowly_s = (std::f64::consts::TAU * radius_m / most_mps).max(ROTOR_CIRCLE_S);
                let time = pace.circling(rate, given_m.unwrap_or(ROTOR_CIRCLE_M), turns);
                time.alongside(Elapsed::up_to(turns * slowly_s))
            }
        };
        if is_winged {
            // It circles on until it heads for the next waypoint.
            let lap = pace.circling(rate, spread_m, 1.0);
            time = time + Elapsed::between(0.0, lap.expected_s / 4.0, lap.latest_s);
        }
        let (low_m, high_m) = aircraft.altitudes_m();
        let column = Sweep::column(
            to.at,
            spread_m.max(aircraft.spread_m),
            (low_m.min(amsl_m), high_m.max(amsl_m)),
        );
        self.recorder.sweeps.push(column);
        if let Vertical::AboveGround(height_m) = to.vertical {
            let heights_m = [height_m; 2];
            self.recorder.sweeps.push(Sweep {
                lows_m: heights_m,
                highs_m: heights_m,
                follows_ground: true,
                ..column
            });
        }
        self.recorder.record(branch, Move::in_place(LegKind::Loiter, number, to, time));
        branch.aircraft = Aircraft { spread_m, ..aircraft.settled(number, to, amsl_m) };
        if until == Until::Pilot {
            self.never_ends(branch);
        }
        Ok(())
    }

    pub fn scan(&mut self, branch: &mut Branch, number: usize, scan: &Scan) -> Result<(), Halt> {
        if self.airframe == Some(Airframe::Wing) {
            return Err(Halt::Unfollowed("a wing cannot fly a structure scan".into()));
        }
        let mut other = self.other_way(branch);
        for (branch, entrance) in [(&mut other, scan.lap.last()), (branch, scan.lap.first())] {
            let entrance =
                entrance.ok_or_else(|| Halt::Unfollowed("the scan has no outline".into()))?;
            let entrance = Fix::above_home(*entrance, scan.entrance_m);
            self.approach(branch, number, entrance.into(), |flyer, branch, to| {
                flyer.fly(branch, LegKind::Cruise, number, to, &Waypoint::default())?;
                flyer.fly_laps(branch, number, scan);
                Ok(())
            })?;
        }
        self.forks.push(other);
        Ok(())
    }

    fn fly_laps(&mut self, branch: &mut Branch, number: usize, scan: &Scan) {
        let (aircraft, pace) = (branch.aircraft, self.pace());
        let (low_m, high_m) = (self.datum_m + scan.heights_m.0, self.datum_m + scan.heights_m.1);
        let ladder = (low_m.min(aircraft.amsl_m), high_m.max(aircraft.amsl_m));
        self.recorder.sweeps.push(Sweep::column(aircraft.fix.at, 0.0, ladder));
        let ladder_m = ladder.1 - ladder.0;
        let mut time =
            pace.climb(aircraft.speeds, ladder_m) + pace.climb(aircraft.speeds, -ladder_m);
        time.earliest_s = 0.0;
        for (from, to) in crate::polygon::edges(&scan.lap) {
            self.recorder.sweeps.push(Sweep { to, ..Sweep::column(from, 0.0, (low_m, high_m)) });
            let (rate, length_m) =
                (pace.hovering(aircraft.speeds, from, to), self.space.distance(from, to));
            let laps = f64::from(scan.laps);
            time = time
                + rate.time(length_m * laps, 0.0)
                + pace::settling(rate.expected, length_m, laps);
        }
        self.recorder.record(branch, Move::in_place(LegKind::Loiter, number, aircraft.fix, time));
        branch.aircraft.arrival = None;
    }
}
