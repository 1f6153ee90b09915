//! The names of the methods and of their recipes. Every list of them derives from these.

use std::fmt::Display;
use std::str::FromStr;

use strum::{Display, IntoStaticStr, VariantArray};
use wideberth_sim::MovingMethod;

use crate::{Error, Result};

/// A way to learn routes on a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum GridMethod {
    /// Random moves steered by the distance to the goal.
    RandomWalk,
    /// Q-learning that always takes the best known move.
    QLearning,
    /// Q-learning that sometimes takes a random move.
    EpsilonGreedy,
    /// On-policy temporal-difference learning.
    Sarsa,
    /// One embedding layer trained by gradient descent: a table under another name.
    Dqn,
    /// Q-learning that also records its moves, and replays them backward.
    PrioritisedSweeping,
    /// A value propagation network, which flies new maps by what it has seen of them.
    DqnLocal,
    /// A plain network, which flies new maps by rays and its own trail.
    DqnRays,
    /// The yardstick for `dqn-local`: its view and its propagation, with costs set by hand.
    Replanning,
}

impl GridMethod {
    /// The methods that learn: all but `replanning`.
    pub fn learners() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|&it| it != Self::Replanning)
    }

    /// The methods that learn one map at a time.
    pub fn per_map() -> impl Iterator<Item = Self> {
        Self::learners().filter(|it| !it.is_navigator())
    }

    /// Whether it flies maps that it has never seen, as a [`crate::Navigator`].
    pub fn is_navigator(self) -> bool {
        matches!(self, Self::DqnLocal | Self::DqnRays | Self::Replanning)
    }

    /// Whether it keeps a value for each state and move.
    pub fn has_table(self) -> bool {
        self != Self::RandomWalk && !self.is_navigator()
    }
}

/// What can be trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum LearningMethod {
    /// A method for grids.
    #[strum(transparent)]
    Grid(GridMethod),
    /// A policy among moving obstacles.
    #[strum(transparent)]
    Policy(MovingMethod),
}

impl LearningMethod {
    /// Every one of them.
    pub fn all() -> Vec<Self> {
        let grid = GridMethod::learners().map(Self::Grid);
        let moving = MovingMethod::VARIANTS.iter().copied();
        grid.chain(moving.filter(|it| it.is_learned()).map(Self::Policy)).collect()
    }
}

/// A set of hyperparameters for a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Recipe {
    /// The best that are known here.
    #[default]
    Default,
    /// The published ones.
    Paper,
    /// The experiment on the 10 x 10 field: a table of zeros, a small ε, ties broken at random.
    SmallField,
}

impl Recipe {
    /// The side of the generated maps that the recipe is meant for.
    pub fn map_side(self) -> usize {
        if self == Self::SmallField { 10 } else { 100 }
    }
}

fn by_name<T: Display + Copy>(kind: &'static str, all: &[T], name: &str) -> Result<T> {
    let names: Vec<String> = all.iter().map(T::to_string).collect();
    let index = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
    Ok(all[index.ok_or_else(|| Error::UnknownName(kind, name.into(), names.join(", ")))?])
}

impl FromStr for GridMethod {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self> {
        by_name("grid method", Self::VARIANTS, name)
    }
}

impl FromStr for LearningMethod {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self> {
        by_name("learning method", &Self::all(), name)
    }
}

impl FromStr for Recipe {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self> {
        by_name("recipe", Self::VARIANTS, name)
    }
}
