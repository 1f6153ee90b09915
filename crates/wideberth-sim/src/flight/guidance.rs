//! Guidance: at every step, a controller turns the situation into a plan.

use wideberth_plan::moving::{LocalPlan, Situation, SpaceTime, Trajectory};
use wideberth_plan::rrt::RrtReplan;

use super::TrafficScenario;
use super::give_way::{GiveWay, Intruder};
use super::pilot::PolicyPilot;
use crate::{Controller, Policy, PotentialField};

/// `space-time` looks for detours within this many separations.
pub(super) const REACH: f64 = 12.0;

/// One certain loss of separation is worth a delay of this many time scales.
const RISK_PRICE: f64 = 400.0;

/// While the drone gains nothing on the goal, that price falls by e in this many time scales, down
/// to this share. Otherwise someone who stands near the goal would keep it waiting for ever.
const PATIENCE: f64 = 20.0;
const LEAST_PRICE_SHARE: f64 = 0.02;

/// The sections of `rrt-replan` are this many separations long.
const SECTION: f64 = 2.5;

/// The safety layer looks this many time scales along a policy's move.
const GUARD_TIME: f64 = 3.0;

/// A controller at work.
pub(super) struct Guidance<'a> {
    scenario: &'a TrafficScenario,
    controller: &'a Controller,
    pilot: Option<PolicyPilot>,
    space_time: SpaceTime,
    rrt: RrtReplan,
    /// The least that has been left to fly, and when.
    progress: (f64, f64),
    /// How many of a policy's moves the safety layer has replaced.
    pub overrides: u32,
    /// How many the guide has made for it.
    pub guided: u32,
}

impl<'a> Guidance<'a> {
    pub fn new(scenario: &'a TrafficScenario, controller: &'a Controller) -> Self {
        let policy: Option<Box<dyn Policy>> = match controller {
            Controller::PotentialField => Some(Box::new(PotentialField::default())),
            Controller::Learned { make, .. } => Some(make()),
            _ => None,
        };
        let speed = scenario.sure_speed();
        Self {
            scenario,
            controller,
            pilot: policy.map(|policy| PolicyPilot::new(scenario, policy)),
            space_time: SpaceTime::new(speed, REACH * scenario.separation_m),
            rrt: RrtReplan::new(speed, SECTION * scenario.separation_m, scenario.seed),
            progress: (f64::INFINITY, 0.0),
            guided: 0,
            overrides: 0,
        }
    }

    /// Notes that `left_m` is still to fly at `now`. Returns the share of its price that risk has.
    fn caution(&mut self, now: f64, left_m: f64) -> f64 {
        let time_scale = self.scenario.time_scale();
        if left_m < self.progress.0 - self.scenario.separation_m / 4.0 {
            self.progress = (left_m, now);
        }
        let stalled = (now - self.progress.1) / time_scale;
        let share = (-stalled / PATIENCE).exp().max(LEAST_PRICE_SHARE);
        self.space_time.risk_price = Some(RISK_PRICE * time_scale * share);
        share
    }

    /// The plan of `space-time` with a band or a wind, and the altitude to make for. The search
    /// takes over while the cheapest manoeuvre would lose separation.
    pub fn give_way(
        &mut self,
        now: f64,
        situation: &Situation,
        left_m: f64,
        altitude_m: Option<f64>,
        intruders: &[Intruder],
    ) -> (LocalPlan, Option<f64>) {
        let caution = self.caution(now, left_m);
        let way = GiveWay::new(self.scenario, situation, altitude_m, intruders).cheapest(caution);
        let searched = (!way.plan.safe).then(|| self.space_time.replan(situation));
        (searched.filter(|plan| plan.safe).unwrap_or(way.plan), way.altitude_m)
    }

    /// The plan at time `now`, with `left_m` still to fly.
    pub fn plan(&mut self, now: f64, situation: &Situation, left_m: f64) -> LocalPlan {
        self.caution(now, left_m);
        match self.controller {
            Controller::Straight => {
                let mut trajectory = Trajectory::starting_at(situation.position);
                self.scenario.fly_on(&mut trajectory, situation.guide);
                LocalPlan { trajectory, safe: true }
            }
            Controller::RrtReplan => self.rrt.replan(situation),
            Controller::SpaceTime => self.space_time.replan(situation),
            Controller::PotentialField => self.steer(situation, left_m, false),
            Controller::Learned { guarded, .. } => self.steer(situation, left_m, *guarded),
        }
    }

    /// A policy's move; or else the guide's, or if it is `guarded` the safety layer's.
    fn steer(&mut self, situation: &Situation, left_m: f64, guarded: bool) -> LocalPlan {
        let (speed, step_s) = (self.scenario.sure_speed(), self.scenario.step_s());
        let look_s = (GUARD_TIME * self.scenario.time_scale()).min(left_m / speed);
        let own = self.pilot.as_mut().and_then(|pilot| pilot.velocity(situation, left_m));
        let trajectory = match own {
            Some(velocity) => Trajectory::holding(situation.position, velocity, look_s),
            None => Trajectory::through(situation.position, situation.guide, speed),
        };
        let velocity = trajectory.opening_velocity(step_s);
        let safer =
            guarded.then(|| self.space_time.overrule(situation, velocity, look_s)).flatten();
        self.overrides += u32::from(safer.is_some());
        self.guided += u32::from(safer.is_none() && own.is_none());
        safer.unwrap_or(LocalPlan { trajectory, safe: true })
    }
}
