//! The unit square with static and moving circles, in which the methods are trained and compared.
//!
//! ```
//! use wideberth_sim::square::{Ending, Environment, Expert, SceneOptions};
//!
//! let mut environment = Environment::new(SceneOptions::STANDARD.training(7, 0));
//! let mut expert = Expert::space_time();
//! let ending = environment.fly(|state| expert.act(state));
//! assert_eq!(ending, Ending::Arrived);
//! ```

mod dynamic_window;
mod environment;
mod expert;
mod options;
mod scene;
mod sensing;
#[cfg(test)]
mod tests;

pub use dynamic_window::move_costs;
pub(crate) use environment::stepped;
pub use environment::{Ending, Environment, StepResult};
pub(crate) use expert::opening;
pub use expert::{Expert, SafetyLayer};
pub use options::{SceneFamily, SceneOptions};
pub use scene::CircleScene;

/// The drone's top speed, in sides of the square a second.
pub const SPEED: f64 = 0.25;

/// The length of a step, in seconds.
pub const STEP_S: f64 = 0.1;

/// A flight is cut off after this many steps, nearly four times what the straight line takes.
pub const MAX_STEPS: u32 = 150;

/// The drone has arrived within this distance of the goal.
pub const GOAL_RADIUS: f64 = 0.03;
