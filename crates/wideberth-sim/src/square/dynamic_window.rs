//! The dynamic window approach (Fox, Burgard and Thrun, 1997), told the circles' true motion.
//!
//! It is the policies' teacher. A planner names one good move; this prices every move, so the
//! student also learns which of its mistakes are the dangerous ones.

use wideberth_core::Point;

use super::{Environment, GOAL_RADIUS, SPEED, STEP_S, stepped};
use crate::{Action, Circle};

/// A move is held for this many steps, each of which counts this share of the one before.
const STEPS: usize = 6;
const DISCOUNT: f64 = 0.9;

/// The cost of gaining nothing on the goal, and of a step that touches a circle.
const DETOUR_COST: f64 = 4.5;
const CONTACT_COST: f64 = 20.0;

/// The danger of a step falls by e with each gap of this width.
const GAP_SCALE: f64 = 0.015;

/// Inside a circle it rises by this much with each such width, so the least bad move is known.
const DEPTH_COST: f64 = 0.3;

/// The cost of holding each of `moves` for a while: the ground lost on the goal, plus the danger.
///
/// ```
/// # use wideberth_sim::{Action, square::{Environment, SceneOptions, move_costs}};
/// let mut scene = SceneOptions::STANDARD.training(0, 0);
/// let moves = [Action::STRAIGHT, Action { forward: 0.0, left: 1.0 }];
/// scene.circles.truncate(1);
/// scene.circles[0].at = scene.start.lerp(scene.goal, 0.15);
/// let [ahead, aside] = move_costs(&Environment::new(scene), moves);
/// assert!(ahead > 2.0 * aside);
/// ```
pub fn move_costs<const N: usize>(state: &Environment, moves: [Action; N]) -> [f32; N] {
    let (start, goal) = (state.position(), state.goal());
    let future = |&circle: &Circle| -> Vec<Circle> {
        std::iter::successors(Some(circle), |it| Some(stepped(*it))).take(STEPS + 1).collect()
    };
    let futures: Vec<Vec<Circle>> = state.circles().iter().map(future).collect();
    // For each step, the circles that the drone could then be near, before and after it.
    let near_at = |step: usize| -> Vec<[Circle; 2]> {
        let reach = (step + 1) as f64 * SPEED * STEP_S + 5.0 * GAP_SCALE;
        let pairs = futures.iter().map(|future| [future[step], future[step + 1]]);
        pairs.filter(|[_, after]| after.at.distance(start) < reach + after.radius).collect()
    };
    let near: Vec<Vec<[Circle; 2]>> = (0..STEPS).map(near_at).collect();
    moves.map(|action| {
        let wish = action.share(goal - start) * SPEED;
        let (mut position, mut velocity) = (start, state.velocity());
        let (mut danger, mut weight) = (0.0, 1.0);
        for circles in &near {
            let from = position;
            (position, velocity) = state.steered(from, velocity, wish);
            let gap = |[before, after]: &[Circle; 2]| {
                let nearest = Point::default().nearest_on(from - before.at, position - after.at);
                nearest.length() - after.radius
            };
            let least = circles.iter().map(gap).fold(f64::INFINITY, f64::min);
            let nearness = if least > 0.0 {
                (-least / GAP_SCALE).exp()
            } else {
                1.0 - least / GAP_SCALE * DEPTH_COST
            };
            danger += weight * nearness;
            weight *= DISCOUNT;
            if (position - goal).length_squared() <= GOAL_RADIUS * GOAL_RADIUS {
                break;
            }
        }
        (DETOUR_COST * f64::from(1.0 - action.forward) + CONTACT_COST * danger) as f32
    })
}
