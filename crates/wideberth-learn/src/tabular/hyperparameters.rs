//! The recipes of the tabular learners.

use crate::grid::GridWorld;
use crate::learner::MAX_EPISODES;
use crate::{GridMethod, Recipe};

/// What the table holds at first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum InitialValues {
    Zero,
    /// Near 0.01.
    SmallRandom,
    /// What each move would be worth on an empty map, which is never too little. Starting from a
    /// potential is the same as shaping the rewards with it.
    Distance,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hyperparameters {
    pub initial: InitialValues,
    /// The learning rate in `Q <- (1 - α) Q + α target`.
    pub alpha: f32,
    pub discount: f32,
    /// SARSA: the target uses the move that is made next, not the best one.
    pub on_policy: bool,
    /// ε falls linearly from here to 0 over `exploring_episodes`.
    pub first_epsilon: f32,
    pub exploring_episodes: u64,
    pub random_ties: bool,
    pub sweeps: bool,
    pub episodes: u64,
    pub max_steps: u32,
}

impl Hyperparameters {
    pub fn new(
        method: GridMethod,
        recipe: Recipe,
        grid: &GridWorld,
        episodes: Option<u64>,
    ) -> Self {
        // An embedding's gradient of `(Q - target)²` is zero but for the one weight that was looked
        // up, so a step of gradient descent is `Q <- Q - rate · 2 (Q - target)`.
        let alpha = |alpha, rate: f32| if method == GridMethod::Dqn { 2.0 * rate } else { alpha };
        let explores = |epsilon| if method == GridMethod::QLearning { 0.0 } else { epsilon };
        let paper = Self {
            initial: InitialValues::SmallRandom,
            alpha: alpha(0.8, 0.1),
            discount: 0.99,
            on_policy: method == GridMethod::Sarsa,
            first_epsilon: explores(0.9),
            exploring_episodes: episodes.unwrap_or(1_000_000),
            random_ties: false,
            sweeps: false,
            episodes: episodes.unwrap_or(1_000_000),
            max_steps: 60_000,
        };
        match recipe {
            // No settings are published for SARSA. It learns to linger far from the zones, so a
            // million episodes of 60,000 steps would take many minutes a map.
            Recipe::Paper if paper.on_policy => {
                Self { max_steps: 4 * grid.layout().size().iter().sum::<usize>() as u32, ..paper }
            }
            Recipe::Paper => paper,
            Recipe::SmallField => Self {
                initial: InitialValues::Zero,
                alpha: alpha(0.2, 0.1),
                first_epsilon: 0.1,
                exploring_episodes: episodes.unwrap_or(1000),
                random_ties: true,
                episodes: episodes.unwrap_or(1000),
                ..paper
            },
            Recipe::Default => Self {
                initial: InitialValues::Distance,
                alpha: alpha(0.8, 0.25),
                discount: 1.0,
                first_epsilon: explores(0.2),
                exploring_episodes: 100,
                sweeps: true,
                episodes: episodes.unwrap_or(MAX_EPISODES),
                max_steps: grid.states() as u32,
                ..paper
            },
        }
    }

    /// The chance of a random move in episode number `index`.
    pub fn epsilon(&self, index: u64) -> f32 {
        self.first_epsilon * (1.0 - index as f64 / self.exploring_episodes as f64).max(0.0) as f32
    }
}
