//! The learned planners of wideberth.
//!
//! - [`grid`] is the grid world, which a [`Learner`] masters one map at a time and a
//!   [`Navigator`] flies unseen. [`compare`] measures them.
//! - [`GridPlanner`] points those methods at real zones.
//! - [`controller`] gives the networks and planners that fly among moving obstacles.
//! - [`train`] trains any [`LearningMethod`]. Only training a network needs the feature `neural`.

pub mod compare;
mod error;
pub mod grid;
mod learner;
mod local;
mod method;
mod navigator;
mod net;
mod picture;
mod planner;
mod policy;
mod random;
mod rays;
mod settings;
mod store;
mod tabular;
pub mod train;
mod walk;

pub use error::{Error, Result};
pub use learner::{Effort, Learner, LearningRound};
pub use local::{LocalEnv, LocalView, SIGHT};
pub use method::{GridMethod, LearningMethod, Recipe};
pub use navigator::Navigator;
pub use planner::{GridPlanner, LearnedRoute};
pub use policy::{NetworkPolicy, PolicyFindings, PolicyStudy, controller};
pub use settings::MethodSettings;
pub use tabular::{FirstValues, Hyperparameters, Overrides};
