//! The planners as experts in the square, and the safety layer.

use wideberth_core::Point;
use wideberth_plan::moving::{LocalPlan, MovingObstacle, Situation, SpaceTime};
use wideberth_plan::rrt::RrtReplan;

use super::{Environment, SPEED, STEP_S, stepped};
use crate::{Action, Circle};

/// The published length of a tree's edge.
const RRT_STEP: f64 = 0.1;

/// How far `space-time` looks for detours.
const REACH: f64 = 0.6;

/// For how long a moving circle is predicted, and a static one.
const HORIZON_S: f64 = 2.5;
const STATIC_HORIZON_S: f64 = 30.0;

/// The widening reaches its full size in this time, so a drone within it leaves gently.
const GROWTH_TIME_S: f64 = 0.5;

/// The room kept from a static circle. Moving ones get `MOVING_BERTHS` of it.
const BERTH: f64 = 0.03;
const MOVING_BERTHS: f64 = 1.5;

/// The delay that avoiding one certain collision is worth.
const RISK_PRICE_S: f64 = 150.0;

/// The safety layer looks this far along a move.
const GUARD_S: f64 = 2.0 * STEP_S;

#[derive(Clone, Debug)]
enum Replanner {
    SpaceTime(SpaceTime),
    Rrt(RrtReplan),
}

/// A planner that is told the place and velocity of each circle in sight, and remembers the others.
///
/// It can be asked in any state, also one that a policy flew into. It remembers its last
/// plan, so make a new one for each flight.
#[derive(Clone, Debug)]
pub struct Expert {
    planner: Replanner,
    berth: f64,
    memory: CircleMemory,
}

impl Expert {
    /// The `space-time` planner.
    pub fn space_time() -> Self {
        Self::new(Replanner::SpaceTime(SpaceTime::new(SPEED, REACH)))
    }

    /// The `rrt-replan` planner.
    pub fn rrt(seed: u64) -> Self {
        Self::new(Replanner::Rrt(RrtReplan::new(SPEED, RRT_STEP, seed)))
    }

    fn new(planner: Replanner) -> Self {
        Self { planner, berth: BERTH, memory: CircleMemory::default() }
    }

    /// The same planner keeping `berth` from the circles where it can, in place of 0.03. A wider
    /// berth leaves an imitator more room for error.
    pub fn with_berth(self, berth: f64) -> Self {
        Self { berth, ..self }
    }

    /// The move for this step.
    pub fn act(&mut self, state: &Environment) -> Action {
        opening(&self.plan(state), state)
    }

    /// The whole plan from here.
    pub fn plan(&mut self, state: &Environment) -> LocalPlan {
        self.memory.decide(state, self.berth, |situation| match &mut self.planner {
            Replanner::SpaceTime(planner) => {
                planner.risk_price = risk_price(state);
                planner.replan(situation)
            }
            Replanner::Rrt(planner) => planner.replan(situation),
        })
    }
}

/// The safety layer in the square: it lets safe moves through, and puts `space-time`'s in place of
/// the rest. Make a new one for each flight.
///
/// ```
/// # use wideberth_sim::{Action, square::{Ending, Environment, SafetyLayer, SceneOptions}};
/// let saves_a_blind_policy = |&index: &u64| {
///     let (mut layer, blind) = (SafetyLayer::default(), Action::STRAIGHT);
///     let mut environment = Environment::new(SceneOptions::STANDARD.evaluation(5, index));
///     environment.fly(|state| layer.overrule(state, blind).unwrap_or(blind)) == Ending::Arrived
/// };
/// assert!((0..300).filter(saves_a_blind_policy).count() >= 285);
/// ```
#[derive(Clone, Debug)]
pub struct SafetyLayer {
    planner: SpaceTime,
    memory: CircleMemory,
}

impl Default for SafetyLayer {
    fn default() -> Self {
        Self { planner: SpaceTime::new(SPEED, REACH), memory: CircleMemory::default() }
    }
}

impl SafetyLayer {
    /// The move to make in place of `action`, if that is unsafe.
    pub fn overrule(&mut self, state: &Environment, action: Action) -> Option<Action> {
        let velocity = action.share(state.goal() - state.position()) * SPEED;
        self.planner.risk_price = risk_price(state);
        let overrule = |now: &Situation| self.planner.overrule(now, velocity, GUARD_S);
        let plan = self.memory.decide(state, BERTH, overrule)?;
        Some(opening(&plan, state))
    }
}

/// A drone that turns on the spot can dodge late, so only one that cannot puts a price on risk.
fn risk_price(state: &Environment) -> Option<f64> {
    state.options().acceleration.map(|_| RISK_PRICE_S)
}

/// The move that begins `plan`.
pub(crate) fn opening(plan: &LocalPlan, state: &Environment) -> Action {
    let velocity = plan.trajectory.opening_velocity(STEP_S);
    Action::from_share(velocity / SPEED, state.goal() - state.position())
}

/// Each circle that has been seen, carried on from its last sighting.
#[derive(Clone, Debug, Default)]
struct CircleMemory {
    circles: Vec<Option<Circle>>,
    step: u32,
}

impl CircleMemory {
    fn update(&mut self, state: &Environment) {
        for _ in self.step..state.steps() {
            self.circles.iter_mut().for_each(|known| *known = known.map(stepped));
        }
        self.step = state.steps();
        self.circles.resize(state.circles().len(), None);
        for (known, sighting) in self.circles.iter_mut().zip(state.sightings()) {
            *known = sighting.or(*known);
        }
    }

    /// Shows `decide` the situation from where the drone could come to rest.
    fn decide<T>(
        &mut self,
        state: &Environment,
        berth: f64,
        decide: impl FnOnce(&Situation) -> T,
    ) -> T {
        self.update(state);
        let lead_s = state.braking_lead_s();
        let known = self.circles.iter().flatten();
        let obstacles = Vec::from_iter(known.flat_map(|&circle| predict(circle, berth, lead_s)));
        decide(&Situation {
            position: state.position() + state.velocity() * lead_s,
            guide: &[state.goal()],
            obstacles: &obstacles,
            is_clear: &|_, to| (0.0..=1.0).contains(&to.x) && (0.0..=1.0).contains(&to.y),
        })
    }
}

/// The circle's way from `lead_s` on: an obstacle for each stretch between rebounds.
fn predict(mut circle: Circle, berth: f64, lead_s: f64) -> Vec<MovingObstacle> {
    let moves = circle.velocity != Point::default();
    let berth = if moves { berth * MOVING_BERTHS } else { berth };
    let separation = circle.radius;
    let stretch = |at: Point, velocity: Point, from_s: f64| MovingObstacle {
        at: at + velocity * (lead_s - from_s),
        velocity,
        separation,
        spread: 0.6 * berth,
        growth: 0.4 * berth / GROWTH_TIME_S,
        growth_time: GROWTH_TIME_S,
        from: (from_s - lead_s).max(0.0),
        until: if moves { HORIZON_S } else { STATIC_HORIZON_S },
    };
    let mut stretches = vec![stretch(circle.at, circle.velocity, 0.0)];
    for step in 0..(HORIZON_S / STEP_S) as u32 {
        let next = stepped(circle);
        if next.velocity != circle.velocity {
            let rebound = stretch(circle.at, next.velocity, f64::from(step) * STEP_S);
            stretches.last_mut().expect("there is a first stretch").until = rebound.from;
            stretches.push(rebound);
        }
        circle = next;
    }
    stretches.retain(|stretch| stretch.from < stretch.until);
    stretches
}
