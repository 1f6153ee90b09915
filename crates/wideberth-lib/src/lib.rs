//! Plans the shortest drone route that stays clear of no-fly zones, checked leg by leg.

mod advice;
pub mod batch;
mod failure;
pub mod fence;
mod output;
pub mod picture;
mod problem;
pub mod repair;
mod settings;
mod summary;
mod verdict;

pub use failure::{Failure, FailureKind};
pub use output::Output;
pub use problem::{PLANNERS, Plan, Problem};
pub use settings::{BadInput, RuleSettings, Settings};
pub use summary::Summary;
pub use verdict::{Conflict, Verdict, check};
pub use wideberth_core::Place;
