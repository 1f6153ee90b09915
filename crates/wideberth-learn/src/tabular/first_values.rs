//! What a table holds before it has learned anything.

use std::fmt;
use std::str::FromStr;

use rand::RngExt;
use serde::{Serialize, Serializer};

use super::Hyperparameters;
use crate::Error;
use crate::grid::{GridWorld, Moves, StateId};
use crate::random::Rng;

/// A learner that sweeps counts the distance left a little short. An untried move then beats a
/// tried one of equal worth, the more so the earlier on the route, and each episode finds out more.
const SWEEPING_OPTIMISM: f32 = 127.0 / 128.0;

/// What a table holds at first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FirstValues {
    /// What each move would be worth on an empty map. Starting from a potential is the same as
    /// shaping the rewards with it.
    Distance,
    /// From 0.005 to 0.015.
    Random,
    /// The same everywhere.
    Constant(f32),
}

impl FromStr for FirstValues {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        match word {
            "distance" => Ok(Self::Distance),
            "random" => Ok(Self::Random),
            _ => word.parse().map(Self::Constant).map_err(|_| Error::BadFirstValues(word.into())),
        }
    }
}

impl fmt::Display for FirstValues {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Distance => out.write_str("distance"),
            Self::Random => out.write_str("random"),
            Self::Constant(value) => value.fmt(out),
        }
    }
}

impl Serialize for FirstValues {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Hyperparameters {
    /// The first values by state, then action.
    pub(super) fn first_table(&self, grid: &GridWorld, rng: &mut Rng) -> Vec<f32> {
        let mut q = vec![0.0; grid.states() * grid.actions()];
        match self.first_values {
            FirstValues::Constant(value) => q.fill(value),
            FirstValues::Random => q.fill_with(|| rng.random_range(0.005..0.015)),
            FirstValues::Distance => {
                for (state, row) in (0..).zip(q.chunks_mut(grid.actions())) {
                    self.fill_as_on_empty_map(grid, state, row);
                }
            }
        }
        q
    }

    fn fill_as_on_empty_map(&self, grid: &GridWorld, state: StateId, row: &mut [f32]) {
        let (layout, gamma) = (grid.layout(), self.gamma);
        let optimism = if self.sweeps { SWEEPING_OPTIMISM } else { 1.0 };
        let place = layout.place(state);
        for (action, value) in row.iter_mut().enumerate() {
            let rest = optimism * layout.moves.distance(Moves::apply(place, action), layout.goal);
            let (at_goal, discounted_rest) = if gamma == 1.0 {
                (1.0, rest)
            } else {
                let at_goal = gamma.powf(rest);
                (at_goal, gamma * (1.0 - at_goal) / (1.0 - gamma))
            };
            let travel = Moves::length(action) + discounted_rest;
            *value = self.rewards.travel * travel + self.rewards.goal * at_goal;
        }
    }
}
