//! The names of the methods and of their recipes.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::{Error, Result};

/// A way to learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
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
    /// A network that sees its surroundings, and so flies maps that it has never seen.
    DqnLocal,
    /// A convolutional policy among moving obstacles.
    Cnn,
    /// The same convolutions feeding an LSTM.
    CnnLstm,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 8] = [
        Self::RandomWalk,
        Self::QLearning,
        Self::EpsilonGreedy,
        Self::Sarsa,
        Self::Dqn,
        Self::DqnLocal,
        Self::Cnn,
        Self::CnnLstm,
    ];

    /// The name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::RandomWalk => "random-walk",
            Self::QLearning => "q-learning",
            Self::EpsilonGreedy => "epsilon-greedy",
            Self::Sarsa => "sarsa",
            Self::Dqn => "dqn",
            Self::DqnLocal => "dqn-local",
            Self::Cnn => "cnn",
            Self::CnnLstm => "cnn-lstm",
        }
    }

    /// Whether the method finds routes on a grid; the others fly among moving obstacles.
    pub fn is_for_grids(self) -> bool {
        !matches!(self, Self::Cnn | Self::CnnLstm)
    }

    /// Whether the method is a network, trained once on many maps. The others learn one map.
    pub fn is_network(self) -> bool {
        matches!(self, Self::DqnLocal | Self::Cnn | Self::CnnLstm)
    }
}

/// A set of settings for a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recipe {
    /// The best settings that are known here.
    #[default]
    Default,
    /// The published settings.
    Paper,
    /// The experiment on the 10 x 10 field: a table of zeros, a small ε, ties broken at random.
    SmallField,
}

impl Recipe {
    /// Every recipe.
    pub const ALL: [Self; 3] = [Self::Default, Self::Paper, Self::SmallField];

    /// The name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Paper => "paper",
            Self::SmallField => "small-field",
        }
    }

    /// The side of the generated maps that the recipe is meant for.
    pub fn map_side(self) -> usize {
        if self == Self::SmallField { 10 } else { 100 }
    }
}

fn by_name<T: Display + Copy>(kind: &str, all: &[T], name: &str) -> Result<T> {
    let names: Vec<String> = all.iter().map(T::to_string).collect();
    match names.iter().position(|known| known.eq_ignore_ascii_case(name.trim())) {
        Some(index) => Ok(all[index]),
        None => Err(Error::Invalid(format!(
            "there is no {kind} `{name}`\nhint: choose from {}",
            names.join(", ")
        ))),
    }
}

impl FromStr for Method {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self> {
        by_name("learning method", &Self::ALL, name)
    }
}

impl FromStr for Recipe {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self> {
        by_name("recipe", &Self::ALL, name)
    }
}

impl Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
