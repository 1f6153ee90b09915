//! The planners as experts in the square, and the safety layer.

use wideberth_core::Point;
use wideberth_plan::moving::{LocalPlan, MovingObstacle, Situation, SpaceTime};
use wideberth_plan::rrt::RrtReplan;

use super::{Environment, SPEED, STEP_S};
use crate::Action;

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

/// The safety layer looks this far along a move.
const GUARD_S: f64 = 2.0 * STEP_S;

#[derive(Clone, Debug)]
enum Replanner {
    SpaceTime(SpaceTime),
    Rrt(RrtReplan),
}

/// A planner that knows each circle's place and last velocity, but not its rebounds to come.
///
/// It can be asked in any state, also one that a policy flew into. It remembers its last
/// plan, so make a new one for each flight.
#[derive(Clone, Debug)]
pub struct Expert {
    planner: Replanner,
    berth: f64,
}

impl Expert {
    /// The `space-time` planner.
    pub fn space_time() -> Self {
        Self { planner: Replanner::SpaceTime(SpaceTime::new(SPEED, REACH)), berth: BERTH }
    }

    /// The `rrt-replan` planner.
    pub fn rrt(seed: u64) -> Self {
        Self { planner: Replanner::Rrt(RrtReplan::new(SPEED, RRT_STEP, seed)), berth: BERTH }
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
        with_situation(state, self.berth, |situation| match &mut self.planner {
            Replanner::SpaceTime(planner) => planner.replan(situation),
            Replanner::Rrt(planner) => planner.replan(situation),
        })
    }
}

/// The safety layer in the square: it lets safe moves through, and puts `space-time`'s in place of
/// the rest. Make a new one for each flight.
///
/// ```
/// # use wideberth_sim::{Action, square::{Ending, Environment, SafetyLayer, CircleScene}};
/// let saves_a_blind_policy = |&index: &u64| {
///     let (mut layer, blind) = (SafetyLayer::default(), Action::STRAIGHT);
///     let mut environment = Environment::new(CircleScene::evaluation(5, index));
///     environment.fly(|state| layer.overrule(state, blind).unwrap_or(blind)) == Ending::Arrived
/// };
/// assert!((0..300).filter(saves_a_blind_policy).count() >= 285);
/// ```
#[derive(Clone, Debug)]
pub struct SafetyLayer(SpaceTime);

impl Default for SafetyLayer {
    fn default() -> Self {
        Self(SpaceTime::new(SPEED, REACH))
    }
}

impl SafetyLayer {
    /// The move to make in place of `action`, if that is unsafe.
    pub fn overrule(&mut self, state: &Environment, action: Action) -> Option<Action> {
        let velocity = action.share(state.goal() - state.position()) * SPEED;
        let plan = with_situation(state, BERTH, |now| self.0.overrule(now, velocity, GUARD_S))?;
        Some(opening(&plan, state))
    }
}

/// The move that begins `plan`.
pub(crate) fn opening(plan: &LocalPlan, state: &Environment) -> Action {
    let velocity = plan.trajectory.opening_velocity(STEP_S);
    Action::from_share(velocity / SPEED, state.goal() - state.position())
}

fn with_situation<T>(state: &Environment, berth: f64, decide: impl FnOnce(&Situation) -> T) -> T {
    let predict = |circle: &crate::Circle| {
        let moves = circle.velocity != Point::default();
        let berth = if moves { berth * MOVING_BERTHS } else { berth };
        MovingObstacle {
            at: circle.at,
            velocity: circle.velocity,
            separation: circle.radius,
            spread: 0.6 * berth,
            growth: 0.4 * berth / GROWTH_TIME_S,
            growth_time: GROWTH_TIME_S,
            from: 0.0,
            until: if moves { HORIZON_S } else { STATIC_HORIZON_S },
        }
    };
    let obstacles: Vec<MovingObstacle> = state.circles().iter().map(predict).collect();
    decide(&Situation {
        position: state.position(),
        guide: &[state.goal()],
        obstacles: &obstacles,
        is_clear: &|_, to| (0.0..=1.0).contains(&to.x) && (0.0..=1.0).contains(&to.y),
    })
}
