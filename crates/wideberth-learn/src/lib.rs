//! The learned planners of wideberth.
//!
//! - [`grid`] is the grid world, which a [`Learner`] masters one map at a time and a
//!   [`LocalModel`] flies unseen. [`compare`] measures them.
//! - [`GridPlanner`] points those methods at real zones.
//! - [`policy`] gives the networks that fly among moving obstacles.
//! - [`train`] trains any [`Method`]. Only training a network needs the feature `neural`.

pub mod compare;
mod error;
pub mod grid;
mod learner;
mod local;
mod method;
mod net;
pub mod picture;
mod planner;
mod policy;
mod random;
mod store;
mod tabular;
pub mod train;
mod walk;

pub use error::{Error, Result};
pub use learner::{Effort, Learner, MAX_EPISODES, Round};
pub use local::LocalModel;
pub use method::{Method, Recipe};
pub use planner::GridPlanner;
pub use policy::{Pilot, policy};
