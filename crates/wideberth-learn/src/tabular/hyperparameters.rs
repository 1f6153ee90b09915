//! The recipes of the tabular learners.

use serde::Serialize;

use super::FirstValues;
use crate::error::{as_written, within};
use crate::grid::{GridWorld, Rewards};
use crate::learner::MAX_EPISODES;
use crate::{GridMethod, Recipe, Result};

/// Settings in place of a recipe's, for an ablation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overrides {
    /// The learning rate.
    pub alpha: Option<f32>,
    /// The discount.
    pub gamma: Option<f32>,
    /// The chance of a random move in the first episode.
    pub epsilon: Option<f32>,
    /// What the table holds at first.
    pub first_values: Option<FirstValues>,
    /// The chance that a move turns a right angle, in learning and in tests.
    pub slip: f32,
}

impl Overrides {
    pub(crate) fn check(&self) -> Result<()> {
        let constant = match self.first_values {
            Some(FirstValues::Constant(value)) => Some(value),
            _ => None,
        };
        for (name, value, least, most) in [
            ("learning rate α", self.alpha, 0.001, 1.0),
            ("discount γ", self.gamma, 0.0, 1.0),
            ("exploration ε", self.epsilon, 0.0, 1.0),
            ("first value", constant, -1e4, 1e4),
            ("chance of slipping", Some(self.slip), 0.0, 1.0),
        ] {
            value.map_or(Ok(()), |value| within(name, as_written(value), least, most))?;
        }
        Ok(())
    }

    pub(crate) fn tunes_a_table(&self) -> bool {
        Self { slip: 0.0, ..*self } != Self::default()
    }

    /// The name and the value of each setting that is replaced.
    pub(crate) fn named(&self) -> impl Iterator<Item = (&'static str, String)> {
        let text = |value: Option<f32>| value.map(|value| value.to_string());
        let all = [
            ("alpha", text(self.alpha)),
            ("gamma", text(self.gamma)),
            ("epsilon", text(self.epsilon)),
            ("first values", self.first_values.map(|values| values.to_string())),
            ("slip", text(Some(self.slip).filter(|&slip| slip > 0.0))),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

/// All that decides how a table learns.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Hyperparameters {
    /// The learning rate in `Q <- (1 - α) Q + α target`.
    ///
    /// An embedding's gradient of `(Q - target)²` is zero but for the one weight that was looked
    /// up. So gradient descent on `dqn` is this same update, with α twice its step size.
    pub alpha: f32,
    /// The discount.
    pub gamma: f32,
    /// The chance of a random move in the first episode.
    pub epsilon: f32,
    /// ε falls linearly to 0 over so many episodes.
    pub exploring_episodes: u64,
    /// What the table holds at first.
    pub first_values: FirstValues,
    /// What each event pays.
    pub rewards: Rewards,
    /// The chance that a move turns a right angle.
    pub slip: f32,
    /// SARSA: the target uses the move that is made next, not the best one.
    pub on_policy: bool,
    /// Equal moves are chosen among at random, not in order.
    pub random_ties: bool,
    /// Moves are recorded, and replayed backward.
    pub sweeps: bool,
    /// The most episodes.
    pub episodes: u64,
    /// The most steps in an episode.
    pub max_steps: u32,
}

impl Hyperparameters {
    pub(crate) fn new(
        method: GridMethod,
        recipe: Recipe,
        grid: &GridWorld,
        episodes: Option<u64>,
        overrides: &Overrides,
    ) -> Self {
        let recipe = match recipe {
            Recipe::Paper => Self::paper(method, grid, episodes),
            Recipe::SmallField => Self::small_field(method, grid, episodes),
            Recipe::Default if method == GridMethod::PrioritisedSweeping => {
                Self::sweeping(method, grid, episodes)
            }
            Recipe::Default if overrides.slip > 0.0 => Self::slippery(method, grid, episodes),
            Recipe::Default => Self::best(method, grid, episodes),
        };
        Self {
            alpha: overrides.alpha.unwrap_or(recipe.alpha),
            gamma: overrides.gamma.unwrap_or(recipe.gamma),
            epsilon: overrides.epsilon.unwrap_or(recipe.epsilon),
            first_values: overrides.first_values.unwrap_or(recipe.first_values),
            slip: overrides.slip,
            ..recipe
        }
    }

    fn paper(method: GridMethod, grid: &GridWorld, episodes: Option<u64>) -> Self {
        let (episodes, on_policy) = (episodes.unwrap_or(1_000_000), method == GridMethod::Sarsa);
        Self {
            alpha: if method == GridMethod::Dqn { 0.2 } else { 0.8 },
            gamma: 0.99,
            epsilon: if method == GridMethod::QLearning { 0.0 } else { 0.9 },
            exploring_episodes: episodes,
            first_values: FirstValues::Random,
            rewards: Rewards::SPARSE,
            slip: 0.0,
            on_policy,
            random_ties: false,
            sweeps: method == GridMethod::PrioritisedSweeping,
            episodes,
            // No settings are published for SARSA. It learns to linger far from the zones, so a
            // million episodes of 60,000 steps would take many minutes a map.
            max_steps: if on_policy { 4 * width_plus_height(grid) } else { 60_000 },
        }
    }

    fn small_field(method: GridMethod, grid: &GridWorld, episodes: Option<u64>) -> Self {
        Self {
            alpha: 0.2,
            epsilon: 0.1,
            first_values: FirstValues::Constant(0.0),
            // With free travel, SARSA would learn to stay in a safe corner.
            rewards: Rewards { travel: -0.02, ..Rewards::SPARSE },
            random_ties: true,
            max_steps: 60_000,
            ..Self::paper(method, grid, episodes.or(Some(1000)))
        }
    }

    /// Prioritised sweeping, round the update of `method`.
    pub(crate) fn sweeping(method: GridMethod, grid: &GridWorld, episodes: Option<u64>) -> Self {
        let is_greedy = matches!(method, GridMethod::QLearning | GridMethod::PrioritisedSweeping);
        Self {
            alpha: if method == GridMethod::Dqn { 0.5 } else { 0.8 },
            gamma: 1.0,
            epsilon: if is_greedy { 0.0 } else { 0.2 },
            exploring_episodes: 100,
            first_values: FirstValues::Distance,
            rewards: Rewards::costs(grid),
            sweeps: true,
            max_steps: grid.states() as u32,
            ..Self::paper(method, grid, episodes.or(Some(MAX_EPISODES)))
        }
    }

    /// The best known settings without a model, where every move goes as it is meant.
    fn best(method: GridMethod, grid: &GridWorld, episodes: Option<u64>) -> Self {
        let (alpha, epsilon) = match method {
            GridMethod::QLearning => (1.0, 0.0),
            // A random move into a zone marks the move before it, and may close the only gap.
            GridMethod::Sarsa => (0.5, 0.05),
            // At a step size of 0.5 it would be `epsilon-greedy`, move for move.
            GridMethod::Dqn => (0.9, 0.2),
            _ => (1.0, 0.2),
        };
        // Where there is no route, every value would have to sink to that of a zone first.
        let episodes = episodes.or_else(|| grid.optimum().is_none().then_some(100));
        Self { alpha, epsilon, sweeps: false, ..Self::sweeping(method, grid, episodes) }
    }

    /// Where moves slip, values must be averaged and never settle, and a narrow gap is worth a risk.
    fn slippery(method: GridMethod, grid: &GridWorld, episodes: Option<u64>) -> Self {
        let episodes = episodes.unwrap_or(20_000);
        let best = Self::best(method, grid, Some(episodes));
        let straight = width_plus_height(grid);
        let keep_out = -2.0 * straight as f32 * (1.0 + grid.layout().caution_cost);
        Self {
            alpha: best.alpha * 0.4,
            exploring_episodes: episodes.div_ceil(10),
            rewards: Rewards { keep_out, ..best.rewards },
            max_steps: 5 * straight,
            ..best
        }
    }

    /// The chance of a random move in episode number `index`.
    pub(crate) fn epsilon_in(&self, index: u64) -> f32 {
        self.epsilon * (1.0 - index as f64 / self.exploring_episodes as f64).max(0.0) as f32
    }
}

fn width_plus_height(grid: &GridWorld) -> u32 {
    grid.layout().size().iter().sum::<usize>() as u32
}
