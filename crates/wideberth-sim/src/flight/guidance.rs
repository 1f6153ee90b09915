//! Guidance: at every step, a controller turns the situation into a plan.

use wideberth_core::Point;
use wideberth_plan::moving::{LocalPlan, Situation, SpaceTime, Trajectory};
use wideberth_plan::rrt::RrtReplan;
use wideberth_plan::shorten::bisect;

use super::TrafficScenario;
use crate::square::{GOAL_RADIUS, SPEED, STEP_S};
use crate::{Circle, Controller, Observation, Policy, SCAN_RANGE};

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

/// A policy's square is scaled to about this many separations a side, which makes the separation
/// the size of the circles that it was trained among.
const SQUARE_SIDE: f64 = 30.0;

/// The safety layer looks this many time scales along a policy's move.
const GUARD_TIME: f64 = 3.0;

/// A controller at work.
pub(super) struct Guidance<'a> {
    scenario: &'a TrafficScenario,
    controller: &'a Controller,
    policy: Option<Box<dyn Policy>>,
    space_time: SpaceTime,
    rrt: RrtReplan,
    /// The least that has been left to fly, and when.
    progress: (f64, f64),
    action: Option<HeldAction>,
    /// How many of a policy's moves the safety layer has replaced.
    pub overrides: u32,
}

/// A policy's latest move. It is held for several steps, to keep the pace of its training.
struct HeldAction {
    aim: Point,
    velocity: Point,
    steps_left: u32,
}

impl<'a> Guidance<'a> {
    pub fn new(scenario: &'a TrafficScenario, controller: &'a Controller) -> Self {
        Self {
            scenario,
            controller,
            policy: None,
            space_time: SpaceTime::new(scenario.speed, REACH * scenario.separation_m),
            rrt: RrtReplan::new(scenario.speed, SECTION * scenario.separation_m, scenario.seed),
            progress: (f64::INFINITY, 0.0),
            action: None,
            overrides: 0,
        }
    }

    /// The plan at time `now`, with `left_m` still to fly.
    pub fn plan(&mut self, now: f64, situation: &Situation, left_m: f64) -> LocalPlan {
        let scenario = self.scenario;
        if left_m < self.progress.0 - scenario.separation_m / 4.0 {
            self.progress = (left_m, now);
        }
        let stalled = (now - self.progress.1) / scenario.time_scale();
        let share = (-stalled / PATIENCE).exp().max(LEAST_PRICE_SHARE);
        self.space_time.risk_price = Some(RISK_PRICE * scenario.time_scale() * share);
        let speed = scenario.speed;
        let along_guide = || Trajectory::through(situation.position, situation.guide, speed);
        match self.controller {
            Controller::Straight => LocalPlan { trajectory: along_guide(), safe: true },
            Controller::RrtReplan => self.rrt.replan(situation),
            Controller::SpaceTime => self.space_time.replan(situation),
            Controller::Learned { make, guarded, .. } => {
                let (hold, side_m) = policy_scale(scenario);
                let look_s = (GUARD_TIME * scenario.time_scale()).min(left_m / speed);
                // Training counts a flight as arrived this near, so the policy has no more to say.
                let trajectory = if left_m <= GOAL_RADIUS * side_m {
                    along_guide()
                } else {
                    let policy = self.policy.get_or_insert_with(|| make()).as_mut();
                    let action = match self.action.take() {
                        Some(held) if held.steps_left > 0 => held,
                        last => consult(policy, situation, last, side_m, speed, hold),
                    };
                    self.action = Some(HeldAction { steps_left: action.steps_left - 1, ..action });
                    Trajectory::holding(situation.position, action.velocity, look_s)
                };
                let velocity = trajectory.opening_velocity(scenario.step_s());
                let safer = guarded.then(|| self.space_time.overrule(situation, velocity, look_s));
                let safer = safer.flatten();
                self.overrides += u32::from(safer.is_some());
                safer.unwrap_or(LocalPlan { trajectory, safe: true })
            }
        }
    }
}

/// For how many steps a policy's move is held, and the side of its square in metres.
fn policy_scale(scenario: &TrafficScenario) -> (u32, f64) {
    let side_per_step = scenario.speed * scenario.step_s() / (SPEED * STEP_S);
    let hold = (SQUARE_SIDE * scenario.separation_m / side_per_step).round().max(1.0);
    (hold as u32, hold * side_per_step)
}

/// Shows the policy the situation as if in the unit square, and takes its move.
fn consult(
    policy: &mut dyn Policy,
    situation: &Situation,
    last: Option<HeldAction>,
    side_m: f64,
    speed: f64,
    hold: u32,
) -> HeldAction {
    let Situation { position, guide, obstacles, is_clear } = *situation;
    // Policies know no goal more than a side away, and tell their own motion by a fixed one.
    let next = guide[0];
    let is_on_the_way = |aim: &Point| {
        *aim == next
            || aim.distance(position) > SCAN_RANGE * side_m
                && aim.distance(next) < position.distance(next)
                && is_clear(*aim, next)
    };
    let aim = last.map(|action| action.aim).filter(is_on_the_way).unwrap_or_else(|| {
        policy.reset();
        let is_far = position.distance(next) > side_m;
        if is_far { position + (next - position).unit() * side_m } else { next }
    });
    let level = obstacles.iter().filter(|obstacle| obstacle.from == 0.0);
    let circles: Vec<Circle> = level
        .map(|obstacle| Circle {
            at: obstacle.at / side_m,
            velocity: obstacle.velocity * (SPEED / speed),
            radius: (obstacle.separation + obstacle.spread.min(obstacle.separation / 4.0)) / side_m,
        })
        .collect();
    let wall = |ray: Point| {
        let is_free = |share| is_clear(position, position + ray * (share * SCAN_RANGE * side_m));
        SCAN_RANGE * if is_free(1.0) { 1.0 } else { bisect(7, is_free) }
    };
    let action = policy.act(&Observation::sense(position / side_m, aim / side_m, &circles, wall));
    HeldAction { aim, velocity: action.share(aim - position) * speed, steps_left: hold }
}
