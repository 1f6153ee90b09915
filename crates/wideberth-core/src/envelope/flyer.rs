//! What each step makes the aircraft do.

use std::collections::BTreeMap;

use super::aircraft::{Aircraft, Arrival, Branch, Mode};
use super::habits::*;
use super::pace::Pace;
use super::recorder::Recorder;
use super::{Assumption, Elapsed, Envelope, Leg, LegKind, Unfollowed};
use crate::terrain::TerrainError;
use crate::{
    Action, Airframe, Autopilot, Coord, Fix, FlightPlan, Ground, Rules, Space, Target, Vertical,
    Waypoint,
};

/// Why a step cannot be flown.
pub enum Halt {
    Unfollowed(String),
    Terrain(TerrainError),
}

impl From<TerrainError> for Halt {
    fn from(error: TerrainError) -> Self {
        Self::Terrain(error)
    }
}

pub struct Flyer<'a> {
    pub plan: &'a FlightPlan,
    pub rules: &'a Rules,
    pub space: Space,
    pub airframe: Option<Airframe>,
    pub home: Option<Coord>,
    /// Home's altitude, in metres.
    pub datum_m: f64,
    pub ground: Ground,
    ground_shift_m: f64,
    pub recorder: Recorder,
    /// The other ways in which the present step may be flown.
    pub forks: Vec<Branch>,
    /// The ways that go on at another step, by its index.
    pub diversions: Vec<(usize, Branch)>,
    /// When the expected flight has ended so far, and whether that was on the ground.
    pub ending: (Elapsed, bool),
    is_endless: bool,
    assumptions: Vec<Assumption>,
    /// How many sweeps were recorded before home's altitude was doubted.
    undoubted: usize,
}

impl<'a> Flyer<'a> {
    pub fn new(plan: &'a FlightPlan, rules: &'a Rules) -> Result<Self, TerrainError> {
        let targets = || plan.steps.iter().filter_map(|step| step.action.target());
        let take_off =
            || match plan.steps.iter().find(|step| step.action.target().is_some())?.action {
                Action::TakeOff { to, .. } => to.at,
                _ => None,
            };
        let home = plan.home.map(|home| home.at).or_else(take_off);
        let ground = plan.ground(rules);
        let start = home.or_else(|| targets().find_map(|target| target.at));
        Ok(Self {
            plan,
            rules,
            space: plan.space,
            airframe: rules.vehicle.airframe_for(plan.airframe),
            home,
            datum_m: start.map_or(Ok(0.0), |at| ground.height(at))?,
            ground,
            ground_shift_m: 0.0,
            recorder: Recorder::with_capacity(plan.steps.len() + 1),
            forks: Vec::new(),
            diversions: Vec::new(),
            ending: (Elapsed::default(), false),
            is_endless: false,
            assumptions: Vec::new(),
            undoubted: usize::MAX,
        })
    }

    /// The aircraft before the first step.
    pub fn start(&self) -> Branch {
        let mut aircraft = Aircraft::unplaced();
        if let Some(home) = self.home {
            aircraft = aircraft.settled(0, Fix::above_home(home, 0.0), self.datum_m);
        }
        Branch { aircraft, clock: Elapsed::default(), is_expected: self.ground_shift_m == 0.0 }
    }

    /// Takes home's own altitude for true from now on, if it contradicts the ground.
    pub fn doubt_home(&mut self) -> bool {
        let stated_m = self.plan.home.and_then(|home| home.amsl_m).unwrap_or(self.datum_m);
        if (stated_m - self.datum_m).abs() <= HOME_TOLERANCE_M {
            return false;
        }
        self.assume(Assumption::HomeAltitude(stated_m, self.datum_m));
        (self.ground_shift_m, self.datum_m) = (stated_m - self.datum_m, stated_m);
        self.undoubted = self.recorder.sweeps.len();
        self.recorder.forget_aircraft();
        true
    }

    pub fn finish(mut self, mut unfollowed: BTreeMap<usize, String>) -> Envelope {
        let Rules { vehicle, wind, .. } = self.rules;
        if self.recorder.legs.is_empty() && unfollowed.is_empty() {
            unfollowed.insert(0, "the mission holds no flight".into());
        }
        if wind.speed_mps >= vehicle.speed_mps {
            let (wind, airspeed) = (wind.speed_mps, vehicle.speed_mps);
            let reason = format!("the wind, {wind} m/s, is not below the airspeed, {airspeed} m/s");
            unfollowed.insert(0, reason);
        }
        let open_s = vehicle.usable_s().unwrap_or(OPEN_ENDED_S);
        if self.recorder.legs.iter().any(|leg| leg.end.is_open) {
            self.assume(Assumption::OpenEnded(open_s));
            let clocks =
                self.recorder.legs.iter_mut().flat_map(|leg| [&mut leg.start, &mut leg.end]);
            for clock in clocks.filter(|clock| clock.is_open) {
                clock.latest_s = clock.latest_s.max(open_s);
            }
        }
        for sweep in self.recorder.sweeps.iter_mut().skip(self.undoubted) {
            sweep.ground_shift_m = self.ground_shift_m;
        }
        let (legs, sweeps) = self.recorder.finish();
        let (ended, has_landed) = self.ending;
        let stated = |home: crate::Home| home.amsl_m.is_some();
        Envelope {
            space: self.space,
            home: self.home,
            airframe: self.airframe,
            ground: self.ground,
            datum_m: self.datum_m - self.ground_shift_m,
            knows_altitudes: self.rules.ground.is_some() || self.plan.home.is_some_and(stated),
            legs,
            sweeps,
            duration_s: (has_landed && !self.is_endless).then_some(ended.expected_s),
            longest_s: if self.is_endless { f64::INFINITY } else { ended.latest_s },
            unfollowed: unfollowed
                .into_iter()
                .map(|(item, reason)| Unfollowed { item, reason })
                .collect(),
            assumptions: self.assumptions,
        }
    }

    /// Carries out the step at `index`, which is no jump.
    pub fn step(&mut self, index: usize, branch: &mut Branch) -> Result<(), Halt> {
        let (step, number) = (&self.plan.steps[index], index + 1);
        match step.action {
            Action::TakeOff { to, transitions } => {
                self.take_off(branch, number, to, transitions)?
            }
            Action::GoTo(waypoint) => self.go_to(branch, number, waypoint)?,
            Action::Loiter { at, radius_m, until } => {
                self.loiter(branch, number, at, radius_m, until)?
            }
            Action::Wait { seconds, is_certain } => self.wait(branch, number, seconds, is_certain),
            Action::Scan(ref scan) => self.scan(branch, number, scan)?,
            Action::SetSpeed { kind, mps } => {
                branch.aircraft.speeds.set(kind, mps, self.has_wings())
            }
            Action::Transition { to_wing } => self.transition(branch, number, to_wing),
            Action::ReturnEntry => self.enter_landing_sequence(branch, index),
            Action::Return => self.go_home(branch, number)?,
            Action::Land(site) => self.land(branch, number, site)?,
            Action::Passive | Action::Camera(_) | Action::Jump { .. } => {}
            Action::Unknown(ref reason) => return Err(Halt::Unfollowed(reason.clone())),
        }
        if step.pauses && self.may_be(Autopilot::Px4) {
            self.wait(branch, number, None, false);
        }
        Ok(())
    }

    /// Flies `leg` by way of `through`.
    pub fn fly_detour(&mut self, leg: &Leg, through: &[Fix]) -> Result<(), TerrainError> {
        let mut aircraft = Aircraft { mode: self.cruise_mode(), ..Aircraft::unplaced() };
        for step in &self.plan.steps[..leg.to_step.min(self.plan.steps.len())] {
            if let Action::SetSpeed { kind, mps } = step.action {
                aircraft.speeds.set(kind, mps, self.has_wings());
            }
        }
        aircraft = aircraft.settled(leg.from_step, leg.from, self.amsl_m(leg.from)?);
        aircraft.spread_m = leg.spread_m;
        aircraft.arrival = leg.came_from.map(|from| Arrival {
            from,
            from_amsl_m: aircraft.amsl_m,
            ..Arrival::default()
        });
        let mut branch = Branch { aircraft, clock: leg.start, is_expected: true };
        for &fix in through.iter().chain([&leg.to]) {
            self.fly(&mut branch, LegKind::Cruise, leg.to_step, fix, &Waypoint::default())?;
        }
        Ok(())
    }

    pub fn pace(&self) -> Pace<'a> {
        Pace { plan: self.plan, rules: self.rules, airframe: self.airframe }
    }

    pub fn has_wings(&self) -> bool {
        self.airframe.is_some_and(Airframe::has_wings)
    }

    pub fn cruise_mode(&self) -> Mode {
        if self.has_wings() { Mode::Winged } else { Mode::Hovering }
    }

    /// Whether the plan may be flown by `autopilot`.
    pub fn may_be(&self, autopilot: Autopilot) -> bool {
        self.plan.autopilot.is_none_or(|planned| planned == autopilot)
    }

    /// Notes `assumption`, unless one of its kind is noted.
    pub fn assume(&mut self, assumption: Assumption) {
        let kind = std::mem::discriminant(&assumption);
        if !self.assumptions.iter().any(|other| std::mem::discriminant(other) == kind) {
            self.assumptions.push(assumption);
        }
    }

    /// Notes that `branch` stays in its present step or loop until a pilot steps in.
    pub fn never_ends(&mut self, branch: &mut Branch) {
        self.is_endless |= std::mem::take(&mut branch.is_expected);
        branch.clock.is_open = true;
    }

    /// A copy of `branch` for another way to fly on from here.
    pub fn other_way(&mut self, branch: &Branch) -> Branch {
        self.recorder.expect_repeats();
        Branch { is_expected: false, ..*branch }
    }

    /// The ground's altitude at `at`, in metres.
    pub fn ground_m(&self, at: Coord) -> Result<f64, TerrainError> {
        Ok(self.ground.height(at)? + self.ground_shift_m)
    }

    pub fn amsl_m(&self, fix: Fix) -> Result<f64, TerrainError> {
        Ok(match fix.vertical {
            Vertical::AboveSea(amsl_m) => amsl_m,
            Vertical::AboveHome(height_m) => self.datum_m + height_m,
            Vertical::AboveGround(height_m) => self.ground_m(fix.at)? + height_m,
        })
    }

    /// Where `target` sends `aircraft`. One whose place was not known is first put there.
    pub fn resolve(
        &self,
        aircraft: &mut Aircraft,
        number: usize,
        target: Target,
    ) -> Result<Fix, Halt> {
        let unknown = |what: &str| Halt::Unfollowed(what.into());
        let here = Some(aircraft.fix).filter(|_| aircraft.is_placed);
        let at = target.at.or(here.map(|fix| fix.at));
        let at = at.ok_or_else(|| {
            unknown("it has no position, and the file does not say where home is")
        })?;
        let flying = here.filter(|_| aircraft.mode != Mode::Landed);
        let vertical = target.vertical.or(flying.map(|fix| fix.vertical));
        let fix = Fix { at, vertical: vertical.ok_or_else(|| unknown("it has no altitude"))? };
        if !aircraft.is_placed {
            let is_landed = aircraft.mode == Mode::Landed;
            let start =
                if is_landed { Fix { at, vertical: Vertical::AboveGround(0.0) } } else { fix };
            *aircraft = aircraft.settled(number, start, self.amsl_m(start)?);
        }
        Ok(fix)
    }

    /// Where `target` sends `branch`, which takes off first if it has to. ArduPilot reads a height
    /// of 0 as "keep this height", and PX4 does not: then `each` gets both.
    pub fn approach(
        &mut self,
        branch: &mut Branch,
        number: usize,
        target: Target,
        mut each: impl FnMut(&mut Self, &mut Branch, Fix) -> Result<(), TerrainError>,
    ) -> Result<(), Halt> {
        let mut to = self.resolve(&mut branch.aircraft, number, target)?;
        if branch.aircraft.mode == Mode::Landed {
            self.lift_off(branch, number, to.vertical, self.cruise_mode())?;
        } else if to.vertical.metres() == 0.0 && self.may_be(Autopilot::ArduPilot) {
            if self.may_be(Autopilot::Px4) {
                let mut literal = self.other_way(branch);
                each(self, &mut literal, to)?;
                self.forks.push(literal);
            }
            to.vertical = branch.aircraft.fix.vertical;
        }
        Ok(each(self, branch, to)?)
    }

    fn go_to(
        &mut self,
        branch: &mut Branch,
        number: usize,
        waypoint: Waypoint,
    ) -> Result<(), Halt> {
        self.approach(branch, number, waypoint.to, |flyer, branch, to| {
            flyer.fly(branch, LegKind::Cruise, number, to, &waypoint)?;
            if waypoint.hold_s > 0.0 && branch.aircraft.mode == Mode::Hovering {
                flyer.wait(branch, number, Some(waypoint.hold_s), true);
            }
            Ok(())
        })
    }
}
