//! The exact, RRT and space-time planners of wideberth.

pub mod moving;
pub mod rrt;
