//! Returns to launch, and what happens when the steps run out.

use super::aircraft::{Aircraft, Branch, Mode};
use super::cruise::Course;
use super::flyer::{Flyer, Halt};
use super::habits::*;
use super::{Assumption, Elapsed, LegKind, Sweep};
use crate::terrain::TerrainError;
use crate::{Action, Airframe, Autopilot, Fix, FlightPlan, Rules, Until, Vehicle};

/// The altitudes at which an aircraft returns.
pub(crate) struct Homing {
    /// The way to expect and the other: each an altitude, and whether it also descends to that.
    ways: [(f64, bool); 2],
}

impl Homing {
    pub fn new(plan: &FlightPlan, rules: &Rules, home_m: f64, as_wing: bool) -> Self {
        let set_m = plan.conduct.return_height_m.or(rules.return_height_m);
        let way = |usual_m: f64, descends| (home_m + set_m.unwrap_or(usual_m), descends);
        let ardupilot = way(if as_wing { WING_RETURN_M } else { ARDUCOPTER_RETURN_M }, as_wing);
        let px4 = way(PX4_RETURN_M, false);
        let ways = match plan.autopilot {
            Some(Autopilot::ArduPilot) => [ardupilot; 2],
            Some(Autopilot::Px4) => [px4; 2],
            Some(Autopilot::Dji) => DJI_RETURN_M.map(|usual_m| way(usual_m, false)),
            None => [ardupilot, px4],
        };
        Self { ways }
    }

    /// The altitude to expect from `own_m`, and the other, on the way home or to a rally point at
    /// `rally_m`.
    pub fn altitudes_m(&self, own_m: f64, rally_m: Option<f64>) -> [f64; 2] {
        self.ways.map(|(amsl_m, descends)| match descends {
            true => rally_m.unwrap_or(amsl_m),
            false => own_m.max(amsl_m).max(rally_m.unwrap_or(f64::MIN)),
        })
    }

    /// The seconds from arriving `height_m` over the ground until touching it.
    pub fn descent_s(vehicle: &Vehicle, height_m: f64) -> f64 {
        let slow_m = height_m.clamp(0.0, SLOW_LANDING_M);
        RETURN_PAUSE_S
            + (height_m - slow_m).max(0.0) / vehicle.descent_mps
            + slow_m / SLOW_LANDING_MPS
    }
}

impl Flyer<'_> {
    /// Returns to launch. The steps after it are flown only if the pilot chooses.
    pub fn go_home(&mut self, branch: &mut Branch, number: usize) -> Result<(), Halt> {
        let unknown = "it returns home, and the file does not say where that is";
        let home = self.home.ok_or_else(|| Halt::Unfollowed(unknown.into()))?;
        if branch.aircraft.mode != Mode::Landed && branch.aircraft.is_placed {
            let as_wing = self.has_wings();
            self.fly_returns(branch, number, Fix::above_home(home, 0.0), as_wing)?;
        }
        if std::mem::take(&mut branch.is_expected) {
            self.ending = (branch.clock, !self.has_wings());
        }
        self.settle_on_ground(branch, number, home, self.datum_m);
        Ok(())
    }

    /// Ends the flight of `branch`, which has run out of steps.
    pub fn end(&mut self, mut branch: Branch) -> Result<(), TerrainError> {
        let (aircraft, number) = (branch.aircraft, self.plan.steps.len());
        if branch.is_expected {
            self.ending = (branch.clock, aircraft.mode == Mode::Landed && aircraft.is_placed);
        }
        if aircraft.mode == Mode::Landed || !aircraft.is_placed {
            return Ok(());
        }
        if self.plan.conduct.is_finish_unknown {
            return Ok(());
        }
        self.assume(Assumption::EndsInAir);
        if let Some(home) = self.home.filter(|_| self.airframe != Some(Airframe::Rotor)) {
            let mut returning = if self.has_wings() { branch } else { self.other_way(&branch) };
            self.fly_returns(&mut returning, number, Fix::above_home(home, 0.0), true)?;
            if returning.is_expected {
                self.ending.0 = returning.clock;
            }
        }
        if !self.has_wings() || self.may_be(Autopilot::Px4) {
            self.wait(&mut branch, number, None, true);
        }
        Ok(())
    }

    /// A landing sequence that follows the flight's end is reached only from the air, by a
    /// failsafe or the pilot, and from anywhere.
    pub fn enter_landing_sequence(&mut self, branch: &mut Branch, index: usize) {
        let next = self.plan.steps[index..].iter().find(|step| step.action.target().is_some());
        let takes_off = next.is_none_or(|step| matches!(step.action, Action::TakeOff { .. }));
        if branch.aircraft.mode != Mode::Landed || branch.aircraft.step == 0 || takes_off {
            return;
        }
        if std::mem::take(&mut branch.is_expected) {
            self.ending = (branch.clock, true);
        }
        branch.aircraft =
            Aircraft { mode: self.cruise_mode(), is_placed: false, ..branch.aircraft };
        branch.clock.earliest_s = 0.0;
    }

    /// Flies `branch` to `home`, and other ways to a rally point and into each landing sequence.
    fn fly_returns(
        &mut self,
        branch: &mut Branch,
        number: usize,
        home: Fix,
        as_wing: bool,
    ) -> Result<(), TerrainError> {
        if self.plan.conduct.return_height_m.or(self.rules.return_height_m).is_none() {
            self.assume(Assumption::DefaultReturn);
        }
        branch.aircraft.speeds.may_have_lapsed = true;
        let start = self.other_way(branch);
        self.fly_return(branch, LegKind::Return, number, home, as_wing)?;

        let distance_m = |fix: &Fix| self.space.distance(start.aircraft.fix.at, fix.at);
        let may_prefer_rally = as_wing || self.airframe.is_none();
        let within_m = distance_m(&home).max(if may_prefer_rally { WING_RALLY_M } else { 0.0 });
        let rally = self.plan.rally.iter().map(|fix| (distance_m(fix), *fix));
        let nearest = rally.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 <= within_m);
        if let Some((_, point)) = nearest {
            self.fly_return(&mut start.clone(), LegKind::Rally, number, point, as_wing)?;
        }

        let mut diverted = start;
        diverted.aircraft.jump.get_or_insert(number);
        let steps = self.plan.steps.iter().enumerate();
        let entries = steps.filter(|(_, step)| step.action == Action::ReturnEntry);
        self.diversions.extend(entries.map(|(index, _)| (index, diverted)));
        Ok(())
    }

    /// Returns to `point`, which is home on the ground or a rally point in the air.
    fn fly_return(
        &mut self,
        branch: &mut Branch,
        kind: LegKind,
        number: usize,
        point: Fix,
        as_wing: bool,
    ) -> Result<(), TerrainError> {
        let aircraft = branch.aircraft;
        let (low_m, high_m) = aircraft.altitudes_m();
        let rally_m = if kind == LegKind::Rally { Some(self.amsl_m(point)?) } else { None };
        let homing = Homing::new(self.plan, self.rules, self.datum_m, as_wing);
        let [expected_m, other_m] = homing.altitudes_m(aircraft.amsl_m, rally_m);
        let (lowest_m, highest_m) = (expected_m.min(other_m), expected_m.max(other_m).max(high_m));
        let to = Fix::above_home(point.at, expected_m - self.datum_m);

        let mut line = Sweep::line(aircraft.fix.at, point.at, [lowest_m; 2]);
        line.highs_m = [highest_m; 2];
        let mut delay = Elapsed::default();
        if as_wing {
            // It changes height on the way, and ArduPlane starts its line from wherever it is.
            line.lows_m = [lowest_m.min(low_m); 2];
            if let Some(arrival) = aircraft.arrival.filter(|_| aircraft.mode == Mode::Winged) {
                let speed_mps = self.pace().downwind_mps(aircraft.speeds);
                let early_m =
                    WING_ACCEPTANCE_M.min(LOOK_AHEAD_S * speed_mps).max(arrival.acceptance_m);
                branch.aircraft.spread_m += early_m.max(arrival.pass_by_m);
            }
            self.transition(branch, number, true);
        } else {
            // It stops, and climbs first.
            let climb = Sweep::column(aircraft.fix.at, aircraft.spread_m, (low_m, highest_m));
            self.recorder.sweeps.push(climb);
            let climb = |amsl_m: f64| self.pace().climb(aircraft.speeds, amsl_m - aircraft.amsl_m);
            delay = Elapsed::between(0.0, climb(expected_m).expected_s, climb(highest_m).latest_s);
            (branch.aircraft.arrival, branch.aircraft.amsl_m) = (None, expected_m);
        }
        self.fly_along(branch, Course { delay, ..Course::new(kind, number, to, line) })?;
        branch.aircraft.lag_m = [expected_m - line.lows_m[1], highest_m - expected_m];
        if as_wing {
            let mut circling = self.other_way(branch);
            self.circle(&mut circling, number, to, None, Until::Pilot)?;
            if self.airframe == Some(Airframe::Wing) {
                return Ok(());
            }
            // A VTOL may be set to land there instead.
            let mut landing = self.other_way(branch);
            return self.descend(&mut landing, number, point.at, Elapsed::default());
        }
        self.descend(branch, number, point.at, Elapsed::up_to(RETURN_PAUSE_S))
    }
}
